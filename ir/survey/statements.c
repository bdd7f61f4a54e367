// Builds each function's survey. Control flow is dropped: a variable's interval covers every path.
// The kernel checks each array against the room that it was given, so a survey that guesses too low
// cannot corrupt memory.
#include "ir/survey/survey.h"

#include "base/text.h"
#include "ir/arithmetic.h"

static const IrType DEDUCED = {IR_NAMED, .name = "auto"};

static void survey_list(Surveyor *surveyor, IrStmtList list);

static void emit(const Surveyor *surveyor, IrExpr *value)
{
    ir_append_evaluate(surveyor->out, (Location){0}, value);
}

// Declares an object of the header's that acts until its scope ends.
static IrExpr *emit_guard(const Surveyor *surveyor, const char *name, IrExpr *value)
{
    IrVariable *guard = ir_variable(name, (Location){0}, IR_LOCAL, &DEDUCED);
    guard->initial = value;
    guard->facts = NEW(IrVariableFacts);
    VEC_PUSH(surveyor->function->facts->survey->facts->variables, guard);
    ir_append_declare(surveyor->out, guard);
    return ir_use(guard);
}

static bool is_tracked(const IrVariable *variable)
{
    return variable && variable->facts->surveyed && variable->rank == 0;
}

// What a callee or another thread may change stays unknown.
static bool is_unseen(const IrVariable *variable)
{
    return variable->facts->changed_unseen || variable->storage == IR_SHARED;
}

static void set(Surveyor *surveyor, const IrVariable *variable, IrExpr *range)
{
    emit(surveyor, ir_assign(survey_variable(surveyor, variable, IR_VARIABLE, 0), range));
}

static void survey_assignment(Surveyor *surveyor, const IrVariable *variable, const IrExpr *value)
{
    if (is_unseen(variable))
        return;
    IrExpr *range = survey_range(surveyor, value, variable->facts->sizes_scratch);
    IrExpr *before = survey_variable(surveyor, variable, IR_VARIABLE, 0);
    set(surveyor, variable,
        surveyor->conditions ? survey_call("cufc::either", IR_LIST(before, range)) : range);
}

static const IrVariable *assigned_by(const IrExpr *expr)
{
    bool assigns = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN;
    return assigns ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
}

// Forgets what a loop assigns, since control may come back round to here afterwards.
static void forget_assigned(Surveyor *surveyor, IrStmt *loop)
{
    IrStmtList all = {0};
    if (loop->kind != IR_DO)
        VEC_PUSH(all, loop);
    ir_flatten_statements(loop->body, &all);
    VEC_EACH (statement, all) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own)
            if (is_tracked(assigned_by(*expr)))
                set(surveyor, assigned_by(*expr), survey_unknown());
    }
}

static void forget_reassigned(Surveyor *surveyor)
{
    VEC_EACH (variable, surveyor->function->facts->variables) {
        int sources = (*variable)->facts->assignments + ((*variable)->storage != IR_LOCAL);
        if (is_tracked(*variable) && sources > 1 && !(*variable)->facts->current_loop)
            set(surveyor, *variable, survey_unknown());
    }
}

// Of the arrays that the function's callees index with narrow offsets.
static int64_t smallest_dummy_element(const IrFunction *function)
{
    int64_t bytes = INT32_MAX;
    VEC_EACH (callee, function->facts->reachable)
        VEC_EACH (variable, (*callee)->facts->variables)
            if ((*variable)->base && !(*variable)->wide_index && ir_constant_size(*variable) <= 1)
                bytes = MIN(bytes, MAX((*variable)->type->bytes, 1));
    return bytes;
}

// A callee may be handed one component of each element, and count its offsets in those.
static void survey_span(Surveyor *surveyor, const IrVariable *view)
{
    bool has_parts = (view->type->kind == IR_COMPLEX || view->type->kind == IR_STRUCT) &&
                     (view->facts->marks.own & IR_MARK_PASSED_ON);
    int64_t parts_each =
        has_parts ? view->type->bytes / smallest_dummy_element(surveyor->function) : 1;
    IrExprList arguments = IR_LIST(view->base, number(MAX(parts_each, 1)));
    for (int k = 0; k < view->rank; k++) {
        const IrDimension *dimension = &view->dimensions[k];
        IrExprList parts = IR_LIST(survey_range(surveyor, ir_reachable_extent(view, k), false));
        if (dimension->lower->type->kind == IR_INDEX && !ir_constant(dimension->lower, NULL))
            emit(surveyor, survey_call("cufc_survey.starts_at",
                                       IR_LIST(survey_range(surveyor, dimension->lower, false),
                                               parts.items[0])));
        if (dimension->stride)
            VEC_PUSH(parts, survey_range(surveyor, dimension->stride, false));
        VEC_PUSH(arguments, survey_call("cufc::spaced", parts));
    }
    emit(surveyor, survey_call("cufc_survey.spans", arguments));
}

