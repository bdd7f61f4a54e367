// Scopes, and what a name means in one: declared there, used from a module, or from the host.
// Use association is looked up name by name and remembered, so no module's names are ever copied.
#include "sema/fortran/analysis.h"

#include <string.h>

// Modules whose names are known by their beginnings even though they have no summary. Knowing
// this keeps them from casting doubt on every implicitly typed variable.
static const struct {
    const char *module;
    const char *prefixes[6];
} familiar_modules[] = {
    {"mpi", {"mpi_", "pmpi_", "ompi_", "mpix_"}},
    {"mpi_f08", {"mpi_", "pmpi_", "ompi_", "mpix_"}},
    {"mpi_ext", {"mpi_", "ompi_", "mpix_"}},
    {"omp_lib", {"omp_", "openmp_"}},
    {"omp_lib_kinds", {"omp_"}},
    {"openacc", {"acc_", "openacc_"}},
    {"hdf5", {"h5", "hid_t", "hsize_t", "hssize_t", "size_t"}},
    {"netcdf", {"nf90_", "nf_"}},
    {"ieee_arithmetic", {"ieee_"}},
    {"ieee_exceptions", {"ieee_"}},
    {"ieee_features", {"ieee_"}},
    {"iso_fortran_env", {"compiler_"}},
};

Scope *scope_new_file(Analysis *analysis, const SemaOptions *options)
{
    Scope *scope = NEW(Scope);
    scope->kinds = (DefaultKinds){options->integer8 ? 8 : 4, options->real8 ? 8 : 4, 8};
    scope->names = NEW(Names);
    scope->names->analysis = analysis;
    scope->names->managed = options->managed;
    scope->names->none_by_default = options->implicit_none;
    scope->names->has_escapes = options->backslash;
    return scope;
}

Scope *scope_new(ScopeKind kind, Scope *parent)
{
    Scope *scope = NEW(Scope);
    *scope = (Scope){.kind = kind,
                     .parent = parent,
                     .unit = parent->unit,
                     .is_device_code = parent->is_device_code,
                     .kinds = parent->kinds,
                     .is_imported = parent->is_imported,
                     .names = NEW(Names)};
    *scope->names = (Names){.analysis = parent->names->analysis,
                            .code = parent->names->code,
                            .managed = parent->names->managed,
                            .summary = parent->names->summary,
                            .none_by_default = parent->names->none_by_default,
                            .has_escapes = parent->names->has_escapes};
    return scope;
}

Context scope_context(Scope *scope)
{
    return (Context){.scope = scope, .code = scope->names->code, .stmt = scope->construct};
}

Symbol *symbol_new(SymbolKind kind, const char *name, Location at, Scope *scope)
{
    Symbol *symbol = NEW(Symbol);
    *symbol = (Symbol){.kind = kind, .name = name, .at = at, .scope = scope};
    symbol->pending = NEW(Pending);
    return symbol;
}

Symbol *scope_own(const Scope *scope, const char *name)
{
    return table_get(scope->names->own, name);
}

// Most names belong to no module, or to one, and need no search through all those that are used.
static void note_source(Scope *scope, const char *name)
{
    if (scope->kind != SCOPE_MODULE)
        return;
    Analysis *analysis = scope->names->analysis;
    const Scope *earlier = table_get(analysis->sources, name);
    table_put(&analysis->sources, name, !earlier || earlier == scope ? scope : analysis->file);
}

void scope_set_access(Scope *scope, const char *name, AttrKind access)
{
    note_source(scope, name);
    table_put(&scope->names->access, name, GINT_TO_POINTER(access));
}

void scope_add(Scope *scope, Symbol *symbol)
{
    note_source(scope, symbol->name);
    VEC_PUSH(scope->symbols, symbol);
    table_put(&scope->names->own, symbol->name, symbol);
}

