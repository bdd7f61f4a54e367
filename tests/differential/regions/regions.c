// Whole regions: what each scalar and array is to them, and the constructs round their loops.
//
// A scalar whose value after a region is not promised is assigned again straight after it.
#include "generator.h"

#include <string.h>

static void choose_roles(Generator *g)
{
    static const Role ROLES[] = {READ_ONLY, READ_ONLY, REDUCTION, REDUCTION,
                                 FLAG,      TEMPORARY, TEMPORARY, TEMPORARY};
    Directive directive = g->directive;
    bool runs_in_order = directive == KERNELS || directive == SERIAL;
    g->is_ordered = directive != PARALLEL && (directive != CONCURRENT || one_in(g, 2));
    for (int k = 0; k < SCALARS; k++) {
        Scalar *scalar = &g->scalars[k];
        Role role = ROLES[pick(g, G_N_ELEMENTS(ROLES))];
        if (g->is_ordered && scalar->type == INTEGER && one_in(g, runs_in_order ? 12 : 40))
            role = CARRIED;
        // `parallel` shares what is not a plain scalar, and a pointer is never firstprivate.
        if (!scalar->fits_clause && directive == PARALLEL &&
            (role == TEMPORARY || (role == REDUCTION && g->is_openmp)))
            role = READ_ONLY;
        g->scope.uses[k] =
            (Use){role, .has_clause = scalar->fits_clause && (one_in(g, 3) || g->is_openmp)};
        if (role == REDUCTION)
            choose_operator(g, k);
        if (role == TEMPORARY || role == CARRIED)
            scalar->outside = NULL;
        g->may_be_refused |= role == CARRIED && !runs_in_order;
    }
}

static const char *forget_roles(Generator *g)
{
    const char *lines = "";
    for (int k = 0; k < SCALARS; k++) {
        const Scalar *scalar = &g->scalars[k];
        Use *use = &g->scope.uses[k];
        if (use->role == TEMPORARY && (use->has_clause || !g->is_ordered))
            lines = keep(g, "%s%s", lines, assignment(g, scalar, scalar->name, true));
        *use = (Use){READ_ONLY};
    }
    return lines;
}

// `g` is always written, because it has a dimension for any set of loops.
static void choose_written_arrays(Generator *g)
{
    for (int k = 0; k < ARRAYS; k++) {
        g->arrays[k].is_written = strcmp(g->arrays[k].name, "g") == 0 || !one_in(g, 3);
        g->arrays[k].is_reflected = one_in(g, 8);
    }
}

static const char *nest_with_roles(Generator *g)
{
    choose_roles(g);
    const char *text = nest(g);
    return keep(g, "%s%s", text, forget_roles(g));
}

// What stands directly in an OpenACC region.
static const char *items(Generator *g, int count, int depth)
{
    const char *lines = "";
    for (; count > 0; count--) {
        int kind = pick(g, 12);
        const char *next = NULL;
        choose_written_arrays(g);
        if (kind < 3 && depth < 2) {
            const char *inside = indented(g, items(g, 1 + pick(g, 2), depth + 1));
            next = SAY(g,
                       kind < 2 && depth == 0 ? "do sweep = 1, 2\n$1end do\n"
                                              : one_of(g, "if (step > 1) then\n$1end if\n;"
                                                          "block\n$1end block\n"),
                       kind < 2 && depth == 0 ? "for (int sweep = 0; sweep < 2; sweep++) {\n$1}\n"
                       : kind                 ? "if (step > 1) {\n$1}\n"
                                              : "{\n$1}\n",
                       inside);
        } else if (g->directive == PARALLEL) {
            next = nest(g);
        } else if (kind == 3) {
            const Scalar *scalar = &g->scalars[pick(g, SCALARS)];
            next = assignment(g, scalar, scalar->name, false);
        } else if (kind < 6) {
            next = statements(g, 1);
        } else {
            next = nest_with_roles(g);
        }
        lines = keep(g, "%s%s", lines, next);
    }
    return lines;
}

// `parallel` and `serial` give back only the scalars that are reduced or copied.
static const char *copy_clauses(Generator *g)
{
    const char *clauses = "";
    for (int k = 0; k < SCALARS; k++) {
        const Scalar *scalar = &g->scalars[k];
        const Role role = g->scope.uses[k].role;
        bool is_needed =
            g->directive == SERIAL || role == FLAG || (role == REDUCTION && g->is_openmp);
        const char *whole = strpbrk(scalar->name, "%.") ? "o" : scalar->name;
        const char *clause = keep(g, g->is_openmp ? " map(%s)" : " copy(%s)", whole);
        if (is_needed && !strstr(clauses, clause))
            clauses = keep(g, "%s%s", clauses, clause);
    }
    return clauses;
}

static const char *acc_region(Generator *g)
{
    const char *name = g->directive == PARALLEL  ? "parallel"
                       : g->directive == KERNELS ? "kernels"
                                                 : "serial";
    if (g->directive == PARALLEL)
        choose_roles(g);
    const char *clauses = copy_clauses(g), *reductions = scalar_clauses(g, "reduction", NULL);
    int count = one_in(g, 2) ? 1 : 2;
    const char *body = items(g, count, 0), *after = forget_roles(g);
    if (one_in(g, 6)) {
        clauses = keep(g, "%s async(1)", clauses);
        after = keep(g, "%s wait(1)\n%s", sentinel(g), after);
    }
    const char *start = keep(g, "%s loop", sentinel(g));
    if (count == 1 && g_str_has_prefix(body, start) &&
        g_str_has_suffix(body, g->in_c ? "}\n" : "end do\n") && !one_in(g, 3))
        return keep(g, "%s %s loop%s%s%s", sentinel(g), name, clauses, body + strlen(start), after);
    const char *opening = keep(g, "%s %s%s%s\n", sentinel(g), name, clauses, reductions);
    return g->in_c ? keep(g, "%s{\n%s}\n%s", opening, body, after)
                   : keep(g, "%s%s!$acc end %s\n%s", opening, body, name, after);
}

// Teams must be all that their target region holds.
static const char *omp_region(Generator *g)
{
    choose_roles(g);
    g->has_teams = !one_in(g, 3);
    const char *clauses = copy_clauses(g), *body = g->has_teams ? nest(g) : items(g, 2, 0);
    const char *after = forget_roles(g), *rest = body + strlen(sentinel(g));
    if (!g->has_teams || one_in(g, 3))
        return keep(g, "#pragma omp target%s\n{\n%s}\n%s", clauses, body, after);
    const int length = (int)strcspn(rest, "\n");
    return keep(g, "#pragma omp target%.*s%s%s%s", length, rest, clauses, rest + length, after);
}

const char *region(Generator *g, Directive directive)
{
    g->directive = directive;
    g->regions++;
    g->scope.on_device = true;
    choose_written_arrays(g);
    const char *text = g->is_openmp                                   ? omp_region(g)
                       : directive >= PARALLEL && directive <= SERIAL ? acc_region(g)
                                                                      : nest_with_roles(g);
    g->scope.on_device = false;
    return text;
}
