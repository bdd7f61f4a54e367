// Times the rows of the survey, and makes their inputs and checksums.
#include "harness.h"

#include <fnmatch.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WITHOUT_CUDA
static void wait_for_device(void) {}
static void move(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}
#else
#include <cuda_runtime_api.h>

static void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "survey: %s\n", cudaGetErrorString(status));
    exit(1);
}

static void wait_for_device(void)
{
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

static void move(void *to, const void *from, size_t bytes)
{
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
#endif

// A sample is a batch of calls that lasts about BATCH_MS, followed by one wait for the device.
enum { BATCH_MS = 2, LONGEST_BATCH = 200, FEWEST_SAMPLES = 3, MOST_SAMPLES = 11, ROW_MS = 150 };
enum { WARM_UPS = 2, CHUNK = 1 << 17 };

static const size_t element_bytes[] = {8, 4, 4, 2};
static union {
    double r8[CHUNK];
    float r4[CHUNK];
    int32_t i4[CHUNK];
    int16_t i2[CHUNK];
} chunk;
static char row_name[64];
static int row_size;
static struct {
    int rounds, batch, left, samples;
    double start, spent, ms[MOST_SAMPLES];
} timer;

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}

static int is_among(const char *name, const char *patterns)
{
    char *list = strdup(patterns), *pattern = strtok(list, ", ");
    while (pattern && fnmatch(pattern, name, 0) != 0)
        pattern = strtok(NULL, ", ");
    int found = pattern != NULL;
    free(list);
    return found;
}

int row(const char *name, int small, int large)
{
    const char *chosen = getenv("SURVEY_ROW"), *size = getenv("SURVEY_SIZE");
    if (chosen && *chosen && !is_among(name, chosen))
        return 0;
    snprintf(row_name, sizeof row_name, "%s", name);
    return row_size = size && strcmp(size, "large") == 0 ? large : small;
}

int again(void)
{
    if (--timer.left > 0)
        return 1;
    wait_for_device();
    double ms = now() - timer.start;
    if (timer.rounds < WARM_UPS) {
        timer.batch = 1;
    } else if (timer.rounds == WARM_UPS) {
        timer.batch = ms * LONGEST_BATCH < BATCH_MS ? LONGEST_BATCH : 1 + (int)(BATCH_MS / ms);
    } else {
        timer.ms[timer.samples++] = ms / timer.batch;
        timer.spent += ms;
        if (timer.samples == MOST_SAMPLES ||
            (timer.samples >= FEWEST_SAMPLES && timer.spent > ROW_MS))
            return 0;
    }
    timer.rounds++;
    timer.left = timer.batch;
    timer.start = now();
    return 1;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void result_once(double ms, double checksum)
{
    printf("%s %d %.6g %.12g\n", row_name, row_size, ms, checksum);
    fflush(stdout);
}

void result(double checksum)
{
    qsort(timer.ms, timer.samples, sizeof *timer.ms, ascending);
    result_once(timer.ms[timer.samples / 2], checksum);
    memset(&timer, 0, sizeof timer);
}

static uint32_t hash(uint32_t position, uint32_t seed) // 23 bits, so exact in single precision
{
    uint32_t x = position * 2654435761u + seed * 40503u + 1;
    x = (x ^ x >> 15) * 2246822519u;
    return (x ^ x >> 13) * 3266489917u >> 9;
}

void fill(void *array, int count, int type, int seed)
{
    for (int first = 0; first < count; first += CHUNK) {
        int length = count - first < CHUNK ? count - first : CHUNK;
        for (int i = 0; i < length; i++) {
            int bits = (int)hash(first + i, seed);
            if (type == R8)
                chunk.r8[i] = 0.5 + bits * 0x1p-23;
            else if (type == R4)
                chunk.r4[i] = 0.5f + bits * 0x1p-23f;
            else if (type == I4)
                chunk.i4[i] = bits >> 9;
            else
                chunk.i2[i] = (int16_t)(bits >> 9);
        }
        move((char *)array + first * element_bytes[type], &chunk, length * element_bytes[type]);
    }
}

// The weights have both signs, so that one misplaced element shows among millions.
double digest(const void *array, int count, int type)
{
    double total = 0;
    for (int first = 0; first < count; first += CHUNK) {
        int length = count - first < CHUNK ? count - first : CHUNK;
        move(&chunk, (const char *)array + first * element_bytes[type],
             length * element_bytes[type]);
        for (int i = 0; i < length; i++) {
            double value = type == R8   ? chunk.r8[i]
                           : type == R4 ? chunk.r4[i]
                           : type == I4 ? chunk.i4[i]
                                        : chunk.i2[i];
            total += value * ((int)hash(first + i, 99) * 0x1p-22 - 1);
        }
    }
    return total;
}
