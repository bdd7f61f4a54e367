// Times spans. Work on a stream lies between two events, which are read long afterwards, so that
// the profile adds no wait that would change what overlaps.
#include "profile/profile.h"

#include "check/names.h"
#include "core/events.h"
#include "core/stop.h"
#include "core/streams.h"
#include "profile/rows.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

enum {
    MOST_DEVICES = 64,
    MOST_UNREAD = 4096, // several times what a card's queue holds, so the oldest have finished
    TEXT_BYTES = 4096,
};

struct cufc_span {
    cufc_row *row;
    int64_t bytes;
    int device; // negative for the host's work, and for work that a graph is recording
    cudaStream_t stream;
    cudaEvent_t start, end;
    double began; // on the host
    struct cufc_span *prev, *next;
};

// An event whose time is known. It moves on, since CUDA gives intervals in single precision.
typedef struct {
    cudaEvent_t event;
    double seconds;
} Origin;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufc_row *rows;
static cufc_span *unread, *spare[MOST_DEVICES]; // the spare ones keep their events
static int unread_count;
static Origin origins[MOST_DEVICES];
static double program_start;
static char timeline_path[TEXT_BYTES];
static FILE *timeline;
static _Thread_local bool is_in_span;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec - program_start;
}

__attribute__((constructor)) static void note_start(void)
{
    program_start = now();
}

static void count(const cufc_span *span, double start, double seconds)
{
    span->row->seconds += seconds;
    if (timeline)
        cufc_write_event(timeline, span->row, span->device, (uintptr_t)span->stream, start, seconds,
                         span->bytes);
}

// A span of a device that has failed has no time.
static void read_oldest(void)
{
    cufc_span *span = unread;
    Origin *origin = &origins[span->device];
    float offset = 0, length = 0;
    if (cudaEventSynchronize(span->end) == cudaSuccess &&
        cudaEventElapsedTime(&offset, origin->event, span->start) == cudaSuccess &&
        cudaEventElapsedTime(&length, span->start, span->end) == cudaSuccess)
        count(span, origin->seconds + 1e-3 * offset, 1e-3 * length);
    if (offset > 1000) {
        cudaEvent_t old = origin->event;
        *origin = (Origin){span->start, origin->seconds + 1e-3 * offset};
        span->start = old;
    }
    DL_DELETE(unread, span);
    unread_count--;
    LL_PREPEND(spare[span->device], span);
}

static void finish(void)
{
    pthread_mutex_lock(&lock);
    while (unread)
        read_oldest();
    fflush(stdout);
    if (!timeline)
        cufc_print_profile(rows, now(), stderr);
    else if (!cufc_close_timeline(timeline))
        fprintf(stderr, "cufc: error: cannot write '%s': %s\n", timeline_path, strerror(errno));
    timeline = NULL;
    cufc_is_profiling = false;
    pthread_mutex_unlock(&lock);
}

// CUDA is started first, so that its own handler at exit runs after this one.
static void start(void)
{
    const char *setting = getenv("CUFC_PROFILE"), *mark = setting ? strstr(setting, "%p") : NULL;
    if (mark)
        snprintf(timeline_path, TEXT_BYTES, "%.*s%d%s", (int)(mark - setting), setting,
                 (int)getpid(), mark + 2);
    else if (setting && strcmp(setting, "1") != 0)
        snprintf(timeline_path, TEXT_BYTES, "%s", setting);
    const char *suffix = strrchr(timeline_path, '.');
    if (*timeline_path && (!suffix || strcmp(suffix, ".json") != 0))
        cufc_stop(NULL, "CUFC_PROFILE is '%s', but must be 1 or a name that ends in .json",
                  setting);
    if (*timeline_path && !(timeline = cufc_open_timeline(timeline_path)))
        cufc_stop(NULL, "cannot write '%s': %s", timeline_path, strerror(errno));
    cudaFree(NULL);
    atexit(finish);
}

static void lock_profile(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    pthread_mutex_lock(&lock);
}

static void forget_device(void)
{
    int device = 0;
    if (!cufc_is_profiling || cudaGetDevice(&device) != cudaSuccess || device >= MOST_DEVICES)
        return;
    pthread_mutex_lock(&lock);
    while (unread)
        read_oldest();
    for (cufc_span *span; (span = spare[device]); free(span))
        spare[device] = span->next;
    origins[device].event = NULL;
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_device);

