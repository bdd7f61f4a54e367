// The cufc command: answers questions, or builds its inputs.
#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/compile.h"
#include "driver/depend.h"
#include "driver/faults.h"
#include "driver/flags/identity.h"
#include "driver/link/libraries.h"
#include "driver/schedule.h"
#include "driver/tools/doctor.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: cufc [flags] files...\n"
    "Compiles CUDA Fortran (.cuf, or any Fortran under -cuda), annotated C (.c) and CUDA C (.cu).\n"
    "The flags of gfortran and nvfortran work too; 'man cufc' has them all.\n"
    "\n"
    "  -c, -E, -o FILE        compile only; preprocess only; name the output\n"
    "  -cuda, -acc, -mp       turn on CUDA Fortran, OpenACC, OpenMP\n"
    "  -gpu=LIST              ccNN, managed, fastmath, nofma, maxregcount:N, debug, keep...\n"
    "  -cudalib=LIST          link cublas, cufft, curand, cusolver, cusparse, nvtx\n"
    "  -module DIR            write modules to DIR, and look for them there\n"
    "  -Minfo                 say what each loop, copy and automatic array became\n"
    "  -MMD, -MP, -MF FILE    write dependencies on includes and modules\n"
    "  --backend=cuda|cpu     run device code on the GPU or on host threads\n"
    "  --scratch=PLACE        put automatic arrays in auto, fixed, shared or pool\n"
    "  --keep-arrays          place automatic arrays, but do not fuse their loops\n"
    "  --check                let CUFC_CHECK=1 watch the program's memory accesses\n"
    "  --emit=DIR             write the generated sources to DIR, and compile nothing\n"
    "  --dump-ir[=PASS]       print the device code's IR after the last pass, or after PASS\n"
    "  --scan                 print make rules that order the sources by their modules\n"
    "  --cflags, --libs       print what another compiler needs to use the runtime\n"
    "  --doctor               report the compilers, GPU and libraries found\n"
    "  -v, --help, --version  show the commands run; this text; the version\n";

static void print_flags(const Build *build)
{
    const Toolchain *tools = build->tools;
    StringList flags = {0};
    if (build->options->print_cflags) {
        words_add_prefixed(&flags, "-I", toolchain_header_folders(tools));
        words_add(&flags, text_format("-I%s", runtime_path(tools, tools->backend, "modules")));
    }
    if (build->options->print_libs)
        words_add_all(&flags, runtime_link_flags(build, (StringList){0}, false));
    if (!error_count())
        puts(words_for_shell(flags));
}

// Only those that a Fortran source starts with, which is what build systems ask for.
static void print_macros(const Build *build)
{
    StringList macros = identity_macros(build);
    VEC_EACH (macro, macros) {
        g_auto(GStrv) parts = g_strsplit(*macro + 1, "=", 2);
        if (**macro == 'D')
            printf("#define %s %s\n", parts[0], parts[1] ? parts[1] : "1");
        else
            printf("#undef %s\n", parts[0]);
    }
}

static void ask_host_compiler(const Build *build)
{
    StringList command = WORDS(build->tools->fortran);
    words_add_all(&command, build->options->host_questions);
    const char *answer = process_query(command);
    if (answer)
        fputs(answer, stdout);
    else
        error_at((Location){0}, "'%s' failed", words_for_shell(command));
}

static void print_or_write(const char *path, const char *text)
{
    if (error_count())
        return;
    if (path && !text_equal(path, "-"))
        file_write(path, text);
    else
        fputs(text, stdout);
}

// A source whose suffix has no capitals gets nvfortran's, which differs from its own.
static const char *preprocessed_name(const Input *input)
{
    const char *name = path_name(input->path), *suffix = strrchr(name, '.');
    g_autofree char *lower = g_ascii_strdown(suffix ? suffix : ".f", -1);
    return path_with_suffix(name, input->kind != INPUT_FORTRAN ? ".i"
                                  : text_equal(lower, suffix)  ? ".f"
                                                               : lower);
}

