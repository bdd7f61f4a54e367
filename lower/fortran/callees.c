// What a call may do, as the IR's analyses find it. The answers decide how arguments are passed, so
// they come from a draft: a lowering of its own that passes all by reference and reports nothing.
// What cannot be lowered so, such as a procedure that calls a dummy, is judged by its interface.
#include "ir/analysis/effects.h"
#include "lower/fortran/data/variables.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/usage.h"

static void lower_draft(Routine *r, void *procedure)
{
    instance_of(r, procedure, NULL);
}

// NULL without a body that the device can run, or within a recursion.
static const Instance *draft_of(Lowering *lowering, const Symbol *procedure)
{
    if (!procedure->definition || procedure->runs == RUNS_ON_HOST ||
        is_internal_procedure(procedure))
        return NULL;
    Lowering *drafts = lowering->drafts;
    if (!known_instance(drafts, procedure, NULL)) {
        const int refusals = drafts->refusals;
        Diversion unheard;
        diagnostics_divert(&unheard);
        attempt(routine_new(drafts, &(IrFunction){0}, NULL), lower_draft, (void *)procedure);
        diagnostics_restore(&unheard);
        drafts->refusals = refusals;
    }
    const Instance *draft = known_instance(drafts, procedure, NULL);
    return draft && draft->function->kind == IR_PROCEDURE ? draft : NULL;
}

static const IrVariableFlow *flow_in(const Instance *draft, const IrVariable *root)
{
    return ir_flow_of(ir_function_flows(draft->function), root);
}

static bool holds_pointers(const Symbol *variable)
{
    return symbol_is_indirect(variable) || (variable->type.class == TYPE_DERIVED &&
                                            type_has(variable->type, HAS_POINTER_COMPONENT));
}

bool may_define(Lowering *lowering, const Symbol *procedure, const Symbol *dummy)
{
    const Effects *own =
        is_internal_procedure(procedure) ? body_effects(lowering, procedure) : NULL;
    const Instance *draft = dummy->kind == SYMBOL_VARIABLE ? draft_of(lowering, procedure) : NULL;
    if (!draft || dummy->is_result)
        return own ? effects_define(own, dummy) : dummy->intent != INTENT_IN;
    const IrVariableFlow *flow = flow_in(draft, draft->parameters[dummy->index]);
    const bool is_sequence = // a number that it hands on as the start of an array
        !dummy->rank && type_is_numeric(dummy->type) && flow->own.how & IR_IN_PART;
    return (flow->own.how | flow->how_indirect) & IR_WRITES || is_sequence ||
           (holds_pointers(dummy) && flow_in(draft, NULL)->own.how & IR_WRITES);
}

bool may_repoint(Lowering *lowering, const Symbol *procedure, const Symbol *dummy)
{
    const Instance *draft = draft_of(lowering, procedure);
    const Effects *own =
        is_internal_procedure(procedure) ? body_effects(lowering, procedure) : NULL;
    if (own && symbol_has(dummy, ATTR_POINTER))
        return g_hash_table_contains(own->repointed, dummy);
    return !draft || is_freed_on_entry(dummy) ||
           flow_in(draft, draft->parameters[dummy->index])->own.how & IR_WRITES;
}

bool may_synchronise(Lowering *lowering, const Symbol *procedure)
{
    const Instance *draft =
        draft_of(lowering, is_internal_procedure(procedure) ? procedure->unit->parent->info->symbol
                                                            : procedure);
    return !draft || draft->function->facts->effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP |
                                                        IR_EFFECT_FENCE | IR_EFFECT_EXTERNAL);
}

bool needs_own_thread(Lowering *lowering, const Symbol *kernel)
{
    const Instance *draft = lowering->drafts == lowering ? NULL : draft_of(lowering, kernel);
    IrFunction *start = draft ? draft->function : NULL;
    const IrFunctionList reached = ir_all_functions(&(IrUnit){.functions = {&start, !!draft, 1}});
    bool needs = false;
    VEC_EACH (function, reached) {
        if ((*function)->kind == IR_EXTERNAL)
            return true;
        const IrFunctionFacts *facts = (*function)->facts;
        needs |= facts->effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP);
        VEC_EACH (variable, facts->variables)
            needs |= (*variable)->storage >= IR_SHARED && (*variable)->storage <= IR_SHARED_ASSUMED;
        VEC_EACH (expr, facts->expressions)
            needs |= (*expr)->kind >= IR_THREAD_INDEX;
    }
    return needs;
}

