// Typed growing arrays in the arena. A zeroed vector is empty.
#ifndef CUFC_BASE_VECTOR_H
#define CUFC_BASE_VECTOR_H

#include "base/arena.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        int count, capacity;                                                                       \
    }

// Returns `items`, or a larger copy of it, with room for one more than `count`.
void *vector_reserve(void *items, int count, int *capacity, size_t item_bytes,
                     void *(*allocate)(size_t));

#define VEC_PUSH_WITH(allocate, vector, ...)                                                       \
    ((vector).items = vector_reserve((vector).items, (vector).count, &(vector).capacity,           \
                                     sizeof(__typeof__(*(vector).items)), allocate),               \
     (vector).items[(vector).count] = (__VA_ARGS__), (void)(vector).count++)

// Evaluates `vector` several times; the new item must not itself push onto the same vector.
#define VEC_PUSH(vector, ...) VEC_PUSH_WITH(arena_alloc, vector, __VA_ARGS__)

// For working data, which lasts until arena_release_passing().
#define VEC_PUSH_PASSING(vector, ...) VEC_PUSH_WITH(arena_alloc_passing, vector, __VA_ARGS__)

#define VEC_LAST(vector) ((vector).items[(vector).count - 1])

// Loops with `cursor` pointing at each item. The vector must not grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): `cursor` is declared here
#define VEC_EACH(cursor, vector)                                                                   \
    for (__typeof__(*(vector).items) *cursor = (vector).items;                                     \
         cursor && cursor < (vector).items + (vector).count; cursor++)
// NOLINTEND(bugprone-macro-parentheses)

typedef VEC(const char *) StringList;

#endif
