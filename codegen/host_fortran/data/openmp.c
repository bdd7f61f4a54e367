// gfortran makes OpenMP's private copies on the heap, so each thread first moves them to their own
// memory. A workshare construct takes no calls, so one thread runs any that has gained some.
// Clauses fetch the device data that they read, and threads take turns to update it atomically.
#include "sema/directives/openmp.h"

#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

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
    edit_comment(patcher->edits, construct->start->first_line)->before =
        "call cufc_begin_private()";
    after = join_lines(after, "call cufc_end_private()");
    if (construct->end)
        edit_comment(patcher->edits, construct->end->last_line)->after = after;
    else
        edit_enclose(patcher->edits, first, NULL, after);
    while (construct->clauses & 1U << OMP_COLLAPSE && first->body.count > 0 &&
           first->body.items[0]->kind == STMT_DO && first->body.count <= 1 + !first->end)
        first = first->body.items[0];
    if (!(construct->leaves & OMP_LOOP))
        edit_comment(patcher->edits, construct->start->last_line)->after = inside;
    else if (first->body.count > 0)
        edit_lead(patcher->edits, first->body.items[0], inside);
    VEC_EACH (line, construct->sections)
        edit_comment(patcher->edits, *line)->after = inside;
}

// Accepts NULL. Lines that were put round the directive stay.
static void replace_directive(Edits *edits, const SourceStatement *directive, const char *text)
{
    if (!directive)
        return;
    for (int line = directive->first_line; line <= directive->last_line; line++)
        edit_comment(edits, line)->instead = line == directive->first_line ? text : "";
}

static void replace_workshare(Edits *edits, const SourceStatement *directive, const char *word)
{
    const char *edited = edit_comment(edits, directive->first_line)->instead,
               *text = edited ? edited : directive->text, *found = strcasestr(text, "workshare");
    replace_directive(
        edits, directive,
        text_format("%.*s%s%s", (int)(found - text), text, word, found + strlen("workshare")));
}

static void patch_operands(Patcher *patcher, const OmpRegion *region)
{
    const SourceStatement *directive = region->construct->start;
    VEC_EACH (operand, region->construct->operands) {
        Frame frame;
        frame_begin(patcher, &frame, region->neighbour);
        frame.is_specification = false;
        (operand->is_location ? patch_inquired : patch_read)(patcher, operand->expr->info);
        patcher->frame = frame.outer;
        if (frame.layers.count)
            error_at(expr_location(operand->expr),
                     "a clause cannot prepare this device data; assign the value to a host "
                     "variable first");
    }
    // The edits move to its lines, since the directive is a comment to the writer.
    const char *text = edited_span(patcher->edits, directive, (Span){0, directive->length});
    if (g_hash_table_remove(patcher->edits->replacements, directive))
        replace_directive(patcher->edits, directive, text);
}

// The host reaches the variable only by transfers, and the last must land before another's turn.
static void take_turns(Patcher *patcher, const OmpRegion *region)
{
    const OmpConstruct *construct = region->construct;
    const char *end = text_format("call cufc_wait(%s)\n!$omp end critical (cufc_atomic)",
                                  site_at(patcher, source_location(construct->start, 0)));
    replace_directive(patcher->edits, construct->start, "!$omp critical (cufc_atomic)");
    replace_directive(patcher->edits, construct->end, "");
    edit_enclose(patcher->edits, VEC_LAST(region->statements), NULL, end);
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
    replace_workshare(edits, construct->start, is_parallel ? "" : "single");
    replace_workshare(edits, construct->end, is_parallel ? "" : "single");
    if (!is_parallel)
        return;
    StmtEdit *start = edit_comment(edits, construct->start->last_line);
    start->after = join_lines("!$omp single", start->after);
    edit_comment(edits, construct->end->first_line)->before = "!$omp end single";
}

// Code may carry directives for both OpenMP's threads and the device, and goes to the device. If
// the threads are there already, only one of them may launch it.
static void drop_construct(Edits *edits, const OmpRegion *region)
{
    const OmpConstruct *construct = region->construct;
    const Stmt *launch = region->statements.items[0];
    replace_directive(edits, construct->start, "");
    replace_directive(edits, construct->end, "");
    VEC_EACH (line, construct->sections)
        edit_comment(edits, *line)->instead = "";
    const StmtEdit *edit = edit_of(edits, launch);
    if (region->is_met_by_team &&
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
    StmtEdit *start = edit_comment(edits, construct->start->first_line);
    start->before = join_lines(g_steal_pointer(&loop->before), start->before);
    if (!construct->end)
        return;
    StmtEdit *end = edit_comment(edits, construct->end->last_line);
    end->after = join_lines(end->after, g_steal_pointer(&loop->after));
}

void patch_openmp(Patcher *patcher, const Scope *scope)
{
    VEC_EACH (region, scope->openmp) {
        if ((*region)->is_superseded) {
            drop_construct(patcher->edits, *region);
            continue;
        }
        patch_operands(patcher, *region);
        if (!(*region)->statements.count)
            continue;
        if ((*region)->is_atomic_on_device)
            take_turns(patcher, *region);
        place_copies(patcher, *region);
        if ((*region)->construct->leaves & OMP_LOOP)
            enclose_directive(patcher->edits, *region);
        if ((*region)->construct->leaves & OMP_WORKSHARE)
            serialise_workshare(patcher->edits, *region);
    }
}
