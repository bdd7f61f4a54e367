// Declares variables, typedef names and functions, and applies scratch pragmas.
#include "base/text.h"
#include "sema/c/sema.h"

static const char *const PLACEMENTS[] = {
    [C_PLACE_FIXED] = "fixed", [C_PLACE_SHARED] = "shared", [C_PLACE_POOL] = "pool"};

static CSymbol *own_symbol(const CScope *scope, const char *name)
{
    return scope->names ? g_hash_table_lookup(scope->names, name) : NULL;
}

static CSymbol *declare(CSema *sema, const CDeclaration *declaration, const CToken *name,
                        const CType *type)
{
    unsigned flags = declaration->specifiers->flags;
    CSymbolKind kind = type->kind == C_TYPE_FUNCTION ? C_SYMBOL_FUNCTION : C_SYMBOL_VARIABLE;
    kind = flags & C_SPEC_TYPEDEF ? C_SYMBOL_TYPEDEF : kind;
    bool is_external = (flags & (C_SPEC_EXTERN | C_SPEC_SHARED)) == C_SPEC_EXTERN ||
                       (kind == C_SYMBOL_FUNCTION && !declaration->body);
    bool is_linked = sema->scope == sema->file_scope || is_external;
    if (!is_linked && kind != C_SYMBOL_TYPEDEF && own_symbol(sema->scope, name->text))
        c_refuse(sema, name, "'%s' is declared twice", name->text);
    // All declarations of a function or of file-scope data share one symbol, with the fullest type.
    CSymbol *symbol = is_linked ? own_symbol(sema->file_scope, name->text) : NULL;
    if (!symbol || symbol->kind != kind) {
        symbol = c_new_symbol(kind, name, type);
        symbol->at_file_scope = is_linked;
        if (is_linked)
            VEC_PUSH(sema->program->globals, symbol);
    }
    bool says_less =
        type->kind == C_TYPE_ARRAY
            ? !c_is_complete(type)
            : type->kind == C_TYPE_FUNCTION && !type->is_prototype && symbol->type->is_prototype;
    symbol->type = says_less ? symbol->type : type;
    symbol->is_undeclared = false;
    symbol->flags |= flags;
    symbol->is_defined |= !(flags & C_SPEC_EXTERN);
    symbol->has_prototype |= kind == C_SYMBOL_FUNCTION && !declaration->body;
    symbol->is_device_local = sema->in_device_code && !is_linked;
    const CRoutineFacts *facts = g_hash_table_lookup(sema->routines, name->text);
    if (facts && kind == C_SYMBOL_FUNCTION && !name->is_system) {
        symbol->bound_name = facts->bound_name;
        symbol->routine = symbol->flags & (C_SPEC_GLOBAL | C_SPEC_DEVICE) && !symbol->routine
                              ? C_NO_ROUTINE
                              : facts->routine;
        symbol->loops = facts->loops;
        symbol->flags |= symbol->routine ? C_SPEC_HOST | C_SPEC_DEVICE : 0;
    }
    if (sema->target_blocks && kind == C_SYMBOL_VARIABLE && sema->scope == sema->file_scope &&
        !name->is_system && !symbol->declared) {
        static const Clause ENTER = {"enter", .kind = CLAUSE_DATA, .actions = DATA_IN};
        symbol->declared = &ENTER;
        VEC_PUSH(sema->program->declared, symbol);
    }
    c_bind(sema->scope, symbol);
    return symbol;
}

static void apply_attributes(CSema *sema, const CDeclaration *declaration,
                             const CDeclarator *declarator)
{
    CSymbol *symbol = declarator->symbol;
    int64_t shared = c_requested_alignment(sema, &declaration->specifiers->attributes);
    int64_t own = c_requested_alignment(sema, &declarator->attributes);
    symbol->alignment = MAX(symbol->alignment, MAX(shared, own));
    if (symbol->kind != C_SYMBOL_TYPEDEF)
        return;
    if (symbol->type->record && !symbol->type->record->name)
        symbol->type->record->name = symbol->name;
    if (symbol->alignment) {
        CType *aligned = c_copy_type(symbol->type);
        aligned->alignment = symbol->alignment;
        symbol->type = aligned;
    }
}

// ---- CUDA's specifiers ----

