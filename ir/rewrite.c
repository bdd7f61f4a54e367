// Rebuilds the expressions that change, and shares the rest.
#include "ir/rewrite.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"
#include "ir/facts.h"

static IrVariable *replacement(const IrRewriter *rewriter, IrVariable *variable)
{
    IrVariable *other =
        rewriter->variables ? g_hash_table_lookup(rewriter->variables, variable) : NULL;
    return other ? other : variable;
}

// Whether an operand only names memory.
static bool is_named(const IrExpr *expr, int position)
{
    const IrExpr *operand = expr->operands.items[position];
    if (expr->kind == IR_CALL)
        return expr->function->parameters.items[position]->by_reference;
    bool selects = expr->kind >= IR_ELEMENT && expr->kind <= IR_ADDRESS &&
                   (expr->kind != IR_SUBSCRIPT || operand->type->kind != IR_POINTER);
    return position == 0 && (selects || expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN);
}

static IrExpr *rewritten(IrRewriter *rewriter, IrExpr *expr, bool is_evaluated)
{
    if (!expr)
        return NULL;
    if (expr->kind == IR_VARIABLE && replacement(rewriter, expr->variable) != expr->variable)
        return ir_use(replacement(rewriter, expr->variable));
    is_evaluated |= rewriter->sees_places || !ir_is_place(expr);
    IrExpr *result = rewriter->replace && is_evaluated ? rewriter->replace(rewriter, expr) : NULL;
    if (result)
        return result;
    result = expr;
    for (int k = 0; k < expr->operands.count; k++) {
        IrExpr *operand = rewritten(rewriter, expr->operands.items[k], !is_named(expr, k));
        if (operand == expr->operands.items[k])
            continue;
        result = result == expr ? ir_copy_node(expr) : result;
        result->operands.items[k] = operand;
    }
    return result;
}

IrExpr *ir_rewritten(IrRewriter *rewriter, IrExpr *expr)
{
    return rewritten(rewriter, expr, true);
}

IrExpr *ir_rewritten_place(IrRewriter *rewriter, IrExpr *place)
{
    return rewritten(rewriter, place, false);
}

void ir_rewrite_own(IrRewriter *rewriter, IrStmt *statement)
{
    IrVariable *variable = statement->variable;
    IrExpr **parts[] = {&statement->value, &statement->first, &statement->last, &statement->step};
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
        *parts[k] = ir_rewritten(rewriter, *parts[k]);
    if (statement->kind == IR_DO)
        statement->variable = ir_rewritten_place(rewriter, ir_use(variable))->variable;
    if (statement->kind != IR_DECLARE)
        return;
    variable = statement->variable = replacement(rewriter, variable);
    variable->initial = rewritten(rewriter, variable->initial, !variable->by_reference);
    variable->base = ir_rewritten(rewriter, variable->base);
    const IrDimension *old = variable->dimensions; // which other views may share
    variable->dimensions = NEW_ARRAY(IrDimension, variable->rank);
    for (int k = 0; k < variable->rank; k++) {
        variable->dimensions[k].lower = ir_rewritten(rewriter, old[k].lower);
        variable->dimensions[k].extent = ir_rewritten(rewriter, old[k].extent);
        variable->dimensions[k].stride = ir_rewritten(rewriter, old[k].stride);
    }
}

// What is known of a statement names variables too.
static void rewrite_notes(const IrRewriter *rewriter, IrStmt *statement)
{
    IrVariableList live = {0};
    VEC_EACH (variable, statement->live)
        VEC_PUSH(live, replacement(rewriter, *variable));
    statement->live = live;
    if (!statement->claims || !statement->claims->reductions.count)
        return;
    IrClaims *claims = NEW(IrClaims);
    *claims = *statement->claims;
    claims->reductions = (IrReductionList){0};
    VEC_EACH (use, statement->claims->reductions)
        VEC_PUSH(claims->reductions,
                 (IrReductionUse){replacement(rewriter, use->variable), use->operation});
    statement->claims = claims;
}

void ir_rewrite_statements(IrRewriter *rewriter, IrStmtList list)
{
    VEC_EACH (statement, list) {
        ir_rewrite_own(rewriter, *statement);
        ir_rewrite_statements(rewriter, (*statement)->body);
        ir_rewrite_statements(rewriter, (*statement)->otherwise);
        rewrite_notes(rewriter, *statement);
    }
}

