// Checks the marks of what is to be linked, links device code where needed, and runs the linker.
#include "driver/link/link.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/flags/architectures.h"
#include "driver/link/externals.h"
#include "driver/link/inlined.h"
#include "driver/link/libraries.h"
#include "driver/link/mark.h"
#include "driver/tools/commands.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <stdio.h>

typedef struct {
    StringList inputs, libraries;
    StringList relocatable, architectures; // files with device code to link, and its targets
    bool in_pieces;                        // a shared library holds some of the CUDA code
    LinkageList linkages;
} Link;

// The file that a word of the link names, if it is the user's own; otherwise NULL.
static const char *file_of(const Options *options, const char *word)
{
    if (!g_str_has_prefix(word, "-l"))
        return *word == '-' ? NULL : word;
    StringList names =
        word[2] == ':' ? WORDS(word + 3)
                       : WORDS(text_format("lib%s.so", word + 2), text_format("lib%s.a", word + 2));
    return library_in_named_folders(options, names);
}

static bool mark_fits(const Mark *mark, const char *path, const Toolchain *tools)
{
    if (mark->format != OBJECT_FORMAT)
        error_at((Location){0},
                 "'%s' was compiled by an incompatible version of cufc (object format %d, not %d); "
                 "rebuild it",
                 path, mark->format, OBJECT_FORMAT);
    else if (!text_equal(mark->backend, "any") && !text_equal(mark->backend, tools->backend))
        error_at((Location){0},
                 "'%s' was compiled for the %s back end, but this link is for the %s back end; "
                 "give every step the same --backend",
                 path, mark->backend, tools->backend);
    else
        return true;
    return false;
}

static void inspect(Link *link, const char *path, const Toolchain *tools)
{
    Inspection found = mark_inspect(path);
    VEC_EACH (mark, found.marks) {
        if (!mark_fits(mark, path, tools))
            return;
        VEC_EACH (name, mark->libraries)
            words_add_once(&link->libraries, *name);
        if (!link->architectures.count)
            link->architectures = mark->architectures;
    }
    bool is_shared = path_is_shared_library(path);
    link->in_pieces |= is_shared && found.marks.count;
    if (found.has_relocatable_code && !is_shared)
        words_add_once(&link->relocatable, path);
}

// The result refers to the objects' device code, so it goes before any archive that holds some.
static void link_device_code(Link *link, const Build *build)
{
    const char *object = workspace_path("device-link.o");
    StringList command = nvcc_with_host_compiler(build->tools);
    WORDS_ADD(&command, "-dlink", "-Xcompiler=-fPIC", "-o", object);
    words_add_all(&command,
                  architectures_flags(link->architectures.count ? link->architectures
                                                                : build_architectures(build)));
    words_add_all(&command, link->relocatable);
    process_run(command);
    StringList inputs = WORDS(object);
    words_add_all(&inputs, link->inputs);
    words_add(&inputs, "-lcudadevrt");
    link->inputs = inputs;
}

bool link_program(const Build *build, StringList inputs, const char *output)
{
    const Options *options = build->options;
    VEC_EACH (warning, options->ignored_flags)
        mild_warning_at((Location){0}, "%s", *warning);
    Link link = {0};
    VEC_EACH (word, inputs) {
        const char *library = library_of_flag(*word), *path = file_of(options, *word);
        words_add(library ? &link.libraries : &link.inputs, library ? library : *word);
        if (path && !library) {
            inspect(&link, path, build->tools);
            externals_read(&link.linkages, path);
        }
    }
    const char *runtime = runtime_path(build->tools, build->tools->backend, "libcufc.a");
    if (!file_exists(runtime))
        error_at((Location){0}, "the runtime '%s' is missing; install cufc again", runtime);
    inspect(&(Link){0}, runtime, build->tools);
    if (!error_count() && link.relocatable.count && build->tools->on_gpu)
        link_device_code(&link, build);

    const char *linked = workspace_path(path_name(output));
    StringList command = WORDS(build->tools->fortran, "-o", linked);
    words_add_all(&command, options->link_flags);
    words_add_all(&command, openmp_flags(options));
    if (options->verbose) // CMake learns the libraries of a compiler from the linker's own line
        words_add(&command, "-Wl,-v");
    words_add(&command, "-Wl,--no-as-needed"); // makefiles for nvfortran may put -l before objects
    words_add_all(&command, externals_adapt(link.linkages, build));
    words_add_all(&command, link.inputs);
    words_add_all(&command, runtime_link_flags(build, link.libraries, link.in_pieces));
    if (error_count())
        return false;

    const char *messages;
    bool succeeded = process_wait(process_start(command), &messages);
    StringList supplied = externals_supply(link.linkages, messages);
    if (!succeeded && supplied.count) {
        words_add_all(&command, supplied);
        succeeded = process_wait(process_start(command), &messages);
    }
    fputs(messages, stderr);
    if (!succeeded && !error_count()) {
        error_at((Location){0}, "the link of '%s' failed", output);
        inlined_report_stale(messages);
        explain_link_failure(messages, build->tools);
    }
    return succeeded && file_publish(linked, output);
}
