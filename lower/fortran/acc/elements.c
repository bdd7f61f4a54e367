// Rewrites array expressions element by element, from the spans of the user's statement.
#include "lower/fortran/acc/elements.h"

#include "base/text.h"
#include "lower/fortran/acc/access.h"

static const WholeReduction REDUCTIONS[] = {
    {INTRINSIC_SUM, REDUCE_SUM, 1, "$ = 0", "$ = $ + #"},
    {INTRINSIC_DOT_PRODUCT, REDUCE_SUM, 2, "$ = 0", "$ = $ + #"},
    {INTRINSIC_PRODUCT, REDUCE_PRODUCT, 1, "$ = 1", "$ = $ * #"},
    {INTRINSIC_COUNT, REDUCE_SUM, 1, "$ = 0", "if (#) $ = $ + 1"},
    {INTRINSIC_ANY, REDUCE_OR, 1, "$ = .false.", "$ = $ .or. #"},
    {INTRINSIC_ALL, REDUCE_AND, 1, "$ = .true.", "$ = $ .and. #"},
    {INTRINSIC_MAXVAL, REDUCE_MAX, 1, "$ = -huge($)", "$ = max($, #)"},
    {INTRINSIC_MINVAL, REDUCE_MIN, 1, "$ = huge($)", "$ = min($, #)"},
};

static const char *element(ElementWriter *writer, Value *value, const Position *at);

static const WholeReduction *reduction_called(const Value *call)
{
    for (size_t i = 0; call->kind == VALUE_INTRINSIC && i < G_N_ELEMENTS(REDUCTIONS); i++)
        if (call->intrinsic == REDUCTIONS[i].intrinsic)
            return &REDUCTIONS[i];
    return NULL;
}

const WholeReduction *whole_reduction(const Value *call)
{
    const WholeReduction *form = call->constant || call->rank ? NULL : reduction_called(call);
    if (!form || call->type.class == TYPE_CHARACTER || value_has_side_effect(call))
        return NULL;
    const bool multiplies = call->type.class == TYPE_REAL || call->type.class == TYPE_INTEGER;
    return form->arrays == 1 || multiplies ? form : NULL;
}

Value *mask_of(const Value *call)
{
    Value *mask = value_argument(call, "mask");
    return mask == call->operands.items[0] ? NULL : mask;
}

ElementWriter element_writer(void)
{
    ElementWriter writer = {0};
    for (int axis = 0; axis < MAX_RANK; axis++)
        writer.whole.along[axis] = intern(text_format("cufc_i%d", axis + 1));
    return writer;
}

// ---- Designators ----

static const char *scalar(ElementWriter *writer, Value *value)
{
    return element(writer, value, NULL);
}

static const char *optional_scalar(ElementWriter *writer, Value *value)
{
    return value ? scalar(writer, value) : "";
}

// `subscript` is NULL for a dimension of a whole array.
static const char *subscript_text(ElementWriter *writer, const char *array, int dimension,
                                  const Subscript *subscript, const char *position)
{
    const Subscript given = subscript ? *subscript : (Subscript){.kind = SUBSCRIPT_TRIPLET};
    if (given.kind == SUBSCRIPT_VECTOR)
        return element(writer, given.index, &(Position){{position}});
    if (!position)
        return text_format("%s:%s%s%s", optional_scalar(writer, given.lower),
                           optional_scalar(writer, given.upper), given.stride ? ":" : "",
                           optional_scalar(writer, given.stride));
    const char *lower = given.lower ? text_format("(%s)", scalar(writer, given.lower))
                                    : text_format("lbound(%s, %d)", array, dimension + 1);
    return given.stride ? text_format("%s + %s*(%s)", lower, position, scalar(writer, given.stride))
                        : text_format("%s + %s", lower, position);
}

// As `cells(:)%x(1)` is of `cells(:)`.
static const char *part_of_element(ElementWriter *writer, const Value *part, Value *array,
                                   const Position *at)
{
    while (!array->syntax) // a parent component that the user did not write
        array = array->base;
    const Span rest = {array->syntax->span.end, part->syntax->span.end};
    return text_format("%s%s", element(writer, array, at), source_text(part->syntax->source, rest));
}

static const char *designated_element(ElementWriter *writer, Value *value, const Position *at)
{
    Value *array = value->kind == VALUE_ELEMENT ? value->base : value;
    if (array->base && array->base->rank)
        return part_of_element(writer, value, array->base, at);
    writer->failed |= !array->syntax || !value_is_whole_array(array);
    if (writer->failed)
        return "";
    if (!writer->shape && at == &writer->whole && !value_has_vector_subscript(value))
        writer->shape = value;
    const char *name = expr_text(array->syntax);
    GString *text = g_string_new(name);
    for (int dimension = 0, axis = 0; dimension < array->rank; dimension++) {
        const Subscript *subscript = array == value ? NULL : &value->subscripts.items[dimension];
        g_string_append(text, dimension ? ", " : "(");
        g_string_append(
            text, subscript && subscript->kind == SUBSCRIPT_SCALAR
                      ? scalar(writer, subscript->index)
                      : subscript_text(writer, name, dimension, subscript, at->along[axis++]));
    }
    return text_finish(g_string_append_c(text, ')'));
}

// ---- Operations ----

// The operand that starts first at or after `offset`, or NULL.
static Value *next_operand(const Value *value, int offset)
{
    Value *next = NULL;
    VEC_EACH (operand, value->operands)
        if (*operand && (*operand)->syntax && (*operand)->syntax->span.begin >= offset &&
            (!next || (*operand)->syntax->span.begin < next->syntax->span.begin))
            next = *operand;
    return next;
}

