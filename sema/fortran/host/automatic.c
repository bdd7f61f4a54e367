// Finds the automatic arrays that -stdpar moves with the allocatables: those that device loops
// may use, which would otherwise cross the bus for each loop. It goes by names, since it is asked
// before any statement is analysed.
#include "parser/fortran/walk.h"
#include "sema/fortran/analysis.h"
#include "sema/fortran/host/host.h"

enum { LARGEST_KIND = 8 }; // that the device has

typedef struct {
    const Symbol *array;
    DeviceUse use;
    bool is_named, names_loop_procedure; // in the present statement
    bool is_tied;
} Search;

static bool has_device_loop(StmtList statements)
{
    VEC_EACH (stmt, statements)
        if ((*stmt)->kind == STMT_CONCURRENT || has_device_loop((*stmt)->body) ||
            has_device_loop((*stmt)->branches))
            return true;
    return false;
}

static bool procedure_has_device_loop(UnitList units, const char *name)
{
    VEC_EACH (unit, units)
        if (((*unit)->name == name && has_device_loop((*unit)->body)) ||
            procedure_has_device_loop((*unit)->contained, name))
            return true;
    return false;
}

static void find_array(Expr *expr, void *context)
{
    Search *search = context;
    search->is_named |= expr->kind == EXPR_NAME && expr->name == search->array->name;
}

static void find_procedure(Expr *expr, void *context)
{
    Search *search = context;
    const UnitList units = search->array->scope->names->analysis->program->tree->units;
    search->names_loop_procedure |=
        expr->kind == EXPR_NAME && procedure_has_device_loop(units, expr->name);
}

static void look_in(Stmt *stmt, void *context)
{
    Search *search = context;
    const bool is_simple = stmt->kind == STMT_CALL || stmt->kind == STMT_ASSIGNMENT;
    if (stmt_is_executable(stmt) && stmt->kind != STMT_CONCURRENT && !is_simple) {
        stmt_each_child(stmt, look_in, search);
        return;
    }
    // It is allocated on entry, which is too late for other declarations and misses an entry.
    search->is_tied |= stmt->kind == STMT_ENTRY;
    search->is_named = search->names_loop_procedure = false;
    stmt_walk_exprs(stmt, find_array, search);
    search->is_tied |= search->is_named && !stmt_is_executable(stmt);
    if (!search->is_named || search->use == DEVICE_USE_CERTAIN)
        return;
    stmt_walk_exprs(stmt, find_procedure, search);
    if (stmt->kind == STMT_CONCURRENT || search->names_loop_procedure)
        search->use = DEVICE_USE_CERTAIN;
    else if (stmt->kind == STMT_CALL)
        search->use = DEVICE_USE_POSSIBLE;
}

DeviceUse device_use_of_automatic(const Symbol *symbol)
{
    const Scope *unit = scope_unit(symbol->scope);
    const Analysis *analysis = symbol->scope->names->analysis;
    if (!analysis->options->stdpar || !symbol->scope->names->managed ||
        !symbol_is_automatic(symbol) || symbol->is_result || symbol->type.class == TYPE_CHARACTER ||
        symbol->type.kind > LARGEST_KIND || !type_is_known(symbol->type) ||
        type_needs_host_access(symbol->type) || unit->is_imported || symbol_is_saved(symbol) ||
        !unit->procedure || unit->is_device_code || symbol_is_pure(unit->procedure))
        return DEVICE_USE_NONE;
    Search search = {.array = symbol};
    VEC_EACH (stmt, unit->unit->body)
        look_in(*stmt, &search);
    VEC_EACH (contained, unit->unit->contained)
        VEC_EACH (stmt, (*contained)->body)
            look_in(*stmt, &search);
    return search.is_tied ? DEVICE_USE_NONE : search.use;
}
