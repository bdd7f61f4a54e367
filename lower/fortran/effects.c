// Finds what statements may define, following calls into the procedures whose bodies are at hand.
#include "lower/fortran/usage.h"

#include "parser/fortran/walk.h"

typedef struct {
    Lowering *lowering;
    Effects *effects;
    bool is_device_code; // the present statement
} Scan;

bool is_library_procedure(const Symbol *procedure)
{
    return procedure->bind_name && g_str_has_prefix(procedure->bind_name, "cufc_");
}

bool is_freed_on_entry(const Symbol *symbol)
{
    return symbol->intent == INTENT_OUT && symbol_has(symbol, ATTR_ALLOCATABLE);
}

bool is_internal_procedure(const Symbol *procedure)
{
    const Unit *unit = procedure->unit;
    return unit && !unit->interface && unit->parent && unit->parent->info->scope->is_device_code;
}

static void note_definition(Scan *scan, Value *value)
{
    if (!value || !value_is_variable(value))
        return;
    VEC_PUSH(scan->effects->definitions, value);
    for (Symbol *root = value_root(value); root;
         root = root->selector ? value_root(root->selector) : NULL)
        g_hash_table_add(scan->effects->defined, root);
}

static void note_repointing(Scan *scan, Value *pointer)
{
    note_definition(scan, pointer);
    const Symbol *root = pointer ? value_root(pointer) : NULL;
    scan->effects->repoints_dummy |= root && root->is_dummy;
    if (pointer && pointer->kind == VALUE_SYMBOL && symbol_has(root, ATTR_POINTER))
        g_hash_table_add(scan->effects->repointed, pointer->symbol);
}

// `effects` are the callee's, or NULL if they are not known.
static bool needs_variable(const Symbol *callee, const Effects *effects, const Symbol *dummy,
                           const Value *actual)
{
    if (!dummy || symbol_has(dummy, ATTR_VALUE))
        return !dummy;
    if (is_library_procedure(callee) ||
        (dummy->rank > 0 && actual->kind == VALUE_SYMBOL && actual->rank == 0))
        return true;
    return effects ? effects_define(effects, dummy) : dummy->intent != INTENT_IN;
}

// `inner` are the callee's, or NULL if they are not known.
static void inherit_effects(Scan *scan, const Symbol *callee, const Effects *inner)
{
    Effects *effects = scan->effects;
    if (is_library_procedure(callee)) {
        effects->synchronises |=
            !callee->is_function || g_str_has_prefix(callee->bind_name, "cufc_barrier_");
        effects->is_observable |= !callee->is_function || !symbol_is_pure(callee);
        effects->needs_own_thread |= waits_for_threads(callee->bind_name);
        return;
    }
    if (inner && is_internal_procedure(callee))
        effects->reads_position |= inner->reads_position;
    else if (callee->runs != RUNS_AS_KERNEL)
        effects->needs_own_thread |= inner ? inner->reads_position : !callee->definition;
    effects->needs_own_thread |= inner && inner->needs_own_thread;
    effects->synchronises |= !inner || inner->synchronises;
    effects->is_observable |= !inner || inner->is_observable;
    effects->repoints_dummy |= inner && inner->repoints_dummy;
    for (int k = 0; inner && is_internal_procedure(callee) && k < inner->definitions.count; k++)
        note_definition(scan, inner->definitions.items[k]);
}

static void scan_call(Scan *scan, const Value *call)
{
    const Symbol *callee = call->symbol->definition ? call->symbol->definition : call->symbol;
    // The host evaluates the bounds of a device loop, and only they can call its functions.
    bool is_loop_bound = callee->runs == RUNS_ON_HOST && callee->is_function && !callee->is_dummy &&
                         scan->is_device_code;
    if (callee->kind == SYMBOL_STATEMENT_FUNCTION || is_loop_bound)
        return;
    bool is_static = !call->symbol->is_dummy && (!call->base || !call->base->type.polymorphic);
    bool has_body = call->symbol->definition && callee->runs != RUNS_ON_HOST && is_static &&
                    callee->runs != RUNS_AS_KERNEL;
    const Effects *effects = !has_body                       ? NULL
                             : is_internal_procedure(callee) ? body_effects(scan->lowering, callee)
                                                             : call_effects(scan->lowering, callee);
    inherit_effects(scan, callee, effects);
    for (int k = 0; k < call->operands.count; k++) {
        const Symbol *dummy = k < callee->dummies.count ? callee->dummies.items[k] : NULL;
        Value *actual = call->operands.items[k];
        if (actual && needs_variable(callee, effects, dummy, actual))
            note_definition(scan, actual);
    }
}

static void scan_value(Value *value, void *context)
{
    Scan *scan = context;
    if (value->kind == VALUE_CALL && value->symbol)
        scan_call(scan, value);
    if (value->kind == VALUE_SYMBOL) {
        scan->effects->reads_position |= value->symbol->builtin != BUILTIN_NONE;
        scan->effects->needs_own_thread |= value->space == SPACE_SHARED;
    }
    if (value->kind == VALUE_IMPLIED_DO)
        g_hash_table_add(scan->effects->defined, value->symbol);
    if (value->kind != VALUE_INTRINSIC)
        return;
    if (value->intrinsic == INTRINSIC_LOC || value->intrinsic == INTRINSIC_C_LOC ||
        value->intrinsic == INTRINSIC_RANDOM_NUMBER)
        note_definition(scan, value->operands.items[0]);
    for (int k = 0; value->intrinsic == INTRINSIC_MOVE_ALLOC && k < value->operands.count; k++)
        note_repointing(scan, value->operands.items[k]);
    if (value->intrinsic == INTRINSIC_MVBITS)
        note_definition(scan, value_argument(value, "to"));
    if (value->intrinsic == INTRINSIC_C_F_POINTER)
        note_definition(scan, value_argument(value, "fptr"));
}

