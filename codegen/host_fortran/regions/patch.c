// Hands each OpenACC directive to the rewrite for its kind.
#include "codegen/host_fortran/regions/patch.h"

#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"

// For the directives that open no region.
static void add_calls(Patcher *patcher, const Stmt *directive, const char *lines)
{
    const char *condition = clause_text(patcher, directive, CLAUSE_IF);
    add_use(patcher, "cufc_acc");
    if (lines)
        add_layer(patcher,
                  condition ? text_format("if (%s) then\n%s\nend if", condition, lines) : lines,
                  NULL);
}

// Of `set`, `init` and `shutdown`.
static const char *device_calls(Patcher *patcher, const Stmt *directive)
{
    const unsigned roles = acc_roles(directive);
    const char *number = clause_text(patcher, directive, CLAUSE_DEVICE_NUM);
    const char *queue = clause_text(patcher, directive, CLAUSE_DEFAULT_ASYNC);
    const char *lines = NULL;
    if (number && !(roles & ACC_SHUTDOWN))
        lines = text_format("call cufc_acc_choose_device(%s)", number);
    if (queue)
        lines = join_lines(lines, text_format("call cufc_acc_set_default_async(%s)", queue));
    if (!(roles & ACC_SET))
        lines =
            join_lines(lines, text_format("call cufc_acc_%s(cufc_acc_gpu)", directive->acc.name));
    return lines;
}

// In a procedure, it opens a data region that a finalised local variable ends. Module variables
// go to the device when a directive or a kernel first names them.
static void patch_declare(Patcher *patcher, Stmt *directive)
{
    const Scope *scope = directive->info->scope;
    const StmtList body = scope->kind == SCOPE_BLOCK ? scope->construct->body : scope->unit->body;
    if (scope->kind == SCOPE_MODULE || scope->first_executable >= body.count)
        return;
    const char *holder = fresh_name(patcher, "scope");
    edit_replace(patcher->edits, directive, text_format("type(cufc_acc_scope) :: %s", holder));
    edit_lead(patcher->edits, body.items[scope->first_executable],
              text_format("%s\n%s%%is_open = .true.", open_directive(patcher, directive), holder));
}

void patch_acc(Patcher *patcher, Stmt *directive)
{
    const unsigned roles = patcher->is_dual ? 0 : acc_roles(directive);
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
