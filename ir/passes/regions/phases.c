// Makes plain loops of a loop over threads that wait for one another.
//
// The code between two barriers is a *phase*, and each phase becomes a loop over the threads. The
// loops and conditions round a barrier are the same for all threads, so they move outside, where
// they follow the first thread. A private variable that outlasts a phase gets an array, with an
// element for each thread.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

// A variable that is declared outside the statements of any phase.
typedef struct {
    IrStmt *declaration;
    IrStmt *storage; // the declaration of its array
    bool is_kept;    // there
    bool is_pinned;  // its address matters, so phases cannot work on copies
} Private;

typedef struct {
    const IrStmt *threads; // the original loop
    IrStmtList pending;    // the statements of the phase that has yet to end
    IrStmtList phases;
    VEC(Private) privates;
    bool fails;
} Splitter;

bool ir_has_teamwork(IrStmtList list, IrTeamwork teamwork)
{
    VEC_EACH (statement, list)
        if (ir_claims(*statement)->teamwork == teamwork ||
            ir_has_teamwork((*statement)->body, teamwork) ||
            ir_has_teamwork((*statement)->otherwise, teamwork))
            return true;
    return false;
}

// ---- Phases ----

static void end_phase(Splitter *splitter, IrStmtList *out, bool is_first_alone)
{
    if (!splitter->pending.count)
        return;
    const IrStmt *threads = splitter->threads;
    IrVariable *index =
        ir_append_local(out, threads->at, "thread", threads->variable->type, NULL)->variable;
    IrStmt *phase = ir_append(out, IR_DO, threads->at);
    *phase = *threads;
    phase->variable = index;
    phase->body = splitter->pending;
    *(phase->claims = NEW(IrClaims)) = *threads->claims;
    if (is_first_alone) {
        phase->last = phase->first;
        *phase->claims = (IrClaims){.order = IR_ORDER_SEQUENTIAL};
    } else if (ir_has_teamwork(phase->body, IR_IN_TURN)) {
        phase->claims->order = IR_ORDER_UNKNOWN;
    }
    VEC_PUSH(splitter->phases, phase);
    splitter->pending = (IrStmtList){0};
}

static Private *add_private(Splitter *splitter, IrStmtList *out, IrStmt *declaration)
{
    const IrVariable *own = declaration->variable;
    IrVariable *all =
        ir_array(text_format("%s_of", own->name), own->at, IR_LOCAL, own->type, own->rank + 1);
    all->dimensions[own->rank] = (IrDimension){
        ir_index(0), ir_cast(ir_index_type(), plus(splitter->threads->last, number(1))), NULL};
    all->needs_adjacent = own->needs_adjacent;
    all->may_alias = own->may_alias;
    all->is_temporary = true;
    ir_append_declare(out, all);
    VEC_PUSH(splitter->pending, declaration);
    VEC_PUSH(splitter->privates, (Private){declaration, VEC_LAST(*out), false, false});
    return &VEC_LAST(splitter->privates);
}

// All threads evaluate it, and the phase ends. The result is the first one's.
static IrExpr *common_value(Splitter *splitter, IrStmtList *out, IrExpr *value)
{
    if (!value || ir_constant(value, NULL))
        return value;
    const Location at = splitter->threads->at;
    IrStmtList declaration = {0};
    // A plan and its kernels may differ in the width of an index.
    IrVariable *own = ir_variable("common", at, IR_LOCAL,
                                  value->type->kind == IR_INDEX ? long_type() : value->type);
    own->initial = ir_cast(own->type, value);
    ir_append_declare(&declaration, own);
    Private *added = add_private(splitter, out, declaration.items[0]);
    added->is_kept = true;
    end_phase(splitter, out, false);
    IrExpr *first = ir_element(ir_use(added->storage->variable), IR_LIST(ir_index(0)));
    return ir_append_local(out, at, "common", value->type, ir_cast(value->type, first));
}

static void split_list(Splitter *splitter, IrStmtList list, IrStmtList *out);

static void split_scope(Splitter *splitter, IrStmtList list, IrStmtList *out)
{
    split_list(splitter, list, out);
    end_phase(splitter, out, false);
}

static void leave_unless(Splitter *splitter, IrStmtList *out, IrExpr *condition)
{
    const Location at = splitter->threads->at;
    if (!condition)
        return;
    IrExpr *holds = common_value(splitter, out, condition);
    end_phase(splitter, out, false);
    ir_append(ir_append_if(out, at, negation(holds)), IR_BREAK, at);
}

