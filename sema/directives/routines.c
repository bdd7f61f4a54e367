// Finds the procedures of a file that its compute regions call. They are analysed as device
// code, which must be known before their scopes are made, so names are looked up here in the syntax
// alone.
#include "base/arena.h"
#include "base/text.h"
#include "parser/fortran/walk.h"
#include "sema/directives/clauses.h"
#include "sema/directives/openacc.h"

// What a name stands for: a procedure, the specifics of a generic, or neither for an array or
// dummy.
typedef struct {
    Unit *procedure;
    NameList specifics;
    const Unit *owner;
} Meaning;

typedef struct {
    GHashTable *globals;  // name -> Unit, of the file's modules and external procedures
    GHashTable *meanings; // Unit -> (name -> Meaning), made on first use
    GHashTable *searched; // the Units whose calls have been followed
    bool follows_concurrent;
} File;

typedef struct {
    File *file;
    const Unit *unit;
} Caller;

enum { DEEPEST_USE = 32 }; // which ends a cycle of modules

static void follow_calls(File *file, Unit *routine);

static Meaning *define(GHashTable *names, const Unit *owner, const char *name)
{
    Meaning *meaning = g_hash_table_lookup(names, name);
    if (!meaning) {
        meaning = NEW(Meaning);
        meaning->owner = owner;
        g_hash_table_insert(names, (void *)name, meaning);
    }
    return meaning;
}

static void define_declared(GHashTable *names, const Unit *unit, const Stmt *stmt)
{
    if (stmt->kind == STMT_INTERFACE && stmt->interface.name.name) {
        Meaning *generic = define(names, unit, stmt->interface.name.name);
        VEC_EACH (list, stmt->body)
            if ((*list)->kind == STMT_MODULE_PROCEDURE)
                VEC_EACH (specific, (*list)->names)
                    VEC_PUSH(generic->specifics, *specific);
    }
    if (stmt->kind != STMT_DECLARATION && stmt->kind != STMT_ATTRIBUTE)
        return;
    VEC_EACH (entity, stmt->declaration.entities)
        if (entity->shape.count || stmt->declaration.attributes.set & ATTR_BIT(ATTR_DIMENSION))
            define(names, unit, entity->name);
}

static GHashTable *names_of(File *file, const Unit *unit)
{
    GHashTable *names = g_hash_table_lookup(file->meanings, unit);
    if (names)
        return names;
    names = arena_table();
    g_hash_table_insert(file->meanings, (void *)unit, names);
    VEC_EACH (dummy, unit->heading->dummies)
        define(names, unit, dummy->name);
    VEC_EACH (stmt, unit->body)
        define_declared(names, unit, *stmt);
    VEC_EACH (inner, unit->contained)
        define(names, unit, (*inner)->name)->procedure = *inner;
    return names;
}

// The module's own name for what the statement calls `name`; NULL if it leaves that out.
static const char *remote_name(const Use *use, const char *name)
{
    VEC_EACH (item, use->items)
        if (item->local == name)
            return item->remote;
    return use->only ? NULL : name;
}

static const Meaning *find_in(File *file, const Unit *unit, const char *name, int depth)
{
    const Meaning *meaning = g_hash_table_lookup(names_of(file, unit), name);
    for (int i = 0; !meaning && depth < DEEPEST_USE && i < unit->body.count; i++) {
        const Stmt *stmt = unit->body.items[i];
        if (stmt->kind == STMT_ACC && !stmt_is_executable(stmt))
            continue;
        if (stmt->kind != STMT_USE)
            break;
        const Unit *module = g_hash_table_lookup(file->globals, stmt->use.module.name);
        const char *remote = remote_name(&stmt->use, name);
        if (module && remote)
            meaning = find_in(file, module, remote, depth + 1);
    }
    return meaning;
}

static Meaning look_up(File *file, const Unit *unit, const char *name)
{
    for (; unit; unit = unit->parent) {
        const Meaning *meaning = find_in(file, unit, name, 0);
        if (meaning)
            return *meaning;
    }
    Unit *global = g_hash_table_lookup(file->globals, name);
    const bool is_procedure =
        global && (global->kind == UNIT_SUBROUTINE || global->kind == UNIT_FUNCTION);
    return (Meaning){.procedure = is_procedure ? global : NULL};
}

