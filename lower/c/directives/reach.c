// Finds the elements that a construct reaches through a pointer that no clause names, so that the
// host can copy them. Each subscript must be arithmetic on loop variables and on values that the
// host knows. It is evaluated on intervals, which conditions such as `i > 0` narrow.
// The result is C for the host, which maps the data before it calls the launch plan. Unlike the
// IR's footprints, it must not overshoot: the host would read beyond its array.
#include "base/text.h"
#include "lower/c/lowering.h"

typedef struct {
    const CSymbol *variable;
    const char *interval;
    bool is_narrowed; // by a condition
} Definition;

typedef struct {
    CBody *body;
    const CExpr *pointer;
    VEC(CCountedLoop) loops; // round the expression in hand
    // By conditions round it, or by an earlier assignment that is the only one. The last counts.
    VEC(Definition) assigned;
    int index_tests; // the other conditions round it that may keep a subscript within bounds
    VEC(Definition) aliases; // local pointers into its target, with their offsets
    CReach reach;
    int uses; // that are accounted for, less those of the aliases
    bool is_unknown;
} Search;

static bool is_known_to_host(const Search *search, const CExpr *expr)
{
    if (expr->is_constant)
        return true;
    const CSpan span = search->body->region->statement->body->span;
    if (expr->kind == C_EXPR_NAME)
        return expr->symbol && expr->symbol->kind == C_SYMBOL_VARIABLE &&
               !expr->symbol->is_device_local &&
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
static const char *interval_if(const Search *search, const CExpr *condition, bool holds,
                               const CExpr *expr);

static const char *point(int64_t value)
{
    return text_format("cufc_c_point(%" G_GINT64_FORMAT ")", value);
}

// In the body of `for (i = n; i-- > 0;)`, the counter is a step ahead of what was tested.
static const char *interval_of_counter(const Search *search, const CCountedLoop *loop)
{
    const int64_t step = c_constant_step(loop);
    const CType *type = loop->counter.variable->type;
    const bool is_ahead = c_bare(loop->tested)->kind == C_EXPR_POST_ASSIGN;
    const bool is_unequal = loop->relation == C_OP_NOT_EQUAL;
    if (!loop->counter.first || !step ||
        (!is_ahead && c_named_symbol(loop->tested) != loop->counter.variable) ||
        (step < 0 && (loop->relation == C_OP_LESS || loop->relation == C_OP_LESS_EQUAL)))
        return NULL;
    const char *limit = loop->limit ? interval_of(search, loop->limit) : point(0);
    if (is_unequal && (type->bytes < 4 || (type->bytes == 4 && loop->tested->type->is_unsigned &&
                                           step < 0 && loop->limit)))
        return NULL; // it may wrap round to its limit
    const bool is_strict =
        is_unequal || loop->relation == C_OP_LESS || loop->relation == C_OP_GREATER;
    const char *first = interval_of(search, loop->counter.first);
    const char *last = joined('-', limit, point(!is_strict ? 0 : step > 0 ? 1 : -1));
    if (!first || !last)
        return NULL;
    // A start below zero lies beyond any unsigned limit.
    if (c_may_start_wrapped(loop))
        first = text_format("cufc_c_narrowing(%s, %s, 1, 1)", first, point(0));
    const char *tested =
        text_format("cufc_c_stepping(%s, %s, %" G_GINT64_FORMAT ")", first, last, step);
    return is_ahead ? joined('+', tested, point(step)) : tested;
}

static const char *interval_of_variable(const Search *search, const CSymbol *variable)
{
    if (!variable)
        return NULL;
    for (int k = search->assigned.count - 1; k >= 0; k--)
        if (search->assigned.items[k].variable == variable)
            return search->assigned.items[k].interval;
    VEC_EACH (loop, search->loops)
        if (loop->counter.variable == variable)
            return interval_of_counter(search, loop);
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
        return point(expr->integer);
    if (is_known_to_host(search, expr))
        return text_format("cufc_c_point((long)(%s))", c_span_text(expr->span));
    if (expr->kind == C_EXPR_GROUP || (expr->kind == C_EXPR_CAST && expr->type->bytes >= 4))
        return interval_of(search, c_operand(expr, 0));
    if (expr->kind == C_EXPR_NAME)
        return interval_of_variable(search, expr->symbol);
    const IrOperator extreme = expr->kind == C_EXPR_CONDITIONAL ? c_extreme_of(expr) : IR_OP_NONE;
    if (extreme)
        return joined(extreme == IR_OP_MIN ? '<' : '>', interval_of(search, c_operand(expr, 1)),
                      interval_of(search, c_operand(expr, 2)));
    if (expr->kind == C_EXPR_CONDITIONAL && expr->operands.count == 3)
        return joined('|', interval_if(search, c_operand(expr, 0), true, c_operand(expr, 1)),
                      interval_if(search, c_operand(expr, 0), false, c_operand(expr, 2)));
    static const char SIGNS[C_OP_OR + 1] = {[C_OP_ADD] = '+',
                                            [C_OP_SUBTRACT] = '-',
                                            [C_OP_MULTIPLY] = '*',
                                            [C_OP_DIVIDE] = '/',
                                            [C_OP_REMAINDER] = '%'};
    if (expr->kind == C_EXPR_BINARY && (expr->op == C_OP_DIVIDE || expr->op == C_OP_REMAINDER) &&
        !is_known_to_host(search, c_operand(expr, 1)))
        return NULL;
    if (expr->kind != C_EXPR_BINARY || !SIGNS[expr->op])
        return NULL;
    // Intervals would overshoot where one variable stands on both sides, as in `2 * i - i`.
    VEC_EACH (loop, search->loops)
        if (c_is_used_in(loop->counter.variable, c_operand(expr, 0)->span) &&
            c_is_used_in(loop->counter.variable, c_operand(expr, 1)->span))
            return NULL;
    const bool may_wrap = expr->op == C_OP_REMAINDER && expr->type->is_unsigned;
    return joined(may_wrap ? 'u' : SIGNS[expr->op], interval_of(search, c_operand(expr, 0)),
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

// What a comparison of a variable with `bound` leaves of the variable's interval, or NULL.
static const char *compared(const char *own, COperator relation, const char *bound)
{
    static const char *const LIMITS[C_OP_OR + 1] = {
        [C_OP_LESS] = "-1, 0",   [C_OP_LESS_EQUAL] = "-1, 1",   [C_OP_EQUAL] = "0, 1",
        [C_OP_GREATER] = "1, 0", [C_OP_GREATER_EQUAL] = "1, 1", [C_OP_NOT_EQUAL] = "0, 0"};
    return own && bound ? text_format("cufc_c_narrowing(%s, %s, %s)", own, bound, LIMITS[relation])
                        : NULL;
}

// Narrows the intervals of the variables in a condition that is known to hold, or not to. What it
// cannot use counts among the index tests.
static void assume(Search *search, const CExpr *condition, bool holds)
{
    static const COperator OPPOSITES[C_OP_OR + 1] = {
        [C_OP_LESS] = C_OP_GREATER_EQUAL, [C_OP_GREATER_EQUAL] = C_OP_LESS,
        [C_OP_GREATER] = C_OP_LESS_EQUAL, [C_OP_LESS_EQUAL] = C_OP_GREATER,
        [C_OP_EQUAL] = C_OP_NOT_EQUAL,    [C_OP_NOT_EQUAL] = C_OP_EQUAL};
    condition = c_bare(condition);
    if (!tests_index(search, condition))
        return;
    if (condition->kind == C_EXPR_UNARY && condition->op == C_OP_NOT) {
        assume(search, c_operand(condition, 0), !holds);
        return;
    }
    if (condition->kind == C_EXPR_BINARY && condition->op == (holds ? C_OP_AND : C_OP_OR)) {
        assume(search, c_operand(condition, 0), holds);
        assume(search, c_operand(condition, 1), holds);
        return;
    }
    const bool compares = condition->kind == C_EXPR_BINARY && OPPOSITES[condition->op] &&
                          is_known_to_host(search, c_operand(condition, 1));
    const CSymbol *variable = c_named_symbol(compares ? c_operand(condition, 0) : condition);
    const COperator relation = compares ? condition->op : C_OP_NOT_EQUAL;
    bool is_counter = false; // narrowing any other would not narrow what it was computed from
    VEC_EACH (loop, search->loops)
        is_counter |= loop->counter.variable == variable;
    VEC_EACH (definition, search->assigned)
        is_counter &= definition->is_narrowed;
    is_counter &= !search->aliases.count;
    const char *interval =
        is_counter ? compared(interval_of_variable(search, variable),
                              holds ? relation : OPPOSITES[relation],
                              compares ? interval_of(search, c_operand(condition, 1)) : point(0))
                   : NULL;
    if (interval)
        VEC_PUSH(search->assigned, (Definition){variable, interval, true});
    else
        search->index_tests++;
}

// Of an expression that is evaluated only where the condition holds, or only where it does not.
static const char *interval_if(const Search *search, const CExpr *condition, bool holds,
                               const CExpr *expr)
{
    Search inner = *search;
    inner.assigned = (__typeof__(inner.assigned)){0};
    VEC_EACH (definition, search->assigned)
        VEC_PUSH(inner.assigned, *definition);
    assume(&inner, condition, holds);
    return inner.index_tests > search->index_tests && !is_known_to_host(search, expr)
               ? NULL
               : interval_of(&inner, expr);
}

// What is known at some point, to return to.
typedef struct {
    int definitions, index_tests;
} Knowledge;

static Knowledge knowledge_of(const Search *search)
{
    return (Knowledge){search->assigned.count, search->index_tests};
}

static void forget_since(Search *search, Knowledge earlier)
{
    search->assigned.count = earlier.definitions;
    search->index_tests = earlier.index_tests;
}

// The interval of a subscript, or NULL with the search failed.
static const char *offset_by(Search *search, const char *start, const CExpr *subscript)
{
    const char *own =
        search->index_tests ? NULL : joined('+', start, interval_of(search, subscript));
    search->is_unknown |= !own;
    return own;
}

// How far an address lies from the pointer that is sought; NULL if it has no tie to that.
static const char *offset_of(Search *search, const CExpr *address)
{
    address = c_bare(address);
    if (c_same_expr(address, search->pointer))
        return "cufc_c_point(0)";
    VEC_EACH (alias, search->aliases)
        if (alias->variable == c_named_symbol(address))
            return alias->interval;
    const CExpr *sum = address->kind == C_EXPR_ADDRESS ? c_bare(c_operand(address, 0)) : address;
    if (sum == address ? sum->kind != C_EXPR_BINARY || sum->op != C_OP_ADD
                       : sum->kind != C_EXPR_INDEX)
        return NULL;
    const char *start = offset_of(search, c_operand(sum, 0));
    return start ? offset_by(search, start, c_operand(sum, 1)) : NULL;
}

static const char *hull(const char *earlier, const char *own)
{
    return earlier ? joined('|', earlier, own) : own;
}

// Rows may differ in length, so all must be used alike.
static void note_column(Search *search, const CExpr *element)
{
    const CExpr *row = c_bare(c_operand(element, 0));
    if (row->kind != C_EXPR_INDEX || row->type->kind != C_TYPE_POINTER ||
        !c_same_expr(c_operand(row, 0), search->pointer))
        return;
    search->uses++;
    search->is_unknown |= !c_is_arithmetic(element->type) || element->access == C_ACCESS_ADDRESS;
    VEC_EACH (loop, search->loops)
        search->is_unknown |= c_is_used_in(loop->counter.variable, element->span) &&
                              !(loop->limit && is_known_to_host(search, loop->limit));
    search->reach.columns =
        hull(search->reach.columns, offset_by(search, "cufc_c_point(0)", c_operand(element, 1)));
    search->reach.writes_rows |= c_modifies(element->access);
}

static void search_expression(Search *search, const CExpr *expr)
{
    if (!expr || expr->is_constant)
        return;
    const char *offset = expr->kind == C_EXPR_INDEX || expr->kind == C_EXPR_DEREFERENCE
                             ? offset_of(search, c_operand(expr, 0))
                             : NULL;
    if (offset) {
        if (expr->kind == C_EXPR_INDEX)
            offset = offset_by(search, offset, c_operand(expr, 1));
        search->is_unknown |=
            expr->access == C_ACCESS_ADDRESS && (expr->kind == C_EXPR_INDEX || !expr->type->record);
        search->reach.elements = hull(search->reach.elements, offset);
        search->uses += expr->type->kind != C_TYPE_POINTER; // a row counts with its element
    } else if (expr->kind == C_EXPR_INDEX) {
        note_column(search, expr);
    }
    const bool guards =
        expr->kind == C_EXPR_CONDITIONAL || (expr->kind == C_EXPR_BINARY && expr->op >= C_OP_AND);
    for (int k = 0; k < expr->operands.count; k++) {
        const Knowledge before = knowledge_of(search);
        if (guards && k)
            assume(search, c_operand(expr, 0),
                   expr->op != C_OP_OR &&
                       !(expr->kind == C_EXPR_CONDITIONAL && k == expr->operands.count - 1));
        search_expression(search, c_operand(expr, k));
        forget_since(search, before);
    }
}

// Whether it is `if (condition) continue;`.
static bool skips_iteration(const CStmt *statement)
{
    const CStmt *action =
        statement->kind == C_STMT_IF && !statement->otherwise ? statement->body : NULL;
    while (action && action->kind == C_STMT_BLOCK && action->items.count == 1)
        action = action->items.items[0];
    return action && action->kind == C_STMT_CONTINUE;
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
                 (Definition){variable, interval_of(search, c_operand(value, 1)), false});
}

static void search_statement(Search *search, const CStmt *statement)
{
    if (!statement)
        return;
    search_statement(search, statement->start);
    search_expression(search, statement->value);
    for (int k = 0; statement->declaration && k < statement->declaration->declarators.count; k++) {
        const CSymbol *variable = statement->declaration->declarators.items[k]->symbol;
        const CExpr *value = variable->initial ? variable->initial->value : NULL;
        const CSpan all = search->body->region->statement->body->span;
        const char *offset = value && variable->type->kind == C_TYPE_POINTER &&
                                     c_compatible(c_unqualified(variable->type->target),
                                                  c_unqualified(search->pointer->type->target))
                                 ? offset_of(search, value)
                                 : NULL;
        if (!offset) {
            search_expression(search, value);
            continue;
        }
        VEC_PUSH(search->aliases, (Definition){variable, offset, false});
        search->uses += 1 - c_references_in(variable, all).count;
    }
    CCountedLoop loop;
    const bool is_counted = !c_recognise_counted((CStmt *)statement, &loop);
    const Knowledge before = knowledge_of(search);
    VEC_EACH (jump, statement->jumps) {
        const CStmt *choice = (*jump)->parent;
        choice = choice->kind == C_STMT_BLOCK ? choice->parent : choice;
        search->index_tests += !skips_iteration(choice) || choice->parent != statement->body;
    }
    if (is_counted)
        VEC_PUSH(search->loops, loop);
    else if (statement->kind != C_STMT_IF && statement->body && statement->value)
        search->index_tests += tests_index(search, statement->value);
    const CStmt *branches[] = {statement->body, statement->otherwise};
    for (size_t k = 0; k < G_N_ELEMENTS(branches); k++) {
        const Knowledge outside = knowledge_of(search);
        if (statement->kind == C_STMT_IF)
            assume(search, statement->value, k == 0);
        search_statement(search, branches[k]);
        forget_since(search, outside);
    }
    VEC_EACH (item, statement->items) {
        search_statement(search, *item);
        note_assignment(search, *item);
        if (skips_iteration(*item))
            assume(search, (*item)->value, false);
    }
    forget_since(search, before);
    search->loops.count -= is_counted;
}

CReach c_find_reach(CBody *body, const CExpr *pointer)
{
    const CType *type = pointer->type;
    if (type->kind != C_TYPE_POINTER || !c_is_complete(type->target) ||
        (type->target->kind == C_TYPE_ARRAY && c_leaf_type(type->target)->kind == C_TYPE_POINTER))
        return (CReach){0};
    const CRecord *record = type->target->record; // a flexible member lies beyond its size
    if (record && record->fields.count && !c_is_complete(VEC_LAST(record->fields).type))
        return (CReach){0};
    Search search = {body, pointer, .uses = 0};
    search_statement(&search, body->region->statement->body);
    return !search.is_unknown && search.uses == c_uses_of(body->region, pointer).count
               ? search.reach
               : (CReach){0};
}
