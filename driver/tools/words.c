// Lists of words: commands, flags and folders.
#include "driver/tools/words.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

void words_add(StringList *list, const char *word)
{
    VEC_PUSH(*list, word);
}

void words_add_all(StringList *list, StringList more)
{
    VEC_EACH (word, more)
        words_add(list, *word);
}

void words_add_once(StringList *list, const char *word)
{
    if (!words_contain(*list, word))
        words_add(list, word);
}

void words_add_prefixed(StringList *list, const char *prefix, StringList more)
{
    VEC_EACH (word, more)
        words_add(list, text_format("%s%s", prefix, *word));
}

void words_add_split(StringList *list, const char *text)
{
    words_add_all(list, words_split(text, " "));
}

StringList words_from_array(const char *const *words)
{
    StringList list = {0};
    for (; *words; words++)
        words_add(&list, *words);
    return list;
}

StringList words_split(const char *text, const char *separators)
{
    StringList list = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        words_add(&list, text_copy(text, length));
        text += length;
    }
    return list;
}

bool words_contain(StringList list, const char *word)
{
    VEC_EACH (each, list)
        if (text_equal(*each, word))
            return true;
    return false;
}

const char **words_terminated(StringList list)
{
    const char **words = NEW_ARRAY(const char *, list.count + 1);
    for (int i = 0; i < list.count; i++)
        words[i] = list.items[i];
    return words;
}

const char *words_join(StringList list, const char *separator)
{
    return arena_adopt(g_strjoinv(separator, (char **)words_terminated(list)), g_free);
}

const char *words_for_shell(StringList list)
{
    static const char PLAIN[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=/.,:@%";
    GString *line = text_buffer();
    VEC_EACH (word, list) {
        bool plain = **word && !(*word)[strspn(*word, PLAIN)];
        g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
    }
    return line->str;
}
