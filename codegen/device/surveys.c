// Prints each function's survey: the slice of it that sizes arrays, run on the host over
// intervals. The kernel checks every array against the capacity that it was given, so a survey
// that guesses too low stops the program and cannot corrupt memory.
#include "codegen/device/printer.h"

#include "ir/build.h"

#include <inttypes.h>

typedef struct {
    Printer *printer;
    int conditions; // between the statement in hand and the nearest loop around it
} Survey;

static void print_list(Survey *survey, IrStmtList list);

static bool any_span_matters(const IrFunction *function)
{
    VEC_EACH (variable, function->facts->variables)
        if ((*variable)->rank > 0 && ir_span_matters(function, *variable))
            return true;
    return false;
}

static bool has_unrolled_loop(const IrFunction *function)
{
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->indexed_scratch)
            return true;
    return false;
}

static bool has_own_survey(const IrFunction *function)
{
    return function->facts->scratch.count || function->facts->result_surveyed ||
           has_unrolled_loop(function) || any_span_matters(function);
}

bool cuda_has_survey(const IrFunction *function)
{
    VEC_EACH (callee, function->facts->reachable)
        if (has_own_survey(*callee))
            return true;
    return has_own_survey(function);
}

static const char *range_for(Printer *printer, const IrExpr *expr, bool sizes_scratch)
{
    printer->may_peek = sizes_scratch;
    return cuda_range(printer, expr);
}

static bool is_tracked(const IrVariable *variable)
{
    return variable && variable->facts->surveyed && variable->rank == 0;
}

// What a callee or another thread may change stays unknown.
static void print_assignment(Survey *survey, const IrVariable *variable, const char *value)
{
    const char *name = cuda_name(survey->printer, variable);
    if (variable->facts->changed_unseen || variable->storage == IR_SHARED)
        return;
    if (survey->conditions)
        value = text_format("cufc::either(%s, %s)", name, value);
    cuda_line(survey->printer, "%s = %s;", name, value);
}

static void forget(Printer *printer, const IrVariable *variable)
{
    cuda_line(printer, "%s = cufc::range::unknown();", cuda_name(printer, variable));
}

static const IrVariable *assigned_by(const IrExpr *expr)
{
    bool assigns = expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN;
    return assigns ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
}

// Forgets what the statements assign, since control may come back round to here after them.
static void forget_assigned(Printer *printer, IrStmtList list)
{
    IrStmtList all = {0};
    ir_flatten_statements(list, &all);
    VEC_EACH (statement, all) {
        IrExprList own = ir_all_own_expressions(*statement);
        VEC_EACH (expr, own)
            if (is_tracked(assigned_by(*expr)))
                forget(printer, assigned_by(*expr));
    }
}

static void forget_reassigned(Printer *printer)
{
    VEC_EACH (variable, printer->function->facts->variables) {
        int sources = (*variable)->facts->assignments + ((*variable)->storage != IR_LOCAL);
        if (is_tracked(*variable) && sources > 1 && !(*variable)->facts->current_loop)
            forget(printer, *variable);
    }
}

static void print_span(Printer *printer, const IrVariable *view)
{
    GString *shape = text_buffer();
    for (int k = 0; k < view->rank; k++) {
        const IrDimension *dimension = &view->dimensions[k];
        const char *stride = dimension->stride
                                 ? text_format(", %s", range_for(printer, dimension->stride, false))
                                 : "";
        cuda_append_item(shape, text_format("cufc::spaced(%s%s)",
                                            range_for(printer, dimension->extent, false), stride));
    }
    cuda_line(printer, "cufc_survey.spans(cufc_args.%s, %s);",
              cuda_name(printer, view->base->variable), shape->str);
}

// Scratch counts as not interleaved, which leaves the ratios of its strides as they are.
static const char *declared_range(Printer *printer, const IrVariable *array, IrExprKind kind, int k)
{
    const IrExpr *declared = ir_declared_bound(array, kind, k);
    const char *name = cuda_name(printer, array);
    if (kind == IR_STRIDE && !declared)
        return k ? text_format("%s.stride[%d] * %s.extent[%d]", name, k - 1, name, k - 1) : "1";
    const char *range = range_for(printer, declared, array->facts->sizes_scratch);
    return kind == IR_EXTENT ? text_format("cufc::greatest(%s, 0)", range) : range;
}

