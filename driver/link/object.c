// Marks, renames and joins objects, with objcopy and ld -r.
#include "driver/link/object.h"

#include "base/text.h"
#include "driver/flags/architectures.h"
#include "driver/link/externals.h"
#include "driver/link/inlined.h"
#include "driver/link/libraries.h"
#include "driver/link/mark.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <string.h>

static const char *mark_of(const Build *build, const Translation *translation)
{
    Mark mark = {OBJECT_FORMAT, translation->uses_cuda ? build->tools->backend : "any",
                 .libraries = libraries_of_modules(translation->modules_used)};
    if (build->options->openmp && build->options->openmp_on_gpu)
        words_add(&mark.libraries, "nvomp");
    if (translation->needs_device_link && build->tools->on_gpu)
        mark.architectures = build_architectures(build);
    return text_format("%s%s", mark_text(mark), externals_text(translation->linkages));
}

// The strings in an object that are whole names and start with `prefix`.
static StringList names_in(const char *object, const char *prefix)
{
    StringList names = {0};
    size_t length = 0;
    const char *at = file_read(object, &length), *end = at ? at + length : NULL;
    for (; at && (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix))); at++)
        if (!at[strspn(at, G_CSET_a_2_z G_CSET_DIGITS "_")])
            words_add_once(&names, at);
    return names;
}

// Sends the calls that read or free host memory to runtime/interpose/checked*.c.
static bool redirect_for_checks(const Build *build, InputKind kind, const char *host)
{
    StringList command = WORDS(build->tools->objcopy, host,
                               "--add-symbol=cufc_is_built_for_checks=.text:0,weak,function");
    StringList calls = WORDS("free", "memcpy", "memmove", "memset", "fwrite");
    for (int k = 0; k < calls.count && (kind == INPUT_FORTRAN || kind == INPUT_C); k++)
        words_add(&command, text_format("--redefine-sym=%s%s=cufc_checked_%s",
                                        kind == INPUT_FORTRAN && k < 2 ? "cufc_" : "",
                                        calls.items[k], calls.items[k]));
    StringList items = WORDS("integer", "logical", "real", "complex", "array");
    VEC_EACH (item, items)
        words_add(&command,
                  text_format("--redefine-sym=_gfortran_transfer_%s_write=cufc_checked_%s_write",
                              *item, *item));
    return process_run(command);
}

bool object_adapt(const Build *build, const Translation *translation, const char *host)
{
    const char *mark = workspace_path("mark");
    StringList command =
        WORDS(build->tools->objcopy, "--add-section", text_format(MARK_SECTION "=%s", mark), host);
    words_add_prefixed(&command, "--redefine-sym=", translation->renames);
    if (build->options->zeroes_memory) // the runtime looks for this symbol
        words_add(&command, "--add-symbol=cufc_zeroes_memory=.text:0,weak,function");
    words_add_all(&command, inlined_definitions(translation));
    // These flags give the runtime's names a second underscore too.
    StringList flags = build->options->fortran_flags, names = {0};
    if (words_contain(flags, "-ff2c") || words_contain(flags, "-fsecond-underscore"))
        names = names_in(host, "cufc_");
    VEC_EACH (name, names)
        if (g_str_has_suffix(*name, "__"))
            words_add(&command,
                      text_format("--redefine-sym=%s=%.*s", *name, (int)strlen(*name) - 1, *name));
    if (translation->input->kind == INPUT_FORTRAN)
        WORDS_ADD(&command, "--redefine-syms", path_join(build->tools->prefix, "lib/cufc/renames"));
    return file_write(mark, mark_of(build, translation)) && process_run(command) &&
           (!build->options->checks || redirect_for_checks(build, translation->input->kind, host));
}

// Fortran has no constructors, so the C compiler makes one.
static const char *starting_object(const Build *build, StringList starters)
{
    const char *source = workspace_path("start.c"), *object = workspace_path("start.o");
    file_write(
        source,
        text_format(
            "void %s(void);\n__attribute__((constructor)) static void start(void) { %s(); }\n",
            words_join(starters, "(void), "), words_join(starters, "(); ")));
    process_run(WORDS(build->tools->c, "-fPIC", "-c", "-o", object, source));
    return object;
}

const char *object_join(const Build *build, const Translation *translation, const char *host,
                        const char *device)
{
    // The runtime's MPI wrappers refer to the library weakly, so the object must still ask for it.
    StringList calls =
        build->options->building_runtime ? (StringList){0} : names_in(host, "cufc_mpi_");
    if (!device && !calls.count && !translation->starters.count)
        return host;
    const char *joined = workspace_path("joined.o");
    StringList command = WORDS(build->tools->linker, "-r", "-o", joined, host);
    if (device)
        words_add(&command, device);
    if (translation->starters.count)
        words_add(&command, starting_object(build, translation->starters));
    VEC_EACH (call, calls)
        words_add(&command, text_format("--undefined=%s", *call + strlen("cufc_")));
    // ld leaves an empty section of this name, for which the next link loses all large commons.
    if (process_run(command))
        process_run(
            WORDS(build->tools->objcopy, "--rename-section=LARGE_COMMON=.lbss.none", joined));
    return joined;
}
