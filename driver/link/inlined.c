// Ties each object to the versions of the modules whose device procedures it holds.
#include "driver/link/inlined.h"

#include "base/text.h"
#include "driver/tools/words.h"
#include "sema/fortran/modules/versions.h"

#define PREFIX "cufc.module_version."

// In a symbol, a submodule's @ would start a version of the linker's own kind.
static const char *symbol_of(const char *version)
{
    return g_strdelimit(text_format(PREFIX "%s", version), "@", '.');
}

StringList inlined_definitions(const Translation *translation)
{
    StringList flags = {0};
    VEC_EACH (summary, translation->summaries) {
        const char *version = text_format("%s.%s", summary->name, summary_digest(summary->text));
        words_add(&flags, text_format("--add-symbol=%s=.text:0,weak,function", symbol_of(version)));
    }
    return flags;
}

// The flag R keeps the section from the linker's garbage collection.
const char *inlined_references(const Translation *translation)
{
    GString *text = text_buffer();
    VEC_EACH (version, translation->inlined)
        g_string_append_printf(text,
                               "#ifndef __CUDA_ARCH__\n"
                               "asm(\".pushsection .data.cufc_inlined, \\\"awR\\\"; .balign 8; "
                               ".quad %s; .popsection\");\n#endif\n",
                               symbol_of(*version));
    return text->str;
}

// ld and gold name the object, then the section in brackets, and quote in different ways.
void inlined_report_stale(const char *messages)
{
    g_autoptr(GRegex) stale = g_regex_new(
        "^(?:\\S*ld\\S*: )?(.*?):?\\(\\.data.* undefined reference to ." PREFIX "([\\w$]+)",
        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    StringList reports = {0};
    for (g_regex_match(stale, messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        words_add_once(&reports, text_format("'%s' holds device procedures of module '%s'",
                                             parts[1], parts[2]));
    }
    VEC_EACH (report, reports)
        error_at((Location){0},
                 "%s, whose object has changed since or is missing from this link; "
                 "compile it again, and link both",
                 *report);
}