Symbol *scope_declare(Scope *scope, const char *name, Location at)
{
    Symbol *symbol = scope_own(scope, name);
    if (!symbol) {
        symbol = symbol_new(SYMBOL_VARIABLE, name, at, scope);
        scope_add(scope, symbol);
    }
    return symbol;
}

// ---- Use statements ----

static const char *renamed_key(const char *module, const char *remote)
{
    return intern(text_format("%s %s", module, remote));
}

static void add_opaque(Names *names, const char *module)
{
    VEC_EACH (known, names->opaque)
        if (*known == module)
            return;
    VEC_PUSH(names->opaque, module);
}

Scope *scope_used_module(Scope *scope, const Stmt *use)
{
    return find_used_module(scope, use->use.module.name, use->use.nature,
                            span_location(use, use->use.module.span));
}

void scope_use(Scope *scope, const Stmt *stmt)
{
    const Use *use = &stmt->use;
    Names *names = scope->names;
    Scope *module = scope_used_module(scope, stmt);
    if (module == scope)
        return;
    if (module && !scope->is_imported)
        VEC_PUSH(names->analysis->used, module);
    if (!use->only && !module) {
        add_opaque(names, use->module.name);
    } else if (!use->only) {
        VEC_PUSH(names->whole, (Import){use->module.name, module, NULL});
        if (!module->names->private_by_default)
            VEC_EACH (opaque, module->names->opaque)
                add_opaque(names, *opaque);
    }
    VEC_EACH (item, use->items) {
        note_source(scope, item->local);
        ImportList *imports = table_get(names->named, item->local);
        if (!imports) {
            imports = NEW(ImportList);
            table_put(&names->named, item->local, imports);
        }
        VEC_PUSH(*imports, (Import){use->module.name, module, item->remote});
        if (item->local != item->remote)
            table_put(&names->renamed, renamed_key(use->module.name, item->remote), imports);
    }
}

// ---- Modules without a summary ----

static bool may_provide(const char *module, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(familiar_modules); i++) {
        if (!text_equal(familiar_modules[i].module, module))
            continue;
        for (const char *const *prefix = familiar_modules[i].prefixes; *prefix; prefix++)
            if (g_str_has_prefix(name, *prefix))
                return true;
        return false;
    }
    return true;
}

static Symbol *opaque_symbol(Scope *scope, const char *name, const char *module)
{
    Symbol *symbol = table_get(scope->names->opaque_symbols, name);
    if (!symbol) {
        symbol = NEW(Symbol);
        *symbol = (Symbol){.kind = SYMBOL_OPAQUE,
                           .name = name,
                           .scope = scope,
                           .rank = RANK_UNKNOWN,
                           .opaque_module = module};
        table_put(&scope->names->opaque_symbols, name, symbol);
    }
    return symbol;
}

static Symbol *find_opaque_here(Scope *scope, const char *name)
{
    VEC_EACH (module, scope->names->opaque)
        if (may_provide(*module, name))
            return opaque_symbol(scope, name, *module);
    return NULL;
}

Symbol *scope_find_opaque(Scope *scope, const char *name)
{
    Symbol *symbol = NULL;
    for (; scope && !symbol; scope = scope->parent)
        symbol = find_opaque_here(scope, name);
    return symbol;
}

// ---- Generics that several scopes contribute to ----

// `first` itself, if `second` adds nothing to it.
static Symbol *join_generics(Symbol *first, const Symbol *second)
{
    SymbolList missing = {0};
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (int i = 0; second->specifics.count && i < first->specifics.count; i++)
        g_hash_table_add(known, first->specifics.items[i]);
    VEC_EACH (specific, second->specifics)
        if (!g_hash_table_contains(known, *specific))
            VEC_PUSH(missing, *specific);
    if (missing.count == 0 && (first->homonym || !second->homonym) &&
        (first->opaque_module || !second->opaque_module))
        return first;
    Symbol *joined = NEW(Symbol);
    *joined = *first;
    joined->homonym = first->homonym ? first->homonym : second->homonym;
    joined->opaque_module = first->opaque_module ? first->opaque_module : second->opaque_module;
    joined->specifics.capacity = joined->specifics.count; // so that adding to it copies it
    VEC_EACH (specific, missing)
        VEC_PUSH(joined->specifics, *specific);
    return joined;
}