static void scan_tree(Value *value, void *context)
{
    value_walk(value, scan_value, context);
}

static void scan_statement(Stmt *stmt, void *context)
{
    Scan *scan = context;
    scan->is_device_code = stmt->info && stmt->info->context != CODE_HOST;
    each_own_value(stmt, scan_tree, scan);
    switch (stmt->kind) {
    case STMT_ASSIGNMENT:
        if (stmt->info->call)
            break;
        note_definition(scan, stmt->assignment.target->info);
        g_hash_table_add(scan->effects->assigned, stmt->assignment.target->info);
        break;
    case STMT_POINTER_ASSIGNMENT:
        note_repointing(scan, stmt->assignment.target->info);
        note_definition(scan, stmt->assignment.value->info);
        break;
    case STMT_ALLOCATE:
    case STMT_DEALLOCATE:
        VEC_EACH (option, stmt->allocation.options) {
            if (g_strcmp0(option->keyword, "stat") == 0)
                note_definition(scan, option->value->info);
        }
        VEC_EACH (object, stmt->allocation.objects) {
            const Symbol *root = value_root((*object)->info);
            if (root && (root->is_dummy || value_has((*object)->info, ATTR_POINTER)))
                note_repointing(scan, (*object)->info);
        }
        break;
    case STMT_NULLIFY:
        VEC_EACH (object, stmt->allocation.objects)
            note_repointing(scan, (*object)->info);
        break;
    case STMT_DO:
    case STMT_CONCURRENT:
    case STMT_FORALL:
        VEC_EACH (control, stmt->loop->controls)
            note_definition(scan, control->variable->info);
        break;
    case STMT_IO:
        scan->effects->is_observable = true;
        break;
    case STMT_GOTO:
    case STMT_ARITHMETIC_IF:
        VEC_EACH (label, stmt->jump.labels)
            g_hash_table_add(scan->effects->targets, GINT_TO_POINTER(*label));
        break;
    default:
        break;
    }
    g_hash_table_add(scan->effects->labels, GINT_TO_POINTER(stmt->label));
    g_hash_table_add(scan->effects->labels, GINT_TO_POINTER(stmt->end ? stmt->end->label : 0));
}

Effects *effects_of(Lowering *lowering, StmtList statements)
{
    Effects *effects = arena_alloc_passing(sizeof(Effects));
    *effects = (Effects){.defined = arena_table_passing(),
                         .assigned = arena_table_passing(),
                         .repointed = arena_table_passing(),
                         .labels = arena_table_passing(),
                         .targets = arena_table_passing()};
    VEC_EACH (stmt, statements)
        stmt_walk(*stmt, scan_statement, &(Scan){lowering, effects, false});
    return effects;
}

static bool is_own_storage(const Value *designator)
{
    const Symbol *root = value_root(designator);
    return (designator->space == SPACE_THREAD || root->is_result) && !root->selector &&
           !root->cray_pointer && !symbol_has(root, ATTR_POINTER) &&
           !(root->type.class == TYPE_DERIVED &&
             type_has(root->type, HAS_POINTER_COMPONENT | HAS_ALLOCATABLE_COMPONENT));
}

const Effects *body_effects(Lowering *lowering, const Symbol *procedure)
{
    if (!g_hash_table_contains(lowering->bodies, procedure)) {
        g_hash_table_insert(lowering->bodies, (void *)procedure, NULL);
        Effects *effects = effects_of(lowering, procedure->unit->body);
        VEC_EACH (definition, effects->definitions)
            effects->is_observable |= !is_own_storage(*definition);
        VEC_EACH (dummy, procedure->dummies)
            effects->repoints_dummy |= *dummy && is_freed_on_entry(*dummy);
        if (procedure->unit->end)
            g_hash_table_add(effects->labels, GINT_TO_POINTER(procedure->unit->end->label));
        g_hash_table_insert(lowering->bodies, (void *)procedure, effects);
    }
    return g_hash_table_lookup(lowering->bodies, procedure);
}

const Effects *call_effects(Lowering *lowering, const Symbol *procedure)
{
    Effects *effects = g_hash_table_lookup(lowering->calls, procedure);
    const Effects *body = effects ? NULL : body_effects(lowering, procedure);
    if (!body)
        return effects;
    effects = NEW(Effects);
    *effects = (Effects){.defined = arena_table(),
                         .synchronises = body->synchronises,
                         .repoints_dummy = body->repoints_dummy,
                         .reads_position = body->reads_position,
                         .needs_own_thread = body->needs_own_thread,
                         .is_observable = body->is_observable};
    VEC_EACH (dummy, procedure->dummies) {
        if (effects_define(body, *dummy))
            g_hash_table_add(effects->defined, *dummy);
    }
    g_hash_table_insert(lowering->calls, (void *)procedure, effects);
    return effects;
}

bool effects_define(const Effects *effects, const Symbol *symbol)
{
    return g_hash_table_contains(effects->defined, symbol);
}

bool effects_change(const Effects *effects, const Value *value)
{
    ValueList references = references_of(value);
    VEC_EACH (definition, effects->definitions) {
        VEC_EACH (reference, references)
            if (may_share_storage(*definition, *reference))
                return true;
        if (value && !value_is_designator(value) && calls_may_read(value, *definition))
            return true;
    }
    return false;
}
