// Derived types: their components and bindings.
#include "sema/fortran/analysis.h"

Symbol *declare_type(Scope *scope, Stmt *definition)
{
    Name name = definition->type_definition.name;
    Symbol *symbol =
        symbol_new(SYMBOL_TYPE, name.name, span_location(definition, name.span), scope);
    DerivedType *type = symbol->derived = NEW(DerivedType);
    *type = (DerivedType){.name = name.name,
                          .at = symbol->at,
                          .scope = scope,
                          .definition = definition,
                          .attributes = definition->type_definition.attributes.set,
                          .is_partial = definition->type_definition.parameters.count > 0};
    type->canonical = type;
    symbol->type = type_derived(type);
    symbol->attributes = type->attributes & ~ATTR_BIT(ATTR_BIND);
    definition->info = NEW(StmtInfo);
    definition->info->symbol = symbol;
    declare_beside_generic(scope, symbol);
    return symbol;
}

static Symbol *add_member(DerivedType *type, SymbolKind kind, const char *name, Location at)
{
    Symbol *member = symbol_new(kind, name, at, type->scope);
    SymbolList *list = kind == SYMBOL_COMPONENT ? &type->components : &type->bindings;
    member->owner = type;
    member->index = list->count;
    VEC_PUSH(*list, member);
    table_put(&type->members, name, member);
    return member;
}

static void inherit(Symbol *symbol, const char *parent_name)
{
    DerivedType *type = symbol->derived;
    Context context = scope_context(type->scope);
    const Symbol *parent = find_type(&context, parent_name);
    if (!parent || parent->kind == SYMBOL_OPAQUE || type_extends(parent->derived, type)) {
        type->is_partial = true;
        symbol->opaque_module = parent ? parent->opaque_module : NULL;
        return;
    }
    type->parent = parent->derived;
    type->is_partial |= type->parent->is_partial;
    Symbol *component = add_member(type, SYMBOL_COMPONENT, parent_name, type->at);
    component->type = type_derived(type->parent);
    component->pending = NULL;
}

static void declare_members(DerivedType *type, Stmt *stmt)
{
    type->is_sequence |= stmt->kind == STMT_SEQUENCE;
    type->has_finalizer |= stmt->kind == STMT_FINAL;
    type->is_partial |= stmt->kind == STMT_UNPARSED;
    if (stmt->kind == STMT_DECLARATION) {
        VEC_EACH (entity, stmt->declaration.entities) {
            Location at = span_location(stmt, entity->name_span);
            declare_entity(add_member(type, SYMBOL_COMPONENT, entity->name, at), stmt, entity);
        }
    } else if (stmt->kind == STMT_BINDING) {
        const TypeSpec *interface = stmt->declaration.type;
        VEC_EACH (entity, stmt->declaration.entities) {
            Location at = span_location(stmt, entity->name_span);
            Symbol *binding = add_member(type, SYMBOL_BINDING, entity->name, at);
            binding->attributes = stmt->declaration.attributes.set;
            VEC_PUSH(binding->mentions, (Mention){stmt, entity});
            const char *target = entity->initial ? entity->initial->name : entity->name;
            binding->pending->interface = interface && interface->name ? interface->name : target;
        }
    } else if (stmt->kind == STMT_GENERIC) {
        const char *name = stmt->generic.name.name;
        Symbol *generic = table_get(type->members, name);
        if (!generic)
            generic = add_member(type, SYMBOL_GENERIC, name, stmt_location(stmt));
        VEC_EACH (specific, stmt->generic.specifics)
            generic_add_specific(generic, specific->name);
    }
}

static bool same_definition(const DerivedType *left, const DerivedType *right)
{
    bool same = left->is_sequence == right->is_sequence &&
                left->components.count == right->components.count;
    const AttrSet indirection = ATTR_BIT(ATTR_POINTER) | ATTR_BIT(ATTR_ALLOCATABLE);
    for (int i = 0; same && i < left->components.count; i++) {
        const Symbol *a = left->components.items[i], *b = right->components.items[i];
        bool both_point = symbol_has(a, ATTR_POINTER) && symbol_has(b, ATTR_POINTER) &&
                          a->type.class == TYPE_DERIVED && b->type.class == TYPE_DERIVED;
        same = a->name == b->name && a->rank == b->rank &&
               !((a->attributes ^ b->attributes) & indirection) &&
               symbol_size(a) == symbol_size(b) && a->type.length == b->type.length &&
               (both_point ? a->type.derived->name == b->type.derived->name
                           : type_equal(a->type, b->type));
    }
    return same;
}

// Bindings wait until they are called: their procedures need the type itself.
void complete_type(Symbol *symbol)
{
    DerivedType *type = symbol->derived;
    const AttrSpec *extends =
        attribute_find(&type->definition->type_definition.attributes, ATTR_EXTENDS);
    if (extends)
        inherit(symbol, extends->name);
    VEC_EACH (stmt, type->definition->body)
        declare_members(type, *stmt);
    VEC_EACH (component, type->components)
        complete(*component);
    if (type->is_sequence || (type->attributes & ATTR_BIT(ATTR_BIND))) {
        typedef VEC(DerivedType *) TypeList;
        Analysis *analysis = type->scope->names->analysis;
        TypeList *namesakes = table_get(analysis->shared_types, type->name);
        if (!namesakes) {
            namesakes = NEW(TypeList);
            table_put(&analysis->shared_types, type->name, namesakes);
        }
        VEC_EACH (other, *namesakes)
            if (same_definition(*other, type))
                type->canonical = *other;
        if (type->canonical == type)
            VEC_PUSH(*namesakes, type);
    }
}

static Symbol *as_type(Symbol *symbol)
{
    if (symbol && symbol->kind == SYMBOL_GENERIC)
        symbol = symbol->homonym;
    return symbol && (symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_OPAQUE)
               ? complete(symbol)
               : NULL;
}

Symbol *find_type(const Context *context, const char *name)
{
    Analysis *analysis = context->scope->names->analysis;
    Symbol *symbol = as_type(scope_find(context->scope, name));
    if (symbol)
        return symbol;
    symbol = as_type(find_cuda_builtin(analysis, name));
    if (symbol) {
        scope_unit(context->scope)->needs_dim3 = true;
        return symbol;
    }
    if (context->code != CODE_HOST)
        symbol = as_type(find_device_library(analysis, name));
    return symbol ? symbol : scope_find_opaque(context->scope, name);
}

Symbol *find_member(const DerivedType *type, const char *name)
{
    Symbol *member = NULL;
    for (; type && !member; type = type->parent)
        member = table_get(type->members, name);
    return member;
}
