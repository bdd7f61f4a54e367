// Prints device procedures and kernels. A procedure that needs module data or scratch is a
// template on the arguments of the kernel that calls it, where it finds them by name.
#include "codegen/device/printer.h"

#include "ir/build.h"

#include <inttypes.h>

enum { MOST_ARGUMENT_BYTES = 32000 }; // CUDA's limit of 32,764, less room for the plans

bool cuda_needs_arguments(const IrFunction *function)
{
    return function->facts->inputs.count || function->facts->scratch.count;
}

const char *cuda_parameters(const Printer *printer, const IrFunction *function)
{
    GString *list = text_buffer();
    VEC_EACH (each, function->parameters) {
        const IrVariable *parameter = *each;
        const char *mark = !parameter->by_reference         ? ""
                           : parameter->storage == IR_INPUT ? "*"
                                                            : "&";
        cuda_append_item(
            list, cuda_declaration(printer, parameter->type,
                                   text_format("%s%s", mark, cuda_name(printer, parameter))));
    }
    return list->str;
}

static const char *signature(const Printer *printer, const IrFunction *procedure)
{
    bool needs_arguments = cuda_needs_arguments(procedure);
    const char *parameters = cuda_parameters(printer, procedure);
    if (needs_arguments)
        parameters =
            text_format("const Arguments &cufc_args%s%s", *parameters ? ", " : "", parameters);
    const char *prefix =
        !needs_arguments ? (procedure->symbol ? "extern \"C\" __device__" : "inline __device__")
        : procedure->facts->is_recursive ? "template <class Arguments> __device__"
                                         : "template <class Arguments> CUFC_PROCEDURE";
    const char *declarator = text_format("%s(%s)", cuda_name(printer, procedure), parameters);
    return text_format("%s %s", prefix, cuda_declaration(printer, procedure->result, declarator));
}

void cuda_print_prototype(Printer *printer, const IrFunction *procedure)
{
    cuda_line(printer, "%s;", signature(printer, procedure));
}

void cuda_print_procedure(Printer *printer, const IrFunction *procedure)
{
    if (procedure->symbol && cuda_needs_arguments(procedure))
        warning_at(
            procedure->at,
            "'%s' uses module data or automatic arrays, so only kernels in this file can call "
            "it; put it in a module to call it from other files",
            procedure->name);
    cuda_locate(printer, procedure->at);
    cuda_open(printer, "%s ", signature(printer, procedure));
    cuda_print_bindings(printer);
    cuda_print_statements(printer, procedure->body);
    cuda_close(printer, "");
}

// An index is stored at full width, so that the layout does not depend on how a kernel is compiled.
static void print_input_member(Printer *printer, const IrVariable *input)
{
    const IrType *type = input->by_reference             ? ir_pointer_type(input->type)
                         : input->type->kind == IR_INDEX ? ir_scalar_type(IR_INT, 8)
                                                         : input->type;
    cuda_line(printer, "%s;", cuda_declaration(printer, type, cuda_name(printer, input)));
}

static void print_scratch_members(Printer *printer, IrScratchList arrays)
{
    GString *positions = text_buffer();
    VEC_EACH (scratch, arrays)
        cuda_append_item(positions, cuda_name(printer, *scratch));
    cuda_line(printer, "enum { %s };", positions->str);
    cuda_line(printer, "cufc_scratch_place cufc_places[%d];", arrays.count);
    cuda_line(printer, "cufc_scratch_frame cufc_frame;");
}

void cuda_print_arguments_struct(Printer *printer, const IrFunction *kernel)
{
    int64_t bytes = 0;
    cuda_open(printer, "struct cufc_%s_arguments ", cuda_name(printer, kernel));
    VEC_EACH (use, kernel->facts->inputs) {
        print_input_member(printer, use->variable);
        bytes += use->variable->by_reference ? 8 : MAX(use->variable->type->bytes, 8);
    }
    if (kernel->facts->scratch.count)
        print_scratch_members(printer, kernel->facts->scratch);
    if (kernel->kind == IR_LOOP) {
        cuda_line(printer, "cufc_axis cufc_axes[%d];", kernel->mapped.count);
        cuda_line(printer, "cufc_loop_plan cufc_loop;");
    }
    cuda_close(printer, ";");
    if (bytes + 32 * (int64_t)kernel->facts->scratch.count > MOST_ARGUMENT_BYTES)
        error_at(kernel->at,
                 "'%s' needs %" PRId64 " bytes of value arguments and constant data, and a "
                 "launch can carry %d; make the largest of them 'device'",
                 kernel->name, bytes, MOST_ARGUMENT_BYTES);
}

static const char *reduction_type(const Printer *printer, const IrReductionUse *reduction)
{
    return text_format("cufc::reduce_%s<%s>", ir_reduction_name(reduction->operation),
                       cuda_type(printer, reduction->variable->type));
}

