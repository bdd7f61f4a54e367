// Places the barriers of an item's lanes. It follows the statements forwards with the
// accesses that have been made since the last barrier, and adds one before the first that
// conflicts.
#include "ir/passes/lanes/lanes.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/analysis/sections.h"

enum { MOST_PENDING = 200, DEEPEST_RETRY = 4 };

typedef struct {
    const IrAccess *access;
    const IrStmt *by;         // whose `lanes` says which lanes make it; NULL for all
    const IrEffects *effects; // of its statement; NULL once its subscripts may mean something else
} LaneAccess;

typedef VEC(LaneAccess) LaneAccessList;

typedef struct {
    const IrEffects *whole; // of the kernel
    bool repeats;           // a thread may go on to another item
    int depth;              // of loops
} Placement;

bool ir_is_lanes_barrier(const IrStmt *statement)
{
    return statement->kind == IR_EVALUATE && text_equal(statement->value->text, IR_LANES_BARRIER);
}

static void add_barrier(IrStmtList *out, Location at, LaneAccessList *pending)
{
    if (pending->count)
        ir_append_evaluate(
            out, at,
            ir_library_call(IR_LANES_BARRIER, ir_scalar_type(IR_VOID, 0), (IrExprList){0}));
    *pending = (LaneAccessList){0};
}

// The statement's accesses to memory that the lanes have in common and that the kernel changes. Of
// a construct that they all follow, only those of its head.
static LaneAccessList common_accesses(const Placement *placement, IrStmt *statement)
{
    IrStmt *part = arena_alloc_passing(sizeof(IrStmt));
    *part = *statement;
    if (statement->lanes == IR_EACH_LANE)
        part->body = part->otherwise = (IrStmtList){0};
    const IrEffects *effects = ir_effects((IrStmtList){&part, 1, 0});
    LaneAccessList accesses = {0};
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        bool is_in_bounds = statement->lanes == IR_DIVIDED && access->context->statement == part;
        if (!ir_is_in_each_lane(access) && ir_may_change(placement->whole, access))
            VEC_PUSH_PASSING(accesses,
                             (LaneAccess){access, is_in_bounds ? NULL : statement, effects});
    }
    return accesses;
}

// What the subscript is in the loop's first trip, if that is a constant and it follows the index.
static IrExpr *start_along(const LaneAccess *made, int axis)
{
    IrExpr *subscript = ir_operand(made->access->place, axis);
    IrExpr *start = plus(minus(subscript, ir_use(made->by->variable)), made->by->first);
    return ir_constant(start, NULL) ? start : NULL;
}

static bool is_plain_element(const IrAccess *access)
{
    return access->place && access->place->kind == IR_ELEMENT && !access->is_indirect &&
           !(access->flow.how & IR_IN_CALLEE) &&
           ir_plain_variable(ir_operand(access->place, 0)) == access->root;
}

// Whether one lane makes both accesses, wherever they are to the same element.
static bool are_in_one_lane(const LaneAccess *one, const LaneAccess *other)
{
    if (!one->by || !other->by || one->by->lanes != other->by->lanes)
        return false;
    if (one->by->lanes != IR_DIVIDED)
        return one->by->lanes == IR_FIRST_LANE;
    if (!is_plain_element(one->access) || !is_plain_element(other->access) ||
        one->access->root != other->access->root ||
        !ir_same_expression(one->by->step, other->by->step))
        return false;
    for (int axis = 1; axis < one->access->place->operands.count; axis++) {
        const IrExpr *ours = start_along(one, axis), *theirs = start_along(other, axis);
        if (ours && theirs && ours->integer == theirs->integer)
            return true;
    }
    return false;
}

static bool are_apart(const LaneAccess *one, const LaneAccess *other)
{
    IrExpr *ours = one->access->place, *theirs = other->access->place;
    if (!one->effects || !other->effects || !is_plain_element(one->access) ||
        !is_plain_element(other->access) || one->access->root != other->access->root)
        return false;
    for (int axis = 1; axis < ours->operands.count; axis++)
        if (ir_are_separated(
                (IrSubscript){ir_operand(ours, axis), one->access, one->effects, NULL},
                (IrSubscript){ir_operand(theirs, axis), other->access, other->effects, NULL}))
            return true;
    return false;
}

// Whether the statement, or the head of a construct, may change anything but real numbers.
static bool changes_integers(IrStmt *statement)
{
    if (statement->lanes == IR_EACH_LANE && (statement->body.count || statement->otherwise.count))
        return statement->kind != IR_BLOCK;
    const IrEffects *effects = ir_effects((IrStmtList){&statement, 1, 0});
    VEC_EACH (access, effects->all) {
        const IrVariable *root = (*access)->root;
        if ((*access)->flow.how & IR_WRITES && (!root || root->type->kind != IR_REAL) &&
            (!root || root->storage != IR_INPUT || root->type->kind != IR_POINTER ||
             root->type->element->kind != IR_REAL))
            return true;
    }
    return statement->kind == IR_LABEL;
}

static LaneAccessList outdated(LaneAccessList accesses)
{
    LaneAccessList all = {0};
    VEC_EACH (made, accesses)
        VEC_PUSH_PASSING(all, (LaneAccess){made->access, made->by, NULL});
    return all;
}

static bool conflict(LaneAccessList earlier, LaneAccessList later)
{
    VEC_EACH (one, earlier)
        VEC_EACH (other, later)
            if ((one->access->flow.how | other->access->flow.how) & IR_WRITES &&
                ir_may_alias(one->access, other->access) && !are_in_one_lane(one, other) &&
                !are_apart(one, other))
                return true;
    return false;
}

