// Device selection, properties, limits and peer access.
#include "cpu/device.h"

#include "cpu/errors.h"
#include "cpu/graphs.h"
#include "cpu/memory/memory.h"
#include "cpu/streams.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LIMITS = cudaLimitPersistingL2CacheSize + 1 };

typedef struct {
    size_t limits[LIMITS];
    unsigned flags;
    enum cudaFuncCache cache_config;
    bool peers[CUFC_CPU_MAX_DEVICES];
} Settings;

static const Settings default_settings = {
    .limits = {[cudaLimitStackSize] = 1024,
               [cudaLimitPrintfFifoSize] = 1 << 20,
               [cudaLimitMallocHeapSize] = 8 << 20,
               [cudaLimitDevRuntimeSyncDepth] = 2,
               [cudaLimitDevRuntimePendingLaunchCount] = 2048,
               [cudaLimitMaxL2FetchGranularity] = 64},
};

// The limits of compute capability 9.0. There are few multiprocessors because a cooperative launch
// fills them all, and each of its blocks takes a host thread.
static struct cudaDeviceProp card = {
    .name = "cufc CPU back end",
    .major = 9,
    .multiProcessorCount = 8,
    .warpSize = CUFC_CPU_WARP_SIZE,
    .totalConstMem = 65536,
    .memPitch = 2147483647,
    .sharedMemPerBlock = 49152,
    .sharedMemPerBlockOptin = CUFC_CPU_MAX_SHARED,
    .reservedSharedMemPerBlock = 1024,
    .sharedMemPerMultiprocessor = CUFC_CPU_MAX_SHARED + 1024,
    .textureAlignment = CUFC_CPU_ALIGNMENT,
    .surfaceAlignment = CUFC_CPU_ALIGNMENT,
    .texturePitchAlignment = 32,
    .regsPerBlock = 65536,
    .regsPerMultiprocessor = 65536,
    .maxThreadsPerBlock = CUFC_CPU_MAX_THREADS,
    .maxThreadsPerMultiProcessor = 2048,
    .maxBlocksPerMultiProcessor = 32,
    .maxThreadsDim = {CUFC_CPU_MAX_THREADS, CUFC_CPU_MAX_THREADS, 64},
    .maxGridSize = {2147483647, 65535, 65535},
    .maxTexture1D = 131072,
    .maxTexture2D = {131072, 65536},
    .maxTexture3D = {16384, 16384, 16384},
    .memoryBusWidth = 128,
    .l2CacheSize = 8 << 20,
    .asyncEngineCount = 2,
    .concurrentKernels = 1,
    .canMapHostMemory = 1,
    .unifiedAddressing = 1,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .hostNativeAtomicSupported = 1,
    .hostRegisterSupported = 1,
    .canUseHostPointerForRegisteredMem = 1,
    .memoryPoolsSupported = 1,
    .streamPrioritiesSupported = 1,
    .globalL1CacheSupported = 1,
    .localL1CacheSupported = 1,
    .computePreemptionSupported = 1,
    .cooperativeLaunch = 1,
    .clusterLaunch = 1,
};

static int device_count;
static Settings all_settings[CUFC_CPU_MAX_DEVICES];
static _Thread_local int current_device;

static long number_from_environment(const char *name, long fallback, long maximum)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > maximum)
        cufc_cpu_stop("%s is '%s', but must be a number from 1 to %ld", name, text, maximum);
    return number;
}

static void read_environment(void)
{
    long megabytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    card.totalGlobalMem = (size_t)number_from_environment("CUFC_CPU_MEMORY", megabytes, 1L << 30)
                          << 20;
    device_count = (int)number_from_environment("CUFC_CPU_DEVICES", 1, CUFC_CPU_MAX_DEVICES);
    for (int device = 0; device < device_count; device++)
        all_settings[device] = default_settings;
}

static void start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

static Settings *settings(void)
{
    start();
    return &all_settings[current_device];
}

const struct cudaDeviceProp *cufc_cpu_card(void)
{
    start();
    return &card;
}

int cufc_cpu_current_device(void)
{
    return current_device;
}

bool cufc_cpu_is_device(int device)
{
    start();
    return device >= 0 && device < device_count;
}

