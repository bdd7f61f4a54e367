// Compares how the objects of a link call external procedures with how they define them.
#ifndef CUFC_DRIVER_LINK_EXTERNALS_H
#define CUFC_DRIVER_LINK_EXTERNALS_H

#include "driver/build.h"

// The lines that an object carries beside its mark.
const char *externals_text(LinkageList linkages);

// Adds those of an object, an archive or a shared library.
void externals_read(LinkageList *linkages, const char *path);

// Reports calls that disagree with a definition, and returns the linker's words that mend them.
StringList externals_adapt(LinkageList linkages, const Build *build);

// The words with which a link that failed with these messages may yet succeed.
StringList externals_supply(LinkageList linkages, const char *messages);

#endif
