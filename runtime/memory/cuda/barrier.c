// A barrier across a context, which drivers have had since CUDA 12.5.
#include "memory/barrier.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

static struct {
    __typeof__(cuCtxGetCurrent) *current;
    __typeof__(cuEventCreate) *create;
    __typeof__(cuEventDestroy) *destroy;
    CUresult (*record)(CUcontext, CUevent), (*wait)(CUcontext, CUevent);
} driver;

static void find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return;
    *(void **)&driver.current = dlsym(library, "cuCtxGetCurrent");
    *(void **)&driver.create = dlsym(library, "cuEventCreate");
    *(void **)&driver.destroy = dlsym(library, "cuEventDestroy_v2");
    *(void **)&driver.record = dlsym(library, "cuCtxRecordEvent");
    *(void **)&driver.wait = dlsym(library, "cuCtxWaitEvent");
}

bool cufc_device_barrier(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    CUcontext context = NULL;
    CUevent event = NULL;
    if (!driver.wait || driver.current(&context) != CUDA_SUCCESS || !context ||
        driver.create(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return false;
    bool is_placed = driver.record(context, event) == CUDA_SUCCESS &&
                     driver.wait(context, event) == CUDA_SUCCESS;
    driver.destroy(event);
    return is_placed;
}
