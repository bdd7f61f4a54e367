// Remembers the properties of each card, and of each kernel on each card.
#include "launch/launch.h"
#include "launch/linked.h"

#include "core/events.h"
#include "core/stop.h"

#include <stdatomic.h>
#include <stdlib.h>

struct cufc_kernel_state {
    _Atomic(cufc_loaded *) on_device[CUFC_MOST_DEVICES];
    struct cufc_kernel_state *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufc_card cards[CUFC_MOST_DEVICES];
static struct cufc_kernel_state *states;
static int64_t linked_stack_bytes; // for the recursions that other files may enter

static int attribute(enum cudaDeviceAttr which, int device)
{
    int value = 0;
    cufc_check(cudaDeviceGetAttribute(&value, which, device), NULL,
               "reading the card's properties");
    return value;
}

static void describe_card(int device)
{
    size_t free_bytes = 0, total_bytes = 0;
    cufc_check(cudaMemGetInfo(&free_bytes, &total_bytes), NULL, "reading the card's memory size");
    cards[device] = (cufc_card){
        .device = device,
        .architecture = 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
                        attribute(cudaDevAttrComputeCapabilityMinor, device),
        .processors = attribute(cudaDevAttrMultiProcessorCount, device),
        .threads_per_processor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device),
        .registers_per_processor = attribute(cudaDevAttrMaxRegistersPerMultiprocessor, device),
        .shared_per_processor = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
        .shared_per_block = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        .memory_bytes = (int64_t)total_bytes,
    };
}

cudaError_t cufc_describe_code(cufc_code *code)
{
    struct cudaFuncAttributes attributes = {0};
    cudaError_t status = cudaFuncGetAttributes(&attributes, code->entry);
    code->registers = attributes.numRegs;
    code->most_threads = attributes.maxThreadsPerBlock;
    code->static_shared = (int64_t)attributes.sharedSizeBytes;
    code->local_bytes = (int64_t)attributes.localSizeBytes;
    code->shared_limit = attributes.maxDynamicSharedSizeBytes;
    code->architecture = CUFC_HAS_GPU ? attributes.ptxVersion : 0;
    return status;
}

// The frame that finds the window full overhangs it, and so may the two before.
static int64_t room_for_recursion(int64_t variable_bytes)
{
    return CUFC_STACK_KEPT_BYTES + CUFC_STACK_WINDOW_BYTES + CUFC_STACK_MARGIN_BYTES +
           3 * variable_bytes;
}

void cufc_note_linked_recursion(int64_t stack_bytes)
{
    linked_stack_bytes = cufc_greatest(linked_stack_bytes, room_for_recursion(stack_bytes));
}

// CUDA cannot size the stack of a recursive kernel, and its default of 1 KB is soon used up.
void cufc_make_room_for_recursion(const cufc_kernel *kernel, const cufc_code *code)
{
    int64_t room =
        (kernel->traits & CUFC_KERNEL_RECURSES ? room_for_recursion(kernel->stack_bytes) : 0) +
        (kernel->traits & CUFC_KERNEL_CALLS_OUT ? linked_stack_bytes : 0);
    if (!room)
        return;
    size_t bytes = 0, wanted = (size_t)(code->local_bytes + room);
    cufc_check(cudaDeviceGetLimit(&bytes, cudaLimitStackSize), kernel->site,
               "reading the stack size");
    if (bytes < wanted)
        cufc_check(cudaDeviceSetLimit(cudaLimitStackSize, wanted), kernel->site,
                   "raising the stack size for recursion");
}

static cufc_loaded *load(cufc_kernel *kernel, int device)
{
    if (!cards[device].processors)
        describe_card(device);
    if (!kernel->state) {
#ifdef CUFC_BACKEND_CPU // 32-bit offsets only slow a processor down, so they are left to the guard
        if (kernel->wide_entry && !cufc_cpu_guarded())
            kernel->entry = kernel->wide_entry;
#endif
        struct cufc_kernel_state *state = cufc_zeroed(1, sizeof *state);
        state->next = states;
        states = state;
        __atomic_store_n(&kernel->state, state, __ATOMIC_RELEASE);
    }
    if (kernel->state->on_device[device])
        return kernel->state->on_device[device];
    cufc_loaded *loaded = cufc_zeroed(1, sizeof *loaded);
    pthread_mutex_init(&loaded->lock, NULL);
    loaded->general.entry = kernel->entry;
    cufc_check(cufc_describe_code(&loaded->general), kernel->site, "loading the kernel");
    cufc_make_room_for_recursion(kernel, &loaded->general);
    kernel->state->on_device[device] = loaded;
    return loaded;
}

