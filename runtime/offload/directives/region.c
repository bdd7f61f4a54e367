// Opens and closes the regions of directives, and moves data on their queues.
#include "offload/directives/region.h"

#include "check/mapped.h"
#include "check/queues.h"
#include "copy/copy.h"
#include "copy/pinning.h"
#include "copy/queued.h"
#include "core/events.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/memory.h"
#include "offload/devices.h"
#include "offload/directives/returns.h"
#include "offload/directives/tasks.h"
#include "offload/present/attach.h"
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

void cufc_offload_unify_memory(void)
{
    cufc_acc_is_unified = true;
}

static void begin(cufc_acc_name site, int kind, int64_t queue, bool condition, int device)
{
    static _Atomic uint64_t last_serial;
    cufc_acc_region *region = cufc_host_buffer(NULL, sizeof *region + (size_t)site.length + 1);
    *region = (cufc_acc_region){.is_compute = kind & CUFC_ACC_COMPUTE,
                                .is_openmp = kind & CUFC_ACC_OPENMP,
                                .serial = ++last_serial,
                                .outer_default_stream = cufc_default_stream(),
                                .outer = current};
    memcpy(region->site, site.text, (size_t)site.length);
    region->site[site.length] = '\0';
    current = region;
    if (region->is_openmp && cufc_acc_is_unified) { // the copies of two tasks could undo each other
        condition &= region->is_compute;
        queue = CUFC_ACC_NO_QUEUE;
    }
    region->gpu = condition ? cufc_acc_gpu_for(region->site, device, region->is_openmp) : -1;
    region->is_active = region->gpu >= 0;
    if (condition && !region->is_active && region->is_compute && !(kind & CUFC_ACC_HOST_VERSION))
        cufc_stop(region->site,
                  "the host is the current device, but this region has no version for it; give it "
                  "an 'if' clause, or build with %s",
                  region->is_openmp ? "-mp=gpu,multicore" : "-acc=gpu,host");
    if (!region->is_active && region->is_compute) // the host runs it
        cufc_settle_stretch();
    region->outer_gpu = device == CUFC_ACC_DEFAULT_DEVICE || !region->is_active
                            ? region->gpu
                            : cufc_acc_switch_to(region->gpu);
    if (region->is_openmp)
        queue = cufc_queue_of_task ? cufc_queue_of_task(region->site, region->gpu, queue)
                                   : CUFC_ACC_NO_QUEUE;
    if (!region->is_active)
        return;
    queue = cufc_acc_queue_meant(queue);
    region->is_async = queue != CUFC_ACC_NO_QUEUE;
    region->stream = region->outer_gpu == region->gpu || region->is_async
                         ? cufc_acc_stream(region->site, queue)
                         : NULL;
    if (region->is_compute && cufc_is_checking)
        cufc_check_launching(true);
    cufc_acc_expect_returns();
    if (region->is_compute)
        cufc_set_default_stream(region->stream);
    else if (region->outer_gpu != region->gpu)
        cufc_acc_switch_to(region->outer_gpu);
}

void cufc_offload_begin(const char *site, int kind, long queue, int condition, int device)
{
    begin((cufc_acc_name){site, (int)strlen(site)}, kind, queue, condition, device);
}

void cufc_acc_begin_(const char *site, const int *kind, const cufc_descriptor *async,
                     const int *condition, const cufc_descriptor *device, size_t site_length)
{
    begin((cufc_acc_name){site, (int)site_length}, kind ? *kind : 0,
          cufc_integer_or(async, CUFC_ACC_NO_QUEUE), !condition || *condition,
          (int)cufc_integer_or(device, CUFC_ACC_DEFAULT_DEVICE));
    current->is_fortran = true;
}

int cufc_acc_holds_(const cufc_descriptor *condition)
{
    return cufc_load_integer(condition->base, condition->element_bytes) != 0;
}

int cufc_offload_is_active(void)
{
    return current->is_active;
}