// ---- Data that is not passed ----

const char *exporter_behind(const Symbol *variable)
{
    while (variable && variable->selector)
        variable = value_root(variable->selector);
    if (variable && variable->common && !symbol_is_module_entity(variable))
        return common_exporter_name(variable);
    return variable && symbol_is_module_entity(variable) && variable_has_exporter(variable)
               ? variable_exporter_name(variable)
               : NULL;
}

// The IrHow of its accesses to the exporter's data and, on request, to anything that a pointer or
// a target may be.
static unsigned accesses_outside(Lowering *lowering, const Value *call, const char *exporter,
                                 bool is_open)
{
    const Symbol *callee = call->symbol->definition;
    const bool is_static = callee && !call->symbol->is_dummy &&
                           !(value_binding(call) && call->base && call->base->type.polymorphic);
    const Instance *draft = is_static ? draft_of(lowering, callee) : NULL;
    if (!draft || draft->function->facts->effects & IR_EFFECT_EXTERNAL)
        return IR_READS | IR_WRITES;
    unsigned how = 0;
    VEC_EACH (flow, ir_function_flows(draft->function)->all) {
        const IrVariable *root = (*flow)->root;
        const char *own = root ? root->source.exporter : NULL;
        if ((own && text_equal(own, exporter)) || (is_open && (!root || (own && root->may_alias))))
            how |= (*flow)->own.how | (*flow)->how_indirect;
    }
    return how;
}

static bool runs_on_device(const Value *call)
{
    return call->kind == VALUE_CALL && call->symbol && call->symbol->runs != RUNS_ON_HOST &&
           call->symbol->kind != SYMBOL_STATEMENT_FUNCTION && !is_library_procedure(call->symbol);
}

bool callee_may_read(Lowering *lowering, const Value *call, const Value *designator)
{
    if (call->symbol && call->symbol->kind == SYMBOL_STATEMENT_FUNCTION)
        return calls_may_read(lowering, call->symbol->body, designator);
    const Path path = path_of(designator, true);
    if (!runs_on_device(call) || !path.links.count)
        return false;
    const Symbol *root = path.links.items[0].symbol;
    const char *exporter = exporter_behind(root);
    const bool is_open = has_pointer_from(&path, 0) || symbol_has(root, ATTR_TARGET);
    return is_internal_procedure(call->symbol) ||
           ((exporter || is_open) && accesses_outside(lowering, call, exporter, is_open));
}

typedef struct {
    Lowering *lowering;
    const Value *designator;
    const char *exporter;
    unsigned how;
} Search;

static void note_reading_call(Value *value, void *context)
{
    Search *search = context;
    if (value->kind == VALUE_CALL && callee_may_read(search->lowering, value, search->designator))
        search->how = IR_READS;
}

bool calls_may_read(Lowering *lowering, const Value *value, const Value *designator)
{
    Search search = {lowering, .designator = designator};
    value_walk((Value *)value, note_reading_call, &search);
    return search.how;
}

static void note_accessing_call(Value *value, void *context)
{
    Search *search = context;
    if (runs_on_device(value))
        search->how |= accesses_outside(search->lowering, value, search->exporter, false) &
                       (symbol_is_pure(value->symbol) ? IR_READS : ~0U);
}

static void note_accessing_calls(Value *value, void *search)
{
    value_walk(value, note_accessing_call, search);
}

bool is_shared_with_routines(Lowering *lowering, StmtList statements, const Symbol *variable,
                             bool is_defined)
{
    Search search = {lowering, .exporter = exporter_behind(variable)};
    for (int k = 0; search.exporter && k < statements.count; k++)
        each_nested_value(statements.items[k], note_accessing_calls, &search);
    return search.how & IR_WRITES || (search.how && is_defined);
}
