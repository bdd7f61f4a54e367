// Folds designators and constructors, and applies elemental operations to whole arrays.
#include "sema/fortran/fold/fold.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

int64_t constant_trips(int64_t first, int64_t last, int64_t step)
{
    int64_t span;
    if (step == 0 || __builtin_sub_overflow(last, first, &span) ||
        __builtin_add_overflow(span, step, &span) || span == INT64_MIN)
        return NOT_CONSTANT;
    return MAX(span / step, 0);
}

int64_t triplet_trips(const Subscript *triplet, int64_t *first, int64_t *step)
{
    int64_t last;
    *step = 1;
    if (!value_integer(triplet->lower, first) || !value_integer(triplet->upper, &last) ||
        (triplet->stride && !value_integer(triplet->stride, step)))
        return NOT_CONSTANT;
    return constant_trips(*first, last, *step);
}

const Constant *fold_elementwise(const Value *value, Type result, ElementFolder *element)
{
    int count = value->operands.count;
    const Constant *shape = NULL;
    VEC_EACH (operand, value->operands) {
        const Constant *constant = *operand ? (*operand)->constant : NULL;
        if (*operand && !constant)
            return NULL;
        if (constant && constant->rank > 0 && shape && shape->count != constant->count)
            return NULL;
        if (constant && constant->rank > 0)
            shape = constant;
    }
    Type types[count + 1]; // the spare one lets unary operations look at a second operand
    Scalar scalars[count + 1];
    memset(types, 0, sizeof types);
    memset(scalars, 0, sizeof scalars);
    Operands operands = {value, result, count, types, scalars};
    Constant *folded = constant_new(result, shape ? shape->rank : 0, shape ? shape->extents : NULL);
    for (int64_t i = 0; i < folded->count; i++) {
        for (int k = 0; k < count; k++) {
            const Value *operand = value->operands.items[k];
            types[k] = operand ? operand->constant->type : type_make(TYPE_NONE, 0);
            if (operand)
                scalars[k] = operand->constant->elements[operand->constant->rank ? i : 0];
        }
        if (!element(&operands, &folded->elements[i]))
            return NULL;
    }
    return folded;
}

// ---- Designators ----

// The subscripts that one dimension of a section takes.
typedef struct {
    const Constant *list; // of a scalar or vector subscript
    int64_t first, step, count;
} Selection;

static bool read_selection(const Subscript *subscript, int64_t lower, int64_t extent,
                           Selection *selection)
{
    if (subscript->kind != SUBSCRIPT_TRIPLET) {
        const Constant *list = subscript->index->constant;
        *selection = (Selection){.list = list, .count = list ? list->count : 0};
        return list && list->type.class == TYPE_INTEGER;
    }
    int64_t last = lower + extent - 1;
    *selection = (Selection){.first = lower, .step = 1};
    if ((subscript->lower && !value_integer(subscript->lower, &selection->first)) ||
        (subscript->upper && !value_integer(subscript->upper, &last)) ||
        (subscript->stride && !value_integer(subscript->stride, &selection->step)))
        return false;
    selection->count = constant_trips(selection->first, last, selection->step);
    return selection->count >= 0 && selection->count <= extent;
}

const Constant *selected_positions(const Value *element)
{
    const Value *array = element->base;
    Selection selections[MAX_RANK];
    int64_t lower[MAX_RANK], extents[MAX_RANK];
    int rank = 0;
    for (int d = 0; d < array->rank; d++) {
        const Subscript *subscript = &element->subscripts.items[d];
        if (array->extents[d] < 0 || !value_lower_bound(array, d, &lower[d]) ||
            !read_selection(subscript, lower[d], array->extents[d], &selections[d]))
            return NULL;
        if (subscript->kind != SUBSCRIPT_SCALAR)
            extents[rank++] = selections[d].count;
    }
    int64_t size = extents_size(rank, extents);
    if (size < 0 || size > CONSTANT_LIMIT)
        return NULL;
    Constant *positions = constant_new(type_make(TYPE_INTEGER, 8), rank, extents);
    for (int64_t i = 0; i < positions->count; i++) {
        int64_t rest = i, stride = 1;
        for (int d = 0; d < array->rank; d++) {
            const Selection *along = &selections[d];
            int64_t k = rest % along->count;
            int64_t index =
                along->list ? along->list->elements[k].integer : along->first + k * along->step;
            if (index < lower[d] || index - lower[d] >= array->extents[d])
                return NULL;
            positions->elements[i].integer += (index - lower[d]) * stride;
            rest /= along->count;
            stride *= array->extents[d];
        }
    }
    return positions;
}