static bool may_share_generic_name(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_INTRINSIC ||
           symbol->kind == SYMBOL_OPAQUE;
}

bool is_from_library(const Symbol *symbol)
{
    return symbol && symbol->scope && symbol->scope->is_library;
}

// What a name means when it reaches a scope in two ways. The first wins, unless one is a generic or
// the first is cufc's.
static Symbol *combine(Symbol *first, Symbol *second)
{
    if (!first || !second || first == second)
        return first ? first : second;
    if (first->kind != SYMBOL_GENERIC && second->kind == SYMBOL_GENERIC &&
        may_share_generic_name(first))
        return combine(second, first);
    first->has_namesake = second->has_namesake = true;
    if (is_from_library(first) && !is_from_library(second) && second->kind != SYMBOL_OPAQUE &&
        (first->kind != SYMBOL_GENERIC || second->kind != SYMBOL_GENERIC))
        return second;
    if (first->kind != SYMBOL_GENERIC)
        return first->kind == SYMBOL_OPAQUE ? second : first;
    complete(first);
    if (second->kind == SYMBOL_GENERIC)
        return join_generics(first, complete(second));
    if (second->kind == SYMBOL_OPAQUE)
        return join_generics(first, &(Symbol){.opaque_module = second->opaque_module});
    return may_share_generic_name(second) ? join_generics(first, &(Symbol){.homonym = second})
                                          : first;
}

// ---- Looking names up ----

bool is_unexported_kernel(const Symbol *generic)
{
    if (!generic || generic->kind != SYMBOL_GENERIC || generic->owner ||
        generic->scope->kind != SCOPE_MODULE || !generic->scope->names->private_by_default ||
        table_get(generic->scope->names->access, generic->name))
        return false;
    VEC_EACH (specific, generic->specifics)
        if ((*specific)->runs != RUNS_AS_KERNEL)
            return false;
    return generic->specifics.count > 0;
}

// What an `only` list gets from a module that does not export the name.
static Symbol *find_unexported(Scope *module, const char *name)
{
    Symbol *own = scope_own(module, name);
    return own && own->kind == SYMBOL_GENERIC && is_unexported_kernel(complete(own))
               ? own
               : find_opaque_here(module, name);
}

static Symbol *find_used(Scope *scope, const char *name)
{
    const Names *names = scope->names;
    const ImportList *named = table_get(names->named, name);
    Symbol *found = NULL;
    if (named)
        VEC_EACH (import, *named) {
            Symbol *symbol = import->module
                                 ? module_export(import->module, import->remote)
                                 : opaque_symbol(scope, import->remote, import->module_name);
            found =
                combine(found, symbol ? symbol : find_unexported(import->module, import->remote));
        }
    VEC_EACH (import, names->whole) {
        Symbol *symbol = module_export(import->module, name);
        if (symbol &&
            !(names->renamed && table_get(names->renamed, renamed_key(import->module_name, name))))
            found = combine(found, symbol);
    }
    return found;
}

// Without host association.
static Symbol *find_here(Scope *scope, const char *name)
{
    Names *names = scope->names;
    Symbol *symbol = scope_own(scope, name);
    bool extensible = !symbol || symbol->kind == SYMBOL_GENERIC || symbol->kind == SYMBOL_TYPE;
    if (!extensible || (!names->named && names->whole.count == 0))
        return symbol;
    const Scope *source = table_get(names->analysis->sources, name);
    bool came_later = source && names->serial && source->names->serial > names->serial;
    if ((!source || source == scope || came_later) && !table_get(names->named, name))
        return symbol;
    void *remembered;
    if (names->visible && g_hash_table_lookup_extended(names->visible, name, NULL, &remembered))
        return remembered ? remembered : symbol;
    table_put(&names->visible, name, NULL); // ends the search if stale summaries form a cycle
    symbol = combine(symbol, find_used(scope, name));
    table_put(&names->visible, name, symbol);
    return symbol;
}

