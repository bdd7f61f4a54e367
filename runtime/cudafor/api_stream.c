// cudafor: streams, default streams and events.
#include "core/stop.h"
#include "core/streams.h"
#include "cudafor/api.h"
#include "memory/memory.h"

#include <cufc/kernel.h>

int cudastreamcreate_(cudaStream_t *stream)
{
    cufc_note_stream(0);
    return cufc_status(cudaStreamCreate(stream));
}

int cudastreamcreatewithflags_(cudaStream_t *stream, cufc_any flags)
{
    cufc_note_stream((unsigned)cufc_int(flags));
    return cufc_status(cudaStreamCreateWithFlags(stream, (unsigned)cufc_int(flags)));
}

int cudastreamcreatewithpriority_(cudaStream_t *stream, cufc_any flags, cufc_any priority)
{
    cufc_note_stream((unsigned)cufc_int(flags));
    return cufc_status(
        cudaStreamCreateWithPriority(stream, (unsigned)cufc_int(flags), cufc_int(priority)));
}

int cudastreamdestroy_(cufc_any given)
{
    cudaStream_t stream = cufc_address(given);
    if (stream) {
        cufc_forget_stream(stream);
        cufc_forget_array_stream(stream);
        cufc_release_stream(stream);
    }
    return cufc_status(cudaStreamDestroy(stream));
}

int cudadevicegetstreampriorityrange_(cufc_any least_result, cufc_any greatest_result)
{
    int least = 0;
    int greatest = 0;
    cudaError_t status = cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cufc_set_integer(least_result, least);
    return cufc_answer(status, greatest_result, greatest);
}

int cudastreamgetflags_(cufc_any stream, cufc_any result)
{
    unsigned value = 0;
    cudaError_t status = cudaStreamGetFlags(cufc_address(stream), &value);
    return cufc_answer(status, result, value);
}

int cudastreamgetpriority_(cufc_any stream, cufc_any result)
{
    int value = 0;
    cudaError_t status = cudaStreamGetPriority(cufc_address(stream), &value);
    return cufc_answer(status, result, value);
}

int cudastreamquery_(cufc_any stream)
{
    return cufc_status(cudaStreamQuery(cufc_address(stream)));
}

int cudastreamsynchronize_(cufc_any stream)
{
    return cufc_status(cudaStreamSynchronize(cufc_stream_or_default(stream)));
}

int cudastreamwaitevent_(cufc_any stream, const cudaEvent_t *event, cufc_any flags)
{
    return cufc_status(
        cudaStreamWaitEvent(cufc_address(stream), *event, (unsigned)cufc_integer_or(flags, 0)));
}

int cudaforsetdefaultstream_(cufc_any array, cufc_any stream)
{
    if (array && stream)
        return cufc_set_array_stream(cufc_memory_of(array).address, cufc_address(stream))
                   ? cudaSuccess
                   : cudaErrorInvalidValue;
    if (!array && !stream)
        return cudaErrorInvalidValue;
    cufc_set_default_stream(cufc_address(stream ? stream : array));
    return cudaSuccess;
}

cudaStream_t cudaforgetdefaultstream_(cufc_any array)
{
    cudaStream_t stream = cufc_default_stream();
    if (cufc_present(array))
        cufc_array_stream(cufc_memory_of(array).address, &stream);
    return stream;
}

int cudaforreductionsetstream_(cufc_any stream)
{
    cufc_set_reduction_stream(cufc_address(stream));
    return cudaSuccess;
}

cudaStream_t cudaforreductiongetstream_(void)
{
    return cufc_reduction_stream();
}

CUFC_ALIAS(cudasetstreamdefault_, cudaforsetdefaultstream_);
CUFC_ALIAS(cudastreamsetdefault_, cudaforsetdefaultstream_);
CUFC_ALIAS(cudagetstreamdefault_, cudaforgetdefaultstream_);
CUFC_ALIAS(cudastreamgetdefault_, cudaforgetdefaultstream_);

int cudaeventcreate_(cudaEvent_t *event)
{
    return cufc_status(cudaEventCreate(event));
}

int cudaeventcreatewithflags_(cudaEvent_t *event, cufc_any flags)
{
    return cufc_status(cudaEventCreateWithFlags(event, (unsigned)cufc_int(flags)));
}

int cudaeventdestroy_(const cudaEvent_t *event)
{
    return cufc_status(cudaEventDestroy(*event));
}

int cudaeventrecord_(const cudaEvent_t *event, cufc_any stream)
{
    return cufc_status(cudaEventRecord(*event, cufc_stream_or_default(stream)));
}

int cudaeventquery_(const cudaEvent_t *event)
{
    return cufc_status(cudaEventQuery(*event));
}

int cudaeventsynchronize_(const cudaEvent_t *event)
{
    return cufc_status(cudaEventSynchronize(*event));
}

int cudaeventelapsedtime_(cufc_any result, const cudaEvent_t *start, const cudaEvent_t *end)
{
    float milliseconds = 0;
    cudaError_t status = cudaEventElapsedTime(&milliseconds, *start, *end);
    if (status == cudaSuccess)
        cufc_set_real(result, milliseconds);
    return cufc_status(status);
}
