// Sorts the accesses of a loop into lines.
#include "ir/passes/mapping/lines.h"

#include "base/arena.h"
#include "ir/analysis/sums.h"

enum { MOST_LINES = 32, FARTHEST_OFFSET = 8 };

IrExpr *ir_line_element(const IrLine *line, IrExpr *index, int64_t offset)
{
    IrExpr *element = ir_copy_node(line->uses.items[0].access->place);
    element->operands.items[1] =
        plus(plus(line->start, line->moves ? index : number(0)), number(offset));
    return element;
}

// Whether evaluating it cannot fail, even where the loop would not have.
static bool is_harmless(const IrExpr *expr)
{
    if (ir_plain_variable(expr))
        return !expr->variable->by_reference;
    if (expr->kind >= IR_LOWER && expr->kind <= IR_STRIDE)
        return true;
    bool holds =
        expr->kind == IR_INTEGER_LITERAL || (expr->kind >= IR_CAST && expr->kind <= IR_BINARY);
    if (expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER)
        holds &= ir_constant(ir_operand(expr, 1), NULL);
    VEC_EACH (operand, expr->operands)
        holds &= is_harmless(*operand);
    return holds;
}

// Reads the access as one of a line of its own. `fresh` sees through no scalar that a trip
// inherits.
static bool read_line(const IrStmt *loop, const IrEffects *effects, const IrEffects *fresh,
                      const IrAccess *access, IrLine *line, int64_t *offset)
{
    IrExpr *place = access->place;
    if (!place || !ir_has_fixed_base(effects, place) ||
        access->flow.how & (IR_ATOMICALLY | IR_ESCAPES | IR_IN_CALLEE))
        return false;
    for (int k = 2; k < place->operands.count; k++)
        if (!ir_is_invariant(effects, ir_operand(place, k)) || !is_harmless(ir_operand(place, k)))
            return false;
    const IrSum sum = ir_sum_of(fresh, ir_operand(place, 1));
    *line = (IrLine){.start = number(0)};
    *offset = sum.constant;
    for (const IrTerm *term = sum.terms; term < sum.terms + MIN(sum.count, IR_MOST_TERMS); term++) {
        const IrType *type = term->factor->type;
        if (ir_plain_variable(term->factor) == loop->variable && term->coefficient == 1)
            line->moves = true;
        else if (!ir_is_invariant(effects, term->factor) || !is_harmless(term->factor) ||
                 (type->kind == IR_UNSIGNED && type->bytes < 8))
            return false;
        else
            line->start = plus(
                line->start, times(number(term->coefficient), ir_cast(long_type(), term->factor)));
    }
    return sum.count <= IR_MOST_TERMS;
}

static bool is_in_line(const IrLine *line, const IrLine *own, const IrExpr *place, int64_t offset)
{
    const IrExpr *model = line->uses.items[0].access->place;
    for (int k = 0; k < place->operands.count; k++)
        if (k != 1 && (k >= model->operands.count ||
                       !ir_same_expression(ir_operand(model, k), ir_operand(place, k))))
            return false;
    return line->moves == own->moves && is_literal(minus(line->start, own->start), 0) &&
           ABS(offset - line->uses.items[0].offset) <= FARTHEST_OFFSET;
}

// ---- What every trip does ----

typedef struct {
    const IrLine *line;
    int64_t offset;
    bool must_assign;
    bool has_jumped;
} Search;

static bool surely_in_expression(const Search *search, const IrExpr *expr)
{
    const IrExpr *place = !search->must_assign                   ? expr
                          : expr->kind == IR_ASSIGN && !expr->op ? ir_operand(expr, 0)
                                                                 : NULL;
    VEC_EACH (use, search->line->uses)
        if (use->access->place == place && use->offset == search->offset)
            return true;
    const bool may_skip = ir_is_conditional(expr);
    const bool only_names = expr->kind == IR_ADDRESS || expr->kind == IR_CALL;
    for (int k = 0; !only_names && k < (may_skip ? 1 : expr->operands.count); k++)
        if (surely_in_expression(search, ir_operand(expr, k)))
            return true;
    return false;
}

