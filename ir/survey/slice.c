// Finds the integers that a launcher must bound before it launches: those that scratch extents,
// the loops to unroll and the sizes of a kernel's arrays depend on, back through assignments and
// calls to the kernel's inputs.
#include "ir/survey/survey.h"

#include "base/text.h"
#include "ir/build.h"

static const struct {
    const char *library, *range;
} RANGE_FUNCTIONS[] = {
    {"cufc::integer_abs", "cufc::magnitude"},
    {"abs", "cufc::magnitude"},
    {"labs", "cufc::magnitude"},
    {"cufc::integer_power", "cufc::raised"},
    {"cufc::integer_modulo", "cufc::wrapped"},
    {"cufc::ishft", "cufc::shifted"},
    // Reals are not intervals: they are exact, or NaN.
    {"cufc::ceiling", "::ceil"},
    {"cufc::floor", "::floor"},
    {"cufc::anint", "::round"},
    {"cufc::sqrt", "::sqrt"},
    {"ceil", "::ceil"},
    {"floor", "::floor"},
    {"sqrt", "::sqrt"},
};

typedef struct {
    IrUnit *unit;
    bool for_scratch;
    bool changed;
} Slice;

const char *survey_range_function(const IrExpr *call)
{
    for (size_t k = 0; k < G_N_ELEMENTS(RANGE_FUNCTIONS); k++)
        if (text_equal(call->text, RANGE_FUNCTIONS[k].library))
            return RANGE_FUNCTIONS[k].range;
    return NULL;
}

static bool is_followed(const IrType *type)
{
    return ir_is_integer(type) || (type->kind == IR_REAL && !ir_is_long_double(type));
}

IrExprList survey_operands(const IrExpr *expr)
{
    IrExprList none = {0};
    if (!is_followed(expr->type))
        return none;
    switch (expr->kind) {
    case IR_CAST: // a small type may wrap
        return is_followed(ir_operand(expr, 0)->type) && expr->type->bytes >= 4 ? expr->operands
                                                                                : none;
    case IR_UNARY:
        return expr->op == IR_OP_NEGATE || expr->op == IR_OP_GROUP ? expr->operands : none;
    case IR_BINARY:
        return expr->op >= IR_OP_ADD && expr->op <= IR_OP_SHIFT_RIGHT ? expr->operands : none;
    case IR_CONDITIONAL:
        return IR_LIST(ir_operand(expr, 1), ir_operand(expr, 2));
    case IR_LIBRARY_CALL:
        return survey_range_function(expr) ? expr->operands : none;
    default:
        return none;
    }
}

static uint64_t *parts_of(const Slice *slice, const IrVariable *variable)
{
    return slice->for_scratch ? &variable->facts->sizes_scratch : &variable->facts->surveyed;
}

static bool *result_flag(const Slice *slice, const IrFunction *function)
{
    return slice->for_scratch ? &function->facts->result_sizes_scratch
                              : &function->facts->result_surveyed;
}

static void need_parts(Slice *slice, const IrVariable *variable, uint64_t parts)
{
    slice->changed |= (parts & ~*parts_of(slice, variable)) != 0;
    *parts_of(slice, variable) |= parts;
}

static void need(Slice *slice, const IrExpr *expr)
{
    if (!expr)
        return;
    IrExprList operands = survey_operands(expr);
    VEC_EACH (operand, operands)
        need(slice, *operand);
    if (!ir_is_integer(expr->type))
        return;
    IrUnitFacts *unit = slice->unit->facts;
    if (expr->kind == IR_VARIABLE) {
        need_parts(slice, expr->variable, IR_SURVEY_VALUE);
    } else if (expr->kind >= IR_LOWER && expr->kind <= IR_STRIDE) {
        need_parts(slice, ir_operand(expr, 0)->variable,
                   IR_SURVEY_BOUND(expr->kind, expr->integer));
    } else if (expr->kind == IR_BLOCK_SIZE && slice->for_scratch) {
        if (unit->block_size_keys[expr->integer] < 0)
            unit->block_size_keys[expr->integer] = unit->key_count++;
    } else if (expr->kind == IR_CALL && expr->function->kind == IR_PROCEDURE &&
               slice->for_scratch) {
        slice->changed |= !*result_flag(slice, expr->function);
        *result_flag(slice, expr->function) = true;
    }
}

static void follow_declaration(Slice *slice, const IrVariable *variable)
{
    uint64_t parts = *parts_of(slice, variable);
    if (parts && variable->rank == 0)
        need(slice, variable->initial);
    for (int k = 0; k < variable->rank; k++) {
        for (IrExprKind kind = IR_LOWER; kind <= IR_STRIDE; kind++)
            if ((parts & IR_SURVEY_BOUND(kind, k)) ||
                (kind == IR_EXTENT && variable->facts->scratch))
                need(slice, ir_declared_bound(variable, kind, k));
        if (k > 0 && (parts & IR_SURVEY_BOUND(IR_STRIDE, k)) && !variable->dimensions[k].stride)
            need_parts(slice, variable,
                       IR_SURVEY_BOUND(IR_STRIDE, k - 1) | IR_SURVEY_BOUND(IR_EXTENT, k - 1));
    }
}

