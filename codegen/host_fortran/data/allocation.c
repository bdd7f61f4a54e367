// The runtime redirects only the next allocation, so an allocate statement is split into one for
// each object, and anything in it that might allocate is evaluated first.
#include "codegen/host_fortran/data/data.h"

#include "codegen/host_fortran/statements/statements.h"

#include <string.h>

typedef struct {
    const char *type;    // "real(8) :: " or ""
    const char *options; // stat= and errmsg=, after a comma
    const char *stat, *pinned, *alignment;
    Value *model; // of source= or mold=
    const char *model_text, *model_operand;
    bool is_source;
} Request;

// The object's name, for messages: what stands before its bounds, after any type.
static const char *name_in(const char *what)
{
    const char *name = strstr(what, ":: ") ? strstr(what, ":: ") + 3 : what;
    return text_format("%.*s", (int)strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_%"),
                       name);
}

static const char *bracket(Patcher *patcher, const char *space, const char *what, Location at,
                           const Request *request)
{
    const char *statement = text_format("allocate (%s)", what);
    if (!space && request->alignment) {
        use_runtime(patcher);
        return text_format("call cufc_begin_aligned(%s)\n%s\ncall cufc_end_allocate()",
                           request->alignment, statement);
    }
    if (!space)
        return statement;
    return text_format("call cufc_begin_allocate(%s, %s, %s, '%s')\n%s\ncall cufc_end_allocate(%s)",
                       site_at(patcher, at), space, logical_text(request->stat), name_in(what),
                       statement,
                       request->pinned && text_equal(space, "cufc_pinned") ? request->pinned : "");
}

const char *allocate_in(Patcher *patcher, const char *space, const char *what, Location at)
{
    return bracket(patcher, space, what, at, &(Request){0});
}

const char *allocation_space(const Patcher *patcher, const Value *object)
{
    bool is_plain_text = object->type.class == TYPE_CHARACTER && object->space == SPACE_MANAGED &&
                         !is_declared_managed(object);
    if (patcher->is_dual || is_plain_text)
        return NULL;
    bool is_scalar_component =
        object->kind == VALUE_COMPONENT && object->rank == 0 &&
        value_has(object, ATTR_ALLOCATABLE) &&
        (object->symbol->space == SPACE_DEVICE || is_declared_managed(object));
    const char *space = runtime_space(object->space, object->type);
    const bool holds_descriptors =
        text_equal(space, "cufc_managed") &&
        type_has(object->type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT);
    return is_scalar_component ? "cufc_scalar_component"
           : holds_descriptors ? "cufc_managed_apart"
                               : space;
}

bool shares_components(const Patcher *patcher, const Value *target, const Value *source)
{
    return owns_cuda_components(target->type) && is_in_place(source) &&
           on_device(patcher, target) != on_device(patcher, source);
}

const char *sharing_call(Patcher *patcher, const char *to, const char *from)
{
    return text_format("call cufc_share_components(%s, %s, %s)", site(patcher), to, from);
}

// ---- The allocate statement ----

static bool has_bounds(const Expr *object)
{
    return object->kind == EXPR_APPLY;
}

static Expr *variable_of(Expr *object)
{
    return has_bounds(object) ? object->apply.base : object;
}

bool may_allocate(const Value *value)
{
    bool is_inquiry =
        value->kind == VALUE_INTRINSIC && intrinsic_row(value->intrinsic)->class == CLASS_INQUIRY;
    return value->kind == VALUE_CALL || value->kind == VALUE_UNKNOWN ||
           (value->kind == VALUE_INTRINSIC && !is_inquiry) ||
           (value->rank != 0 && !value_is_designator(value));
}

const char *early_bound(Patcher *patcher, EarlyBounds *early, Value *bound)
{
    if (bound->constant || !value_any(bound, may_allocate))
        return text_of(patcher, bound);
    const char *name = fresh_name(patcher, "bound");
    VEC_PUSH(early->associations, text_format("%s => (%s)", name, text_of(patcher, bound)));
    return name;
}

const char *with_early_bounds(const EarlyBounds *early, const char *lines)
{
    if (early->associations.count == 0)
        return lines;
    return text_format("associate (%s)\n%s\nend associate", comma_list(early->associations), lines);
}

// `early` is NULL for an object in ordinary memory.
static void patch_bound(Patcher *patcher, Expr *bound, EarlyBounds *early)
{
    if (bound && bound->kind == EXPR_RANGE) {
        patch_bound(patcher, bound->range.lower, early);
        patch_bound(patcher, bound->range.upper, early);
    } else if (bound && bound->info) {
        patch_read(patcher, bound->info);
        if (early)
            rewrite(patcher, bound->info, early_bound(patcher, early, bound->info));
    }
}

