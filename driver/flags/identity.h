// What cufc says about itself to build systems and preprocessors.
#ifndef CUFC_DRIVER_FLAGS_IDENTITY_H
#define CUFC_DRIVER_FLAGS_IDENTITY_H

#include "driver/build.h"

// The name of `program` if it is one of NVIDIA's or PGI's compilers, or else NULL.
const char *identity_vendor_name(const char *program);

void identity_print_version(const Options *options);

// The macros that a Fortran source starts with, as in SourceOptions.
StringList identity_macros(const Build *build);

#endif
