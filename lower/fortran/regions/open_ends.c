// Finds how far a region goes in a dummy such as `a(1)`. Old programs mean `a(*)` by that, and a
// copy of the declared size would lose their data; others mean what they say.
#include "lower/fortran/regions/regions.h"

#include "lower/fortran/usage.h"

typedef struct {
    Routine *routine;
    const Symbol *array;
    const Stmt *stmt; // in hand
    ValueList found;
} Search;

static bool is_known_on_entry(Routine *r, const Value *value)
{
    const Symbol *symbol = value->kind == VALUE_SYMBOL ? value->symbol : NULL;
    return value->constant || (symbol && counts_as_scalar(symbol) && value->space == SPACE_HOST &&
                               !symbol_has(symbol, ATTR_OPTIONAL) && is_invariant(r, value));
}

// The control of the region's loop that has this index, or NULL.
static const LoopControl *control_of(const Search *search, const Value *index)
{
    const Stmt *outside = search->routine->captures->stmt->parent;
    for (const Stmt *loop = search->stmt; loop != outside; loop = loop->parent)
        if (loop->kind == STMT_DO || loop->kind == STMT_CONCURRENT)
            VEC_EACH (control, loop->loop->controls)
                if (same_value(control->variable->info, index))
                    return control;
    return NULL;
}

static bool is_conditional(const Search *search)
{
    const Stmt *stmt = search->stmt, *region = search->routine->captures->stmt;
    while (stmt != region && stmt->kind != STMT_IF && stmt->kind != STMT_SELECT_CASE)
        stmt = stmt->parent;
    return stmt != region;
}

// `w(-1:1)` and `u(n, 0:1)` are usually meant, so only what is sure to be reached counts for them.
static void note_limit(Search *search, Value *limit)
{
    const bool is_single = search->array->extents[search->array->rank - 1] == 1;
    if (limit && !is_known_on_entry(search->routine, limit))
        limit = NULL;
    if (is_single || (limit && !is_conditional(search)))
        VEC_PUSH(search->found, limit);
}

static void note_element(Value *value, void *context)
{
    Search *search = context;
    if (value->kind != VALUE_ELEMENT || value->base->kind != VALUE_SYMBOL ||
        value->base->symbol != search->array)
        return;
    const Subscript last = VEC_LAST(value->subscripts);
    const LoopControl *control = last.index ? control_of(search, last.index) : NULL;
    if (control) {
        note_limit(search, control->last->info);
        if (control->step)
            note_limit(search, control->first->info);
    } else if (last.index || last.upper) {
        note_limit(search, last.index ? last.index : last.upper);
    }
}

static void search_value(Value *value, void *search)
{
    value_walk(value, note_element, search);
}

static void search_statements(Search *search, StmtList statements)
{
    VEC_EACH (stmt, statements) {
        search->stmt = *stmt;
        each_own_value(*stmt, search_value, search);
        search_statements(search, (*stmt)->body);
        search_statements(search, (*stmt)->branches);
    }
}

ValueList last_subscripts_of(Routine *r, const Symbol *array)
{
    Search search = {r, array, NULL, {0}};
    search_statements(&search, r->captures->stmt->body);
    return search.found;
}
