// Host copies of device arrays for a where or forall construct. Arrays that lie in one allocation
// are copied into one mirror of it, so two names for the same data still mean the same data.
#include "copy/copy.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <utlist.h>

// Only the pages of the elements that are copied take memory.
typedef struct mirror {
    char *device, *host;
    size_t bytes;
    int users;
    struct mirror *next;
} mirror;

static _Thread_local mirror *mirrors;

// Memory from another allocator is mirrored only as far as the section reaches.
static mirror *mirror_of(const char *site, const cufc_section *section)
{
    cufc_block block;
    if (!cufc_find_block(section->base, &block)) {
        block = (cufc_block){.address = section->base, .bytes = section->element.bytes};
        for (int d = 0; d < section->rank; d++) {
            int64_t reach = section->extent[d] ? (section->extent[d] - 1) * section->stride[d] : 0;
            block.address += reach < 0 ? reach : 0;
            block.bytes += (size_t)llabs(reach);
        }
    }
    mirror *found = mirrors;
    while (found && (block.address < found->device ||
                     block.address + block.bytes > found->device + found->bytes))
        found = found->next;
    if (!found) {
        found = cufc_host_buffer(site, sizeof *found);
        *found =
            (mirror){block.address, cufc_host_buffer(site, block.bytes + 1), .bytes = block.bytes};
        LL_PREPEND(mirrors, found);
    }
    found->users++;
    return found;
}

// The box's one component is a pointer of the array's type and rank.
void cufc_begin_mirror_(const char *site, const cufc_descriptor *box, const cufc_descriptor *array,
                        const int64_t *lower, size_t site_length)
{
    cufc_descriptor *pointer = box->base;
    pointer->base = NULL;
    if (!cufc_present(array))
        return;
    site = cufc_site(site, site_length);
    cufc_section far = cufc_section_of(array), near = far;
    const mirror *shared = mirror_of(site, &far);
    pointer->base = near.base = shared->host + (far.base - shared->device);
    cufc_copy(site, &near, &far);
    if (far.rank == 0)
        return;
    pointer->element_bytes = array->element_bytes;
    pointer->span = (long)array->element_bytes;
    pointer->offset = pointer->version = pointer->attribute = 0;
    pointer->rank = array->rank;
    pointer->type = array->type;
    for (int d = 0; d < far.rank; d++) {
        long first = lower ? lower[d] : 1,
             stride = pointer->span ? far.stride[d] / pointer->span : 0;
        pointer->dimensions[d].stride = stride;
        pointer->dimensions[d].lower = first;
        pointer->dimensions[d].upper = first + far.extent[d] - 1;
        pointer->offset -= first * stride;
    }
}

void cufc_end_mirror_(const cufc_descriptor *box)
{
    const char *host = *(char **)box->base;
    mirror *found = host ? mirrors : NULL;
    while (found && (host < found->host || host > found->host + found->bytes))
        found = found->next;
    if (found && --found->users == 0) {
        LL_DELETE(mirrors, found);
        free(found->host);
        free(found);
    }
}
