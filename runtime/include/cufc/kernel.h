// What a generated launcher tells the runtime about its kernel and about one launch of it.
#ifndef CUFC_KERNEL_H
#define CUFC_KERNEL_H

#include "cufc/heap.h"
#include "cufc/launch.h"
#include "cufc/plan.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// A generated file, for the run-time compiler.
typedef struct {
    const char *text;
    const char *const *flags; // ends with a null
    int scratch_count, key_count;
    size_t index_bytes; // in the general kernels
} cufc_source;

typedef enum {
    CUFC_ARRAY_ADJACENT = 1,     // its elements may not be interleaved with other threads'
    CUFC_ARRAY_UNROLLABLE = 2,   // known sizes and unrolled loops make every subscript constant
    CUFC_ARRAY_RECURSIVE = 4,    // several instances may be live, stacked in the reserve
    CUFC_ARRAY_ALWAYS = 8,       // every thread declares it
    CUFC_ARRAY_COMPILED_IN = 16, // a local array of `max_elements` in the general kernel too
    CUFC_ARRAY_BUSY = 32,        // an inner loop works over it many times
    CUFC_ARRAY_UNFORESEEN = 64,  // even the general kernel can spill it to the heap
    CUFC_ARRAY_SPLITTABLE = 128, // its first elements may lie in another memory than the rest
    CUFC_ARRAY_TEAM_SHARE = 256, // one lane's part of an array that its team shares
} cufc_array_trait;

typedef struct {
    const char *name, *site;
    int number; // within the source
    int64_t element_bytes;
    int64_t max_elements; // 0 for no bound
    cufc_placement placement;
    unsigned traits;
    const int *enclosing; // positions, all earlier, of the arrays live around it; ends with -1
} cufc_scratch_array;

typedef enum {
    CUFC_KERNEL_COOPERATIVE = 1,
    CUFC_KERNEL_SYNCHRONISES = 2, // the threads of a block wait for one another
    CUFC_KERNEL_RECURSES = 4,
    CUFC_KERNEL_EXPLICIT_GRID = 8,      // a directive loop that strides over the grid it is given
    CUFC_KERNEL_BOUNDED = 16,           // the user gave launch_bounds
    CUFC_KERNEL_CALLS_OUT = 32,         // to procedures of other files
    CUFC_KERNEL_USES_HEAP = 64,         // whatever the sizes of its scratch
    CUFC_KERNEL_TAKES_TURNS = 128,      // it starts by waiting for the kernel before it
    CUFC_KERNEL_ALLOWS_LANES = 1 << 16, // several threads may share each item
    CUFC_KERNEL_FORCES_LANES = 1 << 17, // and for a test they must
    CUFC_KERNEL_MAY_REGROUP = 1 << 18,  // its threads may be dealt into other blocks
} cufc_kernel_trait;

// A value that extents or trips depend on, for which the kernel may be compiled.
typedef struct {
    int number;       // within the source
    uint64_t indexes; // bit (number % 63) of each array whose subscripts depend on it
    uint64_t loops;   // a bit for each inner loop that it bounds
    int only_bounds_loops;
} cufc_key;

typedef struct cufc_kernel {
    const char *name, *site;
    const void *entry;
    const void *wide_entry;    // with 64-bit offsets, where they are compiled ahead of time
    const cufc_source *source; // null where the kernel cannot be compiled again
    const char *source_name;   // its C++ name
    int number;                // within the source
    unsigned traits;
    int64_t stack_bytes; // that the variables of its procedures take, if it recurses
    int cluster[3];
    int depth, work, reduction_count; // of a directive loop, whose reductions count in cells
    const cufc_scratch_array *arrays;
    int array_count;
    const cufc_key *keys;
    int key_count;
    struct cufc_kernel_state *state; // the runtime's
} cufc_kernel;

// What the launcher could work out about one array before the launch.
typedef struct {
    int64_t fewest, most; // elements; `most` is INT64_MAX where nothing bounds them
    double unrolled_size; // operations in its loops, were they unrolled
    double accesses;      // to its elements, by one thread
    bool may_be_vast;     // it may have 2^31 elements
} cufc_scratch_need;

// Which lanes do some work, where several share an item.
typedef enum { CUFC_BY_EACH_LANE, CUFC_BY_FIRST_LANE, CUFC_DIVIDED, CUFC_DOERS } cufc_doer;

