// Prints expressions, with no more parentheses than C++ needs.
#include "codegen/device/printer.h"

#include "ir/build.h"

#include <inttypes.h>

typedef enum {
    BINDS_COMMA,
    BINDS_ASSIGNMENT,
    BINDS_CONDITIONAL,
    BINDS_OR,
    BINDS_AND,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_EQUALITY,
    BINDS_ORDER,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_POSTFIX,
} Binding;

typedef struct {
    const char *text;
    Binding binding;
} Code;

static const Code OPERATORS[IR_OP_COMMA + 1] = {
    [IR_OP_NONE] = {"", BINDS_ASSIGNMENT},
    [IR_OP_NEGATE] = {"-", BINDS_PREFIX},
    [IR_OP_NOT] = {"!", BINDS_PREFIX},
    [IR_OP_COMPLEMENT] = {"~", BINDS_PREFIX},
    [IR_OP_ADD] = {"+", BINDS_SUM},
    [IR_OP_SUBTRACT] = {"-", BINDS_SUM},
    [IR_OP_MULTIPLY] = {"*", BINDS_PRODUCT},
    [IR_OP_DIVIDE] = {"/", BINDS_PRODUCT},
    [IR_OP_REMAINDER] = {"%", BINDS_PRODUCT},
    [IR_OP_SHIFT_LEFT] = {"<<", BINDS_SHIFT},
    [IR_OP_SHIFT_RIGHT] = {">>", BINDS_SHIFT},
    [IR_OP_BIT_AND] = {"&", BINDS_BIT_AND},
    [IR_OP_BIT_OR] = {"|", BINDS_BIT_OR},
    [IR_OP_BIT_XOR] = {"^", BINDS_BIT_XOR},
    [IR_OP_EQUAL] = {"==", BINDS_EQUALITY},
    [IR_OP_NOT_EQUAL] = {"!=", BINDS_EQUALITY},
    [IR_OP_LESS] = {"<", BINDS_ORDER},
    [IR_OP_LESS_EQUAL] = {"<=", BINDS_ORDER},
    [IR_OP_GREATER] = {">", BINDS_ORDER},
    [IR_OP_GREATER_EQUAL] = {">=", BINDS_ORDER},
    [IR_OP_AND] = {"&&", BINDS_AND},
    [IR_OP_OR] = {"||", BINDS_OR},
    [IR_OP_EQV] = {"==", BINDS_EQUALITY},
    [IR_OP_NEQV] = {"!=", BINDS_EQUALITY},
    [IR_OP_COMMA] = {",", BINDS_COMMA},
};

static Code value_code(Printer *printer, const IrExpr *expr);
static Code place_code(Printer *printer, const IrExpr *expr, bool is_accessed);

static const char *bound(Code code, Binding at_least)
{
    return code.binding < at_least ? text_format("(%s)", code.text) : code.text;
}

static Code postfix(const char *text)
{
    return (Code){text, BINDS_POSTFIX};
}

static const char *operand(Printer *printer, const IrExpr *expr, int position, Binding at_least)
{
    return bound(value_code(printer, ir_operand(expr, position)), at_least);
}

const char *cuda_value(Printer *printer, const IrExpr *expr)
{
    return value_code(printer, expr).text;
}

const char *cuda_argument(Printer *printer, const IrExpr *expr)
{
    return bound(value_code(printer, expr), BINDS_ASSIGNMENT);
}

const char *cuda_operand(Printer *printer, const IrExpr *expr)
{
    return bound(value_code(printer, expr), BINDS_SUM);
}

const char *cuda_place(Printer *printer, const IrExpr *expr)
{
    return bound(place_code(printer, expr, true), BINDS_ASSIGNMENT);
}

static Code converted(const Printer *printer, const IrType *type, Code value)
{
    return (Code){text_format("(%s)%s", cuda_type(printer, type), bound(value, BINDS_PREFIX)),
                  BINDS_PREFIX};
}

