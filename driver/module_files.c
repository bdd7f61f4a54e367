// Puts a source's module files and summaries where its users will look.
#include "driver/module_files.h"

#include "base/text.h"
#include "driver/fortran_source.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"
#include "sema/fortran/modules/carried_summary.h"
#include "sema/fortran/modules/versions.h"

#include <string.h>

void summaries_write(const Translation *translation)
{
    VEC_EACH (summary, translation->summaries)
        file_write_if_changed(summary->path, summary->text);
}

static const char *summary_for(const char *module_file, const Translation *translation)
{
    VEC_EACH (summary, translation->summaries)
        if (text_equal(summary->name, path_with_suffix(module_file, "")))
            return summary->text;
    return NULL;
}

static GString *contents_with(const char *made, const char *summary)
{
    size_t length = 0;
    const char *bytes = file_read(made, &length);
    GString *contents = g_string_append_len(text_buffer(), bytes ? bytes : "", (gssize)length);
    if (summary)
        carried_summary_add(contents, summary);
    return contents;
}

// Whether the file at `path` differs from the new one only in how its summary puts things.
static bool means_the_same(const char *path, const char *made, const char *summary)
{
    const char *old = carried_summary(path);
    return (!summary || (old && text_equal(summary_digest(old), summary_digest(summary)))) &&
           g_string_equal(contents_with(path, NULL), contents_with(made, old));
}

StringList modules_publish(const char *from, const Translation *translation, const Options *options)
{
    StringList files = folder_contents(from), changed = {0};
    summaries_write(translation);
    VEC_EACH (made, files) {
        const char *name = path_name(*made), *summary = summary_for(name, translation);
        StringList names = WORDS(name);
        // A build that takes cufc for nvfortran awaits PARENT-CHILD.mod for PARENT@CHILD.smod.
        if (options->vendor_name && strchr(name, '@'))
            words_add(&names,
                      g_strdelimit(text_format("%s", path_with_suffix(name, ".mod")), "@", '-'));
        VEC_EACH (each, names) {
            const char *path = path_join(module_output_folder(options), *each);
            if (means_the_same(path, *made, summary))
                continue;
            GString *contents = contents_with(*made, summary);
            file_write_bytes(path, contents->str, contents->len);
            words_add(&changed, path);
        }
    }
    return changed;
}
