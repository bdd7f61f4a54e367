// Intrinsics under names that gfortran lacks, or with arguments that it refuses: sqrt(2),
// dsqrt(4.0), sign(1.0, d), jint(x), the sum of logicals.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/intrinsics/intrinsic_table.h"

#include <string.h>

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

static bool has_operand_of(const Value *call, TypeClass class)
{
    VEC_EACH (operand, call->operands)
        if (*operand && (*operand)->type.class == class)
            return true;
    return false;
}

// Gives an argument the class that the intrinsic takes in its place.
static void fit_class(const Context *context, const char *name, const Value *call, int position)
{
    const DefaultKinds *kinds = &context->scope->kinds;
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    const IntrinsicDummyList *dummies = intrinsic_dummies(call->intrinsic);
    const IntrinsicDummy *dummy = &dummies->items[MIN(position, dummies->count - 1)];
    Value *actual = call->operands.items[position];
    if (!actual || actual->is_boz || row->class > CLASS_TRANSFORM || row->class == CLASS_INQUIRY)
        return;
    // An overload for other classes may mean anything, as a sum that counts logicals does.
    if (text_equal(name, row->name) && actual->type.class != TYPE_UNKNOWN &&
        (!takes(dummy, actual->type.class) ||
         (actual->type.class == TYPE_LOGICAL && call->intrinsic != INTRINSIC_MERGE &&
          takes(dummy, TYPE_INTEGER))) &&
        may_mean_more(context, name))
        return;
    bool is_common = row->result == GIVES_COMMON;
    if (takes(dummy, TYPE_INTEGER) &&
        (!takes(dummy, TYPE_LOGICAL) || call->intrinsic == INTRINSIC_INT ||
         (is_common && has_operand_of(call, TYPE_INTEGER))))
        (g_strv_contains(for_integers, name) ? as_integer : as_number)(context, actual);
    if (dummy->classes == 1U << TYPE_LOGICAL && actual->type.class == TYPE_INTEGER)
        as_truth(context, actual);
    bool is_mathematical = row->class == CLASS_ELEMENTAL && takes(dummy, TYPE_REAL) &&
                           !takes(dummy, TYPE_INTEGER) && (row->result == GIVES_SAME || is_common);
    if (actual->type.class == TYPE_INTEGER && (is_mathematical || g_strv_contains(for_reals, name)))
        convert_in_place(
            context, actual,
            type_make(TYPE_REAL, *name == 'd' ? kinds->double_precision : kinds->real));
    if (actual->type.class == TYPE_REAL && dummy->classes == 1U << TYPE_COMPLEX)
        convert_in_place(context, actual, type_make(TYPE_COMPLEX, actual->type.kind));
}

static bool is_integer_or_real(const Value *value)
{
    return value && !value->is_boz && type_is_known(value->type) &&
           (value->type.class == TYPE_INTEGER || value->type.class == TYPE_REAL);
}

// Arguments that must be alike are converted to their common type, in which no value is lost.
static void fit_kinds(const Context *context, const Value *call)
{
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    int count = call->intrinsic == INTRINSIC_MERGE ? 2 : call->operands.count;
    if (row->class != CLASS_ELEMENTAL ||
        (row->result != GIVES_COMMON && call->intrinsic != INTRINSIC_MERGE))
        return;
    Type common = call->operands.items[0]->type;
    for (int i = 0; i < count; i++)
        if (is_integer_or_real(call->operands.items[i]))
            common = type_common(common, call->operands.items[i]->type);
        else
            return;
    static const char *const of_any_kinds[] = {"dim", "max", "min", "mod", "modulo", NULL};
    bool kinds_may_differ = g_strv_contains(of_any_kinds, row->name);
    for (int i = 0; i < count; i++) {
        Value *operand = call->operands.items[i];
        if (kinds_may_differ ? operand->type.class != common.class
                             : !type_equal(operand->type, common))
            convert_in_place(context, operand, common);
    }
}

static Value *padded(const Context *context, Value *string, int64_t length)
{
    if (string->type.length >= length)
        return string;
    Value *blanks = value_new(VALUE_LITERAL, string->at),
          *joined = value_new(VALUE_BINARY, string->at);
    blanks->type = type_character(length - string->type.length);
    blanks->constant = constant_scalar(
        blanks->type, (Scalar){.text = text_format("%*s", (int)blanks->type.length, "")});
    joined->op = OP_CONCATENATE;
    joined->type = type_character(length);
    VEC_PUSH(joined->operands, string);
    VEC_PUSH(joined->operands, blanks);
    value_conform(context, joined);
    return value_finish(context, joined);
}

