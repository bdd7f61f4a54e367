// What cufc reads of a module that has no summary.
#ifndef CUFC_SEMA_FORTRAN_MODULES_FOREIGN_H
#define CUFC_SEMA_FORTRAN_MODULES_FOREIGN_H

#include "base/vector.h"

#include <stdbool.h>

typedef struct ForeignModule ForeignModule;

// One that has no file in the folders is empty.
const ForeignModule *foreign_module_read(StringList folders, const char *name);

// Whether every procedure that a call with `count` arguments may mean defines the one with this
// keyword or, if that is NULL, at this position.
bool foreign_call_defines(const ForeignModule *module, const char *name, int count,
                          const char *keyword, int position);

#endif
