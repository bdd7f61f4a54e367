// OpenMP directives are comments to the parser, so the few clauses that matter are read here.
#include "codegen/host_fortran/data/data.h"

#include "base/arena.h"
#include "lexer/fortran/characters.h"
#include "parser/fortran/walk.h"

#include <string.h>

static const char sentinel[] = "$omp";

static const char *const copying_clauses[] = {"firstprivate", "lastprivate", "reduction",
                                              "copyin",       "copyprivate", NULL};

// A directive's clauses may go on over several lines.
typedef struct {
    Scope *scope;
    const char *clause;
    int depth; // of parentheses
} ClauseReader;

// Each thread's shadow has an address of its own, and so its own data on the device. A local of
// fixed size is therefore given a shadow too.
static bool make_private(Symbol *variable, const Scope *scope)
{
    if (storage_of(variable) == STORAGE_LOCAL && variable->space == SPACE_DEVICE &&
        !symbol_is_automatic(variable) && scope_unit(variable->scope) == scope_unit(scope))
        variable->attributes |= ATTR_BIT(ATTR_SAVE);
    Storage storage = storage_of(variable);
    return storage == STORAGE_DIRECT || storage == STORAGE_DEVICE_STATIC;
}

static bool can_be_copied(const Symbol *variable)
{
    return symbol_has(variable, ATTR_POINTER) ||
           (storage_of(variable) == STORAGE_DIRECT && !space_is_device(variable->space));
}

static void check_name(const ClauseReader *reader, const char *name, Location at)
{
    Symbol *variable = scope_find(reader->scope, name);
    if (!variable || variable->kind != SYMBOL_VARIABLE || !reader->clause)
        return;
    if ((text_equal(reader->clause, "private") && !make_private(variable, reader->scope)) ||
        (g_strv_contains(copying_clauses, reader->clause) && !can_be_copied(variable)))
        error_at(at,
                 "the %s variable '%s' in a %s clause is not supported; declare it in a block "
                 "inside the region",
                 space_spelling(variable->space), name, reader->clause);
}

static void read_line(ClauseReader *reader, const SourceLine *line)
{
    const char *next = skip_blanks(line->text);
    if (!*next || g_ascii_strncasecmp(next + 1, sentinel, strlen(sentinel)) != 0)
        return;
    for (next += 1 + strlen(sentinel); *next && *next != '!';) {
        if (!is_name_start(*next)) {
            reader->depth += (*next == '(') - (*next == ')');
            next++;
            continue;
        }
        const char *end = skip_name(next);
        const char *name = intern(arena_adopt(g_ascii_strdown(next, end - next), g_free));
        Location at = line->at;
        at.column = (int)(next - line->text) + 1;
        if (reader->depth == 0)
            reader->clause = name;
        else
            check_name(reader, name, at);
        next = end;
    }
}

static void read_above(Stmt *stmt, void *context)
{
    const Source *source = context;
    int index = stmt->source->index;
    if (!stmt->info || index == 0 || (stmt->parent && stmt->parent->one_line))
        return;
    ClauseReader reader = {.scope = stmt->info->scope};
    for (int line = source->statements.items[index - 1]->last_line + 1;
         line < stmt->source->first_line; line++)
        read_line(&reader, &source->lines.items[line]);
}

void read_openmp_clauses(const Patcher *patcher, const Unit *unit)
{
    for (int i = 0; patcher->options->openmp && !patcher->is_dual && i < unit->body.count; i++)
        stmt_walk(unit->body.items[i], read_above, (void *)patcher->edits->tree->source);
}
