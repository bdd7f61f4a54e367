// The scopes of program units, and the symbols of procedures.
#include "sema/directives/openacc.h"
#include "sema/directives/rules.h"

static const Stmt *routine_directive_of(const Unit *unit, const Scope *host)
{
    return directive_for_routine(unit, host->names->has_directives ? host->unit : NULL);
}

static ExecutionSpace execution_space(const Unit *unit, const Scope *host)
{
    AttrSet prefixes = unit->heading->prefixes.set;
    if (prefixes & (ATTR_BIT(ATTR_GLOBAL) | ATTR_BIT(ATTR_GRID_GLOBAL)))
        return RUNS_AS_KERNEL;
    if (prefixes & ATTR_BIT(ATTR_DEVICE))
        return prefixes & ATTR_BIT(ATTR_HOST) ? RUNS_ON_BOTH : RUNS_ON_DEVICE;
    if (host->is_device_code && !unit->interface)
        return host->procedure->runs == RUNS_ON_BOTH ? RUNS_ON_BOTH : RUNS_ON_DEVICE;
    const Stmt *directive = routine_directive_of(unit, host);
    return (directive || unit->is_called_in_region) && !keeps_body_on_host(directive)
               ? RUNS_ON_BOTH
               : RUNS_ON_HOST;
}

static void enter_procedure(Scope *scope, Symbol *symbol)
{
    if (scope->kind == SCOPE_FILE)
        table_put(&scope->names->analysis->externals, symbol->name, symbol);
    else
        declare_beside_generic(scope, symbol);
}

Symbol *declare_procedure(Scope *scope, Unit *unit)
{
    // An interface body may describe a dummy argument, or a name that has attributes already.
    Symbol *symbol = scope_own(scope, unit->name);
    if (unit->interface && symbol && symbol->pending && !symbol->unit &&
        (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_PROCEDURE)) {
        symbol->kind = SYMBOL_PROCEDURE;
    } else {
        symbol = symbol_new(SYMBOL_PROCEDURE, unit->name, unit_location(unit), scope);
        enter_procedure(scope, symbol);
    }
    symbol->unit = unit;
    symbol->attributes |= unit->heading->prefixes.set;
    symbol->runs = execution_space(unit, scope);
    const Stmt *directive = routine_directive_of(unit, scope);
    symbol->loops = directive ? routine_loops(&directive->acc) : NO_LOOPS;
    unit->info = NEW(UnitInfo);
    unit->info->symbol = symbol;
    VEC_EACH (cursor, unit->body) {
        Stmt *stmt = *cursor;
        if (stmt->kind != STMT_ENTRY)
            continue;
        Symbol *entry =
            symbol_new(SYMBOL_PROCEDURE, stmt->heading->name.name, stmt_location(stmt), scope);
        entry->unit = unit;
        entry->pending->stmt = stmt;
        stmt->info = NEW(StmtInfo);
        stmt->info->symbol = entry;
        enter_procedure(scope, entry);
    }
    return symbol;
}

// ---- Scopes ----

static const char *result_name(const Heading *heading)
{
    return heading->result.name ? heading->result.name : heading->name.name;
}

static void declare_heading(Scope *scope, const Stmt *stmt, Symbol *procedure)
{
    for (int i = 0; i < stmt->heading->dummies.count; i++) {
        Name name = stmt->heading->dummies.items[i];
        if (name.name[0] == '*' || scope_own(scope, name.name))
            continue;
        Symbol *dummy = scope_declare(scope, name.name, span_location(stmt, name.span));
        dummy->is_dummy = true;
        dummy->index = i;
    }
    if (scope->unit->kind == UNIT_FUNCTION) {
        Symbol *result = scope_declare(scope, result_name(stmt->heading), stmt_location(stmt));
        result->is_result = true;
        result->pending->type = stmt->heading->type;
    }
    if (scope->parent->kind == SCOPE_FILE && !scope_own(scope, procedure->name))
        table_put(&scope->names->own, procedure->name, procedure);
}

