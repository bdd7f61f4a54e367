// Directive loops: chooses the levels of a nest that become threads, and lowers one iteration.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/regions/captures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

enum { MOST_LEVELS = 15 };

typedef struct {
    const LoopRequest *request;
    LoweredLoop *loop;
    StmtList levels; // outermost first
} Nest;

typedef struct {
    const Stmt *loop;
    const Effects *effects; // of its body
    bool escapes;
} Escape;

// ---- Choosing the levels ----

static bool is_counted(const Stmt *stmt)
{
    if ((stmt->kind != STMT_DO && stmt->kind != STMT_CONCURRENT) || stmt->loop->controls.count == 0)
        return false;
    return stmt->loop->controls.items[0].variable->info->type.class == TYPE_INTEGER;
}

// A `loop` directive of OpenACC may stand between two levels.
static Stmt *governed_loop(Stmt *stmt)
{
    return stmt->kind == STMT_ACC && stmt->body.count == 1 ? stmt->body.items[0] : stmt;
}

// The position of the last statement that does something.
static int last_index(StmtList body)
{
    int index = body.count - 1;
    while (index > 0 && body.items[index]->kind == STMT_CONTINUE)
        index--;
    return index;
}

static void find_escape(Stmt *stmt, void *context)
{
    Escape *escape = context;
    const Stmt *loop = escape->loop;
    if (stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE)
        escape->escapes |= !stmt_contains(loop, stmt->jump.construct) ||
                           (stmt->kind == STMT_EXIT && stmt->jump.construct == loop);
    if (stmt->kind != STMT_GOTO && stmt->kind != STMT_ARITHMETIC_IF)
        return;
    VEC_EACH (label, stmt->jump.labels)
        escape->escapes |=
            !g_hash_table_contains(escape->effects->labels, GINT_TO_POINTER(*label)) &&
            !(loop->end && loop->end->label == *label);
}

// Whether every iteration of the inner loop may repeat a statement that precedes it: a skip, or a
// host scalar's assignment, from values that the inner loop and the statement itself leave alone.
static bool may_repeat(Routine *r, const Stmt *stmt, const Stmt *outer, int index)
{
    const Stmt *action = stmt->kind == STMT_IF && stmt->one_line ? stmt->body.items[0] : stmt;
    StmtList rest = {outer->body.items + index, outer->body.count - index, 0};
    const Effects *later = effects_of(r->lowering, rest);
    if (stmt->label || !statement_is_repeatable(r->lowering, stmt) ||
        (action != stmt && effects_change(later, stmt->condition->info)))
        return false;
    if (action->kind == STMT_CYCLE)
        return action->jump.construct == outer;
    if (action->kind != STMT_ASSIGNMENT || action->info->call)
        return false;
    const Value *target = action->assignment.target->info, *value = action->assignment.value->info;
    const Effects *inner = effects_of(r->lowering, (StmtList){&rest.items[last_index(rest)], 1, 0});
    return target->kind == VALUE_SYMBOL && target->rank == 0 && target->space == SPACE_HOST &&
           !effects_change(later, value) && !effects_change(inner, target);
}

// Why the loop that ends `outer` cannot be mapped too, or NULL if it can.
static const char *obstacle(Routine *r, const Stmt *outer)
{
    int index = last_index(outer->body);
    if (index < 0 || !is_counted(governed_loop(outer->body.items[index])))
        return "statements follow the next loop";
    Stmt *inner = governed_loop(outer->body.items[index]);
    VEC_EACH (control, inner->loop->controls) {
        if (!is_invariant(r, control->first->info) || !is_invariant(r, control->last->info) ||
            (control->step && !is_invariant(r, control->step->info)))
            return "the bounds of the next loop vary";
    }
    Escape escape = {inner, effects_of(r->lowering, inner->body), false};
    stmt_walk(inner, find_escape, &escape);
    if (escape.escapes)
        return "a branch leaves the next loop";
    for (int k = 0; k < index; k++) {
        if (!may_repeat(r, outer->body.items[k], outer, k))
            return "the statements before the next loop must run once";
    }
    return NULL;
}

// Returns the number of loop variables.
static int choose_levels(Routine *r, Nest *nest)
{
    Stmt *level = governed_loop(nest->request->body.items[0]);
    if (!is_counted(level))
        refuse(r, stmt_location(level), "a device loop needs an integer loop variable and bounds");
    for (int count = 0;;) {
        VEC_PUSH(nest->levels, level);
        count += level->loop->controls.count;
        if (count > MOST_LEVELS)
            refuse(r, r->at, "mapping more than %d loops is not supported", MOST_LEVELS);
        if (count >= nest->request->depth)
            return count;
        const char *cause = obstacle(r, level);
        if (cause) {
            info_at(r->at, "%d of %d loops run in parallel, because %s", count,
                    nest->request->depth, cause);
            return count;
        }
        level = governed_loop(level->body.items[last_index(level->body)]);
    }
}

static bool is_list(const Expr *size)
{
    return size && size->kind == EXPR_LIST;
}

static void map_control(Routine *r, Nest *nest, LoopControl control)
{
    const Symbol *symbol = control.variable->info->symbol;
    IrMappedLoop mapped = {variable_for(r, symbol, IR_LOCAL), control.step ? 0 : 1};
    if (control.step && value_integer(control.step->info, &mapped.constant_step) &&
        mapped.constant_step == 0)
        refuse(r, expr_location(control.step), "the step of a loop cannot be zero");
    bind_symbol(r, symbol, scalar_operand(symbol->type, ir_use(mapped.variable)));
    VEC_PUSH(r->function->mapped, mapped);
    VEC_PUSH(nest->loop->mapped, control);
}

