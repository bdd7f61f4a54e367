// The host's side of the device's heap (cufc/heap.h): it maps memory when a running kernel asks,
// and takes idle memory back when the program needs it.
#include "launch/launch.h"

#include "core/events.h"
#include "core/stop.h"
#include "launch/graphs.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 2 << 20, // what a card maps at a time
    FIRST_BYTES = 4 * PAGE_BYTES,
    ASSURED_FRACTION = 64, // of the card, for each zone, whatever the others have taken
    NEGLIGIBLE_BYTES = 256 << 20,
    SHORTEST_PAUSE = 20, // in microseconds, between looks at the mailboxes
    LONGEST_PAUSE = 2000,
    ZONE_COUNT = CUFC_ARENAS * CUFC_ZONES,
};

// Addresses, of which the first `mapped` have memory.
typedef struct {
    char *start;
    int64_t mapped;
} Range;

typedef struct {
    Range units, bitmap;
    int64_t count;
} Zone;

// `launching` keeps kernels from starting while memory is taken back; `serving` guards the zones.
typedef struct {
    const cufc_card *card;
    _Atomic(cufc_heap *) on_device;
    cufc_mailbox *mailbox;
    cudaStream_t stream; // for its own copies, which must not join a graph
    Zone zones[ZONE_COUNT];
    atomic_bool was_refused;
} Heap;

static Heap heaps[CUFC_MOST_DEVICES];
static pthread_rwlock_t launching = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t serving = PTHREAD_MUTEX_INITIALIZER;

static int64_t mapped_bytes(const Heap *heap, int first_zone, int count)
{
    int64_t bytes = 0;
    for (const Zone *zone = heap->zones + first_zone; count-- > 0; zone++)
        bytes += zone->units.mapped + zone->bitmap.mapped;
    return bytes;
}

// It fails unless `spare` more bytes would be left free.
static bool extend(const Heap *heap, Range *range, int64_t bytes, int64_t spare)
{
    int64_t span = cufc_round_up(heap->card->memory_bytes, PAGE_BYTES);
    int64_t added = cufc_round_up(bytes, PAGE_BYTES) - range->mapped;
    if (added <= 0)
        return true;
    if (!range->start)
        range->start = cufc_reserve_addresses(span);
    if (!range->start || bytes > span ||
        !cufc_map_memory(heap->card, range->start + range->mapped, added,
                         cufc_round_up(spare, PAGE_BYTES)))
        return false;
    range->mapped += added;
    return true;
}

// A zone grows by half, or by less when memory is short. The common arena and the annex leave as
// much free as they take together, so the block in the reserve is sure of half, whoever came first.
static void grow(Heap *heap, int number, int run)
{
    static const int EIGHTHS[CUFC_ARENAS] = {[CUFC_COMMON] = 1, [CUFC_ANNEX] = 3}; // of the card
    Zone *zone = &heap->zones[number];
    int arena = number / CUFC_ZONES;
    int64_t unit = CUFC_UNIT_BYTES(number), card = heap->card->memory_bytes, start = zone->count;
    if (start % CUFC_WORD_UNITS + run > CUFC_WORD_UNITS)
        start = cufc_round_up(start, CUFC_WORD_UNITS);
    int64_t others = mapped_bytes(heap, arena * CUFC_ZONES, CUFC_ZONES) - zone->units.mapped;
    int64_t taken = mapped_bytes(heap, CUFC_COMMON * CUFC_ZONES, CUFC_ZONES) +
                    mapped_bytes(heap, CUFC_ANNEX * CUFC_ZONES, CUFC_ZONES) - zone->units.mapped;
    int64_t least = (start + run) * unit, most = INT64_MAX;
    if (EIGHTHS[arena])
        most = cufc_greatest(card / 8 * EIGHTHS[arena] - others, card / ASSURED_FRACTION);
    int64_t extra = cufc_greatest(zone->units.mapped / (EIGHTHS[arena] ? 2 : 8), FIRST_BYTES);
    for (; least <= most; extra /= 2) {
        int64_t count = cufc_least(least + extra, most) / unit;
        if (extend(heap, &zone->bitmap, cufc_ceiling_ratio(count, CUFC_WORD_UNITS) * 8, 0) &&
            extend(heap, &zone->units, count * unit, EIGHTHS[arena] ? taken + count * unit : 0)) {
            zone->count = count;
            cufc_trace("the device's heap now has %" PRId64 " bytes",
                       mapped_bytes(heap, 0, ZONE_COUNT));
            return;
        }
        if (extra < PAGE_BYTES)
            break;
    }
    heap->was_refused = true;
}

