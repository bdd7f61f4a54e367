// A search tree of named ranges, in which ranges that overlap compare equal.
#include "check/names.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

typedef struct {
    uintptr_t start, end;
    const char *name;
} Range;

typedef struct {
    UT_hash_handle hh;
    char text[];
} Text;

static void *ranges;
static Text *texts;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

const char *cufc_intern(const char *text, size_t length)
{
    Text *found;
    pthread_mutex_lock(&lock);
    HASH_FIND(hh, texts, text, length, found);
    if (!found && (found = calloc(1, sizeof *found + length + 1))) {
        memcpy(found->text, text, length);
        HASH_ADD_KEYPTR(hh, texts, found->text, length, found);
    }
    pthread_mutex_unlock(&lock);
    return found ? found->text : "";
}

static int compare(const void *left, const void *right)
{
    const Range *a = left, *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

// A clause's text may end with a section's bounds, which are no part of the name.
static size_t without_bounds(const char *name, size_t length)
{
    int depth = 0;
    while (length && (depth || strchr(")] ", name[length - 1]))) {
        char last = name[--length];
        depth += (last == ')' || last == ']') - (last == '(' || last == '[');
    }
    return length;
}

void cufc_keep_name(const void *start, size_t bytes, const char *name, size_t length)
{
    Range *added = start && bytes ? malloc(sizeof *added) : NULL;
    if (!added)
        return;
    length = without_bounds(name, length);
    *added = (Range){(uintptr_t)start, (uintptr_t)start + bytes,
                     length ? cufc_intern(name, length) : NULL};
    pthread_mutex_lock(&lock);
    for (Range **node; (node = tfind(added, &ranges, compare));) {
        Range *old = *node;
        tdelete(old, &ranges, compare);
        free(old);
    }
    tsearch(added, &ranges, compare);
    pthread_mutex_unlock(&lock); // NOLINT(clang-analyzer-unix.Malloc): the tree keeps it
}

const char *cufc_name_of(const void *address)
{
    Range key = {(uintptr_t)address, (uintptr_t)address + 1, NULL};
    pthread_mutex_lock(&lock);
    Range **node = tfind(&key, &ranges, compare);
    const char *name = node ? (*node)->name : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}
