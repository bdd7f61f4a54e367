// Hands the device's copies of host variables to host code: in host_data, and where CUDA Fortran
// within a data region needs them.
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"
#include "sema/directives/openacc.h"

typedef struct {
    Patcher *patcher;
    const Value *variable;
    const char *twin;
    bool is_everywhere;    // or only where it is device data
    const Value *inquired; // by present() or allocated(), which only the variable itself answers
} Redirection;

static void redirect(Expr *expr, void *context)
{
    Redirection *redirection = context;
    const Value *call = expr->info && expr->info->kind == VALUE_INTRINSIC ? expr->info : NULL;
    if (call && (call->intrinsic == INTRINSIC_PRESENT || call->intrinsic == INTRINSIC_ALLOCATED))
        redirection->inquired = call->operands.items[0];
    if (expr->info && expr->info->syntax == expr && expr->info != redirection->inquired &&
        same_value(expr->info, redirection->variable) &&
        (redirection->is_everywhere || expr->info->space == SPACE_DEVICE))
        edit_expr(redirection->patcher->edits, expr, redirection->twin);
}

static void redirect_within(Expr *expr, void *redirection)
{
    expr_walk(expr, redirect, redirection);
}

// The bounds of a pointer that has the shape of the variable, or only its lower bounds.
static const char *twin_bounds(const Value *variable, const char *text, bool lower)
{
    StringList bounds = {0};
    for (int axis = 1; axis <= variable->rank; axis++) {
        bool is_open = axis == variable->rank && variable->symbol->shape == SHAPE_ASSUMED_SIZE;
        VEC_PUSH(bounds, lower     ? text_format("cufc_lbound(%s, %d, 8):", text, axis)
                         : is_open ? "1"
                                   : text_format("cufc_size(%s, %d, 8)", text, axis));
    }
    return comma_list(bounds);
}

// Each of these adds a layer that declares a name for the device's copy, and returns that.

// It is an associate name, since the elements of a pointer could not be passed as the start of an
// array. But only a pointer can be absent.
static const char *array_twin(Patcher *patcher, const Value *variable, const char *arguments)
{
    const char *text = text_of(patcher, variable), *pointer = fresh_name(patcher, "pointer");
    const char *lines =
        variable->rank
            ? text_format("call cufc_c_f_pointer(cufc_acc_use_device(%s), %s, [integer(8) :: "
                          "%s])\n%s(%s) => %s",
                          arguments, pointer, twin_bounds(variable, text, false), pointer,
                          twin_bounds(variable, text, true), pointer)
            : text_format("call cufc_c_f_pointer(cufc_acc_use_device(%s), %s)", arguments, pointer);
    const bool is_optional = value_has(variable, ATTR_OPTIONAL);
    add_layer(patcher,
              text_format("block\n%s, pointer%s :: %s%s\n%s%s",
                          type_text(patcher, patcher->frame->scope, variable->type),
                          variable->rank ? ", contiguous" : "", pointer,
                          deferred_shape(variable->rank),
                          is_optional ? text_format("nullify (%s)\n", pointer) : "",
                          if_present(variable, lines)),
              "end block");
    return is_optional ? pointer : hoist(patcher, pointer);
}

static const char *pointer_twin(Patcher *patcher, const Value *variable, const char *arguments)
{
    const char *box = fresh_name(patcher, "box");
    const char *held = text_format(
        "%s, pointer%s :: held%s", type_text(patcher, patcher->frame->scope, variable->type),
        value_has(variable, ATTR_CONTIGUOUS) ? ", contiguous" : "", deferred_shape(variable->rank));
    add_layer(patcher,
              text_format("%s\nnullify (%s%%held)\n%s", declare_box(box, held), box,
                          if_present(variable,
                                     text_format("%s%%held => %s\ncall cufc_acc_repoint(%s, %s)",
                                                 box, text_of(patcher, variable), arguments, box))),
              "end block");
    return text_format("%s%%held", box);
}

static const char *c_pointer_twin(Patcher *patcher, const Value *variable)
{
    const char *text = text_of(patcher, variable);
    return hoist(patcher, text_format("cufc_transfer(cufc_acc_device_pointer(%s), %s)",
                                      object_operand(variable->type, text), text));
}

