// The test for independent iterations: control flow, then scalars, then arrays.
#include "lower/fortran/acc/dependence.h"

#include "base/text.h"
#include "lower/fortran/acc/clauses.h"
#include "parser/fortran/walk.h"

typedef struct {
    Stmt *loop;
    const LoopClaims *claims;
    Verdict verdict;
    bool has_aliases; // so that accesses with different roots may meet
} Judge;

static void object(Judge *judge, const char *obstacle)
{
    if (!judge->verdict.obstacle)
        judge->verdict.obstacle = obstacle;
}

static bool is_atomic(const Access *access)
{
    return acc_roles(access->stmt->parent) & ACC_ATOMIC;
}

bool is_loop_invariant(const Verdict *verdict, Value *value)
{
    Accesses reads = {0};
    collect_reads(&reads, value);
    VEC_EACH (read, reads.all) {
        const Accesses *near = accesses_near(&verdict->accesses, read->variable);
        VEC_EACH (access, near->all)
            if (access->is_written &&
                (!access->variable->base || !is_plain_scalar(read->variable) ||
                 scalars_overlap(access->variable, read->variable)) &&
                (is_plain_scalar(read->variable) ||
                 value_last_symbol(access->variable) == value_last_symbol(read->variable)))
                return false;
    }
    return !reads.call || is_pure_call(reads.call);
}

static void check_statement(Stmt *stmt, void *context)
{
    Judge *judge = context;
    if (stmt->kind == STMT_EXIT && stmt->jump.construct == judge->loop)
        object(judge, "it has an exit");
    if (judge->claims->is_independent)
        return;
    if (stmt->kind == STMT_IO)
        object(judge, "it does input or output");
    if (stmt->kind == STMT_ASSOCIATE || stmt->kind == STMT_POINTER_ASSIGNMENT)
        object(judge, "it gives other names to its data");
}

static void check_control_flow(Judge *judge)
{
    const Value *call = judge->verdict.accesses.call;
    if (find_escape(judge->loop))
        object(judge, "it may jump out");
    stmt_walk(judge->loop, check_statement, judge);
    if (call && !is_pure_call(call) && !judge->claims->is_independent)
        object(judge, text_format("it calls '%s', which is not pure",
                                  call->symbol ? call->symbol->name : "a procedure"));
}

static ReductionKind claimed_reduction(const Judge *judge, const Value *scalar)
{
    VEC_EACH (reduction, judge->claims->reductions)
        if (same_value(reduction->variable, scalar))
            return reduction->operation;
    return REDUCE_NONE;
}

static bool has_access(const Judge *judge, const Value *scalar, bool (*test)(const Access *))
{
    const Accesses *near = accesses_near(&judge->verdict.accesses, scalar);
    VEC_EACH (access, near->all)
        if (scalars_overlap(access->variable, scalar) && test(access))
            return true;
    return false;
}

static bool is_read(const Access *access)
{
    return access->is_read;
}

static bool is_index(const Access *access)
{
    return access->is_index;
}

static bool is_atomic_target(const Access *access)
{
    const Stmt *directive = access->stmt->parent;
    return is_atomic(access) && access->is_written &&
           (!text_equal(directive->acc.name, "atomic read")) &&
           (!text_equal(directive->acc.name, "atomic capture") ||
            is_read_first(directive->body, access->variable));
}

static bool is_claimed_private(const Judge *judge, const Value *variable)
{
    for (const Value *part = variable; part; part = part->base)
        if (list_has_value(judge->claims->privates, part))
            return true;
    return false;
}

static bool is_needed_later(const Judge *judge, const Value *scalar)
{
    Liveness *liveness = judge->claims->liveness;
    return liveness && is_live_after(liveness, judge->loop, scalar, NULL);
}

