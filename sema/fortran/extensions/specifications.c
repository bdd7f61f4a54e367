// Specification statements that repeat one another, say what cannot hold, or come too late.
#include "lexer/fortran/characters.h"
#include "parser/fortran/walk.h"
#include "sema/fortran/extensions/extensions.h"

#include <string.h>

// What the statements above have said.
typedef struct {
    Review *review;
    Scope *scope;
    const Stmt *stmt;
    GHashTable *said;          // "name attribute", for each that has been declared
    GHashTable *first_uses;    // by name: the statement that first needs its type
    const Stmt *namelist_home; // once a namelist statement has moved, where the next goes
} History;

static bool is_new(History *history, const char *name, const char *what)
{
    return g_hash_table_add(history->said, g_strconcat(name, " ", what, NULL));
}

// ---- Attributes ----

static bool is_in_bounds(const Scope *scope, const Symbol *dummy)
{
    VEC_EACH (array, scope->symbols)
        for (int axis = 0; (*array)->bounds && axis < (*array)->rank; axis++) {
            const Value *upper = (*array)->bounds[axis].upper;
            if (upper && upper->symbol == dummy)
                return true;
        }
    return false;
}

// Why an attribute is ignored; "" if that has been said already, and NULL if it is not.
static const char *fault_of(History *history, const char *name, const AttrSpec *attribute)
{
    Scope *scope = history->scope;
    const Symbol *symbol = scope_find(scope, name);
    AttrKind kind = attribute->kind;
    if (kind != ATTR_BIND && !is_new(history, name, attribute_spelling(kind)))
        return "is given this attribute again";
    if (!symbol)
        return (kind == ATTR_PUBLIC || kind == ATTR_PRIVATE) && !strpbrk(name, "(/") &&
                       !has_implicit_type(scope, name) && !scope_find_opaque(scope, name)
                   ? "is not declared"
                   : NULL;
    if ((kind == ATTR_INTENT || kind == ATTR_VALUE || kind == ATTR_OPTIONAL) && !symbol->is_dummy &&
        symbol->kind == SYMBOL_VARIABLE)
        return "is not a dummy argument";
    if (symbol->kind == SYMBOL_OPAQUE && symbol->mentions.count)
        return "";
    if (kind == ATTR_INTENT && attribute->intent == INTENT_IN)
        return g_hash_table_contains(history->review->defined, symbol) ? "" : NULL;
    if (kind == ATTR_INTENT && symbol_has(symbol, ATTR_VALUE))
        return "is passed by value, so nothing goes back to the caller";
    if (kind == ATTR_INTENT && attribute->intent == INTENT_OUT && is_in_bounds(scope, symbol))
        return "is intent(out), but gives the size of an array";
    if (kind == ATTR_INTENT && attribute->intent == INTENT_OUT &&
        needs_components_kept(history->review->unit, symbol))
        return "is intent(out), but its components must be allocated already";
    if (kind == ATTR_SAVE && (symbol->is_dummy || symbol->common))
        return "cannot be saved";
    if (kind == ATTR_EXTERNAL && (symbol->unit || is_use_associated(scope, name)))
        return "has an interface already";
    return NULL;
}

// An entity with a fault leaves an attribute statement, and takes the attribute out of a type
// declaration. Those that lose it without a fault get it back in a statement of their own.
static void review_attribute(History *history, const AttrSpec *attribute, bool *is_dropped)
{
    const Stmt *stmt = history->stmt;
    const Declaration *declaration = &stmt->declaration;
    const EntityList *entities = &declaration->entities;
    const char **faults = NEW_ARRAY(const char *, entities->count);
    bool is_removed = false;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        faults[i] = fault_of(history, entity->name, attribute);
        if (!faults[i] || is_dropped[i])
            continue;
        if (*faults[i])
            warning_at(span_location(stmt, entity->name_span), "'%s' %s", entity->name, faults[i]);
        *(declaration->type ? &is_removed : &is_dropped[i]) = true;
    }
    if (is_removed)
        fix_remove_item(history->review, attribute->span,
                        attribute == declaration->attributes.list.items
                            ? declaration->type->span.end
                            : attribute[-1].span.end,
                        NULL);
    for (int i = 0; declaration->type && i < entities->count; i++)
        if (!faults[i] && (is_removed || is_dropped[i]))
            fix(history->review, FIX_AFTER, stmt,
                text_format("%s :: %s", source_text(stmt->source, attribute->span),
                            entities->items[i].name));
}

