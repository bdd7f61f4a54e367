// An assignment that involves the device becomes a transfer by the runtime. What Fortran does
// beyond copying, which is to allocate the left side and its components, is spelt out round it.
#include "codegen/host_fortran/statements/assignment.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/allocation.h"
#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/data/twins.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "codegen/host_fortran/statements/expressions.h"

static bool may_reallocate(const Patcher *patcher, const Value *target, const Value *source)
{
    return !patcher->options->no_reallocation && value_has(target, ATTR_ALLOCATABLE) &&
           source->rank == target->rank;
}

static bool is_whole_managed_array(const Value *value)
{
    return is_declared_managed(value) && value_is_whole_array(value);
}

static bool has_deferred_length(const Value *value)
{
    return value->type.class == TYPE_CHARACTER && value->type.length == NOT_CONSTANT &&
           value_has(value, ATTR_ALLOCATABLE);
}

static bool is_transfer(const Patcher *patcher, const Value *target, const Value *source)
{
    if (patcher->is_dual || !(is_in_place(target) || target->kind == VALUE_CALL))
        return false;
    if (target->type.polymorphic ||
        type_has(target->type, HAS_ALLOCATABLE_COMPONENT | HAS_FINALIZER))
        return false;
    if (has_deferred_length(target))
        return false;
    if (on_device(patcher, target))
        return true;
    if (target->rank == 0)
        return false;
    if (on_device(patcher, source))
        return is_in_place(source);
    return (is_whole_managed_array(target) && (is_in_place(source) || source->rank == 0)) ||
           is_whole_managed_array(source);
}

static bool may_overlap(const Value *target, const Value *source)
{
    if (!value_is_variable(source))
        return false;
    const Symbol *array = value_last_symbol(source);
    return array == value_last_symbol(target) || symbol_has(array, ATTR_POINTER) ||
           value_root(source)->selector;
}

// Gives the target the shape of the source, which is written as `text`. The old memory goes to
// `keeper`, if there is one.
static const char *reallocation(Patcher *patcher, const Value *target, const Value *source,
                                const char *text, const char *keeper)
{
    const char *name = text_of(patcher, target);
    const char *allocation =
        text_format("if (.not. cufc_allocated(%s)) then\n%s\nend if", name,
                    allocate_in(patcher, allocation_space(patcher, target),
                                text_format("%s%s", name, bounds_like(source, text)), target->at));
    if (target->rank == 0)
        return allocation;
    const char *release = keeper ? text_format("call cufc_move_alloc(%s, %s)", name, keeper)
                                 : text_format("deallocate (%s)", name);
    return text_format("if (cufc_allocated(%s)) then\n"
                       "if (cufc_any(cufc_shape(%s, 8) /= cufc_shape(%s, 8))) %s\nend if\n%s",
                       name, name, text, release, allocation);
}

// Returns the source as an operand, after adding the code that allocates the target to fit it.
static const char *prepare_target(Patcher *patcher, Value *target, Value *source)
{
    const char *text = text_of(patcher, source);
    const char *operand = operand_text(patcher, source);
    if (!may_reallocate(patcher, target, source))
        return operand;
    // The source is evaluated once, and before the target loses its memory.
    bool overlaps = target->rank > 0 && may_overlap(target, source);
    if (is_in_place(source) && array_of_parts(source)) {
        text = text_of(patcher, array_of_parts(source));
    } else if (target->rank > 0 && !value_is_whole_array(source)) {
        text = is_in_place(source) ? hoist(patcher, text) : hoist_value(patcher, source);
        operand = object_operand(source->type, text);
    }
    const char *keeper = overlaps ? fresh_name(patcher, "old") : NULL;
    if (keeper)
        add_layer(patcher,
                  text_format("block\n%s", declare_allocatable_like(patcher, target, keeper)),
                  "end block");
    add_layer(patcher, reallocation(patcher, target, source, text, keeper), NULL);
    return operand;
}

static bool is_number_or_logical(Type type)
{
    return type_is_numeric(type) || type.class == TYPE_LOGICAL;
}

