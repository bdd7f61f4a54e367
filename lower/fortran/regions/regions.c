// Lowers a region's statements as those of any device code, and notes what its directive adds.
#include "lower/fortran/regions/regions.h"

#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"
#include "sema/fortran/host/offload.h"

bool is_region(const Stmt *stmt)
{
    return stmt->kind == STMT_KERNEL_DO || acc_roles(stmt) & ACC_COMPUTE ||
           (stmt->kind == STMT_CONCURRENT && stmt->info->is_offloaded);
}

static bool gives_extent(const Expr *size)
{
    if (!size || size->kind != EXPR_LIST)
        return size && size->kind != EXPR_STAR;
    VEC_EACH (item, size->array.items)
        if (gives_extent(*item))
            return true;
    return false;
}

static IrRegion describe_region(const Stmt *stmt, const Offload *offload)
{
    const unsigned roles = acc_roles(stmt);
    const Unit *unit = stmt->info->scope->unit;
    IrRegion region = {.kind = offload                         ? IR_REGION_KERNELS
                               : roles & ACC_COMPUTE           ? construct_region_kind(&stmt->acc)
                               : stmt->kind == STMT_CONCURRENT ? IR_REGION_CONCURRENT
                                                               : IR_REGION_LOOP,
                       .procedure = unit->name ? unit->name : "main",
                       .is_openmp = is_openmp(stmt),
                       .is_implicit = offload,
                       .is_alternative = offload && offload->is_copy,
                       .needs_device = offload && offload->device_calls.count};
    const Clause *length = find_clause(stmt, CLAUSE_VECTOR_LENGTH);
    if (length && length->arguments.count)
        value_integer(length->arguments.items[0].value->info, &region.vector_length);
    if (stmt->kind != STMT_KERNEL_DO)
        return region;
    const Expr *grid = stmt->kernel_do->chevrons.grid, *block = stmt->kernel_do->chevrons.block;
    const Stmt *loop = stmt->body.items[0];
    region.most_levels = MAX(stmt->info->depth, loop->loop->controls.count);
    region.gives_grid = gives_extent(grid);
    region.gives_block = gives_extent(block);
    region.gives_axes = grid && (grid->kind == EXPR_LIST || block->kind == EXPR_LIST);
    return region;
}

// ---- Reallocation ----

// An operand that has the shape of an elemental expression, and that the host can measure.
static Value *shape_model(Routine *r, Value *value)
{
    if (value->rank > 0 && value_is_designator(value) && value->syntax)
        return !value_has_vector_subscript(value) && has_invariant_subscripts(r, value) ? value
                                                                                        : NULL;
    for (int k = 0; is_elementwise(value) && k < value->operands.count; k++) {
        Value *model = value->operands.items[k] ? shape_model(r, value->operands.items[k]) : NULL;
        if (model)
            return model;
    }
    return NULL;
}

static void note_root(Value *value, void *roots)
{
    if (value->kind == VALUE_SYMBOL)
        g_hash_table_add(roots, value->symbol);
}

static void note_roots(Value *value, void *roots)
{
    value_walk(value, note_root, roots);
}

// The host reallocates beforehand for an assignment that is sure to run, and is the first to name
// its left side. Any other stops the program if it would have to.
static void find_reallocations(Routine *r, LoweredRegion *region, StmtList body)
{
    GHashTable *named = arena_table_passing();
    VEC_EACH (each, body) {
        const Stmt *stmt = *each;
        if (g_hash_table_size(r->effects->targets))
            return;
        if (stmt->kind == STMT_ASSIGNMENT && !stmt->info->call) {
            Value *target = stmt->assignment.target->info, *value = stmt->assignment.value->info;
            note_roots(value, named);
            Value *model = value_has(target, ATTR_ALLOCATABLE) && target->kind == VALUE_SYMBOL &&
                                   !g_hash_table_contains(named, target->symbol) &&
                                   target->rank == value->rank
                               ? shape_model(r, value)
                               : NULL;
            if (model)
                VEC_PUSH(
                    region->reallocations,
                    (Reallocation){target, model, model == value && value_is_whole_array(value)});
        }
        each_nested_value(stmt, note_roots, named);
    }
}

