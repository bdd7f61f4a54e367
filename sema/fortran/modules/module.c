// Finds the modules that a file uses, and describes those that it defines.
#include "parser/fortran/parse.h"
#include "sema/fortran/modules/carried_summary.h"
#include "sema/fortran/modules/summary.h"
#include "sema/fortran/modules/versions.h"

#include <string.h>

const char *module_key(const Unit *unit)
{
    if (unit->kind != UNIT_SUBMODULE)
        return unit->name;
    return intern(text_format("%s@%s", unit->heading->ancestor, unit->name));
}

static const char *path_in(const char *folder, const char *name, const char *suffix)
{
    const char *file = text_format("%s%s", name, suffix);
    if (!folder || text_equal(folder, "."))
        return file;
    return arena_adopt(g_build_filename(folder, file, NULL), g_free);
}

static bool holds(const char *folder, const char *name, const char *suffix)
{
    return g_file_test(path_in(folder, name, suffix), G_FILE_TEST_IS_REGULAR);
}

// Of gfortran's file for the module or submodule.
static const char *module_suffix(const char *name)
{
    return strchr(name, '@') ? ".smod" : ".mod";
}

// A build may have moved the module file alone, which carries a copy.
static bool holds_summary(const char *folder, const char *name)
{
    return holds(folder, name, SUMMARY_SUFFIX) ||
           carried_summary(path_in(folder, name, module_suffix(name)));
}

// The folder of the module file that gfortran will find, unless that is another compiler's. Only
// without one does a lone summary count: --emit leaves those, but so does many a `make clean`.
// A module that only other modules use need not be on the search path, as with gfortran's own.
static const char *find_folder(const Analysis *analysis, const char *name)
{
    VEC_EACH (folder, analysis->options->module_folders)
        if (holds(*folder, name, module_suffix(name)))
            return holds_summary(*folder, name) ? *folder : NULL;
    const char *hint = table_get(analysis->folders, name);
    if (hint && holds_summary(hint, name))
        return hint;
    VEC_EACH (folder, analysis->options->module_folders)
        if (holds(*folder, name, SUMMARY_SUFFIX))
            return *folder;
    return NULL;
}

static Unit *read_module(const char *path, const char *name, Location at, SummaryContents *contents)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize length = 0;
    if (!g_str_has_suffix(path, SUMMARY_SUFFIX) && (text = g_strdup(carried_summary(path)))) {
        length = strlen(text);
    } else if (!g_file_get_contents(path, &text, &length, &error)) {
        error_at(at, "cannot read the summary of module '%s': %s", name, error->message);
        return NULL;
    }
    const char *fault = summary_read(text, length, contents);
    if (!fault) {
        int errors = error_count();
        contents->source->path = path;
        const UnitList *units = &parse_source(contents->source)->units;
        if (error_count() == errors && units->count == 1 && module_key(units->items[0]) == name)
            return units->items[0];
        fault = "describes something else";
    }
    error_at(at, "the summary '%s' %s; rebuild module '%s'", path, fault, name);
    return NULL;
}

// NULL if it cannot be read, or if `digest` is given and is not its own.
static Scope *import_module(Analysis *analysis, const char *name, const char *folder,
                            const char *digest, Location at)
{
    const char *path = path_in(
        folder, name, holds(folder, name, SUMMARY_SUFFIX) ? SUMMARY_SUFFIX : module_suffix(name));
    SummaryContents *contents = NEW(SummaryContents);
    Unit *unit = read_module(path, name, at, contents);
    if (!unit || (digest && !text_equal(digest, contents->digest)))
        return NULL;
    contents->folder = folder;
    VEC_EACH (used, contents->used)
        if (used->folder && !table_get(analysis->folders, used->name))
            table_put(&analysis->folders, used->name, used->folder);
    Scope *file = scope_new_file(analysis, &contents->options);
    file->is_imported = true;
    file->names->summary = contents;
    Scope *module = unit_scope(unit, file);
    module->is_library = text_equal(folder, VEC_LAST(analysis->options->module_folders));
    module->has_cuda = contents->has_cuda;
    module->digest = contents->digest;
    return module;
}

// Names a library whose module comes with nvfortran, unless the program has one of its own.
static void report_lacking(const Analysis *analysis, const char *name, Location at)
{
    static const struct {
        const char *module, *library;
    } lacking[] = {
        {"cublasmp", "cuBLASMp"}, {"cublasxt", "cuBLASXt"},    {"cusolvermp", "cuSOLVERMp"},
        {"cutensor", "cuTENSOR"}, {"cutensor_v2", "cuTENSOR"}, {"cutensorex", "cuTENSOR"},
        {"nvlamath", "NVLAmath"}, {"nvshmem", "NVSHMEM"},      {"nvml", "NVML"},
    };
    VEC_EACH (folder, analysis->options->module_folders)
        if (holds(*folder, name, ".mod"))
            return;
    for (size_t i = 0; i < G_N_ELEMENTS(lacking); i++)
        if (text_equal(lacking[i].module, name))
            error_at(at, "cufc lacks NVIDIA's module '%s'; write bind(c) interfaces for %s", name,
                     lacking[i].library);
}

