// Saved locals: those with `save` or an initial value. Most never carry a value from one call to
// the next, and so each thread can have its own. The others have one place on each device.
// The flow is followed in the source, where `work = 0` or an intent(out) argument assigns a whole
// array. ir_flows() cannot tell that of a long array, nor ir_sections() of one that is passed on.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/usage.h"
#include "sema/fortran/fold/fold.h"

// A set of the variable's elements, for a short vector; otherwise all or none.
typedef uint64_t Elements;
#define ALL_ELEMENTS UINT64_MAX

typedef struct {
    const Symbol *symbol;
    const Effects *effects;
    Elements assigned;   // on every path to the statement in hand
    Elements at_jumps;   // on every path to each jump so far
    const Value *target; // that the statement in hand assigns
    bool is_read_inside; // by an internal procedure
    bool is_recursive;   // the procedure is
    bool may_recur;      // the statement in hand may enter the procedure again
    bool is_carried;
} Flow;

// Those that a designator of the variable names; none if it cannot be told.
static Elements elements_of(const Value *value)
{
    if (value->kind != VALUE_ELEMENT || value->base->kind != VALUE_SYMBOL)
        return value->kind == VALUE_SYMBOL ? ALL_ELEMENTS : 0;
    bool is_whole = true;
    VEC_EACH (range, value->subscripts)
        is_whole &=
            range->kind == SUBSCRIPT_TRIPLET && !range->lower && !range->upper && !range->stride;
    const Symbol *array = value->base->symbol;
    int64_t index = 0, lower = 1, size = symbol_size(array);
    if (is_whole || array->rank != 1 || size < 1 || size >= 64 ||
        !value_integer(value->subscripts.items[0].index, &index) ||
        !symbol_lower_bound(array, 0, &lower) || index < lower || index >= lower + size)
        return is_whole ? ALL_ELEMENTS : 0;
    return ALL_ELEMENTS << size | UINT64_C(1) << (index - lower);
}

static void note_read(Value *value, void *context)
{
    Flow *flow = context;
    Elements read = elements_of(value) ? elements_of(value) : ALL_ELEMENTS;
    if (value != flow->target && value_root(value) == flow->symbol)
        flow->is_carried |= (read & ~flow->assigned) != 0;
}

static void note_call(Value *value, void *context)
{
    Flow *flow = context;
    if (value->kind == VALUE_CALL && value->symbol->kind == SYMBOL_STATEMENT_FUNCTION)
        each_reference(value->symbol->body, note_read, flow);
    else if (value->kind == VALUE_CALL && is_internal_procedure(value->symbol))
        flow->is_carried |= flow->is_read_inside && flow->assigned != ALL_ELEMENTS;
    flow->may_recur |= value->kind == VALUE_CALL && symbol_has(value->symbol, ATTR_RECURSIVE);
}

static void note_reads(Value *value, void *flow)
{
    each_reference(value, note_read, flow);
    value_walk(value, note_call, flow);
}

static const Value *defined_by(const Stmt *stmt, const Symbol *symbol)
{
    ValueList targets = {0};
    if (stmt->kind == STMT_POINTER_ASSIGNMENT ||
        (stmt->kind == STMT_ASSIGNMENT && !symbol_has(symbol, ATTR_POINTER)))
        VEC_PUSH(targets, stmt->assignment.target->info);
    if (stmt->kind == STMT_DO && stmt->loop->controls.count)
        VEC_PUSH(targets, stmt->loop->controls.items[0].variable->info);
    if (stmt->kind == STMT_ALLOCATE || stmt->kind == STMT_NULLIFY)
        VEC_EACH (object, stmt->allocation.objects)
            VEC_PUSH(targets, (*object)->info);
    const Value *call = stmt->kind == STMT_CALL ? stmt->info->call : NULL;
    for (int k = 0; call && call->kind == VALUE_CALL && k < call->symbol->dummies.count; k++)
        if (call->symbol->dummies.items[k] && call->symbol->dummies.items[k]->intent == INTENT_OUT)
            VEC_PUSH(targets, call->operands.items[k]);
    VEC_EACH (target, targets)
        if (*target && value_is_designator(*target) && value_root(*target) == symbol)
            return *target;
    return NULL;
}

