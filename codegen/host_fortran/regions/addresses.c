// Hands the device's copies of host variables to host code: in host_data, and where CUDA Fortran
// within a data region needs them.
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

typedef struct {
    Patcher *patcher;
    const Value *variable;
    const char *twin;
    bool is_everywhere; // or only where it is device data
} Redirection;

static void redirect(Expr *expr, void *context)
{
    const Redirection *redirection = context;
    if (expr->info && expr->info->syntax == expr && same_value(expr->info, redirection->variable) &&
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

// In the region, the variable's name is replaced by one for its device copy. That is an associate
// name rather than a pointer, whose elements could not be passed as the start of an array.
static void use_device(Patcher *patcher, Stmt *stmt, Value *variable)
{
    const Stmt *directive = stmt->kind == STMT_ACC ? stmt : NULL;
    const char *text = text_of(patcher, variable), *pointer = fresh_name(patcher, "pointer");
    const char *twin = fresh_name(patcher, "device");
    const char *address =
        text_format("cufc_acc_use_device(%s, %s, %s)", quoted_name(variable),
                    object_operand(variable->type, text),
                    actions_text(find_clause(directive, CLAUSE_IF_PRESENT) ? 0 : DATA_PRESENT));
    GString *lines = text_buffer();
    g_string_printf(lines, "block\n%s, pointer%s :: %s%s\n",
                    type_text(patcher, patcher->frame->scope, variable->type),
                    variable->rank ? ", contiguous" : "", pointer, deferred_shape(variable->rank));
    if (variable->rank)
        g_string_append_printf(lines,
                               "call cufc_c_f_pointer(%s, %s, [integer(8) :: %s])\n%s(%s) => %s",
                               address, pointer, twin_bounds(variable, text, false), pointer,
                               twin_bounds(variable, text, true), pointer);
    else
        g_string_append_printf(lines, "call cufc_c_f_pointer(%s, %s)", address, pointer);
    g_string_append_printf(lines, "\nassociate (%s => %s)", twin, pointer);
    add_layer(patcher, lines->str, "end associate\nend block");
    Redirection redirection = {patcher, variable, twin, directive != NULL};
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
                use_device(patcher, directive, variable);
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
    if (!patcher->options->openacc || patcher->is_dual || patcher->is_pure)
        return;
    Search copies = {.stmt = stmt};
    stmt_walk_exprs(stmt, find_copy, &copies);
    // A callee knows a variable of `!$acc declare` only as a dummy, so the caller puts it on the
    // device.
    const char *lines = NULL;
    if (stmt->kind == STMT_CALL)
        VEC_EACH (argument, stmt->call.arguments)
            if (argument->value->info && value_is_variable(argument->value->info))
                lines = join_lines(lines, declared_call(patcher, argument->value->info));
    VEC_EACH (variable, copies.found)
        lines = join_lines(lines, declared_call(patcher, *variable));
    if (!lines && !copies.found.count)
        return;
    add_use(patcher, "cufc_acc");
    lines = join_lines(text_format("call cufc_acc_begin(%s)", site(patcher)), lines);
    if (copies.found.count)
        add_layer(patcher, lines, END_REGION);
    else
        add_layer(patcher, join_lines(lines, END_REGION), NULL);
    VEC_EACH (variable, copies.found)
        use_device(patcher, stmt, *variable);
}
