// Device, managed and constant variables of fixed size. Each keeps its host declaration, the
// shadow, whose address keys the real storage.
#ifndef CUFC_MEMORY_STATICS_H
#define CUFC_MEMORY_STATICS_H

#include "core/section.h"
#include "memory/memory.h"

// The storage on the current device, made at first use. `value` receives a host copy of constant
// data, or null; it may itself be null.
char *cufc_static_storage(const char *site, const cufc_section *shadow, cufc_space space,
                          void **value);

// The part of a static variable's storage that matches a part of its shadow. Without a shadow, the
// operand itself.
cufc_section cufc_static_part(const char *site, const cufc_descriptor *part,
                              const cufc_descriptor *shadow, const int *space);

// The shadow whose storage starts at this address; failing that, the address itself.
char *cufc_shadow_behind(char *address);

// Whatever writes to device memory must tell one of these two, in case it is constant data.
// The first gives the place in the host copy that the writer must update likewise, or null.
char *cufc_constant_mirror(const void *address);
void cufc_constant_changed(const void *address);

// Kernels take constant data by value, so a graph keeps the values that it was captured with. The
// last of these says whether one has changed since the latest capture began.
void cufc_begin_capturing_constants(void);
void cufc_end_capturing_constants(void);
bool cufc_captured_constant_changed(void);

void cufc_forget_statics(int device);

#endif
