// Files the statements of a specification part under the symbols that they mention. Nothing is
// evaluated here; see complete.c.
#include "sema/directives/openacc.h"
#include "sema/fortran/extensions/extensions.h"

#include <string.h>

static const AttrSet ACCESS_ATTRIBUTES = ATTR_BIT(ATTR_PUBLIC) | ATTR_BIT(ATTR_PRIVATE);

// These may be given to a name that belongs to another scope.
static const AttrSet LOCAL_ATTRIBUTES = ATTR_BIT(ATTR_VOLATILE) | ATTR_BIT(ATTR_ASYNCHRONOUS);

static void set_access(Scope *scope, const char *name, AttrSet attributes)
{
    if (attributes & ACCESS_ATTRIBUTES)
        scope_set_access(scope, name,
                         attributes & ATTR_BIT(ATTR_PUBLIC) ? ATTR_PUBLIC : ATTR_PRIVATE);
}

static Symbol *declare_mentioned(Scope *scope, Stmt *stmt, Entity *entity)
{
    Symbol *symbol = scope_declare(scope, entity->name, span_location(stmt, entity->name_span));
    return symbol->kind == SYMBOL_GENERIC && symbol->homonym ? symbol->homonym : symbol;
}

static void note_mention(Symbol *symbol, Stmt *stmt, Entity *entity)
{
    VEC_PUSH(symbol->mentions, (Mention){stmt, entity});
    if (entity->shape.count)
        symbol->pending->shape = entity->shape;
    if (entity->length)
        symbol->pending->length = entity->length;
    if (entity->initial)
        symbol->pending->initial = entity->initial;
}

void declare_entity(Symbol *symbol, Stmt *stmt, Entity *entity)
{
    const Declaration *declaration = &stmt->declaration;
    if (!symbol->pending)
        return;
    symbol->attributes |= declaration->attributes.set;
    VEC_EACH (attribute, declaration->attributes.list) {
        if (attribute->kind == ATTR_INTENT)
            symbol->intent = attribute->intent;
        if (attribute->kind == ATTR_DIMENSION && attribute->values.count)
            symbol->pending->shape = attribute->values;
        if (attribute->kind == ATTR_BIND && attribute->values.count)
            symbol->pending->bind_name = attribute->values.items[0];
    }
    if (declaration->type) {
        Location at = span_location(stmt, entity->name_span);
        const TypeSpec *earlier = symbol->pending->type;
        if (earlier && symbol->scope->is_device_code)
            (earlier->kind == declaration->type->kind ? warning_at : error_at)(
                at, "'%s' already has a type", symbol->name);
        symbol->pending->type = declaration->type;
        symbol->at = at;
    }
    note_mention(symbol, stmt, entity);
    if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_COMPONENT)
        return;
    if (symbol_has(symbol, ATTR_PARAMETER))
        symbol->kind = SYMBOL_CONSTANT;
    else if (symbol_has(symbol, ATTR_INTRINSIC))
        symbol->kind = SYMBOL_INTRINSIC;
    else if (symbol_has(symbol, ATTR_EXTERNAL) ||
             (declaration->type && declaration->type->kind == SPEC_PROCEDURE))
        symbol->kind = SYMBOL_PROCEDURE;
}

static void declare_entities(Scope *scope, Stmt *stmt)
{
    AttrSet attributes = stmt->declaration.attributes.set;
    bool only_access = !stmt->declaration.type && !(attributes & ~ACCESS_ATTRIBUTES);
    if (stmt->declaration.entities.count == 0) {
        scope->saves_all |= (attributes & ATTR_BIT(ATTR_SAVE)) != 0;
        scope->names->private_by_default |= (attributes & ATTR_BIT(ATTR_PRIVATE)) != 0;
    }
    VEC_EACH (entity, stmt->declaration.entities) {
        set_access(scope, entity->name, attributes);
        if (!only_access && entity->name[0] != '/')
            declare_entity(declare_mentioned(scope, stmt, entity), stmt, entity);
    }
}

static bool gives_local_attribute(const Stmt *stmt)
{
    return stmt->kind == STMT_ATTRIBUTE && (stmt->declaration.attributes.set & LOCAL_ATTRIBUTES);
}

static void declare_implicit(Names *names, const Stmt *stmt)
{
    names->implicit_none |= stmt->implicit.none;
    VEC_EACH (rule, stmt->implicit.rules) {
        if (!names->implicit)
            names->implicit = NEW_ARRAY(TypeSpec *, LETTER_COUNT);
        for (int letter = 0; letter < LETTER_COUNT; letter++)
            if (rule->letters >> letter & 1)
                names->implicit[letter] = rule->type;
    }
}

