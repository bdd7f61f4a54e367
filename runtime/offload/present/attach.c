// Keeps the attachment counters, and the addresses in the device's copies of objects.
#include "offload/present/attach.h"

#include "core/stop.h"
#include "offload/directives/region.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

typedef struct cufc_acc_attachment {
    cufc_range holder; // with the descriptor, if there is one
    cufc_acc_entry *owner, *target;
    int count;
    void *host_address;
    struct cufc_acc_attachment *prev, *next; // of the same target
    char on_device[];                        // what the holder's copy has
} attachment;

// While a whole table of pointers changes, its writes are only counted. The table's lock guards it.
static struct {
    bool is_open;
    long writes;
} batch;

static void write_bytes(const cufc_acc_entry *owner, const char *holder, const void *value,
                        size_t bytes)
{
    const cufc_acc_region *region = cufc_acc_current();
    cudaStream_t stream =
        region && region->gpu == owner->gpu ? region->stream : cufc_default_stream();
    cufc_check(cudaMemcpyAsync(cufc_acc_on_device(owner, holder), value, bytes,
                               cudaMemcpyHostToDevice, stream),
               NULL, "attaching a component");
    cufc_check(cudaStreamSynchronize(stream), NULL, "attaching a component");
}

static void write_to_device(const attachment *attached, const void *value, size_t bytes)
{
    if (batch.is_open)
        batch.writes++;
    else
        write_bytes(attached->owner, attached->holder.start, value, bytes);
}

void cufc_acc_repair_addresses(const cufc_acc_entry *owner, cufc_range range, int direction)
{
    CUFC_EACH_OVERLAPPING(const attachment, each, &owner->components, range)
    {
        if (direction == CUFC_ACC_IN)
            write_to_device(each, each->on_device, each->holder.bytes);
        else
            memcpy(each->holder.start, &each->host_address, sizeof(void *));
    }
}

static void forget(attachment *gone)
{
    cufc_ranges_remove(&gone->owner->components, &gone->holder);
    DL_DELETE(gone->target->users, gone);
    free(gone);
}

static void detach(attachment *gone)
{
    write_to_device(gone, &gone->host_address, sizeof(void *));
    forget(gone);
}

void cufc_acc_detach_all(cufc_acc_entry *entry)
{
    const char *start = entry->host.start, *end = cufc_end_of(entry->host);
    for (attachment *each; (each = cufc_ranges_first(&entry->components, start, end));)
        forget(each);
    for (attachment *each = entry->users, *next; each; each = next) {
        next = each->next;
        detach(each);
    }
}

static attachment *attachment_at(const char *holder)
{
    const cufc_acc_entry *owner = cufc_acc_find((cufc_range){(char *)holder, sizeof(void *)});
    return owner ? cufc_ranges_first(&owner->components, holder, holder + 1) : NULL;
}

void cufc_acc_attach(char *holder, int rank, cufc_acc_entry *target, bool is_structured)
{
    cufc_acc_entry *owner = target ? cufc_acc_find((cufc_range){holder, sizeof(void *)}) : NULL;
    if (!owner)
        return;
    // The bounds go too: the component may have been allocated since its owner was copied.
    cufc_descriptor wanted;
    cufc_range place = {holder, offsetof(cufc_descriptor, dimensions) +
                                    (size_t)rank * sizeof *wanted.dimensions};
    if (!rank || !cufc_acc_covers(owner, place))
        place.bytes = sizeof(void *);
    memcpy(&wanted, holder, place.bytes);
    void *host_address = wanted.base;
    wanted.base = cufc_acc_on_device(target, host_address);

    attachment *attached = cufc_ranges_first(&owner->components, holder, holder + 1);
    if (attached && (attached->host_address != host_address || attached->target != target ||
                     attached->holder.bytes != place.bytes)) {
        forget(attached);
        attached = NULL;
    }
    if (!attached) {
        attached = cufc_host_buffer(NULL, sizeof *attached + place.bytes);
        *attached = (attachment){place, owner, target, .host_address = host_address};
        memset(attached->on_device, 0, place.bytes);
        cufc_ranges_add(&owner->components, &attached->holder);
        DL_APPEND(target->users, attached);
        cufc_acc_expose(target);
        if (cufc_acc_is_unified && cufc_acc_current())
            cufc_acc_note_write(target);
    }
    if (memcmp(attached->on_device, &wanted, place.bytes) != 0)
        write_to_device(attached, memcpy(attached->on_device, &wanted, place.bytes), place.bytes);
    attached->count++;
    if (is_structured) {
        const cufc_section section = cufc_section_of_bytes(holder, sizeof(void *));
        cufc_acc_add_duty(CUFC_ACC_ATTACHMENT, &section);
    }
}

