// Fills in a launch's configuration and arguments for C host code, and checks its pointers.
#include "annotated/call.h"

#include "copy/copy.h"
#include "memory/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): CUDA's names
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void *stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *stream);
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

// Of the chevrons that this thread evaluated last.
static _Thread_local const char *launch_site;

struct cufc_c_shape cufc_c_extents(long x, long y, long z)
{
    return (struct cufc_c_shape){x, y, z};
}

struct cufc_c_shape cufc_c_dim3(unsigned x, unsigned y, unsigned z)
{
    return (struct cufc_c_shape){x, y ? y : 1, z ? z : 1};
}

// An extent that does not fit becomes one that CUDA refuses.
static unsigned narrowed(long extent)
{
    return extent < 0 || extent > INT_MAX ? 0 : (unsigned)extent;
}

static dim3 as_dim3(struct cufc_c_shape shape)
{
    return (dim3){narrowed(shape.x), narrowed(shape.y), narrowed(shape.z)};
}

void cufc_c_push(const char *site, struct cufc_c_shape grid, struct cufc_c_shape block,
                 unsigned long shared_bytes, void *stream)
{
    launch_site = site;
    __cudaPushCallConfiguration(as_dim3(grid), as_dim3(block), shared_bytes, stream);
}

static struct cufc_c_call *open_call(const char *site, int count)
{
    size_t bytes = sizeof(struct cufc_c_call) + count * sizeof(cufc_argument);
    size_t total = bytes + count * sizeof(cufc_c_operand);
    struct cufc_c_call *call = memset(cufc_host_buffer(site, total), 0, total);
    call->site = site;
    call->count = count;
    call->operands = (cufc_c_operand *)((char *)call + bytes);
    return call;
}

static void set_extents(int32_t *extents, struct cufc_c_shape shape)
{
    const long given[] = {shape.x, shape.y, shape.z};
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = given[axis] == CUFC_STAR ? CUFC_STAR : (int32_t)narrowed(given[axis]);
}

struct cufc_c_call *cufc_c_open_kernel(const char *site, int arguments)
{
    struct cufc_c_call *call = open_call(launch_site ? launch_site : site, arguments);
    launch_site = NULL;
    dim3 grid, block;
    size_t shared_bytes = 0;
    if (__cudaPopCallConfiguration(&grid, &block, &shared_bytes, &call->config.stream))
        cufc_stop(site, "the kernel was called without a launch configuration");
    set_extents(call->config.grid, cufc_c_extents(grid.x, grid.y, grid.z));
    set_extents(call->config.block, cufc_c_extents(block.x, block.y, block.z));
    call->config.shared_bytes = (int64_t)shared_bytes;
    return call;
}

struct cufc_c_call *cufc_c_open_loop(const char *site, int arguments, struct cufc_c_shape grid,
                                     struct cufc_c_shape block)
{
    struct cufc_c_call *call = open_call(site, arguments);
    call->is_loop = true;
    set_extents(call->config.grid, grid);
    set_extents(call->config.block, block);
    call->config.stream = cufc_default_stream();
    return call;
}

void cufc_c_set_stream(struct cufc_c_call *call, void *stream)
{
    call->config.stream = stream;
}

void cufc_c_fetch(const struct cufc_c_call *call, void *to, const volatile void *from,
                  unsigned long bytes)
{
    int device = 0;
    if (cufc_space_of(call->site, (const void *)from, &device) == CUFC_HOST) {
        memcpy(to, (const void *)from, bytes);
        return;
    }
    const char *what = "reading the loop's bounds";
    cufc_check(
        cudaMemcpyAsync(to, (const void *)from, bytes, cudaMemcpyDefault, call->config.stream),
        call->site, what);
    cufc_check(cudaStreamSynchronize(call->config.stream), call->site, what);
}

// ---- Arguments ----

void cufc_c_value(struct cufc_c_call *call, int position, const volatile void *value)
{
    call->arguments[position].value = (void *)value;
}

void cufc_c_extent(struct cufc_c_call *call, int position, unsigned long array_bytes,
                   unsigned long element_bytes)
{
    call->operands[position].extent = element_bytes ? (int64_t)(array_bytes / element_bytes) : 0;
    call->arguments[position].value = &call->operands[position].extent;
}

void cufc_c_pointer(struct cufc_c_call *call, int position, const char *name,
                    const volatile void *pointer, unsigned long element_bytes)
{
    call->arguments[position].address = (void *)pointer;
    call->operands[position] = (cufc_c_operand){.name = name, .element_bytes = element_bytes};
}

void cufc_c_place(struct cufc_c_call *call, int position, int base, long offset)
{
    call->operands[position] = (cufc_c_operand){.base = &call->arguments[base], .offset = offset};
}

// A reduction always stores its result, even where the loop tests the pointer before each update.
static void locate_places(struct cufc_c_call *call)
{
    static _Complex long double discarded;
    for (int i = 0; i < call->count; i++) {
        const cufc_c_operand *place = &call->operands[i];
        if (place->base)
            call->arguments[i].address = place->base->address
                                             ? (char *)place->base->address + place->offset
                                             : cufc_c_storage(&discarded, sizeof discarded, false);
    }
}

// A pointer may also lie just outside its array: past the end, or before it to count from 1.
static bool is_host_pointer(const char *site, const char *pointer, size_t element_bytes)
{
    int device = 0;
    return pointer && cufc_space_of(site, pointer, &device) == CUFC_HOST &&
           cufc_space_of(site, pointer - 1, &device) == CUFC_HOST &&
           cufc_space_of(site, pointer + element_bytes, &device) == CUFC_HOST;
}

static void check_pointers(const struct cufc_c_call *call)
{
    for (int i = 0; i < call->count; i++) {
        const cufc_c_operand *operand = &call->operands[i];
        if (operand->name &&
            is_host_pointer(call->site, call->arguments[i].address, operand->element_bytes))
            cufc_stop(call->site, "'%s' points to host memory; use device or managed memory%s",
                      operand->name, call->is_loop ? ", or name it in a copy clause" : "");
    }
}

void cufc_c_launch(struct cufc_c_call *call, cufc_c_launcher *launcher)
{
    check_pointers(call);
    cufc_c_copy_in(call);
    locate_places(call);
    ((cufc_launcher *)launcher)(&call->config, call->arguments);
    cufc_c_copy_out(call);
}

void cufc_c_close(struct cufc_c_call *call)
{
    while (call->ranges) {
        cufc_copied_range *range = call->ranges;
        call->ranges = range->next;
        free(range);
    }
    free(call);
}

// ---- Exporters ----

void cufc_c_export_value(void *argument, const volatile void *value)
{
    ((cufc_argument *)argument)->value = (void *)value;
}

void cufc_c_export_address(void *argument, void *address)
{
    ((cufc_argument *)argument)->address = address;
}

void cufc_c_export_pointer(void *argument, const char *site, const char *name,
                           const volatile void *pointer, unsigned long element_bytes)
{
    if (is_host_pointer(site, (const char *)pointer, element_bytes))
        cufc_stop(site, "'%s' points to host memory; use device or managed memory", name);
    cufc_c_export_address(argument, (void *)pointer);
}

void cufc_c_device_only(const char *site, const char *name)
{
    cufc_stop(site, "'%s' uses CUDA's built-in functions or data, so the host cannot call it",
              name);
}