static cufc_loaded *loaded_on_current_device(cufc_kernel *kernel, int *device)
{
    cufc_check(cudaGetDevice(device), kernel->site, "the launch");
    if (*device >= CUFC_MOST_DEVICES)
        cufc_stop(kernel->site, "device %d is beyond the %d that cufc can use", *device,
                  CUFC_MOST_DEVICES);
    struct cufc_kernel_state *state = __atomic_load_n(&kernel->state, __ATOMIC_ACQUIRE);
    cufc_loaded *loaded = state ? state->on_device[*device] : NULL;
    if (!loaded) {
        cufc_note_new_loop();
        pthread_mutex_lock(&lock);
        loaded = load(kernel, *device);
        pthread_mutex_unlock(&lock);
    }
    return loaded;
}

void cufc_begin_launch(cufc_launch *launch, cufc_kernel *kernel, const cufc_launch_request *request)
{
    int device = 0;
    if (kernel->traits & CUFC_KERNEL_CALLS_OUT)
        cufc_update_linked_data();
    cufc_send_held();
    cufc_order_after_wait(request->config->stream);
    launch->loaded = loaded_on_current_device(kernel, &device);
    launch->kernel = kernel;
    launch->request = request;
    launch->card = &cards[device];
    launch->user_shared = request->config->shared_bytes;
    launch->stream = request->config->stream;
    launch->wide_index = request->wide_index;
    launch->clustered_rows = 0;
}

static cudaError_t set(const void *entry, int attribute, int value)
{
    return attribute == CUFC_CACHE_PREFERENCE
               ? cudaFuncSetCacheConfig(entry, (enum cudaFuncCache)value)
               : cudaFuncSetAttribute(entry, (enum cudaFuncAttribute)attribute, value);
}

cudaError_t cufc_apply_settings(const cufc_loaded *loaded, const cufc_code *code)
{
    cudaError_t status = cudaSuccess;
    for (int attribute = 0; attribute < CUFC_SETTINGS && status == cudaSuccess; attribute++)
        if (loaded->is_set >> attribute & 1)
            status = set(code->entry, attribute, loaded->settings[attribute]);
    return status;
}

// Each plan reserves the shared memory that its own code needs, and depends on the occupancy.
cudaError_t cufc_kernel_set_attribute(cufc_kernel *kernel, int attribute, int value)
{
    int device = 0;
    cufc_loaded *loaded = loaded_on_current_device(kernel, &device);
    pthread_mutex_lock(&loaded->lock);
    cudaError_t status = set(kernel->entry, attribute, value);
    if (status == cudaSuccess && attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        loaded->general.shared_limit = value;
    } else if (status == cudaSuccess && attribute < CUFC_SETTINGS) {
        loaded->is_set |= 1U << attribute;
        loaded->settings[attribute] = value;
        for (const cufc_code *code = loaded->special; code && status == cudaSuccess;
             code = code->next)
            status = code->entry ? set(code->entry, attribute, value) : cudaSuccess;
    }
    cufc_free_plans(loaded->plans);
    loaded->plans = NULL;
    pthread_mutex_unlock(&loaded->lock);
    return status;
}

static void unload(cufc_loaded *loaded)
{
    cufc_free_plans(loaded->plans);
    while (loaded->special) {
        cufc_code *code = loaded->special;
        loaded->special = code->next;
        free(code->choices);
        free(code);
    }
    pthread_mutex_destroy(&loaded->lock);
    free(loaded);
}

static void forget_device(void)
{
    int device = 0;
    if (cudaGetDevice(&device) != cudaSuccess || device >= CUFC_MOST_DEVICES)
        return;
    cufc_release_overflow_record(device);
    pthread_mutex_lock(&lock);
    for (struct cufc_kernel_state *state = states; state; state = state->next) {
        cufc_loaded *loaded = atomic_exchange(&state->on_device[device], NULL);
        if (loaded)
            unload(loaded);
    }
    pthread_mutex_unlock(&lock);
}

CUFC_OBSERVE(CUFC_DEVICE_RESETS, forget_device);

void *cufc_zeroed(size_t count, size_t bytes)
{
    void *memory = calloc(count ? count : 1, bytes);
    if (!memory)
        cufc_stop(NULL, "the host is out of memory");
    return memory;
}
