// The statements of a loop's body. Each kind returns NULL where the scope has no use for it.
#include "generator.h"

#include <string.h>

enum { DEEPEST = 3 };
enum { INTEGERS = 1 << INTEGER | 1 << LONG, NUMBERS = INTEGERS | 1 << DOUBLE | 1 << FLOAT };

// $1 is the scalar, and $2 a term of its type.
static const struct {
    const char *operation, *c_operator;
    unsigned types;
    const char *fortran, *c;
} REDUCTIONS[] = {
    {"+", "+", NUMBERS, "$1 = $1 + $2", "$1 += $2"},
    {"+", "+", NUMBERS, "$1 = $2 + $1", "$1 = $2 + $1"},
    {"+", "+", NUMBERS, "$1 = $1 - $2", "$1 -= $2"},
    {"+", "+", NUMBERS, "$1 = $2 + $1 - 1", "$1 = $2 + $1 - 1"},
    {"+", "+", NUMBERS, "if (@C) $1 = $1 + 1", "if (@C) $1++"},
    {"*", "*", NUMBERS, "$1 = $1*merge(-1, 1, @C)", "$1 *= @C ? -1 : 1"},
    {"max", "max", NUMBERS, "$1 = max($1, $2)", "$1 = $2 > $1 ? $2 : $1"},
    {"max", "max", NUMBERS, "$1 = max($2, $1, -$2)", "$1 = $1 >= $2 ? $1 : $2"},
    {"max", "max", NUMBERS, "if ($2 > $1) $1 = $2", "if ($2 > $1) $1 = $2"},
    {"min", "min", NUMBERS, "$1 = min($2, $1)", "$1 = $2 < $1 ? $2 : $1"},
    {"min", "min", NUMBERS, "if ($1 >= $2) $1 = $2", "if ($1 >= $2) $1 = $2"},
    {"iand", "&", INTEGERS, "if (@C) $1 = iand($1, $2)", "if (@C) $1 &= $2"},
    {"ior", "|", INTEGERS, "if (@C) $1 = ior($2, $1)", "if (@C) $1 = $2 | $1"},
    {"ieor", "^", INTEGERS, "$1 = ieor($1, $2)", "$1 ^= $2"},
    {".and.", "&&", 1 << LOGICAL, "$1 = $1 .and. .not. (@C)", "$1 = $1 && !(@C)"},
    {".or.", "||", 1 << LOGICAL, "$1 = (@C) .or. $1", "$1 = (@C) || $1"},
    {".eqv.", NULL, 1 << LOGICAL, "$1 = $1 .eqv. (@C)", NULL},
    {".neqv.", NULL, 1 << LOGICAL, "$1 = $1 .neqv. (@C)", NULL},
};

// A random row that suits the type and the operator if there is one.
static int reduction_row(Generator *g, Type type, const char *operation)
{
    for (;;) {
        int row = pick(g, G_N_ELEMENTS(REDUCTIONS));
        if ((REDUCTIONS[row].types >> type & 1) && (REDUCTIONS[row].c || !g->in_c) &&
            (!operation || strcmp(operation, REDUCTIONS[row].operation) == 0))
            return row;
    }
}

void choose_operator(Generator *g, int scalar)
{
    g->scope.uses[scalar].operation =
        REDUCTIONS[reduction_row(g, g->scalars[scalar].type, NULL)].operation;
}

const char *clause_operator(const Generator *g, const char *operation)
{
    int row = 0;
    while (strcmp(operation, REDUCTIONS[row].operation) != 0)
        row++;
    return g->in_c ? REDUCTIONS[row].c_operator : operation;
}

// A scalar in this role that the scope may assign, or -1.
static int scalar_in_role(Generator *g, Role role)
{
    int start = pick(g, SCALARS);
    for (int k = start; k < start + SCALARS; k++)
        if (g->scope.uses[k % SCALARS].role == role && !g->scope.uses[k % SCALARS].is_frozen)
            return k % SCALARS;
    return -1;
}

