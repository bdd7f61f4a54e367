// Works out a symbol's type, shape, memory space and value from what its declarations said.
#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/fold/fold.h"
#include "sema/fortran/host/host.h"
#include "sema/fortran/intrinsics/intrinsic_table.h"

static void blame(const char **opaque_module, Value *value)
{
    if (opaque_module && !*opaque_module && value)
        *opaque_module = value_opaque_module(value);
}

// ---- Types ----

static int64_t resolve_length(const Context *context, Expr *length)
{
    int64_t characters = 1;
    if (length && (length->kind == EXPR_STAR || length->kind == EXPR_RANGE ||
                   !value_integer(analyse_expr(context, length), &characters)))
        return NOT_CONSTANT;
    return type_character(MAX(characters, 0)).length;
}

Type resolve_type(const Context *context, const TypeSpec *spec, const char **opaque_module)
{
    const DefaultKinds *kinds = &context->scope->kinds;
    if (spec->kind == SPEC_TYPE || spec->kind == SPEC_CLASS) {
        VEC_EACH (parameter, spec->parameters)
            analyse_parts(context, parameter->value, NULL);
        const Symbol *symbol = spec->name ? find_type(context, spec->name) : NULL;
        if (symbol && opaque_module && symbol->kind == SYMBOL_OPAQUE)
            *opaque_module = symbol->opaque_module;
        if (spec->name && (!symbol || symbol->kind == SYMBOL_OPAQUE))
            return (Type){0};
        Type type = symbol ? type_derived(symbol->derived) : type_make(TYPE_ANY, 0);
        type.polymorphic = spec->kind == SPEC_CLASS;
        return type;
    }
    if (spec->kind == SPEC_PROCEDURE)
        return spec->result ? resolve_type(context, spec->result, opaque_module) : (Type){0};
    const Type defaults[] = {
        [SPEC_INTEGER] = type_make(TYPE_INTEGER, kinds->integer),
        [SPEC_LOGICAL] = type_make(TYPE_LOGICAL, kinds->integer),
        [SPEC_REAL] = type_make(TYPE_REAL, kinds->real),
        [SPEC_COMPLEX] = type_make(TYPE_COMPLEX, kinds->real),
        [SPEC_DOUBLE_PRECISION] = type_make(TYPE_REAL, kinds->double_precision),
        [SPEC_DOUBLE_COMPLEX] = type_make(TYPE_COMPLEX, kinds->double_precision),
        [SPEC_CHARACTER] = type_character(1),
    };
    Type type = defaults[spec->kind];
    if (spec->bytes && type.class != TYPE_CHARACTER) {
        const int kind = type.class == TYPE_COMPLEX ? spec->bytes / 2 : spec->bytes;
        type.kind = (int16_t)(kind_exists(type.class, kind) ? kind : 0);
    }
    if (spec->kind_value) {
        // The entities of one statement share its kind, which is worked out and faulted once.
        Context quiet = *context;
        quiet.code = spec->kind_value->info ? CODE_HOST : context->code;
        Value *kind = spec->kind_value->info ? spec->kind_value->info
                                             : analyse_expr(context, spec->kind_value);
        type.kind = kind_from_value(&quiet, type.class, kind);
        if (!type.kind)
            blame(opaque_module, kind);
    }
    if (type.class == TYPE_CHARACTER)
        type.length = spec->bytes ? spec->bytes : resolve_length(context, spec->length);
    return type;
}

static void complete_symbol_type(const Context *context, Symbol *symbol, const Pending *pending)
{
    if (pending->type) {
        symbol->type = resolve_type(context, pending->type, &symbol->opaque_module);
    } else if (symbol->type.class == TYPE_UNKNOWN) { // a Cray pointer has its type already
        symbol->type = scope_implicit_type(symbol->scope, symbol->name);
        symbol->implicitly_typed = true;
    }
    if (symbol->type.class != TYPE_CHARACTER)
        return;
    if (pending->length)
        symbol->type.length = resolve_length(context, pending->length);
    Expr *length = pending->length ? pending->length : pending->type ? pending->type->length : NULL;
    symbol->assumed_length = length && length->kind == EXPR_STAR;
    symbol->length = length ? length->info : NULL;
}

// ---- Shapes ----

