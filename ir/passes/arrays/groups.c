// Chooses which stages become one loop. The users of one array after another are put in a group,
// with all that must run between them, if some direction and lags keep their dependences. An array
// that fails is tried first instead, and the order that moves the fewest elements wins.
#include "ir/passes/arrays/stages.h"

#include "base/text.h"

#include <string.h>

enum {
    WIDEST_WINDOW = IR_LONGEST_LAG + 4,
    MOST_RETRIED_PAIRS = 200000, // of stages, times the streams
    SPECIES_GUESS = 8,           // the elements of a level, where an array has further axes
};

typedef VEC(int) Members;

static const IrDependence *between(const IrGrouping *grouping, int earlier, int later)
{
    return &grouping->graph.dependences[earlier * grouping->graph.stages.all.count + later];
}

static int line_of(const IrGrouping *grouping, int stage)
{
    return grouping->graph.stages.all.items[stage].statement->at.line;
}

static const char *name_of(const IrAccess *access)
{
    return access->root ? text_format("'%s'", access->root->name) : "a pointer's target";
}

// ---- Windows ----

bool ir_find_window(const IrGrouping *grouping, const IrStream *stream, int group, int64_t ends[2])
{
    ends[0] = INT64_MAX;
    ends[1] = INT64_MIN;
    VEC_EACH (stage, stream->stages) {
        if (grouping->group[*stage] != group)
            continue;
        VEC_EACH (use, grouping->graph.facts[*stage].uses) {
            int64_t offset =
                use->offset - (int64_t)grouping->direction[*stage] * grouping->lag[*stage];
            ends[0] = use->stream == stream ? MIN(ends[0], offset) : ends[0];
            ends[1] = use->stream == stream ? MAX(ends[1], offset) : ends[1];
        }
    }
    return ends[0] <= ends[1];
}

bool ir_is_contracted(const IrGrouping *grouping, const IrStream *stream)
{
    int64_t ends[2];
    bool is_swept = false;
    if (!stream->array || stream->irregular_use || !stream->stages.count ||
        ir_forced(grouping->graph.stages.trial->unit, "contract") < 0)
        return false;
    int group = grouping->group[stream->stages.items[0]];
    VEC_EACH (stage, stream->stages) {
        if (grouping->group[*stage] != group || grouping->graph.facts[*stage].is_immovable)
            return false;
        is_swept |= grouping->graph.stages.all.items[*stage].is_sweep;
    }
    return is_swept && ir_find_window(grouping, stream, group, ends) &&
           ends[1] - ends[0] < WIDEST_WINDOW;
}

static int64_t total_width(const IrGrouping *grouping, int group)
{
    int64_t total = 0, ends[2];
    VEC_EACH (stream, grouping->graph.streams)
        if ((*stream)->is_written && ir_find_window(grouping, *stream, group, ends))
            total += ends[1] - ends[0];
    return total;
}

// ---- Merging ----

// Marks all that must run after the stage, or before it, and the rest of their groups.
static void reach(const IrGrouping *grouping, int stage, bool is_forwards, bool *reached)
{
    reached[stage] = true;
    for (int other = 0; other < grouping->graph.stages.all.count; other++)
        if (!reached[other] && (grouping->group[other] == grouping->group[stage] ||
                                ((other > stage) == is_forwards &&
                                 between(grouping, MIN(stage, other), MAX(stage, other))->exists)))
            reach(grouping, other, is_forwards, reached);
}

static Members with_those_between(const IrGrouping *grouping, const int *stages, int count)
{
    const int all = grouping->graph.stages.all.count;
    bool *after = NEW_PASSING(bool, all), *before = NEW_PASSING(bool, all);
    Members members = {0};
    for (int k = 0; k < count; k++) {
        if (!after[stages[k]])
            reach(grouping, stages[k], true, after);
        if (!before[stages[k]])
            reach(grouping, stages[k], false, before);
    }
    for (int k = 0; k < all; k++)
        if (after[k] && before[k])
            VEC_PUSH_PASSING(members, k);
    return members;
}

// Finds the least lags. On failure, stores the pair of stages that is to blame.
static bool find_least_lags(const IrGrouping *grouping, Members members, int direction, int *lags,
                            int blamed[2])
{
    VEC_EACH (later, members) {
        lags[*later] = 0;
        for (const int *earlier = members.items; earlier < later; earlier++) {
            const IrDependence *link = between(grouping, *earlier, *later);
            int64_t lag = link->exists ? (int64_t)lags[*earlier] + link->lag[direction < 0] : 0;
            blamed[0] = *earlier;
            blamed[1] = *later;
            if (lag > 2 * (int64_t)IR_LONGEST_LAG)
                return false;
            lags[*later] = MAX(lags[*later], (int)lag);
        }
    }
    return true;
}

