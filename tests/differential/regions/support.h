// The start of each generated C program: its data, the functions that loops call, and the report,
// which is a line for each seed. An argument skips the seeds up to that one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// OpenACC and OpenMP find their routines unaided, and have the arrays in both memories.
#if defined __CUFC__ && !defined _OPENACC && !defined _OPENMP
#include <cuda_runtime.h>
#define IS_MANAGED
#define ROUTINE _Pragma("cuf device")
#else
#define ROUTINE
#endif

// For idioms.c.
#define AT(array, i, j) array[j][i]
#define LOOP(counter, low, high) for (counter = low; counter <= high; counter++) {
#define DOWN(counter, high, low) for (counter = high; counter >= low; counter--) {
#define WHEN(test) if (test) {
#define END_LOOP }
#define END_WHEN }
#define ROOT(value) (int)sqrt((double)(value) * (value))
#define mod(value, divisor) ((value) % (divisor))
#ifdef IS_MANAGED
#define COUNT(place, term) atomicAdd(&place, term);
#else
#define COUNT(place, term) place += term;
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

ROUTINE static int scaled(int x)
{
    return gain * x;
}

ROUTINE static int peek(row *array, int i, int j)
{
    return array[j][i];
}

ROUTINE static void poke(row *array, int i, int j, int x)
{
    array[j][i] = x;
}

ROUTINE static void put(int *place, int x)
{
    *place = x;
}

ROUTINE static void accumulate(int *total, int x)
{
    *total = (2 * *total + x) % 97;
}

ROUTINE static void fill(int *w, int x)
{
    for (int z = 0; z < NZ; z++)
        w[z] = x - z;
}

ROUTINE static void stir(int *column, int x)
{
    for (int i = 1; i <= NX; i++)
        column[i] = (2 * column[i] + x) % 97;
}

static void *memory(size_t bytes)
{
    char *address = NULL;
#ifdef IS_MANAGED
    cudaMallocManaged((void **)&address, bytes, cudaMemAttachGlobal);
#else
    address = malloc(bytes);
#pragma acc enter data create(address [0:bytes])
#pragma omp target enter data map(alloc : address [0:bytes])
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

#define ARRAYS                                                                                     \
    a[:NY + 2], b[:NY + 2], c[:NY + 2], r[:NY + 2], u[:NX + 2], v[:NY + 2], g[:NZ + 2], h[:NZ + 2]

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
#pragma acc update device(ARRAYS)
#pragma omp target update to(ARRAYS)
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
#ifdef IS_MANAGED
    if (cudaDeviceSynchronize() != cudaSuccess)
        exit(EXIT_FAILURE);
#endif
#pragma acc update self(ARRAYS)
#pragma omp target update from(ARRAYS)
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