static bool have_same_shape(const Value *target, const Value *source)
{
    for (int axis = 0; axis < target->rank && target->extents && source->extents; axis++)
        if (target->extents[axis] != NOT_CONSTANT && source->extents[axis] != NOT_CONSTANT &&
            target->extents[axis] != source->extents[axis])
            return false;
    return true;
}

// gfortran sees only a call, so it cannot check a transfer as an assignment.
static void check_transfer(const Value *target, const Value *source)
{
    const char *to = expr_text(target->syntax);
    if (type_is_known(target->type) && type_is_known(source->type) &&
        !(is_number_or_logical(target->type) && is_number_or_logical(source->type)) &&
        (target->type.class != source->type.class ||
         (target->type.derived && !type_equal(target->type, source->type) &&
          !source->type.polymorphic)))
        error_at(source->at, "cannot convert %s to %s, the type of '%s'",
                 type_spelling(source->type), type_spelling(target->type), to);
    else if (source->rank > 0 && target->rank >= 0 && source->rank != target->rank)
        error_at(source->at, "cannot assign a value of rank %d to '%s', which has rank %d",
                 source->rank, to, target->rank);
    else if (source->rank > 0 && !have_same_shape(target, source))
        error_at(source->at, "the shape of this value differs from that of '%s'", to);
}

static void transfer(Patcher *patcher, Stmt *stmt, Value *target, Value *source)
{
    check_transfer(target, source);
    patch_address(patcher, target);
    if (is_in_place(source))
        patch_address(patcher, source);
    else
        patch_read(patcher, source);
    const char *from = prepare_target(patcher, target, source);
    bool is_fill = source->rank == 0 && target->rank != 0;
    info_at(stmt_location(stmt), "%s %s memory to %s memory", is_fill ? "fill from" : "copy from",
            space_spelling(source->space), space_spelling(target->space));
    edit_replace(patcher->edits, stmt,
                 copy_call(patcher, target->type, needs_view(patcher, target),
                           operand_text(patcher, target), from));
}

static void share_components(Patcher *patcher, Stmt *stmt, Value *target, Value *source)
{
    patch_address(patcher, target);
    patch_address(patcher, source);
    const char *from = text_of(patcher, source);
    if (may_reallocate(patcher, target, source))
        add_layer(patcher, reallocation(patcher, target, source, from, NULL), NULL);
    edit_replace(patcher->edits, stmt, sharing_call(patcher, text_of(patcher, target), from));
}

// gfortran may give an allocatable new memory from the heap, out of which it must then move.
static void keep_in_space(Patcher *patcher, const Value *target, const Value *source)
{
    const char *space = allocation_space(patcher, target);
    bool is_local = target->kind == VALUE_SYMBOL && storage_of(target->symbol) == STORAGE_LOCAL &&
                    target->rank > 0 && source->kind != VALUE_BINARY && !value_is_variable(source);
    if (!space || (source->rank == 0 && target->rank > 0) || !type_is_known(target->type) ||
        !(is_local || value_has(target, ATTR_ALLOCATABLE)) || patcher->options->no_reallocation)
        return;
    const char *name = text_of(patcher, target);
    const char *before = fresh_name(patcher, "before");
    const char *stray = fresh_name(patcher, "stray");
    const char *move =
        allocate_in(patcher, space, text_format("%s, source=%s", name, stray), target->at);
    move = placing_components(patcher, move, target, name, target);
    add_layer(patcher,
              text_format("block\ninteger(cufc_intptr) :: %s\n%s\n%s = 0\n"
                          "if (cufc_allocated(%s)) %s = cufc_loc(%s)",
                          before, declare_allocatable_like(patcher, target, stray), before, name,
                          before, name),
              text_format("if (cufc_loc(%s) /= %s) then\ncall cufc_move_alloc(%s, %s)\n%s\n"
                          "end if\nend block",
                          name, before, name, stray, move));
}

