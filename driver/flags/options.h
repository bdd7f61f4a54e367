// What a command line asks for.
#ifndef CUFC_DRIVER_FLAGS_OPTIONS_H
#define CUFC_DRIVER_FLAGS_OPTIONS_H

#include "base/vector.h"

#include <stdbool.h>

typedef enum {
    INPUT_FORTRAN,
    INPUT_C,
    INPUT_CUDA_C,
    INPUT_OTHER_SOURCE, // C++ and assembly, which the host compiler takes as they are
    INPUT_LINKER,       // an object, a library, or a flag whose place among them matters
} InputKind;

typedef struct {
    const char *path;
    InputKind kind;
    bool fixed_form, preprocess, cuda; // what the suffix says; flags may say otherwise
} Input;

typedef enum { CHOICE_DEFAULT, CHOICE_ON, CHOICE_OFF } Choice;

static inline bool choose(Choice choice, bool otherwise)
{
    return choice == CHOICE_DEFAULT ? otherwise : choice == CHOICE_ON;
}

typedef struct {
    VEC(Input) inputs;
    const char *output;
    const Input *language; // set by -x for the inputs that follow

    // Where to stop. Without any of these, the inputs are compiled and linked.
    bool saves_preprocessed; // in a file named after each source
    bool compile_only, preprocess_only, syntax_only, dependencies_only, scan;
    const char *emit_folder;
    const char *dump_after; // the name of a pass

    // Questions, which need no input.
    bool help, version, doctor, print_cflags, print_libs, print_macros;
    StringList host_questions; // -dumpversion and the like, for gfortran to answer

    // The source language.
    Choice preprocess, fixed_form;
    int fixed_margin; // as in SourceOptions
    bool cuda, openmp, openmp_on_gpu, openacc, stdpar;
    bool deep_copy, host_versions;
    bool real8, real8_intrinsics, double8, integer8;
    bool implicit_none, backslash, no_reallocation, save_locals, unix_logicals, no_underscoring;
    const char *layout_flag; // one that changes kinds or layout in a way device code cannot follow
    StringList macros;       // as in SourceOptions
    StringList include_folders;
    const char *module_folder;

    // Device code.
    const char *backend, *scratch;
    StringList architectures; // "90", "all" or "native"
    const char *toolkit_version, *max_registers;
    Choice relocatable, fused_multiply_add, fast_math, line_info;
    bool managed, zeroes_memory, flush_to_zero, check_bounds, large_arrays, device_debug,
        keep_device_files;

    bool checks; // --check
    bool keeps_arrays;

    // Dependency files.
    bool write_dependencies, phony_dependencies;
    const char *dependency_file;
    StringList dependency_targets;

    // Flags that are handed on as they are.
    StringList fortran_flags, c_flags, nvcc_flags, cpu_kernel_flags, link_flags;

    StringList library_folders, cuda_libraries;
    bool shared_library;
    Choice shared_cudart;

    const char *vendor_name; // of the link that cufc was run through, if any
    StringList unknown_flags;
    bool forgive_unknown_flags;
    StringList ignored_flags; // a warning for each, which only the link gives
    bool warnings_are_errors;
    StringList mere_warnings; // those of -Wno-error=
    bool announce;            // print the version, and go on
    bool verbose, info, no_warnings, no_line_markers;
    bool building_runtime; // the input is one of cufc's own modules
} Options;

// Reads `arguments`, as main has them, and then CUFC_FLAGS. Reports what is wrong; see
// error_count().
Options *options_parse(char **arguments);

bool options_ask_to_link(const Options *options);

#endif
