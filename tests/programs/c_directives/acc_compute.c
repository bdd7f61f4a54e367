// OpenACC's compute constructs in C: private data, gangs, routines, atomics and loops of any form.
// flags: -acc
#include "checks.h"

#include <openacc.h>

enum { N = 50 };

static int offset = 1;
#pragma acc declare create(offset)

#pragma acc routine seq
static int shifted(int x)
{
    return x + offset;
}

static int twice(int x)
{
    return 2 * x;
}

static void routines(void)
{
    int out[N];
    offset = 7;
#pragma acc update device(offset)
    offset = 0;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        out[i] = twice(shifted(i));
    CHECK(out[3] == 20);
}

static void private_arrays(int length)
{
    int out[N], work[length];
#pragma acc parallel loop private(work)
    for (int i = 0; i < N; i++) {
        int reversed[length];
        for (int k = 0; k < length; k++)
            work[k] = i * k;
        for (int k = 0; k < length; k++)
            reversed[k] = work[length - 1 - k];
        out[i] = reversed[0];
    }
    CHECK(out[9] == 9 * (length - 1));
}

static void gangs_and_atomics(void)
{
    int gangs = 0, next = 0, seen[N] = {0}, kept = 1;
#pragma acc parallel num_gangs(5) reduction(+ : gangs)
    gangs += kept++;
    CHECK(gangs == 5 && kept == 1);
#pragma acc parallel loop copy(next)
    for (unsigned i = N; i > 0; i--) {
        int slot;
#pragma acc atomic capture
        slot = next++;
        seen[slot] = 1;
    }
    CHECK(next == N && seen[0] && seen[N - 1]);
}

static int runs_on_device(int wanted)
{
    int answer = -1;
#pragma acc serial copyout(answer) if (wanted)
    answer = acc_on_device(acc_device_not_host);
    return answer;
}

static void shift(int n, int *to, const int *from)
{
#pragma acc kernels
    for (int i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

int main(void)
{
    routines();
    private_arrays(6);
    gangs_and_atomics();
    CHECK(runs_on_device(1) == 1 && runs_on_device(0) == 0);
    int line[2 * N] = {0};
#pragma acc data copy(line)
    shift(N, line + 1, line);
    CHECK(line[N] == N);
    return conclude();
}
