// Executable statements and constructs.
#include "parser/fortran/walk.h"
#include "sema/directives/openacc.h"
#include "sema/fortran/extensions/extensions.h"

// ---- Assignments and allocations ----

static void analyse_assignment(const Context *context, Stmt *stmt)
{
    declare_if_implicit(context, stmt->assignment.target);
    Value *target = analyse_expr(context, stmt->assignment.target);
    Value *value = analyse_expr(context, stmt->assignment.value);
    adapt_boz(value, target->type);
    bool are_known = target->type.class != TYPE_UNKNOWN && value->type.class != TYPE_UNKNOWN;
    bool converts = target->type.class == value->type.class ||
                    (type_is_numeric(target->type) && type_is_numeric(value->type));
    bool is_intrinsic = converts && target->type.class != TYPE_DERIVED &&
                        (value->rank <= 0 || value->rank == target->rank);
    if (are_known &&
        (!is_intrinsic || target->space >= SPACE_MANAGED || value->space >= SPACE_MANAGED))
        stmt->info->call = (is_intrinsic ? resolve_device_operation : resolve_defined_operation)(
            context, intern("assignment(=)"), stmt_location(stmt), target, value);
    if (stmt->info->call) {
        check_device_value(context, stmt->info->call);
        return;
    }
    convert_for_assignment(context, value, target->type);
    if (context->code != CODE_HOST) {
        const char *mismatch = shape_mismatch(target, value);
        check_definable(context, target);
        if (!is_assignable(target->type, value->type) || (target->rank == 0 && value->rank > 0))
            complain(context, value->at, "cannot assign %s to %s, which is %s",
                     describe_type(value->type, value->rank), quote(target),
                     describe_type(target->type, target->rank));
        else if (mismatch)
            complain(context, value->at, "the two sides of the assignment have %s", mismatch);
        else
            check_masked_assignment(context->stmt, target);
    }
    check_device_value(context, target);
    check_device_value(context, value);
}

static void analyse_any_parts(Expr *expr, void *context)
{
    ValueList parts = {0};
    analyse_parts(context, expr, &parts);
    VEC_EACH (part, parts)
        check_device_value(context, *part);
}

// The object of an allocate statement or a pointer assignment, perhaps followed by bounds.
static Value *analyse_bounded_object(const Context *context, Expr *expr)
{
    if (expr->kind != EXPR_APPLY && expr->kind != EXPR_COINDEX)
        return analyse_outermost(context, expr);
    VEC_EACH (bound, expr->apply.arguments)
        analyse_any_parts(bound->value, (void *)context);
    expr->info = analyse_bounded_object(context, expr->apply.base);
    return expr->info;
}

static void analyse_allocation(const Context *context, const Stmt *stmt)
{
    if (stmt->allocation.type)
        resolve_type(context, stmt->allocation.type, NULL);
    VEC_EACH (expr, stmt->allocation.objects) {
        const Value *object = analyse_bounded_object(context, *expr);
        if (context->code != CODE_HOST)
            check_allocation_object(stmt, object);
    }
    VEC_EACH (option, stmt->allocation.options)
        analyse_any_parts(option->value, (void *)context);
}

// ---- Constructs ----

static void analyse_condition(const Context *context, Expr *expr, const char *what)
{
    Value *condition = analyse_outermost(context, expr);
    TypeClass class = condition ? condition->type.class : TYPE_UNKNOWN;
    if ((class == TYPE_INTEGER || class == TYPE_REAL) && context->code != CODE_HOST &&
        !context->scope->is_imported)
        warning_at(condition->at, "%s is %s, which counts as true unless it is zero", what,
                   class == TYPE_REAL ? "a real" : "an integer");
    expect_scalar(context, as_truth(context, condition), TYPE_LOGICAL, what);
}

// Bounds and variables of any real kind are an old feature that compilers still accept.
static void analyse_loop_bound(const Context *context, Expr *expr)
{
    const Value *bound = as_number(context, analyse_outermost(context, expr));
    if (bound && bound->type.class != TYPE_REAL)
        expect_scalar(context, bound, TYPE_INTEGER, "a bound of a loop");
}

static Scope *open_construct(const Context *context, Stmt *stmt, ScopeKind kind, CodeContext code)
{
    Scope *scope = stmt->info->inner = scope_new(kind, context->scope);
    scope->construct = stmt;
    scope->names->code = code;
    return scope;
}

Scope *analyse_loop_header(const Context *context, Stmt *loop, CodeContext body_code)
{
    Context inside = *context;
    inside.code = body_code;
    if (loop->kind != STMT_DO)
        inside.scope = open_construct(context, loop, SCOPE_CONSTRUCT, body_code);
    VEC_EACH (control, loop->loop->controls) {
        analyse_loop_bound(context, control->first);
        analyse_loop_bound(context, control->last);
        analyse_loop_bound(context, control->step);
        if (loop->kind == STMT_DO) {
            declare_module_index(&inside, control->variable);
            declare_if_implicit(&inside, control->variable);
            check_definable(&inside, analyse_outermost(&inside, control->variable));
        } else {
            declare_index(&inside, inside.scope, control->variable, loop->loop->index_type);
        }
        const Value *counter = control->variable->info;
        bool is_real = loop->kind == STMT_DO && counter->type.class == TYPE_REAL;
        expect_scalar(&inside, counter, is_real ? TYPE_REAL : TYPE_INTEGER,
                      "the variable of a loop");
    }
    analyse_condition(&inside, loop->loop->condition, "the condition of a loop");
    analyse_expr(context, loop->loop->unroll_count);
    analyse_clauses(context, &loop->loop->locality, CONCURRENT_LOOP);
    return inside.scope;
}

