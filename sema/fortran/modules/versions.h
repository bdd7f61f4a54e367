// Which version of a module a summary describes, or a file has compiled into itself.
#ifndef CUFC_SEMA_FORTRAN_MODULES_VERSIONS_H
#define CUFC_SEMA_FORTRAN_MODULES_VERSIONS_H

#include "sema/fortran/sema.h"

// "" for text that is no summary of this release.
const char *summary_digest(const char *text);

// "NAME.DIGEST" for each module of another file whose device procedures the program calls.
StringList inlined_versions(const Program *program);

#endif
