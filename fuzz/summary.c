// Fuzzes the reader of module summaries. Each input is also tried with its checksum repaired,
// since hardly any would otherwise get past it.
#include "sema/fortran/modules/summary.h"
#include "base/text.h"
#include "harness.h"
#include "parser/fortran/parse.h"

#include <string.h>

static void read_summary(const char *text, size_t length)
{
    SummaryContents contents;
    if (!summary_read(text, length, &contents))
        parse_source(contents.source);
}

void fuzz(const char *text, size_t length)
{
    read_summary(text, length);
    const char *checksum = g_strrstr(text, "checksum ");
    int kept = checksum ? (int)(checksum - text) : (int)strlen(text);
    const char *repaired =
        text_format("%.*schecksum %s\n", kept, text, summary_hash(text, (size_t)kept));
    read_summary(repaired, strlen(repaired));
}
