// A group of stages while it is written as one loop.
//
// The elements of a stream that a trip uses are its *window*. They live in scalars, the *slots*,
// which move along by one after each trip. That replaces an array that no other loop uses. Other
// memory that the loop assigns before it reads is held in the same way, and stored as it leaves the
// window.
#ifndef CUFC_IR_PASSES_ARRAYS_FUSION_H
#define CUFC_IR_PASSES_ARRAYS_FUSION_H

#include "ir/passes/arrays/stages.h"

// In expressions. A longer loop is not peeled, and has no registers to spare.
enum { LARGEST_BODY = 2000 };

typedef struct {
    const IrStream *stream;
    int64_t ends[2];
    IrVariable **slots; // from the lowest offset
    IrSpan stored;      // of one that stays in memory: the levels, with those of `store` counting
    IrStreamUse store;  // one of its assignments
    int store_stage;
} Window;

typedef struct {
    const IrGrouping *grouping;
    const IrStageGraph *graph;
    IrVariable *level;
    int group, direction, size;
    Location at;
    VEC(int) members;
    VEC(Window) windows;
    IrKnowledge known;
    int stage;           // the one in hand
    IrExprList products; // the scalars in which it may leave one
    IrKnowledge trips;   // with the range of the loop in hand
} Fusion;

static inline const IrStage *stage_of(const Fusion *fusion, int stage)
{
    return &fusion->graph->stages.all.items[stage];
}

// ---- windows.c ----

// Chooses the streams that get windows. Adds to `merged` as ir_append_group() does.
void ir_choose_windows(Fusion *fusion, IrExprList *merged);
// The use that the stage in hand makes of a stream at this place, or NULL.
const IrStreamUse *ir_stream_use_at(const Fusion *fusion, const IrExpr *place);
// A slot has the array's other axes.
IrVariable *ir_new_slot(const Fusion *fusion, const Window *window);

#endif
