// Device data in host expressions. Most reads become calls in place, which work wherever an
// expression may stand. The rest go through a host copy that is made round the statement.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "parser/fortran/walk.h"

enum { MAX_FETCH_RANK = 7, MAX_FETCH_KIND = 8 };

static void read_child(Value *value, void *patcher)
{
    patch_read(patcher, value);
}

static void read_syntax_child(Expr *expr, void *patcher)
{
    patch_read_syntax(patcher, expr);
}

void patch_read_syntax(Patcher *patcher, Expr *expr)
{
    if (expr && expr->info)
        patch_read(patcher, expr->info);
    else if (expr)
        expr_each_child(expr, read_syntax_child, patcher);
}

static bool is_impure_call(const Value *value)
{
    return (value->kind == VALUE_CALL && !symbol_is_pure(value->symbol) &&
            value->symbol->kind == SYMBOL_PROCEDURE) ||
           (value->kind == VALUE_UNKNOWN && value->operands.count > 0);
}

static bool disturbs_allocation(const Value *value)
{
    return may_allocate(value) || value_on_device(value);
}

// Generated code may name a designator several times, but a function must be called only once. It
// may also allocate the designator, and then nothing else must ask for memory.
static void read_subscript(Patcher *patcher, Value *subscript, const Value *designator)
{
    const Frame *frame = patcher->frame;
    patch_read(patcher, subscript);
    if (!subscript || subscript->constant || frame->is_specification || frame->in_implied_do ||
        frame->stages_everything)
        return;
    const bool is_repeated = frame->repeats_operands || on_device(patcher, designator) ||
                             is_declared_managed(designator);
    const bool is_allocated =
        (frame->stmt->kind == STMT_ALLOCATE || frame->stmt->kind == STMT_ASSIGNMENT) &&
        (value_has(designator, ATTR_ALLOCATABLE) || value_has(designator, ATTR_POINTER)) &&
        allocation_space(patcher, designator);
    if (frame->may_change_subscripts || (is_repeated && value_any(subscript, is_impure_call)) ||
        (is_allocated && value_any(subscript, disturbs_allocation)))
        rewrite(patcher, subscript, hoist_value(patcher, subscript));
}

// Reads the subscripts of a designator, down to but not including its part `stop`.
static void read_subscripts(Patcher *patcher, Value *value, const Value *stop)
{
    const Value *designator = value;
    for (; value && value != stop; value = value->base) {
        if (!value_is_designator(value)) {
            patch_read(patcher, value);
            return;
        }
        VEC_EACH (subscript, value->subscripts) {
            read_subscript(patcher, subscript->index, designator);
            read_subscript(patcher, subscript->lower, designator);
            read_subscript(patcher, subscript->upper, designator);
            read_subscript(patcher, subscript->stride, designator);
        }
    }
}

void patch_inquired(Patcher *patcher, Value *value)
{
    if (value && value_has_vector_subscript(value)) // gfortran gathers the elements even so
        patch_read(patcher, value);
    else
        read_subscripts(patcher, value, NULL);
}

void patch_address(Patcher *patcher, Value *value)
{
    if (!value)
        return;
    if (value->kind == VALUE_CALL) {
        patch_call(patcher, value);
        spell_value(patcher, value);
        return;
    }
    read_subscripts(patcher, value, NULL);
    Value *shadow = shadow_of(patcher, value);
    if (shadow)
        redirect_to_overlay(patcher, shadow);
}

// ---- Operands of the runtime ----

// gfortran refuses to pass these to an assumed-type dummy, or passes a C pointer's value as its
// address.
static bool type_needs_view(Type type)
{
    if (type.class == TYPE_DERIVED)
        for (const DerivedType *derived = type.derived; derived; derived = derived->parent)
            if (derived->bindings.count > 0 || derived->has_finalizer || derived->is_partial)
                return true;
    return type.polymorphic || type_is_named(type, "c_ptr") || type_is_named(type, "c_funptr");
}

const char *object_operand(Type type, const char *text)
{
    return type_needs_view(type) ? text_format("cufc_view(%s)", text) : text;
}

bool needs_view(Value *value)
{
    return type_needs_view(value->type) || (is_in_place(value) && array_of_parts(value));
}

const char *first_element(Patcher *patcher, const Value *array)
{
    use_runtime(patcher);
    const Value *whole = array->kind == VALUE_ELEMENT ? array->base : array;
    const char *name = text_of(patcher, whole);
    StringList subscripts = {0};
    for (int axis = 0; axis < whole->rank; axis++) {
        const Subscript *subscript = array == whole ? NULL : &array->subscripts.items[axis];
        const Value *first = !subscript         ? NULL
                             : subscript->index ? subscript->index
                                                : subscript->lower;
        VEC_PUSH(subscripts, first ? text_of(patcher, first)
                                   : text_format("cufc_lbound(%s, %d, 8)", name, axis + 1));
    }
    return text_format("%s(%s)", name, comma_list(subscripts));
}