// Only whole variables can be private, so the rest of the object must be able to go along.
static bool can_copy_object(const Judge *judge, const Value *object)
{
    const Accesses *near = accesses_near(&judge->verdict.accesses, object);
    VEC_EACH (access, near->all)
        if (access->is_written && (!is_plain_scalar(access->variable) ||
                                   is_read_first(judge->loop->body, access->variable) ||
                                   is_needed_later(judge, access->variable)))
            return false;
    return !object->type.polymorphic &&
           !type_has(object->type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT);
}

static void make_private(Judge *judge, Value *scalar)
{
    Value *whole = whole_variable(scalar);
    if (whole != scalar && !is_claimed_private(judge, whole) && !can_copy_object(judge, whole))
        object(judge,
               text_format("every iteration assigns the component '%s'", variable_text(scalar)));
    VEC_PUSH(judge->verdict.privates, whole);
}

// Whether the loop does nothing with it but assign one constant, so that the order cannot matter.
static bool is_flag(const Judge *judge, const Value *scalar)
{
    const Accesses *near = accesses_near(&judge->verdict.accesses, scalar);
    const Expr *constant = NULL;
    VEC_EACH (access, near->all) {
        if (!scalars_overlap(access->variable, scalar))
            continue;
        const Stmt *stmt = access->stmt;
        if (access->is_read || stmt->kind != STMT_ASSIGNMENT || stmt->info->call ||
            stmt->assignment.target->info != access->variable ||
            !stmt->assignment.value->info->constant ||
            (constant && !text_equal(expr_text(constant), expr_text(stmt->assignment.value))))
            return false;
        constant = stmt->assignment.value;
    }
    return true;
}

// A scalar that each iteration sets before it reads it, if it reads it at all.
static void classify_overwritten(Judge *judge, Value *scalar)
{
    const LoopClaims *claims = judge->claims;
    bool is_visible = scalar->space >= SPACE_MANAGED ||
                      in_visible_data_clause(judge->loop, value_root(scalar)) ||
                      is_needed_later(judge, scalar);
    if (is_visible && !claims->is_independent && !is_flag(judge, scalar))
        object(judge,
               text_format("the last value of '%s' is needed after it", variable_text(scalar)));
    else if (is_visible && !has_access(judge, scalar, is_read))
        VEC_PUSH(judge->verdict.shared_scalars, scalar);
    else
        make_private(judge, scalar);
}

static void classify_scalar(Judge *judge, Value *scalar)
{
    Verdict *verdict = &judge->verdict;
    if (is_claimed_private(judge, scalar) || has_access(judge, scalar, is_index)) {
        make_private(judge, scalar);
        return;
    }
    if (has_access(judge, scalar, is_atomic_target)) {
        VEC_PUSH(verdict->shared_scalars, scalar);
        return;
    }
    ReductionKind claimed = claimed_reduction(judge, scalar);
    if (!is_read_first(judge->loop->body, scalar) &&
        (!claimed || has_access(judge, scalar, is_read))) {
        classify_overwritten(judge, scalar);
        return;
    }
    ReductionKind operation =
        claimed ? claimed : find_reduction(accesses_near(&verdict->accesses, scalar), scalar);
    if (operation)
        VEC_PUSH(verdict->reductions, (ReductionRequest){scalar, operation});
    else if (judge->claims->is_independent)
        make_private(judge, scalar);
    else
        object(judge, text_format("'%s' carries a value from one iteration to the next",
                                  variable_text(scalar)));
}

static void check_scalars(Judge *judge)
{
    ValueList seen = {0};
    VEC_EACH (access, judge->verdict.accesses.all) {
        Value *scalar = access->variable;
        if (!access->is_written || !is_plain_scalar(scalar) ||
            is_declared_in(judge->loop, value_root(scalar)))
            continue;
        while (scalar->kind == VALUE_PART || scalar->kind == VALUE_SUBSTRING)
            scalar = scalar->base;
        if (list_has_value(seen, scalar))
            continue;
        VEC_PUSH(seen, scalar);
        classify_scalar(judge, scalar);
    }
}

