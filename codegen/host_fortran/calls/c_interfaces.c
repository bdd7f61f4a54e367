// nvfortran gives C the addresses of arrays and strings, and does not ask whether their types are
// interoperable. Only where nothing points to CUDA do the standard's descriptors stay.
#include "codegen/host_fortran/calls/c_interfaces.h"

#include "codegen/host_fortran/data/data.h"

// ---- Types that are not interoperable ----

static bool has_foreign_component(const DerivedType *type);

static bool is_foreign(Type type)
{
    const DerivedType *derived = type.class == TYPE_DERIVED ? type.derived : NULL;
    if (!derived)
        return type.class == TYPE_CHARACTER && type.length > 1;
    return !derived->scope->is_intrinsic &&
           (!(derived->attributes & ATTR_BIT(ATTR_BIND)) || has_foreign_component(derived));
}

static bool has_foreign_component(const DerivedType *type)
{
    VEC_EACH (component, type->components)
        if (symbol_has(*component, ATTR_POINTER) || symbol_has(*component, ATTR_ALLOCATABLE) ||
            is_foreign((*component)->type))
            return true;
    return false;
}

void patch_c_type(Patcher *patcher, const Stmt *definition)
{
    const AttrSpec *bind = attribute_find(&definition->type_definition.attributes, ATTR_BIND);
    const Symbol *type = bind && definition->info ? definition->info->symbol : NULL;
    if (!type || !has_foreign_component(type->derived))
        return;
    int comma = bind->span.begin;
    while (definition->source->text[comma] != ',')
        comma--;
    edit_span(patcher->edits, definition->source, (Span){comma, bind->span.end}, "");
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

// ---- Interface bodies ----

static void drop_assumed_length(Patcher *patcher, const Symbol *dummy)
{
    VEC_EACH (mention, dummy->mentions) {
        const TypeSpec *type =
            mention->stmt->kind == STMT_DECLARATION ? mention->stmt->declaration.type : NULL;
        const Expr *length = mention->entity->length ? mention->entity->length
                             : type                  ? type->length
                                                     : NULL;
        if (length)
            edit_expr(patcher->edits, length, "1");
    }
}

void patch_interface_body(Patcher *patcher, const Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    if (!unit->interface)
        return;
    VEC_EACH (each, procedure->dummies) {
        const Symbol *dummy = *each;
        if (dummy && dummy->assumed_length && wants_addresses(procedure))
            drop_assumed_length(patcher, dummy);
        if (dummy && takes_bare_address(dummy, procedure))
            redeclare_shape(patcher, dummy, sequence_shape(dummy->rank, "*"));
    }
    if (loses_binding(procedure))
        edit_span(patcher->edits, unit->first->source,
                  attribute_find(&unit->heading->prefixes, ATTR_BIND)->span, "");
}
