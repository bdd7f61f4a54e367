// Decides whether a loop's iterations may run at the same time, and what becomes of each variable
// from outside that they assign. docs/loops.md has the table.
#include "ir/analysis/effects.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"

enum { LARGEST_RESULT = 256 };

typedef struct {
    const IrStmt *loop;
    const IrEffects *effects;
    IrLoopSetting setting;
    const IrFlows *flows;
    GHashTable *clauses, *live; // by variable: a clause's ReductionKind, and whether it is live
    bool is_claimed;            // to be independent
    IrLoopFacts *facts;
} Analysis;

const IrClaims *ir_claims(const IrStmt *loop)
{
    static const IrClaims none;
    return loop->claims ? loop->claims : &none;
}

IrEffects *ir_loop_effects(const IrStmt *loop)
{
    IrEffects *effects = ir_effects(loop->body);
    g_hash_table_add(effects->declared, loop->variable);
    return effects;
}

const IrSharing *ir_sharing_of(const IrLoopFacts *facts, const IrVariable *variable)
{
    int position = GPOINTER_TO_INT(g_hash_table_lookup(facts->by_variable, variable));
    return position ? &facts->scalars.items[position - 1] : NULL;
}

static IrLoopFacts *new_facts(void)
{
    IrLoopFacts *facts = NEW(IrLoopFacts);
    facts->by_variable = arena_table();
    return facts;
}

static void add_sharing(IrLoopFacts *facts, IrSharing sharing)
{
    VEC_PUSH(facts->scalars, sharing);
    g_hash_table_insert(facts->by_variable, sharing.variable,
                        GINT_TO_POINTER(facts->scalars.count));
}

static void object(Analysis *analysis, const char *obstacle)
{
    if (!analysis->facts->obstacle)
        analysis->facts->obstacle = obstacle;
}

static void object_to_scalar(Analysis *analysis, const IrStmt *statement, const char *format,
                             const IrVariable *variable)
{
    const char *fault = text_format(format, variable->name);
    object(analysis, fault);
    VEC_PUSH(analysis->facts->faults, (IrFault){statement->at, fault});
}

// ---- Memory ----

static bool can_accumulate(const IrAccessGroup *group, ReductionKind operation)
{
    const IrType *type = group->writes.items[0]->place->type;
    return type->bytes >= 4 && !ir_is_long_double(type) &&
           (type->kind != IR_COMPLEX || operation == REDUCE_SUM);
}

static bool is_flag(const IrAccessGroup *group)
{
    const IrExpr *constant = NULL;
    VEC_EACH (write, group->writes) {
        const IrExpr *assignment = (*write)->context->statement->value;
        if (!assignment || assignment->kind != IR_ASSIGN || assignment->op ||
            ir_operand(assignment, 0) != (*write)->place)
            return false;
        const IrExpr *value = ir_operand(assignment, 1);
        while (value->kind == IR_CAST)
            value = ir_operand(value, 0);
        if (value->kind > IR_REAL_LITERAL || (constant && !ir_same_expression(constant, value)))
            return false;
        constant = value;
    }
    return true;
}

static void check_memory(Analysis *analysis, const IrAccessGroup *group)
{
    const IrClaims *claims = ir_claims(analysis->loop);
    const IrAccess *first = group->writes.items[0];
    bool has_clause = g_hash_table_contains(analysis->clauses, first->root);
    bool is_fixed = analysis->is_claimed && !analysis->setting.keeps_races;
    for (int k = 0; is_fixed && k < group->writes.count; k++)
        is_fixed = ir_has_fixed_subscripts(analysis->effects, group->writes.items[k]);
    ReductionKind operation = has_clause || is_fixed ? ir_infer_reduction(group) : REDUCE_NONE;
    if (operation && can_accumulate(group, operation)) {
        VEC_EACH (write, group->writes)
            VEC_PUSH(analysis->facts->accumulations, ir_update_at(*write));
        return;
    }
    bool is_own = claims->order == IR_ORDER_ELEMENTWISE;
    VEC_EACH (write, group->writes)
        is_own &= (*write)->place && !((*write)->flow.how & IR_IN_CALLEE);
    if (is_own || analysis->facts->obstacle)
        return;
    if (!analysis->is_claimed || (has_clause && !analysis->setting.keeps_races)) {
        bool commute = claims->has_directive || analysis->setting.kind == IR_REGION_KERNELS;
        const char *obstacle =
            ir_find_dependence(analysis->loop, analysis->effects, group, commute);
        if (obstacle)
            object(analysis, obstacle);
        return;
    }
    const IrAccess *work =
        analysis->setting.keeps_races ? NULL : ir_find_work_array(analysis->effects, group);
    if (work)
        object(analysis, text_format("every iteration writes the same %s; make it private",
                                     ir_access_text(work)));
}

