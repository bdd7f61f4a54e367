// Fills in a launch's configuration and arguments from Fortran's descriptors.
#include "launch/arguments.h"

#include "core/stop.h"
#include "core/streams.h"
#include "memory/memory.h"
#include "memory/statics.h"

#include <cufc/kernel.h>

#include <string.h>

// A size that 32 bits cannot hold becomes 0, which no launch accepts.
static int32_t axis_size(int64_t size)
{
    return size >= CUFC_STAR && size <= INT32_MAX ? (int32_t)size : 0;
}

static inline void read_axes(int32_t axes[3], const cufc_descriptor *given)
{
    if (given->element_bytes == 3 * sizeof *axes) { // a dim3
        memcpy(axes, given->base, 3 * sizeof *axes);
    } else if (given->rank == 0) {
        axes[0] = axis_size(cufc_integer_at(given, 0));
        axes[1] = axes[2] = axes[0] == CUFC_STAR ? CUFC_STAR : 1;
    } else {
        for (int axis = 0; axis < 3; axis++)
            axes[axis] = axis < cufc_extent(given, 0) ? axis_size(cufc_integer_at(given, axis)) : 1;
    }
}

void cufc_configure(cufc_config *config, const cufc_descriptor *grid, const cufc_descriptor *block,
                    const cufc_descriptor *bounds, const cufc_descriptor *shared_bytes,
                    const cufc_descriptor *stream)
{
    read_axes(config->grid, grid);
    read_axes(config->block, block);
    config->shared_bytes = cufc_present(shared_bytes) ? cufc_integer_at(shared_bytes, 0) : 0;
    config->stream = cufc_stream_or_default(stream);
    // Generated code lists the bounds in an array constructor, which is contiguous.
    int64_t depth = bounds ? cufc_extent(bounds, 0) / 3 : 0;
    for (int level = 0; level < depth; level++) {
        const int64_t *three = (const int64_t *)bounds->base + 3 * (ptrdiff_t)level;
        config->loops[level] = (cufc_loop_bounds){three[0], three[1], three[2]};
    }
    atomic_store_explicit(&cufc_gpu_in_use, true, memory_order_relaxed);
}

static void describe(cufc_argument *argument, const cufc_section *data,
                     const cufc_descriptor *lower)
{
    int64_t bytes = data->element.bytes ? (int64_t)data->element.bytes : 1;
    for (int d = 0; d < data->rank; d++) {
        cufc_dimension *dimension = &argument->dimensions[d];
        dimension->lower = data->base && cufc_present(lower) ? cufc_integer_at(lower, d) : 1;
        dimension->extent = data->extent[d];
        dimension->stride = data->stride[d] / bytes;
        // An undefined pointer, which the kernel will not use, may have any strides.
        if (data->extent[d] > 1 && data->stride[d] % bytes != 0 &&
            cufc_space_of(NULL, data->base, &(int){0}) != CUFC_HOST)
            cufc_stop(NULL, "a kernel cannot take an array of components whose distance is not a "
                            "multiple of their size");
    }
}

static __attribute__((noinline)) void *
pass_section(cufc_argument *argument, const cufc_descriptor *data, const cufc_descriptor *lower)
{
    if (!cufc_present(data)) {
        memset(argument->dimensions, 0, sizeof argument->dimensions);
        return NULL;
    }
    cufc_section section = cufc_section_of(data);
    describe(argument, &section, lower);
    return section.base;
}

// Returns the first element. The descriptor of plain numbers already has what a kernel needs.
static inline void *pass(cufc_argument *argument, const cufc_descriptor *data,
                         const cufc_descriptor *lower)
{
    argument->address = argument->value = NULL;
    // gfortran 11 leaves even the rank of an undefined pointer as it finds it.
    if (cufc_present(data) && cufc_present(lower) && (uint8_t)data->rank > cufc_extent(lower, 0))
        data = NULL;
    if (!cufc_present(data) || data->type > CUFC_COMPLEX ||
        (data->rank && data->span > (ptrdiff_t)data->element_bytes))
        return pass_section(argument, data, lower);
    for (int d = 0; d < data->rank; d++)
        argument->dimensions[d] =
            (cufc_dimension){cufc_present(lower) ? cufc_integer_at(lower, d) : 1,
                             cufc_extent(data, d), data->dimensions[d].stride};
    return data->base;
}

void cufc_pass_(cufc_argument *argument, const cufc_descriptor *data, const cufc_descriptor *lower)
{
    argument->address = pass(argument, data, lower);
}

void cufc_pass_assumed_size_(cufc_argument *argument, const cufc_descriptor *data,
                             const cufc_descriptor *lower)
{
    argument->address = pass(argument, data, lower);
    if (argument->address && data->rank > 0)
        argument->dimensions[data->rank - 1].extent = -1;
}

void cufc_pass_value_(cufc_argument *argument, const cufc_descriptor *variable,
                      const cufc_descriptor *lower)
{
    argument->value = pass(argument, variable, lower);
}

void cufc_pass_static_(const char *site, cufc_argument *argument, const cufc_descriptor *shadow,
                       int space, const cufc_descriptor *lower, size_t site_length)
{
    cufc_section whole = cufc_section_of(shadow);
    describe(argument, &whole, lower);
    argument->address = cufc_static_storage(cufc_site(site, site_length), &whole, (cufc_space)space,
                                            &argument->value);
}

void *cufc_saved_storage(char *image, size_t bytes)
{
    cufc_section whole = cufc_section_of_bytes(image, bytes);
    return cufc_static_storage(NULL, &whole, CUFC_DEVICE, NULL);
}
