// Use statements, and names that come through them, that gfortran refuses. Each statement is
// checked against the summary of its module.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/host/host.h"

#include <string.h>

// NULL for what may be anything, since it comes from a module without a summary.
static const Symbol *exported(Scope *module, const char *name)
{
    const Symbol *symbol = module && name ? complete(module_export(module, name)) : NULL;
    return symbol && symbol->kind != SYMBOL_OPAQUE ? symbol : NULL;
}

static StmtList uses_of(const Scope *scope)
{
    StmtList uses = scope->construct ? scope->construct->body : scope->unit->body;
    int count = 0;
    while (count < uses.count && uses.items[count]->kind == STMT_USE)
        count++;
    uses.count = count;
    return uses;
}

// What a use statement gives a local name, and whether it lists that name.
static const Symbol *provided(Scope *scope, const Stmt *use, const char *name, bool *is_listed)
{
    Scope *module = scope_used_module(scope, use);
    bool is_renamed = false;
    VEC_EACH (item, use->use.items) {
        if (item->local == name && exported(module, item->remote)) {
            *is_listed = true;
            return exported(module, item->remote);
        }
        is_renamed |= item->remote == name;
    }
    return use->use.only || is_renamed ? NULL : exported(module, name);
}

bool is_use_associated(Scope *scope, const char *name)
{
    bool is_listed = false;
    StmtList uses = uses_of(scope);
    VEC_EACH (use, uses)
        if (provided(scope, *use, name, &is_listed))
            return true;
    return false;
}

void note_module(const Review *review, Scope *module)
{
    if (!module || module->is_intrinsic || !g_hash_table_add(review->noted, module))
        return;
    VEC_PUSH(module->names->analysis->modules_in_use, module);
    StmtList uses = uses_of(module);
    VEC_EACH (use, uses)
        note_module(review, scope_used_module(module, *use));
}

const Symbol *find_in_any_module(const Scope *scope, const char *name)
{
    const Symbol *found = NULL;
    VEC_EACH (module, scope->names->analysis->modules_in_use) {
        const Symbol *symbol = exported(*module, name);
        if (symbol && found && symbol != found)
            return NULL;
        found = symbol ? symbol : found;
    }
    return found;
}

// A name in the scope may be that of a module that it uses, which it then reaches through another.
static const char *spelling_in(const Review *review, Scope *scope, Scope *module)
{
    const char *spelling = module_spelling(module);
    const Symbol *homonym = scope_find(scope, module->name);
    const Unit *outermost = scope->unit;
    while (outermost->parent)
        outermost = outermost->parent;
    if (spelling != module->name || !homonym || module->is_intrinsic || !outermost->first ||
        (homonym->scope != scope && homonym != scope->procedure))
        return spelling;
    spelling = intern(text_format("cufc_via_%.54s", module->name));
    if (g_hash_table_add(review->noted, (void *)spelling))
        fix(review, FIX_BEFORE, outermost->first,
            text_format("module %s\nuse %s\nend module", spelling, module->name));
    return spelling;
}

// Keeps a statement that uses a whole module from providing a name. Says whether that is new.
static bool hide(const Review *review, const Stmt *use, const char *name)
{
    Scope *scope = use->info->scope;
    const char *key = intern(text_format("%d %s", use->source->index, name));
    if (!g_hash_table_add(review->noted, (void *)key))
        return false;
    fix(review, FIX_AFTER, use,
        text_format("use %s, only: cufc_unused_%u => %s",
                    spelling_in(review, scope, scope_used_module(scope, use)),
                    g_hash_table_size(review->noted), name));
    return true;
}

// ---- Names that clash ----

// A procedure may use a module that has its own interface or the name of one of its dummies, and a
// device procedure may be named like another module, as curand is. What cufc's modules hold differs
// from NVIDIA's, so they give way to any name of the program's own.
static bool clashes(Scope *scope, Scope *module, const char *name)
{
    const Symbol *offered = exported(module, name);
    if (!offered)
        return false;
    if (name == scope->name)
        return scope->kind == SCOPE_PROCEDURE && offered->kind != SYMBOL_GENERIC;
    const Symbol *specific = offered->specifics.count > 0 ? offered->specifics.items[0] : offered;
    StmtList uses = uses_of(scope);
    VEC_EACH (use, uses)
        if ((*use)->use.module.name == name && name != module->name &&
            specific->kind == SYMBOL_PROCEDURE && specific->runs == RUNS_ON_DEVICE)
            return true;
    const Symbol *meant = scope_find(scope, name);
    bool is_ours = module->is_library || is_from_library(offered);
    if (meant && meant->scope == scope)
        return meant->kind != SYMBOL_GENERIC &&
               (meant->is_dummy || (is_ours && (meant->mentions.count > 0 || meant->unit)));
    return meant && is_from_library(offered) && !is_from_library(meant) &&
           (meant->kind != SYMBOL_GENERIC || offered->kind != SYMBOL_GENERIC);
}

static void hide_if_clashing(const Review *review, Scope *module, const char *name)
{
    const Stmt *use = review->context.stmt;
    bool is_listed = false;
    if (provided(use->info->scope, use, name, &is_listed) && !is_listed &&
        clashes(use->info->scope, module, name))
        hide(review, use, name);
}

// ---- Names that are missing ----

