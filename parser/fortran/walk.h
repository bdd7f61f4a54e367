// Visits the parts of syntax trees, in source order. Absent (NULL) parts are skipped.
#ifndef CUFC_PARSER_FORTRAN_WALK_H
#define CUFC_PARSER_FORTRAN_WALK_H

#include "parser/fortran/ast.h"

typedef void ExprVisitor(Expr *expr, void *context);
typedef void StmtVisitor(Stmt *stmt, void *context);

// The direct operands of an expression.
void expr_each_child(const Expr *expr, ExprVisitor *visit, void *context);

// An expression and everything below it, parents first.
void expr_walk(Expr *expr, ExprVisitor *visit, void *context);

// The outermost expressions of the statement itself, without those of its body and branches.
void stmt_each_expr(const Stmt *stmt, ExprVisitor *visit, void *context);

// The statements of its body, then its branches. Neither its end nor interface bodies.
void stmt_each_child(const Stmt *stmt, StmtVisitor *visit, void *context);

// A statement and everything below it, parents first.
void stmt_walk(Stmt *stmt, StmtVisitor *visit, void *context);

// Every expression, at any depth, of a statement and of everything below it.
void stmt_walk_exprs(Stmt *stmt, ExprVisitor *visit, void *context);

typedef VEC(int) LabelList;

// Where a call or a statement of input or output may go instead of the next: `*10`, `err=10`.
LabelList stmt_alternate_labels(const Stmt *stmt);
ExprList stmt_alternate_exits(const Stmt *stmt); // the same, as they are written

// Whether `inner` is `outer` or lies within it.
bool stmt_contains(const Stmt *outer, const Stmt *inner);

#endif
