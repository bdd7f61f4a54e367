// What the runtime keeps for a graph: the memory that its launches use (graphs.c), and the
// constant data that they took by value (replay.c).
#ifndef CUFC_LAUNCH_GRAPHS_H
#define CUFC_LAUNCH_GRAPHS_H

#include <cuda_runtime_api.h>

typedef struct {
    unsigned long long id; // 0 if the stream is not being captured
    cudaGraph_t graph;
    cudaGraphNode_t last; // the node that the stream's next work will follow, if there is just one
} cufc_capture;

cufc_capture cufc_capture_of(cudaStream_t stream);

// The stream's graph takes this memory, which is freed once the graph and all its
// executables have been destroyed.
void cufc_give_to_graph(cudaStream_t stream, void *memory);
// So it does with whatever this thread deallocates from now on, since the graph may be using it. A
// null stream ends that.
void cufc_keep_releases(cudaStream_t stream);
// CUDA reports a graph's end in a callback which may not free anything, so this does.
void cufc_collect_graphs(void);

// CUDA's calls of the like names, for graphs whose kernels must see constant data as it is at each
// replay.
cudaError_t cufc_begin_capture(cudaStream_t stream);
cudaError_t cufc_end_capture(cudaStream_t stream, cudaGraph_t *graph);
cudaError_t cufc_instantiate_graph(cudaGraphExec_t *executable, cudaGraph_t graph,
                                   unsigned long long flags);
cudaError_t cufc_replay_graph(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cufc_destroy_graph(cudaGraph_t graph);
cudaError_t cufc_destroy_executable(cudaGraphExec_t executable);

#endif
