/* The grammar of one Fortran statement: Fortran 2018, the extensions of gfortran, CUDA Fortran, and
   directives. lexer/fortran/tokenize.c has already told keywords from names; parser/fortran/structure.c matches
   statements into constructs and units afterwards. */
%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {fortran_grammar_}
%define api.token.prefix {T_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *p}

%code requires {
#include "parser/fortran/build.h"
}

%code {
#include "lexer/fortran/limits.h"

#include <string.h>

// An empty rule lies just after the symbol before it.
#define YYLLOC_DEFAULT(span, symbols, count)                                                       \
    ((span) = (Span){(count) ? YYRHSLOC(symbols, 1).begin : YYRHSLOC(symbols, 0).end,              \
                     YYRHSLOC(symbols, count).end})
#define YYMAXDEPTH DEEPEST_EXPRESSION

#define NO_SPAN ((Span){0})
#define EMPTY(list) memset(&(list), 0, sizeof(list))
#define SINGLE(list, item) (EMPTY(list), VEC_PUSH(list, item))
#define APPEND(result, list, item) ((result) = (list), VEC_PUSH(result, item))

static int yylex(YYSTYPE *value, Span *span, Parser *p);
static void yyerror(const Span *span, Parser *p, const char *message);
}

%token INVALID NAME GENERIC_NAME CONSTRUCT_NAME INTEGER REAL LOGICAL STRING HOLLERITH BOZ
%token POWER CONCATENATE EQ NE LT LE GT GE NOT AND OR EQV NEQV DEFINED_OPERATOR
%token ARROW COLONS DOTS ARRAY_OPEN ARRAY_CLOSE CHEVRONS_OPEN CHEVRONS_CLOSE FORMAT_TEXT HEADING
%token ABSTRACT ACC ALLOCATE ASSIGN ASSOCIATE ATTRIBUTE BLOCK BLOCK_DATA CALL CASE COMMON CONCURRENT
%token CONTAINS CONTINUE CRAY_POINTER CRITICAL CUFC DATA DO ELSE ELSE_IF ELSEWHERE END ENTRY ENUM
%token ENUMERATOR EQUIVALENCE ERROR FINAL FORALL FORMAT GENERIC GOTO IF IGNORE_TKR IMAGE_CONTROL
%token IMPLICIT IMPORT INTERFACE IO JUMP KERNEL_DO MODULE MODULE_PROCEDURE PARAMETER PROCEDURE_KIND
%token PROGRAM SELECT SEQUENCE SHORT_IO STOP SUBMODULE THEN TYPE TYPE_GUARD TYPE_WORD UNROLL USE
%token WHERE WHILE START_VALUE

%left DEFINED_OPERATOR
%left EQV NEQV
%left OR
%left AND
%precedence NOT
%nonassoc EQ NE LT LE GT GE
%left CONCATENATE

%type <Stmt *> statement frame specification use use_items implicit_specs groups equivalences
%type <Stmt *> cray_pointers data_sets action assignment construct loop branch directive
%type <Stmt *> unnamed_branch ignored_dummies
%type <Expr *> expr opt_expr sum signed_product product signed_power power operand primary literal
%type <Expr *> designator group value range length data_value data_constant data_object
%type <Expr *> opt_depth opt_step element
%type <ExprList> items elements opt_items data_values data_objects
%type <Argument> argument opt_argument typed_item association
%type <ArgumentList> arguments parenthesised opt_parenthesised typed_items associations
%type <ArgumentList> launch_values
%type <TypedList> typed_list
%type <Operator> sign
%type <TypeSpec *> type
%type <Entity *> entity shaped_entity sized_entity attribute_entity
%type <EntityList> entities attribute_entities
%type <Word> word
%type <WordList> attributes words
%type <Name> generic_name opt_name
%type <NameList> generic_names
%type <UseItem> use_item
%type <Span> use_nature
%type <Chevrons *> chevrons opt_chevrons
%type <int> opt_label
%type <const char *> opt_letters

%%

line
  : statement                       { p->result = $1; $1->span = @1; }
  | START_VALUE value               { p->value = $2; }
  ;

statement
  : frame | specification | action | construct | branch | directive
  | CONSTRUCT_NAME construct        { $$ = $2; $$->construct_name = word_at(p, @1); }
  | IF '(' expr ')' action          { $$ = make_conditional(p, STMT_IF, $3);
                                      set_action($$, $5, @5); }
  ;

/* The first and last statements of units and constructs. */

