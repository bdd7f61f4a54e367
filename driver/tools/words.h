// Lists of words: commands, flags and folders.
#ifndef CUFC_DRIVER_TOOLS_WORDS_H
#define CUFC_DRIVER_TOOLS_WORDS_H

#include "base/vector.h"

#include <stdbool.h>

void words_add(StringList *list, const char *word);
void words_add_all(StringList *list, StringList more);
void words_add_once(StringList *list, const char *word);

// Adds each word of `more` with `prefix` joined to its front.
void words_add_prefixed(StringList *list, const char *prefix, StringList more);

// Adds the blank-separated words of a constant. Never use it on a user's text.
void words_add_split(StringList *list, const char *text);

// A list of the arguments, none of which may be NULL.
#define WORDS(...) words_from_array((const char *const[]){__VA_ARGS__, NULL})
#define WORDS_ADD(list, ...) words_add_all(list, WORDS(__VA_ARGS__))
StringList words_from_array(const char *const *words);

// The pieces between any of `separators`, without the empty ones.
StringList words_split(const char *text, const char *separators);

bool words_contain(StringList list, const char *word);

// A copy that ends with NULL.
const char **words_terminated(StringList list);

const char *words_join(StringList list, const char *separator);

// The words on one line, quoted where a shell would need it.
const char *words_for_shell(StringList list);

#endif
