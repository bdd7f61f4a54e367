// Carries out a loop's copy clauses. Ranges that overlap share one device buffer, so that two
// pointers to the same memory still see each other's stores.
#include "annotated/call.h"
#include "check/mapped.h"
#include "check/names.h"
#include "copy/copy.h"
#include "copy/transfer.h"
#include "launch/mapping/returns.h"
#include "memory/memory.h"
#include "profile/profile.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// A buffer keeps the host's address modulo this, so that every object stays aligned.
enum { ALIGNMENT = 16 };

void cufc_c_copy(struct cufc_c_call *call, int position, const char *name,
                 enum cufc_c_direction direction, const volatile void *base, long first, long count,
                 unsigned long element_bytes)
{
    cufc_copied_range *range = cufc_host_buffer(call->site, sizeof *range), **last = &call->ranges;
    *range = (cufc_copied_range){name, position, direction, (uintptr_t)base, .leader = range};
    range->start = range->base + (uintptr_t)first * element_bytes;
    long bytes = 0;
    range->is_valid =
        count >= 0 && !__builtin_mul_overflow(count, element_bytes, &bytes) && (base || count == 0);
    range->count = count;
    range->end = range->start + (uintptr_t)bytes;
    range->buffer_start = range->start - range->start % ALIGNMENT;
    range->buffer_end = range->end;
    while (*last)
        last = &(*last)->next;
    *last = range;
}

static cufc_copied_range *leader_of(cufc_copied_range *range)
{
    while (range->leader != range)
        range = range->leader;
    return range;
}

static void share_buffer(cufc_copied_range *leader, cufc_copied_range *other)
{
    if (other->buffer_start < leader->buffer_start)
        leader->buffer_start = other->buffer_start;
    if (other->buffer_end > leader->buffer_end)
        leader->buffer_end = other->buffer_end;
    other->leader = leader;
}

static void group_ranges(cufc_copied_range *ranges)
{
    for (cufc_copied_range *a = ranges; a; a = a->next)
        for (cufc_copied_range *b = a->next; b; b = b->next)
            if (a->position == b->position || (a->start < b->end && b->start < a->end))
                share_buffer(leader_of(a), leader_of(b));
}

static char *device_address(cufc_copied_range *range, uintptr_t host)
{
    const cufc_copied_range *leader = leader_of(range);
    return leader->buffer + (ptrdiff_t)(host - leader->buffer_start);
}

static void transfer(const struct cufc_c_call *call, cufc_copied_range *range,
                     enum cufc_c_direction way)
{
    size_t bytes = range->end - range->start;
    if (!(range->direction & way) || bytes == 0)
        return;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ranges are compared as integers
    void *host = (void *)range->start, *device = device_address(range, range->start);
    bool is_in = way == CUFC_C_IN;
    cufc_trace("%s: copy %s of '%s', %zu bytes", call->site, is_in ? "in" : "out", range->name,
               bytes);
    cufc_name_memory(device, bytes, range->name, strlen(range->name));
    if (range->returned && !is_in) {
        memcpy(host, range->returned, bytes);
        cufc_recycle(range->returned);
        return;
    }
    CUFC_PROFILE_COPY(call->site, is_in ? device : host, is_in ? host : device, bytes,
                      call->config.stream);
    if (cufc_stages_pageable(bytes)) {
        cufc_section near = cufc_section_of_bytes(host, bytes),
                     far = cufc_section_of_bytes(device, bytes);
        cufc_copy_on_stream(call->site, is_in ? &far : &near, is_in ? &near : &far,
                            call->config.stream);
    } else {
        cufc_check(cudaMemcpyAsync(is_in ? device : host, is_in ? host : device, bytes,
                                   cudaMemcpyDefault, call->config.stream),
                   call->site, is_in ? "the copy to the device" : "the copy to the host");
    }
    if (cufc_is_checking)
        cufc_check_transfer(device, bytes);
}

// NOLINTBEGIN(performance-no-int-to-ptr): ranges are compared as integers
static void watch(const struct cufc_c_call *call, cufc_copied_range *range)
{
    cufc_name_memory((void *)range->start, range->end - range->start, range->name,
                     strlen(range->name));
    cufc_check_address(leader_of(range)->buffer, device_address(range, range->base));
    if (range->buffer && range->start < range->end)
        cufc_check_mapping(call->site, (void *)range->buffer_start, range->buffer,
                           range->buffer_end - range->buffer_start);
}
// NOLINTEND(performance-no-int-to-ptr)

static _Thread_local const struct cufc_c_call *call_in_hand;

static bool take_from_launch(cufc_return *array)
{
    for (cufc_copied_range *range = call_in_hand->ranges; range; range = range->next)
        if (range->direction & CUFC_C_OUT && !range->returned && range->base &&
            device_address(range, range->start) == array->from &&
            (range->returned =
                 cufc_take_return(call_in_hand->site, array, range->end - range->start)))
            return true;
    return false;
}

void cufc_c_copy_in(struct cufc_c_call *call)
{
    for (const cufc_copied_range *range = call->ranges; range; range = range->next)
        if (!range->is_valid)
            cufc_stop(call->site, "cannot copy %ld elements of '%s'%s", range->count, range->name,
                      range->base ? "" : ", which is a null pointer");
    group_ranges(call->ranges);
    for (cufc_copied_range *range = call->ranges; range; range = range->next)
        if (range->leader == range)
            range->buffer = cufc_allocate_staging(call->site, CUFC_DEVICE,
                                                  range->buffer_end - range->buffer_start);
    for (cufc_copied_range *range = call->ranges; range && cufc_is_checking; range = range->next)
        watch(call, range);
    for (cufc_copied_range *range = call->ranges; range; range = range->next) {
        call->arguments[range->position].address =
            range->base ? device_address(range, range->base) : NULL;
        transfer(call, range, CUFC_C_IN);
    }
    call_in_hand = call;
    cufc_return_taker = take_from_launch;
}

// After a fault, looks among the first words that were copied in for one that the host can read
// through. The system says that without a signal, and CUDA can no longer be asked.
static void blame_host_pointer(const struct cufc_c_call *call)
{
    enum { WORDS = 64 };
    for (const cufc_copied_range *range = call->ranges; range; range = range->next) {
        if (!(range->direction & CUFC_C_IN) || range->start % sizeof(char *))
            continue;
        char *const *word = (char *const *)range->start; // NOLINT(performance-no-int-to-ptr)
        for (int k = 0; k < WORDS && (uintptr_t)(word + k + 1) <= range->end; k++)
            if (word[k] && (access(word[k], F_OK) == 0 || errno != EFAULT))
                cufc_stop(
                    call->site,
                    "the loop made an illegal memory access, and '%s' holds a pointer to host "
                    "memory: a copy clause does not follow pointers",
                    range->name);
    }
}

void cufc_c_copy_out(struct cufc_c_call *call)
{
    cufc_return_taker = NULL;
    if (!call->ranges)
        return;
    cudaError_t status = cudaStreamSynchronize(call->config.stream);
    cufc_report_overflow();
    if (status == cudaErrorIllegalAddress)
        blame_host_pointer(call);
    cufc_check(status, call->site, "the loop");
    for (cufc_copied_range *range = call->ranges; range; range = range->next)
        transfer(call, range, CUFC_C_OUT);
    cufc_check(cudaStreamSynchronize(call->config.stream), call->site, "the copy to the host");
    for (const cufc_copied_range *range = call->ranges; range; range = range->next)
        if (range->buffer) {
            if (cufc_is_checking)
                cufc_check_unmapping(range->buffer);
            cufc_recycle(range->buffer);
        }
}
