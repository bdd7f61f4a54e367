// Kernels, device procedures and calls.
#ifndef CUFC_LOWER_FORTRAN_PROCEDURES_H
#define CUFC_LOWER_FORTRAN_PROCEDURES_H

#include "lower/fortran/expressions/operand.h"

// The parts that a dummy, or an array result, travels as.
typedef enum {
    BY_VALUE,
    BY_REFERENCE,
    BY_ADDRESS,   // as in C: of a scalar or of adjacent elements; null when absent
    AS_STRING,    // an address and a length
    AS_SEQUENCE,  // an address and the step between elements
    AS_SECTION,   // an address, then an extent and a stride for each axis
    AS_HOLDER,    // the address of a pointer's or allocatable's address or descriptor
    AS_PROCEDURE, // nothing: the callee is compiled for each actual procedure
} Convention;

// A procedure compiled for one choice of dummy procedures and dynamic types.
typedef struct Instance Instance;
struct Instance {
    const Symbol *procedure;
    const void *
        *variants; // for each dummy, a Symbol, a DerivedType or NULL; see owns_heap_memory() too
    IrFunction *function;
    IrVariable **parameters; // the first of each dummy
    bool *needs_adjacent;    // for each dummy; NULL until its body is complete
    Instance *next;          // of the same procedure
};

Convention convention_of(Routine *r, const Symbol *procedure, const Symbol *dummy);

// Refuses a dummy that no convention can pass.
void check_dummy(Routine *r, const Symbol *procedure, const Symbol *dummy);

// The type of the extents, strides and steps that it takes.
const IrType *part_type(const Symbol *procedure);

// `variants` may be NULL.
const Instance *instance_of(Routine *r, const Symbol *procedure, const void **variants);
// NULL unless instance_of() has begun it.
const Instance *known_instance(const Lowering *lowering, const Symbol *procedure,
                               const void **variants);

// Binds a dummy to the parts in `r->arguments`.
Operand *dummy_operand(Routine *r, const Symbol *dummy);

// Whether its result is a pointer, or an allocatable on the heap, which the caller frees.
bool returns_holder(Routine *r, const Symbol *procedure);

// What a call evaluates to: void for a subroutine, and for a function that fills in an array.
const IrType *returned_type(Routine *r, const Symbol *procedure);

// Appends the statements of `r->procedure` to its prologue.
void lower_body(Routine *r);
void emit_return(Routine *r);

IrFunction *lower_kernel(Lowering *lowering, const Symbol *kernel);
IrFunction *lower_linkable_procedure(Lowering *lowering, const Symbol *procedure);

// ---- calls.c ----

Operand *lower_call(Routine *r, const Value *call);
void lower_call_statement(Routine *r, const Value *call, bool is_assignment);

// Makes a call whose actuals are already lowered. Returns NULL for a subroutine.
Operand *call_with(Routine *r, const Value *call, OperandList actuals);

// ---- arguments.c ----

// An actual that was packed, and must be unpacked if `condition` holds.
typedef struct {
    IrExpr *condition;
    Operand *actual, *copy;
} CopyBack;

typedef struct {
    const Symbol *procedure;
    const Instance *instance; // NULL for a function of the device header, or an internal one
    VEC(CopyBack) copies;
} Call;

// `actual` is NULL when absent. `value` is its expression.
IrExprList pass_argument(Routine *r, Call *call, const Symbol *dummy, const Value *value,
                         Operand *actual);

// ---- internal.c ----

// `arguments` is as in a Routine. Returns the result, or NULL where the returned type is void.
IrExpr *expand_internal(Routine *r, const Symbol *callee, GHashTable *arguments,
                        const void **variants);

// ---- child_launch.c ----

enum { LAUNCH_AXES = 3 };

// For a kernel that is being lowered as a procedure; fills in `r->position`.
void add_position_parameters(Routine *r);

// Refuses the present statement unless it is a launch whose threads can run in turn.
void check_child_launch(Routine *r, const Symbol *kernel);

// `call` is of that procedure, with the kernel's own arguments.
void emit_child_launch(Routine *r, IrExpr *call);

// ---- link_names.c ----

// NULL unless other files can call it by name.
const char *procedure_link_name(const Symbol *procedure);

// For the loop that is being added.
const char *region_launcher_name(const Lowering *lowering);

#endif
