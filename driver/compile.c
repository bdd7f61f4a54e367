// From one source to one object: translate, run the host and device compilers side by side, and
// join what they make.
#include "driver/compile.h"

#include "base/arena.h"
#include "base/text.h"
#include "driver/c_source.h"
#include "driver/depend.h"
#include "driver/flags/architectures.h"
#include "driver/fortran_source.h"
#include "driver/link/inlined.h"
#include "driver/link/object.h"
#include "driver/module_files.h"
#include "driver/tools/commands.h"
#include "driver/tools/files.h"
#include "driver/tools/messages.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"
#include "driver/translate.h"

#include <stdio.h>

// A compiler at work, and what it will leave.
typedef struct {
    Process process;
    const char *object;  // NULL if there was nothing to compile
    const char *modules; // the folder that gfortran runs in, and writes its modules to
} Job;

static const char *named_after(const Input *input, const char *suffix)
{
    return path_with_suffix(path_name(input->path), suffix);
}

static Job start_job(StringList command, const char *path, const char *folder)
{
    const char *object = workspace_path(path_with_suffix(path_name(path), ".o"));
    WORDS_ADD(&command, "-c", path, "-o", object);
    return (Job){process_start_in(folder, command), object, folder};
}

// Returns the file's path. A failure to write it is reported, and makes its compiler fail too.
static const char *saved(const char *text, const Input *input, const char *suffix)
{
    const char *path = workspace_path(named_after(input, suffix));
    file_write(path, text);
    return path;
}

// Under -fpreprocessed gfortran takes the file's name, for debuggers, from a first marker of two.
static const char *with_origin(const Translation *translation)
{
    GString *name = g_string_append(text_buffer(), translation->input->path);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, "\"", "\\\"", 0);
    g_strdelimit(name->str, "\n", ' ');
    return text_format("# 1 \"%s\"\n# 1 \"%s\"\n%s", name->str, name->str, translation->host_text);
}

// Coverage notes and counts are named after the object, which is not yet where it belongs.
static void name_side_files(StringList *command, const char *target)
{
    VEC_EACH (flag, *command)
        if (g_str_has_suffix(*flag, "-coverage") || g_str_has_prefix(*flag, "-fprofile-")) {
            WORDS_ADD(command, "-dumpbase", path_absolute(target), "-dumpbase-ext", ".o");
            return;
        }
}

// gfortran gets a folder of its own: it then finds the file's own modules before any older ones,
// and a compilation that fails, or runs beside another, disturbs no module.
static Job start_host_job(const Build *build, const Translation *translation, const char *target)
{
    const Input *input = translation->input;
    if (input->kind == INPUT_CUDA_C)
        return start_job(cuda_c_command(build, translation->needs_device_link), input->path, NULL);
    const char *folder = input->kind == INPUT_FORTRAN ? workspace_path("modules") : NULL;
    StringList command =
        folder ? fortran_command(build, translation, folder) : c_command(build, input);
    name_side_files(&command, target);
    if (build->options->syntax_only)
        words_add(&command, "-fsyntax-only");
    if (!translation->host_text)
        return start_job(command, input->path, NULL);
    if (folder)
        folder_make(folder);
    else // preprocessing has removed the comments that excuse a fall-through
        WORDS_ADD(&command, "-x", "cpp-output", "-Wno-implicit-fallthrough");
    const char *text = folder ? with_origin(translation) : translation->host_text;
    return start_job(command, saved(text, input, translation->host_suffix), folder);
}

static Job start_device_job(const Build *build, const Translation *translation)
{
    if (!translation->device_text || build->options->syntax_only)
        return (Job){0};
    if (build->options->keep_device_files)
        file_write(named_after(translation->input, ".gpu"), translation->device_text);
    const char *text =
        text_format("%s%s", translation->device_text, inlined_references(translation));
    return start_job(kernel_command(build, translation->needs_device_link),
                     saved(text, translation->input, ".device.cu"), NULL);
}

// Says what will not be as the flags ask, if this source has anything that they bear on.
static void warn_about_flags(const Build *build, const Translation *translation)
{
    const Options *options = build->options;
    VEC_EACH (flag, options->unknown_flags)
        mild_warning_at((Location){0}, "unknown flag '%s'", *flag);
    if (options->syntax_only ||
        !(translation->device_text || translation->input->kind == INPUT_CUDA_C))
        return;
    if (build->tools->on_gpu)
        architectures_warn(build);
    else if (build->tools->fallback && !options->no_warnings)
        note_at((Location){0}, "using the CPU back end: %s", build->tools->fallback);
}

// When host code is wrong the device compiler is not awaited: it ends with the workspace.
static void make_object(const Build *build, const Translation *translation, const Task *task,
                        ModulesReady *modules_ready)
{
    const Options *options = build->options;
    warn_about_flags(build, translation);
    Job device = start_device_job(build, translation);
    Job host = start_host_job(build, translation, task->target);
    if (error_count() || !compiler_wait(host.process, host.modules ? options : NULL))
        return;
    // The modules appear last, unless the command's next source is waiting for them.
    StringList published = {0};
    if (host.modules && modules_ready)
        published = modules_publish(host.modules, translation, options);
    if (modules_ready && !error_count())
        modules_ready();
    const char *finished = NULL;
    if (!options->syntax_only && object_adapt(build, translation, host.object) &&
        (!device.object || compiler_wait(device.process, NULL)))
        finished = object_join(build, translation, host.object, device.object);
    if (host.modules && !modules_ready && !error_count())
        published = modules_publish(host.modules, translation, options);
    if (finished && !error_count())
        file_publish(finished, task->object);
    if (error_count())
        VEC_EACH (path, published)
            file_discard(*path);
}

static void emit(const Translation *translation, const char *folder)
{
    const Input *input = translation->input;
    if (translation->host_text) {
        const char *suffix = text_format(".host%s", translation->host_suffix);
        file_write(path_join(folder, named_after(input, suffix)), translation->host_text);
    }
    if (translation->device_text)
        file_write(path_join(folder, named_after(input, ".device.cu")), translation->device_text);
    summaries_write(translation);
}

static void write_dependencies(const Options *options, const Translation *translation,
                               const char *target)
{
    const char *rules = dependency_rules(options, translation, target);
    const char *path = options->dependency_file;
    if (!path)
        path = options->dependencies_only ? options->output : path_with_suffix(target, ".d");
    if (path)
        file_write(path, rules);
    else
        fputs(rules, stdout);
}

bool compile_source(const Build *build, const Task *task, ModulesReady *modules_ready)
{
    const Options *options = build->options;
    diagnostics_set_subject(task->input->path);
    const Translation *translation = translate(build, task->input);
    if (translation && (options->write_dependencies || options->dependencies_only))
        write_dependencies(options, translation, task->target);
    if (translation && !error_count() && options->emit_folder)
        emit(translation, options->emit_folder);
    else if (translation && !error_count() && !options->dependencies_only)
        make_object(build, translation, task, modules_ready);
    diagnostics_set_subject(NULL);
    return !error_count();
}

void preprocess_source(const Build *build, const Input *input, GString *out)
{
    const Source *source = input->kind == INPUT_FORTRAN ? fortran_read(build, input) : NULL;
    if (!source)
        g_string_append(out, c_preprocess(build, input));
    else if (!build->options->no_line_markers)
        source_print(source, out);
    else
        VEC_EACH (line, source->lines)
            g_string_append_printf(out, "%s\n", line->text);
}
