// The module data of procedures that other files call, whose launchers know nothing of it.
#ifndef CUFC_LAUNCH_LINKED_H
#define CUFC_LAUNCH_LINKED_H

#include <stdbool.h>

// Before a launch that calls procedures of other files.
void cufc_update_linked_data(void);

// Whether this thread's exporters are being asked for that. The launch may call none of the
// procedures, so absent data is then no error.
bool cufc_is_linking_data(void);

#endif
