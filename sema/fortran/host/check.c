// Checks what gfortran cannot judge of host code once it is translated, and refuses the uses of
// CUDA data that have no translation.
#include "parser/fortran/walk.h"
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/host/host.h"

// What a statement needs of an operand.
typedef enum { NEEDS_VALUE, NEEDS_DEFINITION, NEEDS_ADDRESS, NEEDS_SHAPE } Need;

// Where an expression stands.
typedef struct {
    Scope *scope;
    const Stmt *stmt;          // NULL in a declaration
    const Symbol *declared;    // whose bounds these are, or NULL
    bool stages_arrays;        // the statement works on host copies of whole device arrays
    SymbolList indices;        // that vary while the statement runs
    bool *needs_code_on_entry; // for the unit
} Site;

static void check_value(const Site *site, Value *value, Need need);

// ---- Temporaries ----

// Generated code declares a variable of this type.
static void check_type_has_name(Scope *scope, Type type, Location at)
{
    const DerivedType *derived = type.class == TYPE_DERIVED ? type.derived : NULL;
    const Symbol *symbol = derived ? derived->definition->info->symbol : NULL;
    if (!type_is_known(type))
        error_at(at, "the type or kind of this CUDA data is not known; rebuild the module that "
                     "defines it with cufc");
    else if (derived && !type_local_name(scope, derived) && !type_is_named(type, "dim3") &&
             !(symbol_is_module_entity(symbol) && symbol_is_public(symbol)))
        error_at(at, "this use of CUDA data is supported only where its type '%s' is accessible",
                 derived->name);
}

static void find_index(Value *value, void *context)
{
    SymbolList *indices = context;
    VEC_EACH (index, *indices)
        if (value->kind == VALUE_SYMBOL && value->symbol == *index)
            *indices = (SymbolList){0};
}

// The value needs `what`, which generated code provides ahead of the statement.
static void check_ahead(const Site *site, Value *value, const char *what)
{
    SymbolList unseen = site->indices;
    value_walk(value, find_index, &unseen);
    if (!site->stmt || unseen.count < site->indices.count)
        error_at(value->at, "%s needs %s, which is not supported %s", quote(value), what,
                 site->stmt ? "when it depends on the statement's index; use a do loop"
                            : "in a declaration; use a statement of its own");
    else
        check_type_has_name(site->scope, value->type, value->at);
}

void check_layout_is_known(Type type, Location at)
{
    if (owns_cuda_components(type) && object_layout(type).count == 0)
        error_at(at,
                 "this copy needs the layout of type '%s', which depends on a module without a "
                 "summary; rebuild that module with cufc",
                 type.derived->name);
}

// ---- Expressions ----

static void check_read(Value *value, void *site)
{
    check_value(site, value, NEEDS_VALUE);
}

static void check_designator(const Site *site, Value *value, Need need)
{
    Value *root = value;
    for (; root->base && value_is_designator(root); root = root->base)
        value_each_child(&(Value){.subscripts = root->subscripts}, check_read, (void *)site);
    if (root->kind != VALUE_SYMBOL) {
        check_value(site, root, NEEDS_VALUE);
        return;
    }
    Symbol *symbol = root->symbol;
    Storage storage = storage_of(symbol);
    symbol->is_host_scalar |= need <= NEEDS_DEFINITION && symbol->is_dummy && symbol->rank == 0 &&
                              symbol->space == SPACE_HOST && !symbol->ignored;
    *site->needs_code_on_entry |= site->stmt && storage == STORAGE_MANAGED_STATIC;
    bool is_whole = site->stages_arrays || value_has_vector_subscript(value);
    if (is_out_of_reach(value) && (need == NEEDS_DEFINITION || (need == NEEDS_VALUE && is_whole))) {
        Value *part = is_whole ? staged_whole(value) : value;
        if (has_assumed_size(part) || part->rank < 0)
            error_at(part->at,
                     "this statement needs a host copy of all of %s, which is not "
                     "supported without its full shape",
                     quote(part));
        else
            check_ahead(site, part, "a host copy");
    } else if (storage == STORAGE_DEVICE_STATIC && need == NEEDS_ADDRESS) {
        check_ahead(site, root, "its address on the device");
    } else if (storage == STORAGE_MANAGED_STATIC &&
               (site->stmt ||
                type_has(root->type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT))) {
        check_ahead(site, root, "its address in managed memory");
    }
}

