// Under its own name cufc is a gfortran, whose flags it takes and whose modules it writes. Through
// a link such as `nvfortran` it answers as that compiler, because builds that ask for one by name
// test for it before they turn CUDA Fortran on.
#include "driver/flags/identity.h"

#include "base/text.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"

#include <stdio.h>
#include <string.h>

// The release of nvfortran that cufc answers as, and the oldest CUDA that it works with.
#define MAJOR "24"
#define MINOR "7"
#define CUDA "12000"

static const char VENDOR_MACROS[] =
    "D__NVCOMPILER D__NVCOMPILER_MAJOR__=" MAJOR " D__NVCOMPILER_MINOR__=" MINOR
    " D__NVCOMPILER_PATCHLEVEL__=0 D__PGI D__PGIC__=" MAJOR " D__PGIC_MINOR__=" MINOR
    " D__PGIC_PATCHLEVEL__=0 D__PGIF90__=" MAJOR " D__PGIF90_MINOR__=" MINOR
    " D__CUDA_API_VERSION=" CUDA " D__CUDA_VERSION=" CUDA " U__GNUC__";

const char *identity_vendor_name(const char *program)
{
    const char *name = path_name(program);
    return g_str_has_prefix(name, "nv") || g_str_has_prefix(name, "pg") ? name : NULL;
}

void identity_print_version(const Options *options)
{
    if (options->vendor_name) {
        printf("%s " MAJOR "." MINOR "-0 (cufc " CUFC_VERSION ")\n"
               "cufc stands in for NVIDIA Compilers and Tools, and is not one of them.\n",
               options->vendor_name);
        return;
    }
    puts("cufc " CUFC_VERSION);
    const char *host = process_query_line(WORDS(toolchain_fortran(), "--version"));
    if (host)
        printf("Host code is compiled by %s\n", host);
}

StringList identity_macros(const Build *build)
{
    static const char DEFINE[] = "#define ";
    StringList macros = WORDS("D__CUFC__", "D__linux__");
#if defined(__x86_64__)
    words_add(&macros, "D__x86_64__");
#elif defined(__aarch64__)
    words_add(&macros, "D__aarch64__");
#endif
    words_add(&macros, text_format("D%s", toolchain_backend_macro(build->tools)));
    if (build->options->openacc)
        words_add(&macros, "D_OPENACC=202211");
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
        words_add(&macros, text_format("D%.*s=%s", length, name, name + length + !!name[length]));
    }
    if (build->options->vendor_name)
        words_add_split(&macros, VENDOR_MACROS);
    return macros;
}
