// The types and constants of the CUDA runtime that the CPU back end implements. Names and numeric
// values are CUDA 13's; structures have only the members that mean something here.
#ifndef CUFC_CPU_DRIVER_TYPES_H
#define CUFC_CPU_DRIVER_TYPES_H

#include "vector_types.h"

#include <stddef.h>

// clang-format off
#define CUFC_CPU_ERRORS(X) \
    X(cudaSuccess, 0, "no error") \
    X(cudaErrorInvalidValue, 1, "invalid argument") \
    X(cudaErrorMemoryAllocation, 2, "out of memory") \
    X(cudaErrorInitializationError, 3, "initialization error") \
    X(cudaErrorCudartUnloading, 4, "driver shutting down") \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument") \
    X(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
    X(cudaErrorInvalidHostPointer, 16, "invalid host pointer") \
    X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer") \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
    X(cudaErrorStubLibrary, 34, "CUDA driver is a stub library") \
    X(cudaErrorInsufficientDriver, 35, "the driver is older than the runtime") \
    X(cudaErrorDevicesUnavailable, 46, "the devices are busy or unavailable") \
    X(cudaErrorMissingConfiguration, 52, "the launch has no configuration") \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
    X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected") \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
    X(cudaErrorInvalidKernelImage, 200, "device kernel image is invalid") \
    X(cudaErrorDeviceUninitialized, 201, "invalid device context") \
    X(cudaErrorNoKernelImageForDevice, 209, "no kernel image suits the device") \
    X(cudaErrorECCUncorrectable, 214, "uncorrectable ECC error encountered") \
    X(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture") \
    X(cudaErrorDeviceAlreadyInUse, 216, "another thread is using the device") \
    X(cudaErrorPeerAccessUnsupported, 217, "these devices cannot be peers") \
    X(cudaErrorInvalidPtx, 218, "PTX compilation failed") \
    X(cudaErrorUnsupportedPtxVersion, 222, "the PTX is newer than the driver") \
    X(cudaErrorOperatingSystem, 304, "an operating system call failed") \
    X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
    X(cudaErrorIllegalState, 401, "the operation is not possible in this state") \
    X(cudaErrorSymbolNotFound, 500, "named symbol not found") \
    X(cudaErrorNotReady, 600, "device not ready") \
    X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
    X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    X(cudaErrorLaunchTimeout, 702, "the launch timed out") \
    X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
    X(cudaErrorPeerAccessNotEnabled, 705, "peer access has not been enabled") \
    X(cudaErrorSetOnActiveProcess, 708, "the device is already active in this process") \
    X(cudaErrorContextIsDestroyed, 709, "context is destroyed") \
    X(cudaErrorAssert, 710, "device-side assert triggered") \
    X(cudaErrorTooManyPeers, 711, "too many peers") \
    X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered") \
    X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered") \
    X(cudaErrorHardwareStackError, 714, "hardware stack error") \
    X(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered") \
    X(cudaErrorMisalignedAddress, 716, "misaligned address") \
    X(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
    X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
    X(cudaErrorNotPermitted, 800, "operation not permitted") \
    X(cudaErrorNotSupported, 801, "operation not supported") \
    X(cudaErrorSystemDriverMismatch, 803, "the display and CUDA drivers do not match") \
    X(cudaErrorInvalidClusterSize, 912, "the cluster size is invalid") \
    X(cudaErrorStreamCaptureUnsupported, 900, "the operation is not allowed during a capture") \
    X(cudaErrorStreamCaptureInvalidated, 901, "an earlier error spoilt the capture") \
    X(cudaErrorStreamCaptureUnmatched, 903, "the capture did not begin on this stream") \
    X(cudaErrorStreamCaptureImplicit, 906, "the default stream would wait for a captured one") \
    X(cudaErrorUnknown, 999, "unknown error")

// Each attribute, its number, and the member of cudaDeviceProp or the constant that answers it.
#define CUFC_CPU_ATTRIBUTES(MEMBER, CONSTANT) \
    MEMBER(MaxThreadsPerBlock, 1, maxThreadsPerBlock) \
    MEMBER(MaxBlockDimX, 2, maxThreadsDim[0]) \
    MEMBER(MaxBlockDimY, 3, maxThreadsDim[1]) \
    MEMBER(MaxBlockDimZ, 4, maxThreadsDim[2]) \
    MEMBER(MaxGridDimX, 5, maxGridSize[0]) \
    MEMBER(MaxGridDimY, 6, maxGridSize[1]) \
    MEMBER(MaxGridDimZ, 7, maxGridSize[2]) \
    MEMBER(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock) \
    MEMBER(TotalConstantMemory, 9, totalConstMem) \
    MEMBER(WarpSize, 10, warpSize) \
    MEMBER(MaxPitch, 11, memPitch) \
    MEMBER(MaxRegistersPerBlock, 12, regsPerBlock) \
    CONSTANT(ClockRate, 13, 1000000) \
    MEMBER(TextureAlignment, 14, textureAlignment) \
    CONSTANT(GpuOverlap, 15, 1) \
    MEMBER(MultiProcessorCount, 16, multiProcessorCount) \
    CONSTANT(KernelExecTimeout, 17, 0) \
    MEMBER(Integrated, 18, integrated) \
    MEMBER(CanMapHostMemory, 19, canMapHostMemory) \
    CONSTANT(ComputeMode, 20, 0) \
    MEMBER(MaxTexture1DWidth, 21, maxTexture1D) \
    MEMBER(MaxTexture2DWidth, 22, maxTexture2D[0]) \
    MEMBER(MaxTexture2DHeight, 23, maxTexture2D[1]) \
    MEMBER(MaxTexture3DWidth, 24, maxTexture3D[0]) \
    MEMBER(MaxTexture3DHeight, 25, maxTexture3D[1]) \
    MEMBER(MaxTexture3DDepth, 26, maxTexture3D[2]) \
    MEMBER(SurfaceAlignment, 30, surfaceAlignment) \
    MEMBER(ConcurrentKernels, 31, concurrentKernels) \
    MEMBER(EccEnabled, 32, ECCEnabled) \
    MEMBER(PciBusId, 33, pciBusID) \
    MEMBER(PciDeviceId, 34, pciDeviceID) \
    MEMBER(TccDriver, 35, tccDriver) \
    CONSTANT(MemoryClockRate, 36, 1600000) \
    MEMBER(GlobalMemoryBusWidth, 37, memoryBusWidth) \
    MEMBER(L2CacheSize, 38, l2CacheSize) \
    MEMBER(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor) \
    MEMBER(AsyncEngineCount, 40, asyncEngineCount) \
    MEMBER(UnifiedAddressing, 41, unifiedAddressing) \
    MEMBER(PciDomainId, 50, pciDomainID) \
    MEMBER(TexturePitchAlignment, 51, texturePitchAlignment) \
    CONSTANT(MaxTexture1DLinearWidth, 69, 1 << 28) \
    MEMBER(ComputeCapabilityMajor, 75, major) \
    MEMBER(ComputeCapabilityMinor, 76, minor) \
    MEMBER(StreamPrioritiesSupported, 78, streamPrioritiesSupported) \
    MEMBER(GlobalL1CacheSupported, 79, globalL1CacheSupported) \
    MEMBER(LocalL1CacheSupported, 80, localL1CacheSupported) \
    MEMBER(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
    MEMBER(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor) \
    MEMBER(ManagedMemory, 83, managedMemory) \
    MEMBER(IsMultiGpuBoard, 84, isMultiGpuBoard) \
    MEMBER(MultiGpuBoardGroupID, 85, multiGpuBoardGroupID) \
    MEMBER(HostNativeAtomicSupported, 86, hostNativeAtomicSupported) \
    CONSTANT(SingleToDoublePrecisionPerfRatio, 87, 2) \
    MEMBER(PageableMemoryAccess, 88, pageableMemoryAccess) \
    MEMBER(ConcurrentManagedAccess, 89, concurrentManagedAccess) \
    MEMBER(ComputePreemptionSupported, 90, computePreemptionSupported) \
    MEMBER(CanUseHostPointerForRegisteredMem, 91, canUseHostPointerForRegisteredMem) \
    MEMBER(CooperativeLaunch, 95, cooperativeLaunch) \
    MEMBER(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin) \
    MEMBER(HostRegisterSupported, 99, hostRegisterSupported) \
    MEMBER(PageableMemoryAccessUsesHostPageTables, 100, pageableMemoryAccessUsesHostPageTables) \
    MEMBER(DirectManagedMemAccessFromHost, 101, directManagedMemAccessFromHost) \
    MEMBER(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor) \
    MEMBER(MaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize) \
    MEMBER(MaxAccessPolicyWindowSize, 109, accessPolicyMaxWindowSize) \
    MEMBER(ReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock) \
    MEMBER(MemoryPoolsSupported, 115, memoryPoolsSupported) \
    MEMBER(ClusterLaunch, 120, clusterLaunch)
// clang-format on

#define CUFC_CPU_ERROR(name, number, text) name = (number),
typedef enum cudaError { CUFC_CPU_ERRORS(CUFC_CPU_ERROR) } cudaError_t;
#undef CUFC_CPU_ERROR

#define CUFC_CPU_ATTRIBUTE(name, number, answer) cudaDevAttr##name = (number),
enum cudaDeviceAttr { CUFC_CPU_ATTRIBUTES(CUFC_CPU_ATTRIBUTE, CUFC_CPU_ATTRIBUTE) };
#undef CUFC_CPU_ATTRIBUTE

// Devices

#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaDeviceMask 255
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

typedef struct CUuuid_st {
    char bytes[16];
} cudaUUID_t;

struct cudaDeviceProp {
    char name[256];
    cudaUUID_t uuid;
    size_t totalGlobalMem, totalConstMem, memPitch;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
    size_t reservedSharedMemPerBlock;
    size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
    int major, minor, multiProcessorCount, warpSize;
    int regsPerBlock, regsPerMultiprocessor;
    int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
    int maxThreadsDim[3], maxGridSize[3];
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3];
    int memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
    int pciBusID, pciDeviceID, pciDomainID, isMultiGpuBoard, multiGpuBoardGroupID;
    int integrated, ECCEnabled, tccDriver, asyncEngineCount, concurrentKernels;
    int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess;
    int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
    int directManagedMemAccessFromHost, hostNativeAtomicSupported;
    int hostRegisterSupported, canUseHostPointerForRegisteredMem, memoryPoolsSupported;
    int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
    int computePreemptionSupported, cooperativeLaunch, clusterLaunch;
};

enum cudaComputeMode {
    cudaComputeModeDefault,
    cudaComputeModeExclusive,
    cudaComputeModeProhibited,
    cudaComputeModeExclusiveProcess
};

enum cudaLimit {
    cudaLimitStackSize,
    cudaLimitPrintfFifoSize,
    cudaLimitMallocHeapSize,
    cudaLimitDevRuntimeSyncDepth,
    cudaLimitDevRuntimePendingLaunchCount,
    cudaLimitMaxL2FetchGranularity,
    cudaLimitPersistingL2CacheSize
};

enum cudaDeviceP2PAttr {
    cudaDevP2PAttrPerformanceRank = 1,
    cudaDevP2PAttrAccessSupported,
    cudaDevP2PAttrNativeAtomicSupported,
    cudaDevP2PAttrCudaArrayAccessSupported
};

enum cudaFuncCache {
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferEqual
};

enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte
};