// `a(1)%x` for `a(:)%x`.
static const char *first_part(Patcher *patcher, const Value *value, const Value *array)
{
    Span tail = {array->syntax->span.end, value->syntax->span.end};
    return text_format("%s%s", first_element(patcher, array),
                       edited_span(patcher->edits, value->syntax->source, tail));
}

const char *substring_view(const Value *substring, const char *whole, const char *part)
{
    return text_format("cufc_substring_view(%s, %s, %d*cufc_len(%s, 8))", whole, part,
                       substring->type.kind, part);
}

const char *operand_text(Patcher *patcher, Value *value)
{
    const char *text = text_of(patcher, value);
    if (!needs_view(value))
        return text;
    if (type_is_named(value->type, "c_ptr") && !value_is_variable(value) && value->rank == 0)
        text = text_format("cufc_same_pointer(%s)", text);
    const Value *array = array_of_parts(value);
    if (!array || type_needs_view(value->type))
        return text_format("cufc_view(%s)", text);
    const char *part = first_part(patcher, value, array);
    if (value->kind == VALUE_SUBSTRING)
        return substring_view(value, text_of(patcher, array), part);
    return text_format("cufc_view(%s, %s)", text_of(patcher, array), part);
}

const char *patch_operand(Patcher *patcher, Value *value)
{
    patch_address(patcher, value);
    return operand_text(patcher, value);
}

const char *copy_call(Patcher *patcher, Type type, bool to_view, const char *to, const char *from)
{
    const char *variant = to_view ? "_to_view" : type.class == TYPE_CHARACTER ? "_text" : "";
    return text_format("call cufc_copy%s(%s, %s, %s)", variant, site(patcher), to, from);
}

static const char *hoist_as(Patcher *patcher, Value *value, Type type)
{
    const char *name = fresh_name(patcher, "value");
    const Value variable = {.type = type, .rank = value->rank};
    Layer copying = follow_copy(patcher, &variable, name, value, false);
    const char *lines = text_format("%s = %s", name, text_of(patcher, value));
    add_layer(patcher,
              text_format("block\n%s\n%s", declare_allocatable_like(patcher, &variable, name),
                          join_lines(copying.opening, join_lines(lines, copying.closing))),
              "end block");
    return name;
}

const char *hoist_variable(Patcher *patcher, Value *value)
{
    return hoist_as(patcher, value, value->type);
}

// gfortran mishandles an associate name for a string or an object that owns memory.
const char *hoist_value(Patcher *patcher, Value *value)
{
    if (value->type.class == TYPE_CHARACTER || value->type.polymorphic ||
        type_has(value->type, HAS_ALLOCATABLE_COMPONENT | HAS_FINALIZER))
        return hoist_variable(patcher, value);
    return hoist(patcher, text_format("(%s)", text_of(patcher, value)));
}

void patch_temporary_object(Patcher *patcher, Value *value)
{
    const Frame *frame = patcher->frame;
    patch_read(patcher, value);
    if (!frame->is_specification && (!frame->in_implied_do || owns_cuda_components(value->type)))
        rewrite(patcher, value, hoist_variable(patcher, value));
}

// ---- Host copies ----

// A construct may write an array under one name and read it under another, so its copies point into
// mirrors, which overlap as the originals do.
static StandIn *make_host_copy(Patcher *patcher, Value *part, const char *original)
{
    const char *name = fresh_name(patcher, "copy");
    const char *operand = operand_text(patcher, part), *opening = NULL, *closing = "end block";
    bool is_text = part->type.class == TYPE_CHARACTER;
    if (patcher->frame->stages_everything && !is_text && !needs_view(part)) {
        const char *lower =
            value_is_whole_array(part) ? text_format(", cufc_lbound(%s, kind=8)", original) : "";
        opening = text_format(
            "block\ntype %s_box\n%s, pointer :: p%s\nend type\ntype(%s_box), target "
            ":: %s\ncall cufc_begin_mirror(%s, %s, %s%s)",
            name, type_text(patcher, patcher->frame->scope, part->type), deferred_shape(part->rank),
            name, name, site(patcher), name, operand, lower);
        closing = text_format("call cufc_end_mirror(%s)\nend block", name);
        name = text_format("%s%%p", name);
    } else {
        const char *shape = is_text && part->type.length == NOT_CONSTANT
                                ? text_format(", mold=%s", original)
                                : bounds_like(part, original);
        const char *lines = text_format("allocate (%s%s)\n%s", name, shape,
                                        copy_call(patcher, part->type, type_needs_view(part->type),
                                                  object_operand(part->type, name), operand));
        if (value_has(part, ATTR_ALLOCATABLE))
            lines = text_format("if (cufc_allocated(%s)) then\n%s\nend if", original, lines);
        opening = text_format("block\n%s\n%s", declare_empty_like(patcher, part, name), lines);
    }
    int layer = add_layer(patcher, opening, closing);
    info_at(part->at, "'%s' is copied to the host for this statement", expr_text(part->syntax));
    VEC_PUSH(patcher->frame->stand_ins, (StandIn){original, name, layer, false});
    return &VEC_LAST(patcher->frame->stand_ins);
}

