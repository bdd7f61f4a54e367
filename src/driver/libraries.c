// The table of libraries, and the flags that link them and the runtime.
#include "driver/libraries.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/words.h"

const Library LIBRARIES[] = {
    {"cublas", NULL, "cublas cublas_v2", "-lcublas", "-llapack -lblas"},
    {"cufft", NULL, "cufft", "-lcufft", "-lfftw3 -lfftw3f"},
    {"curand", NULL, "curand", "-lcurand", ""},
    {"cusolver", NULL, "cusolverdn", "-lcusolver -lcublas", "-llapack -lblas"},
    {"nvtx", "nvToolsExt", "nvtx", "", ""},
    {"nvtx3", NULL, "", "", ""},
    {"cusparse", NULL, "", "-lcusparse", NULL},
    {"cutensor", NULL, "", "-lcutensor", NULL},
    {"nccl", NULL, "", "-lnccl", NULL},
    {"cudart", "cudart_static", "", "", ""},
    {"cuda", NULL, "", "-lcuda", ""},
    {0},
};

static const Library *find_library(const char *name)
{
    for (const Library *each = LIBRARIES; each->name; each++)
        if (text_equal(each->name, name) || g_strcmp0(each->other_name, name) == 0)
            return each;
    return NULL;
}

StringList libraries_of_modules(StringList modules)
{
    StringList names = {0};
    for (const Library *each = LIBRARIES; each->name; each++) {
        StringList own = words_split(each->modules, " ");
        VEC_EACH (module, own)
            if (words_contain(modules, *module))
                words_add_once(&names, each->name);
    }
    return names;
}

static void add_library(StringList *flags, const Build *build, const char *name)
{
    const Library *library = find_library(name);
    if (!library)
        error_at((Location){0}, "unknown library '%s' in '-cudalib'", name);
    else if (!build->tools->on_gpu && !library->on_cpu)
        warning_at((Location){0}, "the CPU back end has no '%s', so it is not linked", name);
    else
        words_add_split(flags, build->tools->on_gpu ? library->on_gpu : library->on_cpu);
}

const char *library_of_flag(const char *flag)
{
    const Library *library = g_str_has_prefix(flag, "-l") ? find_library(flag + 2) : NULL;
    return library ? library->name : NULL;
}

static void add_cuda_runtime(StringList *flags, const Build *build)
{
    const char *folder = build->tools->cuda_libs;
    if (folder)
        WORDS_ADD(flags, text_format("-L%s", folder), text_format("-L%s/stubs", folder),
                  text_format("-Wl,-rpath,%s", folder));
    words_add(flags, build->options->shared_cudart ? "-lcudart" : "-lcudart_static");
}

StringList runtime_link_flags(const Build *build, StringList needed)
{
    const Toolchain *tools = build->tools;
    StringList flags =
        WORDS(runtime_path(tools, tools->backend, "libcufc.a"), "-Wl,--push-state,--as-needed");
    StringList names = {0};
    words_add_all(&needed, build->options->cuda_libraries);
    VEC_EACH (name, needed)
        if (!text_equal(*name, "all")) // modules that are used bring their libraries anyway
            words_add_once(&names, *name);
    VEC_EACH (name, names)
        add_library(&flags, build, *name);
    if (tools->on_gpu)
        add_cuda_runtime(&flags, build);
    else
        words_add_split(&flags, "-l:libboost_context.a -lgomp");
    words_add_split(&flags, "-lgfortran -lstdc++ -lm -ldl -lrt -lpthread -Wl,--pop-state");
    return flags;
}
