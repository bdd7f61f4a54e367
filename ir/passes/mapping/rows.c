// An inner loop over rows that it finds through pointers in memory, as in `a[i][j] = b[i][j]` on a
// `double **`, must run in order: any store might change a pointer, or another row. Each iteration
// can find out that it does not, and then runs a form of the loop that a team can divide:
//
//     row = a[i]; other = b[i];
//     if (what the loop stores lies apart from all else, or meets it element by element)
//         row[j] = other[j], for all j in any order
//     else
//         the loop as it was
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "ir/analysis/sums.h"

enum { MOST_PLACES = 16 };

// Memory that the loop reaches: one place on every trip, or the next element of a row on each.
typedef struct {
    IrExpr *place;  // with scalars for the pointers that lead there
    IrExpr *scalar; // that holds a fixed one; NULL for a row
    bool is_written;
} Reach;

typedef struct {
    const IrStmt *loop;
    const IrEffects *effects;
    IrExpr *has_trips;
    VEC(Reach) reaches;
    IrStmtList before;
    bool is_sure; // the first trip evaluates the expression in hand
    bool has_failed;
} Rows;

static bool is_memory(const IrExpr *expr)
{
    const IrVariable *scalar = ir_is_place(expr) ? ir_enclosing_scalar(expr) : NULL;
    return ir_is_place(expr) && (!scalar || scalar->by_reference) &&
           (expr->type->kind <= IR_POINTER) && (expr->kind != IR_VARIABLE || !expr->variable->rank);
}

// Whether only what is fixed and unchanged locates the place, with `index` if that is given.
static bool is_steady(const Rows *rows, const IrExpr *place, const IrVariable *index)
{
    IrExprList parts = {0};
    VEC_EACH (operand, place->operands)
        ir_flatten_expression(*operand, &parts);
    VEC_EACH (part, parts) {
        const IrVariable *variable = ir_plain_variable(*part);
        bool varies = variable ? variable != index &&
                                     (g_hash_table_contains(rows->effects->declared, variable) ||
                                      (variable->storage == IR_LOCAL && !variable->rank &&
                                       ir_accesses_to(rows->effects, variable)->written) ||
                                      variable->reduction)
                               : !ir_only_reads(*part) || is_memory(*part);
        VEC_EACH (reach, rows->reaches)
            varies |= reach->is_written && reach->scalar == *part;
        if (varies)
            return false;
    }
    return true;
}

static bool is_along_row(const Rows *rows, const IrExpr *place)
{
    const IrVariable *index = rows->loop->variable;
    if (!ir_pointer_indexed(place) || ir_count_uses(place, index) != 1 ||
        !is_steady(rows, place, index))
        return false;
    const IrSum sum = ir_sum_of(NULL, ir_operand(place, 1));
    for (int k = 0; k < MIN(sum.count, IR_MOST_TERMS); k++)
        if (ir_plain_variable(sum.terms[k].factor) == index)
            return sum.terms[k].coefficient != 0;
    return false;
}

static bool is_stored_in(const Rows *rows, const IrExpr *place)
{
    VEC_EACH (access, rows->effects->all)
        if ((*access)->flow.how & IR_WRITES && ir_same_expression((*access)->place, place))
            return true;
    return false;
}

static IrExpr *note_place(IrRewriter *rewriter, IrExpr *expr)
{
    Rows *rows = rewriter->context;
    if (!is_memory(expr))
        return NULL;
    IrExpr *place = ir_copy_node(expr);
    VEC_EACH (operand, place->operands)
        *operand = ir_rewritten(rewriter, *operand);
    VEC_EACH (reach, rows->reaches)
        if (ir_same_expression(reach->place, place))
            return reach->scalar ? reach->scalar : place;
    Reach reach = {place, NULL, is_stored_in(rows, expr)};
    if (is_steady(rows, place, NULL) && rows->is_sure)
        reach.scalar = ir_append_local(
            &rows->before, rows->loop->at, place->type->kind == IR_POINTER ? "row" : "value",
            place->type, choose(rows->has_trips, place, zero_of(place->type)));
    else if (!is_along_row(rows, place))
        rows->has_failed = true;
    VEC_PUSH(rows->reaches, reach);
    return reach.scalar ? reach.scalar : place;
}

// Changes nothing yet.
static IrExpr *note_sure_place(IrRewriter *finder, IrExpr *expr)
{
    return note_place(finder->context, expr) ? expr : NULL;
}

static IrExpr *on_trip(const Rows *rows, const Reach *reach, IrExpr *index)
{
    return ir_with_value(reach->place, rows->loop->variable, index);
}