static cufc_row *find_row(const char *site, const char *name, cufc_work_kind kind)
{
    site = site ? site : "runtime";
    name = name ? name : "";
    struct cufc_row_key key = {cufc_intern(site, strlen(site)), cufc_intern(name, strlen(name)),
                               strchr(site, ':') ? NULL : cufc_caller_now(), kind};
    cufc_row *row;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the key has no padding
    HASH_FIND(hh, rows, &key, sizeof key, row);
    if (!row) {
        row = cufc_host_buffer(NULL, sizeof *row);
        *row = (cufc_row){.key = key};
        HASH_ADD(hh, rows, key, sizeof key, row);
    }
    return row;
}

const char *cufc_row_site(const cufc_row *row)
{
    const char *found = cufc_site_of(row->key.caller);
    return found ? found : row->key.site;
}

// The origin's stream waits for no other, so the host knows when its event happened.
static void set_origin(Origin *origin)
{
    cudaStream_t idle;
    if (cudaStreamCreateWithFlags(&idle, cudaStreamNonBlocking) != cudaSuccess)
        return;
    cudaEventCreate(&origin->event);
    cudaEventRecord(origin->event, idle);
    cudaEventSynchronize(origin->event);
    origin->seconds = now();
    cudaStreamDestroy(idle);
}

static cufc_span *begin(const char *site, const char *name, cufc_work_kind kind, int64_t threads,
                        size_t bytes, cudaStream_t stream)
{
    if (is_in_span)
        return NULL;
    is_in_span = true;
    lock_profile();
    int device = -1;
    if (kind != CUFC_COMPILE && !cufc_is_being_captured(stream))
        device = cudaGetDevice(&device) == cudaSuccess && device < MOST_DEVICES ? device : -1;
    cufc_span *span = device < 0 ? NULL : spare[device];
    if (span) {
        spare[device] = span->next;
    } else {
        span = memset(cufc_host_buffer(site, sizeof *span), 0, sizeof *span);
        if (device >= 0 && cudaEventCreate(&span->start) == cudaSuccess)
            cudaEventCreate(&span->end);
    }
    if (device >= 0 && !origins[device].event)
        set_origin(&origins[device]);
    cufc_row *row = find_row(site, name, kind);
    row->count++;
    row->bytes += (int64_t)bytes;
    row->most_threads = threads > row->most_threads ? threads : row->most_threads;
    *span = (cufc_span){row, (int64_t)bytes, device, stream, span->start, .end = span->end};
    pthread_mutex_unlock(&lock);
    if (device >= 0)
        cudaEventRecord(span->start, stream);
    else
        span->began = now();
    return span;
}

void cufc_end_span(cufc_span *span)
{
    is_in_span = false;
    if (span->device >= 0)
        cudaEventRecord(span->end, span->stream);
    pthread_mutex_lock(&lock);
    if (span->device >= 0) {
        DL_APPEND(unread, span);
        if (++unread_count > MOST_UNREAD)
            read_oldest();
    } else {
        if (span->row->key.kind == CUFC_COMPILE)
            count(span, span->began, now() - span->began);
        free(span);
    }
    pthread_mutex_unlock(&lock);
}

cufc_span *cufc_begin_kernel_span(const char *site, const char *name, int64_t threads,
                                  cudaStream_t stream)
{
    return begin(site, name, CUFC_RUN, threads, 0, stream);
}

cufc_span *cufc_begin_compile_span(const char *site, const char *name)
{
    return begin(site, name, CUFC_COMPILE, 0, 0, NULL);
}

static bool is_on_device(const void *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged);
}

cufc_span *cufc_begin_copy_span(const char *site, const void *to, const void *from, size_t bytes,
                                cudaStream_t stream)
{
    bool ends_there = is_on_device(to), starts_there = from ? is_on_device(from) : ends_there;
    const char *far = cufc_name_of(ends_there ? to : from);
    return begin(site, far ? far : cufc_name_of(ends_there ? from : to),
                 ends_there == starts_there ? CUFC_ON_ONE_SIDE
                 : ends_there               ? CUFC_TO_DEVICE
                                            : CUFC_TO_HOST,
                 0, bytes, stream);
}

void cufc_profile_scratch(const char *site, const char *kernel, const char *array,
                          const char *placement)
{
    char item[TEXT_BYTES / 4], text[TEXT_BYTES];
    snprintf(item, sizeof item, " %s:%s", array, placement);
    lock_profile();
    cufc_row *row = find_row(site, kernel, CUFC_RUN);
    if (!row->scratch || !strstr(row->scratch, item)) {
        snprintf(text, sizeof text, "%s%s", row->scratch ? row->scratch : "", item);
        row->scratch = cufc_intern(text, strlen(text));
    }
    pthread_mutex_unlock(&lock);
}
