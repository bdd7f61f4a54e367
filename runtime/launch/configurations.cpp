// The Fortran functions that return a launch's configuration. C++ builds the result in the
// caller's memory; C would copy it there, at a quarter of the runtime's cost for a launch.
#include "launch/arguments.h"

extern "C" cufc_config cufc_loop_config_(const cufc_descriptor *grid, const cufc_descriptor *block,
                                         const cufc_descriptor *bounds,
                                         const cufc_descriptor *shared_bytes,
                                         const cufc_descriptor *stream)
{
    cufc_config config;
    cufc_configure(&config, grid, block, bounds, shared_bytes, stream);
    return config;
}

extern "C" cufc_config cufc_chevrons_(const cufc_descriptor *grid, const cufc_descriptor *block,
                                      const cufc_descriptor *shared_bytes,
                                      const cufc_descriptor *stream)
{
    return cufc_loop_config_(grid, block, nullptr, shared_bytes, stream);
}
