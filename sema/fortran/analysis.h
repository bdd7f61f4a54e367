// What the parts of semantic analysis share about scopes and declarations. Private to this folder.
//
// A scope is first declared, which only files each statement under the names that it mentions.
// A symbol is completed (its type, bounds and value worked out) when something needs it. So the
// order of declarations does not matter, and importing a large module costs little.
#ifndef CUFC_SEMA_FORTRAN_ANALYSIS_H
#define CUFC_SEMA_FORTRAN_ANALYSIS_H

#include "base/arena.h"
#include "base/text.h"
#include "sema/fortran/sema.h"

typedef struct {
    const SemaOptions *options;
    Program *program;
    Scope *file;
    GHashTable *module_units; // the file's own modules and submodules, by name
    GHashTable *modules;      // scopes by name; NULL for a module without a summary
    GHashTable *builtins;     // likewise
    GHashTable *folders;      // where the summaries say that the modules they use were found
    GHashTable *namesakes;    // by digest: modules whose names the search path gives to others
    GHashTable *sources;      // by name: the one module that brings it in, or `file` for several
    GHashTable *shared_types; // the distinct sequence and bind(c) types of each name
    GHashTable *externals;    // the file's external procedures
    ScopeList modules_in_use; // by the file, directly or not
    ScopeList used;           // by the program unit being analysed, in any of its scopes
    SymbolList reached;       // imported procedures that device code calls
    GHashTable *reported;  // host variables and opaque modules, with where they were last reported
    GHashTable *literals;  // the text of a number to its latest Constant
    GHashTable *c_kernels; // those that the program lists
    GHashTable *implied_routines; // by name: see device_version()
    int modules_declared;
} Analysis;

// Where an expression stands.
typedef struct {
    Scope *scope;
    CodeContext code;
    bool wants_constant; // so that even very large arrays are worth folding
    const Stmt *stmt;    // or NULL, in a declaration
} Context;

// A module, or one name of it, that a use statement makes visible.
typedef struct {
    const char *module_name;
    Scope *module;      // NULL without a summary
    const char *remote; // of one name
} Import;

typedef VEC(Import) ImportList;

enum { LETTER_COUNT = 26 };

// The tables are NULL until they have an entry.
typedef struct Names {
    Analysis *analysis;
    CodeContext code;
    bool managed;                          // compiled under -gpu=managed
    const struct SummaryContents *summary; // that an imported scope was read from
    bool none_by_default;                  // compiled under -fimplicit-none
    bool has_escapes;                      // compiled under -fbackslash
    GHashTable *own;
    GHashTable *visible; // remembers what a name means here without host association
    ImportList whole;    // modules used without `only`
    GHashTable *named;   // local name to the ImportList that names it
    GHashTable *renamed; // "module name" for each remote name that a rename hides
    StringList opaque;   // modules without a summary, any of whose names may be visible
    GHashTable *opaque_symbols;
    GHashTable *access; // name to ATTR_PUBLIC or ATTR_PRIVATE
    int serial;         // of a module, once declared; it is greater than that of any module it uses
    bool has_directives; // of OpenACC, which may name the procedures that it contains
    bool private_by_default;
    bool implicit_none;
    TypeSpec **implicit; // for each letter
    bool is_analysed;    // its executable part has been, or is being, analysed
} Names;

// What the declarations say about a symbol that is not complete yet.
typedef struct Pending {
    TypeSpec *type;
    Expr *length;
    ArraySpec shape;
    Expr *initial;
    Expr *bind_name;
    const char *interface; // of a binding
    StringList specifics;
    const Stmt *stmt; // an enumeration, an entry statement or a statement function
} Pending;

static inline void *table_get(GHashTable *table, const void *key)
{
    return table ? g_hash_table_lookup(table, key) : NULL;
}

static inline void table_put(GHashTable **table, const void *key, const void *value)
{
    if (!*table)
        *table = arena_table();
    g_hash_table_insert(*table, (void *)key, (void *)value);
}

// ---- scope.c ----

Scope *scope_new_file(Analysis *analysis, const SemaOptions *options);
Scope *scope_new(ScopeKind kind, Scope *parent);
Context scope_context(Scope *scope);

// A symbol that still has to be completed, and that no name leads to yet.
Symbol *symbol_new(SymbolKind kind, const char *name, Location at, Scope *scope);
Symbol *scope_own(const Scope *scope, const char *name);
void scope_add(Scope *scope, Symbol *symbol);

// Gives a name ATTR_PUBLIC or ATTR_PRIVATE.
void scope_set_access(Scope *scope, const char *name, AttrKind access);

// The scope's own symbol of that name; a new variable if it has none.
Symbol *scope_declare(Scope *scope, const char *name, Location at);

void scope_use(Scope *scope, const Stmt *stmt);

