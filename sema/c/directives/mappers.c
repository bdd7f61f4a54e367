// Analyses `declare mapper`, and finds the mapper that applies to an item of a clause.
#include "base/text.h"
#include "sema/c/sema.h"
#include "sema/directives/rules.h"

// The token in the parentheses of `mapper(name)` among the clause's modifiers, or NULL.
static const CToken *named_mapper(const CPragma *pragma, const Clause *clause)
{
    if (!has_modifier(clause, "mapper"))
        return NULL;
    const CToken *token = pragma->tokens.items[clause->position];
    while (!c_token_is(token, "mapper"))
        token++;
    return c_token_is(token + 1, "(") ? token + 2 : token;
}

// A mapper is a name in its scope, which no identifier can be.
static const char *name_in_scope(const char *name, const CType *type)
{
    return intern(text_format("mapper %s of %p", name, (void *)type->record));
}

const CPragma *c_find_mapper(const CSema *sema, const char *name, const CType *type)
{
    type = c_leaf_type(type);
    const CSymbol *found = type->record ? c_look_up(sema, name_in_scope(name, type)) : NULL;
    return found ? found->mapper : NULL;
}

void c_choose_mapper(const CSema *sema, const CPragma *pragma, CItem *item)
{
    const CToken *name = named_mapper(pragma, item->clause);
    const CSymbol *own = c_named_symbol(item->object);
    if (!pragma->directive.is_openmp || item->clause->kind != CLAUSE_DATA ||
        item->clause->takes != TAKES_DATA || pragma->directive.leaves == LEAF_DECLARE ||
        (own && own == pragma->mapped))
        return;
    item->mapper = c_find_mapper(sema, name ? name->text : "default", c_element_type(item));
    if (name && !item->mapper && !c_token_is(name, "default"))
        error_at(name->at, "no mapper '%s' is declared for the type of '%s'", name->text,
                 c_span_text(item->span));
    else if (item->mapper && item->ranges.count > 1)
        error_at(item->span.first->at, "'%s' has a mapper, so it may have only one range",
                 c_span_text(item->span));
}

void c_analyse_mapper(CSema *sema, CPragma *pragma)
{
    const CType *type = pragma->kind ? c_named_type(sema, pragma->kind) : NULL;
    if (!type || !type->record) {
        error_at(pragma->span.first->at,
                 "'%s' takes a struct or union type and a name, in parentheses",
                 directive_text(&pragma->directive));
        return;
    }
    const DirectiveArgument declared = pragma->directive.arguments.items[0];
    const CToken *before = pragma->tokens.items[declared.first - 1],
                 *variable = pragma->tokens.items[declared.end - 1];
    c_open_scope(sema);
    c_bind(sema->scope, pragma->mapped = c_new_symbol(C_SYMBOL_VARIABLE, variable, type));
    c_analyse_clauses(sema, pragma);
    c_close_scope(sema);
    CSymbol *entry = c_new_symbol(C_SYMBOL_TYPEDEF, variable, type);
    entry->name = name_in_scope(c_token_is(before, ":") ? before[-1].text : "default", type);
    entry->mapper = pragma;
    sema->has_mappers = true;
    c_bind(sema->scope, entry);
}