// ---- Types ----

static bool repeats_type(History *history, const Entity *entity, const Symbol *symbol)
{
    const Declaration *declaration = &history->stmt->declaration;
    const Unit *unit = history->scope->unit;
    bool is_shaped =
        entity->shape.count > 0 || (declaration->attributes.set & ATTR_BIT(ATTR_DIMENSION));
    bool adds_shape =
        is_shaped && is_new(history, entity->name, attribute_spelling(ATTR_DIMENSION));
    g_autoptr(GString) type =
        g_string_new(source_text(history->stmt->source, declaration->type->span));
    g_string_replace(g_string_ascii_down(type), " ", "", 0);
    g_string_append(type, entity->length ? expr_text(entity->length) : "");
    // A contained function has its type from its definition, and a result may from the heading.
    bool is_repeat =
        !is_new(history, entity->name, type->str) ||
        (symbol->kind == SYMBOL_PROCEDURE && symbol->unit && symbol->unit->parent == unit) ||
        (unit->heading->type && symbol == unit->info->symbol->result && !symbol->rank);
    if (!is_repeat || entity->initial || adds_shape)
        return false;
    warning_at(span_location(history->stmt, entity->name_span), "'%s' is declared again",
               entity->name);
    return true;
}

// gfortran keeps the implicit type of a scalar that a bound or a parameter statement names first.
static bool moves_type(History *history, const Entity *entity, const Symbol *symbol)
{
    const Stmt *first = g_hash_table_lookup(history->first_uses, entity->name);
    if (!first || (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_CONSTANT) ||
        symbol->rank != 0 || entity->initial || entity->data.count > 0 ||
        !type_is_known(symbol->type) || symbol->type.class >= TYPE_CHARACTER)
        return false;
    Type implicit = scope_implicit_type(history->scope, entity->name);
    if (type_equal(implicit, symbol->type) ||
        (implicit.class == TYPE_UNKNOWN && symbol->type.class == TYPE_INTEGER &&
         (symbol->is_dummy || symbol->common)))
        return false;
    fix(history->review, FIX_BEFORE, first,
        text_format("%s :: %s", type_spelling(symbol->type), entity->name));
    return true;
}

static void review_declaration(History *history)
{
    const Stmt *stmt = history->stmt;
    const Declaration *declaration = &stmt->declaration;
    const EntityList *entities = &declaration->entities;
    bool *is_dropped = NEW_ARRAY(bool, entities->count);
    for (int i = 0; declaration->type && i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        const Symbol *symbol = scope_find(history->scope, entity->name);
        is_dropped[i] = symbol && (repeats_type(history, entity, symbol) ||
                                   moves_type(history, entity, symbol));
    }
    AttrSet seen = declaration->type ? ATTR_BIT(ATTR_DIMENSION) : 0;
    VEC_EACH (attribute, declaration->attributes.list) {
        if (attribute->kind < ATTR_CONSTANT && !(seen & ATTR_BIT(attribute->kind)))
            review_attribute(history, attribute, is_dropped); // CUDA's own never reach gfortran
        seen |= ATTR_BIT(attribute->kind);
    }
    bool keeps_any = false;
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        if (is_dropped[i])
            fix_remove_item(history->review, entity->span, keeps_any ? entity[-1].span.end : 0,
                            i + 1 < entities->count ? &entity[1].span : NULL);
        keeps_any |= !is_dropped[i];
    }
    if (entities->count > 0 && !keeps_any)
        fix(history->review, FIX_REMOVE, stmt, NULL);
    // `real, x`
    const char *text = stmt->source->text;
    int next =
        declaration->type ? (int)(skip_blanks(text + declaration->type->span.end) - text) : 0;
    if (text[next] == ',' && declaration->attributes.list.count == 0)
        fix_span(history->review, stmt, (Span){next, next + 1}, " ");
}

