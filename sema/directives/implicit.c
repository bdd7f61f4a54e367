// Spells out the variables that `default` and `defaultmap` govern, or that a task copies, so that
// later stages see plain clauses.
#include "parser/fortran/walk.h"
#include "sema/directives/clauses.h"
#include "sema/directives/openacc.h"

typedef struct {
    const Stmt *directive;
    GHashTable *seen;
    ExprList names;
} Outsiders;

static void note_outsider(Expr *expr, void *context)
{
    Outsiders *found = context;
    const Value *value = expr->kind == EXPR_NAME ? expr->info : NULL;
    const Symbol *symbol = value && value->kind == VALUE_SYMBOL ? value->symbol : NULL;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->shape != SHAPE_ASSUMED_SIZE &&
        (symbol_is_module_entity(symbol) ||
         scope_contains(symbol->scope, found->directive->info->scope)) &&
        g_hash_table_add(found->seen, (void *)symbol))
        VEC_PUSH(found->names, expr);
}

static bool has_sharing_clause(const Stmt *directive, const Symbol *variable)
{
    static const ClauseKind KINDS[] = {CLAUSE_PRIVATE,   CLAUSE_FIRST_PRIVATE, CLAUSE_LAST_PRIVATE,
                                       CLAUSE_REDUCTION, CLAUSE_LINEAR,        CLAUSE_SHARED};
    for (size_t k = 0; k < G_N_ELEMENTS(KINDS); k++)
        if (clause_names(directive, KINDS[k], variable))
            return true;
    return false;
}

static const char *category_of(const Symbol *variable)
{
    return symbol_has(variable, ATTR_POINTER)       ? "pointer"
           : symbol_has(variable, ATTR_ALLOCATABLE) ? "allocatable"
           : counts_as_scalar(variable)             ? "scalar"
                                                    : "aggregate";
}

// A task has its own copy of whatever the constructs round it do not share.
static bool is_private_round(const Stmt *task, const Symbol *variable)
{
    for (const Stmt *outer = task->parent; outer; outer = outer->parent) {
        if (outer->kind == STMT_BLOCK && outer->info->inner == variable->scope)
            return true;
        if (outer->kind != STMT_ACC)
            continue;
        if (has_sharing_clause(outer, variable))
            return !clause_names(outer, CLAUSE_SHARED, variable);
        if (outer->acc.leaves & (LEAF_TEAMS | LEAF_PARALLEL))
            return false;
        if (outer->acc.leaves & LEAF_TARGET)
            return counts_as_scalar(variable) && !clause_names(outer, CLAUSE_DATA, variable);
    }
    return false;
}

void add_implicit_clauses(Stmt *directive)
{
    const Clause *given = find_clause(directive, CLAUSE_DEFAULT);
    const ClauseKind by_default = !given                                ? CLAUSE_UNKNOWN
                                  : has_modifier(given, "private")      ? CLAUSE_PRIVATE
                                  : has_modifier(given, "firstprivate") ? CLAUSE_FIRST_PRIVATE
                                                                        : CLAUSE_UNKNOWN;
    const bool is_task = !given && directive->acc.leaves & (LEAF_TASK | LEAF_TASKLOOP);
    if (!by_default && !is_task && !find_clause(directive, CLAUSE_DEFAULT_MAP))
        return;
    Outsiders found = {directive, arena_table(), {0}};
    VEC_EACH (stmt, directive->body)
        stmt_walk_exprs(*stmt, note_outsider, &found);
    ClauseList added = {0};
    VEC_EACH (name, found.names) {
        const Symbol *variable = (*name)->info->symbol;
        const Clause *map = default_map(directive->acc.clauses, category_of(variable));
        Clause clause = {.kind = is_task && is_private_round(directive, variable)
                                     ? CLAUSE_FIRST_PRIVATE
                                     : by_default};
        if (has_sharing_clause(directive, variable))
            clause.kind = CLAUSE_UNKNOWN;
        if (map && !clause.kind && !clause_names(directive, CLAUSE_DATA, variable) &&
            (!has_sharing_clause(directive, variable) ||
             clause_names(directive, CLAUSE_SHARED, variable))) {
            clause.kind = map->actions & DATA_FIRST_PRIVATE ? CLAUSE_FIRST_PRIVATE : CLAUSE_DATA;
            clause.actions = map->actions;
        }
        VEC_PUSH(clause.arguments, (DirectiveArgument){.value = *name});
        if (clause.kind)
            VEC_PUSH(added, clause);
    }
    VEC_EACH (clause, added)
        VEC_PUSH(directive->acc.clauses, *clause);
}
