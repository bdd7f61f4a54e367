// Prints the profile as a table by source line, with a hint for each costly pattern.
#include "profile/rows.h"

#include "core/stop.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    TEXT_BYTES = 160,
    MOST_HINTS = 10,
    OFTEN = 10,        // times, for work that belongs to a loop over steps
    VERY_OFTEN = 1000, // times, for work that is too small for its overhead
    FEW_BYTES = 256,
};

// Work is costly from this share of all that was timed.
static const double COSTLY = 0.02;
// A kernel is brief if it takes little longer than its launch.
static const double BRIEF_SECONDS = 10e-6;

typedef struct {
    const char *site;
    int64_t count[CUFC_WORK_KINDS], bytes[CUFC_WORK_KINDS];
    double seconds, compile_seconds;
    char names[TEXT_BYTES], scratch[TEXT_BYTES];
} Line;

typedef struct {
    char text[24];
} Figure;

// Adds a word unless the list has it. A list that is full ends with dots.
static void add_word(char *list, const char *word)
{
    size_t used = strlen(list), length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return;
    if (length && !strstr(list, " ..."))
        snprintf(list + used, TEXT_BYTES - used, "%s%s", used ? " " : "",
                 used + length + 8 > TEXT_BYTES ? "..." : word);
}

static void add_row(Line *line, const cufc_row *row)
{
    line->count[row->key.kind] += row->count;
    line->bytes[row->key.kind] += row->bytes;
    *(row->key.kind == CUFC_COMPILE ? &line->compile_seconds : &line->seconds) += row->seconds;
    add_word(line->names, row->key.name);
    add_word(line->scratch, row->scratch ? row->scratch + 1 : "");
}

static int slowest_line_first(const void *left, const void *right)
{
    const Line *a = left, *b = right;
    double x = a->seconds + a->compile_seconds, y = b->seconds + b->compile_seconds;
    return (x < y) - (x > y);
}

