// A small grid, or scratch on the chip, leaves few threads to hide the latency of device memory.
// The compiler moves loads ahead to make up for that, but not past a division or a function, whose
// slow paths are branches. This finds the loads of such a loop that can be prefetched some trips
// ahead instead. A sweep that was fused may compute for so long between its loads that a full card
// has too few in flight as well.
#include "ir/analysis/sections.h"

enum { MOST_STREAMS = 24, FEWEST_TRIPS = 16 };
// In operations. A very long loop waits for its instructions, and not for memory.
enum { LONG_FOR_A_BYTE = 3, LONGEST_TRIP = 1500, DIVISION = 12, FUNCTION = 30 };

typedef struct {
    const IrStmt *loop;
    const IrEffects *effects; // of its body
    bool is_fused;            // array removal has been at its function
    IrExprList streams;
} Search;

static bool branches(const IrExpr *expr)
{
    bool is_real = expr->type->kind == IR_REAL || expr->type->kind == IR_COMPLEX;
    return expr->kind == IR_CALL ||
           (is_real && (expr->kind == IR_LIBRARY_CALL || expr->op == IR_OP_DIVIDE));
}

static int64_t operations_in(IrExprList parts)
{
    int64_t operations = 0;
    VEC_EACH (each, parts) {
        const IrExpr *part = *each;
        if (part->kind == IR_CALL && !part->function->facts->is_recursive)
            operations += operations_in(part->function->facts->expressions);
        else if (part->type->kind != IR_REAL && part->type->kind != IR_COMPLEX)
            continue;
        else if (part->kind == IR_LIBRARY_CALL)
            operations += ir_is_quick_function(part->text) ? 1 : FUNCTION;
        else if (part->kind == IR_BINARY)
            operations += part->op == IR_OP_DIVIDE && ir_operand(part, 1)->kind != IR_REAL_LITERAL
                              ? DIVISION
                              : 1;
        if (operations > LONGEST_TRIP)
            break;
    }
    return operations;
}

// Integer arithmetic on what the body leaves alone can be evaluated for a later trip.
static bool is_predictable(IrExpr *expr, const IrEffects *effects)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable)
        return variable->rank || !ir_is_scalar(variable)
                   ? !g_hash_table_contains(effects->declared, variable)
                   : ir_is_invariant(effects, expr);
    bool is_arithmetic =
        expr->kind == IR_CAST || (expr->kind == IR_BINARY && expr->op <= IR_OP_MULTIPLY);
    if (!is_arithmetic)
        return expr->kind == IR_INTEGER_LITERAL;
    VEC_EACH (operand, expr->operands)
        if (!is_predictable(*operand, effects))
            return false;
    return true;
}

// As `k` or `k + 1` is. A subscript such as `j + k` runs over a stencil, which is in the cache.
static bool is_next_to(const IrExpr *subscript, const IrVariable *variable)
{
    bool is_offset = subscript->kind == IR_BINARY &&
                     (subscript->op == IR_OP_ADD || subscript->op == IR_OP_SUBTRACT) &&
                     ir_constant(ir_operand(subscript, 1), NULL);
    if (is_offset || subscript->kind == IR_CAST)
        return is_next_to(ir_operand(subscript, 0), variable);
    return ir_plain_variable(subscript) == variable;
}

// Whether each trip finds a new row of device memory. A procedure's dummy may be a local array,
// which a prefetch would force out of registers; but not one that a fused sweep passes along.
static bool crosses_rows(const Search *search, const IrExpr *element, const IrVariable *view)
{
    const IrVariable *base = ir_plain_variable(view->base), *index = search->loop->variable;
    const IrExpr *first = ir_operand(element, 1);
    bool steps = false;
    for (int k = 2; k < element->operands.count; k++)
        steps |= is_next_to(ir_operand(element, k), index);
    if (search->is_fused && view->rank == 1)
        return view->dimensions[0].stride && is_next_to(first, index);
    return steps && (search->is_fused || (base && base->storage == IR_INPUT)) &&
           !ir_constant(first, NULL) && !ir_count_uses(first, index);
}

