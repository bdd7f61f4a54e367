// The Unix procedures that nvfortran has in a library. gfortran has most of them as intrinsics,
// which a program loses by declaring them external. They are weak, so a program's own come first.
#include <stddef.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define FALLBACK __attribute__((weak))

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): libgfortran's names
int _gfortran_iargc(void);
void _gfortran_getarg_i4(const int *position, char *value, size_t length);
void _gfortran_getenv(const char *name, char *value, size_t name_length, size_t value_length);
void _gfortran_flush_i4(const int *unit);
int _gfortran_system(const char *command, size_t length);
int _gfortran_hostnm(char *name, size_t length);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

FALLBACK int iargc_(void)
{
    return _gfortran_iargc();
}

FALLBACK void getarg_(const int *position, char *value, size_t length)
{
    _gfortran_getarg_i4(position, value, length);
}

FALLBACK void getenv_(const char *name, char *value, size_t name_length, size_t value_length)
{
    _gfortran_getenv(name, value, name_length, value_length);
}

FALLBACK void flush_(const int *unit)
{
    _gfortran_flush_i4(unit);
}

FALLBACK int system_(const char *command, size_t length)
{
    return _gfortran_system(command, length);
}

FALLBACK int hostnm_(char *name, size_t length)
{
    return _gfortran_hostnm(name, length);
}

FALLBACK int getpid_(void)
{
    return getpid();
}

FALLBACK int time_(void)
{
    return (int)time(NULL);
}

FALLBACK void sleep_(const int *seconds)
{
    sleep((unsigned)*seconds);
}

static float seconds_of(struct timeval time)
{
    return (float)((double)time.tv_sec + 1e-6 * (double)time.tv_usec);
}

// The user and system time so far, and their sum.
FALLBACK float etime_(float times[2])
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    times[0] = seconds_of(usage.ru_utime);
    times[1] = seconds_of(usage.ru_stime);
    return times[0] + times[1];
}

// The same since the previous call.
FALLBACK float dtime_(float times[2])
{
    static float previous[2];
    etime_(times);
    for (int i = 0; i < 2; i++) {
        times[i] -= previous[i];
        previous[i] += times[i];
    }
    return times[0] + times[1];
}

// Elapsed seconds from some fixed moment.
FALLBACK double dclock_(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
