// Prints an integer expression as interval arithmetic, for a survey.
#include "codegen/device/printer.h"

#include "ir/build.h"

#include <inttypes.h>

static const char UNKNOWN[] = "cufc::range::unknown()";

static const char *const FUNCTIONS[IR_OP_COMMA + 1] = {
    [IR_OP_MIN] = "least",
    [IR_OP_MAX] = "greatest",
    [IR_OP_SHIFT_LEFT] = "shifted_left",
    [IR_OP_SHIFT_RIGHT] = "shifted_right",
};

static const char *const OPERATORS[IR_OP_COMMA + 1] = {
    [IR_OP_ADD] = "+",    [IR_OP_SUBTRACT] = "-",  [IR_OP_MULTIPLY] = "*",
    [IR_OP_DIVIDE] = "/", [IR_OP_REMAINDER] = "%",
};

// An lvalue that the launcher can name: among its arguments, or at a device address.
typedef struct {
    const char *text;
    bool is_on_device;
} HostPlace;

static HostPlace host_place(const Printer *printer, const IrExpr *place);

static bool is_unchanged(const IrVariable *variable)
{
    return !((variable->facts->marks.own | variable->facts->marks.target) & IR_MARK_WRITTEN);
}

static HostPlace pointed_at(const Printer *printer, const IrExpr *pointer, int64_t offset)
{
    const IrVariable *input = ir_plain_variable(pointer);
    if (input && input->storage == IR_INPUT && !input->by_reference && is_unchanged(input))
        return (HostPlace){
            text_format("cufc_args.%s[%" PRId64 "]", cuda_name(printer, input), offset), true};
    HostPlace first =
        pointer->kind == IR_ADDRESS ? host_place(printer, ir_operand(pointer, 0)) : (HostPlace){0};
    if (first.text)
        first.text = text_format("(&%s)[%" PRId64 "]", first.text, offset);
    return first;
}

static HostPlace element_place(const Printer *printer, const IrExpr *element)
{
    const IrVariable *view = ir_plain_variable(ir_operand(element, 0));
    int64_t subscript = 0, lower = 0;
    if (!view || view->rank != 1 || !view->base || view->dimensions[0].stride ||
        !ir_constant(ir_operand(element, 1), &subscript) ||
        !ir_constant(view->dimensions[0].lower, &lower))
        return (HostPlace){0};
    return pointed_at(printer, view->base, subscript - lower);
}

static HostPlace host_place(const Printer *printer, const IrExpr *place)
{
    const IrVariable *input = ir_plain_variable(place);
    int64_t offset = 0;
    if (input && input->storage == IR_INPUT && is_unchanged(input))
        return (HostPlace){text_format(input->by_reference ? "(*cufc_args.%s)" : "cufc_args.%s",
                                       cuda_name(printer, input)),
                           input->by_reference};
    if (place->kind == IR_ELEMENT)
        return element_place(printer, place);
    bool is_subscript = place->kind == IR_SUBSCRIPT && ir_constant(ir_operand(place, 1), &offset);
    if (!is_subscript && place->kind != IR_MEMBER)
        return (HostPlace){0};
    const IrExpr *whole = ir_operand(place, 0);
    if (whole->type->kind == IR_POINTER)
        return pointed_at(printer, whole, offset);
    HostPlace part = host_place(printer, whole);
    if (part.text)
        part.text = is_subscript ? text_format("%s[%" PRId64 "]", part.text, offset)
                                 : text_format("%s.%s", part.text, cuda_identifier(place->text));
    return part;
}

// Reading device memory makes the launch wait, which only the size of scratch is worth.
static const char *memory_range(const Printer *printer, const IrExpr *place)
{
    HostPlace found = host_place(printer, place);
    if (!found.text || (found.is_on_device && !printer->may_peek))
        return UNKNOWN;
    return text_format(found.is_on_device ? "cufc_survey.peek(&%s)" : "cufc::range(%s)",
                       found.text);
}

static const char *variable_range(const Printer *printer, const IrVariable *variable)
{
    return variable->facts->surveyed && variable->storage != IR_TABLE ? cuda_name(printer, variable)
                                                                      : UNKNOWN;
}

static const char *bound_range(const Printer *printer, const IrExpr *bound)
{
    const IrVariable *view = ir_operand(bound, 0)->variable;
    if (!(view->facts->surveyed & IR_SURVEY_BOUND(bound->kind, bound->integer)))
        return UNKNOWN;
    return text_format("%s.%s[%" PRId64 "]", cuda_name(printer, view), cuda_bound_name(bound->kind),
                       bound->integer);
}

