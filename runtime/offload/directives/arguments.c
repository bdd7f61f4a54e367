// Gives the kernels of a compute region the device's copies of host data.
//
// Arrays are found in the present table, or copied for the length of the region. Scalars travel
// with each launch, from the host variable. One that is present on the device is therefore
// borrowed: the host variable holds the device's value until the region ends.
#include "check/mapped.h"
#include "check/names.h"
#include "copy/copy.h"
#include "copy/queued.h"
#include "core/stop.h"
#include "launch/linked.h"
#include "memory/memory.h"
#include "memory/pointers.h"
#include "offload/directives/region.h"

#include <string.h>

// Sets only the dimensions that it has, since this runs for every array of every launch.
static void describe(cufc_section *section, const cufc_argument *argument, int rank, int64_t bytes)
{
    section->base = argument->address;
    section->element = (cufc_element){CUFC_DERIVED, (size_t)bytes};
    section->rank = rank;
    for (int d = 0; d < rank; d++) {
        section->extent[d] = argument->dimensions[d].extent;
        section->stride[d] = argument->dimensions[d].stride * bytes;
    }
}

static bool same_section(const cufc_section *a, const cufc_section *b)
{
    size_t bytes = (size_t)a->rank * sizeof *a->extent;
    return a->base == b->base && a->rank == b->rank && a->element.bytes == b->element.bytes &&
           memcmp(a->extent, b->extent, bytes) == 0 && memcmp(a->stride, b->stride, bytes) == 0;
}

static cufc_acc_duty *find_duty(cufc_acc_duty_kind kind, const cufc_section *host)
{
    cufc_acc_duty *duty = cufc_acc_current()->duties;
    while (duty && (duty->kind != kind || !same_section(&duty->host, host)))
        duty = duty->earlier;
    return duty;
}

// A copy outside the present table, so that interleaved sections of one array stay apart.
static void use_temporary(cufc_argument *argument, const cufc_section *host, int actions)
{
    const cufc_acc_region *region = cufc_acc_current();
    cufc_acc_duty *duty = find_duty(CUFC_ACC_PACKED, host);
    char *device = duty ? duty->device : cufc_acc_allocate(region->site, cufc_bytes(host));
    cufc_section packed = cufc_packed_like(host, host->element, device);
    if (!duty) {
        duty = cufc_acc_add_duty(CUFC_ACC_PACKED, host);
        duty->allocation = duty->device = device;
        cufc_copy_on_stream(region->site, &packed, host, region->stream);
    }
    duty->actions |= actions & CUFC_ACC_OUT;
    argument->address = device;
    for (int d = 0; d < host->rank; d++)
        argument->dimensions[d].stride = packed.stride[d] / (int64_t)host->element.bytes;
}

static void use_entry(cufc_acc_entry *entry, cufc_argument *argument, const cufc_section *host,
                      int actions)
{
    if (entry->is_implicit && actions & CUFC_ACC_OUT) {
        cufc_acc_duty *duty = find_duty(CUFC_ACC_REFERENCE, host);
        if (duty)
            duty->actions |= CUFC_ACC_OUT;
        else
            cufc_acc_refer(entry, host, CUFC_ACC_OUT);
    }
    if (actions & CUFC_ACC_OUT)
        cufc_acc_note_write(entry);
    argument->address = cufc_acc_on_device(entry, host->base);
}

static void copy_alone(const cufc_acc_duty *absent)
{
    const cufc_section *host = &absent->host;
    if (!cufc_is_contiguous(host)) {
        use_temporary(absent->argument, host, absent->actions);
        return;
    }
    cufc_acc_entry *entry =
        cufc_acc_insert(cufc_acc_current()->site, cufc_range_of(host), NULL, false);
    entry->is_implicit = true;
    cufc_name_memory(entry->host.start, entry->host.bytes, absent->name.text,
                     (size_t)absent->name.length);
    cufc_acc_refer(entry, host, absent->actions);
    cufc_acc_transfer(entry, host, CUFC_ACC_IN);
    use_entry(entry, absent->argument, host, absent->actions);
}

static bool awaits_copy_in(const cufc_acc_duty *duty, cufc_range range)
{
    return duty->kind == CUFC_ACC_ABSENT && duty->argument &&
           cufc_overlap(cufc_range_of(&duty->host), range);
}

