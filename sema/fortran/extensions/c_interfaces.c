// nvfortran gives C the addresses of arrays and strings, and does not ask whether their types are
// interoperable. Only where nothing points to CUDA do the standard's descriptors stay.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/host/host.h"

static bool is_foreign(Type type)
{
    const DerivedType *derived = type.class == TYPE_DERIVED ? type.derived : NULL;
    if (!derived || derived->scope->is_intrinsic)
        return type.class == TYPE_CHARACTER && type.length > 1;
    VEC_EACH (component, derived->components)
        if (symbol_has(*component, ATTR_POINTER) || symbol_has(*component, ATTR_ALLOCATABLE) ||
            is_foreign((*component)->type))
            return true;
    return !(derived->attributes & ATTR_BIT(ATTR_BIND));
}

// The layout is the same without bind(c).
void review_c_type(const Review *review)
{
    const Stmt *definition = review->context.stmt;
    const AttrSpec *bind = attribute_find(&definition->type_definition.attributes, ATTR_BIND);
    if (!bind || !definition->info->symbol || !is_foreign(definition->info->symbol->type))
        return;
    int comma = bind->span.begin;
    while (definition->source->text[comma] != ',')
        comma--;
    fix_remove_item(review, bind->span, comma, NULL);
}

bool loses_binding(const Symbol *procedure)
{
    if (!is_c_interface(procedure) || procedure->unit->interface->interface.abstract ||
        procedure->is_dummy)
        return false;
    bool has_foreign = procedure->type.class == TYPE_DERIVED && is_foreign(procedure->type);
    VEC_EACH (each, procedure->dummies) {
        const Symbol *dummy = *each;
        if (!dummy || dummy->kind != SYMBOL_VARIABLE)
            continue;
        // Only the binding gives C the descriptor that it expects.
        if ((dummy->shape > SHAPE_ASSUMED_SIZE || dummy->assumed_length ||
             symbol_has(dummy, ATTR_POINTER) || symbol_has(dummy, ATTR_ALLOCATABLE)) &&
            !wants_addresses(procedure))
            return false;
        has_foreign |= is_foreign(dummy->type);
    }
    return has_foreign;
}

void review_c_interface(const Review *review)
{
    const Unit *unit = review->unit;
    const Symbol *procedure = unit->info->symbol;
    if (loses_binding(procedure))
        fix_span(review, unit->first, attribute_find(&unit->heading->prefixes, ATTR_BIND)->span,
                 "");
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && (*dummy)->assumed_length && wants_addresses(procedure))
            VEC_EACH (mention, (*dummy)->mentions)
                if (mention->stmt->kind == STMT_DECLARATION) {
                    const Expr *own = mention->entity->length;
                    const Expr *length = own ? own : mention->stmt->declaration.type->length;
                    if (length)
                        fix_span(review, mention->stmt, length->span, "1");
                }
}
