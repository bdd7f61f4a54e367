// Checks CUDA attributes, and the declarations of device code.
#include "sema/fortran/expressions/expression.h"

static const AttrSet MEMORY_ATTRIBUTES = ATTR_BIT(ATTR_CONSTANT) | ATTR_BIT(ATTR_DEVICE) |
                                         ATTR_BIT(ATTR_MANAGED) | ATTR_BIT(ATTR_PINNED) |
                                         ATTR_BIT(ATTR_SHARED) | ATTR_BIT(ATTR_UNIFIED);

typedef struct {
    AttrKind first, second;
} Conflict;

static const Conflict data_conflicts[] = {
    {ATTR_SHARED, ATTR_ALLOCATABLE},   {ATTR_SHARED, ATTR_POINTER},
    {ATTR_SHARED, ATTR_VALUE},         {ATTR_SHARED, ATTR_PARAMETER},
    {ATTR_CONSTANT, ATTR_ALLOCATABLE}, {ATTR_CONSTANT, ATTR_POINTER},
    {ATTR_MANAGED, ATTR_VALUE},        {ATTR_PINNED, ATTR_VALUE},
};

static const Conflict prefix_conflicts[] = {
    {ATTR_GLOBAL, ATTR_DEVICE},    {ATTR_GLOBAL, ATTR_HOST},      {ATTR_GRID_GLOBAL, ATTR_DEVICE},
    {ATTR_GRID_GLOBAL, ATTR_HOST}, {ATTR_GLOBAL, ATTR_ELEMENTAL},
};

static bool report_conflict(const Symbol *symbol, AttrKind first, AttrKind second)
{
    if (!symbol_has(symbol, first) || !symbol_has(symbol, second))
        return false;
    error_at(symbol->at, "'%s' cannot be both %s and %s", symbol->name, attribute_spelling(first),
             attribute_spelling(second));
    return true;
}

// ---- Data ----

static bool has_conflict(const Symbol *symbol)
{
    AttrSet memory = symbol->attributes & MEMORY_ATTRIBUTES, others = memory & (memory - 1);
    // Older programs write `constant, device` and `shared, device` for constant and shared.
    bool is_redundant = memory == (ATTR_BIT(ATTR_CONSTANT) | ATTR_BIT(ATTR_DEVICE)) ||
                        memory == (ATTR_BIT(ATTR_SHARED) | ATTR_BIT(ATTR_DEVICE));
    if (others && !is_redundant)
        return report_conflict(symbol, __builtin_ctzll(memory), __builtin_ctzll(others));
    for (size_t i = 0; i < G_N_ELEMENTS(data_conflicts); i++)
        if (report_conflict(symbol, data_conflicts[i].first, data_conflicts[i].second))
            return true;
    return false;
}

static const char *declaration_fault(const Symbol *symbol, bool in_device_code)
{
    bool is_indirect = symbol_is_indirect(symbol);
    if (symbol->owner && symbol->space == SPACE_DEVICE && !is_indirect)
        return "a device component must be allocatable or a pointer";
    if (symbol->owner && (symbol->space == SPACE_CONSTANT || symbol->space == SPACE_SHARED))
        return "a component cannot be constant or shared";
    if (symbol->space == SPACE_SHARED && !in_device_code)
        return "shared data can be declared only in a kernel or a device procedure";
    if (symbol->space == SPACE_SHARED && (symbol->initial || symbol->in_data))
        return "shared data cannot have an initial value";
    if (!in_device_code)
        return NULL;
    if (!symbol->is_dummy && !symbol->owner &&
        (symbol->space == SPACE_PINNED || symbol->space == SPACE_MANAGED))
        return "the local data of device code cannot be pinned or managed";
    if (symbol->kind == SYMBOL_CONSTANT && !symbol->initial && !symbol->constant)
        return "a parameter needs a value";
    if (symbol->is_dummy || symbol->cray_pointer || symbol->kind != SYMBOL_VARIABLE)
        return NULL;
    if (symbol->shape == SHAPE_ASSUMED_SIZE && symbol->space != SPACE_SHARED)
        return "only a dummy argument or a shared array can have an assumed size";
    if (symbol->shape == SHAPE_ASSUMED)
        return "an array without bounds must be a dummy argument, allocatable or a pointer";
    return NULL;
}

static void check_device_type(const Context *context, const Symbol *symbol)
{
    if (type_is_known(symbol->type))
        return;
    const Mention *typed = NULL;
    VEC_EACH (mention, symbol->mentions)
        if (mention->stmt->kind == STMT_DECLARATION)
            typed = mention;
    const char *type_name = typed ? typed->stmt->declaration.type->name : NULL;
    if (!typed && symbol->implicitly_typed)
        error_at(symbol->at, "'%s' has no type, and implicit typing is off", symbol->name);
    else if (type_name && symbol->opaque_module)
        report_opaque(context, symbol->at, text_format("type '%s'", type_name),
                      symbol->opaque_module);
    else if (type_name)
        error_at(symbol->at, "type '%s' is not defined", type_name);
    else if (error_count() == 0)
        error_at(symbol->at, "the kind of '%s' does not exist", symbol->name);
}

