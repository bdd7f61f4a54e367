// Teams: several threads, the lanes, that share one iteration of a launch, so that the loops inside
// it run in parallel too.
//
// Every lane has its own copy of the iteration's scalars, and follows the same path through its
// statements. The iteration's private arrays exist once for the team.
#ifndef CUFC_IR_PASSES_MAPPING_TEAMS_H
#define CUFC_IR_PASSES_MAPPING_TEAMS_H

#include "ir/passes/mapping/mapping.h"

// How the lanes share one statement.
typedef enum {
    SHARE_REPEATED,   // each runs it, for it changes only their own variables
    SHARE_FIRST_LANE, // one runs it, and gives the others its `results`
    SHARE_CONTROL,    // each follows the construct, and shares the statements inside
    SHARE_LOOP,       // they divide the iterations of `nest`
    SHARE_CALL,       // they enter `callee` together, and then take the first lane's `results`
} IrShare;

typedef struct IrExitSearch IrExitSearch;

typedef struct {
    IrShare share;
    IrExitSearch *search; // of a loop whose exit the lanes look for first
    IrVariableList results;
    IrNest nest;
    bool is_spread; // over the parts of the team, in several blocks
    IrFunction *callee;
    IrTeamWidth width; // that the callee needs
} IrTask;

typedef struct {
    IrFunction *function;
    IrLoopSetting setting;
    GHashTable *tasks;    // by statement
    GHashTable *routines; // for each procedure, the IrTask of a call; NULL if one lane runs it
    bool is_for_entry;    // so no launch provides for its arrays
    const char *failure;  // why there can be no team
    const IrStmt *culprit;
    bool may_divide_outer; // a loop round the statements in hand
} IrTeamPlanner;

// Gives each statement its task, and returns whether the lanes divide any of the work (teams.c).
bool ir_plan_shares(IrTeamPlanner *planner, IrStmtList list);

// Whether each lane has a copy of a variable that the function declares or is given.
bool ir_is_replicated(const IrVariable *variable);

// Whether the statements change nothing but what each lane has a copy of.
bool ir_lanes_can_repeat(const IrEffects *effects);

// Lanes that divide a loop each keep their own, and merge them afterwards.
bool ir_is_tracker(const IrVariable *variable);

// Rewrites a function for a team, from the IrTask of each statement (team_code.c).
IrTeamWidth ir_share_statements(const IrTeamPlanner *planner);

// A call of one of the functions in teams.cuh that say how a team lies.
IrExpr *ir_ask_team(const char *function);

// NULL unless the lanes can look for the trip at which the loop leaves (team_exits.c).
IrExitSearch *ir_find_exit_search(const IrFunction *function, IrStmt *loop);
// Appends that search, and has the loop start where it ends.
void ir_skip_to_exit(const IrExitSearch *search, IrStmt *loop, IrStmtList *out);

// Appends the loads that a trip is sure to make and does not change, which it then uses in their
// place (early_loads.c).
void ir_load_first(IrStmtList trip, IrStmtList *out);

// ---- Routines (team_routines.c) ----

// Gives the calls of vector functions statements of their own, and adds the team entries. Returns
// whether the unit's usage is out of date.
bool ir_prepare_team_routines(IrUnit *unit);
// Where the statement has the call of a vector routine that is all its work, or NULL.
IrExpr **ir_routine_call(IrStmt *statement);
// Sets the task, if the statement is a call that the lanes can make together.
bool ir_plan_team_call(IrTeamPlanner *planner, IrStmt *statement, const IrEffects *effects,
                       IrTask *task);

#endif
