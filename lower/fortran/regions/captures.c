// Decides which part of each designator in a directive loop the host evaluates. It takes as much
// as it can, so `self%w(i, j)` passes the array `self%w`, and `self%n` one integer.
#include "lower/fortran/regions/captures.h"

#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/usage.h"

struct Captures {
    const LoopRequest *request;
    LoweredLoop *loop;
    const Scope *scope;   // of the directive
    OperandList operands; // of the loop's arguments
    // Host structures that the loop both changes and uses as a whole, and so must take in one
    // piece.
    GHashTable *indivisible;
};

typedef struct {
    Routine *routine;
    bool is_invariant;
} Invariance;

static bool is_on_host(const Value *value)
{
    return value->space == SPACE_HOST || value->space == SPACE_PINNED;
}

static bool is_outer(const Captures *captures, const Symbol *symbol)
{
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || symbol->builtin)
        return false;
    return symbol_is_module_entity(symbol) || scope_contains(symbol->scope, captures->scope);
}

static void check_invariant(Value *value, void *context)
{
    Invariance *check = context;
    Routine *r = check->routine;
    if (value->kind == VALUE_CALL)
        check->is_invariant &= value->symbol->runs != RUNS_ON_DEVICE;
    if (value->kind == VALUE_SYMBOL && value->symbol->kind == SYMBOL_VARIABLE)
        check->is_invariant &= is_outer(r->captures, value->symbol);
}

bool is_invariant(Routine *r, const Value *value)
{
    Invariance check = {r, true};
    if (!value || value->constant)
        return true;
    value_walk((Value *)value, check_invariant, &check);
    return check.is_invariant && !effects_change(r->effects, value);
}

static bool has_invariant_subscripts(Routine *r, const Value *designator)
{
    for (const Value *part = designator; part; part = part->base) {
        VEC_EACH (subscript, part->subscripts) {
            if (!is_invariant(r, subscript->index) || !is_invariant(r, subscript->lower) ||
                !is_invariant(r, subscript->upper) || !is_invariant(r, subscript->stride))
                return false;
        }
    }
    return true;
}

static bool is_defined(Routine *r, const Value *value)
{
    VEC_EACH (definition, r->effects->definitions) {
        if (is_on_host(*definition) == is_on_host(value) && may_share_storage(*definition, value))
            return true;
    }
    return value->kind == VALUE_SYMBOL && !is_on_host(value) &&
           effects_define(r->effects, value->symbol);
}

static void note_whole_use(Value *reference, void *context)
{
    Routine *r = context;
    if (is_on_host(reference) && reference->type.class == TYPE_DERIVED && is_defined(r, reference))
        g_hash_table_add(r->captures->indivisible, value_root(reference));
}

static void note_whole_uses(Value *value, void *context)
{
    each_reference(value, note_whole_use, context);
}

Captures *captures_new(Routine *r, const LoopRequest *request, LoweredLoop *loop)
{
    Captures *captures = r->captures = NEW(Captures);
    *captures =
        (Captures){request, loop, request->key->info->scope, .indivisible = arena_table_passing()};
    VEC_EACH (stmt, request->body)
        each_nested_value(*stmt, note_whole_uses, r);
    return captures;
}

// `self%w` becomes self_w.
static const char *name_of(const Value *value)
{
    if (value->kind == VALUE_SYMBOL || value->kind == VALUE_CALL)
        return value->symbol->name;
    if (value->kind == VALUE_COMPONENT)
        return text_format("%s_%s", name_of(value->base), value->symbol->name);
    return value->base ? name_of(value->base) : intrinsic_row(value->intrinsic)->name;
}

// What import_variable() needs to know of a value that is not a whole variable or component.
static const Symbol *declaration_of(const Value *value)
{
    if (value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT)
        return value->symbol;
    Symbol *scalar = NEW(Symbol);
    *scalar = (Symbol){.name = name_of(value), .at = value->at, .type = value->type};
    return scalar;
}

static Import import_of(Routine *r, const Value *value, Passing passing)
{
    const Symbol *symbol = declaration_of(value);
    return (Import){.name = name_of(value),
                    .symbol = symbol,
                    .source = {.argument = r->captures->loop->arguments.count},
                    .by_value = passing == PASS_VALUE ||
                                (passing == PASS_CONSTANT && travels_by_value(r, symbol))};
}

static Operand *add_argument(Routine *r, const Value *value, Passing passing, Operand *operand)
{
    bool is_changed = passing != PASS_BOUNDS && value_is_variable(value) && is_defined(r, value);
    VEC_PUSH(r->captures->loop->arguments, (LoopArgument){(Value *)value, passing, is_changed});
    VEC_PUSH(r->captures->operands, operand);
    return operand;
}

