// Rewrites the uses of OpenACC's routines that no Fortran interface can serve.
#include "codegen/host_fortran/regions/calls.h"
#include "lower/fortran/usage.h"

bool calls_routine(const Value *call, const char *prefix)
{
    return call && call->kind == VALUE_CALL && value_generic(call) &&
           value_generic(call)->scope->is_library &&
           g_str_has_prefix(value_generic(call)->name, prefix);
}

static void ask_for_c_pointer(Patcher *patcher, const Value *call)
{
    if ((!calls_routine(call, "acc_malloc") && !calls_routine(call, "acc_deviceptr")) ||
        !call->syntax)
        return;
    const char *name = text_format("cufc_%s", value_generic(call)->name);
    add_use(patcher, text_format("openacc, only: %s", name));
    edit_expr(patcher->edits, call->syntax->apply.base, name);
}

static void adapt_actuals(Value *call, void *patcher)
{
    const SymbolList dummies = call->kind == VALUE_CALL ? call->symbol->dummies : (SymbolList){0};
    for (int k = 0; k < call->operands.count; k++) {
        const Symbol *dummy = k < dummies.count ? dummies.items[k] : NULL;
        if (dummy ? type_is_named(dummy->type, "c_ptr")
                  : call->kind == VALUE_INTRINSIC && call->intrinsic == INTRINSIC_C_ASSOCIATED)
            ask_for_c_pointer(patcher, call->operands.items[k]);
    }
}

static void adapt_calls(Value *value, void *patcher)
{
    value_walk(value, adapt_actuals, patcher);
}

void patch_openacc_routines(Patcher *patcher, Stmt *stmt)
{
    if (stmt->kind == STMT_USE && g_str_has_suffix(stmt_location(stmt).file, "/openacc_lib.h")) {
        edit_replace(patcher->edits, stmt, "");
        add_use(patcher, stmt->use.module.name);
    }
    if (patcher->frame->is_specification || !stmt->info)
        return;
    each_own_value(stmt, adapt_calls, patcher);
    if (stmt->kind == STMT_ASSIGNMENT &&
        type_is_named(stmt->assignment.target->info->type, "c_ptr"))
        ask_for_c_pointer(patcher, stmt->assignment.value->info);
    const Value *call = stmt->kind == STMT_CALL ? stmt->info->call : NULL;
    if (!calls_routine(call, "acc_attach") && !calls_routine(call, "acc_detach"))
        return;
    const char *owner =
        call->operands.items[0] ? owner_text(patcher, call->operands.items[0]) : NULL;
    if (owner)
        edit_span(patcher->edits, stmt->source, (Span){stmt->span.end - 1, stmt->span.end},
                  text_format(", object=%s)", owner));
}