// Scratch counts as not interleaved, which leaves the ratios of its strides as they are.
static IrExpr *declared_range(Surveyor *surveyor, const IrVariable *array, IrExprKind kind, int k)
{
    const IrExpr *declared = ir_declared_bound(array, kind, k);
    if (kind == IR_STRIDE && !declared)
        return k ? ir_binary(IR_OP_MULTIPLY, survey_variable(surveyor, array, IR_STRIDE, k - 1),
                             survey_variable(surveyor, array, IR_EXTENT, k - 1))
                 : number(1);
    IrExpr *range = survey_range(surveyor, declared, array->facts->sizes_scratch);
    return kind == IR_EXTENT ? survey_call("cufc::greatest", IR_LIST(range, number(0))) : range;
}

static void survey_array(Surveyor *surveyor, const IrVariable *array)
{
    for (int k = 0; k < array->rank; k++)
        for (IrExprKind kind = IR_LOWER; kind <= IR_STRIDE; kind++)
            if (array->facts->surveyed & IR_SURVEY_BOUND(kind, k))
                emit(surveyor, ir_assign(survey_variable(surveyor, array, kind, k),
                                         declared_range(surveyor, array, kind, k)));
    if (survey_span_matters(array))
        survey_span(surveyor, array);
    if (!array->facts->scratch)
        return;
    IrExprList parts = {0};
    ir_flatten_expression(array->dimensions[0].extent, &parts);
    bool is_plain = array->rank == 1;
    VEC_EACH (part, parts)
        is_plain &= (*part)->type->kind == IR_INDEX || !ir_is_integer((*part)->type) ||
                    (*part)->type->bytes < 8;
    IrExprList arguments = IR_LIST(number(array->facts->scratch->number), truth(is_plain));
    for (int k = 0; k < array->rank; k++)
        VEC_PUSH(arguments, survey_range(surveyor, array->dimensions[k].extent, true));
    emit(surveyor, survey_call("cufc_survey.declare", arguments));
}

static void survey_effects(Surveyor *surveyor, const IrStmt *statement)
{
    IrExprList own = ir_all_own_expressions(statement);
    bool has_branch = false; // which may skip an assignment
    VEC_EACH (expr, own)
        has_branch |=
            (*expr)->kind == IR_CONDITIONAL || (*expr)->op == IR_OP_AND || (*expr)->op == IR_OP_OR;
    for (int k = own.count - 1; k >= 0; k--) {
        const IrExpr *expr = own.items[k];
        const IrVariable *assigned = assigned_by(expr);
        if (expr->kind == IR_CALL && expr->function->facts->survey)
            emit(surveyor, survey_callee(surveyor, expr));
        else if (is_tracked(assigned) && expr->kind == IR_ASSIGN && expr->op == IR_OP_NONE &&
                 (!has_branch || k == 0))
            survey_assignment(surveyor, assigned, ir_operand(expr, 1));
        else if (is_tracked(assigned))
            set(surveyor, assigned, survey_unknown());
    }
}

typedef struct {
    int operations, accesses;
} Cost;

// Integer arithmetic is left out, since unrolling folds it; inner unrolled loops count themselves.
static void add_cost(Cost *cost, IrStmtList list, uint64_t arrays)
{
    VEC_EACH (statement, list) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (each, own) {
            const IrExpr *expr = *each;
            const IrVariable *view =
                expr->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
            cost->accesses += view && (view->facts->reaches & arrays);
            cost->operations += view || (expr->operands.count && !ir_is_integer(expr->type));
        }
        if (!(*statement)->indexed_scratch)
            add_cost(cost, (*statement)->body, arrays);
        add_cost(cost, (*statement)->otherwise, arrays);
    }
}