// A copy of a specification expression of an interface, in terms of the body's own dummies.
static Value *rebind(Scope *body, Value *value)
{
    if (!value || value->constant)
        return value;
    Value *copy = NEW(Value);
    *copy = *value;
    if (value->kind == VALUE_SYMBOL && value->symbol->is_dummy &&
        scope_own(body, value->symbol->name))
        copy->symbol = scope_own(body, value->symbol->name);
    copy->base = rebind(body, value->base);
    copy->operands = (ValueList){0};
    VEC_EACH (operand, value->operands) {
        Value *own = *operand == value->base ? copy->base : rebind(body, *operand);
        VEC_PUSH(copy->operands, own);
    }
    copy->subscripts = (SubscriptList){0};
    VEC_EACH (old, value->subscripts)
        VEC_PUSH(copy->subscripts,
                 (Subscript){old->kind, rebind(body, old->index), rebind(body, old->lower),
                             rebind(body, old->upper), rebind(body, old->stride)});
    return copy;
}

static Symbol *inherit_symbol(Scope *body, const Symbol *original)
{
    if (!original)
        return NULL;
    Symbol *copy = NEW(Symbol);
    *copy = *original;
    copy->scope = body;
    copy->mentions.count = copy->mentions.capacity = 0;
    scope_add(body, copy);
    return copy;
}

// The body of `module procedure name` has the dummies and the result of its interface.
static void inherit_heading(Scope *body, Symbol *interface)
{
    Symbol *procedure = body->procedure;
    adopt_interface(procedure, interface);
    procedure->dummies = (SymbolList){0};
    VEC_EACH (dummy, interface->dummies)
        VEC_PUSH(procedure->dummies, inherit_symbol(body, *dummy));
    procedure->result = inherit_symbol(body, interface->result);
    VEC_EACH (cursor, body->symbols) {
        Symbol *symbol = *cursor;
        const Bounds *old = symbol->bounds;
        symbol->length = rebind(body, symbol->length);
        symbol->bounds = old ? NEW_ARRAY(Bounds, symbol->rank) : NULL;
        for (int d = 0; old && d < symbol->rank; d++)
            symbol->bounds[d] = (Bounds){rebind(body, old[d].lower), rebind(body, old[d].upper)};
    }
}

// The interface of a separate module procedure is in this module or in one that it extends.
static Symbol *find_separate_interface(Scope *scope, const char *name)
{
    for (; scope; scope = scope->parent) {
        Symbol *symbol = scope_own(scope, name);
        if (symbol && symbol->kind == SYMBOL_GENERIC)
            symbol = symbol->homonym;
        if (symbol && symbol->unit && symbol->unit->interface)
            return symbol;
    }
    return NULL;
}

static void declare_contained(Scope *scope, Unit *unit)
{
    bool is_separate = unit->kind == UNIT_MODULE_PROCEDURE ||
                       (unit->heading->prefixes.set & ATTR_BIT(ATTR_MODULE));
    Symbol *interface = is_separate ? find_separate_interface(scope, unit->name) : NULL;
    if (!interface) {
        declare_procedure(scope, unit);
        return;
    }
    // The name goes on meaning the interface, which may be a specific of a generic.
    Symbol *body = symbol_new(SYMBOL_PROCEDURE, unit->name, unit_location(unit), scope);
    body->unit = unit;
    body->interface = interface;
    body->attributes = unit->heading->prefixes.set | interface->attributes;
    body->runs = interface->runs;
    body->loops = interface->loops;
    interface->definition = body;
    unit->info = NEW(UnitInfo);
    unit->info->symbol = body;
    VEC_PUSH(scope->symbols, body);
}

static void open_submodule(Scope *scope, const Unit *unit)
{
    const Heading *heading = unit->heading;
    const char *name = heading->parent
                           ? intern(text_format("%s@%s", heading->ancestor, heading->parent))
                           : heading->ancestor;
    Analysis *analysis = scope->names->analysis;
    Scope *parent = find_module(analysis, name, NATURE_NON_INTRINSIC, unit_location(unit));
    if (!parent) {
        VEC_PUSH(scope->names->opaque, heading->ancestor);
    } else if (!scope_contains(scope, parent)) {
        scope->parent = parent;
        VEC_PUSH(analysis->used, parent);
    }
}

