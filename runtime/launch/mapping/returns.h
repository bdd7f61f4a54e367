// Lets a launch that ends a region copy small arrays to pinned memory by itself.
#ifndef CUFC_LAUNCH_MAPPING_RETURNS_H
#define CUFC_LAUNCH_MAPPING_RETURNS_H

#include <cufc/mapping.h>
#include <stdbool.h>
#include <stddef.h>

enum { CUFC_LARGEST_RETURN = 16 * 1024 };

// Set by whoever will copy a region's arrays out. It is offered each that the launch could send,
// and says whether it has taken that.
extern _Thread_local bool (*cufc_return_taker)(cufc_return *array);

// Returns where the bytes will be once the launch has ended, for the taker to recycle; or null.
void *cufc_take_return(const char *site, cufc_return *array, size_t bytes);

#endif
