// The conversions that nvfortran makes without being asked.
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/intrinsics/intrinsic_table.h"

// ---- In device code: reals where integers are needed, and between logicals and integers ----

// The conversion takes the value's place as the meaning of its syntax.
static Value *in_place(const Context *context, Value *value, TypeClass class)
{
    Value *converted =
        value_converted(context, value, type_make(class, context->scope->kinds.integer));
    converted->syntax = value->syntax;
    if (value->syntax)
        value->syntax->info = converted;
    return converted;
}

static bool has_class(const Context *context, const Value *value, TypeClass class)
{
    return context->code != CODE_HOST && value && value->type.class == class;
}

// Arithmetic on `.true.` itself can only be a slip.
Value *lenient_number(const Context *context, Value *value)
{
    if (!has_class(context, value, TYPE_LOGICAL) || value->kind == VALUE_LITERAL)
        return value;
    int true_value = context->scope->names->analysis->program->true_value;
    if (!context->scope->is_imported)
        warning_at(value->at, "%s is a logical, which counts as %d if it is true", quote(value),
                   true_value);
    Value *number = in_place(context, value, TYPE_INTEGER);
    number->constant = true_value < 0 ? number->constant : NULL; // folding knows only the default
    return number;
}

static Value *lenient_truth(const Context *context, Value *value)
{
    return has_class(context, value, TYPE_INTEGER) ? in_place(context, value, TYPE_LOGICAL) : value;
}

Value *lenient_integer(const Context *context, Value *value)
{
    if (!has_class(context, value, TYPE_REAL))
        return lenient_number(context, value);
    if (!context->scope->is_imported)
        warning_at(value->at, "%s is a real, and is truncated to an integer", quote(value));
    return in_place(context, value, TYPE_INTEGER);
}

void mix_logicals(const Context *context, Operator op, Value **left, Value **right)
{
    bool has_real = has_class(context, *left, TYPE_REAL) || has_class(context, *right, TYPE_REAL);
    bool is_test = op == OP_AND || op == OP_OR || op == OP_EQV || op == OP_NEQV ||
                   ((op == OP_EQ || op == OP_NE) && !has_real);
    if (op == OP_DEFINED || op == OP_CONCATENATE)
        return;
    *left = (is_test ? lenient_truth : lenient_number)(context, *left);
    *right = (is_test ? lenient_truth : lenient_number)(context, *right);
}

// ---- The arguments of intrinsics, in host code too: sqrt(2), dmax1(0, x), sum of logicals ----

// The specific names whose arguments are converted even where the generic would take them.
static const char *const for_integers[] = {"iabs",   "idim",   "isign",  "max0",   "min0",
                                           "amax0",  "amin0",  "float",  "floatj", "floatk",
                                           "dfloat", "dflotj", "dflotk", NULL};
static const char *const for_reals[] = {"dabs", "ddim",  "dsign", "dmax1", "dmin1", "dmod",
                                        "amod", "amax1", "amin1", "max1",  "min1",  NULL};

static bool takes(const IntrinsicDummy *dummy, TypeClass class)
{
    return dummy->classes >> class & 1;
}

static bool has_integer(const Value *call)
{
    VEC_EACH (operand, call->operands)
        if (*operand && (*operand)->type.class == TYPE_INTEGER)
            return true;
    return false;
}

// TYPE_UNKNOWN for an argument that stays as it is.
static Type wanted_type(const Context *context, const char *name, const Value *call, int position)
{
    const DefaultKinds *kinds = &context->scope->kinds;
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    const IntrinsicDummy *dummy = &intrinsic_dummies(call->intrinsic)->items[0];
    Type first = call->operands.items[0]->type, type = call->operands.items[position]->type;
    bool is_sign = call->intrinsic == INTRINSIC_SIGN;
    if (row->class > CLASS_TRANSFORM || row->class == CLASS_INQUIRY ||
        (position > 0 && !is_sign &&
         (row->result != GIVES_COMMON || row->class != CLASS_ELEMENTAL)))
        return (Type){0};
    if ((type.class == TYPE_REAL && g_strv_contains(for_integers, name)) ||
        (type.class == TYPE_LOGICAL && context->code == CODE_HOST && takes(dummy, TYPE_INTEGER) &&
         (!takes(dummy, TYPE_LOGICAL) || (row->result == GIVES_COMMON && has_integer(call)))))
        return type_make(TYPE_INTEGER, kinds->integer);
    bool is_mathematical = row->class == CLASS_ELEMENTAL && takes(dummy, TYPE_REAL) &&
                           !takes(dummy, TYPE_INTEGER) &&
                           (row->result == GIVES_SAME || row->result == GIVES_COMMON);
    if (type.class == TYPE_INTEGER && (is_mathematical || g_strv_contains(for_reals, name)))
        return type_make(TYPE_REAL, *name == 'd' ? kinds->double_precision : kinds->real);
    if ((call->intrinsic == INTRINSIC_AIMAG || call->intrinsic == INTRINSIC_CONJG) &&
        type.class == TYPE_REAL && context->code != CODE_HOST)
        return type_make(TYPE_COMPLEX, type.kind);
    bool are_mixed = (first.class == TYPE_INTEGER && type.class == TYPE_REAL) ||
                     (first.class == TYPE_REAL && type.class == TYPE_INTEGER);
    return is_sign && are_mixed && type_is_known(first) ? first : (Type){0};
}

// Puts an integer in the place of a logical, or the reverse, where only that would do.
static void exchange_logicals(const Context *context, Value *value)
{
    const IntrinsicDummyList *dummies = intrinsic_dummies(value->intrinsic);
    for (int i = 0; i < value->operands.count; i++) {
        unsigned classes = dummies->items[MIN(i, dummies->count - 1)].classes;
        Value **actual = &value->operands.items[i];
        if ((classes >> TYPE_INTEGER & 1) && !(classes >> TYPE_LOGICAL & 1))
            *actual = lenient_number(context, *actual);
        else if (classes == 1U << TYPE_LOGICAL)
            *actual = lenient_truth(context, *actual);
    }
}

void lenient_arguments(const Context *context, const char *name, Value *call)
{
    exchange_logicals(context, call);
    for (int i = 0; i < call->operands.count && call->operands.items[0]; i++) {
        Value *actual = call->operands.items[i];
        Type type = actual && !actual->is_boz ? wanted_type(context, name, call, i) : (Type){0};
        if (type.class == TYPE_UNKNOWN)
            continue;
        call->operands.items[i] = value_converted(context, actual, type);
        call->operands.items[i]->syntax = actual->syntax;
    }
}
