// Stops, error checks and tracing.
#include "core/stop.h"

#include "core/events.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 1024 };

// One write, so that the lines of several threads or ranks do not mix.
__attribute__((format(printf, 3, 0))) static void report(const char *site, const char *label,
                                                         const char *format, va_list arguments)
{
    char message[LINE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "%s: %s%s\n", site && *site ? site : "cufc", label, message);
}

void cufc_stop(const char *site, const char *format, ...)
{
    // A second thread that fails waits here until the first has ended the process.
    static pthread_mutex_t stopping = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&stopping);
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    report(site, "error: ", format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE); // libgfortran's destructor flushes the units, even from within a print
}

static int compare_sites(const void *left, const void *right)
{
    return strcmp(left, right);
}

static bool is_first_warning(const char *site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *warned;
    pthread_mutex_lock(&lock);
    bool is_first = !tfind(site, &warned, compare_sites);
    char *kept = is_first ? strdup(site) : NULL;
    if (kept)
        tsearch(kept, &warned, compare_sites);
    pthread_mutex_unlock(&lock); // NOLINT(clang-analyzer-unix.Malloc): the tree keeps it
    return is_first;
}

void cufc_warn(const char *site, const char *format, ...)
{
    if (!is_first_warning(site))
        return;
    va_list arguments;
    va_start(arguments, format);
    report(site, "warning: ", format, arguments);
    va_end(arguments);
}

static bool means_no_gpu(cudaError_t status)
{
    return status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
           status == cudaErrorStubLibrary;
}

static bool comes_from_kernel(cudaError_t status)
{
    return status == cudaErrorIllegalAddress || status == cudaErrorLaunchFailure ||
           status == cudaErrorMisalignedAddress || status == cudaErrorAssert ||
           status == cudaErrorIllegalInstruction || status == cudaErrorHardwareStackError;
}

const char *volatile cufc_fault_advice;

void cufc_check(cudaError_t status, const char *site, const char *what)
{
    if (status == cudaSuccess)
        return;
    if (comes_from_kernel(status)) // perhaps from a region whose wait was put off
        cufc_settle_wait();
    cufc_announce(CUFC_CALL_FAILED);
    const char *advice = "";
    if (means_no_gpu(status))
        advice = "; no usable GPU was found: build with --backend=cpu to run without one";
    else if (status == cudaErrorIllegalAddress && cufc_fault_advice)
        advice = cufc_fault_advice;
    else if (comes_from_kernel(status))
        advice = "; an earlier kernel stopped or faulted";
    cufc_stop(site, "%s failed: %s (%s)%s", what, cudaGetErrorString(status),
              cudaGetErrorName(status), advice);
}

bool cufc_tracing(void)
{
    static _Atomic int tracing = -1;
    if (tracing < 0) {
        const char *value = getenv("CUFC_TRACE");
        tracing = value && *value && strcmp(value, "0") != 0;
    }
    return tracing;
}

void cufc_trace(const char *format, ...)
{
    if (!cufc_tracing())
        return;
    va_list arguments;
    va_start(arguments, format);
    report(NULL, "", format, arguments);
    va_end(arguments);
}

const char *cufc_site(const char *text, size_t length)
{
    static _Thread_local char site[LINE_BYTES / 2];
    size_t kept = length < sizeof site ? length : sizeof site - 1;
    memcpy(site, text + (length - kept), kept); // the end holds the file's name and the line
    site[kept] = '\0';
    return site;
}

void *cufc_host_buffer(const char *site, size_t bytes)
{
    void *buffer = malloc(bytes ? bytes : 1);
    if (!buffer)
        cufc_stop(site, "out of host memory: cannot allocate %zu bytes", bytes);
    return buffer;
}
