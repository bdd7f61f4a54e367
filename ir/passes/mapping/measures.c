// What the mapping passes ask about a loop's kernel.
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/analysis/sums.h"

#include <string.h>

enum { DEEPEST_TEMPORARY = 4 };

void ir_change_loops(IrUnit *unit, bool (*change)(IrFunction *loop, const IrUnit *unit))
{
    bool has_changed = false;
    VEC_EACH (function, unit->functions) {
        has_changed |= (*function)->kind == IR_LOOP && change(*function, unit);
        arena_release_passing();
    }
    if (has_changed)
        ir_find_usage(unit);
}

bool ir_has_threads(const IrUnit *unit)
{
    return !unit->is_for_cpu || unit->maps_as_gpu;
}

IrEffects *ir_iteration_effects(const IrFunction *loop)
{
    IrEffects *effects = ir_effects(loop->body);
    VEC_EACH (mapped, loop->mapped)
        g_hash_table_add(effects->declared, mapped->variable);
    return effects;
}

bool ir_is_to_array(const IrEffects *iteration, const IrAccess *access)
{
    const IrStep *step = access->path;
    while (step && step->part->operands.count < 2)
        step = step->outer;
    return step && (access->pointer || !g_hash_table_contains(iteration->declared, access->root));
}

bool ir_differs(const IrFunction *loop, const IrEffects *iteration, const IrAccess *access)
{
    VEC_EACH (mapped, loop->mapped) {
        const IrLocality own = ir_locality(iteration, access, mapped->variable);
        if (own.near || own.far)
            return true;
    }
    const IrExpr *element = access->path->part; // of a row that the iteration has picked
    return element->operands.count > 1 &&
           g_hash_table_contains(iteration->declared, ir_plain_variable(ir_operand(element, 0)));
}

bool ir_has_fixed_base(const IrEffects *effects, const IrExpr *element)
{
    if (element->kind != IR_ELEMENT && element->kind != IR_SUBSCRIPT)
        return false;
    const IrExpr *base = ir_operand(element, 0);
    const IrVariable *variable = ir_plain_variable(base);
    if (!variable)
        return base->kind == IR_SUBSCRIPT && base->type->kind == IR_FIXED_ARRAY &&
               ir_has_fixed_base(effects, base) && ir_is_invariant(effects, ir_operand(base, 1));
    const bool is_set_once = variable->type->kind == IR_POINTER && !variable->by_reference &&
                             !variable->facts->changed_unseen &&
                             variable->facts->assignments == (variable->initial != NULL);
    return (variable->rank || is_set_once) && !g_hash_table_contains(effects->declared, variable);
}

IrExpr *ir_for_launcher(IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (!expr || !ir_is_integer(expr->type))
        return NULL;
    if (text_equal(expr->text, IR_MIDDLE_INDEX))
        return expr;
    if (expr->kind == IR_LOWER || expr->kind == IR_EXTENT)
        return ir_for_launcher((IrExpr *)ir_declared_bound(ir_operand(expr, 0)->variable,
                                                           expr->kind, (int)expr->integer));
    if (variable && variable->storage == IR_LOCAL)
        return variable->facts->assignments == 1 && !variable->facts->changed_unseen &&
                       !variable->by_reference && variable->initial &&
                       !ir_count_uses(variable->initial, variable)
                   ? ir_for_launcher(variable->initial)
                   : NULL;
    if (variable)
        return variable->storage == IR_INPUT && !variable->by_reference && !variable->reduction
                   ? expr
                   : NULL;
    bool divides = expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER;
    if ((divides && !ir_constant(ir_operand(expr, 1), NULL)) ||
        (expr->kind != IR_INTEGER_LITERAL && (expr->kind < IR_CAST || expr->kind > IR_BINARY)))
        return NULL;
    IrExpr *copy = ir_copy_node(expr);
    VEC_EACH (operand, copy->operands)
        if (!(*operand = ir_for_launcher(*operand)))
            return NULL;
    return copy;
}

typedef struct {
    const IrEffects *effects;
    int depth;
} Spelling;

