// gfortran copies an allocatable component with malloc and then memcpy, so its space is known only
// once it has the wrong memory. That host block becomes a placeholder for one in the right space,
// and when the copy ends each pointer to a placeholder is replaced. Such pointers can only be in
// the new object or in fresh blocks: those allocated since the copy began.
//
// A statement's copy is the affair of one thread. OpenMP makes its copies in any thread, and a
// task's may be used by another, so those are followed in a table that all share.
#include "interpose/deep_copy.h"

#include "copy/copy.h"
#include "core/stop.h"
#include "interpose/allocator.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define uthash_fatal(message) cufc_stop(NULL, "out of host memory")
#include <uthash.h>

typedef struct {
    void *address;
    size_t bytes;
    int depth;         // of the copy that it belongs to
    cufc_space space;  // CUFC_HOST unless it is a placeholder
    void *replacement; // a device placeholder has one from the start; others hold their data
    bool is_replaced;
    unsigned search; // the last that met it
    UT_hash_handle hh;
} fresh_block;

typedef struct {
    fresh_block *blocks; // oldest first
    int placeholders;    // not yet replaced
    unsigned search;
} fresh_table;

// As in cufc_host.
enum { COPY_ANY, COPY_CUDA, COPY_MANAGED };

// Most polymorphic copies have a few blocks and no CUDA data, and so never need a table.
enum { MOST_LISTED = 16 };

static _Thread_local struct {
    struct {
        void *address;
        size_t bytes;
    } listed[MOST_LISTED]; // fresh blocks of the outermost copy that are not yet in its table
    int listed_count;
    int depth, managed_depth; // the latter is that of the outermost COPY_MANAGED, or 0
    bool is_followed;
    fresh_table fresh;
} own;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static fresh_table shared;
static int open_constructs;
static atomic_bool is_sharing; // constructs are open, or tasks have placeholders

// gfortran copies a scalar without memcpy, so only the size of its new block gives it away.
enum { MOST_SCALAR_SIZES = 256 };
static _Atomic size_t scalar_sizes[MOST_SCALAR_SIZES];

static fresh_block *find(const fresh_table *table, const void *address)
{
    fresh_block *found = NULL;
    HASH_FIND_PTR(table->blocks, &address, found);
    return found;
}

static void forget(fresh_table *table, fresh_block *block)
{
    if (!block)
        return;
    if (block->space != CUFC_HOST && !block->is_replaced) {
        table->placeholders--;
        if (block->replacement)
            cufc_release(block->replacement);
    }
    HASH_DEL(table->blocks, block);
    free(block);
}

static void forget_all(fresh_table *table)
{
    while (table->blocks)
        forget(table, table->blocks); // NOLINT(clang-analyzer-unix.Malloc): the head moves on
}

static fresh_block *add(fresh_table *table, void *address, size_t bytes)
{
    forget(table, find(table, address)); // libgfortran may have freed it unseen
    fresh_block *added = cufc_host_buffer(NULL, sizeof *added);
    *added = (fresh_block){.address = address, .bytes = bytes, .depth = own.depth};
    HASH_ADD_PTR(table->blocks, address, added);
    return added;
}

static fresh_table *own_table(void)
{
    for (int i = 0; i < own.listed_count; i++)
        add(&own.fresh, own.listed[i].address, own.listed[i].bytes)->depth = 1;
    own.listed_count = 0;
    return &own.fresh;
}

// The table that this thread's allocations go to, or NULL. leave() must follow.
static fresh_table *enter(void)
{
    if (own.is_followed)
        return own_table();
    if (!is_sharing)
        return NULL;
    pthread_mutex_lock(&lock);
    return &shared;
}

static void leave(const fresh_table *table)
{
    if (table != &shared)
        return;
    if (is_sharing && open_constructs == 0 && shared.placeholders == 0) {
        forget_all(&shared);
        is_sharing = false;
        cufc_allocator_watchers--;
    }
    pthread_mutex_unlock(&lock);
}

// ---- What the allocator sees ----

void cufc_copy_expect_cuda(void)
{
    if (own.depth == 0 || own.is_followed)
        return;
    own.is_followed = true;
    cufc_allocator_watchers++;
}

void cufc_copy_expect_scalar(size_t bytes)
{
    for (int i = 0; i < MOST_SCALAR_SIZES; i++) {
        size_t found = 0;
        if (atomic_compare_exchange_strong(&scalar_sizes[i], &found, bytes) || found == bytes)
            return;
    }
    cufc_stop(NULL, "scalar device components have more than %d sizes", MOST_SCALAR_SIZES);
}

