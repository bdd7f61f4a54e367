// Learns from a procedure's calls which of its pointer parameters may overlap. Callers come first,
// so that their own parameters are settled.
#include "ir/passes/arrays/arrays.h"

static bool is_only_way(const IrExpr *call, int position)
{
    const IrAccess own = ir_locate_target(ir_operand(call, position));
    if (!own.root || own.pointer || own.is_indirect || own.root->may_alias ||
        own.root->source.exporter || !own.root->facts ||
        (own.root->facts->marks.own | own.root->facts->marks.target) & IR_MARK_ESCAPES)
        return false;
    for (int k = 0; k < call->operands.count; k++) {
        if (k == position || ir_operand(call, k)->type->kind != IR_POINTER)
            continue;
        const IrAccess other = ir_locate_target(ir_operand(call, k));
        if (!other.root || other.pointer || other.root == own.root)
            return false;
    }
    return true;
}

// A C function's pointers may overlap unless they are `restrict`. Where all its calls are known,
// and none gives it two ways to one object, they may as well be.
static void infer_restrict(const IrUnit *unit)
{
    const IrFunctionList functions = unit->facts->functions;
    GHashTable *overlapping = arena_table_passing();
    for (int k = functions.count - 1; k >= 0; k--) {
        const IrFunction *function = functions.items[k];
        bool knows_calls =
            function->kind == IR_PROCEDURE && !function->symbol && !function->facts->is_recursive;
        VEC_EACH (parameter, function->parameters)
            if (knows_calls && !(*parameter)->facts->assignments &&
                !g_hash_table_contains(overlapping, *parameter))
                (*parameter)->may_alias = false;
        VEC_EACH (each, function->facts->expressions) {
            const IrExpr *call = *each;
            for (int at = 0; call->kind == IR_CALL && at < call->operands.count; at++)
                if (ir_operand(call, at)->type->kind != IR_POINTER || !is_only_way(call, at))
                    g_hash_table_add(overlapping, call->function->parameters.items[at]);
        }
    }
}

// `twins` holds the caller's own parameters that some call has made one array.
static bool are_one_array(IrExpr *one, IrExpr *other, GHashTable *twins)
{
    const IrVariable *ours = ir_locate_target(one).root, *theirs = ir_locate_target(other).root;
    if (!ours || ours != theirs)
        return g_hash_table_contains(twins, ours) && g_hash_table_contains(twins, theirs);
    IrExprList starts[2] = {0};
    const IrVariable *array = ir_array_pointed_into(one, &starts[0]);
    if (!array || array != ir_array_pointed_into(other, &starts[1]))
        return ir_same_expression(one, other);
    for (int axis = 0; axis < array->rank; axis++) {
        const IrExpr *start = starts[0].items[axis], *lower = array->dimensions[axis].lower;
        const IrExpr *also = starts[1].items[axis];
        if (!ir_same_expression(start->kind == IR_LOWER ? lower : start,
                                also->kind == IR_LOWER ? lower : also))
            return false;
    }
    return true;
}

// Fortran forbids `call smooth(x, x)` if it defines either dummy. But a routine that first copies
// its input works in place with every serial compiler, and must go on doing so without the copy.
static void allow_work_in_place(const IrUnit *unit)
{
    const IrFunctionList functions = unit->facts->functions;
    GHashTable *twins = arena_table_passing();
    for (int k = functions.count - 1; k >= 0; k--)
        VEC_EACH (each, functions.items[k]->facts->expressions) {
            const IrExpr *call = *each;
            for (int at = 0; call->kind == IR_CALL && at < call->operands.count; at++) {
                IrVariable **parameters = call->function->parameters.items;
                if (!(parameters[at]->facts->marks.target & IR_MARK_WRITTEN))
                    continue;
                for (int other = 0; other < call->operands.count; other++) {
                    if (other == at || parameters[other]->type->kind != IR_POINTER ||
                        !are_one_array(ir_operand(call, at), ir_operand(call, other), twins))
                        continue;
                    parameters[at]->may_alias = parameters[other]->may_alias = true;
                    g_hash_table_add(twins, parameters[at]);
                    g_hash_table_add(twins, parameters[other]);
                }
            }
        }
}

void ir_find_parameter_aliases(const IrUnit *unit)
{
    (unit->is_from_c ? infer_restrict : allow_work_in_place)(unit);
}
