// The state of lowering, and what its parts ask of one another. An array of any rank is lowered
// flat: a pointer to one is a pointer to its innermost element.
#ifndef CUFC_LOWER_C_LOWERING_H
#define CUFC_LOWER_C_LOWERING_H

#include "ir/arithmetic.h"
#include "ir/region.h"
#include "lower/c/lower.h"
#include "lower/directives.h"

typedef struct CBody CBody;

// Calls one of the functions of this type whose addresses device code takes.
typedef struct {
    const CType *type;
    CBody *body;
} CDispatcher;

typedef struct {
    CLowered *result;
    bool checks_bounds;
    bool has_constructs;                      // or routines
    bool has_foreign_routines;                // that other files define
    const char *tag;                          // keeps this file's symbols apart from other files'
    GHashTable *records, *tables, *functions; // to IrType, IrVariable and CBody
    GHashTable *exports;                      // CSymbol to CArgument
    GHashTable *host_variables;               // see c_host_variable()
    const char *host_clauses;                 // for that too; NULL until it is needed
    VEC(const CRecord *) unfinished;          // so far reached only through pointers
    VEC(CBody *) bodies;
    CSymbolList pointed_to; // a function pointer is a position in this list, from 1
    VEC(CDispatcher) dispatchers;
    Location last_refusal;
} CLowering;

// What names stood for before a directive made them private.
typedef struct {
    const CSymbol *symbol;
    IrVariable *variable;
} CBinding;

typedef VEC(CBinding) CBindingList;

// The loops of one directive.
typedef struct {
    const CStmt *directive;
    CStmtList loops;
    CBindingList privates;
    bool has_privates; // already, so its iterations need none
    IrExpr *is_last;   // the iteration of all the loops so far
} CNest;

// Who runs a statement of a region whose teams are thread blocks.
typedef enum { C_IN_TEAM, C_IN_ONE_THREAD, C_IN_PARALLEL } CLevel;

// One kernel, mapped loop or device function.
struct CBody {
    CLowering *lowering;
    IrFunction *function;
    const CSymbol *symbol; // NULL for a loop or a dispatcher
    const CRegion *region;
    CLaunch *launch;
    GHashTable *variables; // CSymbol to IrVariable
    GHashTable *extents;   // the length of a variable-length array to its IrExpr
    GHashTable *views;     // a pointer input to the view through which it is subscripted
    GHashTable *labels;
    IrStmtList *out;             // where statements go, also those that an expression needs first
    IrStmtList hoisted;          // declarations that must come before the whole body
    IrStmtList *iteration_start; // or before a construct's innermost counted loop's; may be NULL
    bool may_be_entered;         // a jump may pass the declarations of the current block
    Location at;
    VEC(CBody *) callees;
    VEC(const CField *) pointers_read; // the members of pointer type that it reads
    CArgumentList exports;
    bool uses_cuda, is_called;
    const CThreadBlocks *blocks; // or NULL
    CLevel level;
    CNest *nest;                // of the loop directive that is being lowered
    const CExpr *atomic_object; // while an atomic update is spelled out, it reads as `atomic_value`
    IrExpr *atomic_value;
    VEC(CSpan) unproved; // the bodies of its loops whose independence the passes have to find
};

// ---- lower.c ----

// At most one for each line, since one fault tends to show in several operands.
void c_reject(CLowering *lowering, Location at, const char *format, ...) G_GNUC_PRINTF(3, 4);
// NULL, after an error, if the function does not run on the device.
IrFunction *c_device_function(CBody *caller, const CSymbol *function, const CToken *at);
CBody *c_new_body(CLowering *lowering, IrFunctionKind kind, const char *name, Location at);

// ---- types.c ----

// Reports a type that the device lacks, at the body's current statement.
const IrType *c_ir_type(CBody *body, const CType *type);
const char *c_field_name(const CField *field);
// The innermost elements in an object of this type.
IrExpr *c_leaf_count(CBody *body, const CType *type);
IrExpr *c_extent(CBody *body, const CType *array);
// Evaluates the lengths in `type` that have not been yet.
void c_bind_extents(CBody *body, const CType *type);

// ---- variables.c ----

