// Memory that lives until the translation, or a step of it, ends.
#ifndef CUFC_BASE_ARENA_H
#define CUFC_BASE_ARENA_H

#include <glib.h>
#include <stddef.h>

// Zeroed, and aligned for any type of that size or for an array of them.
void *arena_alloc(size_t bytes);

// Like arena_alloc(), for the bulky working data of one step of a pass, which ends the step by
// freeing it all.
void *arena_alloc_passing(size_t bytes);
void arena_release_passing(void);

// Hands an object that a library allocated to the arena, and returns it.
void *arena_adopt(void *object, GDestroyNotify release);
void *arena_adopt_passing(void *object, GDestroyNotify release);

// Frees everything, interned names included.
void arena_release(void);

#define NEW(Type) ((Type *)arena_alloc(sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)arena_alloc(sizeof(Type) * (size_t)(count)))

// An empty table whose keys are compared by address, as interned names and tree nodes are.
// Its order is arbitrary: output must never depend on iterating over one.
GHashTable *arena_table(void);
GHashTable *arena_table_passing(void);

#endif
