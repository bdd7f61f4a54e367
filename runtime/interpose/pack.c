// Packs strided device data for dummies that need it contiguous. gfortran's own calls for this
// are renamed to come here, and host data is passed on to libgfortran.
#include "copy/copy.h"
#include "copy/transfer.h"
#include "core/stop.h"
#include "interpose/allocator.h"
#include "memory/memory.h"

#include <string.h>

void *_gfortran_internal_pack(const cufc_descriptor *actual);
void _gfortran_internal_unpack(const cufc_descriptor *actual, const void *packed);

// Host code may be the callee, so managed data stays managed.
static cufc_space packing_space(const cufc_section *actual)
{
    int device = 0;
    cufc_space space = cufc_gpu_in_use ? cufc_space_of(NULL, actual->base, &device) : CUFC_HOST;
    return space == CUFC_PINNED ? CUFC_HOST : space;
}

// The callee may use any stream, so both directions wait for the whole device.
static void copy_and_wait(const char *site, const cufc_section *to, const cufc_section *from)
{
    cufc_check(cudaDeviceSynchronize(), site, "packing an argument");
    cufc_copy(site, to, from);
    cufc_check(cudaStreamSynchronize(cufc_default_stream()), site, "packing an argument");
}

static void *pack(const char *site, const cufc_section *actual, cufc_space space)
{
    size_t bytes = cufc_bytes(actual);
    void *buffer =
        space == CUFC_HOST ? cufc_host_buffer(site, bytes) : cufc_allocate(site, space, bytes);
    cufc_section packed = cufc_packed_like(actual, actual->element, buffer);
    if (space != CUFC_HOST)
        cufc_set_origin(buffer, actual);
    (space == CUFC_HOST ? cufc_copy_in_host : copy_and_wait)(site, &packed, actual);
    return buffer;
}

static void unpack(const char *site, const cufc_section *actual, void *buffer)
{
    cufc_section packed = cufc_packed_like(actual, actual->element, buffer);
    copy_and_wait(site, actual, &packed);
}

// libgfortran ignores the span too: gfortran packs components by itself.
static cufc_section strided_section(const cufc_descriptor *actual)
{
    cufc_section section = cufc_section_of(actual);
    for (int d = 0; d < section.rank; d++)
        section.stride[d] = actual->dimensions[d].stride * (int64_t)actual->element_bytes;
    return section;
}

void *cufc_internal_pack(const cufc_descriptor *actual)
{
    if (!cufc_gpu_in_use || !actual->base)
        return _gfortran_internal_pack(actual);
    cufc_section section = strided_section(actual);
    if (cufc_is_contiguous(&section))
        return actual->base;
    cufc_space space = packing_space(&section);
    return space == CUFC_HOST ? _gfortran_internal_pack(actual) : pack(NULL, &section, space);
}

void cufc_internal_unpack(const cufc_descriptor *actual, void *packed)
{
    cufc_block block;
    if (!cufc_may_know(packed) || !cufc_find_block(packed, &block)) {
        _gfortran_internal_unpack(actual, packed);
        return;
    }
    cufc_section section = strided_section(actual);
    unpack(NULL, &section, packed);
}

void cufc_begin_packed_(const char *site, const cufc_descriptor *actual, void *origin,
                        void **packed, size_t site_length)
{
    const cufc_section section = cufc_present(actual) ? cufc_section_of(actual) : (cufc_section){0};
    memcpy(origin, &section, sizeof section);
    *packed = section.base;
    if (section.base && !cufc_is_contiguous(&section))
        *packed = pack(cufc_site(site, site_length), &section, packing_space(&section));
}

void cufc_end_packed_(const char *site, const void *origin, void *packed, int copy_out,
                      size_t site_length)
{
    cufc_section section;
    memcpy(&section, origin, sizeof section);
    if (packed == section.base)
        return;
    site = cufc_site(site, site_length);
    cufc_section copy = cufc_packed_like(&section, section.element, packed);
    if (copy_out && packing_space(&section) == CUFC_HOST)
        cufc_copy_in_host(site, &section, &copy);
    else if (copy_out)
        unpack(site, &section, packed);
    cufc_free(packed);
}
