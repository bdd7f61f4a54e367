// Procedures made of the loops that get a mapping of their own: inner reductions, searches, sweeps,
// products, filters, windows, transposes, invariants, margins and histograms, with random bounds
// and operands. They write `p` and read `q` and `w`. The support files' macros let one text serve
// both languages.
#include "generator.h"

#include <string.h>

// $1 and $2 are the first and last trip of an inner loop over i, or over j where that is inner.
static const struct {
    unsigned indices;     // of the parallel loops
    bool keeps_to_itself; // an iteration reads `q` only where it may write `p`, so they may be one
    const char *body;
} IDIOMS[] = {
    {J, true, "LOOP(z, $1, $2)\n  AT(p, @N, j) = mod(AT(p, 0, j) + AT(q, z, j), 97);\nEND_LOOP\n"},
    {J, true,
     "AT(p, 2, j) = @N;\nLOOP(z, $1, $2)\n  AT(p, 2, j) = AT(p, 2, j) + mod(AT(q, z, j), "
     "3);\nEND_LOOP\n"},
    {I, true,
     "LOOP(z, $1, $2)\n  AT(p, i, 0) = AT(p, i, 0) - mod(AT(q, i, z)*AT(w, 1, z), 5);\nEND_LOOP\n"},
    {I, false,
     "LOOP(z, 1, mod(i, m))\n  s = s + AT(q, i, z);\nEND_LOOP\nAT(p, i, @N) = mod(s, 97);\n"},
    {J, true,
     "LOOP(z, $1, $2)\n  s = s + AT(q, z, j);\nEND_LOOP\nLOOP(z, $1, $2)\n  AT(p, z, j) = mod(s + "
     "AT(q, z, j), 97);\nEND_LOOP\n"},
    {J, true,
     "LOOP(z, $1, $2)\n  WHEN(mod(AT(q, z, j), 9) > s)\n    s = mod(AT(q, z, j), 9);\n    t = z;\n "
     " END_WHEN\nEND_LOOP\nAT(p, 1, j) = s + 10*t;\n"},
    {I, true,
     "DOWN(z, $2, $1)\n  WHEN(s >= AT(q, i, z)/9)\n    t = z + i;\n    s = AT(q, i, z)/9;\n  "
     "END_WHEN\nEND_LOOP\nAT(p, i, 1) = s + 10*t;\n"},
    {J, true,
     "LOOP(z, $1, $2)\n  AT(p, z, j) = mod(AT(p, z - 1, j) + @N*AT(q, z + 1, j), 97);\nEND_LOOP\n"
     "DOWN(z, $2, $1)\n  s = mod(s + AT(p, z, j) + AT(w, z, j), 97);\n  AT(p, z, j) = "
     "s;\nEND_LOOP\n"},
    {J, true,
     "LOOP(z, $1, $2)\n  WHEN(AT(q, z, j) > 40)\n    s = AT(p, z + 1, j);\n  END_WHEN\n  AT(p, z, "
     "j) = mod(s + AT(q, z - 1, j), 97);\nEND_LOOP\n"},
    {I, true,
     "LOOP(z, $1, $2)\n  AT(p, i, z) = mod(AT(p, i, z) + AT(p, i, z - 1) + AT(q, i, z - 1), 97);\n "
     " s = s + AT(p, i, z);\nEND_LOOP\nAT(p, i, 0) = s + z;\n"},
    {I, true,
     "DOWN(z, $2, $1)\n  s = mod(s + AT(q, i, z) + AT(p, i, z - 1), 97);\n  AT(p, i, z) = "
     "mod(s*AT(w, i, z), 97);\nEND_LOOP\n"},
    {I | J, false,
     "LOOP(z, $1, $2)\n  s = s + AT(q, i, z)*AT(w, z, j);\nEND_LOOP\nAT(p, i, j) = mod(AT(p, i, j) "
     "+ s, 97);\n"},
    {I | J, false,
     "LOOP(z, $1, $2)\n  AT(p, i, j) = AT(p, i, j) + mod(AT(q, i, z)*AT(w, z, j), 5);\nEND_LOOP\n"},
    {I | J, false,
     "LOOP(y, 1 - step, 1)\n  LOOP(z, -1, none + 1)\n    s = s + AT(w, z + 1, y + 1)*AT(q, i + z, "
     "j + y);\n  END_LOOP\nEND_LOOP\nAT(p, i, j) = mod(s, 97);\n"},
    {I | J, false,
     "LOOP(y, -1, 1)\n  DOWN(z, 1, -1)\n    s = s + (y + 2*z + 4)*AT(q, i + z, j + y);\n  "
     "END_LOOP\nEND_LOOP\nAT(p, i, j) = mod(s, 97) + z;\n"},
    {I | J, false, "AT(p, i, j) = mod(AT(q, j, mod(i, m)) + AT(w, i, j - 1), 97);\n"},
    {I | J, true,
     "t = ROOT(AT(w, 1, j));\nAT(p, i, j) = mod(AT(q, i, j) + ROOT(t + @N), 97);\ns = AT(q, i, "
     "j);\nAT(p, i, j) = AT(p, i, j) + s;\n"},
    {I | J, true,
     "WHEN(step > 1)\n  s = ROOT(AT(w, i, 2));\nEND_WHEN\nAT(p, i, j) = mod(AT(q, i, j) + s + "
     "ROOT(i), 97);\n"},
    {J, true,
     "LOOP(z, $1, $2)\n  AT(p, z, j) = mod(s + ROOT(AT(q, 2, j)), 97);\n  s = s + ROOT(AT(w, 2, "
     "j));\nEND_LOOP\n"},
    {I | J, false,
     "LOOP(z, $1, $2)\n  y = z - 1;\n  s = s + mod(AT(q, y, mod(i, m))*AT(w, z, j) + AT(w, i, z), "
     "7);\n"
     "END_LOOP\nAT(p, i, j) = mod(AT(p, i, j), 9) + s;\n"},
    {I, false,
     "LOOP(z, $1, $2)\n  s = s + AT(w, z, 1)*AT(q, (i + z)/2, 2);\nEND_LOOP\nAT(p, i, 0) = mod(s, "
     "97);\n"},
    {I, true,
     "LOOP(z, $1, $2)\n  s = mod(3*s + AT(w, z, 1) + i, 97);\nEND_LOOP\nAT(p, i, 0) = AT(p, i, 0) "
     "+ s;\n"},
    {J, true,
     "LOOP(y, 1, step + 1)\n  LOOP(z, $1, $2)\n    AT(p, z, j) = mod(y*AT(p, z, j) + AT(w, z, y), "
     "97);\n"
     "  END_LOOP\nEND_LOOP\n"},
    {J, true,
     "LOOP(y, step, m)\n  LOOP(z, $1, $2)\n    s = s + mod(AT(w, z, y)*(z + 2*y), 5);\n"
     "  END_LOOP\nEND_LOOP\nAT(p, 1, j) = s;\n"},
    {J, true,
     "LOOP(z, 1, n)\n  AT(p, z, j) = mod(AT(q, z, j) + @N, 97);\nEND_LOOP\nLOOP(y, 1, step)\n  "
     "LOOP(z, $1, $2)\n"
     "    AT(p, z, j) = mod(y + AT(p, z, j)*AT(w, z, y), 97);\n  END_LOOP\nEND_LOOP\n"},
    {J, false,
     "LOOP(z, $1, $2)\n  y = mod(AT(q, z, j), 7);\n  AT(p, y, j) = AT(p, y, j) + mod(z, "
     "3);\nEND_LOOP\n"},
    {J, false, "LOOP(z, $1, $2)\n  COUNT(AT(p, 1, mod(j, @N)), mod(AT(w, z, j), 3))\nEND_LOOP\n"},
    {I | J, false,
     "WHEN(AT(q, i, j) > 30)\n  COUNT(AT(p, @N, j), mod(AT(w, i, j), 3))\nEND_WHEN\n"},
    {I | J, false, "y = i - 1;\nCOUNT(AT(p, y, 2), mod(AT(w, i, j), 3))\n"},
    {I | J, false, "COUNT(AT(p, mod(AT(q, i, j), n), mod(j, @N)), mod(AT(w, i, j), 3))\n"},
};

