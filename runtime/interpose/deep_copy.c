// Assignment of objects with device components.
//
// gfortran copies an allocatable component with malloc and then memcpy, so its space is known only
// once it has the wrong memory. That host block becomes a placeholder for one in the right space,
// and at the end of the statement each pointer to a placeholder is replaced. Such pointers can only
// be in the assigned object or in blocks allocated since the statement began.
#include "interpose/deep_copy.h"

#include "copy/copy.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

#define uthash_fatal(message) cufc_stop(NULL, "out of host memory")
#include <uthash.h>

typedef struct {
    void *address;
    size_t bytes;
    cufc_space space;
    void *replacement; // of a placeholder
    UT_hash_handle hh;
} fresh_block;

static _Thread_local struct {
    int depth;
    char *site;
    fresh_block *fresh;
} copying;

static fresh_block *find_fresh(const void *address)
{
    fresh_block *found = NULL;
    HASH_FIND_PTR(copying.fresh, &address, found);
    return found;
}

void cufc_deep_copy_begin(const char *site)
{
    if (copying.depth++ == 0)
        copying.site = strdup(site);
}

void cufc_deep_copy_allocated(void *address, size_t bytes)
{
    if (copying.depth == 0 || !address)
        return;
    cufc_deep_copy_freed(address); // libgfortran may have freed it unseen
    fresh_block *added = calloc(1, sizeof *added);
    if (!added)
        cufc_stop(copying.site, "out of host memory");
    added->address = address;
    added->bytes = bytes;
    HASH_ADD_PTR(copying.fresh, address, added);
}

void cufc_deep_copy_freed(const void *address)
{
    fresh_block *freed = find_fresh(address);
    if (!freed)
        return;
    if (freed->replacement)
        cufc_release(freed->replacement);
    HASH_DEL(copying.fresh, freed);
    free(freed);
}

static void copy_bytes(void *to, const void *from, size_t bytes)
{
    cufc_section to_bytes = cufc_section_of_bytes(to, bytes);
    cufc_section from_bytes = cufc_section_of_bytes((void *)from, bytes);
    cufc_copy(copying.site, &to_bytes, &from_bytes);
}

static cufc_space space_of_original(const void **from)
{
    const fresh_block *placeholder = find_fresh(*from);
    if (placeholder && placeholder->space == CUFC_DEVICE)
        *from = placeholder->replacement;
    if (placeholder)
        return placeholder->space;
    cufc_block block;
    if (cufc_may_know(*from) && cufc_find_block(*from, &block) && block.address == *from)
        return block.space;
    return CUFC_HOST;
}

bool cufc_deep_copy_intercept(void *to, const void *from, size_t bytes)
{
    if (copying.depth == 0)
        return false;
    cufc_space space = space_of_original(&from);
    if (space == CUFC_HOST)
        return false;
    fresh_block *copy = find_fresh(to);
    if (copy && !copy->replacement) {
        copy->space = space;
        copy->replacement = cufc_allocate(copying.site, space, copy->bytes);
    }
    // Managed and pinned data go through the placeholder: it may have components of its own.
    copy_bytes(copy && space == CUFC_DEVICE ? copy->replacement : to, from, bytes);
    return true;
}

typedef void word_visitor(void **word);

static void visit_words(char *start, size_t bytes, word_visitor *visit)
{
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *))
        visit((void **)(start + at));
}

static void visit_objects(const cufc_section *objects, word_visitor *visit)
{
    int64_t count = objects->base ? cufc_count(objects) : 0;
    for (int64_t i = 0; i < count; i++) {
        char *object = objects->base;
        int64_t rest = i;
        for (int d = 0; d < objects->rank; rest /= objects->extent[d++])
            object += rest % objects->extent[d] * objects->stride[d];
        visit_words(object, objects->element.bytes, visit);
    }
}

static void replace_placeholder(void **word)
{
    const fresh_block *placeholder = find_fresh(*word);
    if (placeholder && placeholder->replacement)
        *word = placeholder->replacement;
}

static void retire(fresh_block *block)
{
    if (block->replacement && block->space != CUFC_DEVICE)
        memcpy(block->replacement, block->address, block->bytes);
    if (block->replacement)
        free(block->address);
    free(block);
}

void cufc_deep_copy_end(const cufc_section *to)
{
    visit_objects(to, replace_placeholder);
    if (--copying.depth > 0)
        return;
    fresh_block *first = copying.fresh;
    for (fresh_block *each = first; each; each = each->hh.next)
        if (each->space != CUFC_DEVICE)
            visit_words(each->address, each->bytes, replace_placeholder);
    HASH_CLEAR(hh, copying.fresh);
    for (fresh_block *each = first, *next; each; each = next) {
        next = each->hh.next;
        retire(each);
    }
    free(copying.site);
}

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
    visit_words(bytes, cufc_bytes(objects), visit);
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
