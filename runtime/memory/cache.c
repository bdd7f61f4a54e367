// The cache of released blocks, and the only calls of CUDA's allocators.
#include "memory/cache.h"

#include "core/events.h"
#include "core/held.h"
#include "memory/barrier.h"

#include <pthread.h>
#include <string.h>

enum { MOST_BLOCKS = 256, GRANULE = 512 };

// Pinning is the slowest, and takes nothing from the card.
static const size_t most_bytes[] = {
    [CUFC_DEVICE] = 512 << 20, [CUFC_MANAGED] = 256 << 20, [CUFC_PINNED] = 1024 << 20};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufc_block kept[MOST_BLOCKS]; // oldest first
static int kept_count;
static size_t kept_bytes[CUFC_PINNED + 1];

// A program that keeps asking for blocks that did not fit earns more room, up to a share of
// the card. These are the sizes last turned away, and how often one has been asked for again.
enum { REMEMBERED = 64, MISSES_TO_EARN = 2, CARD_SHARE = 4 };
static size_t turned_away[REMEMBERED], turned_away_count, earned_bytes;
static int misses;

static size_t room_for(cufc_space space)
{
    return most_bytes[space] + (space == CUFC_PINNED ? 0 : earned_bytes);
}

static cudaError_t allocate_from_cuda(cufc_block *block)
{
    void *address = NULL;
    size_t bytes = block->capacity;
    cudaError_t status = block->space == CUFC_DEVICE ? cudaMalloc(&address, bytes)
                         : block->space == CUFC_MANAGED
                             ? cudaMallocManaged(&address, bytes, cudaMemAttachGlobal)
                             : cudaHostAlloc(&address, bytes, cudaHostAllocPortable);
    if (status != cudaSuccess)
        cudaGetLastError();
    block->address = address;
    return status;
}

static void return_to_cuda(cufc_block block)
{
    if (block.space == CUFC_PINNED)
        cudaFreeHost(block.address);
    else
        cudaFree(block.address);
}

static cufc_block remove_kept(int position)
{
    cufc_block block = kept[position];
    kept_bytes[block.space] -= block.capacity;
    kept_count--;
    memmove(&kept[position], &kept[position + 1], (size_t)(kept_count - position) * sizeof *kept);
    return block;
}

static bool suits(const cufc_block *candidate, const cufc_block *wanted)
{
    return candidate->space == wanted->space && candidate->device == wanted->device &&
           candidate->capacity >= wanted->capacity &&
           candidate->capacity - wanted->capacity <= wanted->capacity / 4;
}

static bool are_alike(size_t one, size_t other)
{
    return one > other ? one - other <= other / 4 : other - one <= one / 4;
}

static void turn_away(cufc_block block)
{
    if (block.space != CUFC_PINNED)
        turned_away[turned_away_count++ % REMEMBERED] = block.capacity;
    return_to_cuda(block);
}

static void note_miss(const cufc_block *block)
{
    int i = 0;
    while (i < REMEMBERED && !are_alike(turned_away[i], block->capacity))
        i++;
    if (i == REMEMBERED || block->space == CUFC_PINNED)
        return;
    turned_away[i] = 0;
    size_t available = 0, total = 0;
    if (++misses >= MISSES_TO_EARN && cudaMemGetInfo(&available, &total) == cudaSuccess &&
        earned_bytes + block->capacity <= total / CARD_SHARE)
        earned_bytes += block->capacity;
}

static bool is_ready_for(const cufc_block *candidate, const cufc_block *wanted)
{
    return !candidate->users ||
           (candidate->users == CUFC_USED_IN_STREAM && wanted->users == CUFC_USED_IN_STREAM &&
            candidate->user == wanted->user);
}

// One barrier serves all the blocks that have been released on the current device. MPI would write
// to one in no stream's order.
static void settle_kept(int device)
{
    if (cufc_has_mpi() || !cufc_device_barrier())
        cudaDeviceSynchronize();
    for (int i = 0; i < kept_count; i++)
        if (kept[i].device == device)
            kept[i].users = CUFC_NO_USERS;
}

