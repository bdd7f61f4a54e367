// Follows the value of one scalar through statements. Where in doubt, it counts as read.
#include "lower/acc/access.h"

typedef enum { UNTOUCHED, READ, OVERWRITTEN } FirstUse;

typedef struct {
    const Value *scalar;
    Accesses accesses;  // of one statement at a time
    bool may_have_left; // by an exit or cycle, so that later statements need not run
} Search;

static FirstUse first_use(Search *search, StmtList statements);

static FirstUse own_use(Search *search, const Stmt *stmt)
{
    FirstUse use = UNTOUCHED;
    search->accesses.all.count = 0;
    collect_own_accesses(&search->accesses, stmt);
    VEC_EACH (access, search->accesses.all) {
        if (!scalars_overlap(access->variable, search->scalar))
            continue;
        if (access->is_read)
            return READ;
        if (!access->variable->base || same_value(access->variable, search->scalar))
            use = OVERWRITTEN;
    }
    return use;
}

// Whether one of the construct's body and branches is sure to run.
static bool always_enters(const Stmt *stmt)
{
    if (stmt->kind == STMT_IF)
        return stmt->branches.count && !VEC_LAST(stmt->branches)->condition;
    VEC_EACH (branch, stmt->branches)
        if ((*branch)->kind == STMT_CASE && (*branch)->guard.kind == GUARD_DEFAULT)
            return true;
    return stmt->kind == STMT_BLOCK || stmt->kind == STMT_ASSOCIATE || stmt->kind == STMT_ACC ||
           stmt->kind == STMT_ELSE || stmt->kind == STMT_CASE;
}

static bool is_loop(const Stmt *stmt)
{
    return stmt && (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT);
}

static FirstUse statement_use(Search *search, const Stmt *stmt)
{
    FirstUse use = own_use(search, stmt);
    if (use != UNTOUCHED)
        return use;
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF ||
        (stmt->kind == STMT_EXIT && !is_loop(stmt->jump.construct)))
        return READ;
    search->may_have_left |= stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE;
    use = stmt->kind == STMT_SELECT_CASE ? OVERWRITTEN : first_use(search, stmt->body);
    VEC_EACH (branch, stmt->branches) {
        FirstUse other = statement_use(search, *branch);
        use = use == READ || other == READ ? READ : MIN(use, other);
    }
    return use == OVERWRITTEN && !always_enters(stmt) ? UNTOUCHED : use;
}

static FirstUse first_use(Search *search, StmtList statements)
{
    VEC_EACH (stmt, statements) {
        FirstUse use = statement_use(search, *stmt);
        if (use != UNTOUCHED)
            return use;
    }
    return UNTOUCHED;
}

bool is_read_first(StmtList statements, const Value *scalar)
{
    return first_use(&(Search){.scalar = scalar}, statements) == READ;
}

static bool outlives_unit(const Symbol *variable, const Scope *user)
{
    const Scope *owner = scope_unit(variable->scope);
    if (owner != scope_unit(user) || variable->is_result || variable->common ||
        variable->is_equivalenced || variable->selector || symbol_has(variable, ATTR_TARGET) ||
        symbol_has(variable, ATTR_POINTER))
        return true;
    return (variable->is_dummy && !symbol_has(variable, ATTR_VALUE)) ||
           (owner->kind == SCOPE_PROCEDURE && symbol_is_saved(variable));
}

static StmtList statements_after(StmtList list, const Stmt *stmt)
{
    int at = 0;
    while (at < list.count && list.items[at] != stmt)
        at++;
    return at < list.count ? (StmtList){list.items + at + 1, list.count - at - 1, 0}
                           : (StmtList){0};
}

bool is_live_after(const Stmt *stmt, const Value *scalar)
{
    const Unit *unit = scope_unit(stmt->info->scope)->unit;
    Search search = {.scalar = scalar};
    if (outlives_unit(value_root(scalar), stmt->info->scope))
        return true;
    VEC_EACH (inner, unit->contained)
        if (is_read_first((*inner)->body, scalar))
            return true;
    for (; stmt; stmt = stmt->parent) {
        const Stmt *outer = stmt->parent;
        FirstUse use = first_use(&search, statements_after(outer ? outer->body : unit->body, stmt));
        if (use == READ || (use == OVERWRITTEN && !search.may_have_left))
            return use == READ;
        if (is_loop(outer) &&
            (own_use(&search, outer) == READ || is_read_first(outer->body, scalar)))
            return true;
    }
    return false;
}
