// Makes C's implicit conversions explicit, and records how expressions use the objects they name.
#include "base/arena.h"
#include "sema/c/sema.h"

static CExpr *cast(CExpr *expr, const CType *type)
{
    CExpr *result = NEW(CExpr);
    *result = (CExpr){C_EXPR_CAST, .span = expr->span, .token = expr->token, .type = type};
    VEC_PUSH(result->operands, expr);
    c_fold(result);
    return result;
}

void c_note_target_access(CExpr *pointer, CAccess access)
{
    pointer = c_ungrouped(pointer);
    bool decays = pointer->kind == C_EXPR_CAST && c_operand(pointer, 0)->type->kind == C_TYPE_ARRAY;
    if (pointer->kind == C_EXPR_ADDRESS || decays)
        c_note_access(c_operand(pointer, 0), access);
    else if (pointer->kind == C_EXPR_CAST || pointer->kind == C_EXPR_BINARY)
        c_note_target_access(c_operand(pointer, 0), access);
    pointer->writes_target = c_modifies(access) && access != C_ACCESS_ADDRESS;
    pointer->reads_target = !c_modifies(access);
}

void c_note_access(CExpr *lvalue, CAccess access)
{
    lvalue = c_ungrouped(lvalue);
    if (lvalue->access == C_ACCESS_NONE)
        return;
    lvalue->access = access;
    if (lvalue->kind == C_EXPR_MEMBER || lvalue->kind == C_EXPR_UNARY)
        c_note_access(c_operand(lvalue, 0), access);
    else if (lvalue->kind == C_EXPR_INDEX || lvalue->kind == C_EXPR_DEREFERENCE)
        c_note_target_access(c_operand(lvalue, 0), access);
}

CExpr *c_decay(CExpr *expr)
{
    if (expr->type->kind == C_TYPE_ARRAY)
        c_note_access(expr, C_ACCESS_ADDRESS);
    const CType *type = c_parameter_type(expr->type);
    return type == expr->type ? expr : cast(expr, type);
}

CExpr *c_convert(CExpr *expr, const CType *type)
{
    type = c_unqualified(type);
    if (type->kind == C_TYPE_POINTER && (type->target->qualifiers & C_SPEC_CONST))
        c_note_target_access(expr, C_ACCESS_CONST_ADDRESS);
    bool is_same = c_compatible(c_unqualified(expr->type), type);
    return is_same || expr->type->kind == C_TYPE_INVALID ? expr : cast(expr, type);
}

CExpr *c_promote(CExpr *expr)
{
    const CField *field = c_ungrouped(expr)->field;
    bool fits_int =
        field && field->is_bit_field && field->bit_width < 32 + !field->type->is_unsigned;
    return c_convert(expr, fits_int ? c_basic(C_INT) : c_promoted(expr->type));
}

bool c_is_null(const CExpr *expr)
{
    const CType *type = expr->type;
    bool is_untyped = type->kind == C_TYPE_POINTER && type->target->kind == C_TYPE_VOID;
    return expr->is_constant && (c_is_integer(type) || is_untyped) && expr->integer == 0;
}

static bool points_alike(const CType *left, const CType *right)
{
    left = c_unqualified(left->target);
    right = c_unqualified(right->target);
    if (c_is_integer(left) && c_is_integer(right))
        return left->bytes == right->bytes;
    return left->kind == C_TYPE_VOID || right->kind == C_TYPE_VOID || c_compatible(left, right);
}

static bool is_assignable(const CType *type, const CExpr *value)
{
    const CType *from = value->type;
    if (type->kind == C_TYPE_POINTER)
        return from->kind == C_TYPE_POINTER || c_is_null(value);
    if (type->kind == C_TYPE_BOOL)
        return c_is_scalar(from);
    if (type->kind == C_TYPE_RECORD || type->kind == C_TYPE_OPAQUE)
        return from->kind == type->kind && from->record == type->record;
    return c_is_arithmetic(type) && c_is_arithmetic(from);
}

CExpr *c_convert_checked(CSema *sema, CExpr *expr, const CType *type, const char *what)
{
    if (expr->type->kind == C_TYPE_INVALID || type->kind == C_TYPE_INVALID)
        return expr;
    if (!is_assignable(type, expr))
        return cast(expr, c_refuse(sema, expr->span.first, "%s has type '%s', but '%s' is needed",
                                   what, c_type_text(expr->type), c_type_text(type)));
    if (sema->in_device_code && type->kind == C_TYPE_POINTER &&
        expr->type->kind == C_TYPE_POINTER && !points_alike(type, expr->type))
        warning_at(expr->span.first->at, "%s has type '%s', which does not match '%s'", what,
                   c_type_text(expr->type), c_type_text(type));
    return c_convert(expr, type);
}
