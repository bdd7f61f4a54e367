// Which stream carries an operation that names none.
#ifndef CUFC_CORE_STREAMS_H
#define CUFC_CORE_STREAMS_H

#include "core/section.h"

#include <cuda_runtime.h>

cudaStream_t cufc_stream_or_default(const cufc_descriptor *stream);

void cufc_set_default_stream(cudaStream_t stream);
// Reductions take the default stream unless the thread has given them one of their own.
cudaStream_t cufc_reduction_stream(void);
void cufc_set_reduction_stream(cudaStream_t stream);
// Notes the flags of a stream that the program has created.
void cufc_note_stream(unsigned flags);
// Whether it has created one that does not wait for the null stream.
bool cufc_has_unordered_streams(void);
// Whether the program has made any stream, or has named one in a launch.
bool cufc_has_streams(void);

bool cufc_is_being_captured(cudaStream_t stream);

// For a stream that is about to be destroyed.
void cufc_forget_stream(cudaStream_t stream);

#endif
