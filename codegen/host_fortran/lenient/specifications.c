// Specification statements that repeat one another, say what cannot hold, or come too late.
#include "codegen/host_fortran/lenient/lenient.h"

#include "base/arena.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/lenient/imports.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/walk.h"

#include <string.h>

typedef struct {
    Patcher *patcher;
    Scope *scope;
    GHashTable *said;       // "name attribute", for each that has been declared
    GHashTable *first_uses; // by name: the statement that first needs its type
    const Stmt *stmt;
    bool has_implicit_none;
} Review;

static bool is_new(Review *review, const char *name, const char *what)
{
    return g_hash_table_add(review->said, g_strconcat(name, " ", what, NULL));
}

static void warn(const Review *review, const Entity *entity, const char *fault)
{
    warning_at(span_location(review->stmt, entity->name_span), "'%s' %s", entity->name, fault);
}

// ---- Attributes ----

static bool names_nothing(const Review *review, const Entity *entity, const Symbol *symbol)
{
    return !symbol && review->stmt->kind == STMT_ATTRIBUTE &&
           g_ascii_isalnum(entity->name[strlen(entity->name) - 1]) &&
           !types_implicitly(review->scope->unit) &&
           !scope_find_opaque(review->scope, entity->name);
}

static bool is_in_bounds(const Scope *scope, const Symbol *dummy)
{
    if (dummy->rank != 0 || dummy->type.class != TYPE_INTEGER)
        return false;
    VEC_EACH (array, scope->symbols)
        for (int axis = 0; (*array)->bounds && axis < (*array)->rank; axis++) {
            const Value *upper = (*array)->bounds[axis].upper;
            if (upper && upper->symbol == dummy)
                return true;
        }
    return false;
}

// Why an attribute is ignored; "" if that has been said already, and NULL if it is not.
static const char *fault_of(Review *review, const Entity *entity, const AttrSpec *attribute)
{
    const Symbol *symbol = scope_find(review->scope, entity->name);
    AttrKind kind = attribute->kind;
    if (kind != ATTR_BIND && !is_new(review, entity->name, attribute_spelling(kind)))
        return kind == ATTR_DIMENSION && review->stmt->kind == STMT_DECLARATION
                   ? NULL
                   : "is given this attribute again";
    if (kind == ATTR_PUBLIC || kind == ATTR_PRIVATE)
        return names_nothing(review, entity, symbol) ? "is not declared" : NULL;
    if (!symbol)
        return NULL;
    if (kind == ATTR_INTENT && attribute->intent == INTENT_IN)
        return g_hash_table_contains(review->patcher->file->overstepping, symbol) ? "" : NULL;
    if (kind == ATTR_INTENT && symbol_has(symbol, ATTR_VALUE))
        return "is passed by value, so nothing goes back to the caller";
    if (kind == ATTR_INTENT && attribute->intent == INTENT_OUT &&
        is_in_bounds(review->scope, symbol))
        return "is intent(out), but gives the size of an array";
    if (kind == ATTR_SAVE && (symbol->is_dummy || symbol->common))
        return "cannot be saved";
    if (kind == ATTR_EXTERNAL && (symbol->unit || is_use_associated(review->scope, entity->name)))
        return "has an interface already";
    return NULL;
}

// Entities without the fault get the attribute back in a statement of their own.
static void review_attribute(Review *review, const AttrSpec *attribute, bool *is_dropped)
{
    const Stmt *stmt = review->stmt;
    const EntityList *entities = &stmt->declaration.entities;
    StringList kept = {0};
    for (int i = 0; i < entities->count; i++) {
        const char *fault = is_dropped[i] ? "" : fault_of(review, &entities->items[i], attribute);
        if (!fault)
            VEC_PUSH(kept, entities->items[i].name);
        else if (*fault)
            warn(review, &entities->items[i], fault);
        is_dropped[i] |= fault && stmt->kind == STMT_ATTRIBUTE;
    }
    int remaining = 0;
    for (int i = 0; i < entities->count; i++)
        remaining += !is_dropped[i];
    if (kept.count == remaining || attribute->kind == ATTR_DIMENSION)
        return;
    remove_attribute(review->patcher, stmt, attribute);
    if (kept.count > 0)
        edit_enclose(
            review->patcher->edits, stmt, NULL,
            text_format("%s :: %s", source_text(stmt->source, attribute->span), comma_list(kept)));
}

// ---- Types ----

