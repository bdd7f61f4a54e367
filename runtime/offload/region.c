// Opens and closes OpenACC regions, and moves data on their queues.
#include "offload/region.h"

#include "copy/copy.h"
#include "copy/queued.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/memory.h"
#include "offload/actions.h"
#include "offload/attach.h"
#include "offload/queues.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local cufc_acc_region *current;

cufc_acc_region *cufc_acc_current(void)
{
    return current;
}

void cufc_acc_fail(cufc_acc_name name, const char *problem)
{
    cufc_stop(current ? current->site : NULL, "'%.*s' %s", name.length, name.text, problem);
}

void cufc_acc_begin_(const char *site, const int *is_compute, const cufc_descriptor *async,
                     const int *condition, size_t site_length)
{
    cufc_acc_region *region = cufc_host_buffer(NULL, sizeof *region + site_length + 1);
    int64_t queue = cufc_integer_or(async, CUFC_ACC_NO_QUEUE);
    *region = (cufc_acc_region){.is_active = !condition || *condition,
                                .is_compute = is_compute && *is_compute,
                                .is_async = queue != CUFC_ACC_NO_QUEUE,
                                .outer_default_stream = cufc_default_stream(),
                                .outer = current};
    memcpy(region->site, site, site_length);
    region->site[site_length] = '\0';
    current = region;
    if (region->is_active)
        region->stream = cufc_acc_stream(region->site, queue);
    if (region->is_active && region->is_compute)
        cufc_set_default_stream(region->stream);
}

int cufc_acc_offloads_(void)
{
    return current->is_active;
}

cufc_acc_duty *cufc_acc_add_duty(cufc_acc_duty_kind kind, const cufc_section *host)
{
    size_t saved_bytes = kind == CUFC_ACC_BORROWED ? host->element.bytes : 0;
    cufc_acc_duty *duty = cufc_host_buffer(current->site, sizeof *duty + saved_bytes);
    duty->kind = kind;
    duty->host = *host;
    duty->copies_back = false;
    duty->entry = NULL;
    duty->earlier = current->duties;
    memcpy(duty->saved, host->base, saved_bytes);
    return current->duties = duty;
}

static void update_mirror(cufc_acc_entry *entry, const cufc_section *host)
{
    cufc_acc_range range = cufc_acc_range_of(host);
    entry->is_mirrored = entry->host.bytes <= CUFC_ACC_MIRROR_BYTES && !entry->is_exposed &&
                         !entry->span && cufc_is_contiguous(host) &&
                         (entry->is_mirrored || range.bytes == entry->host.bytes);
    if (entry->is_mirrored)
        memcpy(entry->mirror + (range.start - entry->host.start), range.start, range.bytes);
}

void cufc_acc_transfer(cufc_acc_entry *entry, const cufc_section *host, int direction)
{
    cufc_section device = *host;
    device.base = cufc_acc_on_device(entry, host->base);
    const bool in = direction == CUFC_ACC_IN;
    const cufc_section *to = in ? &device : host, *from = in ? host : &device;
    const char *site = current->site;
    cufc_trace("%s: OpenACC copies %zu bytes to the %s", site, cufc_bytes(host),
               in ? "device" : "host");
    cufc_acc_range range = cufc_acc_range_of(host);
    if (in) {
        cufc_await_queued_writes(site, range.start, range.bytes);
        update_mirror(entry, host);
    }
    if (cufc_is_contiguous(host) && (current->is_async || range.bytes < CUFC_SMALLEST_QUEUED))
        cufc_queue_copy(site, device.base, host->base, range.bytes, in, current->stream);
    else
        cufc_copy_on_stream(site, to, from, current->stream);
    if (!current->is_async || entry->components)
        cufc_check(cudaStreamSynchronize(current->stream), site, "the copy");
    cufc_acc_repair_addresses(entry, range, direction);
}

bool cufc_acc_reachable(const void *address)
{
    int gpu;
    cufc_space space = cufc_space_of(current ? current->site : NULL, address, &gpu);
    return space == CUFC_DEVICE || space == CUFC_MANAGED;
}

void cufc_acc_refer(cufc_acc_entry *entry, const cufc_section *host, int actions)
{
    cufc_acc_duty *duty = cufc_acc_add_duty(CUFC_ACC_REFERENCE, host);
    duty->entry = entry;
    duty->copies_back = actions & CUFC_ACC_OUT;
    entry->structured++;
    if (actions & CUFC_ACC_IN && entry->creator == current)
        cufc_acc_transfer(entry, host, CUFC_ACC_IN);
}

bool cufc_acc_is_referenced(const cufc_acc_entry *entry)
{
    return entry->structured || entry->dynamic || entry->is_declared || entry->is_foreign;
}

static void return_temporary(const cufc_acc_duty *duty)
{
    cufc_section packed = cufc_packed_like(&duty->host, duty->host.element, duty->device);
    if (duty->copies_back)
        cufc_copy_on_stream(current->site, &duty->host, &packed, current->stream);
    cufc_release(duty->device);
}

// The variable may be a constant that the region never changed, in memory that is read-only.
static void restore_variable(const cufc_acc_duty *duty)
{
    if (duty->copies_back) {
        cufc_acc_transfer(duty->entry, &duty->host, CUFC_ACC_IN);
        cufc_check(cudaStreamSynchronize(current->stream), current->site, "the copy");
    }
    if (memcmp(duty->host.base, duty->saved, duty->host.element.bytes) != 0)
        memcpy(duty->host.base, duty->saved, duty->host.element.bytes);
}

// Several clauses of a region may name the same data, so all let go before any copies it back.
static void drop_references(void)
{
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE)
            duty->entry->structured--;
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE && duty->copies_back &&
            !cufc_acc_is_referenced(duty->entry))
            cufc_acc_transfer(duty->entry, &duty->host, CUFC_ACC_OUT);
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE)
            duty->entry->structured++;
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier) {
        if (duty->kind != CUFC_ACC_REFERENCE)
            continue;
        duty->entry->structured--;
        if (duty->entry->creator == current)
            duty->entry->creator = NULL;
        if (!cufc_acc_is_referenced(duty->entry))
            cufc_acc_remove(duty->entry);
    }
}

void cufc_acc_end_(void)
{
    cufc_acc_region *region = current;
    if (region->is_active && region->is_compute) {
        cufc_set_default_stream(region->outer_default_stream);
        if (!region->is_async)
            cufc_check(cudaStreamSynchronize(region->stream), region->site, "the OpenACC region");
    }
    cufc_acc_lock();
    for (const cufc_acc_duty *duty = region->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_BORROWED)
            restore_variable(duty);
        else if (duty->kind != CUFC_ACC_REFERENCE)
            return_temporary(duty);
    drop_references();
    cufc_acc_unlock();
    for (cufc_acc_duty *duty = region->duties, *earlier; duty; duty = earlier) {
        earlier = duty->earlier;
        free(duty);
    }
    current = region->outer;
    free(region);
}