// The memory that the array shares with earlier ones, and they with others. Returns their number.
static int find_aliases(const cufc_acc_duty *absent, cufc_range *range)
{
    int count = 0;
    *range = cufc_range_of(&absent->host);
    for (size_t before = 0; before != range->bytes;) {
        before = range->bytes;
        count = 0;
        for (const cufc_acc_duty *other = absent->earlier; other; other = other->earlier)
            if (awaits_copy_in(other, *range)) {
                *range = cufc_acc_hull(*range, cufc_range_of(&other->host));
                count++;
            }
    }
    return count;
}

static void copy_together(cufc_acc_duty *absent, cufc_range range)
{
    const cufc_acc_region *region = cufc_acc_current();
    char *copy = absent->allocation = cufc_acc_allocate(region->site, range.bytes);
    for (cufc_acc_duty *each = absent; each; each = each->earlier) {
        if (!awaits_copy_in(each, range))
            continue;
        cufc_section device = each->host;
        device.base = copy + (each->host.base - range.start);
        cufc_await_queued_writes(region->site, range.start, range.bytes);
        cufc_copy_on_stream(region->site, &device, &each->host, region->stream);
        each->kind = CUFC_ACC_ALIASED;
        each->argument->address = each->device = device.base;
    }
}

// Pointers may lead to the same memory, so no array is copied until all are known.
void cufc_acc_copy_absent_(void)
{
    for (cufc_acc_duty *duty = cufc_acc_current()->duties; duty; duty = duty->earlier) {
        if (duty->kind != CUFC_ACC_ABSENT || !duty->argument)
            continue;
        cufc_range range;
        cufc_acc_lock();
        if (find_aliases(duty, &range))
            copy_together(duty, range);
        else
            copy_alone(duty);
        cufc_acc_unlock();
        duty->argument = NULL;
    }
}

static void use_absent(cufc_acc_name name, cufc_argument *argument, const cufc_section *host,
                       int actions)
{
    if (actions & CUFC_ACC_OPTIONAL || cufc_acc_reachable(host->base) || !cufc_may_exist(host))
        return;
    if (actions & CUFC_ACC_PRESENT)
        cufc_acc_fail(name, "is not present on the device");
    if (host->rank && host->extent[host->rank - 1] < 0)
        cufc_acc_fail(name, "has an assumed size, or is used beyond its declared one, so a data "
                            "clause must give its bounds");
    cufc_acc_duty *duty = cufc_acc_add_duty(CUFC_ACC_ABSENT, host);
    duty->name = name;
    duty->argument = argument;
    duty->actions = actions;
}

// The entry that holds the array, or the section of it that a data clause named.
static cufc_acc_entry *find_array(cufc_acc_name name, const cufc_section *host)
{
    if (host->rank && host->extent[host->rank - 1] < 0) {
        cufc_acc_entry *named = cufc_acc_named_section(host->base);
        return named ? named : cufc_acc_find_target(host->base);
    }
    cufc_range range = cufc_range_of(host);
    cufc_acc_entry *entry = cufc_acc_find_elements(host);
    if (!entry)
        return NULL;
    if (cufc_acc_covers(entry, range))
        return entry;
    cufc_acc_entry *named = cufc_acc_named_section(host->base);
    if (named)
        return named;
    char *next = entry->host.start + entry->host.bytes, *end = range.start + range.bytes;
    if (entry->span)
        next = entry->span->host.start + entry->span->host.bytes;
    const bool has_more = next < end && cufc_acc_find((cufc_range){next, (size_t)(end - next)});
    if ((entry->is_implicit || has_more) && !cufc_may_exist(host))
        return NULL;
    if (entry->is_implicit)
        cufc_acc_fail(name, "overlaps another array of this region; name the larger in a clause");
    if (has_more)
        cufc_acc_fail(name, "is on the device in separate sections; name the one that the region "
                            "uses, or map one that spans them");
    return entry;
}

