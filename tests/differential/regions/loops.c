// Loops, with the directives and clauses that describe them.
#include "generator.h"

typedef struct {
    int indices[INDICES], count; // outermost first; several are collapsed into one loop
    unsigned set;
    bool is_independent, is_claimed;
    bool is_concurrent; // written as `do concurrent`
} Loop;

// Up to `most` free indices, usually in the order that suits the arrays.
static Loop choose_indices(Generator *g, int most)
{
    static const int ORDERS[][INDICES] = {{1, 0, 2}, {1, 0, 2}, {1, 0, 2}, {0, 1, 2},
                                          {0, 2, 1}, {2, 1, 0}, {1, 2, 0}};
    const int *order = ORDERS[pick(g, G_N_ELEMENTS(ORDERS))];
    Loop loop = {0};
    for (int k = 0; k < INDICES && loop.count < most; k++)
        if (!(g->scope.active >> order[k] & 1)) {
            loop.indices[loop.count++] = order[k];
            loop.set |= 1U << order[k];
        }
    return loop;
}

// `step` is 2 and `none` is 0, which the compiler cannot know.
static const char *header(Generator *g, int index, bool is_concurrent)
{
    static const char *const RANGES[][3] = {
        {"1", "$1", "1"},  {"1", "$1", "1"}, {"1", "$1", "1"},     {"1", "$1", "1"},
        {"1", "$1", "1"},  {"1", "3", "1"},  {"2", "$1 - 1", "1"}, {"$1", "1", "-1"},
        {"$1", "2", "-2"}, {"1", "$1", "3"}, {"1", "$1", "step"},  {"1", "$2", "1"},
        {"1", "$2", "1"},
    };
    const char *const *range = RANGES[pick(g, G_N_ELEMENTS(RANGES))];
    const char *extent = EXTENT_NAMES[index], *name = INDEX_NAMES[index];
    const char *other = index == 0 && (g->scope.active & J) ? "j" : "none";
    const char *scalar = one_in(g, 2) ? readable_scalar(g) : NULL;
    if (scalar)
        other = SAY(g, "mod(abs($1), $2)", "abs($1) % $2", scalar, extent);
    const char *first = FILL(g, range[0], extent);
    const char *last = FILL(g, range[1], extent, other), *step = range[2];
    bool is_unit = step[0] == '1';
    if (is_concurrent)
        return SAY(g, is_unit ? "$1 = $2:$3" : "$1 = $2:$3:$4", NULL, name, first, last, step);
    return SAY(g, is_unit ? "do $1 = $2, $3\n" : "do $1 = $2, $3, $4\n",
               "for ($5$1 = $2; $1 $6 $3; $1 += $4) {\n", name, first, last, step,
               g->declares_indices ? "int " : "", step[0] == '-' ? ">=" : "<=");
}

const char *scalar_clauses(Generator *g, const char *reduce, const char *private)
{
    const char *clauses = "";
    for (int k = 0; k < SCALARS; k++) {
        const Use *use = &g->scope.uses[k];
        const char *name = g->scalars[k].name;
        if (use->has_clause && use->role == REDUCTION)
            clauses =
                keep(g, "%s %s(%s:%s)", clauses, reduce, clause_operator(g, use->operation), name);
        else if (use->has_clause && use->role == TEMPORARY && !use->is_assigned && private)
            clauses = keep(g, "%s %s(%s)", clauses, private, name);
    }
    return clauses;
}

// The temporaries that an independent loop finds assigned are only read, or else reduced.
static void enter(Generator *g, const Loop *loop)
{
    Scope *scope = &g->scope;
    scope->active |= loop->set;
    scope->independent |= loop->is_independent ? loop->set : 0;
    scope->claimed |= loop->is_claimed ? loop->set : 0;
    scope->may_exit = !loop->is_independent && loop->count == 1;
    for (int k = 0; k < SCALARS && loop->is_independent; k++) {
        Use *use = &scope->uses[k];
        if (use->role != TEMPORARY || !use->is_assigned || use->is_frozen)
            continue;
        use->is_frozen = one_in(g, 2);
        if (!use->is_frozen) {
            *use = (Use){REDUCTION,
                         .has_clause = g->scalars[k].fits_clause && (one_in(g, 2) || g->is_openmp)};
            choose_operator(g, k);
        }
    }
}

static const char *cuf_directive(Generator *g, const Loop *loop, const char *clauses)
{
    const char *chevrons = one_of(g, loop->count == 2 ? "; <<<*, *>>>; <<<(*, 2), (8, 4)>>>"
                                                      : ";; <<<*, *>>>; <<<2, 8>>>");
    return SAY(g, "!$cuf kernel do($1)$2$3\n", "#pragma cuf kernel do($1)$2$3\n",
               keep(g, "%d", loop->count), loop->count < 3 ? chevrons : "", clauses);
}

const char *sentinel(const Generator *g)
{
    return g->is_openmp ? "#pragma omp" : g->in_c ? "#pragma acc" : "!$acc";
}

static const char *omp_directive(Generator *g, const Loop *loop, const char *clauses)
{
    const char *words = one_of(
        g, loop->set != g->outermost
               ? g->has_teams ? "parallel for;parallel for;parallel loop;simd" : "simd"
           : !g->has_teams       ? "parallel for;parallel loop;parallel for num_threads(5)"
           : g->has_inner_vector ? "teams distribute;teams distribute num_teams(4)"
                                 : "teams distribute parallel for;teams loop;teams distribute;"
                                   "teams distribute parallel for simd schedule(static, 1)");
    return loop->is_claimed
               ? keep(g, "#pragma omp %s collapse(%d)%s\n", words, loop->count, clauses)
               : "";
}

