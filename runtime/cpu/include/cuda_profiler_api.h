// The CPU back end declares cudaProfilerStart and cudaProfilerStop with the rest of the API.
#include "cuda_runtime_api.h"
