// The state of analysis, and what its parts ask of one another.
#ifndef CUFC_SEMA_C_SEMA_H
#define CUFC_SEMA_C_SEMA_H

#include "sema/c/program.h"

typedef struct CScope {
    struct CScope *outer;
    GHashTable *names, *tags; // to CSymbol, and to CType; each NULL until needed
} CScope;

// What belongs to the function whose body is being analysed.
typedef struct {
    CSymbol *symbol;
    CStmt *statement; // the innermost open one
    CStmtList labels, gotos;
    VEC(CRegion *) regions;
} CFunctionState;

typedef struct {
    CRoutine routine;
    RoutineLoops loops;
    const char *bound_name;
} CRoutineFacts;

typedef struct {
    CProgram *program;
    CScope *scope, *file_scope;
    CFunctionState *function;
    CRegion *region;
    bool in_device_code; // errors are reported only here
    bool is_unevaluated;
    const CType *precision; // from a kind clause
    const CType *char_type;
    CSymbolList mentioned; // all that have references
    GHashTable *routines;  // a function's name to its CRoutineFacts
    bool has_mappers;
    int target_blocks; // the open `declare target` brackets
} CSema;

// ---- program.c ----

// Reports an error if this is device code, and returns the invalid type.
const CType *c_refuse(const CSema *sema, const CToken *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void c_open_scope(CSema *sema);
void c_close_scope(CSema *sema);
CSymbol *c_look_up(const CSema *sema, const char *name);
CSymbol *c_new_symbol(CSymbolKind kind, const CToken *token, const CType *type);
void c_bind(CScope *scope, CSymbol *symbol);

// ---- specifiers.c ----

const CType *c_specified_type(CSema *sema, const CDeclaration *declaration);
const CType *c_declared_type(CSema *sema, const CType *base, const CDeclaration *declaration,
                             const CDeclarator *declarator);
const CType *c_named_type(CSema *sema, const CDeclaration *type_name);
// An array or function parameter is a pointer.
const CType *c_parameter_type(const CType *declared);
// The largest alignment that the declaration asks for, or 0.
int64_t c_requested_alignment(CSema *sema, const CAttributes *attributes);

// ---- tags.c ----

// `declares_tag` is set for `struct s;`, which hides an outer tag.
const CType *c_tagged_type(CSema *sema, const CTagSpecifier *tag, bool declares_tag);

// ---- declarations.c ----

void c_analyse_declaration(CSema *sema, CDeclaration *declaration);

// ---- initializers.c ----

// The result's type is `type`, completed if that is an array of unknown size.
CInitial *c_analyse_initializer(CSema *sema, const CType *type, CInitializer *initializer);

// ---- expressions.c ----

// The first works in place. The second also turns an array or function into a pointer, so its
// result replaces `expr`; the third does too, and requires a scalar.
CExpr *c_analyse_expr(CSema *sema, CExpr *expr);
CExpr *c_analyse_value(CSema *sema, CExpr *expr);
CExpr *c_analyse_condition(CSema *sema, CExpr *expr);
CExpr *c_analyse_unevaluated(CSema *sema, CExpr *expr);
// False, after an error, unless `expr` is an integer constant. `what` names it in the message.
bool c_analyse_integer(CSema *sema, CExpr *expr, const char *what, int64_t *value);
void c_note_mention(const CSema *sema, CSymbol *symbol);
CExpr *c_make_constant(CExpr *expr, const CType *type, int64_t value);

// ---- conversions.c ----

CExpr *c_decay(CExpr *expr);
CExpr *c_convert(CExpr *expr, const CType *type);
CExpr *c_promote(CExpr *expr);
// Converts as assignment does, or reports that `what` cannot take the value.
CExpr *c_convert_checked(CSema *sema, CExpr *expr, const CType *type, const char *what);
// Records what happens to the object that `lvalue` designates.
void c_note_access(CExpr *lvalue, CAccess access);
// The same for the object that `pointer` points to.
void c_note_target_access(CExpr *pointer, CAccess access);
bool c_is_null(const CExpr *expr);

// ---- operators.c ----

const CType *c_unary_type(CSema *sema, CExpr *expr);
const CType *c_binary_type(CSema *sema, CExpr *expr);
const CType *c_assignment_type(CSema *sema, CExpr *expr);
const CType *c_conditional_type(CSema *sema, CExpr *expr);

// ---- calls.c ----

CExpr *c_analyse_call(CSema *sema, CExpr *call);
void c_analyse_chevrons(CSema *sema, CChevrons *chevrons, bool of_loop);

// ---- literals.c ----

const CType *c_number_type(const CSema *sema, CExpr *literal);
const CType *c_character_type(const CSema *sema, CExpr *literal);
const CType *c_string_type(const CSema *sema, CExpr *literal);

// ---- constants.c ----

// Gives a typed expression its value, if it is constant.
void c_fold(CExpr *expr);
int64_t c_wrap(const CType *type, int64_t value);

// ---- statements.c ----

void c_analyse_statement(CSema *sema, CStmt *statement);
void c_analyse_body(CSema *sema, CSymbol *function);

// ---- regions.c ----

// The first runs in the pragma's scope; the second once the function's jumps are resolved.
void c_analyse_region(CSema *sema, CStmt *statement);
void c_map_region(CRegion *region);

// ---- directives/ ----

// Analyses and checks the clauses, and fills in the pragma's items.
void c_analyse_mapper(CSema *sema, CPragma *pragma);
// For a variable that is used at `at` and names no mapper; NULL if none applies.
const CMapping *c_default_mapping(const CSema *sema, const CType *type, Location at);
void c_choose_mapper(const CSema *sema, const CPragma *pragma, CItem *item);
void c_analyse_clauses(CSema *sema, CPragma *pragma);
// Once its statements are analysed.
void c_add_implicit_items(const CSema *sema, CStmt *directive);
void c_analyse_directive(CSema *sema, CStmt *statement);
void c_analyse_file_directive(CSema *sema, CPragma *pragma);
// Takes out the directives that say again, in another language, what the region's own says.
void c_drop_repeated_directives(CStmt *statement, const Directive *own);
// Reports the pragmas in the span that were left to the host compiler.
void c_refuse_host_pragmas(CSpan span);
// For the directives that the host compiler applies to an analysed statement.
void c_check_host_clauses(const CSema *sema, const CStmt *statement);
// Marks the object that the directive makes atomic, or reports that it has no such form.
void c_analyse_atomic(CStmt *directive);
// A function must be known to be the device's before its body is analysed, so this runs first.
void c_find_routines(CSema *sema);

#endif
