// What C's subarrays, pointers and members ask of the present table.
#include "annotated/call.h"
#include "launch/linked.h"
#include "memory/memory.h"
#include "offload/directives/region.h"
#include "offload/present/attach.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// NOLINTBEGIN(readability-identifier-naming): OpenACC's routine, under cufc's own name
void *cufc_openacc_hostptr_(void *device);
// NOLINTEND(readability-identifier-naming)

void cufc_c_end(const int *opened)
{
    (void)opened;
    cufc_offload_end();
}

struct cufc_c_shape cufc_c_team(long threads, long limit)
{
    enum { MOST_THREADS = 1024 };
    limit = limit > 0 && limit < MOST_THREADS ? limit : MOST_THREADS;
    return (struct cufc_c_shape){threads < 1 ? 1 : threads < limit ? threads : limit, 1, 1};
}

int cufc_c_device_number(void)
{
    return cufc_acc_current()->gpu;
}

void cufc_c_address(struct cufc_c_call *call, int position, const volatile void *address)
{
    call->arguments[position].address = (void *)address;
}

void *cufc_c_read(void *value, const void *host, unsigned long bytes)
{
    if (host)
        cufc_offload_read(value, host, bytes);
    return value;
}

// ---- Subarrays ----

// The leading ranges that lie in one array, and how many they are.
static int describe(cufc_section *section, const char *base, int rank,
                    const struct cufc_c_range *ranges)
{
    int own = 1;
    while (own < rank && !ranges[own].is_pointer)
        own++;
    section->base = (char *)base;
    section->element = (cufc_element){CUFC_DERIVED, ranges[own - 1].element_bytes};
    section->rank = own;
    for (int k = 0; k < own; k++) {
        section->base += ranges[k].first * (long)ranges[k].element_bytes;
        section->extent[own - 1 - k] = ranges[k].count;
        section->stride[own - 1 - k] = ranges[k].stride * (int64_t)ranges[k].element_bytes;
    }
    return own;
}

static char **holder_at(const cufc_section *table, int64_t position)
{
    char *address = table->base;
    for (int d = 0; d < table->rank; position /= table->extent[d++])
        address += position % table->extent[d] * table->stride[d];
    return (char **)address;
}

// Rows that follow one another in memory, as those of one allocation do, move as one.
static void apply_to_rows(enum cufc_offload_verb verb, const char *name, int actions,
                          const cufc_section *table, int rank, const struct cufc_c_range *ranges)
{
    const int64_t rows = cufc_count(table);
    for (int64_t row = 0, run = 1; row < rows; row += run) {
        const char *start = *holder_at(table, row);
        const long bytes = ranges->count * (long)ranges->element_bytes;
        for (run = 1; rank == 1 && ranges->stride == 1 && start && row + run < rows &&
                      *holder_at(table, row + run) == start + run * bytes;)
            run++;
        struct cufc_c_range joined = *ranges;
        joined.count *= run;
        cufc_c_subarray(verb, name, actions, start, rank, rank == 1 ? &joined : ranges);
    }
}

// Whether an earlier directive has mapped the table and attached its rows, to judge by both ends.
static bool has_rows(const cufc_section *table)
{
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find_elements(table);
    const bool found = entry && entry->components && entry->made_by != cufc_acc_current()->serial &&
                       cufc_acc_find_target(*holder_at(table, 0)) &&
                       cufc_acc_find_target(*holder_at(table, cufc_count(table) - 1));
    cufc_acc_unlock();
    return found;
}

static void attach_rows(enum cufc_offload_verb verb, const cufc_section *table, int actions)
{
    const int64_t rows = cufc_count(table),
                  run = cufc_is_contiguous(table) ? rows : table->extent[0];
    if (!cufc_acc_acquire())
        return;
    for (int64_t row = 0; row < rows; row += run)
        cufc_acc_attach_table(verb, holder_at(table, row), (size_t)run, actions);
    cufc_acc_release();
}

