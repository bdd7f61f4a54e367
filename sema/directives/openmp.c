// Finds the statements of each OpenMP construct, and the variables that it may copy.
#include "sema/directives/openmp.h"

#include "parser/fortran/walk.h"
#include "sema/directives/clauses.h"
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/host/host.h"

typedef struct {
    const Program *program;
    OmpConstructList constructs;
    int next;         // the first of them that is still ahead
    int serial_until; // the last line of the latest `parallel` that was superseded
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

typedef struct {
    const Program *program;
    Scope *scope;
    bool may_use_device;
} Mentions;

static void note_mention(Expr *expr, void *context)
{
    Mentions *mentions = context;
    if (expr->kind != EXPR_NAME)
        return;
    g_hash_table_add(mentions->program->openmp_operands, (void *)expr->name);
    const Symbol *symbol = scope_find(mentions->scope, expr->name);
    mentions->may_use_device |=
        symbol && symbol->kind == SYMBOL_VARIABLE &&
        (symbol->space != SPACE_HOST || type_has(symbol->type, HAS_DEVICE_COMPONENT));
}

static void analyse_operands(const Program *program, const OmpConstruct *construct,
                             const Stmt *neighbour, bool is_for_host)
{
    VEC_EACH (operand, construct->operands) {
        Mentions mentions = {program, neighbour->info->scope, false};
        expr_walk(operand->expr, note_mention, &mentions);
        if (!mentions.may_use_device || !is_for_host)
            continue;
        const Context context = {mentions.scope, CODE_HOST, .stmt = neighbour};
        check_clause_operand(neighbour, analyse_outermost(&context, operand->expr),
                             operand->is_location);
    }
}

static void add_assignment(Stmt *stmt, void *assignments)
{
    if (stmt->kind == STMT_ASSIGNMENT)
        VEC_PUSH(*(StmtList *)assignments, stmt);
}

// The variable that is accessed atomically is the first one assigned, unless that captures it.
static void analyse_atomic(OmpRegion *region)
{
    StmtList assignments = {0};
    VEC_EACH (stmt, region->statements)
        stmt_walk(*stmt, add_assignment, &assignments);
    if (!assignments.count)
        return;
    const Value *target = assignments.items[0]->assignment.target->info,
                *source = assignments.items[0]->assignment.value->info;
    const bool reads_first = region->construct->clauses & (1U << OMP_READ | 1U << OMP_CAPTURE) &&
                             region->statements.items[0]->kind != STMT_IF &&
                             value_is_variable(source);
    region->is_atomic_on_device = value_on_device(reads_first ? source : target);
    VEC_EACH (stmt, assignments)
        (*stmt)->info->is_host_atomic = !region->is_atomic_on_device;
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
        if (item->clause == OMP_DEFAULT)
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

// The region that does the work of a construct whose directive stands before `first`, or NULL.
static const Stmt *launch_of(const OmpConstruct *construct, const Stmt *first)
{
    const Stmt *launch = construct->leaves & ~OMP_ATOMIC ? region_round(first) : NULL;
    if (!launch || construct->leaves & OMP_LOOP ||
        launch->source->first_line < construct->start->first_line)
        return launch;
    const bool ends_within = construct->end && launch->end &&
                             construct->end->first_line < launch->end->source->first_line;
    return ends_within ? launch : NULL;
}

static void supersede(Search *search, OmpRegion *region, const Stmt *launch)
{
    const OmpConstruct *construct = region->construct;
    if (construct->leaves & OMP_PARALLEL && construct->end)
        search->serial_until = MAX(search->serial_until, construct->end->last_line);
    region->is_superseded = true;
    region->is_met_by_team =
        construct->leaves & (OMP_SHARED_LOOP | OMP_WORKSHARE | OMP_SECTIONS | OMP_SINGLE) &&
        !(construct->leaves & (OMP_PARALLEL | OMP_TARGET)) &&
        construct->start->first_line > search->serial_until;
    VEC_PUSH(region->statements, (Stmt *)launch);
    VEC_PUSH(scope_unit(launch->info->scope)->openmp, region);
}

// The statements of a construct whose directive stands before the one at `first`.
static StmtList governed(const OmpConstruct *construct, StmtList list, int first)
{
    StmtList statements = {0};
    int count = construct->end ? list.count : 0;
    if (construct->leaves & OMP_LOOP)
        count = list.items[first]->kind == STMT_DO;
    else if (construct->leaves & OMP_ATOMIC && !construct->end)
        count = construct->clauses & 1U << OMP_CAPTURE ? 2 : 1;
    for (int k = first;
         k < MIN(first + count, list.count) &&
         (!construct->end || list.items[k]->source->first_line < construct->end->first_line);
         k++)
        VEC_PUSH(statements, list.items[k]);
    return statements;
}

// Takes the directives that come before a line. They stand before the statement at `position`, or
// at the end of the list.
static void search_until(Search *search, int line, StmtList list, int position)
{
    Stmt *stmt = list.items[MIN(position, list.count - 1)];
    while (search->next < search->constructs.count &&
           search->constructs.items[search->next]->start->last_line < line) {
        OmpRegion *region = NEW(OmpRegion);
        const OmpConstruct *construct = region->construct =
            search->constructs.items[search->next++];
        if (!stmt->info)
            continue;
        const Stmt *launch = launch_of(construct, stmt);
        if (launch &&
            !(is_openmp(launch) && launch->source->first_line <= construct->start->first_line))
            supersede(search, region, launch);
        const bool is_for_host = !launch && stmt->info->context == CODE_HOST;
        analyse_operands(search->program, construct, stmt, is_for_host);
        if (!is_for_host)
            continue;
        if (position < list.count)
            region->statements = governed(construct, list, position);
        if (region->statements.count > 0 && construct->leaves & OMP_ATOMIC)
            analyse_atomic(region);
        region->neighbour = stmt;
        VEC_PUSH(scope_unit(stmt->info->scope)->openmp, region);
    }
}

// `end` is the statement that follows the list and its scope, or NULL.
static void search_statements(Search *search, StmtList list, const Stmt *end)
{
    for (int i = 0; i < list.count; i++) {
        const Stmt *stmt = list.items[i];
        search_until(search, stmt->source->first_line, list, i);
        // A directive for the target is a statement, and has been analysed as one.
        search->next += stmt->kind == STMT_ACC && is_for_target(&stmt->acc) &&
                        search->next < search->constructs.count &&
                        search->constructs.items[search->next]->start == stmt->source;
        search_statements(search, stmt->body,
                          stmt->branches.count ? stmt->branches.items[0] : stmt->end);
        for (int k = 0; k < stmt->branches.count; k++)
            search_statements(search, stmt->branches.items[k]->body,
                              k + 1 < stmt->branches.count ? stmt->branches.items[k + 1]
                                                           : stmt->end);
    }
    if (end && list.count)
        search_until(search, end->source->first_line, list, list.count);
}

static void search_units(Search *search, UnitList units)
{
    VEC_EACH (unit, units) {
        search_statements(search, (*unit)->body,
                          (*unit)->contains ? (*unit)->contains : (*unit)->end);
        search_units(search, (*unit)->contained);
    }
}

void analyse_openmp(Program *program)
{
    program->openmp_operands = arena_table();
    Search search = {program, parse_openmp(program->tree->source), 0, 0};
    search_units(&search, program->tree->units);
}

void find_openmp_copies(const Unit *unit)
{
    VEC_EACH (region, unit->info->scope->openmp)
        if ((*region)->statements.count > 0 && !(*region)->is_superseded)
            find_variables(*region);
    VEC_EACH (contained, unit->contained)
        find_openmp_copies(*contained);
}

bool is_met_by_team(const Stmt *launch)
{
    VEC_EACH (region, scope_unit(launch->info->scope)->openmp)
        if ((*region)->is_met_by_team && (*region)->statements.items[0] == launch)
            return true;
    return false;
}