static void split_counted_loop(Splitter *splitter, const IrStmt *loop, IrStmtList *out)
{
    IrStmt common = {IR_DO, loop->at, .variable = loop->variable};
    common.first = common_value(splitter, out, loop->first);
    common.last = common_value(splitter, out, loop->last);
    common.step = common_value(splitter, out, loop->step);
    end_phase(splitter, out, false);
    IrStmtList follow = {0};
    VEC_EACH (own, splitter->privates)
        if (own->declaration->variable == loop->variable) {
            IrExpr *index =
                ir_append_local(out, loop->at, loop->variable->name, loop->variable->type, NULL);
            common.variable = index->variable;
            for (int k = 0; k < 2; k++) // in each trip, and after the last
                ir_append_evaluate(&follow, loop->at, ir_assign(ir_use(loop->variable), index));
        }
    *(common.claims = NEW(IrClaims)) = (IrClaims){.order = IR_ORDER_SEQUENTIAL};
    if (follow.count)
        VEC_PUSH(splitter->pending, follow.items[0]);
    split_scope(splitter, loop->body, &common.body);
    *ir_append(out, IR_DO, loop->at) = common;
    if (follow.count)
        VEC_PUSH(splitter->pending, follow.items[1]);
}

// A statement that holds a barrier, or leaves a loop that does.
static void split_common(Splitter *splitter, IrStmt *statement, IrStmtList *out)
{
    const Location at = statement->at;
    if (statement->kind == IR_BLOCK) {
        split_list(splitter, statement->body, out);
        return;
    }
    if (statement->kind == IR_DO) {
        split_counted_loop(splitter, statement, out);
        return;
    }
    IrExpr *holds = statement->kind == IR_IF ? common_value(splitter, out, statement->value) : NULL;
    end_phase(splitter, out, false);
    if (statement->kind == IR_IF) {
        IrStmt *choice = ir_append(out, IR_IF, at);
        choice->value = holds;
        split_scope(splitter, statement->body, &choice->body);
        split_scope(splitter, statement->otherwise, &choice->otherwise);
    } else if (statement->kind == IR_WHILE || statement->kind == IR_DO_WHILE) {
        IrStmtList *body = &ir_append(out, IR_WHILE, at)->body;
        leave_unless(splitter, body, statement->kind == IR_WHILE ? statement->value : NULL);
        split_list(splitter, statement->body, body);
        if (statement->step)
            ir_append_evaluate(&splitter->pending, at, statement->step);
        leave_unless(splitter, body, statement->kind == IR_DO_WHILE ? statement->value : NULL);
        end_phase(splitter, body, false);
    } else {
        splitter->fails |= statement->kind != IR_BREAK;
        VEC_PUSH(*out, statement);
    }
}

static void split_declaration(Splitter *splitter, IrStmt *declaration, IrStmtList *out)
{
    IrVariable *own = declaration->variable;
    IrDimension axes[own->rank + 1];
    for (int k = 0; k < own->rank; k++) {
        axes[k] = own->dimensions[k];
        if (own->base)
            continue;
        axes[k].lower = common_value(splitter, out, axes[k].lower);
        axes[k].extent = common_value(splitter, out, axes[k].extent);
    }
    IrVariable *all = add_private(splitter, out, declaration)->storage->variable;
    for (int k = 0; k < own->rank; k++)
        all->dimensions[k] = axes[k];
}

static void split_list(Splitter *splitter, IrStmtList list, IrStmtList *out)
{
    VEC_EACH (each, list) {
        const IrStmtList alone = {each, 1, 0};
        const IrTeamwork teamwork = ir_claims(*each)->teamwork;
        if (teamwork) {
            end_phase(splitter, out, false);
            if (teamwork != IR_BARRIER)
                VEC_PUSH(splitter->pending, *each);
            end_phase(splitter, out, teamwork == IR_FIRST_THREAD);
        } else if ((*each)->kind == IR_DECLARE) {
            split_declaration(splitter, *each, out);
        } else if ((*each)->kind == IR_LABEL || ir_has_teamwork(alone, IR_BARRIER) ||
                   ((*each)->kind == IR_BLOCK && ir_has_teamwork(alone, IR_IN_TURN)) ||
                   ir_effects(alone)->escapes.count) {
            split_common(splitter, *each, out);
        } else {
            VEC_PUSH(splitter->pending, *each);
        }
    }
}

// ---- Private variables ----

static IrExprList expressions_in(IrStmtList list, IrStmtList *statements)
{
    ir_flatten_statements(list, statements);
    return ir_all_expressions(*statements);
}

static bool mentions(IrStmtList list, const IrVariable *variable)
{
    IrStmtList statements = {0};
    const IrExprList parts = expressions_in(list, &statements);
    VEC_EACH (part, parts)
        if (ir_plain_variable(*part) == variable)
            return true;
    VEC_EACH (statement, statements)
        if ((*statement)->variable == variable)
            return true;
    return false;
}

