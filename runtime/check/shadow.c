// The shadow's two levels of tables, whose pages take no memory until they are written.
#include "check/shadow.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 1 << CUFC_PAGE_BITS };

cufc_page *_Atomic cufc_page_tables[1 << CUFC_TABLE_BITS];

void *cufc_check_allocate(size_t bytes)
{
    void *memory = calloc(bytes, 1);
    if (!memory) {
        fputs("cufc: error: out of memory for CUFC_CHECK; try a smaller problem\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

// Fills an empty slot with zeroed memory, unless another thread does so first.
static void *provide(void *slot, size_t bytes)
{
    void *_Atomic *place = slot, *present = *place;
    void *made = present ? NULL : cufc_check_allocate(bytes);
    if (made && !atomic_compare_exchange_strong(place, &present, made))
        free(made);
    return *place; // NOLINT(clang-analyzer-unix.Malloc): the slot keeps it
}

static cufc_page *make_page(uintptr_t address)
{
    provide(
        &cufc_page_tables[(address >> (CUFC_PAGE_BITS + CUFC_TABLE_BITS)) % (1 << CUFC_TABLE_BITS)],
        sizeof(cufc_page) << CUFC_TABLE_BITS);
    return cufc_page_of(address);
}

cufc_cell *cufc_make_cells(uintptr_t address)
{
    provide(&make_page(address)->cells, PAGE / CUFC_WORD * sizeof(cufc_cell));
    return cufc_find_cell(address);
}

void cufc_mark_pages(const void *start, size_t bytes, unsigned traits)
{
    for (uintptr_t at = (uintptr_t)start / PAGE * PAGE; at < (uintptr_t)start + bytes; at += PAGE)
        make_page(at)->traits |= traits;
}

static void forget(const void *start, size_t bytes, bool keeps_traits)
{
    const uintptr_t end = (uintptr_t)start + bytes;
    for (uintptr_t at = (uintptr_t)start, next; at < end; at = next) {
        next = at / PAGE * PAGE + PAGE < end ? at / PAGE * PAGE + PAGE : end;
        cufc_page *page = cufc_page_of(at);
        if (page && next - at == PAGE && (page->traits || page->cells)) {
            page->traits = keeps_traits ? page->traits : 0;
            free(atomic_exchange(&page->cells, NULL));
        } else if (page && page->cells) {
            memset(cufc_find_cell(at), 0, (next - at) / CUFC_WORD * sizeof(cufc_cell));
        }
    }
}

void cufc_forget_accesses(const void *start, size_t bytes)
{
    forget(start, bytes, true);
}

void cufc_forget_memory(const void *start, size_t bytes)
{
    forget(start, bytes, false);
}
