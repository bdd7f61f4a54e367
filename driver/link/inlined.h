// A module's device procedures are compiled into their users, which must not outlive a change to
// them. So the module's object defines a symbol for its version, and the users refer to it: any
// linker, and the loader of a shared library, then refuses a stale user.
#ifndef CUFC_DRIVER_LINK_INLINED_H
#define CUFC_DRIVER_LINK_INLINED_H

#include "driver/build.h"

// objcopy's flags that define the symbols of a file's own modules.
StringList inlined_definitions(const Translation *translation);

// Text for the end of the file's device code, which refers to those of the modules it inlined.
const char *inlined_references(const Translation *translation);

// Reports the stale objects among the linker's messages.
void inlined_report_stale(const char *messages);

#endif
