// Makes one launch of a sequential loop round parallel ones, as in a sweep through the levels of a
// column: each thread takes one iteration of the parallel loops, for every trip of the other.
#include "base/arena.h"
#include "lower/fortran/acc/clauses.h"
#include "lower/fortran/acc/steps.h"
#include "lower/fortran/acc/team.h"
#include "parser/fortran/walk.h"

static bool same_bound(const Expr *left, const Expr *right)
{
    return left && right ? same_value(left->info, right->info) : left == right;
}

static bool same_control(const Stmt *left, const Stmt *right)
{
    const LoopControl *one = left->loop->controls.items, *other = right->loop->controls.items;
    return left->kind == STMT_DO && right->kind == STMT_DO &&
           same_bound(one->variable, other->variable) && same_bound(one->first, other->first) &&
           same_bound(one->last, other->last) && same_bound(one->step, other->step);
}

// Whether the step runs over the same iterations as the model, and lies in nothing but `outer`
// and conditions.
static bool conforms(const Step *step, const Nest *model, const Stmt *outer)
{
    const Nest *nest = &step->nest;
    if (!nest->depth || nest->depth != model->depth || nest->accumulations.count ||
        nest->verdict.shared_scalars.count || !step->launch.replaced.count ||
        step->launch.replaced.items[0] != step->launch.body.items[0] || !runs_along_columns(nest))
        return false;
    for (int level = 0; level < nest->levels.count; level++)
        if (!same_control(nest->levels.items[level], model->levels.items[level]))
            return false;
    for (const Stmt *stmt = step->launch.body.items[0]; stmt != outer; stmt = stmt->parent)
        if (stmt->kind == STMT_BLOCK || stmt->kind == STMT_ASSOCIATE)
            return false;
    return true;
}

static bool is_within_step(StepList steps, const Stmt *stmt)
{
    VEC_EACH (step, steps)
        if (stmt_contains(step->launch.body.items[0], stmt))
            return true;
    return false;
}

// Every thread repeats what stands between the parallel loops, and has only a part of their sums.
static bool can_repeat_the_rest(const Verdict *verdict, StepList steps, const LoopControl *control)
{
    VEC_EACH (access, verdict->accesses.all)
        if (!is_within_step(steps, access->stmt) &&
            (same_value(access->variable, control->variable->info) ||
             (access->is_written &&
              !list_has_value(verdict->privates, whole_variable(access->variable)))))
            return false;
    VEC_EACH (step, steps)
        VEC_EACH (reduction, step->nest.verdict.reductions)
            if (list_has_value(verdict->privates, whole_variable(reduction->variable)))
                return false;
    return is_loop_invariant(verdict, control->first->info) &&
           is_loop_invariant(verdict, control->last->info) &&
           (!control->step || is_loop_invariant(verdict, control->step->info));
}

// Gives the nest copies of the levels, round `outer`.
static void wrap(Nest *nest, Stmt *outer, StmtList levels)
{
    Stmt **place = &nest->loop, *parent = outer->parent;
    VEC_EACH (level, levels) {
        Stmt *copy = NEW(Stmt);
        *copy = (Stmt){STMT_DO,          .source = (*level)->source, .span = (*level)->span,
                       .parent = parent, .info = (*level)->info,     .loop = (*level)->loop};
        VEC_PUSH(copy->body, outer);
        VEC_PUSH(nest->levels, copy);
        *place = parent = copy;
        place = copy->body.items;
    }
}

bool interchange(const Surroundings *around, Stmt *outer, StepList inside, Nest *result)
{
    const Nest *model = &inside.items[0].nest;
    if (outer->kind != STMT_DO || !outer->loop->controls.count)
        return false;
    VEC_EACH (step, inside)
        if (!conforms(step, model, outer))
            return false;
    Nest nest = {.depth = model->depth};
    VEC_EACH (level, model->levels) {
        const LoopControl *control = (*level)->loop->controls.items;
        nest.verdict = judge_across(around, outer, control);
        if (nest.verdict.obstacle || nest.verdict.shared_scalars.count ||
            !can_repeat_the_rest(&nest.verdict, inside, control))
            return false;
    }
    VEC_EACH (step, inside) {
        const StmtList loops = step->nest.hoisted.count ? step->nest.hoisted : step->nest.levels;
        VEC_EACH (loop, loops)
            VEC_PUSH(nest.hoisted, *loop);
    }
    wrap(&nest, outer, model->levels);
    add_private_variables(&nest.privates, around->region);
    *result = nest;
    return true;
}
