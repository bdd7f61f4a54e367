// A thread that sweeps along memory uses a sector at a time, and so does each of its neighbours.
// This cuts such a loop into pieces, whose elements the warp moves to and from shared memory
// together (runtime/include/cufc/loops/tiles.cuh). Each thread still runs its own trips in order.
//
//     if (the sweep is long, and its lines are apart)
//         for each piece: load the tiles; run the trips on them; store the tiles
//     else
//         the loop as it was
//
// Only elements that the loop is sure to access are moved, so it reaches no more memory than
// before.
#include "ir/passes/mapping/lines.h"

#include "base/arena.h"
#include "base/text.h"

enum {
    FEWEST_TRIPS = 12, // as CUFC_FEWEST_STAGED_TRIPS
    LONGEST_PIECE_BYTES = 256,
    SHORTEST_PIECE_BYTES = 32,
    USUAL_BYTES = 600, // of all tiles, for each thread: a processor then holds 11 warps
    MOST_BYTES = 720,
    UNROLLED_TRIPS = 8,
    ADDRESS_BYTES = 8,
};

typedef struct {
    IrLine *line;
    int start; // in each thread's bytes
    IrExpr *row;
} Tile;

typedef struct {
    IrStmt *loop;
    IrLines lines;
    VEC(Tile) tiles;
    int length, bytes; // of a piece, in trips; of all tiles, for each thread
    IrExpr *lanes, *lowest;
    IrExpr *low, *count; // the lowest index of the piece in hand, and its trips
    IrExprList *calls;
} Sweep;

typedef struct {
    IrFunction *kernel;
    const IrEffects *iteration;
    int widest;       // element
    IrExprList calls; // whose names lack the bytes that each thread has, which all sweeps decide
} Tiling;

static const IrAccess *model_of(const IrLine *line)
{
    return line->uses.items[0].access;
}

static bool may_conflict(const IrLine *line, const IrAccess *other, bool is_written)
{
    return (line->is_written || is_written) && ir_may_alias(model_of(line), other);
}

// ---- Which lines ----

static bool wants_tile(const IrFunction *kernel, const IrEffects *iteration, const Sweep *sweep,
                       const IrLine *line)
{
    const IrAccess *model = model_of(line);
    const IrType *type = model->place->type;
    if (!line->moves || !line->is_whole || type->kind > IR_COMPLEX || type->bytes < 4 ||
        !model->root || model->is_indirect || model->root->storage != IR_INPUT ||
        model->root->source.part != IR_PART_ADDRESS || !model->path ||
        !ir_differs(kernel, iteration, model) ||
        ir_locality(iteration, model, kernel->mapped.items[0].variable).near)
        return false;
    const IrVariable *view = ir_plain_variable(ir_operand(model->place, 0));
    if (view && view->rank && view->dimensions[0].stride &&
        g_hash_table_contains(iteration->declared, view))
        return false; // its step may differ between threads
    VEC_EACH (stray, sweep->lines.strays)
        if (may_conflict(line, *stray, (*stray)->flow.how & IR_WRITES))
            return false;
    return true;
}

// A tile is the address of its line and then its cells, as in cufc::tile_row.
static int lay_out(Sweep *sweep)
{
    sweep->bytes = 0;
    VEC_EACH (tile, sweep->tiles) {
        const int cell = (int)model_of(tile->line)->place->type->bytes,
                  header = MAX(cell, ADDRESS_BYTES),
                  cells = sweep->length + (int)(tile->line->sure_most - tile->line->sure_least);
        tile->start = (sweep->bytes + header - 1) / header * header;
        sweep->bytes = tile->start + header + cells * cell;
    }
    return sweep->bytes;
}

static bool choose_tiles(const IrFunction *kernel, const IrEffects *iteration, Sweep *sweep)
{
    int64_t widest = 0;
    VEC_EACH (line, sweep->lines.all)
        if (wants_tile(kernel, iteration, sweep, *line)) {
            VEC_PUSH(sweep->tiles, (Tile){.line = *line});
            widest = MAX(widest, model_of(*line)->place->type->bytes);
        }
    if (!widest)
        return false;
    sweep->length = (int)(LONGEST_PIECE_BYTES / widest);
    while (lay_out(sweep) > USUAL_BYTES && sweep->length * widest > SHORTEST_PIECE_BYTES)
        sweep->length /= 2;
    while (lay_out(sweep) > MOST_BYTES)
        sweep->tiles.count--;
    return true;
}

static Tile *tile_of(const Sweep *sweep, const IrLine *line)
{
    VEC_EACH (tile, sweep->tiles)
        if (tile->line == line)
            return tile;
    return NULL;
}

