// Prints how a directive loop is mapped: the code round its iterations, and what its launcher tells
// the runtime about them.
#include "codegen/device/printer.h"

#include "ir/mapping.h"

// ---- The kernel ----

void cuda_print_loop_members(Printer *printer, const IrFunction *loop)
{
    cuda_line(printer, "cufc_axis cufc_axes[%d];", loop->mapped.count);
    cuda_line(printer, "cufc_loop_plan cufc_loop;");
}

static const char *reduction_type(const Printer *printer, const IrReductionUse *reduction)
{
    return text_format("cufc::reduce_%s<%s>", ir_reduction_name(reduction->operation),
                       cuda_type(printer, reduction->variable->type));
}

int cuda_reduction_cells(const IrFunction *loop, int count)
{
    enum { CELL_BYTES = 16 };
    int64_t cells = 0;
    for (int k = 0; k < count; k++)
        cells +=
            (loop->facts->reductions.items[k].variable->type->bytes + CELL_BYTES - 1) / CELL_BYTES;
    return (int)cells;
}

static void print_reduction_results(Printer *printer, const IrFunction *loop)
{
    const IrReductionUse *reductions = loop->facts->reductions.items;
    int count = loop->facts->reductions.count;
    for (int k = 0; k < count; k++)
        cuda_line(printer, "cufc::reduce_block<%s>(cufc_args.cufc_loop, %d, %s);",
                  reduction_type(printer, &reductions[k]), cuda_reduction_cells(loop, k),
                  cuda_name(printer, reductions[k].variable));
    cuda_open(printer, "if (cufc::finishes_last(cufc_args.cufc_loop)) ");
    for (int k = 0; k < count; k++) {
        const IrVariable *variable = reductions[k].variable;
        const char *earlier = text_format("%scufc_args.%s", variable->by_reference ? "*" : "",
                                          cuda_name(printer, variable));
        const char *result =
            text_format("cufc::cell<%s>(cufc_args.cufc_loop.results, %d)",
                        cuda_type(printer, variable->type), cuda_reduction_cells(loop, k));
        cuda_line(printer, "cufc::reduce_grid<%s>(cufc_args.cufc_loop, %d, %s, %s);",
                  reduction_type(printer, &reductions[k]), cuda_reduction_cells(loop, k), earlier,
                  variable->by_reference ? earlier : result);
    }
    cuda_close(printer, "");
}

void cuda_print_loop_body(Printer *printer, const IrFunction *loop)
{
    VEC_EACH (reduction, loop->facts->reductions)
        cuda_line(printer, "%s = %s::identity();",
                  cuda_declaration(printer, reduction->variable->type,
                                   cuda_name(printer, reduction->variable)),
                  reduction_type(printer, reduction));
    cuda_print_statements(printer, loop->prologue);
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
              ir_mapping_of(loop)->work, axes->str);
    cuda_open(printer, "    cufc_args.cufc_loop, cufc_args.cufc_axes, [&](%s) ", variables->str);
    cuda_print_statements(printer, loop->body);
    cuda_close(printer, ");");
    if (loop->facts->reductions.count)
        print_reduction_results(printer, loop);
}

// ---- The launcher ----

void cuda_print_loop_description(Printer *printer, const IrFunction *loop)
{
    cuda_line(printer, ".depth = %d, .work = %d, .reduction_count = %d,", loop->mapped.count,
              ir_mapping_of(loop)->work, cuda_reduction_cells(loop, loop->facts->reductions.count));
}

void cuda_print_loop_request(Printer *printer, const IrFunction *loop)
{
    static const char *const WIDTHS[] = {"ANY_WIDTH", "WITHIN_WARP", "WHOLE_WARP"};
    const IrMapping *mapping = ir_mapping_of(loop);
    if (mapping->swapped_level)
        cuda_line(printer, "cufc_config reshaped = cufc::with_innermost(*config, %d);",
                  mapping->swapped_level);
    if (mapping->team)
        cuda_line(printer,
                  "cufc_config reshaped = cufc_with_lanes(config, %d, %s, CUFC_TEAM_%s, %s);",
                  loop->mapped.count - 1, cuda_argument(printer, mapping->team->trips),
                  WIDTHS[mapping->team->width], mapping->team->coalesces ? "true" : "false");
    if (mapping->swapped_level || mapping->team)
        cuda_line(printer, "request.config = &reshaped;");
}