// Folds `value` into an element, so that no later statement hides it.
static const char *update(Generator *g, const char *value)
{
    const Array *array = writable_array(g, 0);
    if (!array)
        return "";
    return SAY(g, "$1 = mod(int($1) + $2, 97)\n", "$1 = ((int)$1 + $2) % 97;\n",
               element(g, array, 0), value);
}

static const char *store(Generator *g)
{
    const Array *array = writable_array(g, 0);
    if (!array || one_in(g, 2))
        return update(g, expression(g, 1));
    if (array->is_real)
        return SAY(g, "$1 = @V\n", "$1 = @V;\n", element(g, array, 0));
    if (array->indices == (I | J) && one_in(g, 3))
        return SAY(g, "call $1($2, @V)\n", "$1($2, @V);\n",
                   strcmp(array->name, "marks") == 0 ? "mark" : "poke",
                   element_arguments(g, array));
    const char *place = element(g, array, 0);
    switch (pick(g, 6)) {
    case 0:
        return SAY(g, "call put($1, @V)\n", "put(&$1, @V);\n", place);
    case 1:
        return SAY(g, "associate (y => $1)\n  y = mod(y + @E, 97)\nend associate\n",
                   "{\n  int *y = &$1;\n  *y = (*y + @E) % 97;\n}\n", place);
    default:
        return SAY(g, "$1 = @V\n", "$1 = @V;\n", place);
    }
}

// Updates an element of a column through a name for it, or the whole column in a routine.
static const char *column_statement(Generator *g)
{
    const Array *array = writable_array(g, I | J);
    if (!array || array >= g->arrays + 3)
        return NULL;
    const char *column = subscript(g, array, 1);
    if (!(g->scope.active & I) && !(g->scope.claimed & ~g->outermost) && g->scope.active) {
        g->has_inner_vector = true;
        return SAY(g, "call stir($1(:, $2), @V)\n", "stir($1[$2], @V);\n", array->name, column);
    }
    const char *row = subscript(g, array, 0);
    return SAY(
        g,
        array->is_target && one_in(g, 2)
            ? "block\n  integer, pointer :: y(:)\n  y => $1(:, $2)\n  y($3 + 1) = @V\nend block\n"
            : "associate (y => $1(:, $2))\n  y($3 + 1) = @V\nend associate\n",
        "{\n  int *y = $1[$2];\n  y[$3] = @V;\n}\n", array->name, column, row);
}

static const char *section_value(Generator *g, unsigned ranges)
{
    const Array *array = &g->arrays[pick(g, 3)];
    return element(g, array, ranges);
}

static const char *array_statement(Generator *g)
{
    unsigned ranges = (1U + (unsigned)pick(g, 3)) & ~g->scope.active;
    const Array *array = g->in_c || !ranges ? NULL : writable_array(g, ranges);
    if (!array)
        return NULL;
    const char *target = element(g, array, ranges), *source = section_value(g, ranges);
    return SAY(g,
               one_of(g,
                      "ASSIGN($1, mod($2 + @E, 97))\n;ASSIGN($1, $2)\n;MASKED($2 > 40, $1, @V)\n;"
                      "ASSIGN($1, mod(int($1) + $2, 97))\n"),
               NULL, target, source);
}

static const char *array_reduction(Generator *g)
{
    unsigned ranges = (1U + (unsigned)pick(g, 3)) & ~g->scope.active;
    if (g->in_c || !ranges)
        return NULL;
    const char *source = section_value(g, ranges);
    return update(g,
                  SAY(g, one_of(g, "sum($1);maxval($1);count($1 > @E);sum($1*$1)"), NULL, source));
}

static const char *reduction(Generator *g)
{
    int number = scalar_in_role(g, REDUCTION);
    if (number < 0)
        return NULL;
    const Scalar *scalar = &g->scalars[number];
    int row = reduction_row(g, scalar->type, g->scope.uses[number].operation);
    const char *term = converted(g, scalar, FILL(g, "@V", NULL));
    return SAY(g, "$1\n", "$1;\n",
               SAY(g, REDUCTIONS[row].fortran, REDUCTIONS[row].c, scalar->name, term));
}

