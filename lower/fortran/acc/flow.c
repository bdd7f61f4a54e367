// Follows the value of one scalar through statements. A long list of them is indexed by the names
// that each mentions.
#include "lower/fortran/acc/flow.h"

#include "base/arena.h"
#include "parser/fortran/walk.h"

enum { SHORT_LIST = 24 };

typedef enum { UNTOUCHED, READ, OVERWRITTEN } FirstUse;

// The outcome of a search that started at `from`, and so of any that starts before `until`.
typedef struct {
    const Value *scalar;
    int from, until;
    FirstUse use;
    bool may_have_left, has_jumped;
} Finding;

typedef struct {
    VEC(int) positions; // in the list, ascending
    VEC(Finding) findings;
} Mentions;

struct Liveness {
    GHashTable *indices;   // a list's first Stmt -> (Symbol, or NULL for jumps -> Mentions)
    GHashTable *positions; // Stmt -> its position in such a list, plus 1
    GHashTable *exposed;   // Symbol -> whether is_exposed() holds for it
    Accesses accesses;     // of one statement at a time
};

typedef struct {
    Liveness *liveness;
    const Value *scalar;
    bool may_have_left; // by an exit or cycle, so that later statements need not run
    bool has_jumped;    // to a place that is not followed, which counts as a read
} Search;

static FirstUse first_use(Search *search, StmtList statements, int from);

Liveness *liveness_new(void)
{
    Liveness *liveness = NEW(Liveness);
    *liveness = (Liveness){arena_table(), arena_table(), arena_table(), .accesses.call = NULL};
    return liveness;
}

void liveness_clear(Liveness *liveness)
{
    g_hash_table_remove_all(liveness->indices);
    g_hash_table_remove_all(liveness->positions);
    g_hash_table_remove_all(liveness->exposed);
}

// ---- One statement ----

static const Accesses *own_accesses(Liveness *liveness, const Stmt *stmt)
{
    liveness->accesses.all.count = 0;
    collect_own_accesses(&liveness->accesses, stmt);
    return &liveness->accesses;
}

