// OpenACC's routines on data and device addresses. Where the host is the current device, all data
// is present at its own address.
#include "copy/queued.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/devices.h"
#include "offload/directives/region.h"
#include "offload/queues.h"
#include "offload/routines/routines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- Addresses ----

ROUTINE(int, is_present, void *data, size_t bytes)
{
    if (!data || cufc_acc_default_gpu() < 0)
        return data != NULL;
    const cufc_range range = {data, bytes ? bytes : 1};
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find(range);
    bool is_present = entry ? cufc_acc_covers(entry, range) : cufc_acc_reachable(data);
    cufc_acc_unlock();
    return is_present;
}

ROUTINE(void *, deviceptr, void *host)
{
    if (!host || cufc_acc_default_gpu() < 0)
        return host;
    cufc_acc_lock();
    cufc_acc_entry *entry = cufc_acc_find((cufc_range){host, 1});
    void *device = entry ? cufc_acc_on_device(entry, host) : cufc_acc_reachable(host) ? host : NULL;
    if (entry)
        cufc_acc_expose(entry);
    cufc_acc_unlock();
    return device;
}

ROUTINE(void *, hostptr, void *device)
{
    if (!device || cufc_acc_default_gpu() < 0)
        return device;
    int gpu = 0;
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find_device(device);
    char *host = entry ? entry->host.start + ((char *)device - entry->device) : NULL;
    cufc_acc_unlock();
    return host || cufc_space_of(NULL, device, &gpu) != CUFC_MANAGED ? host : device;
}

ROUTINE(void *, malloc, size_t bytes)
{
    void *address = NULL;
    if (!bytes || cufc_acc_default_gpu() < 0)
        return bytes ? malloc(bytes) : NULL;
    return cufc_try_allocate(CUFC_DEVICE, bytes, &address) == cudaSuccess ? address : NULL;
}

ROUTINE(void, free, void *address)
{
    if (!address || cufc_release(address))
        return;
    if (cufc_acc_default_gpu() >= 0)
        cufc_stop(NULL, "acc_free was given an address that acc_malloc did not return");
    free(address);
}

ROUTINE(void, map_data, void *data, void *device, size_t bytes)
{
    if (!bytes || cufc_acc_default_gpu() < 0)
        return;
    if (!cufc_acc_reachable(device))
        cufc_stop(NULL, "acc_map_data needs an address on the device, such as acc_malloc's");
    const cufc_range range = {data, bytes};
    cufc_acc_lock();
    if (cufc_acc_find(range))
        cufc_stop(NULL, "acc_map_data was given data that is already present on the device");
    cufc_acc_insert(NULL, range, device, false);
    cufc_acc_unlock();
}

ROUTINE(void, unmap_data, void *data)
{
    if (cufc_acc_default_gpu() < 0)
        return;
    cufc_acc_lock();
    cufc_acc_entry *entry = cufc_acc_find((cufc_range){data, 1});
    if (!entry || !entry->is_foreign || entry->structured)
        cufc_stop(NULL, "acc_unmap_data needs data from acc_map_data that no region is using");
    cufc_acc_remove(entry);
    cufc_acc_unlock();
}

ROUTINE(void, present_dump, void)
{
    const int gpu = cufc_acc_default_gpu();
    if (gpu < 0)
        return;
    cufc_acc_lock();
    fprintf(stderr, "The present table of device %d:\n", gpu);
    for (const cufc_acc_entry *each = cufc_acc_entries(); each; each = each->next)
        fprintf(stderr,
                "host %p, device %p, %zu bytes, %d structured and %d dynamic references%s\n",
                (void *)each->host.start, (void *)each->device, each->host.bytes, each->structured,
                each->dynamic, each->is_declared ? ", declared" : "");
    cufc_acc_unlock();
}

// ---- Those that stand for directives ----

static void apply(const char *routine, enum cufc_offload_verb verb, int actions, void *data,
                  size_t bytes, int queue)
{
    cufc_offload_begin(routine, 0, queue, true, CUFC_ACC_DEFAULT_DEVICE);
    cufc_offload_data(verb, "the argument", data, bytes, actions, NULL);
    cufc_offload_end();
}

