// Turns the compilers' objects into the one object of a source. Failures are reported.
#ifndef CUFC_DRIVER_LINK_OBJECT_H
#define CUFC_DRIVER_LINK_OBJECT_H

#include "driver/build.h"

// Marks the host object. In Fortran it also sends the allocator's calls to the runtime, which is
// how an ordinary allocatable comes to hold device memory.
bool object_adapt(const Build *build, const Translation *translation, const char *host);

// Returns the path of the finished object. `device` may be NULL.
const char *object_join(const Build *build, const Translation *translation, const char *host,
                        const char *device);

#endif