static void follow_statement(Slice *slice, const IrFunction *function, const IrStmt *statement)
{
    if (statement->kind == IR_DECLARE) {
        follow_declaration(slice, statement->variable);
    } else if (statement->kind == IR_RETURN && *result_flag(slice, function)) {
        need(slice, statement->value);
    } else if (statement->kind == IR_DO &&
               (*parts_of(slice, statement->variable) || statement->indexed_scratch ||
                (!slice->for_scratch && survey_counts_work(function)))) {
        need(slice, statement->first);
        need(slice, statement->last);
        need(slice, statement->step);
    }
}

static void follow_expression(Slice *slice, const IrExpr *expr)
{
    const IrVariable *assigned =
        expr->kind == IR_ASSIGN ? ir_plain_variable(ir_operand(expr, 0)) : NULL;
    if (assigned && *parts_of(slice, assigned))
        need(slice, ir_operand(expr, 1));
    if (expr->kind == IR_CALL)
        for (int k = 0; k < expr->function->parameters.count; k++)
            if (*parts_of(slice, expr->function->parameters.items[k]))
                need(slice, ir_operand(expr, k));
}

static void close_slice(Slice *slice)
{
    do {
        slice->changed = false;
        VEC_EACH (function, slice->unit->facts->functions) {
            VEC_EACH (statement, (*function)->facts->statements)
                follow_statement(slice, *function, *statement);
            VEC_EACH (expr, (*function)->facts->expressions)
                follow_expression(slice, *expr);
        }
    } while (slice->changed);
}

static bool can_be_key(const IrVariable *input)
{
    return input->facts->sizes_scratch && !input->is_volatile &&
           !(input->by_reference && (input->facts->marks.own & IR_MARK_WRITTEN));
}

static void list_keys(IrUnitFacts *unit, IrFunctionFacts *kernel)
{
    VEC_EACH (use, kernel->inputs) {
        IrVariableFacts *input = use->variable->facts;
        if (input->key < 0 && can_be_key(use->variable))
            input->key = unit->key_count++;
        if (input->key >= 0)
            VEC_PUSH(kernel->keys, (IrKey){input->key, .input = use->variable});
    }
    for (int axis = 0; axis < 3; axis++)
        if (unit->block_size_keys[axis] >= 0)
            VEC_PUSH(kernel->keys, (IrKey){.number = unit->block_size_keys[axis]});
}

void ir_find_keys(IrUnit *unit)
{
    for (int axis = 0; axis < 3; axis++)
        unit->facts->block_size_keys[axis] = -1;
    close_slice(&(Slice){.unit = unit, .for_scratch = true});
    VEC_EACH (function, unit->functions)
        if (ir_is_launched(*function) && (*function)->facts->scratch.count)
            list_keys(unit->facts, (*function)->facts);
}

// A plain vector is safe at any size: its offset is no larger than its subscript.
bool survey_span_matters(const IrVariable *view)
{
    const IrVariable *base = ir_plain_variable(view->base);
    if (!base || base->storage != IR_INPUT)
        return false;
    bool is_passed_on = view->facts->marks.own & IR_MARK_PASSED_ON;
    if (view->wide_index)
        return is_passed_on;
    const IrDimension *first = &view->dimensions[0];
    bool has_wide_extent = first->extent && !ir_constant(first->extent, NULL);
    return view->rank > 1 || first->stride || has_wide_extent || is_passed_on;
}

static void need_span(Slice *slice, const IrVariable *view)
{
    for (int k = 0; k < view->rank; k++) {
        if (view->dimensions[k].lower->type->kind == IR_INDEX)
            need(slice, view->dimensions[k].lower);
        need(slice, view->dimensions[k].extent);
        need(slice, view->dimensions[k].stride);
    }
}

void survey_find_slice(IrUnit *unit)
{
    Slice slice = {.unit = unit};
    VEC_EACH (function, unit->facts->functions) {
        (*function)->facts->result_surveyed = (*function)->facts->result_sizes_scratch;
        VEC_EACH (variable, (*function)->facts->variables) {
            (*variable)->facts->surveyed |= (*variable)->facts->sizes_scratch;
            if ((*variable)->facts->key >= 0)
                (*variable)->facts->surveyed |= IR_SURVEY_VALUE;
            if ((*variable)->rank > 0 && survey_span_matters(*variable))
                need_span(&slice, *variable);
        }
    }
    close_slice(&slice);
}
