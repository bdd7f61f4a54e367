// Builds the trees of names, constants and expressions.
#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "parser/fortran/build.h"
#include "parser/fortran/walk.h"

#include <string.h>

static const char *const OPERATOR_SYNONYMS[][2] = {
    {"operator(.eq.)", "operator(==)"},      {"operator(.ne.)", "operator(/=)"},
    {"operator(.lt.)", "operator(<)"},       {"operator(.le.)", "operator(<=)"},
    {"operator(.gt.)", "operator(>)"},       {"operator(.ge.)", "operator(>=)"},
    {"operator(.xor.)", "operator(.neqv.)"},
};

void reject(Parser *parser, Span span, const char *format, ...)
{
    if (parser->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    parser->error = arena_adopt(g_strdup_vprintf(format, arguments), g_free);
    va_end(arguments);
    parser->error_offset = span.begin;
}

const char *word_at(Parser *parser, Span span)
{
    g_string_truncate(parser->word, 0);
    for (int at = span.begin; at < span.end; at++)
        if (!is_blank(parser->source->text[at]))
            g_string_append_c(parser->word, g_ascii_tolower(parser->source->text[at]));
    return intern(parser->word->str);
}

Name name_at(Parser *parser, Span span)
{
    return (Name){span.end > span.begin ? word_at(parser, span) : NULL, span};
}

Name generic_name_at(Parser *parser, Span span)
{
    Name name = name_at(parser, span);
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATOR_SYNONYMS); i++)
        if (text_equal(name.name, OPERATOR_SYNONYMS[i][0]))
            name.name = intern(OPERATOR_SYNONYMS[i][1]);
    return name;
}

void expect_word(Parser *parser, Span span, const char *word)
{
    if (!text_equal(word_at(parser, span), word))
        reject(parser, span, "expected '%s'", word);
}

Expr *new_expr(Parser *parser, ExprKind kind, Span span)
{
    Expr *expr =
        arena_alloc(kind == EXPR_NAME ? offsetof(Expr, name) + sizeof expr->name : sizeof *expr);
    expr->kind = kind;
    expr->span = span;
    expr->source = parser->source;
    return expr;
}

static void deepen(Expr *child, void *parent)
{
    Expr *expr = parent;
    expr->depth = MAX(expr->depth, child->depth + 1);
}

// Call this once a node has all its children.
static Expr *measured(Parser *parser, Expr *expr)
{
    expr_each_child(expr, deepen, expr);
    if (expr->depth > DEEPEST_EXPRESSION) {
        reject(parser, expr->span, "the expression exceeds the limit of %d terms or levels",
               DEEPEST_EXPRESSION);
        parser->beyond_limits = true;
    }
    return expr;
}

Expr *make_name(Parser *parser, Span span)
{
    Expr *expr = new_expr(parser, EXPR_NAME, span);
    expr->name = word_at(parser, span);
    return expr;
}

static Expr *make_literal(Parser *parser, ExprKind kind, Span span, const char *text)
{
    Expr *expr = new_expr(parser, kind, span);
    expr->literal.text = text;
    expr->literal.length = (int)strlen(text);
    return expr;
}

static Expr *make_kind(Parser *parser, Span span)
{
    return g_ascii_isdigit(parser->source->text[span.begin])
               ? make_number(parser, EXPR_INTEGER, span)
               : make_name(parser, span);
}

Expr *make_number(Parser *parser, ExprKind kind, Span span)
{
    const char *text = parser->source->text;
    const char *underscore = memchr(text + span.begin, '_', (size_t)(span.end - span.begin));
    int end = underscore ? (int)(underscore - text) : span.end, dot = kind == EXPR_LOGICAL;
    Expr *expr =
        make_literal(parser, kind, span, word_at(parser, (Span){span.begin + dot, end - dot}));
    if (underscore)
        expr->literal.kind = make_kind(parser, (Span){end + 1, span.end});
    return measured(parser, expr);
}

Expr *make_string(Parser *parser, Span span)
{
    const char *text = parser->source->text;
    int open = span.begin + (int)strcspn(text + span.begin, "'\"");
    char *value = arena_alloc((size_t)(span.end - open)), *next = value;
    for (int at = open + 1; at < span.end - 1; at += text[at] == text[open] ? 2 : 1)
        *next++ = text[at];
    Expr *expr = make_literal(parser, EXPR_STRING, span, value);
    if (open > span.begin)
        expr->literal.kind = make_kind(parser, (Span){span.begin, open - 1});
    return measured(parser, expr);
}

Expr *make_hollerith(Parser *parser, Span span)
{
    const char *text = parser->source->text, *value = skip_digits(text + span.begin) + 1;
    return make_literal(parser, EXPR_STRING, span,
                        text_copy(value, (size_t)(text + span.end - value)));
}

// The letter stands before or after the quotes, and `x` means `z`.
Expr *make_boz(Parser *parser, Span span)
{
    const char *word = word_at(parser, span);
    int length = span.end - span.begin;
    bool letter_last = is_quote(*word);
    char letter = word[letter_last ? length - 1 : 0];
    const char *value =
        text_format("%c%.*s", letter == 'x' ? 'z' : letter, length - 3, word + 2 - letter_last);
    const char *digits = letter == 'b' ? "01" : letter == 'o' ? "01234567" : NULL;
    if (digits && value[1 + strspn(value + 1, digits)])
        reject(parser, span, "a digit of this constant is too large for its base");
    return make_literal(parser, EXPR_BOZ, span, value);
}