static void preprocess_inputs(const Build *build)
{
    const Options *options = build->options;
    bool is_apart = options->saves_preprocessed && !options->output;
    GString *out = text_buffer();
    VEC_EACH (input, options->inputs) {
        const char *output = is_apart ? preprocessed_name(input) : options->output;
        if (output && file_is_same(input->path, output))
            error_at((Location){0}, "the output '%s' is also an input", output);
        else if (input->kind != INPUT_LINKER)
            preprocess_source(build, input, is_apart ? g_string_truncate(out, 0) : out);
        if (is_apart && input->kind != INPUT_LINKER)
            print_or_write(output, out->str);
    }
    if (!is_apart)
        print_or_write(options->output, out->str);
}

// Returns how many inputs are files or libraries, rather than flags for the linker.
static int check_inputs(const Options *options)
{
    int files = 0;
    const char *previous = "";
    VEC_EACH (input, options->inputs) {
        bool is_file = *input->path != '-' && !text_equal(previous, "-Xlinker");
        previous = input->path;
        files += is_file || g_str_has_prefix(input->path, "-l");
        if (!is_file)
            continue;
        if (access(input->path, R_OK) < 0)
            error_at((Location){0}, "cannot read '%s': %s", input->path, g_strerror(errno));
        else if (g_file_test(input->path, G_FILE_TEST_IS_DIR))
            error_at((Location){0}, "'%s' is a folder", input->path);
        else if (input->kind == INPUT_LINKER && !options_ask_to_link(options))
            mild_warning_at((Location){0}, "'%s' is not used, since nothing is linked",
                            input->path);
    }
    return files;
}

static bool use_inputs(const Build *build)
{
    const Options *options = build->options;
    if (!check_inputs(options))
        error_at((Location){0}, "no input files");
    if (error_count())
        return false;
    if (options->scan) {
        print_or_write(options->dependency_file, scan_rules(build));
    } else if (options->preprocess_only && !options->dependencies_only) {
        preprocess_inputs(build);
    } else {
        if (options->emit_folder)
            folder_make(options->emit_folder);
        if (options->module_folder)
            folder_make(options->module_folder);
        return !error_count() && build_inputs(build);
    }
    return true;
}

// Returns false for a failure that another process has reported.
static bool run(Options *options)
{
    bool has_inputs = options->inputs.count > 0;
    if (options->help)
        return fputs(USAGE, stdout) >= 0;
    if (options->version || options->announce || (options->verbose && !has_inputs)) {
        identity_print_version(options);
        fflush(stdout); // before any worker inherits it
        if (options->version || !has_inputs)
            return true;
    }
    Build build = {.options = options, .tools = toolchain_find(options)};
    if (error_count())
        return false;
    // The assembler of CUDA 12.0 crashes on the line information of some inlined code.
    if (build.tools->on_gpu && build.tools->nvcc && options->line_info == CHOICE_DEFAULT &&
        g_strcmp0(toolkit_version(build.tools), "12.0") == 0)
        options->line_info = CHOICE_OFF;
    if (options->doctor)
        return doctor_report(build.tools);
    if (options->print_macros && options->preprocess_only &&
        !(has_inputs && VEC_LAST(options->inputs).kind == INPUT_C))
        print_macros(&build);
    else if (options->print_cflags || options->print_libs)
        print_flags(&build);
    else if (options->host_questions.count)
        ask_host_compiler(&build);
    else
        return use_inputs(&build);
    return true;
}

int main(int count G_GNUC_UNUSED, char **arguments)
{
    faults_prepare();
    Options *options = options_parse(arguments);
    bool succeeded = false;
    if (!error_count()) {
        diagnostics_configure(
            (DiagnosticOptions){.info = options->info,
                                .no_warnings = options->no_warnings,
                                .warnings_are_errors = options->warnings_are_errors});
        process_set_verbose(options->verbose);
        succeeded = run(options);
    }
    if (fflush(stdout) != 0)
        error_at((Location){0}, "cannot write the output: %s", g_strerror(errno));
    succeeded &= !error_count();
    workspace_close();
    arena_release();
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
