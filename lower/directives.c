// Turns the clauses of OpenACC and OpenMP into what regions, loops and executors claim.
#include "lower/directives.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/arithmetic.h"
#include "sema/directives/rules.h"

static const Clause *find(const DirectiveConstruct *construct, ClauseKind kind)
{
    return clause_of_kind(construct->directive->clauses, kind);
}

const char *device_name_in_c(const char *host_symbol)
{
    return text_format("cufc_c_device_%s", host_symbol);
}

IrRegionKind construct_region_kind(const Directive *directive)
{
    return directive->roles & ACC_KERNELS  ? IR_REGION_KERNELS
           : directive->roles & ACC_SERIAL ? IR_REGION_SERIAL
                                           : IR_REGION_PARALLEL;
}

IrExpr *construct_count(const DirectiveConstruct *construct, ClauseKind kind)
{
    const Clause *clause = find(construct, kind);
    IrExpr *product = NULL;
    for (int k = 0; clause && k < clause->arguments.count; k++) {
        IrExpr *factor = construct->lower(construct, &clause->arguments.items[k], false);
        if (!factor)
            return NULL;
        factor = ir_cast(long_type(), factor);
        product = product ? times(product, factor) : factor;
    }
    return product;
}

// Threads have no lock, so they may take a critical section only where the order is no matter.
static IrOrder order_of(const DirectiveConstruct *construct, const IrRegion *region)
{
    const bool must_prove = region && region->kind == IR_REGION_KERNELS
                                ? !find(construct, CLAUSE_INDEPENDENT)
                                : find(construct, CLAUSE_AUTO) != NULL;
    return find(construct, CLAUSE_SEQ)                              ? IR_ORDER_SEQUENTIAL
           : must_prove || construct->leaves_within & LEAF_CRITICAL ? IR_ORDER_UNKNOWN
                                                                    : IR_ORDER_INDEPENDENT;
}

IrClaims *construct_claims(const DirectiveConstruct *construct, const IrRegion *region,
                           bool is_collapsed)
{
    IrClaims *claims = NEW(IrClaims);
    *claims = (IrClaims){.order = order_of(construct, region),
                         .has_directive = true,
                         .asks_worker = find(construct, CLAUSE_WORKER),
                         .asks_vector = find(construct, CLAUSE_VECTOR),
                         .is_collapsed = is_collapsed,
                         .reductions = construct->reductions};
    if (is_collapsed)
        return claims;
    claims->asks_gang = find(construct, CLAUSE_GANG);
    claims->asks_thread = construct->directive->leaves & LEAF_FOR;
    claims->chunks[0] = construct_count(construct, CLAUSE_DIST_SCHEDULE);
    if (claims->order != IR_ORDER_SEQUENTIAL) // or threads could not take turns in order
        claims->chunks[1] = construct_count(construct, CLAUSE_SCHEDULE);
    return claims;
}

static void open_level(const DirectiveConstruct *construct, IrStmtList **out, Location at,
                       IrLevel level, IrExpr *count, bool synchronises)
{
    IrStmtList *body = ir_append_executors(*out, at, level, count);
    IrClaims *claims = VEC_LAST(**out)->claims;
    claims->synchronises = synchronises;
    VEC_EACH (use, construct->reductions)
        VEC_PUSH(claims->reductions, *use);
    *out = body;
}

static void open_threads(const DirectiveConstruct *construct, IrStmtList **out, Location at,
                         bool meets)
{
    IrExpr *count = construct_count(construct, CLAUSE_NUM_THREADS);
    const Clause *condition = find(construct, CLAUSE_IF_PARALLEL);
    if (condition && !has_modifier(condition, "simd"))
        count = choose(construct->lower(construct, condition->arguments.items, true),
                       count ? count : ir_cast(long_type(), number(IR_DEFAULT_THREADS)),
                       ir_cast(long_type(), number(1)));
    open_level(construct, out, at, IR_THREADS, count,
               meets || construct->leaves_within &
                            (LEAF_NEEDS_TEAM | LEAF_TASKLOOP | LEAF_TASK | LEAF_ORDERED));
}

// A barrier that `nowait` waives does no harm.
static void open_teamwork(const Directive *directive, IrStmtList **out, Location at)
{
    IrStmtList *outer = *out;
    const bool is_shared_out = directive->leaves & (LEAF_SECTIONS | LEAF_WORKSHARE) ||
                               text_equal(directive->name, "single");
    if (is_shared_out || directive->leaves & LEAF_MASKED)
        *out = ir_append_teamwork(outer, at, IR_FIRST_THREAD);
    else if (directive->leaves & (LEAF_CRITICAL | LEAF_ORDERED))
        *out = ir_append_teamwork(outer, at, IR_IN_TURN);
    else if (text_equal(directive->name, "scope"))
        *out = ir_append_teamwork(outer, at, IR_EACH_THREAD);
    if (is_shared_out || text_equal(directive->name, "barrier") ||
        text_equal(directive->name, "scope"))
        ir_append_teamwork(outer, at, IR_BARRIER);
}

void construct_open_executors(const DirectiveConstruct *construct, IrRegion *region,
                              IrStmtList **out, Location at, bool meets)
{
    const unsigned leaves = construct->directive->leaves;
    if (find(construct, CLAUSE_THREAD_LIMIT))
        region->thread_limit = construct_count(construct, CLAUSE_THREAD_LIMIT);
    if (leaves & LEAF_TEAMS)
        open_level(construct, out, at, IR_GANGS, construct_count(construct, CLAUSE_NUM_GANGS),
                   construct->leaves_within & LEAF_CRITICAL);
    if (leaves & LEAF_PARALLEL)
        open_threads(construct, out, at, meets);
    open_teamwork(construct->directive, out, at);
}
