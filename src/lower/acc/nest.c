// Maps the outermost independent loop, and below it every independent loop with the same bounds in
// all iterations that has nothing but assignments to private scalars before it, and nothing after.
#include "lower/acc/nest.h"

#include "base/text.h"
#include "lower/acc/clauses.h"
#include "parser/walk.h"

enum { DEEPEST_NEST = MAX_RANK };

Stmt *loop_of(Stmt *stmt)
{
    if (acc_roles(stmt) & ACC_FOR_LOOP)
        stmt = stmt->body.items[0];
    return stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT ? stmt : NULL;
}

static const Stmt *directive_of(const Stmt *loop)
{
    return acc_roles(loop->parent) & ACC_FOR_LOOP ? loop->parent : NULL;
}

void add_clause_variables(ValueList *list, const Stmt *directive, const char *name)
{
    VEC_EACH (clause, directive->acc.clauses) {
        if (!text_equal(clause->name, name))
            continue;
        VEC_EACH (argument, clause->arguments) {
            Value *variable = argument->value->info;
            if (variable && variable->kind == VALUE_ELEMENT && variable->rank)
                variable = variable->base;
            if (variable && value_is_variable(variable) && !list_has_value(*list, variable))
                VEC_PUSH(*list, variable);
        }
    }
}

static void add_reductions(LoopClaims *claims, ClauseList clauses)
{
    VEC_EACH (clause, clauses)
        if (g_str_has_prefix(clause->name, "reduc"))
            VEC_EACH (argument, clause->arguments)
                VEC_PUSH(claims->reductions, (ReductionRequest){argument->value->info,
                                                                reduction_named(clause->modifier)});
}

static void add_claims(Stmt *stmt, void *context)
{
    LoopClaims *claims = context;
    if (stmt->kind == STMT_CONCURRENT)
        add_reductions(claims, stmt->loop->locality);
    if (stmt->kind != STMT_ACC)
        return;
    add_clause_variables(&claims->privates, stmt, "private");
    add_clause_variables(&claims->privates, stmt, "firstprivate");
    add_reductions(claims, stmt->acc.clauses);
}

static bool claims_independence(const Stmt *region, const Stmt *directive)
{
    return directive && !find_clause(directive, "auto") &&
           (acc_roles(region) & ACC_PARALLEL || find_clause(directive, "independent"));
}

static LoopClaims claims_for(const Stmt *region, Stmt *loop, bool is_independent)
{
    LoopClaims claims = {.is_independent = is_independent};
    add_claims((Stmt *)region, &claims);
    if (directive_of(loop))
        add_claims(loop->parent, &claims);
    stmt_walk(loop, add_claims, &claims);
    return claims;
}

static int collapse_count(const Stmt *directive)
{
    const Clause *clause = find_clause(directive, "collapse");
    int64_t count = 1;
    if (clause)
        value_integer(clause->arguments.items[0].value->info, &count);
    return (int)MIN(count, DEEPEST_NEST);
}

static bool sets_private_scalar(const Nest *nest, const Stmt *stmt)
{
    Accesses accesses = {0};
    collect_own_accesses(&accesses, stmt);
    return stmt->kind == STMT_ASSIGNMENT && !accesses.call &&
           list_has_value(nest->verdict.privates, stmt->assignment.target->info);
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
        if (!sets_private_scalar(nest, outer->body.items[i]))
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

// Threads have no partial results for a reduction into an array or an element.
static bool reduces_array(const LoopClaims *claims)
{
    VEC_EACH (reduction, claims->reductions) {
        const Value *target = reduction->variable;
        if (!is_plain_scalar(target) && !list_has_value(claims->privates, target) &&
            !list_has_value(claims->privates, target->base))
            return true;
    }
    return false;
}

// Returns whether the level is mapped. `directive` is its own, or the one that collapses it.
static bool add_level(Nest *nest, const Stmt *region, Stmt *loop, const Stmt *directive,
                      bool is_written)
{
    bool is_claimed =
        is_written && (loop->kind == STMT_CONCURRENT || claims_independence(region, directive));
    LoopClaims claims = claims_for(region, loop, is_claimed);
    claims.is_independent &= !reduces_array(&claims);
    claims.keeps_scalars = !nest->depth && (acc_roles(region) & ACC_KERNELS || !is_claimed);
    Verdict verdict = {.obstacle = "it has no count of iterations"};
    if (find_clause(directive, "seq"))
        verdict.obstacle = "it is marked seq";
    else if (loop->loop->controls.count)
        verdict = judge_loop(loop, &claims);
    if (verdict.obstacle) {
        nest->obstacle = verdict.obstacle;
        nest->obstructed = loop;
        nest->contradicts_claim = verdict.contradicts_claim || is_claimed != claims.is_independent;
        return false;
    }
    if (!nest->depth) {
        nest->verdict = verdict;
        nest->privates = claims.privates;
    }
    if (!keeps_reductions(nest, &verdict) ||
        nest->depth + loop->loop->controls.count > DEEPEST_NEST)
        return false;
    nest->depth += loop->loop->controls.count;
    return true;
}

Nest choose_nest(const Stmt *region, Stmt *loop, bool is_written)
{
    Nest nest = {.loop = loop};
    const Stmt *directive = NULL;
    for (int collapsed = 0; loop; loop = inner_level(&nest, loop), collapsed--) {
        if (collapsed <= 0 || directive_of(loop)) {
            directive = directive_of(loop);
            collapsed = collapse_count(directive);
        }
        if (!add_level(&nest, region, loop, directive, is_written))
            break;
    }
    return nest;
}

void unwrap_nest(const Nest *nest)
{
    Stmt *outer = nest->loop;
    for (int depth = outer->loop->controls.count; depth < nest->depth;) {
        Stmt *inner = inner_level(nest, outer);
        VEC_EACH (stmt, outer->body)
            if (loop_of(*stmt) == inner)
                *stmt = inner;
        inner->parent = outer;
        depth += inner->loop->controls.count;
        outer = inner;
    }
}
