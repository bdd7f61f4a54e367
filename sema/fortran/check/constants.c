// Finds the operations of device code that their constant operands make undefined.
//
// What gfortran refuses is an error, except in a construct that tests a constant, since
// nvfortran's users write `if (halo > 0) m = n/halo` for any value of a parameter. What has an IEEE
// result, or may never run, is a warning.
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/fold/fold.h"

#include <inttypes.h>

// ---- Reporting ----

static bool is_constant_test(const Value *value)
{
    return value->constant && value->type.class == TYPE_LOGICAL;
}

static bool has_constant_test(const Stmt *stmt)
{
    bool found = stmt->condition && stmt->condition->info &&
                 value_any(stmt->condition->info, is_constant_test);
    VEC_EACH (branch, stmt->branches)
        found |= has_constant_test(*branch);
    return found;
}

static void report(const Context *context, Location at, const char *fault)
{
    bool may_be_ruled_out = false;
    for (const Stmt *stmt = context->stmt; stmt; stmt = stmt->parent)
        may_be_ruled_out |= stmt->kind == STMT_IF
                                ? has_constant_test(stmt)
                                : stmt->kind == STMT_SELECT_CASE &&
                                      stmt->associations.items[0].value->info->constant;
    (may_be_ruled_out ? warning_at : error_at)(at, "%s", fault);
}

// ---- Arithmetic ----

static bool has_zero(const Value *value)
{
    for (int64_t i = 0; value->constant && i < value->constant->count; i++) {
        Scalar element = value->constant->elements[i];
        if (element.integer == 0 && element.real == 0 && element.imaginary == 0)
            return true;
    }
    return false;
}

static void check_operation(const Context *context, const Value *operation)
{
    const Value *left = operation->operands.items[0], *right = operation->operands.items[1];
    int64_t exponent = 0;
    bool divides = operation->op == OP_DIVIDE && has_zero(right);
    bool inverts = operation->op == OP_POWER && has_zero(left) && value_integer(right, &exponent) &&
                   exponent < 0;
    if (!divides && !inverts)
        return;
    if (operation->type.class == TYPE_INTEGER && left->constant)
        report(context, right->at, "division by zero");
    else
        warning_at(right->at, "division by zero");
}

// ---- Intrinsics ----

static void check_between(const Context *context, const Value *call, const char *keyword,
                          int64_t least, int64_t most)
{
    const Value *argument = value_argument(call, keyword);
    int64_t given = 0;
    if (value_integer(argument, &given) && (given < least || given > most))
        report(context, argument->at,
               text_format("argument '%s' of '%s' is %" PRId64 ", but must lie between %" PRId64
                           " and %" PRId64,
                           keyword, intrinsic_row(call->intrinsic)->name, given, least, most));
}

// The argument's value where that is a constant from 0 to `bits`.
static int64_t bit_count(const Value *call, const char *keyword, int64_t bits, int64_t otherwise)
{
    int64_t count = 0;
    bool is_valid = value_integer(value_argument(call, keyword), &count) && count >= 0;
    return is_valid && count <= bits ? count : otherwise;
}

static void check_intrinsic(const Context *context, const Value *call)
{
    Value *const *operands = call->operands.items;
    if ((call->intrinsic == INTRINSIC_MOD || call->intrinsic == INTRINSIC_MODULO) &&
        has_zero(operands[1]))
        report(context, operands[1]->at, "division by zero");
    if (!call->operands.count || !operands[0] || operands[0]->type.class != TYPE_INTEGER)
        return;
    int64_t bits = INT64_C(8) * operands[0]->type.kind;
    switch (call->intrinsic) {
    case INTRINSIC_ISHFT:
    case INTRINSIC_ISHFTC:
        check_between(context, call, "size", 1, bits);
        bits = bit_count(call, "size", bits, bits);
        check_between(context, call, "shift", -bits, bits);
        break;
    case INTRINSIC_SHIFTA:
    case INTRINSIC_SHIFTL:
    case INTRINSIC_SHIFTR:
    case INTRINSIC_DSHIFTL:
    case INTRINSIC_DSHIFTR:
        check_between(context, call, "shift", 0, bits);
        break;
    case INTRINSIC_BTEST:
    case INTRINSIC_IBCLR:
    case INTRINSIC_IBSET:
        check_between(context, call, "pos", 0, bits - 1);
        break;
    case INTRINSIC_IBITS:
    case INTRINSIC_MVBITS:
        check_between(context, call, "len", 0, bits);
        bits -= bit_count(call, "len", bits, 0);
        check_between(context, call, "pos", 0, bits);
        check_between(context, call, "frompos", 0, bits);
        check_between(context, call, "topos", 0, bits);
        break;
    case INTRINSIC_MASKL:
    case INTRINSIC_MASKR:
        check_between(context, call, "i", 0, INT64_C(8) * call->type.kind);
        break;
    default:
        break;
    }
}

// ---- Subscripts ----

// Old programs declare dummies and Cray pointees with too few elements on purpose.
static void check_in_bounds(const Value *array, int dimension, int64_t subscript, Location at)
{
    int64_t lower, extent = array->extents[dimension];
    if (extent > 0 && !array->symbol->is_dummy && !array->symbol->cray_pointer &&
        value_lower_bound(array, dimension, &lower) &&
        (subscript < lower || subscript > lower + (extent - 1)))
        warning_at(at, "subscript %" PRId64 " is outside the bounds %" PRId64 ":%" PRId64 " of %s",
                   subscript, lower, lower + (extent - 1), quote(array));
}

// The ends of a triplet count only if it selects something.
static void check_subscript(const Value *array, int dimension, const Subscript *subscript)
{
    int64_t first = 0, step = 1;
    if (value_integer(subscript->index, &first))
        check_in_bounds(array, dimension, first, subscript->index->at);
    int64_t trips = triplet_trips(subscript, &first, &step);
    if (trips > 0)
        check_in_bounds(array, dimension, first, subscript->lower->at);
    if (trips > 1)
        check_in_bounds(array, dimension, first + (trips - 1) * step, subscript->upper->at);
}

static void check_substring(const Context *context, const Value *substring)
{
    const Subscript *range = &substring->subscripts.items[0];
    int64_t length = substring->base->type.length, first = 1, last = length;
    if ((range->lower && !value_integer(range->lower, &first)) ||
        (range->upper && !value_integer(range->upper, &last)) || first > last)
        return;
    if (first < 1 || (length != NOT_CONSTANT && last > length))
        report(context, substring->at,
               text_format("the substring %" PRId64 ":%" PRId64 " lies outside %s", first, last,
                           quote(substring->base)));
}

void check_constant_operands(const Context *context, const Value *value)
{
    if (context->scope->is_imported)
        return;
    if (value->kind == VALUE_BINARY)
        check_operation(context, value);
    else if (value->kind == VALUE_INTRINSIC)
        check_intrinsic(context, value);
    else if (value->kind == VALUE_SUBSTRING)
        check_substring(context, value);
    for (int d = 0; value->kind == VALUE_ELEMENT && d < value->subscripts.count; d++)
        check_subscript(value->base, d, &value->subscripts.items[d]);
}
