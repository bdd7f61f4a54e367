// nvfortran only warns of code that defines an intent(in) dummy or a loop's variable, and checks
// little of what a pure procedure does. The declaration or the loop loses the promise that is
// broken.
#include "parser/fortran/walk.h"
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/modules/foreign.h"

static void note_impurity(const Review *review, Location at)
{
    for (const Scope *scope = review->context.scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_PROCEDURE && symbol_is_pure(scope->procedure) &&
            g_hash_table_add(review->defined, scope->procedure))
            warning_at(at, "because of this, '%s' is not pure", scope->name);
}

// Notes a variable that the statement may define, whatever its intent. Accepts NULL.
static void note_definition(const Review *review, const Value *variable)
{
    if (!variable || !value_is_variable(variable))
        return;
    for (const Value *part = variable; part; part = part->base)
        if (part->symbol && symbol_has(part->symbol, ATTR_POINTER))
            return;
    Symbol *root = value_root(variable);
    if (!root || root->kind != SYMBOL_VARIABLE)
        return;
    bool is_host = review->context.code == CODE_HOST; // device code has had its warnings
    if (is_host && variable->kind == VALUE_SYMBOL && variable->type.class == TYPE_INTEGER)
        check_counter(&review->context, variable);
    if (root->selector) {
        note_definition(review, root->selector);
        return;
    }
    if (root->is_dummy && g_hash_table_add(review->defined, root) && root->intent == INTENT_IN &&
        is_host)
        warning_at(variable->at, "'%s' is intent(in), but may be changed here", root->name);
    const Symbol *procedure = review->unit->info->symbol;
    bool is_functions = root->is_dummy && !symbol_has(root, ATTR_VALUE) && root->scope->procedure &&
                        root->scope->procedure->is_function;
    if (procedure && symbol_is_pure(procedure) &&
        (root->common || symbol_is_module_entity(root) || is_functions))
        note_impurity(review, variable->at);
}

static void note_items(const Review *review, ExprList items)
{
    VEC_EACH (item, items)
        if ((*item)->kind == EXPR_IMPLIED_DO)
            note_items(review, (*item)->implied_do.items);
        else
            note_definition(review, (*item)->info);
}

void review_statement_effects(const Review *review)
{
    const Stmt *stmt = review->context.stmt;
    if (stmt->kind == STMT_ASSIGNMENT && !stmt->info->call)
        note_definition(review, stmt->assignment.target->info);
    else if (stmt->kind == STMT_ALLOCATE || stmt->kind == STMT_DEALLOCATE)
        note_items(review, stmt->allocation.objects);
    else if (stmt->kind == STMT_DO && stmt->loop->controls.count)
        note_definition(review, stmt->loop->controls.items[0].variable->info);
    else if (stmt->kind == STMT_IO && text_equal(stmt->keyword, "read"))
        note_items(review, stmt->action.items);
    const Argument *unit = stmt->kind == STMT_IO ? specifier_of(stmt, "unit", 0) : NULL;
    bool is_internal = unit && unit->value->info && unit->value->info->type.class != TYPE_INTEGER;
    if (stmt->kind == STMT_IO ? !is_internal
                              : stmt->kind == STMT_STOP && text_equal(stmt->keyword, "stop"))
        note_impurity(review, stmt_location(stmt));
}

void review_call_effects(const Review *review, const Value *call)
{
    if (call->intrinsic == INTRINSIC_RANDOM_NUMBER || call->intrinsic == INTRINSIC_CPU_TIME)
        note_definition(review, call->operands.items[0]);
    const Symbol *callee = call->kind == VALUE_CALL ? call->symbol : NULL;
    if (!callee || callee->kind != SYMBOL_PROCEDURE)
        return;
    for (int i = 0; callee->runs != RUNS_AS_KERNEL && i < callee->dummies.count; i++) {
        const Symbol *dummy = callee->dummies.items[i];
        if (dummy && dummy->intent >= INTENT_OUT && !symbol_has(dummy, ATTR_VALUE))
            note_definition(review, call->operands.items[i]);
    }
    bool is_impure = callee->has_interface
                         ? !symbol_is_pure(callee) || g_hash_table_contains(review->defined, callee)
                         : callee->definition || callee->mentions.count > 0;
    if (is_impure && !callee->interface)
        note_impurity(review, stmt_location(review->context.stmt));
}

