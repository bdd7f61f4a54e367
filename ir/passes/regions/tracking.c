// Adds the notes by which an iteration knows what it has assigned of a scalar, and what it has read
// without assigning it first. Where the answer is plain, the C++ compiler folds them away.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

typedef struct {
    GHashTable *trackers; // by variable
    int shift;            // in a callee: where its parameter's leaves lie in the tracked variable
    GHashTable *callees;  // the copies made so far
    IrExpr *notes;        // that are being gathered for a library call
} Tracking;

static void track(Tracking tracking, IrStmtList statements);

static IrVariable *tracker_of(const Tracking *tracking, const IrAccess *access)
{
    return access->is_indirect ? NULL : g_hash_table_lookup(tracking->trackers, access->root);
}

// The value, which is evaluated before the note is made.
static IrExpr *noted(const Tracking *tracking, const IrAccess *access, uint64_t read,
                     uint64_t written, IrExpr *value)
{
    const IrType *mask = ir_scalar_type(IR_UNSIGNED, 8);
    IrVariable *tracker = tracker_of(tracking, access);
    if (!tracker || !(read | written))
        return value;
    return ir_library_call("cufc_noted", value->type,
                           IR_LIST(ir_address(ir_use(tracker)),
                                   ir_integer(mask, (int64_t)(read << tracking->shift)),
                                   ir_integer(mask, (int64_t)(written << tracking->shift)), value));
}

static void note_passed(const IrAccess *access, void *context)
{
    Tracking *tracking = context;
    if (!access->place || access->flow.how & IR_IN_CALLEE)
        tracking->notes =
            noted(tracking, access, access->flow.exposed, access->flow.written, tracking->notes);
}

// A copy of the callee that takes the tracker too, and notes the accesses to one parameter.
static IrFunction *tracking_callee(const Tracking *tracking, const IrFunction *callee, int position,
                                   int shift, const IrType *tracker_type)
{
    const char *key = intern(text_format("%p %d %d", (const void *)callee, position, shift));
    IrFunction *copy = g_hash_table_lookup(tracking->callees, key);
    if (copy)
        return copy;
    copy = ir_copy_procedure(callee);
    IrVariable *tracker = ir_variable("tracker", callee->at, IR_PARAMETER, tracker_type);
    tracker->by_reference = true;
    VEC_PUSH(copy->parameters, tracker);
    Tracking inside = {arena_table_passing(), shift, tracking->callees, NULL};
    g_hash_table_insert(inside.trackers, copy->parameters.items[position], tracker);
    g_hash_table_insert(tracking->callees, (void *)key, copy);
    track(inside, copy->body);
    return copy;
}

static IrExpr *tracked_call(IrRewriter *rewriter, IrExpr *expr)
{
    Tracking tracking = *(Tracking *)rewriter->context;
    IrFunction *callee = expr->kind == IR_CALL ? expr->function : NULL;
    bool can_enter = callee && callee->kind == IR_PROCEDURE && !callee->facts->is_recursive;
    IrExpr *call = ir_copy_node(expr);
    for (int k = 0; k < expr->operands.count; k++) {
        IrExpr *actual = ir_operand(expr, k);
        bool is_place = callee && callee->parameters.items[k]->by_reference;
        call->operands.items[k] = (is_place ? ir_rewritten_place : ir_rewritten)(rewriter, actual);
        if (!can_enter || !(is_place || actual->type->kind == IR_POINTER))
            continue;
        IrAccess access = (is_place ? ir_locate : ir_locate_target)(actual);
        IrVariable *tracker = tracker_of(&tracking, &access);
        if (!tracker)
            continue;
        call->function =
            tracking_callee(&tracking, call->function, k,
                            MIN(tracking.shift + access.first_leaf, 63), tracker->type);
        VEC_PUSH(call->operands, ir_use(tracker));
    }
    tracking.notes = truth(false);
    if (!can_enter)
        ir_visit_accesses(&(IrStmt){IR_EVALUATE, .value = expr}, NULL, note_passed, &tracking);
    return ir_constant(tracking.notes, NULL) ? call : ir_binary(IR_OP_COMMA, tracking.notes, call);
}

static IrExpr *with_notes(IrRewriter *rewriter, IrExpr *expr)
{
    const Tracking *tracking = rewriter->context;
    if (expr->kind == IR_CALL || expr->kind == IR_LIBRARY_CALL)
        return tracked_call(rewriter, expr);
    bool assigns = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN;
    if (!assigns && (!ir_is_place(expr) || expr->type->kind == IR_POINTER) &&
        expr->kind != IR_VARIABLE)
        return NULL;
    IrExpr *place = assigns ? ir_operand(expr, 0) : expr;
    IrAccess access = ir_locate(place);
    bool is_target = place->kind == IR_VARIABLE && !ir_is_scalar(place->variable);
    uint64_t leaves = is_target ? 0 : access.leaves;
    if (!assigns)
        return noted(tracking, &access, leaves, 0, ir_rewritten_place(rewriter, place));
    IrExpr *assignment = ir_copy_node(expr);
    assignment->operands.items[0] = ir_rewritten_place(rewriter, place);
    assignment->operands.items[1] = ir_rewritten(rewriter, ir_operand(expr, 1));
    return noted(tracking, &access, expr->op || expr->kind == IR_POST_ASSIGN ? leaves : 0, leaves,
                 assignment);
}

static void track(Tracking tracking, IrStmtList statements)
{
    IrRewriter rewriter = {.replace = with_notes, .context = &tracking};
    VEC_EACH (each, statements) {
        IrStmt *statement = *each;
        ir_rewrite_own(&rewriter, statement);
        if (statement->kind == IR_DO) {
            IrAccess index = ir_locate(ir_use(statement->variable));
            statement->first = noted(&tracking, &index, 0, index.leaves, statement->first);
        }
        track(tracking, statement->body);
        track(tracking, statement->otherwise);
    }
}

void ir_track_accesses(IrStmtList statements, GHashTable *trackers)
{
    track((Tracking){trackers, 0, arena_table_passing(), NULL}, statements);
}
