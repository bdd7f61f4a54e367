// The command lines of the compilers, up to but without their input and output.
#ifndef CUFC_DRIVER_TOOLS_COMMANDS_H
#define CUFC_DRIVER_TOOLS_COMMANDS_H

#include "driver/build.h"

// For the patched text of a Fortran source, to be run in `folder`.
StringList fortran_command(const Build *build, const Translation *translation, const char *folder);

// For C, and for C++ and assembly.
StringList c_command(const Build *build, const Input *input);

// For generated device code: nvcc, or the C++ compiler on the CPU back end.
StringList kernel_command(const Build *build, bool relocatable);

// For a user's .cu file.
StringList cuda_c_command(const Build *build, bool relocatable);

// For compiling and linking. Target regions stay on the host, unless -foffload says otherwise.
StringList openmp_flags(const Options *options);

#endif