// Whether gfortran must be kept from copying the source into the object.
static bool needs_transfer(const Patcher *patcher, const Value *object, const Request *request)
{
    if (!request->is_source || !request->model)
        return false;
    if (type_needs_host_access(object->type))
        return shares_components(patcher, object, request->model) && !object->type.polymorphic;
    return on_device(patcher, object) ||
           (on_device(patcher, request->model) && is_in_place(request->model));
}

static const char *allocate_and_transfer(Patcher *patcher, Expr *object, const Request *request)
{
    const Value *value = object->info;
    const char *what = edited_expr(patcher->edits, object);
    if (value->type.class == TYPE_CHARACTER)
        what = text_format("%s, mold=%s", what, request->model_text);
    else if (!has_bounds(object))
        what = text_format("%s%s", what, bounds_like(request->model, request->model_text));
    const char *target = edited_expr(patcher->edits, variable_of(object));
    const char *to = object_operand(value->type, target);
    const char *copy =
        owns_cuda_components(value->type)
            ? sharing_call(patcher, target, request->model_text)
            : copy_call(patcher, value->type, to != target, to, request->model_operand);
    return join_lines(bracket(patcher, allocation_space(patcher, value),
                              text_format("%s%s", what, request->options), value->at, request),
                      request->stat ? text_format("if (%s == 0) %s", request->stat, copy) : copy);
}

// nvfortran converts a source of another numeric type.
static bool needs_conversion(const Value *object, const Value *model)
{
    return object && model && needs_numeric_conversion(object->type, model->type);
}

static const char *allocate_object(Patcher *patcher, Expr *object, const Request *request)
{
    const Value *value = object->info;
    if (value && needs_transfer(patcher, value, request))
        return allocate_and_transfer(patcher, object, request);
    bool converts = needs_conversion(value, request->model);
    const char *model = "", *bounds = "";
    if (request->model)
        model = text_format(", %s=%s", request->is_source ? "source" : "mold",
                            converts ? converted(patcher, request->model_text, value->type)
                                     : request->model_text);
    if (converts && !has_bounds(object)) {
        use_runtime(patcher);
        bounds = bounds_like(request->model, request->model_text);
        model = request->is_source ? model : "";
    }
    const char *what = text_format("%s%s%s%s%s", request->type, edited_expr(patcher->edits, object),
                                   bounds, model, request->options);
    return bracket(patcher, value ? allocation_space(patcher, value) : NULL, what,
                   expr_location(object), request);
}

static void patch_model(Patcher *patcher, Request *request, bool is_shared, bool is_polymorphic)
{
    Value *model = request->model;
    if (!request->is_source)
        patch_inquired(patcher, model);
    else if (is_in_place(model) && is_out_of_reach(model) && is_polymorphic)
        patch_host_copy(patcher, model);
    else if (is_in_place(model))
        patch_address(patcher, model);
    else
        patch_read(patcher, model);
    // gfortran would release a result while the copy still shares its recursive components.
    if (request->is_source && model->kind == VALUE_CALL && !model->type.polymorphic &&
        type_has(model->type, HAS_RECURSIVE_COMPONENT))
        rewrite(patcher, model, hoist_variable(patcher, model));

    request->model_text = text_of(patcher, model);
    request->model_operand = operand_text(patcher, model);
    if (is_shared && !is_in_place(model) && !(model->constant && model->rank == 0)) {
        request->model_text = hoist_value(patcher, model);
        request->model_operand = object_operand(model->type, request->model_text);
    }
    if (request->is_source && on_device(patcher, model) && type_needs_host_access(model->type))
        wait_for_device(patcher);
}

static bool is_model(const Argument *option)
{
    return text_equal(option->keyword, "source") || text_equal(option->keyword, "mold");
}

static Request patch_options(Patcher *patcher, const Stmt *stmt, bool is_split)
{
    Request request = {.type = "", .options = ""};
    const Value *first = stmt->allocation.objects.items[0]->info;
    bool is_one_host_object = stmt->allocation.objects.count == 1 && first &&
                              !allocation_space(patcher, first) &&
                              first->type.class == TYPE_DERIVED;
    const TypeSpec *type = stmt->allocation.type;
    if (type)
        request.type = text_format("%s :: ", edited_span(patcher->edits, stmt->source, type->span));
    VEC_EACH (option, stmt->allocation.options) {
        const char *keyword = option->keyword;
        if (is_model(option)) {
            request.model = option->value->info;
            request.is_source = text_equal(keyword, "source");
            patch_model(patcher, &request, is_split && !is_one_host_object,
                        first && first->type.polymorphic);
        } else if (text_equal(keyword, "align")) {
            patch_read(patcher, option->value->info);
            request.alignment = edited_expr(patcher->edits, option->value);
        } else if (!text_equal(keyword, "stream")) {
            patch_written(patcher, option->value->info, true);
            const char *text = edited_expr(patcher->edits, option->value);
            if (text_equal(keyword, "pinned"))
                request.pinned = text;
            else
                request.options = text_format("%s, %s=%s", request.options, keyword, text);
            if (text_equal(keyword, "stat"))
                request.stat = text;
        }
    }
    return request;
}

