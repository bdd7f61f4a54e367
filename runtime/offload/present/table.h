// The present table: which ranges of host memory have a copy on which device. Its users hold the
// lock for the whole of an operation, and see only the current device's entries.
#ifndef CUFC_OFFLOAD_PRESENT_TABLE_H
#define CUFC_OFFLOAD_PRESENT_TABLE_H

#include "offload/present/ranges.h"

typedef struct cufc_acc_entry {
    cufc_range host;
    cufc_section strided; // the section that it was made for, if that has gaps; else of rank 0
    char *device;
    cufc_range on_device; // the same, for the search by device address
    int gpu;
    int structured, dynamic;      // references from open regions, and from `enter data`
    int observers;                // those of the first whose clause is `present`
    const void *array;            // the assumed-size array or the C pointer that it is a section of
    uint64_t made_by, counted_by; // the serial numbers of regions
    void *components;             // the set of attached addresses that lie in it
    struct cufc_acc_attachment *users; // and the list of those that point into it
    bool is_implicit;                  // made for a compute region without a clause
    bool is_declared;                  // lasts until its host memory is freed
    bool is_allocatable; // and declared, so OpenMP's clauses still copy it as if it were absent
    const void *watched; // the host memory whose release ends it, or null
    bool is_foreign;     // its device memory belongs to the program
    bool is_exposed;     // the program may write to it at any time
    // Sections that lie in one another's gaps come and go apart, but share device memory. An entry
    // that spans them owns it, and stands for these parts in the table.
    struct cufc_acc_entry *span, *parts, *prev_part, *next_part;
    struct cufc_acc_entry *prev, *next; // among the device's entries, which leaves out the spans
    // A small entry keeps the device's bytes here while they are known, so that a region can
    // read the scalars among them without waiting for the device.
    bool has_mirror, is_mirrored;
    char mirror[];
} cufc_acc_entry;

// See cufc_offload_unify_memory(). Declared data then has no lasting copy either.
extern bool cufc_acc_is_unified;

void cufc_acc_lock(void);
void cufc_acc_unlock(void);

// The first entry that overlaps the range, or null. Declared data gets its entry when it is sought.
cufc_acc_entry *cufc_acc_find(cufc_range range);
// The same, passing over entries whose gaps the section lies in.
cufc_acc_entry *cufc_acc_find_elements(const cufc_section *section);
cufc_acc_entry *cufc_acc_find_section_of(const void *array);
cufc_acc_entry *cufc_acc_find_device(const void *device);
// The entry for the byte at a pointer, or else for a section of what it points at.
cufc_acc_entry *cufc_acc_find_target(const void *pointer);

// The first of a list, through `next`.
cufc_acc_entry *cufc_acc_entries(void);
bool cufc_acc_has_entries(int gpu);

bool cufc_acc_covers(const cufc_acc_entry *entry, cufc_range range);

// Where a host address would lie in the entry's copy, even if outside it.
char *cufc_acc_on_device(const cufc_acc_entry *entry, const void *host);

// Allocates the device's memory unless `device` supplies it. The range may overlap other entries
// only where their elements are interleaved. One structure is likelier than an array to hold
// scalars that regions read, so it gets a mirror up to a larger size.
cufc_acc_entry *cufc_acc_insert(const char *site, cufc_range host, void *device, bool is_structure);
void cufc_acc_set_array(cufc_acc_entry *entry, const void *array);
void cufc_acc_remove(cufc_acc_entry *entry);

// Removes all that no open region refers to. It takes the lock itself.
void cufc_acc_empty_table(void);

// Removes the entry if Fortran frees its host memory, which the next allocation might otherwise
// take, and seem to be present.
void cufc_acc_watch(cufc_acc_entry *entry);

// Notes that the device may write to it unseen from now on.
void cufc_acc_expose(cufc_acc_entry *entry);

// Makes the range present on every device until its host memory is freed. A copy starts with the
// values that the host has now under CUFC_ACC_IN, or else with those that it has by then.
// CUFC_ACC_OPTIONAL says that it is allocatable.
void cufc_acc_declare(cufc_range host, int actions);

#endif
