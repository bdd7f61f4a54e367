// Only an exact repeat is taken out; gfortran judges one that says anything new.
#include "codegen/host/repeats.h"

#include "base/arena.h"

static const AttrSet access_attributes = ATTR_BIT(ATTR_PUBLIC) | ATTR_BIT(ATTR_PRIVATE);

typedef struct {
    const Stmt *stmt;
    const Entity *entity;
} Declared;

// What a statement says of one of its names, in lower case and without blanks or colons.
static const char *description(Declared declared)
{
    const Stmt *stmt = declared.stmt;
    Span colons = stmt->declaration.colons;
    Span head = {stmt->span.begin, colons.end > colons.begin
                                       ? colons.begin
                                       : stmt->declaration.entities.items[0].span.begin};
    const char *text = text_format("%s%s", source_text(stmt->source, head),
                                   source_text(stmt->source, declared.entity->span));
    GString *plain = text_buffer();
    for (; *text; text++)
        if (!g_ascii_isspace(*text))
            g_string_append_c(plain, g_ascii_tolower(*text));
    return plain->str;
}

// `earlier` holds the first declaration of each name.
static bool was_said(GHashTable *earlier, Declared declared)
{
    Declared *first = g_hash_table_lookup(earlier, declared.entity->name);
    if (first)
        return !declared.entity->initial && text_equal(description(*first), description(declared));
    first = NEW(Declared);
    *first = declared;
    g_hash_table_insert(earlier, (void *)declared.entity->name, first);
    return false;
}

static bool has_access_in_declaration(const Stmt *stmt, const Entity *entity)
{
    const Symbol *symbol =
        stmt->kind == STMT_ATTRIBUTE ? scope_find(stmt->info->scope, entity->name) : NULL;
    AttrSet access = stmt->declaration.attributes.set & access_attributes;
    if (!symbol || symbol->scope != stmt->info->scope)
        return false;
    VEC_EACH (mention, symbol->mentions)
        if (mention->stmt->kind == STMT_DECLARATION &&
            (mention->stmt->declaration.attributes.set & access))
            return true;
    return false;
}

static void remove_entities(Patcher *patcher, const Stmt *stmt, const bool *is_repeat)
{
    const EntityList *entities = &stmt->declaration.entities;
    StringList kept = {0};
    for (int i = 0; i < entities->count; i++)
        if (!is_repeat[i])
            VEC_PUSH(kept, edited_span(patcher->edits, stmt->source, entities->items[i].span));
    if (kept.count == 0)
        edit_replace(patcher->edits, stmt, "");
    else
        edit_span(patcher->edits, stmt->source,
                  (Span){entities->items[0].span.begin, VEC_LAST(*entities).span.end},
                  comma_list(kept));
}

static void check_statement(Patcher *patcher, const Stmt *stmt, GHashTable *earlier)
{
    const EntityList *entities = &stmt->declaration.entities;
    bool *is_repeat = NULL;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        if (!was_said(earlier, (Declared){stmt, entity}) &&
            !has_access_in_declaration(stmt, entity))
            continue;
        warning_at(span_location(stmt, entity->name_span), "this repeats a declaration of '%s'",
                   entity->name);
        is_repeat = is_repeat ? is_repeat : NEW_ARRAY(bool, entities->count);
        is_repeat[i] = true;
    }
    if (is_repeat)
        remove_entities(patcher, stmt, is_repeat);
}

void forgive_repeats(Patcher *patcher, const Unit *unit)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) accesses = g_hash_table_new(NULL, NULL);
    VEC_EACH (each, unit->body) {
        const Stmt *stmt = *each;
        if (stmt->kind == STMT_DECLARATION)
            check_statement(patcher, stmt, types);
        else if (stmt->kind == STMT_ATTRIBUTE &&
                 (stmt->declaration.attributes.set & access_attributes))
            check_statement(patcher, stmt, accesses);
    }
}
