// Puts `nowait` constructs on queues, and has the host compiler's OpenMP wait for them.
//
// libgomp knows nothing of these tasks, so the linker's --wrap sends its calls through here: each
// that waits for tasks first waits for the queues. Only the implicit task of a thread defers. One
// that libgomp schedules could end at any time, so its constructs run at once.
#include "offload/directives/tasks.h"

#include "core/stop.h"
#include "offload/devices.h"
#include "offload/queues.h"

#include <cufc/offload_actions.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uthash.h>

int omp_get_level(void);

// Each device has these queues. Tasks without dependences keep their order, as programs expect.
enum { ENTERING, LEAVING, UNORDERED, FIRST_OTHER, QUEUES = 8, MOST_DEVICES = 8 };
enum { FIRST_NUMBER = -1000 }; // among OpenACC's, counting down

typedef uint64_t queue_set; // a bit for each queue of each device

// What a `depend` clause names.
typedef struct {
    void *address;
    queue_set writer, readers;
    bool is_named, is_written; // by the next construct
    UT_hash_handle hh;
} item;

// The tasks that one implicit task has deferred.
typedef struct {
    int level; // of its parallel region; -1 while libgomp runs other tasks on the thread
    queue_set pending;
    item *items;
} children;

static _Thread_local children own;

static void wait_for(const char *site, queue_set queues, int64_t waiter, int waiting_gpu)
{
    for (; queues; queues &= queues - 1) {
        const int bit = __builtin_ctzll(queues), previous = cufc_acc_switch_to(bit / QUEUES);
        cufc_acc_wait_for(site, cufc_acc_stream(site, FIRST_NUMBER - bit % QUEUES), waiter,
                          waiting_gpu);
        cufc_acc_switch_to(previous);
    }
}

static void finish_children(void)
{
    const queue_set pending = own.pending;
    own.pending = 0;
    wait_for(NULL, pending, CUFC_ACC_NO_QUEUE, 0);
    item *each = own.items;
    HASH_CLEAR(hh, own.items);
    for (item *next; each; each = next) {
        next = each->hh.next;
        free(each);
    }
}

// ---- Dependences ----

static void name_item(void *address, bool is_written)
{
    item *found = NULL;
    HASH_FIND_PTR(own.items, &address, found);
    if (found) {
        HASH_DEL(own.items, found);
    } else {
        found = cufc_host_buffer(NULL, sizeof *found);
        *found = (item){.address = address};
    }
    found->is_written = is_written || (found->is_named && found->is_written);
    found->is_named = true;
    HASH_ADD_PTR(own.items, address, found); // so those that are named come last
}

// libgomp's list starts with its length and the number that are written. Its longer form starts
// with 0, its length, and the numbers that are written, exclusive and read; depend objects follow.
static void name_items(void **list)
{
    enum { DEPEND_IN = 1 };
    const uintptr_t *head = (const uintptr_t *)list;
    const uintptr_t count = head[0] ? head[0] : head[1];
    if (!count)
        return;
    const uintptr_t written = head[0] ? head[1] : head[2] + head[3];
    const uintptr_t plain = head[0] ? count : written + head[4];
    list += head[0] ? 2 : 5;
    for (uintptr_t k = 0; k < count; k++)
        if (k < plain)
            name_item(list[k], k < written);
        else
            name_item(((void **)list[k])[0], ((uintptr_t *)list[k])[1] != DEPEND_IN);
}

static item *last_item(void)
{
    return own.items ? ELMT_FROM_HH(own.items->hh.tbl, own.items->hh.tbl->tail) : NULL;
}

// A task follows one of its predecessors in the same queue, if it can.
static int queue_for(int64_t asked, queue_set awaited_here)
{
    static atomic_uint turn;
    if (asked != CUFC_ACC_TASK_QUEUE)
        return asked == CUFC_ACC_ENTER_QUEUE ? ENTERING : LEAVING;
    if (!own.items || !last_item()->is_named)
        return UNORDERED;
    const unsigned others = (uint8_t)awaited_here >> FIRST_OTHER;
    return FIRST_OTHER + (others ? __builtin_ctz(others) : (int)(turn++ % (QUEUES - FIRST_OTHER)));
}

