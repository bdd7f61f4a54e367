// Searches statements, and the procedures that they call, for uses of host data.
#include "lower/fortran/acc/reach.h"

#include "base/arena.h"
#include "lower/fortran/acc/access.h"

typedef struct {
    const Value *object; // NULL inside a procedure, where any object counts
    GHashTable *visited; // procedures
    bool found;
} Search;

static void search_statements(Search *search, StmtList statements);

bool is_indirect_component(const Value *value)
{
    return value->kind == VALUE_COMPONENT &&
           (symbol_has(value->symbol, ATTR_ALLOCATABLE) || symbol_has(value->symbol, ATTR_POINTER));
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
        Search inner = {.visited = search->visited};
        search_statements(&inner, callee->unit->body);
        search->found |= inner.found;
    }
}

static void search_value(Value *value, void *context)
{
    Search *search = context;
    search->found |= is_host_indirection(value) && is_within_object(search, value->base);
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

bool follows_components(StmtList statements, const Value *object)
{
    if (!type_has(object->type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT))
        return false;
    Search search = {.object = object, .visited = arena_table_passing()};
    search_statements(&search, statements);
    return search.found;
}

void add_followed_objects(ValueList *objects, StmtList statements)
{
    Accesses accesses = {0};
    VEC_EACH (stmt, statements)
        collect_accesses(&accesses, *stmt);
    VEC_EACH (access, accesses.all) {
        Value *object = access->variable;
        if (is_plain_scalar(object) && object->space <= SPACE_PINNED &&
            !list_has_value(*objects, object) && follows_components(statements, object))
            VEC_PUSH(*objects, object);
    }
}

static void search_calls(Value *value, void *search);

static void search_call(Value *call, void *context)
{
    Search *search = context;
    if (call->kind != VALUE_CALL || call->symbol->kind == SYMBOL_STATEMENT_FUNCTION ||
        is_library_procedure(call->symbol) || !g_hash_table_add(search->visited, call->symbol))
        return;
    const Symbol *callee = call->symbol->definition;
    search->found |= !callee || (call->base && call->base->type.polymorphic);
    for (int i = 0; !search->found && i < callee->unit->body.count; i++) {
        Accesses accesses = {0};
        collect_accesses(&accesses, callee->unit->body.items[i]);
        VEC_EACH (access, accesses.all)
            search->found |= access->is_written && (value_root(access->variable)->acc_declared ||
                                                    value_root(access->variable)->selector);
        each_nested_value(callee->unit->body.items[i], search_calls, search);
    }
}

static void search_calls(Value *value, void *search)
{
    value_walk(value, search_call, search);
}

bool routines_change_declared(const Stmt *stmt)
{
    Search search = {.visited = arena_table_passing()};
    each_nested_value(stmt, search_calls, &search);
    return search.found;
}
