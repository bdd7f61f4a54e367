// Puts a source's module files and summaries where its users will look.
#include "driver/module_files.h"

#include "base/text.h"
#include "driver/fortran_source.h"
#include "driver/tools/files.h"
#include "sema/fortran/modules/carried_summary.h"

#include <string.h>

void summaries_write(const Translation *translation)
{
    VEC_EACH (summary, translation->summaries)
        file_write_if_changed(summary->path, summary->text);
}

// A build that takes cufc for nvfortran awaits PARENT-CHILD.mod, where gfortran writes
// PARENT@CHILD.smod.
static void copy_as_vendor_submodule(const char *made, const char *to)
{
    char *name = text_format("%s", path_with_suffix(path_name(made), ".mod"));
    if (strchr(name, '@'))
        file_copy(made, path_join(to, g_strdelimit(name, "@", '-')));
}

static void add_summary(const char *made, const Translation *translation)
{
    size_t length = 0;
    const char *wanted = path_with_suffix(path_name(made), ".cufmod"), *bytes;
    VEC_EACH (summary, translation->summaries) {
        if (!text_equal(path_name(summary->path), wanted) || !(bytes = file_read(made, &length)))
            continue;
        GString *contents = g_string_append_len(text_buffer(), bytes, (gssize)length);
        carried_summary_add(contents, summary->text);
        file_write_bytes(made, contents->str, contents->len);
    }
}

void modules_publish(const char *from, const Translation *translation, const Options *options)
{
    const char *to = module_output_folder(options);
    StringList files = folder_contents(from);
    VEC_EACH (file, files) {
        const char *made = *file, *name = path_name(made);
        if (g_str_has_suffix(name, ".mod"))
            add_summary(made, translation);
        if (options->vendor_name)
            copy_as_vendor_submodule(made, to);
        if (!file_contents_equal(made, path_join(to, name)))
            file_publish(made, path_join(to, name));
    }
}