// The present table changes at once, though the data does not. So every task also follows what has
// entered the device, and nothing leaves it while an earlier task may be using it.
int64_t cufc_queue_of_task(const char *site, int gpu, int64_t asked)
{
    queue_set awaited = 0, chosen = 0;
    for (item *each = last_item(); each && each->is_named; each = each->hh.prev)
        awaited |= each->writer | (each->is_written ? each->readers : 0);
    int64_t number = CUFC_ACC_NO_QUEUE;
    if (asked != CUFC_ACC_NO_QUEUE && gpu >= 0 && gpu < MOST_DEVICES &&
        own.level == omp_get_level()) {
        const int first = gpu * QUEUES, queue = queue_for(asked, awaited >> first);
        awaited |= own.pending & (queue_set)(queue == LEAVING ? 0xff : 1 << ENTERING) << first;
        chosen = (queue_set)1 << (first + queue);
        number = FIRST_NUMBER - queue;
    }
    wait_for(site, awaited & ~chosen, number, gpu);
    own.pending |= chosen;
    for (item *each = last_item(); each && each->is_named; each = each->hh.prev) {
        each->writer = each->is_written ? chosen : each->writer;
        each->readers = each->is_written ? 0 : each->readers | chosen;
        each->is_named = false;
    }
    return number;
}

// ---- libgomp's calls ----

// Returns what to restore.
static children begin_children(int level)
{
    const children outer = own;
    own = (children){.level = level};
    return outer;
}

static void end_children(children outer)
{
    finish_children();
    own = outer;
}

typedef void outlined(void *data);

typedef struct {
    outlined *body;
    void *data;
} parallel_region;

static void run_implicit_task(void *given)
{
    const parallel_region *region = given;
    const children outer = begin_children(omp_get_level());
    region->body(region->data);
    end_children(outer);
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
// bugprone-macro-parentheses, readability-identifier-naming): the linker's names
#define WRAPPER(Result, name, ...)                                                                 \
    Result __real_GOMP_##name(__VA_ARGS__);                                                        \
    Result __wrap_GOMP_##name(__VA_ARGS__)

// Holds `own` back until the end of the scope.
#define WITHOUT_DEFERRING                                                                          \
    __attribute__((cleanup(restore_children), unused)) const children outer = begin_children(-1)

static void restore_children(const children *outer)
{
    end_children(*outer);
}

#define WAITS(Result, name, give)                                                                  \
    WRAPPER(Result, name, void)                                                                    \
    {                                                                                              \
        finish_children();                                                                         \
        WITHOUT_DEFERRING;                                                                         \
        give __real_GOMP_##name();                                                                 \
    }

WAITS(void, taskwait, )
WAITS(void, taskgroup_end, )
WAITS(void, barrier, )
WAITS(void, loop_end, )
WAITS(void, sections_end, )
WAITS(void *, single_copy_start, return )
WAITS(bool, barrier_cancel, return )
WAITS(bool, loop_end_cancel, return )
WAITS(bool, sections_end_cancel, return )

WRAPPER(void, single_copy_end, void *data)
{
    finish_children();
    WITHOUT_DEFERRING;
    __real_GOMP_single_copy_end(data);
}

WRAPPER(void, taskwait_depend, void **depend)
{
    finish_children();
    WITHOUT_DEFERRING;
    __real_GOMP_taskwait_depend(depend);
}

WRAPPER(void, parallel, outlined *body, void *data, unsigned threads, unsigned flags)
{
    WITHOUT_DEFERRING;
    __real_GOMP_parallel(run_implicit_task, &(parallel_region){body, data}, threads, flags);
}

// A target construct with dependences starts with an empty task that has them too. That waits for
// the host's tasks, and its priority asks to have them noted.
WRAPPER(void, task, outlined *body, void *data, void *copier, long bytes, long alignment,
        bool is_deferred, unsigned flags, void **depend, int priority, void *detach)
{
    enum { HAS_DEPENDENCES = 8 };
    if (flags & HAS_DEPENDENCES && priority == CUFC_ACC_TASK_PRIORITY && !is_deferred)
        name_items(depend);
    else if (flags & HAS_DEPENDENCES)
        finish_children();
    WITHOUT_DEFERRING;
    __real_GOMP_task(body, data, copier, bytes, alignment, is_deferred, flags, depend, priority,
                     detach);
}

#define TASKLOOP(name)                                                                             \
    WRAPPER(void, name, outlined *body, void *data, void *copier, long bytes, long alignment,      \
            unsigned flags, unsigned long tasks, int priority, long first, long end, long step)    \
    {                                                                                              \
        WITHOUT_DEFERRING;                                                                         \
        __real_GOMP_##name(body, data, copier, bytes, alignment, flags, tasks, priority, first,    \
                           end, step);                                                             \
    }

TASKLOOP(taskloop)
TASKLOOP(taskloop_ull)
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses,
// readability-identifier-naming)