void extend_arguments(const Context *context, const char *name, Value *call)
{
    Value **operands = call->operands.items;
    if (call->operands.count == 0 || !operands[0])
        return;
    for (int i = 0; i < call->operands.count; i++)
        fit_class(context, name, call, i);
    fit_kinds(context, call);
    // Only the sign of the second argument is converted, since that of a fraction would be lost.
    if (call->intrinsic == INTRINSIC_SIGN && is_integer_or_real(operands[0]) &&
        is_integer_or_real(operands[1]) && !type_equal(operands[0]->type, operands[1]->type)) {
        Value *one = value_converted(context, implied_integer(1, call->at), operands[1]->type);
        operands[1] = value_converted(context, implied_call(context, "sign", one, operands[1]),
                                      operands[0]->type);
        call->is_extension = true;
    }
    if (call->intrinsic == INTRINSIC_MERGE && operands[1] && has_sure_length(operands[0]) &&
        has_sure_length(operands[1]) && operands[0]->type.length != operands[1]->type.length) {
        operands[0] = padded(context, operands[0], operands[1]->type.length);
        operands[1] = padded(context, operands[1], operands[0]->type.length);
        call->is_extension = true;
    }
    if (call->intrinsic == INTRINSIC_ALLOCATED && value_has(operands[0], ATTR_POINTER)) {
        call->intrinsic = INTRINSIC_ASSOCIATED;
        call->is_extension = true;
        VEC_PUSH(call->operands, NULL);
    }
}

// ---- Names ----

// DEC's names for particular kinds start with ii, j or k.
bool gfortran_has_name(const char *name)
{
    static const char *const lacking[] = {"compl",  "dflotj", "dflotk",       "imax0",
                                          "imin0",  "int1",   "int4",         "isnand",
                                          "isnanf", "shift",  "int_ptr_kind", NULL};
    return text_equal(name, "kind") ||
           !(strchr("jk", *name) || g_str_has_prefix(name, "ii") || g_strv_contains(lacking, name));
}

// Most other names are specific: for the default kind, or with d or z for double precision.
static bool gfortran_takes(const Context *context, const char *name, const Value *call)
{
    static const char *const generic[] = {"and",    "atan",  "char",   "dble",     "dcmplx",
                                          "dfloat", "float", "ichar",  "imag",     "imagpart",
                                          "int2",   "int8",  "lgamma", "lnblnk",   "lshift",
                                          "or",     "xor",   "rshift", "realpart", NULL};
    if (!gfortran_has_name(name))
        return false;
    if (text_equal(name, intrinsic_row(call->intrinsic)->name) || g_strv_contains(generic, name) ||
        strstr(name, "bes") || g_str_has_prefix(name, "ieee"))
        return true;
    const DefaultKinds *kinds = &context->scope->kinds;
    bool is_double = strchr("dz", *name) || g_str_has_prefix(name, "cd") ||
                     g_str_has_prefix(name, "id") || text_equal(name, "sngl");
    VEC_EACH (operand, call->operands) {
        Type type = *operand ? (*operand)->type : (Type){0};
        int kind = type.class == TYPE_INTEGER ? kinds->integer
                   : is_double                ? kinds->double_precision
                                              : kinds->real;
        if (type_is_known(type) && type.kind != kind)
            return false;
    }
    return !text_equal(name, "dreal") || has_operand_of(call, TYPE_COMPLEX);
}

void extend_intrinsic(const Context *context, const char *name, Value *call)
{
    static const Operator operators[INTRINSIC_COUNT_OF] = {[INTRINSIC_NOT] = OP_NOT,
                                                           [INTRINSIC_IAND] = OP_AND,
                                                           [INTRINSIC_IOR] = OP_OR,
                                                           [INTRINSIC_IEOR] = OP_NEQV};
    Value *const *operands = call->operands.items;
    call->is_extension |= !gfortran_takes(context, name, call);
    static const char *const converting[] = {"int", "real", "cmplx", NULL};
    static const char *const combining[] = {"iand",    "ior",        "ieor", "bge",
                                            "bgt",     "ble",        "blt",  "dshiftl",
                                            "dshiftr", "merge_bits", NULL};
    const char *generic = intrinsic_row(call->intrinsic)->name;
    bool takes_boz =
        g_strv_contains(converting, generic) ||
        (g_strv_contains(combining, generic) && !(operands[0]->is_boz && operands[1]->is_boz));
    for (int i = 0; i < call->operands.count && takes_boz; i++)
        if (operands[i] && operands[i]->is_boz)
            operands[i]->is_extension = false;
    if (call->intrinsic == INTRINSIC_IACHAR)
        call->is_extension =
            !call->rank && has_sure_length(operands[0]) && operands[0]->type.length > 1;
    // The bit functions take logicals; gfortran's do under the names and, or and xor.
    if (call->type.class == TYPE_LOGICAL && operators[call->intrinsic]) {
        call->is_extension = text_equal(name, generic);
        call->kind = call->operands.count == 1 ? VALUE_UNARY : VALUE_BINARY;
        call->op = operators[call->intrinsic];
        call->intrinsic = INTRINSIC_NONE;
    }
}
