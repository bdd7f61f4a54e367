// Restates other compilers' messages in cufc's own format.
#ifndef CUFC_DRIVER_TOOLS_MESSAGES_H
#define CUFC_DRIVER_TOOLS_MESSAGES_H

#include "driver/tools/process.h"

// Reports what a compiler printed.
void compiler_report(const char *output);

// Waits for gfortran, gcc or nvcc, and reports what it said. Returns whether it succeeded; if not,
// at least one error has been reported.
bool compiler_wait(Process compiler);

#endif
