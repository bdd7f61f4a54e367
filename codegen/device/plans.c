// Prints a region's launch plan: the host function that binds the host's variables, runs the
// statements that stay on the host, and calls the launchers of its kernels.
#include "codegen/device/printer.h"

#include "ir/launching.h"

static const char *argument_of(const IrFunction *plan, const IrVariable *input)
{
    if (input->source.exporter)
        return text_format("cufc_region.exported(%s)", input->source.exporter);
    return text_format("cufc_arguments[%d]",
                       plan->region->arguments.items[input->source.argument].position);
}

static void bind_input(Printer *printer, const IrFunction *plan, const IrVariable *input)
{
    const char *name = cuda_name(printer, input), *type = cuda_type(printer, input->type);
    const IrPart part = input->source.part;
    if (part == IR_PART_BOUND)
        cuda_line(printer, "long long %s = cufc_region.bound(%d);", name, input->source.dimension);
    else if (part == IR_PART_VALUE)
        cuda_line(printer, "auto %s%s = cufc_region.value<%s>(%s);",
                  input->is_private || input->source.exporter ? "" : "&", name, type,
                  argument_of(plan, input));
    else if (part == IR_PART_ADDRESS && input->by_reference)
        cuda_line(printer, "auto &%s = *(cufc::same<%s> *)%s.address;", name, type,
                  argument_of(plan, input));
    else if (part == IR_PART_ADDRESS)
        cuda_line(printer, "auto %s = (%s)%s.address;", name, type, argument_of(plan, input));
    else
        cuda_line(printer, "long long %s = %s;", name,
                  cuda_bound_of(argument_of(plan, input), input->source));
}

void cuda_print_launch(Printer *printer, const IrStmt *launch)
{
    GString *arguments = text_buffer();
    cuda_append_item(arguments, cuda_argument(printer, launch->first));
    VEC_EACH (argument, launch->value->operands)
        cuda_append_item(arguments, cuda_place(printer, *argument));
    cuda_line(printer, "cufc_%s_%s(%s);", cuda_name(printer, launch->value->function),
              ir_held_loop(printer->unit, launch->value->function) ? "offer" : "launch",
              arguments->str);
}

void cuda_print_plan(Printer *printer, const IrFunction *plan)
{
    cuda_locate(printer, plan->at);
    cuda_open(
        printer,
        "extern \"C\" void %s(const cufc_config *cufc_given, const cufc_argument *cufc_arguments) ",
        plan->launcher);
    cuda_line(printer, "cufc::region cufc_region(*cufc_given, %s);", cuda_site(plan->at));
    VEC_EACH (use, plan->facts->inputs)
        bind_input(printer, plan, use->variable);
    cuda_print_statements(printer, plan->body);
    cuda_close(printer, "");
}