// The operation as written, on the elements of its operands.
static const char *operation_text(ElementWriter *writer, const Value *value, const Position *at)
{
    const char *source = value->syntax->source->text;
    GString *text = g_string_new(NULL);
    int done = value->syntax->span.begin;
    for (Value *next; (next = next_operand(value, done)); done = next->syntax->span.end) {
        g_string_append_len(text, source + done, next->syntax->span.begin - done);
        g_string_append(text, element(writer, next, at));
    }
    return text_finish(g_string_append_len(text, source + done, value->syntax->span.end - done));
}

static bool is_elemental(const Value *value)
{
    if (value->kind == VALUE_INTRINSIC)
        return intrinsic_row(value->intrinsic)->class == CLASS_ELEMENTAL;
    if (value->kind == VALUE_CALL)
        return value->symbol && symbol_is_elemental(value->symbol) && !value->base;
    return value->kind >= VALUE_PARENTHESES && value->kind <= VALUE_BINARY;
}

// ---- Transformations ----

// The axis that the call's `dim` names, from 0.
static int axis_of(ElementWriter *writer, const Value *call, int rank)
{
    const Value *given = value_argument(call, "dim");
    int64_t dim = 1;
    writer->failed |= (given && !value_integer(given, &dim)) || dim < 1 || dim > rank;
    return writer->failed ? 0 : (int)dim - 1;
}

// `sum(a, dim)` is the whole sum of one line of `a`.
static const char *reduced_element(ElementWriter *writer, const Value *call, const Position *at)
{
    Value *array = call->operands.items[0], *mask = mask_of(call);
    const int axis = axis_of(writer, call, array->rank);
    Position line = {0};
    for (int k = 0; k < call->rank; k++)
        line.along[k + (k >= axis)] = at->along[k];
    writer->failed |= call->intrinsic == INTRINSIC_COUNT && value_argument(call, "kind");
    return text_format("%s(%s%s%s)", intrinsic_row(call->intrinsic)->name,
                       element(writer, array, &line), mask ? ", mask=" : "",
                       mask ? element(writer, mask, &line) : "");
}

static const char *spread_element(ElementWriter *writer, const Value *call, const Position *at)
{
    Position source = {0};
    const int axis = axis_of(writer, call, call->rank);
    for (int k = 0; k < call->rank - 1; k++)
        source.along[k] = at->along[k + (k >= axis)];
    return text_format("(%s)", element(writer, call->operands.items[0], &source));
}

static const char *shifted_element(ElementWriter *writer, const Value *call, const Position *at)
{
    Value *array = call->operands.items[0], *shift = call->operands.items[1];
    const int axis = axis_of(writer, call, call->rank);
    Position source = *at;
    writer->failed |= shift->rank || !value_is_designator(array) || !array->syntax;
    if (writer->failed)
        return "";
    source.along[axis] = text_format("modulo(%s + (%s), size(%s, %d, 8))", at->along[axis],
                                     scalar(writer, shift), expr_text(array->syntax), axis + 1);
    return element(writer, array, &source);
}

static const char *product_element(ElementWriter *writer, const Value *call, const Position *at)
{
    Value *left = call->operands.items[0], *right = call->operands.items[1];
    const Position row = {{left->rank == 2 ? at->along[0] : NULL}};
    const Position column = {{NULL, at->along[call->rank - 1]}};
    writer->failed |= call->type.class == TYPE_LOGICAL;
    const char *first = element(writer, left, &row);
    return text_format("sum((%s)*(%s))", first, element(writer, right, &column));
}

static const char *transformed_element(ElementWriter *writer, Value *call, const Position *at)
{
    for (int axis = 0; axis < call->rank; axis++)
        writer->failed |= !at->along[axis];
    if (writer->failed)
        return "";
    if (reduction_called(call))
        return reduced_element(writer, call, at);
    switch (call->kind == VALUE_INTRINSIC ? call->intrinsic : INTRINSIC_NONE) {
    case INTRINSIC_SPREAD:
        return spread_element(writer, call, at);
    case INTRINSIC_CSHIFT:
        return shifted_element(writer, call, at);
    case INTRINSIC_MATMUL:
        return product_element(writer, call, at);
    case INTRINSIC_TRANSPOSE:
        return text_format("(%s)", element(writer, call->operands.items[0],
                                           &(Position){{at->along[1], at->along[0]}}));
    default:
        writer->failed = true;
        return "";
    }
}

// A thread would repeat the whole of an array operation that gives a scalar.
static const char *scalar_text(ElementWriter *writer, Value *value)
{
    for (int i = 0; i < writer->replaced.count; i++)
        if (writer->replaced.items[i] == value)
            return writer->names.items[i];
    if (!value->constant && is_elemental(value))
        return operation_text(writer, value, NULL);
    Accesses accesses = {0};
    collect_reads(&accesses, value);
    writer->failed |= accesses.has_array_operation;
    return expr_text(value->syntax);
}

static const char *element(ElementWriter *writer, Value *value, const Position *at)
{
    writer->failed |= !value->syntax || (value->rank && !at);
    if (writer->failed)
        return "";
    if (!value->rank)
        return scalar_text(writer, value);
    if (value_is_designator(value))
        return designated_element(writer, value, at);
    return is_elemental(value) ? operation_text(writer, value, at)
                               : transformed_element(writer, value, at);
}

const char *element_text(ElementWriter *writer, Value *value)
{
    return element(writer, value, &writer->whole);
}
