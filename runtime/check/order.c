// The clocks of the streams and of the host.
#include "check/order.h"

#include <pthread.h>

cufc_clock cufc_host_clock;
_Thread_local const cufc_task *cufc_current_task;
_Thread_local int cufc_own_waits;

// A slot keeps its clock when its stream is destroyed, and streams beyond the last slot share that.
// Both can only hide a fault.
static struct {
    cufc_stream_key key;
    bool is_taken;
    cufc_clock clock;
} streams[CUFC_MOST_STREAMS];
static _Atomic int stream_count;
static cufc_clock polled;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void join(cufc_clock *clock, const cufc_clock *other)
{
    for (int slot = 0; slot < stream_count; slot++)
        if (other->done[slot] > clock->done[slot])
            clock->done[slot] = other->done[slot];
}

static int find_slot(cufc_stream_key key)
{
    int slot = 0;
    while (slot < stream_count &&
           !(streams[slot].is_taken && streams[slot].key.handle == key.handle &&
             streams[slot].key.device == key.device))
        slot++;
    return slot;
}

static int take_slot(cufc_stream_key key)
{
    int slot = find_slot(key);
    if (slot < stream_count)
        return slot;
    if (stream_count < CUFC_MOST_STREAMS - 1)
        stream_count++;
    else
        for (slot = 0; slot < CUFC_MOST_STREAMS - 1 && streams[slot].is_taken;)
            slot++;
    if (slot == CUFC_MOST_STREAMS - 1) {
        stream_count = CUFC_MOST_STREAMS;
        return slot;
    }
    streams[slot].key = key;
    streams[slot].is_taken = true;
    return slot;
}

// Returns the stream's slot.
static int catch_up(cufc_stream_key stream)
{
    int slot = take_slot(stream);
    join(&streams[slot].clock, &cufc_host_clock);
    for (int other = 0; other < stream_count; other++) {
        cufc_stream_key key = streams[other].key;
        bool is_tied = key.device == stream.device &&
                       (stream.handle ? !key.handle && stream.is_blocking : key.blocks);
        if (is_tied || other == CUFC_MOST_STREAMS - 1 || slot == CUFC_MOST_STREAMS - 1)
            join(&streams[slot].clock, &streams[other].clock);
    }
    return slot;
}

cufc_clock cufc_stream_clock(cufc_stream_key stream, const cufc_clock *awaited)
{
    pthread_mutex_lock(&lock);
    cufc_clock *own = &streams[catch_up(stream)].clock;
    if (awaited)
        join(own, awaited);
    cufc_clock clock = *own;
    pthread_mutex_unlock(&lock);
    return clock;
}

cufc_task cufc_add_task(cufc_stream_key stream)
{
    pthread_mutex_lock(&lock);
    int slot = catch_up(stream);
    uint32_t number = ++streams[slot].clock.done[slot];
    cufc_task task = {streams[slot].clock, number << CUFC_STREAM_BITS | (uint32_t)slot};
    pthread_mutex_unlock(&lock);
    return task;
}

void cufc_host_awaits(const cufc_clock *clock)
{
    pthread_mutex_lock(&lock);
    if (!cufc_own_waits)
        join(&cufc_host_clock, clock);
    pthread_mutex_unlock(&lock);
}

void cufc_host_awaits_device(int device)
{
    pthread_mutex_lock(&lock);
    for (int slot = 0; slot < stream_count && !cufc_own_waits; slot++)
        if (streams[slot].key.device == device || !streams[slot].is_taken)
            join(&cufc_host_clock, &streams[slot].clock);
    pthread_mutex_unlock(&lock);
}

bool cufc_host_polls(const cufc_clock *clock)
{
    if (cufc_own_waits)
        return true;
    bool is_ready = true;
    pthread_mutex_lock(&lock);
    join(&polled, &cufc_host_clock);
    for (int slot = 0; slot < stream_count; slot++)
        is_ready &= clock->done[slot] <= polled.done[slot];
    join(is_ready ? &cufc_host_clock : &polled, clock);
    pthread_mutex_unlock(&lock);
    return is_ready;
}

void cufc_forget_stream_order(cufc_stream_key stream)
{
    pthread_mutex_lock(&lock);
    int slot = find_slot(stream);
    if (slot < stream_count)
        streams[slot].is_taken = false;
    pthread_mutex_unlock(&lock);
}

bool cufc_is_ordered(const cufc_page *page)
{
    return page && page->traits & CUFC_PAGE_IS_GLOBAL &&
           (!(page->traits & CUFC_PAGE_IS_DEVICE) || stream_count > 1 || streams[0].key.handle);
}

void cufc_record_access(const cufc_task *task, cufc_cell *cell, unsigned mask, bool writes,
                        cufc_label label)
{
    if (writes) {
        cell->written = (uint8_t)(mask | (cell->written_at == task->moment ? cell->written : 0));
        cell->written_at = task->moment;
        cell->write_label = label;
    } else if (cell->read_at != task->moment || mask & ~cell->read) {
        cell->read = (uint8_t)(mask | (cell->read_at == task->moment ? cell->read : 0));
        cell->read_at = task->moment;
        cell->read_label = label;
    }
}

void cufc_order_access(const cufc_task *task, cufc_cell *cell, uintptr_t word, unsigned mask,
                       bool writes, cufc_label label)
{
    const void *address = (const void *)word; // NOLINT(performance-no-int-to-ptr)
    cufc_finding finding = writes ? CUFC_STREAM_WRITES_EARLY : CUFC_STREAM_READS_EARLY;
    if (cell->written & mask && !cufc_is_done(cell->written_at, &task->clock))
        cufc_report(finding, address, label, cell->write_label);
    else if (writes && cell->read & mask && !cufc_is_done(cell->read_at, &task->clock))
        cufc_report(finding, address, label, cell->read_label);
    cufc_record_access(task, cell, mask, writes, label);
}