static Value *analyse_bound(const Context *context, Symbol *symbol, Expr *expr)
{
    if (!expr || expr->kind == EXPR_STAR)
        return NULL;
    if (expr->info) // of a dimension attribute, which several entities share
        return expr->info;
    Value *bound = analyse_expr(context, expr);
    if (!symbol->owner || !symbol->owner->is_partial) // the types of its parameters are not known
        as_integer(context, bound);
    expect_scalar(context, bound, TYPE_INTEGER, "an array bound");
    if (!bound->constant)
        blame(&symbol->opaque_module, bound);
    return bound;
}

static void complete_shape(const Context *context, Symbol *symbol, const ArraySpec *shape)
{
    if (shape->count == 0)
        return;
    const Expr *final = VEC_LAST(*shape);
    const Expr *limit = final->kind == EXPR_RANGE ? final->range.upper : final;
    if (final->kind == EXPR_ANY_RANK)
        symbol->shape = SHAPE_ASSUMED_RANK;
    else if (limit)
        symbol->shape = limit->kind == EXPR_STAR ? SHAPE_ASSUMED_SIZE : SHAPE_EXPLICIT;
    else
        symbol->shape = symbol_is_indirect(symbol) ? SHAPE_DEFERRED : SHAPE_ASSUMED;
    if (symbol->shape == SHAPE_ASSUMED_RANK || shape->count > MAX_RANK) {
        symbol->rank = shape->count > MAX_RANK ? RANK_UNKNOWN : RANK_ASSUMED;
        return;
    }
    int64_t *extents = NEW_ARRAY(int64_t, shape->count);
    for (int d = 0; d < shape->count; d++)
        extents[d] = NOT_CONSTANT;
    symbol->rank = shape->count;
    symbol->extents = extents;
    symbol->bounds = NEW_ARRAY(Bounds, shape->count);
    for (int d = 0; d < shape->count; d++) {
        Expr *spec = shape->items[d];
        bool is_range = spec->kind == EXPR_RANGE;
        Bounds *bounds = &symbol->bounds[d];
        bounds->lower = analyse_bound(context, symbol, is_range ? spec->range.lower : NULL);
        bounds->upper = analyse_bound(context, symbol, is_range ? spec->range.upper : spec);
        int64_t lower = 1, upper;
        if ((!bounds->lower || value_integer(bounds->lower, &lower)) &&
            value_integer(bounds->upper, &upper))
            extents[d] = constant_trips(lower, upper, 1);
    }
    // No subscript needs the last bound, so nvfortran lets it be one that only the host knows.
    Bounds *last = &symbol->bounds[symbol->rank - 1];
    if (symbol->is_dummy && context->code == CODE_DEVICE &&
        symbol->scope->procedure->runs != RUNS_ON_BOTH && reads_host_module(last->upper)) {
        last->upper = NULL;
        symbol->shape = SHAPE_ASSUMED_SIZE;
    }
}

// ---- Memory spaces ----

static void complete_space(const Context *context, Symbol *symbol, bool is_array)
{
    static const struct {
        AttrKind attribute;
        MemorySpace space;
    } spaces[] = {
        {ATTR_SHARED, SPACE_SHARED},   {ATTR_CONSTANT, SPACE_CONSTANT},
        {ATTR_DEVICE, SPACE_DEVICE},   {ATTR_TEXTURE, SPACE_DEVICE},
        {ATTR_MANAGED, SPACE_MANAGED}, {ATTR_UNIFIED, SPACE_MANAGED},
        {ATTR_PINNED, SPACE_PINNED},
    };
    symbol->space = SPACE_HOST;
    for (size_t i = 0; i < G_N_ELEMENTS(spaces) && symbol->space == SPACE_HOST; i++)
        if (symbol_has(symbol, spaces[i].attribute))
            symbol->space = spaces[i].space;
    // nvfortran lets a host function's scalar result be on the device. Its caller reads it here.
    if (context->code == CODE_HOST && symbol->is_result && symbol->space == SPACE_DEVICE &&
        !is_array && !symbol_is_indirect(symbol)) {
        symbol->space = SPACE_HOST;
        if (!symbol->scope->is_imported)
            warning_at(symbol->at, "the result '%s' is kept on the host", symbol->name);
    }
    if (context->code != CODE_HOST && symbol->kind == SYMBOL_VARIABLE) {
        bool is_elsewhere =
            symbol->is_dummy ? !symbol_has(symbol, ATTR_VALUE) : !!symbol->cray_pointer;
        if (!symbol->common && (symbol->space == SPACE_HOST || symbol->space == SPACE_DEVICE))
            symbol->space = is_elsewhere ? SPACE_DEVICE : SPACE_THREAD;
    } else if (symbol->space == SPACE_HOST && symbol->scope->names->managed &&
               (symbol_is_indirect(symbol) || (symbol->is_dummy && is_array))) {
        symbol->space = SPACE_MANAGED;
        symbol->implicitly_managed = true;
    }
}

