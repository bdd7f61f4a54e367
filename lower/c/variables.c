// Declares the variables of device code, and finds what a name stands for.
#include "base/text.h"
#include "ir/facts.h"
#include "lower/c/lowering.h"

static const IrPlacement PLACEMENTS[] = {[C_PLACE_AUTO] = IR_PLACE_AUTO,
                                         [C_PLACE_FIXED] = IR_PLACE_FIXED,
                                         [C_PLACE_SHARED] = IR_PLACE_SHARED,
                                         [C_PLACE_POOL] = IR_PLACE_POOL};

static int rank_of(const CType *type)
{
    return type->kind == C_TYPE_ARRAY ? 1 + rank_of(type->target) : 0;
}

// A view's first dimension is the one that varies fastest, which C writes last.
IrVariable *c_new_view(CBody *body, const char *name, Location at, const CType *type)
{
    IrVariable *view =
        ir_array(name, at, IR_LOCAL, c_ir_type(body, c_leaf_type(type)), rank_of(type));
    view->c_name = name;
    for (int i = view->rank - 1; i >= 0; i--, type = type->target) {
        bool is_known = type->length || type->count != C_UNKNOWN_COUNT;
        IrExpr *extent = is_known ? ir_cast(ir_index_type(), c_extent(body, type)) : NULL;
        view->dimensions[i] = (IrDimension){ir_index(0), extent, NULL};
    }
    return view;
}

// A bounds check would refuse the negative subscripts that a pointer may have.
void c_declare_pointer_view(CBody *body, IrVariable *input, const CType *pointer, IrStmtList *out)
{
    const IrType *type = input->type;
    if (body->lowering->checks_bounds || !c_is_complete(pointer->target) || type->is_volatile ||
        type->element->kind == IR_VOID)
        return;
    IrVariable *view = c_new_view(body, text_format("%s_at", input->name), input->at,
                                  c_array_of(pointer->target, C_UNKNOWN_COUNT));
    view->c_name = input->name;
    view->base = ir_use(input);
    view->needs_adjacent = view->wide_index = input->storage == IR_PARAMETER;
    ir_append_declare(out, view);
    g_hash_table_insert(body->views, input, view);
}

IrVariable *c_new_variable(CBody *body, const CSymbol *symbol, IrStorage storage)
{
    const CType *type = symbol->type;
    Location at = symbol->token->at;
    IrVariable *variable = type->kind == C_TYPE_ARRAY
                               ? c_new_view(body, symbol->name, at, type)
                               : ir_variable(symbol->name, at, storage, c_ir_type(body, type));
    variable->storage = storage;
    variable->may_alias = storage == IR_PARAMETER && type->kind == C_TYPE_POINTER &&
                          !(type->qualifiers & C_SPEC_RESTRICT);
    variable->placement = PLACEMENTS[symbol->placement];
    variable->max_elements = symbol->max_elements;
    int64_t alignment = MAX(symbol->alignment, c_align_of(type));
    if (storage != IR_PARAMETER && alignment > variable->type->alignment)
        variable->alignment = (int)alignment;
    variable->is_volatile =
        storage != IR_PARAMETER && (type->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC));
    if (storage != IR_TABLE)
        g_hash_table_insert(body->variables, (void *)symbol, variable);
    return variable;
}

IrExpr *c_temporary(CBody *body, const char *name, const IrType *type, IrExpr *value)
{
    IrVariable *variable = ir_variable(name, body->at, IR_LOCAL, type);
    ir_append_declare(body->out, variable);
    if (value && body->may_be_entered)
        c_evaluate(body, ir_assign(ir_use(variable), value));
    else
        variable->initial = value;
    return ir_use(variable);
}

// ---- Constant data ----

static bool is_table(const CSymbol *symbol)
{
    unsigned qualifiers = symbol->type->qualifiers & (C_SPEC_CONST | C_SPEC_VOLATILE);
    return qualifiers == C_SPEC_CONST && symbol->initial &&
           c_has_constant_values(symbol->initial) && !c_needs_assignments(symbol->initial);
}

// Constant data that holds addresses, or a union's later member, cannot be a table.
static bool is_built_by_each_thread(const CSymbol *symbol)
{
    return c_is_static(symbol) && symbol->initial && !(symbol->flags & C_SPEC_DEVICE_DATA) &&
           (symbol->type->qualifiers & (C_SPEC_CONST | C_SPEC_VOLATILE)) == C_SPEC_CONST;
}

bool c_is_constant_data(const CSymbol *symbol)
{
    return is_table(symbol) || is_built_by_each_thread(symbol);
}

// ---- Declarations ----

static IrVariable *declare_shared(CBody *body, const CSymbol *symbol, IrStmtList *out)
{
    IrVariable *variable = c_new_variable(body, symbol, IR_SHARED);
    if (variable->rank > 0 && (symbol->flags & C_SPEC_EXTERN)) {
        variable->storage = IR_SHARED_ASSUMED;
        variable->dimensions[variable->rank - 1].extent = NULL;
    } else if (ir_constant_size(variable) < 0) {
        variable->storage = IR_SHARED_SIZED;
    }
    body->uses_cuda = true;
    ir_append_declare(out, variable);
    return variable;
}

// The start of the function, or of the iteration: each iteration has variables of its own.
static IrStmtList *start_of_scope(CBody *body)
{
    return body->iteration_start ? body->iteration_start : &body->hoisted;
}

