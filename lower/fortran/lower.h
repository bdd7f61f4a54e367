// Turns analysed Fortran device code into the kernel IR, and says what host code must pass to it.
//
// A kernel's launcher takes its k-th dummy as argument k: `value` for a value dummy, otherwise
// `address`, with `dimensions` if it is assumed-shape, allocatable or a pointer. An absent optional
// dummy has a null `address`; an optional value dummy has a first extent of 1 if present, else 0.
#ifndef CUFC_LOWER_FORTRAN_LOWER_H
#define CUFC_LOWER_FORTRAN_LOWER_H

#include "ir/ir.h"
#include "sema/fortran/sema.h"

typedef struct Lowering Lowering;

// Which members of a cufc_argument the host fills in.
typedef enum {
    PASS_VALUE,   // `value`: a host scalar, of any type, or an inquiry such as present(x)
    PASS_ADDRESS, // `address`, and an array's `dimensions`: data that the device can reach
    PASS_BOUNDS,  // only `dimensions`: a private array, or a host array that is only measured
} Passing;

typedef struct {
    // A whole variable or component (`a`, `self%w`, `blocks(b)%n`), always with `syntax`. It may be
    // unallocated, disassociated or an absent optional dummy where the region does not touch it. An
    // optional scalar has a first extent of 1 if it is present.
    Value *value;
    Passing passing;
    bool follows_components; // to host memory, which must have a copy on the device too
    // Of a dummy such as `a(1)`: it counts as having an assumed size if any of these, which are
    // integer constants and plain host variables, exceeds its last bound. NULL is taken to.
    ValueList last_subscripts;
} RegionArgument;

// An allocatable that the host gives the shape of `model` before the region assigns it.
typedef struct {
    Value *target, *model;
    bool keeps_bounds;
} Reallocation;

// `!$cuf kernel do`, a compute construct of OpenACC, or a do concurrent under -stdpar.
typedef struct {
    IrFunction *function;
    VEC(LoopControl) bounds;       // that the host evaluates for the cufc_config, in its order
    VEC(RegionArgument) arguments; // the passes say which of them are needed; see IrArgument
    VEC(Reallocation) reallocations;

    // Of a host statement or expression on device arrays.
    const Offload *offload;
    ValueList results; // the arguments that take the expression: an array, or each of its elements
    int reallocated;   // the argument that the plan may give new memory, counted from 1; or 0
} LoweredRegion;

// Lowers the file's kernels, the device procedures that other files may link to, and its
// regions. Reports what it cannot translate; see error_count().
// `checks_bounds` adds the checks that the printer cannot: of shapes, and of arrays without views.
Lowering *lower_fortran(const Program *program, bool checks_bounds);

IrUnit *lowered_unit(Lowering *lowering);

// NULL unless the Stmt starts a region, or the Value is one.
const LoweredRegion *lowered_region(const Lowering *lowering, const void *subject);

// One subscript of the elements that a host loop uses: an index or its negative, and steady terms.
typedef struct {
    const LoopControl *control; // or NULL
    bool is_reversed;
    ValueList terms[2]; // added, and subtracted
} BoxSide;

// The elements of a device array that one reference is sure to reach.
typedef struct {
    ValueList elements;                // the references, all written alike
    const Stmt *loop;                  // the innermost round the first
    VEC(const LoopControl *) controls; // of the loops round that, which step by 1 or -1
    BoxSide *sides;
    bool is_read, is_written;
} Box;

typedef struct {
    VEC(Box) boxes;
    bool has_others; // elements that no box holds, which the runtime may keep on the host meanwhile
} ElementLoop;

// What a host loop, or a statement with an implied do, can move at once. It may be nothing.
ElementLoop element_loop(const Lowering *lowering, const Stmt *stmt);

// The symbol of any kernel's cufc_launcher; add "_handle" for its cufc_handle_getter.
const char *kernel_launcher_name(const Lowering *lowering, const Symbol *kernel);

// Whether it is a module variable that device code may name. Its module then defines a
// cufc_exporter that fills in `address`, an array's `dimensions` and, for constant data, `value`.
bool variable_has_exporter(const Symbol *variable);
const char *variable_exporter_name(const Symbol *variable);

// IR_PLACE_AUTO for NULL, or for any name but "fixed", "shared" and "pool".
IrPlacement placement_named(const char *name);

#endif
