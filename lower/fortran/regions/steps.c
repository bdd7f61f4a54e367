// Describes each host procedure as steps (ir/launching.h): which of its statements may observe the
// device, and which start regions or call other procedures of the file.
#include "ir/launching.h"
#include "lexer/fortran/characters.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"
#include "sema/directives/openmp.h"
#include "sema/fortran/host/offload.h"

#include <string.h>

typedef struct {
    Lowering *lowering;
    GHashTable *procedures; // their steps, by Unit
} Describer;

// What the visitors of values get for a step.
typedef struct {
    IrHostStep step;
    Describer *describer;
} Step;

static IrHostStep *new_step(Describer *describer, IrHostStep contents)
{
    Step *made = NEW(Step);
    *made = (Step){contents, describer};
    return &made->step;
}

static IrHostStep *procedure_step(Describer *describer, const Unit *unit)
{
    if (!g_hash_table_contains(describer->procedures, unit))
        g_hash_table_insert(describer->procedures, (void *)unit, NEW(IrHostStep));
    return g_hash_table_lookup(describer->procedures, unit);
}

// NULL if it is chosen at run time.
static const Symbol *known_callee(const Value *call)
{
    const Symbol *callee = call && call->kind == VALUE_CALL && !value_binding(call) && !call->base
                               ? call->symbol
                               : NULL;
    return callee && !callee->is_dummy && !symbol_has(callee, ATTR_POINTER) ? callee : NULL;
}

// NULL unless the call is sure to run that procedure's body on the host.
static const Symbol *called_definition(const Value *call)
{
    const Symbol *definition = known_callee(call) ? known_callee(call)->definition : NULL;
    return definition && definition->unit && definition->runs == RUNS_ON_HOST ? definition : NULL;
}

// ---- Expressions ----

// For what may be assigned. A plain scalar is no part of anything that a directive could copy.
static void note_change(IrHostStep *step, const Value *value)
{
    const Symbol *symbol = value && value->kind == VALUE_SYMBOL ? value->symbol : NULL;
    step->assigns_memory |=
        value && value_is_variable(value) && !value->rank &&
        (!symbol || symbol->selector || symbol->is_equivalenced || symbol->common ||
         symbol->cray_pointer || value_is_target(value) || value->type.class == TYPE_CHARACTER);
}

static void note_call(Value *value, void *context)
{
    IrHostStep *step = context;
    if (value->kind == VALUE_INTRINSIC) {
        const IntrinsicClass class = intrinsic_row(value->intrinsic)->class;
        step->observes |= class == CLASS_SYSTEM || class == CLASS_SUBROUTINE;
    } else if (called_definition(value) && !value->rank && value->type.class != TYPE_DERIVED &&
               !value->symbol->scope->is_library) {
        VEC_EACH (actual, value->operands)
            note_change(step, *actual);
        ir_add_inner_call(
            step, procedure_step(((Step *)step)->describer, called_definition(value)->unit));
    } else if (value->kind == VALUE_CALL) {
        const Symbol *callee = value->symbol;
        step->observes |= !callee || !callee->scope || !callee->scope->is_library ||
                          (!text_equal(callee->name, "cudagetstreamdefault") &&
                           !text_equal(callee->name, "cudaforgetdefaultstream"));
    } else {
        step->observes |= value->kind == VALUE_UNKNOWN || value->kind == VALUE_PROCEDURE;
    }
}

static bool is_whole_structure(const Value *value)
{
    return value->kind == VALUE_SYMBOL && !value->rank && value->type.class == TYPE_DERIVED;
}

// A dummy's own declaration does not say where its actual argument lies. But regions take a scalar
// of intrinsic type by value, and nothing may change such a dummy under another name.
static bool may_be_shared(const Value *reference)
{
    const Symbol *root = value_root(reference);
    if (reference->space != SPACE_HOST || value_is_target(reference) || !root || root->cray_pointer)
        return true;
    if (root->selector)
        return value_is_designator(root->selector) && may_be_shared(root->selector);
    return root->is_dummy && (reference->kind != VALUE_SYMBOL || is_whole_structure(reference));
}

// A scalar component that lies within its structure, or in each of an array of them.
static bool is_member(const Value *value)
{
    return value->kind == VALUE_COMPONENT && value->symbol->shape == SHAPE_SCALAR &&
           !symbol_is_indirect(value->symbol);
}

// Nothing may alias a member unless it is a target, so a region can reach it only by way of it.
static void note_touch(IrHostStep *step, const Value *reference)
{
    if (is_member(reference) && !value_is_target(reference))
        step->reads_members |= may_be_shared(reference);
    else
        step->reads_shared |= may_be_shared(reference);
}

