// Semantic analysis of Fortran: annotates a syntax tree (see value.h and symbol.h) and checks it.
// Host code is treated leniently, since gfortran judges it; device code is checked in full.
#ifndef CUFC_SEMA_FORTRAN_SEMA_H
#define CUFC_SEMA_FORTRAN_SEMA_H

#include "sema/fortran/expressions/value.h"

typedef struct {
    StringList module_folders; // searched for summaries, in order; cufc's own folder last
    const char *output_folder; // for the summaries of this file's modules; NULL is "."
    bool real8;                // -r8; double precision stays at 8 bytes
    bool integer8;             // -i8
    bool managed;              // -gpu=managed
    bool implicit_none;        // -fimplicit-none, -Mdclchk
    bool backslash;            // -fbackslash, -Mnobackslash
    bool save_locals;          // -Msave, -fno-automatic
    bool no_reallocation;      // -Mallocatable=95
    bool openacc, stdpar, openmp;
    StringList host_flags; // the user's, for gfortran
    bool unix_logicals;    // -Munixlogical
} SemaOptions;

// A module or submodule that the file defines.
typedef struct {
    const char *name; // "parent@child" for a submodule
    const char *path; // of its summary
    const char *text;
} Summary;

typedef VEC(Summary) SummaryList;

typedef struct Offload Offload; // see host/offload.h

typedef struct {
    SyntaxTree *tree;
    bool has_device_code; // it defines a kernel, a device procedure or a device loop
    // It has CUDA syntax, or names device, managed, pinned or constant data, a type that holds
    // some, or a procedure that takes some.
    bool uses_cuda;
    bool launches_kernels;
    bool has_openmp;             // the host compiler obeys its directives
    int true_value;              // as an integer: -1 as in nvfortran, or 1 under -Munixlogical
    SymbolList c_kernels;        // the bind(c) kernels that it launches or passes on
    GHashTable *openmp_operands; // names that its clauses read, if it has OpenMP
    VEC(Offload *) offloads;
    SummaryList summaries;
    StringList modules_used; // the names of all that it uses, directly or not, opaque ones too
} Program;

// Reports its errors and always returns a program, which later passes may use only if there were
// none. The bodies of all the device procedures that its device code can reach are analysed too.
Program *sema_analyse(SyntaxTree *tree, const SemaOptions *options);

#endif
