// Knows where each kind of node keeps its expressions and statements.
#include "parser/fortran/walk.h"

#include "base/text.h"

#include <stdlib.h>

typedef struct {
    ExprVisitor *visit;
    void *context;
} Visitor;

static void one(const Visitor *visitor, Expr *expr)
{
    if (expr)
        visitor->visit(expr, visitor->context);
}

static void list(const Visitor *visitor, ExprList exprs)
{
    VEC_EACH (expr, exprs)
        one(visitor, *expr);
}

static void arguments(const Visitor *visitor, ArgumentList items)
{
    VEC_EACH (item, items)
        one(visitor, item->value);
}

static void type(const Visitor *visitor, const TypeSpec *spec)
{
    for (; spec; spec = spec->result) {
        one(visitor, spec->length);
        one(visitor, spec->kind_value);
        arguments(visitor, spec->parameters);
    }
}

static void control(const Visitor *visitor, const LoopControl *loop)
{
    one(visitor, loop->variable);
    one(visitor, loop->first);
    one(visitor, loop->last);
    one(visitor, loop->step);
}

void expr_each_child(const Expr *expr, ExprVisitor *visit, void *context)
{
    const Visitor *visitor = &(Visitor){visit, context};
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_REAL:
    case EXPR_LOGICAL:
    case EXPR_STRING:
        one(visitor, expr->literal.kind);
        break;
    case EXPR_APPLY:
    case EXPR_COINDEX:
        one(visitor, expr->apply.base);
        arguments(visitor, expr->apply.arguments);
        break;
    case EXPR_COMPONENT:
        one(visitor, expr->component.base);
        break;
    case EXPR_COMPLEX:
    case EXPR_PARENTHESES:
    case EXPR_UNARY:
    case EXPR_BINARY:
        one(visitor, expr->operation.left);
        one(visitor, expr->operation.right);
        break;
    case EXPR_RANGE:
        one(visitor, expr->range.lower);
        one(visitor, expr->range.upper);
        one(visitor, expr->range.stride);
        break;
    case EXPR_ARRAY:
    case EXPR_LIST:
        type(visitor, expr->array.type);
        list(visitor, expr->array.items);
        break;
    case EXPR_IMPLIED_DO:
        list(visitor, expr->implied_do.items);
        control(visitor, expr->implied_do.control);
        break;
    default:
        break;
    }
}

static void walk_from(Expr *expr, void *context)
{
    const Visitor *visitor = context;
    one(visitor, expr);
    expr_each_child(expr, walk_from, context);
}

void expr_walk(Expr *expr, ExprVisitor *visit, void *context)
{
    if (expr)
        walk_from(expr, &(Visitor){visit, context});
}

static void attributes(const Visitor *visitor, const Attributes *all)
{
    VEC_EACH (spec, all->list)
        list(visitor, spec->values);
}

static void entities(const Visitor *visitor, EntityList all)
{
    VEC_EACH (entity, all) {
        list(visitor, entity->shape);
        list(visitor, entity->coshape);
        one(visitor, entity->length);
        one(visitor, entity->initial);
        list(visitor, entity->data);
    }
}

static void directive_arguments(const Visitor *visitor, DirectiveArgumentList all)
{
    VEC_EACH (argument, all)
        one(visitor, argument->value);
}

static void clauses(const Visitor *visitor, ClauseList all)
{
    VEC_EACH (clause, all)
        directive_arguments(visitor, clause->arguments);
}

static void chevrons(const Visitor *visitor, const Chevrons *launch)
{
    if (!launch)
        return;
    one(visitor, launch->grid);
    one(visitor, launch->block);
    one(visitor, launch->bytes);
    one(visitor, launch->stream);
}

