// The checks of host code's accesses.
#ifndef CUFC_CHECK_HOST_H
#define CUFC_CHECK_HOST_H

#include <stdbool.h>
#include <stddef.h>

// `caller` is a return address in the user's code, or null to have the stack searched for one.
void cufc_check_host_access(const void *start, size_t bytes, bool writes, void *caller);

// The same for a load or a store of the program's own, which must not be to device memory.
void cufc_check_host_instruction(const void *start, size_t bytes, bool writes, void *caller);

// A procedure begins, with the stack at this address; or the innermost ends.
void cufc_enter_frame(const void *stack);
void cufc_leave_frame(void);

// Notes that the shadow of these bytes must go when they do, if they lie on this thread's stack.
void cufc_forget_with_frame(const void *start);

#endif