void review_foreign_call(const Review *review, const Symbol *callee, ArgumentList arguments)
{
    for (int i = 0; i < arguments.count; i++) {
        const Value *actual = arguments.items[i].value->info;
        const Symbol *root = actual ? value_root(actual) : NULL;
        if (!root || root->intent != INTENT_IN)
            continue;
        const char *name = callee->opaque_module;
        if (!g_hash_table_contains(review->foreign, name))
            g_hash_table_insert(review->foreign, (void *)name,
                                (void *)foreign_module_read(
                                    root->scope->names->analysis->options->module_folders, name));
        if (foreign_call_defines(g_hash_table_lookup(review->foreign, name), callee->name,
                                 arguments.count, arguments.items[i].keyword, i))
            note_definition(review, actual);
    }
}

// ---- Components that intent(out) would free ----

typedef struct {
    const Symbol *dummy;
    bool is_subscripted; // an allocatable component is, so it must be allocated
    bool is_used_whole;  // so the procedure may allocate a component, or ask whether it is
} ComponentUses;

static void note_component_use(Value *value, void *context)
{
    ComponentUses *uses = context;
    if (!value_is_designator(value) || value_root(value) != uses->dummy) {
        value_each_child(value, note_component_use, uses);
        return;
    }
    bool is_allocatable = false, is_subscripted = false;
    for (const Value *part = value, *whole = NULL; part; whole = part, part = part->base)
        if (part->kind == VALUE_COMPONENT && symbol_has(part->symbol, ATTR_ALLOCATABLE)) {
            is_allocatable = true;
            is_subscripted = whole && whole->kind == VALUE_ELEMENT;
        }
    uses->is_subscripted |= is_subscripted;
    uses->is_used_whole |=
        !is_subscripted && (is_allocatable || type_has(value->type, HAS_ALLOCATABLE_COMPONENT));
}

static void note_uses_in_expr(Expr *expr, void *uses)
{
    if (expr->info && expr->info->kind != VALUE_UNKNOWN)
        note_component_use(expr->info, uses);
    else
        expr_each_child(expr, note_uses_in_expr, uses);
}

static void note_uses_in_statement(Stmt *stmt, void *uses)
{
    if (stmt->kind != STMT_ACC && stmt_is_executable(stmt))
        stmt_each_expr(stmt, note_uses_in_expr, uses);
}

bool needs_components_kept(const Unit *unit, const Symbol *dummy)
{
    if (!dummy->is_dummy || dummy->type.class != TYPE_DERIVED || dummy->type.polymorphic ||
        symbol_has(dummy, ATTR_ALLOCATABLE) || symbol_has(dummy, ATTR_POINTER) ||
        unit->contained.count || has_unparsed(unit) || symbol_is_pure(unit->info->symbol))
        return false;
    ComponentUses uses = {dummy, false, false};
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, note_uses_in_statement, &uses);
    return uses.is_subscripted && !uses.is_used_whole;
}

// ---- Operands that are skipped ----

static void find_lasting_effect(Stmt *stmt, void *function)
{
    const Symbol **found = function;
    const Value *target = stmt->kind == STMT_ASSIGNMENT ? stmt->assignment.target->info : NULL;
    const Symbol *root = target ? value_root(target) : NULL;
    if (*found && (stmt->kind == STMT_IO || stmt->kind == STMT_CALL ||
                   (root && root->kind == SYMBOL_VARIABLE &&
                    (root->is_dummy || symbol_is_saved(root) ||
                     !scope_contains((*found)->unit->info->scope, root->scope)))))
        *found = NULL;
}

