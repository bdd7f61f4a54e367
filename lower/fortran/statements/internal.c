// The internal procedures of device code. They are written out at each call, where their host's
// variables are in reach.
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"

// The callee may change whatever its arguments were computed from.
static void freeze_parts(Routine *r, const Symbol *callee, const Symbol *dummy, IrExprList *parts)
{
    Convention convention = convention_of(r, callee, dummy);
    bool was_freezing = r->is_freezing;
    r->is_freezing = true;
    VEC_EACH (part, *parts) {
        if (convention == BY_VALUE)
            *part = temporary(r, dummy->name, (*part)->type, *part);
        else if (convention != BY_REFERENCE)
            *part = hold(r, *part);
        else if ((*part)->kind != IR_VARIABLE)
            *part = ir_dereference(hold(r, ir_address(*part)));
    }
    r->is_freezing = was_freezing;
}

IrExpr *expand_internal(Routine *r, const Symbol *callee, GHashTable *arguments,
                        const void **variants)
{
    for (int k = -1; k < callee->dummies.count; k++) {
        const Symbol *dummy = k < 0 ? callee->result : callee->dummies.items[k];
        IrExprList *parts = g_hash_table_lookup(arguments, dummy);
        if (parts)
            freeze_parts(r, callee, dummy, parts);
    }
    const IrType *type = returned_type(r, callee);
    IrExpr *result = type->kind == IR_VOID ? NULL : temporary(r, callee->name, type, NULL);
    for (const Routine *outer = r; outer->caller; outer = outer->caller) {
        if (outer->procedure == callee)
            refuse(r, r->at, "recursive internal procedure '%s' is not supported in device code",
                   callee->name);
    }
    Routine *host = r; // a sibling's call starts further in
    while (host && !(host->procedure && host->procedure->unit == callee->unit->parent))
        host = host->host;
    if (!host)
        refuse(
            r, r->at,
            "calling internal procedure '%s' from outside its host is not supported in device code",
            callee->name);
    Routine *inner = routine_new(r->lowering, r->function, &emit(r, IR_BLOCK)->body);
    inner->procedure = callee;
    inner->caller = r;
    inner->host = host;
    inner->recovery = r->recovery;
    inner->label_prefix = text_format("%scall_%d_", r->label_prefix, ++r->label_count);
    inner->arguments = arguments;
    inner->inlined_result = result;
    for (int k = 0; k < callee->dummies.count; k++)
        g_hash_table_insert(inner->variants, callee->dummies.items[k], (void *)variants[k]);
    lower_body(inner);
    emit_named_label(r, text_format("%sreturn", inner->label_prefix));
    return result;
}
