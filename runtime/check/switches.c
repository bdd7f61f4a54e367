// Reads the switches.
#include "check/switches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cufc_is_checking, cufc_is_guarding, cufc_is_profiling;

// An object that was compiled with --check defines this.
__attribute__((weak)) void cufc_is_built_for_checks(void);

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
    if (cufc_is_checking && !cufc_is_built_for_checks) {
        fprintf(stderr, "cufc: note: CUFC_CHECK %s: the program was built without --check\n",
                cufc_is_guarding ? "is only the guard" : "does nothing");
        cufc_is_checking = false;
    }
}