// Streams and events

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventInterprocess 4

typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUuserObject_st *cudaUserObject_t;
typedef struct cudaGraphEdgeData_st cudaGraphEdgeData;

enum { cudaUserObjectNoDestructorSync = 1, cudaGraphUserObjectMove = 1 };

struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};

enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed
};

enum cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone,
    cudaStreamCaptureStatusActive,
    cudaStreamCaptureStatusInvalidated
};

// Memory

#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterIoMemory 4
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};

enum cudaMemoryType {
    cudaMemoryTypeUnregistered,
    cudaMemoryTypeHost,
    cudaMemoryTypeDevice,
    cudaMemoryTypeManaged
};

struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1,
    cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation,
    cudaMemAdviseSetAccessedBy,
    cudaMemAdviseUnsetAccessedBy
};

enum cudaMemLocationType {
    cudaMemLocationTypeInvalid,
    cudaMemLocationTypeDevice,
    cudaMemLocationTypeHost,
    cudaMemLocationTypeHostNuma,
    cudaMemLocationTypeHostNumaCurrent
};

struct cudaMemLocation {
    enum cudaMemLocationType type;
    int id;
};

typedef struct cudaArray *cudaArray_t;

struct cudaPos {
    size_t x, y, z;
};

struct cudaExtent {
    size_t width, height, depth;
};

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    struct cudaPos srcPos;
    struct cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    struct cudaPos dstPos;
    struct cudaPitchedPtr dstPtr;
    struct cudaExtent extent;
    enum cudaMemcpyKind kind;
};