static const char *geometry_range(const Printer *printer, const IrExpr *expr)
{
    static const char *const NAMES[] = {"thread_index", "block_index", "block_size", "grid_size"};
    const char *text = text_format("cufc_survey.%s(%" PRId64 ")",
                                   NAMES[expr->kind - IR_THREAD_INDEX], expr->integer);
    int key =
        expr->kind == IR_BLOCK_SIZE ? printer->unit->facts->block_size_keys[expr->integer] : -1;
    return key < 0 ? text : text_format("cufc_survey.key(%d, %s)", key, text);
}

const char *cuda_survey_call(Printer *printer, const IrExpr *call)
{
    const IrFunction *callee = call->function;
    GString *list = text_buffer();
    bool could_peek = printer->may_peek;
    cuda_append_item(list, "cufc_survey, cufc_args, cufc_copies");
    for (int k = 0; k < callee->parameters.count; k++) {
        const IrVariableFacts *parameter = callee->parameters.items[k]->facts;
        printer->may_peek = parameter->sizes_scratch;
        if (parameter->surveyed)
            cuda_append_item(list, cuda_range(printer, ir_operand(call, k)));
    }
    printer->may_peek = could_peek;
    return text_format("cufc_%s_survey(%s)", cuda_name(printer, callee), list->str);
}

// A real that is computed from exact integers, literals and value arguments; else NaN.
static const char *real_value(Printer *printer, const IrExpr *expr)
{
    if (ir_is_integer(expr->type))
        return text_format("cufc::real_of(%s)", cuda_range(printer, expr));
    if (expr->kind == IR_REAL_LITERAL)
        return cuda_literal(printer, expr);
    HostPlace place = host_place(printer, expr);
    if (place.text && !place.is_on_device)
        return place.text;
    IrExprList operands = ir_range_operands(expr);
    if (operands.count == 0 || (operands.count > 1 && !OPERATORS[expr->op]))
        return "NAN";
    const char *type = cuda_type(printer, expr->type),
               *left = real_value(printer, operands.items[0]);
    if (operands.count > 1)
        return text_format("%s(%s %s %s)", type, left, OPERATORS[expr->op],
                           real_value(printer, operands.items[1]));
    const char *function = expr->kind == IR_LIBRARY_CALL ? ir_range_function(expr)
                           : expr->op == IR_OP_NEGATE    ? "-"
                                                         : "";
    return text_format("%s(%s(%s))", type, function, left);
}

static const char *operation_range(Printer *printer, const IrExpr *expr)
{
    IrExprList operands = ir_range_operands(expr);
    if (operands.count == 0)
        return UNKNOWN;
    if (operands.items[0]->type->kind == IR_REAL)
        return text_format("cufc::truncated(%s)", real_value(printer, operands.items[0]));
    const char *left = cuda_range(printer, operands.items[0]);
    const char *right = operands.count > 1 ? cuda_range(printer, operands.items[1]) : NULL;
    if (expr->kind == IR_LIBRARY_CALL)
        return text_format("%s(%s%s%s)", ir_range_function(expr), left, right ? ", " : "",
                           right ? right : "");
    if (!right)
        return expr->op == IR_OP_NEGATE ? text_format("(-%s)", left) : left;
    if (OPERATORS[expr->op])
        return text_format("(%s %s %s)", left, OPERATORS[expr->op], right);
    return text_format("cufc::%s(%s, %s)",
                       expr->kind == IR_CONDITIONAL ? "either" : FUNCTIONS[expr->op], left, right);
}

const char *cuda_range(Printer *printer, const IrExpr *expr)
{
    if (!expr || !ir_is_integer(expr->type))
        return UNKNOWN;
    switch (expr->kind) {
    case IR_INTEGER_LITERAL:
        return text_format("cufc::range(%s)", cuda_integer(expr->integer));
    case IR_VARIABLE:
        return variable_range(printer, expr->variable);
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
        return bound_range(printer, expr);
    case IR_ELEMENT:
    case IR_SUBSCRIPT:
    case IR_MEMBER:
        return memory_range(printer, expr);
    case IR_CALL:
        return expr->function->facts->result_surveyed ? cuda_survey_call(printer, expr) : UNKNOWN;
    default:
        return expr->kind >= IR_THREAD_INDEX ? geometry_range(printer, expr)
                                             : operation_range(printer, expr);
    }
}
