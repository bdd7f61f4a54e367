// Spells out the variables that an OpenMP directive names only by implication: by `default` or
// `defaultmap`, by having a mapper, or by being a task. Later stages see plain clauses.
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

// Of kind CLAUSE_UNKNOWN if nothing is implied.
static Clause implied_clause(const CStmt *directive, const CSymbol *variable, bool has_mapper)
{
    const Directive *own = &directive->pragma->directive;
    const Clause *given = c_find_clause(directive, CLAUSE_DEFAULT);
    const CItem *item = sharing_item(directive, variable);
    if (!item && given && has_modifier(given, "private"))
        return (Clause){.kind = CLAUSE_PRIVATE};
    if (!item && (given ? has_modifier(given, "firstprivate")
                        : own->leaves & (LEAF_TASK | LEAF_TASKLOOP) &&
                              is_private_round(directive, variable)))
        return (Clause){.kind = CLAUSE_FIRST_PRIVATE};
    const bool is_pointer = variable->type->kind == C_TYPE_POINTER;
    const Clause *map = default_map(own->clauses, is_pointer                    ? "pointer"
                                                  : c_is_scalar(variable->type) ? "scalar"
                                                                                : "aggregate");
    if (!(map || has_mapper) || variable->declared || variable->flags & C_SPEC_DEVICE_DATA ||
        (item && item->clause->kind != CLAUSE_SHARED))
        return (Clause){0};
    if (!map)
        return (Clause){.kind = CLAUSE_DATA, .actions = DATA_IN | DATA_OUT};
    if (map->actions & DATA_FIRST_PRIVATE)
        return (Clause){.kind = is_pointer ? CLAUSE_UNKNOWN : CLAUSE_FIRST_PRIVATE};
    return (Clause){.kind = CLAUSE_DATA, .actions = map->actions};
}

void c_add_implicit_items(const CSema *sema, CStmt *directive)
{
    const Directive *own = &directive->pragma->directive;
    if (!own->is_openmp ||
        !(own->leaves & (LEAF_TASK | LEAF_TASKLOOP | (sema->has_mappers ? LEAF_TARGET : 0)) ||
          c_find_clause(directive, CLAUSE_DEFAULT) || c_find_clause(directive, CLAUSE_DEFAULT_MAP)))
        return;
    VEC_EACH (each, sema->mentioned) {
        const CSymbol *variable = *each;
        const CExprList names = c_references_in(variable, directive->body->span);
        if (!names.count || variable->kind != C_SYMBOL_VARIABLE || !c_is_complete(variable->type) ||
            c_span_holds(directive->span, variable->token))
            continue;
        Clause *clause = NEW(Clause);
        const CItem *item = sharing_item(directive, variable);
        const CMapping *mapping =
            own->leaves & LEAF_TARGET && (!item || item->clause->kind == CLAUSE_SHARED)
                ? c_default_mapping(sema, variable->type, names.items[0]->span.first->at)
                : NULL;
        *clause = implied_clause(directive, variable, mapping);
        if (clause->kind)
            VEC_PUSH(directive->pragma->items,
                     (CItem){clause, names.items[0]->span, .object = names.items[0],
                             .mapping = clause->kind == CLAUSE_DATA ? mapping : NULL});
    }
}