// An array view, a pointer to the start of an array, or a scalar or struct.
IrExpr *c_lower_name(CBody *body, const CExpr *name);
void c_lower_declaration(CBody *body, const CDeclaration *declaration);
IrExpr *c_lower_compound_literal(CBody *body, const CExpr *literal);
IrVariable *c_new_variable(CBody *body, const CSymbol *symbol, IrStorage storage);
// Subscripts through a view get the passes' narrow offsets and prefetching.
void c_declare_pointer_view(CBody *body, IrVariable *input, const CType *pointer, IrStmtList *out);
// A view of an array of that type, which has yet to be declared.
IrVariable *c_new_view(CBody *body, const char *name, Location at, const CType *type);
// A new local, declared and assigned in the current block. `value` may be NULL.
IrExpr *c_temporary(CBody *body, const char *name, const IrType *type, IrExpr *value);
// Whether the symbol is const with an initialiser that device code can have a copy of.
bool c_is_constant_data(const CSymbol *symbol);

// ---- initials.c ----

bool c_has_constant_values(const CInitial *initial);
// Whether only c_assign_initial can give the object its value.
bool c_needs_assignments(const CInitial *initial);
IrExpr *c_initial_value(CBody *body, const CInitial *initial);
void c_assign_initial(CBody *body, IrVariable *variable, const CInitial *initial);

// ---- captures.c ----

// The first mention of each sort, in a region.
typedef struct {
    const CExpr *change, *escape, *atomic;
} CUsage;

CUsage c_usage_of(const CRegion *region, const CExpr *path);
CArgument *c_new_argument(CPassing passing, const CExpr *path, const CType *type);
// Adds the argument to the launch, unless it has an exporter.
IrVariable *c_new_input(CBody *body, CArgument *argument, const char *name, Location at);
CArgument *c_find_argument(CArgumentList arguments, const CExpr *path);
const char *c_variable_name(const CExpr *path);
void c_check_passable(const CBody *body, const CType *type, const char *name, Location at);
const char *c_exporter_name(const CLowering *lowering, const CSymbol *global);
// Tells liveness which of the host's variables an input is.
void c_tie_to_host(CLowering *lowering, IrVariable *input, const CExpr *path);
// Each gives what stands for host data in device code.
IrExpr *c_capture_name(CBody *body, const CExpr *name);
// NULL unless the member is passed on its own.
IrExpr *c_capture_member(CBody *body, const CExpr *member);
// NULL unless the loop assigns this one place, such as `*total`, in all its iterations.
IrExpr *c_capture_place(CBody *body, const CExpr *lvalue);
// Has the launch check this member wherever a struct that it passes by value holds it.
void c_check_member_pointers(CLaunch *launch, const CField *pointer);
void c_capture_extents(CBody *body, const CSymbol *symbol);
void c_bind_kernel_parameter(CBody *body, const CSymbol *parameter);

// ---- loops.c ----

void c_lower_region(CLowering *lowering, const CRegion *region);

// ---- directives/ ----

void c_lower_construct(CLowering *lowering, const CRegion *region);
// What stands for a name, or a member that c_is_passed_apart(), in a compute construct.
IrExpr *c_capture_for_construct(CBody *body, const CExpr *path);
bool c_is_passed_apart(CBody *body, const CExpr *member);
// The mentions of `path` that the construct evaluates.
CExprList c_uses_of(const CRegion *region, const CExpr *path);
// The host's own values of a `firstprivate` item of the construct: a scalar, a struct or a view.
IrExpr *c_capture_first_value(CBody *body, const CItem *item);
// An integer in a clause. The host evaluates those of the construct itself.
IrExpr *c_lower_clause_value(CBody *body, const CStmt *directive, const CExpr *value);
// The result of a routine about devices, which the host asks before the launch; or NULL.
IrExpr *c_capture_host_answer(CBody *body, const CSymbol *function, const CToken *at);
CReach c_find_reach(CBody *body, const CExpr *pointer);

