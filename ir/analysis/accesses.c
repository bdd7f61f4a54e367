// Traces each place that an expression reads or writes back to the variable that owns it.
#include "ir/analysis/effects.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"

#include <string.h>

enum { SMALL_ARRAY = 8, LAST_LEAF = 63 };

typedef struct {
    GHashTable *declared;
    IrAccessVisitor *visit; // NULL while only locating
    void *context;
    bool is_conditional; // the expression in hand may be skipped
} Walker;

// An access whose place is being traced.
typedef struct {
    IrAccess access;
    bool is_closed;  // further selections are not known to mean anything
    bool is_partial; // it is only some of its leaves
} Trace;

static void visit_value(Walker *walker, IrExpr *expr);
static void visit_effect(Walker *walker, IrExpr *expr);
static Trace trace_place(Walker *walker, IrExpr *place);
static Trace trace_target(Walker *walker, IrExpr *pointer, bool is_sequence);

// ---- Leaves ----

static int leaf_count(const IrType *type)
{
    if (type->kind == IR_FIXED_ARRAY && type->count <= SMALL_ARRAY)
        return (int)MIN(MAX(type->count, 1) * leaf_count(type->element), LAST_LEAF + 1);
    int count = type->kind == IR_COMPLEX ? 2 : 0;
    for (int k = 0; !type->is_union && k < type->fields.count && count <= LAST_LEAF; k++)
        count += leaf_count(type->fields.items[k].type);
    return CLAMP(count, 1, LAST_LEAF + 1);
}

uint64_t ir_all_leaves(const IrType *type)
{
    return UINT64_MAX >> (LAST_LEAF + 1 - leaf_count(type));
}

// Narrows the trace to a part that starts `skipped` leaves in; to somewhere within, if negative.
static void select_leaves(Trace *trace, const IrType *part, int skipped)
{
    trace->is_partial |= skipped < 0 || trace->is_closed;
    if (trace->is_partial)
        return;
    int first = trace->access.first_leaf = MIN(trace->access.first_leaf + skipped, LAST_LEAF);
    trace->access.leaves = ir_all_leaves(part) << first;
    trace->is_partial = first + leaf_count(part) > LAST_LEAF;
}

static const IrField *field_of(const IrExpr *member, int *skipped)
{
    const IrType *owner = ir_operand(member, 0)->type;
    *skipped = owner->kind == IR_COMPLEX ? member->text[0] == 'i' : 0;
    VEC_EACH (field, owner->fields) {
        if (text_equal(field->name, member->text)) {
            *skipped = owner->is_union ? -1 : *skipped;
            return field;
        }
        *skipped += leaf_count(field->type);
    }
    *skipped = owner->kind == IR_COMPLEX ? *skipped : -1;
    return NULL;
}

// ---- Tracing ----

bool ir_stands_for_target(const IrVariable *variable)
{
    return variable->type->kind == IR_POINTER && !variable->by_reference &&
           (variable->storage == IR_PARAMETER ||
            (variable->storage == IR_INPUT && variable->source.part == IR_PART_ADDRESS));
}

// A local pointer that stays within the object which it is declared to point at.
static bool keeps_target(const IrVariable *variable)
{
    return variable && variable->type->kind == IR_POINTER && variable->initial && !variable->rank &&
           !variable->by_reference && variable->facts && !variable->facts->is_redirected;
}

// `p++` or `p += n`.
static bool steps_pointer(const IrExpr *expr)
{
    return (expr->kind == IR_POST_ASSIGN || (expr->kind == IR_ASSIGN && expr->op)) &&
           expr->type->kind == IR_POINTER;
}

bool ir_is_scalar(const IrVariable *variable)
{
    return variable && !variable->rank && !ir_stands_for_target(variable) &&
           variable->storage != IR_SHARED && variable->storage != IR_TABLE;
}

