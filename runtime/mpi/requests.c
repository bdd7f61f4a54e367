// Staged messages that outlive their call: they are copied back when the program sees them finish.
#include "copy/copy.h"
#include "core/stop.h"
#include "interpose/pack.h"
#include "memory/memory.h"
#include "mpi/call.h"
#include "mpi/library.h"
#include "mpi/message.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

typedef struct tracked {
    cufc_mpi_message message;
    int request;
    bool is_persistent, is_active;
    int position; // among the requests of the call that has claimed it
    struct tracked *prev, *next;
} tracked;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tracked *waiting;

// The compiler packed a strided section for a call that has returned unfinished, and is about to
// copy it back and free it. The message keeps it instead.
static bool defer_unpack(void *packed, const cufc_section *actual)
{
    bool deferred = false;
    pthread_mutex_lock(&lock);
    for (tracked *each = waiting; each; each = each->next)
        for (int i = 0; i < each->message.buffer_count; i++) {
            cufc_mpi_buffer *buffer = &each->message.buffers[i];
            bool is_needed = buffer->is_written || each->is_persistent;
            if (buffer->device != packed || buffer->has_actual || !is_needed)
                continue;
            cufc_hold(packed);
            buffer->actual = *actual;
            buffer->has_actual = buffer->refreshes_copy = deferred = true;
        }
    pthread_mutex_unlock(&lock);
    return deferred;
}

static void put_back(tracked *message)
{
    pthread_mutex_lock(&lock);
    DL_APPEND(waiting, message);
    pthread_mutex_unlock(&lock);
}

void cufc_mpi_track(const cufc_mpi_message *message, int request, bool is_persistent)
{
    tracked *added = cufc_host_buffer(NULL, sizeof *added);
    *added = (tracked){*message, request, is_persistent, !is_persistent, 0, NULL, NULL};
    put_back(added);
    cufc_defer_unpack = defer_unpack;
}

static int request_count(cufc_mpi_call *call)
{
    const int *count = cufc_mpi_argument(call, 'k');
    return count ? *count : 1;
}

// Takes the messages of a call's requests off the list before the library can reuse their handles.
// Several may share one: libraries have a fixed handle for whatever finished at once.
static tracked *claim(cufc_mpi_call *call)
{
    const int *requests = cufc_mpi_argument(call, 'Q');
    int count = request_count(call);
    tracked *claimed = NULL;
    pthread_mutex_lock(&lock);
    for (tracked *each = waiting, *next; each; each = next) {
        next = each->next;
        each->position = 0;
        while (each->position < count && requests[each->position] != each->request)
            each->position++;
        if (each->position < count) {
            DL_DELETE(waiting, each);
            DL_APPEND(claimed, each);
        }
    }
    pthread_mutex_unlock(&lock);
    return claimed;
}

static void discard(tracked *message)
{
    cufc_mpi_close_message(&message->message);
    free(message);
}

// Which of the call's statuses is that of the request at this position; -1 if it is unfinished.
static int status_number(cufc_mpi_call *call, int position, int first_index)
{
    const int *flag = cufc_mpi_argument(call, 'f');
    const int *index = cufc_mpi_argument(call, 'i');
    const int *indices = cufc_mpi_argument(call, 'j');
    if (flag && !*flag)
        return -1;
    if (index)
        return *index == first_index + position ? 0 : -1;
    if (!indices)
        return position;
    int number = *cufc_mpi_argument(call, 'm') - 1;
    while (number >= 0 && indices[number] != first_index + position)
        number--;
    return number;
}

// MPICH 4.0's mpi_f08 numbers requests from 0. The handles that the call has cleared show it.
static int first_index_of(cufc_mpi_call *call, const int *before)
{
    const int *after = cufc_mpi_argument(call, 'Q');
    int last = request_count(call) - 1;
    while (last >= 0 && after[last] == before[last])
        last--;
    return last < 0 || status_number(call, last, 1) >= 0;
}

static void settle(cufc_mpi_call *call, tracked *message, int number)
{
    if (number >= 0 && message->is_active) {
        const int *statuses = cufc_mpi_argument(call, 's');
        cufc_mpi_store_message(&message->message, statuses + number * cufc_mpi()->status_length);
        message->is_active = false;
    }
    bool is_gone = cufc_mpi_argument(call, 'Q')[message->position] != message->request;
    if (is_gone || (number >= 0 && !message->is_persistent))
        discard(message);
    else
        put_back(message);
}

void cufc_mpi_complete(cufc_mpi_call *call)
{
    tracked *claimed = claim(call);
    if (!claimed) {
        cufc_mpi_forward(call);
        return;
    }
    size_t count = (size_t)request_count(call);
    int *before = cufc_host_buffer(call->name, count * (1 + CUFC_MPI_LONGEST_STATUS) * sizeof(int));
    memcpy(before, cufc_mpi_argument(call, 'Q'), count * sizeof(int));
    void **statuses = cufc_mpi_slot(call, 's');
    if (cufc_mpi_is_status_ignore(*statuses))
        *statuses = before + count;
    bool succeeded = cufc_mpi_forward(call);
    int first_index = first_index_of(call, before);
    for (tracked *each = claimed, *next; each; each = next) {
        next = each->next;
        settle(call, each, succeeded ? status_number(call, each->position, first_index) : -1);
    }
    free(before);
}

void cufc_mpi_start(cufc_mpi_call *call)
{
    for (tracked *each = claim(call), *next; each; each = next) {
        next = each->next;
        cufc_mpi_load_message(&each->message);
        each->is_active = true;
        put_back(each);
    }
    cufc_mpi_forward(call);
}

static bool receives(const cufc_mpi_message *message)
{
    return message->buffers[message->buffer_count - 1].is_written;
}

// Nothing tells when a freed send has finished, so its stand-in is never reused.
void cufc_mpi_free_request(cufc_mpi_call *call)
{
    for (tracked *each = claim(call), *next; each; each = next) {
        next = each->next;
        if (each->is_active && receives(&each->message))
            cufc_stop(call->name, "a receive into device data cannot be staged if its request is "
                                  "freed before it completes");
        if (each->is_active)
            each->message.buffers[0].pinned = NULL;
        discard(each);
    }
    cufc_mpi_forward(call);
}
