// Turns flags into the form, macros and search paths of a Fortran source.
#include "driver/fortran_source.h"

#include "driver/flags/identity.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"

Source *fortran_read(const Build *build, const Input *input)
{
    const Options *options = build->options;
    SourceOptions reading = {
        .fixed_form = choose(options->fixed_form, input->fixed_form),
        .fixed_margin = options->fixed_margin,
        .no_padding = words_contain(options->fortran_flags, "-fno-pad-source"),
        .debug_lines = words_contain(options->fortran_flags, "-fd-lines-as-code"),
        .preprocess = choose(options->preprocess, input->preprocess || options->preprocess_only),
        .cuda = input->cuda || options->cuda,
        .openmp = options->openmp,
        .openacc = options->openacc,
        .openmp_on_gpu = options->openmp && options->openmp_on_gpu,
    };
    words_add_all(&reading.include_folders, options->include_folders);
    words_add(&reading.include_folders, module_output_folder(options));
    if (options->openacc) // for openacc_lib.h
        words_add(&reading.include_folders,
                  runtime_path(build->tools, build->tools->backend, "modules"));
    // omp_lib.h lies in a folder of gfortran's own.
    StringList question = WORDS(build->tools->fortran, "-print-file-name=finclude");
    const char *own = options->openmp ? process_query_line(question) : NULL;
    if (own)
        words_add(&reading.include_folders, own);
    if (reading.preprocess) {
        reading.macros = identity_macros(build);
        words_add_all(&reading.macros, options->macros);
    }
    return source_read(input->path, NULL, 0, &reading);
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
