// Releases the Values of statements, and analyses them again on request.
#include "sema/fortran/recall.h"

#include "parser/fortran/walk.h"
#include "sema/fortran/analysis.h"

// No symbol or scope refers to the Values of these, and analysing one again declares nothing new.
static bool is_releasable(const Stmt *stmt)
{
    return stmt->info && !stmt->info->is_statement_function &&
           (stmt->kind == STMT_ASSIGNMENT || stmt->kind == STMT_CALL || stmt->kind == STMT_IF ||
            stmt->kind == STMT_ELSE || stmt->kind == STMT_IO);
}

static void recycle(Value *value)
{
    if (!value || value->is_kept)
        return;
    VEC_RECYCLE(value->operands);
    VEC_RECYCLE(value->subscripts);
    RECYCLE(value);
}

// Each node of syntax owns one Value. Any other that it reaches, such as a default, is a symbol's.
static void release_expr(Expr *expr, void *context)
{
    expr_each_child(expr, release_expr, context);
    if (expr->info && expr->info->syntax == expr)
        recycle(expr->info);
    expr->info = NULL;
}

static void release_statement(Stmt *stmt, void *context)
{
    if (!is_releasable(stmt))
        return;
    stmt_each_expr(stmt, release_expr, context);
    recycle(stmt->info->call);
    stmt->info->call = NULL;
    stmt->info->is_released = true;
}

void release_values(const Unit *unit)
{
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, release_statement, NULL);
}

void sema_recall(const Stmt *stmt)
{
    if (!stmt->info || !stmt->info->is_released)
        return;
    StmtInfo *info = stmt->info;
    bool had_warnings = diagnostics_allow_warnings(false); // they have been given once
    analyse_own_parts(&(Context){.scope = info->scope, .code = info->context, .stmt = stmt},
                      (Stmt *)stmt);
    diagnostics_allow_warnings(had_warnings);
    info->is_released = false;
    VEC_PUSH(info->scope->names->analysis->recalled, (Stmt *)stmt);
}

static void recall_statement(Stmt *stmt, void *context)
{
    (void)context;
    sema_recall(stmt);
}

void sema_recall_unit(const Unit *unit)
{
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, recall_statement, NULL);
    if (unit->info->scope->kind == SCOPE_MODULE)
        return;
    VEC_EACH (internal, unit->contained)
        sema_recall_unit(*internal);
}

void sema_release_recalled(const Unit *unit)
{
    Analysis *analysis = unit->info->scope->names->analysis;
    if (unit->parent && (unit->interface || unit->parent->info->scope->kind != SCOPE_MODULE))
        return;
    VEC_EACH (stmt, analysis->recalled)
        release_statement(*stmt, NULL);
    analysis->recalled.count = 0;
}

static void discard_statement(Stmt *stmt, void *context)
{
    (void)context;
    if (stmt->kind == STMT_ASSIGNMENT && stmt->info->is_released)
        stmt_discard_assignment(stmt);
}

void sema_discard_released(const Unit *unit)
{
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, discard_statement, NULL);
}

static void mark_kept(Value *value, void *context)
{
    (void)context;
    value->is_kept = true;
}

void value_keep(Value *value)
{
    value_walk(value, mark_kept, NULL);
}
