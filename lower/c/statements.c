// Lowers statements. A `for` loop becomes a counted loop of the IR where that means the same,
// because the passes bound extents and unroll through those.
#include "base/text.h"
#include "ir/facts.h"
#include "lower/c/lowering.h"

enum { LONGEST_CASE_RANGE = 4096 };

IrStmtList *c_redirect(CBody *body, IrStmtList *list)
{
    IrStmtList *previous = body->out;
    body->out = list;
    return previous;
}

void c_evaluate(CBody *body, IrExpr *value)
{
    if (value)
        ir_append_evaluate(body->out, body->at, value);
}

static IrStmt *append(CBody *body, IrStmtKind kind, IrExpr *value)
{
    IrStmt *statement = ir_append(body->out, kind, body->at);
    statement->value = value;
    return statement;
}

void c_lower_items(CBody *body, const CStmt *block, int left_out)
{
    bool outer = body->may_be_entered;
    body->may_be_entered = block->has_entry;
    for (int i = 0; i < block->items.count - left_out; i++)
        c_lower_statement(body, block->items.items[i]);
    body->may_be_entered = outer;
}

void c_lower_contents(CBody *body, const CStmt *statement)
{
    if (statement->kind == C_STMT_BLOCK)
        c_lower_items(body, statement, 0);
    else
        c_lower_statement(body, statement);
}

static void lower_into(CBody *body, IrStmtList *list, const CStmt *statement)
{
    IrStmtList *out = c_redirect(body, list);
    Location at = body->at;
    c_lower_contents(body, statement);
    body->at = at;
    c_redirect(body, out);
}

// ---- Loops ----

// Whether the loop's values all fit a signed counter, which C's own comparison agrees with.
static bool suits_counter(const CCountedLoop *counted)
{
    const CSymbol *variable = counted->counter.variable;
    const CType *type = variable->type, *compared = counted->tested->type;
    int64_t step = c_constant_step(counted);
    if (type->kind != C_TYPE_INTEGER || type->bytes < 4 || type->qualifiers || step == 0 ||
        counted->followers.count > 0 || !counted->limit || counted->relation == C_OP_NOT_EQUAL ||
        counted->loop->has_entry || c_named_symbol(counted->tested) != variable ||
        c_has_effects(counted->limit) || c_reads_memory(counted->limit) ||
        variable->has_address_taken || (variable->flags & (C_SPEC_SHARED | C_SPEC_DEVICE_DATA)) ||
        !c_is_integer(compared) || c_may_have_huge_limit(counted))
        return false;
    if (!compared->is_unsigned)
        return compared->bytes == type->bytes && !type->is_unsigned;
    return type->is_unsigned && step > 0 && c_span_holds(counted->loop->span, variable->token);
}

IrExpr *c_repeatable(CBody *body, const char *name, IrExpr *bound)
{
    return ir_only_reads(bound) ? bound : c_temporary(body, name, bound->type, bound);
}

void c_skip_if_wrapped(CBody *body, const CCountedLoop *counted, IrExpr **first, IrExpr **last)
{
    const bool rises = c_may_start_wrapped(counted);
    if (!rises && !c_may_end_wrapped(counted))
        return;
    const bool is_strict = counted->relation == C_OP_LESS || counted->relation == C_OP_GREATER;
    *first = c_repeatable(body, "first", *first);
    *last = c_repeatable(body, "last", *last);
    IrExpr *is_wrapped =
        both(combine(IR_OP_LESS, rises ? *first : *last, number(rises ? 0 : is_strict)),
             combine(IR_OP_GREATER_EQUAL, rises ? *last : *first, number(rises ? -is_strict : 0)));
    *last = choose(is_wrapped, minus(*first, number(rises ? 1 : -1)), *last);
}

