// Small questions about IR trees that several passes ask.
#include "ir/facts.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"

static void push_present(IrExprList *list, IrExpr *expr)
{
    if (expr)
        VEC_PUSH_PASSING(*list, expr);
}

IrExprList ir_own_expressions(const IrStmt *statement)
{
    IrExprList list = {0};
    push_present(&list, statement->value);
    push_present(&list, statement->first);
    push_present(&list, statement->last);
    push_present(&list, statement->step);
    if (statement->kind != IR_DECLARE)
        return list;
    const IrVariable *variable = statement->variable;
    push_present(&list, variable->initial);
    push_present(&list, variable->base);
    for (int k = 0; k < variable->rank; k++) {
        push_present(&list, variable->dimensions[k].lower);
        push_present(&list, variable->dimensions[k].extent);
        push_present(&list, variable->dimensions[k].stride);
    }
    return list;
}

void ir_flatten_expression(IrExpr *expr, IrExprList *all)
{
    VEC_PUSH(*all, expr);
    VEC_EACH (operand, expr->operands)
        ir_flatten_expression(*operand, all);
}

static int count_statements(IrStmtList list)
{
    int count = list.count;
    VEC_EACH (statement, list)
        count += count_statements((*statement)->body) + count_statements((*statement)->otherwise);
    return count;
}

void ir_flatten_statements(IrStmtList list, IrStmtList *all)
{
    if (!all->count && list.count) { // the usual case, which then needs no room to grow
        all->capacity = count_statements(list);
        all->items = NEW_ARRAY(IrStmt *, all->capacity);
    }
    VEC_EACH (statement, list) {
        VEC_PUSH(*all, *statement);
        ir_flatten_statements((*statement)->body, all);
        ir_flatten_statements((*statement)->otherwise, all);
    }
}

static int count_nodes(IrExprList list)
{
    int count = list.count;
    VEC_EACH (expr, list)
        count += count_nodes((*expr)->operands);
    return count;
}

IrExprList ir_all_own_expressions(const IrStmt *statement)
{
    IrExprList roots = ir_own_expressions(statement), all = {.capacity = count_nodes(roots)};
    all.items = (IrExpr **)arena_alloc_passing(sizeof(IrExpr *) * (size_t)all.capacity);
    VEC_EACH (root, roots)
        ir_flatten_expression(*root, &all);
    return all;
}

// It is counted first, since a list that grows takes up to four times the memory.
IrExprList ir_all_expressions(IrStmtList statements)
{
    IrExprList all = {0};
    VEC_EACH (statement, statements) {
        IrExprList roots = ir_own_expressions(*statement);
        all.capacity += count_nodes(roots);
    }
    all.items = NEW_ARRAY(IrExpr *, all.capacity);
    VEC_EACH (statement, statements) {
        IrExprList roots = ir_own_expressions(*statement);
        VEC_EACH (root, roots)
            ir_flatten_expression(*root, &all);
    }
    return all;
}

bool ir_is_loop(const IrStmt *statement)
{
    return statement->kind == IR_DO || statement->kind == IR_WHILE ||
           statement->kind == IR_DO_WHILE;
}

int64_t ir_constant_trips(const IrStmt *loop)
{
    int64_t first = 0, last = 0, step = 1, span = 0;
    if (loop->kind != IR_DO || !ir_constant(loop->first, &first) ||
        !ir_constant(loop->last, &last) ||
        (loop->step && (!ir_constant(loop->step, &step) || !step)) ||
        __builtin_sub_overflow(last, first, &span) || __builtin_add_overflow(span, step, &span) ||
        span == INT64_MIN)
        return -1;
    return MAX(span / step, 0);
}

IrStmt *ir_only_loop(IrStmtList list)
{
    IrStmt *found = NULL;
    VEC_EACH (statement, list) {
        if ((*statement)->kind == IR_DECLARE)
            continue;
        if (found)
            return NULL;
        found = *statement;
    }
    if (found && found->kind == IR_BLOCK)
        return ir_only_loop(found->body);
    return found && found->kind == IR_DO ? found : NULL;
}

bool ir_is_place(const IrExpr *expr)
{
    return expr->kind == IR_VARIABLE || expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT ||
           expr->kind == IR_MEMBER || expr->kind == IR_DEREFERENCE;
}

