// Reads the one-line messages of gfortran, gcc and nvcc. Line markers in the generated files have
// already put them at the user's file and line; here they get the user's source line and a caret.
#include "driver/tools/messages.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// `file:line:column: severity: cause`, or nvcc's `file(line): severity: cause`, or `tool: ...`.
static const char MESSAGE[] =
    "^(?:(?<file>.*?)[:(](?<line>\\d+)(?::(?<column>\\d+))?\\)?|[\\w+.-]+): "
    "(?<severity>fatal error|error|warning|note)(?: #\\S+)?: (?<cause>.*)";

// Lines that say nothing to the user.
static const char NOISE[] = "^compilation terminated|^\\S+: (?:some|all) warnings being treated|"
                            "^\\d+ errors? detected in the compilation|: In function |^\\s*$|"
                            "is valid for [\\w/+]+ but not for";

// Warnings about generated code, and about what nvfortran forgives.
static const char FORGIVEN[] = "cufc_|mismatch between actual argument|BOZ |Nonconforming tab";

typedef struct {
    Location at;
    const char *severity, *cause;
} Message;

static GRegex *compiled(const char *pattern)
{
    GRegex *regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return arena_adopt(regex, (GDestroyNotify)g_regex_unref);
}

static const char *group(const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    return text ? arena_adopt(text, g_free) : "";
}

static bool parse_message(const GRegex *pattern, const char *line, Message *message)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, line, 0, &match))
        return false;
    *message = (Message){.severity = group(match, "severity"), .cause = group(match, "cause")};
    if (*group(match, "file"))
        message->at = (Location){.file = group(match, "file"),
                                 .line = (int)strtol(group(match, "line"), NULL, 10),
                                 .column = (int)strtol(group(match, "column"), NULL, 10)};
    return true;
}

static bool is_severity(const Message *message, const char *severity)
{
    return g_ascii_strcasecmp(message->severity, severity) == 0;
}

// gfortran gives the first of a message's two places on a line of its own, before the message.
static void report(Message message, const Location *first_place, const Options *judge)
{
    Location at = first_place ? *first_place : message.at;
    // gfortran's (1) is the caret, unless the message has a second place too.
    GString *text = g_string_append(text_buffer(), message.cause);
    if (!strstr(text->str, "(2)"))
        g_string_replace(text, " at (1)", "", 0);
    const char *cause = text->str;
    // Flags that were written for nvfortran know nothing of gfortran's warnings.
    bool is_fatal = judge && judge->warnings_are_errors && !judge->cuda && !judge->openacc;
    for (int i = 0; is_fatal && i < judge->mere_warnings.count; i++)
        is_fatal = !g_str_has_suffix(cause, text_format("[-W%s]", judge->mere_warnings.items[i]));
    if (is_severity(&message, "warning"))
        (is_fatal ? warning_at : mild_warning_at)(at, "%s", cause);
    else if (is_severity(&message, "note"))
        note_at(at, "%s", cause);
    else
        error_at(at, "%s", cause);
    if (first_place)
        note_at(message.at, "(2) is here");
}

static void report_all(const char *output, const Options *judge)
{
    if (!*output)
        return;
    const GRegex *pattern = compiled(MESSAGE), *noise = compiled(NOISE),
                 *forgiven = compiled(FORGIVEN);
    StringList lines = words_split(output, "\n");
    Message message, previous = {.cause = ""};
    VEC_EACH (line, lines) {
        if (g_regex_match(noise, *line, 0, NULL))
            continue;
        if (!parse_message(pattern, *line, &message)) {
            fprintf(stderr, "%s\n", *line);
            continue;
        }
        bool is_forgiven =
            is_severity(&message, "warning") && g_regex_match(forgiven, message.cause, 0, NULL);
        if (!is_forgiven && !text_equal(message.cause, "(1)"))
            report(message, text_equal(previous.cause, "(1)") ? &previous.at : NULL, judge);
        previous = message;
    }
}

void compiler_report(const char *output)
{
    report_all(output, NULL);
}

bool compiler_wait(Process compiler, const Options *judge)
{
    int errors_before = error_count();
    const char *output;
    bool succeeded = process_wait(compiler, &output);
    report_all(output, judge);
    if (!succeeded && compiler.id && error_count() == errors_before)
        error_at((Location){0}, "'%s' failed", compiler.program);
    return succeeded && error_count() == errors_before;
}