// The runtime takes a kernel's handle, which goes by its name. Other procedures take its stub.
static void check_kernel_actual(const Value *actual, const Symbol *procedure)
{
    const Symbol *kernel = actual->symbol;
    if (!kernel || kernel->runs != RUNS_AS_KERNEL)
        return;
    if (!is_runtime_procedure(procedure) && kernel_is_foreign(kernel))
        error_at(actual->at, "passing the bind(c) kernel '%s' to a procedure is not supported",
                 kernel->name);
    else if (is_runtime_procedure(procedure) &&
             (kernel->is_dummy || symbol_has(kernel, ATTR_POINTER)))
        error_at(actual->at, "passing '%s' to '%s' is not supported; name the kernel itself",
                 kernel->name, procedure->name);
}

static void check_actual(const Site *site, Value *actual, const Symbol *dummy,
                         const Symbol *procedure)
{
    Need need = NEEDS_ADDRESS;
    switch (actual_passing(site->scope, actual, dummy, procedure)) {
    case ACTUAL_ADDRESS:
        if (dummy && dummy->space == SPACE_HOST && !dummy->ignored && actual->space == SPACE_HOST)
            need = NEEDS_VALUE;
        break;
    case ACTUAL_PROCEDURE:
        check_kernel_actual(actual, procedure);
        break;
    case ACTUAL_DEFINABLE:
        warning_at(actual->at, "the dummy '%s' may be changed, so it gets a copy of this",
                   dummy->name);
        check_ahead(site, actual, "a copy");
        need = NEEDS_VALUE;
        break;
    case ACTUAL_OBJECT:
        if (owns_cuda_components(actual->type))
            check_ahead(site, actual, "a copy of its components");
        need = NEEDS_VALUE;
        break;
    case ACTUAL_ON_HOST:
        need = dummy->intent >= INTENT_OUT || (site->stmt && site->indices.count == 0)
                   ? NEEDS_DEFINITION
                   : NEEDS_VALUE;
        break;
    case ACTUAL_ON_DEVICE:
        check_ahead(site, actual, "a copy for the device");
        need = NEEDS_VALUE;
        break;
    case ACTUAL_PACKED:
        check_ahead(site, actual, "a contiguous copy");
        break;
    case ACTUAL_REINTERPRETED:
        if (is_too_short(actual, dummy) && !dummy->ignored)
            warning_at(actual->at, "%s has fewer elements than the dummy '%s'", quote(actual),
                       dummy->name);
        if (dummy->rank != 0 && !is_sequence(dummy) && actual->rank != dummy->rank)
            error_at(actual->at,
                     "ignoring the rank of the assumed-shape dummy '%s' is not supported",
                     dummy->name);
        else if (dummy->type.class != TYPE_ANY || dummy->rank != 0)
            check_ahead(site, actual, "a change of type or rank");
        break;
    default:
        need = NEEDS_VALUE;
    }
    check_value(site, actual, need);
}

static bool takes_shape(const Symbol *dummy)
{
    return dummy && dummy->rank != 0 && !is_sequence(dummy) && !dummy->type.polymorphic;
}

static void check_against_definition(const Value *call)
{
    const Symbol *procedure = call->symbol;
    if (call->binding || !has_fortran_linkage(procedure) || !procedure->definition)
        return;
    VEC_EACH (dummy, procedure->definition->dummies) {
        const Symbol *declared = *dummy && (*dummy)->index < procedure->dummies.count
                                     ? procedure->dummies.items[(*dummy)->index]
                                     : NULL;
        if (takes_shape(*dummy) && !takes_shape(declared)) {
            error_at(call->at,
                     "'%s' takes the shape of '%s' from its caller, so this call needs %s",
                     procedure->name, (*dummy)->name,
                     declared ? "an interface that says so" : "its interface");
            return;
        }
    }
}

