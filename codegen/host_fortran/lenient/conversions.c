// To nvfortran a logical is an integer: true is -1, and the logical operators work on bits.
#include "codegen/host_fortran/lenient/lenient.h"

#include "base/arena.h"
#include "codegen/host_fortran/data/data.h"

static bool is_logical(const Value *value)
{
    return value->type.class == TYPE_LOGICAL;
}

static bool is_integer(const Value *value)
{
    return value->type.class == TYPE_INTEGER;
}

static Type default_type(const Patcher *patcher, TypeClass class)
{
    return type_make(class, patcher->frame->scope->kinds.integer);
}

static int true_number(const Patcher *patcher)
{
    return patcher->options->unix_logicals ? 1 : -1;
}

static bool is_operation(const Value *value)
{
    const Expr *syntax = value->syntax;
    return syntax && (syntax->kind == EXPR_UNARY || syntax->kind == EXPR_BINARY) &&
           value->kind != VALUE_CALL && value->operands.count > 0;
}

// `.not. 1` is -2, of which only the lowest bit is false.
static bool has_inverted_bits(const Value *value)
{
    if (value->kind == VALUE_PARENTHESES)
        return has_inverted_bits(value->operands.items[0]);
    Operator op = is_operation(value) ? value->syntax->operation.op : OP_DEFINED;
    if (op == OP_NOT || op == OP_EQV)
        return true;
    return (op == OP_AND || op == OP_OR || op == OP_NEQV) &&
           (has_inverted_bits(value->operands.items[0]) ||
            has_inverted_bits(value->operands.items[1]));
}

void convert_in_place(Patcher *patcher, Value *value, Type type)
{
    const char *text = text_of(patcher, value);
    if (type.class == TYPE_LOGICAL) {
        text = text_format(has_inverted_bits(value) ? "btest(%s, 0)" : "((%s) /= 0)", text);
    } else if (is_logical(value)) {
        warning_at(value->at, "this logical is used as a number, so it is 0 or %d",
                   true_number(patcher));
        text = text_format("%s(%d, 0, %s)", intrinsic_name(patcher, "merge"), true_number(patcher),
                           text);
    }
    if (type.class != TYPE_LOGICAL && !(is_logical(value) && type.class == TYPE_INTEGER))
        text = converted(patcher, text, type);
    rewrite(patcher, value, text);
    value->type = type;
}

Value *with_conversion(Value *value, Type type)
{
    if (!(is_logical(value) && type_is_numeric(type)) &&
        !(value->type.class == TYPE_REAL && type.class == TYPE_LOGICAL))
        return value;
    Value *conversion = NEW(Value);
    *conversion = (Value){.kind = VALUE_INTRINSIC,
                          .intrinsic = is_logical(value) ? INTRINSIC_INT : INTRINSIC_LOGICAL,
                          .type = type_make(is_logical(value) ? TYPE_INTEGER : TYPE_LOGICAL, 4),
                          .rank = value->rank,
                          .extents = value->extents,
                          .syntax = value->syntax,
                          .at = value->at};
    VEC_PUSH(conversion->operands, value);
    return conversion;
}

bool spell_conversion(Patcher *patcher, Value *value)
{
    Value *operand = value->operands.count > 0 ? value->operands.items[0] : NULL;
    if (value->kind != VALUE_INTRINSIC || !operand || operand->syntax != value->syntax)
        return false;
    if (operand->type.class == TYPE_REAL && is_integer(value))
        warning_at(value->at, "an integer is wanted here, so this real is truncated");
    convert_in_place(patcher, operand, value->type);
    return true;
}

// ---- Operators ----

static void convert_class(Patcher *patcher, Value *operation, TypeClass from, TypeClass to)
{
    VEC_EACH (operand, operation->operands)
        if ((*operand)->type.class == from)
            convert_in_place(patcher, *operand, default_type(patcher, to));
}

static void combine_bits(Patcher *patcher, Value *operation, Operator op)
{
    static const char *const forms[OP_DEFINED] = {[OP_NOT] = "not(%s)",
                                                  [OP_AND] = "iand(%s)",
                                                  [OP_OR] = "ior(%s)",
                                                  [OP_EQV] = "not(ieor(%s))",
                                                  [OP_NEQV] = "ieor(%s)"};
    operation->type =
        type_common(operation->operands.items[0]->type, VEC_LAST(operation->operands)->type);
    StringList operands = {0};
    VEC_EACH (operand, operation->operands) {
        const char *text = text_of(patcher, *operand);
        bool is_narrower = (*operand)->type.kind != operation->type.kind;
        VEC_PUSH(operands, is_narrower ? converted(patcher, text, operation->type) : text);
    }
    GString *text = g_string_append(text_buffer(), forms[op]);
    g_string_replace(text, "%s", comma_list(operands), 1);
    rewrite(patcher, operation, text->str);
}

