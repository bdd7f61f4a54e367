// Reads a Fortran source, and answers questions about its text.
#include "lexer/fortran/source.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/input.h"

#include <string.h>

Source *source_read(const char *path, const char *text, size_t length, const SourceOptions *options)
{
    Source *source = NEW(Source);
    *source = (Source){intern(path), .fixed_form = options->fixed_form};
    Input input = {.source = source, .options = options, .seen = arena_table()};
    int earlier_errors = error_count();
    if (text)
        input_open_text(&input, path, text, length, (Location){0});
    else
        input_open_file(&input, path, (Location){0});
    preprocess(&input);
    SourceLine *lines = NEW_ARRAY(SourceLine, source->lines.count); // without the room to grow
    for (int k = 0; k < source->lines.count; k++)
        lines[k] = source->lines.items[k];
    source->lines.items = lines;
    source->lines.capacity = 0;
    if (error_count() == earlier_errors)
        read_statements(source, options);
    return source;
}

void source_mark_line(GString *out, Location *expected, Location at)
{
    if (at.file != expected->file || at.line != expected->line) {
        g_string_append_printf(out, "# %d \"", at.line);
        for (const char *c = at.file; *c; c++)
            g_string_append_printf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c",
                                   *c == '\n' ? '?' : *c);
        g_string_append(out, "\"\n");
    }
    *expected = at;
    expected->line++;
}

Location source_mark_start(GString *out, const Source *source)
{
    Location start = {source->path, 1, 1, 0};
    source_mark_line(out, &(Location){.file = ""}, start);
    return start;
}

void source_print(const Source *source, GString *out)
{
    Location expected = source_mark_start(out, source);
    VEC_EACH (line, source->lines) {
        source_mark_line(out, &expected, line->at);
        g_string_append_printf(out, "%s\n", line->text);
    }
}

void source_add_statement(Source *source, int label, const char *text, Location at)
{
    SourceStatement *statement = NEW(SourceStatement);
    size_t length = strlen(text);
    *statement = (SourceStatement){.text = text_copy(text, length),
                                   .length = (int)length,
                                   .label = label,
                                   .index = source->statements.count};
    VEC_PUSH(statement->pieces, (Piece){.from_macro = true, .at = at});
    VEC_PUSH(source->statements, statement);
}

Location source_location(const SourceStatement *statement, int offset)
{
    return line_location(&(SourceLine){.pieces = statement->pieces}, offset);
}

const char *source_text(const SourceStatement *statement, Span span)
{
    return text_copy(statement->text + span.begin, (size_t)(span.end - span.begin));
}
