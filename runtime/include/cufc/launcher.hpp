// The host side of a generated file: what its launchers fill in a kernel's arguments with.
#ifndef CUFC_LAUNCHER_HPP
#define CUFC_LAUNCHER_HPP

#include "cufc/kernel.h"
#include "cufc/survey.hpp"

#include <string.h>

// The file's own text, for the run-time compiler. The CPU back end has none.
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
#define CUFC_EMBED_SOURCE(path)                                                                    \
    asm(".pushsection .rodata\ncufc_source_text:\n.incbin \"" path "\"\n.byte 0\n.popsection");    \
    extern "C" __attribute__((visibility("hidden"))) const char cufc_source_text[]
#else
#define CUFC_EMBED_SOURCE(path) static const char cufc_source_text[] = ""
#endif

namespace cufc
{

struct linked_recursion {
    explicit linked_recursion(int64_t stack_bytes) { cufc_note_linked_recursion(stack_bytes); }
};

inline void export_to(cufc_argument &variable, cufc_exporter *exporter)
{
    variable.address = variable.value = nullptr;
    exporter(&variable);
}

template <class T> void read_value(T &input, const cufc_argument &argument)
{
    if (argument.value)
        memcpy((void *)&input, argument.value, sizeof(T));
    else
        memset((void *)&input, 0, sizeof(T));
}

template <class T>
cufc_constant_input read_constant(T &input, const cufc_argument &variable, bool is_surveyed = false,
                                  bool sizes_scratch = false)
{
    read_value(input, variable);
    return {(char *)&input, variable.address, sizeof(T), is_surveyed, sizes_scratch};
}

template <class Arguments, int count>
void list_constants(cufc_launch_request &request, const Arguments &,
                    const cufc_constant_input (&constants)[count])
{
    request.constants = constants;
    request.constant_count = count;
    request.parameter_bytes = sizeof(Arguments);
}

template <class T>
void set_address(T *&input, const void *address, const char *name, const cufc_kernel &kernel)
{
    input = (T *)address;
    if (!CUFC_ON_GPU)
        cufc_check_device_address(address, name, &kernel);
}

// Exchanges a mapped loop with the innermost. Of their two block sizes, it takes the larger along.
inline cufc_config with_innermost(const cufc_config &given, int level)
{
    cufc_config config = given;
    config.loops[0] = given.loops[level];
    config.loops[level] = given.loops[0];
    if (level < 3 && given.block[0] != CUFC_STAR && given.block[level] > given.block[0]) {
        config.block[0] = given.block[level];
        config.block[level] = given.block[0];
    }
    return config;
}

inline cufc_config config_of(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
{
    return {{int(grid.x), int(grid.y), int(grid.z)},
            {int(block.x), int(block.y), int(block.z)},
            int64_t(shared_bytes),
            stream,
            {}};
}

} // namespace cufc

#endif
