// Such a procedure reads its inputs from a device variable of its own file. They seldom change, so
// each is compared with what the device has.
#include "launch/linked.h"

#include "core/events.h"
#include "core/stop.h"
#include "memory/memory.h"

#include <cufc/kernel.h>
#include <pthread.h>
#include <string.h>
#include <utlist.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufc_linked_data *procedures;
static _Thread_local bool is_linking;

void cufc_link_data(cufc_linked_data *data)
{
    pthread_mutex_lock(&lock);
    LL_PREPEND(procedures, data);
    pthread_mutex_unlock(&lock);
}

void cufc_unlink_data(cufc_linked_data *data)
{
    pthread_mutex_lock(&lock);
    LL_DELETE(procedures, data);
    pthread_mutex_unlock(&lock);
}

bool cufc_is_linking_data(void)
{
    return is_linking;
}

// Kernels of any stream may be reading the old values, and the next must see the new.
static void send(const cufc_linked_data *data)
{
    const char *what = "linking module data";
    cufc_check(cudaDeviceSynchronize(), NULL, what);
#ifdef CUFC_BACKEND_CPU
    memcpy(data->symbol, data->sent, data->bytes);
#else
    cufc_check(cudaMemcpyToSymbol(data->symbol, data->sent, data->bytes, 0, cudaMemcpyHostToDevice),
               NULL, what);
    cufc_check(cudaDeviceSynchronize(), NULL, what);
#endif
}

void cufc_update_linked_data(void)
{
    if (!procedures)
        return;
    const uint64_t device = (uint64_t)1 << cufc_current_device(NULL) % 64;
    pthread_mutex_lock(&lock);
    is_linking = true;
    for (cufc_linked_data *data = procedures; data; data = data->next) {
        data->gather(data->wanted);
        if (memcmp(data->wanted, data->sent, data->bytes) != 0)
            data->devices = 0;
        if (data->devices & device)
            continue;
        memcpy(data->sent, data->wanted, data->bytes);
        data->devices |= device;
        send(data);
    }
    is_linking = false;
    pthread_mutex_unlock(&lock);
}

static void forget_devices(void)
{
    for (cufc_linked_data *data = procedures; data; data = data->next)
        data->devices = 0;
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_devices);
