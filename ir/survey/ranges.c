// Turns integer expressions into interval arithmetic.
#include "ir/survey/survey.h"

#include "base/text.h"
#include "ir/arithmetic.h"

const IrType SURVEY_RANGE = {IR_NAMED, .name = "cufc::range"};

static const char *const FUNCTIONS[IR_OP_COMMA + 1] = {
    [IR_OP_MIN] = "cufc::least",
    [IR_OP_MAX] = "cufc::greatest",
    [IR_OP_SHIFT_LEFT] = "cufc::shifted_left",
    [IR_OP_SHIFT_RIGHT] = "cufc::shifted_right",
};

IrExpr *survey_call(const char *name, IrExprList arguments)
{
    return ir_library_call(name, &SURVEY_RANGE, arguments);
}

IrExpr *survey_unknown(void)
{
    return survey_call("cufc::range::unknown", (IrExprList){0});
}

IrExpr *survey_variable(Surveyor *surveyor, const IrVariable *variable, IrExprKind part,
                        int dimension)
{
    static const char *const BOUNDS[] = {"lower", "extent", "stride"};
    IrVariable **parts = g_hash_table_lookup(surveyor->ranges, variable);
    if (!parts) {
        parts = NEW_ARRAY(IrVariable *, MAX(3 * variable->rank, 1));
        g_hash_table_insert(surveyor->ranges, (void *)variable, (void *)parts);
    }
    IrVariable **range = &parts[variable->rank ? 3 * dimension + (int)(part - IR_LOWER) : 0];
    if (!*range) {
        const char *name = variable->rank ? text_format("%s_%s%d", variable->name,
                                                        BOUNDS[part - IR_LOWER], dimension + 1)
                                          : variable->name;
        *range = ir_variable(name, variable->at, IR_LOCAL, &SURVEY_RANGE);
        (*range)->facts = NEW(IrVariableFacts);
        VEC_PUSH(surveyor->function->facts->survey->facts->variables, *range);
    }
    return ir_use(*range);
}

// The same operation on other operands.
static IrExpr *applied(const IrExpr *expr, const IrType *type, IrExprList operands)
{
    IrExpr *copy = ir_copy_node(expr);
    copy->type = type;
    copy->operands = operands;
    return copy;
}

// An lvalue that the launcher can name: among its arguments, or at a device address.
typedef struct {
    IrExpr *place;
    bool is_on_device;
} HostPlace;

static HostPlace host_place(const IrExpr *place);

static bool is_steady_input(const IrVariable *variable)
{
    return variable && variable->storage == IR_INPUT && !variable->is_volatile &&
           !variable->type->is_volatile &&
           !((variable->facts->marks.own | variable->facts->marks.target) & IR_MARK_WRITTEN);
}

static HostPlace pointed_at(IrExpr *pointer, int64_t offset)
{
    const IrVariable *input = ir_plain_variable(pointer);
    if (is_steady_input(input) && !input->by_reference)
        return (HostPlace){ir_subscript(pointer, number(offset)), true};
    HostPlace first =
        pointer->kind == IR_ADDRESS ? host_place(ir_operand(pointer, 0)) : (HostPlace){0};
    if (first.place)
        first.place = ir_subscript(ir_address(first.place), number(offset));
    return first;
}

static HostPlace host_place(const IrExpr *place)
{
    IrVariable *input = ir_plain_variable(place);
    if (is_steady_input(input) && input->by_reference)
        return (HostPlace){
            ir_dereference(applied(place, ir_pointer_type(input->type), place->operands)), true};
    if (is_steady_input(input))
        return (HostPlace){ir_use(input), false};
    if (place->kind != IR_ELEMENT && place->kind != IR_SUBSCRIPT && place->kind != IR_MEMBER)
        return (HostPlace){0};

    IrExpr *whole = ir_operand(place, 0);
    int64_t offset = 0, lower = 0;
    if (place->kind != IR_MEMBER && !ir_constant(ir_operand(place, 1), &offset))
        return (HostPlace){0};
    if (place->kind == IR_ELEMENT) {
        const IrVariable *view = ir_plain_variable(whole);
        bool is_plain = view && view->rank == 1 && view->base && !view->dimensions[0].stride &&
                        ir_constant(view->dimensions[0].lower, &lower);
        return is_plain ? pointed_at(view->base, offset - lower) : (HostPlace){0};
    }
    if (whole->type->kind == IR_POINTER)
        return pointed_at(whole, offset);
    HostPlace part = host_place(whole);
    if (part.place)
        part.place = place->kind == IR_MEMBER ? ir_member(part.place, place->text, place->type)
                                              : ir_subscript(part.place, number(offset));
    return part;
}

