// Maps the outermost independent loop, and below it every independent loop with the same bounds in
// all iterations that has nothing but assignments to private scalars before it, and nothing after.
#include "lower/fortran/acc/nest.h"

#include "base/text.h"
#include "lower/fortran/acc/clauses.h"
#include "parser/fortran/walk.h"

enum { DEEPEST_NEST = MAX_RANK - 1 }; // which leaves an axis for the lanes of a team

Stmt *loop_of(Stmt *stmt)
{
    if (acc_roles(stmt) & ACC_LOOP)
        stmt = stmt->body.items[0];
    return stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT ? stmt : NULL;
}

const Stmt *directive_of(const Stmt *loop)
{
    return acc_roles(loop->parent) & ACC_LOOP ? loop->parent : NULL;
}

static void add_reductions(LoopClaims *claims, ClauseList clauses)
{
    VEC_EACH (clause, clauses)
        if (clause->kind == CLAUSE_REDUCTION)
            VEC_EACH (argument, clause->arguments)
                VEC_PUSH(claims->reductions,
                         (ReductionRequest){argument->value->info, clause->operation});
}

static void add_locals(LoopClaims *claims, ClauseList locality)
{
    VEC_EACH (clause, locality)
        if (clause->kind == CLAUSE_PRIVATE || clause->kind == CLAUSE_FIRST_PRIVATE)
            VEC_EACH (argument, clause->arguments)
                VEC_PUSH(claims->privates, argument->value->info);
}

static void add_claims(Stmt *stmt, void *context)
{
    LoopClaims *claims = context;
    if (stmt->kind == STMT_CONCURRENT) {
        add_reductions(claims, stmt->loop->locality);
        add_locals(claims, stmt->loop->locality);
    } else if (stmt->kind == STMT_ACC) {
        add_private_variables(&claims->privates, stmt);
        add_reductions(claims, stmt->acc.clauses);
    }
}

static bool claims_independence(const Stmt *region, const Stmt *directive)
{
    return directive && !find_clause(directive, CLAUSE_AUTO) &&
           (!region || acc_roles(region) & ACC_PARALLEL ||
            find_clause(directive, CLAUSE_INDEPENDENT));
}

// Returns false if one that the loop itself is said to have cannot be done with atomics.
static bool add_array_reductions(LoopClaims *claims, Stmt *loop, int own_count)
{
    Accesses accesses = {0};
    bool is_possible = true;
    for (int i = 0; i < claims->reductions.count; i++) {
        const ReductionRequest *claim = &claims->reductions.items[i];
        if (is_plain_scalar(claim->variable) || (i >= own_count && !claim->variable->rank) ||
            list_has_value(claims->privates, whole_variable(claim->variable)))
            continue;
        if (!accesses.all.count)
            collect_accesses(&accesses, loop);
        is_possible &=
            find_accumulations(&claims->accumulations, &accesses, claim) || i >= own_count;
    }
    return is_possible;
}

// What is private to a region is private to the iterations of the region's own loop. Any other
// loop may compute its value, unless it is work space and the loop is said to be independent.
static void add_region_claims(LoopClaims *claims, const Stmt *region, bool is_own,
                              bool is_independent)
{
    ValueList privates = {0};
    add_private_variables(&privates, region);
    VEC_EACH (variable, privates)
        if (is_own || (is_independent && needs_own_storage(*variable)))
            VEC_PUSH(claims->privates, *variable);
    add_reductions(claims, region->acc.clauses);
}

static LoopClaims claims_for(const Surroundings *around, const Nest *nest, Stmt *loop,
                             bool is_independent)
{
    LoopClaims claims = {0};
    VEC_EACH (accumulation, nest->accumulations)
        VEC_PUSH(claims.accumulations, *accumulation);
    if (!around->is_in_team)
        add_region_claims(&claims, around->region, directive_of(loop) == around->region,
                          is_independent);
    if (directive_of(loop) && loop->parent != around->region)
        add_claims(loop->parent, &claims);
    add_claims(loop, &claims);
    const int own_count = claims.reductions.count;
    VEC_EACH (stmt, loop->body)
        stmt_walk(*stmt, add_claims, &claims);
    claims.is_independent = add_array_reductions(&claims, loop, own_count) && is_independent;
    if (!nest->depth && !around->is_in_team &&
        (acc_roles(around->region) & ACC_KERNELS || !is_independent))
        claims.liveness = around->liveness;
    return claims;
}

// Whether anything after the assignment in the loop's body changes what it reads or sets.
static bool is_disturbed(const Nest *nest, const Stmt *assignment, const Accesses *own)
{
    VEC_EACH (mine, own->all) {
        const Accesses *near = accesses_near(&nest->verdict.accesses, mine->variable);
        VEC_EACH (other, near->all)
            if (other->is_written && (other->stmt->source->index > assignment->source->index ||
                                      (other->stmt == assignment && mine->is_read)))
                return true;
    }
    return false;
}

// Whether every iteration of the next level may repeat a statement that precedes it.
static bool may_repeat(const Nest *nest, const Stmt *stmt)
{
    Accesses accesses = {0};
    collect_own_accesses(&accesses, stmt);
    return acc_roles(stmt) & ACC_CACHE ||
           (stmt->kind == STMT_ASSIGNMENT && !accesses.call &&
            list_has_value(nest->verdict.privates, stmt->assignment.target->info) &&
            !is_disturbed(nest, stmt, &accesses));
}

