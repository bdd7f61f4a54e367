// Dispatches on the kind of a statement, and lowers the constructs that do not loop.
#include "lower/fortran/statements/statements.h"

#include "lower/fortran/data/allocation.h"
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/regions/regions.h"

// Lowers the statements under a condition, and leaves the routine in the other branch.
static void lower_branch(Routine *r, IrExpr *condition, StmtList body)
{
    IrStmtList *otherwise = enter_then(r, condition);
    lower_statements(r, body);
    r->out = otherwise;
}

static bool does_nothing(const Stmt *stmt);

static void lower_if(Routine *r, const Stmt *stmt)
{
    lower_branch(r, lower_scalar(r, stmt->condition->info), stmt->body);
    VEC_EACH (branch, stmt->branches) {
        r->at = stmt_location(*branch);
        if (does_nothing(*branch))
            break;
        if ((*branch)->condition)
            lower_branch(r, lower_scalar(r, (*branch)->condition->info), (*branch)->body);
        else
            lower_statements(r, (*branch)->body);
    }
}

static IrExpr *compared(Routine *r, Operand *selector, Operator op, const Expr *bound)
{
    return bound ? lower_operation(r, op, selector, lower_value(r, bound->info)) : truth(true);
}

// A chain of tests, which the C++ compilers turn into a jump table where that pays.
static void lower_select_case(Routine *r, const Stmt *stmt)
{
    Operand *selector = held(r, lower_value(r, stmt->associations.items[0].value->info));
    const Stmt *fallback = NULL;
    VEC_EACH (branch, stmt->branches) {
        r->at = stmt_location(*branch);
        if ((*branch)->guard.kind == GUARD_DEFAULT) {
            fallback = *branch;
            continue;
        }
        IrExpr *matches = truth(false);
        VEC_EACH (value, (*branch)->guard.values) {
            const Expr *item = *value;
            matches = either(matches, item->kind == EXPR_RANGE
                                          ? both(compared(r, selector, OP_GE, item->range.lower),
                                                 compared(r, selector, OP_LE, item->range.upper))
                                          : compared(r, selector, OP_EQ, item));
        }
        lower_branch(r, matches, (*branch)->body);
    }
    if (fallback)
        lower_statements(r, fallback->body);
}

static Operand *named_view(Routine *r, const Symbol *name, const Operand *array)
{
    IrVariable *view = variable_for(r, name, IR_LOCAL);
    view->base = array->base;
    view->may_alias = true;
    view->wide_index = !array->view || array->view->wide_index;
    view->is_volatile |= array->view && array->view->is_volatile;
    for (int k = 0; k < array->rank; k++) {
        view->dimensions[k] = array->axes[k];
        if (k > 0 ? array->is_sequence : is_literal(array->axes[0].stride, 1))
            view->dimensions[k].stride = NULL;
    }
    Operand *named = stored_operand(r, array->type, view);
    named->is_contiguous = array->is_contiguous;
    named->view = array->view;
    return named;
}

static Operand *associated_operand(Routine *r, const Symbol *name)
{
    Operand *operand = lower_frozen(r, name->selector);
    bool is_variable =
        value_is_variable(name->selector) && !value_has_vector_subscript(name->selector);
    if (!is_variable && !name->selector->constant)
        return operand->rank == 0 && operand->length ? operand : copied(r, operand);
    if (operand->rank > 0) {
        bool is_plain = !operand->base || operand->base->kind == IR_BASE || operand->length;
        return is_plain ? operand : named_view(r, name, operand);
    }
    if (!operand->is_stored || operand->length || operand->scalar->kind == IR_VARIABLE)
        return operand;
    IrVariable *reference = variable_for(r, name, IR_LOCAL);
    reference->by_reference = reference->may_alias = true;
    reference->is_volatile |= operand->view && operand->view->is_volatile;
    reference->initial = operand->scalar;
    return stored_operand(r, operand->type, reference);
}

static void lower_associate(Routine *r, const Stmt *stmt)
{
    VEC_EACH (name, stmt->info->inner->symbols) {
        if ((*name)->selector)
            bind_symbol(r, *name, associated_operand(r, *name));
    }
    lower_statements(r, stmt->body);
}

static void lower_block(Routine *r, const Stmt *stmt)
{
    IrStmt *block = emit(r, IR_BLOCK);
    IrStmtList statements = {0};
    g_hash_table_insert(r->declarations, stmt->info->inner, &block->body);
    r->out = &statements;
    declare_scope(r, stmt->info->inner);
    lower_statements(r, stmt->body);
    r->out = &block->body;
    emit_all(r, statements);
}

