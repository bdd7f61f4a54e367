// Recognises the target regions that are written as CUDA kernels are: their threads ask for their
// numbers, and wait for one another. The passes would give those one thread, so each team becomes a
// thread block instead. All its threads follow the team's own control flow, and one runs the rest.
#include "base/text.h"
#include "sema/c/program.h"
#include "sema/directives/rules.h"

enum { SHARED_BYTES = 48 * 1024 };
enum {
    OF_BLOCKS = LEAF_TARGET | LEAF_TEAMS | LEAF_DISTRIBUTE | LEAF_PARALLEL | LEAF_FOR | LEAF_SIMD |
                LEAF_BARRIER | LEAF_SINGLE | LEAF_MASKED | LEAF_ATOMIC
};

typedef struct {
    const CRegion *region;
    CThreadBlocks found;
    int parallels;
    int64_t shared_bytes;
    bool waits, fails;
} Search;

bool c_is_run_by_all(const CStmt *statement)
{
    return c_leaves_within(statement) & (LEAF_TEAMS | LEAF_DISTRIBUTE | LEAF_PARALLEL);
}

// Whether the name stands in the head of a loop that all threads run, each with its own counter.
static bool is_in_head(const CStmt *statement, const CToken *name)
{
    if (!statement || !c_span_holds(statement->span, name) || !c_is_run_by_all(statement))
        return false;
    bool found = statement->kind == C_STMT_FOR && name < statement->body->span.first;
    VEC_EACH (item, statement->items)
        found |= is_in_head(*item, name);
    return found || is_in_head(statement->body, name) || is_in_head(statement->otherwise, name);
}

bool c_is_team_shared(const CRegion *region, const CSymbol *variable)
{
    const CExprList names = c_references_in(variable, region->statement->span);
    VEC_EACH (name, names)
        if (c_modifies((*name)->access) && !is_in_head(region->statement, (*name)->token))
            return true;
    return false;
}

static bool is_known_to_host(const CExpr *expr)
{
    bool is_known = expr->kind != C_EXPR_CALL && !(expr->symbol && expr->symbol->is_device_local);
    VEC_EACH (operand, expr->operands)
        is_known &= expr->is_constant || is_known_to_host(*operand);
    return expr->is_constant || is_known;
}

static void check_clause_of(Search *search, const CStmt *directive, const Clause *clause)
{
    const unsigned leaves = directive->pragma->directive.leaves;
    const CExpr *value = clause->arguments.count ? VEC_LAST(clause->arguments).expr : NULL;
    const CExpr **count = clause->kind == CLAUSE_NUM_GANGS      ? &search->found.teams
                          : clause->kind == CLAUSE_THREAD_LIMIT ? &search->found.limit
                                                                : NULL;
    if (count)
        *count = value;
    if (count || clause->kind == CLAUSE_NUM_THREADS)
        search->fails |= !value || !is_known_to_host(value);
    else if (clause->kind == CLAUSE_SCHEDULE || clause->kind == CLAUSE_DIST_SCHEDULE)
        search->fails |= has_modifier(clause, "static") && clause->constant != 1;
    else if (clause->kind == CLAUSE_REDUCTION || clause->kind == CLAUSE_LINEAR)
        search->fails |= leaves != LEAF_SIMD;
    else
        search->fails |= clause->kind == CLAUSE_LAST_PRIVATE ||
                         clause->kind == CLAUSE_IF_PARALLEL || clause->kind == CLAUSE_SEQ;
}

