// Sums up the elements of one array that statements read and assign, as boxes with symbolic ends.
// Inside a counted loop an end may follow its index; leaving the loop stretches it over all trips.
#include "ir/analysis/sections.h"

#include "ir/rewrite.h"

#include <string.h>

enum { MOST_BOXES = 24 };

typedef struct {
    IrKnowledge known;
    const IrVariable *array;
    IrSpan *whole;
    const IrContext *loops; // the counted loops round the statement in hand
    const IrStmt *statement;
    IrSections *found;
} Walk;

IrSpan ir_axis_span(const IrVariable *array, int axis)
{
    const IrDimension *declared = &array->dimensions[axis];
    return (IrSpan){declared->lower, plus(minus(declared->lower, number(1)), declared->extent)};
}

static IrSpan *copy_box(const Walk *walk, const IrSpan *box)
{
    size_t bytes = sizeof(IrSpan) * (size_t)walk->array->rank;
    return memcpy(arena_alloc_passing(bytes), box, bytes);
}

// An array of which any element is used is not empty.
static Walk begin_walk(const IrKnowledge *known, const IrVariable *array)
{
    Walk walk = {*known, array, .whole = arena_alloc_passing(sizeof(IrSpan) * (size_t)array->rank)};
    for (int axis = 0; axis < array->rank; axis++) {
        walk.whole[axis] = ir_axis_span(array, axis);
        ir_assume_at_most(&walk.known, walk.whole[axis].first, walk.whole[axis].last);
    }
    return walk;
}

// ---- Boxes ----

// Appends what is left of `box`, axis by axis; or all of it, if the ends cannot be put in order.
static void subtract(const Walk *walk, IrSpan *box, const IrSpan *removed, IrBoxList *left)
{
    IrKnowledge known = walk->known;
    IrSpan *rest = copy_box(walk, box);
    int before = left->count;
    for (int axis = 0; axis < walk->array->rank; axis++) {
        if (ir_proves_below(&known, box[axis].last, box[axis].first))
            return;
        ir_assume_at_most(&known, box[axis].first, box[axis].last);
    }
    for (int axis = 0; axis < walk->array->rank; axis++) {
        const IrSpan ours = box[axis], theirs = removed[axis], whole = walk->whole[axis];
        bool covers_first = ir_proves_at_most(&known, theirs.first, ours.first) ||
                            ir_proves_at_most(&known, theirs.first, whole.first);
        bool covers_last = ir_proves_at_most(&known, ours.last, theirs.last) ||
                           ir_proves_at_most(&known, whole.last, theirs.last);
        const IrSpan parts[] = {{ours.first, minus(theirs.first, number(1))},
                                {plus(theirs.last, number(1)), ours.last}};
        if ((!covers_first && !ir_proves_at_most(&known, parts[0].last, ours.last)) ||
            (!covers_last && !ir_proves_at_most(&known, ours.first, parts[1].first)) ||
            ir_proves_below(&known, ours.last, theirs.first) ||
            ir_proves_below(&known, theirs.last, ours.first)) {
            left->count = before;
            VEC_PUSH_PASSING(*left, box);
            return;
        }
        for (int side = 0; side < 2; side++) {
            if (side ? covers_last : covers_first)
                continue;
            VEC_PUSH_PASSING(*left, copy_box(walk, rest));
            VEC_LAST(*left)[axis] = parts[side];
        }
        rest[axis] = (IrSpan){covers_first ? ours.first : theirs.first,
                              covers_last ? ours.last : theirs.last};
    }
}

// A box that removes nothing at first may fit once the others have been taken away.
static IrBoxList without(const Walk *walk, IrBoxList boxes, IrBoxList removed)
{
    for (int round = 0; round < MIN(removed.count, 2); round++) {
        VEC_EACH (box, removed) {
            IrBoxList left = {0};
            VEC_EACH (ours, boxes)
                subtract(walk, *ours, *box, &left);
            boxes = left.count > MOST_BOXES ? boxes : left;
        }
    }
    return boxes;
}

IrBoxList ir_boxes_without(const IrKnowledge *known, const IrVariable *array, IrBoxList boxes,
                           IrBoxList removed)
{
    const Walk walk = begin_walk(known, array);
    return without(&walk, boxes, removed);
}

// A full list that must hold all elements grows to the whole array; one that is sure stays as it
// is.
static void add_box(const Walk *walk, IrBoxList *boxes, IrSpan *box, bool is_sure)
{
    VEC_EACH (earlier, *boxes) {
        IrBoxList left = {0};
        subtract(walk, box, *earlier, &left);
        if (!left.count)
            return;
    }
    if (boxes->count < MOST_BOXES)
        VEC_PUSH_PASSING(*boxes, box);
    else if (!is_sure)
        *boxes = (IrBoxList){(IrSpan **)arena_alloc_passing(sizeof(IrSpan *)), 1, 1},
        boxes->items[0] = walk->whole;
}

