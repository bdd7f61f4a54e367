// Chooses what the device evaluates of host code, and divides each such statement or expression
// into the operations that the device does and the parts that the host supplies.
#include "sema/fortran/host/offload.h"

#include "parser/fortran/walk.h"
#include "sema/fortran/expressions/expression.h"
#include "sema/fortran/host/host.h"

#include <string.h>

enum { LARGEST_KIND = 8, MOST_FETCHED_RANK = 7 };

typedef struct {
    Analysis *analysis;
    GHashTable *on_device; // what -gpu=managed has moved, and the file's device code uses
    const Stmt *stmt;
} Chooser;

// The division of one statement or expression.
typedef struct {
    const Chooser *chooser;
    SymbolList indices; // of the foralls and implied dos round the present value
    bool is_masked;     // so the host may not apply its own functions to every element
    bool is_staged;     // it has several assignments, and later ones see what earlier ones store
    bool joins;         // it is arithmetic on reductions, which one kernel may make together
    ValueList given, calls;
    Value *managed;
    bool has_device_array, has_host_array, fails;
} Division;

// ---- Where values lie, and what the device can do with them ----

bool is_whole_variable(const Value *value)
{
    return value_is_variable(value) &&
           (value->kind == VALUE_SYMBOL ||
            (value->kind == VALUE_COMPONENT && value->base && !value->base->rank));
}

bool is_elementwise(const Value *value)
{
    return value->kind == VALUE_INTRINSIC
               ? intrinsic_row(value->intrinsic)->class == CLASS_ELEMENTAL
           : value->kind == VALUE_CALL
               ? symbol_is_elemental(value->symbol)
               : value->kind >= VALUE_PARENTHESES && value->kind <= VALUE_BINARY;
}

static bool is_inquiry(const Value *value)
{
    return value->kind == VALUE_INTRINSIC &&
           intrinsic_row(value->intrinsic)->class == CLASS_INQUIRY;
}

static bool is_resident(const Chooser *chooser, const Value *value)
{
    if (!value_is_variable(value))
        return false;
    return value_on_device(value) || is_declared_managed(value) ||
           (value->space == SPACE_MANAGED && value_last_symbol(value)->rank > 0 &&
            g_hash_table_contains(chooser->on_device, value_last_symbol(value)));
}

static bool device_has_type(Type type)
{
    if (type.class == TYPE_DERIVED)
        return type_is_known(type) && !type.polymorphic && type_bytes(type) > 0 &&
               !type_has(type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT | HAS_FINALIZER);
    return type_is_known(type) && (type_is_numeric(type) || type.class == TYPE_LOGICAL) &&
           type.kind <= LARGEST_KIND;
}

// An OpenACC routine does not count: on the device it would see other copies of module data.
static bool is_device_procedure(const Value *call)
{
    const Symbol *body = call->symbol->kind == SYMBOL_PROCEDURE ? call->symbol->definition : NULL;
    return body && body->unit && unit_is_device_code(body->unit) && symbol_is_pure(body) &&
           !value_binding(call) && !call->symbol->is_dummy;
}

static bool device_can_apply(const Value *operation)
{
    const bool calls = operation->kind == VALUE_CALL;
    const bool transforms = operation->kind == VALUE_INTRINSIC &&
                            intrinsic_row(operation->intrinsic)->class == CLASS_TRANSFORM &&
                            operation->intrinsic != INTRINSIC_TRANSFER &&
                            !value_argument(operation, "stream");
    if (!(is_elementwise(operation) || transforms || operation->kind == VALUE_ARRAY) ||
        (calls && !is_device_procedure(operation)) || operation->rank < 0 ||
        !(device_has_type(operation->type) || (calls && operation->symbol->is_subroutine)))
        return false;
    VEC_EACH (operand, operation->operands)
        if (*operand && (*operand)->kind != VALUE_IMPLIED_DO &&
            (!device_has_type((*operand)->type) || (*operand)->rank < 0))
            return false;
    return true;
}

