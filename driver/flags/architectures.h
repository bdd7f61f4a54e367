// The GPU architectures to build for, as compute capabilities such as "90".
#ifndef CUFC_DRIVER_FLAGS_ARCHITECTURES_H
#define CUFC_DRIVER_FLAGS_ARCHITECTURES_H

#include "driver/build.h"

// Those of -gpu that the toolkit can build. Warns about retired ones and reports unknown ones.
StringList architectures_requested(const Options *options, const Toolchain *tools);

// Those requested, else this machine's, else a portable set; in rising order.
StringList build_architectures(const Build *build);

// nvcc's flags for machine code for each, and PTX of the last for later cards.
StringList architectures_flags(StringList architectures);

// One "capability, name" for each card of this machine, such as "9.0, NVIDIA H100".
StringList local_cards(void);

#endif
