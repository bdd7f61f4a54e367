// Links a program or a shared library.
#ifndef CUFC_DRIVER_LINK_LINK_H
#define CUFC_DRIVER_LINK_LINK_H

#include "driver/build.h"

// `inputs` are objects, libraries and linker flags, in order.
bool link_program(const Build *build, StringList inputs, const char *output);

#endif
