// Matches actual arguments with dummies, and checks a call of a procedure with an interface.
#include "sema/directives/clauses.h"
#include "sema/directives/openacc.h"
#include "sema/fortran/expressions/expression.h"

static const Mismatch no_mismatch;

// ---- Association ----

static int dummy_position(const Symbol *procedure, const char *name)
{
    for (int i = 0; i < procedure->dummies.count; i++)
        if (procedure->dummies.items[i] && procedure->dummies.items[i]->name == name)
            return i;
    return -1;
}

int passed_object_position(const Symbol *binding)
{
    if (!binding || symbol_has(binding, ATTR_NOPASS) || binding->dummies.count == 0)
        return -1;
    const AttrSpec *pass =
        attribute_find(&binding->mentions.items[0].stmt->declaration.attributes, ATTR_PASS);
    return pass && pass->name ? dummy_position(binding, pass->name) : 0;
}

Mismatch associate_actuals(const Call *call, Candidate *candidate)
{
    int count = candidate->procedure->dummies.count;
    candidate->operands = (ValueList){NEW_ARRAY(Value *, count), count, count};
    int passed = call->is_operation ? -1 : passed_object_position(candidate->binding), next = 0;
    if (passed >= 0)
        candidate->operands.items[passed] = call->object;
    VEC_EACH (actual, call->actuals) {
        next += next == passed;
        int position =
            actual->keyword ? dummy_position(candidate->procedure, actual->keyword) : next++;
        Location at = actual->value->at;
        if (position < 0)
            return (Mismatch){
                text_format("'%s' has no dummy argument '%s'", call->name, actual->keyword), at};
        if (position >= count)
            return (Mismatch){text_format("too many arguments: '%s' takes %d", call->name, count),
                              at};
        if (candidate->operands.items[position])
            return (Mismatch){
                text_format("argument %d of '%s' is given twice", position + 1, call->name), at};
        candidate->operands.items[position] = actual->value;
    }
    for (int i = 0; i < candidate->operands.count; i++) {
        const Symbol *dummy = candidate->procedure->dummies.items[i];
        if (!candidate->operands.items[i] && dummy && !symbol_has(dummy, ATTR_OPTIONAL))
            return (Mismatch){
                text_format("the call of '%s' has no argument for '%s'", call->name, dummy->name),
                call->at};
    }
    return no_mismatch;
}

// ---- Types and ranks ----

static bool type_matches(const Symbol *dummy, const Value *actual)
{
    Type wanted = dummy->type, given = actual->type;
    if ((dummy->ignored & IGNORE_TYPE) || wanted.class == TYPE_ANY || given.class == TYPE_UNKNOWN)
        return true;
    if (wanted.class == TYPE_UNKNOWN) // a derived type from a module without a summary
        return given.class == TYPE_DERIVED || dummy->implicitly_typed;
    if (actual->is_boz)
        return wanted.class == TYPE_INTEGER;
    if (wanted.class != given.class)
        return false;
    // The device library takes integer values of any kind, as -i8 needs. An exact match still wins.
    const Symbol *procedure = dummy->scope->procedure;
    if (wanted.class == TYPE_INTEGER && symbol_has(dummy, ATTR_VALUE) && procedure &&
        procedure->runs == RUNS_ON_DEVICE && procedure->bind_name &&
        g_str_has_prefix(procedure->bind_name, "cufc_"))
        return true;
    if (wanted.class != TYPE_DERIVED)
        return (dummy->ignored & IGNORE_KIND) || !wanted.kind || !given.kind ||
               wanted.kind == given.kind;
    return wanted.polymorphic
               ? given.derived->is_partial || type_extends(given.derived, wanted.derived)
               : type_equal(wanted, given);
}

bool starts_a_sequence(const Value *actual)
{
    return actual->rank != 0 || actual->kind == VALUE_ELEMENT ||
           actual->type.class == TYPE_CHARACTER;
}

static bool rank_matches(const Symbol *procedure, const Symbol *dummy, const Value *actual,
                         bool exactly)
{
    if ((dummy->ignored & IGNORE_RANK) || dummy->rank < 0 || actual->rank == RANK_UNKNOWN ||
        dummy->rank == actual->rank || symbol_is_elemental(procedure))
        return true;
    if (dummy->type.class == TYPE_ANY && dummy->shape == SHAPE_ASSUMED_SIZE)
        return true;
    // An array stands for its first element.
    if (is_from_library(procedure) && procedure->bind_name && dummy->intent == INTENT_INOUT &&
        g_str_has_prefix(procedure->bind_name, "cufc_atomic_"))
        return value_is_whole_array(actual);
    bool is_sequence = dummy->shape == SHAPE_EXPLICIT || dummy->shape == SHAPE_ASSUMED_SIZE;
    return !exactly && is_sequence;
}

