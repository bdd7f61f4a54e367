// The table of libraries, and the flags that link them and the runtime.
#include "driver/link/libraries.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"

#include <string.h>

typedef struct {
    const char *name;    // as in -cudalib
    const char *modules; // using one of them links the library
    const char *on_gpu;  // linker flags
    const char *on_cpu;  // likewise, or NULL where nothing stands in
    const char *package; // of what stands in
    const char *aliases; // other names, in -cudalib or -l
    const char *file;    // of a library that comes with nvfortran, but not with the toolkit
} Library;

// The runtime loads LAPACK by itself, and hears of a bad argument through its own xerbla.
#define LAPACK                                                                                     \
    .on_cpu = "-llapack -lblas -Wl,--export-dynamic-symbol=xerbla_", .package = "libopenblas-dev"
#define FFTW .on_cpu = "-lfftw3 -lfftw3f", .package = "libfftw3-dev"

static const Library LIBRARIES[] = {
    {"cublas", "cublas cublas_v2", "-lcublas", LAPACK, .aliases = "cublasxt cudaforwrapblas"},
    {"cusolver", "cusolverdn", "-lcusolver -lcublas", LAPACK},
    {"cusparse", "cusparse", "-lcusparse", LAPACK},
    {"cufft", "cufft cufftxt", "-lcufft", FFTW, .aliases = "nvhpcwrapcufft cufftmp"},
    {"cufftw", "", "-lcufftw -lcufft", FFTW},
    {"curand", "curand", "-lcurand", .on_cpu = ""},
    {"cublasLt", "", "-lcublasLt", .aliases = "cublaslt"},
    {"cutensor", "", "-lcutensor", .file = "libcutensor.so"},
    {"nccl", "nccl", "-lnccl", .file = "libnccl.so"},
    {"nvshmem", "", "-lnvshmem_host -lnvshmem_device", .file = "libnvshmem_host.so"},
    {"cuda", "", "-lcuda", .on_cpu = ""},
    {"cudadevrt", "", "-lcudadevrt", .on_cpu = ""},

    // cufc's runtime supplies these, or takes their place.
    {"nvtx", "", "", "", .aliases = "nvtx3 nvToolsExt nvtx3interop nvhpcwrapnvtx"},
    {"cudart", "", "", "", .aliases = "cudart_static"},
    {"cudafor", "", "", "", .aliases = "cudafor2 cudadevice acchost accdevice accdevaux acccuda"},
    {"nvomp", "", "", .on_cpu = ""},
    {"gomp", "", "-lgomp", .on_cpu = "-lgomp"}, // after the runtime, which has some of its names
    {"nvf", "", "", "", .aliases = "nvc nvcpumath pgf90 pgf90rtl pgftnrtl pgc pgmath"},
    {0},
};

