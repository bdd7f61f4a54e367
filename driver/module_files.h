// Module files and summaries. A module file keeps its bytes and its time while the module's meaning
// is the same, so that builds spare its users. The summary beside it has the current line numbers.
#ifndef CUFC_DRIVER_MODULE_FILES_H
#define CUFC_DRIVER_MODULE_FILES_H

#include "driver/build.h"

void summaries_write(const Translation *translation);

// Writes the summaries, and moves what gfortran wrote in the folder `from`. Returns the paths of
// the module files that are new or changed.
StringList modules_publish(const char *from, const Translation *translation,
                           const Options *options);

#endif
