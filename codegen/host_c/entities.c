// What host code may do with kernels and device variables. A device variable keeps its host
// declaration, whose address stands for it, and every mention goes to the real storage instead.
#include "base/text.h"
#include "codegen/host_c/edits.h"

static const struct {
    const char *name;
    int position, arguments; // of the variable, from 1; and with all the defaults given
} SYMBOL_CALLS[] = {
    {"cudaMemcpyToSymbol", 1, 5},      {"cudaMemcpyFromSymbol", 2, 5},
    {"cudaMemcpyToSymbolAsync", 1, 6}, {"cudaMemcpyFromSymbolAsync", 2, 6},
    {"cudaGetSymbolAddress", 2, 2},    {"cudaGetSymbolSize", 2, 2},
};

static void call_own_version(CEdits *edits, const CExpr *call, const char *name)
{
    c_replace(edits, c_operand(call, 0)->span, text_format("cufc_c_%s", name));
}

// `passed` receives the argument that names the variable.
static void patch_symbol_call(CEdits *edits, const CExpr *call, const char *name, CExprList *passed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SYMBOL_CALLS); i++) {
        if (!text_equal(name, SYMBOL_CALLS[i].name) ||
            SYMBOL_CALLS[i].position >= call->operands.count)
            continue;
        CExpr *argument = c_operand(call, SYMBOL_CALLS[i].position);
        const CSymbol *variable = c_passed_symbol(argument);
        if (!variable || !(variable->flags & C_SPEC_DEVICE_DATA))
            continue;
        call_own_version(edits, call, name);
        c_replace(edits, argument->span,
                  text_format("%s, sizeof %s", c_storage_text(variable), variable->name));
        for (int given = call->operands.count - 1; given < SYMBOL_CALLS[i].arguments; given++)
            c_surround(edits, (CSpan){call->span.last, call->span.last}, ", 0", "");
        VEC_PUSH(*passed, argument);
    }
}

// A kernel of another file may be nvcc's, which has no handle.
static const char *handle_and_stub(const CLowered *lowered, const CSymbol *kernel)
{
    const char *launcher = c_public_launcher(kernel->name);
    VEC_EACH (launch, lowered->launches)
        if ((*launch)->kernel == kernel)
            launcher = (*launch)->launcher;
    return text_format(
        "({ extern cufc_c_handle %s_handle __attribute__((__weak__)); %s_handle; }), "
        "(cufc_c_launcher *)%s",
        launcher, launcher, kernel->name);
}

static void patch_kernel_argument(CEdits *edits, const CLowered *lowered, const CExpr *call,
                                  const CExpr *argument)
{
    const char *name = c_named_symbol(c_operand(call, 0))->name;
    const CSymbol *kernel = c_passed_symbol(argument);
    CCode code = c_new_code(argument->span.first);
    if (text_equal(name, "cudaFuncSetAttribute")) {
        call_own_version(edits, call, name);
        c_line(&code, "%s", handle_and_stub(lowered, kernel));
    } else if (g_str_has_prefix(name, "cudaFunc") || g_str_has_prefix(name, "cudaOccupancy")) {
        c_line(&code, "cufc_c_entry(%s)", handle_and_stub(lowered, kernel));
    } else {
        if (g_str_has_prefix(name, "cudaLaunch") && kernel->definition)
            error_at(call->token->at, "%s is not supported for the C kernel '%s'; use chevrons",
                     name, kernel->name);
        return;
    }
    c_replace(edits, argument->span, c_finish_code(&code));
}

static void patch_call(CEdits *edits, const CLowered *lowered, const CExpr *call, CExprList *passed)
{
    const CSymbol *callee = c_named_symbol(c_operand(call, 0));
    if (!callee)
        return;
    patch_symbol_call(edits, call, callee->name, passed);
    for (int i = 1; i < call->operands.count; i++) {
        const CSymbol *symbol = c_passed_symbol(c_operand(call, i));
        if (symbol && (symbol->flags & C_SPEC_GLOBAL))
            patch_kernel_argument(edits, lowered, call, c_operand(call, i));
    }
}

static bool is_device_bound(const CLowered *lowered, const CSymbol *function)
{
    VEC_EACH (bound, lowered->device_bound)
        if (*bound == function)
            return true;
    return false;
}

static void check_host_use(const CLowered *lowered, const CExpr *name, CExprList passed)
{
    const CSymbol *symbol = name->symbol;
    Location at = name->token->at;
    VEC_EACH (argument, passed)
        if (c_span_holds((*argument)->span, name->token))
            return;
    if (symbol->kind != C_SYMBOL_FUNCTION && !(symbol->flags & C_SPEC_MANAGED))
        error_at(at, "host code cannot use the %s variable '%s'%s",
                 symbol->flags & C_SPEC_SHARED ? "shared" : "device", symbol->name,
                 symbol->flags & C_SPEC_SHARED
                     ? ""
                     : "; copy it with cudaMemcpyToSymbol or cudaMemcpyFromSymbol");
    else if (symbol->kind == C_SYMBOL_FUNCTION && c_is_device_only(symbol))
        error_at(at,
                 "host code cannot use the device function '%s'; mark it '#pragma cuf device' "
                 "instead of __device__",
                 symbol->name);
    else if (is_device_bound(lowered, symbol))
        error_at(at, "'%s' uses CUDA's built-in functions or data, so host code cannot call it",
                 symbol->name);
}

static void redirect_mentions(CEdits *edits, const CSymbol *variable)
{
    const char *storage =
        text_format("(*(__typeof__(%s) *)%s)", variable->name, c_storage_text(variable));
    VEC_EACH (name, variable->references)
        if ((*name)->access != C_ACCESS_NONE)
            c_replace(edits, (*name)->span, storage);
}

void c_patch_entities(CEdits *edits, const CLowered *lowered)
{
    const CProgram *program = lowered->program;
    CExprList passed = {0};
    VEC_EACH (symbol, program->globals)
        if ((*symbol)->kind == C_SYMBOL_VARIABLE && ((*symbol)->flags & C_SPEC_DEVICE_DATA))
            redirect_mentions(edits, *symbol);
    VEC_EACH (call, program->entity_calls)
        patch_call(edits, lowered, *call, &passed);
    VEC_EACH (name, program->host_uses)
        check_host_use(lowered, *name, passed);
}