void cufc_acc_use_(const char *text, cufc_argument *argument, int rank, int64_t bytes, int actions,
                   size_t length)
{
    cufc_acc_name name = {text, (int)length};
    cufc_section host;
    describe(&host, argument, rank, bytes);
    if (!host.base || !cufc_count(&host) || !bytes) {
        argument->address = NULL;
        return;
    }
    if (actions & CUFC_ACC_PRIVATE && !cufc_acc_reachable(host.base)) {
        use_temporary(argument, &host, 0);
        return;
    }
    cufc_acc_lock();
    cufc_acc_entry *entry = find_array(name, &host);
    if (actions & CUFC_ACC_DEEP &&
        !(entry ? entry->components != NULL : cufc_acc_reachable(host.base)))
        cufc_acc_fail(name, "has allocatable or pointer components that the region uses; put it on "
                            "the device with a data clause, and then each of them");
    if (entry)
        use_entry(entry, argument, &host, actions);
    else
        use_absent(name, argument, &host, actions);
    cufc_acc_unlock();
}

void *cufc_offload_array(const char *name, const void *start, unsigned long bytes, int actions)
{
    cufc_argument argument;
    argument.address = (void *)start;
    if (cufc_acc_current()->is_active) {
        cufc_acc_use_(name, &argument, 0, (int64_t)bytes, actions, strlen(name));
        cufc_acc_copy_absent_();
    }
    return argument.address;
}

void cufc_acc_check_outside_(const char *text, const cufc_argument *scalar,
                             const cufc_argument *array, int rank, int64_t bytes, size_t length)
{
    cufc_section host;
    describe(&host, array, rank, bytes);
    const cufc_range range = cufc_range_of(&host);
    const char *address = scalar->value;
    if (host.base && address >= range.start && address < range.start + range.bytes)
        cufc_acc_fail((cufc_acc_name){text, (int)length},
                      "is assigned, and is an element of an array that the region also uses; use "
                      "one name for both");
}

void cufc_acc_check_unchanged_(const char *text, const cufc_argument *scalar, int64_t bytes,
                               size_t length)
{
    if (!scalar->value || bytes <= 0)
        return;
    char now[bytes];
    cufc_offload_read(now, scalar->value, sizeof now);
    if (memcmp(now, scalar->value, sizeof now) != 0)
        cufc_acc_fail((cufc_acc_name){text, (int)length},
                      "is an element of an array that the region has changed; use one name for "
                      "both, or copy it to a scalar first");
}

void cufc_acc_routines_only_read_(void)
{
    cufc_acc_current()->routines_only_read = true;
}

// A routine reads the device's copy, so that must have what the region has assigned so far.
static void prepare_for_routine(cufc_acc_entry *entry)
{
    const cufc_acc_region *region = cufc_acc_current();
    for (const cufc_acc_duty *duty = region ? region->duties : NULL; duty; duty = duty->earlier)
        if (duty->kind == CUFC_ACC_BORROWED && duty->entry == entry && duty->actions & CUFC_ACC_OUT)
            cufc_acc_transfer(entry, &duty->host, CUFC_ACC_IN);
    entry->is_mirrored &= region && region->routines_only_read;
}

// Declared module data, for a routine. What is only linked, or is a pointer's target, may be
// absent; a region then copies it as it would an array of its own.
void cufc_acc_export_(const char *text, cufc_argument *variable, int rank, int64_t bytes,
                      int actions, size_t length)
{
    cufc_section host;
    describe(&host, variable, rank, bytes);
    cufc_range range = cufc_range_of(&host);
    if (!host.base || !range.bytes)
        return;
    cufc_acc_lock();
    const cufc_acc_region *region = cufc_acc_current();
    cufc_acc_entry *entry = cufc_acc_find(range);
    const bool may_be_absent = actions & CUFC_ACC_OPTIONAL || cufc_acc_is_unified;
    if (!entry && may_be_absent && region && region->is_compute) {
        use_absent((cufc_acc_name){text, (int)length}, variable, &host,
                   region->routines_only_read ? 0 : CUFC_ACC_OUT);
        cufc_acc_copy_absent_();
    } else if (!entry && !(may_be_absent && cufc_is_linking_data()) &&
               !cufc_acc_reachable(host.base)) {
        cufc_acc_declare(range, 0);
        entry = cufc_acc_find(range);
    }
    if (entry && (entry->is_implicit || cufc_acc_is_unified) && region &&
        !region->routines_only_read)
        use_entry(entry, variable, &host, CUFC_ACC_OUT);
    if (entry) {
        prepare_for_routine(entry);
        variable->address = cufc_acc_on_device(entry, host.base);
    }
    cufc_acc_unlock();
}