frame
  : PROGRAM NAME                    { $$ = make_heading(p, @1, @2); }
  | MODULE NAME                     { $$ = make_heading(p, @1, @2); }
  | BLOCK_DATA opt_name             { $$ = make_heading(p, @1, @2); }
  | SUBMODULE '(' NAME ')' NAME     { $$ = make_heading(p, @1, @5);
                                      $$->heading->ancestor = word_at(p, @3); }
  | SUBMODULE '(' NAME ':' NAME ')' NAME
                                    { $$ = make_heading(p, @1, @7);
                                      $$->heading->ancestor = word_at(p, @3);
                                      $$->heading->parent = word_at(p, @5); }
  | HEADING words PROCEDURE_KIND word words
                                    { $$ = make_procedure_heading(p, @3, $4, $2, $5); }
  | HEADING words[before] type words[after] PROCEDURE_KIND word words[suffixes]
                                    { VEC_EACH (prefix, $after) VEC_PUSH($before, *prefix);
                                      $$ = make_procedure_heading(p, @5, $word, $before, $suffixes);
                                      $$->heading->type = $type; }
  | ENTRY word words                { $$ = make_procedure_heading(p, @1, $2, (WordList){0}, $3);
                                      $$->kind = STMT_ENTRY; }
  | CONTAINS                        { $$ = new_stmt(p, STMT_CONTAINS); }
  | END                             { $$ = make_end(p, @1, (Name){0}); }
  | END generic_name                { $$ = make_end(p, @1, $2); }
  ;

/* Specification statements. */

specification
  : type attributes opt_colons entities
                                    { $$ = make_declaration(p, $1, $2, $4); }
  | ATTRIBUTE opt_parenthesised     { $$ = make_attribute_statement(
                                          p, (Word){word_at(p, @1), .arguments = $2, .span = @$}, (EntityList){0}); }
  | ATTRIBUTE opt_parenthesised opt_colons attribute_entities
                                    { Span span = {@1.begin, @2.end};
                                      $$ = make_attribute_statement(
                                          p, (Word){word_at(p, @1), .arguments = $2, .span = span}, $4); }
  | PARAMETER parenthesised         { $$ = make_parameter_statement(p, $2); }
  | use | implicit_specs | groups | equivalences | cray_pointers | data_sets
  | use ',' NAME ':'                { $$ = $1; $$->use.only = true; expect_word(p, @3, "only"); }
  | use_items
  | IMPORT                          { $$ = keyword_stmt(p, STMT_IMPORT, @1); }
  | IMPORT opt_colons generic_names { $$ = keyword_stmt(p, STMT_IMPORT, @1); $$->names = $3; }
  | IMPORT ',' NAME                 { $$ = keyword_stmt(p, STMT_IMPORT, @3); }
  | IMPORT ',' NAME ':' generic_names
                                    { $$ = keyword_stmt(p, STMT_IMPORT, @3); $$->names = $5; }
  | TYPE attributes opt_colons NAME opt_parenthesised
                                    { $$ = new_stmt(p, STMT_TYPE_DEFINITION);
                                      $$->type_definition.name = name_at(p, @4);
                                      $$->type_definition.attributes = make_attributes(p, $2);
                                      $$->type_definition.parameters = names_of(p, $5); }
  | SEQUENCE                        { $$ = new_stmt(p, STMT_SEQUENCE); }
  | GENERIC attributes opt_colons generic_name ARROW generic_names
                                    { $$ = new_stmt(p, STMT_GENERIC);
                                      $$->generic.attributes = make_attributes(p, $2);
                                      $$->generic.name = $4;
                                      $$->generic.specifics = $6; }
  | FINAL opt_colons generic_names  { $$ = new_stmt(p, STMT_FINAL); $$->names = $3; }
  | INTERFACE                       { $$ = new_stmt(p, STMT_INTERFACE); }
  | INTERFACE generic_name          { $$ = new_stmt(p, STMT_INTERFACE); $$->interface.name = $2; }
  | ABSTRACT INTERFACE              { $$ = new_stmt(p, STMT_INTERFACE);
                                      $$->interface.abstract = true; }
  | MODULE_PROCEDURE opt_colons generic_names
                                    { $$ = new_stmt(p, STMT_MODULE_PROCEDURE); $$->names = $3; }
  | ENUM attributes                 { $$ = new_stmt(p, STMT_ENUM); (void)$2; }
  | ENUMERATOR opt_colons entities  { $$ = make_declaration(p, NULL, (WordList){0}, $3);
                                      $$->kind = STMT_ENUMERATOR; }
  | FORMAT FORMAT_TEXT              { $$ = new_stmt(p, STMT_FORMAT); $$->format = @2; }
  ;