// == and /= bind more tightly than .eqv. would.
static void compare_logicals(Patcher *patcher, Value *operation, Operator op)
{
    convert_class(patcher, operation, TYPE_INTEGER, TYPE_LOGICAL);
    rewrite(patcher, operation,
            text_format("(%s %s %s)", text_of(patcher, operation->operands.items[0]),
                        op == OP_EQ ? ".eqv." : ".neqv.",
                        text_of(patcher, operation->operands.items[1])));
}

// Semantic analysis leaves such an operation without a type, and so all those round it.
void forgive_operands(Patcher *patcher, Value *operation)
{
    if (operation->kind == VALUE_PARENTHESES && !type_is_known(operation->type))
        operation->type = operation->operands.items[0]->type;
    if (!is_operation(operation))
        return;
    Operator op = operation->syntax->operation.op;
    const Value *left = operation->operands.items[0], *right = VEC_LAST(operation->operands);
    if (op == OP_DEFINED || op == OP_CONCATENATE ||
        !(is_logical(left) || type_is_numeric(left->type)) ||
        !(is_logical(right) || type_is_numeric(right->type)))
        return;
    bool has_logical = is_logical(left) || is_logical(right);
    bool has_no_real =
        (is_logical(left) || is_integer(left)) && (is_logical(right) || is_integer(right));
    if (op >= OP_NOT && has_no_real && !has_logical) {
        combine_bits(patcher, operation, op);
        return;
    }
    if (op >= OP_NOT)
        convert_class(patcher, operation, TYPE_INTEGER, TYPE_LOGICAL);
    else if ((op == OP_EQ || op == OP_NE) && has_logical && has_no_real)
        compare_logicals(patcher, operation, op);
    else
        convert_class(patcher, operation, TYPE_LOGICAL, TYPE_INTEGER);
    if (operation->kind == VALUE_UNKNOWN)
        operation->type = op >= OP_EQ ? default_type(patcher, TYPE_LOGICAL)
                                      : type_common(left->type, right->type);
}

void forgive_condition(Patcher *patcher, Value *condition)
{
    if (condition && (is_integer(condition) || condition->type.class == TYPE_REAL))
        convert_in_place(patcher, condition, default_type(patcher, TYPE_LOGICAL));
}

void forgive_integer(Patcher *patcher, Value *integer)
{
    if (integer && is_logical(integer))
        convert_in_place(patcher, integer, default_type(patcher, TYPE_INTEGER));
}

// ---- Data statements ----

// TYPE_UNKNOWN unless all the objects are of one class.
static TypeClass class_of_objects(Scope *scope, ExprList objects)
{
    TypeClass common = TYPE_NONE;
    VEC_EACH (each, objects) {
        const Expr *object = (*each)->kind == EXPR_APPLY ? (*each)->apply.base : *each;
        const Symbol *symbol = object->kind == EXPR_NAME ? scope_find(scope, object->name) : NULL;
        TypeClass class = object->kind == EXPR_IMPLIED_DO
                              ? class_of_objects(scope, object->implied_do.items)
                          : symbol ? symbol->type.class
                                   : TYPE_UNKNOWN;
        common = common == TYPE_NONE || common == class ? class : TYPE_UNKNOWN;
    }
    return common;
}

// NULL if the constant suits the class as it is.
static const char *data_constant(const Patcher *patcher, const Expr *constant, TypeClass class)
{
    if (constant->kind == EXPR_LOGICAL && (class == TYPE_INTEGER || class == TYPE_REAL))
        return text_format("%d", *constant->literal.text == 't' ? true_number(patcher) : 0);
    if (class != TYPE_LOGICAL)
        return NULL;
    if (constant->kind == EXPR_INTEGER)
        return g_ascii_strtoll(constant->literal.text, NULL, 10) ? ".true." : ".false.";
    const Symbol *named =
        constant->kind == EXPR_NAME ? scope_find(patcher->frame->scope, constant->name) : NULL;
    if (constant->kind != EXPR_NAME || (named && named->kind != SYMBOL_VARIABLE))
        return NULL;
    return text_equal(constant->name, "t")   ? ".true."
           : text_equal(constant->name, "f") ? ".false."
                                             : NULL;
}

void forgive_data(Patcher *patcher, const Stmt *data)
{
    VEC_EACH (group, data->groups) {
        TypeClass class = class_of_objects(patcher->frame->scope, group->objects);
        VEC_EACH (value, group->values) {
            const Expr *constant =
                (*value)->kind == EXPR_BINARY ? (*value)->operation.right : *value;
            const char *text = data_constant(patcher, constant, class);
            if (text)
                edit_expr(patcher->edits, constant, text);
        }
    }
}
