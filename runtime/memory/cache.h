// Blocks that have been released, kept because CUDA's allocators take far longer than a launch.
#ifndef CUFC_MEMORY_CACHE_H
#define CUFC_MEMORY_CACHE_H

#include "memory/memory.h"

// Fills in the address and capacity of a block whose space, device and bytes are set.
cudaError_t cufc_cache_take(cufc_block *block);
// The block must be idle, or all later work must follow its users.
void cufc_cache_put(const cufc_block *block);

#endif
