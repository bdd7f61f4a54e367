// cudafor: devices, their properties and their peers.
#include "core/events.h"
#include "core/streams.h"
#include "cudafor/api.h"
#include "memory/statics.h"

#include <cuda_profiler_api.h>
#include <string.h>

// The shared-memory bank size is deprecated in C, but Fortran programs still set it.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// type(cudaDeviceProp)
typedef struct {
    char name[256], uuid[16];
#define SIZE(name) size_t name;
#define NUMBER(name) int name;
#define LIST(name, count) int name[count];
#define ATTRIBUTE(name, attribute) int name;
#include "cudafor/cudafor_properties.inc"
    int cooperativeMultiDeviceLaunch;
} properties;

static void set_text(char *text, size_t length, const char *terminated)
{
    memset(text, ' ', length);
    memcpy(text, terminated, strnlen(terminated, length));
}

int cudagetdeviceproperties_(properties *result, cufc_any device)
{
    struct cudaDeviceProp found;
    cudaError_t status = cudaGetDeviceProperties(&found, cufc_int(device));
    if (status != cudaSuccess)
        return cufc_status(status);
    *result = (properties){0};
    set_text(result->name, sizeof result->name, found.name);
    memcpy(result->uuid, &found.uuid, sizeof result->uuid);
#define SIZE(name) result->name = found.name;
#define NUMBER(name) result->name = found.name;
#define LIST(name, count) memcpy(result->name, found.name, sizeof result->name);
#define ATTRIBUTE(name, attribute)                                                                 \
    cudaDeviceGetAttribute(&result->name, attribute, cufc_int(device));
#include "cudafor/cudafor_properties.inc"
    return cudaSuccess;
}

int cudachoosedevice_(cufc_any result, const properties *given)
{
    struct cudaDeviceProp wanted = {0};
#define SIZE(name) wanted.name = given->name;
#define NUMBER(name) wanted.name = given->name;
#define LIST(name, count) memcpy(wanted.name, given->name, sizeof wanted.name);
#define ATTRIBUTE(name, attribute)
#include "cudafor/cudafor_properties.inc"
    int device = 0;
    cudaError_t status = cudaChooseDevice(&device, &wanted);
    return cufc_answer(status, result, device);
}

int cudadevicegetpcibusid_(char *result, cufc_any length, cufc_any device, size_t room)
{
    char text[32] = "";
    int limit = cufc_int(length) < (int)sizeof text ? cufc_int(length) : (int)sizeof text;
    cudaError_t status = cudaDeviceGetPCIBusId(text, limit, cufc_int(device));
    set_text(result, room, text);
    return cufc_status(status);
}

// Programs test the count rather than the status, so no driver means no devices.
int cudagetdevicecount_(cufc_any result)
{
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    cufc_set_integer(result, status == cudaSuccess ? count : 0);
    return cufc_status(status);
}

int cudasetdevice_(cufc_any device)
{
    cudaError_t status = cudaSetDevice(cufc_int(device));
    if (status == cudaSuccess)
        cufc_gpu_in_use = true;
    return cufc_status(status);
}

int cudadevicereset_(void)
{
    int device = 0;
    cudaError_t status = cudaGetDevice(&device);
    if (status != cudaSuccess)
        return cufc_status(status);
    cufc_status(cudaDeviceSynchronize());
    cufc_announce(CUFC_DEVICE_RESETS);
    cufc_announce(CUFC_MEMORY_IS_SHORT);
    cufc_forget_statics(device);
    cufc_forget_blocks(device);
    cufc_set_default_stream(NULL);
    cufc_set_reduction_stream(NULL);
    return cufc_status(cudaDeviceReset());
}

int cudadevicesynchronize_(void)
{
    return cufc_status(cudaDeviceSynchronize());
}

int cudagetdevice_(cufc_any result)
{
    int value = 0;
    cudaError_t status = cudaGetDevice(&value);
    return cufc_answer(status, result, value);
}

int cudagetdeviceflags_(cufc_any result)
{
    unsigned value = 0;
    cudaError_t status = cudaGetDeviceFlags(&value);
    return cufc_answer(status, result, value);
}

