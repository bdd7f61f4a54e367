// Turns a CUDA Fortran source file into plain Fortran that calls the runtime.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_HOST_H
#define CUFC_CODEGEN_HOST_FORTRAN_HOST_H

#include "lower/fortran/lower.h"

typedef struct Patcher Patcher;

typedef struct {
    int fixed_margin;     // as in SourceOptions
    bool is_for_reading;  // --emit
    bool no_reallocation; // -Mallocatable=95
    bool openacc;         // or OpenMP target; without it, a STMT_ACC is a comment
    bool deep_copy;       // -gpu=deepcopy
    bool host_versions;   // every compute region keeps one, in case the host is the device
    bool openmp;          // on the host
    bool is_reentrant;    // any procedure may be active twice
} HostOptions;

// What a procedure receives, a machine word at a time.
enum {
    WORD_ADDRESS = 'a',       // or an integer
    WORD_DEVICE_SCALAR = 'v', // the address of one, where the caller has no interface
    WORD_HOST_SCALAR = '0',   // plus its bytes: the address of a scalar that the definition uses
    WORD_DESCRIPTOR = 'd',
    WORD_REAL = 'f',
    WORD_HIDDEN = 'h', // a length, a result or a launch configuration
    WORD_OTHER = 'x',
};

typedef enum {
    LINK_DEFINES = 'D',  // `module` is a C type that is returned as its result is, or ""
    LINK_CALLS = 'C',    // through an interface in `module`, if that is not ""
    LINK_CORRECTS = 'R', // the interface in `module` has been made to match the definition
    LINK_OFFERS = 'O',   // `module` has a procedure that will do if the program has no external one
} LinkRole;

// What a file says of an external procedure.
typedef struct {
    LinkRole role;
    const char *name, *words, *module;
    Location at;
} Linkage;

typedef VEC(Linkage) LinkageList;

typedef struct {
    const char *text; // in the source's own form, preprocessed, with line markers
    StringList flags; // that gfortran needs for it
    LinkageList linkages;
    StringList renames;  // of symbols in the object, as "old=new"
    StringList starters; // the C names of procedures that must run before the program does
} HostCode;

// `lowering` may be NULL unless the program uses CUDA. Reports what it cannot translate; see
// error_count().
HostCode patch_host(const Program *program, const Lowering *lowering, const HostOptions *options);

#endif
