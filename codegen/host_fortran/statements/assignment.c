// An assignment that involves the device becomes a transfer by the runtime. What Fortran does
// beyond copying, which is to allocate the left side and its components, is spelt out round it.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/data.h"
#include "sema/fortran/expressions/association.h"

static bool may_reallocate(const Patcher *patcher, const Value *target, const Value *source)
{
    return !patcher->options->no_reallocation && value_has(target, ATTR_ALLOCATABLE) &&
           source->rank == target->rank;
}

// Gives the target the shape of the source, which is written as `text`. The old memory goes to
// `keeper`, if there is one.
static const char *reallocation(Patcher *patcher, const Value *target, const Value *source,
                                const char *text, const char *keeper)
{
    const char *name = text_of(patcher, target);
    const char *what = text_format("%s%s", name, bounds_like(source, text));
    const char *differs =
        target->rank > 0
            ? text_format("cufc_any(cufc_shape(%s, 8) /= cufc_shape(%s, 8))", name, text)
            : NULL;
    if (has_deferred_length(target)) {
        what = text_format("character(len=cufc_len(%s)) :: %s", text, what);
        differs = text_format("cufc_len(%s) /= cufc_len(%s)%s%s", name, text,
                              differs ? " .or. " : "", differs ? differs : "");
    }
    const char *allocation =
        text_format("if (.not. cufc_allocated(%s)) then\n%s\nend if", name,
                    allocate_in(patcher, allocation_space(patcher, target), what, target->at));
    if (!differs)
        return allocation;
    const char *release = keeper ? text_format("call cufc_move_alloc(%s, %s)", name, keeper)
                                 : text_format("deallocate (%s)", name);
    return text_format("if (cufc_allocated(%s)) then\nif (%s) %s\nend if\n%s", name, differs,
                       release, allocation);
}

