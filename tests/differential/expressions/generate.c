// Prints a module of random cases: `generate SEED CASES`. Each subroutine of it is a kernel for
// cufc and an ordinary subroutine for gfortran. compare.F90 runs them.
#include "generator.h"

#include <stdio.h>
#include <stdlib.h>

enum { CASES_PER_KERNEL = 50, STATEMENT_CASES = 5 };

// In units of the type's epsilon, relative to the larger of the result and 1.
enum { ROUNDED_TOLERANCE = 32 };

static void print_expression_case(Generator *generator, int number)
{
    Type type = random_type(generator, '?');
    int depth = 1 + pick(generator, 4);
    bool is_floating = type.class == 'r' || type.class == 'z';
    if (is_floating && pick(generator, 3) == 0)
        printf("slack(%d, t) = %d*epsilon(1.0_%d)\nreals(%d, t) = %s\n", number, ROUNDED_TOLERANCE,
               type.kind, number, rounded_expression(generator, type, depth));
    else if (is_floating)
        printf("reals(%d, t) = %s\n", number, exact_expression(generator, type, depth));
    else if (type.class == 'i')
        printf("integers(%d, t) = %s\n", number, exact_expression(generator, type, depth));
    else
        printf("if (%s) integers(%d, t) = 1\n", exact_expression(generator, type, depth), number);
}

static void print_statement_case(Generator *generator, int number)
{
    g_autoptr(GString) lines = g_string_new("");
    random_statements(generator, 3, 2, lines);
    printf("%sj = %d\n", lines->str, number);
}

// The first round takes all the expressions, and each later one a group of statements.
static void print_kernel(Generator *generator, int kernel, int cases)
{
    int first = kernel * CASES_PER_KERNEL + 1, last = MIN(first + CASES_PER_KERNEL - 1, cases);
    int rounds = MIN(STATEMENT_CASES, last - first + 1);
    printf("!@cuf attributes(global) &\n"
           "subroutine cases_%d(inputs, integers, reals, slack)\n"
           "include 'variables.inc'\n"
           "do t = first, last\ndo round = 0, %d\n"
           "include 'load.inc'\n"
           "select case (round)\ncase (0)\n",
           kernel, rounds);
    for (int number = first; number <= last - rounds; number++) {
        printf("! case %d\n", number);
        print_expression_case(generator, number);
    }
    printf("cycle\n");
    for (int round = 1; round <= rounds; round++) {
        printf("case (%d)\n! case %d\n", round, last - rounds + round);
        print_statement_case(generator, last - rounds + round);
    }
    printf("end select\ninclude 'record.inc'\nend do\nend do\nend subroutine\n");
}

static void print_module(Generator *generator, int cases)
{
    int kernels = (cases + CASES_PER_KERNEL - 1) / CASES_PER_KERNEL;
    printf("module generated\nimplicit none\n"
           "integer, parameter :: cases = %d, threads = 32, input_count = 55\n"
           "integer, parameter :: table(5) = [7, -19, 0, 64, 3]\ncontains\n",
           cases);
    for (int kernel = 0; kernel < kernels; kernel++)
        print_kernel(generator, kernel, cases);
    printf("subroutine run_cases(inputs, integers, reals, slack)\ninclude 'dummies.inc'\n"
           "!@cuf attributes(device) :: inputs, integers, reals, slack\n");
    for (int kernel = 0; kernel < kernels; kernel++)
        printf("call cases_%d &\n!@cuf <<<1, threads>>> &\n(inputs, integers, reals, slack)\n",
               kernel);
    printf("end subroutine\nend module\n");
}

int main(int count, char **arguments)
{
    guint64 seed, cases;
    if (count != 3 || !g_ascii_string_to_unsigned(arguments[1], 10, 0, G_MAXUINT32, &seed, NULL) ||
        !g_ascii_string_to_unsigned(arguments[2], 10, 1, 100000, &cases, NULL)) {
        fprintf(stderr, "usage: generate SEED CASES\n");
        return EXIT_FAILURE;
    }
    Generator generator = {g_rand_new_with_seed((guint32)seed), g_string_chunk_new(1 << 16), 0, 0};
    print_module(&generator, (int)cases);
    g_rand_free(generator.random);
    g_string_chunk_free(generator.strings);
    return EXIT_SUCCESS;
}
