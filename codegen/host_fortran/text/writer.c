// Copies untouched lines as they are, and prints edited statements one to a line.
#include "base/text.h"
#include "codegen/host_fortran/text/layout.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/line.h"

#include <limits.h>
#include <string.h>

enum { FIXED_TEXT_COLUMN = 6, DEFAULT_FIXED_MARGIN = 72, INDENT = 2, DEEPEST_INDENT = 40 };

typedef struct {
    const Source *source;
    const Placement *placements;
    GHashTable *comments; // as in Edits
    int margin;
    bool marks_every_line;
    GString *out;
    Location latest;   // the user's line that the last one written stands for
    Location expected; // what the host compiler will take the next line to be
    int next_line;     // the first line of the source that has not been dealt with
} Writer;

static void begin_line(Writer *writer, Location at)
{
    if (writer->marks_every_line || at.line != writer->latest.line ||
        at.file != writer->latest.file)
        source_mark_line(writer->out, &writer->expected, at);
    else
        writer->expected.line++;
    writer->latest = at;
}

// Fixed form may be broken anywhere, provided that each line is full.
static void write_line(Writer *writer, Location at, const char *start, int indent, const char *text)
{
    bool is_fixed = writer->source->fixed_form && *text != '!';
    const bool is_openmp = writer->source->fixed_form && g_str_has_prefix(text, "!$omp ");
    int room = is_fixed || is_openmp ? writer->margin - FIXED_TEXT_COLUMN : INT_MAX;
    begin_line(writer, at);
    if (is_openmp) {
        g_string_append_len(writer->out, text, FIXED_TEXT_COLUMN);
        text += FIXED_TEXT_COLUMN;
    }
    if (is_fixed)
        g_string_append_printf(writer->out, "%-*s", FIXED_TEXT_COLUMN,
                               *start == '&' ? "     &" : start);
    g_autofree char *line =
        g_strdup_printf("%*s%s%s", writer->source->fixed_form && !is_fixed ? 0 : indent, "",
                        is_fixed ? "" : start, text);
    for (text = line; strlen(text) > (size_t)room; text += room, writer->expected.line++)
        g_string_append_printf(writer->out, "%.*s\n%s&", room, text, is_openmp ? "!$omp" : "     ");
    g_string_append_printf(writer->out, "%s\n", text);
}

static bool starts_with_word(const char *line, const char *word)
{
    return g_str_has_prefix(line, word) && !is_name_character(line[strlen(word)]);
}

// These two go by the way that generated code is written.
static bool closes_level(const char *line)
{
    return starts_with_word(line, "end") || starts_with_word(line, "else");
}

static bool opens_level(const char *line)
{
    return g_str_has_suffix(line, " then") || text_equal(line, "else") ||
           text_equal(line, "block") || starts_with_word(line, "associate") ||
           starts_with_word(line, "do") || starts_with_word(line, "subroutine");
}

// Writes lines that stand for line `origin` of the source, nested from its indentation plus `depth`
// levels. The label goes on the first; any other may start with its own and a blank.
static void write_lines(Writer *writer, int origin, int depth, int label, const char *text,
                        const Location *continuations)
{
    const SourceLine *line = &writer->source->lines.items[origin];
    const char *code =
        line->text + (writer->source->fixed_form ? line_shape(line->text, true).start : 0);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    int level = 0, lowest = 0;
    for (char **next = lines; *next; level += opens_level(*next++)) {
        level -= next > lines && closes_level(*next);
        lowest = MIN(lowest, level);
    }
    level = depth - lowest;
    for (char **next = lines; *next; level += opens_level(*next++), label = 0) {
        level -= next > lines && closes_level(*next);
        int indent = MIN((int)(skip_blanks(code) - code) + INDENT * level, DEEPEST_INDENT);
        char *statement = *next;
        if (g_ascii_isdigit(*statement))
            label = (int)strtol(statement, &statement, 10);
        g_auto(GStrv) parts =
            g_strsplit(statement + (statement > *next), continuations ? CONTINUATION : "\n", -1);
        for (int i = 0; parts[i]; i++)
            write_line(writer, i ? continuations[i - 1] : line->at,
                       i       ? "&"
                       : label ? text_format("%d ", label)
                               : "",
                       i && writer->source->fixed_form ? 0 : indent,
                       parts[i + 1] && !writer->source->fixed_form ? text_format("%s&", parts[i])
                                                                   : parts[i]);
    }
}