static Trace whole(IrVariable *root, const IrType *type)
{
    return (Trace){.access = {.root = root, .leaves = ir_all_leaves(type)}};
}

static void add_step(Trace *trace, const IrExpr *part, unsigned axes)
{
    if (trace->is_closed)
        return;
    IrStep *step = arena_alloc_passing(sizeof(IrStep));
    *step = (IrStep){trace->access.path, part, axes};
    trace->access.path = step;
}

static void add_name(Trace *trace, IrVariable *variable)
{
    IrName *name = arena_alloc_passing(sizeof(IrName));
    *name = (IrName){trace->access.names, variable};
    trace->access.names = name;
}

// `flow` counts leaves from the start of the place.
static void report(const Walker *walker, Trace trace, IrFlow flow)
{
    IrAccess *access = &trace.access;
    uint64_t *masks[] = {&flow.exposed, &flow.unreached, &flow.written, &flow.killed,
                         &flow.partial};
    for (size_t k = 0; k < G_N_ELEMENTS(masks); k++)
        *masks[k] = trace.is_partial && *masks[k]
                        ? access->leaves
                        : *masks[k] << access->first_leaf & access->leaves;
    if (trace.is_partial) {
        flow.how |= IR_IN_PART;
        flow.partial = flow.written;
        flow.unreached = 0;
    }
    if (trace.is_partial || walker->is_conditional)
        flow.killed = 0;
    access->flow = flow;
    if (walker->visit)
        walker->visit(access, walker->context);
}

static IrFlow plainly(unsigned how)
{
    uint64_t read = how & IR_READS ? UINT64_MAX : 0, written = how & IR_WRITES ? UINT64_MAX : 0;
    return (IrFlow){how, read, how & IR_ESCAPES ? 0 : read, written, how & IR_ESCAPES ? 0 : written,
                    0};
}

// The memory behind a pointer or a descriptor that is itself in memory.
static Trace trace_beyond(Walker *walker, IrExpr *holder)
{
    Trace trace = trace_place(walker, holder);
    report(walker, trace, plainly(IR_READS));
    int skipped = 0;
    const IrField *field = holder->kind == IR_MEMBER ? field_of(holder, &skipped) : NULL;
    if (!field || !field->owns_target) {
        trace.access.pointer = holder;
        trace.access.path = NULL;
        trace.is_closed = false;
    }
    trace.access.is_indirect = trace.is_partial = true;
    trace.access.leaves = UINT64_MAX;
    return trace;
}

// A view or a reference is what it was bound to. Bound outside the statements in hand, it may have
// subscripts that have changed since, so it is known only by its own name.
static Trace trace_variable(Walker *walker, IrVariable *variable)
{
    IrExpr *bound = variable->rank           ? variable->base
                    : variable->by_reference ? variable->initial
                                             : NULL;
    if (!bound)
        return whole(variable, variable->type);
    Walker quiet = {.declared = walker->declared};
    Trace trace = variable->rank ? trace_target(&quiet, bound, true) : trace_place(&quiet, bound);
    if (!walker->declared || !g_hash_table_contains(walker->declared, variable)) {
        trace.access.path = NULL;
        trace.is_closed = false;
        add_step(&trace, ir_use(variable), 0);
    }
    add_name(&trace, variable);
    return trace;
}

static Trace trace_element(Walker *walker, Trace array, const IrExpr *element)
{
    for (int k = 1; k < element->operands.count; k++)
        visit_value(walker, ir_operand(element, k));
    const IrType *type = ir_operand(element, 0)->type;
    int64_t position = -1;
    if (element->kind == IR_SUBSCRIPT && type->kind == IR_FIXED_ARRAY && type->count <= SMALL_ARRAY)
        ir_constant(ir_operand(element, 1), &position);
    select_leaves(
        &array, element->type,
        position >= 0 && position < SMALL_ARRAY ? (int)position * leaf_count(element->type) : -1);
    add_step(&array, element, ~0U);
    return array;
}

