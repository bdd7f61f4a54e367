// Runs the launch plan of a host statement on device arrays. It brings up the operands that the
// device cannot reach, and makes the statement look as finished as a transfer does.
#include "copy/copy.h"
#include "copy/kernels.h"
#include "core/stop.h"
#include "core/streams.h"
#include "interpose/allocator.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

// How generated code lists the arguments that are addresses. A negative position ends the list.
typedef struct {
    int32_t position, rank, element_bytes, flags;
} array_use;

enum { IS_WRITTEN = 1, MUST_EXIST = 2, IS_REALLOCATED = 4 };

// A managed array with this many elements is worth a launch and a wait wherever its pages lie.
enum { MANY_ELEMENTS = 1 << 16 };

typedef struct staged {
    cufc_section original, copy;
    bool is_written;
    struct staged *next;
} staged;

// The statement that this thread is running.
static _Thread_local struct {
    const char *site;
    cufc_space space; // of an allocatable target
    int64_t *new_shape;
    void *new_memory;
} running;

static cufc_section section_of(const cufc_argument *argument, const array_use *use)
{
    cufc_section section = {
        argument->address, {CUFC_DERIVED, (size_t)use->element_bytes}, use->rank, {0}, {0}};
    for (int d = 0; d < use->rank; d++) {
        section.extent[d] = argument->dimensions[d].extent;
        section.stride[d] = argument->dimensions[d].stride * use->element_bytes;
    }
    return section;
}

// Exchanges an argument for a packed copy on the current device.
static staged *stage(const char *site, cufc_argument *argument, const array_use *use, staged *next)
{
    staged *added = cufc_host_buffer(site, sizeof *added);
    *added = (staged){section_of(argument, use), .is_written = use->flags & IS_WRITTEN, next};
    if (use->rank && added->original.extent[use->rank - 1] < 0)
        cufc_stop(site, "an assumed-size array of this statement is not on the current device");
    argument->address =
        cufc_allocate_for_stream(site, cufc_bytes(&added->original), cufc_default_stream());
    added->copy = cufc_packed_like(&added->original, added->original.element, argument->address);
    for (int d = 0; d < use->rank; d++)
        argument->dimensions[d].stride = added->copy.stride[d] / use->element_bytes;
    cufc_copy(site, &added->copy, &added->original);
    return added;
}

void cufc_run_statement_(const char *site, cufc_launcher *plan, cufc_argument *arguments,
                         const array_use *uses, int space, int is_copy, int64_t *new_shape,
                         size_t site_length)
{
    site = cufc_site(site, site_length);
    cufc_config config;
    for (int axis = 0; axis < 3; axis++)
        config.grid[axis] = config.block[axis] = CUFC_STAR;
    config.shared_bytes = 0;
    cudaStream_t stream = config.stream = cufc_default_stream();
    // The next use of its data may be in any stream, in MPI, or on the host.
    bool waits = stream ? !is_copy : cufc_has_unordered_streams() || (!is_copy && cufc_has_mpi());
    const int current = cufc_current_device(site);
    staged *copies = NULL;
    bool is_shared = space == CUFC_MANAGED;
    cufc_gpu_in_use = true;
    for (const array_use *use = uses; use->position >= 0; use++) {
        cufc_argument *argument = &arguments[use->position];
        if (!argument->address && use->flags & MUST_EXIST)
            cufc_stop(site, "an array of this statement is not allocated or associated");
        if (!argument->address)
            continue;
        int device = 0;
        cudaStream_t own = NULL;
        const cufc_space found = cufc_space_of(site, argument->address, &device);
        if (cufc_array_stream(argument->address, &own) && own != stream) {
            cufc_check(cudaStreamSynchronize(own), site, "earlier work");
            waits = true;
        }
        if (found != CUFC_MANAGED && (found != CUFC_DEVICE || device != current))
            copies = stage(site, argument, use, copies);
        is_shared |= found == CUFC_MANAGED;
    }
    running.site = site;
    running.space = (cufc_space)space;
    running.new_shape = new_shape;
    new_shape[0] = -1;
    plan(&config, arguments);
    if ((waits || is_shared) && !cufc_is_being_captured(stream))
        cufc_wait_for_region(site, "the statement", stream, is_shared);
    while (copies) {
        staged *done = copies;
        if (done->is_written)
            cufc_copy(site, &done->original, &done->copy);
        cufc_release_after_stream(done->copy.base, stream);
        copies = done->next;
        free(done);
    }
}

// ---- What a plan asks ----

void *cufc_reallocated(void *memory, size_t element_bytes, int rank, const long long *given)
{
    const long long(*extents)[2] = (const void *)given;
    bool fits = memory;
    size_t bytes = element_bytes;
    for (int d = 0; d < rank; d++) {
        fits &= extents[d][0] == extents[d][1];
        bytes *= (size_t)extents[d][1];
    }
    if (fits)
        return memory;
    for (int d = 0; d < rank; d++)
        running.new_shape[d] = extents[d][1];
    return running.new_memory = cufc_allocate(running.site, running.space, bytes);
}

// The next allocation of this thread yields the memory that its last statement filled.
void cufc_begin_adoption_(void)
{
    cufc_supply_next(running.new_memory);
}

void cufc_copy_result_(const cufc_descriptor *array)
{
    const cufc_section to = cufc_section_of(array);
    const cufc_section from = cufc_packed_like(&to, to.element, running.new_memory);
    cufc_copy(running.site, &to, &from);
    cufc_release(from.base);
}

long long cufc_fitted(int rank, const long long *given)
{
    const long long(*extents)[2] = (const void *)given;
    bool is_alike = true;
    for (int d = 0; d < rank; d++)
        is_alike &= extents[d][0] == extents[d][1];
    if (is_alike)
        return extents[rank - 1][0];
    cufc_section to = {.rank = rank}, from = {.rank = rank};
    for (int d = 0; d < rank; d++) {
        to.extent[d] = extents[d][0];
        from.extent[d] = extents[d][1];
    }
    if (cufc_count(&to) == 0 && cufc_count(&from) == 0)
        return 0;
    cufc_fit_to_shorter(running.site, &to, &from);
    cufc_check_shapes(running.site, &to, &from);
    return to.extent[rank - 1];
}

long long cufc_select(const void *flags, void *words, void *starts, long long count, bool counts)
{
    const char *site = running.site;
    int64_t *total = counts ? cufc_allocate_staging(site, CUFC_PINNED, sizeof *total) : NULL;
    cufc_check(cufc_launch_selection((cufc_selection){flags, count, words, starts, total},
                                     cufc_default_stream()),
               site, "the statement");
    if (!total)
        return 0;
    cufc_check(cudaStreamSynchronize(cufc_default_stream()), site, "the statement");
    const long long selected = *total;
    cufc_recycle(total);
    return selected;
}

// ---- What host code asks ----

// A small part of a large array is more likely to be one of many that the host works through.
int cufc_suits_device_(int64_t count, const cufc_descriptor *whole)
{
    const cufc_section all = cufc_section_of(whole);
    cufc_block block;
    return (count >= MANY_ELEMENTS || 2 * count >= cufc_count(&all)) &&
           cufc_find_block(all.base, &block) && block.space == CUFC_MANAGED;
}

int cufc_holds_copies_(void)
{
    return cufc_is_holding() && cufc_has_one_device_and_stream();
}
