// Module files and summaries. One that has not changed keeps its time, so make spares its users.
#ifndef CUFC_DRIVER_MODULE_FILES_H
#define CUFC_DRIVER_MODULE_FILES_H

#include "driver/build.h"

void summaries_write(const Translation *translation);

// Moves what gfortran wrote in the folder `from`.
void modules_publish(const char *from, const Translation *translation, const Options *options);

#endif
