// Rules of Fortran that gfortran enforces in host code, and that device code must not escape:
// what may be defined, and which attributes and shapes an object needs for its use.
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/fold/fold.h"

#include <inttypes.h>

// ---- Definitions ----

// The enclosing loop that a variable counts, or NULL.
static const Stmt *loop_counted_by(const Context *context, const Symbol *symbol)
{
    for (const Stmt *stmt = context->stmt ? context->stmt->parent : NULL; stmt;
         stmt = stmt->parent) {
        if (stmt->kind != STMT_DO && stmt->kind != STMT_CONCURRENT && stmt->kind != STMT_FORALL)
            continue;
        VEC_EACH (control, stmt->loop->controls)
            if (control->variable->info && control->variable->info->symbol == symbol)
                return stmt;
    }
    return NULL;
}

// nvfortran only warns, and goes on counting from the new value.
void check_counter(const Context *context, const Value *target)
{
    const Symbol *root = value_root(target);
    const Stmt *loop = loop_counted_by(context, root);
    if (loop && loop->kind == STMT_DO &&
        (context->code == CODE_DEVICE || context->code == CODE_HOST)) {
        loop->info->changes_counter = true;
        warning_at(target->at,
                   "'%s' counts an enclosing loop; assigning it does not change the number of "
                   "iterations",
                   root->name);
    } else if (loop) {
        error_at(target->at, "'%s' counts an enclosing loop, and cannot be assigned", root->name);
    }
}

static bool goes_through_pointer(const Value *designator)
{
    for (const Value *part = designator; part && value_is_designator(part); part = part->base)
        if (value_has(part, ATTR_POINTER) || value_has(part, ATTR_ALLOCATABLE))
            return true;
    return false;
}

void check_definable(const Context *context, const Value *target)
{
    if (context->code == CODE_HOST || target->kind == VALUE_UNKNOWN)
        return;
    const Symbol *root = value_root(target);
    if (!value_is_variable(target) || root->builtin ||
        (root->selector && !value_is_variable(root->selector))) {
        error_at(target->at, "%s is not a variable, and cannot be assigned", quote(target));
        return;
    }
    if (root->intent == INTENT_IN && !goes_through_pointer(target))
        warning_at(target->at, "'%s' has intent(in), and should not be assigned", root->name);
    if (target->space == SPACE_CONSTANT || symbol_has(root, ATTR_TEXTURE))
        error_at(target->at, "device code can only read '%s', which is %s data", root->name,
                 target->space == SPACE_CONSTANT ? "constant" : "texture");
    else
        check_counter(context, target);
}

// ---- Attributes ----

static bool is_known(const Value *value)
{
    return value && value->type.class != TYPE_UNKNOWN && value->kind != VALUE_PROCEDURE;
}

static bool is_pointer(const Value *value)
{
    const Symbol *result = value->kind == VALUE_CALL ? value->symbol->result : NULL;
    return value_has(value, ATTR_POINTER) || (result && symbol_has(result, ATTR_POINTER)) ||
           value->intrinsic == INTRINSIC_NULL;
}

void check_pointer_assignment(const Value *pointer, const Value *target, bool remaps)
{
    if (!is_known(pointer) || !is_known(target))
        return;
    if (!value_has(pointer, ATTR_POINTER))
        error_at(pointer->at, "%s is not a pointer", quote(pointer));
    else if (!type_equal(pointer->type, target->type) && !pointer->type.polymorphic)
        error_at(target->at, "%s must point at %s, but %s is %s", quote(pointer),
                 type_spelling(pointer->type), quote(target), type_spelling(target->type));
    else if (!remaps && pointer->rank != target->rank)
        error_at(target->at, "%s has rank %d, but %s has rank %d", quote(pointer), pointer->rank,
                 quote(target), target->rank);
    // Shared data cannot be declared a target, so it passes for one.
    else if (!value_is_target(target) && !is_pointer(target) && target->space != SPACE_SHARED)
        error_at(target->at, "%s is neither a target nor a pointer", quote(target));
}

