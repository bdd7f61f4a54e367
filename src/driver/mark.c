// Writes and finds marks. A mark is one line of text, so it is found the same way in any container.
#include "driver/mark.h"

#include "base/text.h"
#include "driver/words.h"

#include <stdlib.h>
#include <string.h>

static const char OPENING[] = "@(#)cufc-object;";
static const char RELOCATABLE_SECTION[] = "__nv_relfatbin";

enum { FORMAT, BACKEND, ARCHITECTURES, LIBRARIES, FIELD_COUNT };

const char *mark_text(Mark mark)
{
    return text_format("%s%d;%s;%s;%s\n", OPENING, mark.format, mark.backend,
                       words_join(mark.architectures, ","), words_join(mark.libraries, ","));
}

// Only the format, which comes first, can be relied on in another version's mark.
static Mark parse_mark(const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, ";", FIELD_COUNT);
    Mark mark = {.format = (int)strtol(line, NULL, 10), .backend = "any"};
    if (g_strv_length(fields) == FIELD_COUNT) {
        mark.backend = intern(fields[BACKEND]);
        mark.architectures = words_split(fields[ARCHITECTURES], ",");
        mark.libraries = words_split(fields[LIBRARIES], ",");
    }
    return mark;
}

Inspection mark_inspect(const char *path)
{
    Inspection found = {0};
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || !g_mapped_file_get_length(file))
        return found;
    const char *start = g_mapped_file_get_contents(file);
    const char *end = start + g_mapped_file_get_length(file), *line_end;
    found.has_relocatable_code =
        memmem(start, (size_t)(end - start), RELOCATABLE_SECTION, sizeof RELOCATABLE_SECTION);
    while ((start = memmem(start, (size_t)(end - start), OPENING, strlen(OPENING))) &&
           (line_end = memchr(start, '\n', (size_t)(end - start)))) {
        start += strlen(OPENING);
        VEC_PUSH(found.marks, parse_mark(text_copy(start, (size_t)(line_end - start))));
    }
    return found;
}
