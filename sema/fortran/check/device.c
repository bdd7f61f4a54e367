// Checks that the device can reach all that device code names.
#include "sema/fortran/expressions/expression.h"

// One message about a thing is enough for each procedure or loop.
static bool is_first_report(const Context *context, const void *thing)
{
    const void *place = scope_unit(context->scope);
    for (const Stmt *stmt = context->stmt; stmt; stmt = stmt->parent)
        if (stmt->kind == STMT_KERNEL_DO)
            place = stmt;
    GHashTable **reported = &context->scope->names->analysis->reported;
    bool is_first = table_get(*reported, thing) != place;
    table_put(reported, thing, place);
    return is_first;
}

// ---- Modules without a summary ----

static void find_blame(Value *value, void *culprit)
{
    const DerivedType *type = value->type.derived;
    const Symbol *suspects[] = {value->symbol, value_generic(value),
                                type && type->is_partial ? type->definition->info->symbol : NULL};
    const Symbol **found = culprit;
    for (size_t i = 0; i < G_N_ELEMENTS(suspects) && !*found; i++)
        if (suspects[i] && suspects[i]->opaque_module)
            *found = suspects[i];
}

static const Symbol *opaque_culprit(Value *value)
{
    const Symbol *culprit = NULL;
    value_walk(value, find_blame, (void *)&culprit);
    return culprit;
}

const char *value_opaque_module(Value *value)
{
    const Symbol *culprit = opaque_culprit(value);
    return culprit ? culprit->opaque_module : NULL;
}

void report_opaque(const Context *context, Location at, const char *what, const char *module)
{
    if (!is_first_report(context, module))
        return;
    if (g_str_has_prefix(module, "ieee_") || g_str_has_prefix(module, "iso_") ||
        g_str_has_prefix(module, "omp_lib"))
        error_at(at, "%s of module '%s' is not supported in device code", what, module);
    else
        error_at(at,
                 "device code needs %s, which may come from module '%s'; that module has no "
                 "summary (%s.cufmod), so rebuild it with cufc or name its folder with -I",
                 what, module, module);
}

// ---- Data ----

// A fault elsewhere may be why something is unknown, and one message is then enough.
static void report_unknown(const Context *context, Value *value, const char *property)
{
    const Symbol *culprit = opaque_culprit(value);
    if (culprit && culprit->kind == SYMBOL_OPAQUE)
        report_opaque(context, value->at, text_format("'%s'", culprit->name),
                      culprit->opaque_module);
    else if (culprit)
        report_opaque(context, value->at, text_format("the %s of '%s'", property, culprit->name),
                      culprit->opaque_module);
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
    if (!array || is_private_in_loop(context, root) || !is_first_report(context, array->symbol))
        return;
    error_at(array->at,
             "the loop runs on the device, but %s is a host array; %sdeclare it device or managed",
             quote(array), array->kind == VALUE_SYMBOL ? "list it in private(), or " : "");
}

static bool is_host_variable(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE && is_host_memory(symbol->space) &&
           !symbol->acc_declared && !symbol->is_index && symbol->scope->kind != SCOPE_CONSTRUCT;
}

static void find_host_variable(Value *value, void *found)
{
    if (value->constant)
        return;
    *(bool *)found |= value->kind == VALUE_SYMBOL && is_host_variable(value->symbol) &&
                      symbol_is_module_entity(value->symbol);
    value_each_child(value, find_host_variable, found);
}

bool reads_host_module(Value *value)
{
    bool found = false;
    if (value)
        find_host_variable(value, &found);
    return found;
}

static void check_designator(const Context *context, Value *designator, bool reads_data)
{
    const Symbol *root = value_root(designator);
    if (!root)
        return;
    if (!type_is_known(designator->type) || designator->rank == RANK_UNKNOWN) {
        report_unknown(context, designator, "type");
    } else if (root->kind == SYMBOL_CONSTANT && !root->constant) {
        report_unknown(context, designator, "value");
    } else if (root->kind == SYMBOL_VARIABLE && context->code == CODE_LOOP && reads_data) {
        check_loop_data(context, designator, root);
    } else if (context->code == CODE_DEVICE && is_host_variable(root) &&
               is_first_report(context, root)) {
        error_at(designator->at,
                 "device code cannot use '%s', which is host data; declare it device, "
                 "constant or managed, or pass it as an argument",
                 root->name);
        if (root->at.line)
            note_at(root->at, "'%s' is declared here", root->name);
    }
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
        if (part->kind == VALUE_ELEMENT)
            check_section(part);
        check_constant_operands(context, part);
        Value subscripts = {.subscripts = part->subscripts};
        value_each_child(&subscripts, check_value, (void *)context);
    }
}