Scope *unit_scope(Unit *unit, Scope *parent)
{
    if (!unit->info)
        unit->info = NEW(UnitInfo);
    if (unit->info->scope)
        return unit->info->scope;
    bool is_module = unit->kind == UNIT_MODULE || unit->kind == UNIT_SUBMODULE;
    bool is_program = unit->kind == UNIT_PROGRAM || unit->kind == UNIT_BLOCK_DATA;
    ScopeKind kind = is_module ? SCOPE_MODULE : is_program ? SCOPE_PROGRAM : SCOPE_PROCEDURE;
    Scope *scope = unit->info->scope = scope_new(kind, parent);
    scope->name = unit->name;
    scope->unit = unit;
    if (scope->kind == SCOPE_PROCEDURE) {
        Symbol *procedure = scope->procedure = unit->info->symbol;
        if (unit->kind != UNIT_MODULE_PROCEDURE)
            declare_heading(scope, unit->first, procedure);
        else if (procedure->interface)
            inherit_heading(scope, complete(procedure->interface));
        VEC_EACH (stmt, unit->body)
            if ((*stmt)->kind == STMT_ENTRY)
                declare_heading(scope, *stmt, (*stmt)->info->symbol);
        scope->is_device_code = procedure->runs != RUNS_ON_HOST;
        scope->saves_all = scope->names->analysis->options->save_locals && !scope->is_device_code &&
                           !symbol_has(procedure, ATTR_RECURSIVE);
        scope->names->code = scope->is_device_code ? CODE_DEVICE : CODE_HOST;
    }
    if (unit->kind == UNIT_SUBMODULE)
        open_submodule(scope, unit);
    VEC_EACH (stmt, unit->body)
        scope->names->has_directives |= (*stmt)->kind == STMT_ACC;
    declare_specifications(scope, &unit->body);
    VEC_EACH (contained, unit->contained)
        declare_contained(scope, *contained);
    if (scope->kind == SCOPE_MODULE)
        scope->names->serial = ++scope->names->analysis->modules_declared;
    return scope;
}

// ---- Characteristics ----

void adopt_interface(Symbol *procedure, Symbol *interface)
{
    static const AttrSet characteristics = ATTR_BIT(ATTR_ELEMENTAL) | ATTR_BIT(ATTR_PURE) |
                                           ATTR_BIT(ATTR_IMPURE) | ATTR_BIT(ATTR_GRID_GLOBAL);
    if (!interface)
        return;
    procedure->interface = interface;
    procedure->attributes |= interface->attributes & characteristics;
    procedure->runs = interface->runs;
    procedure->has_interface = interface->has_interface;
    procedure->is_function = interface->is_function;
    procedure->is_subroutine = interface->is_subroutine;
    procedure->dummies = interface->dummies;
    procedure->result = interface->result;
    procedure->type = interface->type;
}

void complete_procedure(Symbol *procedure, const Pending *pending)
{
    Unit *unit = procedure->unit;
    Scope *scope = unit_scope(unit, procedure->scope);
    const Heading *heading = pending->stmt ? pending->stmt->heading : unit->heading;
    if (unit->kind != UNIT_MODULE_PROCEDURE) {
        procedure->has_interface = true;
        procedure->is_function = scope->unit->kind == UNIT_FUNCTION;
        procedure->is_subroutine = !procedure->is_function;
        procedure->type = type_make(TYPE_NONE, 0);
        VEC_EACH (name, heading->dummies)
            VEC_PUSH(procedure->dummies, scope_own(scope, name->name));
        if (procedure->is_function)
            procedure->result = scope_own(scope, result_name(heading));
        VEC_EACH (dummy, procedure->dummies)
            complete(*dummy);
        if (procedure->result)
            procedure->type = complete(procedure->result)->type;
    }
    // A summary has the bodies of device procedures only.
    if (!unit->interface && (!procedure->scope->is_imported || procedure->runs == RUNS_ON_DEVICE ||
                             procedure->runs == RUNS_ON_BOTH))
        procedure->definition = procedure;
    Context context = scope_context(scope);
    VEC_EACH (prefix, heading->prefixes.list)
        VEC_EACH (value, prefix->values)
            analyse_expr(&context, *value);
}

Symbol *find_specific(Scope *scope, const char *name)
{
    Symbol *own = scope_own(scope, name);
    Symbol *symbol = own ? own : scope_find(scope, name);
    if (symbol && symbol->kind == SYMBOL_GENERIC)
        symbol = symbol->homonym;
    return symbol && symbol->kind == SYMBOL_PROCEDURE ? symbol : NULL;
}
