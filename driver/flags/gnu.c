// The flags of gfortran and gcc. Most are handed on; some also tell the translator something.
#include "driver/flags/flags.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/words.h"

enum {
    TO_HOST = TO_FORTRAN | TO_C,
    TO_COMPILERS = TO_HOST | TO_CPU_KERNELS,
    TO_ALL = TO_COMPILERS | TO_LINK,
};

static void define_macro(Options *options, const char *definition)
{
    words_add(&options->macros, text_format("D%s", definition));
}

static void undefine_macro(Options *options, const char *name)
{
    words_add(&options->macros, text_format("U%s", name));
}

static void add_library(Options *options, const char *name)
{
    VEC_PUSH(options->inputs, (Input){.path = text_format("-l%s", name), .kind = INPUT_LINKER});
}

static void set_fixed_margin(Options *options, const char *columns)
{
    enum { NARROWEST = 7 };
    guint64 margin = 0;
    if (text_equal(columns, "none") || text_equal(columns, "0"))
        options->fixed_margin = -1;
    else if (g_ascii_string_to_unsigned(columns, 10, NARROWEST, G_MAXINT, &margin, NULL))
        options->fixed_margin = (int)margin;
    else
        error_at((Location){0}, "'-ffixed-line-length-%s' needs a width or 'none'", columns);
}

static void set_checks(Options *options, const char *list)
{
    StringList checks = words_split(list, ",");
    VEC_EACH (check, checks)
        if (text_equal(*check, "all") || g_str_has_suffix(*check, "bounds"))
            options->check_bounds = !g_str_has_prefix(*check, "no-");
}

static void ask_host_to_dump(Options *options, const char *what)
{
    words_add(&options->host_questions, text_format("-dump%s", what));
}

static void ask_host_to_print(Options *options, const char *what)
{
    words_add(&options->host_questions, text_format("-print-%s", what));
}

static void ask_linker_version(Options *options, const char *value G_GNUC_UNUSED)
{
    words_add(&options->host_questions, "-Wl,--version");
}

