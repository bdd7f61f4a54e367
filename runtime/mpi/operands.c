// Reads a call's signature: which bytes of each buffer the library will use.
#include "mpi/operands.h"

#include "check/host.h"
#include "copy/copy.h"
#include "core/number.h"
#include "mpi/library.h"

static char letter_of(const cufc_mpi_call *call, void *const *argument)
{
    return argument ? call->is.signature[argument - call->arguments] : '-';
}

static size_t width_of(const cufc_mpi_call *call, void *const *argument)
{
    char letter = letter_of(call, argument);
    bool is_wide =
        strchr("aA", letter) || (call->is.has_wide_counts && strchr("nNvVWdDzye", letter));
    return is_wide ? sizeof(int64_t) : sizeof(int);
}

int64_t cufc_mpi_number(const cufc_mpi_call *call, void *const *argument, int position)
{
    size_t width = width_of(call, argument);
    return cufc_load_integer((const char *)*argument + (size_t)position * width, width);
}

bool cufc_mpi_is_collective(const cufc_mpi_call *call)
{
    return cufc_mpi_has(call, "rNvo") && cufc_mpi_has(call, "ch");
}

static void count_neighbours(const int *comm, cufc_mpi_group *group)
{
    int topology = 0;
    CUFC_MPI(topo_test, comm, &topology);
    if (topology == cufc_mpi()->cartesian) {
        CUFC_MPI(cartdim_get, comm, &group->sources);
        group->targets = group->sources *= 2;
    } else if (topology == cufc_mpi()->graph) {
        CUFC_MPI(graph_neighbors_count, comm, &group->rank, &group->sources);
        group->targets = group->sources;
    } else {
        CUFC_MPI(dist_graph_neighbors_count, comm, &group->sources, &group->targets, &(int){0});
    }
}

static const cufc_mpi_group *group_of(cufc_mpi_staging *s)
{
    cufc_mpi_group *group = &s->group;
    if (group->size > 0)
        return group;
    const int *comm = cufc_mpi_argument(s->call, "ch");
    int is_inter = 0;
    CUFC_MPI(comm_test_inter, comm, &is_inter);
    CUFC_MPI(comm_rank, comm, &group->rank);
    CUFC_MPI(comm_size, comm, &group->size);
    group->is_inter = is_inter;
    group->sources = group->size;
    if (is_inter)
        CUFC_MPI(comm_remote_size, comm, &group->sources);
    group->targets = group->sources;
    if (cufc_mpi_has(s->call, "h"))
        count_neighbours(comm, group);
    return group;
}

// Without an interface, an integer that is kept on the device arrives by its address there. Lists
// come last, since their length depends on the communicator. One that is not used may be shorter.
static void fetch_integers(cufc_mpi_staging *s)
{
    cufc_mpi_call *call = s->call;
    for (int i = (int)strlen(call->is.signature); i >= 0; i--) {
        void **argument = &call->arguments[i];
        char letter = call->is.signature[i];
        cufc_block block;
        if ((letter && strchr("SRMBCTGX", letter)) || !cufc_find_block(*argument, &block) ||
            block.space != CUFC_DEVICE)
            continue;
        if (!letter || strchr("-xysqP", letter))
            cufc_stop(call->is.name, "argument %d cannot be staged: it must be a host variable",
                      i + 1);
        size_t bytes = width_of(call, argument);
        void *copy = &s->integers[i];
        if (strchr("vVdDAu", letter)) {
            const cufc_mpi_group *group = group_of(s);
            int peers = group->sources > group->targets ? group->sources : group->targets;
            bytes *= (size_t)(letter == 'V' ? group->size : peers);
            copy = memset(cufc_mpi_add_list(&s->message, bytes), 0, bytes);
        }
        size_t held = (size_t)(block.address + block.bytes - (char *)*argument);
        cufc_section far = cufc_section_of_bytes(*argument, bytes < held ? bytes : held);
        cufc_section near = cufc_packed_like(&far, far.element, copy);
        cufc_copy(call->is.name, &near, &far);
        *argument = copy;
    }
}

