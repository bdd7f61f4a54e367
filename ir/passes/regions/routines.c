// Puts into a region the bodies of the procedures that only make sense there: those whose parallel
// loops no gang loop calls, so that they become launches, and those that ask which team or thread
// runs them. What cannot be inlined runs on one thread, or is refused, with a message.
//
// A `routine gang` of another file has a *gang entry* instead, which does one gang's part of its
// loops. A call becomes a loop over gangs, so that it too is a launch of its own.
#include "ir/passes/inline.h"
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

enum { GANGS_OF_A_CALL = 4096 };

static bool any_reached(const IrFunction *function, bool (*holds)(const IrFunction *))
{
    VEC_EACH (callee, function->facts->reachable)
        if (holds(*callee))
            return true;
    return holds(function);
}

static bool has_loops(const IrFunction *function)
{
    return function->has_vector_loops;
}

static bool has_query(const IrFunction *function)
{
    return ir_find_query(function->body);
}

static bool shares_out_loops(const IrExpr *call)
{
    const IrFunction *callee = call->function;
    return any_reached(callee, has_loops) && !any_reached(callee, has_query);
}

// A procedure's own `parallel` constructs have left no trace, so the answers could be another's.
static bool only_asks(const IrExpr *call)
{
    const IrFunction *callee = call->function;
    return any_reached(callee, has_query) && !any_reached(callee, has_loops);
}

// Likewise, threads that can be told apart must not divide what each should run whole.
static bool counts_threads(const IrFunction *region)
{
    VEC_EACH (statement, region->facts->statements)
        if (ir_claims(*statement)->executors == IR_THREADS)
            return true;
    return any_reached(region, has_query);
}

// ---- Gang entries ----

// It takes the gang's number, and the number of gangs, after the routine's arguments.
static IrFunction *gang_entry(IrFunction *routine)
{
    IrFunction *entry = ir_copy_procedure(routine);
    entry->symbol = text_format("cufc_gang_entry_%s", routine->symbol);
    entry->has_gang_loops = false;
    entry->has_vector_loops = true;
    IrVariable *gang = ir_variable("gang", entry->at, IR_PARAMETER, long_type());
    IrVariable *gangs = ir_variable("gangs", entry->at, IR_PARAMETER, long_type());
    VEC_PUSH(entry->parameters, gang);
    VEC_PUSH(entry->parameters, gangs);
    const char *alias = routine->c_alias ? routine->c_alias : routine->gpu_alias;
    if (alias && routine->kind != IR_EXTERNAL)
        entry->c_alias = text_format("cufc_gang_entry_%s", alias);
    if (entry->kind == IR_EXTERNAL || ir_keep_gangs_part(entry, ir_use(gang), ir_use(gangs)))
        return entry;
    IrStmtList whole = entry->body;
    entry->body = (IrStmtList){0};
    *ir_append_if(&entry->body, entry->at, combine(IR_OP_EQUAL, ir_use(gang), number(0))) = whole;
    return entry;
}

static bool has_gang_entry(const IrFunction *routine)
{
    return routine->has_gang_loops && routine->symbol && routine->result->kind == IR_VOID;
}

// Each gang evaluates them.
static bool has_plain_arguments(IrStmt *statement)
{
    const IrExprList parts = ir_all_own_expressions(statement);
    VEC_EACH (part, parts)
        if (*part != statement->value && ((*part)->kind == IR_CALL || (*part)->kind == IR_ASSIGN ||
                                          (*part)->kind == IR_POST_ASSIGN || ir_own_effects(*part)))
            return false;
    return true;
}

static bool call_from_gangs(IrStmtList list, GHashTable *entries)
{
    bool has_changed = false;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const IrExpr *call = statement->kind == IR_EVALUATE ? statement->value : NULL;
        if (ir_claims(statement)->order != IR_ORDER_INDEPENDENT) {
            has_changed |= call_from_gangs(statement->body, entries);
            has_changed |= call_from_gangs(statement->otherwise, entries);
        }
        if (!call || call->kind != IR_CALL || call->function->kind != IR_EXTERNAL ||
            !has_gang_entry(call->function) || !has_plain_arguments(statement))
            continue;
        if (!g_hash_table_contains(entries, call->function))
            g_hash_table_insert(entries, call->function, gang_entry(call->function));
        IrStmtList steps = {0};
        IrExpr *gang = ir_append_local(&steps, statement->at, "gang", long_type(), NULL);
        IrExpr *gangs = ir_integer(long_type(), GANGS_OF_A_CALL);
        IrExprList arguments = ir_copy_node(call)->operands;
        VEC_PUSH(arguments, gang);
        VEC_PUSH(arguments, gangs);
        IrStmt *loop = ir_append(&steps, IR_DO, statement->at);
        *loop = (IrStmt){IR_DO,
                         loop->at,
                         gang->variable,
                         .first = ir_integer(long_type(), 0),
                         .last = ir_integer(long_type(), GANGS_OF_A_CALL - 1),
                         .step = ir_integer(long_type(), 1),
                         .claims = NEW(IrClaims)};
        *loop->claims =
            (IrClaims){.order = IR_ORDER_INDEPENDENT, .has_directive = true, .asks_gang = true};
        ir_append_evaluate(&loop->body, loop->at,
                           ir_call(g_hash_table_lookup(entries, call->function), arguments));
        *statement = *ir_block(statement->at, steps);
        has_changed = true;
    }
    return has_changed;
}

// ---- The pass ----

void ir_inline_routines(IrUnit *unit)
{
    GHashTable *entries = arena_table();
    const int given = unit->functions.count;
    for (int k = 0; k < given; k++)
        if (has_gang_entry(unit->functions.items[k])) {
            IrFunction *entry = gang_entry(unit->functions.items[k]);
            VEC_PUSH(unit->functions, entry);
        }
    bool has_changed = unit->functions.count > given;
    VEC_EACH (each, unit->functions) {
        IrFunction *region = *each;
        if (region->kind != IR_REGION || !region->facts->reachable.count)
            continue;
        const IrRegionKind kind = region->region->kind;
        if ((kind == IR_REGION_PARALLEL || kind == IR_REGION_KERNELS) && !counts_threads(region)) {
            has_changed |= ir_inline_calls(region, (IrInlining){.chooses = shares_out_loops});
            has_changed |= call_from_gangs(region->body, entries);
        }
        if (region->region->is_openmp)
            has_changed |=
                ir_inline_calls(region, (IrInlining){only_asks, .enters_parallel_loops = true});
    }
    if (has_changed)
        ir_find_usage(unit);
}
