// Chooses where a local allocatable lives: in scratch if its uses allow that, else on the heap.
#include "lower/fortran/data/allocation.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

// What a scope's statements do with one allocatable.
typedef struct {
    Lowering *lowering;
    const Symbol *symbol;
    const Effects *effects; // of the scope
    const Expr *object;     // of an allocate statement
    int allocations;
    bool is_mentioned;  // by the statement in hand
    bool is_named;      // by any statement since this was cleared
    bool is_questioned; // by allocated(), or by the `stat=` of a second allocation
    bool is_freed;      // by the last statement that allocated or freed it
    bool is_assigned;   // an assignment may be what allocates it
    bool is_moved;      // something other than an allocate statement may give it new bounds
    bool is_scattered;  // it is used outside the list of statements that allocates it
} Uses;

static bool is_symbol(const Value *value, const Symbol *symbol)
{
    return value && value->kind == VALUE_SYMBOL && value->symbol == symbol;
}

static bool may_reallocate(Uses *uses, const Value *call, int position)
{
    const Symbol *callee = call->symbol->definition ? call->symbol->definition : call->symbol;
    const Symbol *dummy = position < callee->dummies.count ? callee->dummies.items[position] : NULL;
    if (!dummy || !symbol_has(dummy, ATTR_ALLOCATABLE) || dummy->intent == INTENT_IN)
        return false;
    return is_freed_on_entry(dummy) || may_define(uses->lowering, callee, dummy);
}

static void note_value(Value *value, void *context)
{
    Uses *uses = context;
    uses->is_mentioned |= is_symbol(value, uses->symbol);
    for (int k = 0; k < value->operands.count; k++) {
        if (!is_symbol(value->operands.items[k], uses->symbol))
            continue;
        uses->is_questioned |= value->intrinsic == INTRINSIC_ALLOCATED;
        uses->is_moved |= value->intrinsic == INTRINSIC_MOVE_ALLOC ||
                          (value->kind == VALUE_CALL && may_reallocate(uses, value, k));
    }
}

static void note_tree(Value *value, void *context)
{
    value_walk(value, note_value, context);
}

// The bounds of one axis; a lower bound of NULL is 1.
typedef struct {
    const Value *lower, *upper;
} Limits;

static Limits requested_limits(const Expr *object, int axis)
{
    const Expr *given = object->apply.arguments.items[axis].value;
    return given->kind == EXPR_RANGE ? (Limits){given->range.lower->info, given->range.upper->info}
                                     : (Limits){NULL, given->info};
}

static bool is_one(const Value *bound)
{
    int64_t known = 0;
    return !bound || (value_integer(bound, &known) && known == 1);
}

static bool same_limits(Limits left, Limits right)
{
    return (same_value(left.lower, right.lower) || (is_one(left.lower) && is_one(right.lower))) &&
           left.upper && same_value(left.upper, right.upper);
}

