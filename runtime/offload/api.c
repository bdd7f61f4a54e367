// The routines of the openacc module that deal with devices and device addresses.
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/actions.h"
#include "offload/region.h"

#include <string.h>

static bool is_gpu(int type)
{
    return type != CUFC_ACC_DEVICE_NONE && type != CUFC_ACC_DEVICE_HOST;
}

int cufc_acc_get_num_devices_(int type)
{
    int count = 0;
    if (!is_gpu(type))
        return type == CUFC_ACC_DEVICE_HOST;
    if (cudaGetDeviceCount(&count) == cudaSuccess)
        return count;
    cudaGetLastError();
    return 0;
}

void cufc_acc_set_device_type_(int type)
{
    if (!is_gpu(type))
        cufc_stop(NULL, "OpenACC regions cannot be moved to the host at run time; build without "
                        "-acc, or with --backend=cpu");
}

void cufc_acc_set_device_num_(int number, int type)
{
    if (type != CUFC_ACC_DEVICE_NONE)
        cufc_acc_set_device_type_(type);
    // Programs that pass their MPI rank rely on the number wrapping round.
    const int count = cufc_acc_get_num_devices_(CUFC_ACC_DEVICE_NVIDIA);
    cufc_check(cudaSetDevice(number > 0 && count ? number % count : 0), NULL, "acc_set_device_num");
}

void cufc_acc_choose_device_(const cufc_descriptor *number)
{
    cufc_acc_set_device_num_((int)cufc_integer(number), CUFC_ACC_DEVICE_NVIDIA);
}

int cufc_acc_get_device_num_(int type)
{
    return is_gpu(type) ? cufc_current_device(NULL) : 0;
}

void cufc_acc_init_(int type)
{
    if (is_gpu(type))
        cufc_check(cudaFree(NULL), NULL, "acc_init");
}

// The context stays, since CUDA Fortran shares it.
void cufc_acc_shutdown_(int type)
{
    if (is_gpu(type))
        cufc_check(cudaDeviceSynchronize(), NULL, "acc_shutdown");
}

void cufc_acc_clear_freelists_(void)
{
    cufc_flush_cache();
}

int64_t cufc_acc_memory_(int is_free)
{
    size_t free_bytes, total_bytes;
    cufc_check(cudaMemGetInfo(&free_bytes, &total_bytes), NULL, "acc_get_property");
    return (int64_t)(is_free ? free_bytes : total_bytes);
}

void cufc_acc_device_name_(int number, char *name, size_t length)
{
    struct cudaDeviceProp properties;
    cufc_check(cudaGetDeviceProperties(&properties, number), NULL, "acc_get_property_string");
    memset(name, ' ', length);
    memcpy(name, properties.name, strnlen(properties.name, length));
}

// `bytes`, if present, overrides the size of the data.
static cufc_acc_range range_of(const cufc_descriptor *data, const cufc_descriptor *bytes)
{
    cufc_section section = cufc_section_of(data);
    cufc_acc_range range = cufc_acc_range_of(&section);
    range.bytes = (size_t)cufc_integer_or(bytes, (int64_t)range.bytes);
    return range;
}

void *cufc_acc_start_(const cufc_descriptor *data)
{
    return range_of(data, NULL).start;
}

int64_t cufc_acc_count_(const cufc_descriptor *count)
{
    return cufc_integer(count);
}

int cufc_acc_is_present_(const cufc_descriptor *data, const cufc_descriptor *bytes)
{
    if (!cufc_present(data))
        return false;
    cufc_acc_range range = range_of(data, bytes);
    range.bytes += !range.bytes;
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find(range);
    bool is_present = entry ? cufc_acc_covers(entry, range) : cufc_acc_reachable(range.start);
    cufc_acc_unlock();
    return is_present;
}

void *cufc_acc_deviceptr_(const cufc_descriptor *data)
{
    char *host = cufc_section_of(data).base, *device = NULL;
    cufc_acc_lock();
    cufc_acc_entry *entry = cufc_acc_find((cufc_acc_range){host, 1});
    if (entry) {
        cufc_acc_expose(entry);
        device = cufc_acc_on_device(entry, host);
    } else if (host && cufc_acc_reachable(host)) {
        device = host;
    }
    cufc_acc_unlock();
    return device;
}

void *cufc_acc_hostptr_(const cufc_descriptor *pointer)
{
    const char *device = cufc_address(pointer);
    cufc_acc_lock();
    const cufc_acc_entry *entry = cufc_acc_find_device(device);
    char *host = entry ? entry->host.start + (device - entry->device) : NULL;
    cufc_acc_unlock();
    return host;
}

void *cufc_acc_malloc_(const cufc_descriptor *bytes)
{
    void *address = NULL;
    cudaError_t status = cufc_try_allocate(CUFC_DEVICE, (size_t)cufc_integer(bytes), &address);
    return status == cudaSuccess ? address : NULL;
}

void cufc_acc_free_(const cufc_descriptor *pointer)
{
    if (cufc_address(pointer) && !cufc_release(cufc_address(pointer)))
        cufc_stop(NULL, "acc_free was given an address that acc_malloc did not return");
}

// The argument is a device variable, or a pointer to device memory.
static void *device_address(const cufc_descriptor *device)
{
    return cufc_acc_reachable(device->base) ? device->base : cufc_address(device);
}

void cufc_acc_memcpy_to_device_(const cufc_descriptor *to, const cufc_descriptor *from,
                                const cufc_descriptor *bytes)
{
    cufc_check(
        cudaMemcpy(device_address(to), from->base, (size_t)cufc_integer(bytes), cudaMemcpyDefault),
        NULL, "acc_memcpy_to_device");
}

void cufc_acc_memcpy_from_device_(const cufc_descriptor *to, const cufc_descriptor *from,
                                  const cufc_descriptor *bytes)
{
    cufc_check(
        cudaMemcpy(to->base, device_address(from), (size_t)cufc_integer(bytes), cudaMemcpyDefault),
        NULL, "acc_memcpy_from_device");
}

void cufc_acc_memcpy_device_(const cufc_descriptor *to, const cufc_descriptor *from,
                             const cufc_descriptor *bytes)
{
    cufc_check(cudaMemcpy(device_address(to), device_address(from), (size_t)cufc_integer(bytes),
                          cudaMemcpyDefault),
               NULL, "acc_memcpy_device");
}

void cufc_acc_map_data_(const cufc_descriptor *data, const cufc_descriptor *device,
                        const cufc_descriptor *bytes)
{
    cufc_acc_range range = range_of(data, bytes);
    cufc_acc_lock();
    if (cufc_acc_find(range))
        cufc_stop(NULL, "acc_map_data was given data that is already present on the device");
    if (range.bytes)
        cufc_acc_insert(NULL, range, device_address(device));
    cufc_acc_unlock();
}

void cufc_acc_unmap_data_(const cufc_descriptor *data)
{
    cufc_acc_lock();
    cufc_acc_entry *entry = cufc_acc_find((cufc_acc_range){range_of(data, NULL).start, 1});
    if (!entry || !entry->is_foreign || entry->structured)
        cufc_stop(NULL, "acc_unmap_data needs data from acc_map_data that no region is using");
    cufc_acc_remove(entry);
    cufc_acc_unlock();
}
