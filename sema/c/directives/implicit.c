// Spells out the private variables that an OpenMP directive names only by implication: by its
// `default` clause, or by being a task. Later stages see plain clauses.
#include "base/arena.h"
#include "sema/c/sema.h"
#include "sema/directives/rules.h"

static const CItem *sharing_item(const CStmt *directive, const CSymbol *variable)
{
    VEC_EACH (item, directive->pragma->items)
        if (c_root_name(item->object)->symbol == variable)
            return item;
    return NULL;
}

// A task has its own copy of whatever the constructs round it do not share.
static bool is_private_round(const CStmt *task, const CSymbol *variable)
{
    for (const CStmt *outer = task->parent; outer; outer = outer->parent) {
        if (!c_roles(outer))
            continue;
        const CItem *item = sharing_item(outer, variable);
        const unsigned leaves = outer->pragma->directive.leaves;
        if (c_span_holds(outer->span, variable->token))
            return true;
        if (item)
            return item->clause->kind != CLAUSE_SHARED && item->clause->kind != CLAUSE_DATA;
        if (leaves & (LEAF_TEAMS | LEAF_PARALLEL | LEAF_TARGET))
            return !(leaves & (LEAF_TEAMS | LEAF_PARALLEL)) && c_is_scalar(variable->type);
    }
    return !c_is_static(variable);
}

void c_add_implicit_items(const CSema *sema, CStmt *directive)
{
    const Clause *given = c_find_clause(directive, CLAUSE_DEFAULT);
    const bool is_task =
        !given && directive->pragma->directive.leaves & (LEAF_TASK | LEAF_TASKLOOP);
    const bool is_fresh = given && has_modifier(given, "private");
    if (!is_task && !is_fresh && !(given && has_modifier(given, "firstprivate")))
        return;
    Clause *clause = NEW(Clause);
    clause->kind = is_fresh ? CLAUSE_PRIVATE : CLAUSE_FIRST_PRIVATE;
    VEC_EACH (each, sema->mentioned) {
        const CSymbol *variable = *each;
        const CExprList names = c_references_in(variable, directive->body->span);
        if (names.count && variable->kind == C_SYMBOL_VARIABLE && c_is_complete(variable->type) &&
            !c_span_holds(directive->span, variable->token) && !sharing_item(directive, variable) &&
            (!is_task || is_private_round(directive, variable)))
            VEC_PUSH(directive->pragma->items,
                     (CItem){clause, names.items[0]->span, .object = names.items[0]});
    }
}