// ---- Scalars ----

// Whether the constructs round an access take the same path in all iterations.
static bool runs_in_unison(const IrEffects *effects, const IrAccess *access)
{
    const IrStmt *own = access->context->statement;
    bool holds = !effects->has_jumps && access->flow.killed == access->flow.written;
    for (const IrContext *outer = access->context; holds && outer; outer = outer->outer) {
        const IrStmt *construct = outer->statement;
        if (construct != own || construct->kind == IR_DO)
            holds = ir_is_invariant(effects, construct->value) &&
                    ir_is_invariant(effects, construct->first) &&
                    ir_is_invariant(effects, construct->last) &&
                    ir_is_invariant(effects, construct->step);
    }
    return holds;
}

// Whether a test that the host could have made decides if the access happens.
static bool is_switched(const IrEffects *effects, const IrAccess *access)
{
    for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
        if (outer->statement->kind == IR_IF && ir_is_invariant(effects, outer->statement->value))
            return true;
    return false;
}

static bool is_certainly_carried(const Analysis *analysis, const IrAccessGroup *group,
                                 const IrVariableFlow *flow)
{
    bool is_written = false, is_read = false;
    VEC_EACH (each, group->all) {
        const IrAccess *access = *each;
        bool reads = access->context->statement == flow->first_unreached && access->flow.unreached;
        if ((reads || (access->flow.written && !is_written)) &&
            !is_switched(analysis->effects, access)) {
            is_read |= reads;
            is_written |= access->flow.written != 0;
        }
    }
    return is_read && is_written && flow->own.unreached & flow->own.written;
}

// A clause is taken at its word, but a plain contradiction is worth telling.
static bool note_misuse(const Analysis *analysis, const IrAccessGroup *group, ReductionKind claimed)
{
    VEC_EACH (write, group->writes) {
        const IrStmt *statement = (*write)->context->statement;
        const IrAccumulation update = ir_update_at(*write);
        if ((claimed == REDUCE_MAX || claimed == REDUCE_MIN) && update.statement &&
            !update.operation && ir_reorders(update.statement->value, update.place)) {
            analysis->facts->misuse = (IrFault){
                statement->at,
                text_format("'%s' is compared in a type that cannot hold all its values, so the "
                            "result may not be the serial loop's; give both sides one type",
                            group->root->name)};
            return true;
        }
        if (statement->kind == IR_EVALUATE && statement->value->kind == IR_ASSIGN &&
            ir_count_uses(statement->value, group->root) > 1 && update.operation != claimed) {
            analysis->facts->misuse = (IrFault){
                statement->at, text_format("this is no %s reduction of '%s', which its clause "
                                           "promises, so the result may not be the serial loop's",
                                           ir_reduction_name(claimed), group->root->name)};
            return true;
        }
    }
    return false;
}

