// Finds the elements that a construct reaches through a pointer that no clause names, so that the
// host can copy them. Each subscript must be a sum of products of loop variables and of values that
// the host knows; it is evaluated on intervals.
#include "base/text.h"
#include "lower/c/lowering.h"

typedef struct {
    const CSymbol *variable;
    const char *interval;
} Definition;

typedef struct {
    CBody *body;
    const CExpr *pointer;
    VEC(CCountedLoop) loops;  // round the expression in hand
    VEC(Definition) assigned; // earlier in the blocks round it, and nowhere else
    int index_tests;          // the conditions round it that may keep a subscript within bounds
    const char *reach;
    int uses;
    bool is_unknown;
} Search;

static bool is_known_to_host(const Search *search, const CExpr *expr)
{
    if (expr->is_constant)
        return true;
    const CSpan span = search->body->region->statement->body->span;
    if (expr->kind == C_EXPR_NAME)
        return expr->symbol->kind == C_SYMBOL_VARIABLE && !expr->symbol->is_device_local &&
               !(expr->symbol->flags & (C_SPEC_DEVICE_DATA | C_SPEC_SHARED)) &&
               !c_find_change(expr->symbol, span);
    if (expr->kind == C_EXPR_MEMBER)
        return c_is_passed_apart(search->body, expr) && !c_find_varying(expr, span, NULL);
    bool is_known = expr->kind == C_EXPR_GROUP || expr->kind == C_EXPR_UNARY ||
                    expr->kind == C_EXPR_BINARY || expr->kind == C_EXPR_CAST ||
                    expr->kind == C_EXPR_CONDITIONAL;
    VEC_EACH (operand, expr->operands)
        is_known = is_known && is_known_to_host(search, *operand);
    return is_known;
}

static const char *joined(char operation, const char *left, const char *right)
{
    return left && right ? text_format("cufc_c_spanning('%c', %s, %s)", operation, left, right)
                         : NULL;
}

static const char *interval_of(const Search *search, const CExpr *expr);

static const char *interval_of_variable(const Search *search, const CSymbol *variable)
{
    VEC_EACH (loop, search->loops) {
        if (loop->counter.variable != variable)
            continue;
        const int64_t step = c_constant_step(loop);
        if (!loop->limit || !loop->counter.first || c_named_symbol(loop->tested) != variable ||
            !step || loop->relation == C_OP_NOT_EQUAL)
            return NULL;
        const bool is_strict = loop->relation == C_OP_LESS || loop->relation == C_OP_GREATER;
        const char *first = interval_of(search, loop->counter.first);
        const char *last = joined('-', interval_of(search, loop->limit),
                                  text_format("cufc_c_point(%d)", !is_strict ? 0
                                                                  : step > 0 ? 1
                                                                             : -1));
        return first && last
                   ? text_format("cufc_c_stepping(%s, %s, %" G_GINT64_FORMAT ")", first, last, step)
                   : NULL;
    }
    VEC_EACH (definition, search->assigned)
        if (definition->variable == variable)
            return definition->interval;
    const CSpan span = search->body->region->statement->body->span;
    return variable->is_device_local && variable->initial && variable->initial->value &&
                   !c_find_change(variable, span) &&
                   !c_is_used_in(variable, variable->initial->value->span)
               ? interval_of(search, variable->initial->value)
               : NULL;
}

static const char *interval_of(const Search *search, const CExpr *expr)
{
    if (!c_is_integer(expr->type))
        return NULL;
    if (expr->is_constant)
        return text_format("cufc_c_point(%" G_GINT64_FORMAT ")", expr->integer);
    if (is_known_to_host(search, expr))
        return text_format("cufc_c_point((long)(%s))", c_span_text(expr->span));
    if (expr->kind == C_EXPR_GROUP || (expr->kind == C_EXPR_CAST && expr->type->bytes >= 4))
        return interval_of(search, c_operand(expr, 0));
    if (expr->kind == C_EXPR_NAME)
        return interval_of_variable(search, expr->symbol);
    static const char SIGNS[C_OP_OR + 1] = {
        [C_OP_ADD] = '+', [C_OP_SUBTRACT] = '-', [C_OP_MULTIPLY] = '*'};
    if (expr->kind != C_EXPR_BINARY || !SIGNS[expr->op])
        return NULL;
    // Intervals would overshoot where one variable stands on both sides, as in `2 * i - i`.
    VEC_EACH (loop, search->loops)
        if (c_is_used_in(loop->counter.variable, c_operand(expr, 0)->span) &&
            c_is_used_in(loop->counter.variable, c_operand(expr, 1)->span))
            return NULL;
    return joined(SIGNS[expr->op], interval_of(search, c_operand(expr, 0)),
                  interval_of(search, c_operand(expr, 1)));
}

