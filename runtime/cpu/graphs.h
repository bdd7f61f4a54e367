// Work that is done at once, unless its stream is being captured into a graph.
#ifndef CUFC_CPU_GRAPHS_H
#define CUFC_CPU_GRAPHS_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

typedef cudaError_t cufc_cpu_work(void *data);

// Does the work, or keeps it for a graph with a copy of `data`.
cudaError_t cufc_cpu_submit(cudaStream_t stream, cufc_cpu_work *work, void *data, size_t bytes);

bool cufc_cpu_is_captured(cudaStream_t stream);

// The stream's graph takes a copy of these bytes. Returns the copy.
void *cufc_cpu_copy_into_graph(cudaStream_t stream, const void *data, size_t bytes);

// The copy of `data` that a node keeps, or null unless it does this work.
void *cufc_cpu_data_of(cudaGraphNode_t node, cufc_cpu_work *work);

// The stream's graph takes the memory, and frees it with cudaFree when it is destroyed.
void cufc_cpu_free_with_graph(cudaStream_t stream, void *memory);

// An event joins the capture of the stream that records it, and a stream that of an event that it
// awaits.
void cufc_cpu_capture_record(cudaEvent_t event, cudaStream_t stream);
void cufc_cpu_capture_wait(cudaStream_t stream, cudaEvent_t event);

// Fails, and spoils the capture, if the stream is being captured.
cudaError_t cufc_cpu_forbid_capture(cudaStream_t stream);
// The same for every stream.
cudaError_t cufc_cpu_forbid_any_capture(void);

#endif
