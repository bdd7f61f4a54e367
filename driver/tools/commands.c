// Builds the command lines of gfortran, gcc, g++ and nvcc.
#include "driver/tools/commands.h"

#include "base/text.h"
#include "driver/flags/architectures.h"
#include "driver/fortran_source.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"
#include "driver/translate.h"

#include <string.h>

// One line a message, which messages.c reads.
static const char PLAIN_MESSAGES[] = "-fno-diagnostics-show-caret -fdiagnostics-color=never";

// Turns off the optimisations that would give wrong results. The user's own flags come later, and
// may turn them on again.
static StringList safety_flags(const char *compiler, bool allocates_on_device)
{
    const char *version = compiler_version(compiler);
    if (!version)
        return (StringList){0};
    // At -O3, gcc 12.2 puts the parts of a distributed loop in the wrong order.
    StringList flags = WORDS("-fno-tree-loop-distribution");
    // A pair of double-float-double conversions loses its rounding when it is packed.
    if (strverscmp(version, "13.2") < 0)
        words_add(&flags, "-fno-tree-slp-vectorize");
    // An allocation whose memory is unused would be taken to succeed, and never reach the runtime.
    if (allocates_on_device && strverscmp(version, "15") >= 0)
        words_add(&flags, "-fno-malloc-dce");
    return flags;
}

// Flags that would hold generated statements, or what nvfortran forgives, against the user.
static bool is_too_strict(const char *flag)
{
    return (g_str_has_prefix(flag, "-std=f") || g_str_has_prefix(flag, "-pedantic") ||
            text_equal(flag, "-Wpedantic"));
}

StringList openmp_flags(const Options *options)
{
    if (!options->openmp)
        return (StringList){0};
    VEC_EACH (flag, options->link_flags)
        if (g_str_has_prefix(*flag, "-foffload"))
            return WORDS("-fopenmp");
    return WORDS("-fopenmp", "-foffload=disable");
}

// gcc calls the runtime before each access, through the hooks of its thread sanitizer. The user's
// own flags come later, and may ask for more debugging information.
static StringList check_flags(const Options *options, StringList given)
{
    if (!options->checks)
        return (StringList){0};
    VEC_EACH (flag, given)
        if (g_str_has_prefix(*flag, "-fsanitize=") && !text_equal(*flag, "-fsanitize=undefined"))
            return WORDS("-g1");
    return WORDS("-g1", "-fsanitize=thread", "-fno-optimize-sibling-calls");
}

// Makefiles for nvfortran count on its first level of optimisation, unless they ask for -O or -g.
static bool leaves_optimisation_open(const Options *options)
{
    VEC_EACH (flag, options->fortran_flags)
        if (g_str_has_prefix(*flag, "-O") || g_str_has_prefix(*flag, "-g"))
            return false;
    return true;
}

StringList fortran_command(const Build *build, const Translation *translation, const char *folder)
{
    const Options *options = build->options;
    StringList command = WORDS(build->tools->fortran);
    words_add_split(&command, PLAIN_MESSAGES);
    words_add_all(&command, translation->host_flags);
    words_add_all(&command, safety_flags(build->tools->fortran, translation->uses_cuda));
    words_add_all(&command, openmp_flags(options));
    words_add_all(&command, check_flags(options, options->fortran_flags));
    if (leaves_optimisation_open(options))
        words_add(&command, "-O1");
#ifdef __x86_64__
    // The shadows of static device arrays may, across all objects, pass the default limit of 2 GB.
    if (translation->uses_cuda)
        words_add(&command, "-mcmodel=medium");
#endif
    VEC_EACH (flag, options->fortran_flags)
        if (!translation->uses_cuda || !is_too_strict(*flag))
            words_add(&command, *flag);
    bool fixed = text_equal(translation->host_suffix, ".f");
    WORDS_ADD(&command, "-fpreprocessed", fixed ? "-ffixed-form" : "-ffree-form");
    if (fixed && options->fixed_margin)
        words_add(&command, text_format("-ffixed-line-length-%d", MAX(options->fixed_margin, 0)));
    StringList searched = module_folders(build, translation->input);
    VEC_EACH (each, searched)
        if (g_file_test(*each, G_FILE_TEST_IS_DIR))
            WORDS_ADD(&command, "-I", path_absolute(*each));
    // gfortran adds the source's folder by its relative name, which means nothing where it runs.
    words_add(&command, "-Wno-missing-include-dirs");
    words_add(&command, text_format("-fdebug-prefix-map=%s=%s", folder, path_absolute(".")));
    return command;
}