// Where iterations have no order, all give a flag the same value.
static const char *flag(Generator *g)
{
    int number = scalar_in_role(g, FLAG);
    if (number < 0)
        return NULL;
    const Scalar *scalar = &g->scalars[number];
    const char *value = scalar->type == LOGICAL ? SAY(g, ".false.", "0", NULL) : "1";
    const char *set = g->is_ordered && !one_in(g, 3)
                          ? assignment(g, scalar, scalar->name, false)
                          : SAY(g, "$1 = $2\n", "$1 = $2;\n", scalar->name, value);
    return one_in(g, 5) ? set : FILL(g, "if (@C) $1", set);
}

static const char *temporary(Generator *g)
{
    int number = scalar_in_role(g, TEMPORARY);
    if (number < 0)
        return NULL;
    const Scalar *scalar = &g->scalars[number];
    const char *text = assignment(g, scalar, scalar->name, false);
    const char *value = scalar_value(g, scalar, scalar->name);
    int form = pick(g, 8);
    if (form == 0) // perhaps carried, as far as a compiler can tell, but never in fact
        return SAY(g, "if ($1) $2if ($1) then\n$3end if\n", "if ($1) $2if ($1) {\n$3}\n",
                   g->scope.active & J   ? "j > 4"
                   : g->scope.active & I ? "i < 9"
                                         : "n > 1",
                   text, indented(g, update(g, value)));
    if (form == 1)
        text = SAY(g, "if (@C) then\n  $1else\n  $2end if\n", "if (@C)\n  $1else\n  $2", text,
                   assignment(g, scalar, scalar->name, false));
    else if (form == 2 && scalar->type == INTEGER)
        text = SAY(g, "call put($1, @V)\n", "put(&$1, @V);\n", scalar->name);
    g->scope.uses[number].is_assigned = true;
    return one_in(g, 3) ? text : keep(g, "%s%s", text, update(g, value));
}

// $1 is an integer that one iteration leaves for the next, and $2 a statement that reads it.
static const char *carried(Generator *g)
{
    static const char *const FORMS[][2] = {
        {"$1 = mod(3*$1 + @E, 97)\n", "$1 = (3*$1 + @E) % 97;\n"},
        {"$1 = @V - $1\n", "$1 = @V - $1;\n"},
        {"$2$1 = @V\n", "$2$1 = @V;\n"},
        {"$1 = $1 + @V\n$2", "$1 += @V;\n$2"},
        {"$1 = $1 + @V\n$1 = max($1, 50)\n", "$1 += @V;\n$1 = $1 > 50 ? $1 : 50;\n"},
        {"if ($1 < 500) $1 = $1 + @V\n", "if ($1 < 500) $1 += @V;\n"},
        {"call accumulate($1, @V)\n", "accumulate(&$1, @V);\n"},
        {"if (@C) $1 = @V\n$2", "if (@C) $1 = @V;\n$2"},
        {"if (@C) $1 = @V\nif (@C) then\n$2end if\n", "if (@C) $1 = @V;\nif (@C) {\n$2}\n"},
        {"do z = 1, mod(@E, 3)\n  $1 = z\nend do\n$2",
         "for (int z = 1; z <= (@E) % 3; z++)\n  $1 = z;\n$2"},
        {"if (@C) call put($1, @V)\n$2", "if (@C) put(&$1, @V);\n$2"},
    };
    int number = scalar_in_role(g, CARRIED), form = pick(g, G_N_ELEMENTS(FORMS));
    if (number < 0)
        return NULL;
    const char *name = g->scalars[number].name;
    int position = scalar_in_role(g, FLAG);
    if (position >= 0 && one_in(g, 3)) {
        const char *value = FILL(g, "@V", NULL);
        return SAY(g, "if ($2 > $1) then\n  $1 = $2\n  $3end if\n",
                   "if ($2 > $1) {\n  $1 = $2;\n  $3}\n", name, value,
                   assignment(g, &g->scalars[position], g->scalars[position].name, false));
    }
    return SAY(g, FORMS[form][0], FORMS[form][1], name, update(g, name));
}

