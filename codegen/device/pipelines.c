// Prints the pipelined form of a loop, which runs a few trips at a time on values that it loaded
// during the few before (cufc/loops/prefetch.cuh).
#include "codegen/device/printer.h"

#include "ir/arithmetic.h"

#include <inttypes.h>

static const char *position(const Printer *printer, const IrEarlyLoad *load)
{
    if (!load->inner)
        return "0";
    return text_format("%s - %" PRId64, cuda_name(printer, load->inner->variable),
                       load->inner->first->integer);
}

const char *cuda_early_value(const Printer *printer, const IrExpr *element)
{
    for (int k = 0; printer->pipeline && k < printer->pipeline->loads.count; k++) {
        const IrEarlyLoad *load = &printer->pipeline->loads.items[k];
        if (ir_same_expression(load->element, element))
            return text_format("cufc_early%d.now[cufc_trip][%s]", k, position(printer, load));
    }
    return NULL;
}

void cuda_print_pipeline(Printer *printer, const IrStmt *loop)
{
    const IrPipeline *pipeline = loop->pipeline;
    const char *name = cuda_name(printer, loop->variable),
               *step = cuda_integer(loop->step ? loop->step->integer : 1);
    const char *test = loop->step && loop->step->integer < 0 ? ">=" : "<=";
    GString *buffers = text_buffer();
    cuda_open(printer, "%s", "");
    cuda_line(printer, "constexpr int cufc_depth = cufc::trips_at_a_time(%d, %d);", pipeline->bytes,
              pipeline->most_trips);
    for (int k = 0; k < pipeline->loads.count; k++) {
        const IrEarlyLoad *load = &pipeline->loads.items[k];
        cuda_line(printer, "cufc::early<%s, cufc_depth, %" PRId64 ", %s> cufc_early%d;",
                  cuda_type(printer, load->element->type),
                  load->inner ? ir_constant_trips(load->inner) : 1,
                  load->is_scratch ? "true" : "false", k);
        cuda_append_item(buffers, text_format("cufc_early%d", k));
    }
    cuda_open(printer, "auto cufc_load = [&](%s, auto cufc_take) ",
              cuda_declaration(printer, loop->variable->type, name));
    for (int k = 0; k < pipeline->loads.count; k++) {
        const IrEarlyLoad *load = &pipeline->loads.items[k];
        if (load->inner) {
            const char *index = cuda_name(printer, load->inner->variable);
            cuda_directive(printer, "#pragma unroll");
            cuda_line(printer, "for (%s = %s; %s <= %s; %s++)",
                      cuda_declaration(printer, load->inner->variable->type, index),
                      cuda_argument(printer, load->inner->first), index,
                      cuda_operand(printer, load->inner->last), index);
        }
        cuda_line(printer, "%scufc_take(cufc_early%d, %s, %s);",
                  is_literal(load->guard, 1)
                      ? ""
                      : text_format("if (%s) ", cuda_value(printer, load->guard)),
                  k, position(printer, load), cuda_place(printer, load->element));
    }
    cuda_close(printer, ";");
    cuda_line(printer, "const %s = %s;",
              cuda_declaration(printer, loop->variable->type, "cufc_last"),
              cuda_argument(printer, loop->last));
    cuda_line(printer, "%s = %s;", name, cuda_argument(printer, loop->first));
    cuda_line(printer, "cufc::fill_pipeline<cufc_depth, %s>(%s, cufc_last, cufc_load);", step,
              name);
    cuda_directive(printer, "#pragma unroll 1");
    cuda_open(printer, "while (%s %s cufc_last) ", name, test);
    cuda_line(printer, "cufc::advance_pipeline<cufc_depth, %s>(%s, cufc_last, cufc_load, %s);",
              step, name, buffers->str);
    cuda_directive(printer, "#pragma unroll");
    cuda_open(printer, "for (int cufc_trip = 0; cufc_trip < cufc_depth; cufc_trip++) ");
    cuda_line(printer, "if (!(%s %s cufc_last)) break;", name, test);
    printer->pipeline = pipeline;
    cuda_print_statements(printer, loop->body);
    printer->pipeline = NULL;
    cuda_line(printer, "%s += %s;", name, step);
    cuda_close(printer, "");
    cuda_close(printer, "");
    cuda_close(printer, "");
}