// Replaces `part`, which the designator `value` starts with, by a host copy.
static void stage(Patcher *patcher, Value *value, Value *part, bool is_written)
{
    read_subscripts(patcher, value, part);
    patch_address(patcher, part);
    const char *original = text_of(patcher, part);
    StandIn *copy = NULL;
    VEC_EACH (known, patcher->frame->stand_ins)
        if (g_ascii_strcasecmp(known->original, original) == 0)
            copy = known;
    if (!copy)
        copy = make_host_copy(patcher, part, original);
    if (is_written && !copy->is_copied_back) {
        Layer *layer = &patcher->frame->layers.items[copy->layer];
        layer->closing =
            join_lines(copy_call(patcher, part->type, needs_view(part), operand_text(patcher, part),
                                 object_operand(part->type, copy->name)),
                       layer->closing);
        copy->is_copied_back = true;
    }
    rewrite(patcher, part, copy->name);
}

void patch_host_copy(Patcher *patcher, Value *variable)
{
    stage(patcher, variable, variable, false);
}

void wait_for_device(Patcher *patcher)
{
    if (!patcher->frame->is_specification)
        add_layer(patcher, text_format("call cufc_wait(%s)", site(patcher)), NULL);
}

void patch_written(Patcher *patcher, Value *value, bool has_settled_subscripts)
{
    if (!value || !value_is_variable(value) || !on_device(patcher, value)) {
        patch_address(patcher, value);
    } else if (!is_out_of_reach(value)) {
        patch_address(patcher, value);
        wait_for_device(patcher);
    } else {
        bool is_exact = has_settled_subscripts && !value_has_vector_subscript(value);
        stage(patcher, value, is_exact ? value : staged_whole(value), true);
    }
}

// ---- Reading in place ----

const char *shadow_arguments(Patcher *patcher, Value *value)
{
    const Value *shadow = root_of(value);
    // Only a declaration sees a managed variable's shadow.
    Storage storage = patcher->is_dual ? STORAGE_DIRECT : storage_of(value_root(value));
    if (storage != STORAGE_DEVICE_STATIC &&
        !(storage == STORAGE_MANAGED_STATIC && patcher->frame->is_specification))
        return "";
    // gfortran 13 fails on a string for this keyword.
    const char *name = expr_text(shadow->syntax);
    return text_format(", shadow=%s, space=%s",
                       shadow->type.class == TYPE_CHARACTER ? text_format("cufc_view(%s)", name)
                                                            : object_operand(shadow->type, name),
                       runtime_space(shadow->space, shadow->type));
}

// For what cufc_fetch has no specific for.
static const char *fetch_as_bytes(Patcher *patcher, Value *value, const char *arguments)
{
    const Value *array = array_of_parts(value);
    const char *mold = array ? first_part(patcher, value, array) : text_of(patcher, value);
    if (value->rank == 0)
        return text_format("cufc_transfer(cufc_fetch_bytes(%s), %s)", arguments, mold);
    const char *like = text_of(patcher, array ? array : value);
    return text_format("cufc_reshape(cufc_transfer(cufc_fetch_bytes(%s), %s, cufc_size(%s, "
                       "kind=8)), cufc_shape(%s, 8))",
                       arguments, mold, like, like);
}

static void fetch(Patcher *patcher, Value *value)
{
    add_use(patcher, "cufc_values");
    const char *arguments = text_format("%s, %s%s", site(patcher), operand_text(patcher, value),
                                        shadow_arguments(patcher, value));
    bool has_specific = value->type.class != TYPE_DERIVED && value->type.kind <= MAX_FETCH_KIND &&
                        value->rank <= MAX_FETCH_RANK && !array_of_parts(value);
    info_at(value->at, "'%s' is copied to the host", expr_text(value->syntax));
    rewrite(patcher, value,
            has_specific ? text_format("cufc_fetch(%s)", arguments)
                         : fetch_as_bytes(patcher, value, arguments));
}

