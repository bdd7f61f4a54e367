// Which asynchronous work a GPU would be sure to have finished, and when. The CPU back end does
// work at once, but counts it as under way until the program waits for it: whatever uses its
// results before that is reported. All host threads count as one. Call these only if
// cufc_is_checking.
#ifndef CUFC_CHECK_ORDER_H
#define CUFC_CHECK_ORDER_H

#include "check/shadow.h"

#include <stdbool.h>

enum { CUFC_STREAM_BITS = 6, CUFC_MOST_STREAMS = 1 << CUFC_STREAM_BITS };

// A vector clock: how much of each stream's work is known to be done.
typedef struct {
    uint32_t done[CUFC_MOST_STREAMS];
} cufc_clock;

// One launch, copy or host function.
typedef struct {
    cufc_clock clock;
    uint32_t moment; // its stream in the low bits, and its number there in the rest
} cufc_task;

typedef struct {
    const void *handle; // null for the default stream
    int device;
    bool is_blocking; // it waits for the default stream
    bool blocks;      // the default stream waits for it
} cufc_stream_key;

extern cufc_clock cufc_host_clock;
// What this thread is doing for a stream; null in ordinary host code.
extern _Thread_local const cufc_task *cufc_current_task;
// While this is positive, the thread's waits are the runtime's own, which a program cannot rely on.
extern _Thread_local int cufc_own_waits;

static inline bool cufc_is_done(uint32_t moment, const cufc_clock *clock)
{
    return moment >> CUFC_STREAM_BITS <= clock->done[moment % CUFC_MOST_STREAMS];
}

// All that the stream's next task would follow. From now on that includes `awaited`, unless null.
cufc_clock cufc_stream_clock(cufc_stream_key stream, const cufc_clock *awaited);
cufc_task cufc_add_task(cufc_stream_key stream);
void cufc_forget_stream_order(cufc_stream_key stream);

void cufc_host_awaits(const cufc_clock *clock);
void cufc_host_awaits_device(int device);
// For a query: work is not ready the first time that the program asks. If it is, that is a wait.
bool cufc_host_polls(const cufc_clock *clock);

// Whether an access to the page can be out of order: device memory needs two streams for that.
bool cufc_is_ordered(const cufc_page *page);

// Records the task's access to these bytes of a word. The second also reports what it has not
// waited for.
void cufc_record_access(const cufc_task *task, cufc_cell *cell, unsigned mask, bool writes,
                        cufc_label label);
void cufc_order_access(const cufc_task *task, cufc_cell *cell, uintptr_t word, unsigned mask,
                       bool writes, cufc_label label);

#endif
