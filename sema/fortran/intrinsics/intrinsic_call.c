// Calls of intrinsic procedures: their arguments and the type of their result.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/intrinsics/intrinsic_table.h"

// ---- Arguments ----

// Some names have a second form, which the number of arguments tells.
static IntrinsicId choose_form(IntrinsicId id, const Call *call)
{
    int count = call->actuals.count;
    if (id == INTRINSIC_ATAN && count == 2)
        return INTRINSIC_ATAN2;
    if (id == INTRINSIC_BESSEL_JN && count == 3)
        return INTRINSIC_BESSEL_JN_RANGE;
    return id == INTRINSIC_BESSEL_YN && count == 3 ? INTRINSIC_BESSEL_YN_RANGE : id;
}

static int keyword_position(IntrinsicId id, const char *keyword)
{
    if (id == INTRINSIC_ALLOCATED && text_equal(keyword, "scalar"))
        return 0;
    if ((id == INTRINSIC_MAX || id == INTRINSIC_MIN) && keyword[0] == 'a')
        return (int)MIN(g_ascii_strtoull(keyword + 1, NULL, 10), INT16_MAX) - 1;
    return intrinsic_dummy_index(id, keyword);
}

static Mismatch place_actuals(const Call *call, Value *value)
{
    const IntrinsicDummyList *dummies = intrinsic_dummies(value->intrinsic);
    int count = dummies->count, next = 0;
    if (count && VEC_LAST(*dummies).repeats)
        count = MAX(count - 1, call->actuals.count);
    value->operands = (ValueList){NEW_ARRAY(Value *, count), count, count};
    VEC_EACH (actual, call->actuals) {
        // A mask may stand in the place of an absent `dim`.
        next += !actual->keyword && actual->value->type.class == TYPE_LOGICAL &&
                next == intrinsic_dummy_index(value->intrinsic, "dim") &&
                intrinsic_dummy_index(value->intrinsic, "mask") == next + 1;
        int position =
            actual->keyword ? keyword_position(value->intrinsic, actual->keyword) : next++;
        Location at = actual->value->at;
        if (position < 0)
            return (Mismatch){text_format("'%s' has no argument '%s'", call->name, actual->keyword),
                              at};
        if (position >= count || value->operands.items[position])
            return (Mismatch){text_format("too many arguments for '%s'", call->name), at};
        value->operands.items[position] = actual->value;
    }
    return (Mismatch){0};
}

// What the actual would have to be; NULL if it is fine.
static const char *unmet_demand(const IntrinsicDummy *dummy, const Value *actual)
{
    static const char *const names[] = {"integer", "real", "complex", "logical", "character"};
    if (actual->type.class != TYPE_UNKNOWN && !(dummy->classes >> actual->type.class & 1)) {
        GString *text = text_buffer();
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if (dummy->classes >> (TYPE_INTEGER + i) & 1)
                g_string_append_printf(text, "%s%s", text->len ? " or " : "", names[i]);
        return text->str;
    }
    if (dummy->wants_scalar && actual->rank > 0)
        return "a scalar";
    return dummy->wants_array && actual->rank == 0 ? "an array" : NULL;
}

static Mismatch check_actuals(const Call *call, const Value *value)
{
    const IntrinsicDummyList *dummies = intrinsic_dummies(value->intrinsic);
    for (int i = 0; i < value->operands.count; i++) {
        const IntrinsicDummy *dummy = &dummies->items[MIN(i, dummies->count - 1)];
        const Value *actual = value->operands.items[i];
        if (!actual && !dummy->is_optional)
            return (Mismatch){text_format("the call of '%s' has no argument for '%s'", call->name,
                                          dummy->keyword),
                              call->at};
        const char *demand = actual ? unmet_demand(dummy, actual) : NULL;
        if (demand)
            return (Mismatch){text_format("argument '%s' of '%s' must be %s, but %s is %s",
                                          dummy->keyword, call->name, demand, quote(actual),
                                          describe_type(actual->type, actual->rank)),
                              actual->at};
    }
    return (Mismatch){0};
}

