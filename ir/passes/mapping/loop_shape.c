// Decides which iterations of a directive loop neighbouring threads take, and how many each does at
// a time. A light body waits on memory, so it is unrolled until several iterations' loads are in
// flight; a stencil, until neighbouring points share many of theirs.
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"

enum {
    BYTES_IN_FLIGHT = 32, // for each thread
    MOST_WORK = 8,
    MOST_UNROLLED_CALLS = 16,
    MOST_UNROLLED_NODES = 12000,
};

static bool may_store_in_device_memory(const IrExpr *expr)
{
    if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN) {
        const IrVariable *scalar = ir_enclosing_scalar(ir_operand(expr, 0));
        return !scalar || (scalar->by_reference && !scalar->reduction);
    }
    if (expr->kind == IR_LIBRARY_CALL)
        VEC_EACH (operand, expr->operands)
            if ((*operand)->type->kind == IR_POINTER)
                return true;
    return expr->kind == IR_CALL;
}

// The expression that ends an iteration, unless it is inside an inner loop.
static const IrExpr *final_expression(IrStmtList list)
{
    const IrStmt *last = list.count ? VEC_LAST(list) : NULL;
    if (last && (last->kind == IR_BLOCK || last->kind == IR_IF))
        return final_expression(last->body);
    return last && last->kind == IR_EVALUATE ? last->value : NULL;
}

// Where this holds, arrays that may overlap can still be read through the read-only cache.
static bool reads_before_storing(const IrFunction *loop)
{
    const IrExpr *final = loop->facts->reductions.count ? NULL : final_expression(loop->body);
    VEC_EACH (expr, loop->facts->expressions)
        if (may_store_in_device_memory(*expr) && (*expr != final || final->kind != IR_ASSIGN))
            return false;
    return true;
}

// ---- What the accesses of an iteration come to ----

typedef struct {
    int arrays, loads;  // the latter with short loops unrolled
    int64_t load_bytes; // of one element of each array that is read
    bool is_stencil;    // neighbours on some axis read the same elements...
    int shared_loads;   // ...on the one along which a thread does several
    bool fills_array;   // some access follows every mapped loop
} Traffic;

static void add_load(Traffic *traffic, const IrFunction *loop, const IrEffects *effects,
                     const IrAccess *access, const IrAccess *first)
{
    int loads = 1;
    bool is_shared = false;
    for (int level = 0; level < loop->mapped.count; level++) {
        const IrVariable *index = loop->mapped.items[level].variable;
        bool is_shifted = ir_shifts(effects, access, first, index, NULL);
        for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
            if (outer->statement->kind == IR_DO) {
                is_shifted |= ir_shifts(effects, access, access, index, outer->statement->variable);
                if (level == 0 && ir_follows(effects, access, outer->statement->variable))
                    loads *= (int)ir_constant_trips(outer->statement);
            }
        traffic->is_stencil |= is_shifted && level > 0;
        is_shared |= is_shifted && level > 0 && level == MIN(loop->mapped.count, 3) - 1;
    }
    traffic->loads += loads;
    traffic->shared_loads += is_shared ? loads : 0;
}

// Of a body whose loops are all short.
static Traffic traffic_of(const IrFunction *loop, const IrEffects *effects)
{
    Traffic traffic = {0};
    VEC_EACH (group, effects->groups) {
        IrAccessList reads = {0};
        bool is_moved = false;
        VEC_EACH (each, (*group)->all) {
            const IrAccess *access = *each;
            if (!ir_is_to_array(effects, access) || !ir_differs(loop, effects, access) ||
                !access->place)
                continue;
            bool follows_all = true, is_new = access->flow.how & IR_READS;
            VEC_EACH (mapped, loop->mapped)
                follows_all &= ir_follows(effects, access, mapped->variable);
            VEC_EACH (earlier, reads)
                is_new &= !ir_same_expression((*earlier)->place, access->place);
            traffic.fills_array |= follows_all;
            is_moved = true;
            if (!is_new)
                continue;
            traffic.load_bytes += follows_all && !reads.count ? access->place->type->bytes : 0;
            VEC_PUSH_PASSING(reads, access);
            add_load(&traffic, loop, effects, access, reads.items[0]);
        }
        traffic.arrays += is_moved;
    }
    return traffic;
}

// ---- The choices ----

