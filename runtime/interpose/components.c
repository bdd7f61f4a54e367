// Walks an object by the layout that the translator gives, for what the allocator cannot see:
// components that gfortran fills from the host or not at all, or leaves shared with their source.
#include "copy/copy.h"
#include "core/stop.h"
#include "interpose/allocator.h"
#include "interpose/deep_copy.h"
#include "interpose/layout.h"

#include <malloc.h>
#include <stdlib.h>

// What follows the address or the descriptor of a polymorphic component.
typedef struct {
    const struct {
        int hash;
        size_t bytes;
        const void *parent, *initial;
        void (*copy)(const void *from, void *to, size_t from_length, size_t to_length);
    } * dynamic_type;
    size_t length; // only of class(*)
} class_tail;

typedef struct {
    const char *site;
    const int64_t *layout;
    bool is_copy;
} walk;

int cufc_is_on_heap_(void *address)
{
    int device = 0;
    return address && cufc_space_of(NULL, address, &device) == CUFC_HOST;
}

void *cufc_relocate(const char *site, void *address, cufc_space space)
{
    if (space == CUFC_HOST || !cufc_is_on_heap_(address))
        return address;
    size_t bytes = malloc_usable_size(address);
    void *moved = cufc_allocate(site, space, bytes);
    cufc_copy_bytes(site, moved, address, bytes);
    cufc_free(address);
    return moved;
}

static void *duplicate(const char *site, void *original)
{
    cufc_block block;
    if (!cufc_find_block(original, &block)) {
        size_t bytes = malloc_usable_size(original);
        return cufc_memcpy(cufc_malloc(bytes), original, bytes);
    }
    void *copy = cufc_allocate(site, block.space, block.bytes);
    cufc_copy_bytes(site, copy, original, block.bytes);
    return copy;
}

static void duplicate_polymorphic(cufc_descriptor *slot, const cufc_layout_part *part,
                                  int64_t count)
{
    const class_tail *tail =
        part->shape ? (void *)&slot->dimensions[part->shape] : (void *)(&slot->base + 1);
    size_t length = part->form == CUFC_FORM_UNLIMITED ? tail->length : 0;
    size_t bytes = tail->dynamic_type->bytes * (length ? length : 1);
    const char *original = slot->base;
    cufc_begin_copy_(0);
    slot->base = cufc_malloc((size_t)count * bytes + 1);
    for (size_t at = 0; at < (size_t)count * bytes; at += bytes)
        tail->dynamic_type->copy(original + at, (char *)slot->base + at, length, length);
    cufc_end_copy_at_(NULL, 0);
}

static void follow(const walk *given, int64_t start, char *object)
{
    const cufc_layout_type *type = (const cufc_layout_type *)&given->layout[start];
    for (const cufc_layout_part *part = type->parts; part < type->parts + type->count; part++) {
        char *elements = object + part->offset;
        int64_t count = part->shape;
        if (part->form != CUFC_FORM_STORED) {
            cufc_descriptor *slot = (cufc_descriptor *)elements; // only its base, for a scalar
            if (!slot->base)
                continue;
            count = 1;
            for (int d = 0; d < part->shape; d++)
                count *= cufc_extent(slot, d);
            bool is_shared = given->is_copy && !cufc_copy_is_fresh(slot->base);
            if (is_shared && part->form >= CUFC_FORM_CLASS)
                duplicate_polymorphic(slot, part, count);
            else if (is_shared)
                slot->base = duplicate(given->site, slot->base);
            elements = slot->base = cufc_relocate(given->site, slot->base, (cufc_space)part->space);
        }
        for (int64_t i = 0; part->type >= 0 && i < count; i++)
            follow(given, part->type, elements + i * given->layout[part->type]);
    }
}

void cufc_follow_layout(const char *site, char *object, size_t bytes, const int64_t *layout,
                        bool is_copy)
{
    if (bytes < (size_t)layout[0])
        cufc_stop(site,
                  "this object cannot be copied, since a compiler flag has changed its layout");
    follow(&(walk){site, layout, is_copy}, 0, object);
}
