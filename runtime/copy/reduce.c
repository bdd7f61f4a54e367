// The Fortran side of reductions over device arrays: operands, empty arrays and locations.
#include "copy/copy.h"
#include "copy/kernels.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/statics.h"
#include "profile/profile.h"

#include <float.h>

static const char *const operation_names[] = {"sum", "product", "dot_product", "maxval or maxloc",
                                              "minval or minloc"};

// Makes an operand readable by a kernel on the current device. Returns a copy to recycle, or null.
static void *bring_to_device(const char *site, cufc_section *operand)
{
    if (cufc_count(operand) == 0)
        return NULL;
    int device = 0;
    cufc_space space = cufc_space_of(site, operand->base, &device);
    if (space == CUFC_MANAGED || (space == CUFC_DEVICE && device == cufc_current_device(site)))
        return NULL;
    void *buffer = cufc_allocate_staging(site, CUFC_DEVICE, cufc_bytes(operand));
    cufc_section copy = cufc_packed_like(operand, operand->element, buffer);
    cufc_copy(site, &copy, operand);
    cufc_check(cudaStreamSynchronize(cufc_default_stream()), site, "the copy");
    *operand = copy;
    return buffer;
}

// The extremum of no elements is the furthest number in the other direction.
static cufc_number extremum_of_nothing(cufc_element element, cufc_operation operation)
{
    bool lowest = operation == CUFC_MAXIMUM;
    if (element.type == CUFC_REAL) {
        double huge = element.bytes == sizeof(float) ? FLT_MAX : DBL_MAX;
        return (cufc_number){.re = lowest ? -huge : huge};
    }
    int64_t huge = INT64_MAX >> (64 - 8 * element.bytes);
    return (cufc_number){.is_integer = true, .integer = lowest ? -huge - 1 : huge};
}

static void store_location(int64_t *location, const cufc_section *array, int64_t position)
{
    for (int d = 0; d < array->rank; d++) {
        location[d] = position < 0 ? 0 : position % array->extent[d] + 1;
        if (position > 0)
            position /= array->extent[d];
    }
}

static cufc_number reduce(const char *site, cufc_operation operation, cufc_section array,
                          const cufc_descriptor *other, cudaStream_t stream, int64_t *position)
{
    cufc_section second = other ? cufc_section_of(other) : (cufc_section){0};
    if (!cufc_conforms(&array, &second))
        cufc_stop(site, "the arguments of %s differ in shape", operation_names[operation]);
    if (!cufc_is_number(array.element))
        cufc_stop(site, "%s of this type or kind is not supported on the device",
                  operation_names[operation]);
    void *copies[] = {bring_to_device(site, &array), other ? bring_to_device(site, &second) : NULL};
    cufc_reduction reduction = {operation, cufc_walk_of(&array, &second), array.element,
                                operation == CUFC_DOT ? 0 : second.element.bytes,
                                cufc_allocate_staging(site, CUFC_PINNED, CUFC_PARTIALS_BYTES)};
    cufc_trace("%s: %s of %lld elements on the device", site, operation_names[operation],
               (long long)reduction.walk.count);
    CUFC_PROFILE_KERNEL(site, operation_names[operation], 0, stream);
    cufc_number value;
    cufc_check(cufc_run_reduction(&reduction, stream, &value, position), site, "the reduction");
    cufc_recycle(reduction.partials);
    cufc_recycle(copies[0]);
    cufc_recycle(copies[1]);
    if (operation >= CUFC_MAXIMUM && *position < 0)
        return extremum_of_nothing(array.element, operation);
    return value;
}

void cufc_reduce_(const char *site, int operation, const cufc_descriptor *x,
                  const cufc_descriptor *other, const cufc_descriptor *given_stream,
                  const cufc_descriptor *shadow, const int *space, const cufc_descriptor *value,
                  int64_t *location, size_t site_length)
{
    site = cufc_site(site, site_length);
    cufc_section array = cufc_static_part(site, x, shadow, space);
    cudaStream_t stream = cufc_reduction_stream();
    if (cufc_present(given_stream))
        stream = cufc_address(given_stream);
    else
        cufc_array_stream(array.base, &stream);
    int64_t position = -1;
    cufc_number result = reduce(site, (cufc_operation)operation, array,
                                cufc_present(other) ? other : NULL, stream, &position);
    if (cufc_present(value))
        cufc_store_number(value->base, array.element, result);
    if (location)
        store_location(location, &array, position);
}
