// Blocks that have been released, kept because CUDA's allocators take far longer than a launch.
#ifndef CUFC_MEMORY_CACHE_H
#define CUFC_MEMORY_CACHE_H

#include "memory/memory.h"

// Fills in the address and capacity of a block whose space, device, bytes and users are set. Their
// work will follow that of the block's earlier users. A capacity that is given is the least wanted.
cudaError_t cufc_cache_take(cufc_block *block);
void cufc_cache_put(const cufc_block *block);
// For a stream that is about to be destroyed, and whose handle another may then get.
void cufc_cache_forget_stream(cudaStream_t stream);

#endif