static const char *subscripts(Printer *printer, const IrExpr *element, bool is_accessed)
{
    const IrExpr *array = ir_operand(element, 0);
    const IrVariable *view = ir_plain_variable(array);
    GString *list = text_buffer();
    for (int k = 1; k < element->operands.count; k++) {
        const char *subscript = operand(printer, element, k, BINDS_ASSIGNMENT);
        if (printer->options->check_bounds && is_accessed && !printer->on_host) {
            bool has_upper_bound = !view || !view->rank || view->dimensions[k - 1].extent;
            const char *name = view ? view->name : array->text ? array->text : "";
            subscript =
                text_format("cufc::checked(%s, %s, %d, %s, %s, %s)", subscript,
                            cuda_place(printer, array), k - 1, has_upper_bound ? "true" : "false",
                            cuda_string(name), cuda_site(printer->at));
        }
        cuda_append_item(list, subscript);
    }
    return list->str;
}

static Code member_code(Printer *printer, const IrExpr *member, bool is_accessed)
{
    const IrExpr *object = ir_operand(member, 0);
    const char *field =
        object->type->kind == IR_STRUCT ? cuda_identifier(member->text) : member->text;
    if (object->kind == IR_DEREFERENCE)
        return postfix(text_format("%s->%s", operand(printer, object, 0, BINDS_POSTFIX), field));
    return postfix(text_format(
        "%s.%s", bound(place_code(printer, object, is_accessed), BINDS_POSTFIX), field));
}

static Code place_code(Printer *printer, const IrExpr *expr, bool is_accessed)
{
    switch (expr->kind) {
    case IR_VARIABLE:
        if (expr->variable->storage == IR_INPUT &&
            (printer->function->facts->is_survey ||
             (printer->on_host && printer->function->kind != IR_REGION)))
            return postfix(text_format("cufc_args.%s", cuda_name(printer, expr->variable)));
        return postfix(cuda_name(printer, expr->variable));
    case IR_ELEMENT: {
        const char *array = bound(place_code(printer, ir_operand(expr, 0), true), BINDS_POSTFIX);
        return postfix(text_format("%s(%s)", array, subscripts(printer, expr, is_accessed)));
    }
    case IR_SUBSCRIPT:
        return postfix(text_format("%s[%s]", operand(printer, expr, 0, BINDS_POSTFIX),
                                   operand(printer, expr, 1, BINDS_ASSIGNMENT)));
    case IR_MEMBER:
        return member_code(printer, expr, is_accessed);
    case IR_DEREFERENCE:
        return (Code){text_format("*%s", operand(printer, expr, 0, BINDS_PREFIX)), BINDS_PREFIX};
    default:
        return value_code(printer, expr);
    }
}

static bool lies_in_volatile(const IrExpr *place)
{
    if (place->kind == IR_VARIABLE)
        return place->variable->is_volatile;
    if (!ir_is_place(place))
        return false;
    const IrExpr *whole = ir_operand(place, 0);
    return whole->type->kind == IR_POINTER && place->kind != IR_ELEMENT ? whole->type->is_volatile
                                                                        : lies_in_volatile(whole);
}

static bool is_volatile(const IrExpr *place)
{
    bool is_one_word = place->type->kind <= IR_REAL || place->type->kind == IR_POINTER;
    return is_one_word && lies_in_volatile(place);
}

// C promotes small integers; the IR's operators keep their operands' type.
static Code narrowed(const Printer *printer, const IrExpr *expr, Code code)
{
    bool is_small = ir_is_integer(expr->type) && expr->type->bytes < 4;
    return is_small ? converted(printer, expr->type, code) : code;
}

static Code unary_code(Printer *printer, const IrExpr *expr)
{
    if (expr->op == IR_OP_GROUP)
        return postfix(text_format("(%s)", cuda_value(printer, ir_operand(expr, 0))));
    const char *inner = operand(printer, expr, 0, BINDS_PREFIX);
    const char *text =
        text_format(*inner == '-' ? "%s(%s)" : "%s%s", OPERATORS[expr->op].text, inner);
    return narrowed(printer, expr, (Code){text, BINDS_PREFIX});
}

// Anything else is made of literals and integers, and may well become a constant.
static bool reads_real_data(const IrExpr *expr)
{
    if (expr->type->kind != IR_REAL || expr->kind == IR_REAL_LITERAL)
        return false;
    if (expr->kind != IR_UNARY && expr->kind != IR_BINARY && expr->kind != IR_CAST)
        return true;
    for (int k = 0; k < expr->operands.count; k++)
        if (reads_real_data(ir_operand(expr, k)))
            return true;
    return false;
}

