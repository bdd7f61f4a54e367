// Device, managed and pinned memory that the runtime hands out. All of it is thread-safe.
#ifndef CUFC_MEMORY_MEMORY_H
#define CUFC_MEMORY_MEMORY_H

#include "core/section.h"

#include <cuda_runtime.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// As in cufc_host. Constant data lives in device memory.
typedef enum { CUFC_HOST, CUFC_DEVICE, CUFC_MANAGED, CUFC_PINNED, CUFC_CONSTANT } cufc_space;

// Which unfinished work may touch a block.
typedef enum { CUFC_NO_USERS, CUFC_USED_IN_STREAM, CUFC_USED_ANYWHERE } cufc_users;

typedef struct {
    char *address;
    size_t bytes, capacity;
    bool is_ordered; // from cudaMallocAsync
    cufc_space space;
    int device;
    bool has_stream; // from cudaforSetDefaultStream(array, stream)
    cudaStream_t stream;
    cufc_users users; // of a released block; or, while one is sought, who will use it
    cudaStream_t user;
} cufc_block;

const char *cufc_space_name(cufc_space space);
int cufc_current_device(const char *site);

// Even zero bytes get an address of their own. A failure leaves no error for cudaGetLastError.
cudaError_t cufc_try_allocate(cufc_space space, size_t bytes, void **address);
// Stops the program where that fails.
void *cufc_allocate(const char *site, cufc_space space, size_t bytes);
// The same for a buffer that will soon be recycled: its size is rounded up to favour reuse.
void *cufc_allocate_staging(const char *site, cufc_space space, size_t bytes);
// Managed memory that shares no page with other blocks, so that the host can read it without taking
// theirs from the device. Null if it is not to be had.
void *cufc_try_allocate_apart(size_t bytes);

// Device memory that only the work of one stream touches. Neither call waits, and the next such
// buffer of that stream may have the same memory.
void *cufc_allocate_for_stream(const char *site, size_t bytes, cudaStream_t stream);
void cufc_release_after_stream(void *address, cudaStream_t stream);

// Device memory from cudaMallocAsync, which is released like any other.
cudaError_t cufc_allocate_in_order(size_t bytes, cudaStream_t stream, void **address);
// Forgets such a block, for the caller to free. False for any other, or one that is held.
bool cufc_disown(void *address);

// As after cudaFree, all later work follows all earlier work on the device, and the host has waited
// for it if it could tell. In a program without streams, no call reaches the driver. False if the
// runtime does not know the address.
bool cufc_release(void *address);
// If set, it is offered each block that this thread releases so, and returns whether it will free
// it.
extern _Thread_local bool (*cufc_block_keeper)(void *address);
// As cufc_release without waiting, for memory that no unfinished work can be using.
void cufc_recycle(void *address);

// Makes the next release of this address do nothing, because a second variable now holds it. The
// address may be anybody's.
void cufc_hold(void *address);
// Undoes one cufc_hold, if there is one.
bool cufc_unhold(void *address);

// One more object has the block as a component, or one has been overwritten that had. The block is
// released with the last of them.
void cufc_share(void *address);
void cufc_unshare(void *address);

// The live block that contains an address.
bool cufc_find_block(const void *address, cufc_block *block);
// The stream that cudaforSetDefaultStream gave the array at this address, if it gave one.
bool cufc_array_stream(const void *address, cudaStream_t *stream);
bool cufc_set_array_stream(const void *address, cudaStream_t stream);
// For a stream that is about to be destroyed.
void cufc_forget_array_stream(cudaStream_t stream);
// A block may be the packed copy of a strided argument, its origin, which a non-blocking MPI call
// must still reach once the copy is gone. The second gives the start of such a copy, or null.
void cufc_set_origin(const void *packed, const cufc_section *origin);
char *cufc_find_origin(const void *address, cufc_section *origin);
// For a device that is about to be reset. Its blocks may still be released, to no effect.
void cufc_forget_blocks(int device);
// Notes that it has memory which both the host and the device can reach, or peers.
void cufc_note_shared_memory(void);
// Notes that the program has used memory from another allocator.
void cufc_note_foreign_memory(void);

// Whether the program is linked with MPI, which follows no stream.
bool cufc_has_mpi(void);
// Whether all blocks so far have been on one device, and none has had a stream of its own.
bool cufc_has_one_device_and_stream(void);

// The bytes in the largest live device or managed allocation that the runtime made, or SIZE_MAX
// once it has been handed memory from another allocator through c_f_pointer.
size_t cufc_largest_allocation(void);

// Returns freed blocks that the runtime kept for reuse; worth a call when cudaMalloc fails.
void cufc_flush_cache(void);

// This knows other allocators' memory too, by asking CUDA, so it needs a GPU.
cufc_space cufc_space_of(const char *site, const void *address, int *device);
// Whether host code must not touch this address. Starts no GPU that the program has not used yet.
bool cufc_is_device_memory(const void *address);
extern atomic_bool cufc_gpu_in_use;

// Every free in the program asks whether its address may be the runtime's. This table counts the
// known addresses by hash, so that the usual answer takes one load and no lock.
enum { CUFC_FILTER_BITS = 14 };
extern __attribute__((visibility("hidden"))) atomic_uint cufc_filter[1 << CUFC_FILTER_BITS];

static inline atomic_uint *cufc_filter_slot(const void *address)
{
    return &cufc_filter[(uintptr_t)address * 0x9e3779b97f4a7c15U >> (64 - CUFC_FILTER_BITS)];
}

static inline bool cufc_may_know(const void *address)
{
    return atomic_load_explicit(cufc_filter_slot(address), memory_order_relaxed) != 0;
}

#endif
