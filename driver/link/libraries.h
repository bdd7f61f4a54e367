// The libraries that a program is linked with: CUDA's, or what stands in for them on the CPU.
#ifndef CUFC_DRIVER_LINK_LIBRARIES_H
#define CUFC_DRIVER_LINK_LIBRARIES_H

#include "driver/build.h"

// The -cudalib names of the libraries behind these modules.
StringList libraries_of_modules(StringList modules);

// The -cudalib name for a flag such as -lcublas; NULL for any other word.
const char *library_of_flag(const char *flag);

// The first of the files in the folders of -L and LIBRARY_PATH, or NULL.
const char *library_in_named_folders(const Options *options, StringList files);

// The flags that end a link: the runtime, the libraries of -cudalib and `needed`, and all that
// those rely on. Reports unknown names. `in_pieces` says that a shared library holds some kernels.
StringList runtime_link_flags(const Build *build, StringList needed, bool in_pieces);

// Adds notes on the libraries that the linker's messages show to be missing.
void explain_link_failure(const char *messages, const Toolchain *tools);

#endif