static bool is_plain_null(const Value *value)
{
    return value->intrinsic == INTRINSIC_NULL && !value->operands.items[0];
}

// A dummy that is only called, and so looks like data in a summary, may take a procedure.
static bool procedure_matches(const Symbol *dummy, const Value *actual)
{
    if (actual->kind != VALUE_PROCEDURE)
        return actual->type.class == TYPE_UNKNOWN || actual->kind == VALUE_CALL;
    if (dummy->kind != SYMBOL_PROCEDURE)
        return dummy->rank == 0 && dummy->intent == INTENT_NONE && !symbol_has(dummy, ATTR_VALUE);
    const Symbol *given = actual->symbol;
    if (!dummy->has_interface || !given->has_interface)
        return true;
    return dummy->is_function == given->is_function &&
           (!type_is_known(dummy->type) || !type_is_known(given->type) ||
            type_equal(dummy->type, given->type));
}

static bool actual_matches(const Symbol *procedure, const Symbol *dummy, const Value *actual,
                           bool exactly)
{
    if (is_plain_null(actual))
        return true;
    if (dummy->kind == SYMBOL_PROCEDURE || actual->kind == VALUE_PROCEDURE)
        return procedure_matches(dummy, actual);
    // Specifics may differ in that one dummy is allocatable and the other a pointer.
    bool lacks_attribute =
        (symbol_has(dummy, ATTR_ALLOCATABLE) && value_has(actual, ATTR_POINTER)) ||
        (symbol_has(dummy, ATTR_POINTER) && dummy->intent != INTENT_IN &&
         value_has(actual, ATTR_ALLOCATABLE));
    if (exactly && lacks_attribute)
        return false;
    return type_matches(dummy, actual) && rank_matches(procedure, dummy, actual, exactly);
}

int first_type_mismatch(const Candidate *candidate, bool exactly)
{
    const Symbol *procedure = candidate->procedure;
    for (int i = 0; i < candidate->operands.count; i++) {
        const Symbol *dummy = procedure->dummies.items[i];
        const Value *actual = candidate->operands.items[i];
        if (dummy && actual && !actual_matches(procedure, dummy, actual, exactly))
            return i;
    }
    return -1;
}

bool fits_as_sequences(const Candidate *candidate)
{
    for (int i = 0; i < candidate->operands.count; i++) {
        const Symbol *dummy = candidate->procedure->dummies.items[i];
        const Value *actual = candidate->operands.items[i];
        if (!dummy || !actual || actual_matches(candidate->procedure, dummy, actual, true))
            continue;
        // The BLAS take complex numbers as pairs of reals.
        bool are_pairs = is_from_library(candidate->procedure) && dummy->type.class == TYPE_REAL &&
                         actual->type.class == TYPE_COMPLEX &&
                         dummy->type.kind == actual->type.kind;
        if (dummy->shape != SHAPE_ASSUMED_SIZE || dummy->type.polymorphic ||
            dummy->type.class == TYPE_CHARACTER || !type_is_known(actual->type) ||
            !starts_a_sequence(actual) || !(are_pairs || type_matches(dummy, actual)) ||
            (dummy->rank != 1 && !(dummy->ignored & IGNORE_RANK)))
            return false;
    }
    return true;
}

// ---- Memory spaces ----

// Those of CUDA Fortran's rules for generics, then what cufc accepts beyond them.
enum { EXACT = 0, MANAGED_AS_DEVICE = 2, MANAGED_AS_HOST = 3, TOLERATED = 4 };

static bool is_implicitly_managed(const Value *value)
{
    for (; value && value_is_designator(value); value = value->base)
        if (value->symbol && value->symbol->space == SPACE_MANAGED)
            return value->symbol->implicitly_managed;
    return false;
}

static int distance_to_host(const Call *call, const Symbol *procedure, const Symbol *dummy,
                            const Value *actual)
{
    // Under -gpu=managed a dummy array may or may not be managed, so the host is the safer guess.
    const Symbol *last = value_last_symbol(actual);
    bool is_doubtful = last && last->implicitly_managed && !symbol_has(last, ATTR_ALLOCATABLE);
    if (actual->space == SPACE_MANAGED)
        return is_doubtful || (dummy->ignored & IGNORE_MANAGED) ? EXACT : MANAGED_AS_HOST;
    if (!space_is_device(actual->space))
        return EXACT;
    // Host code reads these itself, and fetches them from the device if need be.
    bool is_copied =
        symbol_has(dummy, ATTR_VALUE) || procedure->kind == SYMBOL_STATEMENT_FUNCTION ||
        (call->wants_function && (symbol_is_elemental(procedure) || call->is_operation));
    return is_copied || dummy->type.class == TYPE_ANY ? TOLERATED : NO_MATCH;
}