// Makes each stage run as early as those before it allow, or as late as those after it do.
static void slide(IrGrouping *grouping, Members members, int way, int limit)
{
    const bool goes_down = grouping->direction[members.items[0]] < 0;
    for (int k = way < 0 ? 0 : members.count - 1; k >= 0 && k < members.count; k -= way) {
        int stage = members.items[k], lag = limit;
        bool is_held = way > 0;
        for (int at = k + way; at >= 0 && at < members.count; at += way) {
            const int other = members.items[at];
            const IrDependence *link = between(grouping, MIN(stage, other), MAX(stage, other));
            const int bound =
                link->exists ? grouping->lag[other] - way * link->lag[goes_down] : lag;
            is_held |= link->exists && link->lag[goes_down] > -IR_LONGEST_LAG;
            lag = way < 0 ? MAX(lag, bound) : MIN(lag, bound);
        }
        grouping->lag[stage] = is_held ? lag : grouping->lag[stage];
    }
}

// Slides the stages to and fro, and keeps the lags at which the fewest values wait in scalars.
static void narrow_windows(IrGrouping *grouping, Members members)
{
    g_assert(members.items);
    const size_t bytes = sizeof(int) * (size_t)grouping->graph.stages.all.count;
    int *best = memcpy(arena_alloc_passing(bytes), grouping->lag, bytes), longest = 0;
    int64_t least = total_width(grouping, members.items[0]);
    VEC_EACH (member, members)
        longest = MAX(longest, best[*member]);
    for (int turn = 0; least && turn < 3; turn++) {
        slide(grouping, members, turn % 2 ? -1 : 1, turn % 2 ? -IR_LONGEST_LAG : longest);
        int64_t width = total_width(grouping, members.items[0]);
        if (width < least)
            memcpy(best, grouping->lag, bytes);
        least = MIN(least, width);
    }
    memcpy(grouping->lag, best, bytes);
}

// Returns whether the stages are now in one group. Else `why`, unless it is NULL, gets the reason.
static bool merge(IrGrouping *grouping, const int *stages, int count, const char **why)
{
    const IrStageGraph *graph = &grouping->graph;
    const Members members = with_those_between(grouping, stages, count);
    int *lags = NEW_PASSING(int, graph->stages.all.count);
    int directed = -1, written = 0, blamed[2] = {0};
    VEC_EACH (member, members) {
        const IrStage *stage = &graph->stages.all.items[*member];
        const IrStageFacts *facts = &graph->facts[*member];
        if (facts->is_immovable || !stage->span.first) {
            if (why)
                *why =
                    text_format("line %d must run between its sweeps", line_of(grouping, *member));
            return false;
        }
        if (directed >= 0 && facts->direction == -graph->facts[directed].direction) {
            if (why)
                *why = text_format("the sweeps at lines %d and %d go opposite ways",
                                   line_of(grouping, directed), line_of(grouping, *member));
            return false;
        }
        directed = facts->direction ? *member : directed;
        written = written || !stage->is_sweep ? written : (int)stage->statement->step->integer;
    }
    int direction = directed >= 0 ? graph->facts[directed].direction : written < 0 ? -1 : 1;
    if (!find_least_lags(grouping, members, direction, lags, blamed) &&
        (directed >= 0 ||
         !find_least_lags(grouping, members, direction = -direction, lags, blamed))) {
        const IrAccess *const *overlap = between(grouping, blamed[0], blamed[1])->overlap;
        if (why && overlap[0])
            *why = text_format("%s at line %d may overlap %s at line %d", name_of(overlap[0]),
                               line_of(grouping, blamed[0]), name_of(overlap[1]),
                               line_of(grouping, blamed[1]));
        else if (why)
            *why = text_format("line %d may need all of line %d to have run",
                               line_of(grouping, blamed[1]), line_of(grouping, blamed[0]));
        return false;
    }
    VEC_EACH (member, members) {
        grouping->group[*member] = members.items[0];
        grouping->direction[*member] = direction;
        grouping->lag[*member] = lags[*member];
    }
    narrow_windows(grouping, members);
    return true;
}

// ---- Choosing ----

// Each group loads and stores an element of a stream at most once. Room counts a little too.
static double cost_of(const IrGrouping *grouping, const IrStream *stream)
{
    unsigned *how = NEW_PASSING(unsigned, grouping->graph.stages.all.count);
    const IrVariable *array = stream->array;
    double moves = array && stream->stages.count ? 0.5 : 0;
    if (ir_is_contracted(grouping, stream))
        return 0;
    VEC_EACH (stage, stream->stages) {
        unsigned *done = &how[grouping->group[*stage]];
        VEC_EACH (use, grouping->graph.facts[*stage].uses) {
            unsigned own = use->access->flow.how & (IR_READS | IR_WRITES);
            if (use->stream != stream || !grouping->graph.stages.all.items[*stage].is_sweep ||
                *done & IR_WRITES)
                continue;
            moves += __builtin_popcount(own & ~*done);
            *done |= own;
        }
    }
    return array && array->rank > 1 ? SPECIES_GUESS * moves : moves;
}

