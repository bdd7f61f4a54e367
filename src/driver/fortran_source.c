// Turns flags into the form, macros and search paths of a Fortran source.
#include "driver/fortran_source.h"

#include "base/text.h"
#include "driver/files.h"
#include "driver/process.h"
#include "driver/words.h"

#include <string.h>

static bool choose(Choice choice, bool otherwise)
{
    return choice == CHOICE_DEFAULT ? otherwise : choice == CHOICE_ON;
}

// Host code is gfortran's, so the macros that describe the compiler are too. nvfortran's would
// select code that calls its private libraries.
static void add_host_macros(StringList *macros, const Build *build)
{
    static const char DEFINE[] = "#define ";
    StringList command = WORDS(build->tools->fortran, "-E", "-dM", "-xf95-cpp-input", "/dev/null");
    if (build->options->openmp)
        words_add(&command, "-fopenmp");
    const char *answer = process_query(command);
    StringList lines = words_split(answer ? answer : "", "\n");
    VEC_EACH (line, lines) {
        if (!g_str_has_prefix(*line, DEFINE))
            continue;
        const char *name = *line + strlen(DEFINE);
        int length = (int)strcspn(name, " ");
        words_add(macros, text_format("D%.*s=%s", length, name, name + length + !!name[length]));
    }
}

static StringList macros_of(const Build *build)
{
    StringList macros = WORDS("D__CUFC__", "D__linux__");
#if defined(__x86_64__)
    words_add(&macros, "D__x86_64__");
#elif defined(__aarch64__)
    words_add(&macros, "D__aarch64__");
#endif
    words_add(&macros, text_format("D%s", toolchain_backend_macro(build->tools)));
    if (build->options->openacc)
        words_add(&macros, "D_OPENACC=201711");
    add_host_macros(&macros, build);
    words_add_all(&macros, build->options->macros);
    return macros;
}

// omp_lib.h lies in a folder of gfortran's own.
static StringList include_folders(const Build *build)
{
    StringList folders = {0};
    words_add_all(&folders, build->options->include_folders);
    words_add(&folders, module_output_folder(build->options));
    if (!build->options->openmp)
        return folders;
    const char *own = process_query(WORDS(build->tools->fortran, "-print-file-name=finclude"));
    words_add_all(&folders, words_split(own ? own : "", "\n"));
    return folders;
}

Source *fortran_read(const Build *build, const Input *input)
{
    const Options *options = build->options;
    SourceOptions reading = {
        .fixed_form = choose(options->fixed_form, input->fixed_form),
        .fixed_margin = options->fixed_margin,
        .preprocess = choose(options->preprocess, input->preprocess || options->preprocess_only),
        .cuda = input->cuda || options->cuda,
        .openmp = options->openmp,
        .openacc = options->openacc,
        .include_folders = include_folders(build),
    };
    if (reading.preprocess)
        reading.macros = macros_of(build);
    return source_read_file(input->path, &reading);
}

const char *module_output_folder(const Options *options)
{
    if (options->module_folder)
        return options->module_folder;
    return options->emit_folder ? options->emit_folder : ".";
}

StringList module_folders(const Build *build, const Input *input)
{
    const Options *options = build->options;
    StringList folders = options->emit_folder ? WORDS(options->emit_folder, ".") : WORDS(".");
    words_add_once(&folders, path_folder(input->path));
    VEC_EACH (folder, options->include_folders)
        words_add_once(&folders, *folder);
    words_add_once(&folders, module_output_folder(options));
    words_add(&folders, runtime_path(build->tools, build->tools->backend, "modules"));
    return folders;
}