// Explicit-shape arrays of one scope have equal bounds where they are declared alike. Taking those
// from one of them lets the compiler share the arithmetic of their subscripts.
static void share_bounds(const Captures *captures, const Symbol *array, IrVariable *view)
{
    for (int n = 0; array->shape == SHAPE_EXPLICIT && n < captures->operands.count; n++) {
        const Value *known = captures->loop->arguments.items[n].value;
        const Symbol *other = known->symbol;
        const IrVariable *model = captures->operands.items[n]->view;
        if (!model || known->kind != VALUE_SYMBOL || other->shape != SHAPE_EXPLICIT ||
            other->scope != array->scope || other->cray_pointer || symbol_has(other, ATTR_OPTIONAL))
            continue;
        for (int k = 0; k < MIN(array->rank, other->rank); k++) {
            if (same_value(array->bounds[k].lower, other->bounds[k].lower) &&
                same_value(array->bounds[k].upper, other->bounds[k].upper))
                view->dimensions[k] = model->dimensions[k];
        }
    }
}

static Operand *capture(Routine *r, const Value *value, Passing passing)
{
    Captures *captures = r->captures;
    for (int k = 0; k < captures->operands.count; k++) {
        const LoopArgument *known = &captures->loop->arguments.items[k];
        if (known->passing == passing && same_value(known->value, value))
            return captures->operands.items[k];
    }
    Import import = import_of(r, value, passing);
    IrVariable *variable = import_variable(r, &import);
    variable->at = value->at;
    variable->may_alias = false;
    if (value->kind == VALUE_SYMBOL && !value->symbol->cray_pointer)
        share_bounds(captures, value->symbol, variable);
    IrStmtList *outer = enter(r, r->prologue);
    Operand *operand = stored_operand(r, value->type, variable);
    r->out = outer;
    if (symbol_has(import.symbol, ATTR_OPTIONAL))
        operand->present = is_not_null(value->rank > 0 ? variable->base : presence_input(&import));
    add_argument(r, value, passing, operand);
    // OpenACC has made its own search.
    if (passing == PASS_VALUE && VEC_LAST(captures->loop->arguments).is_defined &&
        !captures->request->takes_host_arrays)
        variable->read_after_loop = is_read_after(captures->request->key, value);
    return operand;
}

static bool is_shared_scalar(Routine *r, const Value *value)
{
    const LoopRequest *request = r->captures->request;
    VEC_EACH (shared, request->shared_scalars) {
        if (same_value(*shared, value) || same_value(*shared, value->base))
            return true;
    }
    return request->depth == 0 && is_defined(r, value);
}

static Operand *capture_host_data(Routine *r, const Value *value)
{
    if (value->rank == 0)
        return capture(r, value, is_shared_scalar(r, value) ? PASS_ADDRESS : PASS_VALUE);
    if (!r->captures->request->takes_host_arrays)
        refuse(r, value->at,
               "'%s' is a host array, which a device loop cannot use; name it in private(), or "
               "declare it device or managed",
               value_last_symbol(value)->name);
    return capture(r, value, PASS_ADDRESS);
}

// Whether it lies within the bytes of an array, rather than behind one of its components.
static bool is_inside_array(const Value *value)
{
    while (value->kind == VALUE_COMPONENT && value->symbol->shape != SHAPE_DEFERRED &&
           !symbol_has(value->symbol, ATTR_POINTER) && !symbol_has(value->symbol, ATTR_ALLOCATABLE))
        value = value->base;
    return value->kind == VALUE_ELEMENT;
}

// Whether the host can reach this component or element without reading device memory.
static bool is_host_reachable(Routine *r, const Value *value)
{
    const Value *base = value->base;
    bool is_element = value->kind == VALUE_ELEMENT && value->rank == 0 &&
                      (value->type.class == TYPE_DERIVED || base->kind == VALUE_SYMBOL) &&
                      !r->captures->request->takes_host_arrays;
    if (!value->syntax || !is_on_host(base) ||
        !(is_element || (value->kind == VALUE_COMPONENT && base->rank == 0)))
        return false;
    // A host array has one copy on the device, so no part of it may travel separately.
    if (g_hash_table_contains(r->captures->indivisible, value_root(value)) ||
        (r->captures->request->takes_host_arrays && is_inside_array(value)))
        return false;
    return has_invariant_subscripts(r, value);
}

// A fixed array inside a host structure travels by value, as the structure would.
static Operand *capture_component(Routine *r, const Value *value)
{
    bool is_embedded =
        is_on_host(value) && value->rank > 0 && value->symbol->shape == SHAPE_EXPLICIT;
    if (!is_embedded || r->captures->request->takes_host_arrays)
        return NULL;
    if (is_defined(r, value))
        refuse(r, r->function->at,
               "'%s' is a host array, which a device loop cannot assign; name '%s' in private()",
               value->symbol->name, value_root(value)->name);
    return capture(r, value, PASS_VALUE);
}

