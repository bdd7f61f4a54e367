// cuBLAS and cuSPARSE must be told where their scalars live. Fortran callers leave that to cufc.
// The two libraries number their modes alike.
#include "core/streams.h"
#include "libraries/api.h"

#include <string.h>

static enum cudaMemoryType place_of(const cufc_scalar *scalar)
{
    struct cudaPointerAttributes attributes = {0};
    cudaPointerGetAttributes(&attributes, *scalar->argument);
    return attributes.type;
}

static bool is_misaligned(const cufc_scalar *scalar)
{
    return scalar->is_complex && (uintptr_t)*scalar->argument % scalar->bytes;
}

static void copy(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    cufc_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), NULL,
               "copying a scalar");
    cufc_check(cudaStreamSynchronize(stream), NULL, "copying a scalar");
}

// A kernel may be writing a managed scalar, and host code may use it right after the call. Unless
// the program has asked for the device's mode, it is read on the host once the stream is idle.
int cufc_begin_scalars(cufc_scalar *scalars, int count, int chosen, cudaStream_t stream)
{
    int in[cudaMemoryTypeManaged + 1] = {0};
    bool is_aligned = true;
    for (int i = 0; i < count; i++) {
        in[place_of(&scalars[i])] += *scalars[i].argument != NULL;
        is_aligned &= !is_misaligned(&scalars[i]);
    }
    bool prefers_device =
        chosen == CUBLAS_POINTER_MODE_DEVICE ||
        (in[cudaMemoryTypeDevice] && !in[cudaMemoryTypeManaged] && !in[cudaMemoryTypeHost]);
    if (is_aligned && !in[cudaMemoryTypeUnregistered] &&
        (prefers_device || (!in[cudaMemoryTypeHost] && cufc_is_being_captured(stream))))
        return CUBLAS_POINTER_MODE_DEVICE;
    if (in[cudaMemoryTypeManaged] || (in[cudaMemoryTypeHost] && prefers_device && !is_aligned))
        cufc_check(cudaStreamSynchronize(stream), NULL, "waiting for a scalar");
    for (cufc_scalar *s = scalars; s < scalars + count && in[cudaMemoryTypeDevice]; s++)
        if (place_of(s) == cudaMemoryTypeDevice) {
            s->on_device = *s->argument;
            *s->argument = s->copy;
            uintptr_t bits = (uintptr_t)s->on_device | sizeof(double); // a type divides its address
            s->bytes = s->bytes ? s->bytes : bits & -bits;
            copy(s->copy, s->on_device, s->bytes, stream);
        }
    for (cufc_scalar *s = scalars; s < scalars + count; s++)
        if (is_misaligned(s)) {
            s->misaligned = *s->argument;
            *s->argument = memcpy(s->copy, s->misaligned, s->bytes);
        }
    return CUBLAS_POINTER_MODE_HOST;
}

void cufc_end_scalars(const cufc_scalar *scalars, int count, cudaStream_t stream)
{
    for (const cufc_scalar *s = scalars; s < scalars + count; s++)
        if (s->on_device && s->is_changed)
            copy(s->on_device, s->copy, s->bytes, stream);
        else if (s->misaligned && s->is_changed)
            memcpy(s->misaligned, s->copy, s->bytes);
}