// For a pointer whose association the host reads or changes. A component keeps that in its
// structure, like any member.
static void note_association(Value *pointer, void *context)
{
    IrHostStep *step = context;
    const Value *component = pointer;
    while (component && !is_indirect_component(component))
        component = component->base;
    const Value *structure = component ? component->base : NULL;
    if (structure && value_is_target(structure))
        step->reads_shared = true;
    else if (structure)
        step->reads_members |= may_be_shared(structure) || value_root(structure)->is_dummy;
}

static void note_access(Value *reference, void *context)
{
    IrHostStep *step = context;
    const Symbol *root = value_root(reference);
    step->observes |= reference->rank || reference->space >= SPACE_DEVICE ||
                      (root && symbol_has(root, ATTR_VOLATILE));
    note_touch(step, reference);
}

static void note_evaluation(Value *value, void *step)
{
    value_walk(value, note_call, step);
    each_reference(value, note_access, step);
}

typedef struct {
    IrHostStep *step;
    const Value *named;
} Naming;

static void note_subscript(Value *reference, void *context)
{
    const Naming *naming = context;
    if (reference != naming->named)
        note_access(reference, naming->step);
}

// For what is only located, if it is a variable.
static void note_naming(Value *value, void *step)
{
    value_walk(value, note_call, step);
    each_reference(value, note_subscript, &(Naming){step, value});
}

// Of a directive: its names are not read, but for the scalars among them.
static void note_clause_value(Value *value, void *step)
{
    (value->rank || value->space >= SPACE_DEVICE ? note_naming : note_evaluation)(value, step);
}

static void note_specification(Expr *expr, void *step)
{
    Value *value = expr->info;
    if (value && value->kind == VALUE_CALL)
        note_call(value, step);
    else if (value && !value->rank && value_is_variable(value))
        note_touch(step, value);
}

// ---- Statements ----

// Of data that a region takes as it is; the present table notes the rest.
static bool may_be_managed(const Stmt *region, const Value *data)
{
    const Symbol *root = value_root(data);
    return data->space == SPACE_MANAGED ||
           ((data->space == SPACE_DEVICE || region->kind == STMT_KERNEL_DO) &&
            (!root || root->is_dummy || root->selector || root->cray_pointer ||
             value_is_target(data)));
}

static void describe_region(IrHostStep *step, const Stmt *stmt, const LoweredRegion *region)
{
    step->region = region->function;
    step->waits =
        stmt->kind != STMT_KERNEL_DO && !region->offload && !find_clause(stmt, CLAUSE_ASYNC);
    step->queues = stmt->kind == STMT_ACC && find_clause(stmt, CLAUSE_ASYNC);
    step->assigns_memory |= region->offload != NULL;
    if (stmt->kind == STMT_KERNEL_DO || stmt->kind == STMT_ACC)
        each_own_value(stmt, note_clause_value, step);
    VEC_EACH (control, region->bounds) {
        const Expr *parts[] = {control->first, control->last, control->step};
        for (size_t k = 0; k < G_N_ELEMENTS(parts) && parts[k]; k++)
            note_evaluation(parts[k]->info, step);
    }
    VEC_EACH (argument, region->arguments) {
        Value *value = argument->value;
        if (!value->syntax && region->offload)
            continue;
        (argument->passing == PASS_VALUE ? note_evaluation : note_naming)(value, step);
        if (argument->passing == PASS_VALUE)
            note_change(step, value);
        if (argument->passing != PASS_ADDRESS)
            continue;
        step->reads_shared |= region->offload && value->space < SPACE_DEVICE;
        step->takes_structures |= value->type.class == TYPE_DERIVED || !value->rank ||
                                  is_member(value) ||
                                  (value_root(value) && value_root(value)->selector &&
                                   value_root(value)->selector->rank &&
                                   !value_is_contiguous(value_root(value)->selector));
        step->writes_shared |= !region->offload && may_be_managed(stmt, value);
    }
}

static bool is_packed_for(const Value *actual, const Symbol *dummy)
{
    return actual->rank && !value_is_contiguous(actual) &&
           (!dummy || dummy->shape < SHAPE_ASSUMED || symbol_has(dummy, ATTR_CONTIGUOUS));
}

// A structure that the callee gets by reference, and so notes its own uses of.
static bool is_passed_on(const Value *actual, const Symbol *dummy)
{
    return is_whole_structure(actual) && dummy && !symbol_has(dummy, ATTR_VALUE);
}