void check_allocation_object(const Stmt *stmt, const Value *object)
{
    bool may_be_allocatable = stmt->kind != STMT_NULLIFY;
    if (is_known(object) && !value_has(object, ATTR_POINTER) &&
        !(may_be_allocatable && value_has(object, ATTR_ALLOCATABLE)))
        error_at(object->at, "%s is %s a pointer", quote(object),
                 may_be_allocatable ? "neither allocatable nor" : "not");
}

// ---- Actual arguments ----

// What is wrong with the actual, as the end of a sentence; or NULL.
static const char *unmet_by_actual(const Symbol *dummy, const Value *actual, int elemental_rank)
{
    if (dummy->intent >= INTENT_OUT && elemental_rank > 0 && actual->rank == 0)
        return text_format("is changed element by element, but %s is a scalar", quote(actual));
    if (symbol_has(dummy, ATTR_ALLOCATABLE) && !value_has(actual, ATTR_ALLOCATABLE))
        return text_format("is allocatable, but %s is not", quote(actual));
    if (symbol_has(dummy, ATTR_POINTER) && dummy->intent != INTENT_IN && !is_pointer(actual))
        return text_format("is a pointer, but %s is not", quote(actual));
    if (dummy->shape == SHAPE_ASSUMED && has_assumed_size(actual))
        return text_format("has assumed shape, but the size of %s is not known", quote(actual));
    return NULL;
}

static void warn_of_actual(const char *name, const Symbol *dummy, const Value *actual)
{
    const Symbol *root = value_root(actual);
    int64_t wanted = dummy->shape == SHAPE_EXPLICIT ? symbol_size(dummy) : NOT_CONSTANT;
    if (dummy->intent >= INTENT_OUT && (!value_is_variable(actual) || root->builtin))
        warning_at(actual->at, "argument '%s' of '%s' may be changed, but %s is not a variable",
                   dummy->name, name, quote(actual));
    else if (dummy->intent >= INTENT_OUT && root && root->intent == INTENT_IN &&
             !goes_through_pointer(actual))
        warning_at(actual->at, "argument '%s' of '%s' may be changed, but '%s' has intent(in)",
                   dummy->name, name, root->name);
    else if (dummy->rank > 0 && !starts_a_sequence(actual) && !(dummy->ignored & IGNORE_RANK))
        warning_at(actual->at, "argument '%s' of '%s' is an array, but %s is a scalar", dummy->name,
                   name, quote(actual));
    else if (actual->rank > 0 && value_size(actual) >= 0 && value_size(actual) < wanted &&
             type_equal(dummy->type, actual->type) && dummy->type.class != TYPE_CHARACTER)
        warning_at(actual->at,
                   "argument '%s' of '%s' has %" PRId64 " elements, but %s has only %" PRId64,
                   dummy->name, name, wanted, quote(actual), value_size(actual));
}

void check_actual_arguments(const char *name, const Value *call)
{
    int elemental_rank = symbol_is_elemental(call->symbol) ? call->rank : 0;
    for (int i = 0; i < call->operands.count; i++) {
        const Symbol *dummy = call->symbol->dummies.items[i];
        const Value *actual = call->operands.items[i];
        if (!dummy || dummy->kind != SYMBOL_VARIABLE || symbol_has(dummy, ATTR_VALUE) ||
            !is_known(actual))
            continue;
        const char *fault = unmet_by_actual(dummy, actual, elemental_rank);
        if (fault)
            error_at(actual->at, "argument '%s' of '%s' %s", dummy->name, name, fault);
        else
            warn_of_actual(name, dummy, actual);
    }
}

// A shift or a boundary is a scalar, or has one element for each run of the array.
static bool suits_runs(const Value *array, const Value *argument)
{
    return !argument || argument->rank <= 0 || argument->rank == array->rank - 1;
}

