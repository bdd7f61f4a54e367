// The Unix procedures that nvfortran has in a library. gfortran has most of them as intrinsics,
// which a program loses by declaring them external. They are weak, so a program's own come first.
#include "core/section.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
int _gfortran_getcwd(char *path, size_t length);
int _gfortran_chdir_i4(const char *path, size_t length);
int _gfortran_unlink(const char *path, size_t length);
void _gfortran_rename_i4_sub(const char *from, const char *to, int *status, size_t from_length,
                             size_t to_length);
int _gfortran_access_func(const char *path, const char *mode, size_t length, size_t mode_length);
void _gfortran_getlog(char *name, size_t length);
void _gfortran_fdate_sub(char *text, size_t length);
float _gfortran_secnds(const float *since);
size_t _gfortran_string_len_trim(size_t length, const char *text);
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

FALLBACK int getuid_(void)
{
    return (int)getuid();
}

FALLBACK void getlog_(char *name, size_t length)
{
    _gfortran_getlog(name, length);
}

FALLBACK int putenv_(const char *setting, size_t length)
{
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the environment keeps it
    return putenv(strndup(setting, _gfortran_string_len_trim(length, setting)));
}

FALLBACK void exit_(const int *status)
{
    exit(*status);
}

FALLBACK void abort_(void)
{
    abort();
}

FALLBACK int lnblnk_(const char *text, size_t length)
{
    return (int)_gfortran_string_len_trim(length, text);
}

// ---- Files ----

FALLBACK int getcwd_(char *path, size_t length)
{
    return _gfortran_getcwd(path, length);
}

FALLBACK int chdir_(const char *path, size_t length)
{
    return _gfortran_chdir_i4(path, length);
}

FALLBACK int unlink_(const char *path, size_t length)
{
    return _gfortran_unlink(path, length);
}

FALLBACK int rename_(const char *from, const char *to, size_t from_length, size_t to_length)
{
    int status = 0;
    _gfortran_rename_i4_sub(from, to, &status, from_length, to_length);
    return status;
}

FALLBACK int access_(const char *path, const char *mode, size_t length, size_t mode_length)
{
    return _gfortran_access_func(path, mode, length, mode_length);
}

// gfortran's library chooses its own buffering.
FALLBACK int setvbuf3f_(void)
{
    return 0;
}

// ---- Time ----

static struct tm local_time(void)
{
    time_t now = time(NULL);
    struct tm parts;
    localtime_r(&now, &parts);
    return parts;
}

void idate_(void *month, void *day, void *year) __attribute__((weak)); // the program's own

void cufc_idate_(const cufc_descriptor *month, const cufc_descriptor *day,
                 const cufc_descriptor *year)
{
    if (idate_) {
        idate_(month->base, day->base, year->base);
        return;
    }
    struct tm now = local_time();
    cufc_set_integer(month, now.tm_mon + 1);
    cufc_set_integer(day, now.tm_mday);
    cufc_set_integer(year, now.tm_year % 100);
}

// As "25-Dec-26".
FALLBACK void date_(char *text, size_t length)
{
    char date[sizeof "25-Dec-26"];
    struct tm now = local_time();
    size_t used = strftime(date, sizeof date, "%d-%b-%y", &now);
    memset(text, ' ', length);
    memcpy(text, date, used < length ? used : length);
}

FALLBACK void fdate_(char *text, size_t length)
{
    _gfortran_fdate_sub(text, length);
}

FALLBACK float secnds_(const float *since)
{
    return _gfortran_secnds(since);
}

// Seconds since midnight, less the argument.
FALLBACK double dsecnds_(const double *since)
{
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &parts);
    return 3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec + 1e-9 * (double)now.tv_nsec -
           *since;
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

FALLBACK double rtc_(void)
{
    return dclock_();
}

// Elapsed seconds since the first call.
FALLBACK double timef_(void)
{
    static double first;
    double now = dclock_();
    first = first > 0 ? first : now;
    return now - first;
}
