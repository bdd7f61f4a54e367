// Serves the single elements that a host loop reads from host copies of their blocks.
#ifndef CUFC_COPY_READING_H
#define CUFC_COPY_READING_H

#include <stdbool.h>
#include <stddef.h>

// False if this thread is in no such loop, or the block has not yet been read often enough.
bool cufc_read_ahead(void *to, const char *from, size_t bytes);

#endif
