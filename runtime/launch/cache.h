// The disk cache of kernels compiled at run time. Every failure is just a miss.
#ifndef CUFC_LAUNCH_CACHE_H
#define CUFC_LAUNCH_CACHE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t high, low;
} cufc_cache_key;

typedef struct {
    char *bytes; // from malloc; null for a miss
    size_t size;
} cufc_cache_entry;

// A key that depends on `key` and on `text`.
cufc_cache_key cufc_cache_mix(cufc_cache_key key, const char *text);
cufc_cache_entry cufc_cache_read(cufc_cache_key key);
void cufc_cache_write(cufc_cache_key key, cufc_cache_entry entry);

#endif