void c_lower_directive(CBody *body, const CStmt *directive);
// Declares the directive's private variables, and returns what c_restore_names() needs.
CBindingList c_begin_privates(CBody *body, const CStmt *directive);
void c_restore_names(CBody *body, CBindingList bindings);
// Gives the symbol a new local, which is not yet declared.
IrVariable *c_rebind(CBody *body, const CSymbol *symbol, CBindingList *bindings);
// Copies `lastprivate` arrays to where `bindings` say that their originals are.
void c_copy_last_values(CBody *body, const CStmt *directive, CBindingList bindings);
DirectiveConstruct c_construct(CBody *body, const CStmt *directive);
// False, with nothing lowered, for a loop that is to stay a plain one.
bool c_lower_counted_loop(CBody *body, const CStmt *loop);

// ---- directives/thread_blocks.c ----

void c_append_barrier(CBody *body);
// Sends statements to the block's first thread, and returns where they went before.
IrStmtList *c_enter_first_thread(CBody *body);
// A copy of the input for each team.
IrExpr *c_share_in_team(CBody *body, IrVariable *input);
// False, with nothing lowered, unless it is a team's own statement that not all threads run.
bool c_lower_team_statement(CBody *body, const CStmt *statement);
void c_share_iterations(CBody *body, const CStmt *directive, IrStmt *loop);
// NULL unless it is the device's name for one of OpenMP's routines about teams and threads.
IrExpr *c_answer_in_block(CBody *body, const char *routine);

// ---- outlines.c ----

// What stands for a variable of the host in the outlines.
IrVariable *c_host_variable(CLowering *lowering, const CSymbol *symbol);
// Adds the outline of each host function to the unit, once all regions are lowered.
void c_outline_host_code(CLowering *lowering, const CProgram *program);

// ---- steps.c ----

// Likewise its steps, for ir/launching.h.
void c_describe_host_steps(CLowering *lowering, const CProgram *program);

// ---- places.c ----

// An object that is not an array.
IrExpr *c_lower_object(CBody *body, const CExpr *expr);
IrExpr *c_lower_address(CBody *body, const CExpr *lvalue);
// `count` objects of `type`, in innermost elements.
IrExpr *c_scaled(CBody *body, IrExpr *count, const CType *type);

// ---- expressions.c ----

IrExpr *c_lower_value(CBody *body, const CExpr *expr);
IrExpr *c_lower_condition(CBody *body, const CExpr *expr);
void c_lower_effects(CBody *body, const CExpr *expr);
IrExpr *c_convert_value(CBody *body, IrExpr *value, const CType *type);
// The operands are converted already, as by sema.
IrExpr *c_operate(CBody *body, COperator op, IrExpr *left, IrExpr *right, const CType *left_type);
IrOperator c_ir_operator(COperator op);
// IR_OP_MIN or IR_OP_MAX for `a < b ? a : b` and its relatives on integers; else IR_OP_NONE.
IrOperator c_extreme_of(const CExpr *conditional);
// `statements` and then `value`, which may be NULL, as one expression; NULL if there is no such.
IrExpr *c_as_expression(IrStmtList statements, IrExpr *value);

// ---- assignments.c ----

// `is_used` says whether the value matters. The result is NULL if nothing is left to evaluate.
IrExpr *c_lower_assignment(CBody *body, const CExpr *assignment, bool is_used);
IrExpr *c_fence(void);
void c_lower_atomic_directive(CBody *body, const CStmt *directive);

// ---- calls.c ----

// NULL if the call has become a statement.
IrExpr *c_lower_call(CBody *body, const CExpr *call);
IrExpr *c_function_pointer(CBody *body, const CExpr *name);
void c_finish_dispatchers(CLowering *lowering);

// ---- statements.c ----

void c_lower_statement(CBody *body, const CStmt *statement);
// The statements of `block` but for the last `left_out`, in the current list.
void c_lower_items(CBody *body, const CStmt *block, int left_out);
// The statement, or the items of a block, in the current list.
void c_lower_contents(CBody *body, const CStmt *statement);
// A loop's bound, in a temporary only if it must be: that would part the loop from the one round
// it.
IrExpr *c_repeatable(CBody *body, const char *name, IrExpr *bound);
// Leaves a loop on a signed counter without iterations where C's unsigned test fails at once.
void c_skip_if_wrapped(CBody *body, const CCountedLoop *counted, IrExpr **first, IrExpr **last);
// Sends statements to `list`, and returns where they went before.
IrStmtList *c_redirect(CBody *body, IrStmtList *list);
void c_evaluate(CBody *body, IrExpr *value);

#endif
