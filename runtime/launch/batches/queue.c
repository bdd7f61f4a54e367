// Holds loops back, and gives each the earliest place that its footprint allows. The queue has
// either small loops, whose cost is their launch, or one pass of large ones, whose cost is memory.
#include "launch/batches/batches.h"

#include "core/held.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_QUEUED_ACCESSES = 512,
    MOST_ARGUMENT_BYTES = 16 * 1024,
    MOST_BUFFERS = 48,
    MOST_STAGES = 24,       // the card is idle while the host gathers them
    DEAREST_ITERATION = 96, // in accesses; a dearer one gains more from its own kernel's mapping
    DEAREST_LARGE_ITERATION = 16,
    SMALL_LOOP_ACCESSES = 1 << 21, // about what the card does in the time of a launch or two
    CHEAPEST_ITERATION = 4,
    SCATTERED_FACTOR = 4, // for threads that each take a sector of their own
    NEAR_BYTES = 32,
    KNOWN_PLACES = 4096,
};

// Where a small loop went. Time steps repeat themselves, so most need no search.
typedef struct {
    uint64_t digest; // of its footprint, and of all those before it in the queue
    int16_t pass;    // -1 for a new one
    int16_t stage;
    bool starts_with_pass;
} Place;

typedef struct {
    cudaStream_t stream;
    bool is_large;
    int loop_count, pass_count, stage_count, access_count;
    size_t argument_bytes;
    uint64_t digest;
    Place places[KNOWN_PLACES];
    int buffer_count;
    void *buffers[MOST_BUFFERS]; // to release once the loops are launched
    cufc_held_loop loops[CUFC_MOST_HELD];
    cufc_pass passes[CUFC_MOST_HELD];
    cufc_access accesses[MOST_QUEUED_ACCESSES];
    _Alignas(CUFC_BATCH_ALIGNMENT) char arguments[MOST_ARGUMENT_BYTES];

    // Of the loop that is being described. Until its bounds are known, an access has its base in
    // `low`, its offset in `origin`, and strides for a unit of each index.
    bool is_describing;
    int64_t cost;
    cufc_loop_bounds threads[3]; // of a kernel
    int described_count;
    cufc_access described[CUFC_MOST_ACCESSES];
} Queue;

static _Thread_local Queue *queue;
static pthread_key_t owner; // frees it when the thread ends
static bool are_all_large;  // for tests

__attribute__((constructor)) static void prepare(void)
{
    are_all_large = getenv("CUFC_TEST_LARGE_LOOPS");
    pthread_key_create(&owner, free);
}

// ---- Footprints ----

bool cufc_open_footprint(int64_t cost)
{
    if (!cufc_is_holding())
        return false;
    if (!queue)
        pthread_setspecific(owner, queue = cufc_zeroed(1, sizeof *queue));
    queue->cost = cost;
    queue->described_count = 0;
    return queue->is_describing = cost <= DEAREST_ITERATION;
}

void cufc_add_to_footprint(bool writes, const void *base, int64_t bytes, int depth,
                           const int64_t *terms, int count)
{
    cufc_access *access = &queue->described[queue->described_count];
    access->low = (int64_t)base;
    access->writes = writes;
    access->is_unknown = !bytes;
    access->origin = terms[0];
    access->bytes = bytes;
    for (int axis = 0; axis < CUFC_AXES; axis++)
        access->strides[axis] = axis < depth ? terms[1 + axis] : 0;
    access->span_count = 0;
    for (int k = 1 + depth; k < count; k += 2) {
        if (terms[k + 1] < 1)
            return;
        if (terms[k + 1] > 1)
            access->spans[access->span_count++] = (cufc_span_of_places){terms[k], terms[k + 1]};
    }
    queue->described_count += base || !bytes; // an array that is absent is not accessed
}

void cufc_limit_threads(int axis, int64_t first, int64_t last)
{
    queue->threads[axis] = (cufc_loop_bounds){cufc_greatest(first, 0), last, 1};
}

static bool is_narrow(int64_t value)
{
    return value > INT32_MIN && value < INT32_MAX;
}

