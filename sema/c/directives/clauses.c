// Analyses the arguments of clauses in C, and takes variables and subarrays apart into items.
#include "base/text.h"
#include "sema/c/sema.h"
#include "sema/directives/rules.h"

static bool has_section(const CExpr *expr)
{
    return expr->kind == C_EXPR_SECTION ||
           (expr->kind == C_EXPR_INDEX && has_section(c_operand(expr, 0)));
}

// A plain subscript after a range is a range of one.
static void take_apart(CItem *item, CExpr *expr)
{
    if (!has_section(expr)) {
        item->object = expr;
        return;
    }
    take_apart(item, c_operand(expr, 0));
    CExpr *one = NEW(CExpr);
    *one = (CExpr){C_EXPR_CONSTANT, .span = expr->span, .token = expr->token, .integer = 1};
    VEC_PUSH(item->ranges,
             (CRange){c_operand(expr, 1), expr->kind == C_EXPR_SECTION ? c_operand(expr, 2) : one,
                      .stride = expr->operands.count > 3 ? c_operand(expr, 3) : NULL});
}

static bool check_ranges(const CPragma *pragma, CItem *item)
{
    const bool is_cuf = pragma->directive.roles & CUF_LOOP;
    const ClauseKind kind = item->clause->kind;
    const Location at = item->span.first->at;
    const char *name = c_span_text(item->object->span);
    const CType *type = item->object->type;
    const int errors = error_count();
    if (is_cuf && item->ranges.count > (kind == CLAUSE_DATA)) {
        error_at(at, "only a copy clause takes a range%s", kind == CLAUSE_DATA ? ", and one" : "");
        return false;
    }
    VEC_EACH (range, item->ranges) {
        range->subject = type;
        if ((type->kind != C_TYPE_POINTER && type->kind != C_TYPE_ARRAY) ||
            !(c_is_complete(type->target) || (!is_cuf && type->target->kind == C_TYPE_VOID))) {
            error_at(at, "'%s' has type '%s', which has no elements to count", name,
                     c_type_text(type));
            return false;
        }
        if (!range->count && (type->kind == C_TYPE_POINTER || !c_is_complete(type)))
            error_at(at, "the size of '%s' is not known, so its range needs a count", name);
        if (range->stride && !(pragma->directive.leaves & LEAF_UPDATE && range->count))
            error_at(at, "only 'target update' takes a stride, after a count");
        const CExpr *bounds[] = {range->first, range->count, range->stride};
        for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
            if (bounds[i] && !c_is_integer(bounds[i]->type) &&
                bounds[i]->type->kind != C_TYPE_INVALID)
                error_at(bounds[i]->span.first->at, "a range must be given by integers");
        type = type->target;
    }
    const bool needs_size = item->clause->takes != TAKES_VARIABLES &&
                            !(pragma->directive.roles & ACC_DECLARE) && !item->ranges.count;
    if (needs_size &&
        (!c_is_complete(type) || (is_cuf && kind == CLAUSE_DATA && type->kind == C_TYPE_POINTER)))
        error_at(at, "the size of '%s' is not known; give a range, as in %s[0:n]", name, name);
    else if (is_cuf && item->clause->actions & DATA_OUT && type->qualifiers & C_SPEC_CONST)
        error_at(at, "'%s' is const, so nothing can be copied out to it", name);
    return error_count() == errors;
}

static void check_reduction(const CPragma *pragma, const CItem *item)
{
    const ReductionKind operation = item->clause->operation;
    const CType *type = c_element_type(item);
    type = pragma->directive.roles & CUF_LOOP ? type : c_leaf_type(type);
    const bool is_logical = operation == REDUCE_AND || operation == REDUCE_OR;
    const bool suits = c_is_integer(type) ||
                       (type->kind == C_TYPE_REAL && (operation <= REDUCE_MIN || is_logical)) ||
                       (type->kind == C_TYPE_COMPLEX && operation <= REDUCE_PRODUCT);
    if (!suits || (type->qualifiers & C_SPEC_CONST))
        error_at(item->span.first->at, "'%s' cannot be the target of a '%s' reduction",
                 c_span_text(item->span), VEC_LAST(item->clause->modifiers));
}

