// Reads a call's signature, stages its device buffers, and forwards it with their stand-ins.
#include "mpi/message.h"

#include "copy/copy.h"
#include "core/stop.h"
#include "memory/memory.h"
#include "memory/statics.h"
#include "mpi/call.h"
#include "mpi/library.h"

#include <stdlib.h>

// One buffer argument and the arguments that describe it.
typedef struct {
    char role, counting; // letters of calls.def
    void **buffer, **type;
    const int *counts, *displacements, *peer;
    char *address;
    bool on_device;
} operand;

enum { MOST_OPERANDS = 3 };

typedef struct {
    cufc_mpi_call *call;
    operand operands[MOST_OPERANDS];
    int operand_count;
    int rank, size; // in a collective
    cufc_mpi_message message;
    cufc_descriptor descriptors[CUFC_MPI_MOST_BUFFERS];
    int64_t integers[CUFC_MPI_MOST_ARGUMENTS]; // those that were given on the device
} staging;

static void describe(operand *described, char letter, void **argument)
{
    if (strchr("nNvVW", letter) && !described->counts) {
        described->counting = letter;
        described->counts = *argument;
    } else if (letter == 'd' && !described->type) {
        described->displacements = *argument;
    } else if (letter == 't' && !described->type) {
        described->type = argument;
    } else if (letter == 'p' && !described->peer) {
        described->peer = *argument;
    }
}

// Without an interface, a count that is kept on the device arrives by its address there.
static void fetch_integers(staging *s)
{
    for (int i = 0; s->call->signature[i]; i++) {
        void **argument = &s->call->arguments[i];
        cufc_block block;
        if (!strchr("nNWprg", s->call->signature[i]) || !cufc_find_block(*argument, &block) ||
            block.space != CUFC_DEVICE)
            continue;
        bool is_wide = s->call->has_wide_counts && strchr("nNW", s->call->signature[i]);
        size_t bytes = is_wide ? sizeof(int64_t) : sizeof(int);
        cufc_section far = cufc_section_of_bytes(*argument, bytes);
        cufc_section near = cufc_section_of_bytes(&s->integers[i], bytes);
        cufc_copy(s->call->name, &near, &far);
        *argument = near.base;
    }
}

// The datatype that goes with MPI_BOTTOM holds addresses, which count from zero.
static bool is_on_device(const staging *s, operand *o)
{
    if (!o->type || !cufc_mpi_is_bottom(o->address))
        return cufc_is_device_memory(o->address);
    cufc_mpi_shape shape = cufc_mpi_shape_of(*(int *)*o->type);
    const char *first = (const char *)(intptr_t)shape.first;
    bool on_device = shape.reach > 0 && cufc_is_device_memory(first);
    if (shape.reach > 0 && on_device != cufc_is_device_memory(first + shape.reach - 1) &&
        !cufc_mpi()->takes_device_data)
        cufc_stop(s->call->name, "a datatype that holds both host and device addresses cannot be "
                                 "staged; send them apart, or use a CUDA-aware MPI");
    o->address = on_device ? NULL : o->address;
    return on_device;
}

// Returns whether any buffer is on the device.
static bool find_operands(staging *s)
{
    fetch_integers(s);
    for (int i = 0; s->call->signature[i]; i++) {
        char letter = s->call->signature[i];
        void **argument = &s->call->arguments[i];
        if (!strchr("SRBCXTG", letter)) {
            for (int k = 0; k < s->operand_count; k++)
                describe(&s->operands[k], letter, argument);
            continue;
        }
        char *address = s->call->has_descriptors ? ((cufc_descriptor *)*argument)->base : *argument;
        s->operands[s->operand_count++] = (operand){letter, .buffer = argument, .address = address};
    }
    bool any = false;
    for (operand *o = s->operands; o < s->operands + s->operand_count; o++)
        any |= o->on_device = is_on_device(s, o);
    return any;
}

static bool is_collective(cufc_mpi_call *call)
{
    return strpbrk(call->signature, "rNvo") && cufc_mpi_slot(call, 'c');
}

