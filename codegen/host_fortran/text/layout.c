// Walks the syntax tree and places each edit at the statements where its lines belong.
#include "codegen/host_fortran/text/layout.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"

#include <string.h>

typedef struct {
    Edits *edits;
    Placement *placements;
} Layout;

static void place_unit(Layout *layout, const Unit *unit);
static void place_stmt(Layout *layout, const Stmt *stmt);

static Placement *placement_of(const Layout *layout, const Stmt *stmt)
{
    return &layout->placements[stmt->source->index];
}

static void drop_statements(Layout *layout, int first, int last)
{
    for (int index = first; index <= last; index++)
        layout->placements[index] = (Placement){.text = "", .is_dropped = true};
}

static bool ends_on_label(const Stmt *stmt)
{
    return stmt && (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT) && !stmt->end;
}

// Whether lines are added at the last statement of a labelled loop, or of one that shares it.
static bool end_is_edited(const Layout *layout, const Stmt *loop)
{
    while (ends_on_label(loop->parent) && VEC_LAST(loop->parent->body) == loop)
        loop = loop->parent;
    while (!loop->end && loop->body.count > 0) {
        loop = VEC_LAST(loop->body);
        if (edit_of(layout->edits, loop))
            return true;
    }
    return false;
}

// `do 10 i = ...` becomes `do i = ...`, closed by an `end do`.
static void close_with_end_do(Layout *layout, const Stmt *loop)
{
    const char *text = loop->source->text;
    int begin = loop->span.begin;
    while (loop->construct_name && text[begin] != ':')
        begin++;
    while (!g_ascii_isdigit(text[begin]))
        begin++;
    int end = begin;
    while (g_ascii_isdigit(text[end]) || text[end] == ' ' || text[end] == ',')
        end++;
    edit_span(layout->edits, loop->source, (Span){begin, end}, " ");
    Placement *last = placement_of(layout, last_statement(loop));
    const char *name = loop->construct_name ? loop->construct_name : "";
    last->after = join_lines(last->after, text_format("end do %s", name));
}

static void place_action(Layout *layout, const Stmt *stmt)
{
    const Stmt *action = stmt->body.items[0];
    const StmtEdit *edit = edit_of(layout->edits, action);
    if (!edit)
        return;
    const char *lines = edit->instead ? edit->instead : edited_stmt(layout->edits, action);
    lines = join_lines(edit->before, join_lines(lines, edit->after));
    const char *test =
        edited_span(layout->edits, stmt->source, (Span){stmt->span.begin, action->span.begin});
    placement_of(layout, stmt)->text =
        join_lines(text_format("%s then", test), join_lines(lines, "end if"));
}

static void place_parts(Layout *layout, const Stmt *stmt)
{
    if (stmt->one_line) {
        place_action(layout, stmt);
        return;
    }
    if (stmt->kind == STMT_INTERFACE)
        VEC_EACH (body, stmt->interface.bodies)
            place_unit(layout, *body);
    VEC_EACH (child, stmt->body)
        place_stmt(layout, *child);
    VEC_EACH (branch, stmt->branches)
        place_stmt(layout, *branch);
    place_stmt(layout, stmt->end);
    if (ends_on_label(stmt) && end_is_edited(layout, stmt))
        close_with_end_do(layout, stmt);
}

static void place_stmt(Layout *layout, const Stmt *stmt)
{
    if (!stmt)
        return;
    const StmtEdit *edit = edit_of(layout->edits, stmt);
    if (!edit) {
        place_parts(layout, stmt);
        return;
    }
    if (edit->is_removed) {
        drop_statements(layout, stmt->source->index, last_statement(stmt)->source->index);
        return;
    }
    Placement *first = placement_of(layout, stmt);
    first->lead = edit->lead;
    first->before = edit->before;
    if (edit->instead && !edit->only_first) {
        drop_statements(layout, stmt->source->index + 1, last_statement(stmt)->source->index);
        // A directive has no label of its own, but a jump to its loop means the directive too.
        bool is_directive = stmt->kind == STMT_KERNEL_DO || stmt->kind == STMT_ACC;
        if (is_directive && stmt->body.count > 0 && stmt->body.items[0]->label)
            first->before =
                join_lines(text_format("%d continue", stmt->body.items[0]->label), first->before);
    } else {
        place_parts(layout, stmt);
    }
    if (edit->instead || edit->only_first)
        first->text = edit->instead;
    Placement *last = placement_of(layout, last_statement(stmt));
    last->after = join_lines(last->after, edit->after);
}

