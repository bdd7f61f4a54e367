// Deals with short axes, such as a species index, so that only sweeps along one long axis are left.
// Loops over them are unrolled, and each species gets an array of its own.
#include "ir/passes/arrays/arrays.h"

enum {
    MOST_SPECIES = 16,
    MOST_END_TRIPS = 4,   // of a loop over a few elements at the end of a long axis
    WIDEST_STENCIL = 9,   // likewise, over the neighbours of a level
    MOST_CHOICES = 8,     // for a species that is chosen as the kernel runs
    MOST_UNROLLED = 6000, // expressions
};

// The product of the short extents, if there is one long axis; else 0.
static int64_t species_of(const IrVariable *array)
{
    int64_t count = 1, long_axes = 0;
    for (int axis = 0; axis < array->rank && count <= MOST_SPECIES; axis++)
        if (ir_is_long_axis(array, axis))
            long_axes++;
        else
            count *= MAX(array->dimensions[axis].extent->integer, 0);
    return long_axes == 1 && count <= MOST_SPECIES ? count : 0;
}

// ---- Unrolling ----

// `outer` is the counted loop round it, or NULL.
static bool should_unroll(const IrTrial *trial, const IrStmt *loop, const IrStmt *outer,
                          int64_t trips)
{
    const IrEffects *effects = ir_effects(loop->body);
    const IrExprList parts = ir_expressions_within(loop->body);
    bool picks_species = false, is_at_end = false, holds_sweep = false, has_own_arrays = false;
    bool is_stencil = false;
    if (effects->escapes.count || trips * parts.count > MOST_UNROLLED)
        return false;
    VEC_EACH (part, parts) {
        const IrVariable *array =
            (*part)->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(*part, 0)) : NULL;
        bool is_plain = array && ir_is_long_local(array) && ir_is_plain_array(trial, array);
        bool is_output = array && array->base && array->facts->marks.own & IR_MARK_WRITTEN;
        if (is_plain && g_hash_table_contains(effects->declared, array)) {
            has_own_arrays = true;
            continue;
        }
        for (int axis = 0; (is_plain || is_output) && axis < array->rank; axis++) {
            bool follows = ir_count_uses(ir_operand(*part, axis + 1), loop->variable);
            if (!ir_is_long_axis(array, axis))
                picks_species |= follows && (is_output ? array->rank > 1 : species_of(array) > 0);
            else if (is_plain)
                *(follows ? &is_at_end : &holds_sweep) |= true;
            is_stencil |= is_plain && follows && outer && ir_count_long_axes(array) == 1 &&
                          (ir_count_uses(ir_operand(*part, axis + 1), outer->variable) ||
                           ir_count_uses(loop->first, outer->variable));
        }
    }
    IrStmtList inside = {0};
    bool has_loops = false;
    ir_flatten_statements(loop->body, &inside);
    VEC_EACH (statement, inside)
        has_loops |= (*statement)->kind == IR_DO && ir_constant_trips(*statement) < 0;
    if (is_at_end)
        return trips <= (is_stencil && !has_loops ? WIDEST_STENCIL : MOST_END_TRIPS);
    // Unrolled round sweeps, a loop would have the arrays of all its trips at once.
    return has_loops ? !has_own_arrays && (picks_species || (holds_sweep && trips <= MOST_CHOICES))
                     : picks_species;
}

static void unroll_list(const IrTrial *trial, IrStmtList *list, const IrStmt *outer, int *budget)
{
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrStmt *loop = *each;
        int64_t step = 0, span = 0;
        bool is_counted = loop->kind == IR_DO && ir_constant(loop->step, &step) && step &&
                          ir_is_fixed(&trial->known, loop->first) &&
                          ir_is_fixed(&trial->known, loop->last) &&
                          ir_differ_by(loop->last, loop->first, &span);
        int64_t trips = is_counted ? MAX((span + step) / step, 0) : 0;
        if (!is_counted || trips > MOST_SPECIES || *budget < 0 ||
            !should_unroll(trial, loop, outer, trips)) {
            const bool is_added =
                loop->kind == IR_DO && g_hash_table_add(trial->known.fixed, loop->variable->facts);
            unroll_list(trial, &loop->body, loop->kind == IR_DO ? loop : outer, budget);
            unroll_list(trial, &loop->otherwise, outer, budget);
            if (is_added)
                g_hash_table_remove(trial->known.fixed, loop->variable->facts);
            VEC_PUSH(out, loop);
            continue;
        }
        *budget -= (int)trips * ir_expressions_within(loop->body).count;
        for (int64_t trip = 0; trip <= trips; trip++) {
            IrExpr *value = ir_cast(loop->variable->type, plus(loop->first, number(trip * step)));
            ir_append_evaluate(&out, loop->at, ir_assign(ir_use(loop->variable), value));
            if (trip == trips)
                break;
            IrStmt *block =
                ir_block(loop->at, ir_copy_with_value(loop->body, loop->variable, value));
            unroll_list(trial, &block->body, outer, budget);
            VEC_PUSH(out, block);
        }
    }
    *list = out;
}

// ---- Splitting ----

typedef struct {
    const IrVariable *array;
    int long_axis;
    IrVariableList parts;
} Split;

// The element's position among the species, which may be known only as the kernel runs.
static IrExpr *species_at(const Split *split, const IrExpr *element)
{
    IrExpr *position = number(0);
    for (int axis = split->array->rank - 1; axis >= 0; axis--) {
        const IrDimension *declared = &split->array->dimensions[axis];
        if (axis != split->long_axis)
            position = plus(times(position, declared->extent),
                            minus(ir_operand(element, axis + 1), declared->lower));
    }
    return ir_simplified(&(IrKnowledge){0}, position);
}

