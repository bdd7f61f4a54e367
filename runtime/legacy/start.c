// Gives a main program the stack and the seeds that one written for nvfortran expects.
#include "core/section.h"

#include <sys/resource.h>

enum { SEED_LENGTH = 8, STACK_BYTES = 1 << 30 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): libgfortran's names
void _gfortran_set_options(int count, int *options);
void _gfortran_random_seed_i4(int *size, const cufc_descriptor *put, const cufc_descriptor *get);
void _gfortran_random_seed_i8(int64_t *size, const cufc_descriptor *put,
                              const cufc_descriptor *get);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static cufc_descriptor seed_at(int *words)
{
    return (cufc_descriptor){.base = words,
                             .offset = -1,
                             .element_bytes = sizeof *words,
                             .rank = 1,
                             .type = CUFC_INTEGER,
                             .span = sizeof *words,
                             .dimensions = {{1, 1, SEED_LENGTH}}};
}

// gfortran puts temporaries, and under OpenMP all local arrays, on the stack.
static void widen_stack(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= STACK_BYTES)
        return;
    limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
    setrlimit(RLIMIT_STACK, &limit);
}

static int option_count, *given_options;

// A main program calls this first. Until the program seeds it, random_number then gives the same
// numbers in every run and every process, as programs written for nvfortran may expect.
void cufc_set_options(int count, int *options)
{
    _gfortran_set_options(option_count = count, given_options = options);
    widen_stack();
    int words[SEED_LENGTH] = {0};
    cufc_descriptor seed = seed_at(words);
    _gfortran_random_seed_i4(NULL, &seed, NULL);
}

// Does to gfortran's library what -std=fYEAR and -pedantic would have done. `year` may be 0.
void cufc_keep_standard(int year, int is_pedantic)
{
    // The library's first options, and their bits for each level of the language.
    enum { WARNED, ALLOWED, PEDANTIC, MOST_OPTIONS = 16 };
    enum {
        DELETED = 1 << 2,
        F2003 = 1 << 4,
        GNU = 1 << 5,
        LEGACY = 1 << 6,
        F2008 = 1 << 7,
        F2018 = 1 << 9
    };
    int options[MOST_OPTIONS] = {0};
    int count = option_count < MOST_OPTIONS ? option_count : MOST_OPTIONS;
    for (int i = 0; i < count; i++)
        options[i] = given_options[i];
    int excluded = !year ? 0
                         : DELETED | GNU | LEGACY | (year < 2003 ? F2003 : 0) |
                               (year < 2008 ? F2008 : 0) | (year < 2018 ? F2018 : 0);
    options[ALLOWED] &= ~excluded;
    options[WARNED] = (options[WARNED] | (is_pedantic ? GNU : 0)) & ~excluded;
    options[PEDANTIC] = is_pedantic;
    _gfortran_set_options(count, options);
}

static uint64_t stir(uint64_t bits)
{
    return (bits ^ bits >> 29) * 0x9e3779b97f4a7c15U + 1;
}

// random_seed with an array of any length. A short one is stirred, so that seeds that are close
// give first numbers that are not.
static void put_seed(const cufc_descriptor *given)
{
    int64_t count = cufc_section_of(given).extent[0];
    int words[SEED_LENGTH] = {0};
    uint64_t stirred = 0;
    for (int i = 0; i < count; i++)
        stirred = stir(stirred + (uint64_t)cufc_integer_at(given, i));
    for (int i = 0; i < SEED_LENGTH; i++, stirred = stir(stirred))
        words[i] = count < SEED_LENGTH ? (int)(stirred >> 32) : (int)cufc_integer_at(given, i);
    cufc_descriptor seed = seed_at(words);
    _gfortran_random_seed_i4(NULL, &seed, NULL);
}

// A short array cannot hold the state, so the sequence starts again from what it does hold.
static void get_seed(const cufc_descriptor *result)
{
    int words[SEED_LENGTH];
    cufc_descriptor seed = seed_at(words), element = *result;
    _gfortran_random_seed_i4(NULL, NULL, &seed);
    cufc_section section = cufc_section_of(result);
    element.rank = 0;
    for (int64_t i = 0; i < section.extent[0]; i++) {
        element.base = section.base + i * section.stride[0];
        cufc_set_integer(&element, words[i % SEED_LENGTH]);
    }
    if (section.extent[0] < SEED_LENGTH)
        put_seed(result);
}

// Under -i8, gfortran's seed is half as many integers of twice the size.
void cufc_random_seed_(const cufc_descriptor *put, const cufc_descriptor *get)
{
    const cufc_descriptor *seed = cufc_present(put) ? put : cufc_present(get) ? get : NULL;
    if (!seed) // an optional dummy that is absent
        _gfortran_random_seed_i4(NULL, NULL, NULL);
    else if (seed->element_bytes == sizeof(int64_t) && cufc_extent(seed, 0) >= SEED_LENGTH / 2)
        _gfortran_random_seed_i8(NULL, put, get);
    else
        (put ? put_seed : get_seed)(seed);
}
