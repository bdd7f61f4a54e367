// Analyses and checks the directives of OpenACC and OpenMP target.
#include "sema/directives/openacc.h"

#include "parser/fortran/walk.h"
#include "sema/directives/clauses.h"

typedef struct {
    const Stmt *region;
    GHashTable *labels;
} Enclosure;

static void note_labels(Stmt *stmt, void *labels)
{
    g_hash_table_add(labels, GINT_TO_POINTER(stmt->label));
    g_hash_table_add(labels, GINT_TO_POINTER(stmt->end ? stmt->end->label : 0));
}

// Whether all of a jump's targets lie outside the construct, and whether some do.
static bool leaves(const Stmt *jump, const Stmt *construct, GHashTable *labels, bool *may_leave)
{
    bool is_sure = jump->kind == STMT_RETURN;
    if (jump->kind == STMT_EXIT || jump->kind == STMT_CYCLE)
        is_sure = !stmt_contains(construct, jump->jump.construct);
    *may_leave = is_sure;
    const LabelList alternates = stmt_alternate_labels(jump);
    VEC_EACH (label, alternates)
        *may_leave |= !g_hash_table_contains(labels, GINT_TO_POINTER(*label));
    if (jump->kind != STMT_GOTO && jump->kind != STMT_ARITHMETIC_IF)
        return is_sure;
    VEC_EACH (label, jump->jump.labels)
        *may_leave |= !g_hash_table_contains(labels, GINT_TO_POINTER(*label));
    return *may_leave && !jump->jump.selector;
}

// Host code ends a data region before a jump that is sure to leave it.
static void check_jump(Stmt *stmt, void *context)
{
    const Enclosure *enclosure = context;
    bool may_leave = false;
    const bool is_sure = leaves(stmt, enclosure->region, enclosure->labels, &may_leave);
    if (is_sure && !(enclosure->region->acc.roles & ACC_COMPUTE) && stmt->info)
        stmt->info->regions_left++;
    else if (may_leave)
        error_at(stmt_location(stmt), "this statement jumps out of the region of '%s'",
                 directive_text(&enclosure->region->acc));
}

static bool is_in_parallel(const Stmt *stmt)
{
    while (stmt && !(is_openmp(stmt) && stmt->acc.leaves & LEAF_PARALLEL))
        stmt = stmt->parent;
    return stmt;
}

// In a routine, a data region can only say what is true there already.
static void check_directive(const Context *context, Stmt *stmt)
{
    const Directive *directive = &stmt->acc;
    unsigned on_device = ACC_LOOP | ACC_ATOMIC | ACC_READ | ACC_CAPTURE | ACC_ROUTINE |
                         ACC_DECLARE | ACC_CACHE | OMP_BLOCK | OMP_BARRIER | OMP_REQUIRES |
                         (context->scope->is_device_code ? ACC_DATA : 0);
    Location at = stmt_location(stmt);
    if (context->code != CODE_HOST && directive->roles & ~on_device)
        error_at(at, "'%s' cannot stand in code that runs on the device",
                 directive_text(directive));
    // A procedure cannot tell which threads have called it.
    if (context->code == CODE_DEVICE && directive->leaves & LEAF_NEEDS_TEAM &&
        (directive->leaves & LEAF_CRITICAL || !is_in_parallel(stmt)))
        error_at(at,
                 "'%s' is not supported in a procedure that runs on the device; move it into "
                 "the target region",
                 directive_text(directive));
    if (context->code != CODE_HOST && find_clause(stmt, CLAUSE_COMPARE))
        error_at(at, "the OpenMP clause 'compare' is not supported");
}

void check_host_directives(const Unit *routine)
{
    const Stmt *asked = directive_for_routine(routine, routine->parent);
    unsigned refused = LEAF_NEEDS_TEAM | LEAF_FOR | LEAF_DISTRIBUTE;
    VEC_EACH (each, routine->host_directives) {
        const Directive *directive = &(*each)->acc;
        refused = directive->leaves & LEAF_PARALLEL ? LEAF_CRITICAL : refused;
        if (text_equal(directive->name, "declare variant"))
            error_at(stmt_location(*each),
                     "'%s' is not supported in a procedure that runs on the device",
                     directive_text(directive));
        else if (directive->leaves & refused && directive->roles != ACC_END &&
                 (!asked || is_openmp(asked)))
            error_at(stmt_location(*each),
                     "'%s' runs on the device, so '%s' needs a '!$omp declare target' in the "
                     "procedure itself",
                     routine->name, directive_text(directive));
    }
}

void analyse_acc(const Context *context, Stmt *stmt)
{
    Context body = *context;
    if (!check_directive_name(&stmt->acc, stmt_location(stmt)))
        return;
    if (!(stmt->acc.roles & ACC_ROUTINE))
        VEC_EACH (argument, stmt->acc.arguments)
            analyse_parts(context, argument->value, NULL);
    analyse_directive(context, &stmt->acc);
    check_directive(context, stmt);
    VEC_EACH (clause, stmt->acc.clauses)
        for (int k = 0; clause->kind == CLAUSE_USE_DEVICE && k < clause->arguments.count; k++) {
            const Expr *named = clause->arguments.items[k].value;
            if (!named->info || !value_last_symbol(named->info) ||
                !type_is_known(named->info->type))
                error_at(expr_location(named),
                         "use_device needs the type of '%s'; compile its module with cufc",
                         expr_text(named));
        }
    if (context->code == CODE_HOST && stmt->acc.roles & ACC_COMPUTE) {
        body.code = CODE_ACC;
        context->scope->names->analysis->program->has_device_code = true;
    }
    analyse_statements(&body, &stmt->body);
    if (stmt->acc.roles & (ACC_COMPUTE | ACC_DATA | ACC_HOST_DATA)) {
        Enclosure enclosure = {stmt, arena_table()};
        stmt_walk(stmt, note_labels, enclosure.labels);
        stmt_walk(stmt, check_jump, &enclosure);
    }
    if (stmt->acc.is_openmp)
        add_implicit_clauses(stmt);
}