// The element at `position` of one component of each structure in an array.
static const Constant *gather_component(const Constant *structures, const Symbol *component,
                                        int64_t position, Type type)
{
    Constant *gathered = constant_new(type, structures->rank, structures->extents);
    for (int64_t i = 0; i < structures->count; i++) {
        const Constant *held = structures->elements[i].components[component->index];
        if (!held)
            return NULL;
        gathered->elements[i] = held->elements[position];
    }
    return gathered;
}

static const Constant *fold_element(const Value *element)
{
    const Constant *parents = element->base->base ? element->base->base->constant : NULL;
    if (parents && parents->rank > 0) { // `a%b(2)`, where `a` is an array
        const Constant *position = selected_positions(element);
        if (!position || position->rank != 0)
            return NULL;
        return gather_component(parents, element->base->symbol, position->elements[0].integer,
                                element->type);
    }
    const Constant *array = element->base->constant;
    const Constant *positions = array ? selected_positions(element) : NULL;
    if (!positions)
        return NULL;
    Constant *section = constant_new(array->type, positions->rank, positions->extents);
    for (int64_t i = 0; i < section->count; i++)
        section->elements[i] = array->elements[positions->elements[i].integer];
    return section;
}

static const Constant *fold_substring(const Value *substring)
{
    const Constant *string = substring->base->constant;
    Selection range;
    if (!string || !read_selection(&substring->subscripts.items[0], 1, string->type.length, &range))
        return NULL;
    if (range.count == 0)
        range.first = 1;
    if (range.first < 1 || range.first - 1 > string->type.length - range.count)
        return NULL;
    Constant *part = constant_new(type_character(range.count), string->rank, string->extents);
    for (int64_t i = 0; i < part->count; i++)
        part->elements[i].text = text_copy(string->elements[i].text + range.first - 1, range.count);
    return part;
}

static const Constant *fold_component(const Value *value)
{
    const Constant *base = value->base->constant;
    if (!base || (base->rank > 0 && value->symbol->rank > 0))
        return NULL;
    return base->rank == 0 ? base->elements[0].components[value->symbol->index]
                           : gather_component(base, value->symbol, 0, value->type);
}

static const Constant *fold_complex_part(const Value *value)
{
    const Constant *base = value->base->constant;
    if (!base)
        return NULL;
    Constant *part = constant_new(value->type, base->rank, base->extents);
    for (int64_t i = 0; i < base->count; i++)
        part->elements[i].real =
            value->is_imaginary ? base->elements[i].imaginary : base->elements[i].real;
    return part;
}

// ---- Implied dos ----

// Gives a value the constant that it has on this trip, and lists it for forgetting afterwards.
static void evaluate(Value *value, void *evaluated)
{
    if (value->constant || value->kind == VALUE_IMPLIED_DO)
        return;
    value_each_child(value, evaluate, evaluated);
    value->constant = fold_value(value, CONSTANT_LIMIT);
    if (value->constant)
        g_ptr_array_add(evaluated, value);
}

static void forget(GPtrArray *evaluated)
{
    for (guint i = 0; i < evaluated->len; i++)
        ((Value *)evaluated->pdata[i])->constant = NULL;
    g_ptr_array_set_size(evaluated, 0);
}

bool each_implied_item(Value *implied_do, ItemVisitor *visit, void *context)
{
    Symbol *index = implied_do->symbol;
    if (!index || !index->is_index || index->type.class != TYPE_INTEGER)
        return false;
    g_autoptr(GPtrArray) evaluated = g_ptr_array_new();
    int64_t first, step;
    value_each_child(&(Value){.subscripts = implied_do->subscripts}, evaluate, evaluated);
    int64_t trips = triplet_trips(&implied_do->subscripts.items[0], &first, &step);
    forget(evaluated);
    bool going = trips >= 0 && trips <= CONSTANT_LIMIT;
    for (int64_t trip = 0; going && trip < trips; trip++) {
        index->constant = constant_integer(first + trip * step, index->type.kind);
        for (int i = 0; going && i < implied_do->operands.count; i++) {
            evaluate(implied_do->operands.items[i], evaluated);
            going = visit(implied_do->operands.items[i], context);
            forget(evaluated);
        }
    }
    index->constant = NULL;
    return going;
}

