// The compilers that cufc runs, the back end it builds for, and where its own files are.
#ifndef CUFC_DRIVER_TOOLS_TOOLCHAIN_H
#define CUFC_DRIVER_TOOLS_TOOLCHAIN_H

#include "driver/flags/options.h"

typedef struct {
    const char *fortran, *c, *cxx, *linker, *objcopy;
    const char *nvcc;                    // NULL where there is none
    StringList cuda_includes, cuda_libs; // empty where the system's own folders hold them

    bool on_gpu;
    const char *backend;  // "cuda" or "cpu"
    const char *fallback; // why the CPU back end was chosen, if the user did not choose it
    const char *prefix;   // of the installation
} Toolchain;

// Reports a back end that is unknown or cannot be had; see error_count().
const Toolchain *toolchain_find(const Options *options);

// The host's Fortran compiler, which is known without a search.
const char *toolchain_fortran(void);

// A file or folder of the runtime for a back end, such as "libcufc.a" or "modules".
const char *runtime_path(const Toolchain *tools, const char *backend, const char *name);

// Where the CUDA runtime's headers and cufc's are.
StringList toolchain_header_folders(const Toolchain *tools);

// The path of a library in the toolkit's folders or the system's, or NULL.
const char *toolchain_library(const Toolchain *tools, const char *file);

// The macro that tells sources of any language which back end they are built for.
const char *toolchain_backend_macro(const Toolchain *tools);

// The start of a command of nvcc.
StringList nvcc_with_host_compiler(const Toolchain *tools);

// Of gcc, g++ or gfortran, such as "12.2.0"; NULL for a program that does not answer as they do.
const char *compiler_version(const char *program);

// Such as "13.0"; NULL if nvcc does not answer.
const char *toolkit_version(const Toolchain *tools);

#endif