// The newest block that is ready, or else one that a barrier would make so; -1 for a new block. A
// barrier would keep streams from overlapping, so their blocks are left alone until there are many.
static int choose_kept(const cufc_block *wanted)
{
    enum { MOST_LEFT_TO_STREAMS = 16 };
    int busy = -1, in_streams = 0;
    bool is_forced = false;
    for (int i = kept_count - 1; i >= 0; i--) {
        if (!suits(&kept[i], wanted))
            continue;
        if (is_ready_for(&kept[i], wanted))
            return i;
        busy = i;
        is_forced |= kept[i].users != CUFC_USED_IN_STREAM || !kept[i].user ||
                     ++in_streams == MOST_LEFT_TO_STREAMS;
    }
    is_forced |= kept_bytes[wanted->space] + wanted->capacity > room_for(wanted->space) / 2;
    // A barrier would break the graph that this thread is capturing, or end its batch.
    return is_forced && !cufc_block_keeper && !cufc_has_held() ? busy : -1;
}

// Whether it has just outgrown a released block, as an array does that grows a little in each step.
static bool has_outgrown(const cufc_block *wanted)
{
    for (int i = 0; i < kept_count; i++)
        if (kept[i].capacity < wanted->capacity && suits(wanted, &kept[i]))
            return true;
    return false;
}

// Otherwise it sets the capacity that a new block should have.
static bool take_kept(cufc_block *block)
{
    pthread_mutex_lock(&lock);
    const int position = choose_kept(block);
    if (position >= 0 && !is_ready_for(&kept[position], block))
        settle_kept(block->device);
    if (position >= 0) {
        cufc_block found = remove_kept(position);
        block->address = found.address;
        block->capacity = found.capacity;
    } else {
        note_miss(block);
        if (has_outgrown(block))
            block->capacity += block->capacity / 8 / GRANULE * GRANULE;
    }
    pthread_mutex_unlock(&lock);
    return position >= 0;
}

cudaError_t cufc_cache_take(cufc_block *block)
{
    if (block->bytes > PTRDIFF_MAX)
        return cudaErrorMemoryAllocation;
    const size_t needed = (block->bytes + GRANULE - 1) / GRANULE * GRANULE;
    if (block->capacity < needed)
        block->capacity = needed;
    if (take_kept(block))
        return cudaSuccess;
    cudaError_t status = allocate_from_cuda(block);
    if (status != cudaErrorMemoryAllocation)
        return status;
    block->capacity = needed;
    cufc_flush_cache();
    if (block->space != CUFC_PINNED)
        cufc_announce(CUFC_MEMORY_IS_SHORT);
    return allocate_from_cuda(block);
}

static void make_room(const cufc_block *block)
{
    for (int i = 0; kept_bytes[block->space] + block->capacity > room_for(block->space);)
        if (kept[i].space == block->space)
            turn_away(remove_kept(i));
        else
            i++;
    if (kept_count == MOST_BLOCKS)
        return_to_cuda(remove_kept(0));
}

void cufc_cache_put(const cufc_block *block)
{
    pthread_mutex_lock(&lock);
    if (block->is_ordered) {
        cudaDeviceSynchronize(); // which cudaFree leaves out for these
        return_to_cuda(*block);
    } else if (block->capacity > room_for(block->space)) {
        turn_away(*block);
    } else {
        make_room(block);
        kept[kept_count++] = *block;
        kept_bytes[block->space] += block->capacity;
    }
    pthread_mutex_unlock(&lock);
}

void cufc_cache_forget_stream(cudaStream_t stream)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < kept_count; i++)
        if (kept[i].users && kept[i].user == stream)
            kept[i].users = CUFC_USED_ANYWHERE;
    pthread_mutex_unlock(&lock);
}

void cufc_flush_cache(void)
{
    cufc_send_held(); // which may need the lock
    pthread_mutex_lock(&lock);
    while (kept_count > 0)
        return_to_cuda(remove_kept(kept_count - 1));
    earned_bytes = 0;
    misses = 0;
    pthread_mutex_unlock(&lock);
}
