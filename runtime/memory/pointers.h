// A valid program may name an undefined pointer in a region, under a condition that never holds.
// The host still describes its target, so it first asks whether there can be one.
#ifndef CUFC_MEMORY_POINTERS_H
#define CUFC_MEMORY_POINTERS_H

#include "core/section.h"

// Whether the process has memory from the section's first byte to its last.
bool cufc_may_exist(const cufc_section *section);

#endif
