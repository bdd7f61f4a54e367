// C11 with GNU extensions, CUDA's specifiers and chevrons, and pragmas. The feed hides attributes,
// makes one token of a pragma and tells typedef names from others; the actions only build trees.

%require "3.8"
%define api.prefix {c_yy}
%define api.token.prefix {C_YY_}
%define api.symbol.prefix {C_YYSYMBOL_}
%define api.pure full
%define api.location.type {CSpan}
%define api.value.type union
%define parse.error custom
%define lr.default-reduction most
%locations
%param {CParser *parser}
%expect 0

%code requires {
#include "parser/c/state.h"
}

%code {
#include "base/arena.h"

#include <string.h>

#define YYLLOC_DEFAULT(span, parts, count)                                                         \
    ((span) = (CSpan){(count) ? YYRHSLOC(parts, 1).first : YYRHSLOC(parts, 0).last + 1,           \
                      YYRHSLOC(parts, count).last})

// A name that was read ahead may mean something else once a scope has closed.
#define CLOSE_SCOPE()                                                                              \
    do {                                                                                           \
        c_close_names(parser);                                                                     \
        if (yychar == C_YY_IDENTIFIER || yychar == C_YY_TYPEDEF_NAME)                              \
            yychar = c_classify_name(parser, yylloc.first);                                        \
    } while (0)

#define EMPTY(list) memset(&(list), 0, sizeof(list))
#define SINGLE(list, ...) (EMPTY(list), VEC_PUSH(list, __VA_ARGS__))
#define BINARY(op, span, at, left, right)                                                          \
    c_new_operation(C_EXPR_BINARY, C_OP_##op, span, (at).first, left, right)

static int c_yylex(C_YYSTYPE *value, CSpan *span, CParser *parser);
static void c_yyerror(const CSpan *span, CParser *parser, const char *message);
}

%token START_UNIT START_ARGUMENT START_CHEVRONS START_TYPE
%token IDENTIFIER "a name" TYPEDEF_NAME "a type name" NUMBER "a number"
%token CHARACTER "a character constant" STRING "a string" ASM "an asm statement"
%token TYPE_WORD "a basic type" STREAM "a stream argument"
%token CONSTRUCT_PRAGMA "a construct's pragma" LONE_PRAGMA "a lone pragma"
%token DEVICE_PRAGMA "a device pragma" SCRATCH_PRAGMA "a scratch pragma"

// The feed finds the rest by these spellings.
%token AUTO "auto" BREAK "break" CASE "case" CONST "const" CONTINUE "continue" DEFAULT "default"
%token DO "do" ELSE "else" ENUM "enum" EXTERN "extern" FOR "for" GOTO "goto" IF "if"
%token INLINE "inline" LONG "long" REGISTER "register" RESTRICT "restrict" RETURN "return"
%token SHORT "short" SIGNED "signed" SIZEOF "sizeof" STATIC "static" STRUCT "struct"
%token SWITCH "switch" TYPEDEF "typedef" UNION "union" UNSIGNED "unsigned" VOLATILE "volatile"
%token WHILE "while" ALIGNAS "_Alignas" ALIGNOF "_Alignof" ATOMIC "_Atomic" COMPLEX "_Complex"
%token GENERIC "_Generic" NORETURN "_Noreturn" STATIC_ASSERT "_Static_assert"
%token THREAD_LOCAL "_Thread_local" TYPEOF "__typeof__" AUTO_TYPE "__auto_type" LABEL "__label__"
%token REAL "__real__" IMAG "__imag__" VA_ARG "__builtin_va_arg" OFFSETOF "__builtin_offsetof"
%token SAME_TYPES "__builtin_types_compatible_p" ATOMIC_TYPE "_Atomic("
%token GLOBAL "__global__" DEVICE "__device__" HOST "__host__" SHARED "__shared__"
%token CONSTANT "__constant__" MANAGED "__managed__" LAUNCH_BOUNDS "__launch_bounds__"
%token ARROW "->" INCREMENT "++" DECREMENT "--" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" LESS_EQUAL "<="
%token GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!=" AND "&&" OR "||" ELLIPSIS "..."
%token MULTIPLY_BY "*=" DIVIDE_BY "/=" REMAINDER_BY "%=" ADD_TO "+=" SUBTRACT_FROM "-="
%token SHIFT_LEFT_BY "<<=" SHIFT_RIGHT_BY ">>=" AND_WITH "&=" XOR_WITH "^=" OR_WITH "|="
%token OPEN_CHEVRONS "<<<" CLOSE_CHEVRONS ">>>"

// A typedef name after `static` or `const` is the type, not the name of an implicit int.
%precedence IMPLICIT_INT
%precedence TYPEDEF_NAME
%precedence THEN
%precedence "else"
%left "||"
%left "&&"
%left '|'
%left '^'
%left '&'
%left "==" "!="
%left '<' '>' "<=" ">="
%left "<<" ">>"
%left '+' '-'
%left '*' '/' '%'

%type <const CToken *> name optional_name
%type <CExpr *> primary generic postfix offset_designator unary cast binary conditional assignment
%type <CExpr *> expression optional_expression extent enumerator_value
%type <CExprList> arguments optional_arguments extents extent_list
%type <COperator> unary_operator assignment_operator
%type <CChevrons *> chevrons launch_shape
%type <unsigned> modifier_flag qualifier qualifiers type_flag array_modifiers
%type <CSpecifiers *> specifiers untyped typed modifier type_specifier
%type <CTagKind> record_kind
%type <CTagSpecifier *> tag_specifier
%type <CDeclarationList> members parameters old_names old_parameters
%type <CDeclaratorList> enumerators
%type <CDeclarator *> enumerator declarator inner_declarator direct plain_direct typedef_direct
%type <CDeclarator *> pointer abstract direct_abstract member_declarator
%type <CDerivation *> suffix abstract_suffix parameter_list
%type <CDeclaration *> declaration declared initialized assertion member member_list parameter
%type <CDeclaration *> type_name function function_head untyped_function untyped_head
%type <CDeclaration *> association_type old_name
%type <CInitializer *> initializer braced designated
%type <CInitializerList> initializers
%type <CDesignatorList> designators
%type <CDesignator> designator
%type <CStmt *> statement unlabelled label block item for_start controlled
%type <CStmtList> items
%type <CPragma *> construct_pragma lone_pragma scratch_pragma

%%

start
    : START_UNIT unit
    | START_ARGUMENT assignment             { parser->argument = $2; }
    | START_CHEVRONS chevrons               { parser->chevrons = $2; }
    | START_TYPE type_name                  { parser->type_name = $2; }
    ;

unit
    : %empty
    | unit declaration                      { VEC_PUSH(parser->names->unit->declarations, $2); }
    | unit function                         { VEC_PUSH(parser->names->unit->declarations, $2); }
    | unit untyped_function                 { VEC_PUSH(parser->names->unit->declarations, $2); }
    | unit lone_pragma                      { CDeclaration *holder = NEW(CDeclaration);
                                              *holder = (CDeclaration){@2, c_new_specifiers(0), .pragma = $2};
                                              VEC_PUSH(parser->names->unit->declarations, holder); }
    | unit ASM
    | unit ';'
    ;

open_scope: %empty                          { c_open_names(parser); } ;

name
    : IDENTIFIER                            { $$ = @1.first; }
    | TYPEDEF_NAME                          { $$ = @1.first; }
    ;

optional_name: %empty { $$ = NULL; } | name ;

// ---- Expressions ----

strings: STRING | strings STRING ;

primary
    : IDENTIFIER                            { $$ = c_new_expr(C_EXPR_NAME, @$, @1.first, NULL, NULL); }
    | NUMBER                                { $$ = c_new_expr(C_EXPR_NUMBER, @$, @1.first, NULL, NULL); }
    | CHARACTER                             { $$ = c_new_expr(C_EXPR_CHARACTER, @$, @1.first, NULL, NULL); }
    | strings                               { $$ = c_new_expr(C_EXPR_STRING, @$, @1.first, NULL, NULL); }
    | '(' expression ')'                    { $$ = c_new_expr(C_EXPR_GROUP, @$, @1.first, $2, NULL); }
    | '(' block ')'                         { $$ = c_new_typed(C_EXPR_STATEMENTS, @$, NULL, NULL);
                                              c_own_details($$)->body = $2; }
    | generic ')'                           { $$ = $1; $$->span = @$; }
    | "__builtin_va_arg" '(' assignment ',' type_name ')'
                                            { $$ = c_new_typed(C_EXPR_HOST_ONLY, @$, $5, $3); }
    | "__builtin_offsetof" '(' offset_designator ')'
                                            { $$ = c_new_typed(C_EXPR_OFFSETOF, @$, NULL, $3); }
    | "__builtin_types_compatible_p" '(' type_name ',' type_name ')'
                                            { $$ = c_new_typed(C_EXPR_SAME_TYPES, @$, NULL, NULL);
                                              VEC_PUSH(c_own_details($$)->type_names, $3);
                                              VEC_PUSH(c_own_details($$)->type_names, $5); }
    ;

generic
    : "_Generic" '(' assignment             { $$ = c_new_typed(C_EXPR_GENERIC, @$, NULL, $3); }
    | generic ',' association_type ':' assignment
                                            { $$ = $1;
                                              VEC_PUSH(c_own_details($$)->type_names, $3);
                                              VEC_PUSH($$->operands, $5); }
    ;

association_type: type_name | "default" { $$ = NULL; } ;

offset_designator
    : type_name ',' name                    { $$ = c_new_expr(C_EXPR_MEMBER, @$, $3, c_new_origin(@1, $1), NULL); }
    | offset_designator '.' name            { $$ = c_new_expr(C_EXPR_MEMBER, @$, $3, $1, NULL); }
    | offset_designator '[' expression ']'  { $$ = c_new_expr(C_EXPR_INDEX, @$, @2.first, $1, $3); }
    ;

postfix
    : primary
    | postfix '[' expression ']'            { $$ = c_new_expr(C_EXPR_INDEX, @$, @2.first, $1, $3); }
    | postfix '[' optional_expression ':' optional_expression ']'
                                            { $$ = c_new_expr(C_EXPR_SECTION, @$, @2.first, $1, NULL);
                                              VEC_PUSH($$->operands, $3);
                                              VEC_PUSH($$->operands, $5); }
    | postfix '[' optional_expression ':' optional_expression ':' expression ']'
                                            { $$ = c_new_expr(C_EXPR_SECTION, @$, @2.first, $1, NULL);
                                              VEC_PUSH($$->operands, $3);
                                              VEC_PUSH($$->operands, $5);
                                              VEC_PUSH($$->operands, $7); }
    | postfix '(' optional_arguments ')'    { $$ = c_new_call(@$, $1, NULL, $3); }
    | postfix chevrons '(' optional_arguments ')'
                                            { $$ = c_new_call(@$, $1, $2, $4); }
    | postfix '.' name                      { $$ = c_new_expr(C_EXPR_MEMBER, @$, $3, $1, NULL); }
    | postfix "->" name                     { $$ = c_new_arrow(@$, $1, $3); }
    | postfix "++"                          { $$ = c_new_increment(C_EXPR_POST_ASSIGN, C_OP_ADD, @$, @2.first, $1); }
    | postfix "--"                          { $$ = c_new_increment(C_EXPR_POST_ASSIGN, C_OP_SUBTRACT, @$, @2.first, $1); }
    | '(' type_name ')' braced              { $$ = c_new_typed(C_EXPR_COMPOUND_LITERAL, @$, $2, NULL);
                                              c_own_details($$)->initializer = $4; }
    ;

optional_arguments: %empty { EMPTY($$); } | arguments ;

arguments
    : assignment                            { SINGLE($$, $1); }
    | arguments ',' assignment              { $$ = $1; VEC_PUSH($$, $3); }
    ;

unary
    : postfix
    | "++" unary                            { $$ = c_new_increment(C_EXPR_ASSIGN, C_OP_ADD, @$, @1.first, $2); }
    | "--" unary                            { $$ = c_new_increment(C_EXPR_ASSIGN, C_OP_SUBTRACT, @$, @1.first, $2); }
    | '&' cast                              { $$ = c_new_typed(C_EXPR_ADDRESS, @$, NULL, $2); }
    | '*' cast                              { $$ = c_new_typed(C_EXPR_DEREFERENCE, @$, NULL, $2); }
    | unary_operator cast                   { $$ = c_new_operation(C_EXPR_UNARY, $1, @$, @1.first, $2, NULL); }
    | "sizeof" unary                        { $$ = c_new_typed(C_EXPR_SIZEOF, @$, NULL, $2); }
    | "sizeof" '(' type_name ')'            { $$ = c_new_typed(C_EXPR_SIZEOF, @$, $3, NULL); }
    | "_Alignof" unary                      { $$ = c_new_typed(C_EXPR_ALIGNOF, @$, NULL, $2); }
    | "_Alignof" '(' type_name ')'          { $$ = c_new_typed(C_EXPR_ALIGNOF, @$, $3, NULL); }
    | "&&" name                             { $$ = c_new_typed(C_EXPR_HOST_ONLY, @$, NULL, NULL); }
    ;

unary_operator
    : '+'                                   { $$ = C_OP_PLUS; }
    | '-'                                   { $$ = C_OP_NEGATE; }
    | '~'                                   { $$ = C_OP_COMPLEMENT; }
    | '!'                                   { $$ = C_OP_NOT; }
    | "__real__"                            { $$ = C_OP_REAL_PART; }
    | "__imag__"                            { $$ = C_OP_IMAGINARY_PART; }
    ;

cast
    : unary
    | '(' type_name ')' cast                { $$ = c_new_typed(C_EXPR_CAST, @$, $2, $4); }
    ;

binary
    : cast
    | binary '*' binary                     { $$ = BINARY(MULTIPLY, @$, @2, $1, $3); }
    | binary '/' binary                     { $$ = BINARY(DIVIDE, @$, @2, $1, $3); }
    | binary '%' binary                     { $$ = BINARY(REMAINDER, @$, @2, $1, $3); }
    | binary '+' binary                     { $$ = BINARY(ADD, @$, @2, $1, $3); }
    | binary '-' binary                     { $$ = BINARY(SUBTRACT, @$, @2, $1, $3); }
    | binary "<<" binary                    { $$ = BINARY(SHIFT_LEFT, @$, @2, $1, $3); }
    | binary ">>" binary                    { $$ = BINARY(SHIFT_RIGHT, @$, @2, $1, $3); }
    | binary '<' binary                     { $$ = BINARY(LESS, @$, @2, $1, $3); }
    | binary '>' binary                     { $$ = BINARY(GREATER, @$, @2, $1, $3); }
    | binary "<=" binary                    { $$ = BINARY(LESS_EQUAL, @$, @2, $1, $3); }
    | binary ">=" binary                    { $$ = BINARY(GREATER_EQUAL, @$, @2, $1, $3); }
    | binary "==" binary                    { $$ = BINARY(EQUAL, @$, @2, $1, $3); }
    | binary "!=" binary                    { $$ = BINARY(NOT_EQUAL, @$, @2, $1, $3); }
    | binary '&' binary                     { $$ = BINARY(BIT_AND, @$, @2, $1, $3); }
    | binary '^' binary                     { $$ = BINARY(BIT_XOR, @$, @2, $1, $3); }
    | binary '|' binary                     { $$ = BINARY(BIT_OR, @$, @2, $1, $3); }
    | binary "&&" binary                    { $$ = BINARY(AND, @$, @2, $1, $3); }
    | binary "||" binary                    { $$ = BINARY(OR, @$, @2, $1, $3); }
    ;

conditional
    : binary
    | binary '?' optional_expression ':' conditional
                                            { $$ = c_new_expr(C_EXPR_CONDITIONAL, @$, @2.first, $1, $3);
                                              VEC_PUSH($$->operands, $5); }
    ;

assignment
    : conditional
    | unary assignment_operator assignment  { $$ = c_new_operation(C_EXPR_ASSIGN, $2, @$, @2.first, $1, $3); }
    ;

assignment_operator
    : '='                                   { $$ = C_OP_NONE; }
    | "*="                                  { $$ = C_OP_MULTIPLY; }
    | "/="                                  { $$ = C_OP_DIVIDE; }
    | "%="                                  { $$ = C_OP_REMAINDER; }
    | "+="                                  { $$ = C_OP_ADD; }
    | "-="                                  { $$ = C_OP_SUBTRACT; }
    | "<<="                                 { $$ = C_OP_SHIFT_LEFT; }
    | ">>="                                 { $$ = C_OP_SHIFT_RIGHT; }
    | "&="                                  { $$ = C_OP_BIT_AND; }
    | "^="                                  { $$ = C_OP_BIT_XOR; }
    | "|="                                  { $$ = C_OP_BIT_OR; }
    ;

expression
    : assignment
    | expression ',' assignment             { $$ = c_new_expr(C_EXPR_COMMA, @$, @2.first, $1, $3); }
    ;

optional_expression: %empty { $$ = NULL; } | expression ;

// ---- Launch configurations ----

chevrons
    : "<<<" launch_shape ">>>"              { $$ = $2; $$->span = @$; }
    | "<<<" launch_shape ',' STREAM assignment ">>>"
                                            { $$ = $2; $$->span = @$; $$->stream = $5; }
    | "<<<" launch_shape ',' assignment ">>>"
                                            { $$ = $2; $$->span = @$; $$->shared_bytes = $4; }
    | "<<<" launch_shape ',' assignment ',' stream_keyword assignment ">>>"
                                            { $$ = $2; $$->span = @$; $$->shared_bytes = $4; $$->stream = $7; }
    ;

stream_keyword: %empty | STREAM ;

launch_shape: extents ',' extents           { $$ = NEW(CChevrons); $$->grid = $1; $$->block = $3; } ;

// A list without stars is also a comma expression, and is read as one.
extents
    : extent                                { $$ = c_split_extents($1); }
    | '(' extent_list ')'                   { $$ = $2; }
    | TYPEDEF_NAME '(' arguments ')'        { $$ = $3; }
    ;

extent: assignment | '*' { $$ = NULL; } ;

extent_list
    : '*'                                   { SINGLE($$, NULL); }
    | expression ',' '*'                    { $$ = c_split_extents(c_new_typed(C_EXPR_GROUP, @1, NULL, $1));
                                              VEC_PUSH($$, NULL); }
    | extent_list ',' extent                { $$ = $1; VEC_PUSH($$, $3); }
    ;

// ---- Specifiers ----

specifiers: untyped %prec IMPLICIT_INT | typed ;

untyped
    : modifier
    | untyped modifier                      { $$ = c_merge_specifiers($1, $2); }
    ;

// After a type, a typedef name can only be the name that is being declared.
typed
    : type_specifier
    | TYPEDEF_NAME                          { $$ = c_new_specifiers(0); $$->typedef_name = @1.first; }
    | untyped type_specifier                { $$ = c_merge_specifiers($1, $2); }
    | untyped TYPEDEF_NAME                  { $$ = $1; $$->typedef_name = @2.first; }
    | typed type_specifier                  { $$ = c_merge_specifiers($1, $2); }
    | typed modifier                        { $$ = c_merge_specifiers($1, $2); }
    ;

modifier
    : modifier_flag                         { $$ = c_new_specifiers($1); }
    | "_Alignas" '(' conditional ')'        { $$ = c_new_specifiers(0); VEC_PUSH($$->attributes.alignments, $3); }
    | "_Alignas" '(' type_name ')'          { $$ = c_new_specifiers(0);
                                              VEC_PUSH($$->attributes.alignments,
                                                       c_new_typed(C_EXPR_ALIGNOF, @$, $3, NULL)); }
    | "__launch_bounds__" '(' arguments ')' { $$ = c_new_specifiers(0); $$->launch_bounds = $3; }
    ;

modifier_flag
    : qualifier
    | "typedef"                             { $$ = C_SPEC_TYPEDEF; }
    | "extern"                              { $$ = C_SPEC_EXTERN; }
    | "static"                              { $$ = C_SPEC_STATIC; }
    | "_Thread_local"                       { $$ = 0; }
    | "auto"                                { $$ = 0; }
    | "register"                            { $$ = 0; }
    | "inline"                              { $$ = C_SPEC_INLINE; }
    | "_Noreturn"                           { $$ = 0; }
    | "__global__"                          { $$ = C_SPEC_GLOBAL; }
    | "__device__"                          { $$ = C_SPEC_DEVICE; }
    | "__host__"                            { $$ = C_SPEC_HOST; }
    | "__shared__"                          { $$ = C_SPEC_SHARED; }
    | "__constant__"                        { $$ = C_SPEC_CONSTANT; }
    | "__managed__"                         { $$ = C_SPEC_MANAGED; }
    | DEVICE_PRAGMA                         { $$ = C_SPEC_HOST | C_SPEC_DEVICE; }
    ;

qualifier
    : "const"                               { $$ = C_SPEC_CONST; }
    | "volatile"                            { $$ = C_SPEC_VOLATILE; }
    | "restrict"                            { $$ = C_SPEC_RESTRICT; }
    | "_Atomic"                             { $$ = C_SPEC_ATOMIC; }
    ;

qualifiers: %empty { $$ = 0; } | qualifiers qualifier { $$ = $1 | $2; } ;

type_specifier
    : TYPE_WORD                             { $$ = c_new_specifiers(0); $$->word = @1.first; }
    | type_flag                             { $$ = c_new_specifiers($1); }
    | tag_specifier                         { $$ = c_new_specifiers(0); $$->tag = $1; }
    | "__typeof__" '(' expression ')'       { $$ = c_new_specifiers(0); $$->typeof_expr = $3; }
    | "__typeof__" '(' type_name ')'        { $$ = c_new_specifiers(0); $$->typeof_type = $3; }
    | "_Atomic(" type_name ')'              { $$ = c_new_specifiers(C_SPEC_ATOMIC); $$->typeof_type = $2; }
    ;

type_flag
    : "signed"                              { $$ = C_SPEC_SIGNED; }
    | "unsigned"                            { $$ = C_SPEC_UNSIGNED; }
    | "short"                               { $$ = C_SPEC_SHORT; }
    | "long"                                { $$ = C_SPEC_LONG; }
    | "_Complex"                            { $$ = C_SPEC_COMPLEX; }
    | "__auto_type"                         { $$ = C_SPEC_AUTO_TYPE; }
    ;

tag_specifier
    : record_kind name                      { $$ = c_new_tag($1, @$, $2); }
    | record_kind optional_name '{' members '}'
                                            { $$ = c_new_tag($1, @$, $2);
                                              $$->members = $4;
                                              c_finish_tag(parser, $$, @$); }
    | "enum" name                           { $$ = c_new_tag(C_TAG_ENUM, @$, $2); }
    | "enum" optional_name '{' enumerators optional_comma '}'
                                            { $$ = c_new_tag(C_TAG_ENUM, @$, $2);
                                              $$->enumerators = $4;
                                              c_finish_tag(parser, $$, @$); }
    ;

record_kind: "struct" { $$ = C_TAG_STRUCT; } | "union" { $$ = C_TAG_UNION; } ;

optional_comma: %empty | ',' ;

members
    : %empty                                { EMPTY($$); }
    | members member                        { $$ = $1; VEC_PUSH($$, $2); }
    | members ';'
    ;

member
    : specifiers ';'                        { $$ = c_new_declaration(parser, $1, @1); }
    | member_list ';'
    | assertion
    ;

member_list
    : specifiers member_declarator          { $$ = c_add_declarator(parser, c_new_declaration(parser, $1, @1), $2, @2); }
    | member_list ',' member_declarator     { $$ = c_add_declarator(parser, $1, $3, @3); }
    ;

member_declarator
    : declarator
    | declarator ':' conditional            { $$ = $1; $$->width = $3; }
    | ':' conditional                       { $$ = c_new_declarator(NULL); $$->width = $2; }
    ;

enumerators
    : enumerator                            { SINGLE($$, $1); }
    | enumerators ',' enumerator            { $$ = $1; VEC_PUSH($$, $3); }
    ;

enumerator: name enumerator_value           { $$ = c_new_declarator($1);
                                              $$->width = $2;
                                              c_bind_name(parser, $1, false); } ;

enumerator_value: %empty { $$ = NULL; } | '=' conditional { $$ = $2; } ;

// ---- Declarators ----

declarator
    : direct
    | pointer direct                        { $$ = c_wrap_declarator($2, $1); }
    ;

// In `int f(int (T))`, a typedef name after the parenthesis starts a parameter list.
inner_declarator
    : plain_direct
    | pointer direct                        { $$ = c_wrap_declarator($2, $1); }
    ;

direct: plain_direct | typedef_direct ;

plain_direct
    : IDENTIFIER                            { $$ = c_new_declarator(@1.first); }
    | '(' inner_declarator ')'              { $$ = $2; }
    | plain_direct suffix                   { $$ = c_derive($1, $2); }
    ;

typedef_direct
    : TYPEDEF_NAME                          { $$ = c_new_declarator(@1.first); }
    | typedef_direct suffix                 { $$ = c_derive($1, $2); }
    ;

pointer
    : '*' qualifiers                        { $$ = c_derive(c_new_declarator(NULL), c_new_derivation(C_DERIVE_POINTER));
                                              VEC_LAST($$->derivations)->qualifiers = $2; }
    | '*' qualifiers pointer                { $$ = c_derive($3, c_new_derivation(C_DERIVE_POINTER));
                                              VEC_LAST($$->derivations)->qualifiers = $2; }
    ;

suffix
    : abstract_suffix
    | '(' old_names ')'                     { $$ = c_new_derivation(C_DERIVE_FUNCTION); $$->parameters = $2; }
    ;

abstract_suffix
    : '[' array_modifiers ']'               { $$ = c_new_derivation(C_DERIVE_ARRAY); $$->qualifiers = $2; }
    | '[' array_modifiers '*' ']'           { $$ = c_new_derivation(C_DERIVE_ARRAY); $$->qualifiers = $2; }
    | '[' array_modifiers assignment ']'    { $$ = c_new_derivation(C_DERIVE_ARRAY);
                                              $$->qualifiers = $2;
                                              $$->length = $3; }
    | '(' ')'                               { $$ = c_new_derivation(C_DERIVE_FUNCTION); }
    | '(' open_scope parameter_list ')'     { $$ = $3; $$->is_prototype = true; CLOSE_SCOPE(); }
    ;

array_modifiers
    : %empty                                { $$ = 0; }
    | array_modifiers qualifier             { $$ = $1 | $2; }
    | array_modifiers "static"
    ;

parameter_list
    : parameters                            { $$ = c_new_derivation(C_DERIVE_FUNCTION); $$->parameters = $1; }
    | parameters ',' "..."                  { $$ = c_new_derivation(C_DERIVE_FUNCTION);
                                              $$->parameters = $1;
                                              $$->is_variadic = true; }
    ;

parameters
    : parameter                             { SINGLE($$, $1); }
    | parameters ',' parameter              { $$ = $1; VEC_PUSH($$, $3); }
    ;

parameter
    : specifiers declarator                 { $$ = c_declare(parser, c_new_declaration(parser, $1, @1), $2, @2); }
    | type_name
    ;

old_names
    : old_name                              { SINGLE($$, $1); }
    | old_names ',' old_name                { $$ = $1; VEC_PUSH($$, $3); }
    ;

old_name: IDENTIFIER                        { $$ = c_add_declarator(parser,
                                                  c_new_declaration(parser, c_new_specifiers(0), @1),
                                                  c_new_declarator(@1.first), @1); } ;

type_name
    : specifiers                            { $$ = c_add_declarator(parser, c_new_declaration(parser, $1, @1),
                                                                    c_new_declarator(NULL), @1); }
    | specifiers abstract                   { $$ = c_add_declarator(parser, c_new_declaration(parser, $1, @1), $2, @2); }
    ;

abstract
    : pointer
    | direct_abstract
    | pointer direct_abstract               { $$ = c_wrap_declarator($2, $1); }
    ;

direct_abstract
    : '(' abstract ')'                      { $$ = $2; }
    | abstract_suffix                       { $$ = c_derive(c_new_declarator(NULL), $1); }
    | direct_abstract abstract_suffix       { $$ = c_derive($1, $2); }
    ;

// ---- Declarations ----

declaration
    : specifiers ';'                        { $$ = c_new_declaration(parser, $1, @1); $$->span = @$; }
    | initialized ';'                       { $$ = $1; $$->span = @$; }
    | assertion
    ;

// A name is in scope from the end of its declarator, before its initialiser.
declared
    : specifiers declarator asm_name        { $$ = c_declare(parser, c_new_declaration(parser, $1, @1), $2, @2); }
    | initialized ',' declarator asm_name   { $$ = c_declare(parser, $1, $3, @3); }
    ;

asm_name: %empty | ASM ;

initialized
    : declared
    | declared '=' initializer              { $$ = $1; VEC_LAST($$->declarators)->initializer = $3; }
    ;

assertion: "_Static_assert" '(' conditional assertion_message ')' ';'
                                            { $$ = c_new_declaration(parser, c_new_specifiers(0), @$);
                                              $$->assertion = $3; } ;

assertion_message: %empty | ',' strings ;

initializer
    : assignment                            { $$ = c_new_initializer(@$, $1, (CInitializerList){0}); }
    | braced
    ;

braced
    : '{' '}'                               { $$ = c_new_initializer(@$, NULL, (CInitializerList){0}); }
    | '{' initializers optional_comma '}'   { $$ = c_new_initializer(@$, NULL, $2); }
    ;

initializers
    : designated                            { SINGLE($$, $1); }
    | initializers ',' designated           { $$ = $1; VEC_PUSH($$, $3); }
    ;

designated
    : initializer
    | designators '=' initializer           { $$ = $3; $$->designators = $1; }
    | name ':' initializer                  { $$ = $3; VEC_PUSH($$->designators, (CDesignator){.member = $1}); }
    ;

designators
    : designator                            { SINGLE($$, $1); }
    | designators designator                { $$ = $1; VEC_PUSH($$, $2); }
    ;

designator
    : '.' name                              { $$ = (CDesignator){.member = $2}; }
    | '[' conditional ']'                   { $$ = (CDesignator){.first = $2}; }
    | '[' conditional "..." conditional ']' { $$ = (CDesignator){.first = $2, .last = $4}; }
    ;

function: function_head old_parameters block
                                            { $$ = c_add_body($1, $2, $3); CLOSE_SCOPE(); } ;

untyped_function: untyped_head old_parameters block
                                            { $$ = c_add_body($1, $2, $3); CLOSE_SCOPE(); } ;

untyped_head: IDENTIFIER suffix             { CDeclarator *declarator = c_derive(c_new_declarator(@1.first), $2);
                                              $$ = c_new_declaration(parser, c_new_specifiers(0), @1);
                                              c_declare(parser, $$, declarator, @$);
                                              c_bind_parameters(parser, declarator); } ;

function_head
    : specifiers declarator                 { $$ = c_declare(parser, c_new_declaration(parser, $1, @1), $2, @2);
                                              c_bind_parameters(parser, $2); }
    ;

old_parameters
    : %empty                                { EMPTY($$); }
    | old_parameters declaration            { $$ = $1; VEC_PUSH($$, $2); }
    ;

// ---- Statements ----

statement
    : unlabelled
    | label statement                       { $$ = c_new_stmt(C_STMT_BLOCK, @$, NULL, NULL);
                                              VEC_PUSH($$->items, $1);
                                              VEC_PUSH($$->items, $2); }
    ;

label
    : name ':'                              { $$ = c_new_stmt(C_STMT_LABEL, @$, NULL, NULL); $$->label = $1; }
    | "case" conditional ':'                { $$ = c_new_stmt(C_STMT_CASE, @$, $2, NULL); }
    | "case" conditional "..." conditional ':'
                                            { $$ = c_new_stmt(C_STMT_CASE, @$, $2, NULL); $$->last = $4; }
    | "default" ':'                         { $$ = c_new_stmt(C_STMT_CASE, @$, NULL, NULL); }
    ;

block: '{' open_scope items '}'             { $$ = c_new_stmt(C_STMT_BLOCK, @$, NULL, NULL);
                                              $$->items = $3;
                                              CLOSE_SCOPE(); } ;

items
    : %empty                                { EMPTY($$); }
    | items item                            { $$ = $1; VEC_PUSH($$, $2); }
    | items "__label__" names ';'
    ;

names: name { (void)$1; } | names ',' name { (void)$3; } ;

item
    : unlabelled
    | label
    | declaration                           { $$ = c_new_declaration_stmt($1); }
    | function                              { $$ = c_new_declaration_stmt($1); }
    | scratch_pragma item                   { $$ = $2;
                                              if ($$->kind == C_STMT_DECLARATION)
                                                  VEC_PUSH($$->declaration->scratch, $1);
                                              else
                                                  c_yyerror(&@1, parser, "a scratch pragma must "
                                                            "stand before the array's declaration"); }
    ;

unlabelled
    : block
    | optional_expression ';'               { $$ = c_new_stmt(C_STMT_EXPRESSION, $1 ? @$ : @2, $1, NULL); }
    | controlled                            { $$ = $1; CLOSE_SCOPE(); }
    | "goto" name ';'                       { $$ = c_new_stmt(C_STMT_GOTO, @$, NULL, NULL); $$->label = $2; }
    | "goto" '*' expression ';'             { $$ = c_new_stmt(C_STMT_HOST_ONLY, @$, $3, NULL); }
    | "continue" ';'                        { $$ = c_new_stmt(C_STMT_CONTINUE, @$, NULL, NULL); }
    | "break" ';'                           { $$ = c_new_stmt(C_STMT_BREAK, @$, NULL, NULL); }
    | "return" optional_expression ';'      { $$ = c_new_stmt(C_STMT_RETURN, @$, $2, NULL); }
    | ASM ';'                               { $$ = c_new_stmt(C_STMT_HOST_ONLY, @$, NULL, NULL); }
    | construct_pragma statement            { $$ = c_new_directive(parser, @$, $1, $2); }
    | lone_pragma                           { $$ = c_new_directive(parser, @$, $1, NULL); }
    ;

// The statements that are scopes of their own.
controlled
    : "if" open_scope '(' expression ')' statement %prec THEN
                                            { $$ = c_new_stmt(C_STMT_IF, @$, $4, $6); }
    | "if" open_scope '(' expression ')' statement "else" statement
                                            { $$ = c_new_stmt(C_STMT_IF, @$, $4, $6); $$->otherwise = $8; }
    | "switch" open_scope '(' expression ')' statement
                                            { $$ = c_new_stmt(C_STMT_SWITCH, @$, $4, $6); }
    | "while" open_scope '(' expression ')' statement
                                            { $$ = c_new_stmt(C_STMT_WHILE, @$, $4, $6); }
    | "do" open_scope statement "while" '(' expression ')' ';'
                                            { $$ = c_new_stmt(C_STMT_DO, @$, $6, $3); }
    | "for" open_scope '(' for_start optional_expression ';' optional_expression ')' statement
                                            { $$ = c_new_stmt(C_STMT_FOR, @$, $5, $9);
                                              $$->start = $4;
                                              $$->step = $7; }
    ;

for_start
    : optional_expression ';'               { $$ = c_new_stmt(C_STMT_EXPRESSION, $1 ? @$ : @2, $1, NULL); }
    | declaration                           { $$ = c_new_declaration_stmt($1); }
    ;

// ---- Pragmas ----

construct_pragma: CONSTRUCT_PRAGMA          { $$ = c_finish_pragma(parser, @1.first); } ;
lone_pragma: LONE_PRAGMA                    { $$ = c_finish_pragma(parser, @1.first); } ;
scratch_pragma: SCRATCH_PRAGMA              { $$ = c_finish_pragma(parser, @1.first); } ;

%%

static int c_yylex(C_YYSTYPE *value, CSpan *span, CParser *parser)
{
    (void)value;
    return c_next_token(parser, span);
}

static void c_yyerror(const CSpan *span, CParser *parser, const char *message)
{
    (void)parser;
    error_at(span->first->at, "%s", message);
}

static int yyreport_syntax_error(const yypcontext_t *context, CParser *parser)
{
    enum { MOST_LISTED = 3 };
    yysymbol_kind_t expected[MOST_LISTED];
    int count = yypcontext_expected_tokens(context, expected, MOST_LISTED);
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        const char *name = yysymbol_name(expected[i]);
        const char *quote = name[0] == '\'' || strchr(name, ' ') ? "" : "'";
        g_string_append_printf(list, "%s%s%s%s", i ? " or " : "", quote, name, quote);
    }
    c_syntax_error(parser, *yypcontext_location(context), list->str);
    return 0;
}

void c_define_tokens(CNames *names)
{
    for (int token = C_YY_AUTO; token <= YYMAXUTOK; token++)
        if (YYTRANSLATE(token) != C_YYSYMBOL_YYUNDEF)
            c_define_token(names, yysymbol_name(YYTRANSLATE(token)), token);
}