// The device header's function for a binary operation, or NULL for C's own operator, which has a
// shorter form for a reciprocal.
static const char *function_for(const Printer *printer, const IrExpr *expr)
{
    if (expr->op == IR_OP_MIN || expr->op == IR_OP_MAX)
        return text_format("%s<%s>", expr->op == IR_OP_MIN ? "min" : "max",
                           cuda_type(printer, expr->type));
    const IrExpr *left = ir_operand(expr, 0);
    if (expr->op != IR_OP_DIVIDE || expr->type != ir_scalar_type(IR_REAL, 8) || printer->on_host ||
        (left->kind == IR_REAL_LITERAL && left->real == 1))
        return NULL;
    return reads_real_data(ir_operand(expr, 1)) ? "divide" : "divide_by_constant";
}

static Code binary_code(Printer *printer, const IrExpr *expr)
{
    const char *function = function_for(printer, expr);
    if (function)
        return postfix(text_format("cufc::%s(%s, %s)", function,
                                   operand(printer, expr, 0, BINDS_ASSIGNMENT),
                                   operand(printer, expr, 1, BINDS_ASSIGNMENT)));
    Code op = OPERATORS[expr->op];
    if (expr->op == IR_OP_EQV || expr->op == IR_OP_NEQV)
        return (Code){text_format("!%s %s !%s", operand(printer, expr, 0, BINDS_PREFIX), op.text,
                                  operand(printer, expr, 1, BINDS_PREFIX)),
                      op.binding};
    const char *text = text_format("%s%s%s %s", operand(printer, expr, 0, op.binding),
                                   expr->op == IR_OP_COMMA ? "" : " ", op.text,
                                   operand(printer, expr, 1, op.binding + 1));
    return narrowed(printer, expr, (Code){text, op.binding});
}

static Code assignment_code(Printer *printer, const IrExpr *expr)
{
    const IrExpr *target = ir_operand(expr, 0);
    const char *place = expr == printer->held_store
                            ? "cufc_held"
                            : bound(place_code(printer, target, true), BINDS_PREFIX);
    const char *value = operand(printer, expr, 1, BINDS_ASSIGNMENT);
    if (expr->kind == IR_POST_ASSIGN)
        return postfix(text_format(
            "%s%s", bound(place_code(printer, target, true), BINDS_POSTFIX),
            ir_operand(expr, 1)->integer == 1 || ir_operand(expr, 1)->real == 1 ? "++" : "--"));
    if (!is_volatile(target))
        return (Code){text_format("%s %s= %s", place, OPERATORS[expr->op].text, value),
                      BINDS_ASSIGNMENT};
    if (expr->op != IR_OP_NONE)
        value =
            text_format("cufc::load_volatile(%s) %s (%s)", place, OPERATORS[expr->op].text, value);
    return postfix(text_format("cufc::store_volatile(%s, %s)", place, value));
}

const char *cuda_initialiser(Printer *printer, const IrExpr *expr)
{
    if (expr->kind == IR_STRING_LITERAL && expr->type->kind == IR_FIXED_ARRAY)
        return cuda_quoted(expr->text, (size_t)expr->integer);
    if (expr->kind != IR_AGGREGATE)
        return cuda_argument(printer, expr);
    GString *list = text_buffer();
    VEC_EACH (member, expr->operands)
        cuda_append_item(list, cuda_initialiser(printer, *member));
    return text_format("{%s}", list->str);
}

// The header's functions are overloaded and templates, so a literal must have its exact type.
static const char *library_argument(Printer *printer, const IrExpr *argument)
{
    if (argument->kind == IR_STRING_LITERAL)
        return cuda_quoted(argument->text, (size_t)argument->integer);
    Code code = value_code(printer, argument);
    bool is_plain_int = argument->type->kind == IR_INDEX && ir_constant(argument, NULL);
    return bound(is_plain_int ? converted(printer, argument->type, code) : code, BINDS_ASSIGNMENT);
}