static Trace trace_place(Walker *walker, IrExpr *place)
{
    g_assert(place);
    IrExpr *first = place->operands.count ? ir_operand(place, 0) : NULL;
    int skipped = 0;
    Trace trace = {.access.leaves = UINT64_MAX, .is_closed = true, .is_partial = true};
    if (place->kind == IR_VARIABLE) {
        trace = trace_variable(walker, place->variable);
    } else if (!first || !ir_is_place(place)) {
        visit_value(walker, place);
        trace.access.root = ir_variable("value", (Location){0}, IR_TABLE, place->type);
    } else if (place->kind == IR_MEMBER) {
        trace = trace_place(walker, first);
        field_of(place, &skipped);
        select_leaves(&trace, place->type, skipped);
        trace.is_closed |= first->type->is_union;
        add_step(&trace, place, 0);
    } else if (place->kind == IR_DEREFERENCE) {
        trace = trace_target(walker, first, false);
    } else if (place->kind == IR_ELEMENT) {
        bool is_view = first->kind == IR_VARIABLE && first->variable->rank;
        trace = trace_element(walker, (is_view ? trace_place : trace_beyond)(walker, first), place);
    } else if (first->type->kind == IR_POINTER) {
        trace = trace_target(walker, first, true);
        trace.is_closed &= first->kind != IR_VARIABLE || trace.access.path;
        trace = trace_element(walker, trace, place);
    } else {
        trace = trace_element(walker, trace_place(walker, first), place);
    }
    trace.access.place = place;
    return trace;
}

// From the address of an element, all of its array can be reached, but for the axes that a section
// keeps fixed.
static Trace trace_sequence(Walker *walker, IrExpr *address)
{
    IrExpr *place = ir_operand(address, 0);
    Trace trace = trace_place(walker, place);
    bool is_element = place->kind == IR_ELEMENT || place->kind == IR_SUBSCRIPT;
    if (is_element && trace.access.path && trace.access.path->part == place) {
        trace.access.path = trace.access.path->outer;
        add_step(&trace, place, place->kind == IR_ELEMENT ? (unsigned)address->integer : 0);
    } else if (place->kind != IR_VARIABLE) {
        trace.access.path = NULL; // it may be a component of each element
    }
    if (place->kind == IR_SUBSCRIPT && ir_operand(place, 0)->type->kind == IR_FIXED_ARRAY)
        trace.access.leaves = ir_locate(ir_operand(place, 0)).leaves;
    return trace;
}

static Trace trace_target(Walker *walker, IrExpr *pointer, bool is_sequence)
{
    IrExpr *first = pointer->operands.count ? ir_operand(pointer, 0) : NULL;
    IrVariable *variable = ir_plain_variable(pointer);
    Trace trace = {.access = {.leaves = UINT64_MAX, .pointer = pointer}, .is_partial = true};
    if (pointer->kind == IR_ADDRESS) {
        trace = is_sequence ? trace_sequence(walker, pointer) : trace_place(walker, first);
    } else if (pointer->kind == IR_BASE || pointer->type->kind == IR_FIXED_ARRAY) {
        trace = trace_place(walker, pointer->kind == IR_BASE ? first : pointer);
        is_sequence = true;
    } else if (variable && ir_stands_for_target(variable)) {
        trace = whole(variable, variable->type->element);
        is_sequence |= variable->facts && variable->facts->assignments;
    } else if (variable && keeps_target(variable)) {
        const bool moves = variable->facts->assignments > 1;
        if (moves)
            report(walker, trace_place(walker, pointer), plainly(IR_READS));
        trace = trace_target(&(Walker){0}, variable->initial, is_sequence |= moves);
        trace.access.path = NULL;
        trace.is_closed = true;
        add_name(&trace, variable);
    } else if (steps_pointer(pointer) && keeps_target(ir_plain_variable(first))) {
        visit_effect(walker, pointer);
        trace = trace_target(&(Walker){0}, first, is_sequence = true);
    } else if (pointer->kind == IR_MEMBER && first && first->type->kind == IR_DESCRIPTOR) {
        trace = trace_beyond(walker, first);
    } else if (ir_is_place(pointer)) {
        trace = trace_beyond(walker, pointer);
    } else if (pointer->kind == IR_LIBRARY_CALL && first && first->type->kind == IR_DESCRIPTOR) {
        trace = trace_element(walker, trace_beyond(walker, first), pointer);
    } else if (first && first->type->element && pointer->op != IR_OP_COMMA &&
               (pointer->kind == IR_CAST || pointer->kind == IR_BINARY ||
                pointer->kind == IR_UNARY)) {
        if (pointer->kind == IR_BINARY)
            visit_value(walker, ir_operand(pointer, 1));
        trace = trace_target(walker, first, is_sequence |= pointer->kind != IR_UNARY);
    } else if (pointer->kind == IR_STRING_LITERAL || pointer->kind == IR_INTEGER_LITERAL) {
        trace = whole(ir_variable("text", (Location){0}, IR_TABLE, pointer->type), pointer->type);
    } else {
        visit_value(walker, pointer);
    }
    trace.is_closed |= is_sequence;
    trace.is_partial |= is_sequence;
    trace.access.place = NULL;
    return trace;
}

