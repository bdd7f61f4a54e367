// Prints device procedures, kernels and their surveys. A procedure that needs module data or
// scratch is a template on the arguments of the kernel that calls it, where it finds them by name.
#include "codegen/device/printer.h"

#include "ir/build.h"
#include "ir/launching.h"

bool cuda_needs_arguments(const IrFunction *function)
{
    return function->facts->inputs.count || function->facts->scratch.count ||
           function->facts->is_survey;
}

bool cuda_needs_heap(const IrFunction *kernel)
{
    return kernel->facts->effects & (IR_EFFECT_HEAP | IR_EFFECT_RECURSION | IR_EFFECT_EXTERNAL);
}

bool cuda_may_run_backwards(const Printer *printer, const IrFunction *kernel)
{
    return !printer->options->check_bounds && ir_may_run_backwards(kernel);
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
    const IrFunctionFacts *facts = procedure->facts;
    GString *parameters = text_buffer();
    if (cuda_needs_arguments(procedure))
        cuda_append_item(parameters, "const Arguments &cufc_args");
    if (facts->is_survey || facts->is_in_recursion)
        cuda_append_item(parameters,
                         facts->is_survey ? "cufc::survey &cufc_survey" : "cufc::stack cufc_stack");
    bool is_linked = procedure->symbol && !parameters->len;
    if (procedure->parameters.count)
        cuda_append_item(parameters, cuda_parameters(printer, procedure));
    const char *prefix = procedure->is_weak
                             ? "extern \"C\" inline __device__ __attribute__((noinline))"
                         : is_linked                        ? "extern \"C\" __device__"
                         : !cuda_needs_arguments(procedure) ? "inline __device__"
                         : facts->is_survey                 ? "template <class Arguments> static"
                         : facts->is_recursive ? "template <class Arguments> __device__"
                                               : "template <class Arguments> CUFC_PROCEDURE";
    const char *declarator = text_format("%s(%s)", cuda_name(printer, procedure), parameters->str);
    return text_format("%s %s", prefix, cuda_declaration(printer, procedure->result, declarator));
}

static bool is_defined_here(const IrUnit *unit, const char *symbol)
{
    VEC_EACH (function, unit->facts->functions)
        if ((*function)->kind == IR_PROCEDURE && (*function)->symbol &&
            text_equal((*function)->symbol, symbol))
            return true;
    return false;
}

// On the CPU, another file's symbol may be a host function, whose device version has the alias.
void cuda_print_prototype(Printer *printer, const IrFunction *procedure)
{
    if (procedure->kind != IR_EXTERNAL || !procedure->c_alias || !printer->unit->is_for_cpu ||
        is_defined_here(printer->unit, procedure->symbol)) {
        cuda_line(printer, "%s;", signature(printer, procedure));
        return;
    }
    const char *name = procedure->symbol, *alias = procedure->c_alias;
    cuda_line(printer,
              "namespace cufc_aliases { %s; extern \"C\" __attribute__((weak)) decltype(%s) %s; }",
              signature(printer, procedure), name, alias);
    cuda_line(printer,
              "static const auto %s = cufc_aliases::%s ? cufc_aliases::%s : cufc_aliases::%s;",
              name, alias, alias, name);
}

// A call of the procedure with its own parameters.
static const char *own_call(const Printer *printer, const IrFunction *procedure, const char *stack)
{
    GString *list = text_buffer();
    if (cuda_needs_arguments(procedure))
        cuda_append_item(list, "cufc_args");
    if (procedure->facts->is_in_recursion)
        cuda_append_item(list, stack);
    VEC_EACH (parameter, procedure->parameters)
        cuda_append_item(list, cuda_name(printer, *parameter));
    return text_format("%s(%s)", cuda_name(printer, procedure), list->str);
}

static const char *place_names(const Printer *printer, IrScratchList arrays)
{
    GString *names = text_buffer();
    VEC_EACH (scratch, arrays)
        cuda_append_item(names, cuda_name(printer, *scratch));
    return names->str;
}

static void print_input_members(Printer *printer, const IrFunction *function)
{
    VEC_EACH (use, function->facts->inputs) {
        // An index is stored at full width, so that the layout does not depend on how a kernel is
        // compiled.
        const IrVariable *input = use->variable;
        const IrType *type = input->by_reference             ? ir_pointer_type(input->type)
                             : input->type->kind == IR_INDEX ? ir_scalar_type(IR_INT, 8)
                                                             : input->type;
        cuda_line(printer, "%s;", cuda_declaration(printer, type, cuda_name(printer, input)));
    }
}

// The way in for other files, whose launchers know nothing of its inputs, scratch or recursion.
static void print_linked_entry(Printer *printer, const IrFunction *procedure)
{
    const IrFunctionFacts *facts = procedure->facts;
    const char *declarator =
        text_format("%s(%s)", procedure->symbol, cuda_parameters(printer, procedure));
    const char *inputs =
        facts->inputs.count ? text_format("cufc_%s_inputs", procedure->symbol) : NULL;
    if (inputs) {
        cuda_open(printer, "struct %s ", inputs);
        print_input_members(printer, procedure);
        cuda_close(printer, ";");
        cuda_line(printer, "static __device__ %s %s_now;", inputs, inputs);
    }
    cuda_open(printer, "extern \"C\" __device__ %s ",
              cuda_declaration(printer, procedure->result, declarator));
    if (facts->scratch.count)
        cuda_line(printer, "struct : cufc::unplanned<%d>%s%s { enum { %s }; } cufc_args;",
                  facts->scratch.count, inputs ? ", " : "", inputs ? inputs : "",
                  place_names(printer, facts->scratch));
    if (inputs && facts->scratch.count)
        cuda_line(printer, "(%s &)cufc_args = %s_now;", inputs, inputs);
    else if (inputs)
        cuda_line(printer, "const %s &cufc_args = %s_now;", inputs, inputs);
    cuda_line(printer, "return %s;", own_call(printer, procedure, "cufc::stack::here()"));
    cuda_close(printer, "");
}

