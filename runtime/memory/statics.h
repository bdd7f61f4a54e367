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

void cufc_forget_statics(int device);

#endif
