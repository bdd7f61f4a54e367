// What a launch plan can evaluate: plain arithmetic on the host's scalars, and single values that
// it fetches from the device.
#include "ir/passes/regions/regions.h"

#include "base/text.h"

IrExpr *ir_plan_call(const char *method, const IrType *result, IrExprList arguments)
{
    return ir_library_call(text_format("cufc_region.%s", method), result, arguments);
}

// Whether a place lies in the device's memory.
static bool is_remote(const IrExpr *place)
{
    const IrVariable *scalar = ir_enclosing_scalar(place);
    return !scalar || scalar->by_reference;
}

static IrHostAbility value_ability(const IrExpr *expr);

// Of finding its address.
static IrHostAbility place_ability(const IrExpr *place)
{
    const IrVariable *variable = ir_plain_variable(place);
    if (variable && (variable->storage == IR_TABLE || variable->is_volatile))
        return IR_HOST_CANNOT;
    if (variable)
        return variable->base && variable->base->kind == IR_BASE
                   ? place_ability(ir_operand(variable->base, 0))
                   : IR_HOST_CAN;
    const IrExpr *whole = ir_is_place(place) ? ir_operand(place, 0) : NULL;
    if (!whole || whole->type->kind == IR_COMPLEX || whole->type->kind == IR_DESCRIPTOR ||
        (place->kind == IR_ELEMENT && !ir_plain_variable(whole)))
        return IR_HOST_CANNOT;
    bool is_pointer = place->kind != IR_ELEMENT && whole->type->kind == IR_POINTER;
    if (is_pointer && whole->kind != IR_BASE && !ir_plain_variable(whole))
        return IR_HOST_CANNOT;
    IrHostAbility worst = (is_pointer ? value_ability : place_ability)(whole);
    for (int k = 1; k < place->operands.count; k++)
        worst = MAX(worst, value_ability(ir_operand(place, k)));
    return worst;
}

static IrHostAbility value_ability(const IrExpr *expr)
{
    IrHostAbility worst = IR_HOST_CAN;
    if (!expr)
        return worst;
    if (ir_is_place(expr))
        return MAX(place_ability(expr), is_remote(expr) ? IR_HOST_MUST_FETCH : IR_HOST_CAN);
    if (expr->kind == IR_AGGREGATE && !expr->operands.count)
        return IR_HOST_CAN;
    if (expr->kind >= IR_BASE && expr->kind <= IR_STRIDE)
        return place_ability(ir_operand(expr, 0));
    if (expr->kind == IR_ADDRESS) // the host's own variables have none that a kernel could use
        return is_remote(ir_operand(expr, 0)) ? place_ability(ir_operand(expr, 0)) : IR_HOST_CANNOT;
    bool assigns = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN;
    bool copies = assigns && !expr->op && expr->kind == IR_ASSIGN;
    if (expr->kind == IR_STRING_LITERAL || expr->kind == IR_CALL || expr->kind >= IR_THREAD_INDEX ||
        (expr->kind == IR_LIBRARY_CALL && !ir_runs_on_host(expr->text)) ||
        (assigns && is_remote(ir_operand(expr, 0))) || (expr->type->kind == IR_COMPLEX && !copies))
        return IR_HOST_CANNOT;
    VEC_EACH (operand, expr->operands)
        worst =
            MAX(worst, (*operand)->type->kind == IR_COMPLEX && !copies ? IR_HOST_CANNOT
                                                                       : value_ability(*operand));
    return worst;
}

// A view whose place never changes is declared again by each kernel, so any such will do.
static bool is_of_constants(const IrVariable *view)
{
    const IrExpr *base = view->base;
    while (base && base->kind != IR_VARIABLE && base->operands.count)
        base = ir_operand(base, 0);
    const IrVariable *owner = ir_plain_variable(base);
    return view->base && owner && ir_constant_size(view) >= 0 &&
           (owner->storage == IR_TABLE ? view->base->kind == IR_BASE
                                       : owner->storage == IR_INPUT && !owner->by_reference &&
                                             owner->type->kind == IR_FIXED_ARRAY);
}

IrHostAbility ir_host_ability(const IrStmt *statement)
{
    const IrVariable *variable = statement->variable;
    if (statement->kind == IR_DECLARE && is_of_constants(variable))
        return IR_HOST_CAN;
    if (variable && (statement->kind == IR_DO
                         ? variable->by_reference
                         : variable->storage != IR_LOCAL || variable->type->kind == IR_NAMED ||
                               (variable->rank && variable->initial)))
        return IR_HOST_CANNOT;
    if (statement->kind == IR_DECLARE && variable->by_reference)
        return is_remote(variable->initial) ? place_ability(variable->initial) : IR_HOST_CANNOT;
    IrHostAbility worst = statement->kind == IR_RETURN ? IR_HOST_CANNOT : IR_HOST_CAN;
    IrExprList own = ir_own_expressions(statement);
    VEC_EACH (expr, own)
        worst = MAX(worst, value_ability(*expr));
    return worst;
}

// ---- Fetches ----

static IrExpr *with_fetch(IrRewriter *rewriter, IrExpr *expr)
{
    if (!ir_is_place(expr))
        return NULL;
    IrExpr *place = ir_rewritten_place(rewriter, expr);
    return is_remote(expr) ? ir_plan_call("fetched", expr->type, IR_LIST(ir_address(place)))
                           : place;
}

void ir_add_fetches(IrStmt *statement)
{
    ir_rewrite_own(&(IrRewriter){.replace = with_fetch}, statement);
}
