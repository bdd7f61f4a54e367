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
};

typedef struct {
    int across, down;   // points on the first axis, and on `level`
    int level;          // which then becomes the second
    const char *shared; // by the points, for -Minfo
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

// A product's factors each follow one of two levels, and a window slides along one.
static Block block_for_loads(const IrFunction *kernel, const IrEffects *effects)
{
    const IrVariable *first = kernel->mapped.items[0].variable;
    for (int level = 1; level < kernel->mapped.count; level++) {
        const IrVariable *index = kernel->mapped.items[level].variable;
        bool has_row = false, has_column = false, has_window = false, is_scattered = false;
        int64_t bytes = 0;
        VEC_EACH (each, effects->all) {
            const IrAccess *access = *each;
            const IrStmt *inner = long_loop_round(access);
            if (!inner || !ir_is_to_array(effects, access) || !access->place)
                continue;
            const IrLocality along = ir_locality(effects, access, first);
            const bool follows = ir_follows(effects, access, index),
                       moves = ir_follows(effects, access, inner->variable);
            has_row |= moves && along.near && !follows;
            has_column |= moves && !along.near && !along.far && follows;
            is_scattered |= along.far;
            for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
                has_window |= outer->statement->kind == IR_DO && along.near &&
                              ir_shifts(effects, access, access, index, outer->statement->variable);
            bytes = MAX(bytes, access->place->type->bytes);
        }
        if (has_row && has_column && !is_scattered && bytes <= 8)
            return (Block){4, 4, level, "loads"};
        if (has_window && !is_scattered && level == MIN(kernel->mapped.count, 3) - 1)
            return (Block){1, bytes > 4 || level > 1 ? 4 : 8, level, "loads"};
    }
    return (Block){0};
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
    if (for_row + for_column <= for_point)
        return (Block){0};
    const int across = !for_row ? 1 : for_column || outer > 1 ? 4 : 8;
    return (Block){across, for_row && for_column ? 4 : 8 / across, outer, "calls"};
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

static bool plan_block(IrFunction *kernel, const IrUnit *unit)
{
    const IrFunctionFacts *facts = kernel->facts;
    if (!ir_has_threads(unit) || !ir_may_reshape(kernel) || kernel->mapped.count < 2 ||
        facts->effects || facts->reductions.count || facts->expressions.count > MOST_NODES ||
        !ir_can_jam(kernel))
        return false;
    const IrEffects *effects = ir_iteration_effects(kernel);
    const bool has_loops = ir_weight(kernel->body) == IR_UNBOUNDED;
    const Block block =
        has_loops ? block_for_loads(kernel, effects) : block_for_calls(kernel, effects);
    if (!block.across)
        return false;
    const IrJammed jammed = ir_jam(kernel, block.across * block.down, index_in_block, &block);
    if (block.across > 1 && !jammed.may_repeat)
        return false;
    if (block.across > 1)
        unroll_inner_loops(jammed.body);
    IrMapping *mapping = ir_mapping_of(kernel);
    mapping->jammed = jammed.body;
    mapping->across = block.across;
    mapping->down = block.down;
    ir_make_second(kernel, block.level);
    info_at(kernel->at, "in a large launch each thread does %d x %d points, which share their %s",
            block.across, block.down, block.shared);
    return false;
}

void ir_plan_blocks(IrUnit *unit)
{
    ir_change_loops(unit, plan_block);
}

static bool add_jammed_body(IrFunction *kernel, const IrUnit *unit)
{
    IrMapping *mapping = ir_mapping_of(kernel);
    int calls = 0;
    VEC_EACH (expr, kernel->facts->expressions)
        calls += (*expr)->kind == IR_LIBRARY_CALL && ir_is_costly(*expr);
    if (ir_has_threads(unit) && mapping->work > 1 && calls <= MOST_CALLS && ir_can_jam(kernel))
        mapping->jammed = ir_jam(kernel, mapping->work, index_in_shape, NULL).body;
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
