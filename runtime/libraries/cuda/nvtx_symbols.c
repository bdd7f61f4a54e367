// NVTX now comes as a header only. This gives its functions the symbols that libnvToolsExt had.
#define NVTX_EXPORT_API
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
