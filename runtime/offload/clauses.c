// The data clauses of OpenACC directives, each applied to one variable or section.
#include "copy/copy.h"
#include "core/stop.h"
#include "offload/actions.h"
#include "offload/region.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    cufc_acc_name name;
    const cufc_section *data;
    cufc_acc_range range;
    int actions;
    cufc_acc_entry *entry; // null when it is absent from the device
    const void *array;
} item;

static void create(item *it)
{
    it->entry = cufc_acc_insert(cufc_acc_current()->site, it->range, NULL);
    it->entry->array = it->array;
    if (it->actions & CUFC_ACC_ZERO) {
        const cufc_acc_region *region = cufc_acc_current();
        cufc_section device = *it->data, zero = {.element = device.element};
        device.base = cufc_acc_on_device(it->entry, device.base);
        zero.base =
            memset(cufc_host_buffer(region->site, zero.element.bytes), 0, zero.element.bytes);
        cufc_copy_on_stream(region->site, &device, &zero, region->stream);
        free(zero.base);
        it->entry->is_mirrored = false;
    }
    if (!cufc_is_contiguous(it->data))
        it->entry->strided = *it->data;
}

// Only `present` is content with part of the data: a region may use just that part.
static void check_presence(const item *it)
{
    if (!it->entry && it->actions & CUFC_ACC_PRESENT)
        cufc_acc_fail(it->name, "is not present on the device");
    if (it->entry && it->actions != CUFC_ACC_PRESENT && !cufc_acc_covers(it->entry, it->range))
        cufc_acc_fail(it->name, "is only partly present on the device");
}

// Unallocated, absent and empty data, and whatever the device can already reach, needs nothing.
static void apply(void (*operation)(item *), item it, const cufc_descriptor *data)
{
    if (!cufc_acc_current()->is_active || !cufc_present(data))
        return;
    cufc_section section = cufc_section_of(data);
    it.data = &section;
    if (data->rank && data->dimensions[data->rank - 1].upper == -1 &&
        it.actions == CUFC_ACC_PRESENT)
        section.rank = 0; // of an assumed size, only the start is known
    it.range = cufc_acc_range_of(it.data);
    if (!it.range.bytes)
        return;
    cufc_acc_lock();
    it.entry = cufc_acc_find_elements(it.data);
    if (it.entry || !cufc_acc_reachable(it.range.start)) {
        check_presence(&it);
        if (it.entry || !(it.actions & CUFC_ACC_OPTIONAL))
            operation(&it);
    }
    cufc_acc_unlock();
}

// Nothing can remove data during a compute region, so one that copies none needs no reference.
static void map(item *it)
{
    if (it->actions == CUFC_ACC_PRESENT && cufc_acc_current()->is_compute)
        return;
    if (!it->entry) {
        create(it);
        it->entry->creator = cufc_acc_current();
    }
    cufc_acc_refer(it->entry, it->data, it->actions);
}

static void enter(item *it)
{
    if (!it->entry) {
        create(it);
        if (it->actions & CUFC_ACC_IN)
            cufc_acc_transfer(it->entry, it->data, CUFC_ACC_IN);
    }
    it->entry->dynamic++;
}

static void leave(item *it)
{
    cufc_acc_entry *entry = it->entry;
    entry->dynamic = it->actions & CUFC_ACC_FINALIZE || !entry->dynamic ? 0 : entry->dynamic - 1;
    if (cufc_acc_is_referenced(entry))
        return;
    if (it->actions & CUFC_ACC_OUT)
        cufc_acc_transfer(entry, it->data, CUFC_ACC_OUT);
    cufc_acc_remove(entry);
}

static void update(item *it)
{
    cufc_acc_transfer(it->entry, it->data, it->actions & (CUFC_ACC_IN | CUFC_ACC_OUT));
}

static void declare(item *it)
{
    if (!it->entry) {
        create(it);
        cufc_acc_transfer(it->entry, it->data, CUFC_ACC_IN);
    }
    cufc_acc_keep(it->entry);
}

#define CLAUSE(symbol, operation)                                                                  \
    void symbol(const char *name, const cufc_descriptor *data, const int *actions,                 \
                const cufc_descriptor *array, size_t length)                                       \
    {                                                                                              \
        apply(operation,                                                                           \
              (item){.name = {name, (int)length},                                                  \
                     .actions = actions ? *actions : 0,                                            \
                     .array = array ? array->base : NULL},                                         \
              data);                                                                               \
    }

CLAUSE(cufc_acc_map_, map)
CLAUSE(cufc_acc_enter_, enter)
CLAUSE(cufc_acc_exit_, leave)
CLAUSE(cufc_acc_update_, update)
CLAUSE(cufc_acc_declare_, declare)

void *cufc_acc_use_device_(const char *name, const cufc_descriptor *data, const int *actions,
                           size_t length)
{
    if (!cufc_present(data) || !cufc_acc_current()->is_active)
        return data ? data->base : NULL;
    const cufc_section section = cufc_section_of(data);
    item it = {.name = {name, (int)length}, .data = &section};
    it.range = cufc_acc_range_of(it.data);
    if (!cufc_is_contiguous(it.data))
        cufc_acc_fail(it.name, "is not contiguous, which use_device requires");
    cufc_acc_lock();
    it.entry = cufc_acc_find((cufc_acc_range){it.range.start, it.range.bytes ? it.range.bytes : 1});
    it.entry = it.entry ? it.entry : cufc_acc_find_section_of(section.base);
    if (it.entry)
        it.entry->is_mirrored = false;
    else if (*actions & CUFC_ACC_PRESENT && !cufc_acc_reachable(section.base))
        cufc_acc_fail(it.name, "is not present on the device");
    char *address = it.entry ? cufc_acc_on_device(it.entry, section.base) : section.base;
    cufc_acc_unlock();
    return address;
}
