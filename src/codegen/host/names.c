// Each respelling depends only on the name and its module, so that all files agree on it.
#include "codegen/host/names.h"

#include "parser/walk.h"

const char *host_spelling(const char *name)
{
    return name[0] == '_' ? text_format("cufc%s", name) : name;
}

static void respell(Patcher *patcher, const Stmt *stmt, Name name)
{
    if (name.name && name.name[0] == '_')
        edit_span(patcher->edits, stmt->source, name.span, host_spelling(name.name));
}

static void respell_use(Patcher *patcher, Stmt *stmt)
{
    Scope *module = scope_used_module(stmt->info->scope, stmt);
    if (module && module_spelling(module) != module->name)
        edit_span(patcher->edits, stmt->source, stmt->use.module.span, module_spelling(module));
    VEC_EACH (item, stmt->use.items)
        if (item->local[0] == '_' || item->remote[0] == '_')
            edit_span(
                patcher->edits, stmt->source, item->span,
                text_format("%s => %s", host_spelling(item->local), host_spelling(item->remote)));
}

void respell_names(Patcher *patcher, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_USE:
        respell_use(patcher, stmt);
        break;
    case STMT_ATTRIBUTE:
        VEC_EACH (entity, stmt->declaration.entities)
            respell(patcher, stmt, (Name){entity->name, entity->name_span});
        break;
    case STMT_INTERFACE:
        respell(patcher, stmt, stmt->interface.name);
        respell_names(patcher, stmt->end);
        VEC_EACH (list, stmt->body)
            respell_names(patcher, *list);
        break;
    case STMT_MODULE_PROCEDURE:
        VEC_EACH (name, stmt->names)
            respell(patcher, stmt, *name);
        break;
    case STMT_END:
        respell(patcher, stmt, stmt->end_name);
        break;
    default:
        break;
    }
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

static bool program_name_clashes(Unit *program)
{
    const Symbol *homonym = scope_find(program->info->scope, program->name);
    Search search = {program->name, homonym && homonym->kind != SYMBOL_OPAQUE};
    VEC_EACH (stmt, program->body) {
        search.is_found |= (*stmt)->kind == STMT_USE && (*stmt)->use.module.name == program->name;
        stmt_walk_exprs(*stmt, find_name, &search);
    }
    return search.is_found;
}

void respell_unit(Patcher *patcher, Unit *unit)
{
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
