// How OpenACC's routines are defined. Each has C's signature under a name of cufc's own, which the
// Fortran module calls. The standard name is a weak alias, so a program may have its own.
#ifndef CUFC_OFFLOAD_ROUTINES_ROUTINES_H
#define CUFC_OFFLOAD_ROUTINES_ROUTINES_H

#include <cufc/offload.h>

#define OWN(name) cufc_openacc_##name##_

#define SYNONYM(name, meaning)                                                                     \
    extern __typeof__(OWN(meaning)) acc_##name                                                     \
        __attribute__((weak, alias("cufc_openacc_" #meaning "_")))

#define ROUTINE(result, name, ...)                                                                 \
    result OWN(name)(__VA_ARGS__);                                                                 \
    SYNONYM(name, name);                                                                           \
    result OWN(name)(__VA_ARGS__)

#endif
