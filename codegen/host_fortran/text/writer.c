// Copies untouched lines as they are, and prints edited statements one to a line.
#include "codegen/host_fortran/text/writer.h"

#include "base/text.h"
#include "codegen/host_fortran/text/layout.h"

#include <limits.h>
#include <string.h>

enum { FIXED_TEXT_COLUMN = 6, DEFAULT_FIXED_MARGIN = 72 };

typedef struct {
    const Source *source;
    const Placement *placements;
    GHashTable *comments; // as in Edits
    int margin;
    GString *out;
    Location expected; // what the host compiler will take the next line to be
    int next_line;     // the first line of the source that has not been dealt with
} Writer;

// Comments that belong to a specification part, so that no executable code may go above them.
static const char *const declarative_directives[] = {
    "$omp threadprivate",
    "$omp declare",
    "gcc$ attributes",
};

static void append_marker(GString *out, Location at)
{
    g_string_append_printf(out, "# %d \"", at.line);
    for (const char *next = at.file; *next; next++) {
        if (*next == '"' || *next == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *next == '\n' ? '?' : *next);
    }
    g_string_append(out, "\"\n");
}

static void begin_line(Writer *writer, Location at)
{
    if (writer->expected.line != at.line || !text_equal(writer->expected.file, at.file))
        append_marker(writer->out, at);
    writer->expected = at;
    writer->expected.line++;
}

// Fixed form may be broken anywhere, provided that each line is full.
static void write_fixed_text(Writer *writer, const char *text, int length)
{
    int room = writer->margin - FIXED_TEXT_COLUMN;
    for (; length > room; length -= room, text += room) {
        g_string_append_len(writer->out, text, room);
        g_string_append(writer->out, "\n     &");
        writer->expected.line++;
    }
    g_string_append_len(writer->out, text, length);
}

static void write_line(Writer *writer, const SourceStatement *origin, int label, const char *text,
                       int length)
{
    const SourceLine *line = &writer->source->lines.items[origin->first_line];
    const char *number = label ? text_format("%d ", label) : "";
    bool is_fixed = writer->source->fixed_form && text[0] != '!';
    int indent = writer->source->fixed_form ? 0 : (int)strspn(line->text, " ");
    begin_line(writer, line->at);
    g_string_append_printf(writer->out, "%*s%-*s", indent, "", is_fixed ? FIXED_TEXT_COLUMN : 0,
                           number);
    const Location *continuation = writer->placements[origin->index].continuations.items;
    for (const char *end = text + length;; text++) {
        const char *stop =
            continuation ? memchr(text, CONTINUATION[0], (size_t)(end - text)) : NULL;
        int part = (int)((stop ? stop : end) - text);
        if (is_fixed)
            write_fixed_text(writer, text, part);
        else
            g_string_append_len(writer->out, text, part);
        g_string_append(writer->out, stop && !is_fixed ? "&\n" : "\n");
        if (!stop)
            return;
        begin_line(writer, *continuation++);
        g_string_append_printf(writer->out, "%*s&", is_fixed ? FIXED_TEXT_COLUMN - 1 : indent, "");
        text = stop;
    }
}

// The label goes on the first line.
static void write_lines(Writer *writer, const SourceStatement *origin, int label, const char *lines)
{
    while (lines && *lines) {
        int length = (int)strcspn(lines, "\n");
        if (length > 0)
            write_line(writer, origin, label, lines, length);
        label = 0;
        lines += length + (lines[length] == '\n');
    }
}

static void copy_lines(Writer *writer, int past)
{
    for (; writer->next_line < past; writer->next_line++) {
        const SourceLine *line = &writer->source->lines.items[writer->next_line];
        const StmtEdit *edit = g_hash_table_lookup(writer->comments, line);
        const SourceStatement origin = {.first_line = writer->next_line,
                                        .index = writer->source->statements.count};
        write_lines(writer, &origin, 0, edit ? edit->before : NULL);
        begin_line(writer, line->at);
        if (edit && edit->instead)
            g_string_append(writer->out, edit->instead);
        else
            g_string_append_len(writer->out, line->text, line->length);
        g_string_append_c(writer->out, '\n');
        write_lines(writer, &origin, 0, edit ? edit->after : NULL);
    }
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
        write_lines(writer, statement, label, "continue");
        label = 0;
    }
    write_lines(writer, statement, 0, placement->before);
    write_lines(writer, statement, label, text);
    write_lines(writer, statement, 0, placement->after);
}

static bool is_directive(const SourceLine *line, const char *directive)
{
    const char *comment = line->text + strspn(line->text, " \t");
    return *comment && g_ascii_strncasecmp(comment + 1, directive, strlen(directive)) == 0;
}

static bool is_declarative_directive(const SourceLine *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(declarative_directives); i++)
        if (is_directive(line, declarative_directives[i]))
            return true;
    return false;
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
            bool declares = continued || is_declarative_directive(comment);
            continued = declares && strrchr(comment->text, '&') && !writer->source->fixed_form;
            if (declares)
                copy_lines(writer, line + 1);
        }
        write_lines(writer, statement, 0, placement->lead);
    }
    copy_lines(writer, statement->first_line);
    if (needs_separator)
        write_lines(writer, statement, 0, "continue");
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

static void write_group(Writer *writer, int first, int last)
{
    SourceStatement *const *statements = writer->source->statements.items;
    if (can_copy(writer, first, last)) {
        write_gap(writer, statements[first]);
        write_lines(writer, statements[first], 0, writer->placements[first].before);
        copy_lines(writer, statements[last]->last_line + 1);
        write_lines(writer, statements[last], 0, writer->placements[last].after);
        return;
    }
    for (int index = first; index <= last; index++) {
        write_gap(writer, statements[index]);
        write_statement(writer, statements[index]);
        writer->next_line = statements[index]->last_line + 1;
    }
}

const char *write_source(Edits *edits, int fixed_margin)
{
    const Source *source = edits->tree->source;
    int margin = fixed_margin < 0 ? INT_MAX : fixed_margin ? fixed_margin : DEFAULT_FIXED_MARGIN;
    Writer writer = {source, lay_out(edits), edits->comments, margin, text_buffer(), {.file = ""},
                     0};
    // The first marker names the file for the debugger, even if an included one comes first.
    append_marker(writer.out, (Location){.file = source->path, .line = 1});
    writer.expected = (Location){.file = source->path, .line = 1};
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
