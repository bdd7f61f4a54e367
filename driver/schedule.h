// Takes the sources of one command through compilation, and then links.
#ifndef CUFC_DRIVER_SCHEDULE_H
#define CUFC_DRIVER_SCHEDULE_H

#include "driver/build.h"

// Returns false after an error, which is reported.
bool build_inputs(const Build *build);

#endif