static void copy_lines(Writer *writer, int past)
{
    for (; writer->next_line < past; writer->next_line++) {
        const SourceLine *line = &writer->source->lines.items[writer->next_line];
        const StmtEdit *edit = g_hash_table_lookup(writer->comments, line);
        if (edit)
            write_lines(writer, writer->next_line, 0, 0, edit->before, NULL);
        if (edit && edit->instead) {
            write_lines(writer, writer->next_line, 0, 0, edit->instead, NULL);
        } else {
            begin_line(writer, line->at);
            g_string_append_printf(writer->out, "%s\n", line->text);
        }
        if (edit)
            write_lines(writer, writer->next_line, 0, 0, edit->after, NULL);
    }
}

// Lines that go above or below a statement belong to the body that it ends or begins.
static void write_above(Writer *writer, const SourceStatement *statement, const char *lines)
{
    if (lines)
        write_lines(writer, statement->first_line, writer->placements[statement->index].ends_body,
                    0, lines, NULL);
}

static void write_below(Writer *writer, const SourceStatement *statement)
{
    const Placement *placement = &writer->placements[statement->index];
    if (placement->after)
        write_lines(writer, statement->first_line, placement->begins_body, 0, placement->after,
                    NULL);
}

static bool is_empty(const char *lines)
{
    return !lines || !*lines;
}

static void write_statement(Writer *writer, const SourceStatement *statement)
{
    const Placement *placement = &writer->placements[statement->index];
    const char *text = placement->text ? placement->text : statement->text;
    int label = placement->is_dropped ? 0 : statement->label;
    if (label && (!is_empty(placement->before) || is_empty(text))) {
        write_lines(writer, statement->first_line, 0, label, "continue", NULL);
        label = 0;
    }
    const char *before = placement->before, *after = placement->after;
    if (placement->ends_body)
        write_above(writer, statement, g_steal_pointer(&before));
    text = join_lines(before, join_lines(text, placement->begins_body ? NULL : after));
    write_lines(writer, statement->first_line, 0, label, text, placement->continuations.items);
    if (placement->begins_body)
        write_below(writer, statement);
}

static bool is_directive(const SourceLine *line, const char *directive)
{
    const char *comment = line->text + strspn(line->text, " \t");
    return *comment && g_ascii_strncasecmp(comment + 1, directive, strlen(directive)) == 0;
}

static bool is_loop_hint(const SourceLine *line, bool fixed_form)
{
    const LineShape shape = line_shape(line->text, fixed_form);
    return text_equal(shape.sentinel, "gcc$") &&
           (skip_words(line->text + shape.start, " unroll") ||
            skip_words(line->text + shape.start, " ivdep") ||
            skip_words(line->text + shape.start, " vector") ||
            skip_words(line->text + shape.start, " novector"));
}

// An OpenMP region that starts with a block construct would end with it.
static bool opens_region_with_block(const Writer *writer, const SourceStatement *statement)
{
    const Placement *placement = &writer->placements[statement->index];
    const char *first = is_empty(placement->before) ? placement->text : placement->before;
    if (!first || !g_str_has_prefix(first, "block\n"))
        return false;
    for (int line = writer->next_line; line < statement->first_line; line++)
        if (is_directive(&writer->source->lines.items[line], "$omp"))
            return true;
    return false;
}

