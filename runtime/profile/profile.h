// CUFC_PROFILE: what the rest of the runtime tells the profile. Each macro times the rest of its
// scope; a span that begins inside another on the same thread is part of that one.
#ifndef CUFC_PROFILE_PROFILE_H
#define CUFC_PROFILE_PROFILE_H

#include "check/switches.h"

#include <cuda_runtime_api.h>
#include <stdint.h>

typedef struct cufc_span cufc_span;

// A `site` that is not a "file:line" is looked for on the call stack, and otherwise is the label.
cufc_span *cufc_begin_kernel_span(const char *site, const char *name, int64_t threads,
                                  cudaStream_t stream);
cufc_span *cufc_begin_copy_span(const char *site, const void *to, const void *from, size_t bytes,
                                cudaStream_t stream);
cufc_span *cufc_begin_compile_span(const char *site, const char *name);
void cufc_end_span(cufc_span *span);

static inline void cufc_leave_span(cufc_span **span)
{
    if (*span)
        cufc_end_span(*span);
}

// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration
#define CUFC_SPAN(begin)                                                                           \
    __attribute__((cleanup(cufc_leave_span), unused)) cufc_span *cufc_open_span =                  \
        __builtin_expect(cufc_is_profiling, 0) ? (begin) : NULL
// NOLINTEND(bugprone-macro-parentheses)

// (site, name, threads, stream); `threads` counts those that have work, or is 0 if unknown.
#define CUFC_PROFILE_KERNEL(...) CUFC_SPAN(cufc_begin_kernel_span(__VA_ARGS__))
// (site, to, from, bytes, stream); `from` is null for a fill.
#define CUFC_PROFILE_COPY(...) CUFC_SPAN(cufc_begin_copy_span(__VA_ARGS__))
// (site, name)
#define CUFC_PROFILE_COMPILE(...) CUFC_SPAN(cufc_begin_compile_span(__VA_ARGS__))

// Notes where a kernel's array has been placed. Call it only if cufc_is_profiling.
void cufc_profile_scratch(const char *site, const char *kernel, const char *array,
                          const char *placement);

#endif
