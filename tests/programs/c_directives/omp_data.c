// OpenMP's target data in C: maps, members, device addresses and declared variables.
// flags: -mp=gpu
#include "checks.h"

#include <omp.h>

#if __GNUC__ < 12 // whose omp.h lacks it
#define omp_get_device_num() 0
#endif

#define ON_DEVICE _Pragma("omp target teams distribute parallel for")
enum { N = 40 };

#pragma omp declare target
static int weights[2] = {1, 2};
static int weighted(int x)
{
    return weights[1] * x;
}
#pragma omp end declare target

struct field {
    int count, *cells;
};

static void members(void)
{
    int cells[N] = {0};
    struct field whole = {N, cells}, *field = &whole;
    weights[1] = 3;
#pragma omp target update to(weights)
#pragma omp target data map(to : field [0:1]) map(field->cells [0:N])
    {
        ON_DEVICE
        for (int i = 0; i < field->count; i++)
            field->cells[i] = weighted(i);
        CHECK(cells[5] == 0);
    }
    CHECK(cells[5] == 15 && whole.cells == cells);
}

static void scalars(void)
{
    int private = 1, mapped = 1, on_host = 1;
#pragma omp target map(mapped, on_host)
    {
        mapped += ++private;
        on_host = omp_is_initial_device();
    }
    CHECK(private == 1 && mapped == 3 && !on_host);
#pragma omp target defaultmap(tofrom : scalar)
    private = 9;
    CHECK(private == 9);
}

static void defaults_and_strides(void)
{
    struct field kept = {1, NULL};
    int line[N] = {0}, device = -1;
#pragma omp target defaultmap(to : aggregate) map(device)
    {
        line[0] = kept.count = 2;
        device = omp_get_device_num();
    }
    CHECK(kept.count == 1 && line[0] == 0 && device == omp_get_default_device());
#pragma omp target data map(to : line)
    {
        ON_DEVICE
        for (int i = 0; i < N; i++)
            line[i] = i;
#pragma omp target update from(line [1:3:2])
    }
    CHECK(line[3] == 3 && line[4] == 0 && line[5] == 5 && line[7] == 0);
}

static void rows_apart(void)
{
    int rows[3][N] = {{0}};
#pragma omp target data map(rows[0] [0:N])
#pragma omp target map(rows[2] [1:4])
    rows[2][3] = 5;
    CHECK(rows[2][3] == 5);
}

static void counts_and_addresses(void)
{
    const int device = omp_get_default_device();
    int line[N] = {4}, *pointer = line;
#pragma omp target enter data map(to : line)
    line[0] = 5;
#pragma omp target data map(always, to : line [0:1]) use_device_ptr(pointer)
    {
        CHECK(pointer != line);
#pragma omp target is_device_ptr(pointer) nowait depend(out : line)
        pointer[1] = pointer[0];
#pragma omp taskwait
    }
    CHECK(line[1] == 0 && omp_target_is_present(line, device));
#pragma omp target exit data map(from : line)
    CHECK(line[1] == 5 && !omp_target_is_present(line, device));
}

// The end lies outside the mapped data, and still stands for its place in the copy.
static void down_from_the_end(void)
{
    int line[N + 1] = {0}, *begin = line, *end = line + N;
#pragma omp target teams distribute parallel for map(tofrom : begin [0:N])
    for (int *cursor = end; cursor > begin; cursor--)
        cursor[-1] += 1;
#pragma omp target teams distribute parallel for map(tofrom : begin [0:N])
    for (int *cursor = end - 1; cursor >= begin; cursor--)
        *cursor += 10;
    CHECK(line[0] == 11 && line[N - 1] == 11 && line[N] == 0);
}

int main(void)
{
    down_from_the_end();
    members();
    scalars();
    defaults_and_strides();
    rows_apart();
    counts_and_addresses();
    return conclude();
}