// ---- Values ----

static void complete_initial(const Context *context, Symbol *symbol, Expr *expr)
{
    bool device_may_need_it = symbol->kind != SYMBOL_VARIABLE || context->code != CODE_HOST;
    Context constant_context = *context;
    constant_context.wants_constant = device_may_need_it;
    symbol->initial = analyse_expr(&constant_context, expr);
    if (symbol_has(symbol, ATTR_POINTER))
        return;
    adapt_boz(symbol->initial, symbol->type);
    convert_for_assignment(context, symbol->initial, symbol->type);
    const Constant *constant = constant_convert(symbol->initial->constant, symbol->type);
    // A parameter declared with `(*)` takes its shape from its value.
    if (constant && symbol->kind == SYMBOL_CONSTANT && symbol->shape == SHAPE_ASSUMED_SIZE &&
        constant->rank == symbol->rank) {
        symbol->shape = SHAPE_EXPLICIT;
        symbol->extents = constant->extents;
        for (int d = 0; d < symbol->rank; d++) {
            int64_t lower = 1;
            value_integer(symbol->bounds[d].lower, &lower);
            Value *upper = symbol->bounds[d].upper = value_new(VALUE_LITERAL, symbol->at);
            upper->type = type_make(TYPE_INTEGER, 8);
            upper->constant = constant_integer(lower + constant->extents[d] - 1, 8);
        }
    }
    if (constant && symbol->kind == SYMBOL_CONSTANT)
        symbol->type.length = constant->type.length;
    if (symbol->kind == SYMBOL_CONSTANT || symbol_size(symbol) <= OPTIONAL_CONSTANT_LIMIT ||
        context->code != CODE_HOST)
        symbol->constant = constant_conform(constant, symbol->rank, symbol->extents);
    if (!constant)
        blame(&symbol->opaque_module, symbol->initial);
    if (symbol->constant || context->code == CODE_HOST)
        return;
    const Value *initial = symbol->initial;
    if (!is_assignable(symbol->type, initial->type))
        error_at(initial->at, "'%s' is %s, and cannot be given a value of %s", symbol->name,
                 type_spelling(symbol->type), type_spelling(initial->type));
    else if (initial->constant &&
             !constant_conform(initial->constant, symbol->rank, symbol->extents))
        error_at(initial->at, "the value of '%s' does not have its shape", symbol->name);
}

// Each enumerator follows from the one before, so all of them are completed together.
static void complete_enumeration(const Context *context, const Stmt *enumeration)
{
    int64_t next = 0;
    bool known = true;
    VEC_EACH (line, enumeration->body) {
        if ((*line)->kind != STMT_ENUMERATOR)
            continue;
        VEC_EACH (entity, (*line)->declaration.entities) {
            Symbol *symbol = scope_own(context->scope, entity->name);
            symbol->pending = NULL;
            symbol->type = type_make(TYPE_INTEGER, 4);
            symbol->initial = analyse_expr(context, entity->initial);
            if (symbol->initial)
                known = value_integer(symbol->initial, &next) && integer_fits(next, 4);
            symbol->constant = known ? constant_integer(next++, 4) : NULL;
        }
    }
}

static const char *binding_label(const Context *context, const Symbol *symbol, Expr *name)
{
    const Constant *constant = NULL;
    if (name)
        constant = (name->info ? name->info : analyse_expr(context, name))->constant;
    if (!constant || constant->type.class != TYPE_CHARACTER)
        return symbol->name;
    return g_strstrip(text_copy(constant->elements[0].text, constant->type.length));
}

// ---- Procedures ----

// An interface with a binding label of its own is not for the file's procedure of the same name.
static bool is_bound_elsewhere(const Symbol *symbol)
{
    const Symbol *namesake = symbol->kind == SYMBOL_PROCEDURE ? symbol->definition : NULL;
    const char *label = symbol->bind_name;
    return namesake && label && *label && symbol_is_external(symbol) &&
           !text_equal(label, namesake->bind_name) && !text_equal(label, symbol->name) &&
           !text_equal(label, text_format("%s_", symbol->name));
}

