// Orders the device's work without making the host wait.
#ifndef CUFC_MEMORY_BARRIER_H
#define CUFC_MEMORY_BARRIER_H

#include <stdbool.h>

// Makes all later work on the current device, in any stream, follow all that has been submitted.
// False if the driver cannot.
bool cufc_device_barrier(void);

#endif