bool analyse_offloaded_loop(const Context *context, Stmt *loop)
{
    Analysis *analysis = context->scope->names->analysis;
    if (!analysis->options->stdpar || context->code != CODE_HOST)
        return false;
    // A launch has effects, which a pure procedure or a do concurrent may not.
    const Symbol *procedure = scope_unit(context->scope)->procedure;
    if (procedure && symbol_is_pure(procedure))
        return false;
    for (const Stmt *outer = loop->parent; outer; outer = outer->parent)
        if (outer->kind == STMT_CONCURRENT)
            return false;
    Context body = *context;
    body.code = CODE_ACC;
    Diversion diversion;
    diagnostics_divert(&diversion);
    analysis->reported = NULL;
    body.scope = analyse_loop_header(&body, loop, CODE_ACC);
    analyse_statements(&body, &loop->body);
    const char *fault = diagnostics_restore(&diversion);
    analysis->reported = NULL;
    if (fault)
        warning_at(stmt_location(loop), "the loop stays on the host: %s", fault);
    else
        analysis->program->has_device_code = analysis->program->uses_cuda = true;
    return loop->info->is_offloaded = !fault;
}

static const Value *without_subscripts(const Value *value)
{
    return value && value->kind == VALUE_ELEMENT ? value->base : value;
}

// Subscripts are not compared: where they differ, the runtime finds no copy and says so.
static bool has_same_names(const Value *left, const Value *right)
{
    left = without_subscripts(left);
    right = without_subscripts(right);
    if (!left || !right)
        return left == right;
    return left->kind == right->kind && left->symbol == right->symbol &&
           has_same_names(left->base, right->base);
}

static bool is_named_by(DirectiveRole role, const Context *context, const Value *variable)
{
    for (const Stmt *outer = context->stmt ? context->stmt->parent : NULL; outer;
         outer = outer->parent)
        if (acc_roles(outer) & role)
            VEC_EACH (clause, outer->acc.clauses)
                VEC_EACH (argument, clause->arguments)
                    if (clause->kind == (role == ACC_DATA ? CLAUSE_DATA : CLAUSE_USE_DEVICE) &&
                        !holds_device_address(clause, variable) && argument->value->info &&
                        has_same_names(argument->value->info, variable))
                        return true;
    return false;
}

static bool has_device_copy(const Context *context, const Value *variable)
{
    return (value_root(variable)->acc_declared && !value_root(variable)->acc_linked) ||
           is_named_by(ACC_DATA, context, variable);
}

bool means_device_copy(const Context *context, const Value *whole)
{
    if (space_is_device(whole->space) || !value_is_variable(whole) || context->code == CODE_ACC)
        return false;
    return is_named_by(ACC_HOST_DATA, context, whole) ||
           (context->code == CODE_LOOP && whole->rank > 0 && whole->space <= SPACE_PINNED &&
            has_device_copy(context, whole) && !is_private_in_loop(context, whole->symbol));
}

bool can_change_sides(const Context *context, const Value *actual, const Symbol *dummy)
{
    if (context->code != CODE_HOST || !context->stmt || !value_is_variable(actual) ||
        dummy->kind != SYMBOL_VARIABLE || symbol_has(dummy, ATTR_VALUE) ||
        dummy->ignored & IGNORE_DEVICE)
        return false;
    if (dummy->space == SPACE_DEVICE)
        return actual->space <= SPACE_PINNED &&
               (context->stmt->kind == STMT_CALL || context->stmt->kind == STMT_ASSIGNMENT) &&
               has_device_copy(context, actual);
    return actual->space == SPACE_DEVICE && dummy->type.class != TYPE_ANY &&
           !space_is_device(value_last_symbol(actual)->space) &&
           is_named_by(ACC_HOST_DATA, context, actual);
}

// A launch or a library's routine is meant for the data where it is. OpenMP has no such habit.
bool prefers_device_copy(const Context *context, const Value *actual)
{
    if (!context->stmt || (!actual->rank && actual->kind != VALUE_ELEMENT) ||
        actual->space > SPACE_PINNED || !value_is_variable(actual))
        return false;
    for (const Stmt *outer = context->stmt->parent; outer; outer = outer->parent)
        if (acc_roles(outer) & ACC_DATA && is_openmp(outer))
            return false;
    return is_named_by(ACC_DATA, context, actual);
}

void change_sides(Value *actual)
{
    actual->space = actual->space == SPACE_DEVICE ? SPACE_HOST : SPACE_DEVICE;
    if (actual->kind == VALUE_ELEMENT)
        actual->base->space = actual->space;
}
