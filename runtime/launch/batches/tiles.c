// Puts large loops that hand values on to neighbouring points into one pass of tiles. A block runs
// each loop on its tile, and on the halo round it that later loops read. So it reads only what it
// has stored itself, which the cache still holds.
//
// Neighbouring blocks both run a halo, in any order. That is sound if they store the same values:
// nothing in the pass may change what such a loop reads, or store where it does.
#include "launch/batches/batches.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LOOPS = 8, MOST_SHIFT = 16 }; // between the edges of two loops

// Offsets along each axis, in iterations.
typedef struct {
    bool is_empty;
    int64_t low[CUFC_AXES], high[CUFC_AXES];
} Box;

static void include(Box *box, const Box *part, const Box *shift)
{
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        const int64_t low = part->low[axis] + shift->low[axis];
        const int64_t high = part->high[axis] + shift->high[axis];
        box->low[axis] = box->is_empty ? low : cufc_least(box->low[axis], low);
        box->high[axis] = box->is_empty ? high : cufc_greatest(box->high[axis], high);
    }
    box->is_empty = false;
}

// The earlier loop's iteration less the later one's, wherever they reach the same element. Fails
// unless both go through one array alike, and neither runs off one row into the other's next.
static bool find_offsets(cufc_side earlier, cufc_side later, Box *box)
{
    const cufc_access *first = earlier.access, *second = later.access;
    const int depth = earlier.loop->code->depth;
    if (first->is_unknown || second->is_unknown || first->span_count ||
        first->bytes != second->bytes ||
        memcmp(first->strides, second->strides, sizeof second->strides) != 0)
        return false;
    *box = (Box){0};
    int64_t distance = second->origin - first->origin;
    for (int axis = depth - 1; axis >= 0; axis--) {
        const int64_t stride = first->strides[axis];
        if (stride < 1)
            return false;
        box->low[axis] = box->high[axis] =
            (distance + (distance < 0 ? -stride : stride) / 2) / stride;
        distance -= box->low[axis] * stride;
    }
    for (const cufc_span_of_places *span = second->spans; span < second->spans + second->span_count;
         span++) {
        int axis = 0;
        while (axis < depth && first->strides[axis] != labs(span->stride))
            axis++;
        if (axis == depth)
            return false;
        *(span->stride < 0 ? &box->low[axis] : &box->high[axis]) +=
            span->stride < 0 ? 1 - span->count : span->count - 1;
    }
    int64_t reach = first->bytes;
    for (int axis = 0; axis < depth; axis++) {
        if (first->strides[axis] < reach)
            return false;
        reach +=
            first->strides[axis] * cufc_greatest(earlier.loop->counts[axis] - 1 - box->low[axis],
                                                 later.loop->counts[axis] - 1 + box->high[axis]);
    }
    return !distance;
}

// Widens `needed` by the iterations of `earlier` that those of `later` in `run` depend on, and
// notes whether `later` overwrites anything of theirs.
static bool add_needs(const cufc_held_loop *earlier, const cufc_held_loop *later, const Box *run,
                      Box *needed, bool *is_overwritten)
{
    for (const cufc_access *a = earlier->accesses; a < earlier->accesses + earlier->access_count;
         a++)
        for (const cufc_access *b = later->accesses; b < later->accesses + later->access_count;
             b++) {
            const cufc_side one = {earlier, a}, other = {later, b};
            Box offsets;
            if (!cufc_accesses_conflict(one, other))
                continue;
            if (!find_offsets(one, other, &offsets))
                return false;
            *is_overwritten |= b->writes;
            include(needed, &offsets, run);
        }
    return true;
}

static bool may_run_twice(const cufc_held_loop *loop)
{
    for (const cufc_access *a = loop->accesses; a < loop->accesses + loop->access_count; a++) {
        if (a->writes && (a->is_unknown || a->span_count))
            return false;
        for (const cufc_access *b = loop->accesses; b < a; b++)
            if (cufc_accesses_conflict((cufc_side){loop, a}, (cufc_side){loop, b}))
                return false;
    }
    return loop->code->is_repeatable && !cufc_points_conflict(loop, loop);
}

// Works back from the last loop, to find the iterations of each that a tile's first point needs.
static bool find_halos(cufc_held_loop *const *loops, int count, Box *runs)
{
    const cufc_held_loop *last = loops[count - 1];
    for (int k = count - 1; k >= 0; k--) {
        Box *run = &runs[k];
        run->is_empty = true;
        bool is_overwritten = false;
        for (int later = k + 1; later < count; later++)
            if (!add_needs(loops[k], loops[later], &runs[later], run, &is_overwritten))
                return false;
        bool has_halo = false;
        for (int axis = 0; axis < CUFC_AXES; axis++) {
            if (run->is_empty)
                run->low[axis] = run->high[axis] =
                    last->bounds[axis].first - loops[k]->bounds[axis].first;
            const int64_t halo = run->high[axis] - run->low[axis];
            if (halo > (axis < 2 ? CUFC_WIDEST_HALO : 0) || labs(run->low[axis]) > MOST_SHIFT)
                return false;
            has_halo |= halo > 0;
        }
        run->is_empty = false;
        if (has_halo && (is_overwritten || !may_run_twice(loops[k])))
            return false;
    }
    return true;
}

static bool has_place_after(const cufc_held_loop *loop, const cufc_held_loop *previous)
{
    for (int axis = 0; axis < loop->code->depth; axis++)
        if (loop->bounds[axis].step != 1)
            return false;
    return loop->code->tiles &&
           (!previous || loop->code->tile_number > previous->code->tile_number);
}

bool cufc_tile_with(cufc_pass *pass, cufc_held_loop *added)
{
    cufc_held_loop *loops[MOST_LOOPS];
    Box runs[MOST_LOOPS];
    int count = 0;
    bool has_repeatable = false; // without one, no loop could have a halo
    for (cufc_held_loop *loop = pass->first; loop; loop = loop->next) {
        if (count == MOST_LOOPS - 1 || loop->code->depth != added->code->depth)
            return false;
        for (int axis = 0; axis < CUFC_AXES; axis++)
            if (labs(loop->counts[axis] - added->counts[axis]) > MOST_SHIFT)
                return false;
        has_repeatable |= loop->code->is_repeatable;
        loops[count++] = loop;
    }
    loops[count++] = added;
    for (int k = 0; k < count; k++)
        if (!has_repeatable || !has_place_after(loops[k], k ? loops[k - 1] : NULL))
            return false;
    if (!find_halos(loops, count, runs))
        return false;
    pass->is_tiled = true;
    for (int axis = 0; axis < CUFC_AXES; axis++) {
        pass->starts[axis] = INT64_MAX;
        pass->ends[axis] = INT64_MIN;
        for (int k = 0; k < count; k++) {
            loops[k]->starts[axis] = -runs[k].low[axis];
            loops[k]->halo[axis] = (int)(runs[k].high[axis] - runs[k].low[axis]);
            pass->starts[axis] = cufc_least(pass->starts[axis], loops[k]->starts[axis]);
            pass->ends[axis] =
                cufc_greatest(pass->ends[axis], loops[k]->counts[axis] - runs[k].high[axis]);
        }
    }
    return true;
}
