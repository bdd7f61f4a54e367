// Evaluates the integer expression of `#if`, with C's operators and Fortran's dotted ones.
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "lexer/fortran/macro.h"

#include <stdint.h>
#include <string.h>

// X(spelling, Fortran's spelling, precedence, result): `a` and `b` are `left` and `right` without
// sign, so that overflow wraps round. A spelling comes before the shorter ones that it starts with.
#define BINARIES(X)                                                                                \
    X("||", ".or.", 1, a || b)                                                                     \
    X("&&", ".and.", 2, (a && b))                                                                  \
    X("|", NULL, 3, a | b)                                                                         \
    X("^", NULL, 4, a ^ b)                                                                         \
    X("&", NULL, 5, (a & b))                                                                       \
    X("==", ".eq.", 6, a == b)                                                                     \
    X("!=", ".ne.", 6, a != b)                                                                     \
    X("/=", NULL, 6, a != b)                                                                       \
    X("<<", NULL, 8, a << b % WORD_BITS)                                                           \
    X(">>", NULL, 8, left >> b % WORD_BITS)                                                        \
    X("<=", ".le.", 7, left <= right)                                                              \
    X(">=", ".ge.", 7, left >= right)                                                              \
    X("<", ".lt.", 7, left < right)                                                                \
    X(">", ".gt.", 7, left > right)                                                                \
    X("+", NULL, 9, a + b)                                                                         \
    X("-", NULL, 9, a - b)                                                                         \
    X("*", NULL, 10, (a * b))                                                                      \
    X("/", NULL, 10, right == -1 ? 0 - a : (uint64_t)(left / divisor))                             \
    X("%", NULL, 10, left % divisor)

#define BINARY_ROW(spelling, dotted, precedence, result) {spelling, dotted, precedence},
static const struct {
    const char *spelling, *dotted;
    int precedence;
} binaries[] = {BINARIES(BINARY_ROW)};

enum { EQUALITY_PRECEDENCE = 6, WORD_BITS = 64 };

typedef struct {
    const char *next;
    const char *error; // the first one
    int depth;
    int unevaluated; // inside an operand that `&&`, `||` or `?` skips
} Evaluator;

static int64_t conditional(Evaluator *evaluator);
static int64_t binary(Evaluator *evaluator, int lowest_precedence);

static int64_t fail(Evaluator *evaluator, const char *error)
{
    if (!evaluator->error)
        evaluator->error = error;
    evaluator->next = "";
    return 0;
}

static bool take(Evaluator *evaluator, const char *spelling)
{
    const char *end = skip_words(skip_blanks(evaluator->next), spelling);
    if (end)
        evaluator->next = end;
    return end;
}

static bool at_end(const Evaluator *evaluator)
{
    const char *next = skip_blanks(evaluator->next);
    return !*next || g_str_has_prefix(next, "//") || (*next == '!' && next[1] != '=');
}

static int64_t primary(Evaluator *evaluator)
{
    const char *next = skip_blanks(evaluator->next);
    if (take(evaluator, "(")) {
        int64_t value = conditional(evaluator);
        return take(evaluator, ")") ? value : fail(evaluator, "a ')' is missing");
    }
    if (take(evaluator, ".true."))
        return 1;
    if (take(evaluator, ".false."))
        return 0;
    if (g_ascii_isdigit(*next)) {
        char *end;
        uint64_t value = g_ascii_strtoull(next, &end, 0);
        evaluator->next = end + strspn(end, "uUlL");
        return (int64_t)value;
    }
    evaluator->next = skip_name(next); // a name that is no macro counts as zero
    return evaluator->next > next ? 0 : fail(evaluator, "a value is missing");
}

static int64_t unary(Evaluator *evaluator)
{
    if (evaluator->depth > DEEPEST_CONSTRUCT)
        return fail(evaluator, "it is nested too deeply");
    int64_t value;
    evaluator->depth++;
    if (take(evaluator, "!"))
        value = !unary(evaluator);
    else if (take(evaluator, ".not."))
        value = !binary(evaluator, EQUALITY_PRECEDENCE);
    else if (take(evaluator, "~"))
        value = ~unary(evaluator);
    else if (take(evaluator, "-"))
        value = (int64_t)(0 - (uint64_t)unary(evaluator));
    else
        value = take(evaluator, "+") ? unary(evaluator) : primary(evaluator);
    evaluator->depth--;
    return value;
}

static int64_t apply(size_t row, int64_t left, int64_t right)
{
    const uint64_t a = (uint64_t)left, b = (uint64_t)right;
    const int64_t divisor = right == 0 || right == -1 ? 1 : right; // either could trap
#define BINARY_RESULT(spelling, dotted, precedence, result) (int64_t)(result),
    return (const int64_t[]){BINARIES(BINARY_RESULT)}[row];
}

static int64_t binary(Evaluator *evaluator, int lowest_precedence)
{
    int64_t left = unary(evaluator);
    while (!at_end(evaluator)) {
        const char *before = evaluator->next;
        size_t row = 0;
        while (row < G_N_ELEMENTS(binaries) && !take(evaluator, binaries[row].spelling) &&
               !(binaries[row].dotted && take(evaluator, binaries[row].dotted)))
            row++;
        if (row == G_N_ELEMENTS(binaries) || binaries[row].precedence < lowest_precedence) {
            evaluator->next = before;
            break;
        }
        const char *op = binaries[row].spelling;
        bool skipped = text_equal(op, left ? "||" : "&&");
        evaluator->unevaluated += skipped;
        int64_t right = binary(evaluator, binaries[row].precedence + 1);
        evaluator->unevaluated -= skipped;
        if (!right && !evaluator->unevaluated && (text_equal(op, "/") || text_equal(op, "%")))
            return fail(evaluator, "it divides by zero");
        left = apply(row, left, right);
    }
    return left;
}

static int64_t alternative(Evaluator *evaluator, bool chosen)
{
    evaluator->depth++;
    evaluator->unevaluated += !chosen;
    int64_t value = conditional(evaluator);
    evaluator->unevaluated -= !chosen;
    evaluator->depth--;
    return value;
}

static int64_t conditional(Evaluator *evaluator)
{
    int64_t test = binary(evaluator, 1);
    if (!take(evaluator, "?"))
        return test;
    int64_t first = alternative(evaluator, test);
    if (!take(evaluator, ":"))
        return fail(evaluator, "a ':' is missing");
    int64_t second = alternative(evaluator, !test);
    return test ? first : second;
}

bool condition_holds(const char *text, Location at)
{
    Evaluator evaluator = {.next = text};
    int64_t value = conditional(&evaluator);
    if (!at_end(&evaluator))
        fail(&evaluator, "an operator is missing");
    if (evaluator.error)
        error_at(at, "cannot evaluate the condition: %s", evaluator.error);
    return value && !evaluator.error;
}