// Whether an axis of the array certainly has as many elements as `wanted`, whose bounds stay fixed.
static bool has_extent(const Uses *uses, const Value *array, int axis, Limits wanted)
{
    int64_t lower = 1, upper = 0, dim = 1;
    if ((!wanted.lower || value_integer(wanted.lower, &lower)) &&
        value_integer(wanted.upper, &upper) && array->extents &&
        array->extents[axis] != NOT_CONSTANT)
        return array->extents[axis] == upper - lower + 1;
    if (is_one(wanted.lower) && wanted.upper && wanted.upper->intrinsic == INTRINSIC_SIZE &&
        same_value(wanted.upper->operands.items[0], array))
        return (array->rank == 1 || value_integer(value_argument(wanted.upper, "dim"), &dim)) &&
               dim == axis + 1 && (array->rank == 1 || value_argument(wanted.upper, "dim"));
    if (is_symbol(array, uses->symbol))
        return true;
    if (array->kind == VALUE_SYMBOL) {
        const Symbol *symbol = array->symbol;
        const Expr *object = allocation_plan(uses->lowering, symbol).foreseen;
        return object ? same_limits(requested_limits(object, axis), wanted)
                      : symbol->bounds && same_limits((Limits){symbol->bounds[axis].lower,
                                                               symbol->bounds[axis].upper},
                                                      wanted);
    }
    for (int k = 0, seen = 0; array->kind == VALUE_ELEMENT && k < array->subscripts.count; k++) {
        const Subscript *range = &array->subscripts.items[k];
        if (range->kind == SUBSCRIPT_SCALAR || seen++ != axis)
            continue;
        if (range->kind == SUBSCRIPT_VECTOR || !is_one(range->stride))
            return false;
        return range->lower ? same_limits((Limits){range->lower, range->upper}, wanted)
                            : !range->upper && array->base->kind == VALUE_SYMBOL &&
                                  !is_symbol(array->base, uses->symbol) &&
                                  has_extent(uses, array->base, k, wanted);
    }
    const Value *loop =
        array->kind == VALUE_ARRAY && array->operands.count == 1 ? array->operands.items[0] : NULL;
    if (loop && loop->kind == VALUE_IMPLIED_DO) {
        const Subscript *range = &loop->subscripts.items[0];
        const Value *item = loop->operands.items[0];
        return loop->operands.count == 1 && item->rank == 0 && item->kind != VALUE_IMPLIED_DO &&
               is_one(range->stride) && same_limits((Limits){range->lower, range->upper}, wanted);
    }
    bool is_elemental = array->kind == VALUE_INTRINSIC
                            ? intrinsic_row(array->intrinsic)->class == CLASS_ELEMENTAL
                        : array->kind == VALUE_CALL
                            ? symbol_is_elemental(array->symbol)
                            : array->kind >= VALUE_PARENTHESES && array->kind <= VALUE_BINARY;
    VEC_EACH (operand, array->operands)
        if (is_elemental && *operand && (*operand)->rank > 0 &&
            has_extent(uses, *operand, axis, wanted))
            return true;
    return false;
}

// Whether assigning the value certainly leaves the allocated variable's shape as it is.
static bool conforms(const Uses *uses, const Value *value)
{
    const Expr *object = uses->allocations == 1 ? uses->object : NULL;
    for (int axis = 0; axis < value->rank; axis++) {
        Limits wanted = object && object->kind == EXPR_APPLY && axis < object->apply.arguments.count
                            ? requested_limits(object, axis)
                            : (Limits){0};
        if (effects_change(uses->effects, wanted.lower) ||
            effects_change(uses->effects, wanted.upper))
            wanted = (Limits){0};
        if (!has_extent(uses, value, axis, wanted))
            return false;
    }
    return true;
}

// C++ lets no jump pass the declaration of scratch, which would be missing afterwards anyway.
static bool is_jumped_over(Lowering *lowering, StmtList list, int index, const Stmt *end)
{
    const Effects *before = effects_of(lowering, (StmtList){list.items, index, index});
    for (int k = index + 1; k <= list.count; k++) {
        const Stmt *later = k < list.count ? list.items[k] : end;
        if (later && g_hash_table_contains(before->targets, GINT_TO_POINTER(later->label)))
            return true;
    }
    return false;
}

// Returns whether the statement allocates the variable. `holder` identifies, by its items, the
// list in which it is allocated already; it is NULL if there is none.
static bool note_statement(Uses *uses, const Stmt *stmt, StmtList list, Stmt **holder)
{
    const Symbol *symbol = uses->symbol;
    uses->is_mentioned = false;
    each_own_value(stmt, note_tree, uses);
    uses->is_named |= uses->is_mentioned;
    for (int k = 0; stmt->kind == STMT_ALLOCATE && k < stmt->allocation.objects.count; k++) {
        if (!is_symbol(stmt->allocation.objects.items[k]->info, symbol))
            continue;
        uses->object = stmt->allocation.objects.items[k];
        uses->is_questioned |=
            uses->allocations > 0 && !uses->is_freed && allocation_option(stmt, "stat");
        uses->is_freed = false;
        uses->allocations++;
        uses->is_scattered |= holder && holder != list.items;
        return true;
    }
    if (stmt->kind == STMT_ASSIGNMENT && is_symbol(stmt->assignment.target->info, symbol)) {
        const Value *value = stmt->assignment.value->info;
        if (!holder && value->rank == symbol->rank && !value_mentions(value, symbol)) {
            uses->is_moved |= uses->is_freed;
            uses->is_assigned = true;
            return true;
        }
        uses->is_moved |= value->rank == symbol->rank && (uses->is_freed || !conforms(uses, value));
    }
    uses->is_freed |= uses->is_mentioned && stmt->kind == STMT_DEALLOCATE;
    uses->is_scattered |= uses->is_mentioned && !holder && stmt->kind != STMT_DEALLOCATE;
    return false;
}

