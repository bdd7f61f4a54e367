// A few totals should come back as a scalar reduction's do. So a small array that a compute region
// will copy out starts for pinned memory right behind the region's launches, and the region's one
// wait serves for that too. A copy to pageable memory would be a second wait.
#include "offload/returns.h"

#include "copy/queued.h"
#include "core/held.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "profile/profile.h"

#include <cufc/check.h>
#include <string.h>

enum { MOST_BYTES = 16 * 1024 };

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

bool cufc_acc_start_returns(const cufc_acc_region *region)
{
    bool has_started = false;
    for (cufc_acc_duty *duty = region->duties; duty && !cufc_is_checking; duty = duty->earlier) {
        const size_t bytes = cufc_bytes(&duty->host);
        if (duty->kind != CUFC_ACC_REFERENCE || !(duty->actions & CUFC_ACC_OUT) ||
            bytes > MOST_BYTES || !cufc_is_contiguous(&duty->host) || !is_last_word(region, duty))
            continue;
        cufc_await_queued_reads(region->site, duty->host.base, bytes, &region->stream);
        duty->returned = cufc_allocate_staging(region->site, CUFC_PINNED, bytes);
        const char *device = cufc_acc_on_device(duty->entry, duty->host.base);
        CUFC_PROFILE_COPY(region->site, duty->returned, device, bytes, region->stream);
        cufc_check(
            cudaMemcpyAsync(duty->returned, device, bytes, cudaMemcpyDefault, region->stream),
            region->site, "the copy");
        has_started = true;
    }
    return has_started;
}

void cufc_acc_finish_return(cufc_acc_duty *duty)
{
    memcpy(duty->host.base, duty->returned, cufc_bytes(&duty->host));
    cufc_recycle(duty->returned);
}