// The mapped loop along which an array runs that the innermost one crosses, or 0.
static int crossing_level(const IrFunction *loop, const IrEffects *effects)
{
    const IrMappedLoop *levels = loop->mapped.items;
    VEC_EACH (access, effects->all)
        for (int level = 1; ir_is_to_array(effects, *access) && level < loop->mapped.count; level++)
            if (ir_locality(effects, *access, levels[0].variable).far &&
                ir_locality(effects, *access, levels[level].variable).near)
                return level;
    return 0;
}

static void cross(IrFunction *loop, int level)
{
    ir_mapping_of(loop)->order = IR_CROSSED;
    ir_make_second(loop, level);
    info_at(loop->at, "arrays run along both '%s' and '%s', so threads take tiles of the two",
            loop->mapped.items[0].variable->name, loop->mapped.items[1].variable->name);
}

static int work_for(const IrFunction *loop, Traffic traffic, int weight)
{
    const IrMapping *mapping = ir_mapping_of(loop);
    int work = 1;
    if (weight <= IR_LIGHT_NODES) {
        const bool gathers = loop->facts->reductions.count || mapping->copies.count;
        work = gathers || mapping->order == IR_CROSSED ? 4 : 2;
        while (work < MOST_WORK && traffic.load_bytes &&
               2 * work * traffic.load_bytes <= BYTES_IN_FLIGHT)
            work *= 2;
    }
    if (traffic.shared_loads && mapping->order == IR_IN_BOXES) {
        // Sharing matters once the cache, and not memory, sets the pace. Until then, more planes at
        // a time only scatter the traffic.
        const bool has_planes = loop->mapped.count > 2,
                   is_dense = 2 * traffic.shared_loads > traffic.loads;
        const int wanted = traffic.loads >= 8 * traffic.arrays   ? (has_planes && is_dense ? 16 : 8)
                           : traffic.loads >= 3 * traffic.arrays ? (has_planes ? 2 : 4)
                                                                 : 1;
        work = MAX(MIN(work, 2), wanted);
        while (work > 2 && work * weight > MOST_UNROLLED_NODES)
            work /= 2;
    }
    return work;
}

// nvcc leaves a short loop rolled if it holds a mathematical function, and then builds the
// function's constants and converts the index again on every trip.
static void unroll_short_series(const IrFunction *loop)
{
    int64_t calls = 0;
    IrStmtList chosen = {0};
    VEC_EACH (each, loop->facts->statements) {
        if ((*each)->kind != IR_DO)
            continue;
        IrStmtList inside = {0};
        ir_flatten_statements((*each)->body, &inside);
        const int64_t before = calls;
        VEC_EACH (statement, inside) {
            const IrExprList parts = ir_all_own_expressions(*statement);
            VEC_EACH (part, parts)
                calls += ((*part)->kind == IR_LIBRARY_CALL && ir_is_costly(*part)) *
                         ir_constant_trips(*each);
            if (ir_is_loop(*statement))
                return;
        }
        if (calls > before && !(*each)->unroll)
            VEC_PUSH_PASSING(chosen, *each);
    }
    for (int k = 0; calls <= MOST_UNROLLED_CALLS && k < chosen.count; k++)
        chosen.items[k]->unroll = -1;
}

void ir_shape_loop(IrFunction *loop)
{
    IrMapping *mapping = ir_mapping_of(loop);
    const IrFunctionFacts *facts = loop->facts;
    mapping->reads_before_storing = reads_before_storing(loop);
    if (loop->explicit_grid || mapping->team || mapping->tile_bytes || mapping->across)
        return;
    const IrEffects *effects = ir_iteration_effects(loop);
    const bool is_free = ir_may_reshape(loop), has_scratch = ir_declares_scratch(loop);
    const int weight = ir_weight(loop->body),
              crossing = is_free ? crossing_level(loop, effects) : 0;
    if (crossing && (weight < IR_UNBOUNDED || !has_scratch))
        cross(loop, crossing);
    if (weight > MOST_UNROLLED_NODES / 4 || has_scratch ||
        facts->effects & ~(mapping->copies.count ? (unsigned)IR_EFFECT_ATOMIC : 0))
        return;
    unroll_short_series(loop);
    const Traffic traffic = traffic_of(loop, effects);
    if (is_free && !crossing && loop->mapped.count > 1 && weight <= IR_LIGHT_NODES &&
        traffic.fills_array && !traffic.is_stencil)
        mapping->order = IR_FLAT;
    mapping->work = work_for(loop, traffic, weight);
    if (traffic.shared_loads && mapping->work > 2)
        info_at(loop->at, "each thread does %d neighbouring points, which share their loads",
                mapping->work);
}
