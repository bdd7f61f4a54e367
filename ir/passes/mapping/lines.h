// Lines: the runs of adjacent elements that a loop walks through, one on each trip.
#ifndef CUFC_IR_PASSES_MAPPING_LINES_H
#define CUFC_IR_PASSES_MAPPING_LINES_H

#include "ir/passes/mapping/mapping.h"

// An access to the element `offset` past the line's own for the trip.
typedef struct {
    const IrAccess *access;
    int64_t offset;
} IrLineUse;

typedef struct {
    VEC(IrLineUse) uses; // in order
    IrExpr *start;       // the first subscript, without the index and the offset
    bool moves;          // otherwise every trip has the same elements
    bool is_written;
    int64_t least, most; // of all offsets

    // Of the offsets that every trip is sure to access; `sure_most` is the less if there are none.
    int64_t sure_least, sure_most;
    // The offset that is written, or else a sure one. It is `is_whole` if no other is written.
    int64_t anchor;
    bool is_whole;
    bool is_overwritten; // each trip assigns the anchor, whose earlier value nothing reads
} IrLine;

typedef struct {
    VEC(IrLine *) all;
    GHashTable *by_place;
    IrAccessList strays; // the other accesses to memory
} IrLines;

// Of a counted loop with a step of 1 or -1, whose effects are given.
IrLines ir_find_lines(const IrStmt *loop, const IrEffects *effects, const IrEffects *iteration);

// The element at `offset` for the trip with this index.
IrExpr *ir_line_element(const IrLine *line, IrExpr *index, int64_t offset);

#endif