// The position of an argument whose type must go with the first one's, or 0.
static const int companions[INTRINSIC_COUNT_OF] = {
    [INTRINSIC_MERGE] = 1,   [INTRINSIC_SIGN] = 1, [INTRINSIC_FINDLOC] = 1,
    [INTRINSIC_EOSHIFT] = 2, [INTRINSIC_PACK] = 2, [INTRINSIC_RESHAPE] = 2,
    [INTRINSIC_UNPACK] = 2,
};

static bool types_go_together(IntrinsicId id, Type first, Type other)
{
    if (!type_is_known(first) || !type_is_known(other))
        return true;
    if (type_is_numeric(first) && type_is_numeric(other))
        return first.class == other.class || id == INTRINSIC_FINDLOC ||
               intrinsic_row(id)->result == GIVES_COMMON;
    return first.class == other.class && is_assignable(first, other);
}

static Mismatch check_companions(const Call *call, const Value *value)
{
    bool all_count = intrinsic_row(value->intrinsic)->result == GIVES_COMMON;
    int stream = intrinsic_dummy_index(value->intrinsic, "stream");
    for (int i = 1; i < value->operands.count; i++) {
        const Value *first = value->operands.items[0], *other = value->operands.items[i];
        if (other && i != stream && (all_count || i == companions[value->intrinsic]) &&
            !types_go_together(value->intrinsic, first->type, other->type))
            return (Mismatch){text_format("the arguments of '%s' must have one type, but they are "
                                          "%s and %s",
                                          call->name, type_spelling(first->type),
                                          type_spelling(other->type)),
                              other->at};
    }
    return (Mismatch){0};
}

// With the name that was used, the arguments may be converted to suit it.
static Mismatch match_intrinsic(const Call *call, Value *value, const char *name)
{
    bool is_function = intrinsic_row(value->intrinsic)->class != CLASS_SUBROUTINE;
    if (is_function != call->wants_function)
        return (Mismatch){
            text_format("'%s' is a %s", call->name,
                        is_function ? "function, not a subroutine" : "subroutine, not a function"),
            call->at};
    Mismatch mismatch = place_actuals(call, value);
    if (!mismatch.cause && name)
        extend_arguments(&call->context, name, value);
    if (!mismatch.cause)
        mismatch = check_actuals(call, value);
    return mismatch.cause ? mismatch : check_companions(call, value);
}

bool fits_intrinsic(const Call *call, const char *name)
{
    Value trial = {.intrinsic = choose_form(intrinsic_named(name)->id, call)};
    return !match_intrinsic(call, &trial, NULL).cause;
}

// ---- The result's type ----

static Type common_type(const Value *call)
{
    int stream = intrinsic_dummy_index(call->intrinsic, "stream");
    Type common = {.class = TYPE_NONE};
    for (int i = 0; i < call->operands.count; i++) {
        const Value *operand = call->operands.items[i];
        if (!operand || operand->is_boz || i == stream)
            continue;
        if (operand->type.class == TYPE_UNKNOWN)
            return operand->type;
        int64_t length = MIN(common.length, operand->type.length) < 0
                             ? NOT_CONSTANT
                             : MAX(common.length, operand->type.length);
        common = common.class == TYPE_NONE ? operand->type : type_common(common, operand->type);
        common.length = length;
    }
    return common.class == TYPE_NONE ? call->operands.items[0]->type : common;
}

static Type type_by_rule(const Context *context, const Value *call)
{
    const DefaultKinds *kinds = &context->scope->kinds;
    const Value *first = call->operands.count ? call->operands.items[0] : NULL;
    Type type = first ? first->type : (Type){0};
    switch (intrinsic_row(call->intrinsic)->result) {
    case GIVES_NONE:
        return type_make(TYPE_NONE, 0);
    case GIVES_SAME:
        return first && first->is_boz && call->operands.count > 1 ? call->operands.items[1]->type
                                                                  : type;
    case GIVES_SECOND:
        return call->operands.items[1]->type;
    case GIVES_LAST:
        return VEC_LAST(call->operands)->type;
    case GIVES_COMMON:
        return common_type(call);
    case GIVES_PART:
        return type.class == TYPE_COMPLEX ? type_make(TYPE_REAL, type.kind) : type;
    case GIVES_INTEGER:
        return type_make(TYPE_INTEGER, kinds->integer);
    case GIVES_ADDRESS:
        return type_make(TYPE_INTEGER, 8);
    case GIVES_REAL:
        return type_make(TYPE_REAL, type.class == TYPE_COMPLEX ? type.kind : kinds->real);
    case GIVES_DOUBLE:
        return type_make(TYPE_REAL, kinds->double_precision);
    case GIVES_COMPLEX:
        return type_make(TYPE_COMPLEX, kinds->real);
    case GIVES_LOGICAL:
        return type_make(TYPE_LOGICAL, kinds->integer);
    case GIVES_CHARACTER:
        return type_character(1);
    case GIVES_STRING:
        return type_character(NOT_CONSTANT);
    case GIVES_C_PTR:
        return builtin_type(context->scope->names->analysis, "iso_c_binding", "c_ptr");
    default:
        return builtin_type(context->scope->names->analysis, "iso_c_binding", "c_funptr");
    }
}

