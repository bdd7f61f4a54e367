// The statements and expressions of host code that the device evaluates, because their arrays are
// there. Each becomes a region; where that fails, host code works on copies.
#ifndef CUFC_SEMA_FORTRAN_HOST_OFFLOAD_H
#define CUFC_SEMA_FORTRAN_HOST_OFFLOAD_H

#include "sema/fortran/sema.h"

struct Offload {
    const Stmt *stmt; // an assignment, a where, a forall or an elemental call
    Value *value;     // or only this part of `stmt`, which may be any statement
    // The parts that the host supplies: whole device arrays, and whatever it evaluates itself.
    GHashTable *given;
    ValueList device_calls; // of procedures that the host lacks, so that it cannot stand in
    // If all its arrays are managed, one of them. The host may then be the better place.
    Value *managed;
    bool is_copy;     // or a fill, which the runtime can make too
    bool reallocates; // the assignment may give its target another shape
};

// Adds those of the file to Program.offloads.
void choose_offloads(const Scope *file);

// Whether a host statement's call of a device procedure is part of an Offload.
bool is_offloaded_call(const Program *program, const Value *call);

// Whether the runtime has a kernel of its own for this call of an intrinsic.
bool runtime_reduces(const Value *call);

// Whether it is all of a variable or of a scalar's component, which has bounds of its own.
bool is_whole_variable(const Value *value);

// Whether an operation applies to arrays element by element.
bool is_elementwise(const Value *value);

#endif
