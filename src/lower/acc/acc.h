// Checks OpenACC directives, and plans each compute region as a series of directive loops.
//
// A loop whose iterations are independent becomes one launch. So does each run of other statements
// that touch arrays, on a single thread. What remains stays on the host: statements on scalars, and
// the sequential loops and conditions round launches.
#ifndef CUFC_LOWER_ACC_ACC_H
#define CUFC_LOWER_ACC_ACC_H

#include "lower/fortran/lower.h"

typedef struct {
    StmtList statements; // neighbours, which the launch replaces
    const LoweredLoop *loop;
    const char *before, *after; // host statements that complete a reduction; or NULL
} AccLaunch;

// A host scalar that a region uses.
typedef struct {
    Value *value;
    bool is_defined;
    bool is_shared; // with its copy on the device, if it has one; otherwise private to the region
} AccScalar;

typedef struct {
    GHashTable *launches; // Stmt -> AccLaunch, for the first statement of each
    VEC(AccScalar) scalars;
    ValueList declared; // the variables of `!$acc declare` that it names
} AccRegion;

typedef struct AccPlans AccPlans;

// Call it before the passes run. Reports what it cannot translate; see error_count().
AccPlans *lower_acc(const Program *program, Lowering *lowering);

// NULL unless the directive starts a compute region.
const AccRegion *acc_region(const AccPlans *plans, const Stmt *directive);

#endif