// Turns a described access into addresses for the loop's bounds, with strides from one iteration to
// the next. Fails where offsets of 32 bits may not reach it.
static bool locate(cufc_access *access, const cufc_held_loop *loop)
{
    if (access->is_unknown) {
        access->low = 0;
        access->high = INT64_MAX;
        return true;
    }
    __int128 origin = access->origin, below = 0, above = 0;
    for (int k = 0; k < loop->code->depth + access->span_count; k++) {
        const int span = k - loop->code->depth;
        __int128 stride = span < 0 ? access->strides[k] : access->spans[span].stride;
        if (span < 0) {
            origin += stride * loop->bounds[k].first;
            stride *= loop->bounds[k].step;
            access->strides[k] = (int64_t)stride;
        }
        if (stride > INT64_MAX >> 16 || stride < INT64_MIN >> 16)
            return false;
        *(stride < 0 ? &below : &above) +=
            stride * ((span < 0 ? loop->counts[k] : access->spans[span].count) - 1);
    }
    const int64_t base = access->low, limit = INT32_MAX * access->bytes;
    access->origin = base + (int64_t)origin;
    access->low = access->origin + (int64_t)below;
    access->high = access->origin + (int64_t)above + access->bytes;
    return origin + below > -limit && origin + above < limit;
}

static void start_at_indices(cufc_held_loop *loop)
{
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        loop->starts[axis] = loop->bounds[axis].step == 1 ? loop->bounds[axis].first : 0;
        loop->halo[axis] = 0;
    }
}

static int64_t iterations_of(const cufc_held_loop *loop)
{
    return loop->counts[0] * loop->counts[1] * loop->counts[2] * loop->counts[3];
}

// Returns the number of iterations, or -1 for a loop that must go by itself.
static int64_t measure(cufc_held_loop *loop, const cufc_config *config)
{
    int64_t iterations = 1;
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        const cufc_loop_bounds bounds =
            axis < loop->code->depth ? config->loops[axis] : (cufc_loop_bounds){0, 0, 1};
        if (!is_narrow(bounds.first) || !is_narrow(bounds.last) || !is_narrow(bounds.step) ||
            !bounds.step)
            return -1;
        const int64_t length = bounds.last - bounds.first + bounds.step;
        loop->bounds[axis] = bounds;
        loop->counts[axis] = cufc_greatest(bounds.step == 1 ? length : length / bounds.step, 0);
        iterations *= loop->counts[axis];
        if (iterations > INT32_MAX / 2)
            return -1;
    }
    start_at_indices(loop);
    for (int axis = 0; axis < 3; axis++) { // its own launch reports a block that is wrong
        loop->grid[axis] = config->grid[axis];
        loop->block[axis] = config->block[axis];
        if (loop->block[axis] < 1 && loop->block[axis] != CUFC_STAR)
            return -1;
    }
    loop->low = loop->written_low = INT64_MAX;
    loop->high = loop->written_high = 0;
    for (int k = 0; iterations && k < queue->described_count; k++) {
        cufc_access *access = &queue->described[k];
        if (!locate(access, loop))
            return -1;
        loop->low = cufc_least(loop->low, access->low);
        loop->high = cufc_greatest(loop->high, access->high);
        if (access->writes) {
            loop->written_low = cufc_least(loop->written_low, access->low);
            loop->written_high = cufc_greatest(loop->written_high, access->high);
        }
    }
    return iterations;
}

static bool runs_along_memory(const cufc_held_loop *loop)
{
    for (int k = 0; k < loop->access_count; k++)
        if (labs(loop->accesses[k].strides[0]) > NEAR_BYTES)
            return false;
    return loop->counts[0] >= CUFC_WARP;
}

// ---- Passes ----

static void widen(cufc_pass *pass, const cufc_held_loop *loop)
{
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        pass->starts[axis] = cufc_least(pass->starts[axis], loop->starts[axis]);
        pass->ends[axis] = cufc_greatest(pass->ends[axis], loop->starts[axis] + loop->counts[axis]);
    }
}

static void join(cufc_pass *pass, cufc_held_loop *loop)
{
    if (!pass->first) {
        memcpy(pass->starts, loop->starts, sizeof pass->starts);
        memcpy(pass->ends, loop->starts, sizeof pass->ends);
    }
    *(pass->first ? &pass->last->next : &pass->first) = loop;
    pass->last = loop;
    loop->pass = pass;
    loop->next = NULL;
    if (!pass->is_tiled)
        widen(pass, loop);
}