IrAccess ir_locate(IrExpr *place)
{
    return trace_place(&(Walker){0}, place).access;
}

IrAccess ir_locate_target(IrExpr *pointer)
{
    return trace_target(&(Walker){0}, pointer, false).access;
}

// ---- Calls ----

// `indirect` is what happens behind the components of the place.
static void report_passed(const Walker *walker, Trace trace, IrFlow flow, unsigned indirect)
{
    flow.how |= IR_IN_CALLEE;
    if (flow.how != IR_IN_CALLEE)
        report(walker, trace, flow);
    trace.access.is_indirect = trace.is_partial = true;
    if (indirect)
        report(walker, trace, plainly(indirect | IR_IN_CALLEE));
}

static void visit_passed_target(Walker *walker, IrExpr *pointer, IrFlow flow, unsigned indirect,
                                bool is_sequence)
{
    if (pointer->kind != IR_CONDITIONAL) {
        report_passed(walker, trace_target(walker, pointer, is_sequence), flow, indirect);
        return;
    }
    Walker either = *walker;
    either.is_conditional = true;
    visit_value(walker, ir_operand(pointer, 0));
    visit_passed_target(&either, ir_operand(pointer, 1), flow, indirect, is_sequence);
    visit_passed_target(&either, ir_operand(pointer, 2), flow, indirect, is_sequence);
}

void ir_visit_targets(IrExpr *pointer, IrAccessVisitor *visit, void *context)
{
    if (pointer->kind == IR_CONDITIONAL) {
        ir_visit_targets(ir_operand(pointer, 1), visit, context);
        ir_visit_targets(ir_operand(pointer, 2), visit, context);
    } else {
        report(&(Walker){.visit = visit, context}, trace_target(&(Walker){0}, pointer, true),
               plainly(IR_READS));
    }
}

// What a function does to the variables that it does not get as parameters. A region's are the
// host's.
static void report_outside(const Walker *walker, const IrFunction *callee, const IrFlows *flows)
{
    VEC_EACH (each, flows->all) {
        IrVariable *root = (*each)->root;
        IrFlow flow = (*each)->own;
        if (root && callee->kind == IR_REGION) {
            uint64_t kills = root->is_whole && !root->is_private && root->host &&
                             flow.killed == ir_all_leaves(root->type);
            flow = (IrFlow){flow.how, flow.exposed != 0, 0, flow.written != 0, kills, 0};
            root = root->host;
        }
        if (root ? root->storage == IR_PARAMETER : callee->kind == IR_REGION)
            continue;
        Trace trace = {{root, .leaves = UINT64_MAX}, true, !ir_is_scalar(root)};
        report_passed(walker, trace, flow, (*each)->how_indirect);
    }
}