static void note_list(Uses *uses, StmtList list, Stmt **holder)
{
    VEC_EACH (stmt, list) {
        if (note_statement(uses, *stmt, list, holder)) {
            const Stmt *end =
                (*stmt)->parent ? (*stmt)->parent->end : uses->symbol->scope->unit->end;
            uses->is_scattered |=
                is_jumped_over(uses->lowering, list, (int)(stmt - list.items), end);
            holder = list.items;
        }
        note_list(uses, (*stmt)->body, holder);
        note_list(uses, (*stmt)->branches, holder);
    }
}

typedef struct {
    const Effects *effects;
    const Scope *scope;
    bool holds;
} BoundsCheck; // whether the bounds are known on entry to the scope

static void check_name(Value *value, void *context)
{
    BoundsCheck *check = context;
    const Symbol *symbol = value->symbol;
    if (value->kind == VALUE_SYMBOL && symbol->kind == SYMBOL_VARIABLE)
        check->holds &= !symbol_has(symbol, ATTR_OPTIONAL) && !symbol_has(symbol, ATTR_POINTER) &&
                        (symbol->is_dummy || !scope_contains(check->scope, symbol->scope));
}

static void check_bound(Expr *bound, void *context)
{
    BoundsCheck *check = context;
    if (!bound->info) {
        expr_each_child(bound, check_bound, context);
        return;
    }
    value_walk(bound->info, check_name, context);
    check->holds &=
        !effects_change(check->effects, bound->info) && !value_has_side_effect(bound->info);
}

static AllocationPlan make_plan(Lowering *lowering, const Symbol *symbol)
{
    const Scope *scope = symbol->scope;
    StmtList body = scope->construct ? scope->construct->body : scope->unit->body;
    Uses uses = {.lowering = lowering, .symbol = symbol, .effects = effects_of(lowering, body)};
    note_list(&uses, body, NULL);
    const Expr *own = uses.object;
    uses.is_named = false;
    VEC_EACH (contained, scope->unit->contained)
        note_list(&uses, (*contained)->body, NULL);
    uses.is_moved |= uses.is_assigned && uses.allocations > 0;
    // Callers in other files cannot see how a result is allocated.
    bool is_hidden = symbol->is_result && procedure_link_name(scope->procedure);
    if (!is_hidden && !uses.is_moved && uses.allocations == 1 && own && own->kind == EXPR_APPLY) {
        BoundsCheck check = {uses.effects, scope, true};
        VEC_EACH (bound, own->apply.arguments)
            check_bound(bound->value, &check);
        if (check.holds)
            return (AllocationPlan){.foreseen = own};
    }
    return (AllocationPlan){.is_on_heap = symbol->is_result || uses.is_moved ||
                                          uses.is_questioned || uses.is_scattered || uses.is_named};
}

// While a plan is being made, other variables see an empty one.
AllocationPlan allocation_plan(Lowering *lowering, const Symbol *symbol)
{
    if (!symbol_has(symbol, ATTR_ALLOCATABLE) || symbol->is_dummy ||
        symbol->kind != SYMBOL_VARIABLE || (symbol->space != SPACE_THREAD && !symbol->is_result))
        return (AllocationPlan){0};
    AllocationPlan *plan = g_hash_table_lookup(lowering->plans, symbol);
    if (!plan) {
        plan = NEW(AllocationPlan);
        g_hash_table_insert(lowering->plans, (void *)symbol, plan);
        *plan = make_plan(lowering, symbol);
    }
    return *plan;
}