static void complete_any_procedure(const Context *context, Symbol *symbol, Pending *pending)
{
    const TypeSpec *spec = pending->type;
    if (symbol->unit) {
        complete_procedure(symbol, pending);
        const Heading *heading = pending->stmt ? pending->stmt->heading : symbol->unit->heading;
        const AttrSpec *bind = attribute_find(&heading->prefixes, ATTR_BIND);
        if (bind && bind->values.count)
            pending->bind_name = bind->values.items[0];
    } else if (spec && spec->kind == SPEC_PROCEDURE && spec->name) {
        adopt_interface(symbol, complete(find_specific(symbol->scope, spec->name)));
    } else {
        complete_symbol_type(context, symbol, pending);
        symbol->is_function = spec && (spec->kind != SPEC_PROCEDURE || spec->result);
    }
    if (!symbol->unit)
        symbol->initial = analyse_expr(context, pending->initial);
    if (symbol_is_external(symbol) && symbol->scope->kind != SCOPE_FILE)
        symbol->definition = table_get(symbol->scope->names->analysis->externals, symbol->name);
    complete(symbol->definition);
}

static void complete_statement_function(const Context *context, Symbol *function,
                                        const Pending *pending)
{
    complete_symbol_type(context, function, pending);
    function->has_interface = function->is_function = true;
    function->runs = RUNS_ON_BOTH;
    Context inner = *context;
    inner.scope = scope_new(SCOPE_CONSTRUCT, function->scope);
    VEC_EACH (argument, pending->stmt->assignment.target->apply.arguments) {
        Symbol *dummy = declare_index(context, inner.scope, argument->value, NULL);
        dummy->is_index = false;
        dummy->is_dummy = true;
        dummy->attributes = ATTR_BIT(ATTR_VALUE);
        dummy->index = function->dummies.count;
        VEC_PUSH(function->dummies, dummy);
    }
    function->body = analyse_expr(&inner, pending->stmt->assignment.value);
}

static void complete_generic(Symbol *generic, const Pending *pending)
{
    VEC_EACH (name, pending->specifics) {
        Symbol *specific = generic->owner ? find_member(generic->owner, *name)
                                          : find_specific(generic->scope, *name);
        if (specific) {
            VEC_PUSH(generic->specifics, specific);
        } else {
            const Symbol *opaque = scope_find(generic->scope, *name);
            opaque = opaque ? opaque : scope_find_opaque(generic->scope, *name);
            generic->opaque_module = opaque ? opaque->opaque_module : NULL;
        }
    }
}

Symbol *complete(Symbol *symbol)
{
    if (!symbol || !symbol->pending)
        return symbol;
    Pending *pending = symbol->pending;
    symbol->pending = NULL;
    Context context = scope_context(symbol->scope);
    const IntrinsicName *intrinsic = NULL;
    switch (symbol->kind) {
    case SYMBOL_CONSTANT:
    case SYMBOL_VARIABLE:
    case SYMBOL_COMPONENT:
        if (pending->stmt) {
            complete_enumeration(&context, pending->stmt);
            break;
        }
        complete_symbol_type(&context, symbol, pending);
        if (symbol->kind != SYMBOL_CONSTANT)
            complete_space(&context, symbol, pending->shape.count > 0);
        complete_shape(&context, symbol, &pending->shape);
        if (symbol->space == SPACE_HOST && device_use_of_automatic(symbol)) {
            symbol->space = SPACE_MANAGED;
            symbol->implicitly_managed = true;
        }
        if (pending->initial)
            complete_initial(&context, symbol, pending->initial);
        VEC_EACH (mention, symbol->mentions)
            if (mention->entity->data.count)
                analyse_old_style_values(&context, symbol, &mention->entity->data);
        break;
    case SYMBOL_PROCEDURE:
        complete_any_procedure(&context, symbol, pending);
        break;
    case SYMBOL_STATEMENT_FUNCTION:
        complete_statement_function(&context, symbol, pending);
        break;
    case SYMBOL_INTRINSIC:
        intrinsic = intrinsic_named(symbol->name);
        symbol->intrinsic = intrinsic ? intrinsic->id : INTRINSIC_NONE;
        break;
    case SYMBOL_GENERIC:
        complete_generic(symbol, pending);
        break;
    case SYMBOL_BINDING:
        adopt_interface(symbol, complete(find_specific(symbol->scope, pending->interface)));
        break;
    case SYMBOL_TYPE:
        complete_type(symbol);
        break;
    default:
        break;
    }
    if (symbol_has(symbol, ATTR_BIND))
        symbol->bind_name = binding_label(&context, symbol, pending->bind_name);
    if (is_bound_elsewhere(symbol))
        symbol->definition = NULL;
    return symbol;
}
