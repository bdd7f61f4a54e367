// Bump allocators over large zeroed chunks.
#include "base/arena.h"

#include <stdalign.h>

enum { CHUNK_BYTES = 64 * 1024, GRAIN = alignof(void *) };

typedef struct Adopted {
    void *object;
    GDestroyNotify release;
    struct Adopted *next;
} Adopted;

typedef struct {
    GSList *chunks;
    char *next;
    size_t left;
    Adopted *adopted;
} Arena;

static Arena lasting, passing;

static char *new_chunk(Arena *arena, size_t bytes)
{
    char *chunk = g_malloc0(bytes);
    arena->chunks = g_slist_prepend(arena->chunks, chunk);
    return chunk;
}

static void *take(Arena *arena, size_t bytes)
{
    bytes = (MAX(bytes, 1) + GRAIN - 1) / GRAIN * GRAIN;
    if (bytes > CHUNK_BYTES / 4)
        return new_chunk(arena, bytes);
    if (bytes > arena->left) {
        arena->next = new_chunk(arena, CHUNK_BYTES);
        arena->left = CHUNK_BYTES;
    }
    arena->left -= bytes;
    // A type's size is a multiple of its alignment. So sizes that may need more than a pointer's
    // come from the chunk's far end, and nothing is padded.
    if (bytes % alignof(max_align_t) == 0)
        return arena->next + arena->left;
    arena->next += bytes;
    return arena->next - bytes;
}

static void *adopt(Arena *arena, void *object, GDestroyNotify release)
{
    Adopted *entry = take(arena, sizeof *entry);
    *entry = (Adopted){object, release, arena->adopted};
    arena->adopted = entry;
    return object;
}

static void empty(Arena *arena)
{
    for (const Adopted *entry = arena->adopted; entry; entry = entry->next)
        entry->release(entry->object);
    g_slist_free_full(arena->chunks, g_free);
    *arena = (Arena){0};
}

void *arena_alloc(size_t bytes)
{
    return take(&lasting, bytes);
}

void *arena_alloc_passing(size_t bytes)
{
    return take(&passing, bytes);
}

void arena_release_passing(void)
{
    empty(&passing);
}

void *arena_adopt(void *object, GDestroyNotify release)
{
    return adopt(&lasting, object, release);
}

void *arena_adopt_passing(void *object, GDestroyNotify release)
{
    return adopt(&passing, object, release);
}

void arena_release(void)
{
    empty(&lasting);
    empty(&passing);
}

static void release_table(void *table)
{
    g_hash_table_unref(table);
}

GHashTable *arena_table(void)
{
    return arena_adopt(g_hash_table_new(NULL, NULL), release_table);
}

GHashTable *arena_table_passing(void)
{
    return arena_adopt_passing(g_hash_table_new(NULL, NULL), release_table);
}