static bool has_lasting_effect(const Value *call)
{
    const Symbol *function = call->kind == VALUE_CALL ? call->symbol->definition : NULL;
    if (!function || !function->unit || function->scope->is_imported || symbol_is_pure(function))
        return false;
    const Symbol *without_effect = function;
    VEC_EACH (stmt, function->unit->body)
        stmt_walk(*stmt, find_lasting_effect, (void *)&without_effect);
    return !without_effect;
}

// Whether the left operand says that the right one may be evaluated at all.
static bool is_guard(const Value *value)
{
    return value->kind == VALUE_INTRINSIC &&
           (value->intrinsic == INTRINSIC_PRESENT || value->intrinsic == INTRINSIC_ASSOCIATED ||
            value->intrinsic == INTRINSIC_ALLOCATED);
}

// `present(x) .and. x > 0` stops early without optimisation too, where gfortran alone would not.
// A function with side effects is still called there, as gfortran calls it.
void review_short_circuit(const Review *review, const Expr *operation)
{
    const Context *context = &review->context;
    fix(review, FIX_FLAG, NULL, "-ffrontend-optimize");
    const char *level = NULL, *otherwise = "-O1";
    VEC_EACH (flag, context->scope->names->analysis->options->host_flags) {
        level = g_str_has_prefix(*flag, "-O") ? *flag : level;
        otherwise = g_str_has_prefix(*flag, "-g") ? "-O0" : otherwise;
    }
    Value *value = unconverted(operation);
    if (!text_equal(level ? level : otherwise, "-O0") || context->code != CODE_HOST ||
        flag_value(context, "-ffrontend-optimize") || !value || value->kind != VALUE_BINARY ||
        value->type.class != TYPE_LOGICAL || value->type.kind != context->scope->kinds.integer)
        return;
    Value *left = value->operands.items[0], *right = value->operands.items[1];
    if (!value_any(right, has_lasting_effect) || value_any(left, is_guard))
        return;
    const Type logical = value->type, bits = type_make(TYPE_INTEGER, 4);
    convert_in_place(context, left, bits);
    convert_in_place(context, right, bits);
    Value *both = implied_call(context, value->op == OP_AND ? "iand" : "ior", left, right);
    both->syntax = value->syntax;
    *value = *both;
    convert_in_place(context, value, logical);
}

// ---- Purity ----

// Dummies of pure and elemental procedures need no intent.
void review_purity(const Review *review)
{
    const Unit *unit = review->unit;
    const Symbol *procedure = unit->info->symbol;
    if (!procedure || unit->kind == UNIT_MODULE_PROCEDURE)
        return;
    bool loses_purity = g_hash_table_contains(review->defined, procedure);
    VEC_EACH (prefix, unit->heading->prefixes.list)
        if (loses_purity && (prefix->kind == ATTR_PURE || prefix->kind == ATTR_ELEMENTAL))
            fix_span(review, unit->first, prefix->span,
                     prefix->kind == ATTR_PURE ? "" : "impure elemental ");
    if ((loses_purity || !symbol_is_pure(procedure)) && !symbol_has(procedure, ATTR_ELEMENTAL))
        return;
    VEC_EACH (each, procedure->dummies) {
        const Symbol *dummy = *each;
        if (!dummy || dummy->kind != SYMBOL_VARIABLE || dummy->intent != INTENT_NONE ||
            symbol_has(dummy, ATTR_VALUE) || symbol_has(dummy, ATTR_POINTER) || has_unparsed(unit))
            continue;
        bool is_defined = g_hash_table_contains(review->defined, dummy) ||
                          (unit->interface && !procedure->is_function);
        fix(review, FIX_DECLARE, NULL,
            text_format("intent(%s) :: %s", is_defined ? "inout" : "in", dummy->name));
    }
}