static Symbol *declare_associate(Scope *scope, const char *name, Value *selector)
{
    Symbol *symbol = symbol_new(SYMBOL_VARIABLE, name, selector->at, scope);
    symbol->pending = NULL;
    symbol->selector = selector;
    symbol->type = selector->type;
    symbol->rank = selector->rank;
    symbol->extents = selector->extents;
    symbol->shape = selector->rank == 0 ? SHAPE_SCALAR : SHAPE_ASSOCIATED;
    symbol->space = selector->space;
    if (!value_is_variable(selector) && scope->names->code != CODE_HOST)
        symbol->space = SPACE_THREAD;
    if (!type_is_known(selector->type))
        symbol->opaque_module = value_opaque_module(selector);
    scope_add(scope, symbol);
    return symbol;
}

static Scope *analyse_branch(const Context *context, Stmt *branch)
{
    const Argument *association = &branch->parent->associations.items[0];
    Value *selector = association->value->info;
    if (branch->parent->kind == STMT_SELECT_CASE) {
        ValueList values = {0};
        VEC_EACH (expr, branch->guard.values)
            analyse_parts(context, *expr, &values);
        VEC_EACH (value, values)
            if (selector->type.class != TYPE_UNKNOWN &&
                expect_scalar(context, *value, selector->type.class, "this case") &&
                !(*value)->constant && (*value)->kind != VALUE_UNKNOWN)
                complain(context, (*value)->at, "a case must be a constant, but %s is not",
                         quote(*value));
        return context->scope;
    }
    Scope *scope = open_construct(context, branch, SCOPE_CONSTRUCT, context->code);
    if (!association->keyword && association->value->kind != EXPR_NAME)
        return scope;
    Symbol *name = declare_associate(
        scope, association->keyword ? association->keyword : association->value->name, selector);
    if (branch->guard.type) {
        name->type = resolve_type(context, branch->guard.type, &name->opaque_module);
        name->type.polymorphic = branch->guard.kind == GUARD_CLASS_IS;
    } else if (branch->guard.values.count) {
        int64_t rank = 1;
        Expr *expr = branch->guard.values.items[0];
        if (expr->kind != EXPR_STAR && !value_integer(analyse_expr(context, expr), &rank))
            rank = RANK_UNKNOWN;
        Value shape = {0};
        value_set_shape(&shape, rank < 0 || rank > MAX_RANK ? RANK_UNKNOWN : (int)rank, NULL);
        name->rank = shape.rank;
        name->extents = shape.extents;
        name->shape = rank == 0 ? SHAPE_SCALAR : SHAPE_ASSOCIATED;
    }
    return scope;
}

// ---- Statements ----

