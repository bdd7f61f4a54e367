// OpenACC's routines for Fortran that declares them external, and so passes default integers by
// reference. Such a call cannot say how large its data is, so it gives the bytes. All are weak,
// since a program may have a procedure of the same name.
#include "offload/routines/routines.h"

#include <stddef.h>
#include <string.h>

#define EXTERNAL(result, name, in_c, in_fortran, ...)                                              \
    result OWN(name) in_c;                                                                         \
    __attribute__((weak)) result acc_##name##_ in_fortran                                          \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): `actuals` brings its own
#define FUNCTION(result, name, in_c, in_fortran, actuals)                                          \
    EXTERNAL(result, name, in_c, in_fortran, return OWN(name) actuals)
#define SUBROUTINE(result, name, in_c, in_fortran, actuals)                                        \
    EXTERNAL(result, name, in_c, in_fortran, OWN(name) actuals)
// NOLINTEND(bugprone-macro-parentheses)

// The signatures, in C and in Fortran, and the arguments that one passes to the other.
#define NOTHING (void), (void), ()
#define ONE (int), (const int *a), (*a)
#define TWO (int, int), (const int *a, const int *b), (*a, *b)
#define THREE (int, int, int), (const int *a, const int *b, const int *c), (*a, *b, *c)
#define DATA (void *, size_t), (void *data, const unsigned *bytes), (data, *bytes)
#define QUEUED_DATA                                                                                \
    (void *, size_t, int), (void *data, const unsigned *bytes, const int *queue),                  \
        (data, *bytes, *queue)

#define DEFINE(kind, ...) kind(__VA_ARGS__)
#define CLAUSE(name)                                                                               \
    DEFINE(SUBROUTINE, void, name, DATA) DEFINE(SUBROUTINE, void, name##_async, QUEUED_DATA)

// clang-format off
DEFINE(FUNCTION, int, get_num_devices, ONE)
DEFINE(FUNCTION, int, get_device_type, NOTHING)
DEFINE(FUNCTION, int, get_device_num, ONE)
DEFINE(FUNCTION, int, on_device, ONE)
DEFINE(FUNCTION, size_t, get_property, THREE)
DEFINE(FUNCTION, size_t, get_memory, NOTHING)
DEFINE(FUNCTION, size_t, get_free_memory, NOTHING)
DEFINE(SUBROUTINE, void, set_device_type, ONE)
DEFINE(SUBROUTINE, void, set_device_num, TWO)
DEFINE(SUBROUTINE, void, init, ONE)
DEFINE(SUBROUTINE, void, init_device, TWO)
DEFINE(SUBROUTINE, void, shutdown, ONE)
DEFINE(SUBROUTINE, void, shutdown_device, TWO)
DEFINE(SUBROUTINE, void, clear_freelists, NOTHING)
DEFINE(SUBROUTINE, void, present_dump, NOTHING)

DEFINE(FUNCTION, int, get_default_async, NOTHING)
DEFINE(FUNCTION, void *, get_cuda_stream, ONE)
DEFINE(FUNCTION, int, async_test, ONE)
DEFINE(FUNCTION, int, async_test_device, TWO)
DEFINE(FUNCTION, int, async_test_all, NOTHING)
DEFINE(FUNCTION, int, async_test_all_device, ONE)
DEFINE(SUBROUTINE, void, set_default_async, ONE)
DEFINE(SUBROUTINE, void, wait, ONE)
DEFINE(SUBROUTINE, void, wait_device, TWO)
DEFINE(SUBROUTINE, void, wait_async, TWO)
DEFINE(SUBROUTINE, void, wait_device_async, THREE)
DEFINE(SUBROUTINE, void, wait_all, NOTHING)
DEFINE(SUBROUTINE, void, wait_all_device, ONE)
DEFINE(SUBROUTINE, void, wait_all_async, ONE)
DEFINE(SUBROUTINE, void, wait_all_device_async, TWO)

DEFINE(FUNCTION, int, is_present, DATA)
DEFINE(FUNCTION, void *, copyin, DATA)
DEFINE(FUNCTION, void *, create, DATA)
DEFINE(SUBROUTINE, void, copyin_async, QUEUED_DATA)
DEFINE(SUBROUTINE, void, create_async, QUEUED_DATA)
CLAUSE(copyout)
CLAUSE(copyout_finalize)
CLAUSE(delete)
CLAUSE(delete_finalize)
CLAUSE(update_device)
CLAUSE(update_self)

FUNCTION(void *, deviceptr, (void *), (void *data), (data))
FUNCTION(void *, hostptr, (void *), (void **device), (*device))
FUNCTION(void *, malloc, (size_t), (const size_t *bytes), (*bytes))
SUBROUTINE(void, free, (void *), (void **device), (*device))
SUBROUTINE(void, unmap_data, (void *), (void *data), (data))
FUNCTION(int, set_cuda_stream, (int, void *), (const int *queue, void **stream), (*queue, *stream))
// clang-format on

const char *OWN(get_property_string)(int number, int type, int property);

void cufc_acc_property_string_(const int *number, const int *type, const int *property,
                               char *string, size_t length)
{
    const char *value = OWN(get_property_string)(*number, *type, *property);
    memset(string, ' ', length);
    if (value)
        memcpy(string, value, strnlen(value, length));
}

extern __typeof__(cufc_acc_property_string_) acc_get_property_string_
    __attribute__((weak, alias("cufc_acc_property_string_")));