type
  : TYPE_WORD opt_parenthesised     { $$ = make_type(p, word_at(p, @1), $2, @$); }
  | TYPE_WORD '*' length            { $$ = make_starred_type(p, word_at(p, @1), $3, @$); }
  ;

length
  : INTEGER                         { $$ = make_number(p, EXPR_INTEGER, @1); }
  | '(' value ')'                   { $$ = $2; }
  ;

attributes: %empty { EMPTY($$); } | attributes ',' word { APPEND($$, $1, $3); };
words: %empty { EMPTY($$); } | words word { APPEND($$, $1, $2); };
opt_colons: %empty | COLONS;

word
  : NAME opt_parenthesised          { $$ = (Word){word_at(p, @1), .arguments = $2, .span = @$}; }
  | NAME '[' arguments ']'          { $$ = (Word){word_at(p, @1), .arguments = $3, .span = @$};
                                      expect_word(p, @1, "codimension"); }
  ;

entities
  : entity                          { SINGLE($$, *$1); }
  | entities ',' entity             { APPEND($$, $1, *$3); }
  ;

entity
  : sized_entity
  | sized_entity '=' expr           { $$ = $1; $$->span = @$; $$->initial = $3; }
  | sized_entity ARROW expr         { $$ = $1; $$->span = @$; $$->initial = $3;
                                      $$->pointer_initial = true; }
  | sized_entity '/' data_values '/'
                                    { $$ = $1; $$->span = @$; $$->data = $3; }
  ;

sized_entity
  : shaped_entity
  | shaped_entity '*' length        { $$ = $1; $$->span = @$; $$->length = $3; }
  ;

shaped_entity
  : NAME opt_parenthesised          { $$ = make_entity(p, name_at(p, @1), $2, @2); }
  | NAME opt_parenthesised '[' arguments ']'
                                    { $$ = make_entity(p, name_at(p, @1), $2, @2);
                                      $$->span = @$;
                                      $$->coshape = positional(p, $4); }
  ;

attribute_entities
  : attribute_entity                { SINGLE($$, *$1); }
  | attribute_entities ',' attribute_entity
                                    { APPEND($$, $1, *$3); }
  ;

attribute_entity
  : shaped_entity
  | GENERIC_NAME                    { $$ = make_entity(p, generic_name_at(p, @1), (ArgumentList){0},
                                                       NO_SPAN); }
  | '/' NAME '/'                    { $$ = make_entity(p, name_at(p, @$), (ArgumentList){0},
                                                       NO_SPAN); }
  ;

generic_name
  : NAME                            { $$ = name_at(p, @1); }
  | GENERIC_NAME                    { $$ = generic_name_at(p, @1); }
  | NAME '(' NAME ')'               { $$ = name_at(p, @$); }
  ;

generic_names
  : generic_name                    { SINGLE($$, $1); }
  | generic_names ',' generic_name  { APPEND($$, $1, $3); }
  ;

opt_name: %empty { EMPTY($$); } | NAME { $$ = name_at(p, @1); };

use: USE use_nature NAME            { $$ = make_use(p, $2, @3); };
use_nature: opt_colons { $$ = NO_SPAN; } | ',' NAME COLONS { $$ = @2; };

use_items
  : use ',' NAME ':' use_item       { $$ = $1; $$->use.only = true; expect_word(p, @3, "only");
                                      VEC_PUSH($$->use.items, $5); }
  | use ',' use_item                { $$ = $1; VEC_PUSH($$->use.items, $3); }
  | use_items ',' use_item          { $$ = $1; VEC_PUSH($$->use.items, $3); }
  ;

use_item
  : generic_name                    { $$ = (UseItem){$1.name, $1.name, @$}; }
  | generic_name ARROW generic_name { $$ = (UseItem){$1.name, $3.name, @$}; }
  ;

/* `real(8) (a-h)` and `none (type)` both look like designators. */
implicit_specs
  : IMPLICIT                        { $$ = new_stmt(p, STMT_IMPLICIT); }
  | implicit_specs opt_comma designator
                                    { $$ = $1; add_implicit_spec(p, $$, $3); }
  | implicit_specs opt_comma NAME '*' length parenthesised
                                    { Span span = {@3.begin, @5.end};
                                      TypeSpec *type =
                                          make_starred_type(p, word_at(p, @3), $5, span);
                                      $$ = $1; add_implicit_rule(p, $$, type, $6); }
  ;

