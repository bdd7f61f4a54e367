// The host side of a generated file: what its launchers fill in a kernel's arguments with.
#ifndef CUFC_LAUNCHER_HPP
#define CUFC_LAUNCHER_HPP

#include "cufc/kernel.h"
#include "cufc/launchers/survey.hpp"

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

template <class Inputs> struct linked_data {
    Inputs wanted, sent;
    cufc_linked_data data;

    linked_data(void (*gather)(void *), void *symbol)
        : data{gather, symbol, &wanted, &sent, sizeof(Inputs), 0, nullptr}
    {
        cufc_link_data(&data);
    }
    ~linked_data() { cufc_unlink_data(&data); }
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

template <class T> void set_address(T *&input, const void *address)
{
    input = (T *)address;
}

template <class T>
void set_address(T *&input, const void *address, const char *name, const cufc_kernel &kernel)
{
    input = (T *)address;
    if (!CUFC_ON_GPU)
        cufc_check_device_address(address, name, &kernel);
}

// For a loop's launcher, which estimates the trips of inner loops from it.
#define CUFC_MIDDLE_INDEX(level)                                                                   \
    (request.config->loops[level].first / 2 + request.config->loops[level].last / 2)

// Exchanges two mapped loops. Of their block sizes, the inner takes the larger.
inline void exchange_loops(cufc_config &config, int inner, int outer)
{
    const cufc_loop_bounds loop = config.loops[inner];
    config.loops[inner] = config.loops[outer];
    config.loops[outer] = loop;
    const int32_t threads = config.block[inner];
    if (outer < 3 && threads != CUFC_STAR && config.block[outer] > threads) {
        config.block[inner] = config.block[outer];
        config.block[outer] = threads;
    }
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
