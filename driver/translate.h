// Runs the translator on one source.
#ifndef CUFC_DRIVER_TRANSLATE_H
#define CUFC_DRIVER_TRANSLATE_H

#include "driver/build.h"

// NULL after an error, which is reported.
Translation *translate(const Build *build, const Input *input);

// What NVRTC and nvcc must both be told for a kernel to come out the same.
StringList device_code_flags(const Options *options);

#endif
