// Twins are Cray pointees where possible, because gfortran treats those as plain arrays: loops
// over them are fast, and their elements may be passed to array dummies.
#include "codegen/host_fortran/data/twins.h"

#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/statements/expressions.h"
#include "parser/fortran/walk.h"

typedef struct {
    const char *name, *type, *address;
    int rank;
    const char *bounds; // in parentheses
    bool is_pointer;
} Twin;

static const char *declare_twin(const Twin *twin, const char *helper)
{
    if (!twin->is_pointer)
        return text_format("%s :: %s%s\npointer (%s, %s)", twin->type, twin->name, twin->bounds,
                           helper, twin->name);
    if (twin->rank == 0)
        return text_format("%s, pointer :: %s", twin->type, twin->name);
    return text_format("%s, pointer, contiguous :: %s%s, %s(:)", twin->type, twin->name,
                       deferred_shape(twin->rank), helper);
}

static const char *bind_twin(const Twin *twin, const char *helper)
{
    if (!twin->is_pointer)
        return text_format("%s = %s", helper, twin->address);
    const char *address = text_format("cufc_pointer(%s)", twin->address);
    if (twin->rank == 0)
        return text_format("call cufc_c_f_pointer(%s, %s)", address, twin->name);
    // The flat pointer is merely long enough for any bounds.
    return text_format("call cufc_c_f_pointer(%s, %s, [2_8**40])\n%s%s => %s", address, helper,
                       twin->name, twin->bounds, helper);
}

static const char *open_twin(Patcher *patcher, const Twin *twin)
{
    const char *helper = fresh_name(patcher, "at");
    return text_format("block\n%s\n%s", declare_twin(twin, helper), bind_twin(twin, helper));
}

// A pointee cannot be a target or stand in an OpenMP clause, and gfortran would initialise its
// components before it has an address. But a pure procedure cannot set a pointer to an address.
bool twin_is_pointer(const Patcher *patcher, const Symbol *symbol)
{
    if (type_needs_host_access(symbol->type))
        return true;
    if (patcher->is_pure)
        return false;
    return symbol_has(symbol, ATTR_TARGET) ||
           (patcher->options->openmp && storage_of(symbol) == STORAGE_MANAGED_STATIC);
}

static Twin twin_of_static(Patcher *patcher, Scope *scope, const Symbol *symbol, const char *name,
                           Location at)
{
    return (Twin){
        .name = name,
        .type = type_text(patcher, scope, symbol->type, at),
        .address = text_format("cufc_static(%s, %s, %s)", site_at(patcher, at),
                               object_operand(symbol->type, name),
                               runtime_space(symbol->space, symbol->type)),
        .rank = symbol->rank,
        .bounds = constant_bounds(symbol),
        .is_pointer = twin_is_pointer(patcher, symbol),
    };
}

static const char *static_twin(Patcher *patcher, const Symbol *symbol, const char *name,
                               Location at)
{
    const char *original = text_format("shadow %s", name);
    VEC_EACH (known, patcher->frame->stand_ins)
        if (text_equal(known->original, original))
            return known->name;
    Twin twin = twin_of_static(patcher, patcher->frame->scope, symbol, name, at);
    twin.name = fresh_name(patcher, name);
    add_layer(patcher, open_twin(patcher, &twin), "end block");
    VEC_PUSH(patcher->frame->stand_ins, (StandIn){.original = original, .name = twin.name});
    return twin.name;
}

void redirect_to_twin(Patcher *patcher, Value *root)
{
    if (require_evaluation(patcher, WHEN_LATER, root, "its address on the device"))
        rewrite(patcher, root, static_twin(patcher, root->symbol, root->syntax->name, root->at));
}

const char *overlay(Patcher *patcher, const char *address, Type type, int rank, const char *like)
{
    type.polymorphic = false;
    if (type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT)
        type.length = 1;
    const Frame *frame = patcher->frame;
    Twin twin = {
        .name = fresh_name(patcher, "overlay"),
        .type = type_text(patcher, frame->scope, type, stmt_location(frame->stmt)),
        .address = address,
        .rank = rank,
        .is_pointer = like || type_needs_host_access(type),
    };
    StringList bounds = {0};
    for (int axis = 1; axis <= rank; axis++)
        VEC_PUSH(bounds, like ? text_format("1:cufc_size(%s, %d, 8)", like, axis)
                         : axis < rank || twin.is_pointer ? "1:1"
                                                          : "*");
    twin.bounds = rank > 0 ? text_format("(%s)", comma_list(bounds)) : "";
    use_runtime(patcher);
    add_layer(patcher, open_twin(patcher, &twin), "end block");
    return twin.name;
}

typedef struct {
    Scope *scope;
    ExprList uses; // the first of each name
} ManagedNames;

// A block sees to its own variables, and the procedure to all the others.
static void note_managed_name(Expr *expr, void *context)
{
    ManagedNames *names = context;
    const Symbol *symbol = expr->kind == EXPR_NAME ? scope_find(names->scope, expr->name) : NULL;
    if (!symbol || storage_of(symbol) != STORAGE_MANAGED_STATIC ||
        (names->scope->kind == SCOPE_BLOCK && symbol->scope != names->scope &&
         scope_find(names->scope->parent, expr->name) == symbol))
        return;
    VEC_EACH (known, names->uses)
        if ((*known)->name == expr->name)
            return;
    VEC_PUSH(names->uses, expr);
}

Layer managed_twins(Patcher *patcher, Scope *scope, StmtList body)
{
    ManagedNames names = {.scope = scope};
    for (int i = scope->first_executable; i < body.count; i++)
        stmt_walk_exprs(body.items[i], note_managed_name, &names);
    if (names.uses.count == 0)
        return (Layer){0};

    // The twins hide the shadows, so the addresses are found first.
    StringList addresses = {0};
    const char *declarations = NULL;
    const char *bindings = NULL;
    VEC_EACH (use, names.uses) {
        const char *name = (*use)->name;
        Twin twin =
            twin_of_static(patcher, scope, scope_find(scope, name), name, expr_location(*use));
        const char *address = fresh_name(patcher, "address");
        const char *helper = fresh_name(patcher, "at");
        VEC_PUSH(addresses, text_format("%s => %s", address, twin.address));
        twin.address = address;
        declarations = join_lines(declarations, declare_twin(&twin, helper));
        bindings = join_lines(bindings, bind_twin(&twin, helper));
    }
    return (Layer){
        text_format("associate (%s)\nblock\n%s\n%s", comma_list(addresses), declarations, bindings),
        "end block\nend associate"};
}