static const Library *find_library(const char *name)
{
    for (const Library *each = LIBRARIES; each->name; each++)
        if (text_equal(each->name, name) ||
            (each->aliases && words_contain(words_split(each->aliases, " "), name)))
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

const char *library_in_named_folders(const Options *options, StringList files)
{
    StringList folders = {0};
    words_add_all(&folders, options->library_folders);
    if (g_getenv("LIBRARY_PATH"))
        words_add_all(&folders, words_split(g_getenv("LIBRARY_PATH"), ":"));
    VEC_EACH (folder, folders)
        VEC_EACH (file, files)
            if (file_exists(path_join(*folder, *file)))
                return path_join(*folder, *file);
    return NULL;
}

// Makefiles name libraries that only some of their configurations call.
static void add_library(StringList *flags, const Build *build, const char *name)
{
    const Library *library = find_library(name);
    if (!library)
        error_at((Location){0}, "unknown library '%s' in '-cudalib'", name);
    else if (!build->tools->on_gpu && !library->on_cpu)
        mild_warning_at((Location){0}, "the CPU back end has no '%s', so it is not linked", name);
    else if (library->file && !library_in_named_folders(build->options, WORDS(library->file)) &&
             !toolchain_library(build->tools, library->file))
        mild_warning_at((Location){0}, "'%s' was not found, so it is not linked", library->file);
    else
        words_add_split(flags, build->tools->on_gpu ? library->on_gpu : library->on_cpu);
}

const char *library_of_flag(const char *flag)
{
    const Library *library = g_str_has_prefix(flag, "-l") ? find_library(flag + 2) : NULL;
    return library ? library->name : NULL;
}

// The calls of libgomp that runtime/offload/directives/tasks.c wraps.
static void add_openmp_target(StringList *flags, const Toolchain *tools)
{
    static const char *const WRAPPED[] = {"barrier",
                                          "barrier_cancel",
                                          "loop_end",
                                          "loop_end_cancel",
                                          "parallel",
                                          "sections_end",
                                          "sections_end_cancel",
                                          "single_copy_end",
                                          "single_copy_start",
                                          "task",
                                          "taskgroup_end",
                                          "taskloop",
                                          "taskloop_ull",
                                          "taskwait",
                                          "taskwait_depend"};
    words_add(flags, runtime_path(tools, tools->backend, "openmp.o"));
    for (size_t k = 0; k < G_N_ELEMENTS(WRAPPED); k++)
        WORDS_ADD(flags, "-Xlinker", text_format("--wrap=GOMP_%s", WRAPPED[k]));
}

// nvcc takes -Xlinker, but not -Wl.
StringList runtime_link_flags(const Build *build, StringList needed, bool in_pieces)
{
    const Toolchain *tools = build->tools;
    StringList flags = {0};
    if (words_contain(needed, "nvomp") || (build->options->openmp && build->options->openmp_on_gpu))
        add_openmp_target(&flags, tools);
    WORDS_ADD(&flags, runtime_path(tools, tools->backend, "libcufc.a"), "-Xlinker", "--push-state",
              "-Xlinker", "--as-needed");
    StringList names = {0};
    words_add_all(&needed, build->options->cuda_libraries);
    VEC_EACH (name, needed)
        if (!text_equal(*name, "all")) // modules that are used bring their libraries anyway
            words_add_once(&names, *name);
    VEC_EACH (name, names)
        add_library(&flags, build, *name);
    if (tools->on_gpu) {
        // Each copy of the static CUDA runtime knows only the kernels that were linked with it, so
        // code in several shared objects must have the shared one.
        bool shared =
            choose(build->options->shared_cudart, in_pieces || build->options->shared_library);
        VEC_EACH (folder, tools->cuda_libs)
            WORDS_ADD(&flags, text_format("-L%s", *folder), text_format("-L%s/stubs", *folder));
        words_add(&flags, shared ? "-lcudart" : "-lcudart_static");
    } else {
        words_add_split(&flags, "-l:libboost_context.a -lgomp");
    }
    VEC_EACH (folder, tools->cuda_libs) // the runtime also opens NVRTC and cuRAND by name
        WORDS_ADD(&flags, "-Xlinker", text_format("-rpath=%s", *folder));
    // libgfortran calls all of these once a program has threads, but refers to them only weakly.
    if (words_contain(build->options->link_flags, "-static"))
        words_add_prefixed(&flags, "-upthread_",
                           words_split("cond_broadcast cond_destroy cond_init cond_wait create "
                                       "getspecific join key_create key_delete mutex_destroy "
                                       "mutex_init mutex_lock mutex_trylock mutex_unlock self "
                                       "setspecific rwlock_rdlock rwlock_unlock rwlock_wrlock",
                                       " "));
    words_add_split(&flags, "-lgfortran -lstdc++ -lm -ldl -lrt -lpthread -Xlinker --pop-state");
    return flags;
}

static bool lacks_stand_in(const char *messages, const Library *library)
{
    StringList flags = words_split(library->package ? library->on_cpu : "", " ");
    VEC_EACH (flag, flags)
        if (strstr(messages, text_format("cannot find %s", *flag)))
            return true;
    return false;
}

// The first routine of the library that the linker could not find, or NULL.
static const char *undefined_routine(const char *messages, const Library *library)
{
    const char *pattern =
        text_format("undefined reference to `(?:cufc_)?(%s\\w+?)_?'", library->name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!*library->modules || !g_regex_match(regex, messages, 0, &match))
        return NULL;
    return arena_adopt(g_match_info_fetch(match, 1), g_free);
}

void explain_link_failure(const char *messages, const Toolchain *tools)
{
    Location nowhere = {0};
    if (!tools->on_gpu && strstr(messages, "`__cudaRegisterFatBinary"))
        note_at(nowhere, "an object was compiled by nvcc, so the link needs --backend=cuda");
    for (const Library *each = LIBRARIES; each->name; each++) {
        const char *routine = undefined_routine(messages, each);
        if (!tools->on_gpu && lacks_stand_in(messages, each))
            note_at(nowhere, "%s on the CPU back end needs the package %s", each->name,
                    each->package);
        else if (routine && tools->on_gpu)
            note_at(nowhere, "'%s' needs '-cudalib=%s', or is not in this CUDA toolkit", routine,
                    each->name);
        else if (routine)
            note_at(nowhere, "the CPU back end's %s has no '%s'; it needs --backend=cuda",
                    each->name, routine);
    }
}