static void visit_call(Walker *walker, const IrExpr *call)
{
    const IrFlows *flows = ir_function_flows(call->function);
    const IrVariableFlow anything = {.own = {IR_READS | IR_WRITES, UINT64_MAX, 0, UINT64_MAX, 0, 0},
                                     .how_indirect = IR_READS | IR_WRITES};
    for (int k = 0; k < call->operands.count; k++) // values first, since the callee runs last
        if (!call->function->parameters.items[k]->by_reference &&
            ir_operand(call, k)->type->kind != IR_POINTER)
            visit_value(walker, ir_operand(call, k));
    for (int k = 0; k < call->operands.count; k++) {
        const IrVariable *parameter = call->function->parameters.items[k];
        const IrVariableFlow *inside = flows ? ir_flow_of(flows, parameter) : &anything;
        IrExpr *actual = ir_operand(call, k);
        IrFlow flow = inside->own;
        if (!flows && parameter->is_input)
            flow = (IrFlow){IR_READS, .exposed = UINT64_MAX};
        if (parameter->is_output)
            flow.exposed = flow.unreached = 0;
        if (parameter->is_output && !flow.partial)
            flow.killed = flow.written;
        if (parameter->by_reference)
            report_passed(walker, trace_place(walker, actual), flow, inside->how_indirect);
        else if (actual->type->kind == IR_POINTER)
            visit_passed_target(walker, actual, flow, inside->how_indirect,
                                !flows || flow.how & IR_IN_PART);
        else if (actual->type->kind == IR_STRUCT)
            report_passed(walker, trace_place(&(Walker){0}, actual), (IrFlow){0},
                          inside->how_indirect);
    }
    if (flows)
        report_outside(walker, call->function, flows);
    else
        report_passed(walker, (Trace){{.leaves = UINT64_MAX}, true, true}, anything.own, 0);
}

static void visit_library_call(Walker *walker, const IrExpr *call)
{
    static const unsigned HOW[] = {
        ['r'] = IR_READS,
        ['w'] = IR_WRITES,
        ['f'] = IR_WRITES,
        ['u'] = IR_READS | IR_WRITES,
        ['a'] = IR_READS | IR_WRITES | IR_ATOMICALLY,
        ['c'] = IR_READS | IR_WRITES | IR_ATOMICALLY | IR_IN_ANY_ORDER,
        ['e'] = IR_READS | IR_WRITES | IR_ESCAPES,
    };
    const char *letter = ir_library_row(call->text)->pointers;
    VEC_EACH (operand, call->operands)
        if ((*operand)->type->kind != IR_POINTER)
            visit_value(walker, *operand);
    VEC_EACH (operand, call->operands) {
        if ((*operand)->type->kind != IR_POINTER)
            continue;
        Trace trace = trace_target(walker, *operand, strchr("rfe", *letter));
        const IrVariable *root = trace.access.root;
        VEC_EACH (size, call->operands) // a fill of the whole variable
            if (*letter == 'f' && root && !root->rank && !trace.access.is_indirect &&
                (size == operand + 1 || size == &VEC_LAST(call->operands)) &&
                ir_constant(*size, NULL) && (*size)->integer == root->type->bytes &&
                (size == operand + 1) == text_equal(call->text, "cufc::copy_string"))
                trace = whole(trace.access.root, root->type);
        report(walker, trace, plainly(HOW[(int)*letter]));
        letter += letter[1] != '\0';
    }
}

// ---- Expressions and statements ----