static void add_headers(StringList *command, const Toolchain *tools)
{
    StringList folders = toolchain_header_folders(tools);
    VEC_EACH (folder, folders)
        WORDS_ADD(command, "-isystem", *folder);
    WORDS_ADD(command, "-D", toolchain_backend_macro(tools));
}

static void add_preprocessor_flags(StringList *command, const Build *build)
{
    words_add_prefixed(command, "-", build->options->macros);
    words_add_prefixed(command, "-I", build->options->include_folders);
    add_headers(command, build->tools);
    if (build->options->openacc)
        WORDS_ADD(command, "-D_OPENACC=202211", "-isystem",
                  path_join(build->tools->prefix, "include/cufc/standard"));
}

StringList c_command(const Build *build, const Input *input)
{
    const Toolchain *tools = build->tools;
    StringList command = WORDS(input->kind == INPUT_C ? tools->c : tools->cxx, "-D__CUFC__");
    if (input->kind == INPUT_C) // -x may have overruled the suffix
        WORDS_ADD(&command, "-x", "c");
    words_add_split(&command, PLAIN_MESSAGES);
    words_add_all(&command, safety_flags(command.items[0], false));
    words_add_all(&command, openmp_flags(build->options));
    if (input->kind == INPUT_C)
        words_add_all(&command, check_flags(build->options, build->options->c_flags));
    words_add_all(&command, build->options->c_flags);
    add_preprocessor_flags(&command, build);
    return command;
}

static StringList nvcc_command(const Build *build, bool relocatable)
{
    StringList command = nvcc_with_host_compiler(build->tools);
    WORDS_ADD(&command, "-x", "cu", "-O3", "-Xcompiler=-fPIC");
    words_add_prefixed(&command, "-Xcompiler=", safety_flags(build->tools->cxx, false));
    if (relocatable)
        words_add(&command, "-rdc=true");
    words_add_all(&command, architectures_flags(build_architectures(build)));
    words_add_all(&command, device_code_flags(build->options));
    words_add_all(&command, build->options->nvcc_flags);
    return command;
}

static StringList cpu_command(const Build *build)
{
    const Options *options = build->options;
    StringList command = WORDS(build->tools->cxx, "-x", "c++", "-fPIC");
    words_add_split(&command, PLAIN_MESSAGES);
    // The checks put a call before each access, which leaves little to optimise.
    words_add_split(&command, options->device_debug ? "-O0 -g" : options->checks ? "-O1" : "-O3");
    words_add_split(&command, "-fopenmp-simd -fno-math-errno -fno-strict-aliasing "
                              "-fno-semantic-interposition -fstack-clash-protection");
    words_add_all(&command, safety_flags(build->tools->cxx, false));
    if (options->fused_multiply_add == CHOICE_OFF)
        words_add(&command, "-ffp-contract=off");
    if (words_contain(options->fortran_flags, "-O3") ||
        words_contain(options->fortran_flags, "-Ofast"))
        words_add(&command, "-DCUFC_VECTOR_MATH");
    words_add_all(&command, options->cpu_kernel_flags);
    return command;
}

StringList kernel_command(const Build *build, bool relocatable)
{
    bool on_gpu = build->tools->on_gpu;
    StringList command = on_gpu ? nvcc_command(build, relocatable) : cpu_command(build);
    WORDS_ADD(&command, "-std=c++17", "-w");
    if (!on_gpu)
        words_add(&command, "-fno-exceptions");
    add_headers(&command, build->tools);
    return command;
}

StringList cuda_c_command(const Build *build, bool relocatable)
{
    bool on_gpu = build->tools->on_gpu;
    StringList command = on_gpu ? nvcc_command(build, relocatable) : cpu_command(build);
    if (!on_gpu)
        WORDS_ADD(&command, "-std=c++17", "-include", "cufc/platform/platform.cuh");
    add_preprocessor_flags(&command, build);
    return command;
}