Expr *make_apply(Parser *parser, ExprKind kind, Expr *base, ArgumentList arguments, Span span)
{
    Expr *expr = new_expr(parser, kind, span);
    expr->apply.base = base;
    expr->apply.arguments = arguments;
    return measured(parser, expr);
}

Expr *make_component(Parser *parser, Expr *base, Span name)
{
    Expr *expr = new_expr(parser, EXPR_COMPONENT, (Span){base->span.begin, name.end});
    expr->component.base = base;
    expr->component.name = word_at(parser, name);
    return measured(parser, expr);
}

static Expr *make_operation(Parser *parser, ExprKind kind, Span span, Expr *left, Expr *right)
{
    Expr *expr = new_expr(parser, kind, span);
    expr->operation.left = left;
    expr->operation.right = right;
    return measured(parser, expr);
}

Expr *make_operator(Parser *parser, Operator op, Span symbol, Expr *left, Expr *right)
{
    Span span = {MIN(symbol.begin, left->span.begin), (right ? right : left)->span.end};
    Expr *expr = make_operation(parser, right ? EXPR_BINARY : EXPR_UNARY, span, left, right);
    expr->operation.op = op;
    expr->operation.offset = symbol.begin;
    return expr;
}

Expr *make_range(Parser *parser, Expr *lower, Expr *upper, Expr *stride, Span span)
{
    Expr *expr = new_expr(parser, EXPR_RANGE, span);
    expr->range.lower = lower;
    expr->range.upper = upper;
    expr->range.stride = stride;
    return measured(parser, expr);
}

Expr *make_array(Parser *parser, Expr *type, ExprList items, Span span)
{
    Expr *expr = new_expr(parser, EXPR_ARRAY, span);
    expr->array.items = items;
    expr->array.type = type ? type_of_expr(parser, type) : NULL;
    return measured(parser, expr);
}

Expr *claim(Parser *parser, Expr *expr, ExprKind kind)
{
    ExprList *unclaimed = &parser->unclaimed;
    if (expr->kind == kind && unclaimed->count && VEC_LAST(*unclaimed) == expr)
        unclaimed->count--;
    return expr;
}

Expr *claim_item(Parser *parser, Expr *expr)
{
    if (expr->kind != EXPR_LIST)
        return claim(parser, expr, EXPR_IMPLIED_DO);
    claim(parser, expr, EXPR_LIST);
    for (int i = expr->array.items.count - 1; i >= 0; i--)
        claim_item(parser, expr->array.items.items[i]);
    return expr;
}

ExprList positional(Parser *parser, ArgumentList arguments)
{
    ExprList values = {0};
    VEC_EACH (argument, arguments) {
        if (argument->keyword)
            reject(parser, argument->span, "unexpected '%s='", argument->keyword);
        VEC_PUSH(values, argument->value);
    }
    return values;
}

Name name_of(Parser *parser, const Expr *expr)
{
    if (expr->kind != EXPR_NAME)
        reject(parser, expr->span, "expected a name");
    return name_at(parser, expr->span);
}

NameList names_of(Parser *parser, ArgumentList arguments)
{
    NameList names = {0};
    ExprList values = positional(parser, arguments);
    VEC_EACH (value, values)
        VEC_PUSH(names, name_of(parser, *value));
    return names;
}

// Whether it is a value, rather than one of the forms that only argument lists allow.
static bool is_value(const Expr *expr)
{
    return expr->kind != EXPR_RANGE && expr->kind != EXPR_STAR && expr->kind != EXPR_ANY_RANK &&
           expr->kind != EXPR_LABEL;
}

// The control is the last two or three items, from `variable = first` on.
static Expr *make_implied_do(Parser *parser, ArgumentList items, int control_at, Span span)
{
    const Argument *first = &items.items[control_at];
    Span variable = {first->span.begin, first->span.begin + (int)strlen(first->keyword)};
    ExprList limits = positional(
        parser, (ArgumentList){items.items + control_at + 1, items.count - control_at - 1, 0});
    Expr *expr = new_expr(parser, EXPR_IMPLIED_DO, span);
    expr->implied_do.control = NEW(LoopControl);
    *expr->implied_do.control =
        (LoopControl){make_name(parser, variable), first->value, limits.items[0],
                      limits.count > 1 ? limits.items[1] : NULL};
    expr->implied_do.items = positional(parser, (ArgumentList){items.items, control_at, 0});
    for (int i = items.count - 1; i >= 0; i--) {
        if (!is_value(items.items[i].value))
            reject(parser, items.items[i].span, "expected an expression");
        if (i < control_at)
            claim_item(parser, items.items[i].value);
    }
    return expr;
}

static Expr *make_list(Parser *parser, ArgumentList items, Span span)
{
    for (int at = MAX(items.count - 3, 1); at <= items.count - 2; at++)
        if (items.items[at].keyword)
            return make_implied_do(parser, items, at, span);
    Expr *expr = new_expr(parser, EXPR_LIST, span);
    expr->array.items = positional(parser, items);
    return expr;
}

Expr *make_group(Parser *parser, ArgumentList items, Span span)
{
    bool plain = items.count <= 2;
    VEC_EACH (item, items)
        plain &= !item->keyword && is_value(item->value);
    if (plain && items.count == 1)
        return make_operation(parser, EXPR_PARENTHESES, span, items.items[0].value, NULL);
    if (plain)
        return make_operation(parser, EXPR_COMPLEX, span, items.items[0].value,
                              items.items[1].value);
    Expr *expr = measured(parser, make_list(parser, items, span));
    VEC_PUSH(parser->unclaimed, expr);
    return expr;
}
