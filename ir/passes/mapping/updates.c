// Recognises atomic updates whose outcome nothing looks at.
#include "ir/passes/mapping/updates.h"

#include "base/text.h"

static ReductionKind operation_of(const IrExpr *call)
{
    static const struct {
        const char *name;
        ReductionKind operation;
    } ATOMICS[] = {
        {"cufc_atomic_add", REDUCE_SUM},     {"cufc_atomic_sub", REDUCE_SUM},
        {"cufc_atomic_max", REDUCE_MAX},     {"cufc_atomic_min", REDUCE_MIN},
        {"cufc_atomic_and", REDUCE_BIT_AND}, {"cufc_atomic_or", REDUCE_BIT_OR},
        {"cufc_atomic_xor", REDUCE_BIT_XOR},
    };
    if (call->kind != IR_LIBRARY_CALL || call->operands.count != 2)
        return REDUCE_NONE;
    for (size_t k = 0; k < G_N_ELEMENTS(ATOMICS); k++)
        if (text_equal(call->text, ATOMICS[k].name))
            return ATOMICS[k].operation;
    for (ReductionKind operation = REDUCE_NONE + 1; operation < REDUCE_LATEST; operation++)
        if (text_equal(
                call->text,
                ir_reducing("cufc_atomic_accumulate", operation, call->type, call->operands)->text))
            return operation;
    return REDUCE_NONE;
}

// The call that is all that the statement does, apart from keeping a result that nothing reads.
static IrExpr *bare_call(const IrStmt *statement)
{
    IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
    const IrVariable *result = NULL;
    if (statement->kind == IR_DECLARE) {
        result = statement->variable;
        value = result->initial;
    } else if (value && value->kind == IR_ASSIGN && !value->op) {
        result = ir_plain_variable(ir_operand(value, 0));
        value = result ? ir_operand(value, 1) : NULL;
    }
    while (value && value->kind == IR_CAST && value->operands.count == 1)
        value = ir_operand(value, 0);
    const bool is_seen = result && (result->storage != IR_LOCAL || result->by_reference ||
                                    result->rank || result->facts->changed_unseen);
    if (!value || is_seen || value->kind != IR_LIBRARY_CALL)
        return NULL;
    return value;
}

// Whether anything may read what the statement keeps of its call.
static bool keeps_result(const IrStmt *statement, const IrEffects *effects)
{
    if (statement->kind == IR_DECLARE)
        return ir_accesses_to(effects, statement->variable)->all.count > 1;
    return statement->value->kind == IR_ASSIGN &&
           ir_is_live_after(statement, ir_operand(statement->value, 0)->variable);
}

ReductionKind ir_common_operation(const IrEffects *effects, const IrAccessGroup *group)
{
    const IrVariable *input = group->root;
    if (!input || input->storage != IR_INPUT || input->source.part != IR_PART_ADDRESS)
        return REDUCE_NONE;
    const IrType *element = input->by_reference ? input->type : input->type->element;
    if (element->kind < IR_INT || element->kind > IR_COMPLEX)
        return REDUCE_NONE;
    ReductionKind common = REDUCE_NONE;
    const IrStmt *previous = NULL;
    VEC_EACH (access, group->all) {
        const IrStmt *statement = (*access)->context->statement;
        const IrExpr *call = bare_call(statement);
        const ReductionKind own = call ? operation_of(call) : REDUCE_NONE;
        if (!own || (common && own != common) || statement == previous || (*access)->is_indirect ||
            ((*access)->flow.how & (IR_ATOMICALLY | IR_IN_CALLEE)) != IR_ATOMICALLY ||
            keeps_result(statement, effects) ||
            ir_locate_target(ir_operand(call, 0)).root != group->root ||
            !ir_same_type(ir_operand(call, 0)->type->element, element))
            return REDUCE_NONE;
        common = own;
        previous = statement;
    }
    return common;
}

IrUpdate ir_atomic_update(const IrStmt *statement)
{
    const IrExpr *call = bare_call(statement);
    IrExpr *address = ir_operand(call, 0);
    IrExpr *term = ir_cast(address->type->element, ir_operand(call, 1));
    return (IrUpdate){
        address, text_equal(call->text, "cufc_atomic_sub") ? ir_unary(IR_OP_NEGATE, term) : term};
}

IrExpr *ir_address_updated(const IrEffects *effects, const IrAccess *update)
{
    return ir_without_temporaries(effects, ir_atomic_update(update->context->statement).address);
}

IrExpr *ir_common_address(const IrEffects *effects, const IrAccessGroup *group)
{
    IrExpr *common = NULL;
    VEC_EACH (access, group->all) {
        IrExpr *own = ir_address_updated(effects, *access);
        if (common && !ir_same_expression(common, own))
            return NULL;
        common = own;
    }
    return common;
}

bool ir_is_fixed_address(const IrEffects *effects, IrExpr *address)
{
    if (address->kind != IR_ADDRESS)
        return ir_is_invariant(effects, address);
    const IrExpr *place = ir_operand(address, 0);
    bool holds = ir_plain_variable(place) ? place->variable->storage == IR_INPUT
                                          : ir_has_fixed_base(effects, place);
    for (int k = 1; holds && k < place->operands.count; k++)
        holds = ir_is_invariant(effects, ir_operand(place, k));
    return holds;
}

IrExprList ir_fixed_addresses(const IrEffects *effects, const IrAccessGroup *group)
{
    IrExprList all = {0};
    VEC_EACH (access, group->all) {
        IrExpr *address = ir_address_updated(effects, *access);
        if (!ir_is_fixed_address(effects, address))
            return (IrExprList){0};
        if (ir_position_of(all, address) < 0)
            VEC_PUSH(all, address);
    }
    return all.count <= IR_MOST_TOTALS ? all : (IrExprList){0};
}

IrOperator ir_gathering_operator(const IrEffects *effects, const IrAccessGroup *group)
{
    static const IrOperator OPERATORS[REDUCE_LATEST] = {
        [REDUCE_SUM] = IR_OP_ADD,         [REDUCE_PRODUCT] = IR_OP_MULTIPLY,
        [REDUCE_MAX] = IR_OP_MAX,         [REDUCE_MIN] = IR_OP_MIN,
        [REDUCE_BIT_AND] = IR_OP_BIT_AND, [REDUCE_BIT_OR] = IR_OP_BIT_OR,
        [REDUCE_BIT_XOR] = IR_OP_BIT_XOR,
    };
    return OPERATORS[ir_common_operation(effects, group)];
}
