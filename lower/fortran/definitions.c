// Lists the designators that stand where a statement may define them. Lowering needs them before
// there is any IR, to choose a region's inputs and a local's storage.
#include "lower/fortran/usage.h"

#include "parser/fortran/walk.h"

typedef struct {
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
    if (pointer && pointer->kind == VALUE_SYMBOL && symbol_has(pointer->symbol, ATTR_POINTER))
        g_hash_table_add(scan->effects->repointed, pointer->symbol);
}

static void scan_call(Scan *scan, const Value *call)
{
    Lowering *lowering = scan->effects->lowering;
    const Symbol *callee = call->symbol->definition ? call->symbol->definition : call->symbol;
    // The host evaluates the bounds of a device loop, and only they can call its functions.
    bool is_loop_bound = callee->runs == RUNS_ON_HOST && callee->is_function && !callee->is_dummy &&
                         scan->is_device_code;
    if (callee->kind == SYMBOL_STATEMENT_FUNCTION || is_loop_bound)
        return;
    const bool is_static =
        !call->symbol->is_dummy && (!call->base || !call->base->type.polymorphic);
    const Effects *inner =
        is_static && is_internal_procedure(callee) ? body_effects(lowering, callee) : NULL;
    for (int k = 0; inner && k < inner->definitions.count; k++)
        note_definition(scan, inner->definitions.items[k]);
    for (int k = 0; k < call->operands.count; k++) {
        const Symbol *dummy = k < callee->dummies.count ? callee->dummies.items[k] : NULL;
        Value *actual = call->operands.items[k];
        if (!actual || (dummy && symbol_has(dummy, ATTR_VALUE)))
            continue;
        if (!dummy || is_library_procedure(callee) ||
            (dummy->rank > 0 && actual->kind == VALUE_SYMBOL && actual->rank == 0) ||
            (is_static && callee->runs != RUNS_AS_KERNEL ? may_define(lowering, callee, dummy)
                                                         : dummy->intent != INTENT_IN))
            note_definition(scan, actual);
    }
}

static void scan_value(Value *value, void *context)
{
    Scan *scan = context;
    if (value->kind == VALUE_CALL && value->symbol)
        scan_call(scan, value);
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
    *effects = (Effects){.lowering = lowering,
                         .defined = arena_table_passing(),
                         .assigned = arena_table_passing(),
                         .repointed = arena_table_passing(),
                         .labels = arena_table_passing(),
                         .targets = arena_table_passing()};
    VEC_EACH (stmt, statements)
        stmt_walk(*stmt, scan_statement, &(Scan){effects, false});
    return effects;
}

const Effects *body_effects(Lowering *lowering, const Symbol *procedure)
{
    if (!g_hash_table_contains(lowering->bodies, procedure)) {
        g_hash_table_insert(lowering->bodies, (void *)procedure, NULL);
        Effects *effects = effects_of(lowering, procedure->unit->body);
        if (procedure->unit->end)
            g_hash_table_add(effects->labels, GINT_TO_POINTER(procedure->unit->end->label));
        g_hash_table_insert(lowering->bodies, (void *)procedure, effects);
    }
    return g_hash_table_lookup(lowering->bodies, procedure);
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
        if (value && !value_is_designator(value) &&
            calls_may_read(effects->lowering, value, *definition))
            return true;
    }
    return false;
}

bool reads_storage_of(const Routine *r, const Value *value, const Value *designator)
{
    return effects_change(&(Effects){r->lowering, .definitions = {(Value **)&designator, 1, 1}},
                          value) ||
           (value_is_designator(value) && calls_may_read(r->lowering, value, designator));
}
