// Under -gpu=managed the device reaches whatever the program allocates, with no data clause.
// flags: -acc -gpu=managed
#include "checks.h"

#include <stdlib.h>

enum { N = 30 };

struct row {
    int *cells;
};

int main(void)
{
    struct row *rows = malloc(N * sizeof *rows);
    int *order = realloc(calloc(1, sizeof *order), N * sizeof *order);
    for (int i = 0; i < N; i++) {
        rows[i].cells = i % 2 ? calloc(2, sizeof(int)) : aligned_alloc(64, 64);
        order[i] = N - 1 - i;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        rows[order[i]].cells[1] = i;
    CHECK(rows[1].cells[0] == 0 && rows[1].cells[1] == N - 2 && rows[0].cells[1] == N - 1);

    size_t size = 2;
    char *line = malloc(size);
    CHECK(getline(&line, &size, fmemopen("a longer line", 13, "r")) == 13);
    free(line);
    for (int i = 0; i < N; i++)
        free(rows[i].cells);
    free(rows);
    free(order);
    return conclude();
}