static bool is_device_array(const Value *value)
{
    return value->rank > 0 && value_is_variable(value) && value_on_device(value);
}

static bool has_resident_operand(const Chooser *chooser, const Value *value, bool is_array);

// Whether the device can make it, as an array or as a scalar, out of its own data of that sort.
static bool comes_from_device(const Chooser *chooser, const Value *value, bool is_array)
{
    if (value && value->kind == VALUE_IMPLIED_DO)
        return is_array && value->operands.count == 1 && !value->operands.items[0]->rank &&
               value_any(value->operands.items[0], is_device_array);
    if (!value || value->constant || value->rank < 0 || (value->rank > 0) != is_array)
        return false;
    return is_resident(chooser, value) || has_resident_operand(chooser, value, is_array);
}

static bool has_resident_operand(const Chooser *chooser, const Value *value, bool is_array)
{
    for (const Value *part = value; part && value_is_designator(part); part = part->base)
        VEC_EACH (subscript, part->subscripts)
            if (subscript->kind == SUBSCRIPT_VECTOR &&
                comes_from_device(chooser, subscript->index, true))
                return true;
    if (!device_can_apply(value) || (!is_array && !is_elementwise(value)))
        return false;
    for (int k = value->operands.count - 1; k >= 0; k--)
        if (comes_from_device(chooser, value->operands.items[k], is_array))
            return true;
    return false;
}

typedef struct {
    const Division *division;
    bool is_found;
} Variation;

static void find_variation(Value *value, void *context)
{
    Variation *variation = context;
    const Division *division = variation->division;
    if (value->constant || variation->is_found)
        return;
    VEC_EACH (index, division->indices)
        variation->is_found |= value->kind == VALUE_SYMBOL && value->symbol == *index;
    variation->is_found |= division->is_staged && value->space >= SPACE_MANAGED;
    if (is_inquiry(value)) {
        VEC_EACH (index, division->indices)
            variation->is_found |= value_mentions(value, *index);
    } else {
        value_each_child(value, find_variation, variation);
    }
}

// Whether the host cannot evaluate it once and beforehand.
static bool varies(const Division *division, Value *value)
{
    Variation variation = {division, false};
    if (division->indices.count || division->is_staged)
        find_variation(value, &variation);
    return variation.is_found;
}

// ---- Dividing the work ----

static void take(Value *value, void *division);

static void give(Division *division, Value *value)
{
    const Value *object = value->kind == VALUE_COMPONENT ? value->base : NULL;
    // Under host_data, a name stands for a copy, and has lost its attributes.
    const bool stands_for_copy = is_whole_variable(value) && value->space == SPACE_DEVICE &&
                                 value->symbol->space <= SPACE_PINNED &&
                                 (!object || object->space <= SPACE_PINNED);
    const bool is_there = is_resident(division->chooser, value);
    division->fails |= !value->syntax || !device_has_type(value->type) || value->rank < 0 ||
                       stands_for_copy || (!is_there && has_assumed_size(value)) ||
                       (is_there && !value->rank && value_has(value, ATTR_OPTIONAL));
    division->has_device_array |= is_there && value_on_device(value);
    division->has_host_array |= !is_there && value->rank > 0 && value->type.class != TYPE_INTEGER;
    VEC_PUSH(division->given, value);
}

// The host supplies the last whole variable or component, and the device selects from that.
static void take_designator(Division *division, Value *value)
{
    division->fails |= has_assumed_size(value);
    if (!division->managed && value->space == SPACE_MANAGED && is_in_place(value) &&
        is_resident(division->chooser, value) && !array_of_parts(value))
        division->managed = value;
    Value *part = value;
    for (; value_is_designator(part) && part->base; part = part->base) {
        if (is_whole_variable(part) && !varies(&(Division){.indices = division->indices}, part))
            break;
        if (part->kind == VALUE_ELEMENT)
            check_section(part);
        value_each_child(&(Value){.subscripts = part->subscripts}, take, division);
    }
    bool is_index = false;
    VEC_EACH (index, division->indices)
        is_index |= part->symbol == *index;
    if (is_whole_variable(part) && !is_index)
        give(division, part);
    else
        division->fails |= !is_index && !part->constant;
}

