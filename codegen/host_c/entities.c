// Rewrites host code's uses of kernels and device variables. A device variable keeps its host
// declaration, whose address stands for it, and every mention goes to the real storage instead.
#include "base/text.h"
#include "codegen/host_c/edits.h"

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
        c_replace(edits, c_operand(call, 0)->span, text_format("cufc_c_%s", name));
        c_line(&code, "%s", handle_and_stub(lowered, kernel));
    } else if (g_str_has_prefix(name, "cudaFunc") || g_str_has_prefix(name, "cudaOccupancy")) {
        c_line(&code, "cufc_c_entry(%s)", handle_and_stub(lowered, kernel));
    } else {
        return;
    }
    c_replace(edits, argument->span, c_finish_code(&code));
}

static void patch_call(CEdits *edits, const CLowered *lowered, const CExpr *call)
{
    const CSymbol *callee = c_named_symbol(c_operand(call, 0));
    if (!callee)
        return;
    int arguments = 0;
    const CExpr *argument = c_symbol_argument(call, &arguments);
    if (argument) {
        const CSymbol *variable = c_passed_symbol(argument);
        c_replace(edits, c_operand(call, 0)->span, text_format("cufc_c_%s", callee->name));
        c_replace(edits, argument->span,
                  text_format("%s, sizeof %s", c_storage_text(variable), variable->name));
        for (int given = call->operands.count - 1; given < arguments; given++)
            c_surround(edits, (CSpan){call->span.last, call->span.last}, ", 0", "");
    }
    for (int i = 1; i < call->operands.count; i++) {
        const CSymbol *symbol = c_passed_symbol(c_operand(call, i));
        if (symbol && (symbol->flags & C_SPEC_GLOBAL))
            patch_kernel_argument(edits, lowered, call, c_operand(call, i));
    }
}

void c_patch_entities(CEdits *edits, const CLowered *lowered)
{
    const CProgram *program = lowered->program;
    VEC_EACH (symbol, program->globals) {
        const CSymbol *variable = *symbol;
        if (variable->kind != C_SYMBOL_VARIABLE || !(variable->flags & C_SPEC_DEVICE_DATA))
            continue;
        const char *storage =
            text_format("(*(__typeof__(%s) *)%s)", variable->name, c_storage_text(variable));
        VEC_EACH (name, variable->references)
            if ((*name)->access != C_ACCESS_NONE)
                c_replace(edits, (*name)->span, storage);
    }
    VEC_EACH (call, program->entity_calls)
        patch_call(edits, lowered, *call);
}
