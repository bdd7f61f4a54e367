/* OpenACC 3.3's routines for C and C++, with NVIDIA's common additions. */
#ifndef CUFC_OPENACC_H
#define CUFC_OPENACC_H

#include "../offload_actions.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum acc_device_t {
    acc_device_none = CUFC_ACC_DEVICE_NONE,
    acc_device_default = CUFC_ACC_DEVICE_DEFAULT,
    acc_device_host = CUFC_ACC_DEVICE_HOST,
    acc_device_not_host = CUFC_ACC_DEVICE_NOT_HOST,
    acc_device_nvidia = CUFC_ACC_DEVICE_NVIDIA,
    acc_device_current = CUFC_ACC_DEVICE_CURRENT
} acc_device_t;

typedef enum acc_device_property_t {
    acc_property_memory = CUFC_ACC_PROPERTY_MEMORY,
    acc_property_free_memory = CUFC_ACC_PROPERTY_FREE_MEMORY,
    acc_property_shared_memory_support = CUFC_ACC_PROPERTY_SHARED_MEMORY_SUPPORT,
    acc_property_name = CUFC_ACC_PROPERTY_NAME,
    acc_property_vendor = CUFC_ACC_PROPERTY_VENDOR,
    acc_property_driver = CUFC_ACC_PROPERTY_DRIVER
} acc_device_property_t;

enum {
    acc_async_noval = CUFC_ACC_DEFAULT_QUEUE,
    acc_async_sync = CUFC_ACC_NO_QUEUE,
    acc_async_default = CUFC_ACC_FIRST_DEFAULT
};

/* Devices */
int acc_get_num_devices(acc_device_t type);
void acc_set_device_type(acc_device_t type);
acc_device_t acc_get_device_type(void);
void acc_set_device(acc_device_t type);
acc_device_t acc_get_device(void);
void acc_set_device_num(int device, acc_device_t type);
int acc_get_device_num(acc_device_t type);
size_t acc_get_property(int device, acc_device_t type, acc_device_property_t property);
const char *acc_get_property_string(int device, acc_device_t type, acc_device_property_t property);
void acc_init(acc_device_t type);
void acc_init_device(int device, acc_device_t type);
void acc_shutdown(acc_device_t type);
void acc_shutdown_device(int device, acc_device_t type);
int acc_on_device(acc_device_t type);

/* Queues */
int acc_async_test(int queue);
int acc_async_test_device(int queue, int device);
int acc_async_test_all(void);
int acc_async_test_all_device(int device);
void acc_wait(int queue);
void acc_wait_device(int queue, int device);
void acc_wait_async(int queue, int waiter);
void acc_wait_device_async(int queue, int waiter, int device);
void acc_wait_all(void);
void acc_wait_all_device(int device);
void acc_wait_all_async(int waiter);
void acc_wait_all_device_async(int waiter, int device);
int acc_wait_any(int count, int *queues);
int acc_wait_any_device(int count, int *queues, int device);
void acc_async_wait(int queue);
void acc_async_wait_all(void);
int acc_get_default_async(void);
void acc_set_default_async(int queue);
void *acc_get_cuda_stream(int queue);
int acc_set_cuda_stream(int queue, void *stream);

/* Data */
void *acc_copyin(void *data, size_t bytes);
void *acc_pcopyin(void *data, size_t bytes);
void *acc_present_or_copyin(void *data, size_t bytes);
void acc_copyin_async(void *data, size_t bytes, int queue);
void *acc_create(void *data, size_t bytes);
void *acc_pcreate(void *data, size_t bytes);
void *acc_present_or_create(void *data, size_t bytes);
void acc_create_async(void *data, size_t bytes, int queue);
void acc_copyout(void *data, size_t bytes);
void acc_copyout_async(void *data, size_t bytes, int queue);
void acc_copyout_finalize(void *data, size_t bytes);
void acc_copyout_finalize_async(void *data, size_t bytes, int queue);
void acc_delete(void *data, size_t bytes);
void acc_delete_async(void *data, size_t bytes, int queue);
void acc_delete_finalize(void *data, size_t bytes);
void acc_delete_finalize_async(void *data, size_t bytes, int queue);
void acc_update_device(void *data, size_t bytes);
void acc_update_device_async(void *data, size_t bytes, int queue);
void acc_update_self(void *data, size_t bytes);
void acc_update_self_async(void *data, size_t bytes, int queue);
void acc_update_host(void *data, size_t bytes);
int acc_is_present(void *data, size_t bytes);
void acc_present_dump(void);

/* These take the address of a pointer of any type, as programs pass it. */
void acc_attach(void *holder);
void acc_attach_async(void *holder, int queue);
void acc_detach(void *holder);
void acc_detach_async(void *holder, int queue);
void acc_detach_finalize(void *holder);
void acc_detach_finalize_async(void *holder, int queue);

/* Device memory */
void *acc_malloc(size_t bytes);
void acc_free(void *device);
void acc_clear_freelists(void);
size_t acc_get_memory(void);
size_t acc_get_free_memory(void);
void acc_map_data(void *data, void *device, size_t bytes);
void acc_unmap_data(void *data);
void *acc_deviceptr(void *data);
void *acc_hostptr(void *device);
void acc_memcpy_to_device(void *to, void *from, size_t bytes);
void acc_memcpy_to_device_async(void *to, void *from, size_t bytes, int queue);
void acc_memcpy_from_device(void *to, void *from, size_t bytes);
void acc_memcpy_from_device_async(void *to, void *from, size_t bytes, int queue);
void acc_memcpy_device(void *to, void *from, size_t bytes);
void acc_memcpy_device_async(void *to, void *from, size_t bytes, int queue);
void acc_memcpy_d2d(void *to, void *from, size_t bytes, int to_device, int from_device);
void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int to_device, int from_device,
                          int queue);

#ifdef __cplusplus
}
#endif

#endif