// ---- Order ----

static void note_use(History *history, const char *name)
{
    if (!g_hash_table_contains(history->first_uses, name))
        g_hash_table_insert(history->first_uses, (void *)name, (void *)history->stmt);
}

static void note_name(Expr *expr, void *history)
{
    if (expr->kind == EXPR_NAME)
        note_use(history, expr->name);
}

// A namelist statement goes below the declarations of its members. Later ones stay below it, since
// they may continue its group.
static void move_namelist(History *history)
{
    const Stmt *stmt = history->stmt, *home = history->namelist_home;
    VEC_EACH (group, stmt->groups)
        VEC_EACH (entity, group->entities) {
            const Symbol *member = scope_own(history->scope, entity->name);
            for (int i = 0; member && i < member->mentions.count; i++) {
                const Stmt *mention = member->mentions.items[i].stmt;
                if (mention->kind == STMT_DECLARATION &&
                    (!home || mention->source->index > home->source->index))
                    home = mention;
            }
        }
    if (!home || home->source->index < stmt->source->index)
        return;
    history->namelist_home = home;
    fix(history->review, FIX_AFTER, home, stmt->source->text);
    fix(history->review, FIX_REMOVE, stmt, NULL);
}

static bool is_made_pointer(const Unit *unit, const char *name)
{
    VEC_EACH (stmt, unit->body)
        if ((*stmt)->kind == STMT_ATTRIBUTE &&
            ((*stmt)->declaration.attributes.set & ATTR_BIT(ATTR_POINTER)))
            VEC_EACH (entity, (*stmt)->declaration.entities)
                if (entity->name == name)
                    return true;
    return false;
}

// An interface body for a procedure whose definition is at hand goes, unless it is that of the
// procedure pointer which a function returns.
static void review_interface(const Review *review, const Stmt *block)
{
    VEC_EACH (each, block->interface.bodies) {
        const Unit *body = *each, *host = body->parent;
        bool is_defined =
            host->name == body->name && host->info->symbol && !is_made_pointer(host, body->name);
        VEC_EACH (definition, host->contained)
            is_defined |= (*definition)->name == body->name;
        body->info->is_redundant = is_defined && !block->interface.abstract &&
                                   !(body->heading->prefixes.set & ATTR_BIT(ATTR_MODULE));
        if (body->info->is_redundant && block->interface.name.name)
            fix(review, FIX_BEFORE, block->end, text_format("procedure %s", body->name));
    }
}

// A function needs no parentheses, and its result has a type by its first letter even under
// implicit none.
static void review_function(const Review *review)
{
    const Unit *unit = review->unit;
    const Symbol *result = unit->info->symbol->result;
    Span dummies = unit->heading->dummies_span;
    if (dummies.begin == dummies.end)
        fix_span(review, unit->first, unit->heading->name.span, text_format("%s()", unit->name));
    if (!result || result->kind != SYMBOL_VARIABLE || unit->heading->type ||
        has_implicit_type(unit->info->scope, result->name) || has_unparsed(unit))
        return;
    VEC_EACH (mention, result->mentions)
        if (mention->stmt->kind == STMT_DECLARATION)
            return;
    const char *type = result->name[0] >= 'i' && result->name[0] <= 'n' ? "integer" : "real";
    warning_at(unit_location(unit), "the result of '%s' has no type, and is taken to be %s",
               unit->name, type);
    fix(review, FIX_DECLARE, NULL, text_format("%s :: %s", type, result->name));
}

