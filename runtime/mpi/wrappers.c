// What Fortran objects call in place of MPI's routines, in each of their bindings. The references
// to the library are weak, since no library has them all; so are the wrappers, since a program may
// define routines of these names itself.
#include "core/stop.h"
#include "mpi/call.h"

#include <stdarg.h>

typedef void handler(cufc_mpi_call *call);

// Reads the arguments after the first: those of the signature, ierror, and a string's length.
static __attribute__((noinline)) void enter(const cufc_mpi_binding *binding, handler *handle,
                                            void *first, va_list rest)
{
    cufc_mpi_call call = {*binding, {first}};
    size_t last = strlen(binding->signature);
    for (size_t i = 1; i <= last + (binding->signature[0] == 'x'); i++)
        call.arguments[i] = va_arg(rest, void *);
    int error = 0;
    if (!call.arguments[last])
        call.arguments[last] = &error;
    handle(&call);
}

// On Linux, a call passes pointers alike whether or not the callee is variadic.
#define BINDING(symbol, has_descriptors, has_wide_counts, name, handle, signature)                 \
    extern __attribute__((weak)) cufc_mpi_routine symbol;                                          \
    __attribute__((weak)) void cufc_##symbol(void *first, ...)                                     \
    {                                                                                              \
        _Static_assert(sizeof(signature) <= CUFC_MPI_MOST_ARGUMENTS, "too many arguments");        \
        static const cufc_mpi_binding binding = {"MPI_" #name, signature, symbol, has_descriptors, \
                                                 has_wide_counts};                                 \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        enter(&binding, cufc_mpi_##handle, first, rest);                                           \
        va_end(rest);                                                                              \
    }
#include "mpi/bindings.def"

int cufc_mpi_forward(const cufc_mpi_call *call)
{
    void *const *a = call->arguments;
    if (!call->is.routine)
        cufc_stop(call->is.name, "the program is not linked with MPI's shared Fortran library");
    // A callee ignores arguments beyond its own.
    call->is.routine(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                     a[12], a[13]);
    return *(const int *)a[strlen(call->is.signature)];
}
