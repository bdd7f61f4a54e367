// The register of live blocks, and of addresses that more than one variable holds.
#include "memory/memory.h"

#include "check/shadow.h"
#include "check/switches.h"
#include "core/events.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/barrier.h"
#include "memory/cache.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <utlist.h>

typedef struct record {
    cufc_block block;
    cufc_section *origin; // owned, or null
    int holds;
    bool is_shared, has_lost_owner; // of a live block that objects share
    struct record *prev, *next;     // among live blocks
} record;

atomic_uint cufc_filter[1 << CUFC_FILTER_BITS];
atomic_bool cufc_gpu_in_use;
_Thread_local bool (*cufc_block_keeper)(void *address);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live_tree, *held_tree;
static record *live_list;
static atomic_bool has_foreign_memory, has_shared_memory, arrays_have_streams;
static _Atomic uint64_t devices_used; // a bit for each
static size_t largest;
static bool largest_is_stale;

const char *cufc_space_name(cufc_space space)
{
    static const char *const names[] = {"host", "device", "managed", "pinned", "constant"};
    return names[space];
}

int cufc_current_device(const char *site)
{
    int device = 0;
    cufc_check(cudaGetDevice(&device), site, "finding the device");
    return device;
}

// Ranges that meet are equal, so a one-byte key finds the block round it.
static int compare_ranges(const void *left, const void *right)
{
    const cufc_block *a = left;
    const cufc_block *b = right;
    if ((uintptr_t)a->address + a->bytes <= (uintptr_t)b->address)
        return -1;
    return (uintptr_t)b->address + b->bytes <= (uintptr_t)a->address;
}

static record *find(void **tree, const void *address)
{
    cufc_block key = {.address = (char *)address, .bytes = 1};
    record **node = tfind(&key, tree, compare_ranges);
    return node ? *node : NULL;
}

static record *insert(void **tree, const cufc_block *block)
{
    record *added = calloc(1, sizeof *added);
    if (added)
        added->block = *block;
    if (!added || !tsearch(added, tree, compare_ranges))
        cufc_stop(NULL, "out of host memory");
    ++*cufc_filter_slot(block->address);
    return added;
}

static void erase(void **tree, record *erased)
{
    --*cufc_filter_slot(erased->block.address);
    tdelete(erased, tree, compare_ranges);
    free(erased->origin);
    free(erased);
}

static void erase_live(record *erased)
{
    largest_is_stale |= erased->block.bytes == largest;
    DL_DELETE(live_list, erased);
    erase(&live_tree, erased);
}

static void note_size(const cufc_block *block)
{
    if (block->space != CUFC_PINNED && block->bytes > largest)
        largest = block->bytes;
}

static void insert_live(const cufc_block *block)
{
    pthread_mutex_lock(&lock);
    // CUDA can only have reused a live block's address if C code freed it or reset the device.
    for (record **stale; (stale = tfind(block, &live_tree, compare_ranges));)
        erase_live(*stale);
    record *added = insert(&live_tree, block);
    DL_APPEND(live_list, added);
    devices_used |= UINT64_C(1) << block->device % 64;
    note_size(block);
    pthread_mutex_unlock(&lock);
}

// `stream` is null unless only one will use the block.
static cudaError_t try_allocate(cufc_space space, size_t bytes, size_t least_capacity,
                                const cudaStream_t *stream, void **address)
{
    cufc_block block = {.bytes = bytes ? bytes : 1,
                        .capacity = least_capacity,
                        .space = space,
                        .users = stream ? CUFC_USED_IN_STREAM : CUFC_USED_ANYWHERE,
                        .user = stream ? *stream : NULL};
    if (!stream)
        cufc_send_held(); // which may need the lock
    cudaError_t status = cudaGetDevice(&block.device);
    if (status == cudaSuccess)
        status = cufc_cache_take(&block);
    *address = block.address;
    if (status != cudaSuccess)
        return status;
    cufc_gpu_in_use = true;
    insert_live(&block);
    if (cufc_is_checking)
        cufc_forget_accesses(block.address, block.capacity);
    return cudaSuccess;
}

// An object that was compiled with -gpu=zeroinit defines this.
__attribute__((weak)) void cufc_zeroes_memory(void);