// Analyses the statement's own expressions, and returns the scope of its body.
static Scope *analyse_own_parts(const Context *context, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_ASSIGNMENT:
        analyse_assignment(context, stmt);
        break;
    case STMT_POINTER_ASSIGNMENT: {
        const Value *pointer = analyse_bounded_object(context, stmt->assignment.target);
        const Value *target = analyse_outermost(context, stmt->assignment.value);
        if (context->code != CODE_HOST)
            check_pointer_assignment(pointer, target, stmt->assignment.target->kind == EXPR_APPLY);
        break;
    }
    case STMT_CALL: {
        Call call = {.context = *context, .at = expr_location(stmt->call.procedure)};
        call.is_launch = stmt->call.chevrons != NULL;
        context->scope->names->analysis->program->launches_kernels |= call.is_launch;
        if (call.is_launch)
            analyse_chevrons(context, stmt->call.chevrons);
        call.actuals = analyse_actuals(context, &stmt->call.arguments);
        stmt->info->call = resolve_call(&call, stmt->call.procedure);
        check_device_value(context, stmt->info->call);
        break;
    }
    case STMT_ALLOCATE:
    case STMT_DEALLOCATE:
    case STMT_NULLIFY:
        analyse_allocation(context, stmt);
        break;
    case STMT_IF:
    case STMT_ELSE:
        analyse_condition(context, stmt->condition, "the condition of an if");
        break;
    case STMT_WHERE:
    case STMT_ELSEWHERE: {
        const Value *mask = analyse_outermost(context, stmt->condition);
        if (mask && mask->type.class != TYPE_UNKNOWN &&
            (mask->type.class != TYPE_LOGICAL || !mask->rank))
            complain(context, mask->at, "the mask of a where must be a logical array, but %s is %s",
                     quote(mask), describe_type(mask->type, mask->rank));
        break;
    }
    case STMT_DO:
    case STMT_CONCURRENT:
    case STMT_FORALL:
        return analyse_loop_header(context, stmt, context->code);
    case STMT_SELECT_CASE:
    case STMT_SELECT_TYPE:
    case STMT_SELECT_RANK: {
        const Value *selector = analyse_outermost(context, stmt->associations.items[0].value);
        TypeClass class = selector->type.class;
        if (stmt->kind == STMT_SELECT_CASE)
            expect_scalar(context, selector,
                          class == TYPE_LOGICAL || class == TYPE_CHARACTER ? class : TYPE_INTEGER,
                          "the selector of a select case");
        break;
    }
    case STMT_CASE:
        return analyse_branch(context, stmt);
    case STMT_ASSOCIATE:
        open_construct(context, stmt, SCOPE_CONSTRUCT, context->code);
        VEC_EACH (association, stmt->associations)
            declare_associate(stmt->info->inner, association->keyword,
                              analyse_outermost(context, association->value));
        return stmt->info->inner;
    case STMT_GOTO:
        expect_scalar(context, analyse_outermost(context, stmt->jump.selector), TYPE_INTEGER,
                      "the selector of a go to");
        break;
    case STMT_STOP:
        VEC_EACH (item, stmt->action.items) {
            const Value *code = analyse_outermost(context, *item);
            TypeClass class = code->type.class == TYPE_CHARACTER ? TYPE_CHARACTER : TYPE_INTEGER;
            expect_scalar(context, code, class, "a stop code");
        }
        VEC_EACH (quiet, stmt->action.specifiers)
            analyse_outermost(context, quiet->value);
        break;
    case STMT_DATA:
        analyse_data(context, stmt);
        break;
    case STMT_EQUIVALENCE:
        if (context->code != CODE_HOST)
            stmt_each_expr(stmt, analyse_any_parts, (void *)context);
        break;
    case STMT_UNPARSED:
        VEC_EACH (name, stmt->unparsed.names) {
            const Symbol *symbol = scope_find(context->scope, name->name);
            if (symbol && symbol->kind == SYMBOL_VARIABLE && space_is_device(symbol->space)) {
                error_at(stmt->unparsed.at, "%s", stmt->unparsed.cause);
                break;
            }
        }
        break;
    default:
        if (stmt_is_executable(stmt))
            stmt_each_expr(stmt, analyse_any_parts, (void *)context);
    }
    return context->scope;
}

void annotate_statement(const Context *context, Stmt *stmt)
{
    if (!stmt->info)
        stmt->info = NEW(StmtInfo);
    stmt->info->scope = context->scope;
    stmt->info->context = context->code;
}

void analyse_statement(const Context *outer, Stmt *stmt)
{
    Context context = *outer;
    context.stmt = stmt;
    annotate_statement(&context, stmt);
    if (stmt->kind == STMT_KERNEL_DO) {
        analyse_kernel_do(&context, stmt);
    } else if (stmt->kind == STMT_ACC) {
        analyse_acc(&context, stmt);
    } else if (stmt->kind == STMT_BLOCK) {
        Scope *block = open_construct(&context, stmt, SCOPE_BLOCK, context.code);
        declare_specifications(block, &stmt->body);
        analyse_body(block, &stmt->body);
    } else if (stmt->kind != STMT_CONCURRENT || !analyse_offloaded_loop(&context, stmt)) {
        context.scope = analyse_own_parts(&context, stmt);
        // Branches that the device cannot reach are host code.
        Context host = context;
        host.code = CODE_HOST;
        const Symbol *procedure = scope_unit(context.scope)->procedure;
        int side = stmt->kind == STMT_IF && procedure && procedure->runs == RUNS_ON_BOTH
                       ? device_side_of(stmt->condition)
                       : 0;
        analyse_statements(side < 0 ? &host : &context, &stmt->body);
        analyse_statements(side > 0 ? &host : &context, &stmt->branches);
        if (stmt->kind == STMT_SELECT_CASE && context.code != CODE_HOST)
            check_cases_differ(stmt);
    }
}

void analyse_statements(const Context *context, const StmtList *list)
{
    VEC_EACH (stmt, *list)
        analyse_statement(context, *stmt);
}

void analyse_body(Scope *scope, const StmtList *body)
{
    Context context = scope_context(scope);
    // Completing one symbol may declare another.
    for (int i = 0; i < scope->symbols.count; i++) {
        Symbol *symbol = complete(scope->symbols.items[i]);
        if (symbol->kind == SYMBOL_TYPE)
            VEC_EACH (binding, symbol->derived->bindings)
                complete(*binding);
        VEC_EACH (specific, symbol->specifics)
            complete(*specific);
    }
    for (int i = 0; i < scope->first_executable; i++) {
        Stmt *stmt = body->items[i];
        annotate_statement(&context, stmt);
        stmt->info->is_statement_function = stmt->kind == STMT_ASSIGNMENT;
        if (!stmt->info->is_statement_function)
            analyse_statement(&context, stmt);
    }
    check_declarations(scope);
    for (int i = scope->first_executable; i < body->count; i++)
        analyse_statement(&context, body->items[i]);
}
