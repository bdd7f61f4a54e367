// Checks what gfortran cannot judge of host code once it is translated, and refuses the uses of
// CUDA data that have no translation.
#include "parser/fortran/walk.h"
#include "sema/fortran/host/check.h"

// ---- Statements ----

static bool is_number_or_logical(Type type)
{
    return type_is_numeric(type) || type.class == TYPE_LOGICAL;
}

static void check_assignment(const Site *site, Value *target, Value *source)
{
    bool is_copy = !site->stages_arrays && is_transfer(target, source);
    check_value(site, target,
                is_copy && value_on_device(target) ? NEEDS_ADDRESS : NEEDS_DEFINITION);
    check_value(site, source,
                is_copy && value_on_device(source) && is_in_place(source) ? NEEDS_ADDRESS
                                                                          : NEEDS_VALUE);
    if (value_is_variable(source) && copy_needs_layout(source))
        check_layout_is_known(source->type, source->at);
    // In a where, gfortran leaves the components shared with their source.
    bool is_in_where = site->stages_arrays && site->stmt->parent->kind != STMT_FORALL;
    if (site->stages_arrays && owns_cuda_components(source->type) &&
        (is_in_where || copy_needs_layout(source)))
        error_at(
            source->at,
            "this copy of device components is not supported in where or forall; use a do loop");
    if (!is_copy)
        return;
    // gfortran sees only a call.
    if (type_is_known(target->type) && type_is_known(source->type) &&
        !(is_number_or_logical(target->type) && is_number_or_logical(source->type)) &&
        !is_assignable(target->type, source->type))
        error_at(source->at, "cannot convert %s to %s, the type of %s", type_spelling(source->type),
                 type_spelling(target->type), quote(target));
    else if (source->rank > 0 && target->rank >= 0 && source->rank != target->rank)
        error_at(source->at, "cannot assign a value of rank %d to %s, which has rank %d",
                 source->rank, quote(target), target->rank);
    else if (shape_mismatch(target, source))
        error_at(source->at, "the shape of this value differs from that of %s", quote(target));
}

// `pointer` is NULL for an associate name.
static void check_association(const Site *site, const Value *pointer, Value *target)
{
    if (!target)
        return;
    check_value(site, target, value_has_vector_subscript(target) ? NEEDS_VALUE : NEEDS_ADDRESS);
    if (value_on_device(target) && array_of_parts(target) && !parts_have_strides(target))
        error_at(target->at,
                 "another name for %s is not supported, since the distance between these parts is "
                 "no multiple of their size",
                 quote(target));
    if (!pointer || !value_is_variable(pointer) || !value_is_variable(target))
        return;
    const char *name = value_last_symbol(pointer)->name;
    if (value_on_device(target) && !value_on_device(pointer))
        error_at(target->at,
                 "the pointer '%s' must have the device attribute to point at device data", name);
    else if (value_on_device(pointer) && target->space == SPACE_HOST &&
             value_root(target)->kind == SYMBOL_VARIABLE)
        warning_at(target->at, "the device pointer '%s' is given a target in host memory", name);
}

static void check_io(Site *site, const Stmt *stmt)
{
    VEC_EACH (specifier, stmt->action.specifiers) {
        Expr *expr = specifier->value;
        const Symbol *group = expr->kind == EXPR_NAME ? scope_find(site->scope, expr->name) : NULL;
        SymbolList members =
            group && group->kind == SYMBOL_NAMELIST ? namelist_members(group) : (SymbolList){0};
        VEC_EACH (member, members)
            if (storage_of(*member) >= STORAGE_DEVICE_STATIC ? !scope_name_of(site->scope, *member)
                                                             : space_is_device((*member)->space))
                error_at(stmt_location(stmt),
                         "the %s variable '%s' in a namelist is not supported; it must be of fixed "
                         "size, "
                         "saved, and accessible here",
                         space_spelling((*member)->space), (*member)->name);
        check_syntax(expr, site);
    }
    const ExprList *items = &stmt->action.items;
    site->stages_arrays =
        text_equal(stmt->keyword, "read") &&
        (items->count > 1 || (items->count == 1 && items->items[0]->kind == EXPR_IMPLIED_DO));
    VEC_EACH (item, *items)
        check_syntax(*item, site);
}

static void check_scope(const Site *outer, Scope *scope);

static void check_statement(Stmt *stmt, void *outer)
{
    if (!stmt->info || stmt->info->context != CODE_HOST || stmt->info->is_statement_function)
        return;
    Site site = *(const Site *)outer;
    site.scope = stmt->info->scope;
    site.stmt = stmt;
    site.stages_arrays |= stmt->kind == STMT_WHERE || stmt->kind == STMT_FORALL;
    if (stmt->info->call) {
        check_value(&site, stmt->info->call, NEEDS_VALUE);
    } else if (stmt->kind == STMT_ASSIGNMENT) {
        check_assignment(&site, stmt->assignment.target->info, stmt->assignment.value->info);
    } else if (stmt->kind == STMT_POINTER_ASSIGNMENT) {
        check_association(&site, stmt->assignment.target->info, stmt->assignment.value->info);
    } else if (stmt->kind == STMT_ASSOCIATE || stmt->kind == STMT_SELECT_TYPE ||
               stmt->kind == STMT_SELECT_RANK) {
        VEC_EACH (association, stmt->associations)
            check_association(&site, NULL, association->value->info);
    } else if (stmt->kind == STMT_IO) {
        check_io(&site, stmt);
    } else if (stmt->kind == STMT_BLOCK) {
        check_scope(&site, stmt->info->inner);
    } else if (stmt->kind == STMT_INTERFACE) {
        VEC_EACH (body, stmt->interface.bodies)
            check_host_code(*body);
    } else if (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT ||
               stmt->kind == STMT_FORALL) {
        VEC_EACH (control, stmt->loop->controls) {
            const Value *index = control->variable->info;
            if (index && value_on_device(index))
                error_at(index->at, "the variable of a host loop cannot be the %s variable %s",
                         space_spelling(index->space), quote(index));
            else if (index && stmt->kind != STMT_DO)
                VEC_PUSH(site.indices, index->symbol);
        }
        stmt_each_expr(stmt, check_syntax, &site);
    } else if (stmt_is_executable(stmt) && stmt->kind != STMT_ACC) {
        stmt_each_expr(stmt, check_syntax, &site);
    }
    stmt_each_child(stmt, check_statement, site.stages_arrays ? &site : outer);
}

