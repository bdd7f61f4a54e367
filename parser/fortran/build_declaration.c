// Builds the trees of types, attributes, specification statements and headings.
#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/build.h"

#include <string.h>

static const struct {
    const char *word;
    TypeSpecKind kind;
    int bytes;
} TYPE_WORDS[] = {
    {"integer", SPEC_INTEGER, 0},     {"byte", SPEC_INTEGER, 1},
    {"real", SPEC_REAL, 0},           {"doubleprecision", SPEC_DOUBLE_PRECISION, 0},
    {"complex", SPEC_COMPLEX, 0},     {"doublecomplex", SPEC_DOUBLE_COMPLEX, 0},
    {"logical", SPEC_LOGICAL, 0},     {"character", SPEC_CHARACTER, 0},
    {"type", SPEC_TYPE, 0},           {"class", SPEC_CLASS, 0},
    {"procedure", SPEC_PROCEDURE, 0},
};

// A word that is no keyword names a derived type.
static TypeSpec *new_type(const char *word, Span span)
{
    TypeSpec *type = NEW(TypeSpec);
    *type = (TypeSpec){.kind = SPEC_TYPE, .span = span, .name = word};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPE_WORDS); i++)
        if (text_equal(word, TYPE_WORDS[i].word))
            *type = (TypeSpec){TYPE_WORDS[i].kind, span, .bytes = TYPE_WORDS[i].bytes};
    return type;
}

static void select_kind_and_length(Parser *parser, TypeSpec *type, ArgumentList selector)
{
    const bool has_length = type->kind == SPEC_CHARACTER;
    const bool has_kind =
        type->kind != SPEC_DOUBLE_PRECISION && type->kind != SPEC_DOUBLE_COMPLEX && !type->bytes;
    VEC_EACH (item, selector) {
        const char *keyword = item->keyword                          ? item->keyword
                              : has_length && item == selector.items ? "len"
                                                                     : "kind";
        if (text_equal(keyword, "len") && has_length && !type->length)
            type->length = item->value;
        else if (text_equal(keyword, "kind") && has_kind && !type->kind_value)
            type->kind_value = item->value;
        else
            reject(parser, item->span, "this type has no such parameter");
    }
}

// The inside of `type(...)`, `class(...)` or `procedure(...)`.
static void select_named_type(Parser *parser, TypeSpec *type, ArgumentList selector)
{
    if (type->kind == SPEC_PROCEDURE && !selector.count)
        return;
    if (selector.count != 1 || selector.items[0].keyword) {
        reject(parser, type->span, "expected one name in parentheses");
        return;
    }
    if (selector.items[0].value->kind == EXPR_STAR)
        return;
    TypeSpec *inner = type_of_expr(parser, selector.items[0].value);
    if (inner->name) {
        type->name = inner->name;
        type->parameters = inner->parameters;
    } else if (type->kind == SPEC_PROCEDURE) {
        type->result = inner;
    } else {
        inner->span = type->span;
        *type = *inner;
    }
}

TypeSpec *make_type(Parser *parser, const char *word, ArgumentList selector, Span span)
{
    TypeSpec *type = new_type(word, span);
    if (type->name)
        type->parameters = selector;
    else if (type->kind < SPEC_TYPE)
        select_kind_and_length(parser, type, selector);
    else if (!parser->error)
        select_named_type(parser, type, selector);
    return type;
}

TypeSpec *make_starred_type(Parser *parser, const char *word, Expr *length, Span span)
{
    enum { WIDEST_TYPE = 32 };
    TypeSpec *type = new_type(word, span);
    guint64 bytes = 0;
    if (type->kind == SPEC_CHARACTER)
        type->length = length;
    else if (type->kind < SPEC_TYPE && length->kind == EXPR_INTEGER &&
             g_ascii_string_to_unsigned(length->literal.text, 10, 1, WIDEST_TYPE, &bytes, NULL))
        type->bytes = (int)bytes;
    else
        reject(parser, length->span, "expected the size of an intrinsic type in bytes");
    return type;
}

TypeSpec *type_of_expr(Parser *parser, Expr *expr)
{
    if (expr->kind == EXPR_BINARY && expr->operation.op == OP_MULTIPLY)
        return make_starred_type(parser, name_of(parser, expr->operation.left).name,
                                 expr->operation.right, expr->span);
    if (expr->kind == EXPR_APPLY)
        return make_type(parser, name_of(parser, expr->apply.base).name, expr->apply.arguments,
                         expr->span);
    TypeSpec *type = new_type(name_of(parser, expr).name, expr->span);
    if (type->kind >= SPEC_TYPE && !type->name) // a derived type may be called `class`
        *type = (TypeSpec){.kind = SPEC_TYPE, .span = expr->span, .name = expr->name};
    return type;
}

