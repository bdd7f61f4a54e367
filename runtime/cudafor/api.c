// cudafor: errors, and the reading of operands.
#include "cudafor/api.h"

#include "copy/pinning.h"
#include "core/events.h"
#include "memory/constants.h"
#include "memory/memory.h"

#include <string.h>

int cufc_status(cudaError_t status)
{
    if (status != cudaSuccess)
        cufc_announce(CUFC_CALL_FAILED);
    return (int)status;
}

int cufc_answer(cudaError_t status, cufc_any result, int64_t value)
{
    if (status == cudaSuccess)
        cufc_set_integer(result, value);
    return cufc_status(status);
}

static enum cudaMemoryType memory_type(const void *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess
               ? attributes.type
               : cudaMemoryTypeUnregistered;
}

// A descriptor names no derived type. A c_devptr is a scalar within the host's reach that holds a
// CUDA address.
static bool is_pointer(const cufc_section *operand)
{
    cufc_type type = operand->element.type;
    if (operand->rank != 0 || operand->element.bytes != sizeof(void *) || !operand->base)
        return false;
    if (type != CUFC_DERIVED && type != CUFC_C_POINTER && type != CUFC_UNTYPED)
        return false;
    enum cudaMemoryType home = memory_type(operand->base);
    if (home == cudaMemoryTypeDevice)
        return false;
    const void *held = *(void **)operand->base;
    if (!held)
        return type != CUFC_UNTYPED && home != cudaMemoryTypeManaged;
    return type == CUFC_C_POINTER || memory_type(held) != cudaMemoryTypeUnregistered;
}

cufc_memory cufc_memory_of(cufc_any operand)
{
    cufc_section section = cufc_section_of(operand);
    const cufc_memory memory = is_pointer(&section)
                                   ? (cufc_memory){*(char **)section.base, 1, true}
                                   : (cufc_memory){section.base, section.element.bytes, false};
    cufc_leave_pageable(memory.address);
    return memory;
}

void *c_devloc_(cufc_any x)
{
    char *address = cufc_section_of(x).base;
    cufc_lend_constant(address, 1); // for good
    return address;
}

int cudagetlasterror_(void)
{
    return cufc_status(cudaGetLastError());
}

int cudapeekatlasterror_(void)
{
    return cufc_status(cudaPeekAtLastError());
}

int cufc_error_text_(cufc_any code, int wants_name, char *text, size_t room)
{
    cudaError_t status = (cudaError_t)cufc_int(code);
    const char *message = wants_name ? cudaGetErrorName(status) : cudaGetErrorString(status);
    size_t length = strnlen(message, room);
    memcpy(text, message, length);
    return (int)length;
}
