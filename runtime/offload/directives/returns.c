// A few totals should come back as a scalar reduction's do. So a small array that a compute region
// will copy out goes to pinned memory before the region's one wait: the last launch sends it if it
// can, and otherwise a copy follows that launch.
#include "offload/directives/returns.h"

#include "copy/queued.h"
#include "core/held.h"
#include "core/stop.h"
#include "launch/mapping/returns.h"
#include "memory/memory.h"
#include "profile/profile.h"

#include <cufc/check.h>
#include <string.h>

// Whether the duty is all that keeps the entry, and nothing will change it once the launches end.
static bool is_last_word(const cufc_acc_region *region, const cufc_acc_duty *duty)
{
    const cufc_acc_entry *entry = duty->entry;
    for (const cufc_acc_duty *other = region->duties; other; other = other->earlier)
        if (other != duty && other->entry == entry)
            return false;
    return entry->structured == 1 && !entry->dynamic && !entry->is_declared && !entry->is_foreign &&
           !entry->components;
}

static bool may_return(const cufc_acc_region *region, const cufc_acc_duty *duty)
{
    return duty->kind == CUFC_ACC_REFERENCE && duty->actions & CUFC_ACC_OUT && !duty->returned &&
           !cufc_is_checking && cufc_bytes(&duty->host) <= CUFC_LARGEST_RETURN &&
           cufc_is_contiguous(&duty->host) && is_last_word(region, duty);
}

static bool take_from_launch(cufc_return *array)
{
    const cufc_acc_region *region = cufc_acc_current();
    if (!region || !region->is_compute || region->is_async || !region->duties ||
        !cufc_acc_acquire())
        return false;
    for (cufc_acc_duty *duty = region->duties; duty && !array->words; duty = duty->earlier)
        if (may_return(region, duty) &&
            cufc_acc_on_device(duty->entry, duty->host.base) == array->from)
            duty->returned = cufc_take_return(region->site, array, cufc_bytes(&duty->host));
    cufc_acc_release();
    return array->words;
}

void cufc_acc_expect_returns(void)
{
    cufc_return_taker = take_from_launch;
}

bool cufc_acc_start_returns(const cufc_acc_region *region)
{
    bool has_started = false;
    for (cufc_acc_duty *duty = region->duties; duty; duty = duty->earlier) {
        if (may_return(region, duty)) {
            const size_t bytes = cufc_bytes(&duty->host);
            const char *device = cufc_acc_on_device(duty->entry, duty->host.base);
            duty->returned = cufc_allocate_staging(region->site, CUFC_PINNED, bytes);
            CUFC_PROFILE_COPY(region->site, duty->returned, device, bytes, region->stream);
            cufc_check(
                cudaMemcpyAsync(duty->returned, device, bytes, cudaMemcpyDefault, region->stream),
                region->site, "the copy");
        }
        has_started |= duty->returned != NULL;
    }
    return has_started;
}

void cufc_acc_finish_return(cufc_acc_duty *duty)
{
    const size_t bytes = cufc_bytes(&duty->host);
    cufc_await_queued_reads(cufc_acc_current()->site, duty->host.base, bytes, NULL);
    memcpy(duty->host.base, duty->returned, bytes);
    cufc_recycle(duty->returned);
}