bool ir_lies_within(const IrAccess *access, const IrStmt *construct)
{
    const IrContext *outer = access->context;
    while (outer && outer->statement != construct)
        outer = outer->outer;
    return outer;
}

// Whether no read can see what an earlier trip of some loop has assigned.
static bool is_always_fresh(const IrEffects *effects, const IrAccessGroup *uses)
{
    const IrContext *outer = uses->writes.items[0]->context;
    if (outer->statement->kind == IR_DECLARE)
        return true;
    do
        outer = outer->outer;
    while (outer && outer->statement->kind == IR_BLOCK);
    bool holds = !outer || (outer->statement->kind == IR_DO && !effects->has_jumps);
    VEC_EACH (use, uses->all)
        holds &= !outer || ir_lies_within(*use, outer->statement);
    return holds;
}

static IrExpr *spelled_out(IrRewriter *rewriter, IrExpr *expr)
{
    Spelling *spelling = rewriter->context;
    IrExpr *value = g_hash_table_contains(spelling->effects->declared, ir_plain_variable(expr))
                        ? ir_definition_of(spelling->effects, expr)
                        : NULL;
    if (!value || spelling->depth == DEEPEST_TEMPORARY ||
        !is_always_fresh(spelling->effects, ir_accesses_to(spelling->effects, expr->variable)))
        return NULL;
    spelling->depth++;
    value = ir_rewritten(rewriter, value);
    spelling->depth--;
    return value;
}

IrExpr *ir_without_temporaries(const IrEffects *effects, IrExpr *expr)
{
    return ir_rewritten(&(IrRewriter){.replace = spelled_out, .context = &(Spelling){effects, 0}},
                        expr);
}

int ir_position_of(IrExprList list, const IrExpr *expr)
{
    for (int k = 0; k < list.count; k++)
        if (ir_same_expression(list.items[k], expr))
            return k;
    return -1;
}

bool ir_is_outermost(const IrAccess *access)
{
    const IrContext *outer = access->context->outer;
    while (outer && outer->statement->kind == IR_BLOCK)
        outer = outer->outer;
    return !outer;
}

bool ir_is_conditional(const IrExpr *expr)
{
    return expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND || expr->op == IR_OP_OR;
}

static void rewrite_if_sure(IrRewriter *rewriter, IrStmtList list)
{
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_BLOCK)
            rewrite_if_sure(rewriter, (*statement)->body);
        else if ((*statement)->kind <= IR_IF)
            ir_rewrite_own(rewriter, *statement);
}

static IrExpr *unless_skipped(IrRewriter *rewriter, IrExpr *expr)
{
    IrRewriter *given = rewriter->context;
    if (!ir_is_conditional(expr))
        return given->replace(given, expr);
    IrExpr *copy = ir_copy_node(expr);
    copy->operands.items[0] = ir_rewritten(rewriter, ir_operand(expr, 0));
    return copy;
}

void ir_rewrite_sure_parts(IrRewriter *rewriter, IrStmtList list)
{
    rewrite_if_sure(&(IrRewriter){NULL, unless_skipped, rewriter, rewriter->sees_places}, list);
}

IrExpr *ir_has_trips(const IrStmt *loop)
{
    int64_t step = 1;
    const IrStmt bounds = {IR_EVALUATE, .first = loop->first, .last = loop->last};
    const IrExprList parts = ir_all_own_expressions(&bounds);
    VEC_EACH (part, parts)
        if (((*part)->kind >= IR_ASSIGN && (*part)->kind <= IR_POST_ASSIGN) ||
            (*part)->kind == IR_CALL || ir_own_effects(*part) ||
            (*part)->type->kind == IR_UNSIGNED || ir_plain_variable(*part) == loop->variable)
            return NULL;
    if (loop->step && !ir_constant(loop->step, &step))
        return NULL;
    return combine(step > 0 ? IR_OP_LESS_EQUAL : IR_OP_GREATER_EQUAL, loop->first, loop->last);
}

