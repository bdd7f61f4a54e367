// Decides which buffers of a call the library cannot be given, and forwards it with their
// stand-ins.
#include "check/switches.h"
#include "memory/constants.h"
#include "mpi/library.h"
#include "mpi/operands.h"

#include <stdlib.h>

// A file call without a status begins a split collective.
static bool returns_unfinished(const cufc_mpi_call *call)
{
    return cufc_mpi_has(call, "qPw") || (cufc_mpi_has(call, "F") && !cufc_mpi_has(call, "s"));
}

static bool library_reaches_device(const cufc_mpi_call *call)
{
    bool is_usual_reduction = cufc_mpi_has(call, "c") && !cufc_mpi_has(call, "qPV");
    bool computes = cufc_mpi_has(call, "Fxw") || (cufc_mpi_has(call, "o") && !is_usual_reduction);
    return cufc_mpi()->takes_device_data && !(computes && cufc_mpi()->computes_on_host);
}

// Whether the operand is a strided section that the library cannot be left with: the compiler's
// packed copy would be gone too soon, and a descriptor's section must be packed for staging.
static bool find_origin(const cufc_mpi_call *call, const cufc_mpi_operand *o, bool is_staged,
                        cufc_mpi_buffer *buffer)
{
    if (!call->is.has_descriptors) {
        if (returns_unfinished(call) || o->role == 'X')
            buffer->packed = cufc_find_origin(o->address, &buffer->origin);
        return buffer->packed != NULL;
    }
    if (!is_staged)
        return false;
    buffer->origin = cufc_section_of(*o->buffer);
    if (cufc_is_contiguous(&buffer->origin))
        return false;
    buffer->address = NULL;
    return true;
}

// Stages one operand if it needs that. Returns whether the library will get device memory.
static bool stage(cufc_mpi_staging *s, const cufc_mpi_operand *o, cufc_descriptor *descriptor)
{
    cufc_mpi_call *call = s->call;
    bool is_on_device = cufc_mpi_is_on_device(s, o);
    if (cufc_is_checking && !is_on_device)
        cufc_mpi_check_reading(s, o);
    // A library looks for the device only at a buffer's own address, and the runtime must see what
    // is written to constant data.
    bool needs_host =
        is_on_device && (!library_reaches_device(call) || cufc_mpi_is_bottom(o->address) ||
                         cufc_find_constant(o->address));
    bool is_packed_here = is_on_device && !needs_host && cufc_mpi()->packs_slowly &&
                          !cufc_mpi_has(call, "oy") && cufc_mpi_needs_packing(s, o);
    cufc_mpi_buffer *buffer = &s->message.buffers[s->message.buffer_count];
    *buffer = (cufc_mpi_buffer){.site = call->is.name, .address = o->address};
    buffer->has_origin = find_origin(call, o, needs_host || is_packed_here, buffer);
    if (!needs_host && !is_packed_here && !buffer->has_origin)
        return is_on_device;
    if (o->role == 'X')
        cufc_stop(call->is.name, "device data cannot be staged for this call; %s",
                  needs_host ? "copy it to the host, or use a CUDA-aware MPI"
                             : "it must be contiguous");
    if (!cufc_mpi_takes_part(s, o))
        return false;
    if (cufc_mpi_is_bottom(o->address))
        buffer->address = NULL;
    buffer->space = is_on_device && !needs_host ? CUFC_DEVICE : CUFC_PINNED;
    // The function of a reduction gets the program's own datatype.
    buffer->keeps_holes = cufc_mpi_has(call, "o") && !cufc_mpi_has(call, "w");
    cufc_mpi_find_pieces(s, o, buffer);
    if (buffer->piece_count == 0) {
        free(buffer->pieces);
        return false;
    }
    // A collective that is sent no device data may be in place, and so read what it receives into.
    bool may_be_in_place = cufc_mpi_is_collective(call) && s->operands->role == 'S' &&
                           o != s->operands && s->message.buffer_count == 0;
    buffer->is_written = !cufc_mpi_only_sends(s, o);
    buffer->is_read = !buffer->is_written || o->role == 'B' || may_be_in_place;
    cufc_mpi_open(buffer);
    *descriptor = (cufc_descriptor){
        .base = buffer->stand_in, .element_bytes = 1, .type = CUFC_INTEGER, .span = 1};
    *o->buffer = call->is.has_descriptors ? (void *)descriptor : buffer->stand_in;
    s->message.may_be_short |= o->role == 'M';
    s->message.buffer_count++;
    return buffer->space == CUFC_DEVICE;
}

static void forward_staged(cufc_mpi_call *call, cufc_mpi_message *message)
{
    int own_status[CUFC_MPI_LONGEST_STATUS];
    void **status = cufc_mpi_slot(call, "s");
    if (message->may_be_short && status && cufc_mpi_is_status_ignore(*status))
        *status = own_status;
    if (!cufc_mpi_has(call, "P"))
        cufc_mpi_load_message(message);
    bool succeeded = cufc_mpi_forward(call) == 0;
    bool has_duties = message->buffer_count > 0 || message->list_count > 0 ||
                      (message->passes_device_data && cufc_mpi_has(call, "P"));
    if (succeeded && has_duties && returns_unfinished(call)) {
        cufc_mpi_track(message, call);
        return;
    }
    // Packing has filled its output only up to the new position.
    for (int i = 0; i < message->buffer_count && strstr(call->is.signature, "Rz"); i++) {
        cufc_mpi_piece *piece = message->buffers[i].pieces;
        if (message->buffers[i].is_written)
            piece->count = cufc_mpi_number(call, cufc_mpi_slot(call, "y"), 0) - piece->offset;
    }
    if (succeeded)
        cufc_mpi_store_message(message, status ? *status : NULL);
    cufc_mpi_close_message(message);
}

void cufc_mpi_communicate(cufc_mpi_call *call)
{
    if (!cufc_gpu_in_use) {
        cufc_mpi_forward(call);
        return;
    }
    cufc_mpi_staging s;
    cufc_descriptor descriptors[CUFC_MPI_MOST_BUFFERS];
    cufc_mpi_find_operands(&s, call);
    for (int i = 0; i < s.operand_count; i++)
        s.message.passes_device_data |= stage(&s, &s.operands[i], &descriptors[i]);
    forward_staged(call, &s.message);
}
