// Lowers calls. A function pointer is a small number, and a call through one goes to a dispatcher
// that knows every function whose address device code takes; so the passes see the whole call
// graph.
#include "base/text.h"
#include "lower/c/lowering.h"
#include "sema/c/library.h"

#include <string.h>

// The call's operands from the `first` on.
static IrExprList lower_operands(CBody *body, const CExpr *call, int first)
{
    IrExprList operands = {0};
    for (int i = first; i < call->operands.count; i++)
        VEC_PUSH(operands, c_lower_value(body, c_operand(call, i)));
    return operands;
}

// ---- Library functions ----

static IrExpr *lower_stop(CBody *body, const CExpr *call)
{
    const char *name = c_details(call)->builtin->name,
               *message = text_format("%s was called", name);
    IrExpr *status = NULL;
    if (c_details(call)->builtin->kind == C_BUILTIN_ASSERTION) {
        const char *condition = c_details(c_bare(c_operand(call, 1)))->bytes;
        message = text_format("the assertion '%s' failed", condition ? condition : "");
    } else if (call->operands.count > 1) {
        status = c_lower_value(body, c_operand(call, 1));
        message = text_format("%s with status", message);
    }
    IrStmt *stop = ir_append(body->out, IR_STOP, body->at);
    stop->text = message;
    stop->value = status;
    return NULL;
}

static IrExpr *unwidened(IrExpr *value)
{
    bool is_widened = value->kind == IR_CAST && value->operands.items[0]->type->kind == IR_REAL &&
                      value->operands.items[0]->type->bytes < value->type->bytes;
    return is_widened ? value->operands.items[0] : NULL;
}

static bool was_int(const IrExpr *value)
{
    return value->kind == IR_CAST && value->type->bytes == 8 &&
           value->operands.items[0]->type == int_type();
}

// The larger of two floats, or of two ints, is the same in double precision.
static IrExpr *lower_extreme(IrOperator op, IrExpr *left, IrExpr *right)
{
    if (was_int(left) && was_int(right))
        return ir_cast(left->type,
                       ir_binary(op, left->operands.items[0], right->operands.items[0]));
    if (unwidened(left) && unwidened(right))
        return ir_cast(left->type, ir_binary(op, unwidened(left), unwidened(right)));
    return ir_binary(op, left, right);
}

// The device header's result may have another spelling of the type, such as long for long long.
static IrExpr *library_call(const char *name, const IrType *type, IrExprList arguments)
{
    IrExpr *call = ir_library_call(name, type, arguments);
    if (type->kind != IR_POINTER && type->kind != IR_UNSIGNED &&
        !(type->kind == IR_INT && type->bytes == 8))
        return call;
    IrExpr *cast = ir_expr(IR_CAST, type);
    cast->operands = IR_LIST(call);
    return cast;
}

static IrExpr *lower_print(const CExpr *call, const IrType *type, IrExprList arguments)
{
    const char *format = c_details(c_bare(c_operand(call, 1)))->bytes;
    if (!format)
        return ir_library_call(c_details(call)->builtin->device_name, type, arguments);
    // CUDA's printf lacks the length modifiers z, j and t, whose types are all as wide as long.
    char *text = text_copy(format, strlen(format));
    for (char *cursor = text; (cursor = strchr(cursor, '%')); cursor += *cursor != '\0') {
        cursor += 1 + strspn(cursor + 1, "-+ #'0123456789.*");
        if (*cursor && strchr("zjt", *cursor))
            *cursor = 'l';
    }
    arguments.items[0] = ir_string(text, (int64_t)strlen(text));
    return ir_library_call("printf", type, arguments);
}

static IrExpr *lower_builtin(CBody *body, const CExpr *call)
{
    const CBuiltin *builtin = c_details(call)->builtin;
    body->uses_cuda |= builtin->is_cuda;
    if (builtin->kind == C_BUILTIN_STOP || builtin->kind == C_BUILTIN_ASSERTION)
        return lower_stop(body, call);
    if (builtin->kind == C_BUILTIN_NOTHING) {
        for (int i = 1; i < call->operands.count; i++)
            c_lower_effects(body, c_operand(call, i));
        return NULL;
    }
    if (builtin->kind == C_BUILTIN_ON_HOST)
        return number(0);
    IrExpr *answer = body->blocks ? c_answer_in_block(body, builtin->device_name) : NULL;
    if (answer)
        return answer;
    const IrType *type = c_ir_type(body, call->type);
    IrExprList arguments = lower_operands(body, call, 1);
    switch (arguments.items ? builtin->kind : C_BUILTIN_EFFECT) {
    case C_BUILTIN_MIN:
    case C_BUILTIN_MAX:
        return lower_extreme(builtin->kind == C_BUILTIN_MIN ? IR_OP_MIN : IR_OP_MAX,
                             arguments.items[0], arguments.items[1]);
    case C_BUILTIN_ON_DEVICE: // of any type but acc_device_none and acc_device_host
        return combine(IR_OP_NOT_EQUAL, ir_binary(IR_OP_BIT_AND, arguments.items[0], number(~2)),
                       number(0));
    case C_BUILTIN_ALLOCATE: // the memory may outlast the kernel
        return library_call(builtin->device_name, type,
                            IR_LIST(ir_cast(long_type(), arguments.items[0]), truth(true)));
    case C_BUILTIN_FIRST:
        return arguments.items[0];
    case C_BUILTIN_PRINT:
        VEC_EACH (argument, arguments)
            if (ir_is_long_double((*argument)->type))
                c_reject(body->lowering, call->token->at,
                         "device code cannot print a 'long double'; cast it to 'double'");
        return lower_print(call, type, arguments);
    case C_BUILTIN_COMPLEX: {
        IrExpr *pair = ir_expr(IR_AGGREGATE, type);
        pair->operands = arguments;
        return pair;
    }
    default:
        return library_call(builtin->device_name, type, arguments);
    }
}

