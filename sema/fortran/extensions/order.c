// Declarations that come after the first executable statement, or that nothing makes at all.
#include "parser/fortran/walk.h"
#include "sema/fortran/extensions/extensions.h"

// ---- Assignments among declarations ----

static bool assigns_dim3(const Stmt *stmt)
{
    const Expr *value = stmt->kind == STMT_ASSIGNMENT ? stmt->assignment.value : NULL;
    return value && !stmt->label && stmt->assignment.target->kind == EXPR_NAME &&
           value->kind == EXPR_APPLY && value->apply.base->kind == EXPR_NAME &&
           text_equal(value->apply.base->name, "dim3");
}

bool is_early_assignment(const Scope *scope, const StmtList *body, int position)
{
    int next = position;
    while (next < body->count && assigns_dim3(body->items[next]))
        next++;
    return next > position && next < body->count && body->items[next]->kind < STMT_DATA &&
           !scope->is_device_code && scope->kind != SCOPE_BLOCK;
}

static void check_early_name(Expr *name, void *scope)
{
    const Symbol *symbol = name->kind == EXPR_NAME ? scope_find(scope, name->name) : NULL;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->space > SPACE_PINNED &&
        !symbol->implicitly_managed)
        error_at(expr_location(name), "an assignment that uses '%s' must follow the declarations",
                 name->name);
}

// Each moves below the declarations, as it is written.
void review_order(const Review *review)
{
    const StmtList *body = &review->unit->body;
    Scope *scope = review->unit->info->scope;
    for (int i = scope->first_executable; i-- > 0;) {
        Stmt *stmt = body->items[i];
        if (!is_early_assignment(scope, body, i))
            continue;
        stmt_walk_exprs(stmt, check_early_name, scope);
        fix(review, FIX_REMOVE, stmt, NULL);
        if (scope->first_executable < body->count)
            fix(review, FIX_START, body->items[scope->first_executable], stmt->source->text);
    }
}

// ---- The indices of a module's constructors ----

static void strike_index(Expr *expr, void *name)
{
    const Expr *index = expr->kind == EXPR_IMPLIED_DO ? expr->implied_do.control->variable : NULL;
    if (index && index->kind == EXPR_NAME && index->name == *(const char **)name)
        *(const char **)name = NULL;
}

static bool has_implicit_index(Scope *module, const char *name)
{
    if (module->kind != SCOPE_MODULE || scope_implicit_type(module, name).class != TYPE_INTEGER)
        return false;
    VEC_EACH (stmt, module->unit->body)
        stmt_walk_exprs(*stmt, strike_index, &name);
    return !name;
}

// To nvfortran such an index is a variable of the module. A loop gives it a value before it reads
// one, so a local variable serves.
void declare_module_index(const Context *context, const Expr *variable)
{
    Scope *unit = scope_unit(context->scope);
    const char *name = variable->kind == EXPR_NAME ? variable->name : NULL;
    if (!name || scope_find(context->scope, name) || has_implicit_type(context->scope, name) ||
        scope_find_opaque(context->scope, name))
        return;
    bool is_found = false, is_used = false;
    for (Scope *scope = unit; scope; scope = scope->parent) {
        is_found |= has_implicit_index(scope, name);
        VEC_EACH (import, scope->names->whole)
            is_used |= has_implicit_index(import->module, name);
    }
    if (!is_found && !is_used)
        return;
    Symbol *index = scope_declare(unit, name, expr_location(variable));
    index->type = type_make(TYPE_INTEGER, unit->kinds.integer);
    complete(index);
    if (is_used) // gfortran gives the module's users a variable too
        return;
    VEC_PUSH(unit->unit->info->fixes,
             (Fix){FIX_DECLARE, .text = text_format("integer :: %s", name)});
    if (!unit->is_imported)
        warning_at(index->at, "'%s' is declared only by a module's array constructor", name);
}