// Whether one of cufc's own modules declares it. Accepts NULL.
bool is_from_library(const Symbol *symbol);

// What a module offers under a name, or NULL.
Symbol *module_export(Scope *module, const char *name);

// TYPE_UNKNOWN under `implicit none`.
Type scope_implicit_type(Scope *scope, const char *name);
bool has_implicit_type(Scope *scope, const char *name);

// ---- declare.c ----

void declare_specifications(Scope *scope, const StmtList *body);

// Files one entity of a declaration or attribute statement under its symbol.
void declare_entity(Symbol *symbol, Stmt *stmt, Entity *entity);

// Does nothing if `generic` is NULL.
void generic_add_specific(Symbol *generic, const char *name);

// Enters a type or a procedure, which may share its name with a generic.
void declare_beside_generic(Scope *scope, Symbol *symbol);

// ---- unit.c ----

// Makes the symbol of a procedure, and those of its entries, without looking inside.
Symbol *declare_procedure(Scope *scope, Unit *unit);

// The unit's scope, declared if it was not yet.
Scope *unit_scope(Unit *unit, Scope *parent);
void complete_procedure(Symbol *procedure, const Pending *pending);

// Gives a procedure the characteristics of another, unless that is NULL.
void adopt_interface(Symbol *procedure, Symbol *interface);

// The procedure that a name stands for, even where a generic has the same name; or NULL.
Symbol *find_specific(Scope *scope, const char *name);

// ---- complete.c ----

// Returns its argument, which may be NULL.
Symbol *complete(Symbol *symbol);

// Stores the module that is to blame for an unknown type, if there is one.
Type resolve_type(const Context *context, const TypeSpec *spec, const char **opaque_module);

// ---- derived.c ----

Symbol *declare_type(Scope *scope, Stmt *definition);
void complete_type(Symbol *symbol);

// The type of that name, or its opaque stand-in; or NULL.
Symbol *find_type(const Context *context, const char *name);

// A component or binding, perhaps an inherited one; or NULL.
Symbol *find_member(const DerivedType *type, const char *name);

// ---- data.c ----

void analyse_data(const Context *context, const Stmt *stmt);
void analyse_old_style_values(const Context *context, Symbol *symbol, const ExprList *values);

// ---- module.c, builtin.c ----

// NULL for a module without a summary.
Scope *find_module(Analysis *analysis, const char *name, ModuleNature nature, Location at);

// Likewise, but a scope from a summary gets the very module that it was compiled with, if that
// can still be found.
Scope *find_used_module(const Scope *user, const char *name, ModuleNature nature, Location at);

// The name of the summary of a module or submodule, without its suffix.
const char *module_key(const Unit *unit);

// Describes a module that has been analysed, for its users.
void summarise_module(Scope *module);

// NULL if no such module is built in.
Scope *builtin_module(Analysis *analysis, const char *name);

// A type, such as c_ptr, of a module that is built in.
Type builtin_type(Analysis *analysis, const char *module, const char *name);

// threadIdx and its kin, warpsize and dim3; or NULL.
Symbol *find_cuda_builtin(Analysis *analysis, const char *name);

// What cudadevice, or the device's part of the runtime API, offers; or NULL.
Symbol *find_device_library(Analysis *analysis, const char *name);

// ---- statement.c, sema/directives ----

// Completes the scope's symbols and analyses the statements of its unit or block.
void analyse_body(Scope *scope, const StmtList *body);
void annotate_statement(const Context *context, Stmt *stmt);
void analyse_statement(const Context *outer, Stmt *stmt);
void analyse_statements(const Context *context, const StmtList *list);

// Analyses a do or do concurrent statement whose bounds belong to `context`, but not its body.
// Returns the scope of the body.
Scope *analyse_loop_header(const Context *context, Stmt *loop, CodeContext body_code);
void analyse_kernel_do(const Context *context, Stmt *stmt);
void analyse_chevrons(const Context *context, const Chevrons *chevrons);
// Gives the clauses of the context's statement their kinds, and drops those for other devices.
void analyse_clauses(const Context *context, ClauseList *clauses, unsigned roles);
void analyse_directive(const Context *context, Directive *directive);

// Whether a directive around the context's statement names the variable in a private clause.
bool is_private_in_loop(const Context *context, const Symbol *symbol);

// ---- check/ ----

void check_declarations(Scope *scope);

// Checks that the device can evaluate an outermost expression, if it is in device code.
void check_device_value(const Context *context, Value *value);

// Whether it needs a module variable that the device cannot reach. Accepts NULL.
bool reads_host_module(Value *value);

// The module without a summary that keeps a value from being known, or NULL.
const char *value_opaque_module(Value *value);
void report_opaque(const Context *context, Location at, const char *what, const char *module);

#endif
