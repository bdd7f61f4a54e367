// Loads, stores and releases all the buffers of a call.
#include "mpi/message.h"

#include "mpi/library.h"

#include <stdlib.h>

void *cufc_mpi_add_list(cufc_mpi_message *message, size_t bytes)
{
    return message->lists[message->list_count++] = cufc_host_buffer(message->site, bytes);
}

void cufc_mpi_load_message(const cufc_mpi_message *message)
{
    for (int i = 0; i < message->buffer_count; i++)
        cufc_mpi_load(&message->buffers[i]);
    if (!message->passes_device_data)
        return;
    // MPI knows no streams, so the default stream's work must be done first, as it is when staging.
    cufc_check(cudaStreamSynchronize(cufc_default_stream()), message->site, "earlier work");
    cufc_trace("%s: device data goes straight to the library", message->site);
}

void cufc_mpi_store_message(const cufc_mpi_message *message, const int *status)
{
    int64_t received = INT64_MAX;
    int is_cancelled = 0;
    if (message->may_be_short) {
        CUFC_MPI(test_cancelled, status, &is_cancelled);
        CUFC_MPI(get_elements_x, status, &cufc_mpi()->byte_type, &received);
    }
    for (int i = 0; i < message->buffer_count && !is_cancelled; i++)
        cufc_mpi_store(&message->buffers[i], received);
}

void cufc_mpi_close_message(cufc_mpi_message *message)
{
    for (int i = 0; i < message->buffer_count; i++)
        cufc_mpi_close(&message->buffers[i]);
    for (int i = 0; i < message->list_count; i++)
        free(message->lists[i]);
}
