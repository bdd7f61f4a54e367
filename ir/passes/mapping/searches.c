// An inner loop that seeks the greatest or least value and where it lies becomes a reduction, which
// a team can divide. Ties go to the trip that the serial loop would have kept.
//
//     if (x > best) { best = x; at = i; }     if (x > best) found = better of found and {x, i};
//                                             ...and after the loop, best and at are set from found
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"

// Keeps every precedence above zero, which stands for no candidate.
static const int64_t MIDDLE_PRECEDENCE = INT64_C(1) << 62;

typedef struct {
    IrStmt *test;
    IrExpr *best, *value;
    bool seeks_greatest, keeps_first;
    bool is_guarded; // some other term decides whether the value is evaluated
} Search;

// The local scalar that the statement merely assigns, or NULL.
static IrVariable *assigned_scalar(const IrStmt *statement)
{
    const IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
    IrVariable *target = value && value->kind == IR_ASSIGN && !value->op
                             ? ir_plain_variable(ir_operand(value, 0))
                             : NULL;
    return target && target->storage == IR_LOCAL && !target->by_reference && !target->rank &&
                   !target->facts->changed_unseen
               ? target
               : NULL;
}

// Looks among the terms of a conjunction for the comparison of `value` with `best`.
static bool find_comparison(Search *search, const IrExpr *test)
{
    while (test->op == IR_OP_GROUP || (test->kind == IR_CAST && ir_is_integer(test->type) &&
                                       ir_operand(test, 0)->type->kind == IR_BOOL))
        test = ir_operand(test, 0);
    if (test->op == IR_OP_AND && find_comparison(search, ir_operand(test, 0)))
        return true;
    search->is_guarded |= test->op == IR_OP_AND;
    if (test->op == IR_OP_AND)
        return find_comparison(search, ir_operand(test, 1));
    if (test->kind != IR_BINARY || test->op < IR_OP_LESS || test->op > IR_OP_GREATER_EQUAL)
        return false;
    const bool best_first = ir_same_expression(ir_operand(test, 0), search->best);
    search->seeks_greatest = best_first == (test->op <= IR_OP_LESS_EQUAL);
    search->keeps_first = test->op == IR_OP_LESS || test->op == IR_OP_GREATER;
    return ir_same_expression(ir_operand(test, !best_first), search->best) &&
           ir_same_expression(ir_operand(test, best_first), search->value);
}

// `given` are the effects of the loop, in which its index counts as invariant.
static bool read_search(Search *search, IrStmt *test, const IrEffects *given)
{
    *search = (Search){.test = test};
    if (test->kind != IR_IF || test->otherwise.count || test->body.count < 2)
        return false;
    VEC_EACH (access, given->all) // the test will hold more often
        if ((*access)->context->statement == test && (*access)->flow.how & IR_WRITES)
            return false;
    VEC_EACH (statement, test->body) {
        const IrVariable *target = assigned_scalar(*statement);
        if (!target || g_hash_table_contains(given->declared, target))
            return false;
        const int uses = ir_accesses_to(given, target)->all.count;
        Search own = {test, .best = ir_operand((*statement)->value, 0),
                      .value = ir_operand((*statement)->value, 1)};
        if (uses == 2 && !search->best && find_comparison(&own, test->value))
            *search = own;
        else if (uses != 1 || !ir_is_invariant(given, own.value))
            return false;
    }
    return search->best && search->best->type->kind <= IR_REAL && search->best->type->bytes >= 4;
}

// Reverses the order of values if the least is sought, and so undoes itself.
static IrExpr *merit(const Search *search, IrExpr *value)
{
    return search->seeks_greatest
               ? value
               : ir_unary(ir_is_integer(value->type) ? IR_OP_COMPLEMENT : IR_OP_NEGATE, value);
}

