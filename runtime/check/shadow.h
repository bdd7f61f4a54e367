// Shadow memory: what the checks know of each word of the program's memory. It is made as it is
// needed. Threads may race on a cell only where the program's own race on its word.
#ifndef CUFC_CHECK_SHADOW_H
#define CUFC_CHECK_SHADOW_H

#include "check/findings.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CUFC_WORD = 4, CUFC_PAGE_BITS = 12, CUFC_TABLE_BITS = 18 };

typedef enum {
    CUFC_IN_SHARED = 1,
    CUFC_IN_SCRATCH = 2,
    CUFC_WAS_NEVER_SENT = 4, // the reason why mapped data is invalid
    CUFC_WAS_LOADED = 8,     // shared memory, by those that `reader` stands for
    CUFC_WAS_ADDED_TO = 16,  // likewise
} cufc_cell_role;

// The masks have a bit for each byte of the word.
typedef struct {
    uint32_t written_at, read_at; // moments of streams; in shared memory, readings of its clock
    uint32_t writer; // an iteration or a thread; in the host's side of mapped data, its value
    uint16_t reader; // a thread
    cufc_label write_label, read_label;
    cufc_label stale_label; // what made it invalid; in valid mapped data, the host's last write
    uint8_t written, read;
    uint8_t invalid; // scratch that is not set, or mapped data whose other copy is newer
    uint8_t roles;
} cufc_cell;

typedef enum {
    CUFC_PAGE_IS_GLOBAL = 1, // device, managed or pinned memory
    CUFC_PAGE_IS_DEVICE = 2,
    CUFC_PAGE_IS_MAPPED = 4, // it has held the host's side of mapped data
} cufc_page_trait;

typedef struct {
    cufc_cell *_Atomic cells;
    unsigned traits;
    _Atomic bool is_locked; // by a kernel's store
} cufc_page;

extern cufc_page *_Atomic cufc_page_tables[1 << CUFC_TABLE_BITS];

// Null if nothing is known of any page near it.
static inline cufc_page *cufc_page_of(uintptr_t address)
{
    const uintptr_t page = address >> CUFC_PAGE_BITS, mask = (1 << CUFC_TABLE_BITS) - 1;
    cufc_page *table = cufc_page_tables[page >> CUFC_TABLE_BITS & mask];
    return table ? &table[page & mask] : NULL;
}

// Null if nothing is known of any word of its page.
static inline cufc_cell *cufc_find_cell(uintptr_t address)
{
    cufc_page *page = cufc_page_of(address);
    cufc_cell *cells = page ? page->cells : NULL;
    return cells ? &cells[address % (1 << CUFC_PAGE_BITS) / CUFC_WORD] : NULL;
}

cufc_cell *cufc_make_cells(uintptr_t address);

static inline cufc_cell *cufc_cell_of(uintptr_t address)
{
    cufc_cell *cell = cufc_find_cell(address);
    return cell ? cell : cufc_make_cells(address);
}

// Loops with `word` at the start of each word that the bytes touch.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `word`
#define CUFC_EACH_WORD(word, start, bytes)                                                         \
    for (uintptr_t word = (uintptr_t)(start) / CUFC_WORD * CUFC_WORD;                              \
         (bytes) > 0 && word < (uintptr_t)(start) + (bytes); word += CUFC_WORD)
// NOLINTEND(bugprone-macro-parentheses)

// Which bytes of that word they are.
static inline unsigned cufc_mask_in(uintptr_t word, const void *start, size_t bytes)
{
    const uintptr_t first = (uintptr_t)start, end = first + bytes, all = (1 << CUFC_WORD) - 1;
    return (first > word ? all << (first - word) & all : all) &
           (end < word + CUFC_WORD ? all >> (word + CUFC_WORD - end) : all);
}

void cufc_mark_pages(const void *start, size_t bytes, unsigned traits);
// For memory that is used anew: its words have no past.
void cufc_forget_accesses(const void *start, size_t bytes);
// For memory that is freed: the pages that lie within it have no traits either.
void cufc_forget_memory(const void *start, size_t bytes);

// calloc, which ends the program if it fails.
void *cufc_check_allocate(size_t bytes);

#endif
