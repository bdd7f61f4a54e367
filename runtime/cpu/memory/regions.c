// The table of memory regions: a search tree in which overlapping regions compare equal.
#include "cpu/memory/regions.h"

#include "check/shadow.h"
#include "check/switches.h"
#include "cpu/device.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

static void *tree;
static _Atomic size_t used_bytes[CUFC_CPU_MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *left, const void *right)
{
    const cufc_cpu_region *a = left, *b = right;
    if ((uintptr_t)a->start + a->bytes <= (uintptr_t)b->start)
        return -1;
    return (uintptr_t)b->start + b->bytes <= (uintptr_t)a->start;
}

static size_t device_bytes(const cufc_cpu_region *region)
{
    return region->type == cudaMemoryTypeDevice ? region->bytes : 0;
}

size_t cufc_cpu_free_bytes(int device)
{
    return cufc_cpu_card()->totalGlobalMem - used_bytes[device];
}

static cudaError_t insert(cufc_cpu_region *region)
{
    if (device_bytes(region) > cufc_cpu_free_bytes(region->device))
        return cudaErrorMemoryAllocation;
    cufc_cpu_region **node = tsearch(region, &tree, compare);
    if (!node)
        return cudaErrorMemoryAllocation;
    if (*node != region)
        return cudaErrorHostMemoryAlreadyRegistered;
    used_bytes[region->device] += device_bytes(region);
    return cudaSuccess;
}

cudaError_t cufc_cpu_add_region(cufc_cpu_region region)
{
    cufc_cpu_region *copy = malloc(sizeof *copy);
    if (!copy)
        return cudaErrorMemoryAllocation;
    *copy = region;
    pthread_mutex_lock(&lock);
    cudaError_t error = insert(copy);
    pthread_mutex_unlock(&lock);
    if (error != cudaSuccess)
        free(copy);
    else if (cufc_is_checking)
        cufc_mark_pages(region.start, region.bytes,
                        CUFC_PAGE_IS_GLOBAL | (device_bytes(&region) ? CUFC_PAGE_IS_DEVICE : 0));
    return error;
}

void cufc_cpu_remove_region(cufc_cpu_region region)
{
    // An allocation's first and last pages are its own, through its margins.
    const size_t before = region.block ? (uintptr_t)region.start % CUFC_CPU_PAGE : 0;
    const size_t after = region.block ? -(before + region.bytes) % CUFC_CPU_PAGE : 0;
    if (cufc_is_checking)
        cufc_forget_memory(region.start - before, before + region.bytes + after);
    pthread_mutex_lock(&lock);
    cufc_cpu_region **node = tfind(&region, &tree, compare);
    if (node) {
        cufc_cpu_region *stored = *node;
        used_bytes[stored->device] -= device_bytes(stored);
        tdelete(stored, &tree, compare);
        free(stored);
    }
    pthread_mutex_unlock(&lock);
}

cufc_cpu_region cufc_cpu_find_region(const void *address)
{
    cufc_cpu_region region = {.start = (char *)address, .bytes = 1, .device = cudaInvalidDeviceId};
    pthread_mutex_lock(&lock);
    cufc_cpu_region **node = tfind(&region, &tree, compare);
    if (node)
        region = **node;
    pthread_mutex_unlock(&lock);
    return region;
}

typedef struct {
    void (*visit)(const cufc_cpu_region *region, void *data);
    void *data;
} Visitor;

static void visit_node(const void *node, VISIT when, void *closure)
{
    const Visitor *visitor = closure;
    if (when == postorder || when == leaf)
        visitor->visit(*(cufc_cpu_region *const *)node, visitor->data);
}

void cufc_cpu_visit_regions(void (*visit)(const cufc_cpu_region *region, void *data), void *data)
{
    pthread_mutex_lock(&lock);
    twalk_r(tree, visit_node, &(Visitor){visit, data});
    pthread_mutex_unlock(&lock);
}