void cufc_c_subarray(enum cufc_offload_verb verb, const char *name, int actions,
                     const volatile void *base, int rank, const struct cufc_c_range *ranges)
{
    for (int k = 0; k < rank; k++)
        if (ranges[k].count < 0)
            cufc_acc_fail((cufc_acc_name){name, (int)strlen(name)}, "has a negative length");
    cufc_section section;
    const int own = describe(&section, (const char *)base, rank, ranges);
    if (!base)
        return;
    if (own == rank) {
        cufc_acc_apply(verb, name, &section, actions, (const void *)base);
        return;
    }
    // A launch on present data must not cost a step a row.
    const bool is_idle = verb == CUFC_OFFLOAD_MAP &&
                         (actions == CUFC_ACC_PRESENT ||
                          (cufc_acc_current()->is_compute && !(actions & CUFC_ACC_ALWAYS) &&
                           cufc_count(&section) && has_rows(&section)));
    if (!is_idle)
        apply_to_rows(verb, name, actions, &section, rank - own, ranges + own);
    if (verb == CUFC_OFFLOAD_UPDATE)
        return;
    // The table only ever goes in. It comes last so that it leaves first, with no need to detach.
    const bool brings = verb != CUFC_OFFLOAD_EXIT && !is_idle;
    cufc_acc_apply(verb, name, &section,
                   (actions & (CUFC_ACC_PRESENT | CUFC_ACC_OPTIONAL | CUFC_ACC_FINALIZE)) |
                       (brings ? CUFC_ACC_IN : 0),
                   (const void *)base);
    if (!is_idle)
        attach_rows(verb, &section, actions);
}

// By the standard such a clause is about the pointer itself. But programs write present(p) and
// delete(p) for its target, and NVIDIA's compiler lets them.
void cufc_c_bare_pointer(enum cufc_offload_verb verb, const char *name, int actions,
                         const volatile void *holder)
{
    const char *target = *(const char *const *)holder;
    cufc_acc_lock();
    const cufc_acc_entry *entry = target ? cufc_acc_find_target(target) : NULL;
    const cufc_range whole = entry ? entry->host : (cufc_range){0};
    const bool has_copy = cufc_acc_find((cufc_range){(char *)holder, sizeof target});
    cufc_acc_unlock();
    if (verb == CUFC_OFFLOAD_MAP && actions & (CUFC_ACC_PRESENT | CUFC_ACC_OPTIONAL)) {
        if (!entry && !has_copy)
            cufc_offload_pointer(name, target, actions);
    } else if (entry && (verb == CUFC_OFFLOAD_EXIT || (verb == CUFC_OFFLOAD_UPDATE && !has_copy))) {
        cufc_offload_data(verb, name, whole.start, whole.bytes, actions, target);
    } else {
        cufc_offload_data(verb, name, (const void *)holder, sizeof target, actions, NULL);
    }
}

// ---- Pointers ----

static const size_t TRAP_BYTES = (size_t)1 << 34;
static char *trap;

static void reserve_trap(void)
{
    trap =
        mmap(NULL, 3 * TRAP_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// A program may leave out what a loop of no trips, or a branch not taken, would have used. So the
// region gets an address that faults, on either back end.
void *cufc_c_expected(const char *advice, void *address, const void *holder)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!address || address != *(void *const *)holder || cufc_acc_reachable(address))
        return address;
    pthread_once(&once, reserve_trap);
    cufc_fault_advice = advice;
    return trap == MAP_FAILED ? address : trap + TRAP_BYTES + (uintptr_t)address % TRAP_BYTES;
}

void *cufc_c_end_pointer(void *address, const void *holder)
{
    if (!address || address != *(void *const *)holder)
        return address;
    return (char *)cufc_offload_pointer("", (char *)address - 1, 0) + 1;
}