// Whether no element that is in a tile is also reached through another line.
static IrExpr *lines_are_apart(const Sweep *sweep, IrExpr *lowest, IrExpr *highest)
{
    IrExpr *holds = truth(true);
    VEC_EACH (one, sweep->lines.all)
        for (IrLine **other = sweep->lines.all.items; other < one; other++)
            if ((tile_of(sweep, *one) || tile_of(sweep, *other)) &&
                may_conflict(*one, model_of(*other), (*other)->is_written))
                holds = both(holds, ir_library_call(
                                        "cufc::are_apart", ir_bool_type(),
                                        IR_LIST(ir_line_element(*one, lowest, (*one)->least),
                                                ir_line_element(*one, highest, (*one)->most),
                                                ir_line_element(*other, lowest, (*other)->least),
                                                ir_line_element(*other, highest, (*other)->most))));
    return holds;
}

// ---- The pieces ----

// The cell for `offset`, on the trip that is `position` past the piece's lowest.
static IrExpr *cell(const Tile *tile, IrExpr *position, int64_t offset)
{
    return ir_subscript(tile->row, plus(position, number(offset - tile->line->sure_least)));
}

// An element that only some trips read may lie outside the tile. The array is up to date there.
static IrExpr *in_tile(IrRewriter *rewriter, IrExpr *expr)
{
    const Sweep *sweep = rewriter->context;
    const Tile *tile = tile_of(sweep, g_hash_table_lookup(sweep->lines.by_place, expr));
    if (!tile)
        return expr->kind == IR_ADDRESS && tile_of(sweep, g_hash_table_lookup(sweep->lines.by_place,
                                                                              ir_operand(expr, 0)))
                   ? expr
                   : NULL;
    const IrLine *line = tile->line;
    const IrLineUse *use = line->uses.items;
    while (use->access->place != expr)
        use++;
    IrExpr *index = ir_use(sweep->loop->variable);
    IrExpr *position = ir_cast(int_type(), minus(index, sweep->low));
    IrExpr *own = cell(tile, position, use->offset);
    if (use->offset >= line->sure_least && use->offset <= line->sure_most)
        return own;
    IrExpr *is_inside =
        use->offset < line->sure_least
            ? combine(IR_OP_GREATER_EQUAL, position, number(line->sure_least - use->offset))
            : combine(IR_OP_LESS, plus(position, number(use->offset - line->sure_most)),
                      sweep->count);
    return ir_conditional(is_inside, own, ir_line_element(line, index, use->offset));
}

static IrExpr *tile_call(const Sweep *sweep, const char *name, const IrType *type,
                         IrExprList arguments)
{
    VEC_PUSH(*sweep->calls,
             ir_library_call(text_format("%s<%d", name, sweep->length), type, arguments));
    return VEC_LAST(*sweep->calls);
}

// Loads the anchor's elements, or with no `ahead` stores them.
static void append_transfer(IrStmtList *out, const Sweep *sweep, const Tile *tile, IrExpr *ahead)
{
    IrVariable *view = ir_plain_variable(ir_operand(model_of(tile->line)->place, 0));
    IrExprList arguments =
        IR_LIST(sweep->lanes, tile->row, number(tile->line->anchor - tile->line->sure_least),
                ir_cast(int_type(), minus(sweep->low, sweep->lowest)),
                view && view->rank ? ir_bound(IR_STRIDE, view, 0) : number(1), sweep->count, ahead);
    ir_append_evaluate(out, sweep->loop->at,
                       tile_call(sweep, ahead ? "cufc_warp_load_sync" : "cufc_warp_store_sync",
                                 ir_scalar_type(IR_VOID, 0), arguments));
}

static void append_wait(IrStmtList *out, const Sweep *sweep)
{
    ir_append_evaluate(
        out, sweep->loop->at,
        ir_library_call("cufc_warp_tiles_sync", ir_scalar_type(IR_VOID, 0), IR_LIST(sweep->lanes)));
}

// Each thread fetches for itself the few neighbours beyond the ends of the piece.
static void append_loads(IrStmtList *out, const Sweep *sweep, IrExpr *ahead)
{
    VEC_EACH (tile, sweep->tiles)
        if (!tile->line->is_overwritten)
            append_transfer(out, sweep, tile, ahead);
    VEC_EACH (tile, sweep->tiles) {
        const IrLine *line = tile->line;
        for (int64_t offset = line->sure_least; offset <= line->sure_most; offset++) {
            IrExpr *position = offset < line->anchor ? number(0) : minus(sweep->count, number(1));
            if (offset != line->anchor)
                ir_append_evaluate(
                    out, sweep->loop->at,
                    ir_assign(cell(tile, position, offset),
                              ir_line_element(line, plus(sweep->low, position), offset)));
        }
    }
}