static void empty(Zone *zone)
{
    Range *ranges[] = {&zone->units, &zone->bitmap};
    for (int k = 0; k < 2; k++) {
        if (ranges[k]->mapped)
            cufc_unmap_memory(ranges[k]->start, ranges[k]->mapped);
        ranges[k]->mapped = 0;
    }
    zone->count = 0;
}

static bool serve(Heap *heap)
{
    cufc_mailbox *mailbox = heap->mailbox;
    if (!heap->on_device || !__atomic_load_n(&mailbox->is_asked, __ATOMIC_ACQUIRE))
        return false;
    pthread_mutex_lock(&serving);
    for (int k = 0; mailbox->run == 0 && k < CUFC_ZONES; k++)
        empty(&heap->zones[mailbox->zone + k]);
    if (mailbox->run > 0)
        grow(heap, mailbox->zone, mailbox->run);
    const Zone *zone = &heap->zones[mailbox->zone];
    mailbox->answer =
        (cufc_zone){zone->units.start, (unsigned long long *)zone->bitmap.start, zone->count};
    pthread_mutex_unlock(&serving);
    __atomic_store_n(&mailbox->is_asked, 0, __ATOMIC_RELEASE);
    return true;
}

// The program's own threads may be inside calls that wait for the kernel, holding the context's
// lock. So this thread uses only the calls that map memory, which need no context.
static void *watch_mailboxes(void *unused)
{
    for (int64_t pause = SHORTEST_PAUSE;; pause = cufc_least(pause + pause / 16, LONGEST_PAUSE)) {
        for (Heap *heap = heaps; heap < heaps + CUFC_MOST_DEVICES; heap++)
            if (serve(heap))
                pause = SHORTEST_PAUSE;
        usleep((useconds_t)pause);
    }
    return unused;
}

static void report_failure(void)
{
    for (Heap *heap = heaps; heap < heaps + CUFC_MOST_DEVICES; heap++) {
        cufc_mailbox *mailbox = heap->on_device ? heap->mailbox : NULL;
        if (!mailbox || !__atomic_exchange_n(&mailbox->has_failed, 0, __ATOMIC_ACQ_REL))
            continue;
        if (mailbox->bytes < 0)
            cufc_stop(NULL, "a kernel asked for memory, and the host did not answer for a minute");
        cufc_stop(mailbox->site,
                  "the device is out of memory: a thread needs %lld more bytes for '%s'",
                  mailbox->bytes, mailbox->name);
    }
}

CUFC_OBSERVE(CUFC_CALL_FAILED, report_failure);

void cufc_serve_heap(cufc_heap *asking)
{
    report_failure();
    for (Heap *heap = heaps; heap < heaps + CUFC_MOST_DEVICES; heap++)
        if (heap->on_device == asking)
            serve(heap);
}

static void copy(const Heap *heap, void *to, const void *from, size_t bytes)
{
    static const char WHAT[] = "a copy for the device's heap";
    cufc_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, heap->stream), NULL, WHAT);
    cufc_check(cudaStreamSynchronize(heap->stream), NULL, WHAT);
}

static void start_watching(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, watch_mailboxes, NULL) != 0)
        cufc_stop(NULL, "the thread that serves the device's heap could not be started");
    pthread_detach(thread);
}

