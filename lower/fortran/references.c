// Visits what statements and expressions refer to.
#include "lower/fortran/usage.h"

#include "parser/fortran/walk.h"

typedef struct {
    ValueVisitor *visit;
    void *context;
} Visit;

static void visit_expr(Expr *expr, void *context)
{
    const Visit *visit = context;
    if (expr->info)
        visit->visit(expr->info, visit->context);
    else
        expr_each_child(expr, visit_expr, context);
}

void each_own_value(const Stmt *stmt, ValueVisitor *visit, void *context)
{
    if (stmt->info && stmt->info->call)
        visit(stmt->info->call, context);
    else if (!stmt->info || !stmt->info->is_statement_function)
        stmt_each_expr(stmt, visit_expr, &(Visit){visit, context});
}

static void visit_stmt(Stmt *stmt, void *context)
{
    const Visit *visit = context;
    each_own_value(stmt, visit->visit, visit->context);
}

void each_nested_value(const Stmt *stmt, ValueVisitor *visit, void *context)
{
    stmt_walk((Stmt *)stmt, visit_stmt, &(Visit){visit, context});
}

static void visit_references(Value *value, void *context);

static void visit_subscripts(const Value *designator, Visit *visit)
{
    for (const Value *part = designator; part; part = part->base) {
        VEC_EACH (subscript, part->subscripts) {
            Value *values[] = {subscript->index, subscript->lower, subscript->upper,
                               subscript->stride};
            for (size_t k = 0; k < G_N_ELEMENTS(values); k++)
                visit_references(values[k], visit);
        }
    }
}

static void visit_references(Value *value, void *context)
{
    Visit *visit = context;
    if (!value || value->constant)
        return;
    if (value_is_designator(value)) {
        visit_subscripts(value, visit);
        if (value_is_variable(value))
            visit->visit(value, visit->context);
        return;
    }
    if (value->kind == VALUE_CALL && value->symbol->kind == SYMBOL_STATEMENT_FUNCTION)
        visit_references(value->symbol->body, visit);
    bool is_inquiry = value->kind == VALUE_INTRINSIC &&
                      intrinsic_row(value->intrinsic)->class == CLASS_INQUIRY &&
                      value->operands.items[0] && value_is_designator(value->operands.items[0]);
    if (!is_inquiry) {
        value_each_child(value, visit_references, visit);
        return;
    }
    visit_subscripts(value->operands.items[0], visit);
    for (int k = 1; k < value->operands.count; k++)
        visit_references(value->operands.items[k], visit);
}

void each_reference(const Value *value, ValueVisitor *visit, void *context)
{
    visit_references((Value *)value, &(Visit){visit, context});
}

static void list_value(Value *value, void *list)
{
    VEC_PUSH_PASSING(*(ValueList *)list, value);
}

ValueList references_of(const Value *value)
{
    ValueList references = {0};
    each_reference(value, list_value, &references);
    return references;
}

typedef struct {
    const Loop *loop;
    int lead; // of its first index over its last
} Race;

static void compare_indices(Value *value, void *context)
{
    Race *race = context;
    if (value->kind != VALUE_ELEMENT || value->subscripts.count < 2)
        return;
    const Value *first = value->subscripts.items[0].index;
    race->lead += value_mentions(first, race->loop->controls.items[0].variable->info->symbol) -
                  value_mentions(first, VEC_LAST(race->loop->controls).variable->info->symbol);
}

static void compare_indices_in(Value *value, void *race)
{
    value_walk(value, compare_indices, race);
}

const LoopControl *fastest_control(const Stmt *loop)
{
    Race race = {loop->loop, 0};
    if (loop->loop->controls.count > 1)
        each_nested_value(loop, compare_indices_in, &race);
    return race.lead > 0 ? loop->loop->controls.items : &VEC_LAST(loop->loop->controls);
}
