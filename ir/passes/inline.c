// Puts the bodies of device procedures in place of their calls.
#include "ir/passes/inline.h"

#include "base/text.h"
#include "ir/analysis/effects.h"
#include "ir/build.h"
#include "ir/rewrite.h"

enum { MOST_ADDED_EXPRESSIONS = 30000 };

typedef struct {
    IrFunction *function;
    IrInlining how;
    bool has_changed;
    int added; // expressions
} Inliner;

// ---- Early ends ----

static bool has_jump(IrStmtList list, IrStmtKind jump)
{
    VEC_EACH (each, list)
        if ((*each)->kind == jump || has_jump((*each)->otherwise, jump) ||
            (!(jump == IR_CONTINUE && ir_is_loop(*each)) && has_jump((*each)->body, jump)))
            return true;
    return false;
}

static bool ends_in(IrStmtList list, IrStmtKind jump)
{
    const IrStmt *last = list.count ? VEC_LAST(list) : NULL;
    return last &&
           (last->kind == jump || (last->kind == IR_BLOCK && ends_in(last->body, jump)) ||
            (last->kind == IR_IF && ends_in(last->body, jump) && ends_in(last->otherwise, jump)));
}

bool ir_remove_jumps(IrStmtList *list, IrStmtKind jump, IrExpr *result)
{
    int at = 0;
    while (at < list->count && !has_jump((IrStmtList){&list->items[at], 1, 0}, jump))
        at++;
    if (at == list->count)
        return true;
    IrStmt *statement = list->items[at];
    const IrStmtList rest = {list->items + at + 1, list->count - at - 1, 0};
    if (ir_has_labels(rest))
        return false;
    if (statement->kind == jump) {
        list->count = at;
        if (statement->value)
            ir_append_evaluate(list, statement->at,
                               result ? ir_assign(result, statement->value) : statement->value);
        return true;
    }
    bool is_block = statement->kind == IR_BLOCK;
    if (!is_block && (statement->kind != IR_IF || (rest.count && !ends_in(statement->body, jump) &&
                                                   !ends_in(statement->otherwise, jump))))
        return false;
    ir_append_all(!is_block && ends_in(statement->body, jump) ? &statement->otherwise
                                                              : &statement->body,
                  rest);
    list->count = at + 1;
    return ir_remove_jumps(&statement->body, jump, result) &&
           ir_remove_jumps(&statement->otherwise, jump, result);
}

static bool can_remove_returns(const IrFunction *callee)
{
    return ir_remove_jumps((IrStmtList[]){ir_fresh_copy(NULL, callee->body)}, IR_RETURN, NULL);
}

static void turn_returns_into_gotos(IrStmtList list, IrExpr *result, const char *label)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        turn_returns_into_gotos(statement->body, result, label);
        turn_returns_into_gotos(statement->otherwise, result, label);
        if (statement->kind != IR_RETURN)
            continue;
        IrStmtList steps = {0};
        VEC_PUSH(steps, ir_block(statement->at, (IrStmtList){0}));
        *steps.items[0] = *statement;
        ir_remove_jumps(&steps, IR_RETURN, result);
        ir_append(&steps, IR_GOTO, statement->at)->text = label;
        *each = steps.count > 1 ? ir_block(statement->at, steps) : steps.items[0];
    }
}

// ---- Arguments ----

// The place or address, with its subscripts taken now; NULL unless it is a variable or an element.
static IrExpr *with_subscripts_taken(IrStmtList *out, Location at, IrExpr *expr)
{
    if (expr->kind == IR_VARIABLE || expr->kind == IR_BASE)
        return expr;
    IrExpr *copy = ir_copy_node(expr), **operands = copy->operands.items;
    if (expr->kind == IR_ADDRESS || expr->kind == IR_MEMBER)
        return (operands[0] = with_subscripts_taken(out, at, operands[0])) ? copy : NULL;
    if (expr->kind != IR_ELEMENT || operands[0]->kind != IR_VARIABLE ||
        !operands[0]->variable->rank)
        return NULL;
    for (int k = 1; k < copy->operands.count; k++)
        if (!ir_constant(operands[k], NULL))
            operands[k] = ir_append_local(out, at, "subscript", operands[k]->type, operands[k]);
    return copy;
}

static bool is_loop_index(const IrFunction *function, const IrVariable *variable)
{
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_DO && (*statement)->variable == variable)
            return true;
    return false;
}

// What stands for the parameter in the callee's statements.
static IrExpr *bind(IrStmtList *out, Location at, const IrFunction *callee, IrVariable *parameter,
                    IrExpr *actual)
{
    IrExpr *substitute = NULL;
    const IrVariable *given = ir_plain_variable(actual);
    bool is_unchanged = !parameter->facts->marks.own; // neither assigned nor lent
    bool is_address = actual->kind == IR_BASE || actual->kind == IR_ADDRESS;
    if (!ir_same_type(parameter->type, actual->type) || parameter->is_volatile)
        substitute = NULL;
    else if (parameter->by_reference)
        substitute = given || !is_loop_index(callee, parameter)
                         ? with_subscripts_taken(out, at, actual)
                         : NULL;
    else if (is_unchanged && parameter->type->kind == IR_POINTER && is_address)
        substitute = with_subscripts_taken(out, at, actual);
    else if (is_unchanged && parameter->type->kind == IR_POINTER && given && !given->by_reference &&
             given->storage != IR_LOCAL && !given->facts->marks.own)
        substitute = actual;
    if (substitute)
        return substitute;
    IrVariable *local = ir_new_local(parameter->name, parameter->at, parameter->type);
    local->by_reference = parameter->by_reference;
    local->is_volatile = parameter->is_volatile;
    local->may_alias = parameter->may_alias;
    local->initial = parameter->by_reference ? actual : ir_cast(parameter->type, actual);
    ir_append(out, IR_DECLARE, at)->variable = local;
    return ir_use(local);
}

