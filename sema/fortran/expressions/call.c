// Finds what a call means: a procedure, a generic, a constructor, a binding, a procedure of the
// device library or an intrinsic.
#include "sema/directives/clauses.h"
#include "sema/directives/openacc.h"
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/intrinsics/intrinsic_table.h"

ActualList analyse_actuals(const Context *context, const ArgumentList *arguments)
{
    ActualList actuals = {0};
    VEC_EACH (argument, *arguments)
        VEC_PUSH(actuals, (Actual){argument->keyword, analyse_expr(context, argument->value)});
    return actuals;
}

Value *unknown_call(const Call *call)
{
    Value *value = value_unknown(call->at);
    value->base = call->is_operation ? NULL : call->object;
    VEC_EACH (actual, call->actuals)
        VEC_PUSH(value->operands, actual->value);
    return value;
}

void note_kernel(const Context *context, Symbol *procedure)
{
    Analysis *analysis = context->scope->names->analysis;
    if (procedure->runs != RUNS_AS_KERNEL || !procedure->bind_name || procedure->is_dummy ||
        context->scope->is_imported || table_get(analysis->c_kernels, procedure))
        return;
    table_put(&analysis->c_kernels, procedure, procedure);
    VEC_PUSH(analysis->program->c_kernels, procedure);
}

static Value *refuse(const Call *call, const char *cause)
{
    if (call->context.code != CODE_HOST || call->is_launch)
        error_at(call->at, "%s", cause);
    return unknown_call(call);
}

static Value *no_specific(const Call *call, Symbol *generic)
{
    Call loose = *call;
    loose.takes_sequences = true;
    Value *value =
        may_mean_more(&call->context, call->name) && !generic->owner && !is_from_library(generic)
            ? NULL
            : resolve_generic(&loose, generic, false);
    if (!value && !generic->opaque_module)
        value = resolve_generic(call, generic, true);
    if (value)
        return value;
    GString *types = text_buffer();
    bool is_unknown = generic->opaque_module;
    VEC_EACH (actual, call->actuals) {
        g_string_append_printf(types, "%s%s", types->len ? ", " : "",
                               describe_type(actual->value->type, actual->value->rank));
        is_unknown |= !type_is_known(actual->value->type);
    }
    if (is_unknown)
        value = unknown_call(call);
    else
        value = refuse(call, text_format("no specific %s of '%s' takes the arguments (%s)",
                                         call->wants_function ? "function" : "subroutine",
                                         call->name, types->str));
    value_resolve(value, generic, value_binding(value));
    return value;
}

// ---- What needs no declaration ----

static Symbol *library_procedure(const Call *call)
{
    if (call->context.code == CODE_HOST)
        return NULL;
    Symbol *symbol = find_device_library(call->context.scope->names->analysis, call->name);
    return symbol && (symbol->kind == SYMBOL_GENERIC || symbol->kind == SYMBOL_PROCEDURE) ? symbol
                                                                                          : NULL;
}

static bool names_intrinsic(const Call *call)
{
    const IntrinsicName *name = intrinsic_named(call->name);
    return name && !intrinsic_needs_module(name->id) &&
           (intrinsic_row(name->id)->class != CLASS_SUBROUTINE) == call->wants_function;
}

// NULL if the name is neither in the device library nor an intrinsic.
static Value *call_predefined(const Call *call)
{
    Symbol *library = library_procedure(call);
    if (library && library->kind == SYMBOL_PROCEDURE)
        return call_candidate(call, &(Candidate){.procedure = library});
    Value *value = library ? resolve_generic(call, library, false) : NULL;
    if (!value && names_intrinsic(call))
        value = call_intrinsic(call, call->name);
    return value || !library ? value : no_specific(call, library);
}

static Value *call_host_intrinsic(const Call *call, const char *name)
{
    return refuse(call, text_format("the intrinsic '%s' runs only on the host", name));
}

// ---- Declared names ----

