// CUDA's calls that take a device variable or a kernel, for those that cufc has translated from C.
#include "annotated/call.h"
#include "memory/statics.h"

void *cufc_c_storage(const volatile void *shadow, unsigned long bytes, int is_managed)
{
    cufc_section section = cufc_section_of_bytes((void *)shadow, bytes);
    return cufc_static_storage(NULL, &section, is_managed ? CUFC_MANAGED : CUFC_DEVICE, NULL);
}

static bool fits(unsigned long size, unsigned long bytes, unsigned long offset)
{
    return offset <= size && bytes <= size - offset;
}

int cufc_c_cudaMemcpyToSymbol(void *storage, unsigned long size, const void *from,
                              unsigned long bytes, unsigned long offset, int kind)
{
    (void)kind;
    if (!fits(size, bytes, offset))
        return cudaErrorInvalidValue;
    return cudaMemcpy((char *)storage + offset, from, bytes, cudaMemcpyDefault);
}

int cufc_c_cudaMemcpyFromSymbol(void *to, void *storage, unsigned long size, unsigned long bytes,
                                unsigned long offset, int kind)
{
    (void)kind;
    if (!fits(size, bytes, offset))
        return cudaErrorInvalidValue;
    return cudaMemcpy(to, (char *)storage + offset, bytes, cudaMemcpyDefault);
}

int cufc_c_cudaMemcpyToSymbolAsync(void *storage, unsigned long size, const void *from,
                                   unsigned long bytes, unsigned long offset, int kind,
                                   void *stream)
{
    (void)kind;
    if (!fits(size, bytes, offset))
        return cudaErrorInvalidValue;
    return cudaMemcpyAsync((char *)storage + offset, from, bytes, cudaMemcpyDefault, stream);
}

int cufc_c_cudaMemcpyFromSymbolAsync(void *to, void *storage, unsigned long size,
                                     unsigned long bytes, unsigned long offset, int kind,
                                     void *stream)
{
    (void)kind;
    if (!fits(size, bytes, offset))
        return cudaErrorInvalidValue;
    return cudaMemcpyAsync(to, (char *)storage + offset, bytes, cudaMemcpyDefault, stream);
}

int cufc_c_cudaGetSymbolAddress(void **address, void *storage, unsigned long size)
{
    (void)size;
    *address = storage;
    return cudaSuccess;
}

int cufc_c_cudaGetSymbolSize(unsigned long *result, void *storage, unsigned long size)
{
    (void)storage;
    *result = size;
    return cudaSuccess;
}

const void *cufc_c_entry(cufc_c_handle *handle, cufc_c_launcher *stub)
{
    return handle ? handle()->entry : (const void *)stub;
}

int cufc_c_cudaFuncSetAttribute(cufc_c_handle *handle, cufc_c_launcher *stub, int attribute,
                                int value)
{
    if (handle)
        return cufc_kernel_set_attribute(handle(), attribute, value);
    return cudaFuncSetAttribute((const void *)stub, attribute, value);
}
