// Deals with the local variables that a procedure leaves on the device. On the stack, another
// procedure's variable would take the address, and seem to be present. So an array gets static
// storage, as with nvfortran, and whatever cannot leaves the device when its scope ends.
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"
#include "parser/fortran/walk.h"

typedef struct {
    const Scope *scope;
    GHashTable *seen;
    SymbolList locals;
} Search;

static void add_local(Search *search, const Value *entered)
{
    Symbol *local = entered && value_is_variable(entered) ? value_root(entered) : NULL;
    if (local && local->scope == search->scope && local->space == SPACE_HOST && !local->is_dummy &&
        !local->cray_pointer && !symbol_is_indirect(local) && !symbol_is_saved(local) &&
        g_hash_table_add(search->seen, local))
        VEC_PUSH(search->locals, local);
}

static void find_entries(Stmt *stmt, void *search)
{
    const ValueList named =
        acc_roles(stmt) & ACC_ENTER ? clause_variables(stmt, CLAUSE_DATA) : (ValueList){0};
    VEC_EACH (variable, named)
        add_local(search, *variable);
    const Value *call = stmt->kind == STMT_CALL && stmt->info ? stmt->info->call : NULL;
    if (call && calls_routine(call, "acc_") &&
        g_regex_match_simple("copyin|create", value_generic(call)->name, 0, 0))
        add_local(search, call->operands.items[0]);
}

static bool can_be_static(const Patcher *patcher, const Symbol *local)
{
    const Scope *scope = local->scope;
    return !patcher->options->is_reentrant && !patcher->is_pure && scope->kind == SCOPE_PROCEDURE &&
           !symbol_has(scope->procedure, ATTR_RECURSIVE) && local->shape == SHAPE_EXPLICIT &&
           local->type.class != TYPE_DERIVED && type_bytes(local->type) > 0 && !local->is_result &&
           !local->is_equivalenced && !symbol_is_automatic(local);
}

Layer entered_locals(Patcher *patcher, const Scope *scope, StmtList body)
{
    Search search = {scope, arena_table(), {0}};
    for (int k = 0; patcher->options->openacc && k < body.count; k++)
        stmt_walk(body.items[k], find_entries, &search);
    Layer lines = {0};
    VEC_EACH (each, search.locals) {
        const Symbol *local = *each;
        if (can_be_static(patcher, local)) {
            lines.opening = join_lines(lines.opening, text_format("save :: %s", local->name));
            continue;
        }
        const char *holder = fresh_name(patcher, "local");
        add_use(patcher, "cufc_acc");
        lines.opening =
            join_lines(lines.opening, text_format("type(cufc_acc_local) :: %s", holder));
        lines.closing =
            join_lines(lines.closing, text_format("call cufc_acc_note_local(%s%%range, %s)", holder,
                                                  object_operand(local->type, local->name)));
    }
    return lines;
}