bool ir_is_launched(const IrFunction *function)
{
    return function->kind == IR_KERNEL || function->kind == IR_LOOP ||
           function->kind == IR_FOREIGN_KERNEL;
}

IrExpr *ir_operand(const IrExpr *expr, int position)
{
    return expr->operands.items[position];
}

IrVariable *ir_plain_variable(const IrExpr *expr)
{
    return expr && expr->kind == IR_VARIABLE ? expr->variable : NULL;
}

IrVariable *ir_enclosing_scalar(const IrExpr *place)
{
    while (place->kind == IR_MEMBER ||
           (place->kind == IR_SUBSCRIPT && ir_operand(place, 0)->type->kind == IR_FIXED_ARRAY))
        place = ir_operand(place, 0);
    return ir_plain_variable(place);
}

int ir_count_uses(const IrExpr *expr, const IrVariable *variable)
{
    int uses = ir_plain_variable(expr) == variable;
    VEC_EACH (operand, expr->operands)
        uses += ir_count_uses(*operand, variable);
    return uses;
}

static bool names(const IrExpr *expr, const IrVariable *variable)
{
    return expr && ir_count_uses(expr, variable);
}

bool ir_mentions(const IrStmt *statement, const IrVariable *variable)
{
    const IrVariable *own = statement->kind == IR_DECLARE ? statement->variable : NULL;
    bool found = names(statement->value, variable) || names(statement->first, variable) ||
                 names(statement->last, variable) || names(statement->step, variable) ||
                 (own ? names(own->initial, variable) || names(own->base, variable)
                      : statement->variable == variable);
    for (int k = 0; own && k < own->rank; k++)
        found |= names(own->dimensions[k].lower, variable) ||
                 names(own->dimensions[k].extent, variable) ||
                 names(own->dimensions[k].stride, variable);
    for (int k = 0; !found && k < statement->body.count; k++)
        found = ir_mentions(statement->body.items[k], variable);
    for (int k = 0; !found && k < statement->otherwise.count; k++)
        found = ir_mentions(statement->otherwise.items[k], variable);
    return found;
}

IrVariable *ir_assigned_scalar(const IrStmt *statement, IrExpr **value)
{
    const IrExpr *assignment = statement->kind == IR_EVALUATE ? statement->value : NULL;
    IrVariable *target = statement->kind == IR_DECLARE ? statement->variable : NULL;
    *value = target ? target->initial : NULL;
    if (assignment && assignment->kind == IR_ASSIGN && !assignment->op) {
        target = ir_plain_variable(ir_operand(assignment, 0));
        *value = ir_operand(assignment, 1);
    }
    return target && *value && !target->rank ? target : NULL;
}

bool ir_only_reads(const IrExpr *expr)
{
    if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN || expr->kind == IR_CALL ||
        expr->kind == IR_LIBRARY_CALL)
        return false;
    VEC_EACH (operand, expr->operands)
        if (!ir_only_reads(*operand))
            return false;
    return true;
}

bool ir_same_expression(const IrExpr *left, const IrExpr *right)
{
    if (left->kind != right->kind || left->op != right->op || left->integer != right->integer ||
        left->variable != right->variable || !text_equal(left->text, right->text) ||
        left->operands.count != right->operands.count)
        return false;
    if (left->kind == IR_CAST && left->type != right->type &&
        (left->type->kind == IR_REAL || right->type->kind == IR_REAL))
        return false;
    for (int k = 0; k < left->operands.count; k++)
        if (!ir_same_expression(ir_operand(left, k), ir_operand(right, k)))
            return false;
    return true;
}

IrExpr *ir_reachable_extent(const IrVariable *array, int dimension)
{
    IrExpr *extent = array->dimensions[dimension].extent;
    int64_t known = 0;
    const bool is_placeholder =
        array->base && dimension == array->rank - 1 &&
        (array->is_open_ended || (ir_constant(extent, &known) && known == 1));
    return is_placeholder ? NULL : extent;
}

const IrExpr *ir_declared_bound(const IrVariable *array, IrExprKind kind, int dimension)
{
    const IrDimension *declared = &array->dimensions[dimension];
    return kind == IR_LOWER    ? declared->lower
           : kind == IR_EXTENT ? declared->extent
                               : declared->stride;
}