static void read_designator(Patcher *patcher, Value *value)
{
    const Frame *frame = patcher->frame;
    if (patch_boxed_element(patcher, value))
        return;
    bool is_fetched = on_device(patcher, value) && is_out_of_reach(value);
    // gfortran fails on a function whose result has the length of such an array.
    const bool is_deferred_text = is_fetched && value->rank > 0 && !frame->is_specification &&
                                  value->type.class == TYPE_CHARACTER &&
                                  has_deferred_length(staged_whole(value));
    if (is_fetched &&
        (frame->stages_everything || value_has_vector_subscript(value) || is_deferred_text)) {
        stage(patcher, value, staged_whole(value), false);
        return;
    }
    read_subscripts(patcher, value, NULL);
    if (is_fetched ||
        (frame->is_specification && storage_of(value_root(value)) == STORAGE_MANAGED_STATIC))
        fetch(patcher, value);
    else if (on_device(patcher, value))
        wait_for_device(patcher);
}

// Nothing says whether `name(a_d)` is a call or an array element, but only integers are subscripts.
static void read_unknown(Patcher *patcher, Value *value)
{
    bool may_be_call = value->syntax && value->syntax->kind == EXPR_APPLY;
    VEC_EACH (operand, value->operands) {
        if (!*operand)
            continue;
        bool may_be_subscript = (*operand)->type.class == TYPE_INTEGER && (*operand)->rank == 0;
        if (may_be_call && !may_be_subscript)
            patch_actual(patcher, *operand, NULL, NULL);
        else
            patch_read(patcher, *operand);
    }
}

static void read_constructor(Patcher *patcher, Value *value)
{
    for (int i = 0; i < value->operands.count; i++) {
        Value *operand = value->operands.items[i];
        // Default values stand in another statement, perhaps in another file.
        if (!operand ||
            (operand->syntax && operand->syntax->source != patcher->frame->stmt->source))
            continue;
        const Symbol *component = value->type.derived->components.items[i];
        const Frame *frame = patcher->frame;
        bool may_precede = !frame->is_specification && !frame->in_implied_do && !patcher->is_dual;
        if (symbol_has(component, ATTR_POINTER))
            patch_address(patcher, operand);
        else if (may_precede && symbol_has(component, ATTR_ALLOCATABLE) &&
                 value_is_whole_array(operand) && is_out_of_reach(operand))
            patch_host_copy(patcher, operand);
        else
            patch_read(patcher, operand);
        // The layout of the whole does not reach into a polymorphic component, and gfortran 12
        // fails unless the value is polymorphic too.
        if (may_precede && component->type.polymorphic && symbol_has(component, ATTR_ALLOCATABLE) &&
            owns_cuda_components(operand->type) && !operand->type.polymorphic)
            rewrite(patcher, operand, hoist_as(patcher, operand, component->type));
    }
}

static void read_call(Patcher *patcher, Value *call)
{
    patch_call(patcher, call);
    if (on_device(patcher, call) && is_out_of_reach(call))
        fetch(patcher, call);
}

void patch_read(Patcher *patcher, Value *value)
{
    if (value && is_left_on_device(patcher, value)) {
        add_use(patcher, "cufc_values");
        const char *result = offloaded_value(patcher, value);
        rewrite(patcher, value, text_format("cufc_fetch(%s, %s)", site(patcher), result));
    } else if (value && is_offloaded(patcher, value)) {
        rewrite(patcher, value, offloaded_value(patcher, value));
    } else if (value) {
        patch_read_on_host(patcher, value);
    }
}

void patch_read_on_host(Patcher *patcher, Value *value)
{
    if (value_is_designator(value)) {
        read_designator(patcher, value);
        return;
    }
    switch (value->kind) {
    case VALUE_CALL:
        patch_function_reference(patcher, value, read_call);
        break;
    case VALUE_INTRINSIC:
        patch_intrinsic(patcher, value);
        break;
    case VALUE_STRUCTURE:
        read_constructor(patcher, value);
        break;
    case VALUE_UNKNOWN:
        read_unknown(patcher, value);
        break;
    case VALUE_IMPLIED_DO: {
        bool was_inside = patcher->frame->in_implied_do;
        patcher->frame->in_implied_do = true;
        value_each_child(value, read_child, patcher);
        patcher->frame->in_implied_do = was_inside;
        break;
    }
    default:
        if (!patch_short_circuit(patcher, value))
            value_each_child(value, read_child, patcher);
    }
    spell_value(patcher, value);
}