#define ASYNCHRONOUS(name, verb, actions)                                                          \
    ROUTINE(void, name##_async, void *data, size_t bytes, int queue)                               \
    {                                                                                              \
        apply("acc_" #name, CUFC_OFFLOAD_##verb, actions, data, bytes, queue);                     \
    }

#define CLAUSE(name, verb, actions)                                                                \
    ASYNCHRONOUS(name, verb, actions)                                                              \
    ROUTINE(void, name, void *data, size_t bytes)                                                  \
    {                                                                                              \
        OWN(name##_async)(data, bytes, CUFC_ACC_NO_QUEUE);                                         \
    }

#define ENTERING_CLAUSE(name, actions)                                                             \
    ASYNCHRONOUS(name, ENTER, actions)                                                             \
    ROUTINE(void *, name, void *data, size_t bytes)                                                \
    {                                                                                              \
        OWN(name##_async)(data, bytes, CUFC_ACC_NO_QUEUE);                                         \
        return OWN(deviceptr)(data);                                                               \
    }                                                                                              \
    SYNONYM(p##name, name);                                                                        \
    SYNONYM(present_or_##name, name);

ENTERING_CLAUSE(copyin, CUFC_ACC_IN)
ENTERING_CLAUSE(create, 0)
CLAUSE(copyout, EXIT, CUFC_ACC_OPTIONAL | CUFC_ACC_OUT)
CLAUSE(copyout_finalize, EXIT, CUFC_ACC_OPTIONAL | CUFC_ACC_OUT | CUFC_ACC_FINALIZE)
CLAUSE(delete, EXIT, CUFC_ACC_OPTIONAL)
CLAUSE(delete_finalize, EXIT, CUFC_ACC_OPTIONAL | CUFC_ACC_FINALIZE)
CLAUSE(update_device, UPDATE, CUFC_ACC_PRESENT | CUFC_ACC_IN)
CLAUSE(update_self, UPDATE, CUFC_ACC_PRESENT | CUFC_ACC_OUT)
SYNONYM(update_host, update_self);

#define ATTACHMENT(name, call)                                                                     \
    ROUTINE(void, name##_async, void **holder, int queue)                                          \
    {                                                                                              \
        cufc_offload_begin("acc_" #name, 0, queue, holder != NULL, CUFC_ACC_DEFAULT_DEVICE);       \
        call;                                                                                      \
        cufc_offload_end();                                                                        \
    }                                                                                              \
    ROUTINE(void, name, void **holder)                                                             \
    {                                                                                              \
        OWN(name##_async)(holder, CUFC_ACC_NO_QUEUE);                                              \
    }

ATTACHMENT(attach, cufc_offload_attach(CUFC_OFFLOAD_ENTER, holder))
ATTACHMENT(detach, cufc_offload_detach(holder, 0))
ATTACHMENT(detach_finalize, cufc_offload_detach(holder, CUFC_ACC_FINALIZE))

// ---- Copies ----

static void copy(const char *routine, void *to, const void *from, size_t bytes, int queue)
{
    if (!bytes || to == from)
        return;
    if (cufc_acc_default_gpu() < 0) {
        memmove(to, from, bytes);
        return;
    }
    cudaStream_t stream = cufc_acc_stream(routine, queue);
    cufc_await_queued_writes(routine, from, bytes);
    cufc_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), routine, "the copy");
    if (cufc_acc_queue_meant(queue) == CUFC_ACC_NO_QUEUE)
        cufc_check(cudaStreamSynchronize(stream), routine, "the copy");
}

#define MEMCPY(name)                                                                               \
    ROUTINE(void, name##_async, void *to, void *from, size_t bytes, int queue)                     \
    {                                                                                              \
        copy("acc_" #name, to, from, bytes, queue);                                                \
    }                                                                                              \
    ROUTINE(void, name, void *to, void *from, size_t bytes)                                        \
    {                                                                                              \
        copy("acc_" #name, to, from, bytes, CUFC_ACC_NO_QUEUE);                                    \
    }

MEMCPY(memcpy_to_device)
MEMCPY(memcpy_from_device)
MEMCPY(memcpy_device)

// The addresses are the host's. The queue is one of the source's device.
ROUTINE(void, memcpy_d2d_async, void *to, void *from, size_t bytes, int to_device, int from_device,
        int queue)
{
    if (cufc_acc_default_gpu() < 0) {
        memmove(to, from, bytes);
        return;
    }
    const int own = cufc_acc_switch_to(cufc_acc_gpu_for(NULL, to_device, false));
    void *target = OWN(is_present)(to, bytes) ? OWN(deviceptr)(to) : NULL;
    cufc_acc_switch_to(cufc_acc_gpu_for(NULL, from_device, false));
    const void *source = OWN(is_present)(from, bytes) ? OWN(deviceptr)(from) : NULL;
    if (bytes && (!target || !source))
        cufc_stop(NULL, "the %s of acc_memcpy_d2d is not present on its device",
                  target ? "source" : "destination");
    copy("acc_memcpy_d2d", target, source, bytes, queue);
    cufc_acc_switch_to(own);
}

ROUTINE(void, memcpy_d2d, void *to, void *from, size_t bytes, int to_device, int from_device)
{
    OWN(memcpy_d2d_async)(to, from, bytes, to_device, from_device, CUFC_ACC_NO_QUEUE);
}

// ---- For the Fortran module, whose arguments may have any type ----

void *cufc_acc_start_(const cufc_descriptor *data)
{
    if (!cufc_present(data))
        return NULL;
    const cufc_section section = cufc_section_of(data);
    return cufc_range_of(&section).start;
}

// `bytes`, if present, overrides the size of the data.
size_t cufc_acc_size_(const cufc_descriptor *data, const cufc_descriptor *bytes)
{
    if (!cufc_present(data))
        return 0;
    const cufc_section section = cufc_section_of(data);
    return (size_t)cufc_integer_or(bytes, (int64_t)cufc_range_of(&section).bytes);
}

int64_t cufc_acc_count_(const cufc_descriptor *count)
{
    return cufc_integer(count);
}

// Of a device variable, or the one that a pointer or an integer holds.
void *cufc_acc_address_(const cufc_descriptor *device)
{
    return !cufc_present(device) || device->rank || cufc_is_device_memory(device->base)
               ? cufc_acc_start_(device)
               : cufc_address(device);
}