static void print_reduction_results(Printer *printer, const IrFunction *loop)
{
    const IrReductionUse *reductions = loop->facts->reductions.items;
    int count = loop->facts->reductions.count;
    for (int k = 0; k < count; k++)
        cuda_line(printer, "cufc::reduce_block<%s>(cufc_args.cufc_loop, %d, %s);",
                  reduction_type(printer, &reductions[k]), k,
                  cuda_name(printer, reductions[k].variable));
    cuda_open(printer, "if (cufc::finishes_last(cufc_args.cufc_loop)) ");
    for (int k = 0; k < count; k++) {
        const IrVariable *variable = reductions[k].variable;
        const char *earlier = text_format("%scufc_args.%s", variable->by_reference ? "*" : "",
                                          cuda_name(printer, variable));
        const char *result = text_format("cufc::cell<%s>(cufc_args.cufc_loop.results, %d)",
                                         cuda_type(printer, variable->type), k);
        cuda_line(printer, "cufc::reduce_grid<%s>(cufc_args.cufc_loop, %d, %s, %s);",
                  reduction_type(printer, &reductions[k]), k, earlier,
                  variable->by_reference ? earlier : result);
    }
    cuda_close(printer, "");
}

static void open_iteration(Printer *printer, const IrFunction *loop)
{
    GString *axes = text_buffer(), *variables = text_buffer();
    VEC_EACH (mapped, loop->mapped) {
        const IrType *type = mapped->variable->type;
        cuda_append_item(axes, text_format("cufc::axis<%s, %s>", cuda_type(printer, type),
                                           cuda_integer(mapped->constant_step)));
        cuda_append_item(variables,
                         cuda_declaration(printer, type, cuda_name(printer, mapped->variable)));
    }
    const char *dealing = loop->explicit_grid             ? "user_grid"
                          : loop->facts->reductions.count ? "many_tiles"
                                                          : "one_tile";
    cuda_locate(printer, loop->at);
    cuda_line(printer, "cufc::for_each_iteration<cufc::dealing::%s, %d, %s>(", dealing,
              loop->facts->work, axes->str);
    cuda_open(printer, "    cufc_args.cufc_loop, cufc_args.cufc_axes, [&](%s) ", variables->str);
}

static void print_loop_body(Printer *printer, const IrFunction *loop)
{
    VEC_EACH (reduction, loop->facts->reductions)
        cuda_line(printer, "%s = %s::identity();",
                  cuda_declaration(printer, reduction->variable->type,
                                   cuda_name(printer, reduction->variable)),
                  reduction_type(printer, reduction));
    cuda_print_statements(printer, loop->prologue);
    open_iteration(printer, loop);
    VEC_EACH (use, loop->facts->inputs)
        if (use->variable->facts->is_per_iteration)
            cuda_print_input(printer, use);
    cuda_print_statements(printer, loop->body);
    cuda_close(printer, ");");
    if (loop->facts->reductions.count)
        print_reduction_results(printer, loop);
}

static void print_kernel_body(Printer *printer, const IrFunction *kernel)
{
    if (kernel->facts->scratch.count)
        cuda_line(printer, "cufc::pool_lease cufc_lease(cufc_args.cufc_frame);");
    VEC_EACH (scratch, kernel->facts->scratch)
        if ((*scratch)->is_recursive)
            cuda_line(
                printer,
                "cufc::empty_stack(cufc_args.cufc_frame, cufc_args.cufc_places[cufc_args.%s]);",
                cuda_name(printer, *scratch));
    cuda_print_bindings(printer);
    if (kernel->kind == IR_LOOP)
        print_loop_body(printer, kernel);
    else
        cuda_print_statements(printer, kernel->body);
}

static const char *launch_bounds(const IrFunction *kernel)
{
    if (!kernel->max_threads)
        return "CUFC_DEFAULT_BOUNDS";
    if (!kernel->min_blocks)
        return text_format("CUFC_BOUNDS(%d)", kernel->max_threads);
    return text_format("CUFC_BOUNDS(%d, %d)", kernel->max_threads, kernel->min_blocks);
}

void cuda_print_kernel(Printer *printer, const IrFunction *kernel, int number)
{
    const char *name = cuda_name(printer, kernel);
    cuda_directive(printer, "#if CUFC_COMPILES(%d)", number);
    printer->next_line.file = NULL;
    cuda_locate(printer, kernel->at);
    cuda_open(printer, "CUFC_KERNEL %s %s(CUFC_ARGUMENTS(cufc_%s_arguments) cufc_args) ",
              launch_bounds(kernel), name, name);
    print_kernel_body(printer, kernel);
    cuda_close(printer, "");
    cuda_directive(printer, "#endif");
    printer->next_line.file = NULL;
}

// CUDA C can launch this itself, unless the kernel needs what only a launcher can supply.
void cuda_print_c_entry(Printer *printer, const IrFunction *kernel)
{
    if (kernel->facts->scratch.count || kernel->facts->inputs.count > kernel->parameters.count)
        return;
    cuda_directive(printer, "#if CUFC_ON_GPU");
    cuda_open(printer, "extern \"C\" __global__ void %s %s(%s) ", launch_bounds(kernel),
              kernel->symbol, cuda_parameters(printer, kernel));
    cuda_line(printer, "cufc_%s_arguments cufc_args;", cuda_name(printer, kernel));
    VEC_EACH (parameter, kernel->parameters)
        cuda_line(printer, "cufc_args.%s = %s;", cuda_name(printer, *parameter),
                  cuda_name(printer, *parameter));
    cuda_open(printer, "%s", "");
    print_kernel_body(printer, kernel);
    cuda_close(printer, "");
    cuda_close(printer, "");
    cuda_directive(printer, "#endif");
    printer->next_line.file = NULL;
}
