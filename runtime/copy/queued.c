// Each piece crosses through pinned memory. On its way back, a host function in the stream copies
// it out of that, so any kind of wait for the stream finds it in place. An array that the runtime
// has page-locked needs no such step.
#include "copy/queued.h"

#include "copy/pinning.h"
#include "copy/transfer.h"
#include "core/events.h"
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
    char *host;
    char *pinned; // null if the device writes to `host` itself
    size_t bytes;
    bool to_device;
    cudaStream_t stream;
    uint64_t number; // in the order of queueing
    cudaEvent_t finished;
    struct piece *prev, *next;
} piece;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static piece *pieces; // oldest first
static atomic_size_t bytes_under_way, pieces_under_way;
static _Atomic uint64_t pieces_queued;

// The helper threads serve one caller at a time, and are worth waiting for.
static void copy_on_host(void *given)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const piece *p = given;
    cufc_section host = cufc_section_of_bytes(p->host, p->bytes),
                 pinned = cufc_section_of_bytes(p->pinned, p->bytes);
    pthread_mutex_lock(&turn);
    cufc_copy_in_host(NULL, p->to_device ? &pinned : &host, p->to_device ? &host : &pinned);
    pthread_mutex_unlock(&turn);
}

static void retire(const char *site, piece *p, bool has_finished)
{
    if (!has_finished)
        cufc_check(cudaEventSynchronize(p->finished), site, "the copy");
    cufc_check(cudaEventDestroy(p->finished), site, "the copy");
    DL_DELETE(pieces, p);
    bytes_under_way -= p->bytes;
    pieces_under_way--;
    if (p->pinned)
        cufc_recycle(p->pinned);
    free(p);
}

// Retires the oldest pieces, as far as they have finished or hold more than `most` bytes.
static void make_room(const char *site, size_t most)
{
    pthread_mutex_lock(&lock);
    while (pieces && (bytes_under_way > most || cudaEventQuery(pieces->finished) == cudaSuccess))
        retire(site, pieces, bytes_under_way <= most);
    pthread_mutex_unlock(&lock);
}

static void finish_all(void)
{
    make_room(NULL, 0);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, finish_all);

static void queue_piece(const char *site, char *device, piece *p, bool is_direct,
                        cudaStream_t stream)
{
    // Asking costs as much as a small copy, and a wait for the queue soon retires a few unasked.
    enum { FEW_PIECES = 32 };
    if (pieces_under_way >= FEW_PIECES || bytes_under_way >= LARGEST_PIECE)
        make_room(site, MOST_BYTES_UNDER_WAY);
    char *near = p->host;
    if (!is_direct)
        near = p->pinned = cufc_allocate_staging(site, CUFC_PINNED, p->bytes);
    if (p->to_device)
        copy_on_host(p);
    cufc_check(cudaMemcpyAsync(p->to_device ? device : near, p->to_device ? near : device, p->bytes,
                               cudaMemcpyDefault, stream),
               site, "the copy");
    if (!p->to_device && !is_direct)
        cufc_check(cudaLaunchHostFunc(stream, copy_on_host, p), site, "the copy");
    cufc_check(cudaEventCreateWithFlags(&p->finished, cudaEventDisableTiming), site, "the copy");
    cufc_check(cudaEventRecord(p->finished, stream), site, "the copy");
    pthread_mutex_lock(&lock);
    p->stream = stream;
    p->number = ++pieces_queued;
    pieces_under_way++;
    DL_APPEND(pieces, p);
    bytes_under_way += p->bytes;
    pthread_mutex_unlock(&lock);
}

void cufc_queue_copy(const char *site, char *device, char *host, size_t bytes, bool to_device,
                     cudaStream_t stream)
{
    CUFC_PROFILE_COPY(site, to_device ? device : host, to_device ? host : device, bytes, stream);
    int gpu = 0;
    const bool is_locked = cufc_has_pinned(host);
    if ((!is_locked && (bytes < (to_device ? SMALLEST_UP : SMALLEST_DOWN) ||
                        cufc_space_of(site, host, &gpu) != CUFC_HOST)) ||
        cufc_is_being_captured(stream)) {
        cufc_check(cudaMemcpyAsync(to_device ? device : host, to_device ? host : device, bytes,
                                   cudaMemcpyDefault, stream),
                   site, "the copy");
        return;
    }
    for (size_t done = 0; done < bytes; done += LARGEST_PIECE) {
        piece *p = cufc_host_buffer(site, sizeof *p);
        *p = (piece){.host = host + done,
                     .bytes = bytes - done < LARGEST_PIECE ? bytes - done : LARGEST_PIECE,
                     .to_device = to_device};
        queue_piece(site, device + done, p, is_locked && !to_device, stream);
    }
}

void cufc_await_queued_writes(const char *site, const char *host, size_t bytes)
{
    if (bytes_under_way == 0)
        return;
    pthread_mutex_lock(&lock);
    for (piece *p = pieces, *next; p; p = next) {
        next = p->next;
        if (!p->to_device && p->host < host + bytes && host < p->host + p->bytes)
            retire(site, p, false);
    }
    pthread_mutex_unlock(&lock);
}

cudaError_t cufc_finish_queue(cudaStream_t stream)
{
    const uint64_t last = pieces_queued;
    const cudaError_t status = cudaStreamSynchronize(stream);
    if (status != cudaSuccess || !pieces_under_way || !stream || stream == cudaStreamPerThread)
        return status;
    pthread_mutex_lock(&lock);
    for (piece *p = pieces, *next; p; p = next) {
        next = p->next;
        if (p->stream == stream && p->number <= last)
            retire(NULL, p, true);
    }
    pthread_mutex_unlock(&lock);
    return status;
}