// ---- Constructors ----

typedef struct {
    Type type;
    GArray *elements;
    int64_t steps_left; // bounds the time as well as the size
} Gathering;

static bool gather_item(Value *item, void *context)
{
    Gathering *gathering = context;
    if (item->kind == VALUE_IMPLIED_DO)
        return gathering->steps_left-- > 0 && each_implied_item(item, gather_item, context);
    const Constant *constant = item->constant;
    if (!constant)
        return false;
    gathering->steps_left -= MAX(constant->count, 1);
    if (gathering->type.length == NOT_CONSTANT)
        gathering->type.length = constant->type.length;
    for (int64_t i = 0; i < constant->count && gathering->steps_left >= 0; i++) {
        Scalar scalar;
        if (!scalar_convert(constant->elements[i], constant->type, gathering->type, &scalar))
            return false;
        g_array_append_val(gathering->elements, scalar);
    }
    return gathering->steps_left >= 0;
}

static const Constant *fold_array(const Value *array, int64_t limit)
{
    limit += array->operands.count; // what is written out costs nothing more
    const TypeSpec *spec = array->syntax ? array->syntax->array.type : NULL;
    if (value_size(array) > limit || (spec && array->type.length == NOT_CONSTANT))
        return NULL;
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(Scalar));
    Gathering gathering = {array->type, elements, 2 * limit};
    VEC_EACH (item, array->operands)
        if (!gather_item(*item, &gathering))
            return NULL;
    if (gathering.type.length == NOT_CONSTANT)
        return NULL;
    Constant *constant = constant_new(gathering.type, 1, &(int64_t){elements->len});
    if (elements->len)
        memcpy(constant->elements, elements->data, sizeof(Scalar) * elements->len);
    return constant;
}

static const Constant *fold_structure(const Value *structure)
{
    const SymbolList *declared = &structure->type.derived->components;
    const Constant **components = NEW_ARRAY(const Constant *, declared->count + 1);
    for (int i = 0; i < declared->count; i++) {
        const Symbol *component = declared->items[i];
        const Value *operand = structure->operands.items[i];
        if (!operand || operand->intrinsic == INTRINSIC_NULL)
            continue;
        if (symbol_is_indirect(component))
            return NULL;
        components[i] = constant_conform(constant_convert(operand->constant, component->type),
                                         component->rank, component->extents);
        if (!components[i])
            return NULL;
    }
    return constant_scalar(structure->type, (Scalar){.components = components});
}

const Constant *fold_value(const Value *value, int64_t limit)
{
    if (!type_is_known(value->type))
        return NULL;
    IntrinsicClass class = intrinsic_row(value->intrinsic)->class;
    switch (value->kind) {
    case VALUE_SYMBOL:
        return value->symbol->is_index ? value->symbol->constant : NULL;
    case VALUE_COMPONENT:
        return fold_component(value);
    case VALUE_ELEMENT:
        return fold_element(value);
    case VALUE_SUBSTRING:
        return fold_substring(value);
    case VALUE_PART:
        return fold_complex_part(value);
    case VALUE_PARENTHESES:
        return value->operands.items[0]->constant;
    case VALUE_UNARY:
    case VALUE_BINARY:
        return fold_operator(value, limit == CONSTANT_LIMIT);
    case VALUE_INTRINSIC:
        if (class == CLASS_ELEMENTAL)
            return fold_elemental(value);
        if (class == CLASS_INQUIRY)
            return fold_inquiry(value);
        return class == CLASS_TRANSFORM ? fold_transformation(value, limit) : NULL;
    case VALUE_ARRAY:
        return fold_array(value, limit);
    case VALUE_STRUCTURE:
        return fold_structure(value);
    default:
        return NULL;
    }
}
