// Lowers a target region to a kernel whose blocks are its teams (see c_thread_blocks). A barrier
// stands on either side of each `parallel` construct, and of each statement that one thread runs.
#include "base/text.h"
#include "lower/c/lowering.h"

enum { MOST_THREADS = 1024 };

static IrExpr *axis(IrExprKind kind)
{
    return ir_expr(kind, int_type());
}

void c_append_barrier(CBody *body)
{
    const IrStmt *last = body->out->count ? VEC_LAST(*body->out) : NULL;
    const char *name = "cufc_barrier_block";
    if (!last || last->kind != IR_EVALUATE || last->value->kind != IR_LIBRARY_CALL ||
        !text_equal(last->value->text, name))
        c_evaluate(body, ir_library_call(name, ir_scalar_type(IR_VOID, 0), (IrExprList){0}));
}

IrStmtList *c_enter_first_thread(CBody *body)
{
    return c_redirect(body, ir_append_if(body->out, body->at,
                                         combine(IR_OP_EQUAL, axis(IR_THREAD_INDEX), number(0))));
}

static IrVariable *declare_shared(CBody *body, const CSymbol *symbol)
{
    IrVariable *variable = c_new_variable(body, symbol, IR_SHARED);
    ir_append_declare(&body->hoisted, variable);
    return variable;
}

IrExpr *c_share_in_team(CBody *body, IrVariable *input)
{
    IrVariable *own = ir_variable(input->name, input->at, IR_SHARED, input->type);
    IrStmtList *out = c_redirect(body, &body->hoisted);
    ir_append_declare(body->out, own);
    IrStmtList *all = c_enter_first_thread(body);
    c_evaluate(body, ir_assign(ir_use(own), ir_use(input)));
    c_redirect(body, all);
    c_append_barrier(body);
    c_redirect(body, out);
    return ir_use(own);
}

static void lower_team_declaration(CBody *body, const CDeclaration *declaration)
{
    VEC_EACH (declarator, declaration->declarators) {
        const CSymbol *symbol = (*declarator)->symbol;
        if (symbol->kind != C_SYMBOL_VARIABLE || c_is_static(symbol) ||
            !c_is_team_shared(body->region, symbol)) {
            c_lower_declaration(body, &(CDeclaration){.declarators = {declarator, 1, 0}});
            continue;
        }
        IrVariable *variable = declare_shared(body, symbol);
        if (!symbol->initial)
            continue;
        c_append_barrier(body);
        IrStmtList *all = c_enter_first_thread(body);
        c_assign_initial(body, variable, symbol->initial);
        c_redirect(body, all);
        c_append_barrier(body);
    }
}

bool c_lower_team_statement(CBody *body, const CStmt *statement)
{
    if (!body->blocks || body->level != C_IN_TEAM || c_is_run_by_all(statement) ||
        statement == statement->parent->start)
        return false;
    if (statement->declaration) {
        lower_team_declaration(body, statement->declaration);
        return true;
    }
    c_append_barrier(body);
    IrStmtList *all = c_enter_first_thread(body);
    body->level = C_IN_ONE_THREAD;
    c_lower_statement(body, statement);
    body->level = C_IN_TEAM;
    c_redirect(body, all);
    c_append_barrier(body);
    return true;
}

// Iterations are dealt round, so that neighbouring threads take neighbouring ones.
void c_share_iterations(CBody *body, const CStmt *directive, IrStmt *loop)
{
    const unsigned leaves = directive->pragma->directive.leaves;
    const bool among_threads = leaves & LEAF_FOR && body->level == C_IN_PARALLEL;
    IrExpr *own = among_threads ? axis(IR_THREAD_INDEX) : number(0);
    IrExpr *count = among_threads ? axis(IR_BLOCK_SIZE) : number(1);
    if (leaves & LEAF_DISTRIBUTE) {
        own = plus(own, times(axis(IR_BLOCK_INDEX), count));
        count = times(count, axis(IR_GRID_SIZE));
    }
    const IrType *type = loop->variable->type;
    loop->first = ir_cast(type, plus(loop->first, times(own, loop->step)));
    loop->step = ir_cast(type, times(count, loop->step));
}

IrExpr *c_answer_in_block(CBody *body, const char *routine)
{
    const bool in_parallel = body->level == C_IN_PARALLEL;
    if (text_equal(routine, "cufc_omp_get_thread_num"))
        return in_parallel ? axis(IR_THREAD_INDEX) : number(0);
    if (text_equal(routine, "cufc_omp_get_num_threads"))
        return in_parallel ? axis(IR_BLOCK_SIZE) : number(1);
    if (text_equal(routine, "cufc_omp_get_team_num"))
        return axis(IR_BLOCK_INDEX);
    if (text_equal(routine, "cufc_omp_get_num_teams"))
        return axis(IR_GRID_SIZE);
    if (!text_equal(routine, "cufc_omp_get_thread_limit"))
        return NULL;
    const CExpr *limit = body->blocks->limit;
    return limit ? ir_cast(int_type(), c_lower_clause_value(body, body->region->statement, limit))
                 : number(MOST_THREADS);
}
