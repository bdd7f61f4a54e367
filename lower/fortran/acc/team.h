// Teams: several threads, the lanes, that share one iteration of a gang loop, so that the vector
// loops inside it run in parallel too.
//
// Every lane has its own copy of the iteration's scalars and follows the same path through its
// statements. The iteration's private arrays exist once for the team.
#ifndef CUFC_LOWER_FORTRAN_ACC_TEAM_H
#define CUFC_LOWER_FORTRAN_ACC_TEAM_H

#include "lower/fortran/acc/acc.h"
#include "lower/fortran/acc/nest.h"

typedef struct Team Team;

// How the lanes share one statement.
typedef enum {
    SHARE_REPEATED,   // each runs it, for it changes only their own scalars
    SHARE_FIRST_LANE, // one runs it, and gives the others its `results`
    SHARE_CONTROL,    // each follows the construct, and shares the statements inside
    SHARE_LOOP,       // they divide the iterations of `nest`, and then combine `reductions`
    SHARE_ELEMENTS,   // they divide the elements of an array assignment
    SHARE_CALL,       // they enter a routine together
} Share;

typedef struct {
    Share share;
    ValueList results;
    ValueList totals; // the calls of sum and its like in it, which the lanes first divide
    Nest *nest;
    ReductionList reductions;
    Team *callee;
} Task;

struct Team {
    GHashTable *tasks;  // Stmt -> Task
    Steering *steering; // of a routine, once it has been lowered
    TeamShape shape;
};

// For the blocks that stand for one statement, and for declarations.
typedef enum {
    ROLE_NONE,
    ROLE_ONE_LANE, // its arrays belong to a lane
    ROLE_CALL,     // even its temporaries belong to the team
} IrRole;

// What the teams of a file have in common.
typedef struct {
    Lowering *lowering;
    Liveness *liveness;
    GHashTable *routines; // Symbol -> Team, or NULL where one lane runs it
    GHashTable *roles;    // IrStmt -> IrRole; and each IrFunction that a team runs
} Teams;

// ---- team_plan.c ----

// NULL where one thread is enough for an iteration, or several could not share it.
Team *plan_team(Teams *teams, const Stmt *region, const Nest *gang);

// Whether it has loops for a team to divide. Accepts NULL.
bool is_vector_routine(const Symbol *procedure);

// ---- team_choice.c ----

// Whether its lanes would do better than one thread for each iteration. Fills in what it finds.
bool team_pays(Team *team, const Stmt *region, const Nest *gang);

// Whether its innermost level runs along the first subscript of arrays.
bool runs_along_columns(const Nest *nest);

// Whether it is known to have too few iterations, or elements, to be worth dividing.
bool is_short(int64_t count);

// ---- team_arrays.c ----

// Gives a lowered loop its axis of lanes, and its team one copy of each private array.
TeamWidth complete_team(const Teams *teams, IrFunction *loop);

#endif
