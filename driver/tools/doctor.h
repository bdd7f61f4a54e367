// cufc --doctor.
#ifndef CUFC_DRIVER_TOOLS_DOCTOR_H
#define CUFC_DRIVER_TOOLS_DOCTOR_H

#include "driver/tools/toolchain.h"

// Prints what was found and what to install. Returns whether programs can be built at all.
bool doctor_report(const Toolchain *tools);

#endif
