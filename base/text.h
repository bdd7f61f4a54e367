// Strings in the arena.
#ifndef CUFC_BASE_TEXT_H
#define CUFC_BASE_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

// A terminated copy of `length` bytes.
char *text_copy(const char *start, size_t length);

char *text_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

// An empty buffer that the arena frees.
GString *text_buffer(void);

// Moves the text of a buffer from g_string_new() into the arena, and frees the buffer. On a busy
// path this takes a tenth of the memory of text_buffer().
const char *text_finish(GString *buffer);

// While this is set, the texts and buffers above come from the passing arena.
void text_set_passing(bool is_passing);

// The one copy of a name, so that names compare by address.
const char *intern(const char *name);
const char *intern_span(const char *start, size_t length);

bool text_equal(const char *left, const char *right);

#endif
