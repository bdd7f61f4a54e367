// Compiles one kernel of a generated file with NVRTC, unless the disk cache has the result.
// NVRTC is loaded only then: it is large, and a program runs without it.
#include "core/stop.h"
#include "launch/cache.h"
#include "launch/cuda/driver.h"
#include "launch/launch.h"
#include "profile/profile.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 32 };

#define HEADER(identifier, name, path)                                                             \
    __asm__(".pushsection .rodata\ncufc_" #identifier ":\n.incbin \"" path                         \
            "\"\n.byte 0\n.popsection");                                                           \
    extern __attribute__((visibility("hidden"))) const char cufc_##identifier[];
#include "device_headers.inc"
#undef HEADER

static const char *const HEADER_TEXTS[] = {
#define HEADER(identifier, name, path) cufc_##identifier,
#include "device_headers.inc"
#undef HEADER
};

static const char *const HEADER_NAMES[] = {
#define HEADER(identifier, name, path) name,
#include "device_headers.inc"
#undef HEADER
};

enum { HEADER_COUNT = sizeof HEADER_NAMES / sizeof *HEADER_NAMES };

#define NVRTC_FUNCTIONS(each)                                                                      \
    each(CreateProgram) each(AddNameExpression) each(CompileProgram) each(GetProgramLogSize)       \
        each(GetProgramLog) each(GetLoweredName) each(GetCUBINSize) each(GetCUBIN)                 \
            each(DestroyProgram)

static struct {
#define DECLARE(name) __typeof__(nvrtc##name) *name; // NOLINT(bugprone-macro-parentheses): a member
    NVRTC_FUNCTIONS(DECLARE)
    bool is_loaded;
} nvrtc;

static void find_nvrtc(void)
{
    char soname[32];
    snprintf(soname, sizeof soname, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    void *library = dlopen(soname, RTLD_LAZY);
    nvrtc.is_loaded = library != NULL;
#define FIND(name)                                                                                 \
    nvrtc.is_loaded = nvrtc.is_loaded && (*(void **)&nvrtc.name = dlsym(library, "nvrtc" #name));
    NVRTC_FUNCTIONS(FIND)
    if (!nvrtc.is_loaded)
        cufc_trace("%s was not found, so kernels are not specialised", soname);
}

// All that decides the result of a compilation.
typedef struct {
    const cufc_kernel *kernel;
    char *text;
    char architecture[32];
    const char *flags[MOST_FLAGS];
    int flag_count;
} Job;

static void describe_job(Job *job, const cufc_launch *launch, const char *choices)
{
    const cufc_source *source = launch->kernel->source;
    *job =
        (Job){.kernel = launch->kernel,
              .flags = {job->architecture, "-std=c++17", "-default-device", "-device-int128", "-w"},
              .flag_count = 5};
    snprintf(job->architecture, sizeof job->architecture, "-arch=sm_%d",
             launch->card->architecture);
    for (const char *const *flag = source->flags; *flag && job->flag_count < MOST_FLAGS; flag++)
        job->flags[job->flag_count++] = *flag;
    if (asprintf(&job->text, "// CUDA %d\n%s%s", CUDART_VERSION, choices, source->text) < 0)
        cufc_stop(NULL, "the host is out of memory");
}

static cufc_cache_key key_of(const Job *job)
{
    cufc_cache_key key = cufc_cache_mix((cufc_cache_key){0}, job->text);
    for (int k = 0; k < job->flag_count; k++)
        key = cufc_cache_mix(key, job->flags[k]);
    for (int k = 0; k < HEADER_COUNT; k++)
        key = cufc_cache_mix(key, HEADER_TEXTS[k]);
    return key;
}

static void trace_failure(const Job *job, nvrtcProgram program)
{
    size_t bytes = 0;
    nvrtc.GetProgramLogSize(program, &bytes);
    char *log = cufc_zeroed(bytes + 1, 1);
    nvrtc.GetProgramLog(program, log);
    cufc_trace("%s: NVRTC could not compile %s: %s", job->kernel->site, job->kernel->name, log);
    free(log);
}

// An entry is the kernel's linker name, terminated and padded, and then the cubin.
static size_t cubin_offset(const char *name)
{
    return (size_t)cufc_round_up((int64_t)strlen(name) + 1, 16);
}

static cufc_cache_entry entry_of(const Job *job, nvrtcProgram program)
{
    const char *name = NULL;
    size_t bytes = 0;
    if (nvrtc.GetLoweredName(program, job->kernel->source_name, &name) != NVRTC_SUCCESS ||
        nvrtc.GetCUBINSize(program, &bytes) != NVRTC_SUCCESS)
        return (cufc_cache_entry){0};
    cufc_cache_entry entry = {cufc_zeroed(cubin_offset(name) + bytes, 1),
                              cubin_offset(name) + bytes};
    memcpy(entry.bytes, name, strlen(name) + 1);
    nvrtc.GetCUBIN(program, entry.bytes + cubin_offset(name));
    return entry;
}

static cufc_cache_entry run_nvrtc(const Job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_nvrtc);
    cufc_cache_entry entry = {0};
    nvrtcProgram program = NULL;
    if (!nvrtc.is_loaded || nvrtc.CreateProgram(&program, job->text, "kernel.cu", HEADER_COUNT,
                                                HEADER_TEXTS, HEADER_NAMES) != NVRTC_SUCCESS)
        return entry;
    nvrtc.AddNameExpression(program, job->kernel->source_name);
    if (nvrtc.CompileProgram(program, job->flag_count, job->flags) == NVRTC_SUCCESS)
        entry = entry_of(job, program);
    else
        trace_failure(job, program);
    nvrtc.DestroyProgram(&program);
    return entry;
}

const void *cufc_compile(const cufc_launch *launch, const char *choices)
{
    CUFC_PROFILE_COMPILE(launch->kernel->site, launch->kernel->name);
    Job job;
    describe_job(&job, launch, choices);
    cufc_cache_key key = key_of(&job);
    cufc_cache_entry entry = cufc_cache_read(key);
    bool was_cached = entry.bytes != NULL;
    if (!was_cached)
        entry = run_nvrtc(&job);
    if (entry.bytes && !was_cached)
        cufc_cache_write(key, entry);
    const void *kernel =
        entry.bytes ? cufc_load_kernel(entry.bytes + cubin_offset(entry.bytes), entry.bytes) : NULL;
    if (kernel)
        cufc_trace("%s: %s was %s for this launch", job.kernel->site, job.kernel->name,
                   was_cached ? "read from the cache" : "compiled");
    free(entry.bytes);
    free(job.text);
    return kernel;
}