static Name sole_name(Parser *parser, const Word *given)
{
    NameList names = names_of(parser, given->arguments);
    if (names.count == 1)
        return names.items[0];
    reject(parser, given->span, "expected one name in parentheses after '%s'", given->name);
    return (Name){0};
}

static void add_attribute(Parser *parser, Attributes *attributes, const Word *given)
{
    static const char *const INTENTS[] = {
        [INTENT_IN] = "in", [INTENT_OUT] = "out", [INTENT_INOUT] = "inout"};
    const ArgumentList arguments = given->arguments;
    AttrSpec spec = {.span = given->span};
    while (spec.kind < ATTR_COUNT && !text_equal(attribute_spelling(spec.kind), given->name))
        spec.kind++;
    if (spec.kind == ATTR_COUNT) {
        reject(parser, given->span, "'%s' is not an attribute", given->name);
        return;
    }
    if (spec.kind == ATTR_INTENT) {
        const char *word = sole_name(parser, given).name;
        for (Intent intent = INTENT_IN; intent <= INTENT_INOUT; intent++)
            if (text_equal(word, INTENTS[intent]))
                spec.intent = intent;
        if (!spec.intent)
            reject(parser, given->span, "expected intent 'in', 'out' or 'inout'");
    } else if (spec.kind == ATTR_BIND) {
        if (arguments.count == 2 && text_equal(arguments.items[1].keyword, "name"))
            VEC_PUSH(spec.values, arguments.items[1].value);
        if (arguments.count != spec.values.count + 1 ||
            !text_equal(word_at(parser, arguments.items[0].span), "c"))
            reject(parser, given->span, "expected 'bind(c)' or 'bind(c, name=...)'");
    } else if (spec.kind == ATTR_EXTENDS || (spec.kind == ATTR_PASS && arguments.count)) {
        spec.name = sole_name(parser, given).name;
    } else if (spec.kind == ATTR_DIMENSION || spec.kind == ATTR_CODIMENSION ||
               spec.kind == ATTR_LAUNCH_BOUNDS || spec.kind == ATTR_CLUSTER_DIMS) {
        spec.values = positional(parser, arguments);
    } else if (arguments.count) {
        reject(parser, given->span, "'%s' takes no arguments", given->name);
    }
    parser->has_cuda_syntax |= spec.kind >= ATTR_CONSTANT && spec.kind <= ATTR_CLUSTER_DIMS;
    attributes->set |= ATTR_BIT(spec.kind);
    VEC_PUSH(attributes->list, spec);
}

Attributes make_attributes(Parser *parser, WordList words)
{
    Attributes attributes = {0};
    VEC_EACH (given, words) {
        if (!text_equal(given->name, "attributes") || !given->arguments.count) {
            add_attribute(parser, &attributes, given);
            continue;
        }
        parser->has_cuda_syntax = true;
        NameList members = names_of(parser, given->arguments);
        VEC_EACH (member, members)
            add_attribute(parser, &attributes, &(Word){.name = member->name, .span = given->span});
    }
    return attributes;
}

Entity *make_entity(Parser *parser, Name name, ArgumentList shape, Span shape_span)
{
    Entity *entity = NEW(Entity);
    *entity = (Entity){.name = name.name,
                       .span = {name.span.begin, MAX(name.span.end, shape_span.end)},
                       .name_span = name.span,
                       .shape = positional(parser, shape),
                       .shape_span = shape_span};
    if (!shape.count && shape_span.end > shape_span.begin)
        reject(parser, shape_span, "expected the bounds of an array");
    return entity;
}

Stmt *make_declaration(Parser *parser, TypeSpec *type, WordList attributes, EntityList entities)
{
    Stmt *stmt = new_stmt(parser, STMT_DECLARATION);
    stmt->declaration = (Declaration){type, make_attributes(parser, attributes), entities};
    const AttrSpec *dimension = attribute_find(&stmt->declaration.attributes, ATTR_DIMENSION);
    if (dimension && !dimension->values.count)
        reject(parser, dimension->span, "expected the bounds of an array after 'dimension'");
    return stmt;
}

Stmt *make_attribute_statement(Parser *parser, Word attribute, EntityList entities)
{
    Stmt *stmt = new_stmt(parser, STMT_ATTRIBUTE);
    Attributes attributes = make_attributes(parser, (WordList){&attribute, 1, 0});
    const AttrSet access = ATTR_BIT(ATTR_PUBLIC) | ATTR_BIT(ATTR_PRIVATE);
    if (!entities.count && !(attributes.set & (access | ATTR_BIT(ATTR_SAVE))))
        reject(parser, attribute.span, "expected names after '%s'", attribute.name);
    VEC_EACH (entity, entities)
        if (attributes.set & access && entity->shape.count) // `write(formatted)`
            *entity =
                *make_entity(parser, name_at(parser, entity->span), (ArgumentList){0}, (Span){0});
    stmt->declaration = (Declaration){NULL, attributes, entities};
    return stmt;
}

