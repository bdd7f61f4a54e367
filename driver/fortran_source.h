// What the flags say about reading a Fortran source and finding its modules.
#ifndef CUFC_DRIVER_FORTRAN_SOURCE_H
#define CUFC_DRIVER_FORTRAN_SOURCE_H

#include "driver/build.h"
#include "lexer/fortran/source.h"

// Reports its errors and always returns a source; see error_count().
Source *fortran_read(const Build *build, const Input *input);

// Where the file's modules are written.
const char *module_output_folder(const Options *options);

// Where modules are looked for, in gfortran's order, with cufc's own last.
StringList module_folders(const Build *build, const Input *input);

#endif
