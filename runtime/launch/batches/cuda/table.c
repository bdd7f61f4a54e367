// Writes passes into the table of their batch's kernel, and launches it whenever the table is full.
#include "launch/batches/batches.h"

#include "core/stop.h"

#include <string.h>

enum {
    TWO_POINTS_FROM = 1 << 15, // points of a pass
    FOUR_POINTS_FROM = 1 << 17,
    FIRST_ARCHITECTURE = 70, // code for an older one cannot wait for a stage, on any card
};

typedef struct {
    cufc_launch launch;
    cufc_batch_table table;
    int bytes, loop_count;
    unsigned blocks, stage_start;
    int stage;
    const cufc_held_loop *first;
} Writer;

// A kernel's error is left for cudaGetLastError.
void cufc_start_batch(const cufc_launch *launch, const cufc_held_loop *first)
{
    const cudaError_t status = cufc_start(launch, NULL, NULL);
    if (!first->is_kernel)
        cufc_check(status, first->code->kernel->site, "the launch of this loop and those after it");
}

cufc_axis_record cufc_axis_in_pass(const cufc_held_loop *loop, int axis)
{
    return (cufc_axis_record){(int)loop->bounds[axis].first, (int)loop->bounds[axis].step,
                              (unsigned)(loop->starts[axis] - loop->pass->starts[axis]),
                              (unsigned)loop->counts[axis]};
}

static void launch_table(Writer *writer)
{
    cufc_launch *launch = &writer->launch;
    if (writer->loop_count == 1) {
        cufc_launch_alone(writer->first, launch->stream);
    } else if (writer->loop_count) {
        cufc_workspace *workspace = writer->stage_start ? cufc_open_workspace(launch) : NULL;
        writer->table.finished = workspace ? cufc_zeroed_flags(launch, workspace) : NULL;
        launch->grid = (dim3){writer->blocks, 1, 1};
        launch->block = (dim3){CUFC_BATCH_BLOCK, 1, 1};
        cufc_start_batch(launch, writer->first);
        if (workspace)
            cufc_close_workspace(workspace);
    }
    writer->table.pass_count = writer->bytes = writer->loop_count = 0;
    writer->blocks = writer->stage_start = 0;
}

static void append(Writer *writer, const void *record, size_t bytes)
{
    memcpy(writer->table.records + writer->bytes, record, bytes);
    writer->bytes += (int)cufc_round_up((int64_t)bytes, CUFC_BATCH_ALIGNMENT);
}

static int bytes_of(const cufc_held_loop *loop)
{
    return (int)(sizeof(cufc_loop_record) + (size_t)loop->code->depth * sizeof(cufc_axis_record)) +
           (int)cufc_round_up((int64_t)loop->code->argument_bytes, CUFC_BATCH_ALIGNMENT);
}

// A pass that outgrows the table goes on in the next launch.
static void write_pass(Writer *writer, const cufc_pass *pass)
{
    const int64_t points = cufc_points_of(pass), row = pass->ends[0] - pass->starts[0];
    cufc_pass_record record = {.points = points >= FOUR_POINTS_FROM  ? 4
                                         : points >= TWO_POINTS_FROM ? 2
                                                                     : 1};
    while (record.points > 1 && 4 * row < 3 * CUFC_WARP * record.points)
        record.points /= 2;
    int64_t threads = 1;
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        record.extents[axis] = (unsigned)(pass->ends[axis] - pass->starts[axis]);
        if (!axis && record.points > 1)
            record.extents[0] =
                (unsigned)cufc_ceiling_ratio(row, (int64_t)CUFC_WARP * record.points) * CUFC_WARP;
        threads *= record.extents[axis];
    }
    const unsigned blocks = (unsigned)cufc_ceiling_ratio(threads, CUFC_BATCH_BLOCK);
    const unsigned resident = (unsigned)writer->launch.card->processors * CUFC_BATCH_BLOCKS_EACH;

    for (const cufc_held_loop *loop = pass->first; loop;) {
        const bool has_stages = writer->stage_start || pass->stage != writer->stage;
        if (loop != pass->first || writer->table.pass_count == CUFC_BATCH_PASSES ||
            (has_stages && writer->blocks + blocks > resident) ||
            writer->bytes + (int)sizeof record + bytes_of(loop) > CUFC_BATCH_RECORD_BYTES)
            launch_table(writer);
        if (pass->stage != writer->stage)
            writer->stage_start = writer->blocks;
        writer->stage = pass->stage;
        writer->first = writer->loop_count ? writer->first : loop;
        writer->table.first_blocks[writer->table.pass_count] = writer->blocks;
        writer->table.places[writer->table.pass_count++] = (unsigned short)writer->bytes;
        writer->blocks += blocks;
        char *place = writer->table.records + writer->bytes;
        writer->bytes += (int)sizeof record;
        record.awaited_blocks = writer->stage_start;
        for (record.loop_count = 0;
             loop && writer->bytes + bytes_of(loop) <= CUFC_BATCH_RECORD_BYTES;
             loop = loop->next, record.loop_count++) {
            const cufc_loop_record head = {loop->code->number, loop->code->depth, bytes_of(loop),
                                           0};
            append(writer, &head, sizeof head);
            for (int axis = 0; axis < head.depth; axis++) {
                const cufc_axis_record bounds = cufc_axis_in_pass(loop, axis);
                append(writer, &bounds, sizeof bounds);
            }
            append(writer, loop->arguments, loop->code->argument_bytes);
        }
        writer->loop_count += record.loop_count;
        memcpy(place, &record, sizeof record);
    }
}

void cufc_launch_passes(cufc_pass *const *passes, int count, cudaStream_t stream)
{
    if (count == 1 && !passes[0]->first->next) {
        cufc_launch_alone(passes[0]->first, stream);
        return;
    }
    Writer writer;
    writer.loop_count = writer.stage = 0;
    launch_table(&writer);
    const cufc_config config = {.stream = stream};
    void *parameters[] = {&writer.table};
    const cufc_launch_request request = {
        .config = &config, .parameters = parameters, .backwards = &writer.table.backwards};
    cufc_begin_launch(&writer.launch, passes[0]->first->code->batch, &request);
    for (int k = 0; k < count; k++)
        if (writer.launch.loaded->general.architecture >= FIRST_ARCHITECTURE)
            write_pass(&writer, passes[k]);
        else
            for (const cufc_held_loop *loop = passes[k]->first; loop; loop = loop->next)
                cufc_launch_alone(loop, stream);
    launch_table(&writer);
}
