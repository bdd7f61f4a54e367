// Writes and finds marks. A mark is one line of text, so it is found the same way in any container.
#include "driver/link/mark.h"

#include "base/text.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"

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

Inspection mark_inspect(const char *path)
{
    Inspection found = {0};
    StringList lines = file_lines_after(path, OPENING);
    VEC_EACH (line, lines) {
        // Only the format, which comes first, can be relied on in another version's mark.
        g_auto(GStrv) fields = g_strsplit(*line, ";", FIELD_COUNT);
        Mark mark = {.format = (int)strtol(*line, NULL, 10), .backend = "any"};
        if (g_strv_length(fields) == FIELD_COUNT) {
            mark.backend = intern(fields[BACKEND]);
            mark.architectures = words_split(fields[ARCHITECTURES], ",");
            mark.libraries = words_split(fields[LIBRARIES], ",");
        }
        VEC_PUSH(found.marks, mark);
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    found.has_relocatable_code =
        file && g_mapped_file_get_length(file) &&
        memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
               RELOCATABLE_SECTION, sizeof RELOCATABLE_SECTION);
    return found;
}