// An unsigned variable is a copy of a signed counter, whose last value may be below zero.
static void lower_counted(CBody *body, const CCountedLoop *counted, IrExpr *variable, IrExpr *first)
{
    bool is_copy = variable->type->kind == IR_UNSIGNED;
    const IrType *type = is_copy ? long_type() : variable->type;
    IrExpr *counter = is_copy ? c_temporary(body, "counter", type, NULL) : variable;
    int overshoot = counted->relation == C_OP_LESS ? 1 : counted->relation == C_OP_GREATER ? -1 : 0;
    IrExpr *limit = ir_cast(type, c_lower_value(body, counted->limit));
    IrExpr *last = ir_binary(overshoot < 0 ? IR_OP_ADD : IR_OP_SUBTRACT, limit,
                             ir_integer(type, ABS(overshoot)));
    first = ir_cast(type, first);
    c_skip_if_wrapped(body, counted, &first, &last);
    IrStmt *loop = append(body, IR_DO, NULL);
    loop->variable = counter->variable;
    loop->first = first;
    loop->last = last;
    loop->step = ir_integer(type, c_constant_step(counted));
    loop->unroll = counted->loop->unroll;
    if (is_copy) {
        variable->variable->initial = ir_cast(variable->type, counter);
        ir_append_declare(&loop->body, variable->variable);
    }
    lower_into(body, &loop->body, counted->loop->body);
}

static bool try_counted(CBody *body, const CStmt *loop)
{
    CCountedLoop counted;
    if (c_recognise_counted((CStmt *)loop, &counted) || !suits_counter(&counted) ||
        !c_starts_only_counter(&counted) || c_has_effects(counted.counter.first))
        return false;
    IrExpr *variable = NULL;
    if (loop->start->declaration) {
        variable = ir_use(c_new_variable(body, counted.counter.variable, IR_LOCAL));
        if (variable->type->kind != IR_UNSIGNED)
            ir_append_declare(body->out, variable->variable);
    } else {
        variable = c_lower_object(body, c_operand(c_ungrouped(loop->start->value), 0));
    }
    if (variable->kind != IR_VARIABLE || variable->variable->by_reference)
        return false;
    lower_counted(body, &counted, variable, c_lower_value(body, counted.counter.first));
    return true;
}

// The statements of a loop's test, ending in one that leaves the loop.
static IrStmtList lower_test(CBody *body, const CExpr *condition, IrExpr **whole)
{
    IrStmtList statements = {0}, *out = c_redirect(body, &statements);
    IrExpr *holds = condition ? c_lower_condition(body, condition) : truth(true);
    *whole = c_as_expression(statements, holds);
    ir_append(&append(body, IR_IF, ir_unary(IR_OP_NOT, holds))->body, IR_BREAK, body->at);
    c_redirect(body, out);
    return statements;
}

// `between` runs before each pass but the first, so that `continue` still reaches it.
static IrStmt *open_endless_loop(CBody *body, IrStmtList between, IrStmtList before)
{
    IrExpr *again = c_temporary(body, "again", ir_bool_type(), truth(false));
    IrStmt *loop = append(body, IR_WHILE, NULL);
    loop->step = ir_assign(again, truth(true));
    *ir_append_if(&loop->body, body->at, again) = between;
    ir_append(&loop->body, IR_BLOCK, body->at)->body = before;
    return loop;
}

static void lower_loop(CBody *body, const CStmt *statement)
{
    IrExpr *condition = NULL;
    IrStmtList test = lower_test(body, statement->value, &condition), steps = {0};
    IrStmtList *out = c_redirect(body, &steps);
    if (statement->step)
        c_lower_effects(body, statement->step);
    c_redirect(body, out);
    IrExpr *step = c_as_expression(steps, NULL);
    bool tests_last = statement->kind == C_STMT_DO;
    IrStmt *loop = NULL;
    if (condition && (step || steps.count == 0)) {
        loop =
            append(body, tests_last ? IR_DO_WHILE : IR_WHILE, statement->value ? condition : NULL);
        loop->step = step;
    } else {
        loop = tests_last ? open_endless_loop(body, test, steps)
                          : open_endless_loop(body, steps, test);
    }
    loop->unroll = statement->unroll;
    lower_into(body, &loop->body, statement->body);
}

