// Each respelling depends only on the name and its module, so that all files agree on it.
#include "codegen/host/names.h"

#include "lexer/characters.h"
#include "parser/walk.h"

#include <string.h>

// Whether the underscore at `at` starts a name, and is neither inside one nor before a kind.
static bool starts_name(const char *text, const char *at)
{
    if (at == text)
        return true;
    if (at[-1] != '.')
        return !is_name_character(at[-1]);
    const char *word = at - 1;
    while (word > text && g_ascii_isalpha(word[-1]))
        word--;
    return word < at - 1 && g_ascii_strncasecmp(word, "true.", strlen("true.")) != 0 &&
           g_ascii_strncasecmp(word, "false.", strlen("false.")) != 0;
}

const char *respell_underscores(const char *text)
{
    GString *respelt = NULL;
    const char *copied = text;
    char quote = 0;
    for (const char *next = text && strchr(text, '_') ? text : ""; *next; next++) {
        if (quote ? *next == quote || *next == '\n' : *next == '"' || *next == '\'') {
            quote = (char)(quote ? 0 : *next);
        } else if (!quote && *next == '_' && starts_name(text, next)) {
            respelt = respelt ? respelt : text_buffer();
            g_string_append_printf(respelt, "%.*scufc", (int)(next - copied), copied);
            copied = next;
        }
    }
    return respelt ? g_string_append(respelt, copied)->str : text;
}

static const char *unit_alias(const char *name)
{
    return text_format("cufc_%.58s", name);
}

const char *module_spelling(Scope *module)
{
    const Symbol *homonym = scope_find(module, module->name);
    return homonym && homonym->kind != SYMBOL_OPAQUE ? unit_alias(module->name) : module->name;
}

static bool exports(Scope *module, const char *name)
{
    const Symbol *symbol = name ? scope_find(module, name) : NULL;
    return symbol && symbol->kind != SYMBOL_OPAQUE && symbol_is_public(symbol);
}

// A procedure may use a module that has its own interface, and any scope may declare a name that
// cudafor has too, whose contents differ between compilers.
static StringList clashing_names(Scope *scope, Scope *module)
{
    StringList names = {0};
    if (scope->kind == SCOPE_PROCEDURE && exports(module, scope->name) &&
        scope_find(module, scope->name)->kind != SYMBOL_GENERIC)
        VEC_PUSH(names, scope->name);
    if (text_equal(module->name, "cudafor"))
        VEC_EACH (symbol, scope->symbols)
            if ((*symbol)->kind != SYMBOL_GENERIC && (*symbol)->name != scope->name &&
                ((*symbol)->mentions.count > 0 || (*symbol)->unit) &&
                exports(module, (*symbol)->name))
                VEC_PUSH(names, (*symbol)->name);
    return names;
}

static bool is_renamed(const Use *use, const char *name)
{
    VEC_EACH (item, use->items)
        if (item->remote == name)
            return true;
    return false;
}

static void rename_clashes(Patcher *patcher, const Stmt *stmt, Scope *module)
{
    StringList names = clashing_names(stmt->info->scope, module);
    const char *renames = "";
    VEC_EACH (name, names) {
        const char *rename = text_format("%s => %s", fresh_name(patcher, "unused"), *name);
        VEC_EACH (item, stmt->use.items)
            if (item->local == *name && item->remote == *name)
                edit_span(patcher->edits, stmt->source, item->span, rename);
        if (!stmt->use.only && !is_renamed(&stmt->use, *name))
            renames = text_format("%s, %s", renames, rename);
    }
    if (*renames)
        edit_replace(patcher->edits, stmt,
                     text_format("%s%s", edited_stmt(patcher->edits, stmt), renames));
}

typedef struct {
    const char *name;
    bool is_found;
} Search;

static void find_name(Expr *expr, void *context)
{
    Search *search = context;
    search->is_found |= expr->kind == EXPR_NAME && expr->name == search->name;
}

static bool is_in_expression(const Unit *unit, const char *name)
{
    Search search = {name, false};
    VEC_EACH (stmt, unit->body)
        stmt_walk_exprs(*stmt, find_name, &search);
    VEC_EACH (inner, unit->contained)
        search.is_found |= is_in_expression(*inner, name);
    return search.is_found;
}

// NVIDIA's modules also hold the device's built-in names and overloads of intrinsics, which cufc
// knows without a module. And nvfortran overlooks a name that is missing but never used.
static bool is_dropped(const Stmt *stmt, Scope *module, const UseItem *item)
{
    Scope *scope = stmt->info->scope;
    if (module->is_intrinsic || strchr(item->remote, '(') || exports(module, item->remote))
        return false;
    if (text_equal(module->name, "cudafor") || text_equal(module->name, "cudadevice"))
        return item->local == item->remote;
    if (scope_find(scope, item->local) || is_in_expression(scope->unit, item->local))
        return false;
    warning_at(span_location(stmt, item->span), "module '%s' has no '%s'", module->name,
               item->remote);
    return true;
}

static void drop_missing_names(Patcher *patcher, const Stmt *stmt, Scope *module)
{
    StringList kept = {0};
    VEC_EACH (item, stmt->use.items)
        if (!is_dropped(stmt, module, item))
            VEC_PUSH(kept, edited_span(patcher->edits, stmt->source, item->span));
    if (kept.count < stmt->use.items.count)
        edit_span(patcher->edits, stmt->source,
                  (Span){stmt->use.items.items[0].span.begin, stmt->span.end}, comma_list(kept));
}

void respell_use(Patcher *patcher, const Stmt *use)
{
    Scope *module = scope_used_module(use->info->scope, use);
    if (!module)
        return;
    if (module_spelling(module) != module->name)
        edit_span(patcher->edits, use->source, use->use.module.span, module_spelling(module));
    rename_clashes(patcher, use, module);
    if (use->use.only)
        drop_missing_names(patcher, use, module);
}

static bool program_name_clashes(const Unit *program)
{
    const Symbol *homonym = scope_find(program->info->scope, program->name);
    VEC_EACH (stmt, program->body)
        if ((*stmt)->kind == STMT_USE && (*stmt)->use.module.name == program->name)
            return true;
    return (homonym && homonym->kind != SYMBOL_OPAQUE) || is_in_expression(program, program->name);
}

static void respell_ancestor(Patcher *patcher, const Unit *submodule)
{
    Scope *module = submodule->info->scope;
    while (module->parent && module->parent->kind == SCOPE_MODULE)
        module = module->parent;
    const char *parent = submodule->heading->parent;
    if (module->unit->kind == UNIT_MODULE && module_spelling(module) != module->name)
        edit_replace(patcher->edits, submodule->first,
                     text_format("submodule (%s%s%s) %s", module_spelling(module),
                                 parent ? ":" : "", parent ? parent : "", submodule->name));
}

void respell_unit(Patcher *patcher, Unit *unit)
{
    if (unit->kind == UNIT_SUBMODULE)
        respell_ancestor(patcher, unit);
    bool is_module = unit->kind == UNIT_MODULE;
    if (is_module ? module_spelling(unit->info->scope) == unit->info->scope->name
                  : unit->kind != UNIT_PROGRAM || !unit->name || !program_name_clashes(unit))
        return;
    edit_span(patcher->edits, unit->first->source, unit->heading->name.span,
              unit_alias(unit->name));
    edit_replace(patcher->edits, unit->end, "end");
    // Makefiles expect a .mod file of the module's own name.
    if (is_module)
        edit_enclose(patcher->edits, unit->end, NULL, text_format("module %s\nend", unit->name));
}
