// Prints diagnostics with the source line and a caret, in colour on a terminal.
#include "base/diagnostics.h"

#include "base/arena.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ERRORS_SHOWN = 50, MOST_ORIGINS_SHOWN = 8, LONGEST_QUOTED_LINE = 400 };

typedef struct {
    const char *name, *colour;
} Severity;

static const Severity ERROR = {"error", "\033[1;31m"}, WARNING = {"warning", "\033[1;35m"},
                      NOTE = {"note", "\033[1;36m"}, INFO = {"info", "\033[1;32m"};

static DiagnosticOptions options;
static int errors;
static Diversion *diverted;
static Origin origins[UINT16_MAX + 1];
static uint16_t last_origin;
static GHashTable *infos; // that have been printed
static const char *subject;

static void append_heading(GString *out, Location at, Severity severity, const char *cause)
{
    bool colour = g_log_writer_supports_color(fileno(stderr)) && !g_getenv("NO_COLOR");
    if (at.file)
        g_string_append_printf(out, "%s:%d:%d: ", at.file, at.line, MAX(at.column, 1));
    else
        g_string_append_printf(out, "%s: ", subject ? subject : "cufc");
    g_string_append_printf(out, "%s%s:%s %s\n", colour ? severity.colour : "", severity.name,
                           colour ? "\033[0m" : "", cause);
}

static void append_source(GString *out, Location at)
{
    g_autofree char *contents = NULL;
    if (!at.file || !g_file_test(at.file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(at.file, &contents, NULL, NULL))
        return;
    const char *line = contents + (g_str_has_prefix(contents, "\xEF\xBB\xBF") ? 3 : 0);
    for (int number = 1; line && number < at.line; number++) {
        line = strchr(line, '\n');
        line = line ? line + 1 : NULL;
    }
    int length = line ? (int)strcspn(line, "\r\n") : 0;
    if (!line || length > LONGEST_QUOTED_LINE)
        return;
    g_string_append_printf(out, "    %.*s\n    ", length, line);
    for (int i = 0; i < MIN(at.column - 1, length); i++)
        if ((line[i] & 0xC0) != 0x80) // a UTF-8 continuation byte takes no column
            g_string_append_c(out, line[i] == '\t' ? '\t' : ' ');
    g_string_append(out, "^\n");
}

// One write for each message keeps the messages of a parallel build apart.
static void report(Location at, const Severity *severity, const char *format, va_list arguments)
{
    if (diverted && !diverted->cause && severity == &ERROR)
        diverted->cause = arena_adopt(g_strdup_vprintf(format, arguments), g_free);
    if (diverted || options.silent || errors > MOST_ERRORS_SHOWN)
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    append_heading(out, at, *severity, cause);
    // Passes see the versions of a loop one by one, and may have the same to say of each.
    if (severity == &INFO && !g_hash_table_add(infos, g_strdup(out->str)))
        return;
    if (severity != &INFO) {
        append_source(out, at);
        const Origin *origin = &origins[at.origin];
        for (int shown = 0; origin != origins && shown < MOST_ORIGINS_SHOWN;
             shown++, origin = &origins[origin->at.origin])
            append_heading(out, origin->at, NOTE,
                           origin->macro ? text_format("in the macro '%s'", origin->macro)
                                         : "in the file included here");
    }
    if (errors == MOST_ERRORS_SHOWN && severity == &ERROR)
        append_heading(out, (Location){0}, NOTE, "further errors are not shown");
    fputs(out->str, stderr);
}

// For a function whose last named parameter is `format`.
#define REPORT(at, severity, pattern)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        report(at, severity, pattern, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

void error_at(Location at, const char *format, ...)
{
    errors++;
    REPORT(at, &ERROR, format);
}

void warning_at(Location at, const char *format, ...)
{
    if (options.no_warnings)
        return;
    errors += options.warnings_are_errors;
    if (options.warnings_are_errors)
        REPORT(at, &ERROR, text_format("%s [-Werror]", format));
    else
        REPORT(at, &WARNING, format);
}

void mild_warning_at(Location at, const char *format, ...)
{
    if (!options.no_warnings)
        REPORT(at, &WARNING, format);
}

void note_at(Location at, const char *format, ...)
{
    REPORT(at, &NOTE, format);
}

void info_at(Location at, const char *format, ...)
{
    if (options.info && !infos)
        infos = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (options.info)
        REPORT(at, &INFO, format);
}

uint16_t origin_number(Origin origin)
{
    if (last_origin == UINT16_MAX)
        return 0;
    origins[++last_origin] = origin;
    return last_origin;
}

int error_count(void)
{
    return errors;
}

void diagnostics_set_subject(const char *path)
{
    subject = path;
}

void diagnostics_divert(Diversion *diversion)
{
    *diversion = (Diversion){diverted, errors, NULL};
    diverted = diversion;
}

const char *diagnostics_restore(const Diversion *diversion)
{
    diverted = diversion->outer;
    errors = diversion->errors;
    return diversion->cause;
}

void diagnostics_configure(DiagnosticOptions chosen)
{
    options = chosen;
    errors = 0;
}