static Operand *capture_inquiry(Routine *r, const Value *call)
{
    const Value *subject = call->operands.count > 0 ? call->operands.items[0] : NULL;
    if (intrinsic_row(call->intrinsic)->class != CLASS_INQUIRY || call->rank > 0 || !subject ||
        !call->syntax || call->intrinsic == INTRINSIC_LOC || call->intrinsic == INTRINSIC_C_LOC)
        return NULL;
    const Symbol *root = value_root(subject);
    bool host_knows = is_on_host(subject) || call->intrinsic == INTRINSIC_PRESENT ||
                      (subject->kind == VALUE_SYMBOL && subject->rank == 0);
    if (!is_outer(r->captures, root) || !host_knows || !is_invariant(r, call) ||
        g_hash_table_contains(r->effects->repointed, root))
        return NULL;
    return capture(r, call, PASS_VALUE);
}

// The bounds of a loop that was meant to be mapped may call the host's functions.
static Operand *capture_host_call(Routine *r, const Value *call)
{
    const Symbol *callee = call->symbol;
    bool is_hosts = callee->kind == SYMBOL_PROCEDURE && callee->runs == RUNS_ON_HOST;
    return is_hosts && call->rank == 0 && call->syntax && is_invariant(r, call)
               ? capture(r, call, PASS_VALUE)
               : NULL;
}

Operand *captured_operand(Routine *r, const Value *value)
{
    if (!r->captures)
        return NULL;
    if (value->kind == VALUE_INTRINSIC)
        return capture_inquiry(r, value);
    if (value->kind == VALUE_CALL)
        return capture_host_call(r, value);
    const Symbol *root = value_root(value);
    if (!is_outer(r->captures, root) || g_hash_table_lookup(r->bindings, root))
        return NULL;
    // A module's scalar may be the target of a reduction only as the loop's own input.
    // OpenACC finds the copy of a host variable for itself.
    bool is_found = r->captures->request->takes_host_arrays && root->space <= SPACE_PINNED;
    if (variable_has_exporter(root) && !is_found &&
        (root->rank > 0 || root->type.class == TYPE_DERIVED || !effects_define(r->effects, root)))
        return NULL;
    if (value->kind != VALUE_SYMBOL && !is_host_reachable(r, value))
        return NULL;
    Operand *embedded = value->kind == VALUE_COMPONENT ? capture_component(r, value) : NULL;
    if (embedded)
        return embedded;
    if (is_on_host(value))
        return capture_host_data(r, value);
    return capture(r, value, value->space == SPACE_CONSTANT ? PASS_CONSTANT : PASS_ADDRESS);
}

Operand *shape_operand(Routine *r, const Value *array)
{
    const Symbol *symbol = array->symbol;
    if (!r->captures || !is_outer(r->captures, symbol) || g_hash_table_lookup(r->bindings, symbol))
        return lower_value(r, array);
    Import import = import_of(r, array, PASS_BOUNDS);
    Operand *shape = array_operand(array->type, array->rank, NULL, NULL);
    shape->axes = imported_bounds(&import);
    for (int k = 0; k < shape->rank; k++) {
        if (!ir_constant(shape->axes[k].lower, NULL) || !ir_constant(shape->axes[k].extent, NULL))
            return add_argument(r, array, PASS_BOUNDS, shape);
    }
    return shape;
}

// Module data has inputs of its own, so anything that may be another name for some is marked too.
static bool may_be_module_data(const Value *value)
{
    const Symbol *root = value_root(value);
    for (; root && root->selector; root = value_root(value))
        value = root->selector;
    return root && (symbol_is_module_entity(root) && variable_has_exporter(root));
}

static bool is_open_to_pointers(const Value *value)
{
    for (const Value *part = value; part; part = part->base) {
        const Symbol *symbol = part->symbol;
        if (symbol &&
            (symbol_has(symbol, ATTR_POINTER) || symbol_has(symbol, ATTR_TARGET) ||
             symbol->cray_pointer || (symbol->selector && is_open_to_pointers(symbol->selector))))
            return true;
    }
    return false;
}

void captures_finish(Routine *r)
{
    const Captures *captures = r->captures;
    const LoopArgument *arguments = captures->loop->arguments.items;
    for (int k = 0; k < captures->operands.count; k++) {
        if (arguments[k].passing != PASS_ADDRESS)
            continue;
        const Value *value = arguments[k].value;
        bool may_alias = is_open_to_pointers(value) || may_be_module_data(value);
        for (int other = 0; other < captures->operands.count; other++)
            may_alias |= other != k && value_is_variable(arguments[other].value) &&
                         may_share_storage(value, arguments[other].value);
        const Operand *operand = captures->operands.items[k];
        IrVariable *variable = operand->rank > 0 ? operand->view : operand->scalar->variable;
        variable->may_alias = may_alias;
        if (operand->rank > 0)
            variable->base->variable->may_alias = may_alias;
    }
}
