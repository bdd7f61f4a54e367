// The parts of a launch: what is known of the card and the code, the plan for scratch, and the
// memory that belongs to a stream.
#ifndef CUFC_LAUNCH_INTERNAL_H
#define CUFC_LAUNCH_INTERNAL_H

#include <cufc/kernel.h>

#include <pthread.h>

#ifdef CUFC_BACKEND_CPU
enum { CUFC_HAS_GPU = 0, CUFC_LANES = 1 };
#else
#include "launch/cuda/loaded_kernels.h"
enum { CUFC_HAS_GPU = 1, CUFC_LANES = 32 };
#endif

enum { CUFC_MOST_DEVICES = 64, CUFC_WARP = 32, CUFC_SETTINGS = 32 };

static inline int64_t cufc_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t cufc_greatest(int64_t a, int64_t b)
{
    return a < b ? b : a;
}

// Every launch asks for several of these, and most need no division.
static inline int64_t cufc_ceiling_ratio(int64_t count, int64_t each)
{
    if (each == 1 || (0 <= count && count <= each))
        return each == 1 ? count : count > 0;
    return count / each + (count % each > 0);
}

static inline int64_t cufc_round_up(int64_t value, int64_t multiple)
{
    return cufc_ceiling_ratio(value, multiple) * multiple;
}

static inline int64_t cufc_volume(dim3 shape)
{
    return (int64_t)shape.x * shape.y * shape.z;
}

// ---- The card and the code (state.c) ----

typedef struct {
    int device, architecture; // 90 for compute capability 9.0
    int processors, threads_per_processor, registers_per_processor;
    int shared_per_processor, shared_per_block; // the latter with the opt-in
    int64_t memory_bytes;
} cufc_card;

// One compiled form of a kernel.
typedef struct cufc_code {
    const void *entry;
    int registers, most_threads;
    int64_t static_shared, local_bytes;
    int architecture;     // that it was compiled for, which may be older than the card's
    int64_t shared_limit; // the dynamic shared memory that it has been allowed
    char *choices;        // the macros that it was compiled with; null for the general kernel
    struct cufc_code *next;
} cufc_code;

typedef struct cufc_plan cufc_plan;

// What has been learnt about one kernel on one device. `lock` guards all but `general`.
typedef struct {
    pthread_mutex_t lock;
    cufc_code general;
    cufc_code *special;          // a list, with a null `entry` where compiling failed
    int versions;                // of those, the ones compiled for particular sizes
    bool is_short_of_memory;     // the card has had no room for its local memory or its pool
    cufc_plan *plans;            // most recent first
    uint32_t is_set;             // a bit for each of the settings
    int settings[CUFC_SETTINGS]; // by cudaFuncAttribute, or CUFC_CACHE_PREFERENCE
} cufc_loaded;

typedef struct {
    cufc_kernel *kernel;
    const cufc_launch_request *request;
    const cufc_card *card;
    cufc_loaded *loaded;
    dim3 grid, block;
    unsigned clustered_rows; // of the grid, where a team is a cluster of blocks; else 0 or 1
    int64_t user_shared;
    cudaStream_t stream;
    bool wide_index;
} cufc_launch;

// Fills in all but the shape. Stops the program if there is no device.
void cufc_begin_launch(cufc_launch *launch, cufc_kernel *kernel,
                       const cufc_launch_request *request);
cudaError_t cufc_describe_code(cufc_code *code);
// Gives another version of a kernel what the program has set for it.
cudaError_t cufc_apply_settings(const cufc_loaded *loaded, const cufc_code *code);
void cufc_make_room_for_recursion(const cufc_kernel *kernel, const cufc_code *code);
// calloc that stops the program when it fails.
void *cufc_zeroed(size_t count, size_t bytes);

// ---- Scratch (placement.c, model.c, layout.c, plan.c) ----

typedef struct {
    cufc_placement placement;
    bool unrolled;
    int64_t capacity;
    const char *reason;
    int64_t on_chip; // of a split array, the elements in shared memory; the rest are local
} cufc_choice;

// How many threads share each item, and how many items a block then has. Zeros where the launch
// keeps the program's blocks.
typedef struct {
    int count, items;
    int blocks;    // that are to share a processor
    bool unrolled; // the loops that the first lane runs once
} cufc_lanes;

// Everything about a launch that stays the same while its sizes do.
struct cufc_plan {
    cufc_code *code;
    cufc_lanes lanes;
    cufc_scratch_place *places;
    int64_t shared_start, shared_bytes; // in the dynamic shared memory
    int64_t shared_thread_bytes, pool_thread_bytes;
    int resident_blocks; // on one processor
    bool may_spill;
    int64_t *signature;
    cufc_plan *next;
};

typedef enum {
    CUFC_GRID_TINY,   // not worth local memory, which is reserved for a full card
    CUFC_GRID_SPARSE, // too few threads to hide the latency of memory
    CUFC_GRID_FULL,
} cufc_grid_size;

cufc_grid_size cufc_size_of_grid(const cufc_launch *launch);
// Chooses each array's placement, for a kernel that is compiled for this launch or is not.
void cufc_choose_placements(const cufc_launch *launch, bool is_special, cufc_choice *choices);
// Whether the grid stays legal when each of its blocks becomes several.
bool cufc_has_room_for_lanes(const cufc_launch *launch);
// Gives each item to several lanes where that should be faster than these choices, and changes
// them.
cufc_lanes cufc_choose_lanes(const cufc_launch *launch, cufc_choice *choices);
// The bytes per thread of the arrays in one memory, where `width` threads interleave theirs. Also
// records their places, unless that is null.
int64_t cufc_lay_out(const cufc_kernel *kernel, const cufc_choice *choices, cufc_placement memory,
                     int width, cufc_scratch_place *places);