static bool is_reduction(const Value *value)
{
    const IntrinsicForm form = intrinsic_row(value->intrinsic)->form;
    return value->kind == VALUE_INTRINSIC && (form == FORM_REDUCED || form == FORM_LOCATION);
}

// The reductions of device arrays among the terms of scalar arithmetic that a launch plan can do.
// The runtime's own do not count, since they keep more precision and have streams of their own.
static int count_reductions(const Chooser *chooser, const Value *value)
{
    if (value->rank || value->type.class == TYPE_COMPLEX || !device_can_apply(value))
        return 0;
    if (is_reduction(value))
        return !runtime_reduces(value) && has_resident_operand(chooser, value, true);
    int count = 0;
    if (value->kind >= VALUE_PARENTHESES && value->kind <= VALUE_BINARY && value->op != OP_POWER)
        VEC_EACH (operand, value->operands) {
            count += count_reductions(chooser, *operand);
            // The left operand of `allocated(a) .and. any(a > 0)` protects the right one.
            if (!count && (value->op == OP_AND || value->op == OP_OR))
                break;
        }
    return count;
}

static bool is_call(const Value *value)
{
    return value->kind == VALUE_CALL || value->kind == VALUE_UNKNOWN;
}

// Whether it is better done on the device even though all its operands are the host's. Integer
// arithmetic shows there how sections relate, and few operations on arrays make them smaller.
static bool is_worth_taking(const Division *division, const Value *value)
{
    if (value_is_designator(value))
        return division->is_masked && value_has_vector_subscript(value);
    if (!device_can_apply(value))
        return false;
    if (division->joins && count_reductions(division->chooser, value))
        return true;
    if (value->rank == 0)
        return value->type.class == TYPE_INTEGER && value->kind <= VALUE_BINARY;
    if (value->kind == VALUE_ARRAY)
        return value->operands.count == 1 && value->operands.items[0]->kind == VALUE_IMPLIED_DO &&
               value->operands.items[0]->operands.count == 1 &&
               value->operands.items[0]->operands.items[0]->rank == 0 && !value_any(value, is_call);
    return !is_reduction(value);
}

static void take_operation(Division *division, Value *value)
{
    if (!device_can_apply(value)) {
        division->fails = true;
        return;
    }
    if (value->kind == VALUE_CALL) {
        check_actual_arguments(value->symbol->name, value);
        VEC_PUSH(division->calls, value);
    } else if (value->kind == VALUE_INTRINSIC) {
        check_intrinsic_arguments(value);
    }
    value_each_child(value, take, division);
}

static void take(Value *value, void *context)
{
    Division *division = context;
    if (!value || value->constant || division->fails)
        return;
    if (value->kind == VALUE_IMPLIED_DO) {
        VEC_PUSH(division->indices, value->symbol);
        value_each_child(value, take, division);
        division->indices.count--;
    } else if (value->syntax && !varies(division, value) && !is_worth_taking(division, value) &&
               !comes_from_device(division->chooser, value, value->rank > 0)) {
        division->fails |= division->is_masked && value->rank && is_elementwise(value);
        give(division, value);
    } else if (value_is_designator(value)) {
        take_designator(division, value);
    } else {
        take_operation(division, value);
    }
}

static void take_target(Division *division, Value *target)
{
    const Symbol *root = value_root(target);
    const bool is_definable =
        root && ((root->intent != INTENT_IN && !symbol_has(root, ATTR_PROTECTED)) ||
                 symbol_has(root, ATTR_POINTER) || type_has(root->type, HAS_POINTER_COMPONENT));
    division->fails |= !is_definable || target->space == SPACE_CONSTANT ||
                       !device_has_type(target->type) || !is_resident(division->chooser, target);
    if (!division->fails)
        take_designator(division, target);
}

