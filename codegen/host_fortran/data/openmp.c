// gfortran makes OpenMP's private copies on the heap, so each thread first moves them to their own
// memory. A workshare construct takes no calls, so one thread runs any that has gained some.
#include "sema/directives/openmp.h"

#include "codegen/host_fortran/data/data.h"

#include <string.h>

static const char *place_variable(Patcher *patcher, const OmpVariable *variable)
{
    Symbol *symbol = variable->symbol;
    const char *name = variable->name, *lines = NULL;
    const Value value = {VALUE_SYMBOL, symbol->space, .rank = symbol->rank, .type = symbol->type,
                         .symbol = symbol};
    bool is_allocatable =
        symbol_has(symbol, ATTR_ALLOCATABLE) || storage_of(symbol) == STORAGE_LOCAL;
    // A task's variable may turn out to be shared, and must then be left alone.
    if (is_allocatable && allocation_space(patcher, &value))
        lines = text_format("if (cufc_is_on_heap(cufc_loc(%s))) then\n%s\nend if", name,
                            move_to_own_space(patcher, &value, name));
    if (may_own_cuda_components(symbol->type))
        lines = join_lines(lines, place_components(patcher, symbol->type, name));
    if (lines && is_allocatable)
        lines = text_format("if (cufc_allocated(%s)) then\n%s\nend if", name, lines);
    if (lines && symbol_has(symbol, ATTR_OPTIONAL))
        lines = text_format("if (cufc_present(%s)) then\n%s\nend if", name, lines);
    return lines;
}

static void place_copies(Patcher *patcher, const OmpRegion *region)
{
    const OmpConstruct *construct = region->construct;
    const Stmt *first = region->statements.items[0];
    const char *inside = NULL, *after = NULL;
    Frame frame;
    frame_begin(patcher, &frame, first);
    VEC_EACH (variable, region->variables) {
        inside = join_lines(inside, place_variable(patcher, variable));
        if (variable->is_copied_out)
            after = join_lines(after, place_variable(patcher, variable));
    }
    frame_end(patcher);
    if (!inside)
        return;
    edit_comment(patcher->edits, construct->first_line)->before = "call cufc_begin_private()";
    after = join_lines(after, "call cufc_end_private()");
    if (construct->end_last_line)
        edit_comment(patcher->edits, construct->end_last_line)->after = after;
    else
        edit_enclose(patcher->edits, first, NULL, after);
    while (construct->has_nest && first->body.count > 0 && first->body.items[0]->kind == STMT_DO &&
           first->body.count <= 1 + !first->end)
        first = first->body.items[0];
    if (!(construct->leaves & OMP_LOOP))
        edit_comment(patcher->edits, construct->last_line)->after = inside;
    else if (first->body.count > 0)
        edit_lead(patcher->edits, first->body.items[0], inside);
    VEC_EACH (line, construct->sections)
        edit_comment(patcher->edits, *line)->after = inside;
}

// The new word is padded, so that the rest of the line keeps its columns.
static void replace_workshare(Edits *edits, int first_line, int last_line, const char *word)
{
    for (int line = first_line; line <= last_line; line++) {
        const char *text = edits->tree->source->lines.items[line].text;
        const char *found = strcasestr(text, "workshare");
        if (found) {
            edit_comment(edits, line)->instead =
                text_format("%.*s%-9s%s", (int)(found - text), text, word, found + 9);
            return;
        }
    }
}

static bool any_is_edited(const Edits *edits, StmtList statements)
{
    VEC_EACH (stmt, statements)
        if (edit_of(edits, *stmt) || any_is_edited(edits, (*stmt)->body) ||
            any_is_edited(edits, (*stmt)->branches))
            return true;
    return false;
}

static void serialise_workshare(Edits *edits, const OmpRegion *region)
{
    const OmpConstruct *construct = region->construct;
    if (!any_is_edited(edits, region->statements) && region->variables.count == 0)
        return;
    bool is_parallel = construct->leaves & OMP_PARALLEL;
    replace_workshare(edits, construct->first_line, construct->last_line,
                      is_parallel ? "" : "single");
    replace_workshare(edits, construct->end_first_line, construct->end_last_line,
                      is_parallel ? "" : "single");
    if (!is_parallel)
        return;
    StmtEdit *start = edit_comment(edits, construct->last_line);
    start->after = join_lines("!$omp single", start->after);
    edit_comment(edits, construct->end_first_line)->before = "!$omp end single";
}

// A loop may carry directives for both OpenMP's threads and the device, and goes to the device. If
// the threads are there already, only one of them may launch it.
static void drop_construct(Edits *edits, const OmpRegion *region)
{
    const OmpConstruct *construct = region->construct;
    const Stmt *launch = region->statements.items[0];
    for (int line = construct->first_line; line <= construct->last_line; line++)
        edit_comment(edits, line)->instead = "";
    for (int line = construct->end_first_line; line && line <= construct->end_last_line; line++)
        edit_comment(edits, line)->instead = "";
    const StmtEdit *edit = edit_of(edits, launch);
    if (construct->leaves & OMP_SHARED_LOOP && !(construct->leaves & (OMP_PARALLEL | OMP_TARGET)) &&
        !(edit && edit->before && g_str_has_prefix(edit->before, "!$omp single")))
        edit_enclose(edits, launch, "!$omp single\ncontinue", "!$omp end single");
}

// No code may come between a directive and its loop, so what the loop's bounds need goes round
// both.
static void enclose_directive(Edits *edits, const OmpRegion *region)
{
    const OmpConstruct *construct = region->construct;
    StmtEdit *loop = (StmtEdit *)edit_of(edits, region->statements.items[0]);
    if (!loop || !loop->before)
        return;
    StmtEdit *start = edit_comment(edits, construct->first_line);
    start->before = join_lines(g_steal_pointer(&loop->before), start->before);
    if (!construct->end_last_line)
        return;
    StmtEdit *end = edit_comment(edits, construct->end_last_line);
    end->after = join_lines(end->after, g_steal_pointer(&loop->after));
}

void patch_openmp(Patcher *patcher, const Scope *scope)
{
    VEC_EACH (region, scope->openmp) {
        if ((*region)->is_superseded) {
            drop_construct(patcher->edits, *region);
            continue;
        }
        place_copies(patcher, *region);
        if ((*region)->construct->leaves & OMP_LOOP)
            enclose_directive(patcher->edits, *region);
        if ((*region)->construct->leaves & OMP_WORKSHARE)
            serialise_workshare(patcher->edits, *region);
    }
}
