// Starts kernels.
#include "launch/launch.h"

#include "core/stop.h"
#include "core/streams.h"
#include "profile/profile.h"

#include <inttypes.h>

enum { MOST_BLOCK_THREADS = 1024 };

// Those that have work to do.
static int64_t busy_threads(const cufc_launch *launch)
{
    int64_t threads = cufc_volume(launch->grid) * cufc_volume(launch->block), iterations = 1;
    for (int level = 0; level < launch->kernel->depth; level++)
        iterations *= (int64_t)launch->request->axes[level].count;
    if (launch->kernel->traits & CUFC_KERNEL_EXPLICIT_GRID)
        return cufc_least(threads, iterations);
    return launch->kernel->depth ? iterations : threads;
}

static cudaError_t enqueue(const cufc_launch *launch, const cufc_plan *plan)
{
    const cufc_kernel *kernel = launch->kernel;
    int64_t shared_bytes = plan ? plan->shared_bytes : launch->user_shared;
    cudaLaunchAttribute attributes[3];
    cudaLaunchConfig_t config = {launch->grid,   launch->block, (size_t)shared_bytes,
                                 launch->stream, attributes,    0};
    if (plan && plan->lanes.count) { // see cufc/scratch/lanes.cuh
        config.gridDim.x *=
            (unsigned)cufc_ceiling_ratio(cufc_volume(launch->block), plan->lanes.items);
        config.blockDim = (dim3){(unsigned)(plan->lanes.count * plan->lanes.items), 1, 1};
    }
    if (kernel->traits & CUFC_KERNEL_COOPERATIVE)
        attributes[config.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    if (launch->clustered_rows > 1)
        attributes[config.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeClusterDimension,
                                  .val.clusterDim = {1, launch->clustered_rows, 1}};
    if (kernel->cluster[0])
        attributes[config.numAttrs++] = (cudaLaunchAttribute){
            .id = cudaLaunchAttributeClusterDimension,
            .val.clusterDim = {kernel->cluster[0], cufc_greatest(kernel->cluster[1], 1),
                               cufc_greatest(kernel->cluster[2], 1)}};
    if (cufc_follow_previous(launch, plan ? plan->code : &launch->loaded->general))
        attributes[config.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                  .val.programmaticStreamSerializationAllowed = 1};
    if (cufc_tracing())
        cufc_trace("%s: launch of %s, grid (%u,%u,%u), block (%u,%u,%u), %" PRId64 " shared bytes",
                   kernel->site, kernel->name, config.gridDim.x, config.gridDim.y, config.gridDim.z,
                   config.blockDim.x, config.blockDim.y, config.blockDim.z, shared_bytes);
    bool uses_heap = (kernel->traits & CUFC_KERNEL_USES_HEAP) || (plan && plan->may_spill);
    if (launch->request->heap)
        *launch->request->heap = uses_heap ? cufc_open_heap(launch) : NULL;
    CUFC_PROFILE_KERNEL(kernel->site, kernel->name, busy_threads(launch), launch->stream);
    cudaError_t status =
        launch->request->constant_count && cufc_is_being_captured(launch->stream)
            ? cufc_capture_launch(launch, plan, &config)
            : cudaLaunchKernelExC(&config, plan ? plan->code->entry : kernel->entry,
                                  launch->request->parameters);
    if (uses_heap)
        cufc_close_heap();
    return status;
}

static bool hand_over_scratch(const cufc_launch *launch, const cufc_plan *plan,
                              cufc_workspace *workspace)
{
    const cufc_launch_request *request = launch->request;
    for (int position = 0; position < launch->kernel->array_count; position++)
        request->places[position] = plan->places[position];
    *request->frame = (cufc_scratch_frame){
        .shared_start = (unsigned)plan->shared_start,
        .shared_warp_bytes = (unsigned)(plan->shared_thread_bytes * CUFC_LANES),
        .kernel = launch->kernel,
        .overflow = cufc_overflow_record(launch),
    };
    return !plan->pool_thread_bytes || cufc_provide_pool(launch, plan, workspace);
}

// When the card cannot reserve local memory for all its threads, the pool can make do with less,
// and the heap with less still.
cudaError_t cufc_start(const cufc_launch *launch, const cufc_plan *plan, cufc_workspace *workspace)
{
    const cufc_kernel *kernel = launch->kernel;
    if (!plan || !kernel->array_count)
        return enqueue(launch, plan);
    cudaError_t status = hand_over_scratch(launch, plan, workspace) ? enqueue(launch, plan)
                                                                    : cudaErrorMemoryAllocation;
    if (status != cudaErrorMemoryAllocation)
        return status;
    cudaGetLastError();
    launch->loaded->is_short_of_memory = true;
    plan = cufc_find_plan(launch);
    if (hand_over_scratch(launch, plan, workspace))
        return enqueue(launch, plan);
    int largest = 0;
    for (int k = 1; k < kernel->array_count; k++)
        if (plan->places[k].capacity > plan->places[largest].capacity)
            largest = k;
    cufc_stop(kernel->arrays[largest].site,
              "the device is out of memory: each thread needs %" PRId64 " bytes for '%s' and the "
              "other scratch of '%s'",
              plan->pool_thread_bytes, kernel->arrays[largest].name, kernel->name);
}

// A shape that CUDA will refuse is passed on as it is, so that the user reads CUDA's own error.
static bool has_possible_shape(const cufc_launch *launch)
{
    const cufc_config *config = launch->request->config;
    const int32_t grid[] = {(int32_t)launch->grid.x, (int32_t)launch->grid.y,
                            (int32_t)launch->grid.z};
    for (int axis = 0; axis < 3; axis++)
        if (grid[axis] < 1 || config->block[axis] < 1 || config->block[axis] > MOST_BLOCK_THREADS)
            return false;
    return cufc_volume(launch->block) <= MOST_BLOCK_THREADS && launch->user_shared >= 0 &&
           launch->user_shared <= launch->card->shared_per_block;
}

static dim3 shape_of(const int32_t *sizes)
{
    return (dim3){(unsigned)sizes[0], (unsigned)sizes[1], (unsigned)sizes[2]};
}

// A cooperative kernel may leave its grid to the runtime: as many blocks as can run at once.
static void fill_card(cufc_launch *launch)
{
    int resident = 0;
    cufc_check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, launch->kernel->entry,
                                                             (int)cufc_volume(launch->block),
                                                             (size_t)launch->user_shared),
               launch->kernel->site, "sizing the grid");
    launch->grid = (dim3){(unsigned)(resident * launch->card->processors), 1, 1};
}

void cufc_launch_kernel(cufc_kernel *kernel, const cufc_launch_request *request)
{
    cufc_launch launch;
    cufc_begin_launch(&launch, kernel, request);
    launch.grid = shape_of(request->config->grid);
    launch.block = shape_of(request->config->block);
    if (request->config->grid[0] == CUFC_STAR && (kernel->traits & CUFC_KERNEL_COOPERATIVE))
        fill_card(&launch);
    if (!cufc_needs_plan(&launch) || !has_possible_shape(&launch)) {
        cufc_start(&launch, NULL, NULL);
        return;
    }
    cufc_workspace *workspace = kernel->array_count ? cufc_open_workspace(&launch) : NULL;
    pthread_mutex_lock(&launch.loaded->lock);
    cufc_start(&launch, cufc_find_plan(&launch), workspace);
    pthread_mutex_unlock(&launch.loaded->lock);
    if (workspace)
        cufc_close_workspace(workspace);
}
