// Analyses the program units of a file in order, and then the imported device procedures that
// they call.
#include "sema/fortran/sema.h"

#include "parser/fortran/walk.h"
#include "sema/directives/openacc.h"
#include "sema/directives/openmp.h"
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/host/host.h"
#include "sema/fortran/host/offload.h"

// ---- Whether CUDA is involved ----

static bool is_cuda_data(const Symbol *symbol)
{
    return (symbol->space != SPACE_HOST && !symbol->implicitly_managed) ||
           type_has(symbol->type,
                    HAS_DEVICE_COMPONENT | HAS_MANAGED_COMPONENT | HAS_PINNED_COMPONENT);
}

static bool is_cuda_symbol(const Symbol *symbol)
{
    VEC_EACH (dummy, symbol->dummies)
        if (*dummy && is_cuda_data(*dummy))
            return true;
    return is_cuda_data(symbol) ||
           (symbol->kind == SYMBOL_PROCEDURE && symbol->runs != RUNS_ON_HOST);
}

static void look_in_value(Value *value, void *found)
{
    *(bool *)found |= value->chosen_by_space || (value->symbol && is_cuda_symbol(value->symbol));
}

static void look_in_expr(Expr *expr, void *found)
{
    if (expr->info)
        look_in_value(expr->info, found);
}

static bool declares_cuda(const Scope *scope)
{
    VEC_EACH (symbol, scope->symbols)
        if (is_cuda_symbol(*symbol))
            return true;
    return false;
}

static void look_in_statement(Stmt *stmt, void *found)
{
    if (stmt->info && stmt->info->call)
        look_in_value(stmt->info->call, found);
    if (stmt->kind == STMT_BLOCK && stmt->info)
        *(bool *)found |= declares_cuda(stmt->info->inner);
}

static bool mentions_cuda(const Unit *unit)
{
    bool found = declares_cuda(unit->info->scope);
    VEC_EACH (stmt, unit->body) {
        if (found)
            break;
        stmt_walk(*stmt, look_in_statement, &found);
        stmt_walk_exprs(*stmt, look_in_expr, &found);
    }
    return found;
}

// ---- Units ----

static void analyse_unit(Unit *unit, Scope *parent);

static void analyse_interface_bodies(Stmt *stmt, void *context)
{
    (void)context;
    if (stmt->kind == STMT_INTERFACE && stmt->info)
        VEC_EACH (body, stmt->interface.bodies)
            analyse_unit(*body, stmt->info->scope);
}

static void analyse_unit(Unit *unit, Scope *parent)
{
    if (unit->info)
        complete(unit->info->symbol);
    Scope *scope = unit_scope(unit, parent);
    if (scope->names->is_analysed)
        return;
    scope->names->is_analysed = true;
    // Whether such a routine has to run on the device is known only where it is called.
    const bool may_fail = unit->is_optional_routine ||
                          (scope->is_imported && scope->names->analysis->options->stdpar);
    Diversion diversion;
    if (may_fail)
        diagnostics_divert(&diversion);
    analyse_body(scope, &unit->body);
    if (scope->procedure && scope->procedure->runs == RUNS_ON_BOTH)
        check_host_directives(unit);
    if (may_fail)
        unit->info->fault = diagnostics_restore(&diversion);
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, analyse_interface_bodies, NULL);
    VEC_EACH (contained, unit->contained)
        analyse_unit(*contained, scope);
    if (!scope->is_imported) {
        Program *program = scope->names->analysis->program;
        program->has_device_code |= scope->is_device_code && !unit->interface;
        if (!program->uses_cuda)
            program->uses_cuda = mentions_cuda(unit);
        Scope *module = scope_module(scope);
        if (module && !module->is_imported && !module->has_cuda)
            module->has_cuda = declares_cuda(scope);
    }
}

Program *sema_analyse(SyntaxTree *tree, const SemaOptions *options)
{
    Analysis *analysis = NEW(Analysis);
    SemaOptions *kept = NEW(SemaOptions); // later passes may still complete imported symbols
    *kept = *options;
    *analysis = (Analysis){.options = kept,
                           .program = NEW(Program),
                           .modules = arena_table(),
                           .namesakes = arena_table()};
    *analysis->program = (Program){.tree = tree,
                                   .uses_cuda = tree->has_cuda_syntax,
                                   .has_openmp = options->openmp,
                                   .true_value = options->unix_logicals ? 1 : -1};
    if (options->openacc)
        find_implied_routines(tree, options->stdpar);
    analysis->file = scope_new_file(analysis, options);
    VEC_EACH (unit, tree->units) {
        if ((*unit)->kind == UNIT_MODULE || (*unit)->kind == UNIT_SUBMODULE)
            table_put(&analysis->module_units, module_key(*unit), *unit);
        else if ((*unit)->kind == UNIT_SUBROUTINE || (*unit)->kind == UNIT_FUNCTION)
            declare_procedure(analysis->file, *unit);
    }
    VEC_EACH (unit, tree->units) {
        analysis->used.count = 0;
        analyse_unit(*unit, analysis->file);
        if ((*unit)->info->scope->kind == SCOPE_MODULE)
            summarise_module((*unit)->info->scope);
    }
    if (options->openmp && !error_count())
        analyse_openmp(analysis->program);
    if (analysis->program->uses_cuda && !error_count())
        choose_offloads(analysis->file);
    for (int i = 0; i < analysis->reached.count; i++)
        analyse_unit(analysis->reached.items[i]->unit, analysis->reached.items[i]->scope);
    if (error_count())
        return analysis->program;
    review_extensions(analysis->program);
    VEC_EACH (unit, tree->units)
        check_host_code(*unit);
    VEC_EACH (unit, tree->units)
        if (analysis->program->uses_cuda)
            find_openmp_copies(*unit);
    return analysis->program;
}