IrExpr *survey_callee(Surveyor *surveyor, const IrExpr *call)
{
    const IrFunction *callee = call->function;
    IrExprList arguments = {0};
    for (int k = 0; k < callee->parameters.count; k++) {
        const IrVariableFacts *parameter = callee->parameters.items[k]->facts;
        if (parameter->surveyed)
            VEC_PUSH(arguments,
                     survey_range(surveyor, ir_operand(call, k), parameter->sizes_scratch));
    }
    return ir_call(callee->facts->survey, arguments);
}

// A real that is computed from exact integers, literals and value arguments; else NaN. Its type has
// the host's name, whose operators are not the device header's.
static IrExpr *real_value(Surveyor *surveyor, const IrExpr *expr, bool may_peek)
{
    static const IrType FLOAT = {IR_NAMED, .name = "float"}, DOUBLE = {IR_NAMED, .name = "double"};
    const IrType *type = expr->type->bytes == 4 ? &FLOAT : &DOUBLE;
    if (expr->kind == IR_REAL_LITERAL)
        return (IrExpr *)expr;
    HostPlace found = host_place(expr);
    if (!ir_is_integer(expr->type) && found.place && !found.is_on_device)
        return found.place;
    IrExprList operands = survey_operands(expr), values = {0};
    if (ir_is_integer(expr->type) || !operands.count || FUNCTIONS[expr->op] ||
        expr->kind == IR_CONDITIONAL)
        return ir_library_call("cufc::real_of", &DOUBLE,
                               IR_LIST(survey_range(surveyor, expr, may_peek)));
    VEC_EACH (operand, operands)
        VEC_PUSH(values, real_value(surveyor, *operand, may_peek));
    if (expr->kind != IR_LIBRARY_CALL)
        return applied(expr, type, values);
    return ir_cast(type, ir_library_call(survey_range_function(expr), expr->type, values));
}

static IrExpr *operation_range(Surveyor *surveyor, const IrExpr *expr, bool may_peek)
{
    IrExprList operands = survey_operands(expr), ranges = {0};
    if (operands.count == 0)
        return survey_unknown();
    if (operands.items[0]->type->kind == IR_REAL)
        return survey_call("cufc::truncated",
                           IR_LIST(real_value(surveyor, operands.items[0], may_peek)));
    if (expr->kind == IR_CAST)
        return survey_range(surveyor, operands.items[0], may_peek);
    VEC_EACH (operand, operands)
        VEC_PUSH(ranges, survey_range(surveyor, *operand, may_peek));
    const char *function = expr->kind == IR_LIBRARY_CALL  ? survey_range_function(expr)
                           : expr->kind == IR_CONDITIONAL ? "cufc::either"
                                                          : FUNCTIONS[expr->op];
    return function ? survey_call(function, ranges) : applied(expr, &SURVEY_RANGE, ranges);
}

IrExpr *survey_range(Surveyor *surveyor, const IrExpr *expr, bool may_peek)
{
    static const char *const GEOMETRY[] = {"cufc_survey.thread_index", "cufc_survey.block_index",
                                           "cufc_survey.block_size", "cufc_survey.grid_size"};
    if (!expr || !ir_is_integer(expr->type))
        return survey_unknown();
    switch (expr->kind) {
    case IR_INTEGER_LITERAL:
        return ir_cast(&SURVEY_RANGE, number(expr->integer));
    case IR_VARIABLE:
        return expr->variable->facts->surveyed && expr->variable->storage != IR_TABLE
                   ? survey_variable(surveyor, expr->variable, IR_VARIABLE, 0)
                   : survey_unknown();
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE: {
        const IrVariable *view = ir_operand(expr, 0)->variable;
        return view->facts->surveyed & IR_SURVEY_BOUND(expr->kind, expr->integer)
                   ? survey_variable(surveyor, view, expr->kind, (int)expr->integer)
                   : survey_unknown();
    }
    case IR_ELEMENT:
    case IR_SUBSCRIPT:
    case IR_MEMBER: {
        HostPlace found = host_place(expr);
        if (!found.place || (found.is_on_device && !may_peek))
            return survey_unknown();
        return found.is_on_device
                   ? survey_call("cufc_survey.peek", IR_LIST(ir_address(found.place)))
                   : ir_cast(&SURVEY_RANGE, found.place);
    }
    case IR_CALL:
        return expr->function->facts->result_surveyed ? survey_callee(surveyor, expr)
                                                      : survey_unknown();
    case IR_THREAD_INDEX:
    case IR_BLOCK_INDEX:
    case IR_BLOCK_SIZE:
    case IR_GRID_SIZE: {
        IrExpr *range =
            survey_call(GEOMETRY[expr->kind - IR_THREAD_INDEX], IR_LIST(number(expr->integer)));
        int key = surveyor->unit->facts->block_size_keys[expr->integer];
        return expr->kind == IR_BLOCK_SIZE && key >= 0
                   ? survey_call("cufc_survey.key", IR_LIST(number(key), range))
                   : range;
    }
    default:
        return operation_range(surveyor, expr, may_peek);
    }
}