// The mailbox is the program's own memory, so the watcher can still read it once CUDA has ended.
static void create(Heap *heap, const cufc_launch *launch)
{
    static const char WHAT[] = "setting up the device's heap";
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *site = launch->kernel->site;
    size_t page = (size_t)getpagesize();
    if (!heap->mailbox && !(heap->mailbox = aligned_alloc(page, page)))
        cufc_stop(NULL, "the host is out of memory");
    *heap->mailbox = (cufc_mailbox){0};
    heap->card = launch->card;
    cufc_heap initial = {0}, *on_device = NULL;
    cufc_check(cudaHostRegister(heap->mailbox, page, cudaHostRegisterMapped), site, WHAT);
    cufc_check(cudaHostGetDevicePointer((void **)&initial.mailbox, heap->mailbox, 0), site, WHAT);
    cufc_check(cudaMalloc((void **)&on_device, sizeof initial), site, WHAT);
    cufc_check(cudaStreamCreateWithFlags(&heap->stream, cudaStreamNonBlocking), site, WHAT);
    copy(heap, on_device, &initial, sizeof initial);
    heap->on_device = on_device;
    if (CUFC_HAS_GPU)
        pthread_once(&once, start_watching);
}

// Between kernels, only the targets of pointers can be left.
static bool is_in_use(const Heap *heap, int number)
{
    const Zone *zone = &heap->zones[number];
    size_t words = (size_t)cufc_ceiling_ratio(zone->count, CUFC_WORD_UNITS);
    if (number / CUFC_ZONES != CUFC_LASTING || !words)
        return false;
    uint64_t *bitmap = cufc_zeroed(words, sizeof *bitmap), bits = 0;
    copy(heap, bitmap, zone->bitmap.start, words * sizeof *bitmap);
    for (size_t k = 0; k < words; k++)
        bits |= bitmap[k];
    free(bitmap);
    return bits != 0;
}

static Heap *current_heap(void)
{
    int device = 0;
    bool exists = cudaGetDevice(&device) == cudaSuccess && device < CUFC_MOST_DEVICES &&
                  heaps[device].on_device;
    return exists ? &heaps[device] : NULL;
}

void cufc_trim_heap(void)
{
    Heap *heap = current_heap();
    if (!heap)
        return;
    pthread_rwlock_wrlock(&launching);
    if (cudaDeviceSynchronize() == cudaSuccess) {
        cufc_heap state;
        copy(heap, &state, heap->on_device, sizeof state);
        for (int number = 0; number < ZONE_COUNT; number++) {
            if (is_in_use(heap, number))
                continue;
            pthread_mutex_lock(&serving);
            empty(&heap->zones[number]);
            pthread_mutex_unlock(&serving);
            state.zones[number].count = 0;
        }
        memset(state.refused_at, 0, sizeof state.refused_at);
        copy(heap, heap->on_device, &state, sizeof state);
        heap->was_refused = false;
    }
    pthread_rwlock_unlock(&launching);
}

CUFC_OBSERVE(CUFC_MEMORY_IS_SHORT, cufc_trim_heap);

static void trim_if_large(void)
{
    Heap *heap = current_heap();
    if (!heap)
        return;
    pthread_mutex_lock(&serving);
    bool is_large = mapped_bytes(heap, 0, ZONE_COUNT) > NEGLIGIBLE_BYTES;
    pthread_mutex_unlock(&serving);
    if (is_large)
        cufc_trim_heap();
}

CUFC_OBSERVE(CUFC_MEMORY_IS_MEASURED, trim_if_large);

static void forget_heap(void)
{
    Heap *heap = current_heap();
    if (!heap)
        return;
    pthread_mutex_lock(&serving);
    for (int number = 0; number < ZONE_COUNT; number++)
        empty(&heap->zones[number]);
    heap->on_device = NULL;
    pthread_mutex_unlock(&serving);
    cudaHostUnregister(heap->mailbox);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_heap);

// After a refusal the heap starts afresh, since its memory may lie in zones that no one now wants.
cufc_heap *cufc_open_heap(const cufc_launch *launch)
{
    Heap *heap = &heaps[launch->card->device];
    if (!heap->on_device) {
        pthread_rwlock_wrlock(&launching);
        if (!heap->on_device)
            create(heap, launch);
        pthread_rwlock_unlock(&launching);
    }
    if (heap->was_refused && !cufc_capture_of(launch->stream).id)
        cufc_trim_heap();
    if (launch->kernel->traits & CUFC_KERNEL_COOPERATIVE || launch->kernel->cluster[0])
        __atomic_store_n(&heap->mailbox->do_blocks_wait, 1, __ATOMIC_RELEASE);
    pthread_rwlock_rdlock(&launching);
    return heap->on_device;
}

void cufc_close_heap(void)
{
    pthread_rwlock_unlock(&launching);
}