// Returns the source as an operand, after adding the code that allocates the target to fit it.
static const char *prepare_target(Patcher *patcher, Value *target, Value *source)
{
    const char *text = text_of(patcher, source);
    const char *operand = operand_text(patcher, source);
    if (!may_reallocate(patcher, target, source))
        return operand;
    // The source is evaluated once, and before the target loses its memory.
    bool overlaps =
        target->rank > 0 && value_is_variable(source) && may_share_storage(target, source);
    if (has_deferred_length(target)) {
        text = operand = hoist_value(patcher, source);
    } else if (is_in_place(source) && array_of_parts(source)) {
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

static void transfer(Patcher *patcher, Stmt *stmt, Value *target, Value *source)
{
    patcher->frame->repeats_operands = true;
    patch_address(patcher, target);
    // gfortran 11 does not tell the runtime the type of every scalar, so the host converts those.
    bool converts = source->rank == 0 && needs_numeric_conversion(target->type, source->type) &&
                    (target->rank == 0 || !source->constant);
    if (is_in_place(source) && !converts && !(patcher->is_in_element_loop && !source->rank) &&
        !(may_reallocate(patcher, target, source) && has_deferred_length(target)))
        patch_address(patcher, source);
    else
        patch_read(patcher, source);
    if (converts)
        rewrite(patcher, source, converted(patcher, text_of(patcher, source), target->type));
    const char *from = prepare_target(patcher, target, source);
    bool is_fill = source->rank == 0 && target->rank != 0;
    info_at(stmt_location(stmt), "%s %s memory to %s memory", is_fill ? "fill from" : "copy from",
            space_spelling(source->space), space_spelling(target->space));
    if (source->type.class == TYPE_CHARACTER && source->rank == 0 && !value_is_variable(source))
        from = text_format("cufc_same_text(%s)", from);
    else if (source->kind == VALUE_SUBSTRING && source->rank == 0 && needs_view(target))
        from = substring_view(source, from, from);
    edit_replace(
        patcher->edits, stmt,
        copy_call(patcher, target->type, needs_view(target), operand_text(patcher, target), from));
}

// The device evaluates the source, whose result then goes straight to the host's variable.
static void transfer_result(Patcher *patcher, Stmt *stmt, Value *target, Value *source)
{
    patcher->frame->repeats_operands = true;
    patch_address(patcher, target);
    const char *result = offloaded_value(patcher, source);
    if (may_reallocate(patcher, target, source))
        add_layer(patcher, reallocation(patcher, target, source, result, NULL), NULL);
    edit_replace(patcher->edits, stmt,
                 copy_call(patcher, target->type, needs_view(target), operand_text(patcher, target),
                           result));
}

static void share_components(Patcher *patcher, Stmt *stmt, Value *target, Value *source)
{
    patcher->frame->repeats_operands = true;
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
    const char *move = move_to_own_space(patcher, target, name);
    if (patcher->is_pure) // which cannot ask for an address
        add_layer(patcher, NULL, move);
    else
        add_layer(
            patcher,
            text_format("block\ninteger(cufc_intptr) :: %s\n%s = 0\nif (cufc_allocated(%s)) %s = "
                        "cufc_loc(%s)",
                        before, before, name, before, name),
            text_format("if (cufc_loc(%s) /= %s) then\n%s\nend if\nend block", name, before, move));
}

static void assign_on_host(Patcher *patcher, Value *target, Value *source)
{
    bool is_masked = patcher->frame->stages_everything;
    patcher->frame->repeats_operands = may_own_cuda_components(source->type);
    patch_written(patcher, target, !is_masked);
    patcher->frame->repeats_operands = false;
    patch_read(patcher, source);
    // gfortran releases the target's components while the source still shares them.
    if (!is_masked && type_has(source->type, HAS_RECURSIVE_COMPONENT | HAS_POLYMORPHIC_COMPONENT) &&
        copy_needs_layout(source) && value_mentions(source, value_root(target)))
        rewrite(patcher, source, hoist_variable(patcher, source));
    if (!is_masked && !is_out_of_reach(target))
        keep_in_space(patcher, target, source);
    const Value *whole = target;
    while (whole->kind == VALUE_ELEMENT && (is_masked || value_has_vector_subscript(whole)))
        whole = whole->base;
    if (is_masked && whole->base && whole->base->kind == VALUE_ELEMENT)
        whole = root_of(target);
    if (!value_is_variable(target) ||
        (value_is_whole_array(whole) && whole->symbol->shape == SHAPE_ASSUMED_SIZE))
        return;
    Layer copying = follow_copy(patcher, target, text_of(patcher, whole), source, false);
    add_layer(patcher, copying.opening, copying.closing);
}

void patch_assignment(Patcher *patcher, Stmt *stmt)
{
    if (stmt->info->is_statement_function) {
        // It stands among the declarations, so whatever it reads is fetched in place.
        const Expr *head = stmt->assignment.target; // a bare name if the assignment is to be moved
        const Symbol *function =
            head->kind == EXPR_APPLY ? scope_find(stmt->info->scope, head->apply.base->name) : NULL;
        if (function)
            patch_read(patcher, function->body);
        return;
    }
    Value *target = stmt->assignment.target->info;
    Value *source = stmt->assignment.value->info;
    const bool may_replace = !patcher->frame->stages_everything && !stmt->info->is_host_atomic;
    if (stmt->info->call)
        patch_call(patcher, stmt->info->call);
    else if (patch_boxed_element(patcher, target))
        patch_read(patcher, source);
    else if (may_replace && is_left_on_device(patcher, source) && is_in_place(target) &&
             target->rank == source->rank && type_equal(target->type, source->type))
        transfer_result(patcher, stmt, target, source);
    else if (may_replace && !patcher->is_dual && is_transfer(target, source))
        transfer(patcher, stmt, target, source);
    else if (may_replace && shares_components(patcher, target, source))
        share_components(patcher, stmt, target, source);
    else
        assign_on_host(patcher, target, source);
}

void patch_association(Patcher *patcher, Value *selector)
{
    if (selector && is_temporary_object(selector) && owns_cuda_components(selector->type))
        patch_temporary_object(patcher, selector);
    else if (selector && value_is_variable(selector) && value_has_vector_subscript(selector))
        patch_read(patcher, selector);
    else
        patch_address(patcher, selector);
    if (selector && patcher->uses_cuda && !patcher->is_dual && !patcher->frame->in_implied_do &&
        parts_have_strides(selector) &&
        (selector->space != SPACE_HOST || patcher->options->openacc))
        rewrite(patcher, selector, pointer_to_parts(patcher, selector));
}

void patch_pointer_assignment(Patcher *patcher, Stmt *stmt)
{
    Expr *pointer = stmt->assignment.target;
    patch_inquired(patcher, pointer->info);
    if (pointer->kind == EXPR_APPLY)
        VEC_EACH (bound, pointer->apply.arguments)
            patch_read_syntax(patcher, bound->value);
    Value *target = stmt->assignment.value->info;
    patch_association(patcher, target);
    // gfortran remaps the rank only of what it knows to be contiguous.
    if (pointer->kind == EXPR_APPLY && target && target->kind == VALUE_SYMBOL && target->rank > 1 &&
        loses_contiguous(target->symbol)) {
        const char *name = text_of(patcher, target);
        rewrite(patcher, target,
                add_overlay(patcher, text_format("cufc_loc(%s)", name), target->type, target->rank,
                            name));
    }
}