// Takes an entity's type out of its declaration; its attributes get statements of their own.
static void keep_attributes(Review *review, const Entity *entity, const AttrSet unwanted)
{
    const Stmt *stmt = review->stmt;
    VEC_EACH (attribute, stmt->declaration.attributes.list)
        if (!(unwanted & ATTR_BIT(attribute->kind)) && !is_cuda_attribute(attribute->kind) &&
            !fault_of(review, entity, attribute))
            edit_enclose(
                review->patcher->edits, stmt, NULL,
                text_format("%s :: %s", source_text(stmt->source, attribute->span), entity->name));
}

static const char *type_as_written(const Stmt *stmt, const Entity *entity)
{
    GString *text = g_string_new(NULL);
    for (const char *next = source_text(stmt->source, stmt->declaration.type->span); *next; next++)
        if (*next != ' ')
            g_string_append_c(text, g_ascii_tolower(*next));
    return text_finish(g_string_append(text, entity->length ? expr_text(entity->length) : ""));
}

// A contained function has its type from its definition, and a result may from the heading.
static bool has_type_from_heading(const Scope *scope, const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_PROCEDURE && symbol->unit && symbol->unit->parent == scope->unit)
        return true;
    return symbol->is_result && symbol->rank == 0 && scope->unit->heading->type &&
           type_equal(symbol->type, scope->procedure->type);
}

static bool repeats_type(Review *review, const Entity *entity, const Symbol *symbol)
{
    const Stmt *stmt = review->stmt;
    bool is_shaped =
        entity->shape.count > 0 || (stmt->declaration.attributes.set & ATTR_BIT(ATTR_DIMENSION));
    bool adds_shape = is_shaped && is_new(review, entity->name, "shape");
    if (entity->shape.count > 0)
        is_new(review, entity->name, attribute_spelling(ATTR_DIMENSION));
    bool is_repeat = !is_new(review, entity->name, type_as_written(stmt, entity)) ||
                     (symbol && has_type_from_heading(review->scope, symbol));
    if (!is_repeat || entity->initial || adds_shape)
        return false;
    warn(review, entity, "is declared again");
    keep_attributes(review, entity, ATTR_BIT(ATTR_DIMENSION));
    return true;
}

// gfortran keeps the implicit type of a scalar that a bound or a parameter statement names first.
static bool moves_type(Review *review, const Entity *entity, const Symbol *symbol)
{
    const Stmt *first = g_hash_table_lookup(review->first_uses, entity->name);
    if (!first || !symbol || (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_CONSTANT) ||
        symbol->rank != 0 || entity->initial || entity->data.count > 0 || symbol->assumed_length ||
        !type_is_known(symbol->type) || symbol->type.class >= TYPE_CHARACTER)
        return false;
    bool is_harmless = !types_implicitly(review->scope->unit) ||
                       (*entity->name >= 'i' && *entity->name <= 'n' &&
                        symbol->type.kind == review->scope->kinds.integer);
    if (symbol->type.class == TYPE_INTEGER && (symbol->is_dummy || symbol->common) && is_harmless)
        return false;
    edit_enclose(review->patcher->edits, first,
                 text_format("%s :: %s", type_spelling(symbol->type), entity->name), NULL);
    keep_attributes(review, entity, 0);
    return true;
}

static bool is_merely_typed_function(const Symbol *symbol)
{
    if (symbol->attributes || symbol->interface || symbol->unit)
        return false;
    return symbol->kind == SYMBOL_INTRINSIC ||
           (symbol->kind == SYMBOL_PROCEDURE && symbol->is_function && !symbol->has_interface);
}

// gfortran takes a name that has only a type for a variable, if a generated block calls it first.
// An intrinsic then does without its type, and any other function is declared external.
static bool drops_function(Review *review, const Symbol *symbol)
{
    Patcher *patcher = review->patcher;
    if (!symbol || symbol->scope != review->scope || !is_merely_typed_function(symbol) ||
        review->stmt->declaration.type->kind == SPEC_PROCEDURE ||
        !(patcher->uses_cuda || patcher->file->has_layers))
        return false;
    if (is_intrinsic_to_gfortran(patcher, symbol))
        return true;
    add_declaration(patcher, text_format("external :: %s", symbol->name));
    return false;
}