// ---- Function pointers ----

// The library function that a pointer to `function` stands for, or NULL.
static const CBuiltin *pointed_builtin(const CSymbol *function)
{
    const CBuiltin *builtin = function->token->is_system ? c_find_builtin(function->name) : NULL;
    bool has_fixed_types = builtin && !strpbrk(builtin->signature, "axABN.");
    return has_fixed_types && builtin->device_name ? builtin : NULL;
}

IrExpr *c_function_pointer(CBody *body, const CExpr *name)
{
    CSymbolList *known = &body->lowering->pointed_to;
    if (!pointed_builtin(name->symbol))
        c_device_function(body, name->symbol, name->token);
    int position = 0;
    while (position < known->count && known->items[position] != name->symbol)
        position++;
    if (position == known->count)
        VEC_PUSH(*known, name->symbol);
    return ir_integer(c_ir_type(body, c_pointer_to(name->type)), position + 1);
}

static IrExpr *lower_indirect(CBody *body, const CExpr *call)
{
    const CType *type = c_operand(call, 0)->type->target;
    CBody *dispatcher = NULL;
    VEC_EACH (known, body->lowering->dispatchers)
        if (c_compatible(known->type, type))
            dispatcher = known->body;
    if (!dispatcher) {
        dispatcher = c_new_body(body->lowering, IR_PROCEDURE, "call_through_pointer", body->at);
        dispatcher->function->result = c_ir_type(body, type->target);
        for (int i = -1; i < type->parameters.count; i++) {
            const IrType *own =
                c_ir_type(body, i < 0 ? c_pointer_to(type) : type->parameters.items[i]);
            VEC_PUSH(dispatcher->function->parameters,
                     ir_variable(i < 0 ? "function" : "argument", body->at, IR_PARAMETER, own));
        }
        VEC_PUSH(body->lowering->dispatchers, (CDispatcher){type, dispatcher});
    }
    VEC_PUSH(body->callees, dispatcher);
    if (call->operands.count - 1 != type->parameters.count)
        c_reject(body->lowering, body->at, "a call through a pointer needs a prototype");
    return ir_call(dispatcher->function, lower_operands(body, call, 0));
}

static void add_target(CBody *body, const CSymbol *target, int position)
{
    const IrVariableList *parameters = &body->function->parameters;
    const CBuiltin *builtin = pointed_builtin(target);
    IrFunction *function = builtin ? NULL : c_device_function(body, target, target->token);
    IrExprList arguments = {0};
    for (int i = 1; i < parameters->count; i++)
        VEC_PUSH(arguments, ir_use(parameters->items[i]));
    const IrType *result = body->function->result;
    IrExpr *call = builtin ? library_call(builtin->device_name, result, arguments)
                           : ir_call(function, arguments);
    IrStmt *test = ir_append(body->out, IR_IF, body->at);
    test->value = ir_binary(IR_OP_EQUAL, ir_use(parameters->items[0]),
                            ir_integer(parameters->items[0]->type, position));
    if (result->kind == IR_VOID)
        ir_append_evaluate(&test->body, body->at, call);
    ir_append(&test->body, IR_RETURN, body->at)->value = result->kind == IR_VOID ? NULL : call;
}

void c_finish_dispatchers(CLowering *lowering)
{
    for (int k = 0; k < lowering->dispatchers.count && error_count() == 0; k++) {
        CDispatcher dispatcher = lowering->dispatchers.items[k];
        for (int i = 0; i < lowering->pointed_to.count; i++)
            if (c_compatible(lowering->pointed_to.items[i]->type, dispatcher.type))
                add_target(dispatcher.body, lowering->pointed_to.items[i], i + 1);
        ir_append(dispatcher.body->out, IR_STOP, dispatcher.body->at)->text =
            "a call through a pointer that device code of this file did not set";
    }
}

// ---- Calls ----

IrExpr *c_lower_call(CBody *body, const CExpr *call)
{
    if (c_details(call)->builtin)
        return lower_builtin(body, call);
    const CSymbol *callee = c_named_symbol(c_operand(call, 0));
    if (!callee || callee->kind != C_SYMBOL_FUNCTION)
        return lower_indirect(body, call);
    IrExpr *answer = c_capture_host_answer(body, callee, call->token);
    if (answer)
        return answer;
    IrFunction *function = c_device_function(body, callee, c_bare(c_operand(call, 0))->token);
    if (!function)
        return ir_expr(IR_AGGREGATE, c_ir_type(body, call->type));
    IrExprList arguments = lower_operands(body, call, 1);
    if (arguments.count != function->parameters.count)
        c_reject(body->lowering, call->token->at, "'%s' takes %d arguments, not %d", function->name,
                 function->parameters.count, arguments.count);
    // Without a prototype, the arguments have only been promoted.
    for (int i = 0; i < MIN(arguments.count, function->parameters.count); i++)
        arguments.items[i] = ir_cast(function->parameters.items[i]->type, arguments.items[i]);
    return ir_call(function, arguments);
}