static void visit_value(Walker *walker, IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (!expr || !walker->visit || (expr->kind >= IR_LOWER && expr->kind <= IR_STRIDE))
        return;
    const bool decays =
        expr->type->kind == IR_POINTER && (expr->kind == IR_CAST || expr->kind == IR_BINARY) &&
        expr->op != IR_OP_COMMA && ir_operand(expr, 0)->type->kind == IR_FIXED_ARRAY;
    if (steps_pointer(expr)) {
        visit_effect(walker, expr);
        visit_value(walker, ir_operand(expr, 0));
    } else if (expr->kind == IR_ADDRESS || expr->kind == IR_BASE || decays ||
               keeps_target(variable) || (variable && ir_stands_for_target(variable))) {
        report(walker, trace_target(walker, expr, true),
               plainly(IR_READS | IR_WRITES | IR_ESCAPES));
    } else if (ir_is_place(expr)) {
        report(walker, trace_place(walker, expr), plainly(IR_READS));
    } else if (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN) {
        visit_effect(walker, expr);
    } else if (expr->kind == IR_CALL || expr->kind == IR_LIBRARY_CALL) {
        (expr->kind == IR_CALL ? visit_call : visit_library_call)(walker, expr);
    } else {
        bool compares = expr->kind == IR_BINARY && expr->type->kind != IR_POINTER;
        Walker later = *walker;
        VEC_EACH (operand, expr->operands) {
            if ((*operand)->type->kind == IR_POINTER && (compares || expr->type->kind == IR_BOOL))
                trace_target(&later, *operand, true);
            else
                visit_value(&later, *operand);
            later.is_conditional |=
                expr->kind == IR_CONDITIONAL || expr->op == IR_OP_AND || expr->op == IR_OP_OR;
        }
    }
}

// For an expression whose value is dropped.
static void visit_effect(Walker *walker, IrExpr *expr)
{
    if (expr && (expr->kind == IR_ASSIGN || expr->kind == IR_POST_ASSIGN)) {
        IrExpr *target = ir_operand(expr, 0);
        visit_value(walker, ir_operand(expr, 1));
        bool updates = expr->kind == IR_POST_ASSIGN || expr->op != IR_OP_NONE;
        if (target->kind != IR_VARIABLE || !ir_stands_for_target(target->variable))
            report(walker, trace_place(walker, target), plainly(IR_WRITES | (updates * IR_READS)));
    } else if (expr && expr->op == IR_OP_COMMA) {
        visit_effect(walker, ir_operand(expr, 0));
        visit_effect(walker, ir_operand(expr, 1));
    } else {
        visit_value(walker, expr);
    }
}

void ir_visit_accesses(const IrStmt *statement, GHashTable *declared, IrAccessVisitor *visit,
                       void *context)
{
    Walker walker = {declared, visit, context, false};
    IrVariable *variable = statement->variable;
    IrExpr *parts[] = {statement->value, statement->first, statement->last, statement->step};
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++) {
        walker.is_conditional = statement->kind == IR_WHILE && k > 0;
        const bool is_dropped = statement->kind == IR_EVALUATE || walker.is_conditional;
        (is_dropped ? visit_effect : visit_value)(&walker, parts[k]);
    }
    if (statement->kind == IR_DO)
        report(&walker, trace_place(&walker, ir_use(variable)),
               (IrFlow){IR_READS | IR_WRITES, .written = UINT64_MAX, .killed = UINT64_MAX});
    if (statement->kind != IR_DECLARE)
        return;
    for (int k = 0; k < variable->rank; k++) {
        visit_value(&walker, variable->dimensions[k].lower);
        visit_value(&walker, variable->dimensions[k].extent);
        visit_value(&walker, variable->dimensions[k].stride);
    }
    if (variable->base)
        trace_target(&walker, variable->base, true);
    else if (variable->initial && variable->by_reference)
        trace_place(&walker, variable->initial);
    else if (keeps_target(variable))
        trace_target(&walker, variable->initial, true);
    else
        visit_value(&walker, variable->initial);
    if (variable->initial && !variable->by_reference)
        report(&walker, whole(variable, variable->type), plainly(IR_WRITES));
}
