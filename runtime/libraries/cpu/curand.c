// cuRAND for the CPU back end: the real library's host generators, which need no GPU and give the
// same numbers. The library is opened at run time, since its routines have the names defined here.
#include "core/stop.h"
#include "libraries/api.h"

#include <dlfcn.h>
#include <pthread.h>

#include "libraries/curand_prototypes.inc"

static const char library_name[] = "libcurand.so.10";
static void *library;

static void open_library(void)
{
    library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        cufc_stop(NULL,
                  "cuRAND on the CPU back end needs %s from the CUDA toolkit; add its folder to "
                  "LD_LIBRARY_PATH (%s)",
                  library_name, dlerror());
}

static void *find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    void *routine = dlsym(library, name);
    if (!routine)
        cufc_stop(NULL, "%s has no routine %s", library_name, name);
    return routine;
}

#define FORWARD(name, ...)                                                                         \
    __typeof__(name) *routine = (__typeof__(name) *)find(#name);                                   \
    cufc_cpu_begin_library_call("cuRAND");                                                         \
    cufc_cpu_open_device_memory();                                                                 \
    int status = routine(__VA_ARGS__);                                                             \
    cufc_cpu_close_device_memory();                                                                \
    return status

#include "libraries/curand_cpu.inc"

int curandCreateGenerator(void **generator, int rng)
{
    return curandCreateGeneratorHost(generator, rng);
}

// All work is finished when a call returns, whatever the stream.
int curandSetStream(void *generator, cudaStream_t stream)
{
    (void)stream;
    return generator ? CURAND_STATUS_SUCCESS : CURAND_STATUS_NOT_INITIALIZED;
}