// ---- The region ----

static void lower_contents(Routine *r, void *subject)
{
    const Stmt *stmt = subject;
    Privates privates = {0};
    if (r->captures->region->offload) {
        lower_offload(r, r->captures->region->offload);
        return;
    }
    if (stmt->kind == STMT_CONCURRENT) {
        lower_statement(r, subject);
        return;
    }
    if (is_openmp(stmt)) {
        lower_openmp_construct(r, stmt);
        return;
    }
    if (acc_roles(stmt) & ACC_PARALLEL) {
        const DirectiveConstruct construct = construct_of(r, stmt);
        r->function->region->gang_count = construct_count(&construct, CLAUSE_NUM_GANGS);
    }
    if (stmt->kind == STMT_ACC && !(stmt->acc.roles & ACC_LOOP))
        begin_privates(r, stmt, &privates);
    if (stmt->kind == STMT_ACC)
        add_reductions(r, stmt, &r->function->region->reductions);
    lower_statements(r, stmt->body);
}

static void copy_entry(void *key, void *value, void *table)
{
    g_hash_table_insert(table, key, value);
}

// Returns the first fault, or NULL. A failure leaves no half-made procedure behind.
static const char *lower_if_possible(Routine *r, const Stmt *stmt)
{
    Lowering *lowering = r->lowering;
    GHashTable *instances = lowering->instances, *complaints = lowering->complaints;
    g_hash_table_foreach(instances, copy_entry, lowering->instances = arena_table());
    lowering->complaints = arena_table_passing();
    Diversion diversion;
    diagnostics_divert(&diversion);
    attempt(r, lower_contents, (void *)stmt);
    const char *fault = diagnostics_restore(&diversion);
    lowering->complaints = complaints;
    lowering->instances = fault ? instances : lowering->instances;
    return fault;
}

void lower_region(Lowering *lowering, const Stmt *stmt, const Offload *offload)
{
    IrFunction *function = NEW(IrFunction);
    LoweredRegion *region = NEW(LoweredRegion);
    *function = (IrFunction){IR_REGION, .at = stmt_location(stmt),
                             .launcher = region_launcher_name(lowering),
                             .result = ir_scalar_type(IR_VOID, 0), .region = NEW(IrRegion)};
    *function->region = describe_region(stmt, offload);
    function->name = text_format("%s_%d_plan", function->region->procedure, function->at.line);
    region->function = function;
    region->offload = offload;
    const Value *expression = offload ? offload->value : NULL;
    IrStmtList statements = {0};
    Routine *r = routine_new(lowering, function, &function->body);
    const bool is_optional = stmt->kind == STMT_CONCURRENT || offload;
    r->effects =
        effects_of(lowering, is_optional ? (StmtList){(Stmt **)&stmt, !expression, 0} : stmt->body);
    r->out = &statements;
    captures_begin(r, stmt, region);
    const char *fault = is_optional ? lower_if_possible(r, stmt) : NULL;
    if (!is_optional)
        attempt(r, lower_contents, (void *)stmt);
    if (fault && function->region->needs_device) {
        error_at(function->at,
                 "'%s' is a device procedure, but the device cannot run this statement: %s",
                 offload->device_calls.items[0]->symbol->name, fault);
    } else if (fault) {
        if (!offload || !offload->is_copy)
            (offload ? info_at : warning_at)(function->at, "the %s stays on the host: %s",
                                             offload ? "statement" : "loop", fault);
        function->region->stays_on_host = true;
    } else {
        captures_finish(r);
        ir_append_all(&function->body, statements);
        VEC_PUSH(lowering->unit.functions, function);
    }
    if (stmt->kind == STMT_ACC)
        find_reallocations(r, region, stmt->body);
    transient_release(lowering);
    g_hash_table_insert(lowering->regions, expression ? (void *)expression : (void *)stmt, region);
}
