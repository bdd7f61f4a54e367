// Points: the iterations of a launch that one thread runs together.
#ifndef CUFC_IR_PASSES_MAPPING_POINTS_H
#define CUFC_IR_PASSES_MAPPING_POINTS_H

#include "ir/passes/mapping/mapping.h"

typedef struct {
    IrStmtList body;
    bool may_repeat; // two points may be the same iteration, which then counts once
} IrJammed;

// The index of one point on one mapped level. Points that have the same one get equal expressions.
typedef IrExpr *IrPointIndex(const IrFunction *kernel, int point, int level, const void *context);

typedef struct {
    int count;
    IrPointIndex *index_of;
    const void *context;
} IrPoints;

// These need the kernel's facts (jam.c). The result is a copy of its body for all the points.
bool ir_can_jam(const IrFunction *kernel);
IrJammed ir_jam(const IrFunction *kernel, IrPoints points);

// The same a part at a time, after the declarations of the points' indices. Variables that none of
// the parts declares are common to the points.
typedef struct IrJam IrJam;
IrJam *ir_begin_jam(const IrFunction *kernel, IrPoints points, IrStmtList *out);
IrStmtList ir_jam_statements(IrJam *jam, IrStmtList list, bool is_in_loop);

// The jammed body for square blocks of points on the first level and another, whose threads share
// the factors of an inner product through shared memory; nothing if there is none (panels.c).
enum { IR_PANEL_POINTS = 4 }; // on each side: CUFC_PANEL_POINTS
IrStmtList ir_jam_with_panels(const IrFunction *kernel, int level, IrPoints points);

#endif
