// What Fortran objects call in place of MPI's routines, in each of their bindings. The
// references to the library are weak, since no library has them all.
#include "core/stop.h"
#include "mpi/call.h"

// clang-format off
#define LIST_2(X) X(0), X(1)
#define LIST_3(X) LIST_2(X), X(2)
#define LIST_4(X) LIST_3(X), X(3)
#define LIST_5(X) LIST_4(X), X(4)
#define LIST_6(X) LIST_5(X), X(5)
#define LIST_7(X) LIST_6(X), X(6)
#define LIST_8(X) LIST_7(X), X(7)
#define LIST_9(X) LIST_8(X), X(8)
#define LIST_10(X) LIST_9(X), X(9)
#define LIST_11(X) LIST_10(X), X(10)
#define LIST_12(X) LIST_11(X), X(11)
#define LIST_13(X) LIST_12(X), X(12)
#define LIST_14(X) LIST_13(X), X(13)
// clang-format on
#define PARAMETER(n) void *a##n // NOLINT(bugprone-macro-parentheses): a declaration
#define ARGUMENT(n) a##n
#define SLOT(n) call->arguments[n]

#define WRAPPER(name, symbol, count, handler, signature, descriptors, wide)                        \
    extern __attribute__((weak)) cufc_mpi_routine symbol;                                          \
    void cufc_##symbol(LIST_##count(PARAMETER))                                                    \
    {                                                                                              \
        _Static_assert(sizeof(signature) == (count), "one letter for each argument");              \
        cufc_mpi_call call = {"MPI_" #name, signature, symbol,                                     \
                              descriptors,  wide,      {LIST_##count(ARGUMENT)}};                  \
        cufc_mpi_##handler(&call);                                                                 \
    }

#define FOLLOW(name, count, handler, signature)                                                    \
    WRAPPER(name, mpi_##name##_, count, handler, signature, false, false)                          \
    WRAPPER(name, mpi_##name##_f08_, count, handler, signature, false, false)

#define CALL(name, count, signature)                                                               \
    FOLLOW(name, count, communicate, signature)                                                    \
    WRAPPER(name, mpi_##name##_f08ts_, count, communicate, signature, true, false)                 \
    WRAPPER(name, mpi_##name##_f08ts_large_, count, communicate, signature, true, true)

#include "mpi/calls.def"

bool cufc_mpi_forward(const cufc_mpi_call *call)
{
    if (!call->routine)
        cufc_stop(call->name, "the program is not linked with MPI's shared Fortran library");
    call->routine(LIST_14(SLOT)); // a callee ignores arguments beyond its own
    const int *error = call->arguments[strlen(call->signature)];
    return !error || *error == 0;
}
