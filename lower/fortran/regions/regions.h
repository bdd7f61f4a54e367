// Lowers `!$cuf kernel do`, OpenACC's compute constructs and do concurrent to regions.
#ifndef CUFC_LOWER_FORTRAN_REGIONS_REGIONS_H
#define CUFC_LOWER_FORTRAN_REGIONS_REGIONS_H

#include "ir/facts.h"
#include "lower/directives.h"
#include "lower/fortran/expressions/operand.h"
#include "sema/directives/clauses.h"

// Whether a statement of host code starts one.
bool is_region(const Stmt *stmt);

// `offload` is NULL unless the region is one.
void lower_region(Lowering *lowering, const Stmt *stmt, const Offload *offload);

// ---- arrays.c: host statements and expressions on device arrays ----

void lower_offload(Routine *r, const Offload *offload);

// Whether it is a part that the host supplies to such a region, and how.
bool is_given(const Routine *r, const Value *value);
Passing given_passing(const Value *value);

// What import_variable() needs to know of an array that is no whole variable or component.
const Symbol *declaration_of_array(const Value *value);

// ---- claims.c: what directives say of loops ----

// The directive that governs the loop, itself or by collapsing it; NULL if none does.
const Stmt *directive_of(const Stmt *loop);

// What the directive, or a do concurrent's own clauses, say of one of the loop's controls.
IrClaims *claims_for(Routine *r, const Stmt *loop, bool is_first_control);

// Adds what the statement's reduction clauses name.
void add_reductions(Routine *r, const Stmt *stmt, IrReductionList *reductions);

typedef struct {
    SymbolList symbols;
    OperandList previous;
    OperandList copies, originals; // of lastprivate variables
} Privates;

// Gives the names in the statement's private clauses variables of their own, until end_privates().
void begin_privates(Routine *r, const Stmt *stmt, Privates *privates);
void end_privates(Routine *r, const Privates *privates);

// At the end of an iteration: copies the lastprivate variables back if it is the loop's last.
void keep_last_values(Routine *r, const Privates *privates, const IrStmt *loop);

DirectiveConstruct construct_of(Routine *r, const Stmt *directive);

// Whether anything says that its iterations may run at the same time.
bool may_become_threads(const Stmt *loop);

// Whether it stands under a directive whose private variables are each iteration's, rather than
// the whole loop's.
bool has_private_iterations(Routine *r, const Stmt *loop);

// ---- openmp.c ----

// Any that has a body, but `atomic`.
void lower_openmp_construct(Routine *r, const Stmt *directive);

// The DirectiveLeaves of the statement and of all those within it.
unsigned leaves_within(const Stmt *stmt);

// Whether the private variables of a combined construct are its threads' rather than its
// iterations', because the program can tell which thread runs an iteration.
bool has_threads_privates(const Routine *r, const Stmt *directive);

// Whether a lastprivate variable needs a private copy.
bool copies_last_value(const Stmt *directive, const Value *variable);

// Before the loop, and at the start of each iteration.
IrExprList begin_linear_variables(Routine *r, const Stmt *directive);
void set_linear_variables(Routine *r, const Stmt *directive, const IrStmt *loop, IrExprList starts);

// ---- captures.c: what a region takes from the host code around it ----

struct Captures {
    const Stmt *stmt;
    LoweredRegion *region;
    OperandList operands;  // of its arguments
    IrVariableList inputs; // likewise: what stands for the memory of each, or NULL
    bool is_openacc;       // so host arrays have copies on the device
    // Host structures that the region both changes and uses as a whole, and so must take in one
    // piece.
    GHashTable *indivisible;
    GHashTable *positions; // of the arguments, as a GSList for each root symbol
    ValueList repointed;   // components, whose owners therefore lie in device memory
};

// The routine's effects must be those of the whole region.
void captures_begin(Routine *r, const Stmt *stmt, LoweredRegion *region);

// The operand for a designator, an inquiry or a call that the host evaluates; NULL for one that the
// device does, as all are outside a region.
Operand *captured_operand(Routine *r, const Value *value);

// Where a region repoints a whole pointer of the host, it has one of its own, as for any scalar.
// That starts with the host's target if it `inherits`. Does nothing for any other variable.
void own_repointed(Routine *r, const Value *pointer, bool inherits);

// First, last and step of a loop whose bounds the host evaluates; none for another.
IrExprList captured_bounds(Routine *r, const Stmt *loop, const LoopControl *control);

// An operand that has at least the bounds of a whole array, wherever that lives.
Operand *shape_operand(Routine *r, const Value *array);

// Whether the host can evaluate the expression once for the whole region. Accepts NULL.
bool is_invariant(Routine *r, const Value *value);
bool has_invariant_bounds(Routine *r, const LoopControl *control);
bool has_invariant_subscripts(Routine *r, const Value *designator);

// Notes which captures may overlap, once all are known.
void captures_finish(Routine *r);

// ---- components.c ----

// Whether it is a pointer or allocatable component.
bool is_indirect_component(const Value *value);

// Whether no part of its name is an array.
bool is_plain_scalar(const Value *variable);

// The whole variable that a designator starts with.
Value *whole_variable(const Value *designator);

// The pointer components whose association the statement changes.
ValueList repointed_components(const Stmt *stmt);

// Whether the statement, or the procedures that it passes the object to, follow one inside the
// object to host memory.
bool follows_components(const Stmt *stmt, const Value *object);

// ---- open_ends.c ----

// For RegionArgument.last_subscripts.
ValueList last_subscripts_of(Routine *r, const Symbol *array);

// ---- outlines.c ----

// What stands for a scalar of the host in the outlines; NULL if other names may read it.
IrVariable *host_variable(Lowering *lowering, const Symbol *symbol);

// Adds the outline of each host procedure to the unit, once all regions are lowered.
void outline_host_code(Lowering *lowering, UnitList units);

// Likewise its steps (steps.c).
void describe_host_steps(Lowering *lowering, UnitList units);

#endif
