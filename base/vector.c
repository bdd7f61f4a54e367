// Growth of arena vectors.
#include "base/vector.h"

#include <string.h>

void *vector_reserve(void *items, int count, int *capacity, size_t item_bytes,
                     void *(*allocate)(size_t))
{
    if (count < *capacity)
        return items;
    *capacity = MAX(2, 2 * count);
    void *larger = allocate((size_t)*capacity * item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