static void print_alias(Printer *printer, const IrFunction *procedure, const char *alias)
{
    GString *arguments = text_buffer();
    VEC_EACH (parameter, procedure->parameters)
        cuda_append_item(arguments, cuda_name(printer, *parameter));
    const char *declarator = text_format("%s(%s)", alias, cuda_parameters(printer, procedure));
    cuda_line(printer, "namespace cufc_aliases { extern \"C\" __device__ %s { return %s(%s); } }",
              cuda_declaration(printer, procedure->result, declarator), procedure->symbol,
              arguments->str);
}

void cuda_print_procedure(Printer *printer, const IrFunction *procedure)
{
    const IrFunctionFacts *facts = procedure->facts;
    cuda_locate(printer, procedure->at);
    cuda_open(printer, "%s ", signature(printer, procedure));
    if (facts->is_in_recursion) {
        GString *captures = text_buffer();
        cuda_append_item(captures, cuda_needs_arguments(procedure) ? "=, &cufc_args" : "=");
        VEC_EACH (parameter, procedure->parameters)
            if ((*parameter)->by_reference)
                cuda_append_item(captures, text_format("&%s", cuda_name(printer, *parameter)));
        cuda_line(printer,
                  "if (cufc_stack.is_full()) return cufc_stack.descend({%s, %s}, [%s](cufc::stack "
                  "cufc_emptied) mutable { return %s; });",
                  cuda_site(procedure->at), cuda_string(procedure->name), captures->str,
                  own_call(printer, procedure, "cufc_emptied"));
    }
    cuda_print_addresses(printer);
    cuda_print_bindings(printer);
    bool has_homes = cuda_open_homes(printer);
    cuda_print_statements(printer, procedure->body);
    if (has_homes)
        cuda_close(printer, "");
    cuda_close(printer, "");
    if (procedure->symbol && !facts->is_survey &&
        (cuda_needs_arguments(procedure) || facts->is_in_recursion))
        print_linked_entry(printer, procedure);
    if (procedure->symbol && procedure->c_alias)
        print_alias(printer, procedure, procedure->c_alias);
    if (procedure->symbol && procedure->gpu_alias &&
        text_equal(cuda_identifier(procedure->gpu_alias), procedure->gpu_alias)) {
        cuda_directive(printer, "#ifdef __CUDA_ARCH__");
        print_alias(printer, procedure, procedure->gpu_alias);
        cuda_directive(printer, "#endif");
    }
}

void cuda_print_arguments_struct(Printer *printer, const IrFunction *kernel)
{
    IrScratchList arrays = kernel->facts->scratch;
    cuda_open(printer, "struct cufc_%s_arguments ", cuda_name(printer, kernel));
    cuda_line(printer, "CUFC_UNREAD_MEMBER");
    print_input_members(printer, kernel);
    if (arrays.count) {
        cuda_line(printer, "enum { %s };", place_names(printer, arrays));
        cuda_line(printer, "cufc_scratch_place cufc_places[%d];", arrays.count);
        cuda_line(printer, "cufc_scratch_frame cufc_frame;");
    }
    if (kernel->kind == IR_LOOP)
        cuda_print_loop_members(printer, kernel);
    if (kernel->kind == IR_KERNEL && cuda_may_run_backwards(printer, kernel))
        cuda_line(printer, "unsigned cufc_backwards;");
    if (arrays.count || cuda_needs_heap(kernel))
        cuda_line(printer, "cufc_heap *cufc_device_heap;");
    cuda_close(printer, ";");
}

static void print_kernel_body(Printer *printer, const IrFunction *kernel)
{
    if (cuda_needs_heap(kernel))
        cuda_line(printer, "cufc::use_heap(cufc_args.cufc_device_heap);");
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
        cuda_print_loop_body(printer, kernel);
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
    cuda_print_addresses(printer);
    cuda_line(printer, "if (!cufc::has_its_turn<%s>()) return;",
              ir_lets_next_start(kernel) ? "true" : "false");
    if (kernel->kind == IR_KERNEL && cuda_may_run_backwards(printer, kernel))
        cuda_line(printer, "CUFC_NUMBER_BLOCKS(cufc_args.cufc_backwards);");
    bool takes_turns = kernel->allows_lanes && printer->unit->forces_lanes;
    if (kernel->may_regroup && kernel->facts->scratch.count)
        cuda_line(printer, "if (!cufc::item::exists()) return;");
    if (takes_turns)
        cuda_open(printer, "cufc::item::in_turns([&] ");
    print_kernel_body(printer, kernel);
    if (takes_turns)
        cuda_close(printer, ");");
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
    cuda_line(printer, "cufc_%s_arguments cufc_args = {};", cuda_name(printer, kernel));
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
