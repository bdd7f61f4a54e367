// Carries what happens to memory back to its owner: from an element to its view, from a view to
// its base, and from a parameter to the actual arguments.
#include "ir/facts.h"

enum { UNSEEN = IR_MARK_WRITTEN | IR_MARK_ESCAPES };

typedef struct {
    IrFunction *function;
    bool changed;
} Marking;

static void mark_target(Marking *marking, const IrExpr *pointer, unsigned marks);

static void mark_variable(Marking *marking, IrVariable *variable, IrMarks added)
{
    IrMarks *marks = &variable->facts->marks;
    marking->changed |= (added.own & ~marks->own) || (added.target & ~marks->target);
    marks->own |= added.own;
    marks->target |= added.target;
    if (variable->storage == IR_INPUT) {
        IrMarks *here = &ir_input_use(marking->function, variable)->marks;
        here->own |= added.own;
        here->target |= added.target;
    }
}

static void mark_place(Marking *marking, const IrExpr *place, unsigned marks)
{
    if (place->kind == IR_VARIABLE) {
        mark_variable(marking, place->variable, (IrMarks){.own = marks});
        return;
    }
    if (place->kind != IR_ELEMENT && place->kind != IR_MEMBER && place->kind != IR_SUBSCRIPT &&
        place->kind != IR_DEREFERENCE)
        return;
    const IrExpr *whole = ir_operand(place, 0);
    const IrVariable *view = ir_plain_variable(whole);
    if (view && view->rank > 0)
        mark_place(marking, whole, marks);
    else if (whole->type->kind == IR_POINTER)
        mark_target(marking, whole, marks);
    else if (place->kind != IR_ELEMENT) // a component's layout is its own affair
        mark_place(marking, whole, marks & ~(unsigned)IR_MARK_ADJACENT);
}

static void mark_target(Marking *marking, const IrExpr *pointer, unsigned marks)
{
    if (!marks)
        return;
    if (pointer->kind == IR_BASE || pointer->kind == IR_ADDRESS) {
        const IrExpr *place = ir_operand(pointer, 0);
        IrVariable *scalar = ir_enclosing_scalar(place);
        if (scalar && (marks & IR_MARK_WRITTEN))
            scalar->facts->changed_unseen = true;
        mark_place(marking, place, marks);
    } else if (pointer->type->kind == IR_FIXED_ARRAY) {
        mark_place(marking, pointer, marks);
    } else if (pointer->kind == IR_VARIABLE) {
        mark_variable(marking, pointer->variable, (IrMarks){.target = marks});
    } else if (pointer->kind == IR_CAST || pointer->kind == IR_BINARY ||
               pointer->kind == IR_UNARY || pointer->kind == IR_CONDITIONAL ||
               pointer->kind == IR_ASSIGN || pointer->kind == IR_POST_ASSIGN) {
        VEC_EACH (operand, pointer->operands)
            if ((*operand)->type->element)
                mark_target(marking, *operand, marks);
    }
}

static void lose_track(Marking *marking, const IrExpr *value, unsigned more_marks)
{
    if (value && value->type->kind == IR_POINTER)
        mark_target(marking, value, UNSEEN | more_marks);
}

static void mark_reference(Marking *marking, const IrExpr *place, unsigned marks)
{
    IrVariable *scalar = ir_enclosing_scalar(place);
    if (scalar && (marks & IR_MARK_WRITTEN))
        scalar->facts->changed_unseen = true;
    mark_place(marking, place, marks);
}

static void mark_actuals(Marking *marking, const IrExpr *call)
{
    const IrFunction *callee = call->function;
    unsigned by_call = callee->kind == IR_EXTERNAL      ? UNSEEN | IR_MARK_ADJACENT
                       : callee->facts->is_in_recursion ? IR_MARK_LENT
                                                        : 0;
    for (int k = 0; k < MIN(call->operands.count, callee->parameters.count); k++) {
        const IrVariable *parameter = callee->parameters.items[k];
        IrMarks marks = parameter->facts->marks;
        if (parameter->by_reference)
            mark_reference(marking, ir_operand(call, k), marks.own | by_call);
        if (parameter->type->kind == IR_POINTER)
            mark_target(marking, ir_operand(call, k), marks.target | by_call | IR_MARK_PASSED_ON);
    }
}

static void mark_expression(Marking *marking, const IrExpr *expr)
{
    switch (expr->kind) {
    case IR_ASSIGN:
    case IR_POST_ASSIGN:
        mark_place(marking, ir_operand(expr, 0), IR_MARK_WRITTEN);
        lose_track(marking, ir_operand(expr, 1), IR_MARK_PASSED_ON);
        break;
    case IR_CAST:
        if (expr->type->kind != IR_POINTER && expr->type->kind != IR_BOOL)
            lose_track(marking, ir_operand(expr, 0), IR_MARK_ADJACENT);
        break;
    case IR_AGGREGATE:
    case IR_LIBRARY_CALL:
        VEC_EACH (operand, expr->operands)
            lose_track(marking, *operand, 0);
        break;
    case IR_CALL:
        mark_actuals(marking, expr);
        break;
    default:
        break;
    }
}

static void mark_declaration(Marking *marking, IrVariable *variable)
{
    if (variable->needs_adjacent)
        mark_variable(marking, variable, (IrMarks){.own = IR_MARK_ADJACENT});
    IrMarks marks = variable->facts->marks;
    if (variable->base) {
        bool is_reshaped = !ir_plain_variable(variable->base);
        mark_target(marking, variable->base, marks.own | (is_reshaped ? IR_MARK_PASSED_ON : 0));
    } else if (variable->by_reference && variable->initial) {
        mark_reference(marking, variable->initial, marks.own);
    } else if (variable->initial && variable->type->kind == IR_POINTER) {
        mark_target(marking, variable->initial, marks.target);
    }
}

static void mark_function(Marking *marking)
{
    const IrFunctionFacts *facts = marking->function->facts;
    VEC_EACH (expr, facts->expressions)
        mark_expression(marking, *expr);
    for (int k = facts->statements.count - 1; k >= 0; k--) {
        const IrStmt *statement = facts->statements.items[k];
        if (statement->kind == IR_DECLARE)
            mark_declaration(marking, statement->variable);
        else if (statement->kind == IR_DO)
            mark_variable(marking, statement->variable, (IrMarks){.own = IR_MARK_WRITTEN});
        else if (statement->kind == IR_RETURN)
            lose_track(marking, statement->value, 0);
    }
}

static void count_assignments(const IrFunction *function)
{
    VEC_EACH (expr, function->facts->expressions) {
        bool assigns = (*expr)->kind == IR_ASSIGN || (*expr)->kind == IR_POST_ASSIGN;
        const IrVariable *variable = assigns ? ir_enclosing_scalar(ir_operand(*expr, 0)) : NULL;
        if (variable)
            variable->facts->assignments++;
    }
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_DO ||
            ((*statement)->kind == IR_DECLARE && (*statement)->variable->initial))
            (*statement)->variable->facts->assignments++;
}

void ir_find_marks(IrUnit *unit)
{
    VEC_EACH (function, unit->facts->functions)
        count_assignments(*function);
    Marking marking = {.changed = true};
    while (marking.changed) {
        marking.changed = false;
        VEC_EACH (function, unit->facts->functions) {
            marking.function = *function;
            mark_function(&marking);
        }
    }
}