static bool gives_extent(const Expr *size)
{
    for (int k = 0; is_list(size) && k < size->array.items.count; k++) {
        if (gives_extent(size->array.items.items[k]))
            return true;
    }
    return size && size->kind != EXPR_STAR && !is_list(size);
}

static void map_levels(Routine *r, Nest *nest)
{
    Chevrons *chevrons = &nest->loop->chevrons;
    if (choose_levels(r, nest) < nest->request->depth &&
        (is_list(chevrons->grid) || is_list(chevrons->block)))
        chevrons->grid = chevrons->block = NULL;
    r->function->explicit_grid = gives_extent(chevrons->grid);
    for (int depth = nest->levels.count - 1; depth >= 0; depth--) {
        const Stmt *level = nest->levels.items[depth];
        int count = level->loop->controls.count;
        bool is_forward = !is_list(nest->loop->chevrons.block) &&
                          fastest_control(level) == level->loop->controls.items;
        for (int k = 0; k < count; k++)
            map_control(r, nest, level->loop->controls.items[is_forward ? k : count - 1 - k]);
    }
}

// ---- One iteration ----

static void mark_reduction(Routine *r, const Value *variable, ReductionKind operation)
{
    if (operation == REDUCE_NONE)
        refuse(r, variable->at, "this operator cannot be used in a reduction");
    Operand *target = variable->rank == 0 ? captured_operand(r, variable) : NULL;
    if (!target && variable->rank == 0 && !effects_change(r->effects, variable))
        return;
    if (!target || target->scalar->kind != IR_VARIABLE)
        refuse(r, variable->at, "a reduction into anything but a scalar variable is not supported");
    target->scalar->variable->reduction = operation;
}

static void apply_clauses(Routine *r, const LoopRequest *request)
{
    VEC_EACH (variable, request->privates) {
        if (!g_hash_table_lookup(r->bindings, (*variable)->symbol))
            privatise(r, *variable, (*variable)->rank == 0 && (*variable)->space == SPACE_HOST);
    }
    VEC_EACH (variable, request->first_privates)
        privatise(r, *variable, true);
    VEC_EACH (reduction, request->reductions)
        mark_reduction(r, reduction->variable, reduction->operation);
}

typedef struct {
    const Nest *nest;
    int depth;
} Descent;

static void lower_level(Routine *r, const Nest *nest, int depth);

static void lower_next_level(Routine *r, void *subject)
{
    const Descent *descent = subject;
    lower_level(r, descent->nest, descent->depth + 1);
}

static void lower_level_body(Routine *r, void *subject)
{
    const Descent *descent = subject;
    const Stmt *level = descent->nest->levels.items[descent->depth];
    if (descent->depth == descent->nest->levels.count - 1) {
        lower_loop_body(r, level);
        return;
    }
    int index = last_index(level->body);
    const Stmt *next = level->body.items[index];
    lower_statements(r, (StmtList){level->body.items, index, index});
    with_private_variables(r, next->kind == STMT_ACC ? next->acc.clauses : (ClauseList){0},
                           lower_next_level, subject);
}

static void lower_level(Routine *r, const Nest *nest, int depth)
{
    const Stmt *level = nest->levels.items[depth];
    Construct construct = {.stmt = level, .outer = r->construct, .is_mapped = true};
    r->construct = &construct;
    r->at = stmt_location(level);
    VEC_EACH (clause, level->loop->locality) {
        for (int k = 0; clause->kind == CLAUSE_REDUCTION && k < clause->arguments.count; k++)
            mark_reduction(r, clause->arguments.items[k].value->info, clause->operation);
    }
    if (level->loop->condition)
        enter_if(r, lower_scalar(r, level->loop->condition->info));
    with_private_variables(r, level->loop->locality, lower_level_body, &(Descent){nest, depth});
    r->construct = construct.outer;
}

static void lower_nest(Routine *r, void *subject)
{
    Nest *nest = subject;
    const LoopRequest *request = nest->request;
    if (request->depth > 0) {
        map_levels(r, nest);
    } else {
        VEC_PUSH(r->function->mapped,
                 (IrMappedLoop){ir_variable("once", r->at, IR_LOCAL, int_type()), 1});
        r->function->explicit_grid = true;
    }
    r->out = &r->function->body;
    apply_clauses(r, request);
    if (request->depth > 0)
        lower_level(r, nest, 0);
    else
        lower_statements(r, request->body);
    captures_finish(r);
}

const LoweredLoop *lower_loop(Lowering *lowering, const LoopRequest *request)
{
    const Unit *unit = request->key->info->scope->unit;
    IrFunction *function = NEW(IrFunction);
    Location at = stmt_location(request->key);
    lowering->loop_count++;
    *function =
        (IrFunction){.kind = IR_LOOP,
                     .name = text_format("%s_%d", unit->name ? unit->name : "main", at.line),
                     .at = at,
                     .launcher = loop_launcher_name(lowering),
                     .result = ir_scalar_type(IR_VOID, 0)};
    LoweredLoop *loop = NEW(LoweredLoop);
    *loop = (LoweredLoop){function->launcher, .chevrons = request->chevrons, .function = function};

    Routine *r = routine_new(lowering, function, &function->prologue);
    r->effects = effects_of(lowering, request->body);
    r->steering = request->steering;
    captures_new(r, request, loop);
    attempt(r, lower_nest, &(Nest){.request = request, .loop = loop});
    transient_release(lowering);
    VEC_PUSH(lowering->unit.functions, function);
    g_hash_table_insert(lowering->loops, (void *)request->key, loop);
    return loop;
}
