// `declare mapper`: by default and by name, for arrays and members, and within another mapper.
// flags: -mp=gpu
#include "checks.h"

#include <stdlib.h>

typedef struct {
    int count, *values;
} vector;
#pragma omp declare mapper(vector v) map(v, v.values [0:v.count])
#pragma omp declare mapper(input : vector v) map(to : v, v.values [0:1])

struct matrix {
    int rows;
    vector *row;
};
#pragma omp declare mapper(struct matrix m) map(to : m.rows) map(m.row [0:m.rows])

struct state {
    vector density, speed[2];
};
struct model {
    struct state now;
};
#pragma omp declare mapper(struct model m) map(m)

static vector zeros(int count)
{
    return (vector){count, calloc(count, sizeof(int))};
}

static void add_one(vector *v)
{
    for (int i = 0; i < v->count; i++)
        v->values[i]++;
}

int main(void)
{
    vector one = zeros(30), rows[] = {zeros(4), zeros(5)};
#pragma omp target
    add_one(&one);
    CHECK(one.values[29] == 1);

    int first = 0;
#pragma omp target map(mapper(input), tofrom : one) map(first)
    first = one.values[0]++;
    CHECK(first == 1 && one.values[0] == 1);

    struct matrix matrix = {2, rows};
#pragma omp target enter data map(to : matrix)
    rows[1].values[4] = 10;
#pragma omp target update to(rows [1:1])
#pragma omp target teams loop
    for (int j = 0; j < matrix.rows; j++)
        add_one(&matrix.row[j]);
    CHECK(rows[0].values[3] == 0);
#pragma omp target exit data map(from : matrix)
    CHECK(rows[0].values[3] == 1 && rows[1].values[4] == 11);

    struct state state = {zeros(3), {zeros(3), zeros(4)}};
    struct model model = {{zeros(2), {zeros(2), zeros(2)}}};
#pragma omp target map(model)
    for (int j = 0; j < 2; j++) {
        add_one(&state.density);
        add_one(&state.speed[j]);
        add_one(&model.now.speed[j]);
    }
    CHECK(state.density.values[2] == 2 && state.speed[1].values[3] == 1);
    CHECK(model.now.speed[1].values[1] == 1);
    return conclude();
}
