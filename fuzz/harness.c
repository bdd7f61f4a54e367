// Runs one input with a fresh arena and no messages.
#include "harness.h"

#include "base/arena.h"
#include "base/text.h"
#include "codegen/device/print.h"
#include "ir/passes/passes.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t length)
{
    diagnostics_configure((DiagnosticOptions){.silent = true, .info = true});
    fuzz(text_copy(data, length), length);
    arena_release();
    return 0;
}

Source *read_fortran(const char *text, size_t length)
{
    if (strcasestr(text, "include") && strchr(text, '/'))
        return NULL;
    SourceOptions options = {.fixed_form = *text == 'C',
                             .preprocess = true,
                             .cuda = true,
                             .openmp = true,
                             .openacc = true,
                             .openmp_on_gpu = true};
    return source_read("input", text ? text : "", length, &options);
}

void translate_kernels(IrUnit *unit)
{
    if (!error_count() && unit->functions.count)
        ir_run_passes(unit, &(IrPassOptions){.verify = true});
    if (!error_count() && unit->functions.count)
        print_cuda(unit, &(CudaOptions){0});
}
