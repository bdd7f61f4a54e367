// Finds the device code of a file.
#include "lower/fortran/procedures.h"
#include "lower/fortran/regions/regions.h"
#include "parser/fortran/walk.h"
#include "sema/fortran/host/offload.h"

static void add_function(Lowering *lowering, IrFunction *function)
{
    if (function)
        VEC_PUSH(lowering->unit.functions, function);
}

static void visit_host_statement(Stmt *stmt, void *context)
{
    if (is_region(stmt))
        lower_region(context, stmt, NULL);
    else
        stmt_each_child(stmt, visit_host_statement, context);
}

static void visit_unit(Lowering *lowering, const Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    ExecutionSpace runs = procedure ? procedure->runs : RUNS_ON_HOST;
    if (runs == RUNS_AS_KERNEL) {
        add_function(lowering, lower_kernel(lowering, procedure));
    } else if (runs != RUNS_ON_HOST && procedure_link_name(procedure) &&
               !unit->is_optional_routine) {
        add_function(lowering, lower_linkable_procedure(lowering, procedure));
    } else if (runs == RUNS_ON_HOST) {
        VEC_EACH (stmt, unit->body)
            visit_host_statement(*stmt, lowering);
    }
    VEC_EACH (contained, unit->contained)
        visit_unit(lowering, *contained);
}

static Lowering *new_lowering(const Program *program, bool checks_bounds)
{
    Lowering *lowering = NEW(Lowering);
    *lowering = (Lowering){.program = program,
                           .checks_bounds = checks_bounds,
                           .unit.source_name = program->tree->source->path,
                           .structs = arena_table(),
                           .strings = arena_table(),
                           .tables = arena_table(),
                           .module_data = arena_table(),
                           .instances = arena_table(),
                           .bodies = arena_table(),
                           .plans = arena_table(),
                           .regions = arena_table(),
                           .host_variables = arena_table(),
                           .complaints = arena_table()};
    return lowering;
}

Lowering *lower_fortran(const Program *program, bool checks_bounds)
{
    Lowering *lowering = new_lowering(program, checks_bounds),
             *drafts = new_lowering(program, false);
    lowering->drafts = drafts->drafts = drafts;
    VEC_EACH (unit, program->tree->units)
        visit_unit(lowering, *unit);
    for (int k = 0; k < program->offloads.count && !error_count(); k++)
        lower_region(lowering, program->offloads.items[k]->stmt, program->offloads.items[k]);
    // Several interface bodies may describe one kernel.
    GHashTable *launchers = arena_table();
    VEC_EACH (kernel, lowering->program->c_kernels) {
        if (kernel_is_foreign(*kernel) &&
            g_hash_table_add(launchers, (void *)intern(kernel_launcher_name(lowering, *kernel))))
            add_function(lowering, lower_kernel(lowering, *kernel));
    }
    if (!error_count()) {
        outline_host_code(lowering, program->tree->units);
        describe_host_steps(lowering, program->tree->units);
    }
    return lowering;
}

IrUnit *lowered_unit(Lowering *lowering)
{
    return &lowering->unit;
}

const LoweredRegion *lowered_region(const Lowering *lowering, const void *subject)
{
    return g_hash_table_lookup(lowering->regions, subject);
}
