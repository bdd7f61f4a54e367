// Reports the compilers, the GPU and the libraries that cufc finds, and what to install.
#include "driver/tools/doctor.h"

#include "base/text.h"
#include "driver/flags/architectures.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"

#include <stdio.h>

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

static bool report_system_library(const Toolchain *tools, const SystemLibrary *library)
{
    return print_finding(library->purpose, toolchain_library(tools, library->file),
                         text_format("apt install %s", library->package));
}

static bool report_runtime(const Toolchain *tools, const char *backend, const char *advice)
{
    const char *path = runtime_path(tools, backend, "libcufc.a");
    return print_finding("cufc runtime", file_exists(path) ? path : NULL, advice);
}

static bool report_host(const Toolchain *tools)
{
    puts("Host compilers");
    bool complete = report_program("Fortran", tools->fortran, "gfortran");
    complete &= report_program("C", tools->c, "gcc");
    complete &= report_program("C++", tools->cxx, "g++");
    complete &= report_program("linker", tools->linker, "binutils");
    complete &= report_program("objcopy", tools->objcopy, "binutils");
    return complete;
}

static bool report_cpu(const Toolchain *tools)
{
    puts("CPU back end");
    bool complete = report_runtime(tools, "cpu", "install cufc again");
    complete &= report_system_library(tools, &FIBERS);
    for (size_t i = 0; i < G_N_ELEMENTS(STAND_INS); i++)
        report_system_library(tools, &STAND_INS[i]);
    return complete;
}

static void report_toolkit_library(const Toolchain *tools, const char *name)
{
    print_finding(name, toolchain_library(tools, text_format("lib%s.so", name)),
                  "install the whole CUDA toolkit");
}

static bool report_cuda(const Toolchain *tools)
{
    puts("CUDA back end");
    const char *version = tools->nvcc ? toolkit_version(tools) : NULL;
    bool complete =
        print_finding("nvcc", version ? text_format("%s (CUDA %s)", tools->nvcc, version) : NULL,
                      "install CUDA 12 or 13, and put it on PATH or in CUDA_HOME");
    complete &= report_runtime(tools, "cuda", "build cufc again where nvcc is found");
    for (size_t i = 0; version && i < G_N_ELEMENTS(TOOLKIT_LIBRARIES); i++)
        report_toolkit_library(tools, TOOLKIT_LIBRARIES[i]);
    StringList cards = local_cards();
    VEC_EACH (card, cards)
        print_finding("GPU", text_format("compute capability %s", *card), NULL);
    if (!cards.count)
        print_finding("GPU", NULL, "only programs built with --backend=cpu will run here");
    return complete;
}

bool doctor_report(const Toolchain *tools)
{
    printf("cufc %s in %s\n", CUFC_VERSION, tools->prefix);
    bool host = report_host(tools), cpu = report_cpu(tools), cuda = report_cuda(tools);
    bool ready = host && (tools->on_gpu ? cuda : cpu);
    printf("Back end in use: %s (%s)\n", tools->backend, ready ? "ready" : "incomplete");
    return ready;
}
