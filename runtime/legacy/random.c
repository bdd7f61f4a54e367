// nvfortran's older random number routines. Only ran gives nvfortran's own sequence. They are weak,
// so a program's own come first.
#include <stdint.h>
#include <stdlib.h>

#define FALLBACK __attribute__((weak))

// VAX Fortran's generator.
static float advance(unsigned *seed)
{
    *seed = 69069 * *seed + 1;
    return (float)(*seed >> 8) / (float)(1 << 24);
}

FALLBACK float ran_(unsigned *seed) __attribute__((alias("advance")));

// For a program that declares ran as double precision, which its own would then be.
double cufc_double_ran_(unsigned *seed)
{
    void (*volatile own)(void) = (void (*)(void))ran_;
    return ran_ == advance ? advance(seed) : ((double (*)(unsigned *))own)(seed);
}

FALLBACK void srand_(const int *seed)
{
    srandom((unsigned)*seed);
}

FALLBACK int irand_(void)
{
    return (int)random();
}

FALLBACK double rand_(void)
{
    return (double)random() / ((double)INT32_MAX + 1);
}

// A flag other than zero starts the sequence again.
FALLBACK int irandm_(const int *flag)
{
    if (*flag)
        srandom((unsigned)*flag);
    return (int)random();
}

FALLBACK double drandm_(const int *flag)
{
    return (double)irandm_(flag) / ((double)INT32_MAX + 1);
}

FALLBACK float random_(const int *flag)
{
    return (float)(irandm_(flag) >> 7) / (float)(1 << 24);
}