static IrExpr *argument_for(IrRewriter *rewriter, IrExpr *expr)
{
    return expr->kind == IR_VARIABLE ? g_hash_table_lookup(rewriter->context, expr->variable)
                                     : NULL;
}

// ---- Calls ----

static bool should_inline(const Inliner *inliner, const IrExpr *call)
{
    const IrFunction *callee = call->function;
    if (callee->kind != IR_PROCEDURE || callee->facts->is_recursive ||
        callee->facts->is_in_recursion ||
        inliner->added + callee->facts->expressions.count > MOST_ADDED_EXPRESSIONS ||
        !inliner->how.chooses(call))
        return false;
    VEC_EACH (variable, callee->facts->variables)
        if ((*variable)->storage >= IR_SHARED && (*variable)->storage <= IR_SHARED_ASSUMED)
            return false; // all calls have the same one
    return inliner->how.allows_gotos || can_remove_returns(callee);
}

// The first call to inline that is made whenever the expression is evaluated, and may go first.
static IrExpr *find_call(const Inliner *inliner, IrExpr *expr)
{
    if (!expr || (expr->kind == IR_CALL && should_inline(inliner, expr)))
        return expr;
    bool is_ordered = expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND ||
                      expr->op == IR_OP_OR || expr->op == IR_OP_COMMA;
    for (int k = 0; k < (is_ordered ? 1 : expr->operands.count); k++) {
        IrExpr *call = find_call(inliner, ir_operand(expr, k));
        if (call)
            return call;
    }
    return NULL;
}

static IrExpr *result_for(IrRewriter *rewriter, IrExpr *expr)
{
    IrExpr **pair = rewriter->context;
    return expr == pair[0] ? pair[1] : NULL;
}

static void inline_list(Inliner *inliner, IrStmtList *list);

// Appends the callee's statements, and returns its result, or NULL if that is not wanted.
static IrExpr *expand(Inliner *inliner, IrStmtList *out, Location at, const IrExpr *call,
                      bool has_result)
{
    const IrFunction *callee = call->function;
    IrExpr *result = has_result ? ir_append_local(out, at, callee->name, call->type, NULL) : NULL;
    IrStmt *block = ir_append(out, IR_BLOCK, at);
    GHashTable *arguments = arena_table_passing();
    inliner->has_changed = true;
    VEC_EACH (line, callee->removals) {
        bool is_new = true;
        VEC_EACH (earlier, inliner->function->removals)
            is_new &= !text_equal(*earlier, *line);
        if (is_new)
            VEC_PUSH(inliner->function->removals, *line);
    }
    inliner->added += callee->facts->expressions.count;
    for (int k = 0; k < call->operands.count; k++) {
        IrVariable *parameter = callee->parameters.items[k];
        g_hash_table_insert(arguments, parameter,
                            bind(&block->body, at, callee, parameter, ir_operand(call, k)));
    }
    IrStmtList body =
        ir_fresh_copy(&(IrRewriter){NULL, argument_for, arguments, true}, callee->body);
    static int labels;
    const char *end = can_remove_returns(callee) ? NULL : text_format("returned%d", ++labels);
    if (end)
        turn_returns_into_gotos(body, result, end);
    else
        ir_remove_jumps(&body, IR_RETURN, result);
    VEC_PUSH(block->body, ir_block(at, body));
    if (end)
        ir_append(&block->body, IR_LABEL, at)->text = end;
    inline_list(inliner, &block->body);
    return result;
}

static void inline_list(Inliner *inliner, IrStmtList *list)
{
    IrStmtList out = {0};
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        IrVariable *declared = statement->kind == IR_DECLARE ? statement->variable : NULL;
        IrExpr **value =
            declared && !declared->by_reference ? &declared->initial : &statement->value;
        bool is_once = declared || statement->kind == IR_EVALUATE || statement->kind == IR_IF ||
                       statement->kind == IR_RETURN;
        for (IrExpr *call; is_once && (call = find_call(inliner, *value));) {
            bool is_bare = statement->kind == IR_EVALUATE && call == *value;
            if (!is_bare && call->type->kind == IR_VOID)
                break;
            IrExpr *pair[] = {call, expand(inliner, &out, statement->at, call, !is_bare)};
            *value = is_bare
                         ? NULL
                         : ir_rewritten(&(IrRewriter){NULL, result_for, .context = pair}, *value);
        }
        if (inliner->how.enters_parallel_loops ||
            ir_claims(statement)->order != IR_ORDER_INDEPENDENT)
            inline_list(inliner, &statement->body);
        inline_list(inliner, &statement->otherwise);
        if (statement->kind != IR_EVALUATE || statement->value)
            VEC_PUSH(out, statement);
    }
    *list = out;
}

bool ir_inline_calls(IrFunction *function, IrInlining how)
{
    Inliner inliner = {function, .how = how};
    inline_list(&inliner, &function->body);
    return inliner.has_changed;
}