// What the loop declares is in a scope of its own, in which no label can follow it.
static void lower_for(CBody *body, const CStmt *loop)
{
    bool outer = body->may_be_entered;
    IrStmtList *out = body->out;
    if (loop->start->declaration) {
        body->may_be_entered = loop->has_entry;
        c_redirect(body, &append(body, IR_BLOCK, NULL)->body);
    }
    if (!c_lower_counted_loop(body, loop) && !try_counted(body, loop)) {
        c_lower_statement(body, loop->start);
        lower_loop(body, loop);
    }
    c_redirect(body, out);
    body->may_be_entered = outer;
}

// ---- Jumps ----

static const char *label_name(CBody *body, const CStmt *label)
{
    const char *name = g_hash_table_lookup(body->labels, label);
    if (!name) {
        name = g_strcanon(
            text_format("%s_%u", label->label->text, g_hash_table_size(body->labels) + 1),
            G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        g_hash_table_insert(body->labels, (void *)label, (void *)name);
    }
    return name;
}

static void lower_case(CBody *body, const CStmt *label)
{
    if (!label->value) {
        append(body, IR_CASE, NULL);
        return;
    }
    uint64_t first = (uint64_t)label->value->integer, span = (uint64_t)label->last->integer - first;
    if (span >= LONGEST_CASE_RANGE)
        c_reject(body->lowering, body->at,
                 "a case range this long is not supported in device code");
    for (uint64_t i = 0; i <= span && span < LONGEST_CASE_RANGE; i++)
        append(body, IR_CASE,
               ir_integer(c_ir_type(body, label->value->type), (int64_t)(first + i)));
}

// ---- Dispatch ----

void c_lower_statement(CBody *body, const CStmt *statement)
{
    const CExpr *value = statement->value;
    body->at = statement->span.first->at;
    if (c_lower_team_statement(body, statement))
        return;
    switch (statement->kind) {
    case C_STMT_EXPRESSION:
        if (value)
            c_lower_effects(body, value);
        break;
    case C_STMT_DECLARATION:
        c_lower_declaration(body, statement->declaration);
        break;
    case C_STMT_BLOCK:
        lower_into(body, &append(body, IR_BLOCK, NULL)->body, statement);
        break;
    case C_STMT_IF: {
        IrStmt *choice = append(body, IR_IF, c_lower_condition(body, value));
        lower_into(body, &choice->body, statement->body);
        if (statement->otherwise)
            lower_into(body, &choice->otherwise, statement->otherwise);
        break;
    }
    case C_STMT_SWITCH:
        lower_into(body, &append(body, IR_SWITCH, c_lower_value(body, value))->body,
                   statement->body);
        break;
    case C_STMT_WHILE:
    case C_STMT_DO:
        lower_loop(body, statement);
        break;
    case C_STMT_FOR:
        lower_for(body, statement);
        break;
    case C_STMT_LABEL:
        if (statement->jumps.count > 0)
            append(body, IR_LABEL, NULL)->text = label_name(body, statement);
        break;
    case C_STMT_CASE:
        lower_case(body, statement);
        break;
    case C_STMT_GOTO:
        append(body, IR_GOTO, NULL)->text = label_name(body, statement->target);
        break;
    case C_STMT_BREAK:
        append(body, IR_BREAK, NULL);
        break;
    case C_STMT_CONTINUE:
        append(body, IR_CONTINUE, NULL);
        break;
    case C_STMT_RETURN:
        if (value && value->type->kind == C_TYPE_VOID) {
            c_lower_effects(body, value);
            value = NULL;
        }
        append(body, IR_RETURN, value ? c_lower_value(body, value) : NULL);
        break;
    case C_STMT_DIRECTIVE:
        c_lower_directive(body, statement);
        break;
    default:
        g_assert_not_reached();
    }
}
