// References to intrinsic functions that gfortran refuses.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"

#include <inttypes.h>
#include <string.h>

// The bit intrinsics take logicals.
static const struct {
    IntrinsicId intrinsic;
    Operator op;
} bit_operations[] = {
    {INTRINSIC_NOT, OP_NOT},
    {INTRINSIC_IAND, OP_AND},
    {INTRINSIC_IOR, OP_OR},
    {INTRINSIC_IEOR, OP_NEQV},
};

static bool has_operands_of(const Value *call, TypeClass class)
{
    VEC_EACH (operand, call->operands)
        if (!*operand || (*operand)->type.class != class)
            return false;
    return true;
}

static const char *bits_of_logicals(Patcher *patcher, const Value *call)
{
    if (!has_operands_of(call, TYPE_LOGICAL))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(bit_operations); i++) {
        if (call->intrinsic != bit_operations[i].intrinsic)
            continue;
        const char *left = call->operands.count > 1
                               ? text_format("(%s) ", text_of(patcher, call->operands.items[0]))
                               : "";
        return text_format("(%s%s (%s))", left, operator_spelling(bit_operations[i].op),
                           text_of(patcher, VEC_LAST(call->operands)));
    }
    return NULL;
}

// The intrinsics whose first two or more arguments may differ in kind or in class. gfortran allows
// the difference in kind for some of them.
static const struct {
    IntrinsicId intrinsic;
    bool kinds_may_differ;
} mixed_intrinsics[] = {
    {INTRINSIC_ATAN2, false}, {INTRINSIC_ATAN2D, false}, {INTRINSIC_HYPOT, false},
    {INTRINSIC_IAND, false},  {INTRINSIC_IEOR, false},   {INTRINSIC_IOR, false},
    {INTRINSIC_MERGE, false}, {INTRINSIC_SIGN, false},   {INTRINSIC_DIM, true},
    {INTRINSIC_MAX, true},    {INTRINSIC_MIN, true},     {INTRINSIC_MOD, true},
    {INTRINSIC_MODULO, true},
};

static bool is_integer_or_real(Type type)
{
    return type_is_known(type) && (type.class == TYPE_INTEGER || type.class == TYPE_REAL);
}

static void convert_arguments(Patcher *patcher, const Value *call, bool kinds_may_differ)
{
    Type type = call->type;
    VEC_EACH (argument, call->operands) {
        Value *operand = *argument;
        if (!operand || operand->is_boz || !is_integer_or_real(operand->type) ||
            type_equal(operand->type, type) ||
            (kinds_may_differ && operand->type.class == type.class))
            continue;
        rewrite(patcher, operand, converted(patcher, text_of(patcher, operand), type));
    }
}

static const char *spelt_name(const Value *call)
{
    const Expr *callee = call->syntax->kind == EXPR_APPLY ? call->syntax->apply.base : NULL;
    return callee && callee->kind == EXPR_NAME ? callee->name : "";
}

static const char *mixed_arguments(Patcher *patcher, const Value *call)
{
    // amax0 and max1 have a result of another class than their arguments.
    if (!is_integer_or_real(call->type) || !call->operands.count || !call->operands.items[0] ||
        (strpbrk(spelt_name(call), "01") &&
         call->operands.items[0]->type.class != call->type.class))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(mixed_intrinsics); i++)
        if (call->intrinsic == mixed_intrinsics[i].intrinsic)
            convert_arguments(patcher, call, mixed_intrinsics[i].kinds_may_differ);
    return NULL;
}

// Specific names start with a letter for their type, as alog, csqrt, dsin, iabs and max0 do.
static bool has_specific_name(const Value *call)
{
    const char *spelt = spelt_name(call);
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    return *spelt && strchr("acdim", *spelt) && row->class == CLASS_ELEMENTAL &&
           !text_equal(spelt, row->name) &&
           (row->result == GIVES_SAME || row->result == GIVES_COMMON ||
            call->intrinsic == INTRINSIC_ABS);
}

