// Builds syntax tree nodes for the grammar's actions.
#include "base/arena.h"
#include "parser/c/state.h"

const CExprDetails *c_details(const CExpr *expr)
{
    static const CExprDetails NONE;
    return expr->details ? expr->details : &NONE;
}

CExprDetails *c_own_details(CExpr *expr)
{
    if (!expr->details)
        expr->details = NEW(CExprDetails);
    return expr->details;
}

CExpr *c_new_expr(CExprKind kind, CSpan span, const CToken *token, CExpr *left, CExpr *right)
{
    CExpr *expr = NEW(CExpr);
    *expr = (CExpr){kind, .span = span, .token = token};
    if (left)
        VEC_PUSH(expr->operands, left);
    if (right)
        VEC_PUSH(expr->operands, right);
    return expr;
}

CExpr *c_new_operation(CExprKind kind, COperator op, CSpan span, const CToken *token, CExpr *left,
                       CExpr *right)
{
    CExpr *expr = c_new_expr(kind, span, token, left, right);
    expr->op = op;
    return expr;
}

static CExpr *new_constant(const CToken *token, int value)
{
    CExpr *constant = c_new_expr(C_EXPR_CONSTANT, (CSpan){token, token}, token, NULL, NULL);
    constant->integer = value;
    return constant;
}

CExpr *c_new_increment(CExprKind kind, COperator op, CSpan span, const CToken *token, CExpr *target)
{
    return c_new_operation(kind, op, span, token, target, new_constant(token, 1));
}

CExpr *c_new_typed(CExprKind kind, CSpan span, CDeclaration *type_name, CExpr *operand)
{
    CExpr *expr = c_new_expr(kind, span, span.first, operand, NULL);
    if (type_name)
        c_own_details(expr)->type_name = type_name;
    return expr;
}

CExpr *c_new_call(CSpan span, CExpr *function, CChevrons *chevrons, CExprList arguments)
{
    CExpr *call = c_new_typed(chevrons ? C_EXPR_LAUNCH : C_EXPR_CALL, span, NULL, function);
    if (chevrons)
        c_own_details(call)->chevrons = chevrons;
    VEC_EACH (argument, arguments)
        VEC_PUSH(call->operands, *argument);
    return call;
}

CExpr *c_new_arrow(CSpan span, CExpr *pointer, const CToken *member)
{
    CExpr *object = c_new_typed(C_EXPR_DEREFERENCE, pointer->span, NULL, pointer);
    return c_new_expr(C_EXPR_MEMBER, span, member, object, NULL);
}

CExpr *c_new_origin(CSpan span, CDeclaration *type_name)
{
    CDeclarator **declarator = &type_name->declarators.items[0];
    CDeclarator *pointer = c_derive(c_new_declarator(NULL), c_new_derivation(C_DERIVE_POINTER));
    *declarator = c_wrap_declarator(pointer, *declarator);
    CExpr *null = c_new_typed(C_EXPR_CAST, span, type_name, new_constant(span.first, 0));
    return c_new_typed(C_EXPR_DEREFERENCE, span, NULL, null);
}

static void append_comma_items(CExprList *list, CExpr *expr)
{
    if (expr->kind == C_EXPR_COMMA) {
        append_comma_items(list, expr->operands.items[0]);
        expr = expr->operands.items[1];
    }
    VEC_PUSH(*list, expr);
}

CExprList c_split_extents(CExpr *extents)
{
    CExprList list = {0};
    if (extents && extents->kind == C_EXPR_GROUP)
        append_comma_items(&list, extents->operands.items[0]);
    else
        VEC_PUSH(list, extents);
    return list;
}

// The directives that hint at a statement stand just before it. Every statement follows a brace,
// so the walk back ends.
CStmt *c_new_stmt(CStmtKind kind, CSpan span, CExpr *value, CStmt *body)
{
    CStmt *statement = NEW(CStmt);
    *statement = (CStmt){kind, span, .value = value, .body = body};
    for (const CToken *line = span.first - 1; c_is_whole_line(line); line--)
        if (line->kind == C_TOKEN_UNROLL)
            statement->unroll = line->value;
    return statement;
}

CStmt *c_new_declaration_stmt(CDeclaration *declaration)
{
    CStmt *statement = c_new_stmt(C_STMT_DECLARATION, declaration->span, NULL, NULL);
    statement->declaration = declaration;
    return statement;
}

CSpecifiers *c_new_specifiers(unsigned flags)
{
    CSpecifiers *specifiers = NEW(CSpecifiers);
    specifiers->flags = flags;
    return specifiers;
}

CSpecifiers *c_merge_specifiers(CSpecifiers *into, const CSpecifiers *more)
{
    if (into->flags & more->flags & C_SPEC_LONG)
        into->flags |= C_SPEC_LONG_LONG;
    into->flags |= more->flags;
    into->word = more->word ? more->word : into->word;
    into->tag = more->tag ? more->tag : into->tag;
    into->typeof_expr = more->typeof_expr ? more->typeof_expr : into->typeof_expr;
    into->typeof_type = more->typeof_type ? more->typeof_type : into->typeof_type;
    VEC_EACH (alignment, more->attributes.alignments)
        VEC_PUSH(into->attributes.alignments, *alignment);
    VEC_EACH (bound, more->launch_bounds)
        VEC_PUSH(into->launch_bounds, *bound);
    return into;
}

CTagSpecifier *c_new_tag(CTagKind kind, CSpan span, const CToken *tag)
{
    CTagSpecifier *specifier = NEW(CTagSpecifier);
    *specifier = (CTagSpecifier){kind, span, .tag = tag};
    return specifier;
}

void c_finish_tag(CParser *parser, CTagSpecifier *tag, CSpan span)
{
    tag->has_body = true;
    c_take_attributes(parser, span, &tag->attributes);
}

CDeclarator *c_new_declarator(const CToken *name)
{
    CDeclarator *declarator = NEW(CDeclarator);
    declarator->name = name;
    return declarator;
}

CDerivation *c_new_derivation(CDerivationKind kind)
{
    CDerivation *derivation = NEW(CDerivation);
    derivation->kind = kind;
    return derivation;
}

CDeclarator *c_derive(CDeclarator *declarator, CDerivation *derivation)
{
    VEC_PUSH(declarator->derivations, derivation);
    return declarator;
}

CDeclarator *c_wrap_declarator(CDeclarator *declarator, const CDeclarator *outer)
{
    VEC_EACH (derivation, outer->derivations)
        c_derive(declarator, *derivation);
    return declarator;
}

CDeclaration *c_add_declarator(CParser *parser, CDeclaration *declaration, CDeclarator *declarator,
                               CSpan span)
{
    declaration->span.last = span.last;
    c_take_attributes(parser, span, &declarator->attributes);
    VEC_PUSH(declaration->declarators, declarator);
    return declaration;
}

CDeclaration *c_declare(CParser *parser, CDeclaration *declaration, CDeclarator *declarator,
                        CSpan span)
{
    c_bind_name(parser, declarator->name, declaration->specifiers->flags & C_SPEC_TYPEDEF);
    return c_add_declarator(parser, declaration, declarator, span);
}

CDeclaration *c_add_body(CDeclaration *function, CDeclarationList old_parameters, CStmt *body)
{
    function->old_parameters = old_parameters;
    function->body = body;
    function->span.last = body->span.last;
    return function;
}

CInitializer *c_new_initializer(CSpan span, CExpr *value, CInitializerList items)
{
    CInitializer *initializer = NEW(CInitializer);
    *initializer = (CInitializer){span, .value = value, .items = items};
    return initializer;
}