// NULL if they are sure to meet.
static IrExpr *keep_to_their_trips(const Rows *rows, const Reach *one, const Reach *other)
{
    IrExpr *first = rows->loop->first, *last = rows->loop->last;
    IrExpr *are_apart =
        ir_library_call("cufc::are_apart", ir_bool_type(),
                        IR_LIST(on_trip(rows, one, first), on_trip(rows, one, last),
                                on_trip(rows, other, first), on_trip(rows, other, last)));
    if (one->scalar || other->scalar || one->place->type != other->place->type)
        return are_apart;
    IrExpr *row = ir_pointer_indexed(one->place), *other_row = ir_pointer_indexed(other->place);
    if (ir_same_expression(row, other_row))
        return NULL;
    return ir_same_expression(ir_operand(one->place, 1), ir_operand(other->place, 1))
               ? either(ir_binary(IR_OP_EQUAL, row, other_row), are_apart)
               : are_apart;
}

static IrExpr *trips_are_independent(const Rows *rows)
{
    IrExpr *holds = rows->has_trips;
    VEC_EACH (one, rows->reaches)
        for (const Reach *other = rows->reaches.items; holds && other < one; other++)
            if (one->is_written || other->is_written) {
                IrExpr *own = keep_to_their_trips(rows, one, other);
                holds = own ? both(holds, own) : NULL;
            }
    return holds;
}

// A fixed place that is written must be a reduction's, or the loop could not be divided anyway.
static bool is_in_doubt(const IrStmt *loop, const IrEffects *effects)
{
    bool has_pointers = false, stores = false;
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        const bool writes = access->flow.how & IR_WRITES;
        const bool is_own = !access->pointer && !access->is_indirect && access->root &&
                            (access->root->storage == IR_LOCAL || access->root->reduction) &&
                            ir_is_scalar(access->root) && !access->root->by_reference;
        if (access->flow.how & (IR_ESCAPES | IR_IN_CALLEE) ||
            (is_own && access->root->facts && access->root->facts->changed_unseen) ||
            (!is_own && !access->place) ||
            (!is_own && !is_memory(access->place) && (writes || access->path || access->pointer)) ||
            (writes && !is_own && !ir_count_uses(access->place, loop->variable) &&
             !ir_update_at(access).operation))
            return false;
        has_pointers |= access->pointer != NULL;
        stores |= writes && !is_own;
    }
    return has_pointers && stores;
}

// Returns what takes the loop's place, or NULL.
static IrStmt *in_two_forms(IrStmt *loop)
{
    if (loop->kind != IR_DO || ir_claims(loop)->order != IR_ORDER_UNKNOWN ||
        ir_has_few_trips((IrStmtList){&loop, 1, 0}, IR_FEW_TRIPS) ||
        ir_weight(loop->body) == IR_UNBOUNDED)
        return NULL;
    IrStmt *copy = ir_fresh_copy(NULL, (IrStmtList){&loop, 1, 0}).items[0];
    Rows rows = {copy, ir_loop_effects(copy), .has_trips = ir_has_trips(loop), .is_sure = true};
    if (!rows.has_trips || rows.effects->kinds || rows.effects->has_jumps ||
        !is_in_doubt(copy, rows.effects) ||
        !is_steady(&rows, &(IrExpr){.operands = IR_LIST(loop->first, loop->last)}, NULL))
        return NULL;
    IrRewriter rewriter = {.replace = note_place, .context = &rows, .sees_places = true};
    IrRewriter finder = {.replace = note_sure_place, .context = &rewriter, .sees_places = true};
    ir_rewrite_sure_parts(&finder, copy->body);
    rows.is_sure = false;
    ir_rewrite_statements(&rewriter, copy->body);
    IrExpr *test =
        rows.has_failed || rows.reaches.count > MOST_PLACES ? NULL : trips_are_independent(&rows);
    if (!test)
        return NULL;
    ir_claim_order(copy, IR_ORDER_ELEMENTWISE);
    IrStmtList *divisible = ir_append_if(
        &rows.before, loop->at, ir_library_call(IR_USUALLY, ir_bool_type(), IR_LIST(test)));
    VEC_PUSH(*divisible, copy);
    VEC_EACH (reach, rows.reaches)
        if (reach->scalar && reach->is_written)
            ir_append_evaluate(divisible, loop->at, ir_assign(reach->place, reach->scalar));
    VEC_PUSH(VEC_LAST(rows.before)->otherwise, loop);
    info_at(loop->at, "each iteration checks that the loop's rows lie apart");
    return ir_block(loop->at, rows.before);
}

static bool check_within(IrStmtList list)
{
    bool has_changed = false;
    VEC_EACH (statement, list) {
        IrStmt *replacement = in_two_forms(*statement);
        if (replacement) {
            *statement = replacement;
            has_changed = true;
        } else {
            has_changed |= check_within((*statement)->body);
            has_changed |= check_within((*statement)->otherwise);
        }
    }
    return has_changed;
}

static bool check_in_kernel(IrFunction *kernel, const IrUnit *unit)
{
    return unit->is_from_c && ir_has_threads(unit) && kernel->allows_teams &&
           check_within(kernel->body);
}

void ir_check_rows(IrUnit *unit)
{
    ir_change_loops(unit, check_in_kernel);
}
