// Chevron launches call the kernel's stub with the configuration as an extra first argument.
// Kernels that have no stub call their launcher in place.
#include "codegen/host_fortran/calls/launch.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

const char *argument_slot(int position)
{
    return text_format("cufc_arguments(%d)", position + 1);
}

const char *declare_launch(const char *launcher, int argument_count)
{
    return text_format("procedure(cufc_launcher), bind(c, name='%s') :: cufc_start\n"
                       "type(cufc_argument) :: cufc_arguments(%d)",
                       launcher, MAX(argument_count, 1));
}

static const char *pass_with(const char *procedure, const char *argument, Passed variable)
{
    const Symbol *symbol = variable.symbol;
    const char *lower =
        variable.rank > 0 && symbol ? text_format(", cufc_lbound(%s, kind=8)", variable.text) : "";
    const char *lines = text_format("call %s(%s, %s%s)", procedure, argument,
                                    object_operand(variable.type, variable.text), lower);
    const char *tests[] = {
        // for there being any data
        !symbol || !symbol_is_indirect(symbol) ? NULL
        : symbol_has(symbol, ATTR_ALLOCATABLE) ? "allocated"
                                               : "associated",
        symbol && symbol_has(symbol, ATTR_OPTIONAL) ? "present" : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        if (tests[i])
            lines = text_format("if (cufc_%s(%s)) then\n%s\nelse\ncall %s(%s)\nend if", tests[i],
                                variable.text, lines, procedure, argument);
    return lines;
}

const char *pass_value(const char *argument, Passed variable)
{
    const char *lines = pass_with("cufc_pass_value", argument, variable);
    if (!variable.symbol || !symbol_has(variable.symbol, ATTR_OPTIONAL) || variable.rank > 0)
        return lines;
    // The first extent says whether a value is present.
    return text_format("%s\nif (cufc_present(%s)) %s%%dimensions(2, 1) = 1", lines, variable.text,
                       argument);
}

const char *pass_address(const char *argument, Passed variable)
{
    bool is_assumed_size = variable.symbol && variable.symbol->shape == SHAPE_ASSUMED_SIZE;
    return pass_with(is_assumed_size ? "cufc_pass_assumed_size" : "cufc_pass", argument, variable);
}

const char *pass_variable(Patcher *patcher, const char *argument, Passed variable, Location at)
{
    const Symbol *symbol = variable.symbol;
    if (storage_of(symbol) < STORAGE_DEVICE_STATIC)
        return pass_address(argument, variable);
    return text_format(
        "call cufc_pass_static(%s, %s, %s, %s%s)", site_at(patcher, at), argument,
        object_operand(variable.type, variable.text), runtime_space(symbol->space, symbol->type),
        variable.rank > 0 ? text_format(", cufc_lbound(%s, kind=8)", variable.text) : "");
}

// ---- Configurations ----

static const char *launch_size(Patcher *patcher, Expr *size)
{
    if (!size || size->kind == EXPR_STAR)
        return "cufc_star";
    if (size->kind != EXPR_LIST) {
        patch_read_syntax(patcher, size);
        return size->info ? operand_text(patcher, size->info) : edited_expr(patcher->edits, size);
    }
    StringList sizes = {0};
    VEC_EACH (item, size->array.items) {
        const char *text = launch_size(patcher, *item);
        VEC_PUSH(sizes, text);
    }
    return text_format("[integer(8) :: %s]", comma_list(sizes));
}

const char *launch_configuration(Patcher *patcher, const char *function, const Chevrons *chevrons,
                                 const char *middle)
{
    use_runtime(patcher);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%s(%s", function, launch_size(patcher, chevrons->grid));
    g_string_append_printf(text, ", %s%s", launch_size(patcher, chevrons->block), middle);
    if (chevrons->bytes)
        g_string_append_printf(text, ", shared_bytes=%s", launch_size(patcher, chevrons->bytes));
    if (chevrons->stream)
        g_string_append_printf(text, ", stream=%s", launch_size(patcher, chevrons->stream));
    g_string_append_c(text, ')');
    return text_finish(text);
}

const char *launch_block(const char *launcher, int count, const char *passing, const char *config,
                         const char *afterwards)
{
    const char *start = text_format("call cufc_start(%s, cufc_arguments)", config);
    return text_format("block\n%s\n%s\nend block", declare_launch(launcher, count),
                       join_lines(passing, join_lines(start, afterwards)));
}

// ---- Kernels ----

static const char *pass_foreign(Patcher *patcher, const char *slot, Value *actual,
                                const Symbol *dummy)
{
    if (!actual)
        return text_format("call cufc_pass(%s)", slot);
    const char *text = text_of(patcher, actual);
    if (symbol_has(dummy, ATTR_VALUE)) {
        text = hoist_value(patcher, actual);
        return pass_value(slot, (Passed){text, actual->type, actual->rank, NULL});
    }
    if (actual->rank > 0 && !value_is_contiguous(actual))
        text = packed_array(patcher, actual, dummy);
    return pass_address(slot, (Passed){text, actual->type, actual->rank, NULL});
}

void patch_launch(Patcher *patcher, Stmt *stmt)
{
    const Chevrons *chevrons = stmt->call.chevrons;
    const char *config = launch_configuration(patcher, "cufc_chevrons", chevrons, "");
    const Value *call = stmt->info->call;
    info_at(stmt_location(stmt), "kernel '%s' is launched", expr_text(stmt->call.procedure));
    if (call && call->symbol && kernel_is_foreign(call->symbol)) {
        const char *passing = NULL;
        for (int i = 0; i < call->operands.count; i++)
            passing =
                join_lines(passing, pass_foreign(patcher, argument_slot(i), call->operands.items[i],
                                                 call->symbol->dummies.items[i]));
        edit_replace(patcher->edits, stmt,
                     launch_block(kernel_launcher_name(patcher->lowering, call->symbol),
                                  call->operands.count, passing, config, NULL));
        return;
    }
    if (stmt->call.arguments.count == 0)
        edit_span(patcher->edits, stmt->source, (Span){chevrons->span.begin, stmt->span.end},
                  text_format("(%s)", config));
    else
        edit_span(patcher->edits, stmt->source,
                  (Span){chevrons->span.begin, stmt->call.arguments.items[0].span.begin},
                  text_format("(%s, ", config));
}

void patch_kernel_actual(Patcher *patcher, Value *actual, const Symbol *procedure)
{
    const Symbol *kernel = actual->symbol;
    if (!kernel || kernel->runs != RUNS_AS_KERNEL || !is_runtime_procedure(procedure))
        return;
    const char *getter = fresh_name(patcher, "handle");
    use_runtime(patcher);
    add_layer(patcher,
              text_format("block\nprocedure(cufc_launcher), bind(c, name='%s_handle') :: %s",
                          kernel_launcher_name(patcher->lowering, kernel), getter),
              "end block");
    rewrite(patcher, actual, getter);
}