static void review_declaration(Review *review)
{
    const Stmt *stmt = review->stmt;
    const EntityList *entities = &stmt->declaration.entities;
    bool *is_dropped = NEW_ARRAY(bool, entities->count);
    for (int i = 0; stmt->kind == STMT_DECLARATION && i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        const Symbol *symbol = scope_find(review->scope, entity->name);
        is_dropped[i] = repeats_type(review, entity, symbol) ||
                        moves_type(review, entity, symbol) || drops_function(review, symbol);
    }
    AttrSet seen = 0;
    VEC_EACH (attribute, stmt->declaration.attributes.list) {
        if (!is_cuda_attribute(attribute->kind) && !(seen & ATTR_BIT(attribute->kind)))
            review_attribute(review, attribute, is_dropped);
        seen |= ATTR_BIT(attribute->kind);
    }
    remove_entities(review->patcher, stmt, is_dropped);
}

// ---- Order ----

static void note_use(Review *review, const char *name)
{
    if (!g_hash_table_contains(review->first_uses, name))
        g_hash_table_insert(review->first_uses, (void *)name, (void *)review->stmt);
}

static void note_name(Expr *expr, void *review)
{
    if (expr->kind == EXPR_NAME)
        note_use(review, expr->name);
}

static void note_names(Expr *expr, void *review)
{
    expr_walk(expr, note_name, review);
}

// A namelist statement goes below the last declaration of its members.
static void move_namelist(const Review *review)
{
    const Stmt *stmt = review->stmt, *last = stmt;
    VEC_EACH (group, stmt->groups)
        VEC_EACH (entity, group->entities) {
            const Symbol *member = scope_find(review->scope, entity->name);
            for (int i = 0; member && member->scope == review->scope && i < member->mentions.count;
                 i++)
                if (member->mentions.items[i].stmt->source->index > last->source->index)
                    last = member->mentions.items[i].stmt;
        }
    if (last == stmt)
        return;
    edit_enclose(review->patcher->edits, last, NULL, edited_stmt(review->patcher->edits, stmt));
    edit_replace(review->patcher->edits, stmt, "");
}

static void review_statement(Review *review)
{
    const Stmt *stmt = review->stmt;
    if (stmt->kind == STMT_DECLARATION || stmt->kind == STMT_ATTRIBUTE) {
        review_declaration(review);
    } else if (stmt->kind == STMT_PARAMETER) {
        VEC_EACH (entity, stmt->declaration.entities)
            note_use(review, entity->name);
    } else if (stmt->kind == STMT_NAMELIST) {
        move_namelist(review);
    } else if (stmt->kind == STMT_IMPLICIT && stmt->implicit.none) {
        if (review->has_implicit_none)
            edit_replace(review->patcher->edits, stmt, "");
        review->has_implicit_none = true;
    }
    if (stmt->kind == STMT_DECLARATION || stmt->kind == STMT_ATTRIBUTE ||
        stmt->kind == STMT_PARAMETER)
        stmt_each_expr(stmt, note_names, review);
}

void forgive_specifications(Patcher *patcher, const Unit *unit)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) first_uses = g_hash_table_new(NULL, NULL);
    Review review = {patcher, unit->info->scope, said, first_uses, NULL, false};
    if (has_unparsed(unit))
        return;
    VEC_EACH (stmt, unit->body) {
        review.stmt = *stmt;
        review_statement(&review);
    }
}

// ---- Single statements ----

void forgive_punctuation(Patcher *patcher, const Stmt *stmt)
{
    const char *text = stmt->source->text;
    if (stmt->kind == STMT_HEADING) {
        Span name = stmt->heading->name.span, dummies = stmt->heading->dummies_span;
        if (dummies.begin == dummies.end)
            edit_span(patcher->edits, stmt->source, name,
                      text_format("%s()", stmt->heading->name.name));
        return;
    }
    const Declaration *declaration = &stmt->declaration;
    if (!declaration->type || declaration->attributes.list.count > 0)
        return;
    int next = (int)(skip_blanks(text + declaration->type->span.end) - text);
    if (text[next] == ',')
        edit_span(patcher->edits, stmt->source, (Span){next, next + 1}, " ");
}

bool forgive_redundant_interface(Patcher *patcher, const Unit *body)
{
    const Stmt *block = body->interface;
    if (block->interface.abstract || (body->heading->prefixes.set & ATTR_BIT(ATTR_MODULE)))
        return false;
    bool is_defined = body->parent->name == body->name && body->parent->info->symbol;
    VEC_EACH (definition, body->parent->contained)
        is_defined |= (*definition)->name == body->name;
    if (!is_defined)
        return false;
    edit_remove_unit(patcher->edits, body);
    if (block->interface.name.name)
        edit_enclose(patcher->edits, block->end, text_format("procedure %s", body->name), NULL);
    return true;
}