static void make_private(Analysis *analysis, const IrAccessGroup *group, bool is_live)
{
    IrVariable *variable = group->root;
    const IrVariableFlow *flow = ir_flow_of(analysis->flows, variable);
    const IrFlow own = flow->own;
    const IrStmt *statement = group->writes.items[0]->context->statement;
    const uint64_t all = ir_all_leaves(variable->type), carried = own.exposed & own.written;
    IrSharing sharing = {variable,
                         IR_ROLE_PRIVATE,
                         .is_result = is_live,
                         .leaves = own.written,
                         .is_always_set = own.killed == own.written,
                         .is_set_in_unison = true};
    bool sets_whole = true;
    VEC_EACH (write, group->writes) {
        sets_whole &= (*write)->flow.written == all && !(*write)->flow.partial;
        sharing.is_set_in_unison &= !carried || runs_in_unison(analysis->effects, *write);
    }
    // OpenACC's `parallel` gives each gang a copy that starts with the host's value.
    bool is_first_private = variable->is_private && analysis->setting.kind == IR_REGION_PARALLEL;
    sharing.is_checked = carried && !is_first_private && !own.partial;
    sharing.needs_value = own.exposed & ~own.written || (is_live && own.written != all) ||
                          (carried && (!sharing.is_checked || sharing.is_set_in_unison));
    if (carried && own.how & IR_ESCAPES)
        object_to_scalar(analysis, statement,
                         "'%s' may carry a value from one iteration to another through its address",
                         variable);
    else if (carried && is_certainly_carried(analysis, group, flow))
        object_to_scalar(analysis, flow->first_unreached,
                         "'%s' carries a value from one iteration to another", variable);
    else if (carried && !analysis->is_claimed)
        object(analysis,
               text_format("'%s' may carry a value from one iteration to another", variable->name));
    else if (is_live &&
             ((!sharing.is_always_set && !sets_whole) || variable->type->bytes > LARGEST_RESULT))
        object_to_scalar(analysis, statement,
                         "iterations assign parts of '%s', which is used after the loop", variable);
    add_sharing(analysis->facts, sharing);
}

// The clause of an inner loop holds for this one too, if the scalar is used only under it.
static ReductionKind inner_clause(const IrAccessGroup *group)
{
    ReductionKind common = REDUCE_NONE;
    VEC_EACH (access, group->all) {
        ReductionKind own = REDUCE_NONE;
        for (const IrContext *outer = (*access)->context; outer; outer = outer->outer)
            VEC_EACH (use, ir_claims(outer->statement)->reductions)
                own = use->variable == group->root ? use->operation : own;
        if (!own || (common && common != own))
            return REDUCE_NONE;
        common = own;
    }
    return common;
}

static void classify_scalar(Analysis *analysis, const IrAccessGroup *group)
{
    IrVariable *variable = group->root;
    const IrFlow flow = ir_flow_of(analysis->flows, variable)->own;
    const bool is_read = flow.how & IR_READS, is_number = variable->type->kind <= IR_COMPLEX;
    const bool is_live =
        g_hash_table_contains(analysis->live, variable) || (variable->is_visible && !is_read);
    const bool is_memory = variable->by_reference;
    const ReductionKind named = GPOINTER_TO_INT(g_hash_table_lookup(analysis->clauses, variable));
    const ReductionKind claimed = named ? named : inner_clause(group);
    const ReductionKind inferred = is_number ? ir_infer_reduction(group) : REDUCE_NONE;
    const bool reduces = (is_number || claimed == REDUCE_BEST) && !(flow.how & IR_ATOMICALLY) &&
                         !variable->source.exporter &&
                         (inferred || (claimed && (flow.exposed || !is_read)));
    if (reduces) {
        const bool is_misused =
            is_number && claimed && claimed != inferred && note_misuse(analysis, group, claimed);
        add_sharing(analysis->facts,
                    (IrSharing){variable, IR_ROLE_REDUCED, inferred ? inferred : claimed,
                                .restarts = is_misused && !inferred, .leaves = 1});
        return;
    }
    // Threads may all set a flag at once, and an atomic needs one place.
    const bool is_common_flag =
        is_flag(group) && is_number &&
        (is_read ? analysis->is_claimed && variable->is_mapped && flow.exposed : is_live);
    bool is_shared = is_common_flag || flow.how & IR_ATOMICALLY;
    if (is_memory) // private only if it serves as a temporary
        is_shared |= !is_read || flow.unreached || flow.how & IR_IN_PART || !is_number ||
                     variable->is_volatile || variable->source.exporter ||
                     (flow.exposed && (is_flag(group) || analysis->setting.keeps_races));
    else if (flow.partial && !(flow.how & IR_ESCAPES)) // it has an array
        is_shared |= is_live || variable->is_mapped || !analysis->is_claimed;
    else if (!is_number && flow.exposed & flow.written)
        is_shared |= ir_infer_reduction(group) != REDUCE_NONE;
    if (!is_shared) {
        make_private(analysis, group, is_live || is_memory);
        return;
    }
    if (!is_memory)
        add_sharing(analysis->facts, (IrSharing){variable, IR_ROLE_SHARED, .leaves = flow.written});
    if (!is_common_flag)
        check_memory(analysis, group);
}