typedef enum cudaDataType_t { CUDA_R_32F, CUDA_R_64F, CUDA_C_32F = 4, CUDA_C_64F } cudaDataType;

// Kernels

#define cudaOccupancyDefault 0
#define cudaOccupancyDisableCachingOverride 1

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
    int clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight, requiredClusterDepth;
    int clusterSchedulingPolicyPreference, nonPortableClusterSizeAllowed;
};

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout,
    cudaFuncAttributeClusterDimMustBeSet,
    cudaFuncAttributeRequiredClusterWidth,
    cudaFuncAttributeRequiredClusterHeight,
    cudaFuncAttributeRequiredClusterDepth,
    cudaFuncAttributeNonPortableClusterSizeAllowed,
    cudaFuncAttributeClusterSchedulingPolicyPreference
};

enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1 = 0,
    cudaSharedmemCarveoutMaxShared = 100
};

typedef enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore = 0,
    cudaLaunchAttributeCooperative = 2,
    cudaLaunchAttributeClusterDimension = 4,
    cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8
} cudaLaunchAttributeID;

typedef union cudaLaunchAttributeValue {
    char pad[64];
    int cooperative;
    uint3 clusterDim;
    int programmaticStreamSerializationAllowed;
    int priority;
} cudaLaunchAttributeValue;

typedef struct cudaLaunchAttribute_st {
    cudaLaunchAttributeID id;
    cudaLaunchAttributeValue val;
} cudaLaunchAttribute;

typedef struct cudaLaunchConfig_st {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
} cudaLaunchConfig_t;

#endif
