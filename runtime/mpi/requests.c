// Staged messages that outlive their call: they are copied back when the program sees them finish.
#include "mpi/library.h"
#include "mpi/message.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

typedef struct tracked {
    cufc_mpi_message message;
    int request;      // the null request if it has none
    char scope;       // 'w' if a window's calls can finish it, 'F' if a file's can, or else 0
    int handle, peer; // that window or file, and the window's target
    bool is_persistent, is_active;
    int position; // among the requests of the call that has claimed it
    struct tracked *prev, *next;
} tracked;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tracked *waiting;

static void put_back(tracked *message)
{
    pthread_mutex_lock(&lock);
    DL_APPEND(waiting, message);
    pthread_mutex_unlock(&lock);
}

static void discard(tracked *message)
{
    cufc_mpi_close_message(&message->message);
    free(message);
}

static void deliver(tracked *message, const int *status)
{
    if (message->is_active)
        cufc_mpi_store_message(&message->message, status);
    message->is_active = false;
}

static bool receives(const tracked *message)
{
    int count = message->message.buffer_count;
    return message->is_active && count > 0 && message->message.buffers[count - 1].is_written;
}

void cufc_mpi_track(const cufc_mpi_message *message, cufc_mpi_call *call)
{
    const int *request = cufc_mpi_argument(call, "qP"), *peer = cufc_mpi_argument(call, "p");
    const int *handle = cufc_mpi_argument(call, request ? "w" : "wF");
    tracked *added = cufc_host_buffer(call->is.name, sizeof *added);
    *added = (tracked){.message = *message,
                       .request = request ? *request : cufc_mpi()->null_request,
                       .scope = !handle                   ? 0
                                : cufc_mpi_has(call, "w") ? 'w'
                                                          : 'F',
                       .handle = handle ? *handle : 0,
                       .peer = peer ? *peer : 0,
                       .is_persistent = cufc_mpi_has(call, "P"),
                       .is_active = !cufc_mpi_has(call, "P")};
    put_back(added);
}

static int request_count(cufc_mpi_call *call)
{
    const int *count = cufc_mpi_argument(call, "k");
    return count ? *count : 1;
}

// Several messages may share a request: libraries have a fixed one for whatever finished at once.
static bool concerns(cufc_mpi_call *call, tracked *message)
{
    const int *requests = cufc_mpi_argument(call, "Q");
    if (!requests) {
        const int *handle = cufc_mpi_argument(call, (char[]){message->scope, 0});
        const int *peer = cufc_mpi_argument(call, "p");
        return handle && *handle == message->handle && (!peer || *peer == message->peer);
    }
    int count = message->request == cufc_mpi()->null_request ? 0 : request_count(call);
    message->position = 0;
    while (message->position < count && requests[message->position] != message->request)
        message->position++;
    return message->position < count;
}

// Takes the messages that a call concerns off the list before the library can reuse their handles.
static tracked *claim(cufc_mpi_call *call)
{
    tracked *claimed = NULL;
    pthread_mutex_lock(&lock);
    for (tracked *each = waiting, *next; each; each = next) {
        next = each->next;
        if (concerns(call, each)) {
            DL_DELETE(waiting, each);
            DL_APPEND(claimed, each);
        }
    }
    pthread_mutex_unlock(&lock);
    return claimed;
}

// Which of the call's statuses is that of the request at this position; -1 if it is unfinished.
static int status_number(cufc_mpi_call *call, int position, int first_index, bool has_errors)
{
    const int *flag = cufc_mpi_argument(call, "f");
    const int *index = cufc_mpi_argument(call, "i");
    const int *indices = cufc_mpi_argument(call, "j");
    if (flag && !*flag && !has_errors)
        return -1;
    if (index)
        return *index == first_index + position ? 0 : -1;
    if (!indices)
        return position;
    int number = *cufc_mpi_argument(call, "m") - 1;
    while (number >= 0 && indices[number] != first_index + position)
        number--;
    return number;
}

// MPICH 4.0's mpi_f08 numbers requests from 0. The handles that the call has cleared show it.
static int first_index_of(cufc_mpi_call *call, const int *before)
{
    const int *after = cufc_mpi_argument(call, "Q");
    int last = request_count(call) - 1;
    while (last >= 0 && after[last] == before[last])
        last--;
    return last < 0 || status_number(call, last, 1, true) >= 0;
}

// Where one failure would hide the statuses of all the requests, each is asked for its own first.
static void deliver_early(cufc_mpi_call *call, tracked *claimed)
{
    bool waits_for_all = !cufc_mpi_has(call, "fj"), is_unfinished;
    do {
        is_unfinished = false;
        for (tracked *each = claimed; each; each = each->next) {
            int is_done = 0, status[CUFC_MPI_LONGEST_STATUS];
            if (receives(each))
                CUFC_MPI(request_get_status, &each->request, &is_done, status);
            if (is_done)
                deliver(each, status);
            is_unfinished |= receives(each);
        }
    } while (is_unfinished && waits_for_all);
}