// Whether it can follow the pass's loops point by point, and leaves few of the points idle.
static bool fits_at_its_start(const cufc_pass *pass, const cufc_held_loop *loop)
{
    cufc_pass wider = *pass;
    widen(&wider, loop);
    double points = 1;
    for (int axis = 0; axis < CUFC_AXES; axis++)
        points *= (double)(wider.ends[axis] - wider.starts[axis]);
    const cufc_held_loop *lead = pass->first;
    const int64_t needed = cufc_greatest(iterations_of(loop), iterations_of(lead));
    if (points > 1.5 * (double)needed + CUFC_BATCH_BLOCK)
        return false;
    for (const cufc_held_loop *earlier = lead; earlier; earlier = earlier->next)
        if (cufc_points_conflict(earlier, loop))
            return false;
    return true;
}

// Loops are aligned by their indices, or else by their first iterations, as array statements are.
static bool fits(const cufc_pass *pass, cufc_held_loop *loop)
{
    const cufc_held_loop *lead = pass->first;
    if (lead->code->depth != loop->code->depth)
        return false;
    if (fits_at_its_start(pass, loop))
        return true;
    cufc_held_loop moved = *loop;
    memcpy(moved.starts, lead->starts, sizeof moved.starts);
    if (memcmp(moved.starts, loop->starts, sizeof moved.starts) == 0 ||
        !fits_at_its_start(pass, &moved))
        return false;
    *loop = moved;
    return true;
}

// Whether the loop and the pass have half an array in common, without which joining saves nothing.
static bool shares_data(const cufc_pass *pass, const cufc_held_loop *loop)
{
    for (const cufc_held_loop *earlier = pass->first; earlier; earlier = earlier->next)
        for (int k = 0; k < earlier->access_count; k++)
            for (int own = 0; own < loop->access_count; own++) {
                const cufc_access *a = &earlier->accesses[k], *b = &loop->accesses[own];
                if (!a->is_unknown && !b->is_unknown &&
                    cufc_least(a->high, b->high) - cufc_greatest(a->low, b->low) >
                        (loop->counts[0] * loop->counts[1] * loop->counts[2]) * b->bytes / 2)
                    return true;
            }
    return false;
}

// Returns the pass that a small loop can join, or else sets the stage for a pass of its own. It can
// join only the last pass that it depends on, and only if it depends on no other of that stage.
static cufc_pass *search_for_place(cufc_held_loop *loop, int *stage)
{
    cufc_pass *latest = NULL; // that it depends on
    bool has_several = false; // of that stage
    for (const cufc_held_loop *earlier = queue->loops + queue->loop_count;
         earlier > queue->loops;) {
        cufc_pass *pass = (--earlier)->pass;
        if (latest && (pass == latest || pass->stage < latest->stage + has_several))
            continue;
        if (!cufc_loops_conflict(earlier, loop))
            continue;
        has_several = latest && pass->stage == latest->stage;
        latest = pass;
    }
    *stage = latest ? latest->stage + 1 : 0;
    return latest && !has_several && fits(latest, loop) ? latest : NULL;
}

static uint64_t mix(uint64_t digest, int64_t value)
{
    digest = (digest ^ (uint64_t)value) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 29;
}

static uint64_t digest_with(uint64_t digest, const cufc_held_loop *loop)
{
    const int depth = loop->code->depth;
    digest = mix(mix(digest, (int64_t)loop->code), loop->access_count);
    for (int axis = 0; axis < depth; axis++)
        digest = mix(mix(digest, loop->starts[axis]), loop->counts[axis]);
    for (int k = 0; k < loop->access_count; k++) {
        const cufc_access *access = &loop->accesses[k];
        digest = mix(mix(digest, access->origin),
                     access->bytes << 4 | access->span_count << 1 | access->writes);
        for (int axis = 0; axis < depth; axis++)
            digest = mix(digest, access->strides[axis]);
        for (int span = 0; span < access->span_count; span++)
            digest = mix(mix(digest, access->spans[span].stride), access->spans[span].count);
    }
    return digest;
}

static cufc_pass *place_small(cufc_held_loop *loop, int *stage)
{
    queue->digest = digest_with(queue->loop_count ? queue->digest : 0, loop);
    Place *place = &queue->places[queue->digest % KNOWN_PLACES];
    if (place->digest != queue->digest) {
        const cufc_pass *pass = search_for_place(loop, stage);
        *place =
            (Place){queue->digest, (int16_t)(pass ? pass - queue->passes : -1), (int16_t)*stage,
                    pass && memcmp(loop->starts, pass->first->starts, sizeof loop->starts) == 0};
    }
    cufc_pass *pass = place->pass < 0 ? NULL : &queue->passes[place->pass];
    if (pass && place->starts_with_pass)
        memcpy(loop->starts, pass->first->starts, sizeof loop->starts);
    *stage = place->stage;
    return pass;
}