// gfortran has the last word on whatever is wrong with a statement, so such a one stays its own.
static void take_statement(Stmt *stmt, void *context)
{
    Division *division = context;
    const int indices = division->indices.count;
    Value *call = stmt->info->call;
    if (call) {
        division->fails |= call->kind != VALUE_CALL || !symbol_is_elemental(call->symbol);
        for (int k = 0; !division->fails && k < call->operands.count; k++) {
            Value *actual = call->operands.items[k];
            const Symbol *dummy = call->symbol->dummies.items[k];
            if (actual && dummy->intent != INTENT_IN && !symbol_has(dummy, ATTR_VALUE))
                take_target(division, actual);
        }
        if (!division->fails)
            take_operation(division, call);
    } else if (stmt->kind == STMT_ASSIGNMENT) {
        Value *target = stmt->assignment.target->info, *value = stmt->assignment.value->info;
        division->fails |= !is_assignable(target->type, value->type) ||
                           (value->rank && value->rank != target->rank) ||
                           shape_mismatch(target, value);
        take_target(division, target);
        take(value, division);
        if (!division->fails)
            check_masked_assignment(stmt, target);
    } else if (stmt->kind == STMT_WHERE || stmt->kind == STMT_ELSEWHERE) {
        Value *mask = stmt->condition ? stmt->condition->info : NULL;
        division->fails |= mask && (mask->type.class != TYPE_LOGICAL || mask->rank <= 0);
        take(mask, division);
        division->is_masked = true;
    } else if (stmt->kind == STMT_FORALL) {
        VEC_EACH (control, stmt->loop->controls) {
            const Expr *bounds[] = {control->first, control->last, control->step};
            for (size_t k = 0; k < G_N_ELEMENTS(bounds) && bounds[k]; k++) {
                division->fails |=
                    bounds[k]->info->type.class != TYPE_INTEGER || bounds[k]->info->rank;
                take(bounds[k]->info, division);
            }
        }
        VEC_EACH (control, stmt->loop->controls)
            VEC_PUSH(division->indices, control->variable->info->symbol);
        Value *mask = stmt->loop->condition ? stmt->loop->condition->info : NULL;
        division->fails |= mask && (mask->type.class != TYPE_LOGICAL || mask->rank);
        take(mask, division);
    } else {
        division->fails = true;
    }
    stmt_each_child(stmt, take_statement, division);
    division->indices.count = indices;
}

// ---- Choosing ----

static void search(Value *value, void *chooser);

static bool hinders_host_test(const Value *value)
{
    return value_on_device(value) || value->is_extension || value->kind == VALUE_UNKNOWN ||
           (value->kind == VALUE_CALL && !symbol_is_pure(value->symbol));
}

static void look_for_hindrance(Expr *expr, void *found)
{
    *(bool *)found |= expr->info && hinders_host_test(expr->info);
}

// Divides `offload` and, if that succeeds, lists it.
static bool try_offload(const Chooser *chooser, Offload offload, int assignments)
{
    Division division = {chooser, .is_staged = assignments > 1};
    division.joins = offload.value && count_reductions(chooser, offload.value) > 1;
    Diversion diversion;
    diagnostics_divert(&diversion);
    if (!offload.value)
        take_statement((Stmt *)offload.stmt, &division);
    else if (value_is_designator(offload.value))
        take_designator(&division, offload.value);
    else
        take_operation(&division, offload.value);
    if (diagnostics_restore(&diversion) || division.fails)
        return false;
    VEC_EACH (call, division.calls)
        if ((*call)->symbol->runs == RUNS_ON_DEVICE)
            VEC_PUSH(offload.device_calls, *call);
    if (!division.has_device_array && !offload.device_calls.count) {
        bool is_hindered = offload.value && value_any(offload.value, hinders_host_test);
        if (!offload.value)
            stmt_walk_exprs((Stmt *)offload.stmt, look_for_hindrance, &is_hindered);
        if (!division.managed || division.has_host_array || is_hindered ||
            (offload.value && offload.value->rank))
            return false;
        offload.managed = division.managed;
    }
    offload.given = arena_table();
    VEC_EACH (part, division.given)
        if (g_hash_table_add(offload.given, *part) && !is_whole_variable(*part))
            search(*part, (void *)chooser);
    VEC_EACH (call, division.calls)
        if ((*call)->symbol->definition->scope->is_imported)
            VEC_PUSH(chooser->analysis->reached, (*call)->symbol->definition);
    Offload *kept = NEW(Offload);
    *kept = offload;
    VEC_PUSH(chooser->analysis->program->offloads, kept);
    return true;
}