const Flag GNU_FLAGS[] = {
    // Stages and outputs.
    {"-c", EXACT, .sets = OPTION(compile_only)},
    {"-E", EXACT, .sets = OPTION(preprocess_only)},
    {"-P", EXACT, .sets = OPTION(no_line_markers)},
    {"-fsyntax-only", EXACT, .sets = OPTION(syntax_only)},
    {"-S", EXACT, .refusal = "use --emit=DIR to see the generated code"},
    {"-o", VALUE, .stores = OPTION(output)},
    {"-x", VALUE, .handle = flags_set_language},
    {"-v", EXACT, .sets = OPTION(verbose)},
    {"--verbose", EXACT, .means = "-v"},
    {"-w", EXACT, TO_HOST, .sets = OPTION(no_warnings)},
    {"-Werror", EXACT, TO_C, .sets = OPTION(warnings_are_errors)}, // see tools/messages.h
    {"-Wno-error", EXACT, TO_C, .clears = OPTION(warnings_are_errors)},
    {"-Wno-error=", PREFIX, TO_HOST, .appends = OPTION(mere_warnings)},
    {"-save-temps", OPTIONAL, .sets = OPTION(keep_device_files)},
    {"-pipe", EXACT, NO_EFFECT},
    {"-dM", EXACT, TO_C, .sets = OPTION(print_macros)},
    {"-Wl,--version", EXACT, .handle = ask_linker_version},
    {"--print-", PREFIX, .handle = ask_host_to_print},
    {"-dump", PREFIX, .handle = ask_host_to_dump},
    {"-print-", PREFIX, .handle = ask_host_to_print},

    // Dependencies.
    {"-M", EXACT, .sets = OPTION(dependencies_only)},
    {"-MM", EXACT, .means = "-M"},
    {"-MMD", EXACT, .sets = OPTION(write_dependencies)},
    {"-MD", EXACT, .means = "-MMD"},
    {"-MP", EXACT, .sets = OPTION(phony_dependencies)},
    {"-MF", VALUE, .stores = OPTION(dependency_file)},
    {"-MT", VALUE, .appends = OPTION(dependency_targets)},
    {"-MQ", VALUE, .appends = OPTION(dependency_targets)},

    // Preprocessing and source form, which cufc does itself.
    {"-D", VALUE, .handle = define_macro},
    {"-U", VALUE, .handle = undefine_macro},
    {"-I", VALUE, .appends = OPTION(include_folders)},
    {"-isystem", VALUE, .appends = OPTION(include_folders)},
    {"-iquote", VALUE, .appends = OPTION(include_folders)},
    {"-idirafter", VALUE, .appends = OPTION(include_folders)},
    {"-include", VALUE, .to = TO_C},
    {"-nostdinc", EXACT, .to = TO_HOST},
    {"-J", VALUE, .stores = OPTION(module_folder)},
    {"-cpp", EXACT, .on = OPTION(preprocess)},
    {"-nocpp", EXACT, .off = OPTION(preprocess)},
    {"-fpreprocessed", EXACT, .off = OPTION(preprocess)},
    {"-traditional", PREFIX, NO_EFFECT},
    {"-ffree-form", EXACT, .off = OPTION(fixed_form)},
    {"-ffixed-form", EXACT, .on = OPTION(fixed_form)},
    {"-ffixed-line-length-", PREFIX, .handle = set_fixed_margin},
    {"-ffree-line-length-", PREFIX, NO_EFFECT},

    // Flags that host and device code must agree on.
    {"-fopenmp", EXACT, .sets = OPTION(openmp)},
    {"-fno-openmp", EXACT, .clears = OPTION(openmp)},
    {"-fopenacc", EXACT, .sets = OPTION(openacc)},
    {"-fno-openacc", EXACT, .clears = OPTION(openacc)},
    {"-fdefault-real-8", EXACT, TO_FORTRAN, .sets = OPTION(real8)},
    {"-fno-default-real-8", EXACT, TO_FORTRAN, .clears = OPTION(real8)},
    {"-fdefault-double-8", EXACT, TO_FORTRAN, .sets = OPTION(double8)},
    {"-fno-default-double-8", EXACT, TO_FORTRAN, .clears = OPTION(double8)},
    {"-fdefault-integer-8", EXACT, TO_FORTRAN, .sets = OPTION(integer8)},
    {"-fno-default-integer-8", EXACT, TO_FORTRAN, .clears = OPTION(integer8)},
    {"-fimplicit-none", EXACT, TO_FORTRAN, .sets = OPTION(implicit_none)},
    {"-fno-implicit-none", EXACT, TO_FORTRAN, .clears = OPTION(implicit_none)},
    {"-fbackslash", EXACT, TO_FORTRAN, .sets = OPTION(backslash)},
    {"-fno-backslash", EXACT, TO_FORTRAN, .clears = OPTION(backslash)},
    {"-fno-automatic", EXACT, TO_FORTRAN, .sets = OPTION(save_locals)},
    {"-fautomatic", EXACT, TO_FORTRAN, .clears = OPTION(save_locals)},
    {"-fno-realloc-lhs", EXACT, TO_FORTRAN, .sets = OPTION(no_reallocation)},
    {"-frealloc-lhs", EXACT, TO_FORTRAN, .clears = OPTION(no_reallocation)},
    {"-fno-underscoring", EXACT, TO_FORTRAN, .sets = OPTION(no_underscoring)},
    {"-funderscoring", EXACT, TO_FORTRAN, .clears = OPTION(no_underscoring)},
    {"-fcheck=", PREFIX, TO_FORTRAN, .handle = set_checks},
    {"-fbounds-check", EXACT, .means = "-fcheck=bounds"},
    {"-ffp-contract=off", EXACT, TO_HOST, .off = OPTION(fused_multiply_add)},
    {"-fpack-derived", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-fshort-enums", EXACT, TO_HOST, .stores = OPTION(layout_flag)},
    {"-fdefault-real-10", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-fdefault-real-16", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-finteger-4-integer-8", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-freal-4-real-8", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-freal-4-real-10", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-freal-4-real-16", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-freal-8-real-4", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-freal-8-real-10", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-freal-8-real-16", EXACT, TO_FORTRAN, .stores = OPTION(layout_flag)},
    {"-flto", OPTIONAL, .warning = "cufc must rename the allocator in each Fortran object"},

    // Linking.
    {"-L", VALUE, TO_LINK, .appends = OPTION(library_folders)},
    {"-l", VALUE, .handle = add_library},
    {"-Wl,", PREFIX, .to = TO_LINK_IN_PLACE},
    {"-Xlinker", VALUE, .to = TO_LINK_IN_PLACE},
    {"-shared", EXACT, TO_LINK, .sets = OPTION(shared_library)},
    {"-shared", PREFIX, .to = TO_LINK},
    {"-static", PREFIX, .to = TO_LINK},
    {"-rdynamic", EXACT, .to = TO_LINK},
    {"-pie", EXACT, .to = TO_LINK},
    {"-no-pie", EXACT, .to = TO_LINK},
    {"-nostartfiles", EXACT, .to = TO_LINK},
    {"-s", EXACT, .to = TO_LINK},
    {"-z", EQUALS, .to = TO_LINK},
    {"-u", EQUALS, .to = TO_LINK},
    {"-fuse-ld=", PREFIX, .to = TO_LINK},

    // Whole families, whose members the host compiler judges.
    {"-std=c", PREFIX, .to = TO_C},
    {"-std=gnu", EXACT, .to = TO_FORTRAN},
    {"-std=gnu", PREFIX, .to = TO_C},
    {"-std=", PREFIX, .to = TO_FORTRAN},
    {"-fdiagnostics-", PREFIX, NO_EFFECT},
    {"-fsanitize", PREFIX, .to = TO_ALL},
    {"-fprofile", PREFIX, .to = TO_HOST | TO_LINK},
    {"-finstrument-functions", EXACT, .to = TO_HOST},
    {"-f", PREFIX, .to = TO_HOST | TO_LINK},
    {"-mcmodel=", PREFIX, .to = TO_HOST | TO_LINK},
    {"-m", PREFIX, .to = TO_ALL},
    {"-g", PREFIX, .to = TO_ALL},
    {"-O", PREFIX, .to = TO_HOST},
    {"-W", PREFIX, .to = TO_HOST},
    {"-pedantic", PREFIX, .to = TO_HOST},
    {"-pthread", EXACT, .to = TO_ALL},
    {"-pg", EXACT, .to = TO_ALL},
    {"-p", EXACT, .to = TO_ALL},
    {"--coverage", EXACT, .to = TO_HOST | TO_LINK},
    {"--param", EQUALS, .to = TO_HOST},
    {"--sysroot", EQUALS, .to = TO_ALL},
    {"-B", VALUE, .to = TO_ALL},
    {0},
};