static bool is_stream(const Search *search, IrExpr *expr)
{
    const IrVariable *index = search->loop->variable;
    const IrVariable *view = expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT
                                 ? ir_plain_variable(ir_operand(expr, 0))
                                 : NULL;
    if (!view || view->facts->reaches || !ir_count_uses(expr, index))
        return false;
    if (expr->kind == IR_SUBSCRIPT // C's `a[k * rows + i]`
            ? !search->is_fused || view->type->kind != IR_POINTER ||
                  ir_multiple_of(index, ir_operand(expr, 1)) != INT64_MAX
            : !view->base || (!search->loop->indexed_scratch && !crosses_rows(search, expr, view)))
        return false;
    VEC_EACH (operand, expr->operands)
        if (!is_predictable(*operand, search->effects))
            return false;
    return true;
}

// A fused sweep meets one stream at several levels, and needs to fetch it once.
static bool are_one_stream(const Search *search, const IrExpr *one, const IrExpr *other)
{
    bool holds = one->kind == other->kind && one->operands.count == other->operands.count;
    for (int k = 0; holds && k < one->operands.count; k++) {
        IrExpr *ours = ir_operand(one, k), *theirs = ir_operand(other, k);
        int64_t gap = 0;
        holds = ir_same_expression(ours, theirs) ||
                (search->is_fused && ir_count_uses(ours, search->loop->variable) &&
                 ir_differ_by(ours, theirs, &gap));
    }
    return holds;
}

static void find_streams(Search *search, IrExpr *expr)
{
    bool is_new = is_stream(search, expr) && search->streams.count < MOST_STREAMS;
    VEC_EACH (earlier, search->streams)
        is_new = is_new && !are_one_stream(search, *earlier, expr);
    if (is_new)
        VEC_PUSH(search->streams, expr);
    bool only_stores = expr->kind == IR_ASSIGN && expr->op == IR_OP_NONE;
    for (int k = only_stores; expr->kind != IR_ADDRESS && k < expr->operands.count; k++)
        find_streams(search, ir_operand(expr, k));
}

// A test such as `k > 1` sets the ends of the loop apart, so most trips take one arm.
static IrStmtList usual_arm(const IrStmt *branch, const IrStmt *loop)
{
    const IrExpr *test = branch->value;
    bool is_about_trip = test->kind == IR_BINARY && test->op >= IR_OP_EQUAL &&
                         test->op <= IR_OP_GREATER_EQUAL &&
                         ir_plain_variable(ir_operand(test, 0)) == loop->variable;
    if (!is_about_trip)
        return (IrStmtList){0};
    return test->op == IR_OP_EQUAL ? branch->otherwise : branch->body;
}

static void find_in_most_trips(Search *search, IrStmtList list)
{
    VEC_EACH (statement, list) {
        IrExprList own = ir_own_expressions(*statement);
        VEC_EACH (expr, own)
            find_streams(search, *expr);
        if ((*statement)->kind == IR_BLOCK)
            find_in_most_trips(search, (*statement)->body);
        else if ((*statement)->kind == IR_IF)
            find_in_most_trips(search, usual_arm(*statement, search->loop));
    }
}

static bool is_short(const IrStmt *loop)
{
    int64_t first = 0, last = 0;
    return ir_constant(loop->first, &first) && ir_constant(loop->last, &last) &&
           ABS((double)last - (double)first) < FEWEST_TRIPS;
}

static void find_prefetches(const IrFunction *function, IrStmt *loop)
{
    if ((!loop->indexed_scratch && is_short(loop)) ||
        (loop->step && !ir_constant(loop->step, NULL)))
        return;
    Search search = {loop, .is_fused = function->removals.count > 0};
    IrStmtList inside = {0};
    bool has_branches = false;
    ir_flatten_statements(loop->body, &inside);
    VEC_EACH (statement, inside) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own)
            has_branches |= branches(*expr);
    }
    if (!has_branches)
        return;
    search.effects = ir_effects(loop->body);
    find_in_most_trips(&search, loop->body);
    loop->prefetches = search.streams;
    int64_t bytes = 0;
    VEC_EACH (stream, search.streams)
        bytes += (*stream)->type->bytes;
    const int64_t operations = bytes ? operations_in(ir_expressions_within(loop->body)) : 0;
    loop->computes_long = search.is_fused && bytes && operations >= LONG_FOR_A_BYTE * bytes &&
                          operations <= LONGEST_TRIP &&
                          (loop->indexed_scratch || !function->facts->scratch.count);
}

void ir_find_prefetches(IrFunction *function)
{
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_DO)
            find_prefetches(function, *statement);
}
