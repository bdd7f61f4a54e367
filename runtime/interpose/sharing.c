// An object and its copy on the device share their components, which are released with the last.
#include "copy/copy.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

typedef void word_visitor(void **word);

static void hold_component(void **word)
{
    cufc_block block;
    if (cufc_may_know(*word) && cufc_find_block(*word, &block) && block.address == *word)
        cufc_share(*word);
}

static void unhold_component(void **word)
{
    if (cufc_may_know(*word))
        cufc_unshare(*word);
}

// Visits a host copy, since the objects may be in device memory.
static void visit_copies(const char *site, const cufc_section *objects, word_visitor *visit)
{
    char *bytes = cufc_host_buffer(site, cufc_bytes(objects));
    cufc_section copies = cufc_packed_like(objects, objects->element, bytes);
    cufc_copy(site, &copies, objects);
    for (size_t at = 0; at + sizeof(void *) <= cufc_bytes(objects); at += sizeof(void *))
        visit((void **)(bytes + at));
    free(bytes);
}

void cufc_share_components_(const char *site, const cufc_polymorphic *to_objects,
                            const cufc_polymorphic *from_objects, size_t site_length)
{
    site = cufc_site(site, site_length);
    cufc_section to = cufc_section_of_object(to_objects);
    cufc_section from = cufc_section_of_object(from_objects);
    cufc_section each_from = from;
    // A scalar is shared once for each element that it fills.
    if (from.rank < to.rank) {
        each_from = cufc_packed_like(&to, from.element, from.base);
        memset(each_from.stride, 0, sizeof each_from.stride);
    }
    visit_copies(site, &each_from, hold_component);
    visit_copies(site, &to, unhold_component);
    cufc_copy(site, &to, &from);
}

static void visit_sequence(const char *site, const cufc_descriptor *first, int64_t count,
                           word_visitor *visit)
{
    cufc_section objects = cufc_section_of(first);
    objects = cufc_section_of_bytes(objects.base, (size_t)count * objects.element.bytes);
    if (objects.base && count > 0)
        visit_copies(site, &objects, visit);
}

void cufc_expect_sharing_(const char *site, const cufc_descriptor *to, const cufc_descriptor *from,
                          const cufc_descriptor *count, size_t site_length)
{
    site = cufc_site(site, site_length);
    visit_sequence(site, from, cufc_integer(count), hold_component);
    visit_sequence(site, to, cufc_integer(count), unhold_component);
}