// In the statement, the variable's name is replaced by one for its device copy. `clause` is NULL
// outside host_data.
static void use_device(Patcher *patcher, Stmt *stmt, const Clause *clause, Value *variable)
{
    const Stmt *directive = clause ? stmt : NULL;
    const char *arguments =
        text_format("%s, %s, %s", quoted_name(variable),
                    object_operand(variable->type, text_of(patcher, variable)),
                    actions_text(find_clause(directive, CLAUSE_IF_PRESENT) ? 0 : DATA_PRESENT));
    const char *twin = clause && holds_device_address(clause, variable)
                           ? c_pointer_twin(patcher, variable)
                       : value_has(variable, ATTR_POINTER) && !variable->type.polymorphic
                           ? pointer_twin(patcher, variable, arguments)
                           : array_twin(patcher, variable, arguments);
    Redirection redirection = {patcher, variable, twin, directive != NULL, NULL};
    if (!directive)
        stmt_each_expr(stmt, redirect_within, &redirection);
    VEC_EACH (inner, stmt->body)
        stmt_walk_exprs(*inner, redirect, &redirection);
}

void patch_host_data(Patcher *patcher, Stmt *directive)
{
    VEC_EACH (clause, directive->acc.clauses) {
        if (clause->kind != CLAUSE_USE_DEVICE)
            continue;
        VEC_EACH (argument, clause->arguments) {
            Value *variable = argument->value->info;
            variable = variable->kind == VALUE_ELEMENT ? variable->base : variable;
            if (value_last_symbol(variable)->space <= SPACE_PINNED || needs_device_copy(variable))
                use_device(patcher, directive, clause, variable);
        }
    }
}

typedef struct {
    const Stmt *stmt;
    ValueList found;
} Search;

static bool list_has_value(ValueList list, const Value *value)
{
    VEC_EACH (item, list)
        if (same_value(*item, value))
            return true;
    return false;
}

static bool is_in_host_data(const Stmt *stmt, const Value *variable)
{
    while (stmt && !list_has_value(clause_variables(stmt, CLAUSE_USE_DEVICE), variable))
        stmt = stmt->parent;
    return stmt;
}

// Semantic analysis has given the device's space to the names that stand for a copy.
static void find_copy(Expr *expr, void *context)
{
    Search *search = context;
    Value *value = expr->info;
    if (value && (value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT) &&
        value->space == SPACE_DEVICE && value->symbol->space <= SPACE_PINNED &&
        !value->symbol->is_index && (!value->base || value->base->space <= SPACE_PINNED) &&
        !list_has_value(search->found, value) && !is_in_host_data(search->stmt, value))
        VEC_PUSH(search->found, value);
}

void patch_statement_data(Patcher *patcher, Stmt *stmt)
{
    if (!patcher->options->openacc)
        return;
    patch_openacc_routines(patcher, stmt);
    if (!stmt->info)
        return;
    for (int k = 0; !patcher->is_dual && k < stmt->info->regions_left; k++)
        add_layer(patcher, END_REGION, NULL);
    if (patcher->is_dual || patcher->is_pure || patcher->frame->is_specification)
        return;
    // Pointers and callees reach declared data under other names.
    const char *before = NULL, *after = NULL;
    for (int k = 0; stmt->kind == STMT_ALLOCATE && k < stmt->allocation.objects.count; k++) {
        const Value *object = stmt->allocation.objects.items[k]->info;
        if (object && object->kind == VALUE_SYMBOL)
            after =
                join_lines(after, declaring_call(object->symbol,
                                                 scope_name_of(stmt->info->scope, object->symbol)));
    }
    if (stmt->kind == STMT_ASSIGNMENT && value_has(stmt->assignment.target->info, ATTR_ALLOCATABLE))
        after = declared_call(patcher, stmt->assignment.target->info);
    for (int k = 0; stmt->kind == STMT_CALL && k < stmt->call.arguments.count; k++) {
        const Value *actual = stmt->call.arguments.items[k].value->info;
        if (actual && value_is_variable(actual) && !value_root(actual)->common)
            before = join_lines(before, declared_call(patcher, actual));
    }
    Search copies = {.stmt = stmt};
    if (stmt->kind == STMT_CALL || stmt->kind == STMT_KERNEL_DO || stmt->kind == STMT_ASSIGNMENT)
        stmt_walk_exprs(stmt, find_copy, &copies);
    VEC_EACH (variable, copies.found)
        before = join_lines(before, declared_call(patcher, *variable));
    if (!before && !after && !copies.found.count)
        return;
    add_use(patcher, "cufc_acc");
    add_layer(patcher, before, after);
    if (copies.found.count)
        add_layer(patcher, text_format("call cufc_acc_begin(%s)", site(patcher)), END_REGION);
    VEC_EACH (variable, copies.found)
        use_device(patcher, stmt, NULL, *variable);
}
