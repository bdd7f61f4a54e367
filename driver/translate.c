// The translator's passes, in order, for each language.
#include "driver/translate.h"

#include "base/arena.h"
#include "base/text.h"
#include "codegen/device/print.h"
#include "codegen/host_c/patch.h"
#include "codegen/host_fortran/host.h"
#include "driver/c_source.h"
#include "driver/depend.h"
#include "driver/faults.h"
#include "driver/fortran_source.h"
#include "driver/tools/files.h"
#include "driver/tools/messages.h"
#include "driver/tools/words.h"
#include "ir/launching.h"
#include "ir/passes/passes.h"
#include "lower/fortran/lower.h"
#include "parser/c/parse.h"
#include "parser/fortran/parse.h"
#include "sema/fortran/modules/versions.h"
#include "sema/fortran/sema.h"

#include <string.h>

StringList device_code_flags(const Options *options)
{
    StringList flags = {0};
    if (options->fast_math == CHOICE_ON)
        words_add(&flags, "--use_fast_math");
    if (options->fused_multiply_add == CHOICE_OFF)
        words_add(&flags, "--fmad=false");
    if (options->flush_to_zero)
        words_add(&flags, "--ftz=true");
    if (options->max_registers)
        words_add(&flags, text_format("--maxrregcount=%s", options->max_registers));
    if (options->device_debug)
        words_add(&flags, "-G");
    else if (options->line_info != CHOICE_OFF)
        words_add(&flags, "-lineinfo");
    return flags;
}

// The half of the way that both languages share.
static void translate_device_code(Translation *result, IrUnit *unit, const Build *build)
{
    const Options *options = build->options;
    unit->is_checked = options->checks;
    if (!unit->functions.count) // its launches of other files' kernels may still be shared
        ir_form_batches(unit);
    if (error_count() || !unit->functions.count)
        return;
    unit->is_for_cpu = !build->tools->on_gpu;
    unit->maps_as_gpu = unit->is_for_cpu && getenv("CUFC_TEST_GPU_MAPPING");
    unit->keeps_arrays = options->keeps_arrays || options->check_bounds;
    unit->forced = getenv("CUFC_TEST_ARRAYS");
    ir_run_passes(unit, &(IrPassOptions){
                            .placement = placement_named(options->scratch),
                            .dump_after = options->dump_after,
                            .left_out = getenv("CUFC_TEST_WITHOUT_PASS"),
                            .verify = getenv("CUFC_TEST_VERIFY"),
                        });
    if (error_count() || unit->functions.count + unit->plans.count == 0)
        return;
    result->needs_device_link = ir_needs_device_link(unit);
    result->device_text = print_cuda(unit, &(CudaOptions){
                                               .check_bounds = options->check_bounds,
                                               .wide_index = options->large_arrays,
                                               .device_flags = device_code_flags(options),
                                           });
}

static Program *analyse(SyntaxTree *tree, const Build *build, const Input *input)
{
    const Options *options = build->options;
    Program *program =
        sema_analyse(tree, &(SemaOptions){
                               .module_folders = module_folders(build, input),
                               .output_folder = module_output_folder(options),
                               .real8 = options->real8,
                               .integer8 = options->integer8,
                               .managed = options->managed || tree->requires_unified_memory,
                               .implicit_none = options->implicit_none,
                               .backslash = options->backslash,
                               .save_locals = options->save_locals,
                               .no_reallocation = options->no_reallocation,
                               .openacc = options->openacc || options->openmp_on_gpu,
                               .stdpar = options->stdpar && options->openacc,
                               .openmp = options->openmp,
                               .unix_logicals = options->unix_logicals,
                               .host_flags = options->fortran_flags,
                           });
    Location start = {input->path, 1, 1, 0};
    if (program->uses_cuda && options->no_underscoring) // the runtime's names have an underscore
        error_at(start, "'-fno-underscoring' is not supported in a file that uses CUDA; give "
                        "bind(c) to the procedures that other languages share");
    if (program->has_device_code && options->layout_flag)
        error_at(start, "'%s' is not supported in a file with device code", options->layout_flag);
    if (program->has_device_code && options->real8 && !options->double8)
        error_at(start, "'-fdefault-real-8' widens double precision to 16 bytes, which device code "
                        "lacks; add '-fdefault-double-8', or use '-r8'");
    return program;
}

static void describe_program(Translation *result, const Program *program, const Build *build)
{
    result->uses_cuda = program->uses_cuda;
    result->modules_used = program->modules_used;
    result->inlined = inlined_versions(program);
    result->host_suffix = program->tree->source->fixed_form ? ".f" : ".f90";
    result->prerequisites = fortran_prerequisites(program, module_folders(build, result->input));
    result->summaries = program->summaries;
}