opt_comma: %empty | ',';

/* Common blocks and namelists. */
groups
  : COMMON                          { $$ = keyword_stmt(p, STMT_COMMON, @1);
                                      if (*$$->keyword == 'n') $$->kind = STMT_NAMELIST; }
  | groups opt_comma '/' opt_name '/'
                                    { $$ = $1; VEC_PUSH($$->groups, (Group){
                                          .name = $4.name, .span = {@3.begin, @5.end}}); }
  | groups opt_comma CONCATENATE    { $$ = $1; VEC_PUSH($$->groups, (Group){.span = @3}); }
  | groups opt_comma shaped_entity  { $$ = $1; add_group_member($$, $3); }
  ;

equivalences
  : EQUIVALENCE                     { $$ = new_stmt(p, STMT_EQUIVALENCE); }
  | equivalences opt_comma parenthesised
                                    { $$ = $1; VEC_PUSH($$->groups, (Group){
                                          .objects = positional(p, $3), .span = @3}); }
  ;

cray_pointers
  : CRAY_POINTER                    { $$ = new_stmt(p, STMT_CRAY_POINTER); }
  | cray_pointers opt_comma '(' NAME ',' shaped_entity ')'
                                    { Group group = {word_at(p, @4), .span = {@3.begin, @7.end}};
                                      VEC_PUSH(group.entities, *$6);
                                      $$ = $1; VEC_PUSH($$->groups, group); }
  ;

data_sets
  : DATA                            { $$ = new_stmt(p, STMT_DATA); }
  | data_sets opt_comma data_objects '/' data_values '/'
                                    { Group group = {.objects = $3, .values = $5,
                                                     .span = {@3.begin, @6.end}};
                                      $$ = $1; VEC_PUSH($$->groups, group); }
  ;

data_objects
  : data_object                     { SINGLE($$, $1); }
  | data_objects ',' data_object    { APPEND($$, $1, $3); }
  ;

data_object: designator | group { $$ = claim(p, $1, EXPR_IMPLIED_DO); };
data_values: data_value { SINGLE($$, $1); } | data_values ',' data_value { APPEND($$, $1, $3); };

data_value
  : data_constant
  | primary '*' data_constant       { $$ = make_operator(p, OP_MULTIPLY, @2, $1, $3); }
  ;

data_constant: primary | sign primary { $$ = make_operator(p, $1, @1, $2, NULL); };

/* Statements that may be the action of a one-line if. */

action
  : assignment
  | CALL designator                 { $$ = make_call(p, $2, NULL, (ArgumentList){0}); }
  | CALL designator chevrons opt_parenthesised
                                    { $$ = make_call(p, $2, $3, $4); }
  | ALLOCATE typed_list             { $$ = make_allocation(p, @1, $2); }
  | IO parenthesised opt_items      { $$ = make_action(p, STMT_IO, @1, $2, $3); }
  | IO parenthesised ',' items      { $$ = make_action(p, STMT_IO, @1, $2, $4); }
  | SHORT_IO value                  { $$ = make_short_io(p, @1, $2, (ExprList){0}); }
  | SHORT_IO value ',' opt_items    { $$ = make_short_io(p, @1, $2, $4); }
  | STOP opt_expr                   { $$ = make_stop(p, @1, $2); }
  | STOP opt_expr ',' arguments     { $$ = make_stop(p, @1, $2); $$->action.specifiers = $4; }
  | ERROR STOP opt_expr             { $$ = make_stop(p, (Span){@1.begin, @2.end}, $3); }
  | ERROR STOP opt_expr ',' arguments
                                    { $$ = make_stop(p, (Span){@1.begin, @2.end}, $3);
                                      $$->action.specifiers = $5; }
  | CONTINUE                        { $$ = new_stmt(p, STMT_CONTINUE); }
  | JUMP opt_name                   { $$ = keyword_stmt(p, STMT_EXIT, @1);
                                      if (*$$->keyword == 'c') $$->kind = STMT_CYCLE;
                                      $$->jump.construct_name = $2.name; }
  | GOTO INTEGER                    { $$ = new_stmt(p, STMT_GOTO);
                                      VEC_PUSH($$->jump.labels, label_at(p, @2)); }
  | GOTO '(' items ')' opt_comma expr
                                    { $$ = make_jump(p, STMT_GOTO, $6, $3); }
  | GOTO NAME                       { $$ = make_jump(p, STMT_GOTO, make_name(p, @2),
                                                     (ExprList){0}); }
  | GOTO NAME opt_comma '(' items ')'
                                    { $$ = make_jump(p, STMT_GOTO, make_name(p, @2), $5); }
  | IF '(' expr ')' INTEGER ',' INTEGER ',' INTEGER
                                    { $$ = make_jump(p, STMT_ARITHMETIC_IF, $3, (ExprList){0});
                                      VEC_PUSH($$->jump.labels, label_at(p, @5));
                                      VEC_PUSH($$->jump.labels, label_at(p, @7));
                                      VEC_PUSH($$->jump.labels, label_at(p, @9)); }
  | ASSIGN INTEGER NAME NAME        { $$ = keyword_stmt(p, STMT_OTHER, @1);
                                      VEC_PUSH($$->action.items, make_name(p, @4)); }
  | IMAGE_CONTROL opt_parenthesised { $$ = make_action(p, STMT_OTHER, @1, $2, (ExprList){0}); }
  | WHERE '(' expr ')' assignment   { $$ = make_conditional(p, STMT_WHERE, $3);
                                      set_action($$, $5, @5); }
  | FORALL typed_list assignment    { $$ = make_concurrent(p, STMT_FORALL, $2);
                                      set_action($$, $3, @3); }
  ;

