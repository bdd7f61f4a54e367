// The memory that launches on one stream reuse: the scratch pool and the space for reductions.
// A stream runs its kernels in turn, so they can share it with no further synchronisation. While
// it is being captured it has another workspace, whose memory belongs to the graph.
#include "launch/launch.h"

#include "core/events.h"
#include "core/stop.h"
#include "launch/graphs.h"
#include "memory/memory.h"

#include <inttypes.h>
#include <stdlib.h>

// Streams that other code destroys are never reported, so the idlest workspaces are let go.
enum { MOST_WORKSPACES = 64, POOL_FRACTION = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufc_workspace *workspaces; // most recent first

static void destroy(cufc_workspace **link)
{
    cufc_workspace *workspace = *link;
    *link = workspace->next;
    if (!workspace->capture_id) {
        cudaFree(workspace->pool.memory);
        cudaFree(workspace->partials.memory);
        cudaFree(workspace->teams.memory);
        cudaFree(workspace->flags.memory);
        cudaFreeHost(workspace->results.memory);
    }
    pthread_mutex_destroy(&workspace->lock);
    free(workspace);
}

static cufc_workspace **find(int device, unsigned long long stream_id,
                             unsigned long long capture_id)
{
    cufc_workspace **link = &workspaces;
    while (*link && ((*link)->device != device || (*link)->stream_id != stream_id ||
                     (*link)->capture_id != capture_id))
        link = &(*link)->next;
    return link;
}

static void destroy_idle(int kept, int device)
{
    cufc_workspace **link = &workspaces;
    while (*link)
        if ((*link)->device == device && kept-- <= 0 && !(*link)->users)
            destroy(link);
        else
            link = &(*link)->next;
}

cufc_workspace *cufc_open_workspace(const cufc_launch *launch)
{
    unsigned long long capture_id = cufc_capture_of(launch->stream).id,
                       stream_id = (uintptr_t)launch->stream;
    if (!capture_id)
        cufc_check(cudaStreamGetId(launch->stream, &stream_id), launch->kernel->site,
                   "finding the launch's stream");
    int device = launch->card->device;
    pthread_mutex_lock(&lock);
    cufc_workspace **link = find(device, stream_id, capture_id), *workspace = *link;
    if (workspace) {
        *link = workspace->next;
    } else {
        cufc_collect_graphs();
        destroy_idle(MOST_WORKSPACES, device);
        workspace = cufc_zeroed(1, sizeof *workspace);
        workspace->device = device;
        workspace->stream_id = stream_id;
        workspace->capture_id = capture_id;
        pthread_mutex_init(&workspace->lock, NULL);
    }
    workspace->next = workspaces;
    workspaces = workspace;
    workspace->users++;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&workspace->lock);
    return workspace;
}

void cufc_close_workspace(cufc_workspace *workspace)
{
    pthread_mutex_unlock(&workspace->lock);
    pthread_mutex_lock(&lock);
    workspace->users--;
    pthread_mutex_unlock(&lock);
}

void cufc_release_stream(void *stream)
{
    int device = 0;
    unsigned long long stream_id = 0;
    pthread_mutex_lock(&lock);
    if (workspaces && cudaGetDevice(&device) == cudaSuccess &&
        cudaStreamGetId(stream, &stream_id) == cudaSuccess) {
        cufc_workspace **link = find(device, stream_id, 0);
        if (*link && !(*link)->users)
            destroy(link);
    }
    pthread_mutex_unlock(&lock);
}

static void release_pools(void)
{
    int device = 0;
    if (cudaGetDevice(&device) != cudaSuccess)
        return;
    pthread_mutex_lock(&lock);
    destroy_idle(0, device);
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_MEMORY_IS_SHORT, release_pools);

// cudaFree waits for the kernels that still use the old memory. A graph keeps that instead.
static cudaError_t grow(const cufc_launch *launch, cufc_workspace *workspace, cufc_buffer *buffer,
                        int64_t bytes)
{
    if (bytes <= buffer->bytes)
        return cudaSuccess;
    bool is_pinned = buffer == &workspace->results;
    cudaError_t status = cudaSuccess;
    if (buffer->memory && !workspace->capture_id)
        status = is_pinned ? cudaFreeHost(buffer->memory) : cudaFree(buffer->memory);
    void *memory = NULL;
    if (status == cudaSuccess)
        status = is_pinned ? cudaHostAlloc(&memory, (size_t)bytes, cudaHostAllocMapped)
                           : cudaMalloc(&memory, (size_t)bytes);
    *buffer = status == cudaSuccess ? (cufc_buffer){memory, bytes} : (cufc_buffer){0};
    if (buffer->memory && workspace->capture_id)
        cufc_give_to_graph(launch->stream, memory);
    return status;
}

unsigned *cufc_zeroed_flags(const cufc_launch *launch, cufc_workspace *workspace)
{
    const cufc_card *card = launch->card;
    int64_t bytes = (int64_t)sizeof(unsigned) *
                    (1 + (int64_t)card->processors * card->threads_per_processor / CUFC_WARP);
    if (!workspace->flags.memory) {
        cufc_check(grow(launch, workspace, &workspace->flags, bytes), launch->kernel->site,
                   "allocating the launch's counters");
        cufc_check(cudaMemsetAsync(workspace->flags.memory, 0, (size_t)bytes, launch->stream),
                   launch->kernel->site, "clearing the launch's counters");
    }
    return (unsigned *)workspace->flags.memory;
}