// Writes the comments above a statement, with its lead among them.
static void write_gap(Writer *writer, const SourceStatement *statement)
{
    const Placement *placement = &writer->placements[statement->index];
    bool needs_separator = opens_region_with_block(writer, statement);
    if (placement->is_dropped)
        writer->next_line = MAX(writer->next_line, statement->first_line);
    if (placement->lead) {
        bool continued = false;
        for (int line = writer->next_line; line < statement->first_line; line++) {
            const SourceLine *comment = &writer->source->lines.items[line];
            // These belong to a specification part, so that no executable code may go above them.
            bool declares = continued || is_directive(comment, "$omp threadprivate") ||
                            is_directive(comment, "$omp declare") ||
                            is_directive(comment, "gcc$ attributes");
            continued = declares && strrchr(comment->text, '&') && !writer->source->fixed_form;
            if (declares)
                copy_lines(writer, line + 1);
        }
        write_above(writer, statement, placement->lead);
    }
    // gfortran allows no code between a hint and its loop, which may have gone altogether.
    const bool loses_hints =
        !is_empty(placement->before) || placement->text || *statement->text == '!';
    for (int line = writer->next_line; loses_hints && line < statement->first_line; line++)
        if (is_loop_hint(&writer->source->lines.items[line], writer->source->fixed_form)) {
            copy_lines(writer, line);
            writer->next_line++;
        }
    copy_lines(writer, statement->first_line);
    if (needs_separator)
        write_above(writer, statement, "continue");
}

// A macro may have pushed text beyond the margin.
static bool passes_margin(const Writer *writer, const SourceStatement *statement)
{
    if (!writer->source->fixed_form)
        return false;
    for (int index = statement->first_line; index <= statement->last_line; index++) {
        const SourceLine *line = &writer->source->lines.items[index];
        if (line->pieces.count > 0 && line->length > writer->margin)
            return true;
    }
    return false;
}

// Whether statements that share lines can be copied, with any new lines above and below them all.
static bool can_copy(const Writer *writer, int first, int last)
{
    for (int index = first; index <= last; index++) {
        const SourceStatement *statement = writer->source->statements.items[index];
        const Placement *placement = &writer->placements[index];
        if (placement->text || passes_margin(writer, statement))
            return false;
        if (placement->before && (index > first || statement->label))
            return false;
        if ((placement->lead && index > first) || (placement->after && index < last))
            return false;
    }
    return true;
}

// Under -mp=gpu the host's directives are statements too, but new lines must treat them as
// comments.
static bool is_host_directive(const Writer *writer, const SourceStatement *statement)
{
    const Placement *placement = &writer->placements[statement->index];
    return g_str_has_prefix(statement->text, "!$omp") && !placement->lead && !placement->before &&
           !placement->after;
}

static void write_group(Writer *writer, int first, int last)
{
    SourceStatement *const *statements = writer->source->statements.items;
    if (can_copy(writer, first, last)) {
        if (is_host_directive(writer, statements[first]))
            return;
        write_gap(writer, statements[first]);
        write_above(writer, statements[first], writer->placements[first].before);
        copy_lines(writer, statements[last]->last_line + 1);
        write_below(writer, statements[last]);
        return;
    }
    for (int index = first; index <= last; index++) {
        write_gap(writer, statements[index]);
        write_statement(writer, statements[index]);
        writer->next_line = statements[index]->last_line + 1;
    }
}

const char *write_source(Edits *edits, int fixed_margin, bool marks_every_line)
{
    const Source *source = edits->tree->source;
    int margin = fixed_margin < 0 ? INT_MAX : fixed_margin ? fixed_margin : DEFAULT_FIXED_MARGIN;
    Writer writer = {source, lay_out(edits),   edits->comments,
                     margin, marks_every_line, .out = text_buffer()};
    writer.expected = source_mark_start(writer.out, source);
    SourceStatement *const *statements = source->statements.items;
    for (int first = 0, last = 0; first < source->statements.count; first = ++last) {
        while (last + 1 < source->statements.count &&
               statements[last + 1]->first_line <= statements[last]->last_line)
            last++;
        write_group(&writer, first, last);
    }
    copy_lines(&writer, source->lines.count);
    return writer.out->str;
}