static const char *unmet_by_intrinsic(const Value *call, const Value *first)
{
    switch (call->intrinsic) {
    case INTRINSIC_PRESENT:
        return value_has(first, ATTR_OPTIONAL) ? NULL : "an optional dummy argument";
    case INTRINSIC_ALLOCATED:
        return value_has(first, ATTR_ALLOCATABLE) ? NULL : "something allocatable";
    case INTRINSIC_ASSOCIATED:
        return is_pointer(first) ? NULL : "a pointer";
    case INTRINSIC_CMPLX:
        return first->type.class == TYPE_COMPLEX && call->operands.items[1]
                   ? "no 'y' beside a complex 'x'"
                   : NULL;
    case INTRINSIC_MVBITS:
        return value_is_variable(value_argument(call, "to")) ? NULL : "a variable for 'to'";
    case INTRINSIC_RANDOM_NUMBER:
        return value_is_variable(first) ? NULL : "a variable";
    case INTRINSIC_CSHIFT:
    case INTRINSIC_EOSHIFT:
        return suits_runs(first, call->operands.items[1]) &&
                       suits_runs(first, value_argument(call, "boundary"))
                   ? NULL
                   : "a shift and a boundary that are scalars, or of one rank less than the array";
    case INTRINSIC_UNPACK:
        return first->rank == 1 && !shape_mismatch(call->operands.items[1], call->operands.items[2])
                   ? NULL
                   : "a vector, and a field that conforms with the mask";
    case INTRINSIC_PACK:
        return call->operands.items[2] && call->operands.items[2]->rank != 1 ? "a vector of rank 1"
                                                                             : NULL;
    default:
        return NULL;
    }
}

void check_intrinsic_arguments(const Value *call)
{
    const Value *first = call->operands.count ? call->operands.items[0] : NULL;
    const char *need = is_known(first) ? unmet_by_intrinsic(call, first) : NULL;
    if (need)
        error_at(call->at, "'%s' needs %s", intrinsic_row(call->intrinsic)->name, need);
}

// ---- Shapes ----

bool has_assumed_size(const Value *value)
{
    return value_is_whole_array(value) && value->symbol->shape == SHAPE_ASSUMED_SIZE;
}

void check_section(const Value *section)
{
    for (int d = 0; d < section->subscripts.count; d++) {
        const Subscript *subscript = &section->subscripts.items[d];
        int64_t stride;
        if (value_integer(subscript->stride, &stride) && stride == 0)
            error_at(subscript->stride->at, "the stride of a section cannot be zero");
    }
    const Subscript *last = &VEC_LAST(section->subscripts);
    if (has_assumed_size(section->base) && last->kind == SUBSCRIPT_TRIPLET && !last->upper)
        error_at(section->at, "%s has assumed size, so its last subscript needs an upper bound",
                 quote(section->base));
}

void check_masked_assignment(const Stmt *stmt, const Value *target)
{
    const Stmt *where =
        stmt->parent && stmt->parent->kind == STMT_ELSEWHERE ? stmt->parent->parent : stmt->parent;
    const Value *mask = where && where->kind == STMT_WHERE ? where->condition->info : NULL;
    if (mask && mask->rank > 0 && (target->rank == 0 || shape_mismatch(mask, target)))
        error_at(target->at, "%s does not have the shape of the mask %s", quote(target),
                 quote(mask));
}

// ---- select case ----

typedef struct {
    int64_t first, last;
    const Expr *expr;
} CaseRange;

static int compare_cases(const void *left, const void *right)
{
    int64_t a = ((const CaseRange *)left)->first, b = ((const CaseRange *)right)->first;
    return (a > b) - (a < b);
}

void check_cases_differ(const Stmt *select)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(CaseRange));
    VEC_EACH (branch, select->branches)
        VEC_EACH (expr, (*branch)->guard.values) {
            const Expr *first = (*expr)->kind == EXPR_RANGE ? (*expr)->range.lower : *expr;
            const Expr *last = (*expr)->kind == EXPR_RANGE ? (*expr)->range.upper : *expr;
            CaseRange range = {INT64_MIN, INT64_MAX, *expr};
            if ((!first || value_integer(first->info, &range.first)) &&
                (!last || value_integer(last->info, &range.last)) && range.first <= range.last)
                g_array_append_val(ranges, range);
        }
    g_array_sort(ranges, compare_cases);
    for (guint i = 1; i < ranges->len; i++) {
        const CaseRange *range = &g_array_index(ranges, CaseRange, i);
        if (range->first <= range[-1].last)
            error_at(expr_location(range->expr), "this case overlaps the case '%s'",
                     expr_text(range[-1].expr));
    }
}
