// What the main program and the procedures of a file with CUDA do first.
#include "sema/fortran/extensions/extensions.h"

int standard_year(const Context *context)
{
    const char *year = flag_value(context, "-std=");
    return !year || *year != 'f'     ? 0
           : text_equal(year, "f95") ? 1995
                                     : (int)g_ascii_strtoll(year + 1, NULL, 10);
}

// The host describes each pointer that a region names, even one that the region will not follow.
static void nullify_pointers(const Review *review, const Stmt *first)
{
    const Scope *scope = review->context.scope;
    VEC_EACH (each, scope->symbols) {
        const Symbol *local = *each;
        const bool is_new = scope->kind == SCOPE_PROCEDURE && !symbol_is_saved(local);
        if (local->kind == SYMBOL_VARIABLE && local->scope == scope && is_new && !local->is_dummy &&
            !local->is_result && symbol_has(local, ATTR_POINTER))
            fix(review, FIX_START, first, text_format("nullify (%s)", local->name));
    }
}

void review_start(const Review *review)
{
    static const char *const setting_flags[TYPE_NONE + 1] = {[TYPE_INTEGER] = "-finit-integer=",
                                                             [TYPE_REAL] = "-finit-real=",
                                                             [TYPE_COMPLEX] = "-finit-real=",
                                                             [TYPE_LOGICAL] = "-finit-logical="};
    const Context *context = &review->context;
    const Scope *scope = context->scope;
    if (!scope->names->analysis->program->uses_cuda ||
        scope->first_executable == review->unit->body.count)
        return;
    const Stmt *first = review->unit->body.items[scope->first_executable];
    if (!has_unparsed(review->unit))
        nullify_pointers(review, first);
    if (review->unit->kind != UNIT_PROGRAM)
        return;
    // nvfortran keeps these in static memory, where they start as zero.
    for (int i = has_unparsed(review->unit) ? 0 : scope->symbols.count; i-- > 0;) {
        const Symbol *symbol = scope->symbols.items[i];
        const char *flag = setting_flags[symbol->type.class];
        bool is_unset_scalar = symbol->kind == SYMBOL_VARIABLE && symbol->rank == 0 &&
                               symbol->space == SPACE_HOST &&
                               !(symbol->attributes & ~ATTR_BIT(ATTR_TARGET)) && !symbol->initial &&
                               !symbol->in_data && !symbol->constant && !symbol->common &&
                               !symbol->is_equivalenced && !symbol->cray_pointer;
        if (flag && is_unset_scalar &&
            (symbol->mentions.count > 0 || !scope_find_opaque(symbol->scope, symbol->name)) &&
            !flag_value(context, flag))
            fix(review, FIX_START, first,
                text_format("%s = %s", symbol->name,
                            symbol->type.class == TYPE_LOGICAL ? ".false." : "0"));
    }
    // gfortran cannot be given these for generated code, but its library can still obey them.
    bool is_pedantic = flag_value(context, "-pedantic");
    if (standard_year(context) || is_pedantic) {
        fix(review, FIX_USE, NULL, "cufc_legacy");
        fix(review, FIX_START, first,
            text_format("call cufc_keep_standard(%d_4, %d_4)", standard_year(context),
                        is_pedantic));
    }
}
