// Gives static storage, as nvfortran does, to the local arrays that a procedure leaves on the
// device. On the stack, another procedure's array would take the address, and seem to be present.
#include "codegen/host_fortran/regions/calls.h"
#include "parser/fortran/walk.h"

typedef struct {
    const Scope *scope;
    GHashTable *seen;
    StringList names;
} Search;

static void add_array(Search *search, const Value *entered)
{
    const Symbol *array = entered && value_is_variable(entered) ? value_root(entered) : NULL;
    if (array && array->scope == search->scope && array->shape == SHAPE_EXPLICIT &&
        array->space == SPACE_HOST && array->type.class != TYPE_DERIVED &&
        type_bytes(array->type) > 0 && !array->is_dummy && !array->is_result &&
        !array->cray_pointer && !array->is_equivalenced && !symbol_is_automatic(array) &&
        !symbol_is_saved(array) && g_hash_table_add(search->seen, (void *)array))
        VEC_PUSH(search->names, array->name);
}

static void find_entries(Stmt *stmt, void *search)
{
    const ValueList named =
        acc_roles(stmt) & ACC_ENTER ? clause_variables(stmt, CLAUSE_DATA) : (ValueList){0};
    VEC_EACH (variable, named)
        add_array(search, *variable);
    const Value *call = stmt->kind == STMT_CALL && stmt->info ? stmt->info->call : NULL;
    if (call && calls_routine(call, "acc_") &&
        g_regex_match_simple("copyin|create", call->generic->name, 0, 0))
        add_array(search, call->operands.items[0]);
}

const char *save_entered_locals(const Patcher *patcher, const Scope *scope, StmtList body)
{
    if (!patcher->options->openacc || patcher->options->is_reentrant || patcher->is_pure ||
        scope->kind != SCOPE_PROCEDURE || symbol_has(scope->procedure, ATTR_RECURSIVE))
        return NULL;
    Search search = {scope, arena_table(), {0}};
    VEC_EACH (stmt, body)
        stmt_walk(*stmt, find_entries, &search);
    return search.names.count ? text_format("save :: %s", comma_list(search.names)) : NULL;
}
