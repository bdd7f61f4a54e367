// The state of the lowering, and the means of adding statements to the function being built.
#ifndef CUFC_LOWER_FORTRAN_ROUTINE_H
#define CUFC_LOWER_FORTRAN_ROUTINE_H

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"
#include "lower/fortran/lower.h"

#include <setjmp.h>

struct Lowering {
    const Program *program;
    bool checks_bounds;
    IrUnit unit;
    // What is made once for the whole file, by what it is made from.
    GHashTable *structs;        // DerivedType
    GHashTable *strings;        // length
    GHashTable *tables;         // Constant
    GHashTable *module_data;    // Symbol
    GHashTable *instances;      // Symbol of a procedure
    GHashTable *bodies;         // likewise, until transient_release(); see body_effects()
    GHashTable *plans;          // Symbol of an allocatable
    GHashTable *regions;        // Stmt
    GHashTable *host_variables; // Symbol; see host_variable()
    GHashTable *complaints;     // interned message
    Lowering *drafts;           // see callees.c; it is its own
    int refusals;
};

typedef struct Captures Captures;
typedef struct Construct Construct;
typedef struct Destination Destination;
typedef struct Effects Effects;

// One kernel, procedure or region, or one call of an internal procedure.
typedef struct Routine Routine;
struct Routine {
    Lowering *lowering;
    IrFunction *function;
    const Symbol *procedure; // NULL for a region
    Captures *captures;      // NULL except for a region
    const Effects *effects;  // of its statements

    IrStmtList *out;      // where the next statement goes
    IrStmtList *prologue; // for the declarations that belong to no block
    Location at;          // of the statement being lowered
    // Subscripts and bounds must keep their present values through later statements.
    bool is_freezing;

    GHashTable *bindings;     // Symbol -> Operand; filled on first use
    GHashTable *declarations; // Scope of a block -> IrStmtList
    GHashTable *arguments;    // dummy -> IrExprList of the parts that it travels as
    GHashTable *variants;     // dummy -> its actual's procedure or, if polymorphic, DerivedType
    SymbolList allocated;     // local allocatables whose scratch is in scope
    Construct *construct;     // the innermost one that an exit or cycle may name
    int parallel_depth;       // the loops round the statement that may become threads
    Destination *destination; // while the right side of an assignment is lowered, or NULL
    int label_count;
    jmp_buf *recovery;

    // In a kernel that device code launches: the axes of each BuiltinVariable, in order.
    IrExprList position;

    // Internal procedures.
    Routine *caller, *host;
    const char *label_prefix;
    IrExpr *inlined_result;
};

// Routines and operands far outnumber what they produce, so they come from the passing arena. It is
// released when the kernel or region that needed them is complete.
void transient_release(Lowering *lowering);

Routine *routine_new(Lowering *lowering, IrFunction *function, IrStmtList *prologue);

// A declaration is met again at each use and in each instance, but is reported once.
bool is_first_report(Routine *r, Location at, const char *subject);

// Reports an error and abandons the work of the innermost attempt().
_Noreturn void refuse(Routine *r, Location at, const char *format, ...) G_GNUC_PRINTF(3, 4);

typedef void Work(Routine *r, void *subject);
void attempt(Routine *r, Work *work, void *subject);

// ---- Statements ----

IrStmt *emit(Routine *r, IrStmtKind kind);
void emit_evaluate(Routine *r, IrExpr *value);
void emit_assign(Routine *r, IrExpr *target, IrExpr *value);
void emit_all(Routine *r, IrStmtList statements);
void emit_stop_if(Routine *r, IrExpr *condition, const char *message);

// Each of these directs later statements into a list and returns the one to come back to, by
// assigning it to `r->out`.
IrStmtList *enter(Routine *r, IrStmtList *list);
IrStmtList *enter_if(Routine *r, IrExpr *condition);
IrStmtList *enter_do(Routine *r, IrVariable *variable, IrExpr *first, IrExpr *last, IrExpr *step);

// Directs later statements into the first side of a branch, and returns the other side.
IrStmtList *enter_then(Routine *r, IrExpr *condition);

// ---- Temporaries ----

// Declares a scalar; `initial` may be NULL.
IrExpr *temporary(Routine *r, const char *hint, const IrType *type, IrExpr *initial);

// An expression that may be repeated without repeating a side effect.
IrExpr *once(Routine *r, IrExpr *value);

// For an operand that C would evaluate only under a condition: a vote, shuffle or barrier in it is
// evaluated first, since the other threads wait for it.
IrExpr *unconditional(Routine *r, IrExpr *value);

// Like once(), but also cheap to repeat, and not changed by any assignment to an array. While the
// routine is freezing, no assignment at all changes it.
IrExpr *hold(Routine *r, IrExpr *value);

IrExpr *text_literal(const char *text);
bool is_lvalue(const IrExpr *value);

// The address of the value, or of a copy if it has none.
IrExpr *address_of(Routine *r, IrExpr *value);

#endif