static IrGrouping ungrouped(const IrStageGraph *graph)
{
    const int count = graph->stages.all.count;
    IrGrouping grouping = {*graph, NEW_PASSING(int, count), NEW_PASSING(int, count),
                           .lag = NEW_PASSING(int, count)};
    for (int k = 0; k < count; k++) {
        const IrStage *stage = &graph->stages.all.items[k];
        grouping.group[k] = k;
        grouping.direction[k] = stage->is_sweep ? (int)stage->statement->step->integer : 1;
    }
    return grouping;
}

// Tries the first `count` streams of `order`, which are arrays. What stays in memory is then moved
// less often if its users share a loop.
static IrGrouping grouped(const IrStageGraph *graph, IrStream *const *order, int count, bool fuses)
{
    IrGrouping grouping = ungrouped(graph);
    for (int k = 0; fuses && k < count; k++)
        merge(&grouping, order[k]->stages.items, order[k]->stages.count, NULL);
    VEC_EACH (each, graph->streams) {
        const IrStream *stream = *each;
        for (int k = 1; fuses && k < stream->stages.count; k++) {
            const int *pair = &stream->stages.items[k - 1];
            bool is_steady = !stream->irregular_use ||
                             !(graph->facts[pair[0]].has_loops || graph->facts[pair[1]].has_loops);
            bool are_sweeps = graph->stages.all.items[pair[0]].is_sweep &&
                              graph->stages.all.items[pair[1]].is_sweep;
            if (grouping.group[pair[0]] != grouping.group[pair[1]] && is_steady &&
                (are_sweeps || (stream->is_written && !stream->irregular_use)))
                merge(&grouping, pair, 2, NULL);
        }
    }
    VEC_EACH (stream, graph->streams)
        grouping.cost += cost_of(&grouping, *stream);
    return grouping;
}

IrGrouping ir_group_stages(IrStages stages, bool fuses)
{
    const IrStageGraph graph = ir_link_stages(stages);
    IrStream **order = NEW_PASSING(IrStream *, graph.streams.count);
    IrStream **other = NEW_PASSING(IrStream *, graph.streams.count);
    int count = 0;
    int64_t effort = 0;
    VEC_EACH (stream, graph.streams)
        if ((*stream)->array && !(*stream)->irregular_use && (*stream)->stages.count)
            order[count++] = *stream;
    IrGrouping best = grouped(&graph, order, count, fuses);
    for (int k = 1; fuses && k < count && effort < MOST_RETRIED_PAIRS; k++) {
        if (ir_is_contracted(&best, order[k]))
            continue;
        for (int at = 0; at < count; at++)
            other[at] = order[!at ? k : at - (at <= k)];
        const IrGrouping tried = grouped(&graph, other, count, fuses);
        effort += (int64_t)stages.all.count * stages.all.count * graph.streams.count;
        if (tried.cost < best.cost) {
            best = tried;
            memcpy((void *)order, (void *)other, sizeof(IrStream *) * (size_t)count);
        }
    }
    return best;
}

int *ir_order_groups(const IrGrouping *grouping)
{
    const int count = grouping->graph.stages.all.count;
    int *order = NEW_PASSING(int, count), *awaited = NEW_PASSING(int, count), placed = 0;
    for (int later = 0; later < count; later++)
        for (int earlier = 0; earlier < later; earlier++)
            awaited[grouping->group[later]] += between(grouping, earlier, later)->exists &&
                                               grouping->group[earlier] != grouping->group[later];
    for (int group = 0; group < count; group++) {
        if (grouping->group[group] != group || awaited[group])
            continue;
        order[placed++] = group;
        for (int earlier = group; earlier < count; earlier++)
            for (int later = earlier + 1; grouping->group[earlier] == group && later < count;
                 later++)
                awaited[grouping->group[later]] -= between(grouping, earlier, later)->exists;
        awaited[group] = -1;
        group = -1;
    }
    order[placed] = -1;
    return order;
}

const char *ir_why_kept(const IrGrouping *grouping, const IrStream *stream)
{
    IrGrouping copy = ungrouped(&grouping->graph);
    const char *why = "its sweeps are too far apart, or are not fused";
    if (stream->irregular_use)
        return text_format("line %d does not use it a level at a time",
                           stream->irregular_use->at.line);
    memcpy(copy.group, grouping->group, sizeof(int) * (size_t)grouping->graph.stages.all.count);
    merge(&copy, stream->stages.items, stream->stages.count, &why);
    return why;
}