static const char *jump(Generator *g)
{
    if (!g->scope.active)
        return NULL;
    return g->scope.may_exit && one_in(g, 2)
               ? SAY(g, "if (@C) exit\n", "if (@C) break;\n", NULL)
               : SAY(g, "if (@C) cycle\n", "if (@C) continue;\n", NULL);
}

static const char *branch(Generator *g)
{
    static const char *const FORMS[][2] = {
        {"if (@C) then\n@Bend if\n", "if (@C) {\n@B}\n"},
        {"if (@C) then\n@Belse\n@Bend if\n", "if (@C) {\n@B} else {\n@B}\n"},
        {"if (@C) then\n@Belse if (@C) then\n@Bend if\n", "if (@C) {\n@B} else if (@C) {\n@B}\n"},
        {"select case (mod(@E, 3))\ncase (0)\n@Bcase (1)\n@Bend select\n",
         "switch ((@E) % 3) {\ncase 0: {\n@B  break;\n}\ncase 1: {\n@B}\n}\n"},
    };
    int form = pick(g, G_N_ELEMENTS(FORMS));
    return SAY(g, FORMS[form][0], FORMS[form][1], NULL);
}

// Fills an array or a structure that the iteration has to itself, and goes on to read it. It is
// declared in a block, or else by the procedure and made private by the outermost loop.
static const char *private_data(Generator *g)
{
    bool is_array = !one_in(g, 3), in_block = g->scope.independent != g->outermost || one_in(g, 2);
    const char *name = is_array ? "w" : "q", *fill = NULL;
    if (g->scope.private_value || !g->scope.active || (!in_block && g->privatised))
        return NULL;
    if (!in_block)
        g->privatised = name;
    if (!is_array)
        fill = SAY(g, one_of(g, "q = pair(@V, @V)\n;q%x = @V\nq%y = @V\n"),
                   one_in(g, 2) ? "q = (pair){@V, @V};\n" : "q.x = @V;\nq.y = @V;\n", NULL);
    else
        fill =
            SAY(g, one_of(g, "do z = 1, l\n  w(z) = z + @V\nend do\n;w = @V\n;call fill(w, @V)\n"),
                one_in(g, 2) ? "for (int z = 0; z < l; z++)\n  w[z] = z + @V;\n" : "fill(w, @V);\n",
                NULL);
    g->scope.private_value = is_array ? SAY(g, "w($1)", "w[$1 - 1]", one_of(g, "1;2;l;1 + n/20"))
                                      : SAY(g, "(q%x - q%y)", "(q.x - q.y)", NULL);
    const char *use = update(g, g->scope.private_value);
    const char *lines = keep(g, "%s%s%s", fill, use, statements(g, 1));
    g->scope.private_value = NULL;
    if (!in_block)
        return lines;
    return SAY(g, "block\n  $1\n$2end block\n", "{\n  $1\n$2}\n",
               is_array ? SAY(g, "integer :: w(l)", "int w[l];", NULL)
                        : SAY(g, "type(pair) :: q", "pair q;", NULL),
               indented(g, lines));
}

const char *statements(Generator *g, int count)
{
    static const struct {
        const char *(*make)(Generator *g);
        int weight;
        bool nests;
    } KINDS[] = {
        {store, 6, false},           {column_statement, 3, false}, {array_statement, 2, false},
        {array_reduction, 1, false}, {reduction, 8, false},        {flag, 6, false},
        {temporary, 8, false},       {carried, 12, false},         {jump, 1, false},
        {branch, 3, true},           {private_data, 2, true},      {inner_loop, 6, true},
    };
    enum { HEAVIEST = 12 };
    Scope outside = g->scope;
    g->scope.depth++;
    const char *lines = "";
    while (count > 0) {
        int kind = pick(g, G_N_ELEMENTS(KINDS));
        bool is_chosen = pick(g, HEAVIEST) < KINDS[kind].weight &&
                         (!KINDS[kind].nests || g->scope.depth < DEEPEST);
        const char *next = is_chosen ? KINDS[kind].make(g) : NULL;
        if (next) {
            lines = keep(g, "%s%s", lines, next);
            count--;
        }
    }
    g->scope = outside;
    return lines;
}