static const char *first_trip(Generator *g)
{
    return one_of(g, "1;1;1;2;step;none + 3");
}

static const char *last_trip(Generator *g, const char *extent)
{
    return FILL(g, one_of(g, "$1;$1;$1;$1 - 1;$1 - @N;13;step;none"), extent);
}

static const char *idiom_nest(Generator *g, unsigned indices, const char *body)
{
    const bool is_concurrent = g_str_equal(g->language, "stdpar"), is_turned = one_in(g, 5);
    const char *controls = "", *depth = indices == (I | J) ? "2" : "1";
    body = SAY(g, "block\n  integer :: s, t, y, z\n  s = @N; t = 0\n$1end block\n",
               "{\n  int s = @N, t = 0, y, z;\n$1}\n", indented(g, body));
    for (int level = 0; level < 2; level++) {
        const int index = level ^ is_turned;
        const char *parts[] = {INDEX_NAMES[index],
                               first_trip(g),
                               FILL(g, one_of(g, "$1;$1;$1 - @N;step"), EXTENT_NAMES[index]),
                               one_of(g, "1;1;1;1;1;2"),
                               indented(g, body),
                               controls};
        if (indices >> index & 1 && is_concurrent)
            controls = expand(g, *controls ? "$1 = $2:$3:$4, $6" : "$1 = $2:$3:$4", parts);
        else if (indices >> index & 1)
            body = expand(g,
                          g->in_c ? "for (int $1 = $2; $1 <= $3; $1 += $4)\n$5"
                                  : "do $1 = $2, $3, $4\n$5end do\n",
                          parts);
    }
    if (is_concurrent)
        return FILL(g, "do concurrent ($1)\n$2end do\n", controls, indented(g, body));
    if (g->is_openmp || g_str_has_prefix(g->language, "acc"))
        return SAY(g, "!$$1 collapse($2)\n$3", "#pragma $1 collapse($2)\n$3",
                   g->is_openmp ? "omp target teams loop" : "acc parallel loop", depth, body);
    return SAY(g, "!$cuf kernel do($1)\n$2", "#pragma cuf kernel do($1)\n$2", depth, body);
}

