// Takes CUDA attributes out of declarations.
#include "codegen/host_fortran/data/data.h"

#include "codegen/host_fortran/statements/statements.h"

static const AttrSet cuda_attributes =
    ATTR_BIT(ATTR_CONSTANT) | ATTR_BIT(ATTR_DEVICE) | ATTR_BIT(ATTR_MANAGED) |
    ATTR_BIT(ATTR_PINNED) | ATTR_BIT(ATTR_SHARED) | ATTR_BIT(ATTR_TEXTURE) |
    ATTR_BIT(ATTR_UNIFIED) | ATTR_BIT(ATTR_HOST) | ATTR_BIT(ATTR_GLOBAL) |
    ATTR_BIT(ATTR_GRID_GLOBAL) | ATTR_BIT(ATTR_LAUNCH_BOUNDS) | ATTR_BIT(ATTR_CLUSTER_DIMS);

static const Symbol *declared_symbol(const Patcher *patcher, const Entity *entity)
{
    const Stmt *parent = patcher->frame->stmt->parent;
    bool is_component = parent && parent->kind == STMT_TYPE_DEFINITION;
    return is_component || !patcher->frame->scope ? NULL
                                                  : scope_find(patcher->frame->scope, entity->name);
}

static void patch_contiguous_statement(Patcher *patcher, Stmt *stmt)
{
    const EntityList entities = stmt->declaration.entities;
    StringList kept = {0};
    VEC_EACH (entity, entities)
        if (!loses_contiguous(declared_symbol(patcher, entity)))
            VEC_PUSH(kept, edited_span(patcher->edits, stmt->source, entity->span));
    if (kept.count == 0)
        edit_replace(patcher->edits, stmt, "");
    else if (kept.count < entities.count)
        edit_span(patcher->edits, stmt->source,
                  (Span){entities.items[0].span.begin, VEC_LAST(entities).span.end},
                  comma_list(kept));
}

static void remove_attributes(Patcher *patcher, Stmt *stmt)
{
    Declaration *declaration = &stmt->declaration;
    AttrSet unwanted = cuda_attributes;
    if (declaration->attributes.set & ATTR_BIT(ATTR_CONTIGUOUS))
        VEC_EACH (entity, declaration->entities)
            if (loses_contiguous(declared_symbol(patcher, entity)))
                unwanted |= ATTR_BIT(ATTR_CONTIGUOUS);
    int previous_end = declaration->type->span.end;
    VEC_EACH (attribute, declaration->attributes.list) {
        if ((unwanted & ATTR_BIT(attribute->kind)) && attribute->span.end > previous_end)
            edit_span(patcher->edits, stmt->source, (Span){previous_end, attribute->span.end}, "");
        previous_end = attribute->span.end;
        // nvfortran lets an attribute be repeated.
        if (attribute->values.count == 0 && attribute->kind != ATTR_INTENT)
            unwanted |= ATTR_BIT(attribute->kind);
    }
}

static void patch_expressions(Patcher *patcher, Declaration *declaration)
{
    bool all_deferred = true;
    VEC_EACH (entity, declaration->entities) {
        patcher->frame->is_deferred = storage_of(declared_symbol(patcher, entity)) == STORAGE_LOCAL;
        all_deferred &= patcher->frame->is_deferred;
        VEC_EACH (bound, entity->shape)
            patch_read_syntax(patcher, *bound);
        patcher->frame->is_deferred = false;
        patch_read_syntax(patcher, entity->length);
        if (!entity->pointer_initial)
            patch_read_syntax(patcher, entity->initial);
    }
    if (declaration->type) {
        patch_read_syntax(patcher, declaration->type->kind_value);
        patch_read_syntax(patcher, declaration->type->length);
    }
    const AttrSpec *dimension = attribute_find(&declaration->attributes, ATTR_DIMENSION);
    patcher->frame->is_deferred = all_deferred;
    if (dimension)
        VEC_EACH (bound, dimension->values)
            patch_read_syntax(patcher, *bound);
}

void patch_declaration(Patcher *patcher, Stmt *stmt)
{
    Declaration *declaration = &stmt->declaration;
    AttrSet attributes = declaration->attributes.set;
    patch_expressions(patcher, declaration);
    if (declaration->type)
        remove_attributes(patcher, stmt);
    else if (attributes & cuda_attributes)
        edit_replace(patcher->edits, stmt, "");
    else if (attributes == ATTR_BIT(ATTR_CONTIGUOUS))
        patch_contiguous_statement(patcher, stmt);
}

void patch_heading(Patcher *patcher, const Unit *unit)
{
    VEC_EACH (prefix, unit->heading->prefixes.list)
        if (cuda_attributes & ATTR_BIT(prefix->kind))
            edit_span(patcher->edits, unit->first->source, prefix->span, "");
    const Symbol *procedure = unit->info->symbol;
    for (int i = 0; procedure && i < procedure->dummies.count; i++) {
        const Symbol *dummy = procedure->dummies.items[i];
        if (dummy && is_unchecked(dummy, procedure))
            edit_enclose(patcher->edits, unit->end,
                         text_format("!GCC$ ATTRIBUTES NO_ARG_CHECK :: %s", dummy->name), NULL);
    }
}

// An entity's own shape overrides a dimension attribute, which its neighbours may still need.
void redeclare_shape(Patcher *patcher, const Symbol *array, const char *shape)
{
    VEC_EACH (mention, array->mentions) {
        const Entity *entity = mention->entity;
        const SourceStatement *source = mention->stmt->source;
        if (entity->shape.count > 0)
            edit_span(patcher->edits, source, entity->shape_span, shape);
        else if (mention->stmt->kind == STMT_DECLARATION &&
                 (mention->stmt->declaration.attributes.set & ATTR_BIT(ATTR_DIMENSION)))
            edit_span(patcher->edits, source, entity->name_span,
                      text_format("%s%s", source_text(source, entity->name_span), shape));
    }
}
