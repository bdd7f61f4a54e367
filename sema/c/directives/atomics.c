// Recognises the statements that an atomic directive may govern.
#include "sema/c/sema.h"

static CExpr *as_assignment(const CExpr *expr)
{
    CExpr *bare = expr ? c_bare(expr) : NULL;
    return bare && (bare->kind == C_EXPR_ASSIGN || bare->kind == C_EXPR_POST_ASSIGN) ? bare : NULL;
}

static const CStmt *unbraced(const CStmt *statement)
{
    while (statement->kind == C_STMT_BLOCK && statement->items.count == 1)
        statement = statement->items.items[0];
    return statement;
}

static CExpr *assignment_of(const CStmt *statement)
{
    statement = unbraced(statement);
    return statement->kind == C_STMT_EXPRESSION ? as_assignment(statement->value) : NULL;
}

// Whether it is `v = object`.
static bool copies(const CExpr *assignment, const CExpr *object)
{
    return assignment && assignment->kind == C_EXPR_ASSIGN && !assignment->op &&
           c_same_expr(c_operand(assignment, 1), object);
}

// Finds the assignment in one statement: itself, or the one that `if (x < e) x = e;` guards.
static void read_change(const CStmt *statement, CAtomic *atomic)
{
    statement = unbraced(statement);
    const bool is_guarded = statement->kind == C_STMT_IF && !statement->otherwise;
    atomic->condition = is_guarded ? statement->value : NULL;
    atomic->change = assignment_of(is_guarded ? statement->body : statement);
}

CAtomic c_atomic_form(const CStmt *directive)
{
    const unsigned roles = directive->pragma->directive.roles;
    const CStmt *body = unbraced(directive->body);
    CExpr *whole = assignment_of(body);
    CAtomic atomic = {0};
    if (roles & ACC_READ) {
        if (whole && !whole->op && c_bare(c_operand(whole, 1))->is_lvalue)
            atomic = (CAtomic){c_bare(c_operand(whole, 1)), .capture = c_operand(whole, 0)};
        return atomic;
    }
    if (body->kind == C_STMT_BLOCK && body->items.count == 2) {
        for (int k = 1; k >= 0 && !atomic.capture; k--) {
            const CExpr *other = assignment_of(body->items.items[1 - k]);
            read_change(body->items.items[k], &atomic);
            if (atomic.change && copies(other, c_operand(atomic.change, 0)))
                atomic.capture = c_operand(other, 0);
            atomic.captures_old = k == 1;
        }
        if (!atomic.capture)
            return (CAtomic){0};
    } else if (whole && !whole->op && as_assignment(c_operand(whole, 1)) && roles & ACC_CAPTURE) {
        atomic.capture = c_operand(whole, 0);
        atomic.change = as_assignment(c_operand(whole, 1));
        atomic.captures_old = atomic.change->kind == C_EXPR_POST_ASSIGN;
    } else {
        read_change(body, &atomic);
    }
    atomic.object = atomic.change ? c_ungrouped(c_operand(atomic.change, 0)) : NULL;
    return atomic;
}

void c_analyse_atomic(CStmt *directive)
{
    const CAtomic atomic = c_atomic_form(directive);
    if (atomic.object && c_is_scalar(atomic.object->type))
        c_note_access(atomic.object, C_ACCESS_ATOMIC);
    else
        error_at(directive->body->span.first->at, "this statement has no form that '%s' allows",
                 directive_text(&directive->pragma->directive));
}