static Code call_code(Printer *printer, const IrExpr *call)
{
    const IrFunction *callee = call->function;
    GString *list = text_buffer();
    if (callee && cuda_needs_arguments(callee))
        cuda_append_item(list, callee->facts->is_survey ? "cufc_args, cufc_survey" : "cufc_args");
    if (callee && callee->facts->is_in_recursion)
        cuda_append_item(list, printer->function->facts->is_in_recursion ? "cufc_stack"
                                                                         : "cufc::stack::here()");
    for (int k = 0; k < call->operands.count; k++) {
        const IrExpr *actual = ir_operand(call, k);
        cuda_append_item(list, !callee ? library_argument(printer, actual)
                               : callee->parameters.items[k]->by_reference
                                   ? cuda_place(printer, actual)
                                   : cuda_argument(printer, actual));
    }
    return postfix(
        text_format("%s(%s)", callee ? cuda_name(printer, callee) : call->text, list->str));
}

static Code cast_code(Printer *printer, const IrExpr *cast)
{
    if (cast->type->kind != IR_COMPLEX)
        return converted(printer, cast->type, value_code(printer, ir_operand(cast, 0)));
    GString *parts = text_buffer();
    VEC_EACH (part, cast->operands)
        cuda_append_item(parts, cuda_argument(printer, *part));
    return postfix(text_format("%s(%s)", cuda_type(printer, cast->type), parts->str));
}

static Code view_part_code(const Printer *printer, const IrExpr *expr)
{
    static const char *const BOUNDS[] = {"lower", "extent", "stride"};
    const char *view = cuda_name(printer, ir_operand(expr, 0)->variable);
    if (expr->kind == IR_BASE)
        return postfix(text_format("%s.base", view));
    return postfix(
        text_format("%s.%s(%" PRId64 ")", view, BOUNDS[expr->kind - IR_LOWER], expr->integer));
}

static Code geometry_code(const Printer *printer, const IrExpr *expr)
{
    static const char *const NAMES[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    const char *text =
        text_format("int(%s.%c)", NAMES[expr->kind - IR_THREAD_INDEX], "xyz"[expr->integer]);
    int key =
        expr->kind == IR_BLOCK_SIZE ? printer->unit->facts->block_size_keys[expr->integer] : -1;
    return postfix(key < 0 ? text : text_format("cufc::known<%d>(%s)", key, text));
}

static Code value_code(Printer *printer, const IrExpr *expr)
{
    switch (expr->kind) {
    case IR_INTEGER_LITERAL:
    case IR_REAL_LITERAL:
    case IR_STRING_LITERAL: {
        const char *text = cuda_literal(printer, expr);
        return (Code){text, *text == '-' || *text == '(' ? BINDS_PREFIX : BINDS_POSTFIX};
    }
    case IR_VARIABLE:
    case IR_ELEMENT:
    case IR_SUBSCRIPT:
    case IR_MEMBER:
    case IR_DEREFERENCE:
        if (is_volatile(expr))
            return postfix(text_format("cufc::load_volatile(%s)", cuda_place(printer, expr)));
        if (cuda_early_value(printer, expr))
            return postfix(cuda_early_value(printer, expr));
        return place_code(printer, expr, true);
    case IR_BASE:
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
        return view_part_code(printer, expr);
    case IR_ADDRESS:
        return (Code){text_format("&%s", bound(place_code(printer, ir_operand(expr, 0), false),
                                               BINDS_PREFIX)),
                      BINDS_PREFIX};
    case IR_CAST:
        return cast_code(printer, expr);
    case IR_UNARY:
        return unary_code(printer, expr);
    case IR_BINARY:
        return binary_code(printer, expr);
    case IR_ASSIGN:
    case IR_POST_ASSIGN:
        return assignment_code(printer, expr);
    case IR_CONDITIONAL:
        return (Code){text_format("%s ? %s : %s", operand(printer, expr, 0, BINDS_OR),
                                  operand(printer, expr, 1, BINDS_CONDITIONAL),
                                  operand(printer, expr, 2, BINDS_CONDITIONAL)),
                      BINDS_CONDITIONAL};
    case IR_AGGREGATE:
        return postfix(
            text_format("%s%s", cuda_type(printer, expr->type), cuda_initialiser(printer, expr)));
    case IR_CALL:
    case IR_LIBRARY_CALL:
        return call_code(printer, expr);
    default:
        return geometry_code(printer, expr);
    }
}