// Whether the array may outgrow the room chosen for it, and then go to the heap.
bool cufc_may_spill(const cufc_launch *launch, const cufc_choice *choices, int position);
// Whether an array may have more elements than 32-bit offsets reach.
bool cufc_has_vast_scratch(const cufc_launch *launch);
// Whether the general kernel cannot simply be launched as it is.
bool cufc_needs_plan(const cufc_launch *launch);
// The plan for this launch, made if it is new. Call it, and use the plan, under the kernel's lock.
const cufc_plan *cufc_find_plan(const cufc_launch *launch);
void cufc_free_plans(cufc_plan *plans);
// Allows the code this much dynamic shared memory, if the card has it.
void cufc_reserve_shared(const cufc_launch *launch, cufc_code *code, int64_t bytes);

// ---- Short loops (mapping/short_loops.c) ----

// The bits of the inner loops that are short in this launch, if compiling for them is worth while.
uint64_t cufc_short_loops(const cufc_launch *launch);
// CUFC_KEY_VARIES if it only bounds loops, and none of those.
int64_t cufc_key_value(const cufc_launch *launch, int position, uint64_t short_loops);

// ---- Run-time compilation (versions.c, and each back end's compile.c) ----

// The kernel compiled for this launch, or null. Without `choices`, only for its block size and
// index width.
cufc_code *cufc_special_code(const cufc_launch *launch, const cufc_choice *choices,
                             cufc_lanes lanes);
// The same code, but with a reference to its arguments as its parameter; or null.
cufc_code *cufc_code_by_reference(const cufc_launch *launch, const cufc_code *code);
// The user's -gpu=maxregcount, or 0.
int64_t cufc_register_limit(const cufc_kernel *kernel);
bool cufc_may_specialise(const cufc_launch *launch);
// Compiles and loads the kernel with the macro definitions in `choices`; null if that fails.
const void *cufc_compile(const cufc_launch *launch, const char *choices);

// ---- Memory of a stream (workspace.c) and overflow (overflow.c) ----

typedef struct {
    char *memory;
    int64_t bytes;
} cufc_buffer;

typedef struct cufc_workspace {
    pthread_mutex_t lock;
    int device;
    unsigned long long stream_id; // during a capture, when CUDA gives none, the stream's handle
    int users;
    unsigned long long capture_id; // of the graph that owns its memory, or 0
    cufc_buffer pool, partials, results;
    cufc_buffer teams; // for their parts: counters that are zero between launches, then values
    cufc_buffer flags; // zero between launches: the count of finished blocks, then the pool's slots
    int64_t pool_limit; // the size at which memory ran short, or 0
    struct cufc_workspace *next;
} cufc_workspace;

// The stream's workspace, locked, since a launch that grows it must not overtake another.
cufc_workspace *cufc_open_workspace(const cufc_launch *launch);
void cufc_close_workspace(cufc_workspace *workspace);
// False if the card has no room for it.
bool cufc_provide_pool(const cufc_launch *launch, const cufc_plan *plan, cufc_workspace *workspace);
void cufc_provide_reduction_space(const cufc_launch *launch, cufc_workspace *workspace);
// The workspace's `flags`.
unsigned *cufc_zeroed_flags(const cufc_launch *launch, cufc_workspace *workspace);
// At least `bytes`, which are zero when they are new.
char *cufc_team_space(const cufc_launch *launch, cufc_workspace *workspace, int64_t bytes);

cufc_overflow *cufc_overflow_record(const cufc_launch *launch);
void cufc_release_overflow_record(int device);
__attribute__((noreturn)) void cufc_stop_for_overflow(const cufc_scratch_array *array,
                                                      int64_t elements, int64_t capacity);

// ---- The device's heap (heap.c, and each back end's mapping) ----

// The heap of the launch's device, which keeps its memory until it is closed after the launch.
cufc_heap *cufc_open_heap(const cufc_launch *launch);
void cufc_close_heap(void);
// Waits for the current device, and gives back all of its heap that is not in use.
void cufc_trim_heap(void);

// These work while a kernel runs, whatever other threads are waiting for. Sizes are multiples of
// 2 MB. Mapping fails unless `spare` more bytes would be left free.
char *cufc_reserve_addresses(int64_t bytes);
bool cufc_map_memory(const cufc_card *card, char *address, int64_t bytes, int64_t spare);
void cufc_unmap_memory(char *address, int64_t bytes);

// ---- Starting (start.c, overlap.c) ----

// Chooses the direction of the launch's grid. Returns whether it may be placed on the card before
// the previous kernel ends.
bool cufc_follow_previous(const cufc_launch *launch, const cufc_code *code);

// Launches with the plan's code and scratch, or without a plan the general kernel.
// `workspace` is needed only for a kernel with scratch.
cudaError_t cufc_start(const cufc_launch *launch, const cufc_plan *plan, cufc_workspace *workspace);

// What cudaLaunchKernelExC does, for a kernel with constant inputs while a graph is recording it
// (replay.c). The kernel's lock is held if there is a plan.
cudaError_t cufc_capture_launch(const cufc_launch *launch, const cufc_plan *plan,
                                const cudaLaunchConfig_t *config);

#endif
