// Under --check, finds what each launch reads, and for the CPU makes device code tell the runtime
// of its accesses to memory, its scratch and its shared memory
// (runtime/include/cufc/language/check.cuh).
//
// It runs after all analysis, and changes no meaning: each call returns the place that it is given.
#include "ir/passes/cpu/thread_loops.h"

#include "base/text.h"
#include "ir/arithmetic.h"
#include "ir/rewrite.h"

#include <string.h>

enum { DYNAMIC_SHARED_BYTES = 227 * 1024 };

typedef struct {
    IrFunction *function;
    Location at;
    bool fills_temporary, is_from_c;
    bool has_jumps; // which must not pass the declaration of a watch
} Watcher;

static IrExpr *integer(int64_t value)
{
    return ir_integer(ir_scalar_type(IR_INT, 8), value);
}

static IrExpr *string(const char *text)
{
    return ir_string(text, (int64_t)strlen(text));
}

static IrExpr *site(Location at)
{
    return string(text_format("%s:%d", at.file ? at.file : "", at.line));
}

static const IrVariable *variable_in(const IrExpr *place)
{
    while (place->kind != IR_VARIABLE && place->operands.count)
        place = ir_operand(place, 0);
    return ir_plain_variable(place);
}

static const char *name_of(const Watcher *watcher, const IrExpr *place)
{
    const IrVariable *variable = ir_plain_variable(place);
    if (variable && variable->base && watcher->is_from_c) // a view of the user's pointer
        return *name_of(watcher, variable->base) ? name_of(watcher, variable->base)
                                                 : variable->name;
    if (variable || !place->operands.count)
        return variable ? variable->name : "";
    const IrExpr *whole = ir_operand(place, 0);
    if (place->kind != IR_MEMBER || whole->type->kind != IR_STRUCT)
        return name_of(watcher, whole);
    const char *joint = !watcher->is_from_c ? "%" : whole->kind == IR_DEREFERENCE ? "->" : ".";
    return text_format("%s%s%s", name_of(watcher, whole), joint, place->text);
}

// Whether it lies in memory that other code can reach, and a reference can be bound to it.
static bool is_watched(const IrExpr *place)
{
    const IrVariable *scalar = ir_enclosing_scalar(place);
    if (!ir_is_place(place) || place->type->kind == IR_FIXED_ARRAY ||
        place->type->kind > IR_STRUCT ||
        (scalar && (scalar->rank || (!scalar->by_reference && scalar->storage != IR_SHARED &&
                                     scalar->type->kind != IR_FIXED_ARRAY))))
        return false;
    for (const IrExpr *part = place; ir_is_place(part); part = ir_operand(part, 0)) {
        if (part->kind == IR_VARIABLE)
            return !part->variable->is_volatile && part->variable->storage != IR_TABLE;
        const IrType *whole = ir_operand(part, 0)->type;
        if (whole->is_volatile || whole->is_packed ||
            (part->kind == IR_MEMBER && whole->kind > IR_STRUCT))
            return false;
        VEC_EACH (field, whole->fields)
            if (part->kind == IR_MEMBER && field->bit_width && text_equal(field->name, part->text))
                return false;
        if ((whole->kind == IR_POINTER && part->kind != IR_ELEMENT) || whole->kind == IR_DESCRIPTOR)
            return true;
    }
    return false; // it is part of a value
}

// `place` has been rewritten from `original`. `access` ends the name of a cufc_access_kind.
static IrExpr *watched(const Watcher *watcher, IrExpr *place, const IrExpr *original,
                       const char *access)
{
    return ir_library_call(text_format("cufc::watch<CUFC_ACCESS_%s>", access), original->type,
                           IR_LIST(place, string(name_of(watcher, original)), site(watcher->at)));
}

static IrExpr *watched_assignment(IrRewriter *rewriter, IrExpr *assignment)
{
    Watcher *watcher = rewriter->context;
    IrExpr *target = ir_operand(assignment, 0), *place = ir_rewritten_place(rewriter, target);
    const IrVariable *variable = variable_in(target);
    bool filled_temporary = watcher->fills_temporary;
    watcher->fills_temporary =
        variable && variable->is_temporary && ir_is_place(ir_operand(assignment, 1));
    IrExpr *value = ir_rewritten(rewriter, ir_operand(assignment, 1));
    watcher->fills_temporary = filled_temporary;
    if (assignment->kind == IR_ASSIGN && !assignment->op)
        return ir_library_call(
            "cufc::watch_store", target->type,
            IR_LIST(place, value, string(name_of(watcher, target)), site(watcher->at)));
    IrExpr *update = ir_copy_node(assignment);
    update->operands.items[0] =
        watched(watcher, watched(watcher, place, target, "READS"), target, "CHANGES");
    update->operands.items[1] = value;
    return update;
}

