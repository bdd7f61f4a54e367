// The passes over the kernel IR, which both front ends share.
#ifndef CUFC_IR_PASSES_PASSES_H
#define CUFC_IR_PASSES_PASSES_H

#include "ir/ir.h"

typedef struct {
    IrPlacement placement;             // --scratch
    const char *dump_after, *left_out; // names of passes, or NULL
    bool verify;                       // after each pass
} IrPassOptions;

// In order.
StringList ir_pass_names(void);

// Turns `unit`'s regions into kernels and launch plans, optimises its device code, and leaves all
// the facts that the printer needs. Reports errors and -Minfo lines.
void ir_run_passes(IrUnit *unit, const IrPassOptions *options);

// After the passes: whether the unit defines or calls a device function that is linked by name.
bool ir_needs_device_link(const IrUnit *unit);

#endif