static void survey_loop(const Surveyor *outside, IrStmt *loop)
{
    Surveyor inside = *outside;
    inside.conditions = 0;
    inside.trip =
        &(Trip){loop, .pipeline = loop->pipeline ? loop->pipeline : outside->trip->pipeline,
                .strip = loop->held_store ? loop : outside->trip->strip};
    const bool counts_work = survey_counts_work(outside->function);
    if (loop->indexed_scratch || counts_work)
        inside.out = &ir_append(outside->out, IR_BLOCK, (Location){0})->body;
    IrVariable *counter = loop->kind == IR_DO ? loop->variable : NULL;
    if (counts_work && !counter)
        emit_guard(&inside, "trips", survey_call("cufc_survey.runs", (IrExprList){0}));
    if (counter && (is_tracked(counter) || loop->indexed_scratch || counts_work)) {
        bool may_peek = counter->facts->sizes_scratch;
        IrExprList bounds =
            IR_LIST(survey_range(&inside, loop->first, may_peek),
                    survey_range(&inside, loop->last, may_peek),
                    loop->step ? survey_range(&inside, loop->step, may_peek) : number(1));
        inside.by = MAX(inside.by, loop->lanes);
        if (counts_work)
            emit_guard(
                &inside, "trips",
                survey_call(loop->lanes ? "cufc_survey.divides" : "cufc_survey.runs", bounds));
        if (loop->indexed_scratch) {
            Cost cost = {0};
            add_cost(&cost, loop->body, loop->indexed_scratch);
            emit_guard(&inside, "unrolled", survey_call("cufc_survey.repeat", bounds));
            emit(&inside, survey_call("cufc_survey.unroll",
                                      IR_LIST(number((int64_t)loop->indexed_scratch),
                                              number(cost.operations), number(cost.accesses))));
        }
        if (is_tracked(counter))
            set(&inside, counter, survey_call("cufc::iterating", bounds));
    }
    if (counter)
        counter->facts->current_loop = loop;
    forget_assigned(&inside, loop);
    survey_list(&inside, loop->body);
    forget_assigned(&inside, loop);
    if (counter)
        counter->facts->current_loop = NULL;
    if (is_tracked(counter))
        set(&inside, counter, survey_call("cufc::after_loop", (IrExprList){0}));
}

static void survey_list(Surveyor *surveyor, IrStmtList list)
{
    IrExpr *charge = survey_counts_work(surveyor->function) ? survey_charge(surveyor, list) : NULL;
    if (charge)
        emit(surveyor, charge);
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const IrVariable *variable = statement->variable;
        survey_effects(surveyor, statement);
        if (statement->kind == IR_DECLARE && variable->rank > 0) {
            survey_array(surveyor, variable);
        } else if (statement->kind == IR_DECLARE && is_tracked(variable) && variable->initial) {
            survey_assignment(surveyor, variable, variable->initial);
        } else if (statement->kind == IR_LABEL) {
            forget_reassigned(surveyor);
        } else if (statement->kind == IR_RETURN && surveyor->function->facts->result_surveyed) {
            IrExprList both =
                IR_LIST(surveyor->result, survey_range(surveyor, statement->value, true));
            emit(surveyor, ir_assign(surveyor->result, survey_call("cufc::either", both)));
        } else if (ir_is_loop(statement)) {
            survey_loop(surveyor, statement);

        } else {
            Surveyor inside = *surveyor;
            inside.conditions += statement->kind != IR_BLOCK;
            inside.by = MAX(inside.by, statement->lanes);
            survey_list(&inside, statement->body);
            survey_list(&inside, statement->otherwise);
        }
    }
}

static IrExpr *input_range(IrVariable *input)
{
    IrExpr *value = ir_use(input);
    if (input->facts->key < 0)
        return input->by_reference || input->is_volatile ? survey_unknown() : value;
    if (input->by_reference)
        value = survey_call("cufc_survey.peek", IR_LIST(value));
    return survey_call("cufc_survey.key", IR_LIST(number(input->facts->key), value));
}