static Value *call_generic(const Call *call, Symbol *generic)
{
    Value *value = resolve_generic(call, generic, false);
    if (value)
        return value;
    Symbol *homonym = complete(generic->homonym), *library = library_procedure(call);
    if (homonym && homonym->kind == SYMBOL_TYPE && call->wants_function)
        return construct_structure(call, homonym->derived);
    if (library && library->kind == SYMBOL_GENERIC)
        value = resolve_generic(call, library, false);
    if (value)
        return value;
    if (homonym && homonym->intrinsic && fits_intrinsic(call, homonym->name))
        return call_intrinsic(call, homonym->name);
    if (names_intrinsic(call) && fits_intrinsic(call, call->name))
        return call_intrinsic(call, call->name);
    return no_specific(call, generic);
}

static Value *unchecked_call(const Call *call, Symbol *procedure)
{
    procedure->is_function |= call->wants_function;
    procedure->is_subroutine |= !call->wants_function;
    Value *value = unknown_call(call);
    value->kind = VALUE_CALL;
    value->symbol = procedure;
    value->rank = 0;
    value->type = call->wants_function ? procedure->type : type_make(TYPE_NONE, 0);
    return value;
}

static Value *call_without_interface(const Call *call, Symbol *procedure)
{
    Symbol *meant = procedure->definition;
    if (call->context.code != CODE_HOST) {
        // Programs give a type to a function of their own module, which the standard takes for
        // another.
        Scope *host = meant || procedure->is_dummy ? NULL : scope_unit(procedure->scope)->parent;
        Symbol *hidden = host ? complete(find_specific(host, procedure->name)) : NULL;
        if (hidden && hidden->has_interface && hidden->runs != RUNS_ON_HOST)
            meant = hidden;
        Call loose = *call;
        loose.lacks_interface = procedure->definition != NULL;
        if (meant)
            return call_candidate(&loose, &(Candidate){.procedure = meant});
        if (procedure->is_dummy && symbol_has(procedure, ATTR_EXTERNAL))
            return unchecked_call(call, procedure);
        if (procedure->is_dummy || symbol_has(procedure, ATTR_POINTER))
            return refuse(
                call, text_format("'%s' is neither an array nor a device procedure", call->name));
        return refuse(call,
                      text_format("'%s' is not %sknown as a device procedure; device code "
                                  "needs its interface, with %s",
                                  call->name, call->wants_function ? "an array, and not " : "",
                                  call->context.code == CODE_ACC
                                      ? routine_directive_for(call->context.stmt)
                                      : "attributes(device)"));
    }
    if (meant && call->is_launch && meant->runs != RUNS_AS_KERNEL)
        error_at(call->at, "'%s' is not a kernel: it lacks attributes(global)", call->name);
    else if (meant && !call->is_launch && meant->runs == RUNS_AS_KERNEL)
        error_at(call->at, "'%s' is a kernel, and needs a launch configuration <<<grid, block>>>",
                 call->name);
    else if (meant && call->is_launch && call->actuals.count != meant->dummies.count)
        error_at(call->at, "kernel '%s' takes %d arguments, but %d are given", call->name,
                 meant->dummies.count, call->actuals.count);
    return unchecked_call(call, procedure);
}

static Value *call_procedure(const Call *call, Symbol *procedure)
{
    bool may_be_library = !procedure->is_dummy && !procedure->definition &&
                          (!procedure->has_interface || procedure->runs == RUNS_ON_HOST);
    if (may_be_library && library_procedure(call))
        return call_predefined(call);
    Symbol *on_device = procedure->has_interface ? NULL : device_version(call, procedure);
    if (on_device) {
        Call loose = *call;
        loose.lacks_interface = true;
        return call_candidate(&loose, &(Candidate){.procedure = on_device});
    }
    if (!procedure->has_interface)
        return call_without_interface(call, procedure);
    return call_candidate(call, &(Candidate){.procedure = procedure});
}

// A name that had only been given a type, or nothing at all, is now seen to be a procedure.
static Value *call_former_variable(const Call *call, Symbol *symbol)
{
    if (!symbol->is_dummy && names_intrinsic(call)) {
        symbol->kind = SYMBOL_INTRINSIC;
        symbol->intrinsic = intrinsic_named(symbol->name)->id;
        return call_intrinsic(call, symbol->name);
    }
    if (!symbol->is_dummy)
        symbol->definition =
            complete(table_get(symbol->scope->names->analysis->externals, symbol->name));
    bool is_plausible = call->context.code == CODE_HOST || symbol->definition ||
                        library_procedure(call) ||
                        routine_directive(scope_unit(symbol->scope)->unit, symbol->name);
    if (is_plausible && symbol->space != SPACE_MANAGED && symbol->scope->kind != SCOPE_MODULE) {
        symbol->kind = SYMBOL_PROCEDURE;
        symbol->space = SPACE_HOST;
    }
    return call_procedure(call, symbol);
}

