// nvfortran only warns of code that defines an intent(in) dummy or a loop's variable, and checks
// little of what a pure procedure does. The declaration or the loop loses the promise that is
// broken.
#include "codegen/host_fortran/lenient/lenient.h"

static bool is_noted(const Patcher *patcher, const Symbol *symbol)
{
    return g_hash_table_contains(patcher->file->overstepping, symbol);
}

static void note_impurity(Patcher *patcher, Location at)
{
    for (const Scope *scope = patcher->frame->scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_PROCEDURE && symbol_is_pure(scope->procedure) &&
            g_hash_table_add(patcher->file->overstepping, scope->procedure))
            warning_at(at, "because of this, '%s' is not pure", scope->name);
}

// The loop keeps its number of iterations, and steps the variable from whatever value it has.
static void count_apart(Patcher *patcher, const Stmt *loop, const LoopControl *control)
{
    Edits *edits = patcher->edits;
    const char *index = control->variable->name, *limits = fresh_name(patcher, "loop");
    const char *first = text_format("%s(1)", limits), *left = text_format("%s(2)", limits),
               *step = text_format("%s(3)", limits);
    GString *setup = text_buffer();
    g_string_append_printf(setup, "block\ninteger(8) :: %s(3)\n", limits);
    g_string_append_printf(setup, "%s = [integer(8) :: %s, %s, %s]\n", limits,
                           edited_expr(edits, control->first), edited_expr(edits, control->last),
                           control->step ? edited_expr(edits, control->step) : "1");
    g_string_append_printf(setup, "%s = %s - %s\n", index, first, step);
    g_string_append_printf(setup, "%s = (%s - %s + %s)/%s", left, left, first, step, step);

    patcher->file->has_layers = true;
    edit_span(edits, loop->source, (Span){control->variable->span.begin, loop->span.end},
              " while (.true.)");
    edit_enclose_closely(edits, loop, setup->str, "end block");
    edit_lead(edits, loop->body.items[0],
              text_format("%s = %s + %s\nif (%s <= 0) exit\n%s = %s - 1", index, index, step, left,
                          left, left));
}

static void release_loop_variable(Patcher *patcher, const Value *variable)
{
    for (const Stmt *loop = patcher->frame->stmt->parent; loop; loop = loop->parent) {
        const LoopControl *control =
            loop->kind == STMT_DO && loop->loop->controls.count ? loop->loop->controls.items : NULL;
        const Value *index = control ? control->variable->info : NULL;
        if (!index || index->symbol != variable->symbol || index->type.class != TYPE_INTEGER ||
            !g_hash_table_add(patcher->file->noted, (void *)loop))
            continue;
        warning_at(
            variable->at,
            "'%s' counts an enclosing loop; changing it does not change the number of iterations",
            control->variable->name);
        count_apart(patcher, loop, control);
    }
}

void note_definition(Patcher *patcher, const Value *variable)
{
    if (!variable || !value_is_variable(variable))
        return;
    for (const Value *part = variable; part; part = part->base)
        if (part->symbol && symbol_has(part->symbol, ATTR_POINTER))
            return;
    Symbol *root = value_root(variable);
    if (!root || root->kind != SYMBOL_VARIABLE)
        return;
    if (variable->kind == VALUE_SYMBOL)
        release_loop_variable(patcher, variable);
    if (root->selector) {
        note_definition(patcher, root->selector);
        return;
    }
    if (root->is_dummy && g_hash_table_add(patcher->file->overstepping, root) &&
        root->intent == INTENT_IN)
        warning_at(variable->at, "'%s' is intent(in), but may be changed here", root->name);
    bool is_functions = root->is_dummy && !symbol_has(root, ATTR_VALUE) && root->scope->procedure &&
                        root->scope->procedure->is_function;
    if (patcher->is_pure && (root->common || symbol_is_module_entity(root) || is_functions))
        note_impurity(patcher, variable->at);
}

static bool is_internal_transfer(const Stmt *stmt)
{
    const Value *unit = stmt->action.specifiers.count > 0 && !text_equal(stmt->keyword, "print")
                            ? stmt->action.specifiers.items[0].value->info
                            : NULL;
    return unit && unit->type.class != TYPE_INTEGER;
}

void note_effects(Patcher *patcher, const Stmt *stmt)
{
    if (patcher->is_pure &&
        (stmt->kind == STMT_IO ? !is_internal_transfer(stmt) : text_equal(stmt->keyword, "stop")))
        note_impurity(patcher, stmt_location(stmt));
}

void note_callee(Patcher *patcher, const Symbol *procedure)
{
    if (!patcher->is_pure || !procedure || procedure->kind != SYMBOL_PROCEDURE ||
        procedure->interface)
        return;
    if (procedure->has_interface ? !symbol_is_pure(procedure) || is_noted(patcher, procedure)
                                 : procedure->definition || procedure->mentions.count > 0)
        note_impurity(patcher, stmt_location(patcher->frame->stmt));
}

static void remove_purity(Patcher *patcher, const Unit *unit)
{
    VEC_EACH (prefix, unit->heading->prefixes.list)
        if (prefix->kind == ATTR_PURE || prefix->kind == ATTR_ELEMENTAL)
            edit_span(patcher->edits, unit->first->source, prefix->span,
                      prefix->kind == ATTR_PURE ? "" : "impure elemental ");
}

static bool lacks_intent(const Symbol *dummy)
{
    return dummy && dummy->kind == SYMBOL_VARIABLE && dummy->intent == INTENT_NONE &&
           !symbol_has(dummy, ATTR_VALUE) && !symbol_has(dummy, ATTR_POINTER);
}

void forgive_impurity(Patcher *patcher, const Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    if (!procedure || unit->kind == UNIT_MODULE_PROCEDURE)
        return;
    bool stays_pure = symbol_is_pure(procedure) && !is_noted(patcher, procedure);
    if (symbol_is_pure(procedure) && !stays_pure)
        remove_purity(patcher, unit);
    if (!stays_pure && !symbol_has(procedure, ATTR_ELEMENTAL))
        return;
    VEC_EACH (dummy, procedure->dummies) {
        if (!lacks_intent(*dummy))
            continue;
        bool is_defined = is_noted(patcher, *dummy) || (unit->interface && !procedure->is_function);
        add_declaration(
            patcher, text_format("intent(%s) :: %s", is_defined ? "inout" : "in", (*dummy)->name));
    }
}