assignment
  : designator '=' expr             { $$ = make_assignment(p, STMT_ASSIGNMENT, $1, $3); }
  | designator ARROW expr           { $$ = make_assignment(p, STMT_POINTER_ASSIGNMENT, $1, $3); }
  ;

chevrons: CHEVRONS_OPEN arguments CHEVRONS_CLOSE { $$ = make_chevrons(p, $2, @$); };

typed_list
  : '(' typed_items ')'             { $$ = (TypedList){NULL, $2}; }
  | '(' expr COLONS typed_items ')' { $$ = (TypedList){$2, $4}; }
  ;

typed_items: typed_item { SINGLE($$, $1); } | typed_items ',' typed_item { APPEND($$, $1, $3); };

typed_item
  : expr                            { $$ = (Argument){NULL, $1, @$}; }
  | NAME '=' value                  { $$ = (Argument){word_at(p, @1), $3, @$}; }
  ;

/* The first statements of constructs and of their branches. */

construct
  : IF '(' expr ')' THEN            { $$ = make_conditional(p, STMT_IF, $3); }
  | WHERE '(' expr ')'              { $$ = make_conditional(p, STMT_WHERE, $3); }
  | FORALL typed_list               { $$ = make_concurrent(p, STMT_FORALL, $2); }
  | DO opt_label loop               { $$ = $3; $$->loop->end_label = $2; }
  | SELECT '(' association ')'      { $$ = make_select(p, @1, $3); }
  | ASSOCIATE '(' associations ')'  { $$ = new_stmt(p, STMT_ASSOCIATE); $$->associations = $3;
                                      VEC_EACH (item, $3)
                                          if (!item->keyword)
                                              reject(p, item->span, "expected 'name => value'"); }
  | BLOCK                           { $$ = new_stmt(p, STMT_BLOCK); }
  | CRITICAL opt_parenthesised      { $$ = make_action(p, STMT_CRITICAL, @1, $2, (ExprList){0}); }
  ;

opt_label: %empty { $$ = 0; } | INTEGER { $$ = label_at(p, @1); };
opt_step: %empty { $$ = NULL; } | ',' expr { $$ = $2; };

loop
  : %empty                          { $$ = make_loop(p, STMT_DO); }
  | NAME '=' expr ',' expr opt_step { $$ = make_loop(p, STMT_DO);
                                      VEC_PUSH($$->loop->controls,
                                               (LoopControl){make_name(p, @1), $3, $5, $6}); }
  | WHILE '(' expr ')'              { $$ = make_loop(p, STMT_DO); $$->loop->condition = $3; }
  | CONCURRENT typed_list           { $$ = make_concurrent(p, STMT_CONCURRENT, $2); }
  ;

associations
  : association                     { SINGLE($$, $1); }
  | associations ',' association    { APPEND($$, $1, $3); }
  ;

association
  : expr                            { $$ = (Argument){NULL, $1, @$}; }
  | NAME ARROW expr                 { $$ = (Argument){word_at(p, @1), $3, @$}; }
  ;

