// The choice of a device, and the OpenACC routines that make it or ask about it.
#include "offload/devices.h"

#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/present/table.h"
#include "offload/routines/routines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    int gpu;
    bool on_host[2]; // for OpenACC and for OpenMP
} choice;

static _Atomic int first_threads_gpu;
static atomic_bool first_thread_on_host[2];
static _Thread_local choice own;
static _Thread_local bool has_chosen;

bool cufc_acc_openmp_is_disabled;

int cufc_acc_gpu_count(void)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess)
        return count;
    cudaGetLastError();
    return 0;
}

int cufc_acc_switch_to(int gpu)
{
    const int previous = cufc_current_device(NULL);
    if (previous != gpu)
        cufc_check(cudaSetDevice(gpu), NULL, "choosing the device");
    return previous;
}

// A thread that has called cudaSetDevice itself has made a choice too.
static void follow_first_thread(void)
{
    if (has_chosen)
        return;
    const int wanted = first_threads_gpu;
    if (own.gpu != wanted && cufc_current_device(NULL) == own.gpu)
        cufc_acc_switch_to(wanted);
    own = (choice){wanted, {first_thread_on_host[0], first_thread_on_host[1]}};
}

void cufc_acc_choose(int gpu, bool is_openmp)
{
    follow_first_thread();
    has_chosen = true;
    own.on_host[is_openmp] = gpu < 0;
    if (gpu >= 0)
        cufc_acc_switch_to(own.gpu = gpu);
    if (gettid() == getpid()) {
        first_threads_gpu = own.gpu;
        first_thread_on_host[is_openmp] = gpu < 0;
    }
}

// OpenACC's numbers wrap round, which programs that pass their MPI rank rely on. OpenMP's host has
// the number after the last device's, and -1.
int cufc_acc_gpu_for(const char *site, int number, bool is_openmp)
{
    follow_first_thread();
    if (number == CUFC_ACC_DEFAULT_DEVICE)
        return own.on_host[is_openmp] ? -1 : cufc_current_device(site);
    const int count = is_openmp && cufc_acc_openmp_is_disabled ? 0 : cufc_acc_gpu_count();
    if (!is_openmp)
        return number > 0 && count ? number % count : 0;
    if (number < -1 || number > count)
        cufc_stop(site,
                  "there is no device %d: the devices are 0 to %d, of which the last is the host",
                  number, count);
    return number == count ? -1 : number;
}

int cufc_acc_default_gpu(void)
{
    return cufc_acc_gpu_for(NULL, CUFC_ACC_DEFAULT_DEVICE, false);
}

// ---- OpenACC's routines ----

static bool is_gpu(int type)
{
    follow_first_thread();
    return type == CUFC_ACC_DEVICE_CURRENT
               ? !own.on_host[0]
               : type != CUFC_ACC_DEVICE_NONE && type != CUFC_ACC_DEVICE_HOST;
}

ROUTINE(int, get_num_devices, int type)
{
    return is_gpu(type) ? cufc_acc_gpu_count() : type != CUFC_ACC_DEVICE_NONE;
}

ROUTINE(void, set_device_type, int type)
{
    if (type != CUFC_ACC_DEVICE_NONE)
        cufc_acc_choose(is_gpu(type) ? cufc_current_device(NULL) : -1, false);
}

ROUTINE(int, get_device_type, void)
{
    return !is_gpu(CUFC_ACC_DEVICE_CURRENT) ? CUFC_ACC_DEVICE_HOST
           : cufc_acc_gpu_count()           ? CUFC_ACC_DEVICE_NVIDIA
                                            : CUFC_ACC_DEVICE_NONE;
}

SYNONYM(set_device, set_device_type);
SYNONYM(get_device, get_device_type);

// A negative number goes back to the default.
ROUTINE(void, set_device_num, int number, int type)
{
    const char *preset = number < 0 ? getenv("ACC_DEVICE_NUM") : NULL;
    number = number >= 0 ? number : preset ? (int)strtol(preset, NULL, 10) : 0;
    const bool on_host = type != CUFC_ACC_DEVICE_NONE && !is_gpu(type);
    cufc_acc_choose(on_host ? -1 : cufc_acc_gpu_for(NULL, number, false), false);
}

ROUTINE(int, get_device_num, int type)
{
    return is_gpu(type) ? cufc_current_device(NULL) : 0;
}

