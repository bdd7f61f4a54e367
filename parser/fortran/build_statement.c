// Builds the trees of executable statements.
#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/build.h"

#include <string.h>

Stmt *new_stmt(Parser *parser, StmtKind kind)
{
    Stmt *stmt = NEW(Stmt);
    stmt->kind = kind;
    stmt->source = parser->source;
    return stmt;
}

Stmt *keyword_stmt(Parser *parser, StmtKind kind, Span keyword)
{
    Stmt *stmt = new_stmt(parser, kind);
    stmt->keyword = word_at(parser, keyword);
    return stmt;
}

int label_at(Parser *parser, Span span)
{
    enum { LARGEST_LABEL = 99999 };
    guint64 label = 0;
    if (!g_ascii_string_to_unsigned(word_at(parser, span), 10, 1, LARGEST_LABEL, &label, NULL))
        reject(parser, span, "expected a label from 1 to %d", LARGEST_LABEL);
    return (int)label;
}

Stmt *make_end(Parser *parser, Span keyword, Name name)
{
    keyword.begin += (int)strlen("end");
    Stmt *stmt = keyword_stmt(parser, STMT_END, keyword);
    stmt->end_name = name;
    if (name.name && !*stmt->keyword)
        reject(parser, name.span, "unknown end statement");
    return stmt;
}

Stmt *make_assignment(Parser *parser, StmtKind kind, Expr *target, Expr *value)
{
    Stmt *stmt = new_stmt(parser, kind);
    stmt->assignment.target = target;
    stmt->assignment.value = value;
    return stmt;
}

// Without chevrons, `procedure` has taken the arguments as if it were a function.
Stmt *make_call(Parser *parser, Expr *procedure, Chevrons *chevrons, ArgumentList arguments)
{
    Stmt *stmt = new_stmt(parser, STMT_CALL);
    bool is_applied = !chevrons && procedure->kind == EXPR_APPLY;
    stmt->call.procedure = is_applied ? procedure->apply.base : procedure;
    stmt->call.chevrons = chevrons;
    stmt->call.arguments = is_applied ? procedure->apply.arguments : arguments;
    if (stmt->call.procedure->kind != EXPR_NAME && stmt->call.procedure->kind != EXPR_COMPONENT)
        reject(parser, stmt->call.procedure->span, "expected the name of a subroutine");
    return stmt;
}

Stmt *make_allocation(Parser *parser, Span keyword, TypedList list)
{
    Stmt *stmt = keyword_stmt(parser, STMT_ALLOCATE, keyword);
    if (!text_equal(stmt->keyword, "allocate"))
        stmt->kind = text_equal(stmt->keyword, "nullify") ? STMT_NULLIFY : STMT_DEALLOCATE;
    stmt->allocation.type = list.type ? type_of_expr(parser, list.type) : NULL;
    VEC_EACH (item, list.items)
        if (item->keyword)
            VEC_PUSH(stmt->allocation.options, *item);
        else if (item->value->kind >= EXPR_NAME && item->value->kind <= EXPR_COMPONENT)
            VEC_PUSH(stmt->allocation.objects, item->value);
        else
            reject(parser, item->span, "expected a variable");
    if (!stmt->allocation.objects.count)
        reject(parser, keyword, "expected a variable");
    return stmt;
}

Stmt *make_action(Parser *parser, StmtKind kind, Span keyword, ArgumentList specifiers,
                  ExprList items)
{
    Stmt *stmt = keyword_stmt(parser, kind, keyword);
    stmt->action.specifiers = specifiers;
    stmt->action.items = items;
    return stmt;
}

Stmt *make_short_io(Parser *parser, Span keyword, Expr *first, ExprList items)
{
    Stmt *stmt = make_action(parser, STMT_IO, keyword, (ArgumentList){0}, items);
    bool transfers = text_equal(stmt->keyword, "print") || text_equal(stmt->keyword, "read");
    VEC_PUSH(stmt->action.specifiers,
             (Argument){intern(transfers ? "fmt" : "unit"), first, first->span});
    return stmt;
}