void *cufc_copy_allocate_managed(size_t bytes)
{
    bool is_managed = own.managed_depth > 0;
    for (int i = 0; (own.is_followed || is_sharing) && i < MOST_SCALAR_SIZES && scalar_sizes[i];
         i++)
        is_managed |= scalar_sizes[i] == bytes;
    return is_managed ? cufc_allocate(NULL, CUFC_MANAGED, bytes) : NULL;
}

void cufc_copy_allocated(void *address, size_t bytes)
{
    if (address && own.is_followed && own.depth == 1 && !own.fresh.blocks &&
        own.listed_count < MOST_LISTED) {
        own.listed[own.listed_count].address = address;
        own.listed[own.listed_count++].bytes = bytes;
        return;
    }
    fresh_table *table = enter();
    if (table && address)
        add(table, address, bytes);
    leave(table);
}

void cufc_copy_freed(const void *address)
{
    for (int i = own.listed_count - 1; i >= 0; i--)
        if (own.listed[i].address == address)
            own.listed[i] = own.listed[--own.listed_count];
    forget(&own.fresh, find(&own.fresh, address));
    if (!is_sharing)
        return;
    pthread_mutex_lock(&lock);
    forget(&shared, find(&shared, address));
    leave(&shared);
}

bool cufc_copy_is_fresh(const void *address)
{
    return find(own_table(), address);
}

static cufc_space space_of_block(const void *address)
{
    cufc_block block;
    return cufc_may_know(address) && cufc_find_block(address, &block) && block.address == address
               ? block.space
               : CUFC_HOST;
}

bool cufc_copy_intercept(void *to, const void *from, size_t bytes)
{
    if (!own.fresh.blocks && !is_sharing && !cufc_may_know(from))
        return false;
    fresh_table *table = enter();
    const fresh_block *original = table ? find(table, from) : NULL;
    if (original && original->replacement)
        from = original->replacement;
    cufc_space space =
        original && original->space != CUFC_HOST ? original->space : space_of_block(from);
    fresh_block *copy = table && space != CUFC_HOST ? find(table, to) : NULL;
    if (copy && copy->space == CUFC_HOST && copy->bytes >= bytes && space != space_of_block(to)) {
        copy->space = space;
        table->placeholders++;
        // Managed and pinned data go through the placeholder: it may have components of its own.
        if (space == CUFC_DEVICE)
            copy->replacement = cufc_allocate(NULL, space, copy->bytes);
    }
    if (copy && copy->replacement)
        to = copy->replacement;
    leave(table);
    if (space == CUFC_HOST || (!table && space != CUFC_DEVICE))
        return false;
    if (!table)
        cufc_stop(NULL,
                  "host code is copying device memory. If it is a component of a polymorphic "
                  "object, assign that object to a variable first, in a file that cufc compiles");
    cufc_copy_bytes(NULL, to, from, bytes);
    return true;
}

// ---- Replacing placeholders ----

static void replace_in(fresh_table *table, char *start, size_t bytes, int depth)
{
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        void **word = (void **)(start + at);
        fresh_block *block = *word ? find(table, *word) : NULL;
        if (!block || block->depth < depth)
            continue;
        if (block->search != table->search && !block->replacement) {
            block->search = table->search;
            replace_in(table, block->address, block->bytes, depth);
        }
        if (block->space == CUFC_HOST)
            continue;
        if (!block->replacement)
            block->replacement = memcpy(cufc_allocate(NULL, block->space, block->bytes),
                                        block->address, block->bytes);
        table->placeholders -= !block->is_replaced;
        block->is_replaced = true;
        *word = block->replacement;
    }
}

static char *element_at(const cufc_section *objects, int64_t position)
{
    char *element = objects->base;
    for (int d = 0; d < objects->rank; position /= objects->extent[d++])
        element += position % objects->extent[d] * objects->stride[d];
    return element;
}

// Only placeholders of this depth or deeper are replaced.
static void replace_in_objects(fresh_table *table, const cufc_section *objects, int depth)
{
    table->search++;
    int64_t count = objects->base && table->placeholders > 0 ? cufc_count(objects) : 0;
    for (int64_t i = 0; i < count; i++)
        replace_in(table, element_at(objects, i), objects->element.bytes, depth);
}

// The replacement takes its place among the fresh blocks.
static void retire(fresh_table *table, fresh_block *placeholder)
{
    void *address = placeholder->address;
    if (table == &own.fresh)
        add(table, placeholder->replacement,
            placeholder->space == CUFC_DEVICE ? 0 : placeholder->bytes);
    forget(table, placeholder);
    if (!cufc_may_know(address) || !cufc_release(address))
        free(address);
}