void cufc_acc_detach(const char *holder, bool finalizes)
{
    attachment *attached = attachment_at(holder);
    if (attached && attached->count && (finalizes || --attached->count == 0))
        detach(attached);
}

void cufc_acc_end_attachment(const char *holder)
{
    attachment *attached = attachment_at(holder);
    if (attached && attached->count)
        attached->count--;
}

void cufc_acc_attach_table(enum cufc_offload_verb verb, char **holders, size_t count, int actions)
{
    const cufc_range range = {(char *)holders, count * sizeof *holders};
    const cufc_acc_entry *owner = cufc_acc_find(range);
    if (!owner || !cufc_acc_covers(owner, range))
        return;
    batch.is_open = true;
    batch.writes = 0;
    for (char **holder = holders; holder < holders + count; holder++)
        if (verb == CUFC_OFFLOAD_EXIT)
            cufc_acc_detach((char *)holder, actions & CUFC_ACC_FINALIZE);
        else
            cufc_acc_attach((char *)holder, 0, cufc_acc_find_target(*holder),
                            verb == CUFC_OFFLOAD_MAP);
    batch.is_open = false;
    if (!batch.writes)
        return;
    char **image = memcpy(cufc_host_buffer(NULL, range.bytes), holders, range.bytes);
    CUFC_EACH_OVERLAPPING(const attachment, each, &owner->components, range)
    {
        memcpy(&image[(char **)each->holder.start - holders], each->on_device, sizeof *image);
    }
    write_bytes(owner, range.start, image, range.bytes);
    free(image);
}

// ---- For translated code ----

void cufc_offload_attach(enum cufc_offload_verb verb, const void *holder)
{
    if (!cufc_acc_acquire())
        return;
    cufc_acc_attach((char *)holder, 0, cufc_acc_find_target(*(void *const *)holder),
                    verb == CUFC_OFFLOAD_MAP);
    cufc_acc_release();
}

void cufc_offload_detach(const void *holder, int actions)
{
    if (!cufc_acc_acquire())
        return;
    cufc_acc_detach(holder, actions & CUFC_ACC_FINALIZE);
    cufc_acc_release();
}

// Fortran cannot say where an object keeps a component's address, so the object is searched for it.
void cufc_acc_attach_(const cufc_descriptor *object, const cufc_descriptor *component, int verb,
                      int actions)
{
    if (!cufc_present(object) || !cufc_present(component) || !cufc_acc_acquire())
        return;
    const cufc_section outer = cufc_section_of(object), inner = cufc_section_of(component);
    const char *end = outer.base + outer.element.bytes;
    for (char *holder = outer.base; holder + sizeof(void *) <= end; holder += sizeof(void *)) {
        if (memcmp(holder, &inner.base, sizeof(void *)) != 0)
            continue;
        if (verb == CUFC_OFFLOAD_EXIT)
            cufc_acc_detach(holder, actions & CUFC_ACC_FINALIZE);
        else
            cufc_acc_attach(holder, inner.rank, cufc_acc_find(cufc_range_of(&inner)),
                            verb == CUFC_OFFLOAD_MAP);
    }
    cufc_acc_release();
}
