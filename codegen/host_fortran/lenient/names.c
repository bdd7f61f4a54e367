// Each respelling depends only on the name and its module, so that all files agree on it.
#include "codegen/host_fortran/lenient/names.h"

#include "base/arena.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/walk.h"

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

typedef struct {
    const char *name;
    bool is_found;
} Search;

static void find_name(Expr *expr, void *context)
{
    Search *search = context;
    search->is_found |= expr->kind == EXPR_NAME && expr->name == search->name;
}

bool is_in_expression(const Unit *unit, const char *name)
{
    Search search = {name, false};
    VEC_EACH (stmt, unit->body)
        stmt_walk_exprs(*stmt, find_name, &search);
    VEC_EACH (inner, unit->contained)
        search.is_found |= is_in_expression(*inner, name);
    return search.is_found;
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

// ---- Common blocks ----

static bool is_global_name(const Patcher *patcher, const char *name)
{
    VEC_EACH (module, patcher->file->modules)
        if ((*module)->name == name)
            return true;
    VEC_EACH (unit, patcher->edits->tree->units)
        if ((*unit)->name == name &&
            ((*unit)->kind == UNIT_PROGRAM || (*unit)->kind == UNIT_MODULE))
            return true;
    return false;
}

// `begin` is at the slash before the name.
static void respell_common(Patcher *patcher, const Stmt *stmt, int begin)
{
    const char *text = stmt->source->text, *start = skip_blanks(text + begin + 1);
    if (text[begin] != '/')
        return;
    const char *end = skip_name(start);
    const char *name = intern(arena_adopt(g_ascii_strdown(start, end - start), g_free));
    if (!is_global_name(patcher, name))
        return;
    const char *alias = text_format("cufc_common_%.51s", name);
    edit_span(patcher->edits, stmt->source, (Span){(int)(start - text), (int)(end - text)}, alias);
    add_declaration(patcher, text_format("bind(c, name='%s_') :: /%s/", name, alias));
}

void respell_commons(Patcher *patcher, const Stmt *stmt)
{
    if (stmt->kind == STMT_COMMON)
        VEC_EACH (group, stmt->groups)
            respell_common(patcher, stmt, group->span.begin);
    else
        VEC_EACH (entity, stmt->declaration.entities)
            respell_common(patcher, stmt, entity->span.begin);
}
