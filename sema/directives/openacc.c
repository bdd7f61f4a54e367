// Analyses OpenACC directives. What their clauses may be is checked later, in lower/acc.
#include "sema/directives/openacc.h"

#include "parser/directives/implied.h"

void analyse_acc(const Context *context, Stmt *stmt)
{
    Analysis *analysis = context->scope->names->analysis;
    Context body = *context;
    if (!text_equal(stmt->acc.name, "routine"))
        VEC_EACH (argument, stmt->acc.arguments)
            analyse_parts(context, argument->value, NULL);
    analyse_clauses(context, &stmt->acc.clauses);
    if (context->code == CODE_HOST && is_acc_compute(stmt)) {
        body.code = CODE_ACC;
        analysis->program->has_device_code = true;
    }
    analyse_statements(&body, &stmt->body);
}

static const Value *without_subscripts(const Value *value)
{
    return value && value->kind == VALUE_ELEMENT ? value->base : value;
}

// Subscripts are not compared: where they differ, the runtime finds no copy and says so.
static bool has_same_names(const Value *left, const Value *right)
{
    left = without_subscripts(left);
    right = without_subscripts(right);
    if (!left || !right)
        return left == right;
    return left->kind == right->kind && left->symbol == right->symbol &&
           has_same_names(left->base, right->base);
}

static bool names(const Stmt *directive, const Value *variable)
{
    VEC_EACH (clause, directive->acc.clauses)
        if (!text_equal(clause->name, "if") && !text_equal(clause->name, "async") &&
            !text_equal(clause->name, "wait"))
            VEC_EACH (argument, clause->arguments)
                if (argument->value->info && has_same_names(argument->value->info, variable))
                    return true;
    return false;
}

static bool is_named_by(const char *directive, const Context *context, const Value *variable)
{
    for (const Stmt *outer = context->stmt ? context->stmt->parent : NULL; outer;
         outer = outer->parent)
        if (outer->kind == STMT_ACC && g_str_has_prefix(outer->acc.name, directive) &&
            names(outer, variable))
            return true;
    return false;
}

static bool has_device_copy(const Context *context, const Value *variable)
{
    return value_root(variable)->acc_declared || is_named_by("data", context, variable);
}

bool means_device_copy(const Context *context, const Value *whole)
{
    if (space_is_device(whole->space) || !value_is_variable(whole) || context->code == CODE_ACC)
        return false;
    return is_named_by("host_data", context, whole) ||
           (context->code == CODE_LOOP && whole->rank > 0 && whole->space <= SPACE_PINNED &&
            has_device_copy(context, whole) && !is_private_in_loop(context, whole->symbol));
}

bool can_change_sides(const Context *context, const Value *actual, const Symbol *dummy)
{
    if (context->code != CODE_HOST || !context->stmt || !value_is_variable(actual) ||
        dummy->kind != SYMBOL_VARIABLE || symbol_has(dummy, ATTR_VALUE) ||
        dummy->ignored & IGNORE_DEVICE)
        return false;
    if (dummy->space == SPACE_DEVICE)
        return actual->space <= SPACE_PINNED && context->stmt->kind == STMT_CALL &&
               has_device_copy(context, actual);
    return actual->space == SPACE_DEVICE && dummy->type.class != TYPE_ANY &&
           !space_is_device(value_last_symbol(actual)->space) &&
           is_named_by("host_data", context, actual);
}

void change_sides(Value *actual)
{
    actual->space = actual->space == SPACE_DEVICE ? SPACE_HOST : SPACE_DEVICE;
    if (actual->kind == VALUE_ELEMENT)
        actual->base->space = actual->space;
}
