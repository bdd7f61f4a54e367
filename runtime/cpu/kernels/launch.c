// Kernel attributes, occupancy, and the checks that CUDA makes of a launch.
#include "cpu/kernels/launch.h"

#include "cpu/device.h"
#include "cpu/errors.h"
#include "cpu/graphs.h"
#include "cpu/memory/guard.h"
#include "cpu/memory/regions.h"
#include "cpu/streams.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <uthash.h>

enum { PORTABLE_CLUSTER = 8, LARGEST_CLUSTER = 16, MAX_CARVEOUT = 100 };

// The attributes that a program has set for one kernel. Each device has a table of them.
typedef struct {
    const void *kernel;
    struct cudaFuncAttributes attributes;
    UT_hash_handle hh;
} Setting;

static Setting *settings[CUFC_CPU_MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct cudaFuncAttributes attributes_of(const void *kernel)
{
    const struct cudaDeviceProp *card = cufc_cpu_card();
    struct cudaFuncAttributes attributes = {
        .maxThreadsPerBlock = card->maxThreadsPerBlock,
        .numRegs = card->regsPerMultiprocessor / card->maxThreadsPerMultiProcessor,
        .ptxVersion = 10 * card->major + card->minor,
        .binaryVersion = 10 * card->major + card->minor,
        .maxDynamicSharedSizeBytes = (int)card->sharedMemPerBlock,
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
    };
    const Setting *table = NULL, *setting;
    pthread_mutex_lock(&lock);
    table = settings[cufc_cpu_current_device()];
    HASH_FIND_PTR(table, &kernel, setting);
    if (setting)
        attributes = setting->attributes;
    pthread_mutex_unlock(&lock);
    return attributes;
}

static cudaError_t store_attributes(const void *kernel, struct cudaFuncAttributes attributes)
{
    Setting *setting = malloc(sizeof *setting), *replaced;
    if (!setting)
        return cufc_cpu_report(cudaErrorMemoryAllocation);
    *setting = (Setting){.kernel = kernel, .attributes = attributes};
    Setting **table = &settings[cufc_cpu_current_device()];
    pthread_mutex_lock(&lock);
    HASH_REPLACE_PTR(*table, kernel, setting, replaced);
    pthread_mutex_unlock(&lock);
    free(replaced);
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
    REQUIRE(attributes, cudaErrorInvalidValue);
    *attributes = attributes_of(kernel);
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    struct cudaFuncAttributes now;
    TRY(cudaFuncGetAttributes(&now, kernel));
    const struct {
        int *member, least, most;
    } choices[] = {
        [cudaFuncAttributeMaxDynamicSharedMemorySize] = {&now.maxDynamicSharedSizeBytes, 0,
                                                         CUFC_CPU_MAX_SHARED},
        [cudaFuncAttributePreferredSharedMemoryCarveout] = {&now.preferredShmemCarveout, -1,
                                                            MAX_CARVEOUT},
        [cudaFuncAttributeClusterDimMustBeSet] = {&now.clusterDimMustBeSet, 0, 1},
        [cudaFuncAttributeRequiredClusterWidth] = {&now.requiredClusterWidth, 0, LARGEST_CLUSTER},
        [cudaFuncAttributeRequiredClusterHeight] = {&now.requiredClusterHeight, 0, LARGEST_CLUSTER},
        [cudaFuncAttributeRequiredClusterDepth] = {&now.requiredClusterDepth, 0, LARGEST_CLUSTER},
        [cudaFuncAttributeNonPortableClusterSizeAllowed] = {&now.nonPortableClusterSizeAllowed, 0,
                                                            1},
        [cudaFuncAttributeClusterSchedulingPolicyPreference] =
            {&now.clusterSchedulingPolicyPreference, 0, 2},
    };
    REQUIRE(attribute < sizeof choices / sizeof *choices && choices[attribute].member,
            cudaErrorInvalidValue);
    REQUIRE(value >= choices[attribute].least && value <= choices[attribute].most,
            cudaErrorInvalidValue);
    *choices[attribute].member = value;
    return store_attributes(kernel, now);
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache config)
{
    REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
    REQUIRE(config <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig config)
{
    REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
    return cudaDeviceSetSharedMemConfig(config);
}

static int blocks_per_multiprocessor(const void *kernel, uint64_t threads, size_t shared_bytes)
{
    const struct cudaDeviceProp *card = cufc_cpu_card();
    if (threads == 0 || threads > CUFC_CPU_MAX_THREADS ||
        shared_bytes > (size_t)attributes_of(kernel).maxDynamicSharedSizeBytes)
        return 0;
    int by_threads = card->maxThreadsPerMultiProcessor / roundup((int)threads, CUFC_CPU_WARP_SIZE);
    int by_shared =
        (int)(card->sharedMemPerMultiprocessor / (shared_bytes + card->reservedSharedMemPerBlock));
    return MIN(MIN(by_threads, by_shared), card->maxBlocksPerMultiProcessor);
}

static uint3 size_of(dim3 size)
{
    return (uint3){size.x, size.y, size.z};
}

static uint64_t resident_blocks(const void *kernel, const cudaLaunchConfig_t *config)
{
    uint64_t threads = cufc_cpu_volume(size_of(config->blockDim));
    return (uint64_t)cufc_cpu_card()->multiProcessorCount *
           (uint64_t)blocks_per_multiprocessor(kernel, threads, config->dynamicSmemBytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags)
{
    REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
    REQUIRE(blocks && threads > 0 && flags <= cudaOccupancyDisableCachingOverride,
            cudaErrorInvalidValue);
    *blocks = blocks_per_multiprocessor(kernel, (uint64_t)threads, shared_bytes);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, kernel, threads, shared_bytes, cudaOccupancyDefault);
}

static unsigned largest_cluster(const struct cudaFuncAttributes *attributes)
{
    return attributes->nonPortableClusterSizeAllowed ? LARGEST_CLUSTER : PORTABLE_CLUSTER;
}

static void read_launch_attributes(cufc_cpu_launch *launch, const cudaLaunchConfig_t *config,
                                   const struct cudaFuncAttributes *attributes)
{
    launch->cluster =
        (uint3){MAX(attributes->requiredClusterWidth, 1), MAX(attributes->requiredClusterHeight, 1),
                MAX(attributes->requiredClusterDepth, 1)};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeCooperative)
            launch->cooperative = attribute->val.cooperative;
        else if (attribute->id == cudaLaunchAttributeClusterDimension)
            launch->cluster = attribute->val.clusterDim;
    }
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *kernel,
                                                 const cudaLaunchConfig_t *config)
{
    struct cudaFuncAttributes attributes;
    TRY(cudaFuncGetAttributes(&attributes, kernel));
    REQUIRE(size && config, cudaErrorInvalidValue);
    *size = (int)MIN(largest_cluster(&attributes), resident_blocks(kernel, config));
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel,
                                           const cudaLaunchConfig_t *config)
{
    struct cudaFuncAttributes attributes;
    TRY(cudaFuncGetAttributes(&attributes, kernel));
    REQUIRE(clusters && config, cudaErrorInvalidValue);
    cufc_cpu_launch launch = {0};
    read_launch_attributes(&launch, config, &attributes);
    REQUIRE(cufc_cpu_volume(launch.cluster) > 0, cudaErrorInvalidClusterSize);
    *clusters = (int)(resident_blocks(kernel, config) / cufc_cpu_volume(launch.cluster));
    return cudaSuccess;
}