static bool is_element_of(const Split *split, const IrExpr *expr)
{
    return expr->kind == IR_ELEMENT && ir_plain_variable(ir_operand(expr, 0)) == split->array;
}

// A species that is chosen by data can be found by comparisons, if it is read or plainly assigned.
static bool can_split(const Split *split, IrStmtList list, const IrContext *loops)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrExprList parts = ir_all_own_expressions(statement);
        VEC_EACH (part, parts) {
            for (int k = 0; k < (*part)->operands.count; k++) {
                IrExpr *element = ir_operand(*part, k);
                int64_t known = 0;
                if (!is_element_of(split, element))
                    continue;
                if (ir_constant(species_at(split, element), &known)) {
                    if (known < 0 || known >= split->parts.count)
                        return false;
                    continue;
                }
                bool is_target = !k && ((*part)->kind == IR_ASSIGN || (*part)->kind == IR_MEMBER ||
                                        (*part)->kind == IR_POST_ASSIGN);
                if ((*part)->kind == IR_CALL ||
                    (is_target && (statement->kind != IR_EVALUATE || *part != statement->value ||
                                   (*part)->kind != IR_ASSIGN)))
                    return false;
            }
            IrExpr *position = is_element_of(split, *part) ? species_at(split, *part) : NULL;
            if (!position || ir_constant(position, NULL))
                continue;
            if (split->parts.count > MOST_CHOICES || !ir_only_reads(*part))
                return false;
            for (const IrContext *loop = loops; loop; loop = loop->outer)
                if (ir_multiple_of(loop->statement->variable, position) % INT64_MAX)
                    return false;
        }
        if (!can_split(split, statement->body,
                       statement->kind == IR_DO ? &(IrContext){loops, statement} : loops) ||
            !can_split(split, statement->otherwise, loops))
            return false;
    }
    return true;
}

static IrExpr *split_element(IrRewriter *rewriter, IrExpr *expr)
{
    const Split *split = rewriter->context;
    if (!is_element_of(split, expr))
        return NULL;
    IrExpr *position = ir_rewritten(rewriter, species_at(split, expr)), *chosen = NULL;
    IrExpr *level = ir_rewritten(rewriter, ir_operand(expr, split->long_axis + 1));
    for (int k = split->parts.count - 1; k >= 0; k--) {
        IrExpr *one = ir_element(ir_use(split->parts.items[k]), IR_LIST(level));
        chosen = chosen ? choose(combine(IR_OP_EQUAL, position, number(k)), one, chosen) : one;
    }
    return chosen;
}

static void split_list(Split *split, IrStmtList *list)
{
    IrRewriter rewriter = {NULL, split_element, split, true};
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        const IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
        const IrExpr *target = value && value->kind == IR_ASSIGN ? ir_operand(value, 0) : NULL;
        if (statement->kind == IR_DECLARE && statement->variable == split->array) {
            VEC_EACH (part, split->parts)
                ir_append_declare(&out, *part);
            continue;
        }
        if (target && is_element_of(split, target) &&
            !ir_constant(species_at(split, target), NULL)) {
            const Location at = statement->at;
            IrExpr *position = species_at(split, target), *assigned = ir_operand(value, 1);
            statement = ir_block(at, (IrStmtList){0});
            position = ir_append_local(&statement->body, at, "species", position->type, position);
            assigned = ir_append_local(&statement->body, at, "value", assigned->type, assigned);
            for (int k = 0; k < split->parts.count; k++) {
                IrExpr *one =
                    ir_assign(ir_element(ir_use(split->parts.items[k]),
                                         IR_LIST(ir_operand(target, split->long_axis + 1))),
                              assigned);
                one->op = value->op;
                ir_append_evaluate(
                    ir_append_if(&statement->body, at, combine(IR_OP_EQUAL, position, number(k))),
                    at, one);
            }
        }
        if (ir_mentions(statement, split->array)) {
            ir_rewrite_own(&rewriter, statement);
            split_list(split, &statement->body);
            split_list(split, &statement->otherwise);
        }
        VEC_PUSH(out, statement);
    }
    *list = out;
}

static void split_arrays(const IrTrial *trial, IrStmtList *list)
{
    const IrStmtList before = *list;
    VEC_EACH (each, before) {
        const IrVariable *array = (*each)->kind == IR_DECLARE ? (*each)->variable : NULL;
        split_arrays(trial, &(*each)->body);
        split_arrays(trial, &(*each)->otherwise);
        if (!array || !ir_is_plain_array(trial, array) || array->rank < 2 || !species_of(array))
            continue;
        Split split = {.array = array};
        while (!ir_is_long_axis(array, split.long_axis))
            split.long_axis++;
        for (int64_t k = species_of(array); k > 0; k--) {
            IrVariable *part = ir_copy_variable(array);
            part->rank = 1;
            part->dimensions = &array->dimensions[split.long_axis];
            VEC_PUSH(split.parts, part);
        }
        if (can_split(&split, *list, NULL))
            split_list(&split, list);
    }
}

void ir_separate_species(IrTrial *trial)
{
    unroll_list(trial, &trial->function->body, NULL, &(int){8 * MOST_UNROLLED});
    ir_refresh_trial(trial);
    ir_propagate_integers(trial);
    split_arrays(trial, &trial->function->body);
    ir_refresh_trial(trial);
}