static int slowest_row_first(const cufc_row *a, const cufc_row *b)
{
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static Figure amount(int64_t bytes)
{
    Figure figure = {"-"};
    double value = (double)bytes;
    const char *unit = " kMGTP";
    for (; value >= 999.5 && unit[1]; unit++)
        value /= 1000;
    if (bytes)
        snprintf(figure.text, sizeof figure.text, "%.3g %.*sB", value, *unit != ' ', unit);
    return figure;
}

static Figure number(double value, int decimals)
{
    Figure figure = {"-"};
    if (value > 0)
        snprintf(figure.text, sizeof figure.text, "%.*f", decimals, value);
    return figure;
}

static void print_line(const Line *line, int width, FILE *out)
{
    int64_t copies =
        line->count[CUFC_TO_DEVICE] + line->count[CUFC_TO_HOST] + line->count[CUFC_ON_ONE_SIDE];
    fprintf(out, "%-*s %9s %9s %11s %10s %10s %11s%s%s%s%s%s\n", width, line->site,
            number((double)line->count[CUFC_RUN], 0).text, number((double)copies, 0).text,
            number(1e3 * line->seconds, 3).text, amount(line->bytes[CUFC_TO_DEVICE]).text,
            amount(line->bytes[CUFC_TO_HOST]).text, number(1e3 * line->compile_seconds, 1).text,
            *line->names ? "  " : "", line->names, *line->scratch ? " (scratch " : "",
            line->scratch, *line->scratch ? ")" : "");
}

// The row of the same line and array that crosses the bus the other way, or null.
static const cufc_row *way_back(const cufc_row *rows, const cufc_row *row)
{
    for (const cufc_row *other = rows; other; other = other->hh.next)
        if (other->key.kind == CUFC_TO_DEVICE + CUFC_TO_HOST - row->key.kind &&
            other->key.name == row->key.name && cufc_row_site(other) == cufc_row_site(row))
            return other;
    return NULL;
}

static bool hint_about_copies(const cufc_row *rows, const cufc_row *row, FILE *out)
{
    const cufc_row *back = way_back(rows, row);
    if (back && back->count >= OFTEN && back->seconds > row->seconds)
        return false; // that one has had the hint
    char what[TEXT_BYTES] = "data";
    if (*row->key.name)
        snprintf(what, sizeof what, "'%s'", row->key.name);
    int64_t count = row->count + (back ? back->count : 0);
    int64_t bytes = row->bytes + (back ? back->bytes : 0);
    if (count >= VERY_OFTEN && bytes / count < FEW_BYTES)
        fprintf(out,
                "%s: hint: %s crosses the bus in %" PRId64 " small pieces, each with a wait; copy "
                "it at once, or use it in a kernel\n",
                cufc_row_site(row), what, count);
    else if (row->count >= OFTEN)
        fprintf(out,
                "%s: hint: %s crosses the bus %" PRId64 " times, %s in all; keep it on the device "
                "between steps\n",
                cufc_row_site(row), what, count, amount(bytes).text);
    return row->count >= OFTEN;
}

static bool hint_about_kernel(const cufc_row *row, FILE *out)
{
    bool is_brief = row->seconds < BRIEF_SECONDS * (double)row->count;
    if (row->most_threads == 1 && !is_brief) {
        fprintf(out, "%s: hint: '%s' runs on one thread; -Minfo says why a loop is not parallel\n",
                cufc_row_site(row), row->key.name);
    } else if (row->count >= VERY_OFTEN && is_brief) {
        fprintf(out,
                "%s: hint: '%s' is launched %" PRId64 " times and does little in each; give a "
                "launch more work\n",
                cufc_row_site(row), row->key.name, row->count);
    } else {
        return false;
    }
    return true;
}

static bool print_hint(const cufc_row *rows, const cufc_row *row, FILE *out)
{
    if (row->key.kind == CUFC_TO_DEVICE || row->key.kind == CUFC_TO_HOST)
        return hint_about_copies(rows, row, out);
    if (row->key.kind == CUFC_RUN)
        return hint_about_kernel(row, out);
    if (row->key.kind != CUFC_COMPILE || row->count < 3)
        return false;
    fprintf(out,
            "%s: hint: '%s' was compiled for %" PRId64 " different sizes of its scratch; give its "
            "arrays the same extents in every launch\n",
            cufc_row_site(row), row->key.name, row->count);
    return true;
}

void cufc_print_profile(cufc_row *rows, double run_seconds, FILE *out)
{
    HASH_SORT(rows, slowest_row_first);
    Line *lines = cufc_host_buffer(NULL, HASH_COUNT(rows) * sizeof *lines), total = {.site = "all"};
    int count = 0, width = (int)strlen("line");
    for (const cufc_row *row = rows; row; row = row->hh.next) {
        Line *line = lines;
        while (line < lines + count && line->site != cufc_row_site(row))
            line++;
        if (line == lines + count)
            lines[count++] = (Line){.site = cufc_row_site(row)};
        add_row(line, row);
        add_row(&total, row);
        width = MAX(width, (int)strlen(line->site));
    }
    qsort(lines, (size_t)count, sizeof *lines, slowest_line_first);
    *total.names = *total.scratch = '\0';
    fprintf(out, "cufc: profile of a run of %.1f ms\n%-*s %9s %9s %11s %10s %10s %11s  %s\n",
            1e3 * run_seconds, width, "line", "launches", "copies", "ms", "to device", "to host",
            "compile ms", "what");
    for (int k = 0; k < count; k++)
        print_line(&lines[k], width, out);
    print_line(&total, width, out);
    free(lines);
    int hints = 0;
    for (const cufc_row *row = rows; row && hints < MOST_HINTS; row = row->hh.next)
        if (row->seconds >= COSTLY * (total.seconds + total.compile_seconds) ||
            (row->key.kind <= CUFC_TO_HOST &&
             (double)row->bytes >= 0.25 * (double)total.bytes[row->key.kind] &&
             row->bytes >= 1 << 20))
            hints += print_hint(rows, row, out);
}