static FirstUse own_use(Search *search, const Stmt *stmt)
{
    FirstUse use = UNTOUCHED;
    const Accesses *accesses = own_accesses(search->liveness, stmt);
    VEC_EACH (access, accesses->all) {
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

static bool is_jump(const Stmt *stmt)
{
    return stmt->kind >= STMT_EXIT && stmt->kind <= STMT_ARITHMETIC_IF;
}

// An exit or cycle of a loop, or the goto that older programs write for a cycle.
static bool is_loop_jump(const Stmt *jump)
{
    if (jump->kind == STMT_EXIT || jump->kind == STMT_CYCLE)
        return is_loop(jump->jump.construct);
    for (const Stmt *loop = jump->parent; loop && !jump->jump.selector; loop = loop->parent) {
        const Stmt *last = is_loop(loop) && !loop->end ? VEC_LAST(loop->body) : loop->end;
        if (is_loop(loop) && last->label == jump->jump.labels.items[0])
            return last->kind == STMT_END || last->kind == STMT_CONTINUE;
    }
    return false;
}

static FirstUse statement_use(Search *search, const Stmt *stmt)
{
    FirstUse use = own_use(search, stmt);
    if (use != UNTOUCHED)
        return use;
    if (is_jump(stmt) && !is_loop_jump(stmt)) {
        search->has_jumped = true;
        return READ;
    }
    search->may_have_left |= is_jump(stmt);
    use = stmt->kind == STMT_SELECT_CASE ? OVERWRITTEN : first_use(search, stmt->body, 0);
    VEC_EACH (branch, stmt->branches) {
        FirstUse other = statement_use(search, *branch);
        use = use == READ || other == READ ? READ : MIN(use, other);
    }
    return use == OVERWRITTEN && !always_enters(stmt) ? UNTOUCHED : use;
}

// ---- Lists ----

typedef struct {
    Liveness *liveness;
    GHashTable *index;
    int position;
} Indexer;

static Mentions *mentions_of(GHashTable *index, const Symbol *name)
{
    Mentions *mentions = g_hash_table_lookup(index, name);
    if (!mentions)
        g_hash_table_insert(index, (void *)name, mentions = NEW(Mentions));
    return mentions;
}

static void add_mention(const Indexer *indexer, const Symbol *name)
{
    Mentions *mentions = mentions_of(indexer->index, name);
    if (!mentions->positions.count || VEC_LAST(mentions->positions) != indexer->position)
        VEC_PUSH(mentions->positions, indexer->position);
}

static void index_statement(Stmt *stmt, void *context)
{
    const Indexer *indexer = context;
    const Accesses *accesses = own_accesses(indexer->liveness, stmt);
    VEC_EACH (access, accesses->all)
        add_mention(indexer, value_root(access->variable));
    if (is_jump(stmt))
        add_mention(indexer, NULL);
}

// NULL for a list that is simply read through.
static GHashTable *index_of(Liveness *liveness, StmtList list)
{
    if (list.count <= SHORT_LIST || !liveness->indices)
        return NULL;
    Indexer indexer = {liveness, g_hash_table_lookup(liveness->indices, list.items[0]), 0};
    if (indexer.index)
        return indexer.index;
    g_hash_table_insert(liveness->indices, list.items[0], indexer.index = arena_table());
    for (; indexer.position < list.count; indexer.position++) {
        Stmt *stmt = list.items[indexer.position];
        g_hash_table_insert(liveness->positions, stmt, GINT_TO_POINTER(indexer.position + 1));
        stmt_walk(stmt, index_statement, &indexer);
    }
    return indexer.index;
}

static int next_mention(const Mentions *mentions, int from)
{
    int low = 0, high = mentions->positions.count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (mentions->positions.items[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low < mentions->positions.count ? mentions->positions.items[low] : G_MAXINT;
}

// The first statement from there on that may matter to the search.
static int next_position(const Search *search, GHashTable *index, int from)
{
    if (!index)
        return from;
    const int named = next_mention(mentions_of(index, value_root(search->scalar)), from);
    const int jump = next_mention(mentions_of(index, NULL), from);
    return MIN(named, jump);
}

static Finding scan(const Search *outer, GHashTable *index, StmtList list, int from)
{
    Search search = {outer->liveness, outer->scalar, false, false};
    FirstUse use = UNTOUCHED;
    int at = next_position(&search, index, from);
    while (at < list.count && (use = statement_use(&search, list.items[at])) == UNTOUCHED)
        at = next_position(&search, index, at + 1);
    return (Finding){search.scalar, from, at, use, search.may_have_left, search.has_jumped};
}

static Finding recall_or_scan(const Search *search, GHashTable *index, StmtList list, int from)
{
    Mentions *mentions = mentions_of(index, value_root(search->scalar));
    Finding *stale = NULL;
    VEC_EACH (known, mentions->findings) {
        if (!same_value(known->scalar, search->scalar))
            continue;
        if (known->from <= from && from <= known->until)
            return *known;
        stale = known->from ? known : stale; // one from the start is wanted again and again
    }
    const Finding found = scan(search, index, list, from);
    if (stale)
        *stale = found;
    else
        VEC_PUSH(mentions->findings, found);
    return found;
}

static FirstUse first_use(Search *search, StmtList statements, int from)
{
    GHashTable *index = index_of(search->liveness, statements);
    const Finding found = (index ? recall_or_scan : scan)(search, index, statements, from);
    search->may_have_left |= found.may_have_left;
    search->has_jumped |= found.has_jumped;
    return found.use;
}

static bool reads_first(Liveness *liveness, StmtList statements, const Value *scalar)
{
    return first_use(&(Search){liveness, scalar, false, false}, statements, 0) == READ;
}

bool is_read_first(StmtList statements, const Value *scalar)
{
    return reads_first(&(Liveness){0}, statements, scalar);
}

// ---- Liveness ----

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

// Whether it is read anywhere but in loops that set it first. If not, no jump can lead to a read.
static bool is_exposed(Search *search, StmtList list)
{
    GHashTable *index = index_of(search->liveness, list);
    for (int at = 0; (at = next_position(search, index, at)) < list.count; at++) {
        const Stmt *stmt = list.items[at];
        if (own_use(search, stmt) == READ)
            return true;
        if (is_loop(stmt) && (own_use(search, stmt) == OVERWRITTEN ||
                              !reads_first(search->liveness, stmt->body, search->scalar)))
            continue;
        if (is_exposed(search, stmt->body) || is_exposed(search, stmt->branches))
            return true;
    }
    return false;
}

static bool may_be_read_after_jump(Search *search, const Unit *unit)
{
    GHashTable *known = search->liveness->exposed;
    Symbol *name = value_root(search->scalar);
    if (!g_hash_table_contains(known, name)) {
        Search whole = {search->liveness, whole_variable(search->scalar), false, false};
        g_hash_table_insert(known, name, GINT_TO_POINTER(is_exposed(&whole, unit->body)));
    }
    return g_hash_table_lookup(known, name);
}

// The list's count if the statement is not in it, as a branch is not.
static int position_after(Liveness *liveness, StmtList list, const Stmt *stmt)
{
    int at = index_of(liveness, list)
                 ? MAX(GPOINTER_TO_INT(g_hash_table_lookup(liveness->positions, stmt)) - 1, 0)
                 : 0;
    while (at < list.count && list.items[at] != stmt)
        at++;
    return MIN(at + 1, list.count);
}

static bool is_read_later(Search *search, const Stmt *stmt, const Stmt *boundary)
{
    const Unit *unit = scope_unit(stmt->info->scope)->unit;
    for (; stmt != boundary; stmt = stmt->parent) {
        const Stmt *outer = stmt->parent;
        const StmtList list = outer ? outer->body : unit->body;
        const FirstUse use = first_use(search, list, position_after(search->liveness, list, stmt));
        if (use == READ || (use == OVERWRITTEN && !search->may_have_left))
            return use == READ;
        if (is_loop(outer) && outer != boundary &&
            (own_use(search, outer) == READ || first_use(search, outer->body, 0) == READ))
            return true;
    }
    return false;
}

bool is_live_after(Liveness *liveness, const Stmt *stmt, const Value *scalar, const Stmt *boundary)
{
    const Unit *unit = scope_unit(stmt->info->scope)->unit;
    Search search = {liveness, scalar, false, false};
    liveness->accesses = (Accesses){0}; // whose memory may have been released
    if (boundary)
        return is_read_later(&search, stmt, boundary);
    if (outlives_unit(value_root(scalar), stmt->info->scope))
        return true;
    VEC_EACH (inner, unit->contained)
        if (reads_first(liveness, (*inner)->body, scalar))
            return true;
    return is_read_later(&search, stmt, NULL) &&
           (!search.has_jumped || may_be_read_after_jump(&search, unit));
}