static void reduce(const Search *search, IrStmt *loop, IrStmtList *before, IrStmtList *after)
{
    const Location at = search->test->at;
    IrType *type = ir_struct_type("candidate");
    VEC_PUSH(type->fields, (IrField){.name = "merit", .type = search->best->type});
    VEC_PUSH(type->fields, (IrField){.name = "precedence", .type = long_type()});
    ir_finish_struct(type);
    IrExpr *found = ir_append_local(before, at, "found", type, zero_of(type));
    IrExpr *precedence = ir_member(found, "precedence", long_type());
    IrExpr *sign = number(search->keeps_first == (!loop->step || loop->step->integer > 0) ? -1 : 1);

    IrStmtList *taken = ir_append_if(after, at, is_not_null(precedence));
    IrExpr *index = ir_append_local(
        taken, at, loop->variable->name, loop->variable->type,
        ir_cast(loop->variable->type, times(sign, minus(precedence, number(MIDDLE_PRECEDENCE)))));
    IrRewriter rewriter = {.variables = arena_table_passing()};
    g_hash_table_insert(rewriter.variables, loop->variable, index->variable);
    VEC_EACH (statement, search->test->body) {
        IrExpr *assignment = (*statement)->value;
        ir_append_evaluate(
            taken, at,
            ir_operand(assignment, 0) == search->best
                ? ir_assign(search->best,
                            merit(search, ir_member(found, "merit", search->best->type)))
                : ir_rewritten(&rewriter, assignment));
    }

    IrExpr *offer = zero_of(type);
    IrExpr *rank =
        plus(number(MIDDLE_PRECEDENCE), times(sign, ir_cast(long_type(), ir_use(loop->variable))));
    offer->operands =
        IR_LIST(merit(search, search->value),
                search->is_guarded ? rank : choose(search->test->value, rank, zero_of(rank->type)));
    search->test->body = (IrStmtList){0};
    ir_append_evaluate(
        &search->test->body, at,
        ir_assign(found, ir_reducing("cufc::combined", REDUCE_BEST, type, IR_LIST(found, offer))));
    if (!search->is_guarded) // without a branch, the loads of several trips overlap
        *search->test = *ir_block(at, search->test->body);
    ir_claim_reduction(loop, found->variable, REDUCE_BEST);
}

static bool reduce_searches(IrStmt *loop, IrStmtList list, const IrEffects *given,
                            IrStmtList *before, IrStmtList *after)
{
    Search search;
    VEC_EACH (statement, list) {
        if (read_search(&search, *statement, given)) {
            reduce(&search, loop, before, after);
        } else if (!ir_is_loop(*statement)) {
            reduce_searches(loop, (*statement)->body, given, before, after);
            reduce_searches(loop, (*statement)->otherwise, given, before, after);
        }
    }
    return after->count;
}

// The other assignments are made after the loop, from memory that it must not have changed.
static bool has_searches(IrStmt *loop, IrStmtList *before, IrStmtList *after)
{
    if (loop->kind != IR_DO || ir_has_few_trips((IrStmtList){&loop, 1, 0}, IR_FEW_TRIPS) ||
        (loop->step && !ir_constant(loop->step, NULL)) || loop->variable->type->kind == IR_UNSIGNED)
        return false;
    const IrEffects *given = ir_effects(loop->body);
    VEC_EACH (jump, given->escapes)
        if ((*jump)->kind != IR_CONTINUE)
            return false;
    return !given->kinds && reduce_searches(loop, loop->body, given, before, after);
}

static bool rewrite_within(IrStmtList *list)
{
    IrStmtList out = {0};
    bool has_changed = false;
    VEC_EACH (statement, *list) {
        IrStmtList block = {0}, after = {0};
        if (has_searches(*statement, &block, &after)) {
            VEC_PUSH(block, *statement);
            ir_append_all(&block, after);
            VEC_PUSH(out, ir_block((*statement)->at, block));
            has_changed = true;
            continue;
        }
        has_changed |= rewrite_within(&(*statement)->body);
        has_changed |= rewrite_within(&(*statement)->otherwise);
        VEC_PUSH(out, *statement);
    }
    *list = out;
    return has_changed;
}

static bool rewrite_kernel(IrFunction *kernel, const IrUnit *unit)
{
    return kernel->allows_teams && ir_has_threads(unit) && rewrite_within(&kernel->body);
}

void ir_reduce_searches(IrUnit *unit)
{
    ir_change_loops(unit, rewrite_kernel);
}
