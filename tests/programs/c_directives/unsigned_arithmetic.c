// Loops and reductions keep C's meaning where unsigned values wrap round and bools saturate.
// flags: -acc
#include "checks.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { N = 200 };

static void check_loops(size_t n)
{
    int trips = 0;
#pragma cuf kernel do
    for (size_t i = 0; i < n; i++)
        for (size_t j = i - 1; j < i + 2; j++)
            trips++;
    CHECK(trips == 3 * (N - 1));

    int down = 0, by_two = 0, round = 0, by_variable = 0, none = 0;
    unsigned back = -1;
#pragma acc parallel loop reduction(+ : down)
    for (unsigned i = n - 1; i != -1u; i--)
        down++;
#pragma acc parallel loop reduction(+ : by_two)
    for (unsigned i = n - 2; i != -2u; i -= 2)
        by_two++;
#pragma acc parallel loop reduction(+ : round)
    for (uint8_t c = 254; c != 2; c++)
        round += c;
#pragma acc parallel loop reduction(+ : by_variable)
    for (unsigned i = n; i > 0; i += back)
        by_variable++;
#pragma cuf kernel do
    for (unsigned i = n; i > 0; i += back)
        by_variable++;
    CHECK(down == N && by_two == N / 2 && round == 510 && by_variable == 2 * N);

#pragma acc parallel loop reduction(+ : none)
    for (size_t i = 0; i - 1 < n; i++)
        none++;
#pragma acc kernels
    {
        for (size_t i = n - N - 1; i < n; i++)
            none++;
        for (size_t i = n; i > n - N - 1; i--)
            none++;
    }
    CHECK(none == 0);

    int high = 0;
    const uint64_t start = (UINT64_C(1) << 63) + n;
#pragma acc parallel loop reduction(+ : high)
    for (uint64_t i = start; i < start + 9; i++)
        high++;
    CHECK(high == 9);
}

static void check_reductions(int n, int *a)
{
    int longest = 0, widest = 0, found = 0;
    bool parity = false;
    uint64_t checksum = 0;
    unsigned least = 50;
    int folded = 0;
#pragma acc data copy(a [0:n])
#pragma acc kernels
    {
        for (int i = 0; i < n; i++)
            if ((size_t)a[i] > longest)
                longest = (size_t)a[i];
        for (int i = 0; i < n; i++)
            widest = (unsigned)a[i] > widest ? (unsigned)a[i] : widest;
        for (int i = 0; i < n; i++)
            if (a[i] + 2 < (int)least)
                least = a[i] + 2;
        for (int i = 0; i < n; i++)
            folded = (short)(folded + 1000);
        for (int i = 0; i < n; i++)
            parity ^= a[i] + 2;
        for (int i = 0; i < n; i++)
            checksum = (uint32_t)(checksum + 0x80000001u);
        for (int i = 0; i < n; i++)
            found = found || a[i]++ == 3;
    }
    CHECK(longest == N - 1 && widest == N - 1 && parity && checksum == N);
    CHECK(least == 2 && folded == (short)(N * 1000));
    CHECK(found && a[3] == 4 && a[N - 1] == N - 1);
}

// No clause names `a`.
static void check_ranges(size_t n, int *a)
{
#pragma acc parallel loop
    for (size_t i = n; i-- > 0;)
        a[i] = 1;
#pragma acc parallel loop
    for (size_t i = 0; i != n; i++)
        if (i)
            a[i - 1] += 2;
    CHECK(a[0] == 3 && a[N - 2] == 3 && a[N - 1] == 1);

    int sum = 0;
    a[127] = 100;
#pragma acc parallel loop reduction(+ : sum)
    for (size_t i = 0; i < 4; i++)
        sum += a[(i - 1) % 128];
    CHECK(sum == 109);
}

// The innermost loop is not counted, and reads through a pointer of its own.
static void check_walk(int n, int *a, int *b)
{
#pragma acc parallel loop collapse(3) copy(a [0:n], b [0:4 * n])
    for (size_t k = 1; k < 3; k++)
        for (int8_t i = -1; i != 1; i++)
            for (int *p = a; n > p - a; p++)
                b[(2 * k + i - 1) * n + (p - a)] = *p;
#pragma acc parallel loop copy(a [0:n], b [0:4 * n])
    for (int *p = a; p < a + n; p++)
        b[p - a] += *p;
    CHECK(b[0] == 2 * a[0] && b[4 * n - 1] == a[n - 1]);
}

int main(void)
{
    int *a = malloc(N * sizeof *a);
    for (int i = 0; i < N; i++)
        a[i] = i;
    check_loops(N);
    check_reductions(N, a);
    check_ranges(N, a);
    int b[4 * N];
    check_walk(N, a, b);
    free(a);
    return conclude();
}
