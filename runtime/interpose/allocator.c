// Device allocatables stay allocatable: gfortran's code calls these in place of malloc and free.
// Translated code announces an allocation that is to be special, and release goes by address.
#include "interpose/allocator.h"

#include "check/names.h"
#include "copy/pinning.h"
#include "core/section.h"
#include "core/stop.h"
#include "interpose/deep_copy.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

// A tail call through the GOT costs what the caller's own call through the PLT would have.
#ifndef __clang__
__attribute__((noplt)) void *malloc(size_t);
__attribute__((noplt)) void *realloc(void *, size_t);
__attribute__((noplt)) void free(void *);
__attribute__((noplt)) void *memcpy(void *, const void *, size_t);
#endif

#define RARELY __attribute__((noinline, cold))

// What this thread's next allocation is to be.
static _Thread_local struct {
    bool pending, has_stat, pinned, is_scalar_component, is_optional, is_apart;
    cufc_space space; // CUFC_HOST yields `address`, or without one honours `alignment`
    void *address;
    size_t alignment;
    const char *site, *name;
    size_t site_length, name_length;
} request;

atomic_int cufc_allocator_watchers;

static bool watched(void)
{
    return atomic_load_explicit(&cufc_allocator_watchers, memory_order_relaxed) != 0;
}

static void begin_request(cufc_space space)
{
    if (!request.pending)
        cufc_allocator_watchers++;
    request.pending = true;
    request.pinned = request.is_scalar_component = request.is_optional = request.is_apart = false;
    request.space = space;
}

static bool take_request(void)
{
    if (!request.pending)
        return false;
    request.pending = false;
    cufc_allocator_watchers--;
    return true;
}

void cufc_begin_allocate_(const char *site, int space, int has_stat, const char *name,
                          size_t site_length, size_t name_length)
{
    enum {
        SCALAR_COMPONENT = CUFC_CONSTANT + 1,
        MANAGED_IF_LARGE,
        MANAGED_APART
    }; // as in cufc_host
    cufc_copy_expect_cuda();
    begin_request(space == CUFC_CONSTANT      ? CUFC_DEVICE
                  : space >= SCALAR_COMPONENT ? CUFC_MANAGED
                                              : (cufc_space)space);
    request.is_scalar_component = space == SCALAR_COMPONENT;
    request.is_optional = space == MANAGED_IF_LARGE;
    request.is_apart = space == MANAGED_APART;
    request.has_stat = has_stat;
    request.site = site;
    request.site_length = site_length;
    request.name = name;
    request.name_length = name_length;
}

void cufc_supply_next(void *address)
{
    begin_request(CUFC_HOST);
    request.address = address;
}

void cufc_begin_aligned_(const cufc_descriptor *bytes)
{
    int64_t alignment = cufc_integer_at(bytes, 0);
    if (alignment <= 0 || (alignment & (alignment - 1)))
        cufc_stop(NULL, "align=%lld is not a power of two", (long long)alignment);
    cufc_supply_next(NULL);
    request.alignment = (size_t)alignment;
}

void *cufc_pointer_(const cufc_descriptor *given)
{
    void *address = cufc_address(given);
    cufc_block block;
    if (address && !cufc_find_block(address, &block))
        cufc_note_foreign_memory();
    return address;
}

void cufc_begin_allocate_at_(const cufc_descriptor *given)
{
    void *address = cufc_pointer_(given);
    if (address && !cufc_is_device_memory(address))
        cufc_note_host_alias();
    if (!address)
        cufc_stop(NULL, "c_f_pointer cannot give an allocatable array a null address");
    cufc_hold(address);
    cufc_supply_next(address);
}

void cufc_end_allocate_(const cufc_descriptor *pinned)
{
    take_request();
    cufc_set_integer(pinned, request.pinned);
}