int cufc_acc_offloads_(void)
{
    return current->is_active;
}

bool cufc_acc_acquire(void)
{
    if (!current || !current->is_active)
        return false;
    cufc_acc_lock();
    if (!current->is_compute)
        current->outer_gpu = cufc_acc_switch_to(current->gpu);
    return true;
}

void cufc_acc_release(void)
{
    if (!current->is_compute && current->outer_gpu != current->gpu)
        cufc_acc_switch_to(current->outer_gpu);
    cufc_acc_unlock();
}

cufc_acc_duty *cufc_acc_add_duty(cufc_acc_duty_kind kind, const cufc_section *host)
{
    size_t saved_bytes = kind == CUFC_ACC_BORROWED ? host->element.bytes : 0;
    cufc_acc_duty *duty = cufc_host_buffer(current->site, sizeof *duty + saved_bytes);
    duty->kind = kind;
    duty->host = *host;
    duty->actions = 0;
    duty->entry = NULL;
    duty->allocation = duty->returned = NULL;
    duty->earlier = current->duties;
    memcpy(duty->saved, host->base, saved_bytes);
    return current->duties = duty;
}

cufc_acc_entry *cufc_acc_named_section(const void *array)
{
    cufc_acc_entry *found = NULL;
    for (const cufc_acc_region *region = current; region && !found; region = region->outer)
        for (const cufc_acc_duty *duty = region->duties; duty; duty = duty->earlier) {
            if (duty->kind != CUFC_ACC_SECTION || duty->array != array)
                continue;
            cufc_acc_entry *entry = cufc_acc_find_elements(&duty->host);
            if (found && entry &&
                cufc_acc_on_device(found, array) != cufc_acc_on_device(entry, array))
                return NULL;
            found = entry ? entry : found;
        }
    return found;
}

static void update_mirror(cufc_acc_entry *entry, const cufc_section *host)
{
    cufc_range range = cufc_range_of(host);
    entry->is_mirrored = entry->has_mirror && !entry->is_exposed && !entry->span &&
                         cufc_is_contiguous(host) &&
                         (entry->is_mirrored || range.bytes == entry->host.bytes);
    if (entry->is_mirrored)
        memcpy(entry->mirror + (range.start - entry->host.start), range.start, range.bytes);
}

static void hold_back(cufc_section host)
{
    while (!cufc_is_contiguous(&host))
        hold_back(cufc_split(&host));
    cufc_hold_back(current->site, host.base, cufc_bytes(&host), current->stream);
}

static void trace_copy(const cufc_section *host, const char *destination)
{
    cufc_trace("%s: %s copies %zu bytes to the %s", current->site,
               current->is_openmp ? "OpenMP" : "OpenACC", cufc_bytes(host), destination);
}

void cufc_acc_transfer(cufc_acc_entry *entry, const cufc_section *host, int direction)
{
    cufc_section device = *host;
    device.base = cufc_acc_on_device(entry, host->base);
    const bool in = direction == CUFC_ACC_IN;
    const cufc_section *to = in ? &device : host, *from = in ? host : &device;
    const char *site = current->site;
    trace_copy(host, in ? "device" : "host");
    cufc_range range = cufc_range_of(host);
    cufc_count_own_waits(current->is_async);
    if (in) {
        cufc_await_queued_writes(site, range.start, range.bytes);
        update_mirror(entry, host);
    } else {
        cufc_await_queued_reads(site, range.start, range.bytes, &current->stream);
    }
    // A C program may free an array that `enter data` has left behind, and nothing would notice.
    if (current->is_async && (!in || cufc_host_leaves_arrays()) && !entry->span &&
        !entry->components && (!entry->dynamic || (current->is_fortran && !entry->array)))
        cufc_offer_for_pinning(entry->host.start, entry->host.bytes, range.bytes);
    if (current->is_async)
        cufc_queue_copy(site, device.base, host, in, current->stream);
    else
        cufc_copy_on_stream(site, to, from, current->stream);
    // A compute region's own launches follow in the stream, and it waits at its end.
    if (entry->components || !(current->is_async || (in && current->is_compute)))
        cufc_check(cufc_finish_queue(current->stream), site, "the copy");
    cufc_acc_repair_addresses(entry, range, direction);
    cufc_count_own_waits(-current->is_async);
    if (cufc_is_checking)
        cufc_check_transfer(cufc_acc_on_device(entry, range.start), range.bytes);
    if (cufc_is_checking && current->is_async && !in)
        hold_back(*host);
}