// `early` is where the declaration goes, if it cannot stay in its place.
static void declare_local(CBody *body, const CSymbol *symbol, IrStmtList *early)
{
    IrVariable *variable = c_new_variable(body, symbol, IR_LOCAL);
    const bool is_hoisted = early && !c_has_variable_size(symbol->type);
    bool is_large =
        !c_has_variable_size(symbol->type) && c_size_of(symbol->type) > IR_LARGEST_LOCAL_BYTES;
    if (is_large && variable->rank == 0)
        ir_move_to_scratch(is_hoisted ? early : body->out, variable);
    // An initialiser may mention the variable, so the declaration precedes the statements it needs.
    IrStmtList needed = {0}, *out = c_redirect(body, &needed);
    bool is_whole = symbol->initial && !is_hoisted && !is_large &&
                    !c_needs_assignments(symbol->initial) &&
                    (variable->rank == 0 || (!symbol->placement && !symbol->max_elements));
    IrExpr *value = is_whole ? c_initial_value(body, symbol->initial) : NULL;
    bool follows = needed.count > 0 && variable->rank > 0;
    c_redirect(body, out);
    if (!follows)
        ir_append_declare(is_hoisted ? early : out, variable);
    ir_append_all(out, needed);
    if (follows)
        ir_append_declare(out, variable);
    if (value && needed.count > 0 && !follows)
        c_evaluate(body, ir_assign(ir_use(variable), value));
    else if (value)
        variable->initial = value;
    if (symbol->initial && !is_whole)
        c_assign_initial(body, variable, symbol->initial);
}

void c_lower_declaration(CBody *body, const CDeclaration *declaration)
{
    VEC_EACH (declarator, declaration->declarators) {
        const CSymbol *symbol = (*declarator)->symbol;
        c_bind_extents(body, symbol->type);
        // A mapped loop's variable is known already.
        if (symbol->kind != C_SYMBOL_VARIABLE || g_hash_table_contains(body->variables, symbol))
            continue;
        bool is_hoisted = body->may_be_entered && !c_has_variable_size(symbol->type);
        if (symbol->flags & C_SPEC_SHARED)
            declare_shared(body, symbol, is_hoisted ? &body->hoisted : body->out);
        else if (symbol->at_file_scope || c_is_constant_data(symbol))
            continue;
        else if (symbol->flags & C_SPEC_STATIC)
            c_reject(
                body->lowering, symbol->token->at,
                "the static variable '%s' must be const, with a constant initialiser: all threads "
                "would share it",
                symbol->name);
        else
            declare_local(body, symbol, is_hoisted ? start_of_scope(body) : NULL);
    }
}

// The object outlives the expression, and perhaps the branch that the expression becomes.
IrExpr *c_lower_compound_literal(CBody *body, const CExpr *literal)
{
    const CSymbol *symbol = literal->symbol;
    bool is_value = literal->type->kind != C_TYPE_ARRAY && literal->access == C_ACCESS_READ;
    if (is_value && !c_needs_assignments(symbol->initial))
        return c_initial_value(body, symbol->initial);
    declare_local(body, symbol, start_of_scope(body));
    return ir_use(g_hash_table_lookup(body->variables, symbol));
}

IrExpr *c_lower_name(CBody *body, const CExpr *name)
{
    const CSymbol *symbol = name->symbol;
    IrVariable *variable = g_hash_table_lookup(body->variables, symbol);
    if (variable && variable->rank && symbol->type->kind == C_TYPE_POINTER) { // private(p[i:n])
        variable->needs_adjacent = true;
        return c_operate(body, C_OP_SUBTRACT, ir_base(variable),
                         ir_bound(IR_LOWER, variable, variable->rank - 1), symbol->type);
    }
    if (variable)
        return ir_use(variable);
    if (is_table(symbol)) {
        if (c_is_scalar(symbol->type) && !symbol->has_address_taken)
            return c_initial_value(body, symbol->initial);
        IrVariable *table = g_hash_table_lookup(body->lowering->tables, symbol);
        if (!table) {
            table = c_new_variable(body, symbol, IR_TABLE);
            g_hash_table_insert(body->lowering->tables, (void *)symbol, table);
            table->initial = c_initial_value(body, symbol->initial);
        }
        return ir_use(table);
    }
    if (is_built_by_each_thread(symbol)) {
        if (!body->launch && c_is_aggregate(name->type) &&
            body->function->result->kind == IR_POINTER)
            c_reject(
                body->lowering, name->token->at,
                "the initialiser of '%s' is not supported in a function that returns a pointer",
                symbol->name);
        IrStmtList *out = c_redirect(body, &body->hoisted);
        declare_local(body, symbol, &body->hoisted);
        c_redirect(body, out);
        return ir_use(g_hash_table_lookup(body->variables, symbol));
    }
    if (!(symbol->flags & C_SPEC_SHARED))
        return c_capture_name(body, name);
    if (body->region)
        c_reject(body->lowering, name->token->at, "a mapped loop has no shared memory for '%s'",
                 symbol->name);
    else if (!(symbol->flags & C_SPEC_EXTERN) && body->function->kind != IR_KERNEL)
        c_reject(body->lowering, name->token->at,
                 "using the file-scope shared variable '%s' outside a kernel is not supported",
                 symbol->name);
    return ir_use(declare_shared(body, symbol, &body->hoisted));
}
