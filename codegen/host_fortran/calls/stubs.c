// A kernel's stub has its name and its dummies, after one for the launch configuration, so that
// renames, generics and keywords need no translation. A device procedure's stub is empty, and only
// keeps its name valid wherever the host's source lists it.
//
// Dummies are declared afresh, since the user's bounds may read device data. A kernel's are all
// passed by reference, which lets it be launched without an interface.
#include "codegen/host_fortran/calls/calls.h"

#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/data/data.h"

static const AttrKind kept_prefixes[] = {ATTR_MODULE, ATTR_IMPURE, ATTR_PURE, ATTR_ELEMENTAL};
static const AttrKind kept_attributes[] = {ATTR_OPTIONAL, ATTR_ALLOCATABLE, ATTR_POINTER};
static const char *const intent_spellings[] = {"", ", intent(in)", ", intent(out)",
                                               ", intent(inout)"};

static bool is_kernel(const Symbol *procedure)
{
    return procedure->runs == RUNS_AS_KERNEL;
}

static const char *stub_shape(const Symbol *variable)
{
    if (variable->shape == SHAPE_ASSUMED_RANK)
        return "(..)";
    if (!is_sequence(variable))
        return deferred_shape(variable->rank);
    return sequence_shape(variable->rank, variable->is_result ? "1" : "*");
}

static const char *passing_attributes(const Symbol *procedure, const Symbol *dummy)
{
    bool is_value = symbol_has(dummy, ATTR_VALUE);
    // Data that goes to a target may change after the stub has returned, as managed data does.
    if (is_kernel(procedure))
        return text_format(
            "%s%s", !is_value && !symbol_has(dummy, ATTR_POINTER) ? ", target" : "",
            !symbol_is_pure(procedure)
                ? ""
                : intent_spellings[is_value || dummy->intent == INTENT_IN ? INTENT_IN
                                                                          : INTENT_INOUT]);
    if (dummy->is_result)
        return "";
    if (is_value)
        return ", value";
    if (dummy->intent == INTENT_NONE && procedure->is_function)
        return intent_spellings[INTENT_IN];
    return intent_spellings[dummy->intent == INTENT_OUT && is_sequence(dummy) ? INTENT_INOUT
                                                                              : dummy->intent];
}

static const char *declare(Patcher *patcher, const Unit *unit, const Symbol *variable)
{
    if (variable->kind == SYMBOL_PROCEDURE)
        return text_format("external :: %s", variable->name);
    Type type = variable->type;
    if (variable->is_result && type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT)
        type.length = 1;
    GString *line = g_string_new(NULL);
    g_string_append(line, type_text(patcher, unit->info->scope, type));
    g_string_append(line, passing_attributes(unit->info->symbol, variable));
    for (size_t i = 0; i < G_N_ELEMENTS(kept_attributes); i++)
        if (symbol_has(variable, kept_attributes[i]))
            g_string_append_printf(line, ", %s", attribute_spelling(kept_attributes[i]));
    g_string_append_printf(line, " :: %s%s", variable->name, stub_shape(variable));
    return text_finish(line);
}

static SymbolList stub_variables(const Symbol *procedure)
{
    SymbolList variables = {0};
    for (int i = 0; i < procedure->dummies.count; i++)
        if (procedure->dummies.items[i])
            VEC_PUSH(variables, procedure->dummies.items[i]);
    if (procedure->result)
        VEC_PUSH(variables, procedure->result);
    return variables;
}

static const char *stub_heading(const Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kept_prefixes); i++)
        if (unit->heading->prefixes.set & ATTR_BIT(kept_prefixes[i]))
            g_string_append_printf(line, "%s ", attribute_spelling(kept_prefixes[i]));
    StringList dummies = {0};
    if (is_kernel(procedure))
        VEC_PUSH(dummies, "cufc_launch");
    VEC_EACH (dummy, unit->heading->dummies)
        VEC_PUSH(dummies, dummy->name);
    g_string_append_printf(line, "%s %s(%s)",
                           unit->kind == UNIT_FUNCTION ? "function" : "subroutine", unit->name,
                           comma_list(dummies));
    if (unit->heading->result.name)
        g_string_append_printf(line, " result(%s)", unit->heading->result.name);
    return text_finish(line);
}

static const char *kernel_body(const Patcher *patcher, const Symbol *kernel)
{
    const char *lines =
        declare_launch(kernel_launcher_name(patcher->lowering, kernel), kernel->dummies.count);
    for (int i = 0; i < kernel->dummies.count; i++) {
        // The stub's dummy differs from the kernel's in its shape.
        Symbol dummy = *kernel->dummies.items[i];
        if (dummy.shape == SHAPE_EXPLICIT)
            dummy.shape = SHAPE_ASSUMED_SIZE;
        Passed passed = {dummy.name, dummy.type, dummy.shape == SHAPE_DEFERRED ? dummy.rank : 0,
                         &dummy};
        const char *slot = argument_slot(i);
        lines = join_lines(lines, symbol_has(&dummy, ATTR_VALUE) ? pass_value(slot, passed)
                                                                 : pass_address(slot, passed));
    }
    return join_lines(lines, "call cufc_start(cufc_launch, cufc_arguments)");
}

// Only the dummies' derived types can make the stub need any of the user's statements.
static bool is_needed(const Stmt *stmt, const Unit *unit)
{
    SymbolList variables = stub_variables(unit->info->symbol);
    bool is_constant = stmt->kind == STMT_PARAMETER ||
                       (stmt->kind == STMT_DECLARATION &&
                        (stmt->declaration.attributes.set & ATTR_BIT(ATTR_PARAMETER)));
    VEC_EACH (variable, variables) {
        const DerivedType *type = (*variable)->type.derived;
        if (type && (stmt->kind == STMT_USE || stmt->kind == STMT_IMPORT))
            return true;
        if (type && type->scope == unit->info->scope &&
            (is_constant || stmt->kind == STMT_TYPE_DEFINITION))
            return true;
    }
    return false;
}

void write_stub(Patcher *patcher, Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    if (!is_kernel(procedure) && !unit->parent) {
        edit_remove_unit(patcher->edits, unit);
        return;
    }
    VEC_EACH (stmt, unit->body)
        if (!is_needed(*stmt, unit))
            edit_remove(patcher->edits, *stmt);
    if (unit->contains)
        edit_remove(patcher->edits, unit->contains);
    for (int i = 0; i < unit->contained.count; i++)
        edit_remove_unit(patcher->edits, unit->contained.items[i]);

    const char *lines = NULL;
    if (unit->kind != UNIT_MODULE_PROCEDURE) {
        edit_replace(patcher->edits, unit->first, stub_heading(unit));
        if (is_kernel(procedure))
            lines =
                text_format("type(cufc_config)%s :: cufc_launch",
                            intent_spellings[symbol_is_pure(procedure) ? INTENT_IN : INTENT_NONE]);
        SymbolList variables = stub_variables(procedure);
        VEC_EACH (variable, variables)
            lines = join_lines(lines, declare(patcher, unit, *variable));
    }
    if (is_kernel(procedure))
        use_runtime(patcher);
    if (is_kernel(procedure) && !unit->interface)
        lines = join_lines(lines, kernel_body(patcher, procedure));
    edit_enclose(patcher->edits, unit->end, lines, NULL);
}
