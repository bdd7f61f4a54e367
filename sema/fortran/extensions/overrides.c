// Bindings whose procedures differ from those that they override, in ways that nvfortran allows:
// other names for the dummies, or a pointer to an extension of the type. Host code binds a
// forwarding procedure in their place.
#include "sema/fortran/extensions/extensions.h"

bool is_narrower_pointer(const Symbol *own, const Symbol *first)
{
    return symbol_has(own, ATTR_POINTER) && symbol_has(first, ATTR_POINTER) && !own->rank &&
           !first->rank && first->type.polymorphic && own->type.derived && first->type.derived &&
           type_extends(own->type.derived, first->type.derived) &&
           !(own->type.polymorphic && own->type.derived == first->type.derived);
}

const Symbol *loosely_overridden(const Symbol *binding)
{
    const Symbol *first = NULL;
    for (const DerivedType *type = binding->owner->parent; type; type = type->parent)
        if (table_get(type->members, binding->name))
            first = complete(table_get(type->members, binding->name));
    if (!first || first->kind != SYMBOL_BINDING || binding->kind != SYMBOL_BINDING ||
        !first->has_interface || !binding->has_interface || binding->runs != RUNS_ON_HOST ||
        symbol_has(binding, ATTR_DEFERRED) || binding->owner->scope->kind != SCOPE_MODULE ||
        first->dummies.count != binding->dummies.count)
        return NULL;
    bool differs = false;
    for (int i = 0; i < first->dummies.count; i++) {
        const Symbol *own = binding->dummies.items[i], *theirs = first->dummies.items[i];
        if (!own || !theirs || own->kind != SYMBOL_VARIABLE || !type_is_known(own->type))
            return NULL;
        differs |= own->name != theirs->name ||
                   (i != passed_object_position(binding) && is_narrower_pointer(own, theirs));
    }
    return differs ? first : NULL;
}

void review_override_keywords(const Review *review, ArgumentList arguments, const Value *call)
{
    const Symbol *first = value_binding(call) ? loosely_overridden(value_binding(call)) : NULL;
    VEC_EACH (argument, arguments)
        for (int i = 0; first && i < first->dummies.count; i++)
            if (value_binding(call)->dummies.items[i]->name == argument->keyword)
                fix_span(review, review->context.stmt,
                         (Span){argument->span.begin, argument->value->span.begin},
                         text_format("%s=", first->dummies.items[i]->name));
}