// Device code may have pointed the struct's copy elsewhere, and so may the program.
void *cufc_c_member_target(const char *name, const void *holder, int actions)
{
    if (!holder)
        return NULL;
    void *own = *(void *const *)holder, *copied = NULL;
    cufc_offload_read(&copied, holder, sizeof copied);
    if (copied == own || !copied || copied == cufc_offload_pointer(name, own, 0) ||
        !cufc_acc_reachable(copied))
        return cufc_offload_pointer(name, own, actions);
    return copied;
}

void *cufc_c_host_address(void *device)
{
    void *host = cufc_openacc_hostptr_(device);
    return host ? host : device;
}

void cufc_c_export_data(void *argument, const char *name, const volatile void *start,
                        unsigned long bytes, int actions)
{
    const bool is_in_region = cufc_acc_current() && cufc_acc_current()->is_compute;
    if (!is_in_region) // a `cuf` loop or a kernel calls the routine, and can copy nothing
        cufc_offload_begin(name, 0, CUFC_ACC_NO_QUEUE, true, CUFC_ACC_DEFAULT_DEVICE);
    cufc_c_export_address(
        argument,
        bytes && is_in_region
            ? cufc_offload_array(name, (const void *)start, bytes, actions)
            : cufc_offload_pointer(name, (const void *)start,
                                   actions | (cufc_is_linking_data() ? 0 : CUFC_ACC_PRESENT)));
    if (!is_in_region)
        cufc_offload_end();
}

// ---- Data without a clause ----

struct cufc_c_span cufc_c_point(long value)
{
    return (struct cufc_c_span){value, value};
}

static long extreme(int operation, long left, long right)
{
    return (left < right) == (operation == '<') ? left : right;
}

static struct cufc_c_span divided(int operation, struct cufc_c_span span, long divisor)
{
    if (!divisor)
        return (struct cufc_c_span){0, -1};
    const long first = span.low / divisor, last = span.high / divisor, most = labs(divisor) - 1;
    if (operation == '/')
        return (struct cufc_c_span){extreme('<', first, last), extreme('>', first, last)};
    if (operation == 'u' && span.low < 0)
        return (struct cufc_c_span){0, most};
    if (first == last)
        return (struct cufc_c_span){span.low % divisor, span.high % divisor};
    return (struct cufc_c_span){extreme('>', extreme('<', span.low, 0), -most),
                                extreme('<', extreme('>', span.high, 0), most)};
}

struct cufc_c_span cufc_c_narrowing(struct cufc_c_span span, struct cufc_c_span bound, int side,
                                    int is_included)
{
    const long value = bound.low;
    if (!side && !is_included)
        return (struct cufc_c_span){span.low + (span.low == value),
                                    span.high - (span.high == value)};
    if (side >= 0)
        span.low = extreme('>', span.low, value + !is_included);
    if (side <= 0)
        span.high = extreme('<', span.high, value - !is_included);
    return span;
}

struct cufc_c_span cufc_c_spanning(int operation, struct cufc_c_span left, struct cufc_c_span right)
{
    const bool lacks_left = left.low > left.high, lacks_right = right.low > right.high;
    if (lacks_left || lacks_right)
        return (operation == '|') == lacks_left ? right : left;
    if (operation == ':')
        return (struct cufc_c_span){left.low, right.high};
    if (operation == '<' || operation == '>')
        return (struct cufc_c_span){extreme(operation, left.low, right.low),
                                    extreme(operation, left.high, right.high)};
    if (operation == '/' || operation == '%' || operation == 'u')
        return divided(operation, left, right.low);
    if (operation == '+')
        return (struct cufc_c_span){left.low + right.low, left.high + right.high};
    if (operation == '-')
        return (struct cufc_c_span){left.low - right.high, left.high - right.low};
    const long products[] = {left.low * right.low, left.low * right.high, left.high * right.low,
                             left.high * right.high},
               ends[] = {left.low, left.high, right.low, right.high};
    const long *corners = operation == '*' ? products : ends;
    struct cufc_c_span span = cufc_c_point(corners[0]);
    for (int k = 1; k < 4; k++) {
        span.low = corners[k] < span.low ? corners[k] : span.low;
        span.high = corners[k] > span.high ? corners[k] : span.high;
    }
    return span;
}

