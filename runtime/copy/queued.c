// Each piece crosses through pinned memory. On its way back, a host function in the stream copies
// it out of that, so any kind of wait for the stream finds it in place.
//
// The device writes directly to an array that the runtime has page-locked. It also reads from one
// directly in a stretch of host code that changes no array, and must have done so by the end of
// that.
#include "copy/queued.h"

#include "copy/copy.h"
#include "copy/pinning.h"
#include "copy/transfer.h"
#include "core/events.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/memory.h"
#include "profile/profile.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

// Less than these is left to CUDA, which makes the host wait but is faster.
enum { SMALLEST_UP = 1 << 16, SMALLEST_DOWN = 1 << 18 };
enum { LARGEST_PIECE = 1 << 24, MOST_BYTES_UNDER_WAY = 1 << 28 };

typedef struct piece {
    cufc_section host;
    cufc_range range; // round that
    char *pinned;     // null if the device reaches `host` itself
    bool to_device;
    int gpu;
    cudaStream_t stream;
    pthread_t thread;
    uint64_t number; // in the order of queueing
    // Null until its stretch ends, since most are waited for before then, and an event costs as
    // much as a small copy.
    cudaEvent_t finished;
    struct piece *prev, *next;
} piece;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static piece *pieces; // oldest first
static atomic_size_t bytes_under_way, pieces_under_way;
static _Atomic uint64_t pieces_queued;

static bool is_read_late(const piece *p)
{
    return p->to_device && !p->pinned;
}

// Whether the handle means the same stream on every thread and device.
static bool is_named(cudaStream_t stream)
{
    return stream && stream != cudaStreamLegacy && stream != cudaStreamPerThread;
}

static cufc_section staged(const piece *p)
{
    return cufc_packed_like(&p->host, p->host.element, p->pinned);
}

// The helper threads serve one caller at a time, and are worth waiting for.
static void copy_on_host(void *given)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const piece *p = given;
    const cufc_section pinned = staged(p);
    pthread_mutex_lock(&turn);
    cufc_copy_in_host(NULL, p->to_device ? &pinned : &p->host, p->to_device ? &p->host : &pinned);
    pthread_mutex_unlock(&turn);
}

// ---- Pieces that are under way ----

static bool has_finished(const piece *p)
{
    return (p->finished ? cudaEventQuery(p->finished) : cudaStreamQuery(p->stream)) == cudaSuccess;
}

static void retire(const char *site, piece *p, bool waits)
{
    if (waits)
        cufc_check(p->finished ? cudaEventSynchronize(p->finished)
                               : cudaStreamSynchronize(p->stream),
                   site, "the copy");
    if (p->finished)
        cufc_check(cudaEventDestroy(p->finished), site, "the copy");
    DL_DELETE(pieces, p);
    pieces_under_way--;
    if (p->pinned) {
        bytes_under_way -= cufc_bytes(&p->host);
        cufc_recycle(p->pinned);
    }
    free(p);
}

// Retires the oldest pieces, as far as they have finished or hold too much pinned memory.
static void make_room(const char *site)
{
    pthread_mutex_lock(&lock);
    while (pieces && (bytes_under_way > MOST_BYTES_UNDER_WAY || has_finished(pieces)))
        retire(site, pieces, bytes_under_way > MOST_BYTES_UNDER_WAY);
    pthread_mutex_unlock(&lock);
}

static void finish_all(void)
{
    pthread_mutex_lock(&lock);
    while (pieces)
        retire(NULL, pieces, true);
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, finish_all);

static void record_event(const char *site, piece *p)
{
    int own = cufc_current_device(site);
    if (own != p->gpu)
        cufc_check(cudaSetDevice(p->gpu), site, "the copy");
    cufc_check(cudaEventCreateWithFlags(&p->finished, cudaEventDisableTiming), site, "the copy");
    cufc_check(cudaEventRecord(p->finished, p->stream), site, "the copy");
    if (own != p->gpu)
        cufc_check(cudaSetDevice(own), site, "the copy");
}