static void find_place_in_group(staging *s)
{
    const int *comm = cufc_mpi_argument(s->call, 'c');
    int is_inter = 0, error = 0;
    cufc_mpi()->comm_test_inter(comm, &is_inter, &error);
    if (is_inter)
        cufc_stop(s->call->name, "device data cannot be staged for a collective on an "
                                 "intercommunicator; copy it to the host, or use a CUDA-aware MPI");
    cufc_mpi()->comm_rank(comm, &s->rank, &error);
    cufc_mpi()->comm_size(comm, &s->size, &error);
}

static bool is_root(staging *s)
{
    return *cufc_mpi_argument(s->call, 'r') == s->rank;
}

static bool takes_part(staging *s, const operand *o)
{
    if (o->peer && *o->peer == cufc_mpi()->no_process)
        return false;
    return o->on_device && ((o->role != 'T' && o->role != 'G') || is_root(s));
}

// The elements of an operand without displacements.
static int64_t total_count(const staging *s, const operand *o)
{
    bool holds_all = o == &s->operands[0] || cufc_mpi_is_in_place(s->operands[0].address);
    if (o->counting == 'N' || (o->counting == 'W' && holds_all))
        return (int64_t)*o->counts * s->size;
    if (o->counting != 'V')
        return *o->counts;
    int64_t total = 0;
    for (int rank = 0; rank < s->size; rank++)
        total += holds_all || rank == s->rank ? o->counts[rank] : 0;
    return total;
}

static void add_piece(cufc_mpi_buffer *buffer, int64_t first, int64_t count)
{
    cufc_mpi_piece *next = &buffer->pieces[buffer->piece_count];
    if (count <= 0)
        return;
    if (buffer->piece_count > 0 && next[-1].first + next[-1].count == first)
        next[-1].count += count;
    else
        buffer->pieces[buffer->piece_count++] = (cufc_mpi_piece){first, count};
}

static void find_pieces(const staging *s, const operand *o, cufc_mpi_buffer *buffer)
{
    size_t most = o->displacements ? (size_t)s->size : 1;
    buffer->pieces = cufc_host_buffer(buffer->site, most * sizeof *buffer->pieces);
    for (int rank = 0; o->displacements && rank < s->size; rank++)
        add_piece(buffer, o->displacements[rank], o->counts[rank]);
    if (!o->displacements)
        add_piece(buffer, 0, total_count(s, o));
}

// A collective that is sent no device data may be in place, and so read what it receives into.
static void find_direction(staging *s, const operand *o, cufc_mpi_buffer *buffer)
{
    bool sends = o->role == 'S' || o->role == 'T' || (o->role == 'C' && is_root(s));
    bool may_be_in_place = s->operands[0].role == 'S' && !s->operands[0].on_device && s->size > 0;
    buffer->is_written = !sends;
    buffer->is_read = sends || o->role == 'B' || may_be_in_place;
}

// A reduction needs its real datatype, so its holes travel too.
static void treat_holes(staging *s, const operand *o, cufc_mpi_buffer *buffer)
{
    if (cufc_mpi_slot(s->call, 'o')) {
        if (buffer->shape.extent <= 0)
            cufc_stop(buffer->site, "device data cannot be staged with this datatype's extent");
        buffer->is_read = true;
        return;
    }
    buffer->layout = cufc_mpi_take_layout(buffer->site, *(int *)*o->type, buffer->shape);
    *o->type = (void *)&buffer->layout->packed_type;
}

static void pack_if_strided(const cufc_descriptor *given, cufc_mpi_buffer *buffer)
{
    buffer->actual = cufc_section_of(given);
    if (cufc_is_contiguous(&buffer->actual))
        return;
    buffer->has_actual = buffer->refreshes_copy = true;
    buffer->device = cufc_allocate_staging(buffer->site, CUFC_DEVICE, cufc_bytes(&buffer->actual));
}

static void substitute(staging *s, const operand *o, const cufc_mpi_buffer *buffer)
{
    if (!s->call->has_descriptors) {
        *o->buffer = buffer->stand_in;
        return;
    }
    cufc_descriptor *scalar = &s->descriptors[s->message.buffer_count];
    *scalar = (cufc_descriptor){
        .base = buffer->stand_in, .element_bytes = 1, .type = CUFC_INTEGER, .span = 1};
    *o->buffer = scalar;
}

