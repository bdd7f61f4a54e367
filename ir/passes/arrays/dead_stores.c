// Drops the assignments to a list's own variables that nothing reads, as recomputing leaves them,
// and the sweeps and branches that are then empty.
#include "ir/passes/arrays/stages.h"

bool ir_is_pure(IrExpr *expr)
{
    IrStmt holder = {IR_EVALUATE, .value = expr};
    const IrStmtList list = {(IrStmt *[]){&holder}, 1, 0};
    if (ir_only_reads(expr))
        return true;
    const IrEffects *effects = ir_effects(list);
    VEC_EACH (group, effects->groups)
        if ((*group)->writes.count)
            return false;
    return !effects->kinds && !ir_is_immovable(list, effects);
}

IrVariable *ir_assigned_by(const IrStmt *statement)
{
    if (statement->kind == IR_DECLARE)
        return statement->variable;
    if (statement->kind != IR_EVALUATE || statement->value->kind != IR_ASSIGN)
        return NULL;
    const IrExpr *target = ir_operand(statement->value, 0);
    return ir_plain_variable(target->kind == IR_ELEMENT ? ir_operand(target, 0) : target);
}

static bool is_removable(const IrTrial *trial, const IrVariable *variable)
{
    return variable->rank ? ir_is_plain_array(trial, variable) : ir_is_own_number(trial, variable);
}

// Takes out of `dead` what the statements read, but for an update of a variable from itself.
static void note_reads(IrStmtList list, GHashTable *dead)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrVariable *target = ir_assigned_by(statement);
        IrExpr *value =
            statement->kind == IR_DECLARE ? statement->variable->initial : statement->value;
        if (target && value && statement->kind == IR_EVALUATE &&
            !(ir_is_pure(ir_operand(value, 0)) && ir_is_pure(ir_operand(value, 1))))
            target = NULL;
        if (statement->kind == IR_DO ||
            (statement->kind == IR_DECLARE && value && !ir_is_pure(value)))
            g_hash_table_remove(dead, statement->variable);
        IrExprList parts = ir_all_own_expressions(statement);
        VEC_EACH (part, parts)
            if (ir_plain_variable(*part) != target)
                g_hash_table_remove(dead, ir_plain_variable(*part));
        note_reads(statement->body, dead);
        note_reads(statement->otherwise, dead);
    }
}

// Drops what is dead within the statement, and returns whether all of it is.
static bool is_dead(IrStmt *statement, GHashTable *dead, const IrVariable *level, bool *has_changed)
{
    IrStmtList *lists[] = {&statement->body, &statement->otherwise};
    for (int k = 0; k < 2; k++) {
        IrStmtList kept = {0};
        VEC_EACH (inner, *lists[k])
            if (!is_dead(*inner, dead, level, has_changed))
                VEC_PUSH(kept, *inner);
        *has_changed |= kept.count < lists[k]->count;
        *lists[k] = kept;
    }
    if (ir_assigned_by(statement))
        return g_hash_table_contains(dead, ir_assigned_by(statement));
    return !statement->body.count && !statement->otherwise.count &&
           (statement->kind == IR_BLOCK ||
            (statement->kind == IR_IF && ir_is_pure(statement->value)) ||
            (statement->kind == IR_DO && statement->variable == level));
}

void ir_drop_dead_assignments(IrStages *stages)
{
    for (bool has_changed = true; has_changed;) {
        const IrStmtList list = ir_stage_statements(stages, 0, stages->all.count - 1);
        GHashTable *dead = arena_table_passing();
        IrStmtList all = {0};
        ir_flatten_statements(list, &all);
        VEC_EACH (statement, all)
            if ((*statement)->kind == IR_DECLARE &&
                is_removable(stages->trial, (*statement)->variable))
                g_hash_table_add(dead, (*statement)->variable);
        VEC_EACH (scalar, stages->scalars)
            if (is_removable(stages->trial, *scalar))
                g_hash_table_add(dead, *scalar);
        note_reads(list, dead);
        VEC_EACH (stage, stages->all) {
            IrStmt holder = {IR_DO, .first = stage->span.first, .last = stage->span.last};
            note_reads((IrStmtList){(IrStmt *[]){&holder}, 1, 0}, dead);
        }
        int kept = 0;
        has_changed = false;
        VEC_EACH (stage, stages->all)
            if (!is_dead(stage->statement, dead, stages->level, &has_changed))
                stages->all.items[kept++] = *stage;
        has_changed |= kept < stages->all.count;
        stages->all.count = kept;
    }
}