static bool is_device_array(const Value *value)
{
    return value->rank > 0 && value->space >= SPACE_MANAGED;
}

static int distance_to_device(const Symbol *procedure, const Symbol *dummy, const Value *actual)
{
    const Value *data = actual;
    while (data->kind == VALUE_PARENTHESES)
        data = data->operands.items[0];
    if (data->space == SPACE_MANAGED)
        return dummy->space == SPACE_MANAGED ? EXACT : MANAGED_AS_DEVICE;
    if (dummy->space != SPACE_MANAGED && space_is_device(data->space))
        return EXACT;
    bool is_ignored = dummy->space == SPACE_MANAGED && (dummy->ignored & IGNORE_MANAGED);
    // Host code evaluates an expression into a temporary where the dummy wants it. For a device
    // dummy that is done only if the expression reads a device array, so that literals stay errors.
    bool has_temporary = !value_is_variable(actual) && procedure->runs != RUNS_AS_KERNEL &&
                         (dummy->space == SPACE_MANAGED || value_any(actual, is_device_array));
    return is_ignored || has_temporary ? TOLERATED : NO_MATCH;
}

int space_distance(const Call *call, const Symbol *procedure, const Symbol *dummy,
                   const Value *actual)
{
    if (!dummy || !actual || call->context.code != CODE_HOST || procedure->runs == RUNS_ON_BOTH ||
        call->context.scope->is_device_code || dummy->kind != SYMBOL_VARIABLE ||
        actual->kind == VALUE_PROCEDURE || is_plain_null(actual))
        return EXACT;
    bool wants_host =
        dummy->space <= SPACE_PINNED || dummy->implicitly_managed || symbol_has(dummy, ATTR_VALUE);
    int distance = wants_host ? distance_to_host(call, procedure, dummy, actual)
                              : distance_to_device(procedure, dummy, actual);
    bool is_uncertain = actual->kind == VALUE_UNKNOWN ||
                        (value_root(actual) && value_root(actual)->kind == SYMBOL_OPAQUE);
    if (wants_host && distance == EXACT && prefers_device_copy(&call->context, actual))
        distance = TOLERATED + 1;
    is_uncertain |= distance == NO_MATCH && can_change_sides(&call->context, actual, dummy);
    return (dummy->ignored & IGNORE_DEVICE) || is_uncertain ? MIN(distance, TOLERATED) : distance;
}

static void report_space(const Symbol *procedure, const Symbol *dummy, const Value *actual)
{
    const char *given = is_implicitly_managed(actual) ? "host" : space_spelling(actual->space);
    const char *wanted = dummy->implicitly_managed ? "host" : space_spelling(dummy->space);
    bool lacks_value =
        procedure->runs == RUNS_AS_KERNEL && dummy->rank == 0 && !space_is_device(actual->space);
    error_at(actual->at, "argument '%s' of '%s' must be %s data, but %s is %s data%s", dummy->name,
             procedure->name, wanted, quote(actual), given,
             lacks_value ? "; a kernel takes a host scalar through a dummy with the value attribute"
                         : "");
}

// ---- The call as a whole ----

bool is_callable(const Call *call, const Symbol *procedure)
{
    if (call->is_launch)
        return procedure->runs == RUNS_AS_KERNEL;
    const Stmt *stmt = call->context.stmt; // the host may evaluate the bounds of a region's loop
    if (call->context.code == CODE_ACC && procedure->runs == RUNS_ON_HOST)
        return stmt && (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT);
    return procedure->runs == RUNS_ON_BOTH ||
           procedure->runs == (call->context.code == CODE_HOST ? RUNS_ON_HOST : RUNS_ON_DEVICE);
}

// The device may evaluate a host statement on its arrays. check_host_code() sees that it does.
static bool may_be_offloaded(const Call *call, const Symbol *procedure)
{
    bool has_array = false;
    VEC_EACH (actual, call->actuals)
        has_array |= actual->value && actual->value->rank > 0;
    return call->context.code == CODE_HOST && !call->is_launch && has_array &&
           procedure->runs == RUNS_ON_DEVICE && symbol_is_elemental(procedure);
}