const char *idiom_procedure(Generator *g, int seed, const char **call)
{
    // Only CUDA's atomic functions can be written in a macro.
    const bool has_atomics = g_str_equal(g->language, "cuf") || g_str_equal(g->language, "c");
    const bool are_one = one_in(g, 4);
    const char *lines = "", *name = keep(g, "case_%d", seed);
    for (g->regions = 0; g->regions < 2;) {
        const int k = pick(g, G_N_ELEMENTS(IDIOMS));
        if ((are_one && !IDIOMS[k].keeps_to_itself) ||
            (!has_atomics && strstr(IDIOMS[k].body, "COUNT")))
            continue;
        const char *body = FILL(g, IDIOMS[k].body, first_trip(g),
                                last_trip(g, IDIOMS[k].indices == J ? "n" : "m"));
        lines = keep(g, "%s%s%s", lines, idiom_nest(g, IDIOMS[k].indices, body),
                     SAY(g, "call note(0)\n", "note(0);\n", NULL));
        g->regions++;
    }
    *call = SAY(g, "call $1(a, $2, c)\n", "$1(a, $2, c);\n", name, are_one ? "a" : "b");
    if (g_str_equal(g->language, "acc"))
        *call = FILL(g, "!$acc data copy(a, b, c)\n$1!$acc end data\n", *call);
    return SAY(g,
               "subroutine $1(p, q, w)\n  integer$3 DEVICE :: p(0:, 0:), q(0:, 0:), w(0:, 0:)\n  "
               "integer :: i, j\n$2end subroutine\n",
               "static void $1(row *p, row *q, row *w)\n{\n$2}\n", name, indented(g, lines),
               are_one || one_in(g, 3) ? ", target" : "");
}
