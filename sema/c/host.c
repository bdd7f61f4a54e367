// Checks what host code does with kernels, device functions and device variables.
#include "base/text.h"
#include "sema/c/sema.h"

static const struct {
    const char *name;
    int position, arguments; // of the variable, from 1; and with all the defaults given
} SYMBOL_CALLS[] = {
    {"cudaMemcpyToSymbol", 1, 5},      {"cudaMemcpyFromSymbol", 2, 5},
    {"cudaMemcpyToSymbolAsync", 1, 6}, {"cudaMemcpyFromSymbolAsync", 2, 6},
    {"cudaGetSymbolAddress", 2, 2},    {"cudaGetSymbolSize", 2, 2},
};

CExpr *c_symbol_argument(const CExpr *call, int *arguments)
{
    const CSymbol *callee = c_named_symbol(c_operand(call, 0));
    for (size_t i = 0; callee && i < G_N_ELEMENTS(SYMBOL_CALLS); i++) {
        if (!text_equal(callee->name, SYMBOL_CALLS[i].name) ||
            SYMBOL_CALLS[i].position >= call->operands.count)
            continue;
        CExpr *argument = c_operand(call, SYMBOL_CALLS[i].position);
        const CSymbol *variable = c_passed_symbol(argument);
        *arguments = SYMBOL_CALLS[i].arguments;
        return variable && (variable->flags & C_SPEC_DEVICE_DATA) ? argument : NULL;
    }
    return NULL;
}

static void check_use(const CExpr *name, CExprList passed)
{
    const CSymbol *symbol = name->symbol;
    Location at = name->token->at;
    VEC_EACH (argument, passed)
        if (c_span_holds((*argument)->span, name->token))
            return;
    if (symbol->kind == C_SYMBOL_FUNCTION && c_is_device_only(symbol))
        error_at(at,
                 "host code cannot use the device function '%s'; mark it '#pragma cuf device' "
                 "instead of __device__",
                 symbol->name);
    else if (symbol->flags & C_SPEC_SHARED)
        error_at(at, "host code cannot use the shared variable '%s'", symbol->name);
    else if (symbol->kind != C_SYMBOL_FUNCTION && !(symbol->flags & C_SPEC_MANAGED))
        error_at(
            at,
            "host code cannot use the device variable '%s'; copy it with cudaMemcpyToSymbol or "
            "cudaMemcpyFromSymbol",
            symbol->name);
}

void c_check_host_code(const CProgram *program)
{
    CExprList passed = {0};
    VEC_EACH (call, program->entity_calls) {
        int arguments = 0;
        CExpr *variable = c_symbol_argument(*call, &arguments);
        if (variable)
            VEC_PUSH(passed, variable);
        const CSymbol *callee = c_named_symbol(c_operand(*call, 0));
        if (!callee || !g_str_has_prefix(callee->name, "cudaLaunch"))
            continue;
        VEC_EACH (argument, (*call)->operands) {
            const CSymbol *kernel = c_passed_symbol(*argument);
            if (kernel && (kernel->flags & C_SPEC_GLOBAL) && kernel->definition)
                error_at((*call)->token->at,
                         "%s is not supported for the C kernel '%s'; use chevrons", callee->name,
                         kernel->name);
        }
    }
    VEC_EACH (name, program->host_uses)
        check_use(*name, passed);
}
