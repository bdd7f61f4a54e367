// Recognises the statements that accumulate into a variable, and takes them apart.
#include "base/arena.h"
#include "lower/fortran/acc/dependence.h"

static ReductionKind operation_of(const Value *value)
{
    static const ReductionKind OPERATORS[OP_DEFINED + 1] = {
        [OP_ADD] = REDUCE_SUM,   [OP_SUBTRACT] = REDUCE_SUM, [OP_MULTIPLY] = REDUCE_PRODUCT,
        [OP_AND] = REDUCE_AND,   [OP_OR] = REDUCE_OR,        [OP_EQV] = REDUCE_EQV,
        [OP_NEQV] = REDUCE_NEQV,
    };
    static const ReductionKind INTRINSICS[INTRINSIC_COUNT_OF] = {
        [INTRINSIC_MAX] = REDUCE_MAX,      [INTRINSIC_MIN] = REDUCE_MIN,
        [INTRINSIC_IAND] = REDUCE_BIT_AND, [INTRINSIC_IOR] = REDUCE_BIT_OR,
        [INTRINSIC_IEOR] = REDUCE_BIT_XOR,
    };
    if (value->kind == VALUE_INTRINSIC)
        return INTRINSICS[value->intrinsic];
    return value->kind == VALUE_BINARY ? OPERATORS[value->op] : REDUCE_NONE;
}

// Whether the scalar is reached through operations of one kind only, and is not subtracted.
static bool is_accumulated(const Value *value, const Value *scalar, ReductionKind operation)
{
    if (!value || same_value(value, scalar))
        return value;
    if (value->kind != VALUE_PARENTHESES && operation_of(value) != operation)
        return false;
    bool subtracts = value->kind == VALUE_BINARY && value->op == OP_SUBTRACT;
    for (int i = 0; i < (subtracts ? 1 : value->operands.count); i++)
        if (is_accumulated(value->operands.items[i], scalar, operation))
            return true;
    return false;
}

// `if (x < m) m = x`, and its mirror images.
static ReductionKind compared_update(const Stmt *assignment, const Value *scalar)
{
    const Stmt *choice = assignment->parent;
    if (!choice || choice->kind != STMT_IF || choice->body.count != 1 || choice->branches.count)
        return REDUCE_NONE;
    const Value *test = choice->condition->info, *candidate = assignment->assignment.value->info;
    if (test->kind != VALUE_BINARY || test->op < OP_LT || test->op > OP_GE)
        return REDUCE_NONE;
    const bool less = test->op == OP_LT || test->op == OP_LE;
    for (int side = 0; side < 2; side++)
        if (same_value(test->operands.items[side], candidate) &&
            same_value(test->operands.items[1 - side], scalar))
            return less == (side == 0) ? REDUCE_MIN : REDUCE_MAX;
    return REDUCE_NONE;
}

static ReductionKind update_by(const Stmt *stmt, const Value *scalar)
{
    if (stmt->kind != STMT_ASSIGNMENT || !same_value(stmt->assignment.target->info, scalar))
        return REDUCE_NONE;
    const Value *value = stmt->assignment.value->info;
    while (value->kind == VALUE_PARENTHESES)
        value = value->operands.items[0];
    if (value->type.class != scalar->type.class && scalar->type.class == TYPE_INTEGER)
        return REDUCE_NONE;
    ReductionKind operation = operation_of(value);
    return operation && is_accumulated(value, scalar, operation) ? operation
                                                                 : compared_update(stmt, scalar);
}

// Each update reads the scalar once, so any further read is a use of a partial result.
ReductionKind find_reduction(const Accesses *accesses, const Value *scalar)
{
    ReductionKind found = REDUCE_NONE;
    int other_reads = 0;
    VEC_EACH (access, accesses->all) {
        if (!scalars_overlap(access->variable, scalar))
            continue;
        other_reads += access->is_read - access->is_written;
        if (!access->is_written)
            continue;
        ReductionKind operation = update_by(access->stmt, scalar);
        if (!operation || (found && operation != found))
            return REDUCE_NONE;
        found = operation;
    }
    return other_reads ? REDUCE_NONE : found;
}

static bool has_atomics(Type type, ReductionKind operation)
{
    if (type.class == TYPE_COMPLEX)
        return operation == REDUCE_SUM;
    return type.class != TYPE_DERIVED && type.class != TYPE_CHARACTER && type.kind >= 4;
}

bool find_accumulations(AccumulationList *found, const Accesses *accesses,
                        const ReductionRequest *claim)
{
    const Value *target = claim->variable;
    if (target->kind == VALUE_ELEMENT && target->rank)
        target = target->base;
    const int earlier = found->count;
    int other_reads = 0;
    bool is_regular = has_atomics(target->type, claim->operation);
    VEC_EACH (access, accesses->all) {
        if (!is_part_of(access->variable, target))
            continue;
        other_reads += access->is_read - access->is_written;
        if (!access->is_written)
            continue;
        is_regular &= update_by(access->stmt, access->variable) == claim->operation;
        VEC_PUSH(*found, (Accumulation){access->stmt, claim->operation});
    }
    if (is_regular && !other_reads)
        return true;
    found->count = earlier;
    return false;
}

ReductionKind accumulation_by(AccumulationList list, const Stmt *stmt)
{
    VEC_EACH (accumulation, list)
        if (accumulation->stmt == stmt)
            return accumulation->operation;
    return REDUCE_NONE;
}

// The expression without the target, which is_accumulated() in it; NULL if nothing is left.
static Value *without_target(Value *value, const Value *target, ReductionKind operation)
{
    if (same_value(value, target))
        return NULL;
    Value *rest = NEW(Value);
    *rest = *value;
    rest->operands = (ValueList){0};
    VEC_EACH (each, value->operands) {
        Value *operand = is_accumulated(*each, target, operation)
                             ? without_target(*each, target, operation)
                             : *each;
        if (operand)
            VEC_PUSH(rest->operands, operand);
    }
    if (rest->operands.count != 1)
        return rest->operands.count ? rest : NULL;
    if (value->kind != VALUE_BINARY || value->op != OP_SUBTRACT)
        return rest->operands.items[0];
    rest->kind = VALUE_UNARY;
    rest->op = OP_NEGATE;
    rest->type = rest->operands.items[0]->type;
    return rest;
}

Value *contribution_of(const Stmt *assignment)
{
    const Value *target = assignment->assignment.target->info;
    Value *value = assignment->assignment.value->info;
    const ReductionKind operation = update_by(assignment, target);
    return is_accumulated(value, target, operation) ? without_target(value, target, operation)
                                                    : value;
}
