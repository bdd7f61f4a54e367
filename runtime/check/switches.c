// Reads the switches.
#include "check/switches.h"

#include <stdlib.h>
#include <string.h>

bool cufc_is_checking, cufc_is_guarding, cufc_is_profiling;

static bool is_on(const char *name, bool otherwise)
{
    const char *value = getenv(name);
    return value && *value ? strcmp(value, "0") != 0 : otherwise;
}

// The priority puts it before the program's own constructors, which may allocate.
__attribute__((constructor(101))) static void read_switches(void)
{
    cufc_is_checking = is_on("CUFC_CHECK", false);
    cufc_is_profiling = is_on("CUFC_PROFILE", false);
#ifdef CUFC_BACKEND_CPU
    cufc_is_guarding = is_on("CUFC_GUARD", cufc_is_checking);
#endif
}
