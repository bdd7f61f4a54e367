// Finds the statements of each OpenMP construct, and the variables that it may copy.
#include "sema/directives/openmp.h"

#include "parser/fortran/walk.h"
#include "sema/directives/clauses.h"
#include "sema/fortran/host/host.h"

typedef struct {
    const Program *program;
    OmpConstructList constructs;
    int next; // the first of them that is still ahead
} Search;

static bool holds_cuda_memory(const Symbol *variable)
{
    if (variable->kind != SYMBOL_VARIABLE || symbol_has(variable, ATTR_POINTER) ||
        variable->shape == SHAPE_ASSUMED_SIZE || variable->rank < 0)
        return false;
    return may_own_cuda_components(variable->type) || storage_of(variable) == STORAGE_LOCAL ||
           (symbol_has(variable, ATTR_ALLOCATABLE) && variable->space != SPACE_HOST);
}

static void add_variable(OmpRegion *region, const char *name, bool is_copied_out)
{
    Symbol *symbol = scope_find(region->statements.items[0]->info->scope, name);
    if (!symbol || !holds_cuda_memory(symbol))
        return;
    VEC_EACH (known, region->variables)
        if (known->name == name) {
            known->is_copied_out |= is_copied_out;
            return;
        }
    VEC_PUSH(region->variables, (OmpVariable){name, symbol, is_copied_out});
}

static void add_mentioned(Expr *expr, void *region)
{
    if (expr->kind == EXPR_NAME)
        add_variable(region, expr->name, false);
}

// A private shadow has an address of its own, and so its own data on the device, but nothing
// copies that data. Other variables must be allocatable in host code, or lie in host memory.
static void check_item(Scope *scope, const OmpItem *item)
{
    const Symbol *variable = scope_find(scope, item->name);
    if (!variable || variable->kind != SYMBOL_VARIABLE || symbol_has(variable, ATTR_POINTER))
        return;
    Storage storage = storage_of(variable);
    bool is_allocatable = storage == STORAGE_LOCAL || symbol_has(variable, ATTR_ALLOCATABLE);
    bool is_supported = storage == STORAGE_DEVICE_STATIC ? item->clause == OMP_PRIVATE
                        : space_is_device(variable->space)
                            ? is_allocatable && item->clause != OMP_REDUCTION
                            : storage != STORAGE_MANAGED_STATIC;
    if (!is_supported)
        error_at(item->at, "the %s variable '%s' is not supported in this clause; %s",
                 space_spelling(variable->space), item->name,
                 item->clause == OMP_REDUCTION ? "use a host variable" : "make it allocatable");
    else if (item->clause == OMP_PRIVATE || item->clause == OMP_COPY_OUT)
        check_layout_is_known(variable->type, item->at);
}

// The host compiler evaluates the clause, and nothing fetches device data for it.
static void check_value(Scope *scope, const OmpItem *item)
{
    const Symbol *variable = scope_find(scope, item->name);
    if (variable && variable->kind == SYMBOL_VARIABLE && space_is_device(variable->space))
        error_at(item->at, "the host evaluates this clause, so copy the %s variable '%s' first",
                 space_spelling(variable->space), item->name);
}

static void find_device_work(Stmt *stmt, void *found)
{
    *(bool *)found |=
        stmt->kind == STMT_CALL || stmt->kind == STMT_KERNEL_DO || stmt->kind == STMT_ACC;
}

static void find_variables(OmpRegion *region)
{
    bool copies_unnamed = region->construct->leaves & OMP_TASK, may_use_device = false;
    VEC_EACH (item, region->construct->items) {
        copies_unnamed |= item->clause == OMP_DEFAULT && g_str_has_suffix(item->name, "private");
        if (item->clause == OMP_VALUE)
            check_value(region->statements.items[0]->info->scope, item);
        if (item->clause >= OMP_DEFAULT)
            continue;
        check_item(region->statements.items[0]->info->scope, item);
        add_variable(region, item->name, item->clause == OMP_COPY_OUT);
    }
    VEC_EACH (stmt, region->statements) {
        stmt_walk(*stmt, find_device_work, &may_use_device);
        if (copies_unnamed)
            stmt_walk_exprs(*stmt, add_mentioned, region);
    }
    // Under -gpu=managed, mere host loops are better off with their copies on the heap.
    bool is_plain = !may_use_device;
    VEC_EACH (variable, region->variables)
        is_plain &= variable->symbol->implicitly_managed &&
                    !may_own_cuda_components(variable->symbol->type);
    if (is_plain)
        region->variables.count = 0;
}

// The statement, or the one round it, that hands work to the device; NULL if there is none.
static const Stmt *region_round(const Stmt *stmt)
{
    while (stmt && stmt->kind != STMT_KERNEL_DO && !(acc_roles(stmt) & ACC_COMPUTE))
        stmt = stmt->parent;
    return stmt;
}

static void search_statements(Search *search, StmtList list)
{
    for (int i = 0; i < list.count; i++) {
        const Stmt *stmt = list.items[i];
        while (search->next < search->constructs.count &&
               search->constructs.items[search->next]->last_line < stmt->source->first_line) {
            OmpRegion *region = NEW(OmpRegion);
            const OmpConstruct *construct = region->construct =
                search->constructs.items[search->next++];
            bool is_loop = construct->leaves & OMP_LOOP;
            const Stmt *device_region = is_loop && stmt->info ? region_round(stmt) : NULL;
            if (device_region && !(is_openmp(device_region) &&
                                   device_region->source->first_line <= construct->first_line)) {
                region->is_superseded = true;
                VEC_PUSH(region->statements, (Stmt *)device_region);
                VEC_PUSH(scope_unit(stmt->info->scope)->openmp, region);
            }
            if (device_region || !stmt->info || stmt->info->context != CODE_HOST ||
                (is_loop && stmt->kind != STMT_DO))
                continue;
            for (int k = i;
                 k < list.count &&
                 (is_loop ? k == i : list.items[k]->source->first_line < construct->end_first_line);
                 k++)
                VEC_PUSH(region->statements, list.items[k]);
            if (region->statements.count > 0 && search->program->uses_cuda)
                find_variables(region);
            if (region->statements.count > 0)
                VEC_PUSH(scope_unit(stmt->info->scope)->openmp, region);
        }
        search_statements(search, stmt->body);
        search_statements(search, stmt->branches);
    }
}

static void search_units(Search *search, UnitList units)
{
    VEC_EACH (unit, units) {
        search_statements(search, (*unit)->body);
        search_units(search, (*unit)->contained);
    }
}

void analyse_openmp(Program *program)
{
    program->openmp_operands = arena_table();
    Search search = {program, parse_openmp(program->tree->source, program->openmp_operands), 0};
    search_units(&search, program->tree->units);
}
