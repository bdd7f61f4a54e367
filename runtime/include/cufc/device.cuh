// The one header of generated code. nvcc, NVRTC and a host C++ compiler all accept it.
#ifndef CUFC_DEVICE_CUH
#define CUFC_DEVICE_CUH

#include "cufc/platform.cuh"

#include "cufc/lanes.cuh" // which may stand in for CUDA's built-in variables in all that follow

#ifdef CUFC_FROM_C
#include "cufc/long_double.cuh" // before the templates that may take it
#endif

#include "cufc/aliases.cuh"
#include "cufc/array.cuh"
#include "cufc/arrays.cuh"
#include "cufc/builtins.cuh"
#include "cufc/c_library.cuh"
#include "cufc/copies.cuh"
#include "cufc/division.cuh"
#include "cufc/fortran.cuh"
#include "cufc/heap.cuh"
#include "cufc/loops.cuh"
#include "cufc/panels.cuh"
#include "cufc/prefetch.cuh"
#include "cufc/recursion.cuh"
#include "cufc/reductions.cuh"
#include "cufc/scratch.cuh"
#include "cufc/special.cuh"
#include "cufc/stop.cuh"
#include "cufc/strips.cuh"
#include "cufc/teams.cuh"
#include "cufc/tiles.cuh"

#ifndef __CUDACC_RTC__
#include "cufc/check.cuh"
#include "cufc/region.hpp"
#else
#define CUFC_EMBED_SOURCE(path)
#endif

#include "cufc/offsets.cuh"

#endif