// The kernel may reach any memory, and the host reads only the values that it is given.
static void describe_launch(IrHostStep *step, const Stmt *stmt)
{
    const Chevrons *chevrons = stmt->call.chevrons;
    const Value *call = stmt->info->call;
    const Expr *parts[] = {chevrons->grid, chevrons->block, chevrons->bytes, chevrons->stream};
    step->launches_kernel = step->writes_shared = step->takes_structures = true;
    const Symbol *kernel = known_callee(call);
    step->observes |= !kernel || kernel->runs != RUNS_AS_KERNEL || kernel_is_foreign(kernel);
    if (step->observes)
        return;
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
        if (parts[k] && parts[k]->info)
            note_evaluation(parts[k]->info, step);
    for (int k = 0; k < call->operands.count; k++) {
        Value *actual = call->operands.items[k];
        const Symbol *dummy = k < kernel->dummies.count ? kernel->dummies.items[k] : NULL;
        if (!actual)
            continue;
        const bool is_located =
            dummy && !symbol_has(dummy, ATTR_VALUE) && value_is_variable(actual);
        (is_located ? note_naming : note_evaluation)(actual, step);
        step->observes |= is_packed_for(actual, dummy);
    }
}

// The host may copy a section for the call, and the callee may read a scalar without noting it.
static void describe_call(Describer *describer, IrHostStep *step, const Stmt *stmt)
{
    const Value *call = stmt->info->call;
    const Symbol *definition = called_definition(call);
    if (stmt->call.chevrons) {
        describe_launch(step, stmt);
        return;
    }
    if (!definition) {
        step->observes = true;
        return;
    }
    step->callee = procedure_step(describer, definition->unit);
    VEC_EACH (each, call->operands) {
        Value *actual = *each;
        if (!actual)
            continue;
        note_naming(actual, step);
        note_change(step, actual);
        step->observes |= actual->rank && !value_is_designator(actual);
        const int position = (int)(each - call->operands.items);
        const Symbol *dummy =
            position < definition->dummies.count ? definition->dummies.items[position] : NULL;
        // An elemental call is a statement on whole arrays, although its callee sees scalars.
        step->observes |= actual->rank && dummy && dummy->shape == SHAPE_SCALAR;
        step->takes_structures |= actual->rank && !value_is_contiguous(actual);
        if (dummy && symbol_has(dummy, ATTR_POINTER))
            note_association(actual, step);
        if (!value_is_variable(actual) || actual->space >= SPACE_DEVICE)
            continue;
        step->assigns_memory |= is_packed_for(actual, dummy);
        if (is_packed_for(actual, dummy))
            step->reads_shared |= may_be_shared(actual) || value_root(actual)->is_dummy;
        else if (!actual->rank && !is_passed_on(actual, dummy))
            note_touch(step, actual);
    }
}

// What is done to a scope's variables on the way in and out.
static void note_locals(IrHostStep *step, const Scope *scope)
{
    VEC_EACH (each, scope->symbols) {
        const Symbol *symbol = *each;
        const bool is_renewed = symbol->intent == INTENT_OUT && symbol->type.class == TYPE_DERIVED;
        step->observes |=
            type_has(symbol->type, HAS_FINALIZER) && (!symbol->is_dummy || is_renewed);
        step->observes |= is_renewed && symbol->type.polymorphic; // its extension may have one
        step->reads_shared |= is_renewed;
        step->assigns_memory |= is_renewed;
    }
}

static void describe_own(Describer *describer, IrHostStep *step, const Stmt *stmt)
{
    const bool jumps = stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF ||
                       stmt->kind == STMT_ENTRY || stmt->kind == STMT_UNPARSED ||
                       stmt_alternate_labels(stmt).count;
    if (jumps) {
        step->observes = true;
        step->leaves = IR_LEAVES_PROCEDURE;
        return;
    }
    switch (stmt->kind) {
    case STMT_ASSIGNMENT:
        step->observes |=
            !stmt->info->is_statement_function &&
            stmt->assignment.target->info->type.class == TYPE_DERIVED &&
            (stmt->info->call || !type_is_named(stmt->assignment.target->info->type, "dim3"));
        note_change(step, stmt->assignment.target->info);
        each_own_value(stmt, note_evaluation, step);
        break;
    case STMT_POINTER_ASSIGNMENT:
        each_own_value(stmt, note_association, step);
        each_own_value(stmt, note_naming, step);
        break;
    case STMT_ASSOCIATE:
        each_own_value(stmt, note_naming, step);
        break;
    case STMT_CALL:
        describe_call(describer, step, stmt);
        break;
    case STMT_EXIT:
    case STMT_CYCLE:
        for (const Stmt *outer = stmt; outer && outer != stmt->jump.construct;
             outer = outer->parent)
            step->leaves += outer->kind != STMT_ELSE && outer->kind != STMT_CASE;
        break;
    case STMT_RETURN:
        step->leaves = IR_LEAVES_PROCEDURE;
        step->observes |= stmt->action.items.count > 0;
        break;
    case STMT_DO:
        step->repeats = true;
        step->stands_apart |= !stmt->end;
        each_own_value(stmt, note_evaluation, step);
        break;
    case STMT_IF:
    case STMT_ELSE:
    case STMT_SELECT_CASE:
        step->chooses = true;
        each_own_value(stmt, note_evaluation, step);
        break;
    case STMT_ACC: // the runtime catches up before it copies or waits
        step->observes |=
            (acc_roles(stmt) & ~(ACC_MOVING_OR_WAITING | ACC_DECLARE | ACC_ROUTINE)) != 0;
        step->queues = acc_roles(stmt) & ACC_WAIT || find_clause(stmt, CLAUSE_ASYNC);
        each_own_value(stmt, note_clause_value, step);
        break;
    case STMT_BLOCK:
        note_locals(step, stmt->info->inner);
        break;
    case STMT_CASE:
    case STMT_CONTINUE:
    case STMT_FORMAT:
        break;
    default:
        step->observes |= stmt_is_executable(stmt);
        if (!step->observes)
            stmt_walk_exprs((Stmt *)stmt, note_specification, step);
    }
}

