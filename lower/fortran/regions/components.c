// Searches a region, and the procedures that it calls, for uses of components that hold host data.
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

typedef struct {
    const Value *object;  // NULL inside a procedure, where any object counts
    GHashTable *visited;  // procedures
    SymbolList repointed; // components whose targets the region chooses itself
    bool found;
} Search;

static void search_statements(Search *search, StmtList statements);

bool is_indirect_component(const Value *value)
{
    return value->kind == VALUE_COMPONENT &&
           (symbol_has(value->symbol, ATTR_ALLOCATABLE) || symbol_has(value->symbol, ATTR_POINTER));
}

bool is_plain_scalar(const Value *variable)
{
    while (variable && variable->rank == 0)
        variable = variable->base;
    return !variable;
}

Value *whole_variable(const Value *designator)
{
    while (designator->base)
        designator = designator->base;
    return (Value *)designator;
}

static bool is_host_indirection(const Value *value)
{
    return is_indirect_component(value) && value->symbol->space <= SPACE_PINNED &&
           !value->symbol->implicitly_managed;
}

static bool is_within_object(const Search *search, const Value *part)
{
    while (part && search->object && !same_value(part, search->object))
        part = part->base;
    return part;
}

static void search_callee(Search *search, const Value *call)
{
    const Symbol *callee = call->symbol ? call->symbol->definition : NULL;
    VEC_EACH (actual, call->operands) {
        if (!callee || !*actual || (*actual)->type.class != TYPE_DERIVED ||
            !is_within_object(search, *actual) ||
            !g_hash_table_add(search->visited, (void *)callee))
            continue;
        Search inner = {.visited = search->visited, .repointed = search->repointed};
        search_statements(&inner, callee->unit->body);
        search->found |= inner.found;
    }
}

static void search_value(Value *value, void *context)
{
    Search *search = context;
    bool is_followed = is_host_indirection(value) && is_within_object(search, value->base);
    VEC_EACH (component, search->repointed)
        is_followed &= *component != value->symbol;
    search->found |= is_followed;
    if (value->kind == VALUE_CALL)
        search_callee(search, value);
}

static void search_tree(Value *value, void *search)
{
    value_walk(value, search_value, search);
}

static void search_statements(Search *search, StmtList statements)
{
    VEC_EACH (stmt, statements)
        each_nested_value(*stmt, search_tree, search);
}

static void note_repointed(Stmt *stmt, void *context)
{
    ValueList *pointers = context;
    const Value *left =
        stmt->kind == STMT_POINTER_ASSIGNMENT ? stmt->assignment.target->info : NULL;
    if (left)
        VEC_PUSH(*pointers, (Value *)left);
    for (int k = 0; stmt->kind == STMT_NULLIFY && k < stmt->allocation.objects.count; k++)
        VEC_PUSH(*pointers, stmt->allocation.objects.items[k]->info);
}

ValueList repointed_components(const Stmt *stmt)
{
    ValueList pointers = {0}, components = {0};
    stmt_walk((Stmt *)stmt, note_repointed, &pointers);
    VEC_EACH (pointer, pointers)
        if (*pointer && (*pointer)->kind == VALUE_COMPONENT)
            VEC_PUSH(components, *pointer);
    return components;
}

bool follows_components(const Stmt *stmt, const Value *object)
{
    if (!type_has(object->type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT))
        return false;
    Search search = {.object = object, .visited = arena_table_passing()};
    const ValueList repointed = repointed_components(stmt);
    VEC_EACH (component, repointed)
        VEC_PUSH(search.repointed, (*component)->symbol);
    search_statements(&search, stmt->body);
    return search.found;
}
