// OpenMP's device and memory routines. They take the place of libgomp's, which know no device, so
// this object is no part of the library: the driver links it with programs built under -mp=gpu.
#include "core/stop.h"
#include "memory/memory.h"
#include "offload/devices.h"
#include "offload/directives/region.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HOST = -1, NO_DEVICE = -2, MOST_DIMENSIONS = 15 };

int omp_get_num_devices(void)
{
    return cufc_acc_openmp_is_disabled ? 0 : cufc_acc_gpu_count();
}

int omp_get_initial_device(void)
{
    return omp_get_num_devices();
}

int omp_get_device_num(void)
{
    return omp_get_num_devices();
}

int omp_get_default_device(void)
{
    const int gpu = cufc_acc_gpu_for(NULL, CUFC_ACC_DEFAULT_DEVICE, true);
    return gpu < 0 ? omp_get_num_devices() : gpu;
}

void omp_set_default_device(int device)
{
    cufc_acc_choose(cufc_acc_gpu_for("omp_set_default_device", device, true), true);
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *offload = getenv("OMP_TARGET_OFFLOAD"), *device = getenv("OMP_DEFAULT_DEVICE");
    cufc_acc_openmp_is_disabled = offload && !strcasecmp(offload, "disabled");
    const int number = device ? (int)strtol(device, NULL, 10) : 0;
    if (cufc_acc_openmp_is_disabled)
        cufc_acc_choose(HOST, true);
    else if (number)
        cufc_acc_choose(cufc_acc_gpu_for("OMP_DEFAULT_DEVICE", number, true), true);
}

// The names that gfortran's omp_lib gives them.
#define IN_FORTRAN(name) extern __typeof__(name) name##_ __attribute__((alias(#name)))
IN_FORTRAN(omp_get_num_devices);
IN_FORTRAN(omp_get_initial_device);
IN_FORTRAN(omp_get_device_num);
IN_FORTRAN(omp_get_default_device);

void omp_set_default_device_(const int *device)
{
    omp_set_default_device(*device);
}

void omp_set_default_device_8_(const int64_t *device)
{
    omp_set_default_device((int)*device);
}

// ---- Memory ----

// These routines answer a wrong number with a failure, rather than a stop.
static int gpu_of(int device)
{
    const int count = omp_get_num_devices();
    return device < HOST || device > count ? NO_DEVICE : device == count ? HOST : device;
}

void *omp_target_alloc(size_t bytes, int device)
{
    const int gpu = gpu_of(device);
    void *address = NULL;
    if (gpu < 0 || !bytes)
        return gpu == HOST && bytes ? malloc(bytes) : NULL;
    const int previous = cufc_acc_switch_to(gpu);
    const cudaError_t status = cufc_try_allocate(CUFC_DEVICE, bytes, &address);
    cufc_acc_switch_to(previous);
    return status == cudaSuccess ? address : NULL;
}

void omp_target_free(void *address, int device)
{
    if (gpu_of(device) == HOST)
        free(address);
    else if (address && !cufc_release(address))
        cufc_stop(NULL,
                  "omp_target_free was given an address that omp_target_alloc did not return");
}

// Finds the entry at a host address, or NULL. The table stays locked until end_search().
static cufc_acc_entry *begin_search(const void *host, int gpu, int *previous)
{
    *previous = cufc_acc_switch_to(gpu);
    cufc_acc_lock();
    return cufc_acc_find((cufc_range){(char *)host, 1});
}

static void end_search(int previous)
{
    cufc_acc_unlock();
    cufc_acc_switch_to(previous);
}

int omp_target_is_present(const void *host, int device)
{
    int gpu = gpu_of(device), previous = 0;
    if (gpu < 0 || !host)
        return gpu == HOST && host;
    const bool is_present = begin_search(host, gpu, &previous) || cufc_acc_reachable(host);
    end_search(previous);
    return is_present;
}

void *omp_get_mapped_ptr(const void *host, int device)
{
    int gpu = gpu_of(device), previous = 0;
    if (gpu < 0 || !host)
        return gpu == HOST ? (void *)host : NULL;
    cufc_acc_entry *entry = begin_search(host, gpu, &previous);
    void *address = entry                      ? cufc_acc_on_device(entry, host)
                    : cufc_acc_reachable(host) ? (void *)host
                                               : NULL;
    if (entry)
        cufc_acc_expose(entry);
    end_search(previous);
    return address;
}

