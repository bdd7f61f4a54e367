// Prints how a directive loop is mapped: the code round its iterations, and what its launcher tells
// the runtime about them.
#include "codegen/device/printer.h"

#include "ir/build.h"
#include "ir/mapping.h"

static const char *const ORDERS[] = {"BOXES", "FLAT", "CROSSED", "TEAMS"};

// Whether the runtime has more to decide than a box for each block.
static bool has_plan(const IrFunction *loop)
{
    return ir_mapping_of(loop)->order != IR_IN_BOXES || ir_needs_own_launch(loop);
}

static bool is_native(const IrBlockCopy *copy)
{
    const bool is_word = ir_is_integer(copy->element) && copy->element->bytes == 4;
    return is_word && (copy->operation == REDUCE_SUM ||
                       (copy->element->kind == IR_INT && copy->operation >= REDUCE_MAX &&
                        copy->operation <= REDUCE_BIT_XOR));
}

// ---- The kernel ----

void cuda_print_loop_members(Printer *printer, const IrFunction *loop)
{
    cuda_line(printer, "cufc_axis cufc_axes[%d];", loop->mapped.count);
    cuda_line(printer, "cufc_loop_plan cufc_loop;");
    const IrMapping *mapping = ir_mapping_of(loop);
    if (ir_needs_own_launch(loop))
        cuda_line(printer, "cufc_mapping_plan cufc_mapping;");
    if (mapping->order != IR_IN_BOXES)
        cuda_line(printer, "cufc_divisor cufc_divisors[%d];", MAX(loop->mapped.count - 1, 1));
    if (mapping->copies.count)
        cuda_line(printer, "cufc_copy_place cufc_copies[%d];", mapping->copies.count);
    if (mapping->returned.count)
        cuda_line(printer, "cufc_return cufc_returns[%d];", mapping->returned.count);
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
    if (ir_mapping_of(loop)->returned.count)
        cuda_line(printer, "cufc::send_back(cufc_args.cufc_returns);");
    cuda_close(printer, "");
}

static void open_copies(Printer *printer, const IrMapping *mapping)
{
    bool are_native = true;
    VEC_EACH (copy, mapping->copies)
        are_native &= is_native(copy) || copy->totals.count;
    cuda_open(printer, "cufc::with_copies<%s>(cufc_args.cufc_mapping, [&](auto cufc_ownership) ",
              are_native ? "true" : "false");
    VEC_EACH (copy, mapping->copies)
        if (copy->totals.count)
            cuda_line(
                printer,
                "cufc::thread_copy<cufc::reduce_%s<%s>, %d, %s> %s(cufc_args.cufc_copies[%d]);",
                ir_reduction_name(copy->operation), cuda_type(printer, copy->element),
                copy->totals.count, mapping->others.count ? "true" : "false", copy->updater,
                (int)(copy - mapping->copies.items));
        else
            cuda_line(
                printer,
                "const cufc::block_copy<cufc::reduce_%s<%s>, decltype(cufc_ownership)> %s(%s%s, "
                "cufc_args.cufc_mapping, cufc_args.cufc_copies[%d]);",
                ir_reduction_name(copy->operation), cuda_type(printer, copy->element),
                copy->updater, copy->input->by_reference ? "&" : "",
                cuda_name(printer, copy->input), (int)(copy - mapping->copies.items));
}

static void close_copies(Printer *printer, const IrMapping *mapping)
{
    VEC_EACH (copy, mapping->copies) {
        GString *places = text_buffer();
        for (int k = 0; k < copy->totals.count; k++) {
            if (k + 1 < copy->totals.count)
                g_string_append_printf(places, "cufc_total == %d ? ", k);
            g_string_append_printf(places, "%s%s", cuda_value(printer, copy->totals.items[k]),
                                   k + 1 < copy->totals.count ? " : " : "");
        }
        cuda_line(printer, "%s.merge(%s);", copy->updater,
                  places->len
                      ? text_format("[&]([[maybe_unused]] unsigned cufc_total) { return %s; }",
                                    places->str)
                      : "");
    }
    cuda_close(printer, ");");
}

void cuda_print_loop_body(Printer *printer, const IrFunction *loop)
{
    const IrMapping *mapping = ir_mapping_of(loop);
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
    const char *schedule = loop->explicit_grid                                      ? "user_grid"
                           : loop->facts->reductions.count || mapping->copies.count ? "many_tiles"
                                                                                    : "one_tile";
    const bool is_in_boxes = mapping->order == IR_IN_BOXES;
    if (mapping->copies.count)
        open_copies(printer, mapping);
    cuda_locate(printer, loop->at);
    cuda_line(printer, "cufc::for_each_%scufc::schedule::%s, %d, %s>(",
              is_in_boxes ? "iteration<"
                          : text_format("in_order<CUFC_ORDER_%s, ", ORDERS[mapping->order]),
              schedule, mapping->work, axes->str);
    cuda_open(printer, "    cufc_args.cufc_loop, cufc_args.cufc_axes, %s%s%s) ",
              is_in_boxes ? "" : "cufc_args.cufc_divisors, ",
              mapping->jammed.count
                  ? text_format("cufc::jammed<%d, %d%s>([&](const auto &cufc_points, ",
                                mapping->across, mapping->down,
                                mapping->panel_bytes ? ", true" : "")
                  : "[&](",
              variables->str);
    cuda_print_statements(printer, loop->body);
    cuda_close(printer, mapping->jammed.count ? "));" : ");");
    if (mapping->copies.count)
        close_copies(printer, mapping);
    if (loop->facts->reductions.count)
        print_reduction_results(printer, loop);
    else if (mapping->returned.count)
        cuda_line(printer,
                  "if (cufc::is_last_with_returns(cufc_args.cufc_loop, cufc_args.cufc_returns)) "
                  "cufc::send_back(cufc_args.cufc_returns);");
}