static LaneAccessList joined(LaneAccessList one, LaneAccessList other)
{
    LaneAccessList all = {0};
    VEC_EACH (made, one)
        VEC_PUSH_PASSING(all, *made);
    for (int k = 0; k < other.count; k++)
        if (k >= one.count || one.items[k].access != other.items[k].access ||
            one.items[k].effects != other.items[k].effects)
            VEC_PUSH_PASSING(all, other.items[k]);
    return all;
}

// A new array may get the room of one that has ended, in which other lanes may still be working.
static bool takes_room(IrStmt *statement)
{
    IrStmtList all = {0};
    VEC_PUSH(all, statement);
    if (statement->lanes == IR_FIRST_LANE)
        ir_flatten_statements(statement->body, &all);
    VEC_EACH (inner, all) {
        const IrVariable *array = (*inner)->kind == IR_DECLARE ? (*inner)->variable : NULL;
        if (array && array->rank && !array->base &&
            (array->is_movable || !ir_is_plain_local(array)))
            return true;
    }
    return false;
}

// The first lane's results pass through memory of that block's own, which the others read after a
// barrier. So another must come before it runs again.
static LaneAccess handover(IrStmt *alone, unsigned how)
{
    IrAccess *access = arena_alloc_passing(sizeof(IrAccess));
    *access = (IrAccess){alone->results.items[0], .leaves = UINT64_MAX, .flow.how = how};
    return (LaneAccess){access, NULL, NULL};
}

// Not all items may enter a branch, so the barrier goes before it rather than in it.
static bool needs_barrier_first(const Placement *placement, IrStmt *branch, LaneAccessList pending)
{
    if (branch->lanes || (branch->kind != IR_IF && branch->kind != IR_SWITCH))
        return false;
    IrStmt whole = *branch;
    whole.lanes = IR_FIRST_LANE;
    LaneAccessList inside = common_accesses(placement, &whole);
    VEC_EACH (made, inside)
        *made = (LaneAccess){made->access, NULL, NULL};
    return conflict(pending, inside);
}

static IrStmtList follow(Placement *placement, IrStmtList list, LaneAccessList *pending);

// The second time round, the body also sees what the trip before it has left.
static void follow_loop(Placement *placement, IrStmt *loop, LaneAccessList head,
                        LaneAccessList *pending)
{
    LaneAccessList inside = *pending;
    bool retries = ++placement->depth <= DEEPEST_RETRY;
    loop->body = follow(placement, loop->body, &inside);
    if (retries) {
        inside = joined(*pending, joined(inside, loop->kind == IR_DO ? (LaneAccessList){0} : head));
        inside = outdated(inside);
        loop->body = follow(placement, loop->body, &inside);
    }
    inside = outdated(inside);
    if (!retries || (loop->kind != IR_DO && conflict(inside, head)))
        add_barrier(&loop->body, loop->at, &inside);
    placement->depth--;
    *pending = joined(*pending, inside);
}

static IrStmtList follow(Placement *placement, IrStmtList list, LaneAccessList *pending)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrStmtKind kind = statement->kind;
        LaneAccessList own = common_accesses(placement, statement);
        own = kind == IR_SWITCH ? outdated(own) : own;
        if (statement->results.count)
            VEC_PUSH_PASSING(own, handover(statement, IR_WRITES));
        // Nothing is pending at a jump, so a label need not know where control comes from.
        bool jumps = kind == IR_BREAK || kind == IR_CONTINUE || kind == IR_GOTO ||
                     kind == IR_SWITCH || (kind == IR_RETURN && placement->repeats);
        if (jumps || takes_room(statement) || pending->count > MOST_PENDING ||
            needs_barrier_first(placement, statement, *pending) || conflict(*pending, own))
            add_barrier(&out, statement->at, pending);
        VEC_PUSH(out, statement);
        *pending = joined(*pending, own);
        if (changes_integers(statement))
            *pending = outdated(*pending);
        if (ir_is_lanes_barrier(statement) || statement->results.count || kind == IR_RETURN)
            *pending = (LaneAccessList){0};
        if (statement->results.count)
            VEC_PUSH_PASSING(*pending, handover(statement, IR_READS));
        if (statement->lanes != IR_EACH_LANE)
            continue;
        if (ir_is_loop(statement)) {
            follow_loop(placement, statement, own, pending);
        } else if (kind == IR_SWITCH) {
            // Any case may come first, so each starts with what the head has read.
            IrStmtList body = {0};
            VEC_EACH (inner, statement->body) {
                ir_append_all(&body, follow(placement, (IrStmtList){inner, 1, 0}, pending));
                *pending = (*inner)->kind == IR_CASE ? joined(*pending, own) : *pending;
            }
            statement->body = body;
            *pending = joined(*pending, own);
        } else {
            LaneAccessList other = kind == IR_IF ? *pending : (LaneAccessList){0};
            statement->body = follow(placement, statement->body, pending);
            statement->otherwise = follow(placement, statement->otherwise, &other);
            *pending = joined(*pending, other);
        }
    }
    return out;
}

void ir_place_barriers(IrFunction *kernel, bool repeats)
{
    Placement placement = {ir_effects(kernel->body), .repeats = repeats};
    LaneAccessList pending = {0};
    kernel->body = follow(&placement, kernel->body, &pending);
    if (placement.repeats)
        add_barrier(&kernel->body, kernel->at, &pending);
}