void cufc_mpi_find_operands(cufc_mpi_staging *s, cufc_mpi_call *call)
{
    s->call = call;
    s->message.site = call->is.name;
    s->operand_count = s->group.size = s->message.buffer_count = s->message.list_count = 0;
    s->message.may_be_short = s->message.passes_device_data = false;
    fetch_integers(s);
    for (void **argument = call->arguments; letter_of(call, argument); argument++) {
        char letter = letter_of(call, argument);
        for (cufc_mpi_operand *o = s->operands; o < s->operands + s->operand_count; o++) {
            bool is_described = o->types || letter_of(call, o->counts) == 'z';
            if (strchr("nNvVWz", letter) && !o->counts)
                o->counts = argument;
            else if (strchr("dDA", letter) && !is_described)
                o->displacements = argument;
            else if (strchr("tu", letter) && !is_described)
                o->types = argument;
            else if (letter == 'p' && !o->peer)
                o->peer = argument;
        }
        if (strchr("SRMBCTGX", letter))
            s->operands[s->operand_count++] = (cufc_mpi_operand){
                letter, .buffer = argument,
                .address =
                    call->is.has_descriptors ? ((cufc_descriptor *)*argument)->base : *argument};
    }
}

static bool is_root(cufc_mpi_staging *s)
{
    const cufc_mpi_group *group = group_of(s);
    return *cufc_mpi_argument(s->call, "r") == (group->is_inter ? cufc_mpi()->root : group->rank);
}

// On an intercommunicator, the root's group takes no part in what each process sends or receives.
bool cufc_mpi_takes_part(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    const int *root = cufc_mpi_argument(s->call, "r");
    if (o->peer && *(int *)*o->peer == cufc_mpi()->no_process)
        return false;
    if (o->role == 'T' || o->role == 'G')
        return is_root(s);
    return !root || *root >= 0 || (o->role == 'C' && is_root(s));
}

bool cufc_mpi_only_sends(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    return o->role == 'S' || o->role == 'T' || (o->role == 'C' && is_root(s));
}

static int peer_count(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    return cufc_mpi_only_sends(s, o) ? group_of(s)->targets : group_of(s)->sources;
}

static bool has_type_for_each_peer(const cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    return letter_of(s->call, o->types) == 'u';
}

// The elements of an operand without displacements.
static int64_t total_count(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    char counting = letter_of(s->call, o->counts);
    if (!o->counts)
        return 1;
    int64_t total = cufc_mpi_number(s->call, o->counts, 0);
    if (counting == 'z')
        return total - cufc_mpi_number(s->call, o->counts + 1, 0);
    if (counting != 'V' && counting != 'W')
        return counting == 'N' ? total * peer_count(s, o) : total;
    const cufc_mpi_group *group = group_of(s);
    if (o != s->operands && !cufc_mpi_is_in_place(s->operands->address))
        return cufc_mpi_number(s->call, o->counts, counting == 'V' ? group->rank : 0);
    for (int rank = 1; rank < group->size; rank++)
        total += cufc_mpi_number(s->call, o->counts, counting == 'V' ? rank : 0);
    return total;
}

// The elements for one peer, or all of them. The piece is empty if they hold no bytes.
static cufc_mpi_piece take_piece(cufc_mpi_staging *s, const cufc_mpi_operand *o, int peer)
{
    const cufc_mpi_call *call = s->call;
    cufc_mpi_piece piece = {.count = o->displacements ? cufc_mpi_number(call, o->counts, peer)
                                                      : total_count(s, o)};
    if (piece.count <= 0)
        return (cufc_mpi_piece){0};
    int handle = o->types ? ((int *)*o->types)[has_type_for_each_peer(s, o) ? peer : 0]
                          : cufc_mpi()->byte_type;
    int64_t displacement = o->displacements ? cufc_mpi_number(call, o->displacements, peer) : 0;
    bool counts_bytes = displacement != 0 && has_type_for_each_peer(s, o);
    piece.type =
        cufc_mpi_take_type(call->is.name, handle, cufc_mpi_is_bottom(o->address) && !counts_bytes);
    piece.offset = !o->types      ? cufc_mpi_number(call, o->counts + 1, 0)
                   : counts_bytes ? displacement
                                  : displacement * piece.type.shape.extent;
    piece.count = piece.type.shape.bytes ? piece.count : 0;
    return piece;
}

static bool any_piece(cufc_mpi_staging *s, const cufc_mpi_operand *o,
                      bool (*holds)(const cufc_mpi_piece *))
{
    bool is_found = false;
    int peers = !o->types || !cufc_mpi_takes_part(s, o) ? 0
                : o->displacements                      ? peer_count(s, o)
                                                        : 1;
    for (int peer = 0; peer < peers && !is_found; peer++) {
        cufc_mpi_piece piece = take_piece(s, o, peer);
        is_found = piece.count && holds(&piece);
        cufc_mpi_drop_type(&piece.type);
    }
    return is_found;
}