static bool is_long(const IrExpr *bound)
{
    return bound && bound->type->kind != IR_INDEX && bound->type->bytes >= 8;
}

// A small array may lie far out, and a launcher checks only the bounds that it supplies itself.
bool ir_has_wide_bounds(const IrVariable *array)
{
    bool is_wide = array->wide_index;
    for (const IrDimension *axis = array->dimensions; axis < array->dimensions + array->rank;
         axis++) {
        int64_t lower = 0;
        is_wide |= ir_constant(axis->lower, &lower) ? lower < INT32_MIN / 2 || lower > INT32_MAX / 2
                                                    : is_long(axis->lower) || is_long(axis->extent);
    }
    return is_wide || ir_constant_size(array) >= INT32_MAX;
}

int64_t ir_constant_size(const IrVariable *array)
{
    int64_t size = 1, extent = 0;
    for (int k = 0; k < array->rank; k++) {
        if (!ir_constant(array->dimensions[k].extent, &extent))
            return -1;
        if (__builtin_mul_overflow(size, MAX(extent, 0), &size))
            size = INT64_MAX;
    }
    return size;
}

static IrExprList function_expressions(const IrFunction *function)
{
    IrStmtList statements = {0};
    ir_flatten_statements(function->prologue, &statements);
    ir_flatten_statements(function->body, &statements);
    IrExprList all = ir_all_expressions(statements);
    VEC_EACH (statement, statements)
        if ((*statement)->kind == IR_DO)
            VEC_PUSH(all, ir_use((*statement)->variable));
    return all;
}

IrFunctionList ir_all_functions(const IrUnit *unit)
{
    IrFunctionList all = {0};
    GHashTable *seen = arena_table_passing();
    VEC_EACH (plan, unit->plans)
        VEC_PUSH(all, *plan);
    VEC_EACH (function, unit->functions)
        if (g_hash_table_add(seen, *function))
            VEC_PUSH(all, *function);
    for (int k = 0; k < all.count; k++) {
        IrExprList expressions = function_expressions(all.items[k]);
        VEC_EACH (expr, expressions)
            if ((*expr)->kind == IR_CALL && g_hash_table_add(seen, (*expr)->function))
                VEC_PUSH(all, (*expr)->function);
    }
    return all;
}

IrVariableList ir_given_variables(const IrFunction *function)
{
    IrVariableList given = {0};
    GHashTable *seen = arena_table_passing();
    VEC_EACH (parameter, function->parameters)
        if (g_hash_table_add(seen, *parameter))
            VEC_PUSH(given, *parameter);
    IrExprList expressions = function_expressions(function);
    VEC_EACH (expr, expressions) {
        IrVariable *used = ir_plain_variable(*expr);
        if (used && (used->storage == IR_INPUT || used->storage == IR_TABLE) &&
            g_hash_table_add(seen, used))
            VEC_PUSH(given, used);
    }
    VEC_EACH (mapped, function->mapped)
        VEC_PUSH(given, mapped->variable);
    return given;
}

static void gather_expressions(IrStmtList list, IrExprList *all)
{
    VEC_EACH (statement, list) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own)
            VEC_PUSH_PASSING(*all, *expr);
        gather_expressions((*statement)->body, all);
        gather_expressions((*statement)->otherwise, all);
    }
}

IrExprList ir_expressions_within(IrStmtList list)
{
    IrExprList all = {0};
    gather_expressions(list, &all);
    return all;
}

bool ir_has_labels(IrStmtList list)
{
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_LABEL || (*statement)->kind == IR_CASE)
            return true;
    return false;
}

IrStmtList ir_without_blocks(IrStmtList list)
{
    IrStmtList flat = {0};
    bool has_labels = ir_has_labels(list);
    VEC_EACH (statement, list)
        if ((*statement)->kind == IR_BLOCK && !has_labels && !ir_has_labels((*statement)->body))
            ir_append_all(&flat, ir_without_blocks((*statement)->body));
        else
            VEC_PUSH(flat, *statement);
    return flat;
}

bool ir_contains(IrStmtList list, IrStmtKind kind)
{
    VEC_EACH (statement, list)
        if ((*statement)->kind == kind || ir_contains((*statement)->body, kind) ||
            ir_contains((*statement)->otherwise, kind))
            return true;
    return false;
}