branch: unnamed_branch opt_name     { $$ = $1; $$->construct_name = $2.name; };

unnamed_branch
  : ELSE_IF '(' expr ')' THEN       { $$ = make_conditional(p, STMT_ELSE, $3); }
  | ELSE                            { $$ = new_stmt(p, STMT_ELSE); }
  | ELSEWHERE '(' expr ')'          { $$ = make_conditional(p, STMT_ELSEWHERE, $3); }
  | ELSEWHERE                       { $$ = new_stmt(p, STMT_ELSEWHERE); }
  | CASE parenthesised              { $$ = make_guard(p, @1, NO_SPAN, &$2); }
  | CASE NAME                       { $$ = make_guard(p, @1, @2, NULL); }
  | TYPE_GUARD NAME parenthesised   { $$ = make_guard(p, @1, @2, &$3); }
  | TYPE_GUARD NAME                 { $$ = make_guard(p, @1, @2, NULL); }
  ;

/* Directives, up to their clauses, which parser/directives reads. */

directive
  : KERNEL_DO opt_depth opt_chevrons
                                    { $$ = make_kernel_do(p, $2, $3); }
  | CUFC                            { $$ = new_stmt(p, STMT_SCRATCH); }
  | ACC                             { $$ = new_stmt(p, STMT_ACC); }
  | UNROLL opt_expr                 { $$ = make_unroll(p, @1, $2); }
  | UNROLL '=' expr                 { $$ = make_unroll(p, @1, $3); }
  | ignored_dummies
  | ignored_dummies opt_comma '(' NAME ')'
                                    { $$ = $1; VEC_PUSH($$->ignore_tkr, (IgnoreTkr){
                                          .letters = word_at(p, @4)}); }
  ;

ignored_dummies
  : IGNORE_TKR                      { $$ = new_stmt(p, STMT_IGNORE_TKR); }
  | ignored_dummies opt_comma opt_letters NAME
                                    { $$ = $1; VEC_PUSH($$->ignore_tkr,
                                                        (IgnoreTkr){$3, name_at(p, @4)}); }
  ;

opt_letters: %empty { $$ = ""; } | '(' NAME ')' { $$ = word_at(p, @2); };
opt_depth: %empty { $$ = NULL; } | '(' opt_expr ')' { $$ = $2; };

/* A directive may leave out any of the values. */
opt_chevrons
  : %empty                          { $$ = NULL; }
  | CHEVRONS_OPEN launch_values CHEVRONS_CLOSE
                                    { $$ = make_loop_chevrons(p, $2, @$); }
  ;

launch_values
  : opt_argument                    { SINGLE($$, $1); }
  | launch_values ',' opt_argument  { APPEND($$, $1, $3); }
  ;

opt_argument: %empty { EMPTY($$); } | argument;

/* Expressions. As in gfortran, a sign may follow another arithmetic operator. */

expr
  : sum
  | expr CONCATENATE expr           { $$ = make_operator(p, OP_CONCATENATE, @2, $1, $3); }
  | expr EQ expr                    { $$ = make_operator(p, OP_EQ, @2, $1, $3); }
  | expr NE expr                    { $$ = make_operator(p, OP_NE, @2, $1, $3); }
  | expr LT expr                    { $$ = make_operator(p, OP_LT, @2, $1, $3); }
  | expr LE expr                    { $$ = make_operator(p, OP_LE, @2, $1, $3); }
  | expr GT expr                    { $$ = make_operator(p, OP_GT, @2, $1, $3); }
  | expr GE expr                    { $$ = make_operator(p, OP_GE, @2, $1, $3); }
  | NOT expr                        { $$ = make_operator(p, OP_NOT, @1, $2, NULL); }
  | expr AND expr                   { $$ = make_operator(p, OP_AND, @2, $1, $3); }
  | expr OR expr                    { $$ = make_operator(p, OP_OR, @2, $1, $3); }
  | expr EQV expr                   { $$ = make_operator(p, OP_EQV, @2, $1, $3); }
  | expr NEQV expr                  { $$ = make_operator(p, OP_NEQV, @2, $1, $3); }
  | expr DEFINED_OPERATOR expr      { $$ = make_operator(p, OP_DEFINED, @2, $1, $3); }
  ;

opt_expr: %empty { $$ = NULL; } | expr;
sign: '+' { $$ = OP_PLUS; } | '-' { $$ = OP_NEGATE; };