int ir_weight(IrStmtList list)
{
    int64_t weight = 0;
    VEC_EACH (statement, list) {
        const int64_t trips = ir_is_loop(*statement) ? ir_constant_trips(*statement) : 1;
        const IrExprList parts = ir_all_own_expressions(*statement);
        VEC_EACH (part, parts)
            weight += (*part)->kind == IR_CALL ? IR_UNBOUNDED : 1;
        weight += trips < 0 || trips > IR_MOST_UNROLLED_TRIPS
                      ? IR_UNBOUNDED
                      : trips * ir_weight((*statement)->body) + ir_weight((*statement)->otherwise);
        if (weight >= IR_UNBOUNDED)
            return IR_UNBOUNDED;
    }
    return (int)weight;
}

bool ir_is_costly(const IrExpr *expr)
{
    static const char CHEAP[] =
        " cufc::abs cufc::square cufc::sign cufc::aint cufc::anint fabs fabsf "
        "fmax fmaxf fmin fminf cufc::conjg ";
    if (expr->type->kind != IR_REAL && expr->type->kind != IR_COMPLEX)
        return false;
    if (expr->kind == IR_LIBRARY_CALL)
        return expr->operands.count && !strchr(expr->text, '<') &&
               !strstr(CHEAP, text_format(" %s ", expr->text));
    return expr->kind == IR_CALL || (expr->kind == IR_BINARY && expr->op == IR_OP_DIVIDE);
}

bool ir_follows(const IrEffects *effects, const IrAccess *access, const IrVariable *index)
{
    const IrLocality locality = ir_locality(effects, access, index);
    return locality.near || locality.far;
}

bool ir_moves_with(const IrEffects *effects, IrExpr *expr, const IrVariable *index)
{
    const IrStep step = {.part = ir_subscript(ir_integer(ir_pointer_type(byte_type()), 0), expr)};
    return ir_follows(effects, &(IrAccess){.path = &step}, index);
}

bool ir_shifts(const IrEffects *effects, const IrAccess *access, const IrAccess *other,
               const IrVariable *index, const IrVariable *inner)
{
    const IrExpr *one = access->path->part, *two = other->path->part;
    for (int k = 1; k < MIN(one->operands.count, two->operands.count); k++)
        if (ir_moves_with(effects, ir_operand(one, k), index) &&
            (inner ? ir_moves_with(effects, ir_operand(one, k), inner)
                   : !ir_same_expression(ir_operand(one, k), ir_operand(two, k))))
            return true;
    return false;
}

bool ir_may_reshape(const IrFunction *loop)
{
    VEC_EACH (expr, loop->facts->expressions)
        if ((*expr)->kind >= IR_THREAD_INDEX)
            return false;
    return !loop->explicit_grid && !loop->region->gives_block &&
           !(loop->facts->effects & ~(unsigned)(IR_EFFECT_ATOMIC | IR_EFFECT_OUTPUT));
}

void ir_make_second(IrFunction *loop, int level)
{
    IrMappedLoop *levels = loop->mapped.items, second = levels[level];
    levels[level] = levels[1];
    levels[1] = second;
    ir_mapping_of(loop)->second_level = level;
}

bool ir_declares_scratch(const IrFunction *function)
{
    IrFunctionList all = {0};
    VEC_PUSH_PASSING(all, (IrFunction *)function);
    VEC_EACH (callee, function->facts->reachable)
        VEC_PUSH_PASSING(all, *callee);
    VEC_EACH (each, all)
        VEC_EACH (variable, (*each)->facts->variables)
            if ((*variable)->rank && (*variable)->storage == IR_LOCAL && !(*variable)->base &&
                (!ir_is_plain_local(*variable) || (*variable)->is_movable))
                return true;
    return false;
}

bool ir_has_no_effect(IrExpr *expr)
{
    IrStmt *holder = &(IrStmt){IR_EVALUATE, .value = expr};
    const IrEffects *effects = ir_effects((IrStmtList){&holder, 1, 0});
    VEC_EACH (group, effects->groups)
        if ((*group)->writes.count)
            return false;
    return !effects->kinds;
}
