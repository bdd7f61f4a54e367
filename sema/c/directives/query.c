// Answers questions about analysed directives.
#include "sema/c/program.h"
#include "sema/directives/rules.h"

#include <string.h>

unsigned c_roles(const CStmt *statement)
{
    return statement && statement->kind == C_STMT_DIRECTIVE && !statement->pragma->is_hosts
               ? statement->pragma->directive.roles
               : 0;
}

bool c_is_construct(const CRegion *region)
{
    return region && region->statement->kind == C_STMT_DIRECTIVE;
}

const Clause *c_find_clause(const CStmt *directive, ClauseKind kind)
{
    return clause_of_kind(directive->pragma->directive.clauses, kind);
}

const CItem *c_find_item(const CStmt *directive, ClauseKind kind, const CExpr *path)
{
    VEC_EACH (item, directive->pragma->items)
        if (item->clause->kind == kind && c_same_expr(item->object, path))
            return item;
    return NULL;
}

const CItem *c_visible_item(const CStmt *directive, const CExpr *path)
{
    const CItem *item = NULL;
    for (; directive && !item; directive = directive->parent)
        item = c_roles(directive) ? c_find_item(directive, CLAUSE_DATA, path) : NULL;
    return item;
}

const CType *c_element_type(const CItem *item)
{
    return item->ranges.count ? VEC_LAST(item->ranges).subject->target : item->object->type;
}

bool c_lies_within(const CExpr *path, const CExpr *whole)
{
    for (path = c_bare(path); path->kind == C_EXPR_MEMBER || path->kind == C_EXPR_DEREFERENCE ||
                              path->kind == C_EXPR_INDEX;)
        if (c_same_expr(path = c_bare(c_operand(path, 0)), whole))
            return true;
    return false;
}

unsigned c_leaves_within(const CStmt *statement)
{
    if (!statement)
        return 0;
    unsigned leaves = c_roles(statement) ? statement->pragma->directive.leaves : 0;
    VEC_EACH (item, statement->items)
        leaves |= c_leaves_within(*item);
    return leaves | c_leaves_within(statement->body) | c_leaves_within(statement->otherwise);
}

bool c_asks_who_runs(const CStmt *statement)
{
    for (const CToken *token = statement->span.first; token < statement->span.last; token++)
        if (token->kind == C_TOKEN_WORD && g_str_has_prefix(token->text, "omp_get_"))
            return true;
    return false;
}

bool c_threads_meet(const CStmt *parallel)
{
    CStmtList statements = {(CStmt **)&parallel->body, 1, 0};
    while (statements.count == 1 && statements.items[0]->kind == C_STMT_BLOCK)
        statements = statements.items[0]->items;
    VEC_EACH (each, statements) {
        const bool goes_on = c_roles(*each) &&
                             (each == &VEC_LAST(statements) || c_find_clause(*each, CLAUSE_NOWAIT));
        if (!(c_roles(parallel) & ACC_LOOP) && c_leaves_within(*each) & (LEAF_FOR | LEAF_LOOP) &&
            !goes_on)
            return true;
    }
    return false;
}

// The only for loop among the statements, through braces; or NULL.
static CStmt *inner_loop(CStmt *statement)
{
    if (statement->kind != C_STMT_BLOCK)
        return statement->kind == C_STMT_FOR ? statement : NULL;
    CStmt *found = NULL;
    VEC_EACH (item, statement->items) {
        CStmt *loop = inner_loop(*item);
        if (loop && found)
            return NULL;
        found = loop ? loop : found;
    }
    return found;
}

CStmtList c_governed_loops(const CStmt *directive)
{
    const int wanted = collapsed_loops(directive->pragma->directive.clauses);
    CStmtList loops = {0};
    for (CStmt *loop = inner_loop(directive->body); loop && loops.count < wanted;
         loop = inner_loop(loop->body))
        VEC_PUSH(loops, loop);
    return loops;
}

bool c_is_met_by_team(const CSource *source, const CStmt *region)
{
    if (!c_is_defined(source, "_OPENMP") ||
        (c_roles(region) && region->pragma->directive.is_openmp))
        return false;
    // A directive that gave way has become a block, or was never read.
    while (region->parent->kind == C_STMT_BLOCK && region->parent->pragma)
        region = region->parent;
    const CToken *first = region->span.first;
    while (first[-1].kind == C_TOKEN_PARALLEL)
        first--;
    g_autofree char *text =
        g_strndup(source->text + first->offset, region->span.last->offset - first->offset);
    const char *loop = strstr(text, "#pragma omp for"),
               *team = strstr(text, "#pragma omp parallel");
    return loop && (!team || loop < team);
}