// With MPI_BOTTOM the addresses are in the datatypes, or in displacements that count bytes.
static bool has_device_address(const cufc_mpi_piece *piece)
{
    return cufc_is_device_memory(cufc_mpi_sample(&piece->type, (char *)piece->offset));
}

bool cufc_mpi_is_on_device(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    return o->types && cufc_mpi_is_bottom(o->address) ? any_piece(s, o, has_device_address)
                                                      : cufc_is_device_memory(o->address);
}

void cufc_mpi_check_reading(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    const bool is_in_place = o != s->operands && cufc_mpi_is_in_place(s->operands->address) &&
                             cufc_mpi_has(s->call, "o");
    if (o->displacements || !o->types || cufc_mpi_is_bottom(o->address) ||
        cufc_mpi_is_in_place(o->address) || cufc_mpi_has(s->call, "P") ||
        !cufc_mpi_takes_part(s, o) || !(is_in_place || cufc_mpi_only_sends(s, o)))
        return;
    cufc_mpi_piece piece = take_piece(s, o, 0);
    if (piece.count && !piece.type.layout)
        cufc_check_host_access(o->address + piece.type.shape.first,
                               (size_t)(piece.count * piece.type.shape.bytes), false, NULL);
    cufc_mpi_drop_type(&piece.type);
}

static bool has_layout(const cufc_mpi_piece *piece)
{
    return piece->type.layout != NULL;
}

bool cufc_mpi_needs_packing(cufc_mpi_staging *s, const cufc_mpi_operand *o)
{
    return any_piece(s, o, has_layout);
}

// Pieces of different datatypes lie one after another in the stand-in.
static void list_pieces_of_each_type(cufc_mpi_staging *s, const cufc_mpi_operand *o,
                                     cufc_mpi_buffer *buffer)
{
    enum { ALIGNMENT = 16 };
    int peers = peer_count(s, o);
    size_t width = width_of(s->call, o->displacements);
    char *displacements = cufc_mpi_add_list(&s->message, (size_t)peers * width);
    int *types = cufc_mpi_add_list(&s->message, (size_t)peers * sizeof *types);
    int64_t used = 0;
    for (int peer = 0; peer < peers; peer++) {
        cufc_mpi_piece piece = take_piece(s, o, peer);
        types[peer] = piece.type.layout ? piece.type.packed_type : ((int *)*o->types)[peer];
        piece.staged_offset = used - (piece.type.layout ? 0 : piece.type.shape.first);
        if (width == sizeof(int) && piece.staged_offset != (int)piece.staged_offset)
            cufc_stop(buffer->site, "device data cannot be staged for this call beyond 2 GB");
        cufc_store_integer(displacements + (size_t)peer * width, width, piece.staged_offset);
        used += (piece.count * piece.type.shape.bytes + ALIGNMENT - 1) & -ALIGNMENT;
        if (piece.count)
            buffer->pieces[buffer->piece_count++] = piece;
    }
    if (buffer->piece_count) {
        *o->displacements = displacements;
        *o->types = types;
    }
}

void cufc_mpi_find_pieces(cufc_mpi_staging *s, const cufc_mpi_operand *o, cufc_mpi_buffer *buffer)
{
    int peers = o->displacements ? peer_count(s, o) : 1;
    cufc_mpi_piece *pieces = cufc_host_buffer(buffer->site, (size_t)peers * sizeof *pieces);
    buffer->pieces = pieces;
    if (o->displacements && has_type_for_each_peer(s, o)) {
        list_pieces_of_each_type(s, o, buffer);
        return;
    }
    for (int peer = 0; peer < peers; peer++) {
        cufc_mpi_piece piece = take_piece(s, o, peer);
        int64_t extent = cufc_mpi_staged_extent(buffer, &piece);
        piece.staged_offset = o->displacements
                                  ? cufc_mpi_number(s->call, o->displacements, peer) * extent
                                  : piece.offset;
        cufc_mpi_piece *last = buffer->piece_count ? &pieces[buffer->piece_count - 1] : NULL;
        if (last && last->staged_offset + last->count * extent == piece.staged_offset) {
            last->count += piece.count;
            cufc_mpi_drop_type(&piece.type);
        } else if (piece.count) {
            pieces[buffer->piece_count++] = piece;
        }
    }
    if (buffer->piece_count && pieces->type.layout && !buffer->keeps_holes)
        *o->types = &pieces->type.packed_type;
}
