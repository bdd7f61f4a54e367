// Evaluates the integer expression of `#if`, with C's operators and Fortran's dotted ones.
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "lexer/fortran/macro.h"

#include <stdint.h>
#include <string.h>

typedef enum {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
} Operation;

typedef struct {
    const char *spelling;
    Operation operation;
    int precedence;
} Binary;

// A spelling comes before the shorter ones that it starts with.
static const Binary BINARIES[] = {
    {"||", OR, 1},         {".or.", OR, 1},         {"&&", AND, 2},
    {".and.", AND, 2},     {"|", BIT_OR, 3},        {"^", BIT_XOR, 4},
    {"&", BIT_AND, 5},     {"==", EQUAL, 6},        {".eq.", EQUAL, 6},
    {"!=", UNEQUAL, 6},    {"/=", UNEQUAL, 6},      {".ne.", UNEQUAL, 6},
    {"<<", SHIFT_LEFT, 8}, {">>", SHIFT_RIGHT, 8},  {"<=", LESS_EQUAL, 7},
    {"<", LESS, 7},        {".le.", LESS_EQUAL, 7}, {">=", GREATER_EQUAL, 7},
    {".lt.", LESS, 7},     {">", GREATER, 7},       {".ge.", GREATER_EQUAL, 7},
    {".gt.", GREATER, 7},  {"+", ADD, 9},           {"-", SUBTRACT, 9},
    {"*", MULTIPLY, 10},   {"/", DIVIDE, 10},       {"%", REMAINDER, 10},
};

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

static int64_t divide(Evaluator *evaluator, Operation operation, int64_t left, int64_t right)
{
    if (!right)
        return evaluator->unevaluated ? 0 : fail(evaluator, "it divides by zero");
    if (right == -1) // the most negative number would trap
        return operation == DIVIDE ? (int64_t)(0 - (uint64_t)left) : 0;
    return operation == DIVIDE ? left / right : left % right;
}

// Overflow wraps round.
static int64_t apply(Evaluator *evaluator, Operation operation, int64_t left, int64_t right)
{
    if (operation == DIVIDE || operation == REMAINDER)
        return divide(evaluator, operation, left, right);
    const uint64_t a = (uint64_t)left, b = (uint64_t)right;
    const uint64_t results[] = {
        [OR] = a || b,
        [AND] = a && b,
        [BIT_OR] = a | b,
        [BIT_XOR] = a ^ b,
        [BIT_AND] = a & b,
        [EQUAL] = a == b,
        [UNEQUAL] = a != b,
        [LESS] = (left < right),
        [LESS_EQUAL] = left <= right,
        [GREATER] = (left > right),
        [GREATER_EQUAL] = left >= right,
        [SHIFT_LEFT] = a << b % WORD_BITS,
        [SHIFT_RIGHT] = (uint64_t)(left >> b % WORD_BITS),
        [ADD] = a + b,
        [SUBTRACT] = a - b,
        [MULTIPLY] = a * b,
    };
    return (int64_t)results[operation];
}

static const Binary *next_binary(const Evaluator *evaluator)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BINARIES) && !at_end(evaluator); i++)
        if (skip_words(skip_blanks(evaluator->next), BINARIES[i].spelling))
            return &BINARIES[i];
    return NULL;
}

static int64_t binary(Evaluator *evaluator, int lowest_precedence)
{
    int64_t left = unary(evaluator);
    for (const Binary *op; (op = next_binary(evaluator)) && op->precedence >= lowest_precedence;) {
        bool skipped = (op->operation == AND && !left) || (op->operation == OR && left);
        take(evaluator, op->spelling);
        evaluator->unevaluated += skipped;
        int64_t right = binary(evaluator, op->precedence + 1);
        evaluator->unevaluated -= skipped;
        left = apply(evaluator, op->operation, left, right);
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
