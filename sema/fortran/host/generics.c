// Finds the specifics of a generic that gfortran cannot tell apart without their CUDA attributes.
#include "sema/fortran/host/host.h"

#include "base/text.h"

static bool look_alike(const Symbol *left, const Symbol *right)
{
    if (!left || !right || left->kind != right->kind)
        return left == right;
    bool is_any = left->type.class == TYPE_ANY || right->type.class == TYPE_ANY;
    return (is_any || type_equal(left->type, right->type)) &&
           (left->rank == right->rank || left->rank == RANK_ASSUMED || right->rank == RANK_ASSUMED);
}

static bool is_optional_from(const Symbol *procedure, int first)
{
    for (int i = first; i < procedure->dummies.count; i++)
        if (!procedure->dummies.items[i] || !symbol_has(procedure->dummies.items[i], ATTR_OPTIONAL))
            return false;
    return true;
}

static bool are_ambiguous(const Symbol *left, const Symbol *right)
{
    if (left == right || (left->runs == RUNS_AS_KERNEL) != (right->runs == RUNS_AS_KERNEL))
        return false;
    int count = MIN(left->dummies.count, right->dummies.count);
    bool differs = left->runs != right->runs;
    for (int i = 0; i < count && !(is_optional_from(left, i) && is_optional_from(right, i)); i++) {
        const Symbol *one = left->dummies.items[i];
        const Symbol *other = right->dummies.items[i];
        if (!look_alike(one, other))
            return false;
        differs |= one && one->space != other->space;
    }
    return differs && is_optional_from(left, count) && is_optional_from(right, count);
}

bool shadows_intrinsic(const Symbol *generic, const Symbol *specific)
{
    bool is_intrinsic = text_equal(generic->name, "assignment(=)"), takes_device_data = false;
    for (Operator op = 0; op < OP_DEFINED && g_str_has_prefix(generic->name, "operator("); op++)
        is_intrinsic |=
            text_equal(generic->name, text_format("operator(%s)", operator_spelling(op)));
    VEC_EACH (dummy, specific->dummies) {
        is_intrinsic &=
            *dummy && type_is_known((*dummy)->type) && (*dummy)->type.class < TYPE_DERIVED;
        takes_device_data |=
            *dummy && (*dummy)->space >= SPACE_MANAGED && !(*dummy)->implicitly_managed;
    }
    return is_intrinsic && takes_device_data && specific->runs == RUNS_ON_HOST;
}

bool specific_is_ambiguous(const Symbol *generic, const Symbol *specific)
{
    if (generic && (shadows_intrinsic(generic, specific) || is_unexported_kernel(generic)))
        return true;
    for (int i = 0; generic && i < generic->specifics.count; i++)
        if (are_ambiguous(generic->specifics.items[i], specific))
            return true;
    return false;
}

// Lower is better: what this scope cannot take out, then what plain host code would call.
static int claim_to_stay(const Symbol *generic, const Symbol *specific, const Scope *scope)
{
    if (specific->name == generic->name || specific->scope != scope)
        return 0;
    int claim = specific->runs == RUNS_ON_DEVICE ? 3 : 1;
    for (int i = 0; i < specific->dummies.count; i++)
        if (specific->dummies.items[i] && specific->dummies.items[i]->space != SPACE_HOST)
            return claim + 1;
    return claim;
}

bool specific_leaves_generic(const Symbol *generic, const Symbol *specific, const Scope *scope)
{
    int claim = claim_to_stay(generic, specific, scope);
    bool is_earlier = true;
    for (int i = 0; i < generic->specifics.count; i++) {
        const Symbol *other = generic->specifics.items[i];
        is_earlier &= other != specific;
        int other_claim = claim_to_stay(generic, other, scope);
        if (are_ambiguous(other, specific) &&
            (other_claim < claim || (other_claim == claim && is_earlier)))
            return true;
    }
    return shadows_intrinsic(generic, specific);
}
