// Prints the rest of a program that starts with a support file: `generate LANGUAGE SEED...`. Each
// seed always gives the same procedure, which has a region or two, often inside a time loop.
// Some seeds give a sequence of loops, or idioms, instead.
#include "generator.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SEQUENCE_EVERY = 10,
    IDIOMS_EVERY = 5,
    ONLY_SEQUENCES_FROM = 1000000,
    ONLY_IDIOMS_FROM = 2000000
};

static const char *const LANGUAGES[] = {"cuf",   "c",     "acc",    "stdpar",
                                        "acc_c", "omp_c", "arrays", NULL};

static Directive directive_of(Generator *g, const char *language)
{
    static const Directive OPENACC[] = {PARALLEL, PARALLEL, PARALLEL, KERNELS,
                                        KERNELS,  KERNELS,  KERNELS,  SERIAL};
    if (g->is_openmp)
        return PARALLEL;
    if (g_str_has_prefix(language, "acc"))
        return OPENACC[pick(g, G_N_ELEMENTS(OPENACC))];
    return g->in_c ? PRAGMA : g_str_equal(language, "cuf") ? CUF : CONCURRENT;
}

static const char *host_value(Generator *g, const Scalar *scalar)
{
    return scalar_value(g, scalar, scalar->host_name);
}

// Reports on some of the scalars, so that each is sometimes live and sometimes dead.
static const char *host_statements(Generator *g, int odds)
{
    const char *lines = !g->in_c && one_in(g, 8) ? "call show\n" : "";
    for (const Scalar *scalar = g->scalars; scalar < g->scalars + SCALARS; scalar++) {
        if (one_in(g, odds))
            lines = SAY(g, "$1call note($2)\n", "$1note($2);\n", lines, host_value(g, scalar));
        if (one_in(g, 10))
            lines = keep(g, "%s%s", lines, assignment(g, scalar, scalar->host_name, false));
    }
    return lines;
}

// $1 is the body and $2 a scalar.
static const char *const TIME_LOOPS[][2] = {
    {"do trip = 1, 3\n$1end do\n", "for (trip = 0; trip < 3; trip++) {\n$1}\n"},
    {"trip = 0\ndo while (trip < 1 + mod(abs($2), 4))\n  trip = trip + 1\n$1end do\ncall "
     "note(trip)\n",
     "for (trip = 0; trip < 1 + abs($2) % 4; trip++) {\n$1}\nnote(trip);\n"},
    {"trip = 0\n10 trip = trip + 1\n$1if (trip < 3) goto 10\n",
     "trip = 0;\nagain:;\n$1if (++trip < 3)\n  goto again;\n"},
};

static const char *procedure_body(Generator *g)
{
    const char *lines = host_statements(g, 4);
    for (int count = one_in(g, 4) ? 2 : 1; count > 0; count--) {
        lines = keep(g, "%s%s", lines,
                     g_str_equal(g->language, "arrays") ? host_array_statement(g)
                                                        : region(g, directive_of(g, g->language)));
        lines = keep(g, "%s%s", lines, host_statements(g, 8));
    }
    if (one_in(g, 2)) {
        const char *const *loop = TIME_LOOPS[pick(g, G_N_ELEMENTS(TIME_LOOPS))];
        lines = SAY(g, loop[0], loop[1], indented(g, lines),
                    host_value(g, &g->scalars[pick(g, SCALARS)]));
    }
    if (g_str_equal(g->language, "acc") && one_in(g, 3))
        lines = keep(g, "!$acc data copy(%s)\n%s!$acc end data\n",
                     one_of(g, "a, b, c;a, g, u;b, r, v, h"), lines);
    return keep(g, "%s%s", lines, host_statements(g, 1 + pick(g, 2)));
}

static const char *procedure_for(Generator *g, int seed, const char **call)
{
    const bool has_loops = !g_str_equal(g->language, "arrays");
    if (has_loops &&
        (seed >= ONLY_IDIOMS_FROM || (seed < ONLY_SEQUENCES_FROM && seed % IDIOMS_EVERY == 2)))
        return idiom_procedure(g, seed, call);
    if (seed % SEQUENCE_EVERY == 0 || seed >= ONLY_SEQUENCES_FROM)
        return sequence_procedure(g, seed, call);
    return procedure(g, seed, procedure_body, call);
}

int main(int count, char **arguments)
{
    if (count < 3 || !g_strv_contains(LANGUAGES, arguments[1])) {
        fprintf(stderr, "usage: generate cuf|c|acc|stdpar|acc_c|omp_c|arrays SEED...\n");
        return EXIT_FAILURE;
    }
    bool in_c = g_str_equal(arguments[1], "c") || g_str_has_suffix(arguments[1], "_c");
    g_autoptr(GString) calls = g_string_new("");
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    fputs(in_c ? "" : "module cases\nuse support\nimplicit none\ncontains\n", stdout);
    for (int k = 2; k < count; k++) {
        int seed = (int)g_ascii_strtoll(arguments[k], NULL, 10);
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
        Generator g = {random, strings, arguments[1], .in_c = in_c,
                       .is_openmp = g_str_has_prefix(arguments[1], "omp")};
        g.declares_indices = one_in(&g, 2) || g.is_openmp;
        const char *call = NULL, *text = procedure_for(&g, seed, &call);
        printf("\n%s seed %d regions %d %s\n%s", in_c ? "//" : "!", seed, g.regions,
               g.may_be_refused ? "carried" : "parallel", text);
        add_call(&g, calls, seed, call);
        g_string_chunk_clear(strings);
    }
    print_calls(in_c, calls);
    return EXIT_SUCCESS;
}