static Type retyped(const Context *context, Type type, Retype retype)
{
    const DefaultKinds *kinds = &context->scope->kinds;
    switch (retype) {
    case RETYPE_DOUBLE:
        return type_make(type.class, kinds->double_precision);
    case RETYPE_REAL:
        return type_make(TYPE_REAL, kinds->real);
    case RETYPE_INTEGER:
        return type_make(TYPE_INTEGER, kinds->integer);
    case RETYPE_NONE:
        return type;
    default:
        return type_make(TYPE_INTEGER, 1 << (retype - RETYPE_INTEGER1));
    }
}

// A BOZ literal takes the result's type where that is what it is converted to or combined with.
static void adapt_boz_arguments(Value *call)
{
    IntrinsicId id = call->intrinsic;
    bool compares =
        id == INTRINSIC_BGE || id == INTRINSIC_BGT || id == INTRINSIC_BLE || id == INTRINSIC_BLT;
    for (int i = 0; i < MIN(call->operands.count, id == INTRINSIC_MERGE_BITS ? 3 : 2); i++) {
        if (compares)
            adapt_boz(call->operands.items[i], type_make(TYPE_INTEGER, 8));
        else if (id == INTRINSIC_CMPLX)
            adapt_boz(call->operands.items[i], type_make(TYPE_REAL, call->type.kind));
        else if (id != INTRINSIC_TRANSFER)
            adapt_boz(call->operands.items[i], call->type);
    }
}

Value *value_converted(const Context *context, Value *inner, Type type)
{
    Value *value = value_new(VALUE_INTRINSIC, inner->at);
    value->intrinsic = type.class == TYPE_REAL      ? INTRINSIC_REAL
                       : type.class == TYPE_LOGICAL ? INTRINSIC_LOGICAL
                       : type.class == TYPE_COMPLEX ? INTRINSIC_CMPLX
                                                    : INTRINSIC_INT;
    value->type = type;
    value->rank = inner->rank;
    value->extents = inner->extents;
    value->is_extension = inner->is_extension;
    VEC_PUSH(value->operands, inner);
    while (value->operands.count < intrinsic_dummies(value->intrinsic)->count)
        VEC_PUSH(value->operands, NULL);
    return value_finish(context, value);
}

Value *call_intrinsic(const Call *call, const char *name)
{
    const Context *context = &call->context;
    const IntrinsicName *named = intrinsic_named(name);
    Value *value = value_new(VALUE_INTRINSIC, call->at);
    value->intrinsic = choose_form(named->id, call);
    Mismatch mismatch = match_intrinsic(call, value, name);
    if (mismatch.cause) {
        complain(context, mismatch.at, "%s", mismatch.cause);
        return unknown_call(call);
    }
    // amax0 and max1 are max followed by a conversion.
    bool converts_afterwards = named->retype == RETYPE_REAL || named->retype == RETYPE_INTEGER;
    value->type = type_by_rule(context, value);
    if (!converts_afterwards)
        value->type = retyped(context, value->type, named->retype);
    Value *kind = value_argument(value, "kind");
    if (kind)
        value->type.kind = kind_from_value(context, value->type.class, kind);
    adapt_boz_arguments(value);
    if (!shape_intrinsic(context, value))
        return unknown_call(call);
    extend_intrinsic(context, name, value);
    value_finish(context, value);
    return converts_afterwards
               ? value_converted(context, value, retyped(context, value->type, named->retype))
               : value;
}