static void check_kernel(CSema *sema, const CDeclaration *declaration, CSymbol *kernel)
{
    Location at = declaration->declarators.items[0]->name->at;
    if (kernel->type->target->kind != C_TYPE_VOID)
        error_at(at, "the kernel '%s' must return void", kernel->name);
    if (kernel->flags & (C_SPEC_DEVICE | C_SPEC_HOST))
        error_at(at, "the kernel '%s' cannot also be a device or host function", kernel->name);
    if (kernel->type->is_variadic || declaration->old_parameters.count > 0)
        error_at(at, "the kernel '%s' needs a prototype with a fixed list of parameters",
                 kernel->name);
    const CExprList *bounds = &declaration->specifiers->launch_bounds;
    for (int i = 0; i < MIN(bounds->count, 2); i++) {
        int64_t value = 0;
        c_analyse_integer(sema, bounds->items[i], "a launch bound", &value);
        kernel->launch_bounds[i] = (int)value;
    }
}

static void check_variable(const CSema *sema, const CDeclarator *declarator, unsigned flags)
{
    const CSymbol *symbol = declarator->symbol;
    Location at = declarator->name->at;
    bool in_function = sema->scope != sema->file_scope;
    if (flags & (C_SPEC_GLOBAL | C_SPEC_HOST))
        error_at(at, "'%s' is not a function, so it cannot be %s", symbol->name,
                 flags & C_SPEC_GLOBAL ? "a kernel" : "made callable on the host and the device");
    else if ((flags & C_SPEC_SHARED) && in_function && (sema->region || !sema->in_device_code))
        error_at(at, "the shared variable '%s' must be declared in a kernel or a device function",
                 symbol->name);
    else if ((flags & C_SPEC_SHARED) && declarator->initializer)
        error_at(at, "the shared variable '%s' cannot have an initialiser", symbol->name);
    else if ((flags & C_SPEC_DEVICE_DATA) && !(flags & C_SPEC_SHARED) && in_function &&
             !(flags & C_SPEC_EXTERN))
        error_at(at, "the device variable '%s' must be declared at file scope", symbol->name);
}

// ---- Functions ----

static void define_function(CSema *sema, CDeclaration *definition, CSymbol *function)
{
    const CDeclarator *declarator = definition->declarators.items[0];
    if (function->kind != C_SYMBOL_FUNCTION || declarator->derivations.count == 0) {
        error_at(declarator->name->at, "'%s' has a body, but is not a function", function->name);
        return;
    }
    if (function->definition && (function->flags & (C_SPEC_GLOBAL | C_SPEC_DEVICE)))
        error_at(declarator->name->at, "'%s' is defined twice", function->name);
    function->definition = definition;
    function->is_device_checked = sema->in_device_code;
    function->parameters.count = 0;
    c_open_scope(sema);
    VEC_EACH (parameter, declarator->derivations.items[0]->parameters) {
        const CDeclarator *own = (*parameter)->declarators.items[0];
        if (own->name)
            c_bind(sema->scope, own->symbol);
        if (own->symbol->type->kind != C_TYPE_VOID)
            VEC_PUSH(function->parameters, own->symbol);
    }
    VEC_EACH (old, definition->old_parameters) {
        const CType *base = c_specified_type(sema, *old);
        VEC_EACH (own, (*old)->declarators) {
            CSymbol *parameter = own_symbol(sema->scope, (*own)->name->text);
            if (parameter)
                parameter->type = c_parameter_type(c_declared_type(sema, base, *old, *own));
        }
    }
    c_analyse_body(sema, function);
    c_close_scope(sema);
}

// ---- Scratch ----

static CSymbol *scratch_array(const CDeclaration *declaration, const CToken *name)
{
    VEC_EACH (declarator, declaration->declarators) {
        CSymbol *symbol = (*declarator)->symbol;
        if (symbol->name == name->text && symbol->kind == C_SYMBOL_VARIABLE &&
            symbol->type->kind == C_TYPE_ARRAY && !c_is_static(symbol) &&
            !(symbol->flags & C_SPEC_SHARED))
            return symbol;
    }
    error_at(name->at, "the next declaration has no local array '%s'", name->text);
    return NULL;
}

static void apply_scratch(CSema *sema, const CDeclaration *declaration, const CPragma *pragma)
{
    if (!sema->in_device_code) {
        error_at(pragma->span.first->at, "a scratch pragma belongs in device code");
        return;
    }
    int64_t most = 0;
    CPlacement placement = C_PLACE_AUTO;
    VEC_EACH (clause, pragma->directive.clauses) {
        if (text_equal(clause->name, "max") && clause->arguments.count == 1) {
            CExpr *max = clause->arguments.items[0].expr;
            if (c_analyse_integer(sema, max, "the bound", &most) && most < 1)
                error_at(max->span.first->at, "the bound must be positive");
        } else if (text_equal(clause->name, "place") && clause->modifiers.count == 1) {
            const CToken *word = pragma->tokens.items[clause->position + 2];
            for (CPlacement place = C_PLACE_FIXED; place <= C_PLACE_POOL; place++)
                placement = c_token_is(word, PLACEMENTS[place]) ? place : placement;
            if (!placement)
                error_at(word->at, "the place must be fixed, shared or pool, not '%s'", word->text);
        } else {
            error_at(clause->at, "expected 'max(elements)' or 'place(where)'");
        }
    }
    VEC_EACH (name, pragma->directive.arguments) {
        CSymbol *array = scratch_array(declaration, name->expr->token);
        if (array && most)
            array->max_elements = most;
        if (array && placement)
            array->placement = placement;
    }
}

