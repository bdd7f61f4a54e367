// Which aids to debugging the environment asks for. They are read once, as the program loads, so
// that a hook which is off costs one test.
#ifndef CUFC_CHECK_SWITCHES_H
#define CUFC_CHECK_SWITCHES_H

#include <cufc/check.h> // for cufc_is_checking, which generated code reads too
#include <stdbool.h>

extern bool cufc_is_guarding;  // CUFC_GUARD or CUFC_CHECK, on the CPU back end
extern bool cufc_is_profiling; // CUFC_PROFILE

#endif
