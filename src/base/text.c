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
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_copy(text, strlen(text));
}

static void release_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

GString *text_buffer(void)
{
    return arena_adopt(g_string_new(NULL), release_buffer);
}

const char *text_finish(GString *buffer)
{
    const char *text = text_copy(buffer->str, buffer->len);
    release_buffer(buffer);
    return text;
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
    char name[64]; // enough for any standard Fortran name
    if (length >= sizeof name)
        return intern(text_copy(start, length));
    memcpy(name, start, length);
    name[length] = '\0';
    return intern(name);
}

bool text_equal(const char *left, const char *right)
{
    return left == right || (left && right && *left == *right && strcmp(left, right) == 0);
}
