// Writes dependencies in make's syntax.
#include "driver/depend.h"

#include "base/arena.h"
#include "base/text.h"
#include "driver/fortran_source.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"
#include "parser/fortran/parse.h"
#include "parser/fortran/walk.h"

#include <string.h>

static void append_path(GString *out, const char *path)
{
    for (; *path; path++) {
        if (strchr(" \t#:", *path))
            g_string_append_c(out, '\\');
        if (*path == '$')
            g_string_append_c(out, '$');
        g_string_append_c(out, *path);
    }
}

// Ends the rule whose targets are already there.
static void append_prerequisites(GString *out, StringList paths)
{
    g_string_append_c(out, ':');
    VEC_EACH (path, paths) {
        g_string_append(out, path == paths.items ? " " : " \\\n  ");
        append_path(out, *path);
    }
    g_string_append_c(out, '\n');
}

static void append_rule(GString *out, const char *target, StringList prerequisites)
{
    append_path(out, target);
    append_prerequisites(out, prerequisites);
}

// As it is named in module files.
static const char *submodule_parent(const Unit *unit)
{
    const Heading *heading = unit->heading;
    return heading->parent ? text_format("%s@%s", heading->ancestor, heading->parent)
                           : heading->ancestor;
}

static bool defines_module(const Program *program, const char *name)
{
    VEC_EACH (summary, program->summaries)
        if (text_equal(summary->name, name))
            return true;
    return false;
}

static void add_first_found(StringList *paths, StringList folders, const char *name)
{
    VEC_EACH (folder, folders)
        if (file_exists(path_join(*folder, name))) {
            words_add_once(paths, path_join(*folder, name));
            return;
        }
}

StringList fortran_prerequisites(const Program *program, StringList folders)
{
    StringList paths = {0};
    words_add_all(&paths, program->tree->source->included);
    folders.count--;
    VEC_EACH (name, program->modules_used)
        if (!defines_module(program, *name))
            add_first_found(&paths, folders, text_format("%s.mod", *name));
    VEC_EACH (unit, program->tree->units) {
        const char *parent = (*unit)->kind == UNIT_SUBMODULE ? submodule_parent(*unit) : NULL;
        if (parent && !defines_module(program, parent))
            add_first_found(&paths, folders, text_format("%s.smod", parent));
    }
    return paths;
}

const char *dependency_rules(const Options *options, const Translation *translation,
                             const char *object)
{
    GString *out = text_buffer();
    if (options->dependency_targets.count)
        g_string_append(out, words_join(options->dependency_targets, " "));
    else
        append_path(out, object);
    StringList all = WORDS(translation->input->path);
    words_add_all(&all, translation->prerequisites);
    append_prerequisites(out, all);
    if (options->phony_dependencies)
        VEC_EACH (path, translation->prerequisites)
            append_rule(out, *path, (StringList){0});
    return out->str;
}

// ---- The scan ----

typedef struct {
    const char *object;
    StringList defined, used, included;
} Scanned;

static void scan_unit(Scanned *file, const Unit *unit);

static void scan_statement(Stmt *stmt, void *context)
{
    Scanned *file = context;
    if (stmt->kind == STMT_USE && stmt->use.nature != NATURE_INTRINSIC)
        words_add_once(&file->used, stmt->use.module.name);
    if (stmt->kind == STMT_INTERFACE)
        VEC_EACH (body, stmt->interface.bodies)
            scan_unit(file, *body);
}

static void scan_unit(Scanned *file, const Unit *unit)
{
    if (unit->kind == UNIT_SUBMODULE)
        words_add_once(&file->used, submodule_parent(unit));
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, scan_statement, file);
    VEC_EACH (inner, unit->contained)
        scan_unit(file, *inner);
}

static Scanned scan_file(const Build *build, const Input *input)
{
    Source *source = fortran_read(build, input);
    // -o is a pattern here, as in `obj/%.o`, whose % stands for a source without its suffix.
    GString *object =
        g_string_append(text_buffer(), build->options->output ? build->options->output : "%.o");
    g_string_replace(object, "%", path_with_suffix(input->path, ""), 1);
    Scanned file = {object->str, .included = source->included};
    SyntaxTree *tree = error_count() ? NULL : parse_source(source);
    if (!tree || error_count())
        return file;
    VEC_EACH (each, tree->units) {
        const Unit *unit = *each;
        scan_unit(&file, unit);
        if (unit->kind == UNIT_MODULE)
            words_add(&file.defined, unit->name);
        if (unit->kind == UNIT_SUBMODULE)
            words_add(&file.defined, text_format("%s@%s", unit->heading->ancestor, unit->name));
    }
    return file;
}

// The objects are order-only prerequisites. What is out of date comes from -MMD, through module
// files, which change less often than their objects.
static void append_order(GString *out, const Scanned *file, GHashTable *providers)
{
    StringList earlier = {0};
    VEC_EACH (name, file->used) {
        const char *provider = g_hash_table_lookup(providers, intern(*name));
        if (provider && provider != file->object)
            words_add_once(&earlier, provider);
    }
    StringList all = {0};
    words_add_all(&all, file->included);
    if (earlier.count)
        words_add(&all, "|");
    words_add_all(&all, earlier);
    append_rule(out, file->object, all);
}

// The empty recipes keep make from looking at a module file before its object is finished.
static void append_by_products(GString *out, const Scanned *file, const Options *options)
{
    static const char *const SUFFIXES[] = {".mod", ".smod", ".cufmod"};
    VEC_EACH (name, file->defined) {
        for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++) {
            const char *product = text_format("%s%s", *name, SUFFIXES[i]);
            append_path(out, path_join(module_output_folder(options), product));
            g_string_append(out, i + 1 < G_N_ELEMENTS(SUFFIXES) ? " " : ": ");
        }
        append_path(out, file->object);
        g_string_append(out, " ;\n");
    }
}

const char *scan_rules(const Build *build)
{
    GHashTable *providers = arena_table();
    VEC(Scanned) files = {0};
    VEC_EACH (input, build->options->inputs)
        if (input->kind == INPUT_FORTRAN)
            VEC_PUSH(files, scan_file(build, input));
    VEC_EACH (file, files)
        VEC_EACH (name, file->defined)
            g_hash_table_insert(providers, (void *)intern(*name), (void *)file->object);
    GString *out = text_buffer();
    VEC_EACH (file, files) {
        append_order(out, file, providers);
        append_by_products(out, file, build->options);
    }
    return out->str;
}