static void print_bounds(Printer *printer, const IrVariable *array)
{
    for (int k = 0; k < array->rank; k++)
        for (IrExprKind kind = IR_LOWER; kind <= IR_STRIDE; kind++)
            if (array->facts->surveyed & IR_SURVEY_BOUND(kind, k))
                cuda_line(printer, "%s.%s[%d] = %s;", cuda_name(printer, array),
                          cuda_bound_name(kind), k, declared_range(printer, array, kind, k));
}

static void print_array(Printer *printer, const IrVariable *array)
{
    print_bounds(printer, array);
    if (ir_span_matters(printer->function, array))
        print_span(printer, array);
    if (!array->facts->scratch)
        return;
    GString *extents = text_buffer();
    for (int k = 0; k < array->rank; k++)
        cuda_append_item(extents, range_for(printer, array->dimensions[k].extent, true));
    cuda_line(printer, "cufc_survey.declare(%d, %s);", array->facts->scratch->number, extents->str);
}

static void print_declaration(Survey *survey, const IrVariable *variable)
{
    if (variable->rank > 0)
        print_array(survey->printer, variable);
    else if (is_tracked(variable) && variable->initial)
        print_assignment(
            survey, variable,
            range_for(survey->printer, variable->initial, variable->facts->sizes_scratch));
}

