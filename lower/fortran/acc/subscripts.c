// Compares two references to arrays. They are apart in different iterations if, in some dimension,
// both subscripts are the same multiple of the loop's index plus terms that do not vary; or if one
// is fixed and the other never reaches it.
#include "lower/fortran/acc/dependence.h"

enum { LARGEST_FACTOR = 1 << 24, DEEPEST_SUBSTITUTION = 4 };

typedef struct {
    const Value *value;
    int64_t factor;
} Term;

// index_factor * index + constant + terms
typedef struct {
    const Verdict *verdict;
    int64_t index_factor, constant;
    VEC(Term) terms;
} Affine;

static bool add_scaled(Affine *sum, Value *value, int64_t factor, int depth);

static bool small_integer(const Value *value, int64_t *integer)
{
    return value_integer(value, integer) && -LARGEST_FACTOR < *integer && *integer < LARGEST_FACTOR;
}

static void add_term(Affine *sum, const Value *value, int64_t factor)
{
    VEC_EACH (term, sum->terms)
        if (same_value(term->value, value)) {
            term->factor += factor;
            return;
        }
    VEC_PUSH(sum->terms, (Term){value, factor});
}

// The expression of a private integer that has one assignment, which every iteration runs.
static Value *sole_definition(const Affine *sum, const Value *scalar)
{
    const Stmt *definition = NULL;
    const Accesses *near = accesses_near(&sum->verdict->accesses, scalar);
    VEC_EACH (access, near->all) {
        if (!access->is_written || !scalars_overlap(access->variable, scalar))
            continue;
        if (definition || access->stmt->kind != STMT_ASSIGNMENT ||
            access->stmt->assignment.target->info != access->variable)
            return NULL;
        definition = access->stmt;
    }
    bool is_sure = definition && list_has_value(sum->verdict->privates, scalar) &&
                   !is_read_first(sum->verdict->loop->body, scalar);
    return is_sure ? definition->assignment.value->info : NULL;
}

static bool add_operation(Affine *sum, Value *value, int64_t factor, int depth)
{
    Value *left = value->operands.items[0], *right = VEC_LAST(value->operands);
    int64_t constant;
    if (value->kind == VALUE_PARENTHESES || value->op == OP_PLUS || value->op == OP_NEGATE)
        return add_scaled(sum, left,
                          value->kind == VALUE_UNARY && value->op == OP_NEGATE ? -factor : factor,
                          depth);
    if (value->op == OP_ADD || value->op == OP_SUBTRACT)
        return add_scaled(sum, left, factor, depth) &&
               add_scaled(sum, right, value->op == OP_ADD ? factor : -factor, depth);
    if (value->op == OP_MULTIPLY && small_integer(left, &constant))
        return add_scaled(sum, right, factor * constant, depth);
    if (value->op == OP_MULTIPLY && small_integer(right, &constant))
        return add_scaled(sum, left, factor * constant, depth);
    add_term(sum, value, factor);
    return is_loop_invariant(sum->verdict, value);
}

// Returns false if the expression is not of that form.
static bool add_scaled(Affine *sum, Value *value, int64_t factor, int depth)
{
    int64_t constant;
    if (value->type.class != TYPE_INTEGER || ABS(factor) > LARGEST_FACTOR)
        return false;
    if (small_integer(value, &constant)) {
        sum->constant += factor * constant;
        return true;
    }
    if (same_value(value, sum->verdict->control->variable->info)) {
        sum->index_factor += factor;
        return true;
    }
    if (value->kind >= VALUE_PARENTHESES && value->kind <= VALUE_BINARY)
        return add_operation(sum, value, factor, depth);
    if (is_loop_invariant(sum->verdict, value)) {
        add_term(sum, value, factor);
        return true;
    }
    Value *definition = value->kind == VALUE_SYMBOL ? sole_definition(sum, value) : NULL;
    return definition && depth < DEEPEST_SUBSTITUTION &&
           add_scaled(sum, definition, factor, depth + 1);
}

static bool is_constant(const Affine *sum)
{
    VEC_EACH (term, sum->terms)
        if (term->factor)
            return false;
    return !sum->index_factor;
}