// Goes through the pieces of this thread's stretch, and gives them their events. Stops at one that
// the device had yet to read, waits for it, and returns its address.
static const char *finish_late_read(void)
{
    const char *found = NULL;
    pthread_mutex_lock(&lock);
    for (piece *p = pieces, *next; p && !found; p = next) {
        next = p->next;
        if (p->finished || !pthread_equal(p->thread, pthread_self()))
            continue;
        if (is_read_late(p)) {
            found = has_finished(p) ? NULL : p->range.start;
            retire(NULL, p, found);
        } else {
            record_event(NULL, p);
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

// A program that goes on beside its copies would rather have them staged than wait each time.
static void end_stretch(void)
{
    for (const char *address; pieces_under_way && (address = finish_late_read());)
        cufc_stage_reads(address);
}

// ---- Queueing ----

static void queue_piece(const char *site, const cufc_section *device, piece *p, bool is_direct)
{
    // Asking costs as much as a small copy, and a wait for the queue soon retires a few unasked.
    enum { FEW_PIECES = 32 };
    if (pieces_under_way >= FEW_PIECES || bytes_under_way >= LARGEST_PIECE)
        make_room(site);
    cufc_section near = p->host;
    if (!is_direct) {
        p->pinned = cufc_allocate_staging(site, CUFC_PINNED, cufc_bytes(device));
        near = staged(p);
    }
    if (p->to_device && !is_direct)
        copy_on_host(p);
    // A kernel packs or unpacks a strided section, straight across the bus.
    cufc_copy_in_device(&(cufc_transfer){.site = site, .stream = p->stream},
                        p->to_device ? device : &near, p->to_device ? &near : device);
    if (!p->to_device && !is_direct)
        cufc_check(cudaLaunchHostFunc(p->stream, copy_on_host, p), site, "the copy");
    if (cufc_is_holding() && is_named(p->stream))
        cufc_at_end_of_stretch(end_stretch);
    else
        record_event(site, p);
    pthread_mutex_lock(&lock);
    p->number = ++pieces_queued;
    pieces_under_way++;
    DL_APPEND(pieces, p);
    bytes_under_way += is_direct ? 0 : cufc_bytes(device);
    pthread_mutex_unlock(&lock);
}

static void queue_pieces(const char *site, cufc_section device, piece rest, bool is_direct)
{
    while (!is_direct && cufc_bytes(&device) > LARGEST_PIECE && cufc_count(&device) > 1) {
        const cufc_section device_upper = cufc_split(&device), host_upper = cufc_split(&rest.host);
        queue_pieces(site, device, rest, false);
        device = device_upper;
        rest.host = host_upper;
    }
    piece *p = cufc_host_buffer(site, sizeof *p);
    *p = rest;
    p->range = cufc_range_of(&p->host);
    queue_piece(site, &device, p, is_direct);
}

void cufc_queue_copy(const char *site, char *device, const cufc_section *host, bool to_device,
                     cudaStream_t stream)
{
    cufc_section far = *host;
    far.base = device;
    const cufc_section *to = to_device ? &far : host, *from = to_device ? host : &far;
    const size_t bytes = cufc_bytes(host);
    const bool is_contiguous = cufc_is_contiguous(host);
    const cufc_pinning pinning = cufc_pinning_of(host->base);
    const bool is_small = bytes < (!to_device ? SMALLEST_DOWN : is_contiguous ? SMALLEST_UP : 1);
    int gpu = 0;
    const bool is_queued =
        (pinning ? bytes : !is_small && cufc_space_of(site, host->base, &gpu) == CUFC_HOST) &&
        !cufc_is_being_captured(stream);
    if (!is_queued && !is_contiguous) {
        cufc_copy_on_stream(site, to, from, stream);
        return;
    }
    CUFC_PROFILE_COPY(site, to->base, from->base, bytes, stream);
    if (!is_queued) {
        cufc_check(cudaMemcpyAsync(to->base, from->base, bytes, cudaMemcpyDefault, stream), site,
                   "the copy");
        return;
    }
    const bool may_read_late =
        pinning == CUFC_PINNED_BOTH_WAYS && cufc_host_leaves_arrays() && is_named(stream);
    queue_pieces(site, far,
                 (piece){.host = *host,
                         .to_device = to_device,
                         .gpu = cufc_current_device(site),
                         .stream = stream,
                         .thread = pthread_self()},
                 is_contiguous && pinning && (!to_device || may_read_late));
}

// ---- Waiting ----

static void await(const char *site, cufc_range range, bool reads, const cudaStream_t *spared)
{
    if (!pieces_under_way)
        return;
    pthread_mutex_lock(&lock);
    for (piece *p = pieces, *next; p; p = next) {
        next = p->next;
        if ((reads ? is_read_late(p) : !p->to_device) && cufc_overlap(p->range, range) &&
            !(spared && *spared == p->stream))
            retire(site, p, true);
    }
    pthread_mutex_unlock(&lock);
}

void cufc_await_queued_writes(const char *site, const char *host, size_t bytes)
{
    await(site, (cufc_range){(char *)host, bytes}, false, NULL);
}

void cufc_await_queued_reads(const char *site, const char *host, size_t bytes,
                             const cudaStream_t *stream)
{
    await(site, (cufc_range){(char *)host, bytes}, true, stream);
}

cudaError_t cufc_finish_queue(cudaStream_t stream)
{
    const uint64_t last = pieces_queued;
    const cudaError_t status = cudaStreamSynchronize(stream);
    if (status != cudaSuccess || !pieces_under_way || stream == cudaStreamPerThread)
        return status;
    const int gpu = cufc_current_device(NULL);
    pthread_mutex_lock(&lock);
    for (piece *p = pieces, *next; p; p = next) {
        next = p->next;
        if (p->stream == stream && p->gpu == gpu && p->number <= last)
            retire(NULL, p, false);
    }
    pthread_mutex_unlock(&lock);
    return status;
}
