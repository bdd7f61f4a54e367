// In a product written as loops, each factor follows the inner index and one of two mapped loops,
// so a whole row or column of a block's points reads the same values. This cuts the inner loop into
// pieces. The block brings each piece of a factor, its panel, to shared memory while it works on
// the piece before (runtime/include/cufc/loops/panels.cuh):
//
//     what precedes the loop
//     for each piece: wait; start to fill the next panels; run the trips on these
//     threads beyond the edge of the launch leave
//     what follows the loop
//
// A panel holds only elements that the loop is sure to read, and each point keeps its order of
// operations. Threads beyond the edge repeat others' points, so only what follows may store.
#include "ir/passes/mapping/points.h"

#include "base/arena.h"
#include "base/text.h"

enum {
    THREADS = 16, // on each side of a block, and so the trips in a piece: CUFC_PANEL_THREADS
    PADDING_BYTES = 16,
    MOST_BYTES = 46 * 1024,
    MOST_UNROLLED_NODES = 60,
};

typedef struct {
    IrExpr *element;
    int side;              // 0 if it follows the first mapped loop, and 1 if the other
    bool runs_along_trips; // in memory
    int start;             // in shared memory
} Panel;

typedef struct {
    const IrFunction *kernel;
    IrVariable *sides[2];
    IrStmtList before, after;
    IrStmt *loop;
    const IrEffects *effects; // of the loop and of what precedes it
    VEC(Panel) panels;
    int bytes;
    IrExpr *done, *trip; // the trips before the piece in hand, and the one within it
} Product;

// ---- The loop ----

static void split_at_loop(Product *product, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_BLOCK)
            split_at_loop(product, statement->body);
        else if (product->loop)
            VEC_PUSH(product->after, statement);
        else if (statement->kind == IR_DO && ir_weight((IrStmtList){each, 1, 0}) == IR_UNBOUNDED)
            product->loop = statement;
        else
            VEC_PUSH(product->before, statement);
    }
}

// Whether all threads of a block can go through the loop together, with no effect on memory.
static bool find_loop(Product *product)
{
    split_at_loop(product, product->kernel->body);
    const IrStmt *loop = product->loop;
    if (!loop || (loop->step && !is_literal(loop->step, 1)) || !ir_has_trips(loop) ||
        loop->variable->type->bytes < 4 || loop->variable->by_reference ||
        ir_is_live_after(loop, loop->variable) || ir_weight(loop->body) == IR_UNBOUNDED)
        return false;
    product->loop = ir_copy_statements(&(IrRewriter){.variables = arena_table_passing()},
                                       (IrStmtList){&product->loop, 1, 0})
                        .items[0];
    IrStmtList start = {0};
    ir_append_all(&start, product->before);
    VEC_PUSH(start, product->loop);
    IrEffects *effects = ir_effects(start);
    g_hash_table_add(effects->declared, product->sides[0]);
    g_hash_table_add(effects->declared, product->sides[1]);
    product->effects = effects;
    VEC_EACH (access, effects->all)
        if ((*access)->flow.how & IR_WRITES &&
            ((*access)->pointer || !g_hash_table_contains(effects->declared, (*access)->root)))
            return false;
    VEC_EACH (access, ir_accesses_to(effects, loop->variable)->all)
        if (!ir_lies_within(*access, product->loop))
            return false;
    return !effects->has_jumps && ir_is_invariant(effects, loop->first) &&
           ir_is_invariant(effects, loop->last);
}

// ---- Its panels ----

static IrExpr *on_side(const char *property, int side)
{
    return ir_library_call(property, long_type(), IR_LIST(number(side)));
}

static IrExpr *cell(const Panel *panel, IrExpr *done, IrExpr *slot, IrExpr *trip)
{
    const IrType *type = panel->element->type;
    return ir_library_call(
        text_format("cufc::panel_cell<%d>", panel->start), type,
        IR_LIST(zero_of(type), ir_cast(int_type(), done), ir_cast(int_type(), slot), trip));
}

