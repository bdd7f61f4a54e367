// Values that nvfortran supplies where a program gives none.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"

static bool is_unset_scalar(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE && symbol->rank == 0 && symbol->space == SPACE_HOST &&
           !(symbol->attributes & ~ATTR_BIT(ATTR_TARGET)) && !symbol->initial && !symbol->in_data &&
           !symbol->constant && !symbol->common && !symbol->is_equivalenced &&
           !symbol->cray_pointer &&
           (symbol->mentions.count > 0 || !scope_find_opaque(symbol->scope, symbol->name));
}

// nvfortran keeps a main program's variables in static memory, where they start as zero.
const char *clear_scalars(const Patcher *patcher, const Scope *scope)
{
    if (!patcher->uses_cuda || scope->kind != SCOPE_PROGRAM || has_unparsed(scope->unit))
        return NULL;
    const char *lines = NULL;
    VEC_EACH (symbol, scope->symbols) {
        Type type = (*symbol)->type;
        const char *zero = type_is_numeric(type) ? "0" : ".false.";
        if (is_unset_scalar(*symbol) && (type_is_numeric(type) || type.class == TYPE_LOGICAL))
            lines = join_lines(lines, text_format("%s = %s", (*symbol)->name, zero));
    }
    return lines;
}
