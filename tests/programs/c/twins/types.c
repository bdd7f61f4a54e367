// Structs, unions, pointers, initialisers, tables and complex numbers, against the host compiler.
#include "twins.h"

#include <complex.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct node {
    int new;
    struct node *this;
    struct list *owner;
} Node;

struct list {
    Node nodes[3];
    struct unknown *opaque;
};

typedef union {
    uint8_t low;
    float real;
    uint32_t bits;
    uint16_t halves[2];
} Word;

struct shape {
    char kind;
    union {
        struct {
            short width, height;
        };
        double radius;
    };
    float grid[2][3];
    __int128 ignored;
    char name[6];
};

struct flags {
    unsigned low : 3;
    int : 2;
    signed middle : 5;
    int : 0;
    _Bool on : 1;
    unsigned long wide : 40;
    unsigned : 7;
};

struct __attribute__((packed)) packet {
    char tag;
    int value;
    double weight;
};

#pragma pack(push, 2)
struct pair {
    char tag;
    double weight;
};
#pragma pack(pop)

typedef struct {
    char tag;
    alignas(16) float lanes[2];
    short last __attribute__((aligned(8)));
} Aligned;

struct series {
    int count;
    double terms[];
};

static const double WEIGHTS[][3] = {{1, 2}, [2] = {[1] = 0.5, 1.0 / 3}, 7, 8};
static const struct shape SQUARE = {'s', .width = 3, 4, {1, 2, 3, 4}, .name = "four"};
static const char *const NAMES[] = {"zero", "one", "two"};
static const struct rule {
    const double *weights, *extra;
    Word scale;
} RULES[] = {{WEIGHTS[2], (const double[]){5, 6}, {.real = 2}}, {&WEIGHTS[3][0], WEIGHTS[0]}};
static const int LEVELS = 4;
static const double complex TURN = 0.6 + 0.8 * I;
static const float LIMITS[] = {INFINITY, -0.0f, [3 ... 5] = 2.5f};
static double gravity = 9.75;
static struct {
    int sides;
    double lengths[2];
} settings = {3, {1.5, 2.5}};

#pragma cuf device
static struct shape grown(struct shape shape, int by)
{
    shape.width += by;
    shape.grid[1][2] = by;
    return shape;
}

#pragma cuf device
static void records(int i, double *r)
{
    struct list list = {{{i}, {2 * i}, [2].new = 5}};
    for (int k = 0; k < 3; k++)
        list.nodes[k].this = k < 2 ? &list.nodes[k + 1] : NULL, list.nodes[k].owner = &list;
    for (const Node *node = list.nodes; node; node = node->this)
        r[0] += node->new + node->owner->nodes[2].new + !list.opaque;
    Word word = {.real = i}, words[3] = {{1}, [2] = {.halves = {[1] = i}}};
    r[1] = word.bits + words[2].bits + words[0].low + word.halves[1];
    struct shape shape = {.radius = i, .grid[1] = {i}, .name = {"abcdef"}};
    r[2] = shape.radius + shape.grid[1][0] + shape.grid[0][i % 3] + shape.name[5] + shape.kind;
    r[3] = grown(SQUARE, i).grid[1][i % 3] + grown(SQUARE, i).width + SQUARE.name[i % 6];
    struct flags flags = {i, -i, i & 2, 1UL << i % 40}, many[2] = {0};
    int at = 0;
    flags.low += 6;
    many[at++].on |= i;
    r[4] = flags.low - 9 + flags.middle + flags.on + (double)flags.wide + many[0].on + at;
    struct packet packets[2] = {{1, i, 0.5}, {2, -i, 0.25}};
    struct pair pair = {3, i};
    Aligned aligned = {4, {i, 1}, 9};
    r[5] = packets[i % 2].value * packets[i % 2].weight + pair.weight + aligned.lanes[0] + aligned.last;
    r[6] = (i % 2 ? shape : SQUARE).kind + (struct pair){.weight = i}.weight;
    r[7] = offsetof(struct shape, grid[1][i % 3]);
    const size_t sizes[] = {sizeof(struct shape), sizeof flags,      sizeof packets,
                            sizeof pair,          sizeof aligned,    alignof(Aligned),
                            sizeof(struct series), offsetof(Aligned, last), sizeof WEIGHTS};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++)
        r[8 + k] = sizes[k];
    double storage[4];
    struct series *series = memset(storage, 0, sizeof storage);
    series->terms[2] = i;
    r[20] = series->terms[2] + series->count;
}