// This cannot wait for the first directive, since CUDA Fortran may allocate before it.
__attribute__((constructor)) static void read_environment(void)
{
    const char *type = getenv("ACC_DEVICE_TYPE"), *number = getenv("ACC_DEVICE_NUM");
    if (number && *number) {
        if (number[strspn(number, "0123456789 ")])
            cufc_stop(NULL, "ACC_DEVICE_NUM is '%s', which is no device's number", number);
        if (strtol(number, NULL, 10) > 0)
            OWN(set_device_num)(-1, CUFC_ACC_DEVICE_NVIDIA);
    }
    if (!type || !*type)
        return;
    if (!strcasecmp(type, "host") || !strcasecmp(type, "multicore"))
        cufc_acc_choose(-1, false);
    else if (strcasecmp(type, "nvidia") != 0 && strcasecmp(type, "tesla") != 0 &&
             strcasecmp(type, "not_host") != 0 && strcasecmp(type, "default") != 0)
        cufc_stop(NULL, "ACC_DEVICE_TYPE is '%s'; the types are 'nvidia' and 'host'", type);
}

ROUTINE(void, init_device, int number, int type)
{
    if (!is_gpu(type))
        return;
    const int previous = cufc_acc_switch_to(cufc_acc_gpu_for(NULL, number, false));
    cufc_check(cudaFree(NULL), NULL, "acc_init");
    cufc_acc_switch_to(previous);
}

ROUTINE(void, init, int type)
{
    if (is_gpu(type))
        OWN(init_device)(cufc_current_device(NULL), type);
}

// The context stays, since CUDA Fortran shares it.
ROUTINE(void, shutdown_device, int number, int type)
{
    if (!is_gpu(type))
        return;
    const int previous = cufc_acc_switch_to(cufc_acc_gpu_for(NULL, number, false));
    cufc_check(cudaDeviceSynchronize(), NULL, "acc_shutdown");
    cufc_acc_empty_table();
    cufc_flush_cache();
    cufc_acc_switch_to(previous);
}

ROUTINE(void, shutdown, int type)
{
    for (int gpu = 0, count = is_gpu(type) ? cufc_acc_gpu_count() : 0; gpu < count; gpu++)
        if (gpu == cufc_current_device(NULL) || cufc_acc_has_entries(gpu))
            OWN(shutdown_device)(gpu, type);
}

static int gpu_asked_about(int number, int type)
{
    if (!is_gpu(type))
        return -1;
    if (type == CUFC_ACC_DEVICE_CURRENT)
        return cufc_current_device(NULL);
    return number >= 0 && number < cufc_acc_gpu_count() ? number : -1;
}

ROUTINE(size_t, get_property, int number, int type, int property)
{
    const int gpu = gpu_asked_about(number, type);
    if (gpu < 0 ||
        (property != CUFC_ACC_PROPERTY_MEMORY && property != CUFC_ACC_PROPERTY_FREE_MEMORY))
        return 0;
    size_t free_bytes = 0, total_bytes = 0;
    const int previous = cufc_acc_switch_to(gpu);
    cufc_flush_cache();
    cufc_announce(CUFC_MEMORY_IS_MEASURED);
    cufc_check(cudaMemGetInfo(&free_bytes, &total_bytes), NULL, "acc_get_property");
    cufc_acc_switch_to(previous);
    return property == CUFC_ACC_PROPERTY_MEMORY ? total_bytes : free_bytes;
}

// The result lasts until the thread's next call.
ROUTINE(const char *, get_property_string, int number, int type, int property)
{
    static _Thread_local char name[256], driver[32];
    const int gpu = gpu_asked_about(number, type);
    if (gpu >= 0 && property == CUFC_ACC_PROPERTY_NAME) {
        struct cudaDeviceProp properties;
        cufc_check(cudaGetDeviceProperties(&properties, gpu), NULL, "acc_get_property_string");
        snprintf(name, sizeof name, "%s", properties.name);
        return name;
    }
    if (gpu >= 0 && property == CUFC_ACC_PROPERTY_DRIVER) {
        int version = 0;
        cufc_check(cudaDriverGetVersion(&version), NULL, "acc_get_property_string");
        snprintf(driver, sizeof driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
        return driver;
    }
    return gpu >= 0 && property == CUFC_ACC_PROPERTY_VENDOR ? "NVIDIA" : NULL;
}

// Device code has its own.
ROUTINE(int, on_device, int type)
{
    return type == CUFC_ACC_DEVICE_HOST;
}

ROUTINE(size_t, get_memory, void)
{
    return OWN(get_property)(0, CUFC_ACC_DEVICE_CURRENT, CUFC_ACC_PROPERTY_MEMORY);
}

ROUTINE(size_t, get_free_memory, void)
{
    return OWN(get_property)(0, CUFC_ACC_DEVICE_CURRENT, CUFC_ACC_PROPERTY_FREE_MEMORY);
}

ROUTINE(void, clear_freelists, void)
{
    cufc_flush_cache();
}