// An actual argument may be a procedure, or an array of assumed size.
static void check_actual(Value *actual, void *context)
{
    if (has_assumed_size(actual))
        check_designator(context, actual, true);
    else if (actual->kind != VALUE_PROCEDURE)
        check_value(actual, context);
}

static void reach(const Context *context, const Symbol *procedure)
{
    Symbol *body = procedure->definition;
    if (body && body->scope->is_imported)
        VEC_PUSH(context->scope->names->analysis->reached, body);
}

static void check_call(const Context *context, const Value *call)
{
    if (call->symbol->body)
        check_value(call->symbol->body, (void *)context);
    reach(context, call->symbol);
    for (int i = 0; i < call->operands.count; i++) {
        const Symbol *dummy = call->symbol->has_interface ? call->symbol->dummies.items[i] : NULL;
        const Value *actual = call->operands.items[i];
        if (actual && actual->kind == VALUE_PROCEDURE && actual->symbol->kind == SYMBOL_PROCEDURE) {
            const Symbol *passed =
                actual->symbol->definition ? actual->symbol->definition : actual->symbol;
            if (passed->runs == RUNS_ON_HOST && !passed->is_dummy)
                error_at(actual->at, "device code cannot pass the host procedure %s",
                         quote(actual));
            else
                reach(context, actual->symbol);
        } else if (actual && dummy && dummy->type.polymorphic) {
            // The callee may call any binding of the object.
            for (const DerivedType *type = actual->type.derived; type; type = type->parent)
                VEC_EACH (binding, type->bindings)
                    if (complete(*binding)->interface && (*binding)->runs != RUNS_ON_HOST)
                        reach(context, (*binding)->interface);
        }
    }
}

static bool runs_anywhere(const Value *call)
{
    switch (call->intrinsic) {
    case INTRINSIC_ABORT:
    case INTRINSIC_C_F_POINTER:
    case INTRINSIC_EXIT:
    case INTRINSIC_FLUSH:
    case INTRINSIC_MOVE_ALLOC:
    case INTRINSIC_MVBITS:
    case INTRINSIC_RANDOM_NUMBER:
    case INTRINSIC_RANDOM_SEED:
        return true;
    default:
        return intrinsic_row(call->intrinsic)->class < CLASS_SYSTEM;
    }
}

static bool check_intrinsic(const Context *context, Value *call)
{
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    if (!runs_anywhere(call))
        error_at(call->at, "the intrinsic '%s' runs only on the host", row->name);
    check_intrinsic_arguments(call);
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
        if (has_assumed_size(value))
            error_at(value->at, "%s has assumed size, and cannot be used as a whole here",
                     quote(value));
        check_designator(context, value, true);
        check_subscripts(context, value);
        return;
    }
    check_constant_operands(context, value);
    if (value->kind == VALUE_INTRINSIC && check_intrinsic(context, value))
        return;
    if (value->kind == VALUE_CALL)
        check_call(context, value);
    int errors = error_count();
    bool takes_any = value->kind == VALUE_UNKNOWN ||
                     (value->kind == VALUE_CALL && !symbol_is_elemental(value->symbol));
    value_each_child(value, takes_any ? check_actual : check_value, context);
    bool is_unknown = value->kind == VALUE_UNKNOWN ||
                      (!type_is_known(value->type) && value->intrinsic != INTRINSIC_NULL);
    if (is_unknown && error_count() == errors)
        report_unknown(context, value, "type");
}

void check_device_value(const Context *context, Value *value)
{
    if (value && context->code != CODE_HOST)
        check_value(value, (void *)context);
}
