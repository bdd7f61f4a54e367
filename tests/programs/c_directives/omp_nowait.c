// Target tasks follow their dependences, and have ended wherever OpenMP waits for tasks.
// flags: -mp=gpu
#include "checks.h"

#include <stdlib.h>

enum { CHUNKS = 4, CHUNK = 1 << 17, COUNT = CHUNKS * CHUNK };

static void add_later(int *a, int first, int count, int term)
{
#pragma omp target teams loop map(a [first:count]) nowait depend(inout : a[first])
    for (int i = first; i < first + count; i++)
        a[i] += term;
}

static void run_pipeline(int *a)
{
    for (int first = 0; first < COUNT; first += CHUNK) {
#pragma omp target enter data map(to : a [first:CHUNK]) nowait depend(out : a[first])
        add_later(a, first, CHUNK, 1);
        add_later(a, first, CHUNK, first / CHUNK);
#pragma omp target exit data map(from : a [first:CHUNK]) nowait depend(in : a[first])
    }
#pragma omp taskwait
    CHECK(a[0] == 1 && a[COUNT - 1] == CHUNKS);
}

static void join(int *a, int *b)
{
    int last = 0;
    add_later(a, 0, COUNT, 10);
    add_later(b, 0, COUNT, 100);
#pragma omp target map(to : a [0:COUNT], b [0:COUNT]) map(last) depend(in : a[0], b[0])
    last = a[COUNT - 1] + b[COUNT - 1];
    CHECK(last == CHUNKS + 110);
}

static void mix_with_host_tasks(int *b)
{
    int seen = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp single
        {
            add_later(b, 0, COUNT, 1);
#pragma omp task depend(inout : b[0])
            b[COUNT - 1] *= 2;
            add_later(b, 0, COUNT, 1);
        }
#pragma omp master
        {
            seen = b[COUNT - 1];
#pragma omp taskgroup
#pragma omp task
            add_later(b, 0, COUNT, 1);
            seen += b[COUNT - 1];
            add_later(b, 0, COUNT, 1);
        }
    }
    CHECK(seen == 203 + 204 && b[COUNT - 1] == 205);
}

int main(void)
{
    int *a = calloc(COUNT, sizeof *a), *b = calloc(COUNT, sizeof *b);
    run_pipeline(a);
    join(a, b);
    mix_with_host_tasks(b);
    return conclude();
}
