// Programs with a path for several devices link on the CPU back end, and stop if they take it.
#include "core/stop.h"
#include "libraries/api.h"

#include "libraries/cufftxt_cpu.inc"
