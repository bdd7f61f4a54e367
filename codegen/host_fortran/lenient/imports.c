// Each use statement is checked against the summary of its module.
#include "codegen/host_fortran/lenient/imports.h"

#include "codegen/host_fortran/lenient/names.h"

#include <string.h>

static bool exports(Scope *module, const char *name)
{
    const Symbol *symbol = name ? scope_find(module, name) : NULL;
    return symbol && symbol->kind != SYMBOL_OPAQUE && symbol_is_public(symbol);
}

// The use statements at the start of the scope's unit.
static int use_count(const Scope *scope)
{
    int count = 0;
    while (count < scope->unit->body.count && scope->unit->body.items[count]->kind == STMT_USE)
        count++;
    return count;
}

static bool is_in_host_code(const Symbol *symbol)
{
    const Symbol *specific = symbol->specifics.count > 0 ? symbol->specifics.items[0] : symbol;
    return specific->kind != SYMBOL_PROCEDURE || specific->runs != RUNS_ON_DEVICE;
}

static bool is_library(const Symbol *symbol)
{
    return symbol && symbol->scope && symbol->scope->is_library;
}

// What cufc's modules hold differs from NVIDIA's, so a program may bring names of its own that
// they have too.
static void add_library_clashes(const Patcher *patcher, Scope *scope, Scope *module,
                                StringList *names)
{
    VEC_EACH (library, patcher->file->modules)
        for (int i = 0; (*library)->is_library && i < (*library)->symbols.count; i++) {
            const Symbol *ours = (*library)->symbols.items[i];
            if (!ours->has_namesake || !exports(module, ours->name) ||
                scope_find(module, ours->name) != ours)
                continue;
            const Symbol *meant = scope_find(scope, ours->name);
            if (meant && !is_library(meant) && meant->scope != scope &&
                (meant->kind != SYMBOL_GENERIC || ours->kind != SYMBOL_GENERIC))
                VEC_PUSH(*names, ours->name);
        }
}

static bool hides(const Symbol *own, Scope *module)
{
    if (own->kind == SYMBOL_GENERIC || own->name == own->scope->name || !exports(module, own->name))
        return false;
    return own->is_dummy || ((own->mentions.count > 0 || own->unit) &&
                             (module->is_library || is_library(scope_find(module, own->name))));
}

// A procedure may use a module that has its own interface or the name of one of its dummies, and a
// device procedure may be named like another module, as curand is.
static StringList clashing_names(const Patcher *patcher, Scope *scope, Scope *module)
{
    StringList names = {0};
    if (scope->kind == SCOPE_PROCEDURE && exports(module, scope->name) &&
        scope_find(module, scope->name)->kind != SYMBOL_GENERIC)
        VEC_PUSH(names, scope->name);
    for (int i = 0; i < use_count(scope); i++) {
        const char *other = scope->unit->body.items[i]->use.module.name;
        if (other != module->name && exports(module, other) &&
            !is_in_host_code(scope_find(module, other)))
            VEC_PUSH(names, other);
    }
    VEC_EACH (own, scope->symbols)
        if (hides(*own, module))
            VEC_PUSH(names, (*own)->name);
    add_library_clashes(patcher, scope, module, &names);
    return names;
}

static bool is_renamed(const Use *use, const char *name)
{
    VEC_EACH (item, use->items)
        if (item->remote == name)
            return true;
    return false;
}

static const char *unused_name_for(Patcher *patcher, const char *name)
{
    return text_format("%s => %s", fresh_name(patcher, "unused"), name);
}

static void append_rename(Patcher *patcher, const Stmt *use, const char *name)
{
    const StmtEdit *edit = edit_of(patcher->edits, use);
    const char *text = edit && edit->instead ? edit->instead : edited_stmt(patcher->edits, use);
    edit_replace(patcher->edits, use, text_format("%s, %s", text, unused_name_for(patcher, name)));
}

static void rename_clashes(Patcher *patcher, const Stmt *stmt, Scope *module)
{
    StringList names = clashing_names(patcher, stmt->info->scope, module);
    VEC_EACH (item, stmt->use.items)
        VEC_EACH (name, names)
            if (item->local == *name && item->remote == *name)
                edit_span(patcher->edits, stmt->source, item->span,
                          unused_name_for(patcher, *name));
    VEC_EACH (name, names)
        if (!stmt->use.only && !is_renamed(&stmt->use, *name))
            append_rename(patcher, stmt, *name);
}

// ---- Names that are missing ----

void note_module(Patcher *patcher, Scope *module)
{
    if (!module || module->is_intrinsic || !g_hash_table_add(patcher->file->noted, module))
        return;
    VEC_PUSH(patcher->file->modules, module);
    VEC_EACH (stmt, module->unit->body)
        if ((*stmt)->kind == STMT_USE)
            note_module(patcher, scope_used_module(module, *stmt));
}

const Symbol *find_in_any_module(const Patcher *patcher, const char *name)
{
    const Symbol *found = NULL;
    VEC_EACH (module, patcher->file->modules) {
        const Symbol *symbol = exports(*module, name) ? scope_find(*module, name) : NULL;
        if (symbol && found && symbol != found)
            return NULL;
        found = symbol ? symbol : found;
    }
    return found;
}

