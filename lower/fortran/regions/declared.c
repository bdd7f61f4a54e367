// Finds the variables of `declare` that a region shares with the routines that it calls. A routine
// uses the device's copy, so the region cannot work on a value that it was launched with.
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/usage.h"

typedef struct {
    Lowering *lowering;
    GHashTable *uses; // by key_of(): whether a routine defines it
    GHashTable *visited;
    bool is_in_routine;
} Search;

static void *key_of(const Symbol *variable)
{
    return variable->common ? (void *)intern(variable->common) : (void *)variable;
}

static void search_tree(Value *value, void *search);

static void search_value(Value *value, void *context)
{
    const Search *search = context;
    const Symbol *symbol = value->symbol;
    if (value->kind == VALUE_SYMBOL && search->is_in_routine && symbol->acc_declared &&
        !g_hash_table_contains(search->uses, key_of(symbol)))
        g_hash_table_insert(search->uses, key_of(symbol), GINT_TO_POINTER(false));
    const Symbol *callee = value->kind == VALUE_CALL && symbol ? symbol->definition : NULL;
    if (!callee || callee->runs == RUNS_ON_HOST ||
        !g_hash_table_add(search->visited, (void *)callee))
        return;
    VEC_EACH (stmt, callee->unit->body)
        each_nested_value(*stmt, search_tree,
                          &(Search){search->lowering, search->uses, search->visited, true});
    const Effects *effects = body_effects(search->lowering, callee);
    for (int k = 0; effects && k < effects->definitions.count; k++)
        g_hash_table_insert(search->uses, key_of(value_root(effects->definitions.items[k])),
                            GINT_TO_POINTER(true));
}

static void search_tree(Value *value, void *search)
{
    value_walk(value, search_value, search);
}

bool is_shared_with_routines(Routine *r, const Symbol *variable, bool is_defined)
{
    Captures *captures = r->captures;
    if (!variable->acc_declared)
        return false;
    if (!captures->routines_use) {
        Search search = {r->lowering, captures->routines_use = arena_table_passing(),
                         arena_table_passing(), false};
        VEC_EACH (stmt, captures->stmt->body)
            each_nested_value(*stmt, search_tree, &search);
    }
    void *routine_defines = NULL;
    return g_hash_table_lookup_extended(captures->routines_use, key_of(variable), NULL,
                                        &routine_defines) &&
           (is_defined || routine_defines);
}
