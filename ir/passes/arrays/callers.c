// A C function's pointers may overlap unless they are `restrict`. Where all its calls are known,
// and none gives it two ways to one object, they may as well be.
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

// Callers come first, so that their own parameters are settled.
void ir_infer_restrict(const IrUnit *unit)
{
    const IrFunctionList functions = unit->facts->functions;
    GHashTable *overlapping = arena_table_passing();
    for (int k = functions.count - 1; unit->is_from_c && k >= 0; k--) {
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