// ---- The loop ----

static void add_clauses(GHashTable *clauses, IrReductionList reductions)
{
    VEC_EACH (use, reductions)
        g_hash_table_insert(clauses, ir_locate(ir_use(use->variable)).root,
                            GINT_TO_POINTER(use->operation));
}

IrLoopFacts *ir_analyse_loop(const IrStmt *loop, const IrEffects *effects, IrLoopSetting setting)
{
    const IrClaims *claims = ir_claims(loop);
    Analysis analysis = {loop,
                         effects,
                         setting,
                         ir_flows(loop->body),
                         arena_table_passing(),
                         arena_table_passing(),
                         claims->order == IR_ORDER_INDEPENDENT,
                         new_facts()};
    if (claims->order == IR_ORDER_SEQUENTIAL)
        object(&analysis, "it is marked seq");
    VEC_EACH (jump, effects->escapes) {
        if ((*jump)->kind == IR_CONTINUE)
            continue;
        object(&analysis, (*jump)->kind == IR_BREAK ? "it has an exit" : "it may jump out");
        analysis.facts->exit = *jump;
    }
    if (!analysis.is_claimed && effects->kinds & (IR_EFFECT_OUTPUT | IR_EFFECT_EXTERNAL))
        object(&analysis, "it prints, or calls a procedure whose effects are not known");
    if (analysis.facts->obstacle)
        return analysis.facts;
    add_clauses(analysis.clauses, setting.reductions);
    add_clauses(analysis.clauses, claims->reductions);
    VEC_EACH (variable, loop->live)
        g_hash_table_add(analysis.live, *variable);
    VEC_EACH (each, effects->groups) {
        const IrAccessGroup *group = *each;
        if (!group->writes.count || g_hash_table_contains(effects->declared, group->root) ||
            (group->root && group->root->storage == IR_TABLE) ||
            (setting.privates && g_hash_table_contains(setting.privates, group->root)))
            continue;
        if (!group->root || !ir_is_scalar(group->root) || !group->written) {
            check_memory(&analysis, group);
            continue;
        }
        classify_scalar(&analysis, group);
        if (!analysis.is_claimed &&
            ir_flow_of(analysis.flows, group->root)->how_indirect & IR_WRITES)
            check_memory(&analysis, group);
    }
    return analysis.facts;
}

IrLoopFacts *ir_analyse_serial(IrStmtList statements)
{
    GHashTable *live = arena_table_passing(); // as the last statement to mention each leaves it
    VEC_EACH (statement, statements) {
        const IrFlows *mentioned = ir_flows((IrStmtList){statement, 1, 0});
        VEC_EACH (flow, mentioned->all)
            g_hash_table_remove(live, (*flow)->root);
        VEC_EACH (variable, (*statement)->live)
            g_hash_table_add(live, *variable);
    }
    IrLoopFacts *facts = new_facts();
    const IrFlows *flows = ir_flows(statements);
    VEC_EACH (each, flows->all) {
        IrVariable *variable = (*each)->root;
        const IrFlow flow = (*each)->own;
        if (!ir_is_scalar(variable) || variable->by_reference || !flow.written)
            continue;
        bool is_live = g_hash_table_contains(live, variable) ||
                       (variable->is_visible && !(flow.how & IR_READS));
        bool is_shared = flow.how & IR_ATOMICALLY || variable->type->bytes > LARGEST_RESULT;
        add_sharing(
            facts,
            (IrSharing){variable, is_shared ? IR_ROLE_SHARED : IR_ROLE_PRIVATE,
                        .needs_value = flow.exposed ||
                                       (is_live && flow.killed != ir_all_leaves(variable->type)),
                        .is_result = is_live, .is_always_set = true, .leaves = flow.written});
    }
    return facts;
}