// What one item does, as far as the launcher can count.
typedef struct {
    double operations[CUFC_DOERS], accesses[CUFC_DOERS]; // the latter to scratch
    double bytes;                                        // of other memory
    double waits[CUFC_DOERS];                            // for loads that cannot start early
    double reused; // the accesses that the trips of a strip have in common
    double barriers;
    double span;            // the divided operations that are left with a lane for every trip
    double heaviest, width; // the most operations in one part of a divided loop, and its most trips
} cufc_work;

// The host variable that receives a reduction; zeros where the target is on the device.
typedef struct {
    void *address;
    size_t bytes;
} cufc_target;

// Constant data that a launch takes by value, which a graph must keep up to date.
typedef struct {
    char *value; // among the kernel's arguments
    const void *storage;
    size_t bytes;
    bool is_surveyed, sizes_scratch;
} cufc_constant_input;

// The value of a key that differs between threads.
#define CUFC_KEY_VARIES INT64_MIN

typedef struct {
    const cufc_config *config;
    void **parameters;
    bool wide_index;
    cufc_scratch_need *needs; // one for each array
    int64_t *keys;
    cufc_work *work;
    // These lie among the kernel's arguments, and are filled in by the runtime.
    cufc_scratch_frame *frame;
    cufc_scratch_place *places;
    cufc_heap **heap;
    cufc_loop_plan *loop;
    cufc_axis *axes;
    unsigned *backwards;                // null if the order of its blocks may show
    const struct cufc_mapping *mapping; // null where a thread simply runs iterations
    const cufc_target *targets;         // one for each cell
    const cufc_constant_input *constants;
    int constant_count;
    size_t parameter_bytes; // if there are any of those
} cufc_launch_request;

// Prints under CUFC_TRACE what the compiler made of a kernel's arrays. NULL ends the lines.
bool cufc_trace_removals(const char *const *lines);
// A chevron launch, whose error is left for cudaGetLastError.
void cufc_launch_kernel(cufc_kernel *kernel, const cufc_launch_request *request);
// A directive loop, whose error stops the program.
void cufc_launch_loop(cufc_kernel *kernel, const cufc_launch_request *request);

// For launch plans. A copy waits for the stream's earlier work; `code` may be null.
void *cufc_region_allocate(const char *site, long long bytes, void *stream);
void cufc_region_release(void *memory, void *stream);
void cufc_region_copy(const cufc_config *config, const char *site, void *to, const void *from,
                      size_t bytes);
__attribute__((noreturn)) void cufc_region_stop(const char *site, const char *message,
                                                const long long *code);

// Reads an integer from the device, once the stream's earlier work is done. False if a graph is
// recording the launch.
bool cufc_peek(const cufc_config *config, const void *address, size_t bytes, int64_t *value);
// The storage of a saved local on the current device, which starts as a copy of `image`.
void *cufc_saved_storage(char *image, size_t bytes);
// The device's copy of a declared common block.
void *cufc_common_storage(const char *name, const void *start, size_t bytes);
// The bytes from a device address to the end of its allocation; for null, the largest allocation.
int64_t cufc_reach(const void *address);
// False if either is null.
bool cufc_may_share_allocation(const void *one, const void *other);

// Under CUFC_GUARD on the CPU back end, stops unless a kernel could read `address` on a GPU.
void cufc_check_device_address(const void *address, const char *name, const cufc_kernel *kernel);

// cudaFuncSetAttribute for every version of a kernel. With this, which is none of CUDA's
// attributes, it is cudaFuncSetCacheConfig.
enum { CUFC_CACHE_PREFERENCE = 0 };
cudaError_t cufc_kernel_set_attribute(cufc_kernel *kernel, int attribute, int value);

// Frees the pool and work space of a stream that is about to be destroyed.
void cufc_release_stream(void *stream);

// Stops the program if a launch has failed because a scratch array passed its bound.
void cufc_report_overflow(void);
// On the CPU back end, acts at once on what a kernel has left in the heap's mailbox.
void cufc_serve_heap(cufc_heap *asking);
// Tells of a recursion that kernels of other files may enter; see `stack_bytes`.
void cufc_note_linked_recursion(int64_t stack_bytes);

// The inputs of a procedure that kernels of other files may call.
typedef struct cufc_linked_data {
    void (*gather)(void *inputs);
    void *symbol;        // the device variable that the procedure reads them from
    void *wanted, *sent; // room for them on the host
    size_t bytes;
    uint64_t devices; // a bit for each that has what was sent
    struct cufc_linked_data *next;
} cufc_linked_data;

// Between these, each launch that calls other files brings the device variable up to date.
void cufc_link_data(cufc_linked_data *data);
void cufc_unlink_data(cufc_linked_data *data);

#ifdef __cplusplus
}
#endif

#endif
