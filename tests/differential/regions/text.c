// Random choices, and the patterns that the generator's text is made from.
#include "generator.h"

#include <stdio.h>

int pick(Generator *g, int count)
{
    return g_rand_int_range(g->random, 0, count);
}

bool one_in(Generator *g, int count)
{
    return pick(g, count) == 0;
}

const char *keep(Generator *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(g->strings, text);
}

const char *one_of(Generator *g, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ";", -1);
    return keep(g, "%s", items[pick(g, (int)g_strv_length(items))]);
}

const char *indented(Generator *g, const char *lines)
{
    g_autoptr(GString) text = g_string_new("");
    for (const char *next = lines; *next; next++) {
        if ((next == lines || next[-1] == '\n') && *next != '#')
            g_string_append(text, "  ");
        g_string_append_c(text, *next);
    }
    return keep(g, "%s", text->str);
}

static const char *hole(Generator *g, char letter)
{
    switch (letter) {
    case 'E':
        return expression(g, pick(g, 2));
    case 'V':
        return SAY(g, "mod($1, 97)", "($1) % 97", expression(g, pick(g, 3)));
    case 'C':
        return condition(g);
    case 'N':
        return keep(g, "%d", 1 + pick(g, 9));
    default:
        return indented(g, statements(g, 1 + pick(g, 2)));
    }
}

const char *expand(Generator *g, const char *pattern, const char *const *arguments)
{
    if (!pattern)
        return NULL;
    g_autoptr(GString) text = g_string_new("");
    for (; *pattern; pattern++)
        if (pattern[0] == '$' && g_ascii_isdigit(pattern[1]))
            g_string_append(text, arguments[*++pattern - '1']);
        else if (pattern[0] == '@')
            g_string_append(text, hole(g, *++pattern));
        else
            g_string_append_c(text, *pattern);
    return keep(g, "%s", text->str);
}

void add_call(Generator *g, GString *calls, int seed, const char *call)
{
    g_string_append(calls, SAY(g, "if (starts($1)) then\n$2  call finish\nend if\n",
                               "if (starts($1)) {\n$2  finish();\n}\n", keep(g, "%d", seed),
                               indented(g, call)));
}

void print_calls(bool in_c, const GString *calls)
{
    printf(in_c ? "\n// the calls\nint main(int count, char **arguments)\n{\nprepare(count, "
                  "arguments);\n%s}\n"
                : "\n! the calls\nend module\nprogram regions\nuse cases\ncall prepare\n%send "
                  "program\n",
           calls->str);
}