IrVariable *ir_new_local(const char *name, Location at, const IrType *type)
{
    IrVariable *local = ir_variable(name, at, IR_LOCAL, type);
    local->facts = NEW(IrVariableFacts);
    return local;
}

IrVariable *ir_copy_variable(const IrVariable *variable)
{
    IrVariable *copy = NEW(IrVariable);
    *copy = *variable;
    return copy;
}

static IrStmtList duplicate(GHashTable *variables, IrStmtList list)
{
    IrStmtList copies = {0};
    VEC_EACH (original, list) {
        IrStmt *copy = ir_append(&copies, (*original)->kind, (*original)->at);
        *copy = **original;
        if (copy->kind == IR_DECLARE && !g_hash_table_contains(variables, copy->variable))
            g_hash_table_insert(variables, copy->variable, ir_copy_variable(copy->variable));
        copy->body = duplicate(variables, copy->body);
        copy->otherwise = duplicate(variables, copy->otherwise);
    }
    return copies;
}

IrStmtList ir_copy_statements(IrRewriter *rewriter, IrStmtList list)
{
    IrStmtList copies = duplicate(rewriter->variables, list);
    ir_rewrite_statements(rewriter, copies);
    return copies;
}

IrStmtList ir_fresh_copy(const IrRewriter *rewriter, IrStmtList list)
{
    static int copies;
    IrRewriter own = rewriter ? *rewriter : (IrRewriter){0};
    own.variables = own.variables ? own.variables : arena_table_passing();
    IrStmtList copy = ir_copy_statements(&own, list), all = {0};
    GHashTable *labels = NULL;
    ir_flatten_statements(copy, &all);
    VEC_EACH (statement, all) {
        if ((*statement)->kind != IR_LABEL)
            continue;
        labels = labels ? labels : arena_table_passing();
        g_hash_table_insert(labels, (void *)intern((*statement)->text),
                            text_format("%s_copy%d", (*statement)->text, ++copies));
    }
    VEC_EACH (each, all) {
        bool names_label = labels && ((*each)->kind == IR_LABEL || (*each)->kind == IR_GOTO);
        const char *fresh = names_label ? g_hash_table_lookup(labels, intern((*each)->text)) : NULL;
        (*each)->text = fresh ? fresh : (*each)->text;
    }
    return copy;
}

IrExpr *ir_exchanged(IrRewriter *rewriter, IrExpr *expr)
{
    IrExpr **exchange = rewriter->context;
    return ir_same_expression(expr, exchange[0]) ? exchange[1] : NULL;
}

IrExpr *ir_with_value(IrExpr *expr, const IrVariable *variable, IrExpr *value)
{
    IrExpr *exchange[] = {ir_use((IrVariable *)variable), ir_cast(variable->type, value)};
    return ir_rewritten(&(IrRewriter){.replace = ir_exchanged, .context = exchange}, expr);
}

IrStmtList ir_copy_with_value(IrStmtList list, const IrVariable *variable, IrExpr *value)
{
    // A value has no address, so a reference is bound to a local that holds it.
    IrVariable *holder = ir_new_local(variable->name, variable->at, variable->type);
    IrRewriter renamer = {.variables = arena_table_passing()};
    g_hash_table_insert(renamer.variables, (void *)variable, holder);
    const IrStmtList copy = ir_fresh_copy(&renamer, list);
    IrExpr *exchange[] = {ir_use(holder), ir_cast(holder->type, value)};
    ir_rewrite_statements(&(IrRewriter){.replace = ir_exchanged, .context = exchange}, copy);
    if (!ir_mentions(ir_block(holder->at, copy), holder))
        return copy;
    IrStmtList bound = {0};
    holder->initial = ir_cast(holder->type, value);
    ir_append_declare(&bound, holder);
    ir_append_all(&bound, copy);
    return bound;
}

IrFunction *ir_copy_procedure(const IrFunction *procedure)
{
    IrFunction *copy = NEW(IrFunction);
    IrRewriter rewriter = {.variables = arena_table_passing()};
    *copy = *procedure;
    copy->symbol = copy->gpu_alias = copy->c_alias = NULL;
    copy->flows = NULL;
    copy->has_sought_flows = false;
    copy->parameters = (IrVariableList){0};
    VEC_EACH (parameter, procedure->parameters) {
        VEC_PUSH(copy->parameters, ir_copy_variable(*parameter));
        g_hash_table_insert(rewriter.variables, *parameter, VEC_LAST(copy->parameters));
    }
    copy->body = ir_copy_statements(&rewriter, procedure->body);
    return copy;
}
