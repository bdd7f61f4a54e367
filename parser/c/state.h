// What the grammar's actions use: the token feed, the typedef names in scope, and tree builders.
#ifndef CUFC_PARSER_C_STATE_H
#define CUFC_PARSER_C_STATE_H

#include "parser/c/tree.h"

typedef struct {
    const char *name;
    bool was_typedef;
} CHiddenName;

typedef struct {
    CUnit *unit;
    GHashTable *keywords;    // spelling to the grammar's token
    GHashTable *typedefs;    // the names that are types at this point
    VEC(CHiddenName) hidden; // what each binding replaced
    VEC(int) scopes;         // where each open scope starts in `hidden`
    GHashTable *taken;       // attributes that a tree node has claimed
    GHashTable *pragmas;     // by their first tokens
} CNames;

typedef struct {
    CNames *names;
    const CToken *next;
    const CToken *end; // of an attribute's or a clause's argument, which is parsed on its own
    int start_token;   // chooses what to parse
    CExpr *argument;   // that argument's tree, or one of these
    CChevrons *chevrons;
    CDeclaration *type_name;
} CParser;

// ---- feed.c ----

// Returns the grammar's token, and the source tokens that make it up.
int c_next_token(CParser *parser, CSpan *span);
int c_classify_name(const CParser *parser, const CToken *name);
void c_define_token(CNames *names, const char *spelling, int token);
void c_syntax_error(const CParser *parser, CSpan found, const char *expected);

// Claims the unclaimed attributes in or next to `span`.
void c_take_attributes(CParser *parser, CSpan span, CAttributes *attributes);

// ---- pragmas.c ----

// Finds the name and clauses of every pragma. Those that are wholly the host compiler's become
// lines that the grammar does not see.
void c_read_pragmas(CNames *names, CSource *source);
// The grammar's token for it.
int c_pragma_token(const CPragma *pragma);
// Parses the arguments of the pragma that starts there, with the names that are now in scope.
CPragma *c_finish_pragma(const CParser *parser, const CToken *first);
CStmt *c_new_directive(CParser *parser, CSpan span, CPragma *pragma, CStmt *body);

// ---- names.c ----

void c_open_names(CParser *parser);
void c_close_names(CParser *parser);
void c_bind_name(CParser *parser, const CToken *name, bool is_typedef);
void c_bind_parameters(CParser *parser, const CDeclarator *function);

// ---- grammar ----

void c_define_tokens(CNames *names);

// ---- build.c ----

// The operands that are not NULL.
CExpr *c_new_expr(CExprKind kind, CSpan span, const CToken *token, CExpr *left, CExpr *right);
CExpr *c_new_operation(CExprKind kind, COperator op, CSpan span, const CToken *token, CExpr *left,
                       CExpr *right);
CExpr *c_new_increment(CExprKind kind, COperator op, CSpan span, const CToken *token,
                       CExpr *target);
CExpr *c_new_typed(CExprKind kind, CSpan span, CDeclaration *type_name, CExpr *operand);
CExpr *c_new_call(CSpan span, CExpr *function, CChevrons *chevrons, CExprList arguments);
CExpr *c_new_arrow(CSpan span, CExpr *pointer, const CToken *member);
// The object of type `type_name` at address 0.
CExpr *c_new_origin(CSpan span, CDeclaration *type_name);
// A parenthesised list that was read as a comma expression becomes its items.
CExprList c_split_extents(CExpr *extents);

CStmt *c_new_stmt(CStmtKind kind, CSpan span, CExpr *value, CStmt *body);
CStmt *c_new_declaration_stmt(CDeclaration *declaration);

CSpecifiers *c_new_specifiers(unsigned flags);
CSpecifiers *c_merge_specifiers(CSpecifiers *into, const CSpecifiers *more);
CTagSpecifier *c_new_tag(CTagKind kind, CSpan span, const CToken *tag);
void c_finish_tag(CParser *parser, CTagSpecifier *tag, CSpan span);
CDeclarator *c_new_declarator(const CToken *name);
CDerivation *c_new_derivation(CDerivationKind kind);
CDeclarator *c_derive(CDeclarator *declarator, CDerivation *derivation);
// Adds the derivations of `outer`, which has no name.
CDeclarator *c_wrap_declarator(CDeclarator *declarator, const CDeclarator *outer);
CDeclaration *c_new_declaration(CParser *parser, CSpecifiers *specifiers, CSpan span);
CDeclaration *c_add_declarator(CParser *parser, CDeclaration *declaration, CDeclarator *declarator,
                               CSpan span);
// The same for an ordinary name, which is in scope from here on.
CDeclaration *c_declare(CParser *parser, CDeclaration *declaration, CDeclarator *declarator,
                        CSpan span);
CDeclaration *c_add_body(CDeclaration *function, CDeclarationList old_parameters, CStmt *body);
CInitializer *c_new_initializer(CSpan span, CExpr *value, CInitializerList items);

#endif
