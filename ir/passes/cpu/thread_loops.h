// The parts of the pass that turns a kernel into the work of a whole block, for the CPU.
//
// The kernel's *spine* is its body and, within that, each statement that holds a barrier or a jump
// out of such a loop. The spine runs once for the block, so its conditions must be *uniform*: equal
// in all threads. The runs of other statements are *pieces*, and each becomes a loop over threads.
#ifndef CUFC_IR_PASSES_CPU_THREAD_LOOPS_H
#define CUFC_IR_PASSES_CPU_THREAD_LOOPS_H

#include "ir/analysis/effects.h"

typedef struct Piece Piece;

// A variable that is declared on the spine.
typedef struct {
    IrVariable *variable;
    const IrStmtList *scope;
    int depth; // loops round its declaration
    bool is_varying;
    bool is_settled; // the walk has passed the only statement that assigns it
    IrExpr *formula; // of a varying integer that each piece can work out again; else NULL
    int order;       // after all that its formula or its declaration names

    VEC(Piece *) users;
    Piece *home;     // that keeps its declaration, if that cannot be repeated
    bool is_carried; // from one piece to another, in an array with a place for each thread
} Local;

struct Piece {
    IrStmtList statements;
    IrExprList guards; // that a thread must meet; the first few may narrow the loop
    IrStmt *loops;     // the block that will hold them
    int depth;
    VEC(Local *) locals; // that it declares for each thread
    GHashTable *names;   // the variables that it mentions
    bool has_private_values, has_exit;
};

typedef struct {
    IrFunction *kernel;
    GHashTable *spine;  // its statements, with barriers and loops' jumps
    GHashTable *locals; // by IrVariable
    VEC(Local *) in_order;
} Spine;

// ---- spine.c ----

bool ir_is_block_barrier(const IrStmt *statement);
// Finds the spine and classifies its variables. False if threads could part on it. It may rewrite
// the kernel into an equivalent one either way.
bool ir_find_spine(Spine *spine, IrFunction *kernel);
// NULL for a variable from elsewhere.
Local *ir_local_of(const Spine *spine, const IrVariable *variable);
// Whether one thread can run the statement for all.
bool ir_is_uniform_statement(const Spine *spine, const IrStmt *statement);
// Whether it reads no memory, cannot trap, and names only uniform variables and formulas. If it is
// also to be `lasting`, their values must never change.
bool ir_is_formula(const Spine *spine, const IrExpr *expr, bool lasting);
bool ir_reads_memory(const IrExpr *expr);
// A local with facts, which the printer will name.
IrVariable *ir_add_local(IrFunction *kernel, const char *name, const IrType *type);

// ---- thread_ranges.c ----

// Appends the conditions that all hold when `condition` has this truth value.
void ir_split_condition(IrExpr *condition, bool truth, IrExprList *terms);
// Whether, in a row of the block, the term holds for one interval of threads.
bool ir_gives_range(const Spine *spine, const IrExpr *term);
// Appends statements that narrow first..last to that interval. They must run as the row's thread 0.
void ir_narrow_range(const Spine *spine, IrExpr *term, IrVariable *first, IrVariable *last,
                     IrStmtList *list, Location at);

#endif
