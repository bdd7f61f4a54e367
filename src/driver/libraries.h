// The libraries that a program is linked with: CUDA's, or what stands in for them on the CPU.
#ifndef CUFC_DRIVER_LIBRARIES_H
#define CUFC_DRIVER_LIBRARIES_H

#include "driver/build.h"

typedef struct {
    const char *name;            // as in -cudalib
    const char *other_name;      // an older one, or NULL
    const char *modules;         // between blanks; using one of them links the library
    const char *on_gpu, *on_cpu; // linker flags; NULL on the CPU where nothing stands in
} Library;

// Ends with a row that has no name.
extern const Library LIBRARIES[];

// The -cudalib names of the libraries behind these modules.
StringList libraries_of_modules(StringList modules);

// The -cudalib name for a flag such as -lcublas; NULL for any other word.
const char *library_of_flag(const char *flag);

// The flags that end a link: the runtime, the libraries of -cudalib and `needed`, and all that
// those rely on. Reports unknown names.
StringList runtime_link_flags(const Build *build, StringList needed);

#endif
