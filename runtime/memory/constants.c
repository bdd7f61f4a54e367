// Keeps the mirrors of constant data true. The list only grows, so readers take no lock.
#include "memory/constants.h"

#include "memory/memory.h"

#include <pthread.h>
#include <string.h>

struct cufc_constant {
    char *_Atomic storage;
    size_t bytes;
    int device;
    atomic_bool is_stale, is_written_by_graphs;
    atomic_int loans;
    cufc_constant *next;
    _Alignas(16) char mirror[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufc_constant *_Atomic constants;
static atomic_int open_captures, open_loans;
static _Atomic uint64_t version;

cufc_constant *cufc_add_constant(const char *site, size_t bytes)
{
    cufc_constant *added = cufc_host_buffer(site, sizeof *added + bytes);
    pthread_mutex_lock(&lock);
    *added =
        (cufc_constant){.bytes = bytes, .device = cufc_current_device(site), .next = constants};
    constants = added;
    pthread_mutex_unlock(&lock);
    return added;
}

void cufc_place_constant(cufc_constant *constant, char *storage, const void *value)
{
    memcpy(constant->mirror, value, constant->bytes);
    constant->is_stale = constant->is_written_by_graphs = false;
    constant->storage = storage;
}

cufc_constant *cufc_find_constant(const void *address)
{
    cufc_constant *each = constants;
    while (each && (!each->storage || (uintptr_t)address - (uintptr_t)each->storage >= each->bytes))
        each = each->next;
    return each;
}

// During a capture the mirror stays stale; the launch of the graph will look at it again.
void *cufc_value_of_constant(const char *site, cufc_constant *constant)
{
    if ((!constant->is_stale && !constant->loans) || open_captures)
        return constant->mirror;
    pthread_mutex_lock(&lock);
    cufc_check(cudaDeviceSynchronize(), site, "reading constant data");
    cufc_check(cudaMemcpy(constant->mirror, constant->storage, constant->bytes, cudaMemcpyDefault),
               site, "reading constant data");
    constant->is_stale = false;
    pthread_mutex_unlock(&lock);
    return constant->mirror;
}

bool cufc_may_change_unseen(const cufc_constant *constant)
{
    return constant->loans || constant->is_written_by_graphs;
}

uint64_t cufc_constants_version(void)
{
    return open_loans ? ++version : version;
}

char *cufc_constant_mirror(const void *address)
{
    cufc_constant *constant = cufc_find_constant(address);
    if (!constant)
        return NULL;
    version++;
    return constant->mirror + ((const char *)address - constant->storage);
}

void cufc_constant_changed(const void *address)
{
    cufc_constant *constant = cufc_find_constant(address);
    if (!constant)
        return;
    constant->is_stale = true;
    if (open_captures)
        constant->is_written_by_graphs = true;
    version++;
}

void cufc_lend_constant(const void *address, int change)
{
    cufc_constant *constant = cufc_find_constant(address);
    if (!constant)
        return;
    constant->loans += change;
    open_loans += change;
    cufc_constant_changed(address);
}

void cufc_lend_(const cufc_descriptor *constant, int change)
{
    cufc_lend_constant(cufc_section_of(constant).base, change);
}

void cufc_begin_capturing_constants(void)
{
    for (cufc_constant *each = constants; each; each = each->next)
        if (each->storage && each->device == cufc_current_device(NULL))
            cufc_value_of_constant(NULL, each);
    open_captures++;
}

void cufc_end_capturing_constants(void)
{
    if (open_captures)
        open_captures--;
}

bool cufc_is_capturing_constants(void)
{
    return open_captures > 0;
}

void cufc_graph_may_change_constants(void)
{
    for (cufc_constant *each = constants; each; each = each->next)
        if (each->is_written_by_graphs)
            cufc_constant_changed(each->storage);
}
