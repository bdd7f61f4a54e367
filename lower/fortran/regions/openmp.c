// Lowers what OpenMP's constructs have that OpenACC's lack: teams and threads that are constructs
// of their own, and the clauses that tie a variable to an iteration's position.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

static bool is_query(const Value *value)
{
    return value->kind == VALUE_CALL && value->symbol->bind_name &&
           g_str_has_prefix(value->symbol->bind_name, "cufc_omp_");
}

static void find_query(Value *value, void *found)
{
    *(bool *)found |= value_any(value, is_query);
}

static void add_leaves(Stmt *stmt, void *leaves)
{
    *(unsigned *)leaves |= is_openmp(stmt) ? stmt->acc.leaves : 0;
}

unsigned leaves_within(const Stmt *stmt)
{
    unsigned leaves = 0;
    stmt_walk((Stmt *)stmt, add_leaves, &leaves);
    return leaves;
}

static bool asks_who_runs(const Stmt *directive)
{
    bool found = false;
    each_nested_value(directive, find_query, &found);
    return found;
}

// A scalar needs no copy: the passes give it what the serial loop would leave.
bool copies_last_value(const Stmt *directive, const Value *variable)
{
    return acc_roles(directive) & ACC_LOOP &&
           (variable->rank || variable->type.class == TYPE_DERIVED ||
            clause_names(directive, CLAUSE_FIRST_PRIVATE, value_root(variable)) ||
            asks_who_runs(directive));
}

bool has_threads_privates(const Routine *r, const Stmt *directive)
{
    return r->captures && is_openmp(directive) &&
           directive->acc.leaves & (LEAF_TEAMS | LEAF_PARALLEL) &&
           !find_clause(directive, CLAUSE_LAST_PRIVATE) && asks_who_runs(directive);
}

IrExprList begin_linear_variables(Routine *r, const Stmt *directive)
{
    IrExprList starts = {0};
    const ValueList variables = clause_variables(directive, CLAUSE_LINEAR);
    VEC_EACH (variable, variables) {
        if ((*variable)->rank || (*variable)->type.class != TYPE_INTEGER ||
            collapse_count(directive) > 1)
            refuse(r, (*variable)->at,
                   "'linear' is supported for integer scalars of a single loop");
        IrExpr *value = lower_scalar(r, *variable);
        VEC_PUSH(starts, temporary(r, "start", value->type, value));
    }
    return starts;
}

void set_linear_variables(Routine *r, const Stmt *directive, const IrStmt *loop, IrExprList starts)
{
    IrExpr **start = starts.items;
    VEC_EACH (clause, directive->acc.clauses) {
        if (clause->kind != CLAUSE_LINEAR)
            continue;
        const DirectiveArgument *last = &VEC_LAST(clause->arguments);
        IrExpr *step =
            text_equal(last->keyword, "step") ? lower_scalar(r, last->value->info) : number(1);
        IrExpr *done =
            combine(IR_OP_DIVIDE, minus(ir_use(loop->variable), loop->first), loop->step);
        VEC_EACH (argument, clause->arguments) {
            if (argument->keyword)
                continue;
            IrExpr *variable = lower_scalar(r, argument->value->info);
            if (variable != ir_use(loop->variable))
                emit_assign(r, variable, ir_cast(variable->type, plus(*start, times(done, step))));
            start++;
        }
    }
}

// Whether the threads of a `parallel` construct meet at the end of a loop, before its own end.
static bool threads_meet(const Stmt *parallel)
{
    VEC_EACH (stmt, parallel->body) {
        const bool goes_on = is_openmp(*stmt) && (stmt == &VEC_LAST(parallel->body) ||
                                                  find_clause(*stmt, CLAUSE_NOWAIT));
        if (!(parallel->acc.roles & ACC_LOOP) && leaves_within(*stmt) & (LEAF_FOR | LEAF_LOOP) &&
            !goes_on)
            return true;
    }
    return false;
}

// A procedure is run by the one thread that calls it.
void lower_openmp_construct(Routine *r, const Stmt *directive)
{
    IrStmtList *outer = r->out;
    if (r->captures) {
        const DirectiveConstruct construct = construct_of(r, directive);
        construct_open_executors(&construct, r->function->region, &r->out, r->at,
                                 threads_meet(directive));
    }
    Privates privates = {0};
    if (!(directive->acc.roles & ACC_LOOP) || has_threads_privates(r, directive))
        begin_privates(r, directive, &privates);
    lower_statements(r, directive->body);
    end_privates(r, &privates);
    r->out = outer;
}