bool is_offloaded_call(const Program *program, const Value *call)
{
    VEC_EACH (offload, program->offloads)
        VEC_EACH (known, (*offload)->device_calls)
            if (*known == call)
                return true;
    return false;
}

static bool is_reducible(Value *array)
{
    return array && is_in_place(array) && array->rank > 0 && type_is_numeric(array->type) &&
           array->type.kind <= LARGEST_KIND && !array_of_parts(array) &&
           (value_on_device(array) || (is_declared_managed(array) && value_is_whole_array(array)));
}

bool runtime_reduces(const Value *call)
{
    Value *array = call->operands.count ? call->operands.items[0] : NULL;
    switch (call->kind == VALUE_INTRINSIC ? call->intrinsic : INTRINSIC_NONE) {
    case INTRINSIC_DOT_PRODUCT:
        return is_reducible(array) && is_reducible(call->operands.items[1]) &&
               type_equal(array->type, call->operands.items[1]->type);
    case INTRINSIC_SUM:
    case INTRINSIC_PRODUCT:
    case INTRINSIC_MAXVAL:
    case INTRINSIC_MINVAL:
    case INTRINSIC_MAXLOC:
    case INTRINSIC_MINLOC: {
        Value *mask = value_argument(call, "mask");
        return is_reducible(array) && !value_argument(call, "back") &&
               (!value_argument(call, "dim") || array->rank == 1) &&
               (!mask || (is_in_place(mask) && value_on_device(mask) && mask->rank > 0 &&
                          !array_of_parts(mask)));
    }
    default:
        return false;
    }
}

// Whether less crosses the bus, or the host has less to do, if only its result comes back.
static bool is_worth_offloading(const Chooser *chooser, const Value *value)
{
    while (value->kind == VALUE_PARENTHESES)
        value = value->operands.items[0];
    if (value->type.class == TYPE_DERIVED || value->rank > MOST_FETCHED_RANK ||
        runtime_reduces(value))
        return false;
    if (count_reductions(chooser, value) > 1)
        return true;
    if (value_is_designator(value))
        return is_resident(chooser, value) && value_has_vector_subscript(value);
    VEC_EACH (operand, value->operands)
        if (is_elementwise(value) && *operand && (*operand)->rank > 0 &&
            !comes_from_device(chooser, *operand, true))
            return false;
    return (value->kind != VALUE_ARRAY || value_any(value, is_reduction)) &&
           has_resident_operand(chooser, value, true);
}

// Finds the largest expressions within a value that the device should evaluate.
static void search(Value *value, void *context)
{
    const Chooser *chooser = context;
    if (value->constant || value->kind == VALUE_IMPLIED_DO || is_inquiry(value))
        return;
    if (!value->syntax || !is_worth_offloading(chooser, value) ||
        !try_offload(chooser, (Offload){chooser->stmt, .value = value}, 0))
        value_each_child(value, search, context);
}

static void search_syntax(Expr *expr, void *chooser)
{
    if (expr->info)
        search(expr->info, chooser);
    else if (expr->kind != EXPR_IMPLIED_DO)
        expr_each_child(expr, search_syntax, chooser);
}

