// What the grammar's actions call to build the tree of one statement.
//
// The grammar accepts a few general shapes, such as a word with arguments, and these functions
// narrow them down. One that finds a wrong shape calls reject() and still returns a usable node.
#ifndef CUFC_PARSER_FORTRAN_BUILD_H
#define CUFC_PARSER_FORTRAN_BUILD_H

#include "lexer/fortran/token.h"
#include "parser/fortran/ast.h"

typedef struct {
    const SourceStatement *source;
    TokenList tokens;
    int next_token, end_token;
    bool wants_value; // instead of a statement
    Stmt *result;
    Expr *value;
    const char *error; // the first
    int error_offset;
    bool beyond_limits;
    bool requires_unified_memory;
    bool has_cuda_syntax;
    ExprList unclaimed; // lists and implied loops, which only a few places may hold
    GString *word;
} Parser;

typedef struct {
    Expr *type; // before `::`
    ArgumentList items;
} TypedList;

// An attribute, or a prefix or suffix of a procedure's name.
typedef struct {
    const char *name;
    ArgumentList arguments;
    Span span;
} Word;

typedef VEC(Word) WordList;

// Runs the grammar on the parser's tokens. Returns NULL, with the error set, if they do not parse.
Stmt *parse_statement(Parser *parser);
// The same for the tokens [first, end), which are an argument of a clause.
Expr *parse_value(Parser *parser, int first, int end);

void reject(Parser *parser, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);

// The text in lower case and without blanks, interned.
const char *word_at(Parser *parser, Span span);
Name name_at(Parser *parser, Span span);
Name generic_name_at(Parser *parser, Span span);
void expect_word(Parser *parser, Span span, const char *word);

// Expressions.
Expr *new_expr(Parser *parser, ExprKind kind, Span span);
Expr *make_name(Parser *parser, Span span);
Expr *make_number(Parser *parser, ExprKind kind, Span span);
Expr *make_string(Parser *parser, Span span);
Expr *make_hollerith(Parser *parser, Span span);
Expr *make_boz(Parser *parser, Span span);
Expr *make_apply(Parser *parser, ExprKind kind, Expr *base, ArgumentList arguments, Span span);
Expr *make_component(Parser *parser, Expr *base, Span name);
// `right` is NULL for a unary one.
Expr *make_operator(Parser *parser, Operator op, Span symbol, Expr *left, Expr *right);
Expr *make_range(Parser *parser, Expr *lower, Expr *upper, Expr *stride, Span span);
Expr *make_array(Parser *parser, Expr *type, ExprList items, Span span);
// A parenthesised expression, complex constant, implied loop or list.
Expr *make_group(Parser *parser, ArgumentList items, Span span);
// Allows an expression of that kind to stand where it does.
Expr *claim(Parser *parser, Expr *expr, ExprKind kind);
Expr *claim_item(Parser *parser, Expr *expr); // an implied do, or a list of items
// The values of arguments that may have no keywords.
ExprList positional(Parser *parser, ArgumentList arguments);
Name name_of(Parser *parser, const Expr *expr);
NameList names_of(Parser *parser, ArgumentList arguments);

// Specifications.
TypeSpec *make_type(Parser *parser, const char *word, ArgumentList selector, Span span);
TypeSpec *make_starred_type(Parser *parser, const char *word, Expr *length, Span span);
// Inside parentheses and brackets, a type is parsed as the expression that it looks like.
TypeSpec *type_of_expr(Parser *parser, Expr *expr);
Attributes make_attributes(Parser *parser, WordList words);
Entity *make_entity(Parser *parser, Name name, ArgumentList shape, Span shape_span);
Stmt *make_declaration(Parser *parser, TypeSpec *type, WordList attributes, EntityList entities);
Stmt *make_attribute_statement(Parser *parser, Word attribute, EntityList entities);
Stmt *make_parameter_statement(Parser *parser, ArgumentList definitions);
void add_implicit_rule(Parser *parser, Stmt *stmt, TypeSpec *type, ArgumentList letters);
void add_implicit_spec(Parser *parser, Stmt *stmt, Expr *spec);
void add_group_member(Stmt *stmt, const Entity *member);
Stmt *make_use(Parser *parser, Span nature, Span module);
Stmt *make_heading(Parser *parser, Span keyword, Span name);
Stmt *make_procedure_heading(Parser *parser, Span keyword, Word procedure, WordList prefixes,
                             WordList suffixes);

// Statements. Their spans are set once they are whole.
Stmt *new_stmt(Parser *parser, StmtKind kind);
Stmt *keyword_stmt(Parser *parser, StmtKind kind, Span keyword);
Stmt *make_end(Parser *parser, Span keyword, Name name);
Stmt *make_assignment(Parser *parser, StmtKind kind, Expr *target, Expr *value);
Stmt *make_call(Parser *parser, Expr *procedure, Chevrons *chevrons, ArgumentList arguments);
Stmt *make_allocation(Parser *parser, Span keyword, TypedList list);
Stmt *make_action(Parser *parser, StmtKind kind, Span keyword, ArgumentList specifiers,
                  ExprList items);
Stmt *make_short_io(Parser *parser, Span keyword, Expr *first, ExprList items);
Stmt *make_stop(Parser *parser, Span keyword, Expr *code);
Stmt *make_jump(Parser *parser, StmtKind kind, Expr *selector, ExprList labels);
Stmt *make_conditional(Parser *parser, StmtKind kind, Expr *condition);
// Makes it a one-line construct.
void set_action(Stmt *construct, Stmt *action, Span action_span);
Stmt *make_loop(Parser *parser, StmtKind kind);
Stmt *make_concurrent(Parser *parser, StmtKind kind, TypedList header);
Stmt *make_select(Parser *parser, Span keyword, Argument selector);
Stmt *make_guard(Parser *parser, Span keyword, Span word, const ArgumentList *values);
int label_at(Parser *parser, Span span);

// Launches and directives.
Chevrons *make_chevrons(Parser *parser, ArgumentList arguments, Span span);
// An absent grid or block is a star. NULL for `<<<>>>`.
Chevrons *make_loop_chevrons(Parser *parser, ArgumentList arguments, Span span);
Stmt *make_kernel_do(Parser *parser, Expr *depth, const Chevrons *chevrons);
Stmt *make_unroll(Parser *parser, Span keyword, Expr *count);
// The position of the token at which the grammar of directives takes over, if it does.
int clauses_start(const Parser *parser);
// Reads the tokens from there on into the statement that those before them made.
void add_clauses(Parser *parser, Stmt *stmt, int start);

#endif
