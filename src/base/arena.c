// A bump allocator over large zeroed chunks.
#include "base/arena.h"

#include <stdalign.h>

enum { CHUNK_BYTES = 256 * 1024 };

typedef struct Adopted {
    void *object;
    GDestroyNotify release;
    struct Adopted *next;
} Adopted;

static struct {
    GSList *chunks;
    char *next;
    size_t left;
    Adopted *adopted;
} arena;

static char *new_chunk(size_t bytes)
{
    char *chunk = g_malloc0(bytes);
    arena.chunks = g_slist_prepend(arena.chunks, chunk);
    return chunk;
}

static size_t round_up(size_t bytes, size_t multiple)
{
    return (bytes + multiple - 1) / multiple * multiple;
}

void *arena_alloc(size_t bytes)
{
    bytes = round_up(MAX(bytes, 1), alignof(void *));
    if (bytes > CHUNK_BYTES / 4)
        return new_chunk(bytes);
    // A type's size is a multiple of its alignment, so other sizes need no more than a pointer's.
    size_t padding = bytes % alignof(max_align_t) ? 0 : arena.left % alignof(max_align_t);
    if (padding + bytes > arena.left) {
        arena.next = new_chunk(CHUNK_BYTES);
        arena.left = CHUNK_BYTES;
        padding = 0;
    }
    arena.next += padding;
    arena.left -= padding;
    arena.next += bytes;
    arena.left -= bytes;
    return arena.next - bytes;
}

void *arena_adopt(void *object, GDestroyNotify release)
{
    Adopted *entry = NEW(Adopted);
    *entry = (Adopted){object, release, arena.adopted};
    arena.adopted = entry;
    return object;
}

void arena_release(void)
{
    for (const Adopted *entry = arena.adopted; entry; entry = entry->next)
        entry->release(entry->object);
    g_slist_free_full(arena.chunks, g_free);
    arena.chunks = NULL;
    arena.adopted = NULL;
    arena.left = 0;
}

static void release_table(void *table)
{
    g_hash_table_unref(table);
}

GHashTable *arena_table(void)
{
    return arena_adopt(g_hash_table_new(NULL, NULL), release_table);
}