// The header limits how often a procedure is visited, which keeps the launcher's time linear.
static void begin_visit(Surveyor *surveyor, int number_in_unit)
{
    const IrFunction *procedure = surveyor->function;
    IrExprList ranges = {0};
    VEC_EACH (parameter, procedure->parameters) {
        if (!(*parameter)->facts->surveyed)
            continue;
        IrExpr *range = survey_variable(surveyor, *parameter, IR_VARIABLE, 0);
        range->variable->storage = IR_PARAMETER;
        VEC_PUSH(procedure->facts->survey->parameters, range->variable);
        VEC_PUSH(ranges, range);
        if (is_unseen(*parameter) || procedure->facts->is_recursive)
            set(surveyor, *parameter, survey_unknown());
    }
    IrExpr *visit =
        emit_guard(surveyor, "visit",
                   survey_call(text_format("cufc_survey.enter<%d>", number_in_unit), ranges));
    surveyor->result = ir_member(visit, "result", &SURVEY_RANGE);
    IrExpr *is_needless = ir_member(visit, "is_needless", ir_bool_type());
    IrStmtList *then = ir_append_if(surveyor->out, (Location){0}, is_needless);
    ir_append(then, IR_RETURN, (Location){0})->value = surveyor->result;
}

static void build_survey(const IrUnit *unit, const IrFunction *function, int number_in_unit)
{
    IrFunction *survey = function->facts->survey;
    IrStmtList body = {0};
    Surveyor surveyor = {unit, function, arena_table_passing(), .out = &body, .trip = &(Trip){0}};
    if (!ir_is_launched(function))
        begin_visit(&surveyor, number_in_unit);
    else if (function->facts->effects & IR_EFFECT_WIDE_ACTUAL)
        emit(&surveyor, survey_call("cufc_survey.spans_any_allocation",
                                    IR_LIST(number(smallest_dummy_element(function)))));
    VEC_EACH (variable, function->facts->variables)
        if (is_tracked(*variable) && (*variable)->storage == IR_INPUT)
            set(&surveyor, *variable,
                (*variable)->facts->changed_unseen ? survey_unknown() : input_range(*variable));
        else if (is_tracked(*variable) && (*variable)->storage != IR_PARAMETER &&
                 is_unseen(*variable))
            set(&surveyor, *variable, survey_unknown());
    for (int level = 0; level < function->mapped.count; level++)
        if (is_tracked(function->mapped.items[level].variable))
            set(&surveyor, function->mapped.items[level].variable,
                survey_call("cufc_survey.mapped", IR_LIST(number(level))));
    survey_list(&surveyor, function->prologue);
    survey_list(&surveyor, function->body);
    if (surveyor.result)
        ir_append(&body, IR_RETURN, (Location){0})->value = surveyor.result;

    VEC_EACH (range, survey->facts->variables)
        if ((*range)->storage == IR_LOCAL && !(*range)->initial)
            ir_append_declare(&survey->body, *range);
    ir_append_all(&survey->body, body);
}

static bool has_own_survey(const IrFunction *function)
{
    const IrFunctionFacts *facts = function->facts;
    bool matters = facts->scratch.count || facts->keys.count || facts->result_surveyed ||
                   (ir_is_launched(function) && (facts->effects & IR_EFFECT_WIDE_ACTUAL));
    VEC_EACH (variable, facts->variables)
        matters |= (*variable)->rank > 0 && survey_span_matters(*variable);
    VEC_EACH (statement, facts->statements)
        matters |= (*statement)->indexed_scratch != 0;
    return matters;
}

static void add_survey(const IrFunction *function)
{
    IrFunction *survey = function->facts->survey = NEW(IrFunction);
    *survey = (IrFunction){.kind = IR_PROCEDURE,
                           .result = ir_is_launched(function) ? ir_scalar_type(IR_VOID, 0)
                                                              : &SURVEY_RANGE,
                           .facts = NEW(IrFunctionFacts)};
    survey->facts->is_survey = true;
}

void ir_build_surveys(IrUnit *unit)
{
    IrFunctionList functions = unit->facts->functions;
    survey_find_slice(unit);
    VEC_EACH (function, functions)
        if (has_own_survey(*function))
            add_survey(*function);
    VEC_EACH (function, functions)
        VEC_EACH (callee, (*function)->facts->reachable)
            if ((*callee)->facts->survey && !(*function)->facts->survey)
                add_survey(*function);
    for (int k = 0; k < functions.count; k++) {
        if (functions.items[k]->facts->survey)
            build_survey(unit, functions.items[k], k);
        arena_release_passing();
    }
    survey_find_unforeseen(unit);
}