static bool is_shared_array(const Judge *judge, const Value *variable)
{
    return !is_plain_scalar(variable) && !is_claimed_private(judge, variable) &&
           !is_declared_in(judge->loop, value_root(variable));
}

static const Value *reach_of(const Access *access)
{
    return access->starts_sequence ? access->variable->base : access->variable;
}

// Of two components of one object.
static bool is_taken_as_apart(const Judge *judge, const Value *left, const Value *right)
{
    return judge->claims->has_no_aliases && value_last_symbol(left) != value_last_symbol(right) &&
           left->type.class != TYPE_DERIVED && right->type.class != TYPE_DERIVED;
}

static void check_write(Judge *judge, const Access *write)
{
    const Accesses *others = judge->has_aliases
                                 ? &judge->verdict.accesses
                                 : accesses_near(&judge->verdict.accesses, write->variable);
    VEC_EACH (other, others->all) {
        if (!is_shared_array(judge, other->variable) ||
            is_taken_as_apart(judge, write->variable, other->variable) ||
            (is_atomic(write) && is_atomic(other)) ||
            !may_conflict(&judge->verdict, reach_of(write), reach_of(other)))
            continue;
        const char *written = variable_text(write->variable);
        object(judge, same_value(write->variable, other->variable)
                          ? text_format("several iterations may write the same '%s'", written)
                          : text_format("one iteration writes '%s', which may be another's '%s'",
                                        written, variable_text(other->variable)));
        return;
    }
}

// Whether every iteration gives the variable the same values: it is invariant, or the index of an
// inner loop with invariant bounds.
static bool repeats(const Judge *judge, const Access *use)
{
    for (const Stmt *loop = use->stmt; loop != judge->loop; loop = loop->parent) {
        if (loop->kind != STMT_DO || !loop->loop->controls.count)
            continue;
        const LoopControl *control = loop->loop->controls.items;
        if (same_value(control->variable->info, use->variable))
            return is_loop_invariant(&judge->verdict, control->first->info) &&
                   is_loop_invariant(&judge->verdict, control->last->info);
    }
    return is_loop_invariant(&judge->verdict, use->variable);
}

// A work array that every iteration writes in the same places, and reads, was meant to be private.
static void check_claimed_write(Judge *judge, const Access *write)
{
    Accesses uses = {0};
    collect_reads(&uses, write->variable);
    for (int i = 0; i < uses.all.count - 1; i++) // the last is the array itself
        if (!repeats(judge, &(Access){uses.all.items[i].variable, write->stmt, .is_read = true}))
            return;
    if (is_atomic(write) || write->stmt->kind != STMT_ASSIGNMENT || write->stmt->info->call ||
        write->is_read)
        return;
    const Accesses *near = accesses_near(&judge->verdict.accesses, write->variable);
    VEC_EACH (other, near->all)
        if (other->is_read &&
            value_last_symbol(other->variable) == value_last_symbol(write->variable)) {
            judge->verdict.contradicts_claim = true;
            object(judge, text_format("every iteration writes the same '%s'; make it private",
                                      variable_text(write->variable)));
        }
}

Verdict judge_loop(Stmt *loop, const LoopControl *control, const LoopClaims *claims)
{
    Judge judge = {.loop = loop, .claims = claims, .verdict = {.loop = loop, .control = control}};
    collect_accesses(&judge.verdict.accesses, loop);
    sort_by_root(&judge.verdict.accesses);
    VEC_EACH (access, judge.verdict.accesses.all)
        judge.has_aliases |= !claims->has_no_aliases && is_alias(access->variable);
    check_control_flow(&judge);
    check_scalars(&judge);
    VEC_EACH (access, judge.verdict.accesses.all)
        if (access->is_written && !judge.verdict.obstacle &&
            !accumulation_by(claims->accumulations, access->stmt) &&
            is_shared_array(&judge, access->variable))
            (claims->is_independent ? check_claimed_write : check_write)(&judge, access);
    return judge.verdict;
}