static void mark(File *file, Unit *procedure)
{
    if (!procedure || unit_is_device_code(procedure) ||
        keeps_body_on_host(directive_for_routine(procedure, procedure->parent)))
        return;
    procedure->is_optional_routine |=
        file->follows_concurrent && !g_hash_table_contains(file->searched, procedure);
    procedure->is_called_in_region = true;
    follow_calls(file, procedure);
}

// A generic that has specifics for the device keeps its others for the host.
static void mark_name(const Caller *caller, const char *name)
{
    const Meaning meaning = look_up(caller->file, caller->unit, name);
    UnitList specifics = {0};
    VEC_EACH (specific, meaning.specifics) {
        Unit *procedure = look_up(caller->file, meaning.owner, specific->name).procedure;
        if (procedure && unit_is_device_code(procedure))
            return;
        VEC_PUSH(specifics, procedure);
    }
    mark(caller->file, meaning.procedure);
    VEC_EACH (procedure, specifics)
        mark(caller->file, *procedure);
}

static void mark_functions(Expr *expr, void *caller)
{
    if (expr->kind == EXPR_APPLY && expr->apply.base->kind == EXPR_NAME)
        mark_name(caller, expr->apply.base->name);
    else if ((expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY) &&
             expr->operation.op == OP_DEFINED)
        mark_name(caller, operation_name(expr));
    expr_each_child(expr, mark_functions, caller);
}

static void mark_callees(Stmt *stmt, void *caller)
{
    if (stmt->kind == STMT_CALL && stmt->call.procedure->kind == EXPR_NAME)
        mark_name(caller, stmt->call.procedure->name);
    if (stmt->kind != STMT_ACC && stmt_is_executable(stmt))
        stmt_each_expr(stmt, mark_functions, caller);
}

static void follow_calls(File *file, Unit *routine)
{
    if (g_hash_table_add(file->searched, routine))
        VEC_EACH (stmt, routine->body)
            stmt_walk(*stmt, mark_callees, &(Caller){file, routine});
}

static void mark_named(Expr *expr, void *context)
{
    const Caller *caller = context;
    if (expr->kind == EXPR_NAME && expr->name == caller->unit->name)
        follow_calls(caller->file, (Unit *)caller->unit);
    else if (expr->kind == EXPR_NAME)
        mark_name(caller, expr->name);
}

static void search_statement(Stmt *stmt, void *context)
{
    Caller *caller = context;
    if (acc_roles(stmt) & ACC_COMPUTE ||
        (caller->file->follows_concurrent && stmt->kind == STMT_CONCURRENT)) {
        stmt_walk(stmt, mark_callees, caller);
    } else if (!(acc_roles(stmt) & ACC_ROUTINE)) {
        stmt_each_child(stmt, search_statement, caller);
    } else if (keeps_body_on_host(stmt)) {
        VEC_EACH (clause, stmt->acc.clauses)
            if (text_equal(clause->name, "bind") && clause->modifiers.count)
                mark_name(caller, intern(clause->modifiers.items[0]));
    } else if (stmt == routine_directive(caller->unit, NULL)) {
        follow_calls(caller->file, (Unit *)caller->unit);
    } else {
        stmt_each_expr(stmt, mark_named, caller);
    }
}

static void search_units(File *file, UnitList units)
{
    VEC_EACH (unit, units) {
        VEC_EACH (stmt, (*unit)->body)
            search_statement(*stmt, &(Caller){file, *unit});
        search_units(file, (*unit)->contained);
    }
}

void find_implied_routines(SyntaxTree *tree, bool stdpar)
{
    File file = {arena_table(), arena_table(), arena_table(), false};
    VEC_EACH (unit, tree->units)
        g_hash_table_insert(file.globals, (void *)(*unit)->name, *unit);
    search_units(&file, tree->units);
    file.follows_concurrent = stdpar;
    if (stdpar)
        search_units(&file, tree->units);
}