static bool needs_splitting(const Patcher *patcher, const Stmt *stmt)
{
    VEC_EACH (object, stmt->allocation.objects)
        if ((*object)->info && allocation_space(patcher, (*object)->info))
            return true;
    VEC_EACH (option, stmt->allocation.options) {
        const Value *value = option->value->info;
        if (text_equal(option->keyword, "pinned") || text_equal(option->keyword, "stream") ||
            text_equal(option->keyword, "align"))
            return true;
        if (text_equal(option->keyword, "source") && on_device(patcher, value))
            return true;
        VEC_EACH (object, stmt->allocation.objects)
            if (is_model(option) && needs_conversion((*object)->info, value))
                return true;
    }
    return false;
}

void patch_allocate(Patcher *patcher, Stmt *stmt)
{
    bool is_split = needs_splitting(patcher, stmt);
    patcher->frame->repeats_operands = is_split;
    Request request = patch_options(patcher, stmt, is_split);
    const char *lines = request.pinned ? text_format("%s = .false.", request.pinned) : NULL;
    VEC_EACH (object, stmt->allocation.objects) {
        EarlyBounds early = {0};
        Value *value = (*object)->info;
        bool is_bracketed = request.alignment || (value && allocation_space(patcher, value));
        patch_inquired(patcher, value);
        if (has_bounds(*object))
            VEC_EACH (bound, (*object)->apply.arguments)
                patch_bound(patcher, bound->value, is_bracketed ? &early : NULL);
        if (value && request.is_source && !needs_transfer(patcher, value, &request)) {
            Layer copying =
                follow_copy(patcher, value, edited_expr(patcher->edits, variable_of(*object)),
                            request.model, true);
            add_layer(patcher, copying.opening, copying.closing);
        }
        if (!is_split)
            continue;
        const char *one = with_early_bounds(&early, allocate_object(patcher, *object, &request));
        // nvfortran lets device data be allocated again.
        if (!request.stat && value && on_device(patcher, value) &&
            value_has(value, ATTR_ALLOCATABLE))
            one = join_lines(release_saved(edited_expr(patcher->edits, variable_of(*object))), one);
        if (request.stat && object != stmt->allocation.objects.items)
            one = text_format("if (%s == 0) then\n%s\nend if", request.stat, one);
        lines = join_lines(lines, one);
    }
    if (is_split)
        edit_replace(patcher->edits, stmt, lines);
}

// nvfortran passes over device data that is not allocated, and over bounds after a name.
void patch_release(Patcher *patcher, Stmt *stmt)
{
    const char *lines = NULL;
    bool is_guarded = false;
    VEC_EACH (option, stmt->allocation.options)
        patch_written(patcher, option->value->info, true);
    VEC_EACH (object, stmt->allocation.objects) {
        Value *value = (*object)->info;
        patch_inquired(patcher, value);
        const char *name = edited_expr(patcher->edits, variable_of(*object));
        if (has_bounds(*object))
            edit_expr(patcher->edits, *object, name);
        bool may_be_absent =
            value && on_device(patcher, value) && value_has(value, ATTR_ALLOCATABLE);
        is_guarded |= may_be_absent;
        lines = join_lines(lines, may_be_absent ? release_saved(name)
                                                : text_format("deallocate (%s)", name));
    }
    if (is_guarded && stmt->allocation.options.count == 0) {
        use_runtime(patcher);
        edit_replace(patcher->edits, stmt, lines);
    }
}

void adopt_memory(Patcher *patcher, const Value *address, const Value *target, const Value *shape)
{
    if (type_needs_host_access(target->type))
        error_at(target->at,
                 "'%s' must be a pointer, since allocating it would initialise the data that it is "
                 "to stand for",
                 expr_text(target->syntax));
    use_runtime(patcher);
    const char *name = text_of(patcher, target);
    const char *pointer =
        hoist(patcher, text_format("(cufc_transfer(%s, 0_8))", text_of(patcher, address)));
    const char *bounds = "";
    if (shape) {
        const char *extents =
            hoist(patcher, text_format("[integer(8) :: %s]", text_of(patcher, shape)));
        StringList list = {0};
        for (int axis = 1; axis <= target->rank; axis++)
            VEC_PUSH(list, text_format("%s(%d)", extents, axis));
        bounds = text_format("(%s)", comma_list(list));
    }
    edit_replace(patcher->edits, patcher->frame->stmt,
                 text_format("if (cufc_allocated(%s)) deallocate (%s)\n"
                             "call cufc_begin_allocate_at(%s)\n"
                             "allocate (%s%s)\n"
                             "call cufc_end_allocate()",
                             name, name, pointer, name, bounds));
}