void *cufc_acc_allocate(const char *site, size_t bytes)
{
    return current && current->is_compute ? cufc_allocate_for_stream(site, bytes, current->stream)
                                          : cufc_allocate(site, CUFC_DEVICE, bytes);
}

void cufc_acc_deallocate(void *device)
{
    if (current && (current->is_compute || current->is_async))
        cufc_release_after_stream(device, current->stream);
    else
        cufc_release(device);
}

bool cufc_acc_reachable(const void *address)
{
    int gpu;
    cufc_space space = cufc_space_of(current ? current->site : NULL, address, &gpu);
    if (current && space == CUFC_MANAGED)
        current->shares_memory = true;
    return space == CUFC_DEVICE || space == CUFC_MANAGED;
}

void cufc_acc_note_unmapped(const void *address)
{
    int gpu;
    const cufc_space space = cufc_space_of(current->site, address, &gpu);
    current->shares_memory |= space != CUFC_DEVICE;
    if (space == CUFC_PINNED)
        cufc_note_host_alias();
}

void cufc_acc_refer(cufc_acc_entry *entry, const cufc_section *host, int actions)
{
    cufc_acc_duty *duty = cufc_acc_add_duty(CUFC_ACC_REFERENCE, host);
    duty->entry = entry;
    duty->actions = actions;
    entry->structured++;
    entry->observers += actions == CUFC_ACC_PRESENT;
}

void cufc_acc_note_write(cufc_acc_entry *entry)
{
    entry->is_mirrored = false;
    for (cufc_acc_duty *duty = current->duties; duty && cufc_acc_is_unified; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE && duty->entry == entry)
            duty->actions |= CUFC_ACC_OUT;
}

void cufc_acc_unmap(cufc_acc_entry *entry, const cufc_section *host, int actions)
{
    const uint64_t as_exit = ~current->serial; // `target data` has counted it on entry too
    if (actions & CUFC_ACC_FINALIZE)
        entry->dynamic = 0;
    else if (entry->counted_by != as_exit && entry->dynamic)
        entry->dynamic--;
    entry->counted_by = as_exit;
    cufc_acc_refer(entry, host, actions);
}

bool cufc_acc_is_mapped(const cufc_acc_entry *entry)
{
    return entry->structured || entry->dynamic || entry->is_foreign ||
           (entry->is_declared && !(entry->is_allocatable && current->is_openmp));
}

static void return_temporary(const cufc_acc_duty *duty)
{
    cufc_section copy = duty->kind == CUFC_ACC_PACKED
                            ? cufc_packed_like(&duty->host, duty->host.element, NULL)
                            : duty->host;
    copy.base = duty->device;
    if (duty->actions & CUFC_ACC_OUT)
        cufc_copy_on_stream(current->site, &duty->host, &copy, current->stream);
}

// The variable may be a constant that the region never changed, in memory that is read-only.
static void restore_variable(const cufc_acc_duty *duty)
{
    if (duty->actions & CUFC_ACC_OUT) {
        cufc_acc_transfer(duty->entry, &duty->host, CUFC_ACC_IN);
        cufc_check(cudaStreamSynchronize(current->stream), current->site, "the copy");
    }
    if (memcmp(duty->host.base, duty->saved, duty->host.element.bytes) != 0)
        memcpy(duty->host.base, duty->saved, duty->host.element.bytes);
    if (cufc_is_checking)
        cufc_check_scalar_restored(current->site, cufc_acc_on_device(duty->entry, duty->host.base),
                                   duty->host.element.bytes, duty->actions & CUFC_ACC_OUT);
}