// The loop directly inside `outer` that could be mapped too, or NULL.
static Stmt *inner_level(const Nest *nest, const Stmt *outer)
{
    int last = outer->body.count - 1;
    while (last >= 0 && outer->body.items[last]->kind == STMT_CONTINUE)
        last--;
    Stmt *inner = last >= 0 ? loop_of(outer->body.items[last]) : NULL;
    if (!inner || !inner->loop->controls.count || outer->loop->condition)
        return NULL;
    for (int i = 0; i < last; i++)
        if (!may_repeat(nest, outer->body.items[i]))
            return NULL;
    VEC_EACH (control, inner->loop->controls)
        if (!is_loop_invariant(&nest->verdict, control->first->info) ||
            !is_loop_invariant(&nest->verdict, control->last->info) ||
            (control->step && !is_loop_invariant(&nest->verdict, control->step->info)))
            return NULL;
    return inner;
}

// A scalar that an inner level reduces must be a reduction of the whole nest.
static bool keeps_reductions(const Nest *nest, const Verdict *inner)
{
    VEC_EACH (reduction, inner->reductions)
        if (list_has_value(nest->verdict.privates, reduction->variable))
            return false;
    return true;
}

// Returns whether the level is mapped. `directive` is its own, or the one that collapses it.
static bool add_level(Nest *nest, const Surroundings *around, Stmt *loop, const Stmt *directive,
                      bool is_written)
{
    const bool is_claimed = is_written && (loop->kind == STMT_CONCURRENT ||
                                           claims_independence(around->region, directive));
    const LoopClaims claims = claims_for(around, nest, loop, is_claimed);
    Verdict verdict = {.obstacle = "it has no count of iterations"};
    if (find_clause(directive, CLAUSE_SEQ))
        verdict.obstacle = "it is marked seq";
    else if (loop->loop->controls.count > 1 && !claims.is_independent)
        verdict.obstacle = "it does more with a reduction's array than update it";
    else if (loop->loop->controls.count)
        verdict = judge_loop(loop, loop->loop->controls.items, &claims);
    if (verdict.obstacle) {
        nest->obstacle = verdict.obstacle;
        nest->obstructed = loop;
        nest->contradicts_claim = verdict.contradicts_claim || is_claimed != claims.is_independent;
        return false;
    }
    if (!nest->depth)
        nest->verdict = verdict;
    if (!keeps_reductions(nest, &verdict) ||
        nest->depth + loop->loop->controls.count > DEEPEST_NEST)
        return false;
    if (directive_of(loop))
        add_private_variables(&nest->privates, loop->parent);
    VEC_PUSH(nest->levels, loop);
    nest->depth += loop->loop->controls.count;
    nest->accumulations = claims.accumulations;
    nest->is_vector |= find_clause(directive, CLAUSE_VECTOR) != NULL;
    return true;
}

// A level's private array is one for all the iterations inside it, unless they are collapsed.
static bool shares_array_below(const Stmt *directive)
{
    ValueList privates = {0};
    if (directive)
        add_private_variables(&privates, directive);
    VEC_EACH (variable, privates)
        if ((*variable)->rank && !find_clause(directive, CLAUSE_VECTOR))
            return true;
    return false;
}

static bool is_marked_vector(const Stmt *loop)
{
    return find_clause(directive_of(loop), CLAUSE_VECTOR);
}

Nest choose_nest(const Surroundings *around, Stmt *loop, bool is_written)
{
    Nest nest = {.loop = loop, .accumulations = around->accumulations};
    const Stmt *directive = NULL;
    if (!around->is_in_team)
        add_private_variables(&nest.privates, around->region);
    for (int collapsed = 0; loop; loop = inner_level(&nest, loop), collapsed--) {
        if (collapsed <= 0 && is_marked_vector(loop) && shares_array_below(directive))
            break;
        if (collapsed <= 0 || directive_of(loop)) {
            directive = directive_of(loop);
            collapsed = collapse_count(directive);
        }
        if (!add_level(&nest, around, loop, directive, is_written))
            break;
    }
    return nest;
}

Verdict judge_across(const Surroundings *around, Stmt *outer, const LoopControl *control)
{
    LoopClaims claims = claims_for(around, &(Nest){0}, outer, false);
    claims.accumulations.count = 0;
    claims.has_no_aliases = acc_roles(around->region) & ACC_PARALLEL;
    return judge_loop(outer, control, &claims);
}

int64_t nest_size(const Nest *nest)
{
    double size = 1;
    VEC_EACH (level, nest->levels)
        VEC_EACH (control, (*level)->loop->controls) {
            int64_t first, last;
            if (!value_integer(control->first->info, &first) ||
                !value_integer(control->last->info, &last))
                return NOT_CONSTANT;
            size *= ABS((double)last - (double)first) + 1;
        }
    return (int64_t)MIN(size, G_MAXINT);
}

void unwrap_nest(const Nest *nest)
{
    for (int i = 1; i < nest->levels.count; i++) {
        Stmt *outer = nest->levels.items[i - 1], *inner = nest->levels.items[i];
        int kept = 0;
        inner->parent = outer;
        VEC_EACH (stmt, outer->body)
            if (!(acc_roles(*stmt) & ACC_CACHE))
                outer->body.items[kept++] = loop_of(*stmt) == inner ? inner : *stmt;
        outer->body.count = kept;
    }
}