sum
  : signed_product
  | sum '+' signed_product          { $$ = make_operator(p, OP_ADD, @2, $1, $3); }
  | sum '-' signed_product          { $$ = make_operator(p, OP_SUBTRACT, @2, $1, $3); }
  ;

signed_product: product | sign signed_product { $$ = make_operator(p, $1, @1, $2, NULL); };

product
  : power
  | product '*' signed_power        { $$ = make_operator(p, OP_MULTIPLY, @2, $1, $3); }
  | product '/' signed_power        { $$ = make_operator(p, OP_DIVIDE, @2, $1, $3); }
  ;

signed_power: power | sign signed_power { $$ = make_operator(p, $1, @1, $2, NULL); };
power: operand | operand POWER signed_power { $$ = make_operator(p, OP_POWER, @2, $1, $3); };
operand: primary | DEFINED_OPERATOR primary { $$ = make_operator(p, OP_DEFINED, @1, $2, NULL); };

primary
  : literal | designator | group
  | STRING parenthesised            { $$ = make_apply(p, EXPR_APPLY, make_string(p, @1), $2, @$); }
  | '[' elements ']'                { $$ = make_array(p, NULL, $2, @$); }
  | '[' expr COLONS opt_items ']'   { $$ = make_array(p, $2, $4, @$); }
  | ARRAY_OPEN elements ARRAY_CLOSE { $$ = make_array(p, NULL, $2, @$); }
  | ARRAY_OPEN expr COLONS opt_items ARRAY_CLOSE
                                    { $$ = make_array(p, $2, $4, @$); }
  ;

literal
  : INTEGER                         { $$ = make_number(p, EXPR_INTEGER, @1); }
  | REAL                            { $$ = make_number(p, EXPR_REAL, @1); }
  | LOGICAL                         { $$ = make_number(p, EXPR_LOGICAL, @1); }
  | STRING                          { $$ = make_string(p, @1); }
  | HOLLERITH                       { $$ = make_hollerith(p, @1); }
  | BOZ                             { $$ = make_boz(p, @1); }
  ;

designator
  : NAME                            { $$ = make_name(p, @1); }
  | designator parenthesised        { $$ = make_apply(p, EXPR_APPLY, $1, $2, @$); }
  | designator '[' arguments ']'    { $$ = make_apply(p, EXPR_COINDEX, $1, $3, @$); }
  | designator '%' NAME             { $$ = make_component(p, $1, @3); }
  ;

group: '(' arguments ')'            { $$ = make_group(p, $2, @$); };

items
  : expr                            { SINGLE($$, claim_item(p, $1)); }
  | items ',' expr                  { APPEND($$, $1, claim_item(p, $3)); }
  ;

elements: element { SINGLE($$, $1); } | elements ',' element { APPEND($$, $1, $3); };

element
  : expr                            { $$ = claim(p, $1, EXPR_IMPLIED_DO); }
  | expr ':' expr                   { $$ = make_range(p, $1, $3, NULL, @$); }
  | expr ':' expr ':' expr          { $$ = make_range(p, $1, $3, $5, @$); }
  ;

opt_items: %empty { EMPTY($$); } | items;
parenthesised: '(' ')' { EMPTY($$); } | '(' arguments ')' { $$ = $2; };
opt_parenthesised: %empty { EMPTY($$); } | parenthesised;
arguments: argument { SINGLE($$, $1); } | arguments ',' argument { APPEND($$, $1, $3); };

argument
  : value                           { $$ = (Argument){NULL, $1, @$}; }
  | NAME '=' value                  { $$ = (Argument){word_at(p, @1), $3, @$}; }
  ;

value
  : expr | range
  | '*'                             { $$ = new_expr(p, EXPR_STAR, @1); }
  | DOTS                            { $$ = new_expr(p, EXPR_ANY_RANK, @1); }
  | '*' INTEGER                     { $$ = make_number(p, EXPR_LABEL, @2); $$->span = @$; }
  | '%' NAME parenthesised          { Expr *name = make_name(p, (Span){@1.begin, @2.end});
                                      $$ = make_apply(p, EXPR_APPLY, name, $3, @$); }
  ;