static bool surely_in(Search *search, IrStmtList list)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        const IrExpr *value = declared ? (declared->by_reference ? NULL : declared->initial)
                              : statement->kind == IR_EVALUATE || statement->kind == IR_IF
                                  ? statement->value
                                  : NULL;
        if (search->has_jumped)
            return false;
        if (value && surely_in_expression(search, value))
            return true;
        const bool in_body = surely_in(search, statement->body);
        const bool in_otherwise = surely_in(search, statement->otherwise);
        if (in_body && (statement->kind == IR_BLOCK || (statement->kind == IR_IF && in_otherwise)))
            return true;
        search->has_jumped |= statement->kind >= IR_BREAK && statement->kind <= IR_STOP;
    }
    return false;
}

static void summarise(IrLine *line, const IrStmt *loop, const IrEffects *effects)
{
    line->least = line->sure_least = INT64_MAX;
    line->most = line->sure_most = INT64_MIN;
    line->is_whole = true;
    VEC_EACH (use, line->uses) {
        line->least = MIN(line->least, use->offset);
        line->most = MAX(line->most, use->offset);
        if (use->access->flow.how & IR_WRITES) {
            line->is_whole &= !line->is_written || line->anchor == use->offset;
            line->is_written = true;
            line->anchor = use->offset;
        }
    }
    for (int64_t offset = line->least; offset <= line->most; offset++)
        if (surely_in(&(Search){line, .offset = offset}, loop->body)) {
            line->sure_least = MIN(line->sure_least, offset);
            line->sure_most = offset;
        }
    line->anchor = line->is_written ? line->anchor : line->sure_least;
    line->is_whole &= surely_in(&(Search){line, .offset = line->anchor}, loop->body);
    line->is_overwritten =
        surely_in(&(Search){line, line->anchor, .must_assign = true}, loop->body);
    const int64_t step = loop->step ? loop->step->integer : 1;
    bool is_assigned = false;
    VEC_EACH (use, line->uses) {
        const unsigned how = use->access->flow.how;
        const int64_t ahead = line->is_overwritten ? (use->offset - line->anchor) * step : 0;
        if (how & IR_READS && (ahead > 0 || (ahead == 0 && !is_assigned)))
            line->is_overwritten = false;
        const IrExpr *value = use->access->context->statement->value;
        is_assigned |= how & IR_WRITES && ir_is_outermost(use->access) && !effects->has_jumps &&
                       value && value->kind == IR_ASSIGN &&
                       ir_operand(value, 0) == use->access->place;
    }
}

IrLines ir_find_lines(const IrStmt *loop, const IrEffects *effects, const IrEffects *iteration)
{
    IrLines lines = {.by_place = arena_table_passing()};
    const IrFlows *flows = ir_flows(loop->body);
    IrEffects fresh = {.by_root = arena_table_passing()};
    VEC_EACH (group, effects->groups)
        if (!ir_flow_of(flows, (*group)->root)->own.exposed)
            g_hash_table_insert(fresh.by_root, (*group)->root, *group);
    VEC_EACH (each, effects->all) {
        const IrAccess *access = *each;
        const IrVariable *root = access->root;
        if (root && !access->is_indirect &&
            (g_hash_table_contains(iteration->declared, root) ||
             (ir_is_scalar(root) && !root->by_reference)))
            continue;
        IrLine own = {0}, *line = NULL;
        int64_t offset = 0;
        if (read_line(loop, effects, &fresh, access, &own, &offset)) {
            VEC_EACH (known, lines.all)
                line = !line && is_in_line(*known, &own, access->place, offset) ? *known : line;
            if (!line && lines.all.count < MOST_LINES) {
                *(line = NEW(IrLine)) = own;
                VEC_PUSH(lines.all, line);
            }
        }
        if (line) {
            VEC_PUSH(line->uses, (IrLineUse){access, offset});
            g_hash_table_insert(lines.by_place, access->place, line);
        } else {
            VEC_PUSH_PASSING(lines.strays, access);
        }
    }
    VEC_EACH (line, lines.all)
        summarise(*line, loop, effects);
    return lines;
}