// Returns by how many trips the first piece is short, for the sake of a line that is stored.
static IrExpr *append_tiles(IrStmtList *out, Sweep *sweep, IrExpr *first, int64_t step)
{
    const IrLine *aligned = sweep->tiles.items[0].line;
    VEC_EACH (tile, sweep->tiles) {
        const IrLine *line = tile->line;
        IrExpr *lowest = ir_line_element(line, sweep->lowest, line->anchor);
        const IrVariable *view = ir_plain_variable(ir_operand(lowest, 0));
        const IrType *row = ir_pointer_type(lowest->type);
        tile->row =
            ir_append_local(out, sweep->loop->at,
                            text_format("%s_tile", (view ? view : model_of(line)->root)->name), row,
                            tile_call(sweep, "cufc_warp_tile_of", row,
                                      IR_LIST(number(tile->start),
                                              line->is_written ? ir_address(lowest) : lowest)));
        aligned = line->is_written ? line : aligned;
    }
    return ir_library_call(
        text_format("cufc_warp_lead_sync<%d>", sweep->length), int_type(),
        IR_LIST(sweep->lanes, ir_line_element(aligned, first, aligned->anchor), number(step)));
}

static IrStmtList in_pieces(Sweep *sweep, IrExpr *first, IrExpr *all_trips, int64_t step)
{
    const Location at = sweep->loop->at;
    const IrType *type = sweep->loop->variable->type,
                 *lanes = ir_named_type("cufc::adjacent_lanes");
    IrStmtList out = {0};
    IrExpr *trips = ir_append_local(&out, at, "trips", int_type(), ir_cast(int_type(), all_trips));
    sweep->lanes = ir_append_local(&out, at, "lanes", lanes,
                                   ir_library_call("cufc_warp_meet_sync", lanes, IR_LIST(trips)));
    sweep->lowest = step > 0 ? first : plus(minus(first, trips), number(1));
    IrExpr *lead =
        ir_append_local(&out, at, "lead", int_type(), append_tiles(&out, sweep, first, step));
    IrExpr *start = ir_append_local(&out, at, "start", int_type(), NULL);
    IrStmt *pieces = ir_append(&out, IR_DO, at);
    *pieces = (IrStmt){IR_DO,
                       at,
                       start->variable,
                       .first = minus(number(0), lead),
                       .last = minus(trips, number(1)),
                       .step = number(sweep->length)};
    IrStmtList *piece = &pieces->body;
    IrExpr *done = ir_append_local(piece, at, "done", int_type(), at_least_zero(start));
    IrExpr *end = plus(start, number(sweep->length));
    sweep->count = ir_append_local(piece, at, "count", int_type(),
                                   minus(combine(IR_OP_MIN, end, trips), done));
    sweep->low = ir_append_local(
        piece, at, "low", type,
        ir_cast(type, step > 0 ? plus(first, done)
                               : plus(minus(minus(first, done), sweep->count), number(1))));
    IrExpr *high = ir_cast(type, plus(sweep->low, minus(sweep->count, number(1))));
    append_wait(piece, sweep);
    append_loads(piece, sweep,
                 choose(combine(IR_OP_LESS, end, trips),
                        step > 0 ? sweep->count : number(-sweep->length), number(0)));
    append_wait(piece, sweep);

    IrStmt *inner = ir_append(piece, IR_DO, at);
    *inner = *sweep->loop;
    inner->first = step > 0 ? sweep->low : high;
    inner->last = step > 0 ? high : sweep->low;
    if (!inner->unroll && ir_weight(inner->body) <= IR_LIGHT_NODES / 2)
        inner->unroll = UNROLLED_TRIPS;
    inner->body = ir_copy_statements(&(IrRewriter){arena_table_passing(), in_tile, sweep, true},
                                     sweep->loop->body);
    append_wait(piece, sweep);
    VEC_EACH (tile, sweep->tiles)
        if (tile->line->is_written)
            append_transfer(piece, sweep, tile, NULL);
    append_wait(&out, sweep);
    return out;
}

// Labels could not be copied, and the lanes must all run every trip.
static bool can_be_cut(const IrStmt *loop, const IrEffects *effects)
{
    const IrType *type = loop->variable->type;
    const int64_t trips = ir_constant_trips(loop);
    IrStmtList all = {0};
    ir_flatten_statements(loop->body, &all);
    VEC_EACH (statement, all)
        if ((*statement)->kind == IR_LABEL || (*statement)->kind == IR_STOP ||
            ((*statement)->kind == IR_DECLARE && (*statement)->variable->rank &&
             !(*statement)->variable->base))
            return false;
    VEC_EACH (jump, effects->escapes)
        if ((*jump)->kind != IR_CONTINUE)
            return false;
    return type->kind != IR_UNSIGNED && type->bytes >= 4 && !loop->variable->by_reference &&
           (trips < 0 || trips >= FEWEST_TRIPS) &&
           (!loop->step || is_literal(loop->step, 1) || is_literal(loop->step, -1));
}