// NULL unless the element is the same for all points that share their index on one side.
static Panel *panel_for(Product *product, IrExpr *element)
{
    VEC_EACH (panel, product->panels)
        if (ir_same_expression(panel->element, element))
            return panel;
    IrVariable *index = product->loop->variable;
    const int side = !ir_count_uses(element, product->sides[0]), size = (int)element->type->bytes;
    const int bytes = 2 * THREADS * IR_PANEL_POINTS * (THREADS * size + PADDING_BYTES);
    IrExpr *corner =
        ir_with_value(ir_with_value(element, index, number(0)), product->sides[side], number(0));
    if (!ir_count_uses(element, index) || !ir_count_uses(element, product->sides[side]) ||
        !ir_is_invariant(product->effects, corner) || product->bytes + bytes > MOST_BYTES)
        return NULL;
    const IrAccess access = ir_locate(element);
    const bool runs_along_trips = ir_locality(product->effects, &access, index).near;
    VEC_PUSH(product->panels, (Panel){element, side, runs_along_trips, product->bytes});
    product->bytes += bytes;
    return &VEC_LAST(product->panels);
}

static IrExpr *from_panel(IrRewriter *rewriter, IrExpr *expr)
{
    Product *product = rewriter->context;
    if ((expr->kind != IR_ELEMENT && expr->kind != IR_SUBSCRIPT) || expr->type->kind > IR_COMPLEX ||
        (expr->type->bytes != 4 && expr->type->bytes != 8))
        return NULL;
    const Panel *panel = panel_for(product, ir_without_temporaries(product->effects, expr));
    if (!panel)
        return NULL;
    IrExpr *index = ir_use(product->sides[panel->side]);
    return cell(panel, product->done,
                minus(index, ir_cast(index->type, on_side("CUFC_PANEL_FIRST", panel->side))),
                product->trip);
}

// ---- The pieces ----

// Each thread takes one trip of a few points, so that neighbouring threads run along memory.
static void append_filling(IrStmtList *out, const Product *product, const Panel *panel,
                           IrExpr *first, IrExpr *trips)
{
    const Location at = product->loop->at;
    IrExpr *trip = ir_library_call("cufc::panel_thread", int_type(),
                                   IR_LIST(number(!panel->runs_along_trips)));
    IrExpr *next = plus(product->done, number(THREADS));
    IrStmtList *body = ir_append_if(out, at, combine(IR_OP_LESS, plus(next, trip), trips));
    IrExpr *on_trip =
        ir_with_value(panel->element, product->loop->variable, plus(first, plus(next, trip)));
    for (int turn = 0; turn < IR_PANEL_POINTS; turn++) {
        IrExpr *slot = plus(ir_library_call("cufc::panel_thread", int_type(),
                                            IR_LIST(number(panel->runs_along_trips))),
                            number(turn * THREADS));
        IrVariable *index = product->sides[panel->side];
        IrExpr *own = plus(
            ir_cast(index->type, on_side("CUFC_PANEL_FIRST", panel->side)),
            combine(IR_OP_MIN, slot, ir_cast(int_type(), on_side("CUFC_PANEL_EDGE", panel->side))));
        ir_append_evaluate(body, at,
                           ir_library_call("cufc::fill_cell", ir_scalar_type(IR_VOID, 0),
                                           IR_LIST(cell(panel, next, slot, trip),
                                                   ir_with_value(on_trip, index, own))));
    }
}

static void append_trips(IrStmtList *out, const Product *product, IrStmtList body, IrExpr *count,
                         int unroll)
{
    const Location at = product->loop->at;
    *ir_append(out, IR_DO, at) = (IrStmt){
        IR_DO,
        at,
        product->trip->variable,
        .first = number(0),
        .last = ir_cast(int_type(), minus(count, number(1))),
        .body = ir_copy_statements(&(IrRewriter){.variables = arena_table_passing()}, body),
        .unroll = unroll};
}

static void append_wait(IrStmtList *out, Location at)
{
    ir_append_evaluate(
        out, at,
        ir_library_call("cufc_barrier_panels", ir_scalar_type(IR_VOID, 0), (IrExprList){0}));
}