static void copy_back(cufc_acc_duty *duty)
{
    if (!duty->returned) {
        cufc_acc_transfer(duty->entry, &duty->host, CUFC_ACC_OUT);
        return;
    }
    trace_copy(&duty->host, "host");
    cufc_acc_finish_return(duty);
}

// Several clauses of a region may name the same data, so all let go before any copies it back.
static void drop_references(void)
{
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE)
            duty->entry->structured--;
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE && duty->actions & CUFC_ACC_OUT &&
            (duty->actions & CUFC_ACC_ALWAYS || !cufc_acc_is_mapped(duty->entry)))
            copy_back(duty);
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_REFERENCE)
            duty->entry->structured++;
    for (cufc_acc_duty *duty = current->duties; duty; duty = duty->earlier) {
        if (duty->kind != CUFC_ACC_REFERENCE)
            continue;
        duty->entry->structured--;
        duty->entry->observers -= duty->actions == CUFC_ACC_PRESENT;
        if (!cufc_acc_is_mapped(duty->entry) && !duty->entry->is_declared)
            cufc_acc_remove(duty->entry);
    }
}

static void discharge(const cufc_acc_duty *duty)
{
    cufc_acc_entry *mapped =
        duty->kind == CUFC_ACC_MAPPING ? cufc_acc_find_elements(&duty->host) : NULL;
    if (mapped && cufc_acc_covers(mapped, cufc_range_of(&duty->host)))
        cufc_acc_unmap(mapped, &duty->host, duty->actions);
    else if (duty->kind == CUFC_ACC_ATTACHMENT)
        cufc_acc_end_attachment(duty->host.base);
    else if (duty->kind == CUFC_ACC_BORROWED)
        restore_variable(duty);
    else if (duty->kind == CUFC_ACC_PACKED || duty->kind == CUFC_ACC_ALIASED)
        return_temporary(duty);
}

static void wait_for_launches(const cufc_acc_region *region)
{
    bool has_returns = false;
    if (region->duties && cufc_acc_acquire()) {
        has_returns = cufc_acc_start_returns(region);
        cufc_acc_release();
    }
    cufc_wait_for_region(region->site,
                         region->is_openmp ? "the target region" : "the OpenACC region",
                         region->stream, region->shares_memory);
    if (has_returns)
        cufc_catch_up();
}

void cufc_offload_end(void)
{
    cufc_acc_region *region = current;
    const bool has_launched = region->is_active && region->is_compute;
    if (has_launched) {
        if (cufc_is_checking)
            cufc_check_launching(false);
        cufc_set_default_stream(region->outer_default_stream);
        if (!region->is_async)
            wait_for_launches(region);
    }
    if (region->duties && cufc_acc_acquire()) {
        cufc_count_own_waits(region->is_async);
        for (const cufc_acc_duty *duty = region->duties; duty; duty = duty->earlier)
            discharge(duty);
        for (const cufc_acc_duty *duty = region->duties; duty; duty = duty->earlier)
            if (duty->allocation)
                cufc_acc_deallocate(duty->allocation);
        drop_references();
        cufc_count_own_waits(-region->is_async);
        cufc_acc_release();
    }
    if (has_launched && cufc_is_checking)
        cufc_check_end_of_region(region->site, region->stream);
    if (has_launched && region->outer_gpu != region->gpu)
        cufc_acc_switch_to(region->outer_gpu);
    for (cufc_acc_duty *duty = region->duties, *earlier; duty; duty = earlier) {
        earlier = duty->earlier;
        free(duty);
    }
    current = region->outer;
    free(region);
}

void cufc_acc_end_(void)
{
    cufc_offload_end();
}
