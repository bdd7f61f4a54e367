// Allocates from the device's heap; see heap.h. Every wait here has a time limit.
#ifndef CUFC_HEAP_CUH
#define CUFC_HEAP_CUH

#include "cufc/heap.h"
#include "cufc/language/stop.cuh"
#include "cufc/platform/basics.cuh"

#ifndef __CUDACC_RTC__
#include <stdlib.h>
#endif
#if !CUFC_ON_GPU
#include "cufc/kernel.h"

#include <time.h>
#endif

namespace cufc
{

// What memory is for, in case there is none.
struct purpose {
    const char *site, *name;
};

namespace heap
{

using word = unsigned long long;

constexpr word millisecond = 1000000, second = 1000 * millisecond;
constexpr word turn_patience = second; // for a block in the reserve, which may be waiting for us
constexpr word room_patience = 5 * second; // for other threads to free what a full card lacks
constexpr word host_patience = 60 * second;
constexpr word closing = 1ULL << 40; // added to a gate's `holds` while its arena is emptied
constexpr int most_probes = 32, longest_run = 32;

#if CUFC_ON_GPU
CUFC_INLINE word now()
{
    word time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}
CUFC_INLINE word noise()
{
    return clock64();
}
CUFC_INLINE void pause(unsigned nanoseconds)
{
    __nanosleep(nanoseconds);
}
CUFC_INLINE void fence()
{
    __threadfence();
}
CUFC_INLINE void fence_for_host()
{
    __threadfence_system();
}
CUFC_INLINE int bit_number(word bit)
{
    return __ffsll(bit) - 1;
}
CUFC_INLINE word add(word *place, word value)
{
    return atomicAdd(place, value);
}
CUFC_INLINE word swap_if(word *place, word old, word value)
{
    return atomicCAS(place, old, value);
}
#else
inline word now()
{
    return cufc_cpu_nanoseconds();
}
inline word noise()
{
    static thread_local word count;
    return ++count;
}
inline void pause(unsigned nanoseconds)
{
    timespec time = {0, nanoseconds};
    nanosleep(&time, nullptr);
}
inline void fence()
{
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}
inline void fence_for_host()
{
    fence();
}
inline int bit_number(word bit)
{
    return __builtin_ctzll(bit);
}
inline word add(word *place, word value)
{
    return __sync_fetch_and_add(place, value);
}
inline word swap_if(word *place, word old, word value)
{
    return __sync_val_compare_and_swap(place, old, value);
}
#endif

CUFC_INLINE word this_block()
{
    return (launch_number() << 32) + block_in_grid() + 1;
}

CUFC_INLINE int seat_at(int arena)
{
    return arena == CUFC_ANNEX ? int(block_in_grid() % CUFC_ANNEX_SEATS) : 0;
}

template <class T> CUFC_INLINE volatile T &latest(T &place)
{
    return place;
}

struct waiter {
    word since = now();
    unsigned nanoseconds = 256;