// Appends the sections of statements that follow.
static void append(const Walk *walk, IrSections *found, IrSections next)
{
    IrBoxList exposed = without(walk, next.exposed, found->killed);
    VEC_EACH (box, exposed)
        add_box(walk, &found->exposed, *box, false);
    VEC_EACH (box, next.written)
        add_box(walk, &found->written, *box, false);
    VEC_EACH (box, next.killed)
        add_box(walk, &found->killed, *box, true);
}

// ---- Statements ----

static bool is_followed(const Walk *walk, IrExpr *subscript)
{
    const IrSum sum = ir_sum_of(NULL, subscript);
    for (int k = 0; k < MIN(sum.count, IR_MOST_TERMS); k++) {
        const IrContext *loop = walk->loops;
        while (loop && loop->statement->variable != ir_plain_variable(sum.terms[k].factor))
            loop = loop->outer;
        if (!loop && !ir_is_fixed(&walk->known, sum.terms[k].factor))
            return false;
    }
    return sum.count <= IR_MOST_TERMS;
}

static void note_access(const IrAccess *access, void *context)
{
    const Walk *walk = context;
    const IrStep *steps[IR_MOST_STEPS];
    if (access->root != walk->array)
        return;
    const IrExpr *element = ir_path_steps(access, steps) ? steps[0]->part : NULL;
    const IrExpr *value = walk->statement->value;
    bool is_sure = element && walk->statement->kind == IR_EVALUATE && value->kind == IR_ASSIGN &&
                   ir_operand(value, 0) == element;
    IrSpan *box = copy_box(walk, walk->whole);
    for (int axis = 0; element && axis < walk->array->rank; axis++) {
        IrExpr *subscript = steps[0]->axes >> axis & 1 ? ir_operand(element, axis + 1) : NULL;
        if (subscript && is_followed(walk, subscript))
            box[axis] = (IrSpan){subscript, subscript};
        else
            is_sure = false;
    }
    IrBoxList one = {&box, 1, 1}, none = {0};
    bool writes = access->flow.how & IR_WRITES;
    append(walk, walk->found,
           (IrSections){access->flow.exposed ? one : none, writes ? one : none,
                        writes && is_sure ? one : none});
}

static IrExpr *at_index(IrExpr *end, const IrVariable *index, int64_t multiple, IrExpr *value)
{
    IrExpr *moved = times(number(multiple), minus(value, ir_use((IrVariable *)index)));
    return ir_simplified(&(IrKnowledge){0}, plus(end, moved));
}

// The box over the trips in `trips`, whose ends may be NULL. NULL if it must be sure and is not.
static IrSpan *stretch(const Walk *walk, const IrSpan *box, const IrStmt *loop, IrSpan trips,
                       bool is_sure)
{
    IrSpan *all = copy_box(walk, box);
    int moving = 0;
    for (int axis = 0; axis < walk->array->rank; axis++) {
        IrExpr **ends[] = {&all[axis].first, &all[axis].last};
        int64_t multiples[2], width = 0;
        for (int side = 0; side < 2; side++) {
            int64_t multiple = multiples[side] = ir_multiple_of(loop->variable, *ends[side]);
            IrExpr *trip = (multiple > 0) == side ? trips.last : trips.first;
            if (multiple && (!trip || multiple == INT64_MAX) && is_sure)
                return NULL;
            if (multiple && (!trip || multiple == INT64_MAX))
                *ends[side] = side ? walk->whole[axis].last : walk->whole[axis].first;
            else if (multiple)
                *ends[side] = at_index(*ends[side], loop->variable, multiple, trip);
        }
        bool slides = ABS(multiples[0]) == 1 &&
                      ir_differ_by(box[axis].last, box[axis].first, &width) && !width;
        moving += slides ? 1 : multiples[0] || multiples[1] ? 2 : 0;
    }
    bool runs =
        trips.first && trips.last && ir_proves_at_most(&walk->known, trips.first, trips.last);
    return !is_sure || moving == 1 || (!moving && runs) ? all : NULL;
}

