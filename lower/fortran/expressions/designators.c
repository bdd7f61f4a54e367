// Elements, sections, components and substrings.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"

// One subscript of a section: a scalar, a triplet (with a step) or a vector.
typedef struct {
    IrExpr *first, *step;
    Operand *vector;
} Selector;

typedef struct {
    Operand *parent;
    Selector selectors[MAX_RANK];
} Section;

// The same part of a scalar, or of each element of an array: `a(:)%x(2)`.
typedef struct {
    Operand *parent;
    const Symbol *component; // NULL for a substring or a complex part
    IrExpr *subscripts[MAX_RANK];
    IrExpr *first, *length; // of a substring
    bool is_imaginary;
} Part;

static Operand *designate(Routine *r, const Value *value, bool is_lasting);

// The subscripts of an array last through a loop that may assign what they were read from.
static IrExpr *subscript_value(Routine *r, const Value *value, bool is_lasting)
{
    IrExpr *subscript = lower_index(r, value, 1);
    return is_lasting ? hold(r, subscript) : subscript;
}

Operand *component_operand(Routine *r, IrExpr *object, const Symbol *component)
{
    IrExpr *field = select_field(r, object, component);
    if (symbol_is_indirect(component))
        return holder_operand(component, field);
    if (component->rank > 0) {
        Operand *array =
            packed_operand(component->type, field, component->rank, declared_bounds(r, component));
        array->name = component->name;
        return array;
    }
    Operand *scalar = scalar_operand(component->type, field);
    scalar->is_stored = is_lvalue(field);
    return scalar;
}

static IrExpr *checked_element(Routine *r, const Operand *array, IrExpr *const *subscripts)
{
    if (!r->lowering->checks_bounds || !array->name)
        return array->element(r, array, subscripts);
    IrExpr *site = text_literal(text_format("%s:%d", r->at.file, r->at.line)), *checked[MAX_RANK];
    for (int k = 0; k < array->rank; k++) {
        const IrDimension *axis = &array->axes[k];
        checked[k] = header_call("checked_between", long_type(),
                                 IR_LIST(subscripts[k], axis->lower,
                                         axis->extent ? extent_of(array, k) : number(-1), number(k),
                                         text_literal(array->name), site));
    }
    return array->element(r, array, checked);
}

static Operand *element_of(Routine *r, const Operand *array, IrExpr *const *subscripts)
{
    Operand *element = scalar_operand(array->type, checked_element(r, array, subscripts));
    element->length = array->length;
    element->is_stored = array->is_stored;
    element->view = array->view;
    element->step = array->axes[0].stride;
    element->is_contiguous = array->is_contiguous;
    return element;
}

static Operand *part_of_scalar(Routine *r, const Part *part, Operand *whole)
{
    if (part->length)
        return substring_of(r, whole, part->first, part->length);
    if (!part->component) {
        Operand *half = scalar_operand(type_make(TYPE_REAL, whole->type.kind),
                                       complex_part(whole->scalar, part->is_imaginary));
        half->is_stored = whole->is_stored;
        return half;
    }
    Operand *component = component_operand(r, whole->scalar, part->component);
    return part->subscripts[0] ? element_of(r, component, part->subscripts) : component;
}

static IrExpr *part_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Part *part = array->data;
    return part_of_scalar(r, part, operand_at(r, part->parent, position))->scalar;
}

static Operand *select_part(Routine *r, const Part *part, Type type)
{
    Operand *parent = part->parent;
    if (parent->rank == 0)
        return part_of_scalar(r, part, parent);
    Operand *array = array_like(type, parent, part_element, part);
    array->is_stored = parent->is_stored;
    array->length = part->length ? part->length : array->length;
    if (!parent->base || part->length)
        return array;

    Operand *first =
        part_of_scalar(r, part, scalar_operand(parent->type, ir_dereference(parent->base)));
    int64_t whole_bytes = parent->base->type->element->bytes, bytes = first->scalar->type->bytes;
    if (bytes == 0 || whole_bytes % bytes != 0)
        return array;
    array->base = ir_address(first->scalar);
    array->is_sequence = parent->is_sequence;
    for (int k = 0; k < array->rank; k++)
        array->axes[k].stride = times(parent->axes[k].stride, number(whole_bytes / bytes));
    return array;
}

Operand *as_ancestor(Routine *r, Operand *object, Type type)
{
    while (type.class == TYPE_DERIVED && object->type.class == TYPE_DERIVED &&
           !type_equal(object->type, type) && type_extends(object->type.derived, type.derived)) {
        Part *part = arena_alloc_passing(sizeof(Part));
        *part = (Part){.parent = object, .component = object->type.derived->components.items[0]};
        object = select_part(r, part, part->component->type);
    }
    return object;
}

static Operand *lower_part(Routine *r, const Value *value, bool is_lasting)
{
    Part *part = arena_alloc_passing(sizeof(Part));
    const Value *named = value->kind == VALUE_ELEMENT ? value->base : value;
    part->parent = designate(r, named->base, is_lasting);
    part->component = named->kind == VALUE_COMPONENT ? named->symbol : NULL;
    part->is_imaginary = value->is_imaginary;
    if (value->kind == VALUE_SUBSTRING) {
        const Subscript *range = &value->subscripts.items[0];
        part->first = subscript_value(r, range->lower, is_lasting);
        IrExpr *last =
            range->upper ? subscript_value(r, range->upper, is_lasting) : part->parent->length;
        part->length = at_least_zero(trip_count(part->first, last, number(1)));
    }
    for (int k = 0; value->kind == VALUE_ELEMENT && k < value->subscripts.count; k++)
        part->subscripts[k] = subscript_value(r, value->subscripts.items[k].index, true);
    return select_part(r, part, value->type);
}