struct cufc_c_span cufc_c_stepping(struct cufc_c_span first, struct cufc_c_span last, long step)
{
    struct cufc_c_span span =
        step > 0 ? cufc_c_spanning(':', first, last) : cufc_c_spanning(':', last, first);
    if (first.low != first.high || span.low > span.high || !step)
        return span;
    const long beyond = (span.high - span.low) % step;
    return step > 0 ? (struct cufc_c_span){span.low, span.high - beyond}
                    : (struct cufc_c_span){span.low + beyond, span.high};
}

static cufc_range range_of(const char *base, struct cufc_c_span span, unsigned long element_bytes)
{
    const long count = span.high < span.low ? 0 : span.high - span.low + 1;
    return (cufc_range){(char *)base + span.low * (long)element_bytes, count * element_bytes};
}

int cufc_c_is_absent(const void *holder)
{
    const void *target = holder ? *(const void *const *)holder : NULL;
    cufc_acc_lock();
    const cufc_acc_entry *entry = target ? cufc_acc_find_target(target) : NULL;
    const bool is_absent = target && (entry ? entry->is_implicit : !cufc_acc_reachable(target));
    cufc_acc_unlock();
    return is_absent;
}

void cufc_c_copy_span(const char *name, const void *base, struct cufc_c_span span,
                      unsigned long element_bytes, int actions)
{
    const cufc_range range = range_of(base, span, element_bytes);
    cufc_offload_array(name, range.start, range.bytes, actions);
    cufc_offload_data(CUFC_OFFLOAD_MAP, name, range.start, range.bytes, CUFC_ACC_OPTIONAL, base);
}

void cufc_c_copy_rows(const char *name, const void *table, struct cufc_c_span rows,
                      struct cufc_c_span columns, unsigned long element_bytes, int actions)
{
    const struct cufc_c_range ranges[] = {
        {rows.low, rows.high - rows.low + 1, 1, sizeof(void *), true},
        {columns.low, columns.high - columns.low + 1, 1, element_bytes, true}};
    if (ranges[0].count > 0 && ranges[1].count > 0)
        cufc_c_subarray(CUFC_OFFLOAD_MAP, name, CUFC_ACC_IN | actions, table, 2, ranges);
}

// What a pointer may reach is its span if that is known, and else all that was mapped or allocated
// with its target. Returns false if nothing is known.
static bool find_reach(const struct cufc_c_data *data, cufc_range *reach)
{
    const char *base =
        data->is_pointer && data->address ? *(char *const *)data->address : data->address;
    if (!base || data->element_bytes) {
        *reach = range_of(base, data->span, base ? data->element_bytes : 0);
        return true;
    }
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find_target(base);
    entry = entry ? entry : cufc_acc_find_device(base);
    *reach = entry ? entry->host : (cufc_range){0};
    cufc_acc_unlock();
    cufc_block block;
    if (!reach->start && cufc_find_block(base, &block))
        *reach = (cufc_range){block.address, block.bytes};
    return reach->start;
}

int cufc_c_lie_apart(int count, const struct cufc_c_data *data)
{
    cufc_range ranges[count + 1];
    for (int k = 0; k < count; k++) {
        if (!find_reach(&data[k], &ranges[k]))
            return false;
        for (int other = 0; other < k; other++)
            if ((data[k].is_written || data[other].is_written) &&
                ranges[k].start < cufc_end_of(ranges[other]) &&
                ranges[other].start < cufc_end_of(ranges[k]))
                return false;
    }
    return true;
}