// Blocks that wait for one another must all have a slot at once.
static bool blocks_cooperate(const cufc_kernel *kernel)
{
    return (kernel->traits & CUFC_KERNEL_COOPERATIVE) || kernel->cluster[0];
}

static int64_t slots_wanted(const cufc_launch *launch, const cufc_plan *plan)
{
    int64_t blocks = cufc_volume(launch->grid);
#ifdef CUFC_BACKEND_CPU
    (void)plan;
    return cufc_greatest(cufc_cpu_worker_count(), blocks_cooperate(launch->kernel) ? blocks : 0);
#else
    return cufc_least(blocks, (int64_t)plan->resident_blocks * launch->card->processors);
#endif
}

// When memory is short the pool has fewer slots, and fewer blocks run at once. Zero if
// there is no room even for those.
static int64_t obtain_slots(const cufc_launch *launch, cufc_workspace *workspace, int64_t wanted,
                            int64_t slot_bytes)
{
    int64_t fewest = !CUFC_HAS_GPU || blocks_cooperate(launch->kernel) ? wanted : 1;
    int64_t limit =
        workspace->pool_limit ? workspace->pool_limit : launch->card->memory_bytes / POOL_FRACTION;
    int64_t slots = cufc_greatest(fewest, cufc_least(wanted, limit / slot_bytes));
    cudaError_t status = grow(launch, workspace, &workspace->pool, slots * slot_bytes);
    while (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        cufc_flush_cache();
        if (!cufc_capture_of(launch->stream).id)
            cufc_trim_heap();
        slots = cufc_greatest(fewest, slots / 2);
        workspace->pool_limit = slots * slot_bytes;
        status = grow(launch, workspace, &workspace->pool, slots * slot_bytes);
        if (status == cudaErrorMemoryAllocation && slots == fewest) {
            cudaGetLastError();
            workspace->pool_limit = 0;
            return 0;
        }
    }
    cufc_check(status, launch->kernel->site, "allocating the scratch pool");
    return slots;
}

// On the CPU, threads that never wait run one after another, and so reuse the same bytes.
bool cufc_provide_pool(const cufc_launch *launch, const cufc_plan *plan, cufc_workspace *workspace)
{
    cufc_scratch_frame *frame = launch->request->frame;
    bool run_in_turn = !CUFC_HAS_GPU && !(launch->kernel->traits & CUFC_KERNEL_SYNCHRONISES);
    int64_t threads = run_in_turn ? 1 : cufc_round_up(cufc_volume(launch->block), CUFC_LANES);
    frame->pool_warp_bytes = run_in_turn ? 0 : plan->pool_thread_bytes * CUFC_LANES;
    frame->slot_bytes = cufc_round_up(plan->pool_thread_bytes * threads, 256);
    int64_t before = workspace->pool.bytes,
            slots = obtain_slots(launch, workspace, slots_wanted(launch, plan), frame->slot_bytes);
    if (!slots)
        return false;
    if (workspace->pool.bytes != before)
        cufc_trace("%s: the scratch pool now has %" PRId64 " bytes, for %" PRId64 " blocks",
                   launch->kernel->site, workspace->pool.bytes, slots);
    frame->pool = workspace->pool.memory;
    frame->slots = (unsigned)slots;
    frame->slots_per_processor = (unsigned)plan->resident_blocks;
    if (CUFC_HAS_GPU && slots < cufc_volume(launch->grid))
        frame->slot_taken = cufc_zeroed_flags(launch, workspace) + 1;
    return true;
}

// The results are in pinned host memory, which the kernel writes directly.
void cufc_provide_reduction_space(const cufc_launch *launch, cufc_workspace *workspace)
{
    const char *site = launch->kernel->site;
    int64_t cells = (int64_t)launch->kernel->reduction_count * CUFC_PARTIAL_BYTES;
    cufc_check(grow(launch, workspace, &workspace->partials,
                    cufc_round_up(cells * cufc_volume(launch->grid), 1 << 18)),
               site, "allocating space for a reduction");
    cufc_check(grow(launch, workspace, &workspace->results, cufc_round_up(cells, 4096)), site,
               "allocating space for a reduction's result");
    cufc_loop_plan *plan = launch->request->loop;
    plan->partials = workspace->partials.memory;
    plan->results = workspace->results.memory;
    plan->finished = cufc_zeroed_flags(launch, workspace);
}

char *cufc_team_space(const cufc_launch *launch, cufc_workspace *workspace, int64_t bytes)
{
    cufc_buffer *space = &workspace->teams;
    if (bytes > space->bytes) {
        cufc_check(grow(launch, workspace, space, cufc_round_up(bytes, 1 << 20)),
                   launch->kernel->site, "allocating space for teams");
        cufc_check(cudaMemsetAsync(space->memory, 0, (size_t)space->bytes, launch->stream),
                   launch->kernel->site, "clearing the space for teams");
    }
    return space->memory;
}