static void lower_directive(Routine *r, const Stmt *stmt)
{
    IrExpr *fence =
        ir_library_call("cufc_fence_device", ir_scalar_type(IR_VOID, 0), (IrExprList){0});
    const bool is_ordered = find_clause(stmt, CLAUSE_MEMORY_ORDER);
    if (is_ordered || text_equal(stmt->acc.name, "flush"))
        emit_evaluate(r, fence);
    if (stmt->acc.roles & ACC_ATOMIC)
        lower_atomic(r, stmt);
    else if (stmt->acc.is_openmp)
        lower_openmp_construct(r, stmt);
    else
        lower_statements(r, stmt->body);
    if (is_ordered && stmt->acc.roles & ACC_ATOMIC)
        emit_evaluate(r, fence);
}

static void lower_return(Routine *r, const Stmt *stmt)
{
    if (r->captures)
        refuse(r, r->at, "'return' would leave a loop whose iterations run at the same time");
    if (stmt->action.items.count > 0)
        refuse(r, r->at, "alternate returns are not supported in device code");
    emit_return(r);
}

static _Noreturn void refuse_statement(Routine *r, const Stmt *stmt)
{
    if (stmt->kind == STMT_KERNEL_DO)
        refuse(r, r->at, "a kernel do directive cannot stand in device code");
    const char *name = stmt->kind == STMT_SELECT_TYPE   ? "select type"
                       : stmt->kind == STMT_SELECT_RANK ? "select rank"
                       : stmt->kind == STMT_ENTRY       ? "entry"
                                                        : stmt->keyword;
    refuse(r, r->at, "%s is not supported in device code",
           name ? text_format("'%s'", name) : "this statement");
}

typedef void StatementRule(Routine *r, const Stmt *stmt);

static void lower_call_of(Routine *r, const Stmt *stmt)
{
    lower_call_statement(r, stmt->info->call, false);
}

static StatementRule *const rules[STMT_KERNEL_DO + 1] = {
    [STMT_ASSIGNMENT] = lower_assignment,
    [STMT_POINTER_ASSIGNMENT] = lower_pointer_assignment,
    [STMT_CALL] = lower_call_of,
    [STMT_ALLOCATE] = lower_allocate,
    [STMT_DEALLOCATE] = lower_deallocate,
    [STMT_NULLIFY] = lower_nullify,
    [STMT_IO] = lower_output,
    [STMT_STOP] = lower_stop,
    [STMT_RETURN] = lower_return,
    [STMT_EXIT] = lower_exit_or_cycle,
    [STMT_CYCLE] = lower_exit_or_cycle,
    [STMT_GOTO] = lower_goto,
    [STMT_ARITHMETIC_IF] = lower_goto,
    [STMT_IF] = lower_if,
    [STMT_WHERE] = lower_where,
    [STMT_DO] = lower_do,
    [STMT_CONCURRENT] = lower_do,
    [STMT_FORALL] = lower_forall,
    [STMT_SELECT_CASE] = lower_select_case,
    [STMT_ASSOCIATE] = lower_associate,
    [STMT_BLOCK] = lower_block,
    [STMT_ACC] = lower_directive,
};

static bool does_nothing(const Stmt *stmt)
{
    if (stmt->kind == STMT_ACC)
        return stmt->body.count == 0 && !(stmt->acc.leaves & LEAF_BARRIER);
    // A procedure for both sides may have branches for the host alone.
    bool is_hosts = stmt->info->context == CODE_HOST && stmt->info->scope->is_device_code;
    return stmt->kind < STMT_ENTRY || stmt->kind == STMT_CONTINUE ||
           stmt->info->is_statement_function || is_hosts;
}

// Its temporaries get a scope of their own, which frees their scratch and lets jumps pass them.
// An allocation's scratch has to outlast the statement.
void lower_statement(Routine *r, void *subject)
{
    const Stmt *stmt = subject;
    Location at = r->at = stmt_location(stmt);
    if (!rules[stmt->kind])
        refuse_statement(r, stmt);
    Construct construct = {.stmt = stmt, .outer = r->construct};
    IrStmtList statements = {0}, *outer = enter(r, &statements);
    int allocated = r->allocated.count;
    r->construct = &construct;
    rules[stmt->kind](r, stmt);
    r->construct = construct.outer;
    r->out = outer;
    r->at = at;
    bool declares = false;
    VEC_EACH (statement, statements)
        declares |= (*statement)->kind == IR_DECLARE;
    if (declares && r->allocated.count == allocated)
        emit(r, IR_BLOCK)->body = statements;
    else
        emit_all(r, statements);
    emit_named_label(r, construct.exit_label);
    if (stmt->kind != STMT_DO && stmt->kind != STMT_CONCURRENT)
        emit_label(r, stmt->end);
}

void lower_statements(Routine *r, StmtList statements)
{
    int allocated = r->allocated.count;
    VEC_EACH (stmt, statements) {
        emit_label(r, *stmt);
        if (!does_nothing(*stmt))
            attempt(r, lower_statement, *stmt);
    }
    while (r->allocated.count > allocated)
        bind_symbol(r, r->allocated.items[--r->allocated.count], NULL);
}