// Answers a question that needs no working device.
static cudaError_t answer(int *place, int value)
{
    if (!place)
        return cufc_cpu_report(cudaErrorInvalidValue);
    *place = value;
    return cudaSuccess;
}

static cudaError_t check_device(int device)
{
    return cufc_cpu_report(cufc_cpu_is_device(device) ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    start();
    return answer(count, device_count);
}

cudaError_t cudaGetDevice(int *device)
{
    return answer(device, current_device);
}

cudaError_t cudaSetDevice(int device)
{
    TRY(check_device(device));
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    return answer(wanted ? device : NULL, 0);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    TRY(check_device(device));
    if (!properties)
        return cufc_cpu_report(cudaErrorInvalidValue);
    *properties = card;
    properties->pciBusID = device + 1;
    snprintf(properties->uuid.bytes, sizeof properties->uuid.bytes, "cufc %d", (char)device);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    struct cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, device));
#define CONSTANT(name, number, constant) [cudaDevAttr##name] = {true, (int)(constant)},
#define MEMBER(name, number, member) CONSTANT(name, number, properties.member)
    const struct {
        bool known;
        int value;
    } answers[] = {CUFC_CPU_ATTRIBUTES(MEMBER, CONSTANT)};
    if (attribute >= sizeof answers / sizeof *answers || !answers[attribute].known)
        return cufc_cpu_report(cudaErrorInvalidValue);
    return answer(value, answers[attribute].value);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device)
{
    struct cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, device));
    REQUIRE(text && length > 0, cudaErrorInvalidValue);
    snprintf(text, (size_t)length, "0000:%02X:00.0", properties.pciBusID);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    REQUIRE(flags, cudaErrorInvalidValue);
    *flags = settings()->flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    REQUIRE(flags <= cudaDeviceMask, cudaErrorInvalidValue);
    settings()->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    REQUIRE(value && (unsigned)limit < LIMITS, cudaErrorInvalidValue);
    *value = settings()->limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    REQUIRE((unsigned)limit < LIMITS, cudaErrorInvalidValue);
    settings()->limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config)
{
    REQUIRE(config, cudaErrorInvalidValue);
    *config = settings()->cache_config;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config)
{
    REQUIRE(config <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
    settings()->cache_config = config;
    return cudaSuccess;
}

// As on all recent cards, banks have four bytes whatever the program asks for.
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config)
{
    REQUIRE(config, cudaErrorInvalidValue);
    *config = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    REQUIRE(config <= cudaSharedMemBankSizeEightByte, cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    TRY(cufc_cpu_forbid_any_capture());
    cufc_cpu_note_device_wait();
    return cufc_cpu_status();
}

cudaError_t cudaDeviceReset(void)
{
    cufc_cpu_note_device_wait();
    cufc_cpu_free_all(current_device);
    cufc_cpu_destroy_streams(current_device);
    *settings() = default_settings;
    cufc_cpu_set_sticky_error(cudaSuccess);
    cudaGetLastError();
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *possible, int device, int peer)
{
    TRY(check_device(device));
    TRY(check_device(peer));
    return answer(possible, device != peer);
}

static cudaError_t set_peer_access(int peer, bool enabled, cudaError_t if_unchanged)
{
    REQUIRE(cufc_cpu_is_device(peer), cudaErrorInvalidDevice);
    REQUIRE(peer != current_device, cudaErrorPeerAccessUnsupported);
    REQUIRE(settings()->peers[peer] != enabled, if_unchanged);
    settings()->peers[peer] = enabled;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    REQUIRE(flags == 0, cudaErrorInvalidValue);
    return set_peer_access(peer, true, cudaErrorPeerAccessAlreadyEnabled);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return set_peer_access(peer, false, cudaErrorPeerAccessNotEnabled);
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device,
                                      int peer)
{
    REQUIRE(cufc_cpu_is_device(device) && cufc_cpu_is_device(peer) && device != peer,
            cudaErrorInvalidDevice);
    return answer(value, attribute == cudaDevP2PAttrAccessSupported ||
                             attribute == cudaDevP2PAttrNativeAtomicSupported);
}

// Without a profiler attached, CUDA's do nothing either.
cudaError_t cudaProfilerStart(void)
{
    return cufc_cpu_status();
}

cudaError_t cudaProfilerStop(void)
{
    return cufc_cpu_status();
}
