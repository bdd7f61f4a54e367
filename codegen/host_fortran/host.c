// Patches every program unit, then writes the result.
#include "codegen/host_fortran/host.h"

#include "base/arena.h"
#include "codegen/host_fortran/statements/statements.h"

// What nvfortran forgives and a flag of gfortran's can forgive too.
static const char *const lenient_flags[] = {
    "-ffree-line-length-none",
    "-fcray-pointer",
    "-fallow-argument-mismatch",
    "-fallow-invalid-boz",
    "-fdollar-ok",
    "-fdec-static",
    "-fdec-intrinsic-ints",
    "-fno-aggressive-loop-optimizations", // for a dummy declared as `a(1)`
};

static const char *const cuda_flags[] = {
    "-fno-inline-arg-packing", // strided actuals are then packed by a call that the runtime takes
    "-Wno-surprising",         // said of renamed intrinsics and of private exporters
    // gfortran does not see device code, so it cannot tell what is unused.
    "-Wno-unused-dummy-argument",
    "-Wno-unused-function",
    "-Wno-unused-parameter",
    "-Wno-unused-value",
    "-Wno-unused-variable",
    "-Wno-return-type",
};

HostCode patch_host(const Program *program, const Lowering *lowering, const HostOptions *options)
{
    FileState file = {.noted = arena_table(), .boxed = arena_table()};
    Patcher patcher = {
        .lowering = lowering,
        .options = options,
        .edits = edits_new(program->tree),
        .file = &file,
        .uses_cuda = program->uses_cuda,
        .true_value = program->true_value,
    };
    VEC_EACH (unit, program->tree->units)
        patch_unit(&patcher, *unit);

    HostCode code = {
        .text = write_source(patcher.edits, options->fixed_margin, !options->is_for_reading),
        .flags = file.flags,
        .linkages = file.linkages,
        .renames = file.renames,
        .starters = file.starters};
    for (size_t i = 0; i < G_N_ELEMENTS(lenient_flags); i++)
        VEC_PUSH(code.flags, lenient_flags[i]);
    for (size_t i = 0; program->uses_cuda && i < G_N_ELEMENTS(cuda_flags); i++)
        VEC_PUSH(code.flags, cuda_flags[i]);
    return code;
}