void stmt_each_expr(const Stmt *stmt, ExprVisitor *visit, void *context)
{
    const Visitor *visitor = &(Visitor){visit, context};
    switch (stmt->kind) {
    case STMT_ASSIGNMENT:
    case STMT_POINTER_ASSIGNMENT:
        one(visitor, stmt->assignment.target);
        one(visitor, stmt->assignment.value);
        break;
    case STMT_CALL:
        one(visitor, stmt->call.procedure);
        chevrons(visitor, stmt->call.chevrons);
        arguments(visitor, stmt->call.arguments);
        break;
    case STMT_ALLOCATE:
    case STMT_DEALLOCATE:
    case STMT_NULLIFY:
        type(visitor, stmt->allocation.type);
        list(visitor, stmt->allocation.objects);
        arguments(visitor, stmt->allocation.options);
        break;
    case STMT_IO:
    case STMT_STOP:
    case STMT_RETURN:
    case STMT_OTHER:
    case STMT_CRITICAL:
        arguments(visitor, stmt->action.specifiers);
        list(visitor, stmt->action.items);
        break;
    case STMT_GOTO:
    case STMT_ARITHMETIC_IF:
        one(visitor, stmt->jump.selector);
        break;
    case STMT_IF:
    case STMT_ELSE:
    case STMT_WHERE:
    case STMT_ELSEWHERE:
        one(visitor, stmt->condition);
        break;
    case STMT_DO:
    case STMT_CONCURRENT:
    case STMT_FORALL:
        type(visitor, stmt->loop->index_type);
        VEC_EACH (each, stmt->loop->controls)
            control(visitor, each);
        one(visitor, stmt->loop->condition);
        clauses(visitor, stmt->loop->locality);
        break;
    case STMT_SELECT_CASE:
    case STMT_SELECT_TYPE:
    case STMT_SELECT_RANK:
    case STMT_ASSOCIATE:
        arguments(visitor, stmt->associations);
        break;
    case STMT_CASE:
        list(visitor, stmt->guard.values);
        type(visitor, stmt->guard.type);
        break;
    case STMT_KERNEL_DO:
        one(visitor, stmt->kernel_do->depth);
        chevrons(visitor, &stmt->kernel_do->chevrons);
        clauses(visitor, stmt->kernel_do->clauses);
        break;
    case STMT_ACC:
        directive_arguments(visitor, stmt->acc.arguments);
        clauses(visitor, stmt->acc.clauses);
        break;
    case STMT_HEADING:
    case STMT_ENTRY:
        type(visitor, stmt->heading->type);
        attributes(visitor, &stmt->heading->prefixes);
        break;
    case STMT_IMPLICIT:
        VEC_EACH (rule, stmt->implicit.rules)
            type(visitor, rule->type);
        break;
    case STMT_DECLARATION:
    case STMT_ATTRIBUTE:
    case STMT_PARAMETER:
    case STMT_BINDING:
    case STMT_ENUMERATOR:
        type(visitor, stmt->declaration.type);
        attributes(visitor, &stmt->declaration.attributes);
        entities(visitor, stmt->declaration.entities);
        break;
    case STMT_COMMON:
    case STMT_EQUIVALENCE:
    case STMT_CRAY_POINTER:
    case STMT_DATA:
        VEC_EACH (group, stmt->groups) {
            entities(visitor, group->entities);
            list(visitor, group->objects);
            list(visitor, group->values);
        }
        break;
    case STMT_SCRATCH:
        one(visitor, stmt->scratch.max);
        break;
    default:
        break;
    }
}

void stmt_each_child(const Stmt *stmt, StmtVisitor *visit, void *context)
{
    VEC_EACH (child, stmt->body)
        visit(*child, context);
    VEC_EACH (branch, stmt->branches)
        visit(*branch, context);
}

void stmt_walk(Stmt *stmt, StmtVisitor *visit, void *context)
{
    visit(stmt, context);
    VEC_EACH (child, stmt->body)
        stmt_walk(*child, visit, context);
    VEC_EACH (branch, stmt->branches)
        stmt_walk(*branch, visit, context);
}

static void walk_own_exprs(Stmt *stmt, void *visitor)
{
    stmt_each_expr(stmt, walk_from, visitor);
}

void stmt_walk_exprs(Stmt *stmt, ExprVisitor *visit, void *context)
{
    stmt_walk(stmt, walk_own_exprs, &(Visitor){visit, context});
}

bool stmt_contains(const Stmt *outer, const Stmt *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

ExprList stmt_alternate_exits(const Stmt *stmt)
{
    const ArgumentList arguments = stmt->kind == STMT_IO     ? stmt->action.specifiers
                                   : stmt->kind == STMT_CALL ? stmt->call.arguments
                                                             : (ArgumentList){0};
    ExprList labels = {0};
    VEC_EACH (argument, arguments) {
        Expr *label = argument->value;
        const bool jumps = stmt->kind == STMT_IO && (text_equal(argument->keyword, "err") ||
                                                     text_equal(argument->keyword, "end") ||
                                                     text_equal(argument->keyword, "eor"));
        if (label->kind == EXPR_LABEL || (jumps && label->kind == EXPR_INTEGER))
            VEC_PUSH(labels, label);
    }
    return labels;
}

LabelList stmt_alternate_labels(const Stmt *stmt)
{
    const ExprList exits = stmt_alternate_exits(stmt);
    LabelList labels = {0};
    VEC_EACH (each, exits)
        VEC_PUSH(labels,
                 (int)strtol(text_copy((*each)->literal.text, (size_t)(*each)->literal.length),
                             NULL, 10));
    return labels;
}