int cudasetdeviceflags_(cufc_any flags)
{
    return cufc_status(cudaSetDeviceFlags((unsigned)cufc_int(flags)));
}

int cudadevicegetattribute_(cufc_any result, cufc_any attribute, cufc_any device)
{
    int value = 0;
    cudaError_t status = cudaDeviceGetAttribute(&value, cufc_int(attribute), cufc_int(device));
    return cufc_answer(status, result, value);
}

int cudadevicegetlimit_(cufc_any result, cufc_any limit)
{
    size_t value = 0;
    cudaError_t status = cudaDeviceGetLimit(&value, cufc_int(limit));
    return cufc_answer(status, result, (int64_t)value);
}

int cudadevicesetlimit_(cufc_any limit, cufc_any value)
{
    return cufc_status(cudaDeviceSetLimit(cufc_int(limit), (size_t)cufc_integer(value)));
}

int cudadevicegetcacheconfig_(cufc_any result)
{
    enum cudaFuncCache value = 0;
    cudaError_t status = cudaDeviceGetCacheConfig(&value);
    return cufc_answer(status, result, value);
}

int cudadevicesetcacheconfig_(cufc_any config)
{
    return cufc_status(cudaDeviceSetCacheConfig(cufc_int(config)));
}

int cudadevicegetsharedmemconfig_(cufc_any result)
{
    enum cudaSharedMemConfig value = 0;
    cudaError_t status = cudaDeviceGetSharedMemConfig(&value);
    return cufc_answer(status, result, value);
}

int cudadevicesetsharedmemconfig_(cufc_any config)
{
    return cufc_status(cudaDeviceSetSharedMemConfig(cufc_int(config)));
}

int cudadrivergetversion_(cufc_any result)
{
    int value = 0;
    cudaError_t status = cudaDriverGetVersion(&value);
    return cufc_answer(status, result, value);
}

int cudaruntimegetversion_(cufc_any result)
{
    int value = 0;
    cudaError_t status = cudaRuntimeGetVersion(&value);
    return cufc_answer(status, result, value);
}

int cudadevicecanaccesspeer_(cufc_any result, cufc_any device, cufc_any peer)
{
    int value = 0;
    cudaError_t status = cudaDeviceCanAccessPeer(&value, cufc_int(device), cufc_int(peer));
    return cufc_answer(status, result, value);
}

int cudadeviceenablepeeraccess_(cufc_any peer, cufc_any flags)
{
    cufc_note_shared_memory();
    cufc_note_stream(cudaStreamNonBlocking); // a peer's streams do not wait for the null stream
    return cufc_status(cudaDeviceEnablePeerAccess(cufc_int(peer), (unsigned)cufc_int(flags)));
}

int cudadevicedisablepeeraccess_(cufc_any peer)
{
    return cufc_status(cudaDeviceDisablePeerAccess(cufc_int(peer)));
}

int cudadevicegetp2pattribute_(cufc_any result, cufc_any attribute, cufc_any device, cufc_any peer)
{
    int value = 0;
    cudaError_t status =
        cudaDeviceGetP2PAttribute(&value, cufc_int(attribute), cufc_int(device), cufc_int(peer));
    return cufc_answer(status, result, value);
}

int cudaprofilerstart_(void)
{
    return cufc_status(cudaProfilerStart());
}

int cudaprofilerstop_(void)
{
    return cufc_status(cudaProfilerStop());
}

CUFC_ALIAS(cudathreadsynchronize_, cudadevicesynchronize_);
CUFC_ALIAS(cudathreadexit_, cudadevicereset_);
CUFC_ALIAS(cudathreadgetlimit_, cudadevicegetlimit_);
CUFC_ALIAS(cudathreadsetlimit_, cudadevicesetlimit_);
CUFC_ALIAS(cudathreadgetcacheconfig_, cudadevicegetcacheconfig_);
CUFC_ALIAS(cudathreadsetcacheconfig_, cudadevicesetcacheconfig_);