// Where analysis has left a generic call open, gfortran cannot always choose rightly either.
static void check_unresolved(const Value *call)
{
    bool has_cuda_actual = false, is_ambiguous = false;
    VEC_EACH (operand, call->operands)
        has_cuda_actual |= *operand && (*operand)->space != SPACE_HOST;
    VEC_EACH (specific, call->generic->specifics)
        is_ambiguous |= has_cuda_actual && specific_is_ambiguous(call->generic, *specific);
    if (is_ambiguous)
        error_at(call->at,
                 "cannot choose a specific of '%s', because the type of an argument is not "
                 "known; rebuild the module that defines it with cufc",
                 call->generic->name);
}

// A local device array is allocated on entry, so other declarations see only its own declaration.
static void check_early_inquiry(const Site *site, Value *call, const Value *array)
{
    const Symbol *root = value_root(array);
    if (site->stmt || call->constant || storage_of(root) != STORAGE_LOCAL || array->rank == 0 ||
        root->scope != site->scope || storage_of(site->declared) == STORAGE_LOCAL)
        return;
    const Value *dim = value_argument(call, "dim");
    bool is_bound = call->intrinsic == INTRINSIC_LBOUND || call->intrinsic == INTRINSIC_UBOUND;
    if (array->kind != VALUE_SYMBOL || (dim && !dim->constant) ||
        !(call->intrinsic == INTRINSIC_SIZE || (is_bound && dim)))
        check_ahead(site, call, "a local array on the device");
}

static void check_intrinsic(const Site *site, Value *call)
{
    IntrinsicId id = call->intrinsic;
    IntrinsicClass class = intrinsic_row(id)->class;
    Value *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    bool takes_addresses = id == INTRINSIC_MOVE_ALLOC || id == INTRINSIC_ASSOCIATED ||
                           id == INTRINSIC_LOC || id == INTRINSIC_C_LOC;
    VEC_EACH (operand, call->operands)
        check_value(site, *operand,
                    takes_addresses ? NEEDS_ADDRESS
                    : id == INTRINSIC_C_F_POINTER || (class == CLASS_INQUIRY && *operand == first)
                        ? NEEDS_SHAPE
                    : class == CLASS_SUBROUTINE ? NEEDS_DEFINITION
                                                : NEEDS_VALUE);
    if (class == CLASS_INQUIRY && first)
        check_early_inquiry(site, call, first);
    const Value *to = id == INTRINSIC_MOVE_ALLOC ? call->operands.items[1] : NULL;
    if (first && to && first->space != to->space && first->space != SPACE_MANAGED &&
        (value_on_device(first) || to->space >= SPACE_MANAGED))
        error_at(call->at, "move_alloc cannot give %s memory to the %s variable %s",
                 space_spelling(first->space), space_spelling(to->space), quote(to));
}

static void check_value(const Site *site, Value *value, Need need)
{
    if (!value || value->constant)
        return;
    if (value->kind == VALUE_STRUCTURE && copy_needs_layout(value))
        check_layout_is_known(value->type, value->at);
    if (value_is_designator(value)) {
        check_designator(site, value, need);
    } else if (value->kind == VALUE_INTRINSIC) {
        check_intrinsic(site, value);
    } else if (value->kind == VALUE_IMPLIED_DO) {
        Site inside = *site;
        VEC_PUSH(inside.indices, value->symbol);
        value_each_child(value, check_read, &inside);
    } else if (value->kind == VALUE_CALL || value->kind == VALUE_UNKNOWN) {
        for (int i = 0; i < value->operands.count; i++)
            if (value->operands.items[i])
                check_actual(site, value->operands.items[i], dummy_of_operand(value, i),
                             value->symbol);
        if (value->kind == VALUE_CALL)
            check_against_definition(value);
        else if (value->generic)
            check_unresolved(value);
    } else {
        value_each_child(value, check_read, (void *)site);
    }
}

static void check_syntax(Expr *expr, void *site)
{
    if (expr->info)
        check_value(site, expr->info, NEEDS_VALUE);
    else
        expr_each_child(expr, check_syntax, site);
}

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
    if (symbol->is_result && !symbol_has(symbol, ATTR_ALLOCATABLE) &&
        !symbol_has(symbol, ATTR_POINTER))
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
