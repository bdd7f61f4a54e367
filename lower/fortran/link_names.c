// The symbols by which host and device code find each other. Fortran's names are in lower case
// here, so words in capitals separate them without ambiguity.
#include "lower/fortran/procedures.h"

// Some global name that this file defines, and so no other does.
static const char *file_key(const Lowering *lowering)
{
    const Unit *unit = lowering->program->tree->units.items[0];
    if (unit->kind == UNIT_SUBMODULE)
        return text_format("%s_OF_%s", unit->name, unit->heading->ancestor);
    return unit->name ? unit->name : "MAIN";
}

static const char *scope_prefix(const Scope *scope)
{
    if (!scope || scope->kind == SCOPE_FILE)
        return "";
    if (!scope->name)
        return scope_prefix(scope->parent);
    return text_format("%s%s_HAS_", scope_prefix(scope->parent), scope->name);
}

static bool is_separate(const Symbol *procedure)
{
    return symbol_has(procedure, ATTR_MODULE) ||
           (procedure->unit && procedure->unit->kind == UNIT_MODULE_PROCEDURE);
}

static const char *qualified_name(const Symbol *procedure)
{
    const Scope *scope = procedure->scope;
    while (is_separate(procedure) && scope->parent && scope->parent->kind == SCOPE_MODULE)
        scope = scope->parent;
    return text_format("%s%s", symbol_is_external(procedure) ? "" : scope_prefix(scope),
                       procedure->name);
}

const char *kernel_launcher_name(const Lowering *lowering, const Symbol *kernel)
{
    if (kernel_is_foreign(kernel))
        return text_format("cufc_launch_%s_FROM_%s", kernel->bind_name, file_key(lowering));
    return text_format("cufc_launch_%s", qualified_name(kernel));
}

const char *region_launcher_name(const Lowering *lowering)
{
    return text_format("cufc_launch_%s_LOOP_%u", file_key(lowering),
                       g_hash_table_size(lowering->regions) + 1);
}

const char *procedure_link_name(const Symbol *procedure)
{
    if (procedure->runs == RUNS_AS_KERNEL)
        return NULL;
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && (*dummy)->kind == SYMBOL_PROCEDURE)
            return NULL; // it is compiled again for each actual procedure
    if (procedure->bind_name && *procedure->bind_name)
        return procedure->bind_name;
    if (symbol_is_external(procedure) || is_separate(procedure))
        return text_format("cufc_device_%s", qualified_name(procedure));
    return NULL;
}

bool variable_has_exporter(const Symbol *variable)
{
    return variable->kind == SYMBOL_VARIABLE && !variable->builtin && !variable->cray_pointer &&
           symbol_is_module_entity(variable) &&
           (variable->acc_declared || variable->space == SPACE_DEVICE ||
            variable->space == SPACE_MANAGED || variable->space == SPACE_CONSTANT);
}

const char *variable_exporter_name(const Symbol *variable)
{
    return text_format("cufc_export_%s%s", scope_prefix(variable->scope), variable->name);
}
