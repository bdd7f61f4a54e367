// Checks that the device can reach all that device code names.
#include "sema/expression.h"

// ---- Modules without a summary ----

static void find_blame(Value *value, void *module)
{
    const char **found = module;
    if (!*found && value->symbol)
        *found = value->symbol->opaque_module;
    if (!*found && value->generic)
        *found = value->generic->opaque_module;
    if (!*found && value->type.derived && value->type.derived->is_partial)
        *found = value->type.derived->definition->info->symbol->opaque_module;
}

const char *value_opaque_module(Value *value)
{
    const char *module = NULL;
    value_walk(value, find_blame, (void *)&module);
    return module;
}

void report_opaque(Location at, const char *what, const char *module)
{
    if (g_str_has_prefix(module, "ieee_") || g_str_has_prefix(module, "iso_"))
        error_at(at, "%s of module '%s' is not supported in device code", what, module);
    else
        error_at(at,
                 "device code needs %s, which may depend on module '%s'; that module has no "
                 "summary (%s.cufmod), so rebuild it with cufc or name its folder with -I",
                 what, module, module);
}

// ---- Data ----

// A fault elsewhere may be why something is unknown, and one message is then enough.
static void report_unknown(Value *value, const char *property)
{
    const char *module = value_opaque_module(value);
    if (module)
        report_opaque(value->at, quote(value), module);
    else if (error_count() == 0)
        error_at(value->at, "the %s of %s cannot be worked out for device code", property,
                 quote(value));
}

static bool is_host_memory(MemorySpace space)
{
    return space == SPACE_HOST || space == SPACE_PINNED;
}

// The host array that a designator reads, or NULL. A loop receives a copy of a host scalar, with
// its fixed-size components; and it may look for device data through a host array of structures.
static const Value *host_array_part(const Value *designator)
{
    if (!is_host_memory(designator->space))
        return NULL;
    for (const Value *part = designator; part; part = part->base) {
        if (!value_is_whole_array(part))
            continue;
        bool is_inline = part->kind == VALUE_COMPONENT && part->symbol->shape == SHAPE_EXPLICIT;
        if (!is_inline && !type_has(part->type, HAS_DEVICE_COMPONENT))
            return part;
    }
    return NULL;
}

static void check_loop_data(const Context *context, const Value *designator, const Symbol *root)
{
    const Value *array = host_array_part(designator);
    if (!array || is_private_in_loop(context, root))
        return;
    if (array->kind == VALUE_SYMBOL)
        error_at(array->at,
                 "the loop runs on the device, but %s is a host array; list it in "
                 "private(), or declare it device or managed",
                 quote(array));
    else
        error_at(array->at,
                 "the loop runs on the device, but %s is a host array; declare it "
                 "device or managed",
                 quote(array));
}

static void check_procedure_data(const Value *designator, const Symbol *root)
{
    if (!is_host_memory(root->space) || root->acc_declared || root->is_index ||
        root->scope->kind == SCOPE_CONSTRUCT)
        return;
    error_at(designator->at,
             "device code cannot use '%s', which is host data; declare it device, "
             "constant or managed, or pass it as an argument",
             root->name);
    if (root->at.line)
        note_at(root->at, "'%s' is declared here", root->name);
}

static void check_designator(const Context *context, Value *designator, bool reads_data)
{
    const Symbol *root = value_root(designator);
    if (!root)
        return;
    if (!type_is_known(designator->type) || designator->rank == RANK_UNKNOWN)
        report_unknown(designator, "type");
    else if (root->kind == SYMBOL_CONSTANT && !root->constant)
        report_unknown(designator, "value");
    else if (root->kind == SYMBOL_VARIABLE && context->code == CODE_DEVICE)
        check_procedure_data(designator, root);
    else if (root->kind == SYMBOL_VARIABLE && context->code == CODE_LOOP && reads_data)
        check_loop_data(context, designator, root);
}

// ---- The walk ----

static void check_value(Value *value, void *context);

static void check_subscripts(const Context *context, const Value *designator)
{
    for (const Value *part = designator; part; part = part->base) {
        if (!value_is_designator(part)) {
            check_value((Value *)part, (void *)context);
            return;
        }
        Value subscripts = {.subscripts = part->subscripts};
        value_each_child(&subscripts, check_value, (void *)context);
    }
}

static void check_call(const Context *context, const Value *call)
{
    Symbol *body = call->symbol->definition;
    if (call->symbol->body)
        check_value(call->symbol->body, (void *)context);
    else if (body && body->scope->is_imported)
        VEC_PUSH(context->scope->names->analysis->reached, body);
}

static bool check_intrinsic(const Context *context, Value *call)
{
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    bool runs_anywhere = call->intrinsic == INTRINSIC_MVBITS ||
                         call->intrinsic == INTRINSIC_C_F_POINTER ||
                         call->intrinsic == INTRINSIC_MOVE_ALLOC;
    if (row->class >= CLASS_SYSTEM && !runs_anywhere)
        error_at(call->at, "the intrinsic '%s' runs only on the host", row->name);
    Value *subject = row->class == CLASS_INQUIRY ? call->operands.items[0] : NULL;
    if (!subject || !value_is_designator(subject))
        return false;
    check_designator(context, subject, false);
    check_subscripts(context, subject);
    for (int i = 1; i < call->operands.count; i++)
        if (call->operands.items[i])
            check_value(call->operands.items[i], (void *)context);
    return true;
}

static void check_value(Value *value, void *context)
{
    if (value->constant)
        return;
    if (value_is_designator(value)) {
        check_designator(context, value, true);
        check_subscripts(context, value);
        return;
    }
    if (value->kind == VALUE_INTRINSIC && check_intrinsic(context, value))
        return;
    if (value->kind == VALUE_CALL)
        check_call(context, value);
    int errors = error_count();
    value_each_child(value, check_value, context);
    bool is_unknown = value->kind == VALUE_UNKNOWN ||
                      (!type_is_known(value->type) && value->intrinsic != INTRINSIC_NULL);
    if (is_unknown && error_count() == errors)
        report_unknown(value, "type");
}

void check_device_value(const Context *context, Value *value)
{
    if (value && context->code != CODE_HOST)
        check_value(value, (void *)context);
}
