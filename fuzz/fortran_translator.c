// Fuzzes every pass from Fortran text to generated code. The runtime's modules are at hand.
#include "codegen/host_fortran/host.h"
#include "harness.h"
#include "parser/fortran/parse.h"

static void translate(const Program *program)
{
    Lowering *lowering = program->uses_cuda ? lower_fortran(program, false) : NULL;
    if (lowering && !error_count())
        translate_kernels(lowered_unit(lowering));
    if (!error_count())
        patch_host(program, lowering, &(HostOptions){.openacc = true});
}

void fuzz(const char *text, size_t length)
{
    SemaOptions options = {.openacc = true};
    VEC_PUSH(options.module_folders, RUNTIME_MODULES);
    Source *source = read_fortran(text, length);
    SyntaxTree *tree = source && !error_count() ? parse_source(source) : NULL;
    const Program *program = tree && !error_count() ? sema_analyse(tree, &options) : NULL;
    if (program && !error_count())
        translate(program);
}
