// What lets launches share a kernel, overlap, or follow one another through the cache.
#ifndef CUFC_IR_LAUNCHING_H
#define CUFC_IR_LAUNCHING_H

#include "ir/facts.h"

// ---- From the front ends ----

// A statement of host code, as far as it bears on work that the device has yet to do. A procedure
// is a step too, with one body.
typedef struct IrHostStep IrHostStep;
typedef VEC(IrHostStep *) IrHostSteps;

enum { IR_LEAVES_PROCEDURE = INT32_MAX };

struct IrHostStep {
    const void *statement; // the front end's
    Location at;
    int last_line;
    bool observes;       // it may see the device's work or its timing, or take long
    bool reads_shared;   // it touches an array or a target that may turn out to be managed
    bool reads_members;  // likewise a scalar member of a structure
    bool reads_exposed;  // or a C variable that CUDA may have mapped for the device
    bool assigns_memory; // it may assign more than a plain scalar variable
    bool queues;         // it is a directive that puts work in a queue, or waits for one
    bool stands_apart;   // no code can go round it, as it has a label
    bool repeats, chooses;
    int leaves; // how many of the constructs round it a jump ends
    VEC(IrHostSteps) bodies;
    IrHostStep *callee;

    bool launches_kernel;
    IrFunction *region;
    bool waits;            // for that region
    bool writes_shared;    // which may reach managed memory without the runtime's knowing
    bool takes_structures; // or reach members
};

// Adds a call that one of the step's expressions makes.
void ir_add_inner_call(IrHostStep *step, IrHostStep *callee);

// ---- From the passes ----

// Which waits a stretch may put off, as in runtime/core/held.h.
typedef enum { IR_DEFERS_NO_WAIT, IR_DEFERS_UNSHARED, IR_DEFERS_ANY_WAIT, IR_PAUSES } IrDeferral;

// Neighbouring statements that cannot observe the device, and are left only at their end. Or a
// pause: a branch within a stretch that can observe it, and round which nothing is held.
typedef struct IrStretch {
    const IrHostStep *first, *last;
    IrDeferral deferral;
    bool leaves_arrays; // so the device may read the sources of its queued copies at any time in it
    const struct IrStretch *outer; // that ends with the same statement
} IrStretch;

// The argument of cufc_begin_stretch().
static inline int ir_stretch_terms(const IrStretch *stretch)
{
    return (int)stretch->deferral + (stretch->leaves_arrays ? IR_PAUSES + 1 : 0);
}

typedef struct IrBatch IrBatch;

// A loop or a kernel that the runtime may hold back.
typedef struct {
    IrFunction *kernel;
    IrFunction *iteration; // a procedure of the inputs, and then of its indices
    IrVariableList inputs;
    int depth;
    bool is_repeatable;
    const IrBatch *batch;
    int number;           // in that
    IrStmtList footprint; // of a kernel, for its launcher; a loop's is in its plan
} IrHeldLoop;

// The loops that one more kernel can run together.
struct IrBatch {
    VEC(IrHeldLoop *) loops;
    VEC(IrHeldLoop *) tiled; // those for which there is another kernel, for passes of tiles
};

struct IrLaunching {
    IrHostSteps procedures;
    GHashTable *stretches; // by the front end's statement that ends each
    VEC(IrBatch *) batches;
    GHashTable *held; // IrHeldLoops, by kernel
};

// The unit's own, made when it is first asked for.
IrLaunching *ir_launching(IrUnit *unit);
// The innermost that the statement ends, or NULL.
const IrStretch *ir_stretch_ending(const IrUnit *unit, const void *statement);
// NULL if the loop is always launched by itself.
const IrHeldLoop *ir_held_loop(const IrUnit *unit, const IrFunction *kernel);

// Finds the stretches, and lets the loops that they reach be held (passes/launches/stretches.c).
void ir_form_batches(IrUnit *unit);

// ---- The order of blocks (analysis/block_order.c) ----

// Whether the next kernel may take its place on the card while this one still runs.
bool ir_lets_next_start(const IrFunction *kernel);
// Whether its blocks may be numbered from the far end of the grid.
bool ir_may_run_backwards(const IrFunction *kernel);

#endif