static bool is_light_body(IrStmtList body)
{
    const IrExprList parts = ir_all_expressions(body);
    VEC_EACH (part, parts)
        if (ir_is_costly(*part))
            return false;
    return ir_weight(body) <= MOST_UNROLLED_NODES;
}

// `trip` is the jammed body of the loop. If that is light, whole pieces are unrolled.
static void append_pieces(IrStmtList *out, const Product *product, IrStmtList trip, bool is_light)
{
    const IrStmt *loop = product->loop;
    const Location at = loop->at;
    const IrType *type = product->done->type;
    IrExpr *trips = ir_append_local(out, at, "trips", type,
                                    ir_cast(type, trip_count(loop->first, loop->last, number(1))));
    ir_append_declare(out, product->done->variable);
    ir_append_declare(out, product->trip->variable);
    IrStmt *pieces = ir_append(out, IR_DO, at);
    *pieces = (IrStmt){IR_DO,
                       at,
                       product->done->variable,
                       .first = ir_integer(type, -THREADS),
                       .last = ir_cast(type, minus(trips, number(1))),
                       .step = ir_integer(type, THREADS),
                       .unroll = 1};
    append_wait(&pieces->body, at);
    VEC_EACH (panel, product->panels)
        append_filling(&pieces->body, product, panel, loop->first, trips);
    IrStmtList *filled =
        ir_append_if(&pieces->body, at, combine(IR_OP_GREATER_EQUAL, product->done, number(0)));
    IrExpr *left = minus(trips, product->done);
    if (is_light) {
        append_trips(ir_append_if(filled, at, combine(IR_OP_GREATER_EQUAL, left, number(THREADS))),
                     product, trip, number(THREADS), -1);
        filled = &VEC_LAST(*filled)->otherwise;
    }
    append_trips(filled, product, trip, combine(IR_OP_MIN, left, number(THREADS)), 1);
    append_wait(out, at);
}

IrStmtList ir_jam_with_panels(const IrFunction *kernel, int level, IrPoints points)
{
    const IrMappedLoop *levels = kernel->mapped.items;
    Product product = {kernel, .sides = {levels[0].variable, levels[level].variable}};
    IrStmtList out = {0};
    if (levels[0].constant_step != 1 || levels[level].constant_step != 1 || !find_loop(&product))
        return out;
    const IrStmt *loop = product.loop;
    const IrType *type = loop->variable->type->bytes > 4 ? long_type() : int_type();
    product.done = ir_use(ir_variable("done", loop->at, IR_LOCAL, type));
    product.trip = ir_use(ir_variable("trip", loop->at, IR_LOCAL, int_type()));
    const IrStmtList body = loop->body;
    const bool is_light = is_light_body(body);
    ir_rewrite_sure_parts(&(IrRewriter){.replace = from_panel, .context = &product}, body);
    bool has_side[2] = {false, false};
    VEC_EACH (panel, product.panels)
        has_side[panel->side] = true;
    if (!has_side[0] || !has_side[1])
        return out;
    IrExpr *index =
        ir_cast(loop->variable->type, plus(loop->first, plus(product.done, product.trip)));
    ir_rewrite_statements(&(IrRewriter){.replace = ir_exchanged,
                                        .context = (IrExpr *[]){ir_use(loop->variable), index}},
                          body);

    IrJam *jam = ir_begin_jam(kernel, points, &out);
    ir_append_all(&out, ir_jam_statements(jam, product.before, false));
    append_pieces(&out, &product, ir_jam_statements(jam, body, true), is_light);
    IrExpr *is_inside = ir_library_call("CUFC_IS_INSIDE", ir_bool_type(), (IrExprList){0});
    *ir_append_if(&out, loop->at, is_inside) = ir_jam_statements(jam, product.after, false);
    ir_mapping_of(kernel)->panel_bytes = product.bytes;
    ir_mapping_of(kernel)->trips = ir_for_launcher(trip_count(loop->first, loop->last, number(1)));
    return out;
}
