// Decides which points a thread runs together, and adds their jammed form to the kernel:
//
//     if (the thread has several points) the jammed body; else the body as it was
//
// Most light loops take the `work` of their shape. Where points share much, a large launch takes
// a block of them on two axes instead, which is register blocking; a small one keeps its mapping.
#include "ir/passes/mapping/points.h"

#include "base/arena.h"

enum {
    MOST_NODES = 400,    // of a kernel that is copied for each point of a block
    THREADS_APART = 256, // the points of a single loop: CUFC_LOOP_BLOCK
    MOST_CALLS = 1,      // more hide the loads by themselves, and need the registers
    INNER_UNROLL = 4,
    BLOCK_THREADS = 256,  // at most: CUFC_LOOP_BLOCK
    BLOCKS_WITH_ROOM = 2, // on a processor, each of whose threads then has 128 registers
    CROWDING_POINTS = 8,
};

typedef struct {
    int across, down;   // points on the first axis, and on `level`
    int level;          // which then becomes the second
    const char *shared; // by the points, for -Minfo
    bool needs_panels;  // without which its loads would scatter
} Block;

static IrExpr *given_index(int point, int level)
{
    return ir_library_call("CUFC_POINT", long_type(), IR_LIST(number(point), number(level)));
}

// The compiler must see that consecutive points read some of the same elements.
static IrExpr *index_ahead(const IrFunction *kernel, int point, int level, int spacing)
{
    const IrMappedLoop *mapped = &kernel->mapped.items[level];
    return ABS(mapped->constant_step) == 1
               ? plus(ir_use(mapped->variable), number(point * spacing * mapped->constant_step))
               : given_index(point, level);
}

static IrExpr *index_in_shape(const IrFunction *kernel, int point, int level, const void *context)
{
    (void)context;
    const int depth = kernel->mapped.count;
    if (ir_mapping_of(kernel)->order != IR_IN_BOXES)
        return given_index(point, level);
    return level == MIN(depth, 3) - 1
               ? index_ahead(kernel, point, level, depth == 1 ? THREADS_APART : 1)
               : ir_use(kernel->mapped.items[level].variable);
}

static IrExpr *index_in_block(const IrFunction *kernel, int point, int level, const void *context)
{
    const Block *block = context;
    if (level == 0 && block->across > 1)
        return given_index(point % block->across, 0);
    if (level != block->level)
        return ir_use(kernel->mapped.items[level].variable);
    if (!level && ABS(kernel->mapped.items[0].constant_step) == 1)
        return plus(ir_use(kernel->mapped.items[0].variable),
                    times(number(point * kernel->mapped.items[0].constant_step),
                          ir_library_call("cufc::filter_spacing", int_type(), (IrExprList){0})));
    return block->across == 1 ? index_ahead(kernel, point, level, 1)
                              : given_index(point - point % block->across, 1);
}

// ---- What a block of points would share ----

static const IrStmt *long_loop_round(const IrAccess *access)
{
    for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
        if (outer->statement->kind == IR_DO &&
            ir_weight((IrStmtList){(IrStmt *[]){outer->statement}, 1, 0}) == IR_UNBOUNDED)
            return outer->statement;
    return NULL;
}

// How the loads of the long inner loops follow the first mapped loop and another.
typedef struct {
    bool has_row, has_column; // a product's factors, each of which follows one of the two
    bool has_window;          // that slides along the other
    bool is_scattered;        // neighbouring threads are far apart in some array
    bool is_uneven;           // some loop's bounds differ between points, which then share nothing
    int common, own; // the loads that are the same for all points, and those that no two share
    int64_t widest;
} Reuse;

