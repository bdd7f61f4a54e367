// What launches need from the CUDA driver, which is loaded on first use so that
// programs link and start without it.
#ifndef CUFC_LAUNCH_CUDA_DRIVER_H
#define CUFC_LAUNCH_CUDA_DRIVER_H

// Loads a cubin for good and returns its kernel `name`, as the runtime's calls take it; or null.
const void *cufc_load_kernel(const void *cubin, const char *name);

#endif