// A specific name takes any kind, as the generic does.
static const char *specific_as_generic(Patcher *patcher, const Value *call)
{
    const char *spelt = spelt_name(call), *generic = intrinsic_row(call->intrinsic)->name;
    if (!has_specific_name(call) || scope_find(patcher->frame->scope, intern(generic)))
        return NULL;
    DefaultKinds kinds = scope_unit(patcher->frame->scope)->kinds;
    bool is_double = spelt[0] == 'd' || g_str_has_prefix(spelt, "cd");
    VEC_EACH (operand, call->operands) {
        Type type = *operand ? (*operand)->type : (Type){0};
        int expected = type.class == TYPE_INTEGER ? kinds.integer
                       : is_double                ? kinds.double_precision
                                                  : kinds.real;
        if (type_is_known(type) && type.class == call->type.class && type.kind != expected)
            edit_expr(patcher->edits, call->syntax->apply.base, generic);
    }
    return NULL;
}

// The other names that gfortran lacks, or allows for one type only.
static const struct {
    const char *name;
    TypeClass class;
    bool is_double;
} strict_names[] = {
    {"sngl", TYPE_REAL, true},    {"idint", TYPE_REAL, true},    {"idnint", TYPE_REAL, true},
    {"ifix", TYPE_REAL, false},   {"dreal", TYPE_COMPLEX, true}, {"dimag", TYPE_COMPLEX, true},
    {"imax0", TYPE_NONE, false},  {"imin0", TYPE_NONE, false},   {"inint", TYPE_NONE, false},
    {"floati", TYPE_NONE, false}, {"floatj", TYPE_NONE, false},  {"floatk", TYPE_NONE, false},
    {"dflotj", TYPE_NONE, false}, {"dflotk", TYPE_NONE, false},  {"isnanf", TYPE_NONE, false},
    {"isnand", TYPE_NONE, false},
};

// DEC's names for particular kinds start with ii, j or k.
static bool needs_generic_name(const Patcher *patcher, const Value *call)
{
    const char *name = spelt_name(call);
    if ((strchr("jk", *name) || g_str_has_prefix(name, "ii")) &&
        !text_equal(name, intrinsic_row(call->intrinsic)->name))
        return true;
    const DefaultKinds *kinds = &patcher->frame->scope->kinds;
    for (size_t i = 0; i < G_N_ELEMENTS(strict_names); i++)
        if (text_equal(name, strict_names[i].name)) {
            Type type = call->operands.items[0]->type;
            int kind = strict_names[i].is_double ? kinds->double_precision : kinds->real;
            return type_is_known(type) &&
                   (type.class != strict_names[i].class || type.kind != kind);
        }
    return false;
}

static const char *conversion_as_generic(Patcher *patcher, const Value *call)
{
    if (!*spelt_name(call) || !needs_generic_name(patcher, call))
        return NULL;
    const char *name = intrinsic_row(call->intrinsic)->name;
    if (intrinsic_dummy_index(call->intrinsic, "kind") == 1)
        return text_format("%s(%s, %d)", name, text_of(patcher, call->operands.items[0]),
                           call->type.kind);
    edit_expr(patcher->edits, call->syntax->apply.base, name);
    return NULL;
}

static void pad(Patcher *patcher, const Value *text, const Value *other)
{
    if (text->type.length >= 0 && text->type.length < other->type.length)
        rewrite(patcher, text,
                text_format("%s//repeat(' ', %" PRId64 ")", text_of(patcher, text),
                            other->type.length - text->type.length));
}

static const char *odd_arguments(Patcher *patcher, const Value *call)
{
    Value *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    if (call->intrinsic == INTRINSIC_INT_PTR_KIND)
        return "8";
    if (!first)
        return NULL;
    if (call->intrinsic == INTRINSIC_INT)
        forgive_integer(patcher, first);
    if (call->intrinsic == INTRINSIC_IACHAR && first->rank == 0 && first->type.length > 1)
        rewrite(patcher, first, text_format("transfer(%s, ' ')", text_of(patcher, first)));
    if (call->intrinsic == INTRINSIC_ALLOCATED && value_has(first, ATTR_POINTER))
        return text_format("associated(%s)", text_of(patcher, first));
    if (call->intrinsic == INTRINSIC_MERGE && first->type.class == TYPE_CHARACTER) {
        pad(patcher, first, call->operands.items[1]);
        pad(patcher, call->operands.items[1], first);
    }
    return NULL;
}

// Each returns the call's new text, or NULL if it leaves the call alone or edits only its parts.
static const char *(*const rewrites[])(Patcher *patcher, const Value *call) = {
    bits_of_logicals, mixed_arguments, specific_as_generic, conversion_as_generic, odd_arguments,
};

void forgive_intrinsic_call(Patcher *patcher, Value *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        const char *text = rewrites[i](patcher, call);
        if (text)
            rewrite(patcher, call, text);
    }
}
