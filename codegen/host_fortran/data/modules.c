// Kernels get module data through exporters, which can reach private variables too.
#include "codegen/host_fortran/data/data.h"

#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/lenient/lenient.h"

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
        body = text_format("%s\ncall cufc_acc_export(cufc_variable, %d, %" PRId64 "_8)", body,
                           variable->rank, type_bytes(variable->type));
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
    VEC_EACH (variable, scope->symbols) {
        if ((*variable)->kind == SYMBOL_TYPE)
            forward_overrides(patcher, (*variable)->derived, procedures);
        if ((*variable)->kind != SYMBOL_VARIABLE || !variable_has_exporter(*variable))
            continue;
        const char *name = fresh_name(patcher, "export");
        g_string_append_printf(procedures, "%s\n", exporter(patcher, *variable, name));
        if (module->kind == UNIT_MODULE)
            g_string_append_printf(declarations, "private :: %s\n", name);
    }
    if (procedures->len > 0)
        edit_enclose(patcher->edits, module->end,
                     join_lines(module->contains ? NULL : "contains", procedures->str), NULL);
    if (declarations->len > 0)
        edit_enclose(patcher->edits, module->contains ? module->contains : module->end,
                     declarations->str, NULL);
}
