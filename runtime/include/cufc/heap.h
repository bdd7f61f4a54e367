// The device's heap, as kernels (heap.cuh) and the host (launch/heap.c) share it. It holds what a
// launcher cannot size. It starts empty: a thread that finds no room asks the host, which maps more
// of the card's memory while the kernel runs. NVRTC reads this file, so it includes nothing.
#ifndef CUFC_HEAP_H
#define CUFC_HEAP_H

// All threads compete for the common arena, which may take only part of the card. Those that hold
// one array could then all wait for a second, so a few blocks at a time may go on to the annex, and
// one to the reserve, which takes whatever is left. What a pointer is given may outlast its kernel,
// and is kept apart.
typedef enum { CUFC_ANNEX, CUFC_RESERVE, CUFC_COMMON, CUFC_LASTING, CUFC_ARENAS } cufc_arena;

enum { CUFC_ANNEX_SEATS = 256 };

// Admits blocks to one of the first two arenas, and counts their allocations.
typedef struct {
    struct {
        unsigned long long block, holds;
    } seats[CUFC_ANNEX_SEATS];
    unsigned long long holds, frees;
} cufc_gate;

// Each arena has zones whose units are 32 bytes, 256 bytes, and so on by eights. An allocation is a
// run of units whose bits lie in one word of the zone's bitmap.
enum { CUFC_ZONES = 11, CUFC_WORD_UNITS = 64 };
#define CUFC_UNIT_BYTES(zone) (32LL << 3 * ((zone) % CUFC_ZONES))

typedef struct {
    char *units;
    unsigned long long *bitmap;
    long long count; // of the units that have memory
} cufc_zone;

// In pinned host memory, which stays readable after a kernel has trapped.
typedef struct {
    int is_asked;  // set by the device, and cleared by the host once it has answered
    int zone, run; // that must grow by room for a run of units; a run of 0 empties its arena
    cufc_zone answer;
    int has_failed; // a thread has stopped the launch, for want of `bytes`
    long long bytes;
    char site[256], name[64];
    int do_blocks_wait; // set by the host once it has launched blocks that wait for one another
} cufc_mailbox;

typedef struct cufc_heap {
    cufc_zone zones[CUFC_ARENAS * CUFC_ZONES];
    unsigned long long refused_at[CUFC_ARENAS * CUFC_ZONES]; // in nanoseconds
    unsigned long long mailbox_lock;
    cufc_gate gates[CUFC_RESERVE + 1];
    cufc_mailbox *mailbox;
} cufc_heap;

#endif
