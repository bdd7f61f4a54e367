// Kernels get module data through exporters, which can reach private variables too.
#include "codegen/host_fortran/data/data.h"

#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "codegen/host_fortran/regions/patch.h"

#include <inttypes.h>

static const char *exporter(const Patcher *patcher, const Symbol *variable, const char *name)
{
    // The exporter has its own use statement, so that the module does not pass the runtime on.
    Patcher inner = *patcher;
    inner.uses = (StringList){0};
    Passed passed = {variable->name, variable->type, variable->rank, variable};
    const char *body = pass_variable(&inner, "cufc_variable", passed, variable->at);

    bool is_mirrored = variable->acc_declared && !space_is_device(variable->space) &&
                       variable->space != SPACE_MANAGED;
    if (is_mirrored)
        body = text_format(
            "%s\ncall cufc_acc_export('%s', cufc_variable, %d_4, %" PRId64 "_8, cufc_acc_%s)", body,
            variable->name, variable->rank, type_bytes(variable->type),
            variable->acc_linked || symbol_has(variable, ATTR_POINTER) ? "optional" : "none");
    return text_format("subroutine %s(cufc_variable) bind(c, name='%s')\nuse cufc_host\n%s"
                       "type(cufc_argument) :: cufc_variable\n%s\nend subroutine",
                       name, variable_exporter_name(variable), is_mirrored ? "use cufc_acc\n" : "",
                       body);
}

void complete_module(Patcher *patcher, Unit *module)
{
    Scope *scope = module->info->scope;
    GString *declarations = text_buffer();
    GString *procedures = text_buffer();
    const char *declared = NULL, *symbol = NULL;
    VEC_EACH (variable, scope->symbols) {
        if ((*variable)->kind == SYMBOL_TYPE)
            forward_overrides(patcher, (*variable)->derived, procedures);
        if ((*variable)->kind != SYMBOL_VARIABLE || !variable_has_exporter(*variable))
            continue;
        const char *call =
            symbol_is_indirect(*variable) ? NULL : declaring_call(*variable, (*variable)->name);
        if (call && !symbol)
            symbol = text_format("%s_FIRST", variable_exporter_name(*variable));
        declared = join_lines(declared, call);
        const char *name = fresh_name(patcher, "export");
        g_string_append_printf(procedures, "%s\n", exporter(patcher, *variable, name));
        if (module->kind == UNIT_MODULE)
            g_string_append_printf(declarations, "private :: %s\n", name);
    }
    if (declared) { // static data of `declare` is present from the start
        const char *name = fresh_name(patcher, "declare");
        g_string_append_printf(
            procedures, "subroutine %s() bind(c, name='%s')\nuse cufc_acc\n%s\nend subroutine\n",
            name, symbol, declared);
        if (module->kind == UNIT_MODULE)
            g_string_append_printf(declarations, "private :: %s\n", name);
        VEC_PUSH(patcher->file->starters, symbol);
    }
    if (procedures->len > 0)
        edit_enclose(patcher->edits, module->end,
                     join_lines(module->contains ? NULL : "contains", procedures->str), NULL);
    if (declarations->len > 0)
        edit_enclose(patcher->edits, module->contains ? module->contains : module->end,
                     declarations->str, NULL);
}
