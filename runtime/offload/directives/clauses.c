// The data clauses of directives, each applied to one variable or section.
#include "check/mapped.h"
#include "check/names.h"
#include "copy/copy.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/directives/region.h"
#include "offload/present/attach.h"
#include "offload/present/components.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    cufc_acc_name name;
    const cufc_section *data;
    int actions;
    const void *array;
    cufc_range range;
    cufc_acc_entry *entry; // null when it is absent from the device
} item;

// The routines of the API know no name, and call their data "the argument".
static bool is_named(cufc_acc_name name)
{
    return name.length < 4 || memcmp(name.text, "the ", 4) != 0;
}

static void create(item *it)
{
    const cufc_acc_region *region = cufc_acc_current();
    it->entry = cufc_acc_insert(region->site, it->range, NULL, cufc_count(it->data) == 1);
    it->entry->made_by = region->serial;
    cufc_name_memory(it->range.start, it->range.bytes, it->name.text,
                     is_named(it->name) ? (size_t)it->name.length : 0);
    if (it->actions & CUFC_ACC_ZERO) {
        cufc_section device = *it->data, zero = {.element = device.element};
        device.base = cufc_acc_on_device(it->entry, device.base);
        zero.base =
            memset(cufc_host_buffer(region->site, zero.element.bytes), 0, zero.element.bytes);
        cufc_copy_on_stream(region->site, &device, &zero, region->stream);
        free(zero.base);
        if (cufc_is_checking)
            cufc_check_unseen_writes(it->entry->device);
        it->entry->is_mirrored = false;
    }
    if (!cufc_is_contiguous(it->data))
        it->entry->strided = *it->data;
}

// Any of a directive's clauses may fill the copy that one of them makes.
static void bring(item *it)
{
    if (!it->entry)
        create(it);
    else if (cufc_acc_current()->is_openmp && !cufc_acc_is_mapped(it->entry))
        it->entry->made_by = cufc_acc_current()->serial;
    if (it->array != it->range.start)
        cufc_acc_set_array(it->entry, it->array);
    if (it->actions & CUFC_ACC_IN &&
        (it->actions & CUFC_ACC_ALWAYS || it->entry->made_by == cufc_acc_current()->serial))
        cufc_acc_transfer(it->entry, it->data, CUFC_ACC_IN);
}

static void enter(item *it)
{
    const cufc_acc_region *region = cufc_acc_current();
    bring(it);
    cufc_acc_watch(it->entry);
    it->entry->dynamic += !region->is_openmp || it->entry->counted_by != region->serial;
    it->entry->counted_by = region->serial;
}

// Nothing can remove data during a compute region, so one that copies none needs no reference.
static void map(item *it)
{
    const cufc_acc_region *region = cufc_acc_current();
    if (it->array)
        cufc_acc_add_duty(CUFC_ACC_SECTION, it->data)->array = it->array;
    if (it->actions == CUFC_ACC_PRESENT && region->is_compute)
        return;
    if (region->is_openmp && !region->is_compute) {
        enter(it);
        cufc_acc_add_duty(CUFC_ACC_MAPPING, it->data)->actions = it->actions;
        return;
    }
    bring(it);
    cufc_acc_refer(it->entry, it->data, it->actions);
}

// nvfortran lets `exit data copyout` bring back what only a data region round it has mapped, and
// takes no notice of regions that merely found the data present.
static void leave(item *it)
{
    cufc_acc_entry *entry = it->entry;
    if (cufc_acc_current()->is_openmp) {
        cufc_acc_unmap(entry, it->data, it->actions);
        return;
    }
    const int before = entry->dynamic;
    entry->dynamic = it->actions & CUFC_ACC_FINALIZE || !before ? 0 : before - 1;
    const bool is_early = before ? !entry->dynamic && entry->observers &&
                                       entry->observers == entry->structured && !entry->is_declared
                                 : it->actions & CUFC_ACC_ENCLOSED;
    cufc_acc_refer(entry, it->data, it->actions | (is_early ? CUFC_ACC_ALWAYS : 0));
}

static void update(item *it)
{
    cufc_acc_transfer(it->entry, it->data, it->actions & (CUFC_ACC_IN | CUFC_ACC_OUT));
}