static void assign_on_host(Patcher *patcher, Stmt *stmt, Value *target, Value *source)
{
    bool is_masked = patcher->frame->stages_everything;
    if (on_device(patcher, target) && has_deferred_length(target))
        error_at(target->at,
                 "assignment to '%s', a device string of deferred length, is not supported; assign "
                 "to '%s(:)'",
                 expr_text(target->syntax), expr_text(target->syntax));
    patch_written(patcher, target, !is_masked);
    patch_read(patcher, source);
    if (is_masked || patcher->is_dual)
        return;
    if (!on_device(patcher, target) || type_needs_host_access(target->type))
        keep_in_space(patcher, target, source);
    if (!type_has(source->type, HAS_ALLOCATABLE_COMPONENT))
        return;
    const char *text = edited_stmt(patcher->edits, stmt);
    const char *lines = placing_components(patcher, text, target, text_of(patcher, target), source);
    if (lines != text)
        edit_replace(patcher->edits, stmt, lines);
}

// It stands among the declarations, so whatever it reads is fetched in place.
static void patch_statement_function(Patcher *patcher, const Stmt *stmt)
{
    const Symbol *function =
        scope_find(stmt->info->scope, stmt->assignment.target->apply.base->name);
    patcher->frame->when = WHEN_DECLARED;
    if (function)
        patch_read(patcher, function->body);
}

void patch_assignment(Patcher *patcher, Stmt *stmt)
{
    if (stmt->info->is_statement_function) {
        patch_statement_function(patcher, stmt);
        return;
    }
    Value *target = stmt->assignment.target->info;
    Value *source = stmt->assignment.value->info;
    bool is_masked = patcher->frame->stages_everything;
    forgive_bare_function(patcher, stmt->assignment.value);
    note_definition(patcher, target);
    if (!stmt->info->call)
        source = with_conversion(source, target->type);
    if (stmt->info->call)
        patch_call(patcher, stmt->info->call);
    else if (!is_masked && is_transfer(patcher, target, source))
        transfer(patcher, stmt, target, source);
    else if (!is_masked && shares_components(patcher, target, source))
        share_components(patcher, stmt, target, source);
    else
        assign_on_host(patcher, stmt, target, source);
}

void patch_association(Patcher *patcher, Value *selector)
{
    if (!selector)
        return;
    if (on_device(patcher, selector) && array_of_parts(selector))
        error_at(
            selector->at,
            "another name for '%s', a part of each element of a device array, is not supported",
            expr_text(selector->syntax));
    else if (value_is_variable(selector) && value_has_vector_subscript(selector))
        patch_read(patcher, selector);
    else
        patch_address(patcher, selector);
}

// gfortran remaps the rank only of what it knows to be contiguous, and a device dummy has lost
// that attribute.
static bool needs_contiguity_restored(const Patcher *patcher, const Value *target)
{
    return target && target->kind == VALUE_SYMBOL && target->rank > 1 &&
           loses_contiguous(patcher, target->symbol) && symbol_has(target->symbol, ATTR_CONTIGUOUS);
}

static void check_target_space(const Patcher *patcher, const Value *pointer, const Value *target)
{
    if (!pointer || !target || !value_is_variable(pointer) || !value_is_variable(target) ||
        patcher->is_dual)
        return;
    const char *name = value_last_symbol(pointer)->name;
    if (on_device(patcher, target) && !on_device(patcher, pointer))
        error_at(target->at,
                 "the pointer '%s' must have the device attribute to point at device data", name);
    else if (on_device(patcher, pointer) && target->space == SPACE_HOST &&
             value_root(target)->kind == SYMBOL_VARIABLE)
        warning_at(target->at, "the device pointer '%s' is given a target in host memory", name);
}

void patch_pointer_assignment(Patcher *patcher, Stmt *stmt)
{
    Expr *pointer = stmt->assignment.target;
    patch_inquired(patcher, pointer->info);
    if (pointer->kind == EXPR_APPLY)
        VEC_EACH (bound, pointer->apply.arguments)
            patch_read_syntax(patcher, bound->value);
    Value *target = stmt->assignment.value->info;
    check_target_space(patcher, pointer->info, target);
    patch_association(patcher, target);
    if (pointer->kind == EXPR_APPLY && needs_contiguity_restored(patcher, target)) {
        const char *name = text_of(patcher, target);
        rewrite(
            patcher, target,
            overlay(patcher, text_format("cufc_loc(%s)", name), target->type, target->rank, name));
    }
}