static void *serve_request(size_t bytes)
{
    if (request.space == CUFC_HOST)
        return request.address ? request.address : memalign(request.alignment, bytes);
    if (request.is_scalar_component)
        cufc_copy_expect_scalar(bytes);
    void *address = request.is_apart ? cufc_try_allocate_apart(bytes) : NULL;
    if (address)
        return address;
    if (request.space != CUFC_PINNED && !request.has_stat)
        return cufc_allocate(cufc_site(request.site, request.site_length), request.space, bytes);
    bool served = cufc_try_allocate(request.space, bytes, &address) == cudaSuccess;
    if (request.space != CUFC_PINNED)
        return address;
    request.pinned = served;
    return served ? address : malloc(bytes);
}

RARELY static void *watched_malloc(size_t bytes)
{
    enum { SMALLEST_WORTH_MANAGING = 1 << 14 };
    if (take_request() && !(request.is_optional && bytes < SMALLEST_WORTH_MANAGING)) {
        void *served = serve_request(bytes);
        if (request.space != CUFC_HOST)
            cufc_name_memory(served, bytes, request.name, request.name_length);
        cufc_copy_allocated(served, request.space == CUFC_MANAGED ? bytes : 0);
        return served;
    }
    void *address = cufc_copy_allocate_managed(bytes);
    if (!address)
        address = malloc(bytes);
    cufc_copy_allocated(address, bytes);
    return address;
}

void *cufc_malloc(size_t bytes)
{
    return watched() ? watched_malloc(bytes) : malloc(bytes);
}

void *cufc_calloc(size_t count, size_t bytes)
{
    size_t total = 0;
    if (!watched() || __builtin_mul_overflow(count, bytes, &total))
        return calloc(count, bytes);
    bool on_device = request.pending && request.space == CUFC_DEVICE;
    void *address = watched_malloc(total);
    if (address && on_device) {
        cufc_check(cudaMemset(address, 0, total), NULL, "clearing an allocation");
        cufc_check(cudaStreamSynchronize(NULL), NULL, "clearing an allocation");
    } else if (address) {
        memset(address, 0, total);
    }
    return address;
}

void (*_Atomic cufc_free_observer)(void *address);

static void announce_free(void *address)
{
    void (*observer)(void *) = cufc_free_observer;
    if (!cufc_may_know(address))
        return;
    cufc_unpin(address);
    if (observer)
        observer(address);
}

RARELY static void watched_free(void *address)
{
    cufc_copy_freed(address);
    if (cufc_may_know(address) && cufc_release(address))
        return;
    announce_free(address);
    free(address);
}

void cufc_free(void *address)
{
    if (cufc_may_know(address) || watched())
        watched_free(address);
    else
        free(address);
}

// Pinned and managed arrays keep their space when an assignment in host code resizes them.
static void *reallocate_block(const cufc_block *block, void *address, size_t bytes)
{
    void *moved = take_request() ? serve_request(bytes) : cufc_allocate(NULL, block->space, bytes);
    if (!moved)
        return NULL;
    size_t held = block->bytes - (size_t)((char *)address - block->address);
    cufc_check(cudaMemcpy(moved, address, held < bytes ? held : bytes, cudaMemcpyDefault), NULL,
               "a reallocation");
    cufc_release(address);
    return moved;
}

RARELY static void *watched_realloc(void *address, size_t bytes)
{
    if (!address)
        return cufc_malloc(bytes);
    cufc_copy_freed(address);
    if (cufc_may_know(address)) {
        cufc_block block;
        if (cufc_find_block(address, &block))
            return reallocate_block(&block, address, bytes);
        if (cufc_unhold(address))
            cufc_stop(NULL, "an array that c_f_pointer bound to memory cannot change its size");
    }
    announce_free(address);
    void *moved = realloc(address, bytes);
    cufc_copy_allocated(moved, bytes);
    return moved;
}

void *cufc_realloc(void *address, size_t bytes)
{
    if (cufc_may_know(address) || watched())
        return watched_realloc(address, bytes);
    return realloc(address, bytes);
}

RARELY static void *watched_memcpy(void *to, const void *from, size_t bytes)
{
    return cufc_copy_intercept(to, from, bytes) ? to : memcpy(to, from, bytes);
}

void *cufc_memcpy(void *to, const void *from, size_t bytes)
{
    return watched() || cufc_may_know(from) ? watched_memcpy(to, from, bytes)
                                            : memcpy(to, from, bytes);
}