// Empty data, and whatever the device can already reach, needs nothing. Only `present` is content
// with part of the data: a region may use just that part.
static void apply(enum cufc_offload_verb verb, item *it)
{
    static void (*const operations[])(item *) = {map, enter, leave, update};
    if (cufc_acc_is_unified && cufc_acc_current()->is_openmp && !(it->actions & CUFC_ACC_OPTIONAL))
        it->actions = CUFC_ACC_IN | (it->actions & CUFC_ACC_OUT);
    it->range = cufc_range_of(it->data);
    it->entry = it->range.bytes ? cufc_acc_find_elements(it->data) : NULL;
    if (!it->entry && (!it->range.bytes || cufc_acc_reachable(it->range.start)))
        return;
    if (!it->entry && it->actions & CUFC_ACC_PRESENT)
        cufc_acc_fail(it->name, "is not present on the device");
    if (it->entry && it->actions != CUFC_ACC_PRESENT && !cufc_acc_covers(it->entry, it->range))
        cufc_acc_fail(it->name, "is only partly present on the device");
    if (it->entry || !(it->actions & CUFC_ACC_OPTIONAL))
        operations[verb](it);
}

// Applies the clause to an object and to all that it reaches. What holds addresses is always
// copied in, or copying it back would leave the host's undefined.
static void apply_deeply(enum cufc_offload_verb verb, item object, const int64_t *layout)
{
    const bool brings = verb == CUFC_OFFLOAD_MAP || verb == CUFC_OFFLOAD_ENTER;
    const int actions = brings ? object.actions & ~CUFC_ACC_DEEP
                               : (object.actions & ~CUFC_ACC_PRESENT) | CUFC_ACC_OPTIONAL;
    // Walking costs as much as the object has parts, which a launch on present data must not.
    if (object.actions & CUFC_ACC_DEEP && cufc_acc_find_elements(object.data))
        return;
    object.actions = brings ? actions | CUFC_ACC_IN : object.actions;
    apply(verb, &object);
    if (!object.entry)
        return;
    size_t count = 0;
    cufc_acc_component *parts = cufc_acc_components_of(object.data, layout, &count);
    for (const cufc_acc_component *part = parts; part < parts + count; part++) {
        const cufc_section data = cufc_acc_component_data(part);
        const int wanted = actions | (brings && part->type >= 0 ? CUFC_ACC_IN : 0);
        apply(verb, &(item){object.name, &data, .actions = wanted & ~CUFC_ACC_PRESENT});
    }
    for (const cufc_acc_component *part = parts; part < parts + count; part++) {
        const cufc_section data = cufc_acc_component_data(part);
        if (brings)
            cufc_acc_attach(part->holder, part->rank, cufc_acc_find_elements(&data),
                            verb == CUFC_OFFLOAD_MAP);
        else if (verb == CUFC_OFFLOAD_EXIT)
            cufc_acc_detach(part->holder, actions & CUFC_ACC_FINALIZE);
    }
    free(parts);
}

void cufc_acc_apply(enum cufc_offload_verb verb, const char *name, const cufc_section *data,
                    int actions, const void *base)
{
    if (!data->base || !cufc_acc_acquire())
        return;
    apply(verb, &(item){{name, (int)strlen(name)}, data, actions, .array = base});
    cufc_acc_release();
}

void cufc_offload_data(enum cufc_offload_verb verb, const char *name, const void *start,
                       unsigned long bytes, int actions, const void *base)
{
    const cufc_section data = cufc_section_of_bytes((void *)start, bytes);
    cufc_acc_apply(verb, name, &data, actions, base);
}

// From the start of one variable of a common block to the end of another.
static cufc_section section_through(const cufc_descriptor *first, const cufc_descriptor *last)
{
    cufc_section section = cufc_section_of(last ? last : first);
    const char *end = cufc_end_of(cufc_range_of(&section));
    return last ? cufc_section_of_bytes(first->base, (size_t)(end - (char *)first->base)) : section;
}