static AttrKind access_of(const Scope *module, const char *name)
{
    AttrKind stated = GPOINTER_TO_INT(table_get(module->names->access, name));
    if (stated == ATTR_PUBLIC || stated == ATTR_PRIVATE)
        return stated;
    return module->names->private_by_default ? ATTR_PRIVATE : ATTR_PUBLIC;
}

bool symbol_is_public(const Symbol *symbol)
{
    return access_of(symbol->scope, symbol->name) == ATTR_PUBLIC;
}

Symbol *module_export(Scope *module, const char *name)
{
    if (access_of(module, name) == ATTR_PRIVATE)
        return NULL;
    Symbol *symbol = find_here(module, name);
    if (!symbol && table_get(module->names->access, name))
        return find_opaque_here(module, name);
    return symbol;
}

Symbol *scope_find(Scope *scope, const char *name)
{
    for (; scope; scope = scope->parent) {
        Symbol *symbol = find_here(scope, name);
        if (symbol && symbol->kind == SYMBOL_GENERIC)
            symbol = combine(symbol, scope_find(scope->parent, name));
        if (symbol)
            return complete(symbol);
    }
    return NULL;
}

// ---- Looking for a symbol's name ----

typedef struct {
    Scope *scope;
    const Symbol *symbol;
    GHashTable *visited;
    const char *best;
} NameSearch;

static bool is_named(Scope *scope, const char *name, const Symbol *symbol)
{
    const Symbol *found = scope_find(scope, name);
    return found &&
           (found == symbol || (found->kind == SYMBOL_GENERIC && found->homonym == symbol));
}

// Any other name must come from a rename, here or in a module that is used. The least is taken,
// because the tables have no order.
static void search_renames(NameSearch *search, Scope *scope)
{
    if (!scope || !g_hash_table_add(search->visited, scope))
        return;
    VEC_EACH (import, scope->names->whole)
        search_renames(search, import->module);
    if (!scope->names->named)
        return;
    GHashTableIter entries;
    void *local, *imports;
    g_hash_table_iter_init(&entries, scope->names->named);
    while (g_hash_table_iter_next(&entries, &local, &imports))
        if ((!search->best || strcmp(local, search->best) < 0) &&
            is_named(search->scope, local, search->symbol))
            search->best = local;
}

const char *scope_name_of(Scope *scope, const Symbol *symbol)
{
    if (is_named(scope, symbol->name, symbol))
        return symbol->name;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    NameSearch search = {scope, symbol, visited, NULL};
    for (Scope *outer = scope; outer; outer = outer->parent)
        search_renames(&search, outer);
    return search.best;
}

// ---- Implicit typing ----

Type scope_implicit_type(Scope *scope, const char *name)
{
    int letter = name[0] - 'a';
    for (Scope *rules = scope;; rules = rules->parent) {
        const Names *names = rules->names;
        if (names->implicit && letter >= 0 && letter < LETTER_COUNT && names->implicit[letter]) {
            Context context = scope_context(rules);
            return resolve_type(&context, names->implicit[letter], NULL);
        }
        if (names->implicit_none)
            return (Type){0};
        bool inherits = rules->kind == SCOPE_BLOCK || rules->kind == SCOPE_CONSTRUCT ||
                        (rules->kind == SCOPE_PROCEDURE && !rules->unit->interface);
        if (!inherits)
            break;
    }
    if (scope->names->none_by_default)
        return (Type){0};
    return name[0] >= 'i' && name[0] <= 'n' ? type_make(TYPE_INTEGER, scope->kinds.integer)
                                            : type_make(TYPE_REAL, scope->kinds.real);
}

bool has_implicit_type(Scope *scope, const char *name)
{
    return scope_implicit_type(scope, name).class != TYPE_UNKNOWN;
}