// Whether an elementwise expression has the target itself as an operand, and so its shape.
static bool has_shape_of(const Value *value, const Value *target)
{
    if (value->kind == VALUE_SYMBOL)
        return target->kind == VALUE_SYMBOL && value->symbol == target->symbol;
    for (int k = 0; is_elementwise(value) && k < value->operands.count; k++)
        if (value->operands.items[k] && has_shape_of(value->operands.items[k], target))
            return true;
    return false;
}

// Or fills an array with a scalar of the host's.
static bool copies_within_device(const Stmt *assignment)
{
    Value *value = assignment->assignment.value->info;
    return is_device_array(assignment->assignment.target->info) &&
           (value->rank ? is_device_array(value) : !value_any(value, hinders_host_test));
}

// Whole arrays that are only set up in a row are not worth a kernel each.
static void find_device_work(Stmt *stmt, void *found)
{
    const bool assigns =
        stmt->kind == STMT_ASSIGNMENT && stmt->info && !stmt->info->is_statement_function;
    Value *target = assigns ? stmt->assignment.target->info : NULL,
          *value = assigns ? stmt->assignment.value->info : NULL;
    *(bool *)found |= stmt->kind == STMT_KERNEL_DO ||
                      (assigns && is_device_array(target) &&
                       (copies_within_device(stmt) ? !is_whole_variable(target)
                                                   : value_any(value, is_device_array)));
}

// Whether a kernel for it might share a launch: with its own next run, or with the nearest
// statement on either side that does more than assign a scalar.
static bool has_device_neighbour(const Stmt *stmt)
{
    const Stmt *parent = stmt->parent;
    const StmtList list = parent ? parent->body : stmt->info->scope->unit->body;
    bool is_found = parent && parent->kind == STMT_DO;
    for (int k = 0; k < list.count; k++)
        for (int side = -1; list.items[k] == stmt && side <= 1; side += 2) {
            int at = k + side;
            while (at >= 0 && at < list.count && list.items[at]->kind == STMT_ASSIGNMENT &&
                   list.items[at]->assignment.target->info &&
                   !list.items[at]->assignment.target->info->rank)
                at += side;
            if (at >= 0 && at < list.count)
                stmt_walk(list.items[at], find_device_work, &is_found);
        }
    return is_found || (parent && has_device_neighbour(parent));
}

static bool choose_assignment(const Chooser *chooser, const Stmt *stmt)
{
    Value *target = stmt->assignment.target->info, *value = stmt->assignment.value->info;
    if (target->rank <= 0 || !is_resident(chooser, target))
        return false;
    const bool reallocates = value_has(target, ATTR_ALLOCATABLE) && value->rank &&
                             !chooser->analysis->options->no_reallocation &&
                             !has_shape_of(value, target);
    const bool is_copy = is_transfer(target, value) &&
                         (is_in_place(value) || !comes_from_device(chooser, value, true));
    if (is_copy && !(copies_within_device(stmt) && has_device_neighbour(stmt)))
        return false;
    return try_offload(chooser, (Offload){stmt, .is_copy = is_copy, .reallocates = reallocates}, 1);
}

static void count_assignment(Stmt *stmt, void *count)
{
    *(int *)count +=
        stmt->kind == STMT_ASSIGNMENT || (stmt->kind == STMT_ELSEWHERE && stmt->condition);
}

// No code may come between these directives of OpenMP and their statements.
static bool may_be_bound_to_directive(const Chooser *chooser, const Stmt *stmt)
{
    return stmt->info->is_host_atomic || (chooser->analysis->options->openmp &&
                                          stmt->kind == STMT_DO && stmt->loop->controls.count);
}

