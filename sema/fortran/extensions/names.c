// Program units and common blocks that are named like something else, which gfortran refuses.
#include "lexer/fortran/characters.h"
#include "parser/fortran/walk.h"
#include "sema/fortran/extensions/extensions.h"

static const char *unit_alias(const char *name)
{
    return text_format("cufc_%.58s", name);
}

const char *module_spelling(Scope *module)
{
    const Symbol *homonym = scope_find(module, module->name);
    return homonym && homonym->kind != SYMBOL_OPAQUE ? unit_alias(module->name) : module->name;
}

const char *external_alias(const char *name)
{
    return text_format("cufc_unseen_%.51s", name);
}

bool is_module_name(const Scope *scope, const char *name)
{
    VEC_EACH (module, scope->names->analysis->modules_in_use)
        if ((*module)->name == name)
            return true;
    return false;
}

static void strike_name(Expr *expr, void *name)
{
    if (expr->kind == EXPR_NAME && expr->name == *(const char **)name)
        *(const char **)name = NULL;
}

bool is_in_expression(const Unit *unit, const char *name)
{
    VEC_EACH (stmt, unit->body)
        stmt_walk_exprs(*stmt, strike_name, &name);
    VEC_EACH (inner, unit->contained)
        if (name && is_in_expression(*inner, name))
            return true;
    return !name;
}

// NULL if it can keep its name.
static const char *alias_of(const Review *review)
{
    const Unit *unit = review->unit;
    Scope *scope = unit->info->scope;
    if (unit->kind == UNIT_SUBROUTINE && !unit->parent && !unit->info->symbol->bind_name &&
        is_module_name(scope, unit->name)) {
        fix(review, FIX_ALIAS, NULL, unit->name);
        return external_alias(unit->name);
    }
    if (!unit->name || (unit->kind != UNIT_MODULE && unit->kind != UNIT_PROGRAM))
        return NULL;
    bool clashes = module_spelling(scope) != scope->name ||
                   (unit->kind == UNIT_PROGRAM &&
                    (is_module_name(scope, unit->name) || is_in_expression(unit, unit->name)));
    return clashes ? unit_alias(unit->name) : NULL;
}

void review_unit_name(const Review *review)
{
    const Unit *unit = review->unit;
    Scope *module = unit->info->scope;
    while (module->parent && module->parent->kind == SCOPE_MODULE)
        module = module->parent;
    const char *alias = alias_of(review), *parent = unit->heading->parent;
    if (unit->kind == UNIT_SUBMODULE && module->unit->kind == UNIT_MODULE &&
        module_spelling(module) != module->name)
        fix_span(review, unit->first, unit->first->span,
                 text_format("submodule (%s%s%s) %s", module_spelling(module), parent ? ":" : "",
                             parent ? parent : "", unit->name));
    if (!alias)
        return;
    fix_span(review, unit->first, unit->heading->name.span, alias);
    fix_span(review, unit->end, unit->end->span, "end");
    // Makefiles expect a .mod file of the module's own name.
    if (unit->kind == UNIT_MODULE)
        fix(review, FIX_AFTER, unit->end, text_format("module %s\nend", unit->name));
}

// A common block that is named like a module or the main program keeps its symbol through a binding
// label. `begin` may be at the slash before the name.
static void review_common_name(const Review *review, int begin)
{
    const char *text = review->context.stmt->source->text, *start = skip_blanks(text + begin + 1);
    if (text[begin] != '/')
        return;
    const char *end = skip_name(start);
    const char *name = intern(arena_adopt(g_ascii_strdown(start, end - start), g_free));
    bool clashes = is_module_name(review->context.scope, name);
    VEC_EACH (unit, review->context.scope->names->analysis->program->tree->units)
        clashes |= (*unit)->name == name &&
                   ((*unit)->kind == UNIT_PROGRAM || (*unit)->kind == UNIT_MODULE);
    if (!clashes)
        return;
    const char *alias = text_format("cufc_common_%.51s", name);
    fix_span(review, review->context.stmt, (Span){(int)(start - text), (int)(end - text)}, alias);
    fix(review, FIX_DECLARE, NULL, text_format("bind(c, name='%s_') :: /%s/", name, alias));
}

void review_common_names(const Review *review)
{
    const Stmt *stmt = review->context.stmt;
    if (stmt->kind == STMT_COMMON)
        VEC_EACH (group, stmt->groups)
            review_common_name(review, group->span.begin);
    else
        VEC_EACH (entity, stmt->declaration.entities)
            review_common_name(review, entity->span.begin);
}