static void *initialised(const char *site, cufc_space space, void *address, size_t bytes)
{
    if (cufc_zeroes_memory && address && space != CUFC_PINNED) {
        cufc_check(cudaMemset(address, 0, bytes), site, "clearing an allocation");
        cufc_check(cudaStreamSynchronize(NULL), site, "clearing an allocation");
    }
    return address;
}

cudaError_t cufc_try_allocate(cufc_space space, size_t bytes, void **address)
{
    if (space != CUFC_DEVICE)
        cufc_note_shared_memory();
    cudaError_t status = try_allocate(space, bytes, 0, NULL, address);
    initialised(NULL, space, *address, bytes);
    return status;
}

// CUDA packs smaller blocks together. The many objects of a list or a tree are better off so.
void *cufc_try_allocate_apart(size_t bytes)
{
    enum { OWN_PAGES_FROM = 2 << 20, MOST_APART = 32 };
    static atomic_int count;
    void *address = NULL;
#ifdef CUFC_BACKEND_CPU
    count = MOST_APART;
#endif
    if (count >= MOST_APART)
        return NULL;
    count++;
    cufc_note_shared_memory();
    try_allocate(CUFC_MANAGED, bytes, OWN_PAGES_FROM, NULL, &address);
    return initialised(NULL, CUFC_MANAGED, address, bytes);
}

static void *allocate(const char *site, cufc_space space, size_t bytes, const cudaStream_t *stream)
{
    void *address = NULL;
    cudaError_t status = try_allocate(space, bytes, 0, stream, &address);
    if (status == cudaErrorMemoryAllocation)
        cufc_stop(site, "out of %s memory: cannot allocate %zu bytes", cufc_space_name(space),
                  bytes);
    cufc_check(status, site, "the allocation");
    return address;
}

void *cufc_allocate(const char *site, cufc_space space, size_t bytes)
{
    if (space != CUFC_DEVICE)
        cufc_note_shared_memory();
    return initialised(site, space, allocate(site, space, bytes, NULL), bytes);
}

void *cufc_allocate_staging(const char *site, cufc_space space, size_t bytes)
{
    enum { SMALLEST = 1 << 16, LARGEST_ROUNDED = 1 << 25 };
    size_t rounded = SMALLEST;
    while (rounded < bytes && rounded < LARGEST_ROUNDED)
        rounded *= 2;
    return allocate(site, space, rounded < bytes ? bytes : rounded, NULL);
}

void *cufc_allocate_for_stream(const char *site, size_t bytes, cudaStream_t stream)
{
    return initialised(site, CUFC_DEVICE, allocate(site, CUFC_DEVICE, bytes, &stream), bytes);
}

cudaError_t cufc_allocate_in_order(size_t bytes, cudaStream_t stream, void **address)
{
    cufc_block block = {.bytes = bytes ? bytes : 1, .space = CUFC_DEVICE, .is_ordered = true};
    cudaError_t status = cudaMallocAsync(address, block.bytes, stream);
    if (status != cudaSuccess)
        return status;
    block.address = *address;
    block.capacity = block.bytes;
    block.device = cufc_current_device(NULL);
    cufc_gpu_in_use = true;
    insert_live(&block);
    return cudaSuccess;
}

bool cufc_disown(void *address)
{
    pthread_mutex_lock(&lock);
    record *found = find(&live_tree, address);
    bool disowns = found && found->block.address == address && found->block.is_ordered &&
                   !find(&held_tree, address);
    if (disowns)
        erase_live(found);
    pthread_mutex_unlock(&lock);
    return disowns;
}

static bool take_live(void *address, cufc_block *block)
{
    pthread_mutex_lock(&lock);
    record *found = find(&live_tree, address);
    bool known = found && found->block.address == address;
    if (known) {
        *block = found->block;
        erase_live(found);
    }
    pthread_mutex_unlock(&lock);
    return known;
}

bool cufc_has_mpi(void)
{
    static atomic_int known; // 1 more than the answer
    if (!known)
        known = 1 + (dlsym(RTLD_DEFAULT, "PMPI_Init") != NULL);
    return known - 1;
}