// A loop that claims nothing may have a directive too, unless it needs one for its clauses.
static const char *acc_directive(Generator *g, const Loop *loop, const char *clauses)
{
    bool is_outermost = loop->set == g->outermost;
    const char *words = "seq";
    if (loop->is_claimed)
        words = keep(g, "%s%s", g->directive == KERNELS ? "independent " : "",
                     one_of(g, !is_outermost         ? ";vector;vector"
                               : g->has_inner_vector ? ";gang"
                                                     : ";gang;gang vector"));
    else if (loop->is_independent)
        words = g->directive == PARALLEL ? "auto" : one_of(g, ";auto");
    else
        clauses = "";
    bool needs_directive =
        loop->is_claimed || loop->count > 1 || (is_outermost && g->directive == PARALLEL);
    if (!needs_directive && !one_in(g, 3))
        return "";
    return keep(g, "%s loop %s%s%s\n", sentinel(g), words,
                loop->count > 1 ? keep(g, " collapse(%d)", loop->count) : "", clauses);
}

static const char *loop_text(Generator *g, const Loop *loop)
{
    Scope outside = g->scope;
    const char *headers[INDICES] = {0};
    for (int k = 0; k < loop->count; k++)
        headers[k] = header(g, loop->indices[k], loop->is_concurrent);
    enter(g, loop);
    bool is_outermost = loop->set == g->outermost, is_cuf = g->directive <= PRAGMA;
    const char *private = loop->is_concurrent ? "local" : "private";
    const char *clauses =
        scalar_clauses(g, is_cuf || loop->is_concurrent ? "reduce" : "reduction", private);
    const char *text = one_in(g, 4) ? inner_loop(g) : NULL;
    text = text ? text : statements(g, 1 + pick(g, is_outermost ? 4 : 2));
    // Without a clause, OpenACC shares a structure, and the other languages need none.
    if (is_outermost && g->privatised && (*g->privatised == 'w' || !is_cuf || one_in(g, 2)))
        clauses = keep(g, "%s %s(%s)", clauses, private, g->privatised);
    g->scope = outside;

    if (loop->is_concurrent) {
        for (int k = 1; k < loop->count; k++)
            headers[0] = keep(g, "%s, %s", headers[0], headers[k]);
        if (one_in(g, 6))
            headers[0] = FILL(g, "$1, $2 /= @N", headers[0], INDEX_NAMES[loop->indices[0]]);
        return keep(g, "do concurrent (%s)%s\n%send do\n", headers[0],
                    *clauses ? keep(g, " LOCALITY(%s)", clauses + 1) : "", indented(g, text));
    }
    for (int k = loop->count - 1; k >= 0; k--)
        text = SAY(g, "$1$2end do\n", "$1$2}\n", headers[k], indented(g, text));
    const char *directive = is_cuf ? (is_outermost ? cuf_directive(g, loop, clauses) : "")
                            : g->directive == CONCURRENT ? ""
                            : g->is_openmp               ? omp_directive(g, loop, clauses)
                                                         : acc_directive(g, loop, clauses);
    return keep(g, "%s%s", directive, text);
}

static bool carries_scalar(const Generator *g)
{
    for (int k = 0; k < SCALARS; k++)
        if (g->scope.uses[k].role == CARRIED)
            return true;
    return false;
}

const char *inner_loop(Generator *g)
{
    if (!g->scope.active)
        return NULL;
    bool may_claim = g->directive >= PARALLEL && g->directive != SERIAL && !carries_scalar(g);
    bool is_independent = !one_in(g, 3), is_claimed = is_independent && may_claim && one_in(g, 2);
    Loop loop = choose_indices(g, is_claimed && !g->is_ordered && one_in(g, 4) ? 2 : 1);
    if (!loop.count)
        return NULL;
    // OpenACC has one level of `vector`.
    loop.is_claimed = is_claimed && !(g->scope.claimed & ~g->outermost);
    loop.count = loop.is_claimed ? loop.count : 1;
    loop.set = loop.count == 1 ? 1U << loop.indices[0] : loop.set;
    g->has_inner_vector |= loop.is_claimed;
    loop.is_independent = is_independent;
    loop.is_concurrent = loop.is_claimed && g->directive == CONCURRENT;
    return loop_text(g, &loop);
}

const char *nest(Generator *g)
{
    Directive directive = g->directive;
    bool may_collapse = directive != CONCURRENT || !g->is_ordered;
    Loop loop = choose_indices(g, may_collapse && one_in(g, 3) ? 2 + one_in(g, 4) : 1);
    loop.is_independent = true;
    loop.is_claimed = directive == KERNELS    ? !carries_scalar(g) && one_in(g, 4)
                      : directive == PARALLEL ? !one_in(g, 8) || g->is_openmp
                                              : directive != SERIAL;
    loop.is_concurrent = directive == CONCURRENT;
    g->outermost = loop.set;
    g->privatised = NULL;
    g->has_inner_vector = false;
    g->dependences = one_in(g, 2);
    const char *text = loop_text(g, &loop);

    // These loops leave in their index what a serial loop would.
    bool leaves_index =
        directive == PRAGMA ? !g->declares_indices : directive == KERNELS && *text == 'd';
    if (leaves_index && one_in(g, 3))
        text = SAY(g, "$1u(1) = $2\n", "$1note($2);\n", text, INDEX_NAMES[loop.indices[0]]);
    return text;
}
