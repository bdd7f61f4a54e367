// The checks of host code's accesses: missing waits, and stale copies of mapped data.
#include "check/host.h"

#include "check/mapped.h"
#include "check/order.h"

enum { MOST_FRAMES = 256 };

// Where the stack stood as each running procedure began, and the lowest of its words with a past.
static _Thread_local const char *frames[MOST_FRAMES], *lowest_marked;
static _Thread_local int depth;

static cufc_label label_of(void *caller)
{
    return caller ? cufc_label_at_return(caller) : cufc_label_of_caller(cufc_caller_now());
}

static void check_word(uintptr_t word, unsigned mask, bool writes, void *caller)
{
    const cufc_page *page = cufc_page_of(word);
    bool is_mapped = page && page->traits & CUFC_PAGE_IS_MAPPED;
    cufc_cell *cell = is_mapped && writes ? cufc_cell_of(word) : cufc_find_cell(word);
    if (!cell || cell->roles)
        return;
    const void *address = (const void *)word; // NOLINT(performance-no-int-to-ptr)
    const cufc_clock *clock = cufc_current_task ? &cufc_current_task->clock : &cufc_host_clock;
    if (cell->written & mask && !cufc_is_done(cell->written_at, clock))
        cufc_report(writes ? CUFC_HOST_WRITES_EARLY : CUFC_HOST_READS_EARLY, address,
                    label_of(caller), cell->write_label);
    else if (writes && cell->read & mask && !cufc_is_done(cell->read_at, clock))
        cufc_report(CUFC_HOST_WRITES_EARLY, address, label_of(caller), cell->read_label);
    else if (!writes && cell->invalid & mask && cufc_is_still_stale(word))
        cufc_report(CUFC_HOST_COPY_IS_STALE, address, label_of(caller), cell->stale_label);
    if (writes && is_mapped) {
        cell->invalid &= (uint8_t)~mask;
        cell->stale_label = cell->invalid ? cell->stale_label : label_of(caller);
    }
}

void cufc_check_host_access(const void *start, size_t bytes, bool writes, void *caller)
{
    enum { PAGE = 1 << CUFC_PAGE_BITS };
    CUFC_EACH_WORD(word, start, bytes)
    {
        const cufc_page *page = cufc_page_of(word);
        if (page && page->traits & CUFC_PAGE_IS_DEVICE)
            return;
        if (page && (page->cells || page->traits & CUFC_PAGE_IS_MAPPED))
            check_word(word, cufc_mask_in(word, start, bytes), writes, caller);
        else
            word = word / PAGE * PAGE + PAGE - CUFC_WORD;
    }
}

void cufc_check_host_instruction(const void *start, size_t bytes, bool writes, void *caller)
{
    const cufc_page *page = cufc_page_of((uintptr_t)start);
    if (page && (page->cells || page->traits)) {
#ifdef CUFC_BACKEND_CPU
        if (page->traits & CUFC_PAGE_IS_DEVICE)
            cufc_cpu_close_guard(); // which then stops the program
#endif
        cufc_check_host_access(start, bytes, writes, caller);
    }
}

void cufc_forget_with_frame(const void *start)
{
    const char *address = start;
    if (depth > 0 && address > (const char *)__builtin_frame_address(0) && address < frames[0] &&
        (!lowest_marked || address < lowest_marked))
        lowest_marked = address;
}

void cufc_enter_frame(const void *stack)
{
    if (depth++ < MOST_FRAMES)
        frames[depth - 1] = stack;
}

void cufc_leave_frame(void)
{
    const char *kept = --depth > 0 && depth <= MOST_FRAMES ? frames[depth - 1] : NULL;
    if (!lowest_marked || !kept || lowest_marked >= kept)
        return;
    cufc_forget_accesses(lowest_marked, (size_t)(kept - lowest_marked));
    lowest_marked = kept;
}
