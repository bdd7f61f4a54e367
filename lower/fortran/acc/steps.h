// Cuts a compute region into launches and the host statements between them.
#ifndef CUFC_LOWER_FORTRAN_ACC_STEPS_H
#define CUFC_LOWER_FORTRAN_ACC_STEPS_H

#include "lower/fortran/acc/acc.h"
#include "lower/fortran/acc/nest.h"

// A launch that has been chosen but not yet lowered. Without a depth, it is serial.
typedef struct {
    AccLaunch launch; // with no `replaced` if it continues the step before
    Nest nest;
} Step;

typedef VEC(Step) StepList;

// Also reports the loops that must run in order. `accesses` are those of the whole region.
StepList cut_into_steps(const Surroundings *around, const Accesses *accesses);

bool step_writes(const Step *step, const Value *variable);

// ---- interchange.c ----

// Tries to make one nest of a sequential loop and the steps `inside` it, of which there are some.
bool interchange(const Surroundings *around, Stmt *outer, StepList inside, Nest *result);

#endif
