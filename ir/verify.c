// Checks that the IR keeps the rules of ir.h. A breach is the compiler's fault, not the user's.
#include "ir/facts.h"

#include "base/text.h"
#include "ir/build.h"

typedef struct {
    const char *pass;
    Location at;
    GHashTable *in_scope, *labels;
    int loops, switches; // round the statement in hand
} Verifier;

static bool require(const Verifier *verifier, bool holds, const char *rule, const char *name)
{
    if (!holds)
        error_at(verifier->at, "internal error: after the pass '%s', %s%s", verifier->pass, rule,
                 name ? text_format(" ('%s')", name) : "");
    return holds;
}

static int rank_of(const IrExpr *expr)
{
    return expr->kind == IR_VARIABLE ? expr->variable->rank : 0;
}

// -1 for any number.
static int operands_wanted(const IrExpr *expr)
{
    static const int COUNTS[IR_GRID_SIZE + 1] = {
        [IR_BASE] = 1,        [IR_LOWER] = 1,       [IR_EXTENT] = 1,     [IR_STRIDE] = 1,
        [IR_SUBSCRIPT] = 2,   [IR_MEMBER] = 1,      [IR_ADDRESS] = 1,    [IR_DEREFERENCE] = 1,
        [IR_CAST] = 1,        [IR_UNARY] = 1,       [IR_BINARY] = 2,     [IR_ASSIGN] = 2,
        [IR_POST_ASSIGN] = 2, [IR_CONDITIONAL] = 3, [IR_AGGREGATE] = -1, [IR_LIBRARY_CALL] = -1};
    if (expr->kind == IR_CALL)
        return expr->function->parameters.count;
    if (expr->kind != IR_ELEMENT || !expr->operands.count)
        return expr->kind == IR_ELEMENT ? 1 : COUNTS[expr->kind];
    const IrExpr *array = ir_operand(expr, 0);
    return 1 + (rank_of(array) ? rank_of(array) : (int)array->type->count);
}

static bool is_place(const IrExpr *expr)
{
    return ir_is_place(expr) || expr->kind == IR_LIBRARY_CALL; // some return references
}

static bool has_fitting_types(const IrExpr *expr)
{
    if (!expr->operands.count)
        return true;
    const IrExpr *first = ir_operand(expr, 0);
    switch (expr->kind) {
    case IR_ELEMENT:
        for (int k = 1; k < expr->operands.count; k++)
            if (!ir_is_integer(ir_operand(expr, k)->type))
                return false;
        return rank_of(first) || first->type->kind == IR_DESCRIPTOR;
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
        return expr->integer < (rank_of(first) ? rank_of(first) : first->type->count);
    case IR_SUBSCRIPT:
    case IR_DEREFERENCE:
        return first->type->element;
    case IR_MEMBER:
        return first->type->kind >= IR_STRUCT || first->type->kind == IR_COMPLEX;
    case IR_ASSIGN:
        return is_place(first) &&
               (expr->op || first->type->kind == IR_POINTER ||
                (first->type->kind == IR_REAL) == (ir_operand(expr, 1)->type->kind == IR_REAL));
    case IR_POST_ASSIGN:
        return is_place(first);
    default:
        return true;
    }
}

static void verify_expression(const Verifier *verifier, const IrExpr *expr, bool may_be_array)
{
    if (!expr || !expr->type) {
        require(verifier, false, "an operand is missing or has no type", NULL);
        return;
    }
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable) {
        require(verifier, g_hash_table_contains(verifier->in_scope, variable),
                "a variable is used outside its scope", variable->name);
        require(verifier, !variable->rank || may_be_array, "an array is used as a value",
                variable->name);
    }
    int errors = error_count();
    for (int k = 0; k < expr->operands.count; k++)
        verify_expression(verifier, ir_operand(expr, k),
                          k == 0 && expr->kind >= IR_ELEMENT && expr->kind <= IR_STRIDE);
    if (error_count() > errors)
        return;
    int wanted = operands_wanted(expr);
    if (require(verifier, wanted < 0 || wanted == expr->operands.count,
                "an expression has the wrong number of operands", NULL))
        require(verifier, has_fitting_types(expr), "an operand has the wrong type", NULL);
}

static void verify_statements(Verifier verifier, IrStmtList list)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        IrStmtKind kind = statement->kind;
        IrVariable *variable = statement->variable;
        verifier.at = statement->at.file ? statement->at : verifier.at;
        if (kind == IR_DECLARE)
            require(&verifier, g_hash_table_add(verifier.in_scope, variable),
                    "a variable is declared twice", variable->name);
        if (kind == IR_DO)
            require(&verifier,
                    statement->first && statement->last && ir_is_integer(variable->type) &&
                        g_hash_table_contains(verifier.in_scope, variable),
                    "a counted loop lacks a bound or an integer in scope", variable->name);
        if (kind == IR_EVALUATE || kind == IR_IF || kind == IR_SWITCH || kind == IR_DO_WHILE)
            require(&verifier, statement->value, "a statement lacks its value", NULL);
        if (kind == IR_BREAK || kind == IR_CONTINUE || kind == IR_CASE)
            require(&verifier,
                    (kind != IR_CASE && verifier.loops) ||
                        (kind != IR_CONTINUE && verifier.switches),
                    "a break, continue or case is outside its construct", NULL);
        if (kind == IR_GOTO)
            require(&verifier, g_hash_table_contains(verifier.labels, intern(statement->text)),
                    "a jump has no label", statement->text);
        IrExprList own = ir_own_expressions(statement);
        VEC_EACH (expr, own)
            verify_expression(&verifier, *expr, false);
        Verifier inner = verifier;
        inner.loops += ir_is_loop(statement);
        inner.switches += kind == IR_SWITCH;
        verify_statements(inner, statement->body);
        verify_statements(inner, statement->otherwise);
    }
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_DECLARE)
            g_hash_table_remove(verifier.in_scope, (*statement)->variable);
}

void ir_verify(const IrUnit *unit, const char *pass)
{
    IrFunctionList functions = ir_all_functions(unit);
    VEC_EACH (each, functions) {
        const IrFunction *function = *each;
        Verifier verifier = {pass, function->at, arena_table_passing(), arena_table_passing(), 0,
                             0};
        IrVariableList given = ir_given_variables(function);
        VEC_EACH (variable, given)
            g_hash_table_add(verifier.in_scope, *variable);
        IrStmtList whole = {0}, all = {0}; // the prologue's scope includes the body
        ir_append_all(&whole, function->prologue);
        ir_append_all(&whole, function->body);
        ir_flatten_statements(whole, &all);
        VEC_EACH (statement, all)
            if ((*statement)->kind == IR_LABEL)
                require(&verifier,
                        g_hash_table_add(verifier.labels, (void *)intern((*statement)->text)),
                        "a label appears twice", (*statement)->text);
        verify_statements(verifier, whole);
    }
}