static bool is_private(ClauseKind kind)
{
    return kind == CLAUSE_PRIVATE || kind == CLAUSE_FIRST_PRIVATE || kind == CLAUSE_LAST_PRIVATE ||
           kind == CLAUSE_LINEAR;
}

static void add_item(CSema *sema, CPragma *pragma, const Clause *clause, CExpr *written)
{
    CItem item = {.clause = clause, .span = written->span};
    take_apart(&item, written);
    const CExpr *object = c_analyse_unevaluated(sema, item.object);
    VEC_EACH (range, item.ranges) {
        if (range->first)
            c_analyse_expr(sema, range->first);
        if (range->count)
            c_analyse_expr(sema, range->count);
        if (range->stride)
            c_analyse_expr(sema, range->stride);
    }
    const Location at = item.span.first->at;
    const char *name = c_span_text(object->span);
    if (object->type->kind == C_TYPE_INVALID ||
        (object->type->kind == C_TYPE_FUNCTION && pragma->directive.roles & ACC_ROUTINE))
        return;
    if (!object->is_lvalue || !c_root_name(object) ||
        (object->field && object->field->is_bit_field)) {
        error_at(at, "'%s' is not a variable", name);
        return;
    }
    if (!check_ranges(pragma, &item))
        return;
    if (pragma->directive.roles & CUF_LOOP) {
        VEC_EACH (earlier, pragma->items)
            if ((earlier->clause->kind != CLAUSE_DATA || clause->kind != CLAUSE_DATA) &&
                c_same_expr(earlier->object, object))
                error_at(at, "'%s' is already in a clause", name);
    } else if (is_private(clause->kind) && !c_named_symbol(object)) {
        error_at(at, "'%s' is only part of a variable, so it cannot be private", name);
    } else if (is_private(clause->kind) && item.ranges.count > 1 &&
               item.ranges.items[1].subject->kind == C_TYPE_POINTER) {
        error_at(at, "the rows of '%s' lie apart, so it cannot be private", name);
    }
    if (clause->kind == CLAUSE_REDUCTION)
        check_reduction(pragma, &item);
    c_choose_mapper(sema, pragma, &item);
    VEC_PUSH(pragma->items, item);
}

void c_analyse_clauses(CSema *sema, CPragma *pragma)
{
    Directive *directive = &pragma->directive;
    const bool was_device_code = sema->in_device_code;
    sema->in_device_code = true; // the host compiler will not see them, so errors count
    normalise_clauses(directive);
    VEC_EACH (argument, directive->arguments)
        if (directive->roles & ACC_WAIT)
            argument->expr = c_analyse_value(sema, argument->expr);
    VEC_EACH (clause, directive->clauses) {
        const bool has_values = clause->kind != CLAUSE_UNKNOWN && clause->kind != CLAUSE_DEPEND &&
                                (clause->kind != CLAUSE_HINT || clause->takes == TAKES_COUNT);
        VEC_EACH (argument, clause->arguments) {
            if (!has_values || (clause->takes >= TAKES_DATA && !argument->keyword))
                continue;
            const CExpr *value = argument->expr = c_analyse_value(sema, argument->expr);
            if (clause->arguments.count == 1 && value->is_constant && c_is_integer(value->type))
                clause->constant = value->integer;
        }
        if (!check_clause(directive, clause) || // with unified memory, any pointer is the device's
            (clause->actions & DATA_DEVICE && sema->program->unit->requires_unified_memory))
            continue;
        VEC_EACH (argument, clause->arguments)
            if (clause->takes >= TAKES_DATA && !argument->keyword)
                add_item(sema, pragma, clause, argument->expr);
    }
    sema->in_device_code = was_device_code;
}