Stmt *make_stop(Parser *parser, Span keyword, Expr *code)
{
    Stmt *stmt = keyword_stmt(parser, STMT_STOP, keyword);
    if (text_equal(stmt->keyword, "return"))
        stmt->kind = STMT_RETURN;
    else if (text_equal(stmt->keyword, "pause"))
        stmt->kind = STMT_OTHER;
    if (code)
        VEC_PUSH(stmt->action.items, code);
    return stmt;
}

Stmt *make_jump(Parser *parser, StmtKind kind, Expr *selector, ExprList labels)
{
    Stmt *stmt = new_stmt(parser, kind);
    stmt->jump.selector = selector;
    VEC_EACH (label, labels)
        VEC_PUSH(stmt->jump.labels, label_at(parser, (*label)->span));
    return stmt;
}

Stmt *make_conditional(Parser *parser, StmtKind kind, Expr *condition)
{
    Stmt *stmt = new_stmt(parser, kind);
    stmt->condition = condition;
    return stmt;
}

void set_action(Stmt *construct, Stmt *action, Span action_span)
{
    construct->one_line = true;
    action->span = action_span;
    action->parent = construct;
    VEC_PUSH(construct->body, action);
}

Stmt *make_loop(Parser *parser, StmtKind kind)
{
    Stmt *stmt = new_stmt(parser, kind);
    stmt->loop = NEW(Loop);
    return stmt;
}

Stmt *make_concurrent(Parser *parser, StmtKind kind, TypedList header)
{
    Stmt *stmt = make_loop(parser, kind);
    stmt->loop->index_type = header.type ? type_of_expr(parser, header.type) : NULL;
    VEC_EACH (item, header.items) {
        const Expr *range = item->value;
        if (item->keyword && range->kind == EXPR_RANGE && range->range.lower &&
            range->range.upper && range->range.upper->kind != EXPR_STAR) {
            Span name = {item->span.begin, item->span.begin + (int)strlen(item->keyword)};
            LoopControl control = {make_name(parser, name), range->range.lower, range->range.upper,
                                   range->range.stride};
            VEC_PUSH(stmt->loop->controls, control);
        } else if (!item->keyword && item > header.items.items && item == &VEC_LAST(header.items)) {
            stmt->loop->condition = item->value;
        } else {
            reject(parser, item->span, "expected 'index = first:last'");
        }
    }
    return stmt;
}

Stmt *make_select(Parser *parser, Span keyword, Argument selector)
{
    Stmt *stmt = keyword_stmt(parser, STMT_SELECT_CASE, keyword);
    if (text_equal(stmt->keyword, "selecttype"))
        stmt->kind = STMT_SELECT_TYPE;
    else if (text_equal(stmt->keyword, "selectrank"))
        stmt->kind = STMT_SELECT_RANK;
    else if (selector.keyword)
        reject(parser, selector.span, "'select case' takes no associate name");
    VEC_PUSH(stmt->associations, selector);
    return stmt;
}

Stmt *make_guard(Parser *parser, Span keyword, Span word, const ArgumentList *values)
{
    Stmt *stmt = keyword_stmt(parser, STMT_CASE, keyword);
    if (!values) {
        expect_word(parser, word, "default");
        stmt->guard.kind = GUARD_DEFAULT;
    } else if (!values->count || (word.end && values->count > 1)) {
        reject(parser, keyword, "expected %s in parentheses", word.end ? "one type" : "values");
    } else if (word.end) {
        expect_word(parser, word, "is");
        stmt->guard.kind = text_equal(stmt->keyword, "type") ? GUARD_TYPE_IS : GUARD_CLASS_IS;
        stmt->guard.type = type_of_expr(parser, positional(parser, *values).items[0]);
    } else {
        stmt->guard.values = positional(parser, *values);
    }
    return stmt;
}