static void report_uncallable(const Call *call, const Symbol *procedure)
{
    if (call->is_launch)
        error_at(call->at, "'%s' is not a kernel: it lacks attributes(global)", procedure->name);
    else if (procedure->runs == RUNS_AS_KERNEL)
        error_at(call->at, "'%s' is a kernel, and needs a launch configuration <<<grid, block>>>",
                 procedure->name);
    else if (procedure->runs == RUNS_ON_DEVICE)
        error_at(call->at,
                 "host code cannot call the device procedure '%s'; give it "
                 "attributes(host,device)",
                 procedure->name);
    else
        error_at(call->at, "device code cannot call the host procedure '%s'; give it %s",
                 procedure->name,
                 call->context.code == CODE_ACC ? routine_directive_for(call->context.stmt)
                                                : "attributes(device) or attributes(host,device)");
}

// Old programs pass complex arrays for real ones, and real workspace for integers.
static bool may_reinterpret(const Candidate *candidate)
{
    for (int i = 0; i < candidate->operands.count; i++) {
        const Symbol *dummy = candidate->procedure->dummies.items[i];
        const Value *actual = candidate->operands.items[i];
        if (!dummy || !actual || actual_matches(candidate->procedure, dummy, actual, false))
            continue;
        if (dummy->kind != SYMBOL_VARIABLE || !type_is_numeric(dummy->type) ||
            !type_is_numeric(actual->type) || !starts_a_sequence(actual) ||
            (dummy->shape != SHAPE_EXPLICIT && dummy->shape != SHAPE_ASSUMED_SIZE))
            return false;
    }
    return true;
}

static Mismatch match_call(const Call *call, Candidate *candidate, bool is_strict)
{
    const Symbol *procedure = candidate->procedure;
    if (procedure->is_function != call->wants_function)
        return (Mismatch){text_format("'%s' is a %s", call->name,
                                      procedure->is_function ? "function, not a subroutine"
                                                             : "subroutine, not a function"),
                          call->at};
    Mismatch mismatch = associate_actuals(call, candidate);
    int wrong = mismatch.cause || !is_strict ? -1 : first_type_mismatch(candidate, false);
    if (wrong < 0)
        return mismatch;
    const Symbol *dummy = procedure->dummies.items[wrong];
    const Value *actual = candidate->operands.items[wrong];
    const char *wanted =
        dummy->kind == SYMBOL_PROCEDURE ? "a procedure" : describe_type(dummy->type, dummy->rank);
    const char *given =
        actual->kind == VALUE_PROCEDURE ? "a procedure" : describe_type(actual->type, actual->rank);
    mismatch = (Mismatch){text_format("argument '%s' of '%s' must be %s, but %s is %s", dummy->name,
                                      procedure->name, wanted, quote(actual), given),
                          actual->at};
    if (!call->lacks_interface || !may_reinterpret(candidate))
        return mismatch;
    warning_at(mismatch.at, "%s", mismatch.cause);
    return no_mismatch;
}

Value *call_candidate(const Call *call, Candidate *candidate)
{
    Symbol *on_device = device_version(call, candidate->procedure);
    if (on_device)
        candidate->procedure = on_device;
    const bool is_offloaded = may_be_offloaded(call, candidate->procedure);
    if (!is_callable(call, candidate->procedure) && !is_offloaded) {
        report_uncallable(call, candidate->procedure);
        return unknown_call(call);
    }
    bool is_strict = call->context.code != CODE_HOST || call->is_launch || is_offloaded;
    Mismatch mismatch = match_call(call, candidate, is_strict);
    if (mismatch.cause) {
        if (is_strict)
            error_at(mismatch.at, "%s", mismatch.cause);
        return unknown_call(call);
    }
    Symbol *procedure = candidate->procedure;
    for (int i = 0; i < candidate->operands.count; i++) {
        const Symbol *dummy = procedure->dummies.items[i];
        Value *actual = candidate->operands.items[i];
        if (!dummy || !actual)
            continue;
        adapt_boz(actual, dummy->type);
        if (is_offloaded)
            continue;
        if (procedure->runs != RUNS_ON_BOTH && can_change_sides(&call->context, actual, dummy))
            change_sides(actual);
        if (space_distance(call, procedure, dummy, actual) == NO_MATCH)
            report_space(procedure, dummy, actual);
    }
    const Symbol *result = procedure->result;
    Value *value = value_new(VALUE_CALL, call->at);
    note_kernel(&call->context, procedure);
    value->symbol = procedure;
    value_resolve(value, NULL, candidate->binding);
    value->base = candidate->binding ? call->object : NULL;
    value->operands = candidate->operands;
    value->type = result ? result->type : procedure->type;
    if (symbol_is_elemental(procedure)) {
        value_conform(&call->context, value);
    } else if (result) {
        value->rank = result->rank;
        value->extents = result->extents;
        value->space = procedure->runs == RUNS_ON_HOST ? result->space : SPACE_HOST;
    }
    if (is_strict)
        check_actual_arguments(call->name, value);
    return value;
}
