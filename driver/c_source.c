// Runs the host's preprocessor, and reads from its line markers what was included.
#include "driver/c_source.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/commands.h"
#include "driver/tools/files.h"
#include "driver/tools/messages.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

// NULL if the command failed.
static const char *preprocess(StringList command, const char *source, const char **messages)
{
    const char *path = workspace_path("preprocessed.i");
    WORDS_ADD(&command, "-E", source, "-o", path);
    return process_wait(process_start(command), messages) ? file_read(path, NULL) : NULL;
}

static const char *preprocess_aloud(StringList command, const char *source)
{
    const char *messages, *text = preprocess(command, source, &messages);
    compiler_report(messages);
    if (!text && !error_count())
        error_at((Location){0}, "'%s' failed", command.items[0]);
    return text ? text : "";
}

const char *c_preprocess(const Build *build, const Input *input)
{
    bool is_cuda = input->kind == INPUT_CUDA_C;
    return preprocess_aloud(is_cuda ? cuda_c_command(build, false) : c_command(build, input),
                            input->path);
}

const char *c_preprocess_for_translation(const Build *build, const Input *input,
                                         const char **messages)
{
    StringList command = c_command(build, input);
    WORDS_ADD(&command, "-dD", "-include",
              path_join(build->tools->prefix, "include/cufc/annotated.h"));
    const char *text = preprocess(command, input->path, messages);
    if (!text && build->options->emit_folder) // no compiler will run, and say why
        c_preprocess(build, input);
    return text;
}

const char *c_expand_pragmas(const Build *build, const char *text)
{
    const char *path = workspace_path("pragmas.c");
    file_write(path, text);
    return preprocess_aloud(WORDS(build->tools->c, "-P", "-w", "-undef", "-nostdinc"), path);
}

// The flag 1 alone marks the start of a file that is no system header.
StringList c_included_files(const Build *build, const char *preprocessed, const Input *input)
{
    StringList paths = {0};
    g_autoptr(GRegex) marker =
        g_regex_new("^# 1 \"(.*)\" 1$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(marker, preprocessed, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *quoted = g_match_info_fetch(match, 1);
        const char *path = arena_adopt(g_strcompress(quoted), g_free);
        if (file_exists(path) && !text_equal(path, input->path) &&
            !g_str_has_prefix(path, path_join(build->tools->prefix, "include/cufc/")))
            words_add_once(&paths, path);
    }
    return paths;
}
