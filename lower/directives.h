// What a directive of OpenACC or OpenMP means in the IR, whichever language it stands in.
#ifndef CUFC_LOWER_DIRECTIVES_H
#define CUFC_LOWER_DIRECTIVES_H

#include "ir/region.h"
#include "parser/directives/directive.h"

// A checked directive, with what only its host language can tell.
typedef struct DirectiveConstruct {
    const Directive *directive;
    unsigned leaves_within; // its own DirectiveLeaves and those of all that it encloses
    IrReductionList reductions;
    // An argument of one of its clauses: a condition, or else a number. NULL if it is neither.
    IrExpr *(*lower)(const struct DirectiveConstruct *construct, const DirectiveArgument *argument,
                     bool is_condition);
    void *lowering;
    const void *statement;
} DirectiveConstruct;

// The symbol by which C's device code calls a routine that the host has too, as `host_symbol`.
const char *device_name_in_c(const char *host_symbol);

IrRegionKind construct_region_kind(const Directive *directive);

// The product of the clause's arguments, or NULL if there is no such clause.
IrExpr *construct_count(const DirectiveConstruct *construct, ClauseKind kind);

// Of a loop that it governs. `region` is NULL in a routine.
IrClaims *construct_claims(const DirectiveConstruct *construct, const IrRegion *region,
                           bool is_collapsed);

// Opens the blocks of an OpenMP construct in a region, such as `teams`, `parallel` or `single`, and
// points `*out` into the innermost. A `parallel` `meets` if its threads wait at the end of a loop.
void construct_open_executors(const DirectiveConstruct *construct, IrRegion *region,
                              IrStmtList **out, Location at, bool meets);

#endif
