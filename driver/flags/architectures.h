// The GPU architectures to build for, as compute capabilities such as "90".
#ifndef CUFC_DRIVER_FLAGS_ARCHITECTURES_H
#define CUFC_DRIVER_FLAGS_ARCHITECTURES_H

#include "driver/build.h"

// Those of -gpu, else this machine's, else a portable set; in rising order. Reports one that is too
// new for the toolkit.
StringList build_architectures(const Build *build);

// Warns about what -gpu asks for and the toolkit no longer has.
void architectures_warn(const Build *build);

// nvcc's flags for machine code for each, and PTX of the last for later cards.
StringList architectures_flags(StringList architectures);

// The oldest that the toolkit can build, such as 50 for CUDA 12.
int oldest_architecture(const Toolchain *tools);

// One "capability, name" for each card of this machine, such as "9.0, NVIDIA H100".
StringList local_cards(void);

#endif