// NVIDIA's modules also hold the device's built-in names and overloads of intrinsics, which cufc
// knows without a module. And nvfortran overlooks a name that is missing but never used, or that is
// a host procedure of another module.
static bool is_missing(const Review *review, Scope *module, const UseItem *item)
{
    const Stmt *use = review->context.stmt;
    Scope *scope = use->info->scope;
    if (module->is_intrinsic || strchr(item->remote, '(') || module_export(module, item->remote) ||
        scope_find_opaque(module, item->remote) || has_unparsed(module->unit))
        return false;
    if (text_equal(module->name, "cudafor") || text_equal(module->name, "cudadevice"))
        return item->local == item->remote;
    const Symbol *local = scope_find(scope, item->local);
    if (is_unexported_kernel(local))
        return true;
    if (local && (local->kind != SYMBOL_PROCEDURE || local->has_interface))
        return false;
    Location at = span_location(use, item->span);
    if (!local && !is_in_expression(scope->unit, item->local)) {
        warning_at(at, "module '%s' has no '%s'", module->name, item->remote);
        return true;
    }
    const Symbol *found = find_in_any_module(scope, item->remote);
    if (!found || found->kind != SYMBOL_PROCEDURE || found->runs != RUNS_ON_HOST)
        return false;
    warning_at(at, "module '%s' has no '%s'; that of '%s' is taken", module->name, item->remote,
               found->scope->name);
    fix(review, FIX_AFTER, use,
        text_format("use %s, only: %s => %s", module_spelling(found->scope), item->local,
                    found->name));
    return true;
}

Symbol *find_unlisted_kernel(const Call *call)
{
    for (Scope *scope = call->context.scope; scope->unit; scope = scope->parent) {
        StmtList uses = scope->kind == SCOPE_CONSTRUCT ? (StmtList){0} : uses_of(scope);
        VEC_EACH (use, uses) {
            Symbol *kernel = (Symbol *)exported(scope_used_module(scope, *use), call->name);
            if (!kernel || kernel->runs != RUNS_AS_KERNEL || !symbol_is_public(kernel))
                continue;
            // The link finds one that needs no interface, unless an external kernel has its name.
            VEC_EACH (dummy, kernel->dummies)
                if (*dummy && (*dummy)->rank && !is_sequence(*dummy))
                    return kernel;
        }
    }
    return NULL;
}

void review_unlisted_kernel(const Review *review, const Expr *callee, const Symbol *kernel)
{
    if (scope_find(review->context.scope, callee->name))
        return;
    warning_at(expr_location(callee), "'%s' is not imported; that of module '%s' is taken",
               callee->name, kernel->scope->name);
    fix(review, FIX_USE, NULL,
        text_format("%s, only: %s => %s", module_spelling(kernel->scope), callee->name,
                    kernel->name));
}

void review_use(const Review *review)
{
    const Stmt *stmt = review->context.stmt;
    Scope *scope = stmt->info->scope, *module = scope_used_module(scope, stmt);
    if (!module)
        return;
    StmtList uses = uses_of(scope);
    VEC_EACH (use, uses)
        note_module(review, scope_used_module(scope, *use));
    const char *spelling = spelling_in(review, scope, module);
    if (spelling != module->name)
        fix_span(review, stmt, stmt->use.module.span, spelling);
    if (stmt->use.only) {
        bool keeps_any = false;
        VEC_EACH (item, stmt->use.items)
            if ((item->local == item->remote && clashes(scope, module, item->local)) ||
                is_missing(review, module, item))
                fix_remove_item(review, item->span, keeps_any ? item[-1].span.end : 0,
                                item == &VEC_LAST(stmt->use.items) ? NULL : &item[1].span);
            else
                keeps_any = true;
        return;
    }
    hide_if_clashing(review, module, scope->name);
    VEC_EACH (use, uses)
        hide_if_clashing(review, module, (*use)->use.module.name);
    VEC_EACH (own, scope->symbols)
        hide_if_clashing(review, module, (*own)->name);
    VEC_EACH (library, scope->names->analysis->modules_in_use)
        for (int i = 0; (*library)->is_library && i < (*library)->symbols.count; i++)
            if ((*library)->symbols.items[i]->has_namesake)
                hide_if_clashing(review, module, (*library)->symbols.items[i]->name);
}

// ---- Names that come twice ----

// Whether the other could not be meant, being of another rank, or is the same constant.
static bool is_clear_choice(const Symbol *first, bool is_subscripted, const Symbol *other)
{
    if (is_subscripted && other->rank != first->rank)
        return true;
    return first->kind == SYMBOL_CONSTANT && other->kind == SYMBOL_CONSTANT && first->constant &&
           other->constant && first->rank == 0 && type_equal(first->type, other->type) &&
           first->type.class == TYPE_INTEGER &&
           first->constant->elements[0].integer == other->constant->elements[0].integer;
}

// A listed name wins over one that comes with a whole module.
void review_ambiguity(const Review *review, const Expr *expr)
{
    const Expr *name = expr->kind == EXPR_APPLY ? expr->apply.base : expr;
    const Value *value = name->kind == EXPR_NAME ? unconverted(name) : NULL;
    if (!value || value->kind != VALUE_SYMBOL || !value->symbol->has_namesake)
        return;
    Scope *scope = review->context.scope;
    while (scope->unit && (scope->kind == SCOPE_CONSTRUCT || !is_use_associated(scope, name->name)))
        scope = scope->parent;
    StmtList uses = scope->unit && !scope->is_imported ? uses_of(scope) : (StmtList){0};
    bool is_listed = false;
    VEC_EACH (use, uses)
        provided(scope, *use, name->name, &is_listed);
    VEC_EACH (use, uses) {
        bool lists_other = false;
        const Symbol *other = provided(scope, *use, name->name, &lists_other);
        const char *taken = value->symbol->scope->name;
        if (other && other != value->symbol && !lists_other &&
            (is_listed || is_clear_choice(value->symbol, name != expr, other)) &&
            hide(review, *use, name->name))
            warning_at(value->at, "'%s' comes from both '%s' and '%s'; that of '%s' is taken",
                       name->name, taken, other->scope->name, taken);
    }
}