static IrExpr *section_element(Routine *r, const Operand *array, IrExpr *const *position)
{
    const Section *section = array->data;
    IrExpr *subscripts[MAX_RANK];
    for (int k = 0; k < section->parent->rank; k++) {
        const Selector *selector = &section->selectors[k];
        if (selector->vector)
            subscripts[k] = once(r, element_at(r, selector->vector, position++));
        else if (selector->step)
            subscripts[k] =
                plus(times(minus(*position++, number(1)), selector->step), selector->first);
        else
            subscripts[k] = selector->first;
    }
    return checked_element(r, section->parent, subscripts);
}

// Returns the extent.
static IrExpr *select_triplet(Routine *r, Section *section, int axis, const Subscript *triplet)
{
    const Operand *parent = section->parent;
    IrExpr *first = triplet->lower ? lower_index(r, triplet->lower, 1) : parent->axes[axis].lower;
    IrExpr *last = triplet->upper ? lower_index(r, triplet->upper, 1) : upper_of(parent, axis);
    IrExpr *step = lower_index(r, triplet->stride, 1);
    IrExpr *extent = hold(r, trip_count(first, last, step));
    first = hold(r, first);
    section->selectors[axis] = (Selector){.first = first, .step = hold(r, step)};
    return extent;
}

// Whether the section's elements follow one another: it takes whole axes, then part of one.
static bool keeps_sequence(const Operand *array)
{
    const Section *section = array->data;
    const Operand *parent = section->parent;
    int axis = 0;
    while (!section->selectors[axis].step)
        axis++;
    for (int k = 0; k < array->rank; k++, axis++) {
        const Selector *selector = &section->selectors[axis];
        bool is_last = k == array->rank - 1;
        if (!is_literal(selector->step, 1))
            return false;
        const IrVariable *view = parent->view;
        IrExpr *extent = array->axes[k].extent, *whole = parent->axes[axis].extent;
        bool is_whole = !is_last && is_literal(minus(extent, whole), 0);
        if (!is_last && !is_whole && view && parent->base->kind == IR_BASE)
            is_whole = is_literal(minus(extent, view->dimensions[axis].extent), 0);
        if (!is_last && !is_whole)
            return false;
    }
    return parent->is_sequence;
}

static void locate_section(Routine *r, Operand *array)
{
    const Section *section = array->data;
    const Operand *parent = section->parent;
    IrExpr *corner[MAX_RANK];
    int64_t fixed_axes = 0;
    for (int k = 0, axis = 0; k < parent->rank; k++) {
        const Selector *selector = &section->selectors[k];
        corner[k] = selector->first;
        fixed_axes |= (int64_t)!selector->step << k;
        if (selector->step)
            array->axes[axis++].stride = times(parent->axes[k].stride, selector->step);
    }
    array->base = ir_address(parent->element(r, parent, corner));
    if (array->base->kind == IR_ADDRESS && parent->base->kind == IR_BASE)
        array->base->integer = fixed_axes;
    array->view = parent->view;
    bool follows_on = keeps_sequence(array);
    array->is_sequence = follows_on || array->rank == 1;
    array->is_contiguous = follows_on && parent->is_contiguous && section->selectors[0].step;
}

static Operand *lower_section(Routine *r, const Value *value, Operand *parent)
{
    Section *section = arena_alloc_passing(sizeof(Section));
    section->parent = parent;
    Operand *array = array_operand(parent->type, value->rank, section_element, section);
    array->length = parent->length;
    array->is_stored = parent->is_stored;
    bool is_regular = parent->base != NULL;
    for (int k = 0, axis = 0; k < parent->rank; k++) {
        const Subscript *subscript = &value->subscripts.items[k];
        if (subscript->kind == SUBSCRIPT_SCALAR) {
            section->selectors[k].first = subscript_value(r, subscript->index, true);
        } else if (subscript->kind == SUBSCRIPT_TRIPLET) {
            array->axes[axis++].extent = select_triplet(r, section, k, subscript);
        } else {
            Operand *vector = lower_value(r, subscript->index);
            section->selectors[k].vector = r->is_freezing ? copied(r, vector) : vector;
            array->axes[axis++].extent = vector->axes[0].extent;
            is_regular = false;
        }
    }
    if (is_regular)
        locate_section(r, array);
    return array;
}

static Operand *designate(Routine *r, const Value *value, bool is_lasting)
{
    if (!value_is_designator(value))
        return lower_value(r, value);
    Operand *captured = captured_operand(r, value);
    if (captured)
        return captured;
    if (value->kind == VALUE_SYMBOL)
        return variable_operand(r, value->symbol);
    const Value *base = value->base;
    if (value->kind != VALUE_ELEMENT || (base->kind == VALUE_COMPONENT && base->base->rank > 0))
        return lower_part(r, value, is_lasting);
    Operand *parent = designate(r, base, is_lasting);
    if (value->rank > 0)
        return lower_section(r, value, parent);
    IrExpr *subscripts[MAX_RANK];
    for (int k = 0; k < parent->rank; k++)
        subscripts[k] = subscript_value(r, value->subscripts.items[k].index, is_lasting);
    return element_of(r, parent, subscripts);
}

Operand *lower_designator(Routine *r, const Value *value)
{
    return designate(r, value, value->rank > 0 || r->is_freezing);
}