void cufc_mpi_complete(cufc_mpi_call *call)
{
    tracked *claimed = claim(call);
    if (!claimed) {
        cufc_mpi_forward(call);
        return;
    }
    const cufc_mpi_library *mpi = cufc_mpi();
    const int *requests = cufc_mpi_argument(call, "Q");
    size_t count = (size_t)request_count(call);
    int *before =
        cufc_host_buffer(call->is.name, count * (1 + CUFC_MPI_LONGEST_STATUS) * sizeof(int));
    memcpy(before, requests, count * sizeof(int));
    void **statuses = cufc_mpi_slot(call, "s");
    if (cufc_mpi_is_status_ignore(*statuses))
        *statuses = before + count;
    if (mpi->live_request && count > 1 && !cufc_mpi_has(call, "i"))
        deliver_early(call, claimed);
    int error = cufc_mpi_forward(call);
    bool has_errors = error == mpi->error_in_status && !mpi->live_request;
    bool has_statuses = !error || has_errors;
    int first_index = has_statuses ? first_index_of(call, before) : 1;
    for (tracked *each = claimed, *next; each; each = next) {
        next = each->next;
        int number =
            has_statuses ? status_number(call, each->position, first_index, has_errors) : -1;
        const int *status =
            number < 0 ? NULL : (int *)*statuses + (ptrdiff_t)number * mpi->status_length;
        if (status && has_errors && status[mpi->error_field] != 0)
            status = NULL;
        if (status)
            deliver(each, status);
        bool is_gone = requests[each->position] != each->request ||
                       (error && mpi->live_request && !mpi->live_request(each->request));
        if (is_gone || (status && !each->is_persistent))
            discard(each);
        else
            put_back(each);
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

static void finish_all(cufc_mpi_call *call, tracked *claimed)
{
    bool succeeded = cufc_mpi_forward(call) == 0;
    for (tracked *each = claimed, *next; each; each = next) {
        next = each->next;
        if (succeeded)
            deliver(each, NULL);
        discard(each);
    }
}

void cufc_mpi_synchronise(cufc_mpi_call *call)
{
    finish_all(call, claim(call));
}

// A strided section has been packed anew for this call, and will be copied back after it.
void cufc_mpi_end_split(cufc_mpi_call *call)
{
    tracked *begun = claim(call);
    void **given = cufc_mpi_slot(call, "X");
    if (begun && begun->message.buffer_count > 0 && !call->is.has_descriptors) {
        cufc_mpi_buffer *buffer = begun->message.buffers;
        if (buffer->has_origin)
            buffer->address = buffer->packed = *given;
        *given = buffer->stand_in;
    }
    finish_all(call, begun);
}

// ---- Sends that the program has let go of. The runtime keeps their requests, to see them end.
// ----

static pthread_mutex_t orphan_lock = PTHREAD_MUTEX_INITIALIZER;
static tracked *orphans;
static int orphan_count, next_sweep;

static void sweep_orphans(void)
{
    for (tracked *each = orphans, *next; each; each = next) {
        next = each->next;
        int is_done = 0, status[CUFC_MPI_LONGEST_STATUS];
        CUFC_MPI(test, &each->request, &is_done, status);
        if (!is_done)
            continue;
        if (each->is_persistent)
            CUFC_MPI(request_free, &each->request);
        DL_DELETE(orphans, each);
        orphan_count--;
        discard(each);
    }
    next_sweep = 2 * orphan_count; // so that many slow sends take linear time
}

// MPI_Finalize calls this first, and then finishes the sends that are left.
static void free_orphans(const int *comm, const int *key, const intptr_t *value,
                         const intptr_t *state, int *error)
{
    (void)comm, (void)key, (void)value, (void)state;
    sweep_orphans();
    for (tracked *each = orphans; each; each = each->next)
        CUFC_MPI(request_free, &each->request);
    *error = 0;
}

static void await_finalize(void)
{
    int key = 0;
    CUFC_MPI(comm_create_keyval, cufc_mpi_copy_no_attribute, free_orphans, &key, &(intptr_t){0});
    CUFC_MPI(comm_set_attr, &cufc_mpi()->self, &key, &(intptr_t){0});
}

void cufc_mpi_free_request(cufc_mpi_call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tracked *adopted = NULL;
    for (tracked *each = claim(call), *next; each; each = next) {
        next = each->next;
        if (receives(each))
            cufc_stop(call->is.name,
                      "a receive into device data cannot be staged if its request is "
                      "freed before it completes");
        if (each->is_active && !adopted)
            adopted = each;
        else
            discard(each);
    }
    if (!adopted) {
        cufc_mpi_forward(call);
        return;
    }
    pthread_once(&once, await_finalize);
    *cufc_mpi_argument(call, "Q") = cufc_mpi()->null_request;
    *(int *)call->arguments[1] = 0;
    pthread_mutex_lock(&orphan_lock);
    DL_APPEND(orphans, adopted);
    if (++orphan_count > next_sweep)
        sweep_orphans();
    pthread_mutex_unlock(&orphan_lock);
}