#pragma cuf device
static double trace(int n, double a[static n][n])
{
    double sum = sizeof *a;
    n *= 2; // the type keeps the length it had
    for (double(*row)[sizeof *a / sizeof **a] = a; row < a + n / 2; row++)
        sum += (*row)[row - a];
    return sum;
}

#pragma cuf device
static void pointers(int i, double *r)
{
    int n = 1 + i % 4, cube[2][3][4], *flat = &cube[0][0][0];
    for (int k = 0; k < 24; k++)
        flat[k] = k * i;
    int(*plane)[3][4] = cube, (*row)[4] = cube[1], *ends[2] = {*row, row[2] + 4}, **end = ends;
    r[6] = (*++row)[1];
    r[0] = plane[1][2][3] + **row + 2[*row] + *(*(*(cube + 1) + 1) + 2);
    r[1] = (end[1] - *end) + (row - cube[1]) + (&cube + 1 > &cube) + sizeof *plane;
    alignas(32) char bytes[3], more[5];
    r[7] = 1 + (uintptr_t)bytes % 32 + (uintptr_t)more % 32;
    void *raw = flat;
    raw += sizeof(int);
    r[2] = *(int *)raw + ((char *)raw - (char *)cube) + ((uintptr_t)raw % sizeof(int) == 0);
    typedef double Row[n];
    Row matrix[n];
    n++;
    for (size_t y = 0; y < sizeof matrix / sizeof(Row); y++)
        for (int x = 0; x < n - 1; x++)
            matrix[y][x] = 10 * y + x;
    r[3] = trace(n - 1, matrix) + sizeof(Row) + sizeof(char[n][2]);
    r[4] = ((double(*)[1])matrix)[n - 2][0] + *&matrix[n - 2][0];
    const int *chosen = i % 2 ? (int[]){1, 2} : (const int[2]){i};
    r[5] = chosen[0] + chosen[1];
}

#pragma cuf device
static void tables(int i, double *r)
{
    static const unsigned char PRIMES[] = {2, 3, 5, 7};
    const int *levels = &LEVELS;
    double column[LEVELS];
    char text[] = "copy";
    text[i % 4] = column[LEVELS - 1] = 'x';
    r[0] = WEIGHTS[i % 4][i % 3] + PRIMES[i % 4] + *levels + column[3];
    r[1] = strlen(NAMES[i % 3]) + NAMES[i % 3][1] + text[2] + sizeof text;
    r[2] = LIMITS[i % 6];
    r[4] = RULES[i % 2].weights[1] + RULES[i % 2].extra[1] * RULES[i % 2].scale.real;
    r[3] = gravity * settings.sides + settings.lengths[i % 2];
}

#pragma cuf device
static void complexes(int i, double *r)
{
    double complex z = i * 0.125 - 2 * I, w = CMPLX(1.5, i), zs[2] = {1};
    float complex f = z;
    z *= TURN;
    z += f * 2;
    f -= w;
    f /= 3;
    zs[1]++;
    __real__ w = 3;
    double real = w, sum = 1;
    sum += z;
    const double complex values[] = {z,       f,       z / w,         2 / w,    -conj(z), ~w,
                                     cexp(z), csqrt(z), cpow(w, 0.5), clog(w), csinf(f / 9), zs[0] + zs[1]};
    for (int k = 0; k < 12; k++)
        r[k] = creal(values[k]) + 100 * __imag__ values[k] + 1e4;
    r[12] = cabs(z) + carg(w) + real + sum + (int)w + sizeof f;
    r[13] = (z == z) + 2 * (z != w) + 4 * !z + 8 * (w && 1) + 16 * (zs[0] == 1);
}

#pragma cuf device
static double twice(double x) { return 2 * x; }

#pragma cuf device
static double apply(double f(double), double x) { return f ? (*f)(f(x)) : -1; }

#pragma cuf device
static void store(double *place) { *place = 4; }

#pragma cuf device
static void functions(int i, double *r)
{
    static double (*const CHOICES[])(double) = {twice, &fabs, NULL, floor};
    struct {
        void (*action)(double *);
    } actor = {store};
    r[0] = apply(CHOICES[i % 4], -0.3 * i) + (CHOICES[i % 4] == twice);
    actor.action(r + 1);
}

int main(void)
{
    TWINS(records, 0);
    TWINS(pointers, 0);
    TWINS(tables, 0);
    gravity = 1.625;
    settings.lengths[1] = -4;
    TWINS(tables, 0);
    TWINS(complexes, 1e-6);
    TWINS(functions, 0);
    return verdict();
}