    // Pauses, for longer each time, unless it has waited for `patience` already.
    CUFC_INLINE bool goes_on(word patience)
    {
        if (now() - since > patience)
            return false;
        pause(nanoseconds = min(2 * nanoseconds, unsigned(millisecond)));
        return true;
    }
};

// Precedes each allocation. Without a heap, the memory is from malloc.
struct alignas(16) header {
    cufc_heap *heap;
    word first : 40, run : 8, zone : 8, seat : 8;
};

// Null until a launcher of cufc's has run, as under a kernel that CUDA C starts.
CUFC_INLINE cufc_heap *&current()
{
#if CUFC_ON_GPU
    static cufc_heap *heap;
#else
    static thread_local cufc_heap *heap;
#endif
    return heap;
}

// Fails the launch. The host prints the message; negative `bytes` blame the host itself.
inline __device__ __noinline__ void fail(cufc_heap *heap, purpose what, long long bytes)
{
    if (!heap)
        stop(what.site, "CUDA's heap has no room for '%s'; raise cudaLimitMallocHeapSize\n",
             what.name);
    await_turn_to_fail();
    volatile cufc_mailbox *mailbox = heap->mailbox;
    int length = 0;
    while (what.site[length])
        length++;
    const char *site = what.site + max(length + 1 - int(sizeof mailbox->site), 0);
    for (unsigned k = 0; site[k]; k++)
        mailbox->site[k] = site[k];
    for (unsigned k = 0; what.name[k] && k + 1 < sizeof mailbox->name; k++)
        mailbox->name[k] = what.name[k];
    mailbox->bytes = bytes;
    mailbox->has_failed = 1;
    fence_for_host();
#if !CUFC_ON_GPU
    cufc_serve_heap(heap);
#endif
    trap();
}

// The caller holds `mailbox_lock`.
inline __device__ __noinline__ void ask_host(cufc_heap *heap, int zone, int run)
{
    volatile cufc_mailbox *mailbox = heap->mailbox;
    mailbox->zone = zone, mailbox->run = run;
    fence_for_host();
    mailbox->is_asked = 1;
#if !CUFC_ON_GPU
    cufc_serve_heap(heap);
#endif
    for (waiter wait; mailbox->is_asked; wait.nanoseconds = 4096)
        if (!wait.goes_on(host_patience))
            fail(heap, {"", ""}, -1);
    fence_for_host();
}

CUFC_INLINE bool try_to_lock(cufc_heap *heap)
{
    if (latest(heap->mailbox_lock) || swap_if(&heap->mailbox_lock, 0, 1))
        return false;
    fence();
    return true;
}

CUFC_INLINE void unlock(cufc_heap *heap)
{
    fence();
    latest(heap->mailbox_lock) = 0;
}

// Whether the zone now has more than the `count` units in which the caller found no room.
inline __device__ __noinline__ bool grow(cufc_heap *heap, int number, int run, long long count)
{
    volatile cufc_zone &zone = heap->zones[number];
    auto is_settled = [&] {
        word refused_at = latest(heap->refused_at[number]);
        return zone.count != count || (refused_at && now() - refused_at < 100 * millisecond);
    };
    for (waiter wait; !try_to_lock(heap);)
        if (is_settled() || !wait.goes_on(2 * host_patience))
            return zone.count != count;
    if (!is_settled()) {
        ask_host(heap, number, run);
        volatile cufc_zone &answer = heap->mailbox->answer;
        long long grown = answer.count;
        word *bitmap = zone.bitmap = answer.bitmap;
        zone.units = answer.units;
        for (long long k = (count + CUFC_WORD_UNITS - 1) / CUFC_WORD_UNITS;
             k * CUFC_WORD_UNITS < grown; k++)
            bitmap[k] = 0;
        fence();
        zone.count = grown;
        latest(heap->refused_at[number]) = grown == count ? now() : 0;
    }
    unlock(heap);
    return zone.count != count;
}

// Tries words of the bitmap at random, so that threads seldom meet, and grows the zone while they
// are all too full. Null if the host refuses.
inline __device__ __noinline__ header *take(cufc_heap *heap, int number, int run)
{
    volatile cufc_zone &zone = heap->zones[number];
    word random = noise() + (word(block_in_grid()) << 42) + (word(thread_rank()) << 32);
    for (;;) {
        long long count = zone.count;
        word words = (count + CUFC_WORD_UNITS - 1) / CUFC_WORD_UNITS;
        fence();
        for (word probe = 0; probe < min<word>(words, most_probes); probe++) {
            random = (random ^ random >> 29) * 0x9e3779b97f4a7c15 + 1;
            word position = words <= most_probes ? probe : (random >> 32) * words >> 32;
            long long first = position * CUFC_WORD_UNITS;
            word *place = zone.bitmap + position, taken = latest(*place);
            word absent = count - first < CUFC_WORD_UNITS ? ~0ULL << (count - first) : 0;
            for (;;) {
                word starts = ~(taken | absent); // of runs that are long enough
                for (int length = 1; length < run; length += min(length, run - length))
                    starts &= starts >> min(length, run - length);
                if (!starts)
                    break;
                word lowest = starts & -starts, bits = (lowest << run) - lowest;
                word found = swap_if(place, taken, taken | bits);
                if (found == taken) {
                    fence();
                    first += bit_number(lowest);
                    header *block = (header *)(zone.units + first * CUFC_UNIT_BYTES(number));
                    *block = {heap, word(first), word(run), word(number),
                              word(seat_at(number / CUFC_ZONES))};
                    return block;
                }
                taken = found;
            }
        }
        if (!grow(heap, number, run, count))
            return nullptr;
    }
}

// The last to leave gives the arena's memory back to the card.
inline __device__ __noinline__ void leave(cufc_heap *heap, int arena, int seat)
{
    cufc_gate &gate = heap->gates[arena];
    if (add(&gate.seats[seat].holds, -1ULL) == 1)
        latest(gate.seats[seat].block) = 0;
    if (add(&gate.holds, -1ULL) != 1 || swap_if(&gate.holds, 0, closing) != 0)
        return;
    for (waiter wait; !try_to_lock(heap);)
        if (!wait.goes_on(2 * host_patience))
            fail(heap, {"", ""}, -1);
    for (int number = arena * CUFC_ZONES; number < (arena + 1) * CUFC_ZONES; number++)
        latest(heap->zones[number].count) = 0, latest(heap->refused_at[number]) = 0;
    ask_host(heap, arena * CUFC_ZONES, 0);
    unlock(heap);
    add(&gate.holds, -closing);
}

CUFC_INLINE bool is_admitted(cufc_heap *heap, int arena)
{
    word *seat = &heap->gates[arena].seats[seat_at(arena)].block, block = latest(*seat);
    if (!block)
        block = swap_if(seat, 0, this_block());
    return !block || block == this_block();
}

// Changes whenever a block that has been admitted gets on.
CUFC_INLINE word progress(cufc_heap *heap)
{
    return latest(heap->gates[CUFC_ANNEX].frees) + latest(heap->gates[CUFC_RESERVE].frees);
}

// From an arena that may take all of the card. It waits only if others hold something there.
CUFC_INLINE header *take_last(cufc_heap *heap, int number, int run)
{
    word seen = progress(heap);
    for (waiter wait;;) {
        // Only a refusal that comes after the others have left is final.
        const bool is_reserve = number / CUFC_ZONES == CUFC_RESERVE;
        bool is_alone = is_reserve && latest(heap->gates[CUFC_RESERVE].holds) == 1 &&
                        !latest(heap->gates[CUFC_ANNEX].holds);
        if (is_alone)
            latest(heap->refused_at[number]) = 0;
        header *block = take(heap, number, run);
        is_alone |= !is_reserve && latest(heap->zones[number].count) < run;
        if (seen != progress(heap))
            seen = progress(heap), wait.since = now();
        if (block || is_alone || !wait.goes_on(room_patience))
            return block;
    }
}

inline __device__ __noinline__ header *take_behind_gate(cufc_heap *heap, int arena, int zone,
                                                        int run)
{
    cufc_gate &gate = heap->gates[arena];
    add(&gate.seats[seat_at(arena)].holds, 1);
    add(&gate.holds, 1);
    for (waiter wait; latest(gate.holds) >= closing;)
        if (!wait.goes_on(2 * host_patience))
            fail(heap, {"", ""}, -1);
    fence();
    int number = arena * CUFC_ZONES + zone;
    header *block = arena == CUFC_RESERVE ? take_last(heap, number, run) : take(heap, number, run);
    if (!block)
        leave(heap, arena, seat_at(arena));
    return block;
}

// A block that finds the annex full tries it again only once something has been freed. Two blocks
// in the reserve could starve each other, so one joins its owner only if that may be waiting for
// it.
CUFC_INLINE header *take_passing(cufc_heap *heap, int zone, int run)
{
    word seen = progress(heap);
    bool is_annex_full = false;
    for (waiter wait;;) {
        header *block = take(heap, CUFC_COMMON * CUFC_ZONES + zone, run);
        if (!block && !is_annex_full && is_admitted(heap, CUFC_ANNEX))
            is_annex_full = !(block = take_behind_gate(heap, CUFC_ANNEX, zone, run));
        if (block)
            return block;
        if (is_annex_full && is_admitted(heap, CUFC_RESERVE))
            return take_behind_gate(heap, CUFC_RESERVE, zone, run);
        if (seen != progress(heap))
            seen = progress(heap), wait.since = now(), is_annex_full = false;
        if (!wait.goes_on(turn_patience) &&
            (latest(heap->mailbox->do_blocks_wait) || !wait.goes_on(host_patience)))
            return take_behind_gate(heap, CUFC_RESERVE, zone, run);
    }
}

// Aligned to 16 bytes. If the card is full it stops the program, or without a purpose gives null.
inline __device__ __noinline__ void *allocate(cufc_heap *heap, long long bytes, bool may_last,
                                              purpose what)
{
    word needed = word(bytes) + sizeof(header);
    int zone = 0;
    while (zone < CUFC_ZONES && needed > word(longest_run * CUFC_UNIT_BYTES(zone)))
        zone++;
    int run = int((needed - 1) >> (5 + 3 * zone)) + 1;
    header *block = bytes < 0 || zone == CUFC_ZONES ? nullptr
                    : !heap                         ? (header *)malloc(needed)
                    : may_last ? take_last(heap, CUFC_LASTING * CUFC_ZONES + zone, run)
                               : take_passing(heap, zone, run);
    if (!block && what.site)
        fail(heap, what, bytes < 0 ? 0x7fffffffffffffff : bytes);
    if (block)
        block->heap = heap;
    return block ? block + 1 : nullptr;
}

inline __device__ __noinline__ void release(void *memory)
{
    header *block = (header *)memory - 1, found = *block;
    if (!found.heap)
        return free(block);
    word *place = latest(found.heap->zones[found.zone].bitmap) + found.first / CUFC_WORD_UNITS;
    fence();
    add(place, -(((1ULL << found.run) - 1) << found.first % CUFC_WORD_UNITS));
    int arena = found.zone / CUFC_ZONES;
    if (arena <= CUFC_RESERVE) {
        fence();
        add(&found.heap->gates[arena].frees, 1);
        leave(found.heap, arena, found.seat);
    }
}

} // namespace heap

// Lets the kernel's procedures find the heap, in whatever file they are.
CUFC_INLINE void use_heap(cufc_heap *given)
{
    if (given && heap::current() != given)
        heap::current() = given;
}

// Frees what a local allocatable holds when its scope ends.
struct heap_owner {
    const void *address; // of the allocatable's pointer

    CUFC_INLINE ~heap_owner()
    {
        void *memory;
        memcpy(&memory, address, sizeof memory);
        if (memory)
            heap::release(memory);
    }
};

} // namespace cufc

CUFC_INLINE cufc::heap_owner cufc_heap_owner(const void *address)
{
    return {address};
}

// An empty array is allocated too.
CUFC_INLINE signed char *cufc_heap_allocate(long long bytes, bool may_last,
                                            const char *site = nullptr, const char *name = nullptr)
{
    return (signed char *)cufc::heap::allocate(cufc::heap::current(), bytes, may_last,
                                               {site, name});
}

CUFC_INLINE void cufc_heap_free(void *memory)
{
    if (memory)
        cufc::heap::release(memory);
}

#endif
