// Turns a CUDA Fortran source file into plain Fortran that calls the runtime.
#ifndef CUFC_CODEGEN_HOST_HOST_H
#define CUFC_CODEGEN_HOST_HOST_H

#include "lower/fortran/lower.h"

typedef struct Patcher Patcher;

typedef struct {
    int fixed_margin;     // as in SourceOptions
    bool no_reallocation; // -Mallocatable=95
    bool openmp;
    // Called for each STMT_ACC in host code, whose body it must see to; see patcher.h. Without
    // it, the directive is a comment. Also called before each call statement is patched.
    void (*patch_acc)(Patcher *patcher, Stmt *directive, void *context);
    void *acc_context;
} HostOptions;

typedef struct {
    const char *text; // in the source's own form, preprocessed, with line markers
    StringList flags; // that gfortran needs for it
} HostCode;

// `lowering` may be NULL unless the program uses CUDA. Reports what it cannot translate; see
// error_count().
HostCode patch_host(const Program *program, const Lowering *lowering, const HostOptions *options);

#endif