Scope *find_module(Analysis *analysis, const char *name, ModuleNature nature, Location at)
{
    Unit *own = nature == NATURE_INTRINSIC ? NULL : table_get(analysis->module_units, name);
    if (own)
        return unit_scope(own, analysis->file);
    Scope *module = nature == NATURE_NON_INTRINSIC ? NULL : builtin_module(analysis, name);
    if (module || g_hash_table_contains(analysis->modules, name))
        return module ? module : table_get(analysis->modules, name);
    table_put(&analysis->modules, name, NULL); // stale summaries may use one another
    VEC_PUSH(analysis->program->modules_used, name);
    const char *folder = find_folder(analysis, name);
    if (folder)
        module = import_module(analysis, name, folder, NULL, at);
    else if (at.line)
        report_lacking(analysis, name, at);
    table_put(&analysis->modules, name, module);
    return module;
}

// A library and a program may each have a module called `precision`.
static Scope *find_namesake(const Scope *user, const UsedModule *used, Location at)
{
    Analysis *analysis = user->names->analysis;
    const char *digest = intern(used->digest);
    const char *folders[] = {user->names->summary->folder, used->folder};
    if (g_hash_table_contains(analysis->namesakes, digest))
        return table_get(analysis->namesakes, digest);
    table_put(&analysis->namesakes, digest, NULL);
    Scope *module = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && !module; i++)
        if (folders[i] && holds_summary(folders[i], used->name))
            module = import_module(analysis, used->name, folders[i], digest, at);
    table_put(&analysis->namesakes, digest, module);
    return module;
}

Scope *find_used_module(const Scope *user, const char *name, ModuleNature nature, Location at)
{
    Scope *module = find_module(user->names->analysis, name, nature, at);
    if (!user->names->summary)
        return module;
    VEC_EACH (used, user->names->summary->used) {
        if (used->name != name ||
            (module && module->digest && text_equal(module->digest, used->digest)))
            continue;
        Scope *namesake = find_namesake(user, used, at);
        return namesake ? namesake : module;
    }
    return module;
}

StringList inlined_versions(const Program *program)
{
    StringList versions = {0};
    if (!program->tree->units.count)
        return versions;
    GHashTable *seen = arena_table();
    VEC_EACH (procedure, program->tree->units.items[0]->info->scope->names->analysis->reached) {
        Scope *module = scope_module((*procedure)->scope);
        if (module && module->digest && !module->is_library && g_hash_table_add(seen, module))
            VEC_PUSH(versions, text_format("%s.%s", module_key(module->unit), module->digest));
    }
    return versions;
}

// ---- The file's own modules ----

// cufc's own folder is always searched, and moves with the installation.
static UsedModule describe_use(const Analysis *analysis, const Scope *module)
{
    const StringList *searched = &analysis->options->module_folders;
    const char *folder = module->names->summary ? module->names->summary->folder : NULL;
    UsedModule used = {module_key(module->unit), module->digest, NULL};
    if (folder && !(searched->count && folder == VEC_LAST(*searched)))
        used.folder = arena_adopt(g_canonicalize_filename(folder, NULL), g_free);
    return used;
}

void summarise_module(Scope *module)
{
    Analysis *analysis = module->names->analysis;
    Program *program = analysis->program;
    SummaryContents contents = {.options = *analysis->options};
    SummaryStatements statements = summary_statements(module->unit, program->tree->source);
    GString *hashed = text_buffer();
    g_string_printf(hashed, "%d %d %d %d\n%s", contents.options.backslash, contents.options.real8,
                    contents.options.integer8, contents.options.managed, statements.meaning->str);
    GHashTable *seen = arena_table();
    VEC_EACH (used, analysis->used) {
        if (!(*used)->digest || !g_hash_table_add(seen, *used))
            continue;
        // gfortran sees all that a plain module, used only in host procedures, means to others.
        if ((*used)->has_cuda || strstr(statements.meaning->str, (*used)->unit->name))
            g_string_append(hashed, (*used)->digest);
        module->has_cuda |= (*used)->has_cuda;
        VEC_PUSH(contents.used, describe_use(analysis, *used));
    }
    contents.digest = module->digest = summary_hash(hashed->str, hashed->len);
    contents.has_cuda = module->has_cuda;
    const char *name = module_key(module->unit);
    VEC_PUSH(program->summaries,
             (Summary){name, path_in(analysis->options->output_folder, name, SUMMARY_SUFFIX),
                       summary_text(&contents, statements.lines->str)});
}
