// Prints the rest of a program that starts with a support file of ../regions: `generate LANGUAGE
// SEED...`. Each seed gives a kernel in which every item makes several sweeps over local arrays. It
// runs with the fewest levels for which it is valid, with a few more, and with many.
#include "sweeps.h"

#include <stdio.h>
#include <stdlib.h>

static const char FORTRAN_START[] = "module cases\nuse support\nimplicit none\ncontains\n"
                                    "ON_DEVICE subroutine difference(from, to, count)\n"
                                    "  !$acc routine seq\n"
                                    "  integer, intent(in) :: count, from(0:count)\n"
                                    "  integer, intent(out) :: to(count)\n"
                                    "  integer :: half(0:count)\n"
                                    "  half = from/2\n"
                                    "  to = half(1:) - from(:count - 1)\n"
                                    "end subroutine\n";

static const char C_START[] =
    "ROUTINE static void difference(const int *from, int *to, int count)\n"
    "{\n"
    "    int half[count + 1];\n"
    "    for (int k = 0; k <= count; k++)\n"
    "        half[k] = from[k] / 2;\n"
    "    for (int k = 0; k < count; k++)\n"
    "        to[k] = half[k + 1] - from[k];\n"
    "}\n";

// Each defines `case$1(first, last, n, l)` for some items. $2 is the item's declarations and $3 its
// statements; $4 declares the dummies.
#define HEAD                                                                                       \
    "subroutine case$1(first, last, levels, l, a, b, c, g)\n"                                      \
    "integer, value :: first, last, levels, l\n$4integer :: i\n"
#define ITEM(prefix)                                                                               \
    prefix " subroutine item$1(i, levels, l, a, b, c, g)\n!$acc routine seq\n"                     \
           "integer, value :: i, levels, l\n$4$2$3end subroutine\n"
#define BLOCK "do i = first, last\nblock\n$2$3end block\nend do\nend subroutine\n"
#define CALL "do i = first, last\ncall item$1(i, levels, l, a, b, c, g)\nend do\nend subroutine\n"
#define C_HEAD "static void case$1(int first, int last, int levels, int l, $4)\n{\n"
#define C_LOOP "#pragma cuf kernel do\nfor (int i = first; i <= last; i++)"

static const char *const CUF_FORMS[] = {
    HEAD "!$cuf kernel do\n" BLOCK, ITEM("ON_DEVICE") HEAD "!$cuf kernel do\n" CALL,
    "#ifdef _CUDA\nattributes(global) subroutine item$1(first, last, levels, l, a, b, c, g)\n"
    "integer, value :: first, last, levels, l\ninteger :: i\n#else\n"
    "subroutine item$1(i, levels, l, a, b, c, g)\ninteger, value :: i, levels, l\n#endif\n$4$2"
    "#ifdef _CUDA\ni = first + threadIdx%x - 1\nif (i > last) return\n#endif\n$3end "
    "subroutine\n" HEAD
    "#ifdef _CUDA\ncall item$1<<<1, 32>>>(first, last, levels, l, a, b, c, g)\nend subroutine\n"
    "#else\n" CALL "#endif\n",
    NULL};
static const char *const ACC_FORMS[] = {HEAD "!$acc parallel loop gang vector\n" BLOCK,
                                        ITEM("") HEAD "!$acc parallel loop\n" CALL, NULL};
static const char *const C_FORMS[] = {
    C_HEAD C_LOOP " {\n$2$3}\n}\n",
    "ROUTINE static void item$1(int i, int levels, int l, $4)\n{\n$2$3}\n" C_HEAD C_LOOP
    "\nitem$1(i, levels, l, a, b, c, g);\n}\n",
    NULL};

static const char *procedure_of(Column *column, int seed, const char **call)
{
    Generator *g = &column->base;
    const char *const *forms = g->in_c ? C_FORMS : *g->language == 'a' ? ACC_FORMS : CUF_FORMS;
    const char *form = forms[pick(g, (int)g_strv_length((char **)forms))];
    const char *body = item(column), *name = keep(g, "%d", seed);
    // Without `restrict`, two of the pointers may be the same.
    bool may_alias = g->in_c && one_in(g, 3);
    const char *dummies = SAY(g,
                              "integer DEVICE :: a(0:nx + 1, 0:ny + 1), b(0:nx + 1, 0:$1), "
                              "c(0:nx + 1, 0:ny + 1), g(0:nx + 1, 0:ny + 1, 0:nz + 1)\n",
                              "row *$1a, row *$1b, row *$1c, row (*$1g)[NY + 2]",
                              g->in_c                     ? may_alias ? "" : "restrict "
                              : column->has_constant_size ? "ny + 1"
                                                          : one_of(g, "ny + 1;levels + 2"));
    const char *memory = may_alias ? one_of(g, "a, b, c;a, a, c;a, b, b;b, c, b") : "a, b, c";
    const int levels[] = {column->fewest_levels, column->fewest_levels + 1 + pick(g, 4),
                          MOST_LEVELS};
    *call = "";
    for (int k = 0; k < 3; k++)
        *call = keep(g, "%s  %scase%d(%d, %d, %d, 3, %s, g)%s\n", *call, g->in_c ? "" : "call ",
                     seed, 13 * k, 13 * k + 12, levels[k], memory, g->in_c ? ";" : "");
    GString *text = g_string_new(form); // a directive's `$` is no argument's
    g_string_replace(text, "$1", name, 0);
    g_string_replace(text, "$2", declarations(column), 0);
    g_string_replace(text, "$3", body, 0);
    g_string_replace(text, "$4", dummies, 0);
    g_autofree char *whole = g_string_free(text, false);
    return keep(g, "%s", whole);
}

int main(int count, char **arguments)
{
    if (count < 3 || !g_strv_contains((const char *[]){"cuf", "acc", "c", NULL}, arguments[1])) {
        fprintf(stderr, "usage: generate cuf|acc|c SEED...\n");
        return EXIT_FAILURE;
    }
    bool in_c = g_str_equal(arguments[1], "c");
    g_autoptr(GString) calls = g_string_new("");
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    fputs(in_c ? C_START : FORTRAN_START, stdout);
    for (int k = 2; k < count; k++) {
        int seed = (int)g_ascii_strtoll(arguments[k], NULL, 10);
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
        Column column = {.base = {random, strings, arguments[1], .in_c = in_c}};
        const char *call = NULL, *text = procedure_of(&column, seed, &call);
        printf("\n%s seed %d regions 1 parallel\n%s", in_c ? "//" : "!", seed, text);
        add_call(&column.base, calls, seed, call);
        g_string_chunk_clear(strings);
    }
    print_calls(in_c, calls);
    return EXIT_SUCCESS;
}
