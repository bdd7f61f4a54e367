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
typedef struct Steering Steering; // see routine.h

// Which members of a cufc_argument the host fills in.
typedef enum {
    PASS_VALUE,    // `value`: a host scalar, of any type, or an inquiry such as present(x)
    PASS_ADDRESS,  // `address`, and an array's `dimensions`: data that the device can reach
    PASS_CONSTANT, // as PASS_ADDRESS, and `value`: constant data
    PASS_BOUNDS,   // only `dimensions`: a private array, or a host array that is only measured
} Passing;

typedef struct {
    // A whole variable or component (`a`, `self%w`, `blocks(b)%n`), always with `syntax`. It may be
    // unallocated, disassociated or an absent optional dummy where the loop does not touch it. An
    // optional scalar has a first extent of 1 if it is present.
    Value *value;
    Passing passing;
    bool is_defined; // the loop may change it
} LoopArgument;

typedef struct {
    const char *launcher;
    // The loops whose bounds the host evaluates, innermost first. There may be fewer than the
    // directive asks for, and none for a serial region, whose one loop runs from 1 to 1.
    VEC(LoopControl) mapped;
    Chevrons chevrons; // the directive's; `grid` and `block` are NULL where the runtime chooses
    VEC(LoopArgument) arguments;
    IrFunction *function;
} LoweredLoop;

// Lowers the file's kernels, the device procedures that other files may link to, and its
// `!$cuf kernel do` loops. Reports what it cannot translate; see error_count().
// `checks_bounds` adds the checks that the printer cannot: of shapes, and of arrays without views.
Lowering *lower_fortran(const Program *program, bool checks_bounds);

IrUnit *lowered_unit(Lowering *lowering);

// What became of a STMT_KERNEL_DO, or of the `key` of a request.
const LoweredLoop *lowered_loop(const Lowering *lowering, const Stmt *directive);

// The symbol of any kernel's cufc_launcher; add "_handle" for its cufc_handle_getter.
const char *kernel_launcher_name(const Lowering *lowering, const Symbol *kernel);

// Whether it is a module variable that device code may name. Its module then defines a
// cufc_exporter that fills in `address`, an array's `dimensions` and, for constant data, `value`.
bool variable_has_exporter(const Symbol *variable);
const char *variable_exporter_name(const Symbol *variable);

// IR_PLACE_AUTO for NULL, or for any name but "fixed", "shared" and "pool".
IrPlacement placement_named(const char *name);

// ---- Other directives that put loops on the device ----

typedef struct {
    Value *variable;
    ReductionKind operation;
} ReductionRequest;

typedef struct {
    const Stmt *key; // gives the location; unique among the requests
    // With a depth, one STMT_DO or STMT_CONCURRENT. With none, the statements of a serial region,
    // whose host scalars are passed by address where it defines them.
    StmtList body;
    int depth;
    Chevrons chevrons;
    ValueList privates;       // scalars start from the host's value; arrays start undefined
    ValueList first_privates; // arrays that start as a copy; passed by address
    ValueList shared_scalars; // host scalars to pass by address, because the device has a copy
    VEC(ReductionRequest) reductions;
    bool takes_host_arrays; // they are PASS_ADDRESS, and the caller supplies a device copy
    Steering *steering;     // or NULL
} LoopRequest;

// Adds a loop to the unit; call it before the passes run. In the body, a STMT_ACC that governs a
// loop runs it in order, with its private clause, and one named "atomic..." is made atomic.
const LoweredLoop *lower_loop(Lowering *lowering, const LoopRequest *request);

#endif
