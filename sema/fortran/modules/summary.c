// Writes and reads the text of module summaries.
#include "sema/fortran/modules/summary.h"

#include "sema/fortran/extensions/extensions.h"
#include "sema/fortran/modules/versions.h"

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
    GString *out, *meaning;
    const Source *source;
    const char *file;
} Writer;

static void append_escaped(GString *out, const char *text)
{
    g_autofree char *escaped = g_strescape(text, "\"");
    g_string_append(out, escaped);
    g_string_append_c(out, '\n');
}

static int index_of(const Stmt *stmt)
{
    return stmt->source->index;
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

// Blanks count only in strings and between words, and case only in strings.
static void append_canonical(GString *out, const char *text, Span span)
{
    char quote = 0;
    for (int i = span.begin; i < span.end; i++) {
        char c = text[i];
        if (quote ? c == quote : c == '"' || c == '\'')
            quote = quote ? 0 : c;
        if (quote || !g_ascii_isspace(c))
            g_string_append_c(out, quote ? c : g_ascii_tolower(c));
        else if (out->len && is_in_word(out->str[out->len - 1]) && is_in_word(text[i + 1]))
            g_string_append_c(out, ' ');
    }
    g_string_append_c(out, '\n');
}

static void write_meaning(Writer *writer, const SourceStatement *source, const Unit *host_procedure)
{
    const Stmt *stmt = NULL;
    for (int i = 0; host_procedure && !stmt && i < host_procedure->body.count; i++)
        if (index_of(host_procedure->body.items[i]) == source->index)
            stmt = host_procedure->body.items[i];
    if (stmt && stmt->kind == STMT_USE)
        return;
    if (!stmt || (stmt->kind != STMT_DECLARATION && stmt->kind != STMT_PARAMETER)) {
        if (source->label) // it may be a format, whose Hollerith text has no quotes
            g_string_append_printf(writer->meaning, "%d %s\n", source->label, source->text);
        else
            append_canonical(writer->meaning, source->text, (Span){0, source->length});
        return;
    }
    const EntityList *entities = &stmt->declaration.entities;
    VEC_EACH (entity, *entities) {
        const Symbol *symbol = scope_find(host_procedure->info->scope, entity->name);
        if (symbol && !symbol->is_dummy && !symbol->is_result)
            continue;
        append_canonical(writer->meaning, source->text, (Span){0, entities->items[0].span.begin});
        append_canonical(writer->meaning, source->text, entity->span);
    }
}

// No message can point into the statements of a `host_procedure`, so they go without positions.
static void write_range(Writer *writer, int first, int last, const Unit *host_procedure)
{
    for (int i = first; i <= last; i++) {
        const SourceStatement *statement = writer->source->statements.items[i];
        write_meaning(writer, statement, host_procedure);
        Location at = host_procedure ? (Location){0} : source_location(statement, 0);
        if (at.file && (!writer->file || !text_equal(at.file, writer->file))) {
            writer->file = at.file;
            g_string_append(writer->out, "file ");
            append_escaped(writer->out, at.file);
        }
        g_string_append_printf(writer->out, "%d %d %d ", at.line, at.column, statement->label);
        append_escaped(writer->out, statement->text);
    }
}

static void write_procedure(Writer *writer, const Unit *unit)
{
    ExecutionSpace runs = unit->info->symbol->runs;
    int first = index_of(unit->first), end = index_of(unit->end);
    if (runs == RUNS_ON_DEVICE || runs == RUNS_ON_BOTH) {
        write_range(writer, first, end, NULL);
        return;
    }
    int last = index_of(unit->contains ? unit->contains : unit->end) - 1; // of the specifications
    for (int i = 0; i < unit->body.count; i++)
        if (stmt_is_executable(unit->body.items[i]) &&
            !is_early_assignment(unit->info->scope, &unit->body, i)) {
            last = index_of(unit->body.items[i]) - 1;
            break;
        }
    write_range(writer, first, last, unit);
    VEC_EACH (stmt, unit->body)
        if ((*stmt)->kind == STMT_ENTRY && index_of(*stmt) > last)
            write_range(writer, index_of(*stmt), index_of(*stmt), unit);
    write_range(writer, end, end, unit);
}

SummaryStatements summary_statements(const Unit *module, const Source *source)
{
    Writer writer = {text_buffer(), text_buffer(), source, NULL};
    int end = index_of(module->end);
    write_range(&writer, index_of(module->first),
                module->contains ? index_of(module->contains) : end - 1, NULL);
    VEC_EACH (procedure, module->contained)
        write_procedure(&writer, *procedure);
    write_range(&writer, end, end, NULL);
    return (SummaryStatements){writer.out, writer.meaning};
}

const char *summary_text(const SummaryContents *contents, const char *statements)
{
    const SemaOptions *options = &contents->options;
    GString *out = text_buffer();
    g_string_append_printf(out, SUMMARY_HEADING "options %d %d %d %d %d %d\ndigest %s\n",
                           options->real8, options->integer8, options->managed,
                           options->implicit_none, contents->has_cuda, options->backslash,
                           contents->digest);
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

static void read_line(char *line, SummaryContents *contents, Location *at)
{
    char *rest = strchr(line, ' ');
    if (g_ascii_isdigit(*line) || !rest) {
        int number = read_number(&line), column = read_number(&line), label = read_number(&line);
        if (number > 0) {
            at->line = number;
            at->column = column;
        }
        source_add_statement(contents->source, label, unescape(line), *at);
        return;
    }
    *rest++ = '\0';
    char *last = strchr(rest, ' ');
    if (text_equal(line, "options")) {
        contents->options.real8 = read_number(&rest);
        contents->options.integer8 = read_number(&rest);
        contents->options.managed = read_number(&rest);
        contents->options.implicit_none = read_number(&rest);
        contents->has_cuda = read_number(&rest);
        contents->options.backslash = read_number(&rest);
    }
    if (text_equal(line, "digest"))
        contents->digest = rest;
    if (text_equal(line, "file"))
        at->file = unescape(rest);
    if (text_equal(line, "uses") && last)
        VEC_PUSH(contents->used, (UsedModule){intern_span(rest, last - rest), last + 1, NULL});
    if (text_equal(line, "find") && last && contents->used.count)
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

const char *summary_digest(const char *text)
{
    static const char BEFORE[] = "\ndigest ";
    const char *line = g_str_has_prefix(text, SUMMARY_HEADING) ? strstr(text, BEFORE) : NULL;
    return line ? text_format("%.*s", HASH_DIGITS, line + strlen(BEFORE)) : "";
}