static void translate_fortran(Translation *result, const Build *build)
{
    const Options *options = build->options;
    Source *source = fortran_read(build, result->input);
    if (error_count())
        return;
    SyntaxTree *tree = parse_source(source);
    if (error_count())
        return;
    Program *program = analyse(tree, build, result->input);
    if (error_count())
        return;
    Lowering *lowering = program->uses_cuda ? lower_fortran(program, options->check_bounds) : NULL;
    if (lowering)
        translate_device_code(result, lowered_unit(lowering), build);
    if (error_count())
        return;
    HostCode host = patch_host(
        program, lowering,
        &(HostOptions){
            .no_reallocation = options->no_reallocation,
            .fixed_margin = options->fixed_margin,
            .is_for_reading = options->emit_folder,
            .openacc = options->openacc || options->openmp_on_gpu,
            .deep_copy = options->deep_copy,
            .openmp = options->openmp,
            .is_reentrant = options->openmp || words_contain(options->fortran_flags, "-frecursive"),
            .host_versions = options->host_versions,
        });
    result->host_text = host.text;
    result->host_flags = host.flags;
    result->linkages = host.linkages;
    result->renames = host.renames;
    result->starters = host.starters;
    if (tree->requires_unified_memory)
        words_add(&result->starters, "cufc_offload_unify_memory");
    describe_program(result, program, build);
}

static CDialect dialect_of(const Options *options)
{
    return (CDialect){options->openacc, options->openmp && options->openmp_on_gpu};
}

// -stdpar implies both flags, but is about Fortran alone.
static StringList managed_allocators(const Options *options, bool are_required)
{
    const CDialect dialect = dialect_of(options);
    if (!are_required &&
        (!options->managed || options->stdpar || !(dialect.openacc || dialect.openmp)))
        return (StringList){0};
    StringList renames = WORDS("free=cufc_free"),
               names = WORDS("malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign",
                             "getline", "getdelim");
    VEC_EACH (name, names)
        words_add(&renames, text_format("%s=cufc_managed_%s", *name, *name));
    return renames;
}

// The host compiler would drop them, or run them on the host.
static void refuse_directives_in_cxx(const Build *build, const Input *input)
{
    const CDialect dialect = dialect_of(build->options);
    const char *own = dialect.openacc || dialect.openmp ? file_read(input->path, NULL) : NULL;
    if (!own || !strstr(own, "ragma"))
        return;
    const char *text = c_preprocess(build, input);
    Diversion not_c;
    diagnostics_divert(&not_c);
    const CSource *source = c_scan(text, strlen(text), dialect);
    diagnostics_restore(&not_c);
    if (source->first_for_device.line)
        error_at(source->first_for_device,
                 "directives for the device are not supported in C++; move this code to a C file");
}

// A file without annotations, or one that does not preprocess, goes to the host compiler as it is.
static void translate_c(Translation *result, const Build *build)
{
    const char *messages = NULL;
    const char *text = c_preprocess_for_translation(build, result->input, &messages);
    CSource *source = text ? c_scan(text, strlen(text), dialect_of(build->options)) : NULL;
    result->renames = managed_allocators(build->options, false);
    result->uses_cuda = result->renames.count;
    if (!source || !source->is_annotated)
        return;
    compiler_report(messages);
    const char *pragmas = c_pragma_input(source);
    if (pragmas)
        c_splice_pragmas(source, c_expand_pragmas(build, pragmas));
    const CUnit *unit = error_count() ? NULL : c_parse(source);
    const CProgram *program = error_count() ? NULL : c_analyse(unit);
    const CLowered *lowered =
        error_count() ? NULL : c_lower(program, result->input->path, build->options->check_bounds);
    if (!lowered || error_count())
        return;
    result->renames = managed_allocators(build->options, unit->requires_unified_memory);
    translate_device_code(result, lowered->unit, build);
    result->host_text = c_patch_host(lowered);
    result->host_suffix = ".i";
    result->uses_cuda = true;
}

// Device functions that other files can call by name need relocatable code, which costs the others
// a device link. Only a file with both of these words can export or import one.
static void describe_cuda_c(Translation *result, const Build *build)
{
    const char *text = file_read(result->input->path, NULL);
    Choice choice = build->options->relocatable;
    bool may_export = text && strstr(text, "__device__") && strstr(text, "extern");
    result->uses_cuda = true;
    result->needs_device_link = choice == CHOICE_DEFAULT ? may_export : choice == CHOICE_ON;
    if (!build->tools->on_gpu && text && strstr(text, "<<<"))
        error_at((Location){0},
                 "'%s' launches kernels from CUDA C++, which only --backend=cuda "
                 "can compile",
                 result->input->path);
}

Translation *translate(const Build *build, const Input *input)
{
    Translation *result = NEW(Translation);
    result->input = input;
    faults_blame(input->path);
    if (input->kind == INPUT_FORTRAN)
        translate_fortran(result, build);
    else if (build->options->write_dependencies || build->options->dependencies_only)
        result->prerequisites = c_included_files(build, c_preprocess(build, input), input);
    if (input->kind == INPUT_C)
        translate_c(result, build);
    if (input->kind == INPUT_CUDA_C || input->kind == INPUT_OTHER_SOURCE)
        refuse_directives_in_cxx(build, input);
    if (input->kind == INPUT_CUDA_C)
        describe_cuda_c(result, build);
    return error_count() ? NULL : result;
}
