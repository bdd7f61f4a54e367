// The mark that cufc leaves in each object, so that a link can tell what it is given.
#ifndef CUFC_DRIVER_LINK_MARK_H
#define CUFC_DRIVER_LINK_MARK_H

#include "base/vector.h"

#include <stdbool.h>

// Raise this whenever objects made before a change would not work with the runtime after it.
enum { OBJECT_FORMAT = 3 };

#define MARK_SECTION ".cufc"

typedef struct {
    int format;
    const char *backend;      // "cuda", "cpu", or "any" for an object that uses no CUDA
    StringList architectures; // of its relocatable device code
    StringList libraries;     // whose modules it uses, by their -cudalib names
} Mark;

typedef struct {
    VEC(Mark) marks;
    bool has_relocatable_code; // from cufc or straight from nvcc
} Inspection;

const char *mark_text(Mark mark);

// Looks into an object, an archive or a shared library; a file that cannot be read has nothing.
Inspection mark_inspect(const char *path);

#endif