// An inquiry may name a local that is declared earlier; nothing else about one is known on entry.
static void check_known_on_entry(Value *value, void *declared)
{
    const Symbol *symbol = declared, *used = value->kind == VALUE_SYMBOL ? value->symbol : NULL;
    if (value->constant)
        return;
    bool asks_of_other = value->kind == VALUE_INTRINSIC &&
                         intrinsic_row(value->intrinsic)->class == CLASS_INQUIRY &&
                         value->operands.items[0] && value_root(value->operands.items[0]) != symbol;
    if (used && used->kind == SYMBOL_VARIABLE && used->scope == symbol->scope && !used->common &&
        !used->constant && (used == symbol || !used->is_dummy))
        error_at(value->at, "the size of '%s' depends on '%s', which has no value on entry",
                 symbol->name, used->name);
    else if (!asks_of_other)
        value_each_child(value, check_known_on_entry, declared);
}

static void check_size_expression(const Context *context, const Symbol *symbol, Value *value)
{
    // That is a fault only if the array is used, which lowering finds out.
    if (context->code != CODE_DEVICE || !reads_host_module(value))
        check_device_value(context, value);
    // nvfortran lets the last bound of a dummy be anything, and programs rely on that.
    if (value && !symbol->cray_pointer && !symbol->is_dummy)
        check_known_on_entry(value, (void *)symbol);
}

static void check_data(const Context *context, const Symbol *symbol, bool has_body)
{
    bool in_device_code = context->code != CODE_HOST;
    if (has_conflict(symbol))
        return;
    const char *fault = declaration_fault(symbol, in_device_code);
    if (fault) {
        error_at(symbol->at, "'%s': %s", symbol->name, fault);
    } else if (in_device_code && has_body) {
        check_device_type(context, symbol);
        for (int d = 0; symbol->bounds && d < symbol->rank; d++) {
            check_size_expression(context, symbol, symbol->bounds[d].lower);
            check_size_expression(context, symbol, symbol->bounds[d].upper);
        }
        if (expect_scalar(context, symbol->length, TYPE_INTEGER, "a character length"))
            check_size_expression(context, symbol, symbol->length);
        if (symbol->initial && !symbol->constant && !symbol_has(symbol, ATTR_POINTER)) {
            int errors = error_count();
            check_device_value(context, symbol->initial);
            if (error_count() == errors && !symbol->initial->constant && errors == 0)
                error_at(symbol->initial->at, "the value of '%s' is not a constant", symbol->name);
        }
    }
}

// ---- Procedures ----

static void check_procedure(const Symbol *procedure)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prefix_conflicts); i++)
        if (report_conflict(procedure, prefix_conflicts[i].first, prefix_conflicts[i].second))
            return;
    if (procedure->runs != RUNS_AS_KERNEL)
        return;
    ScopeKind host = procedure->scope->kind;
    if (procedure->is_function)
        error_at(procedure->at, "kernel '%s' must be a subroutine", procedure->name);
    else if (!procedure->unit->interface && host != SCOPE_FILE && host != SCOPE_MODULE)
        error_at(procedure->at, "kernel '%s' cannot be an internal procedure; move it to a module",
                 procedure->name);
    VEC_EACH (dummy, procedure->dummies)
        if (*dummy && (*dummy)->rank != 0 && symbol_has(*dummy, ATTR_VALUE))
            error_at((*dummy)->at, "array '%s' cannot have the value attribute", (*dummy)->name);
}

static void check_scratch(const Context *context, const Stmt *directive)
{
    int64_t most;
    Context strict = *context;
    strict.code = CODE_DEVICE;
    Expr *bound = directive->scratch.max;
    if (bound && analyse_integer_constant(&strict, bound, &most) && most < 1)
        error_at(expr_location(bound), "the max of a scratch directive must be positive");
    VEC_EACH (name, directive->scratch.arrays) {
        const Symbol *array = scope_own(context->scope, name->name);
        if (array && context->code != CODE_HOST &&
            (array->shape != SHAPE_EXPLICIT || array->space != SPACE_THREAD))
            error_at(span_location(directive, name->span),
                     "the scratch directive names '%s', which is not a local array", name->name);
    }
}

void check_declarations(Scope *scope)
{
    Context context = scope_context(scope);
    bool has_body = scope->kind == SCOPE_BLOCK || !scope->unit->interface;
    if (scope->procedure)
        check_procedure(scope->procedure);
    VEC_EACH (cursor, scope->symbols) {
        const Symbol *symbol = *cursor;
        if (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT)
            check_data(&context, symbol, has_body);
        if (symbol->kind == SYMBOL_TYPE)
            VEC_EACH (component, symbol->derived->components)
                if ((*component)->kind == SYMBOL_COMPONENT)
                    check_data(&context, *component, has_body);
    }
    const StmtList *body =
        scope->kind == SCOPE_BLOCK ? &scope->construct->body : &scope->unit->body;
    VEC_EACH (stmt, *body)
        if ((*stmt)->kind == STMT_SCRATCH)
            check_scratch(&context, *stmt);
}
