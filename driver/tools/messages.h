// Restates other compilers' messages in cufc's own format.
#ifndef CUFC_DRIVER_TOOLS_MESSAGES_H
#define CUFC_DRIVER_TOOLS_MESSAGES_H

#include "driver/flags/options.h"
#include "driver/tools/process.h"

// Reports what a compiler printed.
void compiler_report(const char *output);

// Waits for gfortran, gcc or nvcc, and reports what it said. Returns whether it succeeded; if not,
// at least one error has been reported.
// gfortran is not given -Werror, since some of its warnings are about generated code: its others
// are judged here, by these options. The other compilers judge for themselves, and take NULL.
bool compiler_wait(Process compiler, const Options *judge);

#endif
