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

// These need the kernel's facts (jam.c). The result is a copy of its body for `count` points.
bool ir_can_jam(const IrFunction *kernel);
IrJammed ir_jam(const IrFunction *kernel, int count, IrPointIndex *index_of, const void *context);

#endif