static IrExpr *watched_atomic(const Watcher *watcher, const char *function, IrExpr *pointer,
                              const IrExpr *original)
{
    bool adds = strstr(function, "_add") || strstr(function, "_sub") || strstr(function, "_inc") ||
                strstr(function, "_sum");
    return ir_library_call(
        text_format("cufc::watch_target<CUFC_ACCESS_%s>", adds ? "ADDS" : "SWAPS"), pointer->type,
        IR_LIST(pointer, string(name_of(watcher, original)), site(watcher->at)));
}

// The header's other routines are not watched, so what they may write counts as set.
static IrExpr *watched_library_call(IrRewriter *rewriter, IrExpr *call)
{
    IrExpr *copy = ir_copy_node(call);
    const char *letter = ir_library_row(call->text)->pointers;
    VEC_EACH (each, copy->operands) {
        const IrExpr *original = *each;
        const IrType *type = original->type;
        *each = ir_rewritten(rewriter, *each);
        if (type->kind != IR_POINTER)
            continue;
        if (g_str_has_prefix(call->text, "cufc_atomic_") && strchr("ac", *letter) &&
            type->element->kind != IR_VOID)
            *each = watched_atomic(rewriter->context, call->text, *each, original);
        else if (*letter != 'r' && original->kind != IR_STRING_LITERAL &&
                 !ir_constant(original, NULL))
            *each = ir_library_call(
                "cufc::watch_lending", type,
                IR_LIST(*each, integer(strchr("wac", *letter) ? type->element->bytes : 0)));
        letter += letter[1] != '\0';
    }
    return copy;
}

static IrExpr *replace(IrRewriter *rewriter, IrExpr *expr)
{
    const Watcher *watcher = rewriter->context;
    if (expr->kind == IR_LIBRARY_CALL)
        return watched_library_call(rewriter, expr);
    if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN)
        return is_watched(ir_operand(expr, 0)) ? watched_assignment(rewriter, expr) : NULL;
    if (!is_watched(expr))
        return NULL;
    return watched(watcher, ir_rewritten_place(rewriter, expr), expr,
                   watcher->fills_temporary || expr->type->kind == IR_STRUCT ? "MOVES" : "READS");
}

static void append_call(IrStmtList *list, Location at, const char *name, IrExprList operands)
{
    ir_append_evaluate(list, at, ir_library_call(name, ir_scalar_type(IR_VOID, 0), operands));
}

// A recursion moves its frames, and with them the arrays that the runtime has not placed.
static bool is_scratch(const Watcher *watcher, const IrVariable *variable)
{
    if (!variable->facts->scratch && watcher->function->facts->is_in_recursion)
        return false;
    return variable->rank ? !variable->base
                          : variable->type->kind == IR_FIXED_ARRAY && !variable->by_reference &&
                                !variable->initial && !variable->is_volatile && !watcher->has_jumps;
}

static void watch_declaration(const Watcher *watcher, IrVariable *variable, IrStmtList *list)
{
    IrExpr *count = integer(1);
    for (int k = 0; k < variable->rank && variable->dimensions[k].extent; k++)
        count = ir_binary(IR_OP_MULTIPLY, count,
                          ir_cast(count->type, ir_bound(IR_EXTENT, variable, k)));
    IrExpr *first = variable->rank ? ir_base(variable) : ir_address(ir_use(variable));
    if (variable->storage == IR_SHARED) {
        append_call(list, variable->at, "cufc::watch_shared", IR_LIST(first, count));
    } else if (variable->storage != IR_LOCAL) {
        IrExpr *start = ir_library_call(
            "cufc::dynamic_shared", ir_pointer_type(ir_scalar_type(IR_INT, 1)), (IrExprList){0});
        append_call(list, variable->at, "cufc::watch_shared",
                    IR_LIST(start, integer(DYNAMIC_SHARED_BYTES)));
    } else if (is_scratch(watcher, variable)) {
        const IrType *type = ir_named_type("cufc::watched_scratch");
        IrVariable *watch = ir_add_local(watcher->function, "watch", type);
        bool starts_unset = !variable->is_temporary && !variable->initial;
        watch->initial = ir_library_call(
            "cufc::watched_scratch", type,
            IR_LIST(first, count, string(starts_unset ? variable->name : ""), site(variable->at)));
        ir_append_declare(list, watch);
    }
}

