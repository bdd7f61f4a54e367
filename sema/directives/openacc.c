// Analyses and checks OpenACC directives.
#include "sema/directives/openacc.h"

#include "parser/fortran/walk.h"
#include "sema/directives/clauses.h"

typedef struct {
    const Stmt *region;
    GHashTable *labels;
} Enclosure;

static void note_labels(Stmt *stmt, void *labels)
{
    g_hash_table_add(labels, GINT_TO_POINTER(stmt->label));
    g_hash_table_add(labels, GINT_TO_POINTER(stmt->end ? stmt->end->label : 0));
}

static void check_jump(Stmt *stmt, void *context)
{
    const Enclosure *enclosure = context;
    bool leaves = stmt->kind == STMT_RETURN;
    if (stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE)
        leaves = !stmt_contains(enclosure->region, stmt->jump.construct);
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF)
        VEC_EACH (label, stmt->jump.labels)
            leaves |= !g_hash_table_contains(enclosure->labels, GINT_TO_POINTER(*label));
    if (leaves)
        error_at(stmt_location(stmt), "this statement jumps out of the region of '!$acc %s'",
                 enclosure->region->acc.name);
}

// In a routine, a data region can only say what is true there already.
static void check_directive(const Context *context, Stmt *stmt)
{
    const Directive *directive = &stmt->acc;
    unsigned on_device = ACC_LOOP | ACC_ATOMIC | ACC_READ | ACC_CAPTURE | ACC_ROUTINE |
                         ACC_DECLARE | ACC_CACHE | (context->scope->is_device_code ? ACC_DATA : 0);
    Location at = stmt_location(stmt);
    if (context->code != CODE_HOST && directive->roles & ~on_device)
        error_at(at, "'!$acc %s' cannot stand in code that runs on the device", directive->name);
    if (directive->roles & (ACC_COMPUTE | ACC_DATA | ACC_HOST_DATA)) {
        Enclosure enclosure = {stmt, arena_table()};
        stmt_walk(stmt, note_labels, enclosure.labels);
        stmt_walk(stmt, check_jump, &enclosure);
    }
}

void analyse_acc(const Context *context, Stmt *stmt)
{
    Context body = *context;
    if (!check_directive_name(&stmt->acc, stmt_location(stmt)))
        return;
    check_directive(context, stmt);
    if (stmt->acc.roles != ACC_ROUTINE)
        VEC_EACH (argument, stmt->acc.arguments)
            analyse_parts(context, argument->value, NULL);
    analyse_directive(context, &stmt->acc);
    VEC_EACH (clause, stmt->acc.clauses)
        for (int k = 0; clause->kind == CLAUSE_USE_DEVICE && k < clause->arguments.count; k++) {
            const Expr *named = clause->arguments.items[k].value;
            if (!named->info || !value_last_symbol(named->info) ||
                !type_is_known(named->info->type))
                error_at(expr_location(named),
                         "use_device needs the type of '%s'; compile its module with cufc",
                         expr_text(named));
        }
    if (context->code == CODE_HOST && stmt->acc.roles & ACC_COMPUTE) {
        body.code = CODE_ACC;
        context->scope->names->analysis->program->has_device_code = true;
    }
    analyse_statements(&body, &stmt->body);
}

bool analyse_offloaded_loop(const Context *context, Stmt *loop)
{
    Analysis *analysis = context->scope->names->analysis;
    if (!analysis->options->stdpar || context->code != CODE_HOST)
        return false;
    // A launch has effects, which a pure procedure or a do concurrent may not.
    const Symbol *procedure = scope_unit(context->scope)->procedure;
    if (procedure && symbol_is_pure(procedure))
        return false;
    for (const Stmt *outer = loop->parent; outer; outer = outer->parent)
        if (outer->kind == STMT_CONCURRENT)
            return false;
    Context body = *context;
    body.code = CODE_ACC;
    Diversion diversion;
    diagnostics_divert(&diversion);
    analysis->reported = NULL;
    body.scope = analyse_loop_header(&body, loop, CODE_ACC);
    analyse_statements(&body, &loop->body);
    const char *fault = diagnostics_restore(&diversion);
    analysis->reported = NULL;
    if (fault)
        warning_at(stmt_location(loop), "the loop stays on the host: %s", fault);
    else
        analysis->program->has_device_code = analysis->program->uses_cuda = true;
    return loop->info->is_offloaded = !fault;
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

static bool is_named_by(DirectiveRole role, const Context *context, const Value *variable)
{
    for (const Stmt *outer = context->stmt ? context->stmt->parent : NULL; outer;
         outer = outer->parent)
        if (acc_roles(outer) & role)
            VEC_EACH (clause, outer->acc.clauses)
                VEC_EACH (argument, clause->arguments)
                    if ((clause->kind == CLAUSE_DATA || clause->kind == CLAUSE_USE_DEVICE) &&
                        argument->value->info && has_same_names(argument->value->info, variable))
                        return true;
    return false;
}

static bool has_device_copy(const Context *context, const Value *variable)
{
    return value_root(variable)->acc_declared || is_named_by(ACC_DATA, context, variable);
}

bool means_device_copy(const Context *context, const Value *whole)
{
    if (space_is_device(whole->space) || !value_is_variable(whole) || context->code == CODE_ACC)
        return false;
    return is_named_by(ACC_HOST_DATA, context, whole) ||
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
           is_named_by(ACC_HOST_DATA, context, actual);
}

void change_sides(Value *actual)
{
    actual->space = actual->space == SPACE_DEVICE ? SPACE_HOST : SPACE_DEVICE;
    if (actual->kind == VALUE_ELEMENT)
        actual->base->space = actual->space;
}