static fresh_block *oldest_at_depth(const fresh_table *table, int depth)
{
    fresh_block *oldest = NULL;
    if (table->blocks)
        for (fresh_block *each = ELMT_FROM_HH(table->blocks->hh.tbl, table->blocks->hh.tbl->tail);
             each && each->depth >= depth; each = each->hh.prev)
            oldest = each;
    return oldest;
}

static void follow_layout(const char *site, const cufc_section *objects, const int64_t *layout,
                          bool is_copy)
{
    int64_t count = layout && objects->base ? cufc_count(objects) : 0;
    for (int64_t i = 0; i < count; i++)
        cufc_follow_layout(site, element_at(objects, i), objects->element.bytes, layout, is_copy);
}

// ---- Statements ----

void cufc_begin_copy_(int kind)
{
    own.depth++;
    if (kind == COPY_MANAGED && own.managed_depth == 0)
        own.managed_depth = own.depth;
    if (kind != COPY_ANY || cufc_gpu_in_use)
        cufc_copy_expect_cuda();
}

static void end_copy(const char *site, const cufc_section *to, const int64_t *layout)
{
    fresh_table *table = &own.fresh;
    bool has_placeholders = table->placeholders > 0;
    replace_in_objects(table, to, own.depth);
    for (fresh_block *each = oldest_at_depth(table, own.depth); each; each = each->hh.next)
        if (has_placeholders && each->space == CUFC_HOST && each->search != table->search)
            replace_in(table, each->address, each->bytes, own.depth);
    for (fresh_block *each = oldest_at_depth(table, own.depth), *next; each; each = next) {
        next = each->hh.next;
        if (each->is_replaced) {
            retire(table, each);
        } else if (each->space != CUFC_HOST) {
            if (each->replacement) // gfortran has leaked a temporary, or holds one still
                cufc_copy_bytes(NULL, each->address, each->replacement, each->bytes);
            forget(table, each);
        }
    }
    follow_layout(site, to, layout, true);

    if (own.managed_depth == own.depth)
        own.managed_depth = 0;
    for (fresh_block *each = oldest_at_depth(table, own.depth); each; each = each->hh.next)
        each->depth--;
    if (--own.depth > 0)
        return;
    forget_all(table);
    own.listed_count = 0;
    own.is_followed = false;
    cufc_allocator_watchers--;
}

void cufc_end_copy_(const char *site, const cufc_polymorphic *to, const int64_t *layout,
                    size_t site_length)
{
    cufc_section objects = cufc_section_of_object(to);
    cufc_copy_expect_cuda();
    end_copy(cufc_site(site, site_length), &objects, layout);
}

void cufc_end_copy_at_(void *address, size_t bytes)
{
    if (!own.is_followed) {
        own.depth--;
        return;
    }
    cufc_section object; // whose extents are too many to clear for each copy
    object.base = address;
    object.element.bytes = bytes;
    object.rank = 0;
    end_copy(NULL, &object, NULL);
}

void cufc_expose_(const cufc_polymorphic *source)
{
    (void)source;
}

// ---- Copies that the program meets before they end ----

void cufc_begin_private_(void)
{
    pthread_mutex_lock(&lock);
    open_constructs++;
    if (!is_sharing)
        cufc_allocator_watchers++;
    is_sharing = true;
    pthread_mutex_unlock(&lock);
}

void cufc_end_private_(void)
{
    pthread_mutex_lock(&lock);
    open_constructs--;
    leave(&shared);
}

static void place(const cufc_section *objects)
{
    fresh_table *table = enter();
    int waiting = table ? table->placeholders : 0;
    if (waiting > 0)
        replace_in_objects(table, objects, 0);
    if (table == &shared && shared.placeholders < waiting)
        for (fresh_block *each = shared.blocks, *next; each; each = next) {
            next = each->hh.next;
            if (each->is_replaced)
                retire(table, each);
        }
    leave(table);
}

void cufc_place_components_(const char *site, const cufc_polymorphic *given, const int64_t *layout,
                            size_t site_length)
{
    cufc_section objects = cufc_section_of_object(given);
    place(&objects);
    follow_layout(cufc_site(site, site_length), &objects, layout, false);
}

void cufc_place_(const char *site, const cufc_descriptor *box, int space, size_t site_length)
{
    void **address = box->base;
    place(&(cufc_section){.base = box->base, .element.bytes = sizeof *address});
    *address = cufc_relocate(cufc_site(site, site_length), *address, (cufc_space)space);
}