// Returns what takes the loop's place, or NULL.
static IrStmt *tiled(Tiling *tiling, IrStmt *loop)
{
    IrFunction *kernel = tiling->kernel;
    const IrEffects *iteration = tiling->iteration;
    const IrEffects *effects = ir_loop_effects(loop);
    if (!can_be_cut(loop, effects) || !ir_has_trips(loop))
        return NULL;
    const int64_t step = loop->step ? loop->step->integer : 1;
    IrExpr *count = trip_count(ir_cast(long_type(), loop->first), ir_cast(long_type(), loop->last),
                               number(step));
    IrExpr *known = ir_for_launcher(count);
    // Lanes whose sweeps differ in length could seldom help each other.
    if (!known && !ir_is_invariant(iteration, count))
        return NULL;
    Sweep sweep = {loop, .lines = ir_find_lines(loop, effects, iteration), .calls = &tiling->calls};
    if (!choose_tiles(kernel, iteration, &sweep))
        return NULL;
    IrMapping *mapping = ir_mapping_of(kernel);
    mapping->trips = !mapping->tile_bytes      ? known
                     : known && mapping->trips ? combine(IR_OP_MAX, known, mapping->trips)
                                               : NULL;
    VEC_EACH (tile, sweep.tiles)
        tiling->widest = MAX(tiling->widest, (int)model_of(tile->line)->place->type->bytes);
    mapping->tile_bytes = MAX(mapping->tile_bytes, sweep.bytes);
    info_at(loop->at, "the sweep runs along memory, so it uses %d tile%s in shared memory",
            sweep.tiles.count, sweep.tiles.count == 1 ? "" : "s");

    IrStmtList out = {0};
    IrExpr *first = ir_append_local(&out, loop->at, "first", loop->variable->type, loop->first);
    IrExpr *trips =
        ir_append_local(&out, loop->at, "trips", long_type(), ir_cast(long_type(), count));
    IrExpr *last = plus(first, times(number(step), minus(trips, number(1))));
    IrExpr *plan =
        ir_library_call("CUFC_MAPPING_PLAN", ir_named_type("cufc_mapping_plan"), (IrExprList){0});
    IrStmt *choice = ir_append(&out, IR_IF, loop->at);
    choice->value = both(ir_library_call("cufc::stages", ir_bool_type(), IR_LIST(plan, trips)),
                         lines_are_apart(&sweep, step > 0 ? first : last, step > 0 ? last : first));
    choice->body = in_pieces(&sweep, first, trips, step);
    VEC_PUSH(choice->otherwise, loop);
    return ir_block(loop->at, out);
}

static void tile_within(Tiling *tiling, IrStmtList list)
{
    VEC_EACH (statement, list) {
        IrStmt *replacement = (*statement)->kind == IR_DO ? tiled(tiling, *statement) : NULL;
        if (replacement) {
            *statement = replacement;
        } else {
            tile_within(tiling, (*statement)->body);
            tile_within(tiling, (*statement)->otherwise);
        }
    }
}

static bool tile_kernel(IrFunction *kernel, const IrUnit *unit)
{
    bool has_loop = false;
    VEC_EACH (statement, kernel->facts->statements)
        has_loop |= (*statement)->kind == IR_DO;
    if (!has_loop || !ir_has_threads(unit) || kernel->explicit_grid ||
        ir_needs_own_launch(kernel) ||
        kernel->facts->effects & ~(unsigned)(IR_EFFECT_ATOMIC | IR_EFFECT_WIDE_ACTUAL))
        return false;
    Tiling tiling = {kernel, ir_iteration_effects(kernel), .widest = ADDRESS_BYTES};
    tile_within(&tiling, kernel->body);
    // An odd number of cells keeps the threads of a warp on different banks.
    int *bytes = &ir_mapping_of(kernel)->tile_bytes;
    if (*bytes)
        *bytes = ((*bytes + tiling.widest - 1) / tiling.widest | 1) * tiling.widest;
    VEC_EACH (call, tiling.calls)
        (*call)->text = text_format("%s, %d>", (*call)->text, *bytes);
    return *bytes;
}

void ir_tile_sweeps(IrUnit *unit)
{
    ir_change_loops(unit, tile_kernel);
}
