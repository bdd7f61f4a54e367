// Writes and reads the text of module summaries.
#include "sema/fortran/modules/summary.h"

#include <string.h>

#define SUMMARY_TITLE "cufc module summary "
#define SUMMARY_HEADING SUMMARY_TITLE "2\n"
#define CHECKSUM_WORD "checksum "

enum { HASH_DIGITS = 16, CHECKSUM_LINE_BYTES = sizeof CHECKSUM_WORD - 1 + HASH_DIGITS + 1 };

const char *summary_hash(const char *text, size_t length)
{
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)text, length);
    return text_copy(hash, HASH_DIGITS);
}

// ---- Writing ----

typedef struct {
    GString *out;
    const Source *source;
    const char *file;
} Writer;

static void append_escaped(GString *out, const char *text)
{
    g_autofree char *escaped = g_strescape(text, "\"");
    g_string_append(out, escaped);
    g_string_append_c(out, '\n');
}

static void write_range(Writer *writer, int first, int last, bool with_lines)
{
    for (int i = first; i <= last; i++) {
        const SourceStatement *statement = writer->source->statements.items[i];
        Location at = with_lines ? source_location(statement, 0) : (Location){0};
        if (at.file && (!writer->file || !text_equal(at.file, writer->file))) {
            writer->file = at.file;
            g_string_append(writer->out, "file ");
            append_escaped(writer->out, at.file);
        }
        g_string_append_printf(writer->out, "%d %d %d ", at.line, at.column, statement->label);
        append_escaped(writer->out, statement->text);
    }
}

static int index_of(const Stmt *stmt)
{
    return stmt->source->index;
}

// The index of the last statement before the executable part.
static int specification_end(const Unit *unit)
{
    VEC_EACH (stmt, unit->body)
        if (stmt_is_executable(*stmt))
            return index_of(*stmt) - 1;
    return index_of(unit->contains ? unit->contains : unit->end) - 1;
}

// Other procedures go without line numbers, so that editing one body leaves the summary as it is.
static void write_procedure(Writer *writer, const Unit *unit)
{
    ExecutionSpace runs = unit->info->symbol->runs;
    int first = index_of(unit->first), end = index_of(unit->end);
    if (runs == RUNS_ON_DEVICE || runs == RUNS_ON_BOTH) {
        write_range(writer, first, end, true);
        return;
    }
    int last = specification_end(unit);
    write_range(writer, first, last, false);
    VEC_EACH (stmt, unit->body)
        if ((*stmt)->kind == STMT_ENTRY && index_of(*stmt) > last)
            write_range(writer, index_of(*stmt), index_of(*stmt), false);
    write_range(writer, end, end, false);
}

const char *summary_statements(const Unit *module, const Source *source)
{
    Writer writer = {text_buffer(), source, NULL};
    int end = index_of(module->end);
    write_range(&writer, index_of(module->first),
                module->contains ? index_of(module->contains) : end - 1, true);
    VEC_EACH (procedure, module->contained)
        write_procedure(&writer, *procedure);
    write_range(&writer, end, end, false);
    return writer.out->str;
}

const char *summary_text(const SummaryContents *contents, const char *statements)
{
    const SemaOptions *options = &contents->options;
    GString *out = text_buffer();
    g_string_append_printf(out, SUMMARY_HEADING "options %d %d %d %d %d\ndigest %s\n",
                           options->real8, options->integer8, options->managed,
                           options->implicit_none, contents->has_cuda, contents->digest);
    VEC_EACH (used, contents->used) {
        g_string_append_printf(out, "uses %s %s\n", used->name, used->digest);
        if (used->folder) {
            g_string_append_printf(out, "find %s ", used->name);
            append_escaped(out, used->folder);
        }
    }
    g_string_append(out, statements);
    g_string_append_printf(out, CHECKSUM_WORD "%s\n", summary_hash(out->str, out->len));
    return out->str;
}

// ---- Reading ----

static const char *unescape(const char *text)
{
    return strchr(text, '\\') ? arena_adopt(g_strcompress(text), g_free) : text;
}

// Moves past the number and the blank after it.
static int read_number(char **text)
{
    int64_t number = g_ascii_strtoll(*text, text, 10);
    *text += **text == ' ';
    return (int)CLAMP(number, 0, INT32_MAX);
}

static void read_options(char *text, SummaryContents *contents)
{
    contents->options.real8 = read_number(&text);
    contents->options.integer8 = read_number(&text);
    contents->options.managed = read_number(&text);
    contents->options.implicit_none = read_number(&text);
    contents->has_cuda = read_number(&text);
}

static void read_statement(char *text, Source *source, Location *at)
{
    int line = read_number(&text), column = read_number(&text), label = read_number(&text);
    if (line > 0) {
        at->line = line;
        at->column = column;
    }
    source_add_statement(source, label, unescape(text), *at);
}

static void read_line(char *line, SummaryContents *contents, Location *at)
{
    char *rest = strchr(line, ' ');
    if (g_ascii_isdigit(*line) || !rest) {
        read_statement(line, contents->source, at);
        return;
    }
    *rest++ = '\0';
    char *last = strchr(rest, ' ');
    if (text_equal(line, "options"))
        read_options(rest, contents);
    else if (text_equal(line, "digest"))
        contents->digest = rest;
    else if (text_equal(line, "file"))
        at->file = unescape(rest);
    else if (text_equal(line, "uses") && last)
        VEC_PUSH(contents->used, (UsedModule){intern_span(rest, last - rest), last + 1, NULL});
    else if (text_equal(line, "find") && last && contents->used.count)
        VEC_LAST(contents->used).folder = unescape(last + 1);
}

static bool has_right_checksum(const char *text, size_t length)
{
    if (length < sizeof SUMMARY_HEADING - 1 + CHECKSUM_LINE_BYTES)
        return false;
    size_t covered = length - CHECKSUM_LINE_BYTES;
    const char *expected = text_format(CHECKSUM_WORD "%s\n", summary_hash(text, covered));
    return memcmp(text + covered, expected, CHECKSUM_LINE_BYTES) == 0;
}

const char *summary_read(const char *text, size_t length, SummaryContents *contents)
{
    if (g_str_has_prefix(text, SUMMARY_TITLE) && !g_str_has_prefix(text, SUMMARY_HEADING) &&
        strchr(text, '\n'))
        return "was written by another version of cufc";
    if (!g_str_has_prefix(text, SUMMARY_HEADING) || !has_right_checksum(text, length))
        return "is damaged";
    *contents = (SummaryContents){.source = NEW(Source), .digest = ""};
    Location at = {0};
    char *line = text_copy(text, length - CHECKSUM_LINE_BYTES) + sizeof SUMMARY_HEADING - 1;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        read_line(line, contents, &at);
    }
    return NULL;
}