static cufc_pass *place_large(cufc_held_loop *loop)
{
    cufc_pass *pass = queue->passes;
    return shares_data(pass, loop) &&
                   ((!pass->is_tiled && fits(pass, loop)) || cufc_tile_with(pass, loop))
               ? pass
               : NULL;
}

// ---- The queue ----

cufc_config cufc_config_of(const cufc_held_loop *loop, cudaStream_t stream)
{
    cufc_config config = {.stream = stream};
    memcpy(config.grid, loop->grid, sizeof loop->grid);
    memcpy(config.block, loop->block, sizeof loop->block);
    memcpy(config.loops, loop->bounds, sizeof loop->bounds);
    return config;
}

void cufc_launch_alone(const cufc_held_loop *loop, cudaStream_t stream)
{
    const cufc_config config = cufc_config_of(loop, stream);
    loop->code->launch_alone(&config, loop->arguments);
}

static void trace_passes(cufc_pass *const *passes, int count)
{
    int loops = 0;
    for (int k = 0; k < count && cufc_tracing(); k++)
        for (const cufc_held_loop *loop = passes[k]->first; loop; loop = loop->next)
            loops++;
    if (loops < 2)
        return;
    const int stages = passes[count - 1]->stage + 1;
    cufc_trace("%s: %d loops go together, in %d pass%s and %d stage%s",
               passes[0]->first->code->kernel->site, loops, count, count > 1 ? "es" : "", stages,
               stages > 1 ? "s" : "");
    for (int k = 0; k < count; k++)
        for (const cufc_held_loop *loop = passes[k]->first; loop; loop = loop->next)
            cufc_trace("%s: %s is in pass %d, stage %d%s", loop->code->kernel->site,
                       loop->code->kernel->name, k + 1, passes[k]->stage + 1,
                       passes[k]->is_tiled ? ", which runs in tiles" : "");
}

static void launch_passes(cufc_pass *const *passes, int count)
{
    trace_passes(passes, count);
    cufc_launch_passes(passes, count, queue->stream);
}

static void send_stages(void)
{
    cufc_pass *ordered[CUFC_MOST_HELD];
    int count = 0;
    for (int stage = 0; stage < queue->stage_count; stage++)
        for (cufc_pass *pass = queue->passes; pass < queue->passes + queue->pass_count; pass++)
            if (pass->stage == stage)
                ordered[count++] = pass;
    launch_passes(ordered, count);
}

// Whether tiles pay is known only once their pass is complete. If not, its loops are grouped as
// they would have been without them.
static void send_tiles(void)
{
    cufc_pass *pass = queue->passes;
    if (cufc_launch_tiles(pass, queue->stream, are_all_large)) {
        trace_passes(&pass, 1);
        return;
    }
    *pass = (cufc_pass){0};
    for (cufc_held_loop *loop = queue->loops; loop < queue->loops + queue->loop_count; loop++) {
        start_at_indices(loop);
        if (pass->first && !(shares_data(pass, loop) && fits(pass, loop))) {
            launch_passes(&pass, 1);
            *pass = (cufc_pass){0};
        }
        join(pass, loop);
    }
    launch_passes(&pass, 1);
}

static void send(void)
{
    if (queue->passes->is_tiled)
        send_tiles();
    else
        send_stages();
    queue->loop_count = queue->pass_count = queue->stage_count = queue->access_count = 0;
    queue->argument_bytes = 0;
    while (queue->buffer_count)
        cufc_release_after_stream(queue->buffers[--queue->buffer_count], queue->stream);
}

bool cufc_hold_release(void *buffer, cudaStream_t stream)
{
    if (!queue || !queue->loop_count || queue->is_large || queue->stream != stream ||
        queue->buffer_count == MOST_BUFFERS || cufc_block_keeper)
        return false;
    queue->buffers[queue->buffer_count++] = buffer;
    return true;
}