static void choose_in_statement(Stmt *stmt, void *context)
{
    Chooser chooser = *(const Chooser *)context;
    chooser.stmt = stmt;
    if (!stmt->info || stmt->info->context != CODE_HOST || stmt->info->is_statement_function ||
        stmt->kind == STMT_KERNEL_DO || (stmt->kind == STMT_ACC && stmt->acc.roles & ACC_COMPUTE))
        return;
    const Value *call = stmt->info->call;
    if (stmt->kind == STMT_WHERE || stmt->kind == STMT_FORALL) {
        int assignments = 0;
        stmt_walk(stmt, count_assignment, &assignments);
        try_offload(&chooser, (Offload){.stmt = stmt}, assignments);
        return;
    }
    if (call ? call->kind == VALUE_CALL && has_resident_operand(&chooser, call, true) &&
                   try_offload(&chooser, (Offload){.stmt = stmt}, 1)
             : stmt->kind == STMT_ASSIGNMENT && choose_assignment(&chooser, stmt))
        return;
    const bool reads_in_order = stmt->kind == STMT_IO && text_equal(stmt->keyword, "read");
    if (stmt_is_executable(stmt) && stmt->kind != STMT_ACC && stmt->kind != STMT_CONCURRENT &&
        !reads_in_order && !may_be_bound_to_directive(&chooser, stmt)) {
        if (stmt->kind == STMT_ASSIGNMENT)
            search(stmt->assignment.value->info, &chooser);
        else
            stmt_each_expr(stmt, search_syntax, &chooser);
    }
    stmt_each_child(stmt, choose_in_statement, context);
}

// ---- Which of the arrays that -gpu=managed has moved are likely to lie on the device ----

typedef struct {
    GHashTable *arrays;
    bool has_grown;
} Residents;

static bool is_moved_array(const Value *value)
{
    return value && value->space == SPACE_MANAGED && value_is_variable(value);
}

static void note_managed(Expr *expr, void *context)
{
    Residents *residents = context;
    if (is_moved_array(expr->info))
        residents->has_grown |= g_hash_table_add(residents->arrays, value_last_symbol(expr->info));
}

// An actual argument lies where its dummy does.
static void note_passing(Value *call, void *context)
{
    Residents *residents = context;
    const Symbol *callee = call->kind == VALUE_CALL ? call->symbol->definition : NULL;
    for (int k = 0; callee && k < MIN(call->operands.count, callee->dummies.count); k++) {
        Symbol *dummy = callee->dummies.items[k];
        if (!dummy || dummy->rank <= 0 || !is_moved_array(call->operands.items[k]))
            continue;
        Symbol *actual = value_last_symbol(call->operands.items[k]);
        if (g_hash_table_contains(residents->arrays, dummy) ||
            g_hash_table_contains(residents->arrays, actual))
            residents->has_grown |= g_hash_table_add(residents->arrays, dummy) |
                                    g_hash_table_add(residents->arrays, actual);
    }
}

static void note_calls(Expr *expr, void *residents)
{
    if (expr->info)
        note_passing(expr->info, residents);
}

static void note_statement(Stmt *stmt, void *residents)
{
    if (!stmt->info)
        return;
    if (stmt->info->context != CODE_HOST || (stmt->kind == STMT_CALL && stmt->call.chevrons)) {
        stmt_walk_exprs(stmt, note_managed, residents);
        return;
    }
    if (stmt->info->call)
        note_passing(stmt->info->call, residents);
    else if (stmt->kind == STMT_ASSIGNMENT)
        stmt_walk_exprs(stmt, note_calls, residents);
    stmt_each_child(stmt, note_statement, residents);
}

static void each_host_statement(UnitList units, void (*visit)(Stmt *, void *), void *context)
{
    VEC_EACH (unit, units) {
        if ((*unit)->info->scope->is_device_code)
            continue;
        VEC_EACH (stmt, (*unit)->body)
            visit(*stmt, context);
        each_host_statement((*unit)->contained, visit, context);
    }
}

void choose_offloads(const Scope *file)
{
    Analysis *analysis = file->names->analysis;
    const UnitList units = analysis->program->tree->units;
    Residents residents = {arena_table(), analysis->options->managed};
    while (residents.has_grown) {
        residents.has_grown = false;
        each_host_statement(units, note_statement, &residents);
    }
    each_host_statement(units, choose_in_statement, &(Chooser){analysis, residents.arrays, NULL});
}