static bool fits(uint3 size, const int limits[3])
{
    return size.x - 1 < (unsigned)limits[0] && size.y - 1 < (unsigned)limits[1] &&
           size.z - 1 < (unsigned)limits[2];
}

static bool divides(uint3 part, uint3 whole)
{
    return part.x && part.y && part.z && whole.x % part.x == 0 && whole.y % part.y == 0 &&
           whole.z % part.z == 0;
}

static cudaError_t check_shape(const cufc_cpu_launch *launch, const cudaLaunchConfig_t *config,
                               const struct cudaFuncAttributes *attributes)
{
    const struct cudaDeviceProp *card = cufc_cpu_card();
    uint3 grid = launch->call.grid, block = launch->call.block;
    if (!fits(grid, card->maxGridSize) || !fits(block, card->maxThreadsDim) ||
        cufc_cpu_volume(block) > CUFC_CPU_MAX_THREADS)
        return cudaErrorInvalidValue; // since CUDA 13, not cudaErrorInvalidConfiguration
    if (config->dynamicSmemBytes > (size_t)attributes->maxDynamicSharedSizeBytes)
        return cudaErrorInvalidValue;
    if (!divides(launch->cluster, grid) ||
        cufc_cpu_volume(launch->cluster) > largest_cluster(attributes))
        return cudaErrorInvalidClusterSize;
    if (launch->cooperative && cufc_cpu_volume(grid) > resident_blocks(launch->kernel, config))
        return cudaErrorCooperativeLaunchTooLarge;
    return cudaSuccess;
}

