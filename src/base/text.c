// Arena strings and the table of interned names.
#include "base/text.h"

#include "base/arena.h"

#include <stdarg.h>
#include <string.h>

static GStringChunk *names;

char *text_copy(const char *start, size_t length)
{
    char *copy = arena_alloc(length + 1);
    return length ? memcpy(copy, start, length) : copy;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_adopt(text, g_free);
}

static void release_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

GString *text_buffer(void)
{
    return arena_adopt(g_string_new(NULL), release_buffer);
}

static void release_names(void *chunk)
{
    g_string_chunk_free(chunk);
    names = NULL;
}

const char *intern(const char *name)
{
    if (!names)
        names = arena_adopt(g_string_chunk_new(4096), release_names);
    return g_string_chunk_insert_const(names, name);
}

const char *intern_span(const char *start, size_t length)
{
    char *terminated = g_strndup(start, length);
    const char *name = intern(terminated);
    g_free(terminated);
    return name;
}

bool text_equal(const char *left, const char *right)
{
    return g_strcmp0(left, right) == 0;
}