int omp_target_is_accessible(const void *address, size_t bytes, int device)
{
    const int gpu = gpu_of(device);
    return gpu < 0 ? gpu == HOST
                   : cufc_acc_reachable(address) &&
                         cufc_acc_reachable((const char *)address + (bytes ? bytes - 1 : 0));
}

int omp_target_associate_ptr(const void *host, const void *address, size_t bytes, size_t offset,
                             int device)
{
    int gpu = gpu_of(device), previous = 0;
    if (gpu < 0 || !host || !address || !bytes)
        return EINVAL;
    const cufc_range range = {(char *)host, bytes};
    char *copy = (char *)address + offset;
    begin_search(host, gpu, &previous);
    const cufc_acc_entry *entry = cufc_acc_find(range);
    entry = entry ? entry : cufc_acc_insert(NULL, range, copy, false);
    const bool is_associated = entry->host.start == range.start && entry->device == copy;
    end_search(previous);
    return is_associated ? 0 : EINVAL;
}

int omp_target_disassociate_ptr(const void *host, int device)
{
    int gpu = gpu_of(device), previous = 0;
    if (gpu < 0 || !host)
        return EINVAL;
    cufc_acc_entry *entry = begin_search(host, gpu, &previous);
    const bool is_associated = entry && entry->is_foreign && !entry->structured;
    if (is_associated)
        cufc_acc_remove(entry);
    end_search(previous);
    return is_associated ? 0 : EINVAL;
}

typedef struct {
    char *address;
    const size_t *offsets, *extents;
} side;

// The last two dimensions are one call.
static cudaError_t copy_box(side to, side from, size_t element, int rank, const size_t *volume)
{
    size_t to_step = element, from_step = element;
    for (int d = 1; d < rank; d++) {
        to_step *= to.extents[d];
        from_step *= from.extents[d];
    }
    to = (side){to.address + *to.offsets * to_step, to.offsets + 1, to.extents + 1};
    from = (side){from.address + *from.offsets * from_step, from.offsets + 1, from.extents + 1};
    if (rank == 1)
        return cudaMemcpy(to.address, from.address, *volume * element, cudaMemcpyDefault);
    if (rank == 2)
        return cudaMemcpy2D(to.address + *to.offsets * element, to_step,
                            from.address + *from.offsets * element, from_step, volume[1] * element,
                            volume[0], cudaMemcpyDefault);
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < *volume && !status;
         i++, to.address += to_step, from.address += from_step)
        status = copy_box(to, from, element, rank - 1, volume + 1);
    return status;
}

int omp_target_memcpy_rect(void *to, const void *from, size_t element, int rank,
                           const size_t *volume, const size_t *to_offsets,
                           const size_t *from_offsets, const size_t *to_extents,
                           const size_t *from_extents, int to_device, int from_device)
{
    if (gpu_of(to_device) == NO_DEVICE || gpu_of(from_device) == NO_DEVICE)
        return EINVAL;
    if (!to && !from)
        return MOST_DIMENSIONS;
    if (!to || !from || rank < 1 || rank > MOST_DIMENSIONS)
        return EINVAL;
    cudaError_t status =
        copy_box((side){to, to_offsets, to_extents},
                 (side){(char *)from, from_offsets, from_extents}, element, rank, volume);
    status = status ? status : cudaStreamSynchronize(NULL);
    cudaGetLastError();
    return status ? EINVAL : 0;
}

int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                      size_t from_offset, int to_device, int from_device)
{
    if (!bytes || !to || !from)
        return bytes ? EINVAL : 0;
    if (gpu_of(to_device) == HOST && gpu_of(from_device) == HOST) {
        memmove((char *)to + to_offset, (const char *)from + from_offset, bytes);
        return 0;
    }
    return omp_target_memcpy_rect(to, from, 1, 1, &bytes, &to_offset, &from_offset, &bytes, &bytes,
                                  to_device, from_device);
}
