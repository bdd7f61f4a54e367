// Expands a format into the flat table that the device header's record follows
// (cufc/language/print.cuh).
#ifndef CUFC_LOWER_FORTRAN_STATEMENTS_FORMAT_H
#define CUFC_LOWER_FORTRAN_STATEMENTS_FORMAT_H

#include "lower/fortran/routine.h"

// Refuses a format that is wrong, or that has no descriptor for the statement's items.
// A `$` in the format clears `advances`.
IrVariable *format_table(Routine *r, Location at, const char *format, bool has_items,
                         bool *advances);

#endif