static cudaError_t run(void *checked)
{
    cufc_cpu_launch launch = *(cufc_cpu_launch *)checked; // a graph runs it again
    static _Atomic uint64_t launches;
    launch.number = ++launches;
    launch.task = cufc_current_task;
    cudaError_t refusal = cudaSuccess;
    cufc_cpu_open_device_memory();
    if (launch.cooperative || cufc_cpu_volume(launch.cluster) > 1)
        refusal = cufc_cpu_run_together(&launch);
    else
        cufc_cpu_run_independent(&launch);
    cufc_cpu_close_after(launch.kernel);
    TRY(cufc_cpu_report(refusal));
    fflush(stdout);
    // As on a GPU, it is later calls that learn of a kernel's failure.
    if (launch.error != cudaSuccess)
        cufc_cpu_set_sticky_error(launch.error);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    struct cudaFuncAttributes attributes;
    TRY(cudaFuncGetAttributes(&attributes, kernel));
    REQUIRE(config && arguments, cudaErrorInvalidValue);
    TRY(cufc_cpu_check_local_stream(config->stream));
    cufc_cpu_launch launch = {
        .kernel = kernel,
        .first_block = cufc_cpu_first_block,
        .call = {size_of(config->gridDim), size_of(config->blockDim), arguments[0]}};
    read_launch_attributes(&launch, config, &attributes);
    TRY(cufc_cpu_report(check_shape(&launch, config, &attributes)));
    // Arguments in device memory are read there at each replay, as by a kernel that takes a
    // reference.
    if (cufc_cpu_is_captured(config->stream) &&
        cufc_cpu_find_region(arguments[0]).type != cudaMemoryTypeDevice)
        launch.call.arguments =
            cufc_cpu_copy_into_graph(config->stream, arguments[0], launch.kernel->argument_bytes);
    return cufc_cpu_submit(config->stream, run, &launch, sizeof launch);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *parameters)
{
    const cufc_cpu_launch *launch = cufc_cpu_data_of(node, run);
    REQUIRE(executable && launch && parameters && parameters->func == launch->kernel,
            cudaErrorInvalidValue);
    memcpy((void *)launch->call.arguments, parameters->kernelParams[0],
           launch->kernel->argument_bytes);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, block, shared_bytes, stream, NULL, 0},
                               kernel, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
{
    cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, {.cooperative = 1}};
    return cudaLaunchKernelExC(
        &(cudaLaunchConfig_t){grid, block, shared_bytes, stream, &cooperative, 1}, kernel,
        arguments);
}

// nvcc's way of handing a chevron launch's configuration to the kernel's host stub, which annotated
// C follows. Configurations nest when an argument launches another kernel.
enum { MAX_NESTED_LAUNCHES = 16 };
static _Thread_local cudaLaunchConfig_t pending[MAX_NESTED_LAUNCHES];
static _Thread_local int pending_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    if (pending_count == MAX_NESTED_LAUNCHES)
        return cufc_cpu_report(cudaErrorLaunchOutOfResources);
    pending[pending_count++] = (cudaLaunchConfig_t){grid, block, shared_bytes, stream, NULL, 0};
    return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *stream)
{
    if (pending_count == 0)
        return cufc_cpu_report(cudaErrorMissingConfiguration);
    const cudaLaunchConfig_t *config = &pending[--pending_count];
    *grid = config->gridDim;
    *block = config->blockDim;
    *shared_bytes = config->dynamicSmemBytes;
    *(cudaStream_t *)stream = config->stream;
    return cudaSuccess;
}
