// Hands each directive of OpenACC or OpenMP target to the rewrite for its kind.
#include "codegen/host_fortran/regions/patch.h"

#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"

// For the directives that open no region.
static void add_calls(Patcher *patcher, const Stmt *directive, const char *lines)
{
    const char *condition = condition_text(patcher, directive);
    add_use(patcher, "cufc_acc");
    if (lines)
        add_layer(patcher,
                  condition ? text_format("if (%s) then\n%s\nend if", condition, lines) : lines,
                  NULL);
}

// Of `set`, `init` and `shutdown`.
static const char *device_calls(Patcher *patcher, const Stmt *directive)
{
    const Clause *types = find_clause(directive, CLAUSE_DEVICE_TYPE);
    const char *number = clause_text(patcher, directive, CLAUSE_DEVICE_NUM);
    const char *queue = clause_text(patcher, directive, CLAUSE_DEFAULT_ASYNC);
    const char *type = types ? "cufc_acc_host" : "cufc_acc_current", *lines = NULL;
    for (int k = 0; types && k < types->modifiers.count; k++) {
        static const char *const GPUS[] = {
            "nvidia", "tesla", "acc_device_nvidia", "not_host", "default", "*", NULL};
        static const char *const HOSTS[] = {"host", "multicore", "acc_device_host", NULL};
        const char *word = types->modifiers.items[k];
        if (g_strv_contains(GPUS, word))
            type = "cufc_acc_gpu";
        else if (!g_strv_contains(HOSTS, word))
            error_at(types->at, "the device type '%s' is not supported", word);
    }
    // An `init` directive chooses its device too.
    if (number && !(acc_roles(directive) & ACC_SHUTDOWN))
        lines = text_format("call cufc_openacc_set_device_num(cufc_int(%s, 4), %s)", number, type);
    else if (types && acc_roles(directive) & ACC_SET)
        lines = text_format("call cufc_openacc_set_device_type(%s)", type);
    if (queue)
        lines = join_lines(
            lines, text_format("call cufc_openacc_set_default_async(cufc_int(%s, 4))", queue));
    if (number && acc_roles(directive) & ACC_SHUTDOWN)
        return text_format("call cufc_openacc_shutdown_device(cufc_int(%s, 4), %s)", number, type);
    if (!(acc_roles(directive) & ACC_SET))
        lines =
            join_lines(lines, text_format("call cufc_openacc_%s(%s)", directive->acc.name, type));
    return lines;
}

// In a procedure, `!$acc declare` opens a data region that a finalised local variable ends.
static void patch_declare(Patcher *patcher, Stmt *directive)
{
    Scope *scope = directive->info->scope;
    const StmtList body = scope->kind == SCOPE_BLOCK ? scope->construct->body : scope->unit->body;
    if (scope->kind == SCOPE_MODULE || scope->first_executable >= body.count)
        return;
    const char *lines = NULL;
    if (!is_openmp(directive)) {
        const char *holder = fresh_name(patcher, "scope");
        edit_replace(patcher->edits, directive, text_format("type(cufc_acc_scope) :: %s", holder));
        lines = text_format("%s\n%s%%is_open = .true.", open_directive(patcher, directive), holder);
    }
    for (int k = 0; is_openmp(directive) && k < scope->symbols.count; k++)
        lines = join_lines(lines,
                           declaring_call(scope->symbols.items[k], scope->symbols.items[k]->name));
    if (!lines)
        return;
    add_use(patcher, "cufc_acc");
    edit_lead(patcher->edits, body.items[scope->first_executable], lines);
}

void hide_directive(Patcher *patcher, const Stmt *directive)
{
    if (!is_openmp(directive))
        return;
    edit_replace_first(patcher->edits, directive, "");
    if (directive->end)
        edit_replace(patcher->edits, directive->end, "");
}

void patch_acc(Patcher *patcher, Stmt *directive)
{
    const unsigned roles = patcher->is_dual ? 0 : acc_roles(directive);
    if (is_for_target(&directive->acc))
        hide_directive(patcher, directive);
    if (roles & (ACC_DATA | ACC_HOST_DATA | ACC_ENTER | ACC_EXIT | ACC_UPDATE))
        add_layer(patcher, open_directive(patcher, directive), END_REGION);
    if (roles & ACC_HOST_DATA)
        patch_host_data(patcher, directive);
    if (roles & ACC_WAIT)
        add_calls(patcher, directive,
                  wait_calls(patcher, directive->acc.arguments, async_text(patcher, directive)));
    if (roles & (ACC_SET | ACC_INIT | ACC_SHUTDOWN))
        add_calls(patcher, directive, device_calls(patcher, directive));
    if (roles & ACC_DECLARE)
        patch_declare(patcher, directive);
    patch_statements(patcher, directive->body);
}
