// Prints a value that the user wrote as an extension from its tree, which is standard Fortran.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

#include <inttypes.h>

static const char *standard_text(Patcher *patcher, Value *value);

static const char *operand_of(Patcher *patcher, const Value *value, int position)
{
    Value *operand = value->operands.items[position];
    return operand->syntax ? text_of(patcher, operand) : standard_text(patcher, operand);
}

static const char *operation_text(Patcher *patcher, const Value *operation)
{
    Operator op = operation->op == OP_EQ   ? OP_EQV
                  : operation->op == OP_NE ? OP_NEQV
                                           : operation->op;
    const char *left = operand_of(patcher, operation, 0);
    return operation->kind == VALUE_UNARY
               ? text_format("(%s (%s))", operator_spelling(op), left)
               : text_format("((%s) %s (%s))", left, operator_spelling(op),
                             operand_of(patcher, operation, 1));
}

// Under its generic name, and with the kind that the name as written implies.
static const char *call_text(Patcher *patcher, const Value *call)
{
    const Value *first = call->operands.items[0];
    const char *name = intrinsic_row(call->intrinsic)->name, *text = operand_of(patcher, call, 0);
    if (call->intrinsic == INTRINSIC_LOGICAL)
        return text_format("((%s) /= 0)", text);
    if (call->intrinsic == INTRINSIC_INT && first->type.class == TYPE_LOGICAL)
        return text_format("%s(%d_%d, 0_%d, %s)", intrinsic_name(patcher, "merge"),
                           patcher->true_value, call->type.kind, call->type.kind, text);
    if (call->intrinsic == INTRINSIC_IACHAR)
        return text_format("ichar(%s(%s, ' '), %d)", intrinsic_name(patcher, "transfer"), text,
                           call->type.kind);
    StringList arguments = {0};
    for (int i = 0; i < call->operands.count; i++) {
        const Value *operand = call->operands.items[i];
        const char *argument = !operand ? NULL : i ? operand_of(patcher, call, i) : text;
        if (i == intrinsic_dummy_index(call->intrinsic, "kind"))
            argument =
                text_format("kind=%s", operand ? argument : text_format("%d", call->type.kind));
        if (argument)
            VEC_PUSH(arguments, argument);
    }
    return text_format("%s(%s)", intrinsic_name(patcher, name), comma_list(arguments));
}

static const char *standard_text(Patcher *patcher, Value *value)
{
    int64_t number = 0;
    if (value->kind == VALUE_CALL) // it prints, and so must precede its output statement
        return hoist_variable(patcher, value);
    if (value->kind == VALUE_IMPLIED_DO) { // `[1:9:2]`; the index only lends its type
        const Subscript *limits = &value->subscripts.items[0];
        add_use(patcher, "cufc_legacy");
        return text_format("(cufc_item, cufc_item = %s, %s, %s)", text_of(patcher, limits->lower),
                           text_of(patcher, limits->upper),
                           limits->stride ? text_of(patcher, limits->stride) : "1");
    }
    if (value->kind == VALUE_LITERAL && value->type.class == TYPE_CHARACTER) // blanks for merge
        return text_format("'%s'", value->constant->elements[0].text);
    if (value->operands.count > 0)
        return value->kind == VALUE_INTRINSIC ? call_text(patcher, value)
                                              : operation_text(patcher, value);
    if (!value_integer(value, &number)) // a BOZ constant, or one that sema has supplied
        return converted(patcher, text_of(patcher, value), value->type);
    int kind = value->type.kind; // the most negative integer has no literal
    return number < 0 ? text_format("(%" PRId64 "_%d - 1_%d)", number + 1, kind, kind)
                      : text_format("%" PRId64 "_%d", number, kind);
}

void spell_value(Patcher *patcher, Value *value)
{
    if (value->is_extension && value->syntax)
        rewrite(patcher, value, standard_text(patcher, value));
}
