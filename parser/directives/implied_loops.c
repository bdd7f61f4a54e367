// Turns do concurrent into OpenACC, by adding directives to the source and parsing it again.
#include "base/arena.h"
#include "base/text.h"
#include "parser/directives/implied.h"
#include "parser/fortran/parse.h"
#include "parser/fortran/walk.h"

bool is_acc_compute(const Stmt *stmt)
{
    static const char *const WORDS[] = {"parallel", "kernels", "serial", "region"};
    for (size_t i = 0; stmt->kind == STMT_ACC && i < G_N_ELEMENTS(WORDS); i++)
        if (g_str_has_prefix(stmt->acc.name, WORDS[i]))
            return true;
    return false;
}

static void find_loops(Stmt *stmt, void *loops)
{
    if (stmt->kind == STMT_CONCURRENT)
        g_hash_table_add(loops, (void *)stmt->source);
    else if (stmt->kind != STMT_KERNEL_DO && !is_acc_compute(stmt))
        stmt_each_child(stmt, find_loops, loops);
}

// A launch has effects, which a pure procedure may not.
static bool may_launch(const Unit *unit)
{
    const AttrSet prefixes = unit->heading->prefixes.set;
    VEC_EACH (stmt, unit->body)
        if ((*stmt)->kind == STMT_ACC && text_equal((*stmt)->acc.name, "routine") &&
            !(*stmt)->acc.arguments.count)
            return false;
    return !unit_is_device_code(unit) && !unit->is_called_in_region &&
           (prefixes & ATTR_BIT(ATTR_IMPURE) ||
            !(prefixes & (ATTR_BIT(ATTR_PURE) | ATTR_BIT(ATTR_ELEMENTAL))));
}

static void search_units(UnitList units, GHashTable *loops)
{
    VEC_EACH (unit, units) {
        if (!may_launch(*unit))
            continue;
        VEC_EACH (stmt, (*unit)->body)
            find_loops(*stmt, loops);
        search_units((*unit)->contained, loops);
    }
}

// The directive shares the loop's first line, as if a semicolon stood between them.
static void add_directive(Source *source, const SourceStatement *loop)
{
    source_add_statement(source, 0, "!$acc parallel loop", source_location(loop, 0));
    SourceStatement *directive = VEC_LAST(source->statements);
    directive->first_line = directive->last_line = loop->first_line;
}

SyntaxTree *imply_acc_loops(SyntaxTree *tree, Source *source)
{
    GHashTable *loops = arena_table();
    search_units(tree->units, loops);
    if (!g_hash_table_size(loops))
        return tree;
    const Source original = *source;
    source->statements = (__typeof__(source->statements)){0};
    VEC_EACH (statement, original.statements) {
        if (g_hash_table_contains(loops, *statement))
            add_directive(source, *statement);
        (*statement)->index = source->statements.count;
        VEC_PUSH(source->statements, *statement);
    }
    return parse_source(source);
}
