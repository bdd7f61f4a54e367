// With unified shared memory, the host and the device see each other's changes, whatever the
// clauses. flags: -mp=gpu
#include "checks.h"

#include <stdlib.h>

#pragma omp requires unified_shared_memory

int factor = 1, calls[20];
#pragma omp declare target(factor, calls)

static int scaled(int i)
{
    calls[i]++;
    return factor * i;
}

int main(void)
{
    int *heap = calloc(20, sizeof *heap), stack[20] = {0}, other[20] = {0}, *pointer = other;
    int flag = 0;
    const char *text = "read-only";
#pragma omp target enter data map(to : heap [0:20], stack, pointer [0:20])
    heap[3] = stack[3] = other[3] = 100;
    factor = 2;
#pragma omp target teams loop map(to : stack, flag, text [0:9])
    for (int i = 0; i < 20; i++) {
        heap[i] += scaled(i);
        stack[i] += 1;
        pointer[i] += text[0];
        flag = 1;
    }
    CHECK(heap[3] == 106 && stack[3] == 101 && other[3] == 100 + 'r' && flag && calls[3] == 1);
    free(heap);
    return conclude();
}