Stmt *make_parameter_statement(Parser *parser, ArgumentList definitions)
{
    Stmt *stmt = new_stmt(parser, STMT_PARAMETER);
    add_attribute(parser, &stmt->declaration.attributes, &(Word){.name = "parameter"});
    VEC_EACH (item, definitions) {
        if (!item->keyword) {
            reject(parser, item->span, "expected 'name = value'");
            break;
        }
        Span name = {item->span.begin, item->span.begin + (int)strlen(item->keyword)};
        VEC_PUSH(stmt->declaration.entities, (Entity){.name = item->keyword,
                                                      .span = item->span,
                                                      .name_span = name,
                                                      .initial = item->value});
    }
    return stmt;
}

void add_implicit_rule(Parser *parser, Stmt *stmt, TypeSpec *type, ArgumentList letters)
{
    ImplicitRule rule = {type, 0};
    VEC_EACH (item, letters) {
        const char *word = word_at(parser, item->span);
        size_t length = strlen(word);
        char first = word[0], last = word[length - 1];
        if (!g_ascii_islower(first) || !g_ascii_islower(last) || first > last ||
            (length != 1 && (length != 3 || word[1] != '-'))) {
            reject(parser, item->span, "expected a letter or a range of letters");
            return;
        }
        rule.letters |= (2U << (last - 'a')) - (1U << (first - 'a'));
    }
    VEC_PUSH(stmt->implicit.rules, rule);
}

void add_implicit_spec(Parser *parser, Stmt *stmt, Expr *spec)
{
    Expr *base = spec->kind == EXPR_APPLY ? spec->apply.base : spec;
    ArgumentList arguments = base == spec ? (ArgumentList){0} : spec->apply.arguments;
    if (base->kind == EXPR_NAME && text_equal(base->name, "none")) {
        stmt->implicit.none = !arguments.count;
        VEC_EACH (item, arguments)
            stmt->implicit.none |= text_equal(word_at(parser, item->span), "type");
    } else if (arguments.count) {
        add_implicit_rule(parser, stmt, type_of_expr(parser, base), arguments);
    } else {
        reject(parser, spec->span, "expected 'none', or a type and letters in parentheses");
    }
}

void add_group_member(Stmt *stmt, const Entity *member)
{
    if (!stmt->groups.count)
        VEC_PUSH(stmt->groups, (Group){.span = member->span});
    Group *group = &VEC_LAST(stmt->groups);
    VEC_PUSH(group->entities, *member);
    group->span.end = member->span.end;
}

Stmt *make_use(Parser *parser, Span nature, Span module)
{
    Stmt *stmt = new_stmt(parser, STMT_USE);
    stmt->use.module = name_at(parser, module);
    if (text_equal(word_at(parser, nature), "non_intrinsic")) {
        stmt->use.nature = NATURE_NON_INTRINSIC;
    } else if (nature.end) {
        expect_word(parser, nature, "intrinsic");
        stmt->use.nature = NATURE_INTRINSIC;
    }
    return stmt;
}

Stmt *make_heading(Parser *parser, Span keyword, Span name)
{
    Stmt *stmt = keyword_stmt(parser, STMT_HEADING, keyword);
    stmt->heading = NEW(Heading);
    stmt->heading->name = name_at(parser, name);
    stmt->heading->dummies_span = (Span){name.end, name.end};
    return stmt;
}

Stmt *make_procedure_heading(Parser *parser, Span keyword, Word procedure, WordList prefixes,
                             WordList suffixes)
{
    const char *text = parser->source->text;
    Span name = {procedure.span.begin, (int)(skip_name(text + procedure.span.begin) - text)};
    Stmt *stmt = make_heading(parser, keyword, name);
    if (procedure.span.end > name.end)
        stmt->heading->dummies_span =
            (Span){(int)(skip_blanks(text + name.end) - text), procedure.span.end};
    ExprList dummies = positional(parser, procedure.arguments);
    VEC_EACH (dummy, dummies)
        VEC_PUSH(stmt->heading->dummies, (*dummy)->kind == EXPR_STAR
                                             ? name_at(parser, (*dummy)->span)
                                             : name_of(parser, *dummy));
    VEC_EACH (suffix, suffixes)
        if (text_equal(suffix->name, "result"))
            stmt->heading->result = sole_name(parser, suffix);
        else if (text_equal(suffix->name, "bind"))
            VEC_PUSH(prefixes, *suffix);
        else
            reject(parser, suffix->span, "expected 'result' or 'bind' after the dummy arguments");
    stmt->heading->prefixes = make_attributes(parser, prefixes);
    return stmt;
}
