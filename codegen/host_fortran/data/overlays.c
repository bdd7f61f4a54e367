// Overlays are Cray pointees where possible, because gfortran treats those as plain arrays: loops
// over them are fast, and their elements may be passed to array dummies.
#include "codegen/host_fortran/data/data.h"

#include "codegen/host_fortran/statements/statements.h"
#include "parser/fortran/walk.h"
#include "sema/directives/openmp.h"

typedef struct {
    const char *name, *type, *address;
    int rank;
    const char *bounds; // in parentheses
    bool is_pointer;
} Overlay;

static const char *declare_overlay(const Overlay *overlay, const char *helper)
{
    if (!overlay->is_pointer)
        return text_format("%s :: %s%s\npointer (%s, %s)", overlay->type, overlay->name,
                           overlay->bounds, helper, overlay->name);
    if (overlay->rank == 0)
        return text_format("%s, pointer :: %s", overlay->type, overlay->name);
    return text_format("%s, pointer, contiguous :: %s%s, %s(:)", overlay->type, overlay->name,
                       deferred_shape(overlay->rank), helper);
}

static const char *bind_overlay(const Overlay *overlay, const char *helper)
{
    if (!overlay->is_pointer)
        return text_format("%s = %s", helper, overlay->address);
    const char *address = text_format("cufc_pointer(%s)", overlay->address);
    if (overlay->rank == 0)
        return text_format("call cufc_c_f_pointer(%s, %s)", address, overlay->name);
    // The flat pointer is merely long enough for any bounds. An absent argument has no address.
    return text_format("call cufc_c_f_pointer(%s, %s, [2_8**40])\n%s => cufc_null()\nif "
                       "(cufc_associated(%s)) %s%s => %s",
                       address, helper, overlay->name, helper, overlay->name, overlay->bounds,
                       helper);
}

static const char *open_overlay(Patcher *patcher, const Overlay *overlay)
{
    const char *helper = fresh_name(patcher, "at");
    return text_format("block\n%s\n%s", declare_overlay(overlay, helper),
                       bind_overlay(overlay, helper));
}

static Overlay overlay_of_static(Patcher *patcher, Scope *scope, const Symbol *symbol,
                                 const char *name, Location at)
{
    return (Overlay){
        .name = name,
        .type = type_text(patcher, scope, symbol->type),
        .address = text_format("cufc_static(%s, %s, %s)", site_at(patcher, at),
                               object_operand(symbol->type, name),
                               runtime_space(symbol->space, symbol->type)),
        .rank = symbol->rank,
        .bounds = constant_bounds(symbol),
        // A pure procedure cannot set a pointer to an address.
        .is_pointer =
            patcher->is_pure ? type_needs_host_access(symbol->type) : is_reached_by_pointer(symbol),
    };
}

void redirect_to_overlay(Patcher *patcher, Value *root)
{
    const char *name = root->syntax->name;
    const char *original = text_format("shadow %s", name);
    VEC_EACH (known, patcher->frame->stand_ins)
        if (text_equal(known->original, original)) {
            rewrite(patcher, root, known->name);
            return;
        }
    Overlay overlay =
        overlay_of_static(patcher, patcher->frame->scope, root->symbol, name, root->at);
    overlay.name = fresh_name(patcher, name);
    add_layer(patcher, open_overlay(patcher, &overlay), "end block");
    VEC_PUSH(patcher->frame->stand_ins, (StandIn){.original = original, .name = overlay.name});
    rewrite(patcher, root, overlay.name);
}

const char *add_overlay(Patcher *patcher, const char *address, Type type, int rank,
                        const char *like)
{
    type.polymorphic = false;
    const bool has_free_length = type.class == TYPE_CHARACTER && type.length == NOT_CONSTANT;
    type.length = has_free_length ? 1 : type.length;
    const Frame *frame = patcher->frame;
    Overlay overlay = {
        .name = fresh_name(patcher, "overlay"),
        .type = type_text(patcher, frame->scope, type),
        .address = address,
        .rank = rank,
        .is_pointer = (like && !patcher->is_pure) || type_needs_host_access(type),
    };
    if (has_free_length && overlay.is_pointer && like)
        overlay.type = text_format("character(len=cufc_len(%s), kind=%d)", like, type.kind);
    StringList bounds = {0};
    for (int axis = 1; axis <= rank; axis++)
        VEC_PUSH(bounds, like ? text_format("1:cufc_size(%s, %d, 8)", like, axis)
                         : axis < rank || overlay.is_pointer ? "1:1"
                                                             : "*");
    overlay.bounds = rank > 0 ? text_format("(%s)", comma_list(bounds)) : "";
    use_runtime(patcher);
    add_layer(patcher, open_overlay(patcher, &overlay), "end block");
    return overlay.name;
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

Layer managed_overlays(Patcher *patcher, Scope *scope, StmtList body)
{
    ManagedNames names = {.scope = scope};
    for (int i = scope->first_executable; i < body.count; i++)
        stmt_walk_exprs(body.items[i], note_managed_name, &names);
    VEC_EACH (region, scope_unit(scope)->openmp)
        if ((*region)->neighbour &&
            (scope->kind != SCOPE_BLOCK || stmt_contains(scope->construct, (*region)->neighbour)))
            VEC_EACH (operand, (*region)->construct->operands)
                expr_walk(operand->expr, note_managed_name, &names);
    if (names.uses.count == 0)
        return (Layer){0};

    // The overlays hide the shadows, so the addresses are found first.
    StringList addresses = {0};
    const char *declarations = NULL;
    const char *bindings = NULL;
    VEC_EACH (use, names.uses) {
        const char *name = (*use)->name;
        Overlay overlay =
            overlay_of_static(patcher, scope, scope_find(scope, name), name, expr_location(*use));
        const char *address = fresh_name(patcher, "address");
        const char *helper = fresh_name(patcher, "at");
        VEC_PUSH(addresses, text_format("%s => %s", address, overlay.address));
        overlay.address = address;
        declarations = join_lines(declarations, declare_overlay(&overlay, helper));
        bindings = join_lines(bindings, bind_overlay(&overlay, helper));
    }
    return (Layer){
        text_format("associate (%s)\nblock\n%s\n%s", comma_list(addresses), declarations, bindings),
        "end block\nend associate"};
}