range
  : ':' opt_expr                    { $$ = make_range(p, NULL, $2, NULL, @$); }
  | ':' opt_expr ':' expr           { $$ = make_range(p, NULL, $2, $4, @$); }
  | COLONS expr                     { $$ = make_range(p, NULL, NULL, $2, @$); }
  | expr ':' opt_expr               { $$ = make_range(p, $1, $3, NULL, @$); }
  | expr ':' opt_expr ':' expr      { $$ = make_range(p, $1, $3, $5, @$); }
  | expr COLONS expr                { $$ = make_range(p, $1, NULL, $3, @$); }
  | expr ':' '*'                    { Expr *star = new_expr(p, EXPR_STAR, @3);
                                      $$ = make_range(p, $1, star, NULL, @$); }
  ;

%%

static int yylex(YYSTYPE *value, Span *span, Parser *p)
{
#define GRAMMAR_TOKEN(NAME) [TOKEN_##NAME] = T_##NAME,
    static const short GRAMMAR_TOKENS[TOKEN_KINDS] = {TOKENS(GRAMMAR_TOKEN)};
    (void)value;
    if (p->wants_value) {
        p->wants_value = false;
        *span = p->tokens.items[p->next_token].span;
        return T_START_VALUE;
    }
    if (p->next_token == p->end_token) {
        *span = p->end_token < p->tokens.count ? p->tokens.items[p->end_token].span
                                               : (Span){p->source->length, p->source->length};
        return 0;
    }
    Token token = p->tokens.items[p->next_token++];
    *span = token.span;
    return token.kind <= LAST_CHARACTER_TOKEN ? token.kind : GRAMMAR_TOKENS[token.kind];
}

// With custom syntax errors, only a full stack comes here.
static void yyerror(const Span *span, Parser *p, const char *message)
{
    (void)message;
    reject(p, *span, "the expression is nested beyond the limit of %d levels", DEEPEST_EXPRESSION);
    p->beyond_limits = true;
}

// The most helpful of the symbols that could have come next, or NULL.
static const char *describe_expected(const yypcontext_t *context)
{
    static const struct {
        yysymbol_kind_t symbol;
        const char *description;
    } PREFERENCES[] = {
        {YYSYMBOL_REAL, "an expression"},  {YYSYMBOL_CHEVRONS_CLOSE, "'>>>'"},
        {YYSYMBOL_ARRAY_CLOSE, "'/)'"},    {YYSYMBOL_THEN, "'then' or a statement"},
        {YYSYMBOL_NAME, "a name"},         {YYSYMBOL_YYEOF, "the end of the statement"},
    };
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    for (size_t i = 0; i < G_N_ELEMENTS(PREFERENCES); i++)
        for (int j = 0; j < count; j++)
            if (expected[j] == PREFERENCES[i].symbol)
                return PREFERENCES[i].description;
    for (const char *wanted = ")]=,("; *wanted; wanted++)
        for (int j = 0; j < count; j++)
            if (expected[j] == YYTRANSLATE((int)*wanted))
                return yysymbol_name(expected[j]);
    return NULL;
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *p)
{
    enum { LONGEST_QUOTE = 40 };
    Span span = *yypcontext_location(context);
    const char *text = p->source->text + span.begin, *expected = describe_expected(context);
    int length = MIN(span.end - span.begin, LONGEST_QUOTE);
    if (*p->source->text == '!' && p->tokens.items[0].kind == TOKEN_INVALID)
        reject(p, span, "unknown directive; expected '!$cuf kernel do'");
    else if (p->next_token <= 2 && p->tokens.items[0].kind == TOKEN_NAME && length)
        reject(p, p->tokens.items[0].span, "this is neither an assignment nor any other statement");
    else if (yypcontext_token(context) == YYSYMBOL_INVALID && (*text == '\'' || *text == '"'))
        reject(p, span, "the string has no closing quote");
    else if (!length)
        reject(p, span, "expected %s before the end of the statement",
               expected ? expected : "more");
    else if (expected)
        reject(p, span, "expected %s before '%.*s'", expected, length, text);
    else
        reject(p, span, "unexpected '%.*s'", length, text);
    return 0;
}

Expr *parse_value(Parser *parser, int first, int end)
{
    parser->next_token = first;
    parser->end_token = end;
    parser->wants_value = true;
    return yyparse(parser) ? NULL : parser->value;
}

Stmt *parse_statement(Parser *parser)
{
    parser->end_token = clauses_start(parser);
    if (!yyparse(parser))
        add_clauses(parser, parser->result, parser->end_token);
    if (parser->unclaimed.count)
        reject(parser, parser->unclaimed.items[0]->span, "a parenthesised list cannot stand here");
    return parser->error ? NULL : parser->result;
}