static void stage(staging *s, const operand *o)
{
    if (!o->counts || s->call->has_wide_counts)
        cufc_stop(s->call->name, "device data cannot be staged for this call; copy it to the "
                                 "host, or use a CUDA-aware MPI");
    cufc_mpi_buffer *buffer = &s->message.buffers[s->message.buffer_count];
    *buffer = (cufc_mpi_buffer){.site = s->call->name, .device = o->address};
    find_pieces(s, o, buffer);
    if (buffer->piece_count > 0)
        buffer->shape = cufc_mpi_shape_of(*(int *)*o->type);
    if (buffer->shape.bytes <= 0) {
        free(buffer->pieces);
        return;
    }
    find_direction(s, o, buffer);
    if (cufc_mpi_has_holes(buffer->shape))
        treat_holes(s, o, buffer);
    if (s->call->has_descriptors)
        pack_if_strided(*o->buffer, buffer);
    cufc_mpi_open(buffer);
    substitute(s, o, buffer);
    s->message.may_be_short |= o->role == 'R' && s->size == 0;
    s->message.buffer_count++;
}

void cufc_mpi_load_message(const cufc_mpi_message *message)
{
    for (int i = 0; i < message->buffer_count; i++)
        cufc_mpi_load(&message->buffers[i]);
}

void cufc_mpi_store_message(const cufc_mpi_message *message, const int *status)
{
    int received = -1, error = 0; // negative too where an int cannot hold it
    if (message->may_be_short)
        cufc_mpi()->get_count(status, &cufc_mpi()->byte_type, &received, &error);
    for (int i = 0; i < message->buffer_count; i++)
        cufc_mpi_store(&message->buffers[i], received < 0 ? INT64_MAX : received);
}

void cufc_mpi_close_message(cufc_mpi_message *message)
{
    for (int i = 0; i < message->buffer_count; i++)
        cufc_mpi_close(&message->buffers[i]);
}

static void forward_staged(cufc_mpi_call *call, cufc_mpi_message *message)
{
    int own_status[CUFC_MPI_LONGEST_STATUS];
    void **status = cufc_mpi_slot(call, 's');
    if (status && cufc_mpi_is_status_ignore(*status))
        *status = own_status;
    const int *persistent = cufc_mpi_argument(call, 'P');
    const int *request = persistent ? persistent : cufc_mpi_argument(call, 'q');
    if (!persistent)
        cufc_mpi_load_message(message);
    bool succeeded = cufc_mpi_forward(call);
    if (succeeded && request) {
        cufc_mpi_track(message, *request, persistent != NULL);
        return;
    }
    if (succeeded)
        cufc_mpi_store_message(message, status ? *status : NULL);
    cufc_mpi_close_message(message);
}

// MPI knows no streams, so the default stream's work must be done first, as it is when staging.
static void pass_through(const staging *s)
{
    cufc_check(cudaStreamSynchronize(cufc_default_stream()), s->call->name, "earlier work");
    for (int i = 0; i < s->operand_count; i++)
        if (s->operands[i].on_device)
            cufc_constant_changed(s->operands[i].address);
    cufc_trace("%s: device data goes straight to the library", s->call->name);
    cufc_mpi_forward(s->call);
}

void cufc_mpi_communicate(cufc_mpi_call *call)
{
    staging s;
    s.call = call;
    s.operand_count = s.rank = s.size = s.message.buffer_count = 0;
    s.message.may_be_short = false;
    if (!cufc_gpu_in_use || !find_operands(&s)) {
        cufc_mpi_forward(call);
        return;
    }
    if (cufc_mpi()->takes_device_data) {
        pass_through(&s);
        return;
    }
    if (is_collective(call))
        find_place_in_group(&s);
    for (int i = 0; i < s.operand_count; i++)
        if (takes_part(&s, &s.operands[i]))
            stage(&s, &s.operands[i]);
    if (s.message.buffer_count > 0)
        forward_staged(call, &s.message);
    else
        cufc_mpi_forward(call);
}