bool cufc_has_one_device_and_stream(void)
{
    return !arrays_have_streams && !(devices_used & (devices_used - 1));
}

static atomic_bool has_seen_failure;

static void note_failure(void)
{
    has_seen_failure = true;
}

CUFC_OBSERVE(CUFC_CALL_FAILED, note_failure);

// The last kernels may still have something to print, or a fault that nothing has reported.
static void wait_at_exit(void)
{
    cudaError_t status = has_seen_failure ? cudaSuccess : cudaDeviceSynchronize();
    if (status != cudaErrorCudartUnloading)
        cufc_check(status, NULL, "waiting for the device");
}

static void prepare_to_go_on(void)
{
    atexit(wait_at_exit);
}

// The host need not wait for a block's users if the device holds back its later work instead. Not
// so where the host could see what that work writes, or MPI could write to the block unordered.
// With one stream, there is nothing to hold back until the block is used again.
static bool goes_on_at_once(cufc_block *block)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (block->space != CUFC_DEVICE || has_shared_memory || has_foreign_memory || cufc_has_mpi())
        return false;
    pthread_once(&once, prepare_to_go_on);
    if (cufc_has_streams())
        return cufc_device_barrier();
    block->users = CUFC_USED_ANYWHERE;
    return true;
}

// A kernel on the current device may be using a peer's block.
static void wait_for_users(cufc_block *block)
{
    int current = block->device;
    cudaGetDevice(&current);
    if (current == block->device && goes_on_at_once(block))
        return;
    if (current == block->device && block->space == CUFC_DEVICE &&
        cufc_owe_wait_for_device("a deallocation", &block->user)) {
        block->users = CUFC_USED_IN_STREAM;
        return;
    }
    cudaError_t status = cudaDeviceSynchronize();
    cufc_note_idle_device();
    if (status == cudaSuccess && current != block->device) {
        cudaSetDevice(block->device);
        status = cudaDeviceSynchronize();
        cudaSetDevice(current);
    }
    if (status != cudaErrorCudartUnloading)
        cufc_check(status, NULL, "a deallocation");
}

// Returns whether the block that starts there has lost an owner since it was first shared.
static bool note_sharing(void *address, bool is_shared, bool loses_owner)
{
    pthread_mutex_lock(&lock);
    record *found = find(&live_tree, address);
    bool has_lost_owner = false;
    if (found && found->block.address == address) {
        found->is_shared |= is_shared;
        has_lost_owner = found->has_lost_owner |= found->is_shared && loses_owner;
    }
    pthread_mutex_unlock(&lock);
    return has_lost_owner;
}

static bool release(void *address, bool waits)
{
    cufc_send_held(); // which may need the lock
    if (cufc_unhold(address)) {
        note_sharing(address, false, true);
        return true;
    }
    cufc_block block;
    if (!take_live(address, &block))
        return false;
    if (waits && cufc_block_keeper && cufc_block_keeper(block.address))
        return true;
    block.users = CUFC_NO_USERS;
    if (waits)
        wait_for_users(&block);
    cufc_cache_put(&block);
    return true;
}

bool cufc_release(void *address)
{
    return release(address, true);
}

void cufc_release_after_stream(void *address, cudaStream_t stream)
{
    cufc_send_held();
    cufc_block block;
    if (!take_live(address, &block) || (cufc_block_keeper && cufc_block_keeper(address)))
        return;
    block.users = stream == cudaStreamPerThread ? CUFC_USED_ANYWHERE : CUFC_USED_IN_STREAM;
    block.user = stream;
    cufc_cache_put(&block);
}

void cufc_recycle(void *address)
{
    release(address, false);
}

static void hold(void *address)
{
    record *held = find(&held_tree, address);
    if (!held)
        held = insert(&held_tree, &(cufc_block){.address = address, .bytes = 1});
    held->holds++;
}

void cufc_hold(void *address)
{
    pthread_mutex_lock(&lock);
    hold(address);
    pthread_mutex_unlock(&lock);
}

bool cufc_unhold(void *address)
{
    pthread_mutex_lock(&lock);
    record *held = find(&held_tree, address);
    bool was_held = held != NULL;
    if (was_held && --held->holds == 0)
        erase(&held_tree, held);
    pthread_mutex_unlock(&lock);
    return was_held;
}