// The kind in the prefix of an interface's function may be the host's without being imported.
static void import_prefix_name(Expr *name, void *context)
{
    const Review *review = context;
    const Unit *unit = review->unit;
    Scope *scope = unit->info->scope;
    const Symbol *meant = name->kind == EXPR_NAME ? scope_find(scope, name->name) : NULL;
    expr_each_child(name, import_prefix_name, context);
    if (!meant || meant->kind != SYMBOL_CONSTANT || meant->scope == scope ||
        is_use_associated(scope, name->name) || scope->names->opaque.count)
        return;
    const Stmt *next = unit->end;
    VEC_EACH (each, unit->body) {
        const Stmt *stmt = *each;
        next = next == unit->end && stmt->kind != STMT_USE ? stmt : next;
        bool is_imported = stmt->kind == STMT_IMPORT && !stmt->names.count;
        for (int i = 0; stmt->kind == STMT_IMPORT && i < stmt->names.count; i++)
            is_imported |= stmt->names.items[i].name == name->name;
        if (is_imported)
            return;
    }
    fix(review, FIX_BEFORE, next, text_format("import :: %s", name->name));
}

// What attribute statements alone name under implicit none, and nothing uses, is no variable.
static void review_variable(const Review *review, Symbol *symbol)
{
    bool is_untyped = symbol->implicitly_typed && symbol->type.class == TYPE_UNKNOWN &&
                      !symbol->is_dummy && !symbol->is_result && symbol->mentions.count &&
                      !has_implicit_type(symbol->scope, symbol->name);
    VEC_EACH (mention, symbol->mentions)
        is_untyped &= mention->stmt->kind == STMT_ATTRIBUTE;
    if (!is_untyped || symbol->scope->kind == SCOPE_MODULE ||
        scope_find_opaque(symbol->scope, symbol->name) ||
        is_in_expression(review->unit, symbol->name))
        return;
    warning_at(symbol->at, "'%s' is not declared", symbol->name);
    symbol->kind = SYMBOL_OPAQUE;
    symbol->space = SPACE_HOST;
}

void review_specifications(Review *review)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) first_uses = g_hash_table_new(NULL, NULL);
    const Unit *unit = review->unit;
    History history = {review, unit->info->scope, NULL, said, first_uses, NULL};
    if (unit->kind == UNIT_FUNCTION)
        review_function(review);
    if (has_unparsed(unit))
        return;
    const TypeSpec *prefix = unit->heading->type;
    if (unit->interface && prefix && prefix->kind_value &&
        !(unit->heading->prefixes.set & ATTR_BIT(ATTR_MODULE)))
        import_prefix_name(prefix->kind_value, review);
    VEC_EACH (symbol, history.scope->symbols)
        if ((*symbol)->kind == SYMBOL_VARIABLE)
            review_variable(review, *symbol);
    VEC_EACH (each, unit->body) {
        Stmt *stmt = *each;
        history.stmt = review->context.stmt = stmt;
        if (stmt->kind == STMT_DECLARATION || stmt->kind == STMT_ATTRIBUTE)
            review_declaration(&history);
        else if (stmt->kind == STMT_PARAMETER)
            VEC_EACH (entity, stmt->declaration.entities)
                note_use(&history, entity->name);
        else if (stmt->kind == STMT_NAMELIST)
            move_namelist(&history);
        else if (stmt->kind == STMT_INTERFACE)
            review_interface(review, stmt);
        else if (stmt->kind == STMT_IMPLICIT && stmt->implicit.none &&
                 !is_new(&history, "", "none"))
            fix(review, FIX_REMOVE, stmt, NULL);
        if (stmt->kind >= STMT_DECLARATION && stmt->kind <= STMT_PARAMETER)
            stmt_walk_exprs(stmt, note_name, &history);
    }
}
