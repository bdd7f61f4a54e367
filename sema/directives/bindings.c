// What device code calls for a procedure of a `routine` directive that has no body for it to call:
// one with a `bind` clause, or an external one without an interface.
#include "sema/directives/clauses.h"
#include "sema/directives/openacc.h"

#include <string.h>

const Stmt *routine_directive(const Unit *unit, const char *name)
{
    VEC_EACH (each, unit->body) {
        const Directive *directive = acc_roles(*each) & ACC_ROUTINE ? &(*each)->acc : NULL;
        if (!directive)
            continue;
        if (!name && !directive->arguments.count && !(directive->roles & ACC_DECLARE))
            return *each;
        VEC_EACH (argument, directive->arguments)
            if (argument->value->kind == EXPR_NAME && argument->value->name == name)
                return *each;
        VEC_EACH (clause, directive->clauses)
            VEC_EACH (argument, clause->arguments)
                if (directive->is_openmp && argument->value->kind == EXPR_NAME &&
                    argument->value->name == name)
                    return *each;
    }
    return NULL;
}

// Its clauses may not have been analysed yet.
static const Clause *clause_named(const Stmt *directive, const char *name)
{
    for (int k = 0; directive && k < directive->acc.clauses.count; k++)
        if (text_equal(directive->acc.clauses.items[k].name, name) &&
            directive->acc.clauses.items[k].modifiers.count)
            return &directive->acc.clauses.items[k];
    return NULL;
}

const Stmt *directive_for_routine(const Unit *procedure, const Unit *host)
{
    const Stmt *own = routine_directive(procedure, NULL);
    own = own ? own : routine_directive(procedure, procedure->name);
    return own || !host ? own : routine_directive(host, procedure->name);
}

bool keeps_body_on_host(const Stmt *directive)
{
    const Clause *type = clause_named(directive, "device_type");
    return clause_named(directive, "bind") ||
           (type && directive->acc.is_openmp && has_modifier(type, "host"));
}

// Every argument of an external procedure travels by address, so the actuals tell enough.
static Symbol *implied_interface(const Call *call, const Symbol *procedure)
{
    Symbol *interface = NEW(Symbol);
    *interface = *procedure;
    Scope *scope = scope_new(SCOPE_PROCEDURE, procedure->scope);
    scope->procedure = interface;
    interface->kind = SYMBOL_PROCEDURE;
    interface->attributes |= ATTR_BIT(ATTR_EXTERNAL);
    interface->has_interface = true;
    interface->is_function = call->wants_function;
    interface->is_subroutine = !call->wants_function;
    if (call->wants_function) {
        interface->result = NEW(Symbol);
        *interface->result =
            (Symbol){SYMBOL_VARIABLE,         procedure->name,       call->at,         scope,
                     .type = procedure->type, .space = SPACE_THREAD, .is_result = true};
    } else {
        interface->type = type_make(TYPE_NONE, 0);
    }
    VEC_EACH (actual, call->actuals) {
        static const int64_t ANY_EXTENT = NOT_CONSTANT;
        const bool is_array = actual->value->rank || actual->value->kind == VALUE_ELEMENT;
        Symbol *dummy = NEW(Symbol);
        *dummy = (Symbol){SYMBOL_VARIABLE,
                          intern(text_format("argument%d", interface->dummies.count + 1)),
                          call->at,
                          scope,
                          .type = actual->value->type,
                          .space = SPACE_DEVICE,
                          .shape = is_array ? SHAPE_ASSUMED_SIZE : SHAPE_SCALAR,
                          .rank = is_array,
                          .bounds = NEW(Bounds),
                          .extents = &ANY_EXTENT,
                          .is_dummy = true,
                          .index = interface->dummies.count};
        dummy->type.length = NOT_CONSTANT;
        dummy->assumed_length = dummy->type.class == TYPE_CHARACTER;
        VEC_PUSH(interface->dummies, dummy);
    }
    return interface;
}

Symbol *device_version(const Call *call, Symbol *procedure)
{
    if (call->context.code == CODE_HOST || procedure->kind != SYMBOL_PROCEDURE ||
        procedure->runs != RUNS_ON_HOST || procedure->is_dummy)
        return NULL;
    Analysis *analysis = procedure->scope->names->analysis;
    Symbol *defined =
        procedure->unit && procedure->unit->interface ? complete(table_get(analysis->externals,
                                                                           procedure->name))
                                                      : NULL;
    if (defined && defined->runs == RUNS_ON_BOTH) // although its interface does not say so
        return defined;
    const Symbol *known = procedure->definition ? procedure->definition : procedure;
    const Stmt *directive = known->unit ? directive_for_routine(known->unit, NULL) : NULL;
    for (const Scope *scope = call->context.scope; !directive && scope && scope->unit;
         scope = scope->parent)
        directive = routine_directive(scope->unit, call->name);
    if (!directive && procedure->scope->unit)
        directive = routine_directive(procedure->scope->unit, procedure->name);
    const Clause *bind = clause_named(directive, "bind");
    if (!directive || (!bind && (procedure->definition || keeps_body_on_host(directive))))
        return NULL;
    const char *name = bind ? bind->modifiers.items[0] : procedure->name;
    const bool is_symbol = *name == '"' || *name == '\'';
    name = is_symbol ? intern_span(name + 1, strlen(name) - 2) : intern(name);

    Symbol *bound = bind ? complete(find_specific(procedure->scope, name)) : NULL;
    if (!bound || !bound->has_interface)
        bound = complete(table_get(analysis->externals, name));
    if (bound && bound->runs != RUNS_ON_HOST)
        return bound;
    // All of a file's calls must agree on the signature.
    Symbol *external = table_get(analysis->implied_routines, name);
    if (external)
        return external;
    external = known->has_interface ? NEW(Symbol) : implied_interface(call, procedure);
    if (known->has_interface)
        *external = *known;
    external->name = name;
    external->runs = RUNS_ON_DEVICE;
    external->definition = NULL;
    external->unit = NULL;
    external->loops = routine_loops(&directive->acc);
    external->attributes |= ATTR_BIT(ATTR_EXTERNAL);
    external->bind_name = is_symbol ? name : bind ? NULL : external->bind_name;
    table_put(&analysis->implied_routines, name, external);
    return external;
}