// The host's threads may wait for one another at such a directive.
static bool follows_openmp(const Describer *describer, const Stmt *stmt)
{
    const Program *program = describer->lowering->program;
    const Source *source = program->tree->source;
    if (!stmt || !program->has_openmp || !stmt->source->index)
        return false;
    const SourceStatement *previous = source->statements.items[stmt->source->index - 1];
    const char *directive = skip_words(previous->text, "!$omp"); // a statement, under -mp=gpu
    if (directive && !skip_words(directive, " target") && !skip_words(directive, " end target"))
        return true;
    for (int line = previous->last_line + 1; line < stmt->source->first_line; line++)
        if (strcasestr(source->lines.items[line].text, "$omp"))
            return true;
    return false;
}

static int last_line_of(const Stmt *stmt)
{
    while (!stmt->end && stmt->body.count)
        stmt = VEC_LAST(stmt->body);
    return stmt_location(stmt->end ? stmt->end : stmt).line;
}

static void add_body(Describer *describer, IrHostStep *construct, StmtList statements)
{
    IrHostSteps body = {0};
    VEC_EACH (each, statements) {
        const Stmt *stmt = *each;
        const LoweredRegion *region = lowered_region(describer->lowering, stmt);
        const bool has_openmp =
            follows_openmp(describer, stmt) ||
            (region ? is_met_by_team(stmt) : follows_openmp(describer, stmt->end));
        IrHostStep *step = new_step(
            describer,
            (IrHostStep){stmt, stmt_location(stmt), last_line_of(stmt), .observes = has_openmp,
                         .stands_apart = has_openmp || stmt->label || !stmt_is_executable(stmt) ||
                                         (stmt->end && stmt->end->label)});
        VEC_PUSH(body, step);
        if (region) {
            describe_region(step, stmt, region);
            continue;
        }
        describe_own(describer, step, stmt);
        if (!stmt_is_executable(stmt) || stmt->kind == STMT_WHERE || stmt->kind == STMT_FORALL ||
            stmt->kind == STMT_CONCURRENT)
            continue;
        add_body(describer, step, stmt->body);
        VEC_EACH (branch, stmt->branches) {
            step->observes |= follows_openmp(describer, *branch);
            describe_own(describer, step, *branch);
            add_body(describer, step, (*branch)->body);
        }
    }
    if (body.count)
        VEC_PUSH(construct->bodies, body);
}

static void add_units(Describer *describer, UnitList units)
{
    VEC_EACH (each, units) {
        const Unit *unit = *each;
        const Scope *scope = unit->info->scope;
        IrHostStep *procedure = procedure_step(describer, unit);
        add_units(describer, unit->contained);
        if (scope->is_device_code)
            continue;
        procedure->observes =
            follows_openmp(describer, unit->contains ? unit->contains : unit->end);
        note_locals(procedure, scope);
        add_body(describer, procedure, unit->body);
        VEC_PUSH(ir_launching(&describer->lowering->unit)->procedures, procedure);
    }
}

static void mark_unseen(void *unit, void *step, void *context)
{
    (void)unit, (void)context;
    ((IrHostStep *)step)->observes |= !((IrHostStep *)step)->bodies.count;
}

void describe_host_steps(Lowering *lowering, UnitList units)
{
    Describer describer = {lowering, arena_table()};
    if (!g_hash_table_size(lowering->regions) && !lowering->program->launches_kernels)
        return;
    add_units(&describer, units);
    g_hash_table_foreach(describer.procedures, mark_unseen, NULL);
}
