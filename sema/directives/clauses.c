// Analyses the arguments of Fortran's clauses, and answers questions about them.
#include "sema/directives/clauses.h"

#include "sema/directives/openacc.h"

// As `a(1:n)` may, of a dummy that is declared `a(1)`.
static bool may_pass_declared_end(const Value *section)
{
    if (section->kind != VALUE_ELEMENT || section->base->kind != VALUE_SYMBOL ||
        !symbol_may_be_open_ended(section->base->symbol))
        return false;
    const Symbol *array = section->base->symbol;
    const Value *last = VEC_LAST(section->subscripts).upper;
    int64_t wanted = 0, declared = 0;
    value_integer(array->bounds[array->rank - 1].upper, &declared);
    return last && (!value_integer(last, &wanted) || wanted > declared);
}

static void check_variable(const Directive *directive, const Clause *clause, const Expr *item)
{
    const Value *value = item->info;
    const char *problem = NULL;
    if (item->kind < EXPR_NAME || item->kind > EXPR_COMPONENT ||
        (value && value->kind != VALUE_UNKNOWN &&
         !(clause->kind == CLAUSE_DATA ? value_is_designator : value_is_variable)(value)))
        problem = "it is not a variable";
    else if (value && value_has_vector_subscript(value))
        problem = "it has a vector subscript";
    else if (value && value->kind == VALUE_SYMBOL && value->symbol->shape == SHAPE_ASSUMED_SIZE &&
             clause->takes == TAKES_DATA &&
             (clause->kind != CLAUSE_DATA || directive->roles & ACC_UPDATE))
        problem = "its size is assumed, so its bounds must be given";
    else if (value && may_pass_declared_end(value) &&
             (clause->kind == CLAUSE_PRIVATE || clause->kind == CLAUSE_FIRST_PRIVATE ||
              clause->kind == CLAUSE_LAST_PRIVATE || clause->kind == CLAUSE_REDUCTION))
        problem = "its copies would have the declared size; declare the dummy with its real one";
    if (problem)
        error_at(expr_location(item), "'%s' cannot stand in the clause '%s': %s", expr_text(item),
                 clause->name, problem);
}

static void analyse_arguments(const Context *context, const Directive *directive, Clause *clause)
{
    VEC_EACH (argument, clause->arguments) {
        Expr *expr = argument->value;
        if (!(directive->roles & ACC_ROUTINE))
            analyse_parts(context, expr, NULL);
    }
    if (clause->arguments.count == 1 && clause->arguments.items[0].value->info)
        value_integer(clause->arguments.items[0].value->info, &clause->constant);
}

// The names of `declare target` may be procedures', so they are left to whoever declares them.
void analyse_directive(const Context *context, Directive *directive)
{
    normalise_clauses(directive);
    expand_common_blocks(context->scope, directive->clauses);
    VEC_EACH (clause, directive->clauses) {
        if (clause->kind != CLAUSE_UNKNOWN)
            analyse_arguments(context, directive, clause);
        if (context->scope->unit->interface || !check_clause(directive, clause))
            continue;
        VEC_EACH (argument, clause->arguments)
            if (clause->takes >= TAKES_DATA && !argument->keyword)
                check_variable(directive, clause, argument->value);
    }
}

void analyse_clauses(const Context *context, ClauseList *clauses, unsigned roles)
{
    Directive directive = {.prefix = roles & CUF_LOOP ? "!$cuf" : "do",
                           .name = roles & CUF_LOOP ? "kernel do" : "concurrent",
                           .roles = roles,
                           .clauses = *clauses,
                           .is_fortran = true};
    analyse_directive(context, &directive);
    *clauses = directive.clauses;
}

// ---- Questions ----

unsigned acc_roles(const Stmt *stmt)
{
    return stmt && stmt->kind == STMT_ACC ? stmt->acc.roles : 0;
}

bool is_openmp(const Stmt *stmt)
{
    return stmt && stmt->kind == STMT_ACC && stmt->acc.is_openmp;
}

bool counts_as_scalar(const Symbol *variable)
{
    return !variable->rank && !symbol_is_indirect(variable) &&
           variable->type.class != TYPE_DERIVED && variable->type.class != TYPE_CHARACTER;
}

const Clause *data_clause_for(const Stmt *directive, const Symbol *variable)
{
    const ClauseList clauses = clauses_of(directive);
    VEC_EACH (clause, clauses)
        for (int k = 0; clause->kind == CLAUSE_DATA && k < clause->arguments.count; k++) {
            const Value *value = clause->arguments.items[k].value->info;
            if (value && value_root(value) == variable)
                return clause;
        }
    return NULL;
}

bool holds_device_address(const Clause *clause, const Value *variable)
{
    return !variable->rank &&
           (clause->actions & DATA_DEVICE || text_equal(clause->name, "use_device_ptr")) &&
           (type_is_named(variable->type, "c_ptr") || type_is_named(variable->type, "c_devptr"));
}

ClauseList clauses_of(const Stmt *stmt)
{
    StmtKind kind = stmt ? stmt->kind : STMT_CONTINUE;
    return kind == STMT_ACC          ? stmt->acc.clauses
           : kind == STMT_KERNEL_DO  ? stmt->kernel_do->clauses
           : kind == STMT_CONCURRENT ? stmt->loop->locality
                                     : (ClauseList){0};
}

const Clause *find_clause(const Stmt *stmt, ClauseKind kind)
{
    return clause_of_kind(clauses_of(stmt), kind);
}

ValueList clause_variables(const Stmt *stmt, ClauseKind kind)
{
    ClauseList clauses = clauses_of(stmt);
    ValueList variables = {0};
    VEC_EACH (clause, clauses)
        for (int k = 0; clause->kind == kind && k < clause->arguments.count; k++) {
            Value *value = clause->arguments.items[k].value->info;
            if (value && value_is_variable(value))
                VEC_PUSH(variables,
                         value->kind == VALUE_ELEMENT && value->rank ? value->base : value);
        }
    return variables;
}

bool clause_names(const Stmt *stmt, ClauseKind kind, const Symbol *variable)
{
    ClauseList clauses = clauses_of(stmt);
    VEC_EACH (clause, clauses)
        for (int k = 0; clause->kind == kind && k < clause->arguments.count; k++) {
            const Value *value = clause->arguments.items[k].value->info;
            if (value && value_root(value) == variable)
                return true;
        }
    return false;
}

bool defaults_to_present(const Stmt *directive)
{
    if (is_openmp(directive))
        return false;
    while (directive && !(acc_roles(directive) && find_clause(directive, CLAUSE_DEFAULT)))
        directive = directive->parent;
    return directive && has_modifier(find_clause(directive, CLAUSE_DEFAULT), "present");
}

bool in_visible_data_clause(const Stmt *directive, const Symbol *variable)
{
    if (is_openmp(directive))
        return variable->acc_declared || !counts_as_scalar(variable) ||
               clause_names(directive, CLAUSE_DATA, variable) ||
               clause_names(directive, CLAUSE_REDUCTION, variable) ||
               clause_names(directive, CLAUSE_LAST_PRIVATE, variable) ||
               clause_names(directive, CLAUSE_LINEAR, variable);
    while (directive && !clause_names(directive, CLAUSE_DATA, variable))
        directive = directive->parent;
    return directive || variable->acc_declared;
}

const char *routine_directive_for(const Stmt *stmt)
{
    while (stmt && !is_openmp(stmt))
        stmt = stmt->parent;
    return stmt ? "'!$omp declare target'" : "'!$acc routine seq'";
}

int collapse_count(const Stmt *directive)
{
    return collapsed_loops(clauses_of(directive));
}