// Says whether a host procedure that the module lacks could be taken from another.
static bool import_from_elsewhere(Patcher *patcher, const Stmt *stmt, const UseItem *item)
{
    VEC_EACH (other, stmt->info->scope->unit->body)
        if ((*other)->kind == STMT_USE)
            note_module(patcher, scope_used_module(stmt->info->scope, *other));
    const Symbol *found = find_in_any_module(patcher, item->remote);
    if (!found || found->kind != SYMBOL_PROCEDURE || found->runs != RUNS_ON_HOST)
        return false;
    warning_at(span_location(stmt, item->span), "module '%s' has no '%s'; that of '%s' is taken",
               stmt->use.module.name, item->remote, found->scope->name);
    edit_enclose(patcher->edits, stmt, NULL,
                 text_format("use %s, only: %s => %s", module_spelling(found->scope), item->local,
                             found->name));
    return true;
}

// NVIDIA's modules also hold the device's built-in names and overloads of intrinsics, which cufc
// knows without a module. And nvfortran overlooks a name that is missing but never used.
static bool is_dropped(Patcher *patcher, const Stmt *stmt, Scope *module, const UseItem *item)
{
    Scope *scope = stmt->info->scope;
    if (module->is_intrinsic || strchr(item->remote, '(') || exports(module, item->remote))
        return false;
    if (text_equal(module->name, "cudafor") || text_equal(module->name, "cudadevice"))
        return item->local == item->remote;
    const Symbol *local = scope_find(scope, item->local);
    if (local && (local->kind != SYMBOL_PROCEDURE || local->has_interface))
        return false;
    if (local || is_in_expression(scope->unit, item->local))
        return import_from_elsewhere(patcher, stmt, item);
    warning_at(span_location(stmt, item->span), "module '%s' has no '%s'", module->name,
               item->remote);
    return true;
}

static void drop_missing_names(Patcher *patcher, const Stmt *stmt, Scope *module)
{
    StringList kept = {0};
    VEC_EACH (item, stmt->use.items)
        if (!is_dropped(patcher, stmt, module, item))
            VEC_PUSH(kept, edited_span(patcher->edits, stmt->source, item->span));
    if (kept.count < stmt->use.items.count)
        edit_span(patcher->edits, stmt->source,
                  (Span){stmt->use.items.items[0].span.begin, stmt->span.end}, comma_list(kept));
}

// ---- Names that come twice ----

// What a use statement gives a local name, and whether it lists that name.
static const Symbol *provided(Scope *scope, const Stmt *use, const char *name, bool *is_listed)
{
    Scope *module = scope_used_module(scope, use);
    if (!module)
        return NULL;
    VEC_EACH (item, use->use.items)
        if (item->local == name && exports(module, item->remote)) {
            *is_listed = true;
            return scope_find(module, item->remote);
        }
    return !use->use.only && !is_renamed(&use->use, name) && exports(module, name)
               ? scope_find(module, name)
               : NULL;
}

bool is_use_associated(Scope *scope, const char *name)
{
    bool is_listed = false;
    for (int i = 0; i < use_count(scope); i++)
        if (provided(scope, scope->unit->body.items[i], name, &is_listed))
            return true;
    return false;
}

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
static void hide_namesakes(Patcher *patcher, Scope *scope, const Value *name, bool is_subscripted)
{
    const char *spelt = name->syntax->name;
    StmtList body = scope->unit->body;
    bool is_listed = false;
    for (int i = 0; i < use_count(scope); i++)
        provided(scope, body.items[i], spelt, &is_listed);
    for (int i = 0; i < use_count(scope); i++) {
        bool lists_other = false;
        const Symbol *other = provided(scope, body.items[i], spelt, &lists_other);
        if (!other || other == name->symbol || lists_other ||
            !(is_listed || is_clear_choice(name->symbol, is_subscripted, other)) ||
            !note_once(patcher, text_format("hide %d %s", body.items[i]->source->index, spelt)))
            continue;
        warning_at(name->at, "'%s' comes from both '%s' and '%s'; that of '%s' is taken", spelt,
                   name->symbol->scope->name, other->scope->name, name->symbol->scope->name);
        append_rename(patcher, body.items[i], spelt);
    }
}

void forgive_ambiguity(Patcher *patcher, const Value *name, bool is_subscripted)
{
    if (!name->symbol->has_namesake || !name->syntax || name->syntax->kind != EXPR_NAME)
        return;
    Scope *scope = scope_unit(patcher->frame->scope);
    while (scope->unit && !is_use_associated(scope, name->syntax->name))
        scope = scope->parent;
    if (scope->unit && !scope->is_imported)
        hide_namesakes(patcher, scope, name, is_subscripted);
}

// ---- Use statements ----

// A name in the scope may be that of a module that it uses, which it then reaches through another.
static const char *spelling_in(Patcher *patcher, Scope *scope, Scope *module)
{
    const char *spelling = module_spelling(module);
    const Symbol *homonym = scope_find(scope, module->name);
    const Unit *outermost = scope->unit;
    while (outermost->parent)
        outermost = outermost->parent;
    if (spelling != module->name || !homonym || module->is_intrinsic || !outermost->first ||
        (homonym->scope != scope && homonym != scope->procedure))
        return spelling;
    spelling = text_format("cufc_via_%.54s", module->name);
    if (note_once(patcher, spelling))
        edit_enclose(patcher->edits, outermost->first,
                     text_format("module %s\nuse %s\nend module", spelling, module->name), NULL);
    return spelling;
}

void patch_use(Patcher *patcher, const Stmt *use)
{
    Scope *module = scope_used_module(use->info->scope, use);
    if (!module)
        return;
    note_module(patcher, module);
    const char *spelling = spelling_in(patcher, use->info->scope, module);
    if (spelling != module->name)
        edit_span(patcher->edits, use->source, use->use.module.span, spelling);
    rename_clashes(patcher, use, module);
    if (use->use.only)
        drop_missing_names(patcher, use, module);
}