static Reuse reuse_along(const IrFunction *kernel, const IrEffects *effects, int level)
{
    const IrVariable *first = kernel->mapped.items[0].variable,
                     *index = kernel->mapped.items[level].variable;
    Reuse reuse = {0};
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        const IrStmt *inner = long_loop_round(access);
        if (!inner || !ir_is_to_array(effects, access) || !access->place)
            continue;
        const IrLocality along = ir_locality(effects, access, first);
        const bool follows = ir_follows(effects, access, index),
                   moves = ir_follows(effects, access, inner->variable);
        bool slides = false;
        for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
            slides |= outer->statement->kind == IR_DO && along.near &&
                      ir_shifts(effects, access, access, index, outer->statement->variable);
        reuse.has_row |= moves && (along.near || along.far) && !follows;
        reuse.has_column |= moves && !along.near && !along.far && follows;
        reuse.has_window |= slides;
        reuse.is_uneven |=
            !ir_is_invariant(effects, inner->first) || !ir_is_invariant(effects, inner->last);
        reuse.is_scattered |=
            along.far || (access->pointer && !ir_is_invariant(effects, (IrExpr *)access->pointer));
        reuse.common += moves && !ir_differs(kernel, effects, access);
        reuse.own += moves && follows && !slides;
        reuse.widest = MAX(reuse.widest, access->place->type->bytes);
    }
    return reuse;
}

static int costly_calls(const IrFunction *kernel)
{
    int calls = 0;
    VEC_EACH (expr, kernel->facts->expressions)
        calls += (*expr)->kind == IR_LIBRARY_CALL && ir_is_costly(*expr);
    return calls;
}

static Block block_for_loads(const IrFunction *kernel, const IrEffects *effects)
{
    const int depth = kernel->mapped.count;
    for (int level = 1; level < depth; level++) {
        const Reuse reuse = reuse_along(kernel, effects, level);
        if (reuse.has_row && reuse.has_column && !reuse.is_uneven && reuse.widest <= 8)
            return (Block){IR_PANEL_POINTS, IR_PANEL_POINTS, level, "loads", reuse.is_scattered};
        if (reuse.has_window && !reuse.is_scattered && level == MIN(depth, 3) - 1)
            return (Block){1, reuse.widest > 4 || level > 1 ? 4 : 8, level, "loads", false};
    }
    // The points of a filter or a polynomial share its coefficients, and those of an all-pairs
    // loop the other bodies.
    const Reuse reuse = reuse_along(kernel, effects, 0);
    if (depth > 1 || !reuse.common || reuse.own || reuse.is_uneven || reuse.is_scattered ||
        costly_calls(kernel))
        return (Block){0};
    if (reuse.has_window) // an odd number, so that a warp's loads fall in different banks
        return (Block){1, reuse.widest > 4 ? 5 : 7, 0, "loads", false};
    return (Block){reuse.widest > 4 || reuse.common > 1 ? 4 : 8, 1, 0, "loads", false};
}

static Block block_for_calls(const IrFunction *kernel, const IrEffects *effects)
{
    const int outer = MIN(kernel->mapped.count, 3) - 1;
    int for_row = 0, for_column = 0, for_point = 0;
    VEC_EACH (expr, kernel->facts->expressions) {
        if (!ir_is_costly(*expr) || (*expr)->kind != IR_LIBRARY_CALL)
            continue;
        const bool varies_across = ir_moves_with(effects, *expr, kernel->mapped.items[0].variable),
                   varies_down =
                       ir_moves_with(effects, *expr, kernel->mapped.items[outer].variable);
        for_row += !varies_across && (varies_down || !ir_is_invariant(effects, *expr));
        for_column += varies_across && !varies_down;
        for_point += varies_across && varies_down;
    }
    if (!outer || for_row + for_column <= for_point)
        return (Block){0};
    const int across = !for_row ? 1 : for_column || outer > 1 ? 4 : 8;
    return (Block){across, for_row && for_column ? 4 : 8 / across, outer, "calls", false};
}

static void unroll_inner_loops(IrStmtList list)
{
    IrStmtList all = {0};
    ir_flatten_statements(list, &all);
    VEC_EACH (statement, all)
        if ((*statement)->kind == IR_DO && !(*statement)->unroll &&
            ir_weight((*statement)->body) < IR_UNBOUNDED)
            (*statement)->unroll = INNER_UNROLL;
}

