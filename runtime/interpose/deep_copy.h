// Follows gfortran's copies of objects, so that each component ends in the memory that it needs.
#ifndef CUFC_INTERPOSE_DEEP_COPY_H
#define CUFC_INTERPOSE_DEEP_COPY_H

#include "core/section.h"
#include "memory/memory.h"

// ---- What the allocator tells and asks. None does anything while no copy is under way ----

// NULL unless the block must come from managed memory.
void *cufc_copy_allocate_managed(size_t bytes);
// `bytes` is 0 where the host cannot read them.
void cufc_copy_allocated(void *address, size_t bytes);
void cufc_copy_freed(const void *address);
// Whether it has taken over this memcpy.
bool cufc_copy_intercept(void *to, const void *from, size_t bytes);

// This thread is about to allocate CUDA memory, perhaps the program's first.
void cufc_copy_expect_cuda(void);
// A scalar component of this size has been allocated in managed memory.
void cufc_copy_expect_scalar(size_t bytes);

// As in cufc_host.
void cufc_begin_copy_(int kind);
void cufc_end_copy_at_(void *address, size_t bytes);

// Whether the block belongs to the copy that this thread is making.
bool cufc_copy_is_fresh(const void *address);

// ---- components.c ----

// Moves a block from malloc, if that is what it is, to a space. Returns its address.
void *cufc_relocate(const char *site, void *address, cufc_space space);

// Moves an object's components to the spaces that its layout gives them. After a copy, it also
// duplicates those that gfortran has left shared with their source.
void cufc_follow_layout(const char *site, char *object, size_t bytes, const int64_t *layout,
                        bool is_copy);

#endif