static void prepend_call(IrStmtList *list, Location at, const char *name, IrExprList operands)
{
    IrStmtList longer = {0};
    append_call(&longer, at, name, operands);
    ir_append_all(&longer, *list);
    *list = longer;
}

// An inner loop that is said to be independent may be shared among a GPU's threads.
static IrStmt *watched_loop(const Watcher *watcher, IrStmt *loop)
{
    if (!loop->claims || loop->claims->order != IR_ORDER_INDEPENDENT ||
        loop->claims->reductions.count)
        return loop;
    IrStmtList block = {0};
    IrVariable *watch =
        ir_add_local(watcher->function, "watch", ir_named_type("cufc::watched_loop"));
    ir_append_declare(&block, watch);
    VEC_PUSH(block, loop);
    prepend_call(&loop->body, loop->at, "cufc::watch_iteration", (IrExprList){0});
    return ir_block(loop->at, block);
}

static IrStmtList watch_statements(IrRewriter *rewriter, IrStmtList list)
{
    Watcher *watcher = rewriter->context;
    IrStmtList result = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        watcher->at = statement->at.file ? statement->at : watcher->at;
        statement->prefetches = (IrExprList){0};
        ir_rewrite_own(rewriter, statement);
        statement->body = watch_statements(rewriter, statement->body);
        statement->otherwise = watch_statements(rewriter, statement->otherwise);
        VEC_PUSH(result, statement->kind == IR_DO ? watched_loop(watcher, statement) : statement);
        if (statement->kind == IR_DECLARE)
            watch_declaration(watcher, statement->variable, &result);
    }
    return result;
}

// The members of cufc_watches.
static IrExprList watches_for(const IrUnit *unit, const IrFunction *kernel)
{
    const unsigned effects = kernel->facts->effects;
    const bool has_teams = unit->maps_as_gpu || effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP);
    return IR_LIST(truth(!(effects & (IR_EFFECT_FENCE | IR_EFFECT_VOLATILE))),
                   truth(!(effects & (IR_EFFECT_FENCE | IR_EFFECT_LOCK | IR_EFFECT_CLUSTER))),
                   truth(!(effects & (IR_EFFECT_VOLATILE | IR_EFFECT_EXTERNAL))),
                   truth(kernel->kind == IR_LOOP && !has_teams && !(effects & IR_EFFECT_LOCK)));
}

static void find_reads(IrFunction *kernel)
{
    IrStmtList whole = {0};
    ir_append_all(&whole, kernel->prologue);
    ir_append_all(&whole, kernel->body);
    const IrFlows *flows = ir_flows(whole);
    VEC_EACH (use, kernel->facts->inputs)
        use->is_read = ir_flow_of(flows, use->variable)->own.how & IR_READS;
}

void ir_watch_accesses(IrUnit *unit)
{
    if (!unit->is_checked)
        return;
    VEC_EACH (function, unit->facts->functions)
        if ((*function)->kind == IR_KERNEL || (*function)->kind == IR_LOOP)
            find_reads(*function);
    for (int k = 0; unit->is_for_cpu && k < unit->facts->functions.count; k++) {
        IrFunction *function = unit->facts->functions.items[k];
        Watcher watcher = {function, function->at, .is_from_c = unit->is_from_c,
                           .has_jumps = ir_contains(function->body, IR_GOTO) ||
                                        ir_contains(function->body, IR_SWITCH)};
        IrRewriter rewriter = {.replace = replace, .context = &watcher};
        function->prologue = watch_statements(&rewriter, function->prologue);
        function->body = watch_statements(&rewriter, function->body);
        // On the user's grid, one thread's iterations run in order, and may rely on that.
        if (function->kind == IR_LOOP && !function->explicit_grid)
            prepend_call(&function->body, function->at, "cufc::watch_iteration", (IrExprList){0});
        if (function->kind == IR_KERNEL || function->kind == IR_LOOP)
            prepend_call(function->kind == IR_LOOP ? &function->prologue : &function->body,
                         function->at, "cufc::watch_thread", watches_for(unit, function));
    }
}
