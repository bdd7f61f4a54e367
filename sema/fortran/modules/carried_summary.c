// A module file is a gzip stream, whose header may end in a comment (RFC 1952). gfortran writes a
// header with no optional part.
#include "sema/fortran/modules/carried_summary.h"

#include "base/text.h"

#include <string.h>

static const char GZIP[] = "\x1f\x8b\x08";
enum { FLAGS_OFFSET = 3, HEADER_SIZE = 10, HAS_COMMENT = 0x10 };

static bool has_flags(const char *bytes, size_t length, char flags)
{
    return length > HEADER_SIZE && memcmp(bytes, GZIP, strlen(GZIP)) == 0 &&
           bytes[FLAGS_OFFSET] == flags;
}

void carried_summary_add(GString *module_file, const char *summary)
{
    if (!has_flags(module_file->str, module_file->len, 0))
        return;
    module_file->str[FLAGS_OFFSET] = HAS_COMMENT;
    g_string_insert_len(module_file, HEADER_SIZE, summary, (gssize)strlen(summary) + 1);
}

const char *carried_summary(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL) || !has_flags(bytes, length, HAS_COMMENT))
        return NULL;
    return text_format("%s", bytes + HEADER_SIZE);
}