// ---- Declarations ----

static void analyse_declarator(CSema *sema, CDeclaration *declaration, const CType *base,
                               CDeclarator *declarator)
{
    unsigned flags = declaration->specifiers->flags;
    CInitializer *initializer = declarator->initializer;
    const CType *type = NULL;
    if (!(flags & C_SPEC_AUTO_TYPE)) {
        type = c_declared_type(sema, base, declaration, declarator);
    } else if (initializer && initializer->value) {
        initializer->value = c_analyse_value(sema, initializer->value);
        type = c_qualified(c_unqualified(initializer->value->type), flags);
    } else {
        type = c_refuse(sema, declarator->name, "__auto_type needs an initialiser");
    }
    CSymbol *symbol = declarator->symbol = declare(sema, declaration, declarator->name, type);
    apply_attributes(sema, declaration, declarator);
    if (symbol->kind == C_SYMBOL_FUNCTION && (flags & C_SPEC_GLOBAL))
        check_kernel(sema, declaration, symbol);
    if (symbol->definition && !symbol->is_device_checked && (flags & C_SPEC_DEVICE) &&
        !declaration->body)
        error_at(declarator->name->at, "'%s' must be marked for the device before it is defined",
                 symbol->name);
    if (declaration->body)
        define_function(sema, declaration, symbol);
    if (symbol->kind != C_SYMBOL_VARIABLE)
        return;
    check_variable(sema, declarator, flags);
    if (initializer && c_has_variable_size(symbol->type)) {
        c_refuse(sema, declarator->name,
                 "the variable-length array '%s' cannot have an initialiser", symbol->name);
    } else if (initializer) {
        symbol->initial = c_analyse_initializer(sema, symbol->type, initializer);
        symbol->type = symbol->initial->type;
    }
    const CType *leaf = c_leaf_type(symbol->type);
    bool is_undefined = leaf->kind == C_TYPE_VOID || (leaf->record && !leaf->record->is_complete) ||
                        (c_is_complete(leaf) && !c_is_complete(symbol->type));
    if (is_undefined && !(symbol->flags & C_SPEC_EXTERN))
        c_refuse(sema, symbol->token, "the size of '%s' is not known", symbol->name);
}

void c_analyse_declaration(CSema *sema, CDeclaration *declaration)
{
    bool was_device_code = sema->in_device_code;
    CExpr *assertion = declaration->assertion;
    int64_t holds = 1;
    if (assertion && c_analyse_integer(sema, assertion, "a static assertion", &holds) && !holds)
        c_refuse(sema, assertion->span.first, "the static assertion fails");
    if (declaration->body && was_device_code)
        error_at(declaration->span.first->at, "nested functions are not supported in device code");
    unsigned flags = declaration->specifiers->flags;
    unsigned cuda = C_SPEC_GLOBAL | C_SPEC_HOST | C_SPEC_SHARED | C_SPEC_DEVICE_DATA;
    if (!was_device_code && ((flags & cuda) || declaration->specifiers->launch_bounds.count))
        VEC_PUSH(sema->program->annotated, declaration);
    if (declaration->body) {
        const CToken *name = declaration->declarators.items[0]->name;
        const CSymbol *earlier = c_look_up(sema, name->text);
        const CRoutineFacts *facts = g_hash_table_lookup(sema->routines, name->text);
        if ((flags | (earlier ? earlier->flags : 0)) & (C_SPEC_GLOBAL | C_SPEC_DEVICE) ||
            (facts && facts->routine && !name->is_system)) {
            sema->in_device_code = true;
            c_refuse_host_pragmas(declaration->body->span);
        }
    }
    const CType *base = c_specified_type(sema, declaration);
    VEC_EACH (declarator, declaration->declarators)
        analyse_declarator(sema, declaration, base, *declarator);
    VEC_EACH (pragma, declaration->scratch)
        apply_scratch(sema, declaration, *pragma);
    sema->in_device_code = was_device_code;
}