void cufc_share(void *address)
{
    cufc_hold(address);
    note_sharing(address, true, false);
}

// Without a hold or a lost owner, the object may only have pointed at the block.
void cufc_unshare(void *address)
{
    if (!cufc_unhold(address) && note_sharing(address, false, false))
        cufc_release(address);
}

bool cufc_find_block(const void *address, cufc_block *block)
{
    pthread_mutex_lock(&lock);
    record *found = find(&live_tree, address);
    if (found)
        *block = found->block;
    pthread_mutex_unlock(&lock);
    return found != NULL;
}

bool cufc_array_stream(const void *address, cudaStream_t *stream)
{
    cufc_block block;
    if (!arrays_have_streams || !cufc_find_block(address, &block) || !block.has_stream)
        return false;
    *stream = block.stream;
    return true;
}

bool cufc_set_array_stream(const void *address, cudaStream_t stream)
{
    arrays_have_streams = true;
    pthread_mutex_lock(&lock);
    record *found = find(&live_tree, address);
    if (found) {
        found->block.has_stream = true;
        found->block.stream = stream;
    }
    pthread_mutex_unlock(&lock);
    return found != NULL;
}

void cufc_forget_array_stream(cudaStream_t stream)
{
    cufc_cache_forget_stream(stream);
    if (!arrays_have_streams)
        return;
    pthread_mutex_lock(&lock);
    for (record *each = live_list; each; each = each->next)
        if (each->block.stream == stream)
            each->block.has_stream = false;
    pthread_mutex_unlock(&lock);
}

void cufc_set_origin(const void *packed, const cufc_section *origin)
{
    cufc_section *kept = cufc_host_buffer(NULL, sizeof *kept);
    *kept = *origin;
    pthread_mutex_lock(&lock);
    find(&live_tree, packed)->origin = kept;
    pthread_mutex_unlock(&lock);
}

char *cufc_find_origin(const void *address, cufc_section *origin)
{
    pthread_mutex_lock(&lock);
    const record *found = find(&live_tree, address);
    char *packed = found && found->origin ? found->block.address : NULL;
    if (packed)
        *origin = *found->origin;
    pthread_mutex_unlock(&lock);
    return packed;
}

void cufc_forget_blocks(int device)
{
    cufc_flush_cache();
    pthread_mutex_lock(&lock);
    for (record *each = live_list, *next; each; each = next) {
        next = each->next;
        if (each->block.device == device) {
            hold(each->block.address);
            erase_live(each);
        }
    }
    pthread_mutex_unlock(&lock);
}

void cufc_note_shared_memory(void)
{
    has_shared_memory = true;
}

void cufc_note_foreign_memory(void)
{
    has_foreign_memory = true;
    cufc_gpu_in_use = true;
}

size_t cufc_largest_allocation(void)
{
    pthread_mutex_lock(&lock);
    if (largest_is_stale) {
        largest = 0;
        largest_is_stale = false;
        for (record *each = live_list; each; each = each->next)
            note_size(&each->block);
    }
    size_t bytes = has_foreign_memory ? SIZE_MAX : largest;
    pthread_mutex_unlock(&lock);
    return bytes;
}

cufc_space cufc_space_of(const char *site, const void *address, int *device)
{
    cufc_block block;
    if (cufc_find_block(address, &block)) {
        *device = block.device;
        return block.space;
    }
    struct cudaPointerAttributes attributes;
    cufc_check(cudaPointerGetAttributes(&attributes, address), site, "locating the data");
    *device = attributes.device;
    return attributes.type == cudaMemoryTypeDevice    ? CUFC_DEVICE
           : attributes.type == cudaMemoryTypeManaged ? CUFC_MANAGED
           : attributes.type == cudaMemoryTypeHost    ? CUFC_PINNED
                                                      : CUFC_HOST;
}

bool cufc_is_device_memory(const void *address)
{
    struct cudaPointerAttributes attributes;
    return atomic_load_explicit(&cufc_gpu_in_use, memory_order_relaxed) &&
           cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeDevice;
}