// ---- Groups ----

static Symbol *declare_member(Scope *scope, Stmt *stmt, Entity *entity)
{
    Symbol *symbol = declare_mentioned(scope, stmt, entity);
    if (symbol->pending)
        note_mention(symbol, stmt, entity);
    return symbol;
}

// The name that an element or a substring starts with; NULL for anything else.
static const Expr *root_name(const Expr *object)
{
    while (object->kind == EXPR_APPLY)
        object = object->apply.base;
    return object->kind == EXPR_NAME ? object : NULL;
}

static void declare_group(Scope *scope, Stmt *stmt, const Group *group)
{
    if (stmt->kind == STMT_COMMON) {
        VEC_EACH (entity, group->entities)
            declare_member(scope, stmt, entity)->common = group->name ? group->name : "";
    } else if (stmt->kind == STMT_NAMELIST) {
        scope_declare(scope, group->name, span_location(stmt, group->span))->kind = SYMBOL_NAMELIST;
    } else if (stmt->kind == STMT_EQUIVALENCE) {
        VEC_EACH (object, group->objects) {
            const Expr *root = root_name(*object);
            if (root)
                scope_declare(scope, root->name, expr_location(root))->is_equivalenced = true;
        }
    } else {
        Symbol *pointer = scope_declare(scope, group->name, span_location(stmt, group->span));
        pointer->type = type_make(TYPE_INTEGER, 8);
        VEC_EACH (entity, group->entities)
            declare_member(scope, stmt, entity)->cray_pointer = pointer;
    }
}

static void declare_enumeration(Scope *scope, const Stmt *stmt)
{
    VEC_EACH (line, stmt->body) {
        if ((*line)->kind != STMT_ENUMERATOR)
            continue;
        VEC_EACH (entity, (*line)->declaration.entities) {
            Symbol *symbol = declare_member(scope, *line, entity);
            symbol->kind = SYMBOL_CONSTANT;
            symbol->attributes |= ATTR_BIT(ATTR_PARAMETER);
            if (symbol->pending)
                symbol->pending->stmt = stmt;
        }
    }
}

// ---- Generics and interfaces ----

static Symbol *declare_generic(Scope *scope, const char *name, Location at)
{
    Symbol *earlier = scope_own(scope, name);
    if (earlier && earlier->kind == SYMBOL_GENERIC)
        return earlier;
    Symbol *generic = symbol_new(SYMBOL_GENERIC, name, at, scope);
    generic->homonym = earlier;
    scope_add(scope, generic);
    return generic;
}

void generic_add_specific(Symbol *generic, const char *name)
{
    if (generic && generic->pending)
        VEC_PUSH(generic->pending->specifics, name);
}

void declare_beside_generic(Scope *scope, Symbol *symbol)
{
    Symbol *generic = scope_own(scope, symbol->name);
    if (generic && generic->kind == SYMBOL_GENERIC) {
        generic->homonym = symbol;
        VEC_PUSH(scope->symbols, symbol);
    } else {
        scope_add(scope, symbol);
    }
}

static void declare_interface(Scope *scope, const Stmt *stmt)
{
    Name name = stmt->interface.name;
    Symbol *generic =
        name.name ? declare_generic(scope, name.name, span_location(stmt, name.span)) : NULL;
    VEC_EACH (body, stmt->interface.bodies)
        generic_add_specific(generic, declare_procedure(scope, *body)->name);
    VEC_EACH (line, stmt->body)
        if ((*line)->kind == STMT_MODULE_PROCEDURE)
            VEC_EACH (specific, (*line)->names)
                generic_add_specific(generic, specific->name);
}

// ---- Directives ----

static unsigned ignore_flags(const char *letters)
{
    static const char flag_letters[] = "tkrdm"; // in the order of IgnoreFlag
    if (!*letters || strchr(letters, 'a'))
        return IGNORE_TYPE | IGNORE_KIND | IGNORE_RANK | IGNORE_DEVICE | IGNORE_MANAGED;
    unsigned flags = 0;
    for (int i = 0; flag_letters[i]; i++)
        if (strchr(letters, flag_letters[i]))
            flags |= 1U << i;
    return flags;
}

static void declare_scratch(Scope *scope, const Stmt *stmt)
{
    VEC_EACH (name, stmt->scratch.arrays) {
        Symbol *symbol = scope_own(scope, name->name);
        if (symbol)
            symbol->scratch = stmt;
        else
            error_at(span_location(stmt, name->span),
                     "the scratch directive names '%s', which is not declared here", name->name);
    }
}