static bool has_address_taken(IrExprList parts, const IrVariable *variable)
{
    VEC_EACH (part, parts)
        if (((*part)->kind == IR_ADDRESS || (*part)->kind == IR_BASE) &&
            ir_locate_target(*part).root == variable)
            return true;
    return variable->is_volatile;
}

// The thread's own part of the array, under the variable's name.
static IrVariable *own_part(const Private *kept, IrExpr *thread)
{
    IrVariable *all = kept->storage->variable, *own = ir_copy_variable(kept->declaration->variable);
    IrExprList corner = {0};
    own->dimensions = NEW_ARRAY(IrDimension, own->rank);
    for (int k = 0; k < own->rank; k++) {
        own->dimensions[k] = (IrDimension){ir_bound(IR_LOWER, all, k), ir_bound(IR_EXTENT, all, k),
                                           ir_bound(IR_STRIDE, all, k)};
        VEC_PUSH(corner, own->dimensions[k].lower);
    }
    VEC_PUSH(corner, ir_cast(ir_index_type(), thread));
    IrExpr *first = ir_element(ir_use(all), corner);
    own->base = own->rank ? ir_address(first) : NULL;
    own->initial = own->rank ? NULL : first;
    own->by_reference = kept->is_pinned && !own->rank;
    own->is_private = false;
    return own;
}

static void keep_across(IrStmt *phase, const Private *kept)
{
    IrVariable *original = kept->declaration->variable;
    IrVariable *own = own_part(kept, ir_use(phase->variable));
    IrStmtList body = {0}, rest = {0};
    VEC_EACH (statement, phase->body)
        if (*statement != kept->declaration)
            VEC_PUSH(rest, *statement);
        else if (original->initial)
            ir_append_evaluate(&rest, original->at, ir_assign(ir_use(original), original->initial));
    const bool is_written = ir_flow_of(ir_flows(rest), original)->own.how & IR_WRITES;
    IrRewriter rewriter = {.variables = arena_table_passing()};
    g_hash_table_insert(rewriter.variables, original, own);
    ir_rewrite_statements(&rewriter, rest);
    ir_append_declare(&body, own);
    ir_append_all(&body, rest);
    if (is_written && !own->rank && !own->by_reference)
        ir_append_evaluate(&body, original->at, ir_assign(own->initial, ir_use(own)));
    phase->body = body;
}

static void choose_first_thread(IrStmtList list, IrExpr *thread)
{
    VEC_EACH (each, list) {
        if (ir_claims(*each)->teamwork == IR_FIRST_THREAD)
            **each = (IrStmt){IR_IF, (*each)->at, .value = combine(IR_OP_EQUAL, thread, number(0)),
                              .body = (*each)->body};
        choose_first_thread((*each)->body, thread);
        choose_first_thread((*each)->otherwise, thread);
    }
}

bool ir_split_into_phases(const IrStmt *threads, IrStmtList *out)
{
    Splitter splitter = {threads, .fails = false};
    IrStmtList split = {0};
    split_scope(&splitter, threads->body, &split);
    const IrExprList parts = expressions_in(threads->body, &(IrStmtList){0});
    VEC_EACH (each, splitter.privates) {
        const IrVariable *own = each->declaration->variable;
        const bool is_storage = own->storage == IR_LOCAL && !own->base && !own->by_reference &&
                                !(own->rank && own->initial) && own->type->kind != IR_NAMED &&
                                own->type->kind != IR_INDEX;
        int phases = 0;
        VEC_EACH (phase, splitter.phases)
            phases += mentions((*phase)->body, own);
        each->is_pinned = has_address_taken(parts, own);
        each->is_kept |= phases > 1 || (is_storage && each->is_pinned);
        splitter.fails |= each->is_kept && !is_storage;
    }
    if (splitter.fails)
        return false;
    for (int k = splitter.privates.count - 1; k >= 0; k--) {
        const Private *each = &splitter.privates.items[k];
        VEC_EACH (phase, splitter.phases)
            if (each->is_kept && mentions((*phase)->body, each->declaration->variable))
                keep_across(*phase, each);
        if (!each->is_kept)
            *each->storage = *ir_block(threads->at, (IrStmtList){0});
    }
    VEC_EACH (phase, splitter.phases) {
        IrRewriter rewriter = {.variables = arena_table_passing()};
        g_hash_table_insert(rewriter.variables, threads->variable, (*phase)->variable);
        ir_rewrite_statements(&rewriter, (*phase)->body);
        if (ir_claims(*phase)->has_directive)
            choose_first_thread((*phase)->body, ir_use((*phase)->variable));
    }
    ir_append_all(out, split);
    return true;
}
