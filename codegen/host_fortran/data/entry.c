// Local device data is made allocatable and allocated on entry, so that gfortran releases it on
// every way out. Static managed data gets its overlays.
#include "codegen/host_fortran/data/data.h"

#include "base/arena.h"
#include "codegen/host_fortran/regions/patch.h"
#include "parser/fortran/walk.h"

// ---- Local device data ----

static const char *allocate_local(Patcher *patcher, const Symbol *local)
{
    EarlyBounds early = {0};
    StringList bounds = {0};
    for (int axis = 0; axis < local->rank; axis++) {
        const Bounds *pair = &local->bounds[axis];
        const char *lower = pair->lower ? early_bound(patcher, &early, pair->lower) : "1";
        const char *upper = early_bound(patcher, &early, pair->upper);
        VEC_PUSH(bounds, text_format("%s:%s", lower, upper));
    }
    const char *what =
        local->rank > 0 ? text_format("%s(%s)", local->name, comma_list(bounds)) : local->name;
    const char *space =
        local->implicitly_managed && device_use_of_automatic(local) == DEVICE_USE_POSSIBLE
            ? "cufc_managed_if_large"
            : runtime_space(local->space, local->type);
    return with_early_bounds(&early, allocate_in(patcher, space, what, local->at));
}

static const char *allocate_locals(Patcher *patcher, Scope *scope)
{
    StringList names = {0};
    const char *allocations = NULL;
    VEC_EACH (local, scope->symbols)
        if (storage_of(*local) == STORAGE_LOCAL) {
            VEC_PUSH(names, (*local)->name);
            allocations = join_lines(allocations, release_saved((*local)->name));
            allocations = join_lines(allocations, allocate_local(patcher, *local));
            redeclare_shape(patcher, *local, deferred_shape((*local)->rank));
        }
    if (names.count == 0)
        return NULL;
    return text_format("allocatable :: %s\n%s", comma_list(names), allocations);
}

// In an OpenMP region, gfortran gives each thread a copy of a shared allocatable scalar, unless it
// is a target.
static const char *keep_scalars_shared(const Scope *scope)
{
    StringList names = {0};
    VEC_EACH (each, scope->symbols) {
        const Symbol *local = *each;
        bool is_allocatable =
            symbol_has(local, ATTR_ALLOCATABLE) || storage_of(local) == STORAGE_LOCAL;
        if (local->kind == SYMBOL_VARIABLE && local->scope == scope && local->rank == 0 &&
            is_allocatable && local->space != SPACE_HOST && !local->is_dummy && !local->is_result &&
            !symbol_has(local, ATTR_TARGET))
            VEC_PUSH(names, local->name);
    }
    return names.count ? text_format("target :: %s", comma_list(names)) : NULL;
}

// ---- Implicit typing ----

typedef struct {
    const Scope *scope;
    GHashTable *seen;
    StringList names;
} Undeclared;

static void note_undeclared(Expr *expr, void *context)
{
    Undeclared *found = context;
    const Symbol *symbol = expr->kind == EXPR_NAME && expr->info ? expr->info->symbol : NULL;
    if (!symbol || symbol->mentions.count > 0 || symbol->is_dummy || symbol->is_result)
        return;
    bool is_implicit = symbol->kind == SYMBOL_VARIABLE && symbol->scope == found->scope;
    if ((is_implicit || symbol->kind == SYMBOL_OPAQUE) &&
        g_hash_table_add(found->seen, (void *)expr->name))
        VEC_PUSH(found->names, expr->name);
}

// gfortran makes an undeclared variable local to the block or associate construct that names it
// first. So that none of the generated ones does, this names them all beforehand.
static const char *mention_undeclared(Patcher *patcher, Scope *scope, StmtList body)
{
    if (scope->kind == SCOPE_BLOCK || !(uses_runtime(patcher) || patcher->file->has_layers) ||
        !types_implicitly(scope->unit))
        return NULL;
    Undeclared found = {scope, arena_table(), {0}};
    for (int i = scope->first_executable; i < body.count; i++)
        stmt_walk_exprs(body.items[i], note_undeclared, &found);
    if (found.names.count == 0)
        return NULL;
    // A name from a module without a summary may be a procedure, which only a call can take.
    if (!patcher->is_pure)
        return text_format("if (.false.) call %s(%s)", fresh_name(patcher, "never_called"),
                           comma_list(found.names));
    use_runtime(patcher);
    VEC_EACH (name, found.names)
        *name = text_format("cufc_storage_size(%s)", *name);
    return text_format("if (cufc_any([%s] < 0)) continue", comma_list(found.names));
}

// ---- Purity ----

// The runtime is declared pure, so gfortran may take a procedure that only works on the device to
// have no effect, and drop `status = step()`. A call that might be impure prevents that.
static const char *deny_purity(Patcher *patcher, const Scope *scope)
{
    if (scope->kind != SCOPE_PROCEDURE || patcher->is_pure || !uses_runtime(patcher))
        return NULL;
    VEC_EACH (dummy, scope->procedure->dummies)
        if (*dummy && (*dummy)->kind == SYMBOL_VARIABLE && (*dummy)->intent == INTENT_NONE &&
            !symbol_has(*dummy, ATTR_VALUE) && !symbol_has(*dummy, ATTR_POINTER))
            return NULL;
    return "if (.false.) call cufc_have_effect()";
}

void patch_entry(Patcher *patcher, Scope *scope, StmtList body, const Stmt *terminator)
{
    if (patcher->is_dual || scope->first_executable >= body.count)
        return;
    const Layer entered = entered_locals(patcher, scope, body);
    const char *locals = join_lines(entered.opening, keep_scalars_shared(scope));
    locals = join_lines(join_lines(locals, allocate_locals(patcher, scope)), entered.closing);
    Layer overlays = patcher->uses_cuda ? managed_overlays(patcher, scope, body) : (Layer){0};
    Frame frame;
    frame_begin(patcher, &frame, body.items[scope->first_executable]);
    Layer dummies = own_dummies(patcher, scope);
    frame_end(patcher);
    overlays = (Layer){join_lines(overlays.opening, dummies.opening),
                       join_lines(dummies.closing, overlays.closing)};
    const char *lines = join_lines(mention_undeclared(patcher, scope, body), overlays.opening);
    lines = join_lines(join_lines(locals, deny_purity(patcher, scope)), lines);
    if (lines)
        edit_lead(patcher->edits, body.items[scope->first_executable], lines);
    if (overlays.closing)
        edit_enclose(patcher->edits, terminator, overlays.closing, NULL);
}
