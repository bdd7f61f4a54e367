// Declares structs, unions and enumerations.
#include "base/arena.h"
#include "base/text.h"
#include "sema/c/sema.h"

static CType *find_tag(const CScope *scope, const CToken *tag, bool search_outwards)
{
    for (; tag && scope; scope = search_outwards ? scope->outer : NULL) {
        CType *type = scope->tags ? g_hash_table_lookup(scope->tags, tag->text) : NULL;
        if (type)
            return type;
    }
    return NULL;
}

static void define_enumeration(CSema *sema, CType *type, const CTagSpecifier *specifier)
{
    int64_t value = 0, lowest = 0, highest = 0;
    bool is_known = true;
    VEC_EACH (item, specifier->enumerators) {
        if ((*item)->width)
            is_known = c_analyse_integer(sema, (*item)->width, "an enumerator's value", &value);
        const CType *own = value == (int32_t)value ? c_basic(C_INT) : type;
        CSymbol *symbol =
            c_new_symbol(C_SYMBOL_ENUMERATOR, (*item)->name, is_known ? own : c_basic(C_INVALID));
        symbol->value = value;
        c_bind(sema->scope, symbol);
        lowest = MIN(lowest, value);
        highest = MAX(highest, value);
        *type = *c_integer_of(specifier->attributes.is_packed ? 1 : 4, lowest >= 0);
        while (c_wrap(type, lowest) != lowest || c_wrap(type, highest) != highest)
            *type = *c_integer_of(2 * type->bytes, lowest >= 0);
        value += value < INT64_MAX;
    }
}

static void add_field(CRecord *record, CField field)
{
    const CType *leaf = c_leaf_type(field.type);
    if (c_has_variable_size(field.type))
        record->unknown_layout = "a variable-length array";
    else if (leaf->record && leaf->record->unknown_layout)
        record->unknown_layout = leaf->record->unknown_layout;
    else if (!c_is_complete(leaf))
        record->unknown_layout = c_type_text(leaf);
    VEC_PUSH(record->fields, field);
}

static CField declared_field(CSema *sema, const CType *base, const CDeclaration *member,
                             const CDeclarator *declarator)
{
    const CAttributes *shared = &member->specifiers->attributes, *own = &declarator->attributes;
    CField field = {declarator->name ? declarator->name->text : NULL,
                    c_declared_type(sema, base, member, declarator),
                    .is_packed = shared->is_packed || own->is_packed};
    int64_t alignment = c_requested_alignment(sema, own), width = 0;
    field.alignment = c_requested_alignment(sema, shared);
    field.alignment = MAX(field.alignment, alignment);
    if (declarator->width) {
        if (!c_analyse_integer(sema, declarator->width, "a bit field's width", &width) ||
            width < 0 || width > 8 * c_size_of(field.type))
            field.type = c_basic(C_INVALID);
        field.is_bit_field = true;
        field.bit_width = (int)width;
    }
    return field;
}

static void define_record(CSema *sema, CRecord *record, const CTagSpecifier *specifier)
{
    VEC_EACH (item, specifier->members) {
        const CDeclaration *member = *item;
        if (member->assertion)
            continue;
        const CType *base = c_specified_type(sema, member);
        const CTagSpecifier *inner = member->specifiers->tag;
        if (member->declarators.count == 0 && inner && !inner->tag && base->record)
            add_field(record, (CField){.type = base});
        VEC_EACH (declarator, member->declarators)
            add_field(record, declared_field(sema, base, member, *declarator));
    }
    record->is_packed = specifier->attributes.is_packed;
    record->packing = specifier->span.last->packing;
    record->alignment = c_requested_alignment(sema, &specifier->attributes);
    if (specifier->attributes.unknown_layout)
        record->unknown_layout =
            text_format("the attribute %s", specifier->attributes.unknown_layout);
    c_lay_out(record);
}

const CType *c_tagged_type(CSema *sema, const CTagSpecifier *tag, bool declares_tag)
{
    CType *type = find_tag(sema->scope, tag->tag, !tag->has_body && !declares_tag);
    if (type && (type->record != NULL) == (tag->kind == C_TAG_ENUM))
        return c_refuse(sema, tag->tag, "'%s' is another kind of tag", tag->tag->text);
    if (type && tag->has_body && type->record && type->record->is_complete)
        return c_refuse(sema, tag->tag, "'%s' is defined twice", c_type_text(type));
    if (!type) {
        const char *name = tag->tag ? tag->tag->text : NULL;
        type = c_copy_type(c_basic(C_UNSIGNED));
        if (tag->kind != C_TAG_ENUM) {
            *type = (CType){C_TYPE_RECORD, .record = NEW(CRecord)};
            *type->record = (CRecord){name, .is_union = tag->kind == C_TAG_UNION};
        }
        if (name) {
            sema->scope->tags = sema->scope->tags ? sema->scope->tags : arena_table();
            g_hash_table_insert(sema->scope->tags, (void *)name, type);
        }
    }
    if (tag->has_body && type->record)
        define_record(sema, type->record, tag);
    else if (tag->has_body)
        define_enumeration(sema, type, tag);
    return type;
}