// Whether a condition may be about where the iteration lies, rather than about its data.
static bool tests_index(const Search *search, const CExpr *expr)
{
    if (expr->kind == C_EXPR_INDEX || is_known_to_host(search, expr))
        return false;
    bool found = expr->kind == C_EXPR_NAME && c_is_integer(expr->type) && expr->type->bytes > 1;
    VEC_EACH (operand, expr->operands)
        found = found || ((*operand)->type && tests_index(search, *operand));
    return found;
}

static void search_expression(Search *search, const CExpr *expr)
{
    if (!expr || expr->is_constant)
        return;
    if (expr->kind == C_EXPR_INDEX && c_same_expr(c_operand(expr, 0), search->pointer)) {
        const char *own = interval_of(search, c_operand(expr, 1));
        search->is_unknown |= !own || search->index_tests || expr->access == C_ACCESS_ADDRESS;
        search->reach = search->reach ? joined('|', search->reach, own) : own;
        search->uses++;
    } else if (expr->kind == C_EXPR_DEREFERENCE &&
               c_same_expr(c_operand(expr, 0), search->pointer)) {
        search->is_unknown |= expr->access == C_ACCESS_ADDRESS && !expr->type->record;
        search->reach =
            search->reach ? joined('|', search->reach, "cufc_c_point(0)") : "cufc_c_point(0)";
        search->uses++;
    }
    const bool guards =
        (expr->kind == C_EXPR_CONDITIONAL || expr->op == C_OP_AND || expr->op == C_OP_OR) &&
        tests_index(search, c_operand(expr, 0));
    VEC_EACH (operand, expr->operands) {
        search_expression(search, *operand);
        search->index_tests += guards && operand == expr->operands.items;
    }
    search->index_tests -= guards;
}

static void note_assignment(Search *search, const CStmt *statement)
{
    const CExpr *value =
        statement->kind == C_STMT_EXPRESSION && statement->value ? c_bare(statement->value) : NULL;
    const CSymbol *variable = value && value->kind == C_EXPR_ASSIGN && !value->op
                                  ? c_named_symbol(c_operand(value, 0))
                                  : NULL;
    if (!variable || statement->parent->has_entry)
        return;
    const CSpan all = search->body->region->statement->body->span;
    if (!c_find_change(variable, (CSpan){all.first, statement->span.first - 1}) &&
        !c_find_change(variable, (CSpan){statement->span.last, all.last}))
        VEC_PUSH(search->assigned,
                 (Definition){variable, interval_of(search, c_operand(value, 1))});
}

static void search_statement(Search *search, const CStmt *statement)
{
    if (!statement)
        return;
    search_statement(search, statement->start);
    search_expression(search, statement->value);
    for (int k = 0; statement->declaration && k < statement->declaration->declarators.count; k++) {
        const CInitial *initial = statement->declaration->declarators.items[k]->symbol->initial;
        search_expression(search, initial ? initial->value : NULL);
    }
    CCountedLoop loop;
    const bool is_counted = !c_recognise_counted((CStmt *)statement, &loop);
    const bool guards =
        statement->jumps.count || (!is_counted && statement->body && statement->value &&
                                   tests_index(search, statement->value));
    if (is_counted)
        VEC_PUSH(search->loops, loop);
    search->index_tests += guards;
    search_statement(search, statement->body);
    search_statement(search, statement->otherwise);
    const int known = search->assigned.count;
    VEC_EACH (item, statement->items) {
        search_statement(search, *item);
        note_assignment(search, *item);
    }
    search->assigned.count = known;
    search->index_tests -= guards;
    search->loops.count -= is_counted;
}

const char *c_reach_text(CBody *body, const CExpr *pointer)
{
    const CStmt *statements = body->region->statement->body;
    if (pointer->type->kind != C_TYPE_POINTER || !c_is_complete(pointer->type->target) ||
        c_leaf_type(pointer->type->target)->kind == C_TYPE_POINTER)
        return NULL;
    Search search = {body, pointer, .reach = NULL};
    search_statement(&search, statements);
    return !search.is_unknown && search.uses == c_uses_of(body->region, pointer).count
               ? search.reach
               : NULL;
}