// Unallocated and absent data needs nothing. An `array` without `data` has an assumed size: only
// its start is known, so it must be present already, and nothing is copied.
void cufc_acc_data_(int verb, const char *name, const cufc_descriptor *data, int actions,
                    const cufc_descriptor *array, const cufc_descriptor *last,
                    const int64_t *layout, size_t length)
{
    if (!cufc_present(data ? data : array) || !cufc_acc_acquire())
        return;
    const cufc_acc_entry *holder = data ? NULL : cufc_acc_find_target(array->base);
    const cufc_section section =
        data ? section_through(data, last)
             : cufc_section_of_bytes(holder ? holder->host.start : array->base, 1);
    item it = {{name, (int)length}, &section, actions, .array = array ? array->base : NULL};
    if (!data)
        it.actions = actions & CUFC_ACC_OPTIONAL ? actions & ~CUFC_ACC_OUT : CUFC_ACC_PRESENT;
    if (layout && it.actions != CUFC_ACC_PRESENT)
        apply_deeply(verb, it, layout);
    else
        apply(verb, &it);
    cufc_acc_release();
}

// ---- Declared data ----

static void declare(const char *name, size_t length, cufc_range range, int actions)
{
    cufc_name_memory(range.start, range.bytes, name, length);
    cufc_acc_lock();
    cufc_acc_declare(range, actions);
    cufc_acc_unlock();
}

void cufc_offload_declare(const char *name, const void *start, unsigned long bytes, int actions)
{
    declare(name, strlen(name), (cufc_range){(char *)start, bytes}, actions);
}

void cufc_acc_declare_(const char *name, const cufc_descriptor *data, int actions,
                       const cufc_descriptor *last, size_t length)
{
    if (!cufc_present(data))
        return;
    cufc_block block; // under host_data, the name stands for the device's copy
    if (cufc_find_block(data->base, &block) && block.space == CUFC_DEVICE)
        return;
    const cufc_section section = section_through(data, last);
    declare(name, length, cufc_range_of(&section), actions);
}

// ---- Device addresses ----

// Host code may keep the address, and write through it at any time.
static void *device_address(cufc_acc_name name, cufc_range range, const char *base, int actions)
{
    if (!base || !cufc_acc_acquire())
        return (void *)base;
    cufc_acc_entry *entry = cufc_acc_find(range);
    const bool is_whole = entry && range.bytes > 1 && cufc_acc_covers(entry, range);
    cufc_acc_entry *named = is_whole ? NULL : cufc_acc_named_section(base);
    entry = named ? named : entry;
    entry = entry ? entry : cufc_acc_find_target(base);
    if (!entry && actions & CUFC_ACC_PRESENT && range.bytes && !cufc_acc_reachable(base))
        cufc_acc_fail(name, "is not present on the device");
    if (entry && !cufc_acc_current()->is_compute)
        cufc_acc_expose(entry);
    else if (entry && actions & CUFC_ACC_OUT)
        cufc_acc_note_write(entry);
    else if (!entry && cufc_acc_current()->is_compute)
        cufc_acc_note_unmapped(base);
    void *address = entry ? cufc_acc_on_device(entry, base) : (void *)base;
    cufc_acc_release();
    return address;
}

void *cufc_offload_pointer(const char *name, const void *pointer, int actions)
{
    return device_address((cufc_acc_name){name, (int)strlen(name)},
                          (cufc_range){(char *)pointer, 1}, pointer, actions);
}

void *cufc_acc_device_pointer_(const cufc_descriptor *pointer)
{
    return cufc_offload_pointer("the pointer", cufc_address(pointer), 0);
}

static void *copy_of(cufc_acc_name name, const cufc_descriptor *data, int actions)
{
    const cufc_section section = cufc_section_of(data);
    cufc_range range = cufc_range_of(&section);
    range.bytes += !range.bytes && data->rank && data->dimensions[data->rank - 1].upper == -1;
    return device_address(name, range, section.base, actions);
}

void *cufc_acc_use_device_(const char *text, const cufc_descriptor *data, int actions,
                           size_t length)
{
    if (!cufc_present(data))
        return NULL;
    const cufc_acc_name name = {text, (int)length};
    const cufc_section section = cufc_section_of(data);
    if (!cufc_is_contiguous(&section))
        cufc_acc_fail(name, "is not contiguous, which use_device requires of all but a pointer");
    return copy_of(name, data, actions);
}

void cufc_acc_repoint_(const char *text, const cufc_descriptor *data, int actions,
                       const cufc_descriptor *box, size_t length)
{
    if (cufc_present(data))
        *(void **)box->base = copy_of((cufc_acc_name){text, (int)length}, data, actions);
}
