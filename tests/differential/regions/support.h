// The start of each generated C program: its data, the functions that loops call, and the report,
// which is a line for each seed. An argument skips the seeds up to that one.
#include <stdio.h>
#include <stdlib.h>
#ifdef __CUFC__
#include <cuda_runtime.h>
#endif

// A nest has more iterations than the CPU back end has runs, so some share a thread.
enum { NX = 37, NY = 19, NZ = 3, PLANE = (NX + 2) * (NY + 2), BOX = PLANE * (NZ + 2) };
typedef int row[NX + 2];
typedef struct {
    int x, y;
} pair;
typedef struct {
    row *a, *b, *c;
} views;

int n = NX, m = NY, l = NZ, step = 2, none = 0, gain = 2;
int global1, global2, global3, global4;
row *a, *b, *c, (*g)[NY + 2], (*h)[NY + 2];
double (*r)[NX + 2];
int *u, *v;
static long skipped;
static int state;

#pragma cuf device
static int scaled(int x)
{
    return gain * x;
}

#pragma cuf device
static int peek(row *array, int i, int j)
{
    return array[j][i];
}

#pragma cuf device
static void poke(row *array, int i, int j, int x)
{
    array[j][i] = x;
}

#pragma cuf device
static void put(int *place, int x)
{
    *place = x;
}

#pragma cuf device
static void accumulate(int *total, int x)
{
    *total = (2 * *total + x) % 97;
}

#pragma cuf device
static void fill(int *w, int x)
{
    for (int z = 0; z < NZ; z++)
        w[z] = x - z;
}

#pragma cuf device
static void stir(int *column, int x)
{
    for (int i = 1; i <= NX; i++)
        column[i] = (2 * column[i] + x) % 97;
}

static void *memory(size_t bytes)
{
    void *address = NULL;
#ifdef __CUFC__
    cudaMallocManaged(&address, bytes, cudaMemAttachGlobal);
#else
    address = malloc(bytes);
#endif
    return address;
}

static void prepare(int count, char **arguments)
{
    skipped = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
    a = memory(PLANE * sizeof(int));
    b = memory(PLANE * sizeof(int));
    c = memory(PLANE * sizeof(int));
    r = memory(PLANE * sizeof(double));
    u = memory((NX + 2) * sizeof(int));
    v = memory((NY + 2) * sizeof(int));
    g = memory(BOX * sizeof(int));
    h = memory(BOX * sizeof(int));
}

static void add_noise(void *array, int count)
{
    for (int k = 0; k < count; k++) {
        state = (75 * state + 74) % 65537;
        ((int *)array)[k] = state % 97;
    }
}

static int starts(int seed)
{
    if (seed <= skipped)
        return 0;
    state = seed % 65536;
    global1 = global2 = global3 = global4 = 0;
    add_noise(a, PLANE);
    for (int k = 0; k < PLANE; k++)
        ((double *)r)[k] = ((int *)a)[k];
    add_noise(a, PLANE);
    add_noise(b, PLANE);
    add_noise(c, PLANE);
    add_noise(u, NX + 2);
    add_noise(v, NY + 2);
    add_noise(g, BOX);
    add_noise(h, BOX);
    printf("%d", seed);
    fflush(stdout);
    return 1;
}

static void note(int value)
{
    printf(" %d", value);
}

static void digest(const char *name, const void *array, int count)
{
    int total = 0;
    for (int k = 0; k < count; k++)
        total = (31 * total + ((const int *)array)[k]) % 1000003;
    printf(" %s=%d", name, total);
}

static void finish(void)
{
#ifdef __CUFC__
    if (cudaDeviceSynchronize() != cudaSuccess)
        exit(EXIT_FAILURE);
#endif
    digest("a", a, PLANE);
    digest("b", b, PLANE);
    digest("c", c, PLANE);
    digest("u", u, NX + 2);
    digest("v", v, NY + 2);
    digest("g", g, BOX);
    digest("h", h, BOX);
    for (int k = 0; k < PLANE; k++)
        ((int *)a)[k] = (int)((double *)r)[k];
    digest("r", a, PLANE);
    puts(" end");
}