static void follow(Flow *flow, StmtList list)
{
    VEC_EACH (each, list) {
        const Stmt *stmt = *each;
        if (g_hash_table_contains(flow->effects->targets, GINT_TO_POINTER(stmt->label)))
            flow->assigned &= flow->at_jumps;
        flow->target = defined_by(stmt, flow->symbol);
        flow->may_recur = false;
        each_own_value(stmt, note_reads, flow);
        if (flow->may_recur && flow->is_recursive)
            flow->assigned = flow->at_jumps = 0;
        flow->assigned |= flow->target ? elements_of(flow->target) : 0;
        if (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF)
            flow->at_jumps &= flow->assigned;

        Elements before = flow->assigned;
        follow(flow, stmt->body);
        Elements by_all = flow->assigned;
        VEC_EACH (branch, stmt->branches) {
            flow->assigned = before;
            each_own_value(*branch, note_reads, flow);
            follow(flow, (*branch)->body);
            by_all &= flow->assigned;
        }
        bool has_else = stmt->kind == STMT_IF && !stmt->construct_name && stmt->branches.count &&
                        !VEC_LAST(stmt->branches)->condition;
        flow->assigned = has_else ? by_all & (before | flow->at_jumps) : before & by_all;
    }
}

bool carries_value(Routine *r, const Symbol *symbol)
{
    const Scope *scope = symbol->scope;
    StmtList body = scope->construct ? scope->construct->body : scope->unit->body;
    Flow flow = {symbol, effects_of(r->lowering, body), .at_jumps = ALL_ELEMENTS,
                 .is_recursive = r->procedure && symbol_has(r->procedure, ATTR_RECURSIVE)};
    VEC_EACH (contained, scope->unit->contained) {
        Flow inside = {symbol, .effects = flow.effects};
        follow(&inside, (*contained)->body);
        flow.is_read_inside |= inside.is_carried;
    }
    follow(&flow, body);
    return flow.is_carried || symbol_has(symbol, ATTR_TARGET); // a pointer may outlast the call
}

// Its storage is a word that names the last thread to use it, and then the variable. Threads may
// share what only atomic functions change; any other sharing would be a race, and stops the
// program.
Operand *static_operand(Routine *r, const Symbol *symbol)
{
    bool is_pointer = symbol_has(symbol, ATTR_POINTER);
    const IrType *type = variable_for(r, symbol, IR_LOCAL)->type;
    type = is_pointer ? holder_type(type, symbol->rank) : type;
    int64_t count = is_pointer ? 1 : symbol_size(symbol), header = 16;
    IrVariable *storage = g_hash_table_lookup(r->lowering->module_data, symbol);
    if (!storage) {
        unsigned char *image = arena_alloc((size_t)(header + MAX(count, 0) * type->bytes));
        bool is_known =
            is_pointer ? !symbol->initial || symbol->initial->intrinsic == INTRINSIC_NULL
            : symbol->constant
                ? constant_store(symbol->constant, image + header)
                : !symbol->initial && !symbol->in_data && !default_value(r, symbol->type);
        if (!is_known || count < 0 || symbol_has(symbol, ATTR_ALLOCATABLE))
            refuse(
                r, symbol->at,
                "'%s' is saved between calls, which is not supported in device code for a variable "
                "of its sort; assign it before its first use, or make it device data of a module",
                symbol->name);
        storage = ir_variable(text_format("%s_saved", symbol->name), symbol->at, IR_INPUT,
                              ir_pointer_type(byte_type()));
        storage->source =
            (IrSource){text_format("%s_AT_%d", variable_exporter_name(symbol), symbol->at.line),
                       .part = IR_PART_ADDRESS,
                       .image = ir_string((char *)image, header + count * type->bytes)};
        storage->may_alias = true;
        g_hash_table_insert(r->lowering->module_data, (void *)symbol, storage);
    }
    bool is_guarded = is_pointer || !symbol_has(symbol, ATTR_SAVE);
    VEC_EACH (definition, r->effects->definitions)
        is_guarded |= value_root(*definition) == symbol &&
                      g_hash_table_contains(r->effects->assigned, *definition);
    IrExpr *address = ir_binary(IR_OP_ADD, ir_use(storage), number(header));
    if (is_guarded) {
        if (is_first_report(r, symbol->at, symbol->name))
            warning_at(symbol->at,
                       "'%s' is saved between calls, so only one thread of a launch may use it; to "
                       "give each its own, assign it before its first use",
                       symbol->name);
        const char *site = text_format("%s:%d", symbol->at.file, symbol->at.line);
        address = ir_library_call(
            "cufc::claim_saved", storage->type,
            IR_LIST(ir_use(storage), text_literal(site), text_literal(symbol->name)));
    }
    address = ir_cast(ir_pointer_type(type), address);
    if (is_pointer)
        return holder_operand(symbol, ir_dereference(address));
    Operand *operand = symbol->rank ? packed_operand(symbol->type, address, symbol->rank,
                                                     declared_bounds(r, symbol))
                                    : place_operand(symbol->type, ir_dereference(address));
    operand->name = symbol->name;
    return operand;
}