// Whether a difference keeps clear of zero, going by its value at one end of the loop. `direction`
// is the sign of the index's change from there.
static bool misses_zero_from(const Affine *difference, const Expr *end, int64_t direction)
{
    Affine there = {difference->verdict, .constant = difference->constant};
    VEC_EACH (term, difference->terms)
        add_term(&there, term->value, term->factor);
    return add_scaled(&there, end->info, difference->index_factor, 0) && is_constant(&there) &&
           there.constant && (there.constant > 0) == (difference->index_factor * direction > 0);
}

static bool subscripts_are_apart(const Verdict *verdict, const Subscript *left,
                                 const Subscript *right)
{
    const LoopControl *control = verdict->control;
    Affine difference = {.verdict = verdict};
    if (left->kind != SUBSCRIPT_SCALAR || right->kind != SUBSCRIPT_SCALAR ||
        !add_scaled(&difference, left->index, 1, 0))
        return false;
    int64_t factor = difference.index_factor, step = 1;
    const bool has_step = !control->step || (small_integer(control->step->info, &step) && step);
    if (!add_scaled(&difference, right->index, -1, 0))
        return false;
    if (difference.index_factor) // then one of them may be fixed, and outside the other's range
        return has_step && (!factor || factor == difference.index_factor) &&
               (misses_zero_from(&difference, control->first, step) ||
                misses_zero_from(&difference, control->last, -step));
    if (!is_constant(&difference))
        return false;
    if (!factor)
        return difference.constant != 0;
    return difference.constant == 0 || difference.constant % (factor * (has_step ? step : 1)) != 0;
}

static int chain_length(const Value *designator)
{
    return designator ? 1 + chain_length(designator->base) : 0;
}

// Of two designators with one root and equally many parts: whether some part keeps them apart.
static bool parts_are_apart(const Verdict *verdict, const Value *left, const Value *right)
{
    if (!left || !right)
        return false;
    if (parts_are_apart(verdict, left->base, right->base))
        return true;
    if (left->kind == VALUE_COMPONENT && right->kind == VALUE_COMPONENT)
        return left->symbol != right->symbol;
    for (int i = 0; i < MIN(left->subscripts.count, right->subscripts.count); i++)
        if (subscripts_are_apart(verdict, &left->subscripts.items[i], &right->subscripts.items[i]))
            return true;
    return false;
}

// The last pointer on the way to the data, through associate names; or NULL.
static const Symbol *pointer_in(const Value *designator)
{
    for (; designator; designator = designator->base) {
        const Symbol *symbol = designator->symbol;
        if (symbol && (symbol_has(symbol, ATTR_POINTER) || symbol->cray_pointer))
            return symbol;
        if (symbol && symbol->selector && value_is_variable(symbol->selector))
            return pointer_in(symbol->selector);
    }
    return NULL;
}

// What an associate name stands for, without any subscripts that follow the name.
static const Value *unaliased(const Value *designator)
{
    const Value *selector = value_root(designator)->selector;
    return selector && value_is_variable(selector) ? unaliased(selector) : designator;
}

bool is_alias(const Value *designator)
{
    const Symbol *root = value_root(designator);
    return pointer_in(designator) || root->selector || root->is_equivalenced;
}

static bool is_target(const Value *designator)
{
    return pointer_in(designator) || symbol_has(value_root(unaliased(designator)), ATTR_TARGET);
}

static bool chains_are_apart(const Verdict *verdict, const Value *left, const Value *right)
{
    while (chain_length(left) > chain_length(right))
        left = left->base;
    while (chain_length(right) > chain_length(left))
        right = right->base;
    return parts_are_apart(verdict, left, right);
}

bool may_conflict(const Verdict *verdict, const Value *left, const Value *right)
{
    const bool same_root = value_root(left) == value_root(right);
    if ((!same_root || pointer_in(left) != pointer_in(right)) &&
        ((pointer_in(left) && is_target(right)) || (pointer_in(right) && is_target(left))))
        return type_equal(left->type, right->type) || left->type.class == TYPE_DERIVED ||
               right->type.class == TYPE_DERIVED;
    if (same_root)
        return !chains_are_apart(verdict, left, right);
    left = unaliased(left);
    right = unaliased(right);
    if (value_root(left) != value_root(right))
        return value_root(left)->is_equivalenced && value_root(right)->is_equivalenced;
    return !chains_are_apart(verdict, left, right);
}