// The first trips, before one has assigned what a later one reads in `box`; else all of them.
static IrSpan exposed_trips(const Walk *walk, const IrSpan *box, const IrStmt *loop, IrSpan trips,
                            IrBoxList killed)
{
    int64_t step = loop->step ? loop->step->integer : 1;
    for (int lag = 1; trips.first && trips.last && lag <= 4; lag++) {
        IrExpr *earlier = minus(ir_use(loop->variable), number(lag * step));
        VEC_EACH (assigned, killed) {
            IrSpan *before = stretch(walk, *assigned, loop, (IrSpan){earlier, earlier}, true);
            IrBoxList left = {0};
            if (before)
                subtract(walk, (IrSpan *)box, before, &left);
            if (before && !left.count)
                return step > 0 ? (IrSpan){trips.first, plus(trips.first, number(lag - 1))}
                                : (IrSpan){minus(trips.last, number(lag - 1)), trips.last};
        }
    }
    return trips;
}

static bool has_jumps(IrStmtList list)
{
    VEC_EACH (each, list)
        if (((*each)->kind >= IR_CASE && (*each)->kind <= IR_GOTO) || has_jumps((*each)->body) ||
            has_jumps((*each)->otherwise))
            return true;
    return false;
}

static IrSections sections_of(const Walk *walk, IrStmtList list);

static IrSections loop_sections(const Walk *walk, IrStmt *loop)
{
    Walk inside = *walk;
    IrSections all = {0};
    IrSpan trips = {0};
    int64_t step = 1;
    inside.loops = &(IrContext){walk->loops, loop};
    if (!loop->step || ir_constant(loop->step, &step))
        trips = step > 0 ? (IrSpan){loop->first, loop->last} : (IrSpan){loop->last, loop->first};
    IrExpr **ends[] = {&trips.first, &trips.last};
    for (int side = 0; side < 2; side++)
        *ends[side] = *ends[side] && is_followed(walk, *ends[side]) ? *ends[side] : NULL;
    const IrSections trip = sections_of(&inside, loop->body);
    const IrBoxList killed = ABS(step) == 1 && !has_jumps(loop->body) ? trip.killed : all.killed;
    VEC_EACH (box, trip.exposed) {
        IrSpan first = exposed_trips(walk, *box, loop, trips, killed);
        add_box(walk, &all.exposed, stretch(walk, *box, loop, first, false), false);
    }
    VEC_EACH (box, trip.written)
        add_box(walk, &all.written, stretch(walk, *box, loop, trips, false), false);
    VEC_EACH (box, killed) {
        IrSpan *sure = stretch(walk, *box, loop, trips, true);
        if (sure)
            add_box(walk, &all.killed, sure, true);
    }
    return all;
}

static IrSections branch_sections(const Walk *walk, const IrStmt *branch)
{
    const IrSections arms[] = {sections_of(walk, branch->body),
                               sections_of(walk, branch->otherwise)};
    IrSections all = {0};
    for (int side = 0; side < 2; side++)
        append(walk, &all, (IrSections){arms[side].exposed, .written = arms[side].written});
    for (int side = 0; side < 2; side++)
        VEC_EACH (box, arms[side].killed)
            if (arms[1 - side].killed.count &&
                !without(walk, (IrBoxList){box, 1, 1}, arms[1 - side].killed).count)
                add_box(walk, &all.killed, *box, true);
    return all;
}

static IrSections sections_of(const Walk *walk, IrStmtList list)
{
    IrSections found = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        Walk own = *walk;
        own.statement = statement;
        own.found = &found;
        if (statement->kind == IR_LABEL || statement->kind == IR_CASE)
            found.killed = (IrBoxList){0};
        if (!ir_mentions(statement, walk->array))
            continue;
        ir_visit_accesses(statement, NULL, note_access, &own);
        IrSections inner = statement->kind == IR_DO   ? loop_sections(walk, statement)
                           : statement->kind == IR_IF ? branch_sections(walk, statement)
                                                      : sections_of(walk, statement->body);
        if (statement->kind != IR_DO && statement->kind != IR_IF && statement->kind != IR_BLOCK)
            inner.killed = (IrBoxList){0};
        append(walk, &found, inner);
    }
    return found;
}

IrSections ir_sections(const IrKnowledge *known, const IrVariable *array, IrStmtList statements)
{
    const Walk walk = begin_walk(known, array);
    IrSections found = sections_of(&walk, statements);
    // What lies outside the array, as `a(k - 1)` seems to in the first trip, is not read.
    IrBoxList inside = {0};
    VEC_EACH (box, found.exposed) {
        bool is_outside = false;
        for (int axis = 0; axis < array->rank; axis++)
            is_outside |= ir_proves_below(known, (*box)[axis].last, walk.whole[axis].first) ||
                          ir_proves_below(known, walk.whole[axis].last, (*box)[axis].first);
        if (!is_outside)
            VEC_PUSH_PASSING(inside, *box);
    }
    found.exposed = inside;
    return found;
}
