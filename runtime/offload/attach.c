// Keeps the list of attached components, and the addresses in their owners.
#include "offload/attach.h"

#include "core/stop.h"
#include "offload/actions.h"
#include "offload/region.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

typedef struct cufc_acc_attachment {
    cufc_acc_entry *owner, *target;
    char *holder; // where the host's object keeps the address
    void *host_address, *device_address;
    struct cufc_acc_attachment *prev, *next;           // of the same owner
    struct cufc_acc_attachment *prev_user, *next_user; // of the same target
} attachment;

static void write_to_device(const cufc_acc_entry *owner, const char *holder, const void *value,
                            size_t bytes)
{
    const cufc_acc_region *region = cufc_acc_current();
    cudaStream_t stream = region ? region->stream : cufc_default_stream();
    cufc_check(cudaMemcpyAsync(cufc_acc_on_device(owner, holder), value, bytes,
                               cudaMemcpyHostToDevice, stream),
               NULL, "attaching a component");
    cufc_check(cudaStreamSynchronize(stream), NULL, "attaching a component");
}

void cufc_acc_repair_addresses(const cufc_acc_entry *owner, cufc_acc_range range, int direction)
{
    for (const attachment *each = owner->components; each; each = each->next) {
        if (each->holder < range.start || each->holder >= range.start + range.bytes)
            continue;
        if (direction == CUFC_ACC_IN)
            write_to_device(owner, each->holder, &each->device_address, sizeof(void *));
        else
            memcpy(each->holder, &each->host_address, sizeof(void *));
    }
}

static void forget(attachment *gone)
{
    DL_DELETE(gone->owner->components, gone);
    DL_DELETE2(gone->target->users, gone, prev_user, next_user);
    free(gone);
}

static void detach(attachment *gone)
{
    write_to_device(gone->owner, gone->holder, &gone->host_address, sizeof(void *));
    forget(gone);
}

void cufc_acc_detach_all(const cufc_acc_entry *entry)
{
    for (attachment *each = entry->components, *next; each; each = next) {
        next = each->next;
        forget(each);
    }
    for (attachment *each = entry->users, *next; each; each = next) {
        next = each->next_user;
        detach(each);
    }
}

static void attach(attachment wanted, int rank)
{
    for (const attachment *each = wanted.target->users; each; each = each->next_user)
        if (each->holder == wanted.holder && each->host_address == wanted.host_address)
            return;
    for (attachment *each = wanted.owner->components, *next; each; each = next) {
        next = each->next;
        if (each->holder == wanted.holder) // the pointer has been given another target
            forget(each);
    }
    attachment *added = cufc_host_buffer(NULL, sizeof *added);
    *added = wanted;
    DL_APPEND(wanted.owner->components, added);
    DL_APPEND2(wanted.target->users, added, prev_user, next_user);

    // The bounds go too: the component may have been allocated since its owner was copied.
    cufc_descriptor descriptor;
    size_t bytes =
        rank ? offsetof(cufc_descriptor, dimensions) + rank * sizeof *descriptor.dimensions
             : sizeof(void *);
    size_t room = (size_t)(wanted.owner->host.start + wanted.owner->host.bytes - wanted.holder);
    bytes = bytes <= room ? bytes : sizeof(void *);
    memcpy(&descriptor, wanted.holder, bytes);
    descriptor.base = wanted.device_address;
    cufc_acc_expose(wanted.target);
    write_to_device(wanted.owner, wanted.holder, &descriptor, bytes);
}

// Fortran cannot say where an object keeps a component's address, so the object is searched for it.
void cufc_acc_attach_(const cufc_descriptor *object, const cufc_descriptor *component)
{
    if (!cufc_acc_current()->is_active || !cufc_present(object) || !cufc_present(component))
        return;
    cufc_section outer = cufc_section_of(object), inner = cufc_section_of(component);
    cufc_acc_lock();
    attachment wanted = {.target = cufc_acc_find(cufc_acc_range_of(&inner)),
                         .host_address = inner.base};
    for (size_t at = 0; wanted.target && at < outer.element.bytes / sizeof(void *); at++) {
        wanted.holder = outer.base + at * sizeof(void *);
        wanted.device_address = cufc_acc_on_device(wanted.target, inner.base);
        if (memcmp(wanted.holder, &inner.base, sizeof(void *)) == 0 &&
            (wanted.owner = cufc_acc_find((cufc_acc_range){wanted.holder, sizeof(void *)})))
            attach(wanted, inner.rank);
    }
    cufc_acc_unlock();
}

void cufc_acc_detach_(const cufc_descriptor *object, const cufc_descriptor *component)
{
    if (!cufc_acc_current()->is_active || !cufc_present(object) || !cufc_present(component))
        return;
    cufc_section outer = cufc_section_of(object), inner = cufc_section_of(component);
    cufc_acc_lock();
    const cufc_acc_entry *target = cufc_acc_find(cufc_acc_range_of(&inner));
    for (attachment *each = target ? target->users : NULL, *next; each; each = next) {
        next = each->next_user;
        if ((uintptr_t)each->holder - (uintptr_t)outer.base < outer.element.bytes &&
            each->host_address == inner.base)
            detach(each);
    }
    cufc_acc_unlock();
}
