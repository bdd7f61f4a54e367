// Reports a scratch array that passed its bound. A kernel that finds one writes a record in pinned
// host memory, which stays readable after the kernel has trapped.
#include "launch/launch.h"

#include "core/events.h"
#include "core/stop.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(cufc_overflow *) records[CUFC_MOST_DEVICES];

void cufc_stop_for_overflow(const cufc_scratch_array *array, int64_t elements, int64_t capacity)
{
    if (array->max_elements && elements > array->max_elements)
        cufc_stop(array->site,
                  "the automatic array '%s' has %" PRId64
                  " elements, more than its bound of %" PRId64
                  "; raise max in its scratch directive",
                  array->name, elements, array->max_elements);
    cufc_stop(array->site,
              "the automatic array '%s' has %" PRId64 " elements, where its launch foresaw %" PRId64
              ": the data that sizes it was changed under another name while the kernel ran",
              array->name, elements, capacity);
}

void cufc_report_overflow(void)
{
    for (int device = 0; device < CUFC_MOST_DEVICES; device++) {
        cufc_overflow *record = records[device];
        if (record && __atomic_exchange_n(&record->complete, 0, __ATOMIC_ACQ_REL))
            cufc_stop_for_overflow(&record->kernel->arrays[record->position], record->elements,
                                   record->capacity);
    }
}

CUFC_OBSERVE(CUFC_CALL_FAILED, cufc_report_overflow);

cufc_overflow *cufc_overflow_record(const cufc_launch *launch)
{
    int device = launch->card->device;
    if (records[device])
        return records[device];
    pthread_mutex_lock(&lock);
    if (!records[device]) {
        cufc_overflow *record = NULL;
        cufc_check(cudaHostAlloc((void **)&record, sizeof *record, cudaHostAllocMapped),
                   launch->kernel->site, "allocating pinned memory");
        *record = (cufc_overflow){0};
        records[device] = record;
    }
    pthread_mutex_unlock(&lock);
    return records[device];
}

void cufc_release_overflow_record(int device)
{
    cufc_report_overflow();
    cudaFreeHost(atomic_exchange(&records[device], NULL));
}
