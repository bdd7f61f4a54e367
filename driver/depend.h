// Rules for make: what an object was made from, and the order of a first build.
#ifndef CUFC_DRIVER_DEPEND_H
#define CUFC_DRIVER_DEPEND_H

#include "driver/build.h"
#include "sema/fortran/sema.h"

// The included files, and the module files and summaries that lie in `folders` (but for the last,
// which is cufc's own) and that the program does not itself define.
StringList fortran_prerequisites(const Program *program, StringList folders);

// The contents of a -MMD file.
const char *dependency_rules(const Options *options, const Translation *translation,
                             const char *object);

// For --scan: rules that put each source's object after the objects whose modules it uses. It
// reads only the sources, so it works before anything is compiled.
const char *scan_rules(const Build *build);

#endif