// ---- Declarations ----

static void check_variable(const Symbol *symbol)
{
    const char *space = space_spelling(symbol->space);
    bool is_static = storage_of(symbol) >= STORAGE_DEVICE_STATIC;
    bool has_bounds = symbol->rank >= 0, has_constant_bounds = symbol_size(symbol) != NOT_CONSTANT;
    for (int axis = 0; storage_of(symbol) != STORAGE_DIRECT && axis < symbol->rank; axis++) {
        int64_t lower = 1;
        has_bounds &= symbol->bounds && symbol->bounds[axis].upper;
        has_constant_bounds &= has_bounds && symbol_lower_bound(symbol, axis, &lower);
    }
    if (storage_of(symbol) != STORAGE_DIRECT && !has_bounds)
        error_at(symbol->at,
                 "the %s array '%s' needs all its bounds, unless it is allocatable, a pointer or a "
                 "dummy",
                 space, symbol->name);
    else if (is_static && !has_constant_bounds)
        error_at(symbol->at, "the bounds of '%s' are not constants that cufc knows", symbol->name);
    if (symbol->is_equivalenced)
        error_at(symbol->at, "the %s variable '%s' cannot be in an equivalence", space,
                 symbol->name);
    if (symbol->bind_name && is_static)
        error_at(symbol->at,
                 "bind(c) on the %s variable '%s' is not supported; pass it to C as an argument",
                 space, symbol->name);
    if (symbol->is_result && !symbol_is_indirect(symbol))
        error_at(
            symbol->at,
            "a %s result of a host function is supported only if it is allocatable or a pointer",
            space);
}

static void check_initial_target(const Symbol *pointer)
{
    const Value *target = symbol_has(pointer, ATTR_POINTER) ? pointer->initial : NULL;
    if (target && storage_of(value_root(target)) >= STORAGE_DEVICE_STATIC)
        error_at(target->at,
                 "initialising a pointer with %s data is not supported; use a pointer assignment",
                 space_spelling(target->space));
}

static void check_scope(const Site *outer, Scope *scope)
{
    for (int i = 0; i < scope->symbols.count; i++) {
        const Symbol *symbol = scope->symbols.items[i];
        Site site = {scope, .declared = symbol, .needs_code_on_entry = outer->needs_code_on_entry};
        *site.needs_code_on_entry |=
            scope->kind != SCOPE_BLOCK && storage_of(symbol) == STORAGE_LOCAL;
        if (symbol->kind == SYMBOL_VARIABLE && symbol->space > SPACE_PINNED &&
            !symbol->implicitly_managed)
            check_variable(symbol);
        check_initial_target(symbol);
        if (symbol->kind == SYMBOL_TYPE)
            VEC_EACH (component, symbol->derived->components)
                check_initial_target(*component);
        for (int axis = 0; symbol->bounds && axis < symbol->rank; axis++) {
            check_value(&site, symbol->bounds[axis].lower, NEEDS_VALUE);
            check_value(&site, symbol->bounds[axis].upper, NEEDS_VALUE);
        }
        check_value(&site, symbol->length, NEEDS_VALUE);
        check_value(&site, symbol->body, NEEDS_VALUE);
    }
}

void check_clause_operand(const Stmt *neighbour, Value *operand, bool is_location)
{
    bool needs_code_on_entry = false;
    const Site site = {neighbour->info->scope, neighbour,
                       .needs_code_on_entry = &needs_code_on_entry};
    check_value(&site, operand, is_location ? NEEDS_SHAPE : NEEDS_VALUE);
}

void check_host_code(const Unit *unit)
{
    Scope *scope = unit->info->scope;
    const Symbol *procedure = unit->info->symbol;
    for (int i = 0; unit->interface && i < procedure->dummies.count; i++) {
        const Symbol *dummy = procedure->dummies.items[i];
        if (dummy && is_defined_as_sequence(dummy, procedure))
            warning_at(
                dummy->at,
                "'%s' is assumed-shape here but not in the definition of '%s', which is followed",
                dummy->name, procedure->name);
        if (dummy && dummy->kind == SYMBOL_VARIABLE && scope->is_device_code &&
            procedure->runs != RUNS_ON_BOTH)
            check_type_has_name(scope, dummy->type, dummy->at); // for its stub
    }
    if (scope->is_device_code)
        return;
    bool needs_code_on_entry = false;
    Site site = {.needs_code_on_entry = &needs_code_on_entry};
    check_scope(&site, scope);
    VEC_EACH (stmt, unit->body)
        check_statement(*stmt, &site);
    VEC_EACH (stmt, unit->body)
        if ((*stmt)->kind == STMT_ENTRY && needs_code_on_entry)
            error_at(stmt_location(*stmt),
                     "an entry statement is not supported in a procedure that has local device "
                     "data or uses static managed data");
    VEC_EACH (contained, unit->contained)
        check_host_code(*contained);
}