// Points can share a window's rows only where all its loops are unrolled. Returns their depth.
static int unroll_windows(IrStmtList list, int outer_loops)
{
    static const int WIDEST[] = {0, 40, 11, 5}; // by depth
    int deepest = outer_loops;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const int depth = unroll_windows(statement->body, outer_loops + (statement->kind == IR_DO));
        if (statement->kind == IR_DO && depth < (int)G_N_ELEMENTS(WIDEST) &&
            ir_constant_trips(statement) <= WIDEST[depth])
            statement->unrolls_up_to = WIDEST[depth];
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

// Left to itself, the assembler saves registers by waiting for each load in turn.
static void allow_registers(IrFunction *kernel)
{
    kernel->max_threads = BLOCK_THREADS;
    kernel->min_blocks = BLOCKS_WITH_ROOM;
}

// The form with panels, where the launch has them, and otherwise the one without.
static IrStmtList with_or_without(IrStmtList panelled, IrStmtList plain, Location at)
{
    IrStmtList body = {0};
    *ir_append_if(&body, at,
                  ir_library_call("CUFC_SHARES_PANELS", ir_bool_type(), (IrExprList){0})) =
        panelled;
    *ir_append_if(&body.items[0]->otherwise, at,
                  ir_library_call("CUFC_IS_INSIDE", ir_bool_type(), (IrExprList){0})) = plain;
    return body;
}

static bool plan_block(IrFunction *kernel, const IrUnit *unit)
{
    const IrFunctionFacts *facts = kernel->facts;
    if (!ir_has_threads(unit) || !ir_may_reshape(kernel) || facts->effects ||
        facts->reductions.count || facts->expressions.count > MOST_NODES || !ir_can_jam(kernel))
        return false;
    const IrEffects *effects = ir_iteration_effects(kernel);
    const bool has_loops = ir_weight(kernel->body) == IR_UNBOUNDED;
    const Block block =
        has_loops ? block_for_loads(kernel, effects) : block_for_calls(kernel, effects);
    if (!block.across)
        return false;
    const IrPoints points = {block.across * block.down, index_in_block, &block};
    IrJammed jammed = ir_jam(kernel, points);
    if (block.across > 1 && !jammed.may_repeat)
        return false;
    if (block.across > 1 && block.down > 1)
        unroll_inner_loops(jammed.body);
    else
        unroll_windows(jammed.body, 0);
    IrMapping *mapping = ir_mapping_of(kernel);
    if (has_loops && block.across == IR_PANEL_POINTS && block.down == IR_PANEL_POINTS) {
        ir_find_own_liveness(kernel);
        const IrStmtList panelled = ir_jam_with_panels(kernel, block.level, points);
        if (panelled.count)
            jammed.body = with_or_without(panelled, jammed.body, kernel->at);
        else if (block.needs_panels)
            return false;
    }
    if (has_loops && block.down > 1)
        allow_registers(kernel);
    mapping->jammed = jammed.body;
    mapping->across = block.across;
    mapping->down = block.down;
    if (block.level)
        ir_make_second(kernel, block.level);
    info_at(kernel->at, "in a large launch each thread does %d x %d points, which share their %s%s",
            block.across, block.down, block.shared,
            mapping->panel_bytes ? ", and each block keeps the factors in shared memory" : "");
    return false;
}

void ir_plan_blocks(IrUnit *unit)
{
    ir_change_loops(unit, plan_block);
}

static bool add_jammed_body(IrFunction *kernel, const IrUnit *unit)
{
    IrMapping *mapping = ir_mapping_of(kernel);
    if (ir_has_threads(unit) && mapping->work > 1 && costly_calls(kernel) <= MOST_CALLS &&
        ir_can_jam(kernel))
        mapping->jammed = ir_jam(kernel, (IrPoints){mapping->work, index_in_shape, NULL}).body;
    if (mapping->jammed.count && mapping->work > CROWDING_POINTS)
        allow_registers(kernel);
    if (!mapping->jammed.count)
        return false;
    IrStmtList body = {0};
    IrStmt *choice = ir_append(&body, IR_IF, kernel->at);
    choice->value = ir_library_call("CUFC_HAS_POINTS", ir_bool_type(), (IrExprList){0});
    choice->body = mapping->jammed;
    choice->otherwise = kernel->body;
    kernel->body = body;
    return true;
}

void ir_jam_points(IrUnit *unit)
{
    ir_change_loops(unit, add_jammed_body);
}
