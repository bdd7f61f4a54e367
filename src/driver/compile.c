// From one source to one object: translate, run the host and device compilers side by side, and
// join what they make.
#include "driver/compile.h"

#include "base/arena.h"
#include "base/text.h"
#include "driver/c_source.h"
#include "driver/commands.h"
#include "driver/depend.h"
#include "driver/files.h"
#include "driver/fortran_source.h"
#include "driver/libraries.h"
#include "driver/mark.h"
#include "driver/messages.h"
#include "driver/translate.h"
#include "driver/words.h"
#include "driver/workspace.h"

#include <stdio.h>
#include <string.h>

// A compiler at work, and the object that it will leave.
typedef struct {
    Process process;
    const char *object; // NULL if there was nothing to compile
} Job;

static const char *named_after(const Input *input, const char *suffix)
{
    return path_with_suffix(path_name(input->path), suffix);
}

static Job start_job(StringList command, const char *path, const Input *input)
{
    const char *object = workspace_path(named_after(input, ".o"));
    WORDS_ADD(&command, "-c", path, "-o", object);
    return (Job){process_start(command), object};
}

static Job start_job_on_text(StringList command, const char *text, const Input *input,
                             const char *suffix)
{
    const char *path = workspace_path(named_after(input, suffix));
    return file_write(path, text) ? start_job(command, path, input) : (Job){0};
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

static Job start_host_job(const Build *build, const Translation *translation)
{
    const Input *input = translation->input;
    if (input->kind == INPUT_CUDA_C)
        return start_job(cuda_c_command(build, translation->needs_device_link), input->path, input);
    bool is_fortran = input->kind == INPUT_FORTRAN;
    StringList command = is_fortran ? fortran_command(build, translation) : c_command(build, input);
    if (build->options->syntax_only)
        words_add(&command, "-fsyntax-only");
    if (!translation->host_text)
        return start_job(command, input->path, input);
    if (!is_fortran) // preprocessing has removed the comments that excuse one
        words_add(&command, "-Wno-implicit-fallthrough");
    return start_job_on_text(command,
                             is_fortran ? with_origin(translation) : translation->host_text, input,
                             translation->host_suffix);
}

static Job start_device_job(const Build *build, const Translation *translation)
{
    if (!translation->device_text || build->options->syntax_only)
        return (Job){0};
    if (build->options->keep_device_files)
        file_write(named_after(translation->input, ".gpu"), translation->device_text);
    return start_job_on_text(kernel_command(build, translation->needs_device_link),
                             translation->device_text, translation->input, ".cu");
}

static const char *mark_of(const Build *build, const Translation *translation)
{
    Mark mark = {OBJECT_FORMAT, translation->uses_cuda ? build->tools->backend : "any",
                 .libraries = libraries_of_modules(translation->modules_used)};
    if (translation->needs_device_link)
        mark.architectures = build->architectures;
    return mark_text(mark);
}

// Marks the host object. In Fortran it also sends the allocator's calls to the runtime, which is
// how an ordinary allocatable comes to hold device memory.
static bool adapt_host_object(const Build *build, const Translation *translation,
                              const char *object)
{
    const char *mark = workspace_path("mark");
    StringList command = WORDS(build->tools->objcopy, "--add-section",
                               text_format(MARK_SECTION "=%s", mark), object);
    if (translation->input->kind == INPUT_FORTRAN)
        WORDS_ADD(&command, "--redefine-syms", path_join(build->tools->prefix, "lib/cufc/renames"));
    return file_write(mark, mark_of(build, translation)) && process_run(command);
}

// The runtime's MPI wrappers refer to the library weakly, so the object must still ask for it.
static StringList wrapped_mpi_calls(const char *object)
{
    static const char OWN[] = "cufc_", WRAPPER[] = "cufc_mpi_";
    StringList calls = {0};
    size_t length = 0;
    const char *at = file_read(object, &length), *end = at ? at + length : NULL;
    while (at && (at = memmem(at, (size_t)(end - at), WRAPPER, strlen(WRAPPER)))) {
        at += strlen(OWN);
        if (!at[strspn(at, G_CSET_a_2_z G_CSET_DIGITS "_")])
            words_add_once(&calls, at);
    }
    return calls;
}

static const char *joined_object(const Build *build, Job host, Job device)
{
    StringList calls =
        build->options->building_runtime ? (StringList){0} : wrapped_mpi_calls(host.object);
    if (!device.object && !calls.count)
        return host.object;
    const char *joined = workspace_path("joined.o");
    StringList command = WORDS(build->tools->linker, "-r", "-o", joined, host.object);
    if (device.object)
        words_add(&command, device.object);
    words_add_prefixed(&command, "--undefined=", calls);
    process_run(command);
    return joined;
}

static void write_summaries(const Translation *translation)
{
    VEC_EACH (summary, translation->summaries)
        file_write_if_changed(summary->path, summary->text);
}

// When host code is wrong the device compiler is not awaited: it ends with the workspace.
static void make_object(const Build *build, const Translation *translation, const char *object,
                        ModulesReady *modules_ready)
{
    Job device = start_device_job(build, translation);
    Job host = start_host_job(build, translation);
    if (!compiler_wait(host.process) || error_count())
        return;
    write_summaries(translation);
    if (build->options->syntax_only || error_count())
        return;
    if (modules_ready)
        modules_ready();
    if (!adapt_host_object(build, translation, host.object) ||
        (device.object && !compiler_wait(device.process)))
        return;
    const char *finished = joined_object(build, host, device);
    if (!error_count())
        file_publish(finished, object);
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
    write_summaries(translation);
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

bool compile_source(const Build *build, const Input *input, const char *object, const char *target,
                    ModulesReady *modules_ready)
{
    const Options *options = build->options;
    const Translation *translation = translate(build, input);
    if (!translation)
        return false;
    if (options->emit_folder)
        emit(translation, options->emit_folder);
    else if (!options->dependencies_only)
        make_object(build, translation, object, modules_ready);
    if (!error_count() && (options->write_dependencies || options->dependencies_only))
        write_dependencies(options, translation, target);
    return !error_count();
}

static void preprocess_fortran(const Build *build, const Input *input, GString *out)
{
    const Source *source = fortran_read(build, input);
    if (!build->options->no_line_markers)
        source_print(source, out);
    else
        VEC_EACH (line, source->lines)
            g_string_append_printf(out, "%s\n", line->text);
}

bool preprocess_source(const Build *build, const Input *input, GString *out)
{
    if (input->kind == INPUT_FORTRAN)
        preprocess_fortran(build, input, out);
    else
        g_string_append(out, c_preprocess(build, input));
    return !error_count();
}