static void check_directive(Search *search, const CStmt *directive, bool in_parallel)
{
    const Directive *own = &directive->pragma->directive;
    VEC_EACH (clause, own->clauses)
        check_clause_of(search, directive, clause);
    VEC_EACH (item, directive->pragma->items) // a team's own copy would have to be shared
        search->fails |= !in_parallel && !(own->leaves & LEAF_PARALLEL) &&
                         item->clause->kind != CLAUSE_DATA && item->clause->kind != CLAUSE_SHARED &&
                         c_is_team_shared(search->region, c_root_name(item->object)->symbol);
    const CStmtList loops =
        own->leaves & (LEAF_FOR | LEAF_DISTRIBUTE) ? c_governed_loops(directive) : (CStmtList){0};
    CCountedLoop counted;
    search->fails |= !own->is_openmp || own->leaves & ~OF_BLOCKS ||
                     (loops.count && c_recognise_counted(loops.items[0], &counted));
    search->found.has_teams |= (own->leaves & LEAF_TEAMS) != 0;
    search->waits |= in_parallel && own->leaves & (LEAF_BARRIER | LEAF_SINGLE | LEAF_MASKED);
    if (!(own->leaves & LEAF_PARALLEL))
        return;
    const Clause *clause = c_find_clause(directive, CLAUSE_NUM_THREADS);
    const CExpr *threads = clause ? clause->arguments.items[0].expr : NULL,
                *earlier = search->found.threads;
    search->fails |=
        in_parallel || (search->parallels++ &&
                        (threads && earlier ? !c_same_expr(threads, earlier) : threads != earlier));
    search->found.threads = threads;
    search->waits |= c_threads_meet(directive);
}

static bool jumps_out(const CStmt *statement, CSpan span)
{
    if (!statement)
        return false;
    bool found = statement->target && !c_span_holds(span, statement->target->span.first);
    VEC_EACH (item, statement->items)
        found |= jumps_out(*item, span);
    return found || jumps_out(statement->body, span) || jumps_out(statement->otherwise, span);
}

static void check_team_declaration(Search *search, const CDeclaration *declaration)
{
    VEC_EACH (declarator, declaration->declarators) {
        const CSymbol *variable = (*declarator)->symbol;
        const CExpr *value = variable->initial ? variable->initial->value : NULL;
        if (variable->kind != C_SYMBOL_VARIABLE)
            continue;
        search->fails |= c_has_variable_size(variable->type);
        if (c_is_team_shared(search->region, variable))
            search->shared_bytes += search->fails ? 0 : c_size_of(variable->type);
        else
            search->fails |= value && c_has_effects(value);
    }
}

static void check_team_statement(Search *search, const CStmt *statement)
{
    CCountedLoop counted;
    if (statement->declaration)
        check_team_declaration(search, statement->declaration);
    else if (!c_is_run_by_all(statement))
        search->fails |= statement->kind == C_STMT_LABEL || jumps_out(statement, statement->span);
    else if (statement->kind == C_STMT_FOR)
        search->fails |=
            c_recognise_counted((CStmt *)statement, &counted) || counted.followers.count ||
            !(counted.counter.variable->is_device_local || c_roles(statement->parent) & ACC_LOOP) ||
            c_is_team_shared(search->region, counted.counter.variable);
    else
        search->fails |= statement->kind == C_STMT_SWITCH ||
                         (statement->value && c_has_effects(statement->value));
}

static void check_statement(Search *search, const CStmt *statement, bool in_parallel)
{
    if (!statement)
        return;
    if (!in_parallel)
        check_team_statement(search, statement);
    if (c_roles(statement)) {
        check_directive(search, statement, in_parallel);
        in_parallel |= (statement->pragma->directive.leaves & LEAF_PARALLEL) != 0;
    }
    check_statement(search, statement->body, in_parallel);
    check_statement(search, statement->otherwise, in_parallel);
    VEC_EACH (item, statement->items)
        check_statement(search, *item, in_parallel);
}

// A routine is lowered for one thread, so none may have anything to do with the others.
static bool has_team_routine(const CProgram *program)
{
    VEC_EACH (each, program->globals) {
        const CStmt *body =
            (*each)->routine && (*each)->definition ? (*each)->definition->body : NULL;
        if (body && (c_asks_who_runs(body) || c_leaves_within(body) & ~(LEAF_ATOMIC | LEAF_SIMD)))
            return true;
    }
    return false;
}

const CThreadBlocks *c_thread_blocks(const CProgram *program, const CRegion *region)
{
    const CStmt *construct = region->statement;
    bool asks_thread = false;
    for (const CToken *token = construct->span.first; token < construct->span.last; token++)
        asks_thread |= c_token_is(token, "omp_get_thread_num");
    if (!asks_thread)
        return NULL;
    Search *search = NEW(Search);
    search->region = region;
    check_statement(search, construct, false);
    return search->waits && !search->fails && search->shared_bytes <= SHARED_BYTES &&
                   !has_team_routine(program)
               ? &search->found
               : NULL;
}