static void enqueue(const cufc_held_loop *given, cufc_pass *pass, int stage)
{
    cufc_held_loop *loop = &queue->loops[queue->loop_count++];
    *loop = *given;
    loop->accesses = memcpy(queue->accesses + queue->access_count, given->accesses,
                            (size_t)given->access_count * sizeof(cufc_access));
    queue->access_count += given->access_count;
    loop->arguments = memcpy(queue->arguments + queue->argument_bytes, given->arguments,
                             given->code->argument_bytes);
    queue->argument_bytes +=
        (size_t)cufc_round_up((int64_t)given->code->argument_bytes, CUFC_BATCH_ALIGNMENT);
    if (!pass) {
        pass = &queue->passes[queue->pass_count++];
        *pass = (cufc_pass){.stage = stage};
        queue->stage_count = (int)cufc_greatest(queue->stage_count, stage + 1);
    }
    join(pass, loop);
    cufc_note_held(send);
}

static bool take_description(void)
{
    if (!queue || !queue->is_describing)
        return false;
    queue->is_describing = false;
    return true;
}

static bool hold(cufc_holdable *code, const cufc_config *config, void *arguments, bool is_kernel)
{
    cufc_held_loop loop; // clearing all of it would take an eighth of this function's time
    loop.code = code;
    loop.arguments = arguments;
    loop.accesses = queue->described;
    loop.access_count = queue->described_count;
    loop.is_kernel = is_kernel;
    loop.next = NULL;
    const int64_t iterations = arguments ? measure(&loop, config) : -1;
    if (iterations <= 0)
        return iterations == 0;
    const bool is_along = runs_along_memory(&loop);
    const bool is_large = are_all_large || iterations *
                                                   cufc_greatest(queue->cost, CHEAPEST_ITERATION) *
                                                   (is_along ? 1 : SCATTERED_FACTOR) >
                                               SMALL_LOOP_ACCESSES;
    if (is_large && !are_all_large && (!is_along || queue->cost > DEAREST_LARGE_ITERATION))
        return false;
    // Threads that meet in memory may count on their blocks and warps.
    if (is_kernel && cufc_points_conflict(&loop, &loop))
        return false;

    if (!__atomic_load_n(&code->has_run, __ATOMIC_RELAXED)) {
        __atomic_store_n(&code->has_run, true, __ATOMIC_RELAXED);
        cufc_note_new_loop();
    }
    cufc_order_after_wait(config->stream);
    if (queue->loop_count &&
        (config->stream != queue->stream || code->batch != queue->loops[0].code->batch ||
         is_large != queue->is_large || queue->loop_count == CUFC_MOST_HELD ||
         queue->stage_count == MOST_STAGES ||
         queue->access_count + loop.access_count > MOST_QUEUED_ACCESSES ||
         queue->argument_bytes + code->argument_bytes > MOST_ARGUMENT_BYTES))
        cufc_send_held();
    int stage = 0;
    cufc_pass *pass = is_large ? NULL : place_small(&loop, &stage);
    if (is_large && queue->loop_count) {
        pass = place_large(&loop);
        if (!pass)
            cufc_send_held();
    }
    queue->stream = config->stream;
    queue->is_large = is_large;
    enqueue(&loop, pass, stage);
    return true;
}

bool cufc_hold_loop(cufc_holdable *code, const cufc_config *config, void *arguments)
{
    return take_description() && hold(code, config, arguments, false);
}

// A launch that CUDA may refuse is made by itself, so that the program gets its error.
bool cufc_hold_kernel(cufc_holdable *code, const cufc_config *config, void *arguments)
{
    static const int32_t LARGEST_BLOCK[] = {1024, 1024, 64},
                         LARGEST_GRID[] = {INT32_MAX, 65535, 65535};
    if (!take_description() || config->shared_bytes || cufc_is_being_captured(config->stream))
        return false;
    cufc_config as_loop = *config;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t grid = config->grid[axis], block = config->block[axis];
        const int64_t threads = (int64_t)grid * block;
        if (grid < 1 || grid > LARGEST_GRID[axis] || block < 1 || block > LARGEST_BLOCK[axis] ||
            threads > (axis < code->depth ? INT32_MAX : 1))
            return false;
        as_loop.loops[axis] = queue->threads[axis];
        as_loop.loops[axis].last = cufc_least(queue->threads[axis].last, threads - 1);
    }
    return config->block[0] * config->block[1] * config->block[2] <= LARGEST_BLOCK[0] &&
           hold(code, &as_loop, arguments, true);
}