static void print_effects(Survey *survey, const IrStmt *statement)
{
    Printer *printer = survey->printer;
    IrExprList own = ir_all_own_expressions(statement);
    for (int k = own.count - 1; k >= 0; k--) {
        const IrExpr *expr = own.items[k];
        const IrVariable *assigned = assigned_by(expr);
        if (expr->kind == IR_CALL && cuda_has_survey(expr->function))
            cuda_line(printer, "%s;", cuda_survey_call(printer, expr));
        else if (is_tracked(assigned) && expr->kind == IR_ASSIGN && expr->op == IR_OP_NONE)
            print_assignment(
                survey, assigned,
                range_for(printer, ir_operand(expr, 1), assigned->facts->sizes_scratch));
        else if (is_tracked(assigned))
            forget(printer, assigned);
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

static void print_unrolling_cost(const Survey *survey, const IrStmt *loop)
{
    Cost cost = {0};
    add_cost(&cost, loop->body, loop->indexed_scratch);
    cuda_line(survey->printer,
              "cufc_survey.unroll(%#" PRIx64 ", cufc_copies * %d, cufc_copies * %d);",
              loop->indexed_scratch, cost.operations, cost.accesses);
}

static void print_counted_head(Survey *survey, const IrStmt *loop)
{
    Printer *printer = survey->printer;
    if (!is_tracked(loop->variable) && !loop->indexed_scratch)
        return;
    bool sizes_scratch = loop->variable->facts->sizes_scratch;
    const char *bounds =
        text_format("%s, %s, %s", range_for(printer, loop->first, sizes_scratch),
                    range_for(printer, loop->last, sizes_scratch),
                    loop->step ? range_for(printer, loop->step, sizes_scratch) : "1");
    if (loop->indexed_scratch) {
        cuda_line(printer, "cufc::repeated cufc_repeat(cufc_copies, cufc::trips(%s));", bounds);
        print_unrolling_cost(survey, loop);
    }
    if (is_tracked(loop->variable))
        cuda_line(printer, "%s = cufc::iterating(%s);", cuda_name(printer, loop->variable), bounds);
}

static void print_loop(Survey *survey, IrStmt *loop)
{
    Printer *printer = survey->printer;
    Survey inside = {.printer = printer};
    if (loop->indexed_scratch)
        cuda_open(printer, "%s", "");
    if (loop->kind == IR_DO) {
        print_counted_head(survey, loop);
        loop->variable->facts->current_loop = loop;
    }
    forget_assigned(printer, loop->body);
    print_list(&inside, loop->body);
    forget_assigned(printer, loop->body);
    if (loop->kind == IR_DO)
        loop->variable->facts->current_loop = NULL;
    if (loop->kind == IR_DO && is_tracked(loop->variable))
        forget(printer, loop->variable);
    if (loop->indexed_scratch)
        cuda_close(printer, "");
}

static void print_statement(Survey *survey, IrStmt *statement)
{
    Printer *printer = survey->printer;
    print_effects(survey, statement);
    if (statement->kind == IR_DECLARE) {
        print_declaration(survey, statement->variable);
    } else if (statement->kind == IR_LABEL) {
        forget_reassigned(printer);
    } else if (statement->kind == IR_RETURN && printer->function->facts->result_surveyed) {
        cuda_line(printer, "cufc_result = cufc::either(cufc_result, %s);",
                  range_for(printer, statement->value, true));
    } else if (ir_is_loop(statement)) {
        print_loop(survey, statement);
    } else {
        Survey inside = {printer, survey->conditions + (statement->kind != IR_BLOCK)};
        print_list(&inside, statement->body);
        print_list(&inside, statement->otherwise);
    }
}

static void print_list(Survey *survey, IrStmtList list)
{
    VEC_EACH (statement, list)
        print_statement(survey, *statement);
}

static const char *input_range(const Printer *printer, const IrVariable *input)
{
    const char *member = text_format("cufc_args.%s", cuda_name(printer, input));
    if (input->facts->key >= 0)
        return text_format("cufc_survey.key(%d, %s)", input->facts->key,
                           input->by_reference ? text_format("cufc_survey.peek(%s)", member)
                                               : member);
    return input->by_reference ? "cufc::range::unknown()" : member;
}

static void print_variable(Printer *printer, const IrVariable *variable)
{
    const char *name = cuda_name(printer, variable);
    bool is_unknown = variable->facts->changed_unseen || variable->storage == IR_SHARED;
    if (variable->rank > 0)
        cuda_line(printer, "cufc::bounds<%d> %s;", variable->rank, name);
    else if (variable->storage == IR_INPUT)
        cuda_line(printer, "cufc::range %s = %s;", name, input_range(printer, variable));
    else if (variable->storage == IR_PARAMETER &&
             (is_unknown || printer->function->facts->is_recursive))
        forget(printer, variable);
    else if (variable->storage != IR_PARAMETER)
        cuda_line(printer, "cufc::range %s%s;", name,
                  is_unknown ? " = cufc::range::unknown()" : "");
}

static const char *signature(const Printer *printer, const IrFunction *function)
{
    GString *list = text_buffer();
    cuda_append_item(list,
                     "cufc::survey &cufc_survey, const Arguments &cufc_args, double cufc_copies");
    VEC_EACH (parameter, function->parameters)
        if ((*parameter)->storage == IR_PARAMETER && (*parameter)->facts->surveyed)
            cuda_append_item(list, text_format("cufc::range %s", cuda_name(printer, *parameter)));
    return text_format("template <class Arguments> static cufc::range cufc_%s_survey(%s)",
                       cuda_name(printer, function), list->str);
}

void cuda_print_survey_prototype(Printer *printer, const IrFunction *function)
{
    cuda_line(printer, "%s;", signature(printer, function));
}

void cuda_print_survey(Printer *printer, const IrFunction *function)
{
    cuda_open(printer, "%s ", signature(printer, function));
    cuda_line(printer, "cufc::range cufc_result;");
    if (function->facts->is_recursive) {
        cuda_line(printer, "static thread_local double cufc_depth = 1;");
        cuda_line(printer, "cufc::repeated cufc_deeper(cufc_depth, 2);");
        cuda_line(printer, "if (cufc_depth > 2) return cufc::range::unknown();");
    }
    VEC_EACH (variable, function->facts->variables)
        if ((*variable)->facts->surveyed)
            print_variable(printer, *variable);
    for (int level = 0; level < function->mapped.count; level++)
        if (is_tracked(function->mapped.items[level].variable))
            cuda_line(printer, "%s = cufc_survey.mapped(%d);",
                      cuda_name(printer, function->mapped.items[level].variable), level);
    Survey survey = {.printer = printer};
    print_list(&survey, function->prologue);
    print_list(&survey, function->body);
    cuda_line(printer, "return cufc_result;");
    cuda_close(printer, "");
}
