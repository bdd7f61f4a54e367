// The copy of a summary inside gfortran's module file, for builds that move or install only *.mod.
#ifndef CUFC_SEMA_FORTRAN_MODULES_CARRIED_SUMMARY_H
#define CUFC_SEMA_FORTRAN_MODULES_CARRIED_SUMMARY_H

#include <glib.h>

// Adds `summary` to the contents of a module file. gfortran reads the result as before.
void carried_summary_add(GString *module_file, const char *summary);

// The summary in the module file at `path`, or NULL.
const char *carried_summary(const char *path);

#endif
