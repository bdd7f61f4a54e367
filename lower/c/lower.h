// Lowers a C file's device code to the kernel IR, and lists what its host code must pass.
#ifndef CUFC_LOWER_C_LOWER_H
#define CUFC_LOWER_C_LOWER_H

#include "ir/ir.h"
#include "sema/c/program.h"

typedef enum {
    C_PASS_VALUE,       // the bytes of a host variable
    C_PASS_POINTER,     // a pointer that must not be to host memory
    C_PASS_COPY,        // memory that the loop's copy clauses name
    C_PASS_SNAPSHOT,    // a large object that is only read, and is copied in
    C_PASS_PLACE,       // a scalar at a constant offset from where another argument points
    C_PASS_EXTENT,      // the length of a variable-length array
    C_PASS_DEVICE_DATA, // the device's copy of a __device__, __constant__ or __managed__ variable
    // The rest are for OpenACC and OpenMP, whose present table knows where the device has the data.
    C_PASS_SHARED,  // a scalar or small struct, with the value of its copy if it has one
    C_PASS_TARGET,  // a pointer, to the copy of its target
    C_PASS_MOVING,  // likewise, but by value, since the region changes it
    C_PASS_OBJECT,  // the copy of an array or a struct, which the region makes if there is none
    C_PASS_PRIVATE, // a new copy of the host's values of `item`
    C_PASS_NUMBER,  // the value of the expression `text`, as a long
} CPassing;

// What a construct may reach through a pointer, as host expressions of type struct cufc_c_span.
typedef struct {
    const char *elements; // NULL if they are not known
    const char *columns;  // of each row, where the elements are pointers; else NULL
    bool writes_rows;
} CReach;

typedef struct {
    CPassing passing;
    const char *text; // a host expression for the object, or for the array with the extent
    const CType *type;
    const CExpr *path;    // the name or member that device code reaches it by
    const char *exporter; // for data that is not an argument of a launcher
    IrExpr *value;        // what stands for it in the IR; for an array, the address of its start
    int base;             // of a place: the other argument's position
    int64_t offset;
    unsigned actions; // DataActions, for the present table
    bool is_expected; // of a target without a clause, which the region may follow
    bool may_be_end;  // of a target: it is only a bound, so it may lie just past the data
    const CItem *item;
    CReach reach; // of a target without a clause
} CArgument;

typedef VEC(CArgument *) CArgumentList;

// A kernel, a mapped loop or a compute construct.
typedef struct CLaunch {
    const CSymbol *kernel;
    const CRegion *region;
    IrFunction *function; // of the region
    const char *launcher;
    CArgumentList arguments;
    // Of a compute construct.
    const IrRegion *plan;        // says how its arguments are used
    const CThreadBlocks *blocks; // if it is a kernel
    bool has_host_version;
    bool assumes_no_overlap;         // of its pointers' targets
    const struct CLaunch *otherwise; // what runs where they may overlap
} CLaunch;

typedef struct {
    const CProgram *program;
    IrUnit *unit;
    VEC(CLaunch *) launches;
    CArgumentList exports;
    CSymbolList device_bound; // functions marked for the host too, which only the device can run
} CLowered;

CLowered *c_lower(const CProgram *program, const char *source_name, bool checks_bounds);

// The launcher of a kernel that is not static, wherever that is defined.
const char *c_public_launcher(const char *kernel);

#endif
