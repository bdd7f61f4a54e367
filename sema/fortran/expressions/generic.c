// Chooses among the specifics of a generic: by type, kind and rank as in Fortran, and then by
// where the actual arguments live.
#include "sema/fortran/expressions/expression.h"

typedef VEC(Candidate) CandidateList;

static void add_if_fitting(const Call *call, Candidate candidate, CandidateList *candidates)
{
    const Symbol *procedure = candidate.procedure;
    if (procedure->has_interface && procedure->is_function == call->wants_function &&
        call->actuals.count <= procedure->dummies.count &&
        !associate_actuals(call, &candidate).cause &&
        (call->takes_sequences ? fits_as_sequences(&candidate)
                               : first_type_mismatch(&candidate, true) < 0))
        VEC_PUSH(*candidates, candidate);
}

// A generic binding has the specifics of the same generic in the parent types as well, and the
// object's own type may override any of them.
static CandidateList fitting_specifics(const Call *call, const Symbol *generic)
{
    CandidateList candidates = {0};
    if (!generic->owner) {
        VEC_EACH (specific, generic->specifics)
            add_if_fitting(call, (Candidate){.procedure = complete(*specific)}, &candidates);
        return candidates;
    }
    const DerivedType *declared = call->object->type.derived;
    for (const DerivedType *type = declared; type; type = type->parent) {
        const Symbol *own = complete(table_get(type->members, generic->name));
        for (int i = 0; own && i < own->specifics.count; i++) {
            Symbol *binding = complete(find_member(declared, own->specifics.items[i]->name));
            add_if_fitting(call, (Candidate){bound_procedure(binding), binding, {0}}, &candidates);
        }
    }
    return candidates;
}

static int distance_at(const Call *call, const Candidate *candidate, const Value *actual)
{
    for (int i = 0; i < candidate->operands.count; i++)
        if (candidate->operands.items[i] == actual)
            return space_distance(call, candidate->procedure,
                                  candidate->procedure->dummies.items[i], actual);
    return 0;
}

static bool is_usable(const Call *call, const Candidate *candidate)
{
    VEC_EACH (actual, call->actuals)
        if (distance_at(call, candidate, actual->value) == NO_MATCH)
            return false;
    return is_callable(call, candidate->procedure);
}

// How many of its matches rest on a dummy that takes more than one type, kind or rank.
static int looseness(const Candidate *candidate)
{
    int count = 0;
    for (int i = 0; i < candidate->operands.count; i++) {
        const Symbol *dummy = candidate->procedure->dummies.items[i];
        const Value *actual = candidate->operands.items[i];
        if (dummy && actual && actual->rank != RANK_UNKNOWN && type_is_known(actual->type))
            count += (dummy->rank != actual->rank) + !type_equal(dummy->type, actual->type);
    }
    return count;
}

// Negative if `left` is better. Memory is compared argument by argument, from the first.
static int compare(const Call *call, const Candidate *left, const Candidate *right)
{
    VEC_EACH (actual, call->actuals) {
        int difference =
            distance_at(call, left, actual->value) - distance_at(call, right, actual->value);
        if (difference)
            return difference;
    }
    int difference = looseness(left) - looseness(right);
    return difference
               ? difference
               : symbol_is_elemental(left->procedure) - symbol_is_elemental(right->procedure);
}

static bool differ_in_space(const Candidate *left, const Candidate *right)
{
    const SymbolList *first = &left->procedure->dummies, *second = &right->procedure->dummies;
    for (int i = 0; i < MIN(first->count, second->count); i++)
        if (first->items[i] && second->items[i] &&
            first->items[i]->space != second->items[i]->space)
            return true;
    return left->procedure->runs != right->procedure->runs;
}

Value *resolve_generic(const Call *call, Symbol *generic, bool last_resort)
{
    CandidateList candidates = fitting_specifics(call, generic);
    Candidate *best = NULL;
    bool is_tied = false;
    VEC_EACH (candidate, candidates) {
        if (!is_usable(call, candidate))
            continue;
        int order = best ? compare(call, candidate, best) : -1;
        if (order <= 0)
            is_tied = order == 0;
        if (order < 0)
            best = candidate;
    }
    // An operator that device code cannot call is a fault, not a reason to look elsewhere.
    bool must_report = last_resort || (call->is_operation && call->context.code != CODE_HOST);
    if (!best && must_report && candidates.count)
        best = &candidates.items[0];
    if (!best)
        return NULL;
    bool is_uncertain = false;
    VEC_EACH (actual, call->actuals)
        is_uncertain |=
            (!type_is_known(actual->value->type) || actual->value->rank == RANK_UNKNOWN) &&
            actual->value->intrinsic != INTRINSIC_NULL;
    Value *value = is_tied && is_uncertain ? unknown_call(call) : call_candidate(call, best);
    value_resolve(value, generic, value_binding(value));
    for (int i = 0; call->takes_sequences && i < best->operands.count; i++) {
        const Symbol *dummy = best->procedure->dummies.items[i];
        Value *actual = best->operands.items[i];
        if (dummy && actual && dummy->shape == SHAPE_ASSUMED_SIZE)
            actual->is_sequence = true;
    }
    VEC_EACH (candidate, candidates)
        value->chosen_by_space |= differ_in_space(candidate, best);
    return value;
}