// The clauses have yet to be analysed. `declare target` may name procedures too.
static void declare_acc(Scope *scope, const Directive *directive)
{
    if (!(directive->roles & ACC_DECLARE))
        return;
    expand_common_blocks(scope, directive->clauses);
    VEC_EACH (clause, directive->clauses)
        VEC_EACH (argument, clause->arguments) {
            const Expr *root = root_name(argument->value);
            Symbol *symbol = root ? scope_own(scope, root->name) : NULL;
            if (!symbol || symbol->kind != SYMBOL_VARIABLE || symbol->is_result)
                continue;
            symbol->acc_declared = true;
            symbol->acc_linked = text_equal(clause->name, "link");
            symbol->acc_copied_in = directive->is_openmp || strstr(clause->name, "copyin");
        }
}

// ---- Statement functions ----

static bool declare_statement_function(Scope *scope, const Stmt *stmt)
{
    if (scope->kind == SCOPE_BLOCK || stmt->kind != STMT_ASSIGNMENT)
        return false;
    const Expr *target = stmt->assignment.target;
    if (target->kind != EXPR_APPLY || target->apply.base->kind != EXPR_NAME)
        return false;
    VEC_EACH (argument, target->apply.arguments)
        if (argument->keyword || argument->value->kind != EXPR_NAME)
            return false;
    const Expr *name = target->apply.base;
    const Symbol *own = scope_own(scope, name->name);
    bool is_free = own ? own->kind == SYMBOL_VARIABLE && own->pending &&
                             !own->pending->shape.count && !own->is_dummy && !own->is_result
                       : !scope_find(scope, name->name) && !scope_find_opaque(scope, name->name);
    if (!is_free)
        return false;
    Symbol *function = scope_declare(scope, name->name, expr_location(name));
    function->kind = SYMBOL_STATEMENT_FUNCTION;
    function->pending->stmt = stmt;
    return true;
}

// ---- The specification part ----

static void declare_statement(Scope *scope, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_USE:
        scope_use(scope, stmt);
        break;
    case STMT_IMPLICIT:
        declare_implicit(scope->names, stmt);
        break;
    case STMT_DECLARATION:
    case STMT_ATTRIBUTE:
    case STMT_PARAMETER:
        if (!gives_local_attribute(stmt))
            declare_entities(scope, stmt);
        break;
    case STMT_COMMON:
    case STMT_NAMELIST:
    case STMT_EQUIVALENCE:
    case STMT_CRAY_POINTER:
        VEC_EACH (group, stmt->groups)
            declare_group(scope, stmt, group);
        break;
    case STMT_TYPE_DEFINITION:
        set_access(scope, declare_type(scope, stmt)->name, stmt->type_definition.attributes.set);
        break;
    case STMT_INTERFACE:
        declare_interface(scope, stmt);
        break;
    case STMT_GENERIC: {
        Symbol *generic = declare_generic(scope, stmt->generic.name.name, stmt_location(stmt));
        set_access(scope, generic->name, stmt->generic.attributes.set);
        VEC_EACH (specific, stmt->generic.specifics)
            generic_add_specific(generic, specific->name);
        break;
    }
    case STMT_ENUM:
        declare_enumeration(scope, stmt);
        break;
    case STMT_IGNORE_TKR:
        VEC_EACH (item, stmt->ignore_tkr)
            VEC_EACH (symbol, scope->symbols)
                if ((*symbol)->is_dummy &&
                    (!item->dummy.name || item->dummy.name == (*symbol)->name))
                    (*symbol)->ignored |= ignore_flags(item->letters);
        break;
    default:
        break;
    }
}

void declare_specifications(Scope *scope, const StmtList *body)
{
    VEC_EACH (stmt, *body)
        declare_statement(scope, *stmt);
    // These refer to names that may be declared after them, or belong to another scope.
    VEC_EACH (cursor, *body) {
        Stmt *stmt = *cursor;
        if (stmt->kind == STMT_SCRATCH)
            declare_scratch(scope, stmt);
        else if (stmt->kind == STMT_ACC)
            declare_acc(scope, &stmt->acc);
        else if (gives_local_attribute(stmt))
            VEC_EACH (entity, stmt->declaration.entities)
                if (scope_own(scope, entity->name) || !scope_find(scope, entity->name))
                    declare_entity(declare_mentioned(scope, stmt, entity), stmt, entity);
    }
    int next = 0;
    while (next < body->count &&
           (!stmt_is_executable(body->items[next]) || is_early_assignment(scope, body, next) ||
            declare_statement_function(scope, body->items[next])))
        next++;
    scope->first_executable = next;
}
