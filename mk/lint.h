// Lets clang-tidy read annotated C as plain C.
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __forceinline__ inline

#include <cuda_runtime.h>

extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
extern const int warpSize;