// ---- The launcher ----

void cuda_print_loop_description(Printer *printer, const IrFunction *loop)
{
    cuda_line(printer, ".depth = %d, .work = %d, .reduction_count = %d,", loop->mapped.count,
              ir_mapping_of(loop)->work, cuda_reduction_cells(loop, loop->facts->reductions.count));
}

static const char *or_unknown(Printer *printer, const IrExpr *count)
{
    return count ? text_format("(long long)(%s)", cuda_value(printer, count)) : "-1";
}

static void print_updated_arrays(Printer *printer, const IrMapping *mapping)
{
    GString *updated = text_buffer(), *others = text_buffer();
    VEC_EACH (copy, mapping->copies)
        cuda_append_item(
            updated,
            text_format("{cufc_args.%s, %s}", cuda_name(printer, copy->input),
                        copy->totals.count
                            ? "1, 0, 0"
                            : text_format("%s, sizeof(%s), %d", or_unknown(printer, copy->elements),
                                          cuda_type(printer, copy->element), is_native(copy))));
    VEC_EACH (other, mapping->others)
        cuda_append_item(others, text_format("cufc_args.%s", cuda_name(printer, *other)));
    cuda_line(printer, "const cufc_updated_array updated[] = {%s};", updated->str);
    cuda_line(printer, "mapping.updated = updated, mapping.updated_count = %d;",
              mapping->copies.count);
    cuda_line(printer, "mapping.copies = cufc_args.cufc_copies, mapping.has_inner_loops = %d;",
              mapping->has_inner_loops);
    if (!others->len)
        return;
    cuda_line(printer, "const void *const others[] = {%s};", others->str);
    cuda_line(printer, "mapping.others = others, mapping.other_count = %d;", mapping->others.count);
}

void cuda_print_loop_request(Printer *printer, const IrFunction *loop)
{
    static const char *const WIDTHS[] = {"ANY_WIDTH", "WITHIN_WARP", "WHOLE_WARP"};
    const IrMapping *mapping = ir_mapping_of(loop);
    if (mapping->swapped_level || mapping->second_level > 1) {
        cuda_line(printer, "cufc_config reshaped = *config;");
        cuda_line(printer, "request.config = &reshaped;");
    }
    if (mapping->swapped_level)
        cuda_line(printer, "cufc::exchange_loops(reshaped, 0, %d);", mapping->swapped_level);
    if (mapping->second_level > 1)
        cuda_line(printer, "cufc::exchange_loops(reshaped, 1, %d);", mapping->second_level);
    if (!has_plan(loop))
        return;
    cuda_line(printer,
              "cufc_mapping mapping = {.order = CUFC_ORDER_%s, .trips = %s, .all_trips = %s};",
              ORDERS[mapping->order], or_unknown(printer, mapping->trips),
              or_unknown(printer, mapping->all_trips));
    cuda_line(printer, "request.mapping = &mapping;");
    if (mapping->order != IR_IN_BOXES)
        cuda_line(printer, "mapping.divisors = cufc_args.cufc_divisors;");
    if (ir_needs_own_launch(loop))
        cuda_line(printer, "mapping.plan = &(cufc_args.cufc_mapping = {});");
    if (mapping->across)
        cuda_line(printer, "mapping.across = %d, mapping.down = %d;", mapping->across,
                  mapping->down);
    if (mapping->panel_bytes)
        cuda_line(printer, "mapping.panel_bytes = %d;", mapping->panel_bytes);
    if (mapping->team)
        cuda_line(printer,
                  "mapping.team_width = CUFC_TEAM_%s, mapping.lanes_run_along = %d, "
                  "mapping.part_cells = %d;",
                  WIDTHS[mapping->team->width], mapping->team->coalesces,
                  mapping->team->has_parts + mapping->team->totals);
    if (mapping->tile_bytes && !printer->options->check_bounds) // tiles would escape the checks
        cuda_line(printer, "mapping.tile_bytes = %d;", mapping->tile_bytes);
    if (mapping->copies.count)
        print_updated_arrays(printer, mapping);
    for (int k = 0; k < mapping->returned.count; k++)
        cuda_line(printer, "cufc_args.cufc_returns[%d] = {cufc_args.%s, nullptr, 0};", k,
                  cuda_name(printer, mapping->returned.items[k]));
    if (mapping->returned.count)
        cuda_line(printer, "mapping.returns = cufc_args.cufc_returns, mapping.return_count = %d;",
                  mapping->returned.count);
}
