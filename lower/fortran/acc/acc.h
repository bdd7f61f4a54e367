// Checks OpenACC directives, and plans each compute region as a series of directive loops.
//
// A loop whose iterations are independent becomes one launch. So does each run of other statements
// that touch arrays, on a single thread. What remains stays on the host: statements on scalars, and
// the sequential loops and conditions round launches.
#ifndef CUFC_LOWER_FORTRAN_ACC_ACC_H
#define CUFC_LOWER_FORTRAN_ACC_ACC_H

#include "lower/fortran/lower.h"

// How many lanes a team may have, given where its private arrays lie.
typedef enum { TEAM_ANY_WIDTH, TEAM_WITHIN_WARP, TEAM_WHOLE_WARP } TeamWidth;

// What the runtime needs to choose the size of a team; see team.h.
typedef struct {
    TeamWidth width;
    bool coalesces;    // neighbouring lanes take neighbouring elements, where gangs would not
    const char *trips; // host text for the iterations of its first vector loop, or NULL
} TeamShape;

typedef struct AccLaunch AccLaunch;
struct AccLaunch {
    StmtList replaced; // neighbours in the user's program
    StmtList body;     // those, or what was written to stand for array syntax
    const LoweredLoop *loop;
    const TeamShape *team;      // NULL where an iteration has one thread
    const char *before, *after; // host statements; or NULL
    const AccLaunch *next;      // that helps to replace the same statement
};

// A host scalar that a region uses.
typedef struct {
    Value *value;
    bool is_defined;
    bool is_shared; // with its copy on the device, if it has one; otherwise private to the region
} AccScalar;

typedef struct {
    VEC(const AccLaunch *) launches; // in order, without those that are the `next` of another
    VEC(AccScalar) scalars;
    ValueList declared;      // the variables of `!$acc declare` that it names
    bool routines_only_read; // it calls some, and they change no such variable
} AccRegion;

typedef struct AccPlans AccPlans;

// Call it before the passes run. Reports what it cannot translate; see error_count().
AccPlans *lower_acc(const Program *program, Lowering *lowering);

// NULL unless the directive starts a compute region.
const AccRegion *acc_region(const AccPlans *plans, const Stmt *directive);

#endif
