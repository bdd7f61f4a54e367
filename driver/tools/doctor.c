// Reports the compilers, the GPU and the libraries that cufc finds, and what to install.
#include "driver/tools/doctor.h"

#include "base/text.h"
#include "driver/flags/architectures.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_GCC = 11, NEWEST_GCC = 15, OLDEST_CUDA = 12, NEWEST_CUDA = 13 };

typedef struct {
    const char *purpose, *file, *package;
} SystemLibrary;

static const SystemLibrary FIBERS = {"Boost.Context", "libboost_context.a", "libboost-context-dev"};

static const SystemLibrary STAND_INS[] = {
    {"BLAS, for cuBLAS", "libblas.so", "libopenblas-dev"},
    {"LAPACK, for cuSOLVER", "liblapack.so", "libopenblas-dev"},
    {"FFTW, for cuFFT", "libfftw3.so", "libfftw3-dev"},
};

static const char *const TOOLKIT_LIBRARIES[] = {"cudart", "nvrtc",    "cublas",  "cufft",
                                                "curand", "cusolver", "cusparse"};

static bool print_finding(const char *subject, const char *found, const char *advice)
{
    printf("  %-22s %s%s\n", subject, found ? found : "not found: ", found ? "" : advice);
    return found;
}

static bool report_program(const char *subject, const char *program, const char *package)
{
    return print_finding(subject, process_query_line(WORDS(program, "--version")),
                         text_format("'%s'; apt install %s", program, package));
}

static void report_if_untested(const char *version, int oldest, int newest)
{
    long major = version ? strtol(version, NULL, 10) : 0;
    if (major < oldest || major > newest)
        print_finding("",
                      text_format("untested: cufc is tested with versions %d to %d, not %s", oldest,
                                  newest, version ? version : "this one"),
                      NULL);
}

static bool report_compiler(const char *subject, const char *program, const char *package)
{
    bool found = report_program(subject, program, package);
    if (found)
        report_if_untested(compiler_version(program), OLDEST_GCC, NEWEST_GCC);
    return found;
}

// Compiles `text` with the command, and gives the advice if that fails.
static bool report_trial(StringList command, const char *name, const char *text, const char *advice)
{
    const char *source = workspace_path(name), *messages;
    file_write(source, text);
    words_add(&command, source);
    if (process_wait(process_start(command), &messages))
        return true;
    return !print_finding("", advice, NULL);
}

static bool report_system_library(const Toolchain *tools, const SystemLibrary *library)
{
    return print_finding(library->purpose, toolchain_library(tools, library->file),
                         text_format("apt install %s", library->package));
}

static bool report_runtime(const Toolchain *tools, const char *backend, const char *advice)
{
    const char *path = runtime_path(tools, backend, "libcufc.a");
    return print_finding("cufc runtime", file_exists(path) ? path : NULL, advice) &&
           compiler_version(tools->fortran) &&
           report_trial(WORDS(tools->fortran, "-fsyntax-only", "-I",
                              runtime_path(tools, backend, "modules")),
                        "trial.f90", "use cufc_host\nend\n",
                        "this gfortran cannot read its modules: build cufc again");
}

static bool report_cuda(const Toolchain *tools)
{
    puts("CUDA back end");
    const char *version = tools->nvcc ? toolkit_version(tools) : NULL;
    bool complete =
        print_finding("nvcc", version ? text_format("%s (CUDA %s)", tools->nvcc, version) : NULL,
                      "install CUDA 12 or 13, and put it on PATH or in CUDA_HOME");
    if (version) {
        report_if_untested(version, OLDEST_CUDA, NEWEST_CUDA);
        StringList command = nvcc_with_host_compiler(tools);
        words_add(&command, "-E");
        complete &= report_trial(command, "trial.cu", "",
                                 "it refuses this g++: name an older one in CUFC_CXX");
    }
    complete &= report_runtime(tools, "cuda", "build cufc again where nvcc is found");
    for (size_t i = 0; version && i < G_N_ELEMENTS(TOOLKIT_LIBRARIES); i++)
        print_finding(TOOLKIT_LIBRARIES[i],
                      toolchain_library(tools, text_format("lib%s.so", TOOLKIT_LIBRARIES[i])),
                      "install the whole CUDA toolkit");
    StringList cards = local_cards();
    VEC_EACH (card, cards) {
        print_finding("GPU", text_format("compute capability %s", *card), NULL);
        if (version && (int)(10 * g_ascii_strtod(*card, NULL) + 0.5) < oldest_architecture(tools))
            print_finding("", "too old for this toolkit: install an earlier one", NULL);
    }
    if (!cards.count)
        print_finding("GPU", NULL, "only programs built with --backend=cpu will run here");
    return complete;
}

bool doctor_report(const Toolchain *tools)
{
    printf("cufc %s in %s\n", CUFC_VERSION, tools->prefix);
    puts("Host compilers");
    bool host = report_compiler("Fortran", tools->fortran, "gfortran");
    host &= report_compiler("C", tools->c, "gcc");
    host &= report_compiler("C++", tools->cxx, "g++");
    host &= report_program("linker", tools->linker, "binutils");
    host &= report_program("objcopy", tools->objcopy, "binutils");
    puts("CPU back end");
    bool cpu = report_runtime(tools, "cpu", "install cufc again");
    cpu &= report_system_library(tools, &FIBERS);
    for (size_t i = 0; i < G_N_ELEMENTS(STAND_INS); i++)
        report_system_library(tools, &STAND_INS[i]);
    bool cuda = report_cuda(tools);
    bool ready = host && (tools->on_gpu ? cuda : cpu);
    printf("Back end in use: %s (%s)\n", tools->backend, ready ? "ready" : "incomplete");
    return ready;
}
