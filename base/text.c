// Arena strings and the table of interned names.
#include "base/text.h"

#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static GStringChunk *names;
static bool passing;

void text_set_passing(bool is_passing)
{
    passing = is_passing;
}

char *text_copy(const char *start, size_t length)
{
    char *copy = passing ? arena_alloc_passing(length + 1) : arena_alloc(length + 1);
    return length ? memcpy(copy, start, length) : copy;
}

char *text_format(const char *format, ...)
{
    char usual[256];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if (length < sizeof usual)
        return text_copy(usual, length);
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_copy(text, length);
}

static void release_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

GString *text_buffer(void)
{
    return (passing ? arena_adopt_passing : arena_adopt)(g_string_new(NULL), release_buffer);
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