static void place_unit(Layout *layout, const Unit *unit)
{
    if (g_hash_table_contains(layout->edits->removed_units, unit)) {
        drop_statements(layout, unit->first->source->index, unit->end->source->index);
        return;
    }
    VEC_EACH (stmt, unit->body)
        place_stmt(layout, *stmt);
    place_stmt(layout, unit->contains);
    VEC_EACH (inner, unit->contained)
        place_unit(layout, *inner);
    place_stmt(layout, unit->first);
    place_stmt(layout, unit->end);
    if (unit->first)
        placement_of(layout, unit->first)->begins_body = true;
    placement_of(layout, unit->contains ? unit->contains : unit->end)->ends_body = true;
    placement_of(layout, unit->end)->ends_body = true;
}

// A walk along a statement's text, in search of places to break it.
typedef struct {
    const char *text, *scanned;
    const Replacement *replacement;
    int replacements_left;
} BreakSearch;

// Whether a break would split no token and no replacement. Offsets must come in order.
static bool may_break(BreakSearch *search, int offset)
{
    for (; search->replacements_left && search->replacement->span.end <= offset;
         search->replacements_left--)
        search->replacement++;
    if (search->replacements_left && search->replacement->span.begin < offset)
        return false;
    const char *at = search->text + offset;
    while (*search->scanned && search->scanned < at)
        search->scanned =
            is_quote(*search->scanned) ? skip_string(search->scanned) : search->scanned + 1;
    return search->scanned == at && offset > 0 && *at &&
           (is_blank(at[-1]) || is_blank(*at) || at[-1] == ',');
}

// Keeps the user's line breaks, so that a message about the statement names the right line.
static const char *with_continuations(const Edits *edits, const SourceStatement *statement,
                                      const ReplacementList *replacements, Placement *placement)
{
    GString *text = text_buffer();
    BreakSearch search = {statement->text, statement->text, replacements->items,
                          replacements->count};
    bool is_possible = !strchr(statement->text, CONTINUATION[0]);
    int done = 0, number = source_location(statement, 0).line;
    VEC_EACH (piece, statement->pieces) {
        if (piece->at.line == number || !is_possible || !may_break(&search, piece->offset))
            continue;
        const char *part = edited_span(edits, statement, (Span){done, piece->offset});
        if (!*skip_blanks(part)) // an ampersand may not stand alone
            continue;
        done = piece->offset;
        number = piece->at.line;
        g_string_append_printf(text, "%s" CONTINUATION, part);
        VEC_PUSH(placement->continuations, piece->at);
    }
    return g_string_append(text, edited_span(edits, statement, (Span){done, statement->length}))
        ->str;
}

// Puts `cufc` before each name that starts with an underscore, which gfortran refuses. Returns its
// argument, which may be NULL, if there is none.
static const char *respell_underscores(const char *text)
{
    // It passes over strings, words, numbers and logical constants, with their kinds.
    static const char pattern[] =
        "(?:'[^'\\n]*'|\"[^\"\\n]*\"|[a-z][\\w$]*|\\d+(?:\\.(?![a-z]+\\.))?\\w*"
        "|\\.(?:true|false)\\.\\w*)(*SKIP)(*FAIL)|_[\\w$]*";
    static GRegex *name;
    const char *underscore = text ? strchr(text, '_') : NULL;
    while (underscore && underscore > text && is_name_character(underscore[-1]))
        underscore = strchr(underscore + 1, '_');
    if (!underscore) // as in almost every statement, which is then spared the search
        return text;
    if (!name)
        name = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_match(name, text, 0, NULL)
               ? arena_adopt(g_regex_replace(name, text, -1, 0, "cufc\\0", 0, NULL), g_free)
               : text;
}

static void settle_text(const Edits *edits, const SourceStatement *statement, Placement *placement)
{
    const char *text = placement->text ? placement->text : statement->text;
    const ReplacementList *replacements = g_hash_table_lookup(edits->replacements, statement);
    if (!placement->text && replacements)
        text = with_continuations(edits, statement, replacements, placement);
    text = respell_underscores(text);
    placement->text = text == statement->text ? NULL : text;
    placement->lead = respell_underscores(placement->lead);
    placement->before = respell_underscores(placement->before);
    placement->after = respell_underscores(placement->after);
}

Placement *lay_out(Edits *edits)
{
    const Source *source = edits->tree->source;
    Layout layout = {edits, NEW_ARRAY(Placement, source->statements.count + 1)};
    VEC_EACH (unit, edits->tree->units)
        place_unit(&layout, *unit);
    VEC_EACH (statement, source->statements)
        settle_text(edits, *statement, &layout.placements[(*statement)->index]);
    return layout.placements;
}
