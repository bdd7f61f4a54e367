// Serves the single elements that a host loop reads and assigns from host copies of their blocks.
#ifndef CUFC_COPY_ELEMENTS_H
#define CUFC_COPY_ELEMENTS_H

#include <stdbool.h>
#include <stddef.h>

// Each is false if the element needs a transfer: this thread is in no such loop, or the block has
// not yet been used often enough.
bool cufc_read_ahead(void *host, const char *element, size_t bytes);
bool cufc_store_behind(const char *element, const void *host, size_t bytes);

// Must precede any other transfer, since that may meet an element which is stored behind.
void cufc_settle_elements(void);

#endif