void *cufc_offload_export(const char *name, const void *start, unsigned long bytes, int actions)
{
    cufc_argument variable;
    variable.address = (void *)start;
    cufc_acc_export_(name, &variable, 0, (int64_t)bytes, actions, strlen(name));
    return variable.address;
}

void *cufc_common_storage(const char *name, const void *start, size_t bytes)
{
    const cufc_range block = {(char *)start, bytes};
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find(block);
    if (entry && !cufc_acc_covers(entry, block))
        cufc_acc_fail((cufc_acc_name){name, (int)strlen(name)},
                      "is only partly present on the device; name it in a 'declare' directive "
                      "wherever it appears");
    cufc_acc_unlock();
    return cufc_offload_export(name, start, bytes, CUFC_ACC_OPTIONAL);
}

static void read_device_value(cufc_acc_entry *entry, cufc_range host, char *value, int actions)
{
    const cufc_acc_region *region = cufc_acc_current();
    const size_t bytes = host.bytes;
    if (cufc_is_checking)
        cufc_check_scalar(region->site, cufc_acc_on_device(entry, host.start), bytes,
                          actions & CUFC_ACC_OUT);
    if (entry->is_mirrored) {
        memcpy(value, entry->mirror + (host.start - entry->host.start), bytes);
        return;
    }
    cufc_section to = cufc_section_of_bytes(value, bytes);
    cufc_section from = cufc_section_of_bytes(cufc_acc_on_device(entry, host.start), bytes);
    cufc_trace("%s: OpenACC fetches a scalar of %zu bytes", region->site, bytes);
    cufc_copy_on_stream(region->site, &to, &from, region->stream);
    entry->is_mirrored =
        bytes == entry->host.bytes && entry->has_mirror && !entry->is_exposed && !entry->span;
    if (entry->is_mirrored)
        memcpy(entry->mirror, value, bytes);
}

void cufc_offload_read(void *value, const void *host, unsigned long bytes)
{
    const cufc_range range = {(char *)host, bytes};
    cufc_await_queued_writes(NULL, host, bytes);
    memcpy(value, host, bytes);
    if (!cufc_acc_acquire())
        return;
    cufc_acc_entry *entry = cufc_acc_find(range);
    if (entry && cufc_acc_covers(entry, range))
        read_device_value(entry, range, value, 0);
    cufc_acc_release();
}

static void borrow(cufc_acc_entry *entry, const cufc_section *host, int actions)
{
    char value[host->element.bytes];
    read_device_value(entry, (cufc_range){host->base, sizeof value}, value, actions);
    bool differs = memcmp(value, host->base, sizeof value) != 0;
    if (!differs && !(actions & CUFC_ACC_OUT))
        return;
    cufc_acc_duty *duty = find_duty(CUFC_ACC_BORROWED, host);
    duty = duty ? duty : cufc_acc_add_duty(CUFC_ACC_BORROWED, host);
    duty->entry = entry;
    duty->actions |= actions & CUFC_ACC_OUT;
    if (actions & CUFC_ACC_OUT)
        cufc_acc_note_write(entry);
    if (differs)
        memcpy(host->base, value, sizeof value);
}

void cufc_offload_borrow(void *scalar, unsigned long bytes, int actions)
{
    if (!scalar || !bytes || !cufc_acc_acquire())
        return;
    const cufc_range range = {scalar, bytes};
    cufc_acc_entry *entry = cufc_acc_find(range);
    if (entry && cufc_acc_covers(entry, range)) {
        cufc_section host;
        host.base = scalar;
        host.element = (cufc_element){CUFC_DERIVED, bytes};
        host.rank = 0;
        borrow(entry, &host, actions);
    } else if (cufc_is_checking && actions & CUFC_ACC_OUT && cufc_acc_current()->is_async) {
        cufc_check_queued_scalar(scalar, bytes);
    }
    cufc_acc_release();
}

void cufc_acc_borrow_(const cufc_argument *scalar, int64_t bytes, int actions)
{
    cufc_offload_borrow(scalar->value, (size_t)bytes, actions);
}