static Value *call_opaque(const Call *call, Symbol *opaque)
{
    Value *value = unknown_call(call);
    value->symbol = opaque;
    return value;
}

static Value *call_undeclared(const Call *call)
{
    Value *value = call_predefined(call);
    if (value)
        return value;
    Scope *scope = call->context.scope;
    bool is_defined_here = table_get(scope->names->analysis->externals, call->name);
    if (call->name[0] == '%' || (is_other_host_intrinsic(call->name) && !is_defined_here))
        return call_host_intrinsic(call, call->name);
    Symbol *kernel = call->is_launch && !is_defined_here ? find_unlisted_kernel(call) : NULL;
    if (kernel)
        return call_procedure(call, kernel);
    Symbol *symbol = call->wants_function ? find_type(&call->context, call->name) : NULL;
    if (symbol && symbol->kind == SYMBOL_TYPE)
        return construct_structure(call, symbol->derived);
    symbol = is_defined_here ? NULL : scope_find_opaque(scope, call->name);
    if (symbol)
        return call_opaque(call, symbol);
    if (call->wants_function && !is_defined_here && !has_implicit_type(scope, call->name))
        return refuse(call, text_format("'%s' is not declared", call->name));
    symbol = scope_declare(scope_unit(scope), call->name, call->at);
    symbol->kind = SYMBOL_PROCEDURE;
    return call_procedure(call, complete(symbol));
}

Symbol *bound_procedure(Symbol *member)
{
    return member->kind == SYMBOL_BINDING && member->interface ? member->interface : member;
}

static Value *call_name(const Call *call)
{
    Symbol *symbol = scope_find(call->context.scope, call->name);
    if (!symbol)
        return call_undeclared(call);
    if (symbol->kind == SYMBOL_GENERIC)
        return call_generic(call, symbol);
    if (symbol->kind == SYMBOL_PROCEDURE || symbol->kind == SYMBOL_STATEMENT_FUNCTION)
        return call_procedure(call, symbol);
    if (symbol->kind == SYMBOL_INTRINSIC)
        return (symbol->intrinsic ? call_intrinsic : call_host_intrinsic)(call, symbol->name);
    if (symbol->kind == SYMBOL_OPAQUE)
        return library_procedure(call) ? call_predefined(call) : call_opaque(call, symbol);
    if (symbol->kind == SYMBOL_TYPE && call->wants_function)
        return construct_structure(call, symbol->derived);
    if (symbol->kind == SYMBOL_VARIABLE && symbol->rank == 0 &&
        (call->wants_function || symbol->implicitly_typed))
        return call_former_variable(call, symbol);
    return refuse(call, text_format("'%s' is not a procedure", call->name));
}

Value *resolve_call(Call *call, Expr *callee)
{
    if (callee->kind == EXPR_NAME) {
        call->name = callee->name;
        return call_name(call);
    }
    if (callee->kind != EXPR_COMPONENT)
        return refuse(call, "this is not a procedure");
    call->name = callee->component.name;
    if (!call->object)
        call->object = analyse_expr(&call->context, callee->component.base);
    Type type = call->object->type;
    Symbol *member =
        type.class == TYPE_DERIVED ? complete(find_member(type.derived, call->name)) : NULL;
    if (!member || member->kind == SYMBOL_COMPONENT) {
        if (type.class == TYPE_UNKNOWN || (type.derived && type.derived->is_partial))
            return unknown_call(call);
        return refuse(call,
                      text_format("%s has no procedure '%s'", type_spelling(type), call->name));
    }
    if (member->kind == SYMBOL_GENERIC) {
        Value *value = resolve_generic(call, member, false);
        return value ? value : no_specific(call, member);
    }
    if (member->has_interface)
        return call_candidate(call, &(Candidate){bound_procedure(member), member, {0}});
    if (call->is_launch)
        return unknown_call(call);
    return refuse(call, text_format("'%s' has no interface with attributes(device)", call->name));
}
