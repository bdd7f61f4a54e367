// Analyses `declare mapper`, and finds the mapper that applies to an item of a clause.
#include "base/arena.h"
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

static const CPragma *find_mapper(const CSema *sema, const char *name, const CType *type)
{
    type = c_leaf_type(type);
    const CSymbol *found = type->record ? c_look_up(sema, name_in_scope(name, type)) : NULL;
    return found ? found->mapper : NULL;
}

static const CMapping *mapping_of(const CSema *sema, const CType *type, const CPragma *mapper,
                                  const char *member);

static void add_members(const CSema *sema, CMapping *mapping, const CRecord *record)
{
    if (!record || record->is_union)
        return;
    VEC_EACH (field, record->fields) {
        if (!field->name) {
            add_members(sema, mapping, field->type->record);
        } else if (c_is_complete(field->type)) {
            const CMapping *member = mapping_of(
                sema, field->type, find_mapper(sema, "default", field->type), field->name);
            if (member)
                VEC_PUSH(mapping->members, member);
        }
    }
}

static const CMapping *mapping_of(const CSema *sema, const CType *type, const CPragma *mapper,
                                  const char *member)
{
    CMapping mapping = {type, mapper, member, {0}};
    if (!mapper && sema->has_mappers)
        add_members(sema, &mapping, c_leaf_type(type)->record);
    if (!mapper && !mapping.members.count)
        return NULL;
    CMapping *kept = NEW(CMapping);
    *kept = mapping;
    return kept;
}

// A mapper's clauses are written out where it is used, so their names must mean the same there.
static void check_names(const CSema *sema, const CMapping *mapping, Location at)
{
    if (!mapping)
        return;
    VEC_EACH (member, mapping->members)
        check_names(sema, *member, at);
    const CPragma *mapper = mapping->mapper;
    if (!mapper)
        return;
    VEC_EACH (symbol, sema->mentioned)
        if (*symbol != mapper->mapped && c_is_used_in(*symbol, mapper->span) &&
            c_look_up(sema, (*symbol)->name) != *symbol)
            error_at(at,
                     "the mapper at line %d uses '%s', which is hidden here; rename one of them",
                     mapper->span.first->at.line, (*symbol)->name);
    VEC_EACH (part, mapper->items)
        check_names(sema, part->mapping, at);
}

const CMapping *c_default_mapping(const CSema *sema, const CType *type, Location at)
{
    const CMapping *mapping = mapping_of(sema, type, find_mapper(sema, "default", type), NULL);
    check_names(sema, mapping, at);
    return mapping;
}

void c_choose_mapper(const CSema *sema, const CPragma *pragma, CItem *item)
{
    if (!pragma->directive.is_openmp || item->clause->kind != CLAUSE_DATA ||
        item->clause->takes != TAKES_DATA || pragma->directive.leaves == LEAF_DECLARE)
        return;
    const CToken *name = named_mapper(pragma, item->clause);
    const CType *type = c_element_type(item);
    const bool is_own = pragma->mapped && c_named_symbol(item->object) == pragma->mapped;
    const CPragma *mapper = is_own ? NULL : find_mapper(sema, name ? name->text : "default", type);
    item->mapping = mapping_of(sema, type, mapper, NULL);
    if (!pragma->mapped)
        check_names(sema, item->mapping, item->span.first->at);
    if (name && !mapper && !is_own && !c_token_is(name, "default"))
        error_at(name->at, "no mapper '%s' is declared for the type of '%s'", name->text,
                 c_span_text(item->span));
    else if (item->mapping && item->ranges.count > 1)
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
