// The one header of generated code. nvcc, NVRTC and a host C++ compiler all accept it.
#ifndef CUFC_DEVICE_CUH
#define CUFC_DEVICE_CUH

#include "cufc/platform/platform.cuh"

#include "cufc/scratch/lanes.cuh" // which may stand in for CUDA's built-in variables in all that follow

#ifdef CUFC_FROM_C
#include "cufc/language/long_double.cuh" // before the templates that may take it
#endif

#include "cufc/language/aliases.cuh"
#include "cufc/language/array.cuh"
#include "cufc/language/builtins.cuh"
#include "cufc/language/c_library.cuh"
#include "cufc/language/division.cuh"
#include "cufc/language/fortran.cuh"
#include "cufc/language/stop.cuh"
#include "cufc/loops/arrays.cuh"
#include "cufc/loops/copies.cuh"
#include "cufc/loops/loops.cuh"
#include "cufc/loops/panels.cuh"
#include "cufc/loops/prefetch.cuh"
#include "cufc/loops/reductions.cuh"
#include "cufc/loops/strips.cuh"
#include "cufc/loops/teams.cuh"
#include "cufc/loops/tiles.cuh"
#include "cufc/platform/special.cuh"
#include "cufc/scratch/heap.cuh"
#include "cufc/scratch/recursion.cuh"
#include "cufc/scratch/scratch.cuh"

#ifndef __CUDACC_RTC__
#include "cufc/language/check.cuh"
#include "cufc/launchers/region.hpp"
#else
#define CUFC_EMBED_SOURCE(path)
#endif

#include "cufc/platform/offsets.cuh"

#endif
