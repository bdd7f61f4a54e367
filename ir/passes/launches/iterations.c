// Finds what one iteration does to memory, as far as tiles depend on it.
#include "ir/analysis/sums.h"
#include "ir/passes/launches/launches.h"

#include "base/arena.h"

bool ir_is_threads_own(const IrAccess *access)
{
    const IrVariable *root = access->root;
    return root && !access->is_indirect && !access->pointer &&
           (root->storage == IR_TABLE || (ir_is_scalar(root) && !root->by_reference));
}

IrEffects *ir_effects_with_prologue(const IrFunction *loop)
{
    IrStmtList whole = {0};
    ir_append_all(&whole, loop->prologue);
    ir_append_all(&whole, loop->body);
    return ir_effects(whole);
}

static bool is_among(IrStmtList list, const IrStmt *statement)
{
    VEC_EACH (each, list)
        if (*each == statement)
            return true;
    return false;
}

const IrStmtList *ir_branch_to(const IrStmt *construct, const IrContext *context)
{
    for (; context->outer; context = context->outer)
        if (context->outer->statement == construct)
            return is_among(construct->body, context->statement) ? &construct->body
                                                                 : &construct->otherwise;
    return NULL;
}

static bool exclude_each_other(const IrAccess *one, const IrAccess *other)
{
    for (const IrContext *round = one->context->outer; round; round = round->outer) {
        const IrStmtList *branch = ir_branch_to(round->statement, other->context);
        if (branch)
            return round->statement->kind == IR_IF &&
                   branch != ir_branch_to(round->statement, one->context);
    }
    return false;
}

// Each element may have only one value in the course of an iteration.
bool ir_is_repeatable(const IrFunction *loop)
{
    const IrEffects *effects = ir_effects_with_prologue(loop);
    IrStmtList statements = {0};
    ir_flatten_statements(loop->body, &statements);
    VEC_EACH (statement, statements)
        if ((*statement)->kind == IR_GOTO)
            return false;
    VEC_EACH (group, effects->groups)
        VEC_EACH (write, (*group)->writes) {
            if (ir_is_threads_own(*write))
                continue;
            if (!ir_assigned_value(*write))
                return false;
            for (const IrContext *round = (*write)->context->outer; round; round = round->outer)
                if (ir_is_loop(round->statement))
                    return false;
            for (const IrAccess **earlier = (*group)->writes.items; earlier < write; earlier++)
                if (!exclude_each_other(*earlier, *write))
                    return false;
        }
    return true;
}

bool ir_has_stencil(const IrFunction *kernel)
{
    const IrEffects *effects = ir_effects_with_prologue(kernel);
    VEC_EACH (group, effects->groups)
        VEC_EACH (access, (*group)->all) {
            const IrExpr *first = (*group)->all.items[0]->place, *place = (*access)->place;
            if (!(*group)->writes.count && !ir_is_threads_own(*access) && first && place &&
                !ir_same_expression(first, place))
                return true;
        }
    return false;
}
