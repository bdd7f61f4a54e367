// Prints a batch: the kernel that runs several loops in one launch, and for each of them the
// function that offers it to the runtime.
#include "codegen/device/printer.h"

#include "ir/build.h"
#include "ir/launching.h"

static const char *batch_name(const Printer *printer, const IrBatch *batch)
{
    return text_format("cufc_%s_batch", cuda_name(printer, batch->loops.items[0]->kernel));
}

// The arguments that were saved, from a struct named `cufc_held`.
static void append_saved(const Printer *printer, GString *list, const IrHeldLoop *loop)
{
    VEC_EACH (each, loop->inputs) {
        const IrVariable *input = *each;
        cuda_append_item(list, text_format("%scufc_held.%s", input->by_reference ? "*" : "",
                                           cuda_name(printer, input)));
    }
}

static void print_saved_struct(Printer *printer, const IrFunction *kernel)
{
    if (kernel->kind == IR_KERNEL) {
        cuda_line(printer, "using cufc_%s_held = cufc_%s_arguments;", cuda_name(printer, kernel),
                  cuda_name(printer, kernel));
        return;
    }
    cuda_open(printer, "struct cufc_%s_held ", cuda_name(printer, kernel));
    VEC_EACH (each, kernel->parameters) {
        const IrVariable *input = *each;
        const IrType *type = input->by_reference             ? ir_pointer_type(input->type)
                             : input->type->kind == IR_INDEX ? ir_scalar_type(IR_INT, 4)
                                                             : input->type;
        cuda_line(printer, "%s;", cuda_declaration(printer, type, cuda_name(printer, input)));
    }
    cuda_close(printer, ";");
}

static const char *iteration_call(const Printer *printer, const IrHeldLoop *loop)
{
    GString *arguments = text_buffer();
    append_saved(printer, arguments, loop);
    for (int axis = 0; axis < loop->depth; axis++)
        cuda_append_item(arguments, text_format("cufc_indices[%d]", axis));
    return text_format("%s(%s)", cuda_name(printer, loop->iteration), arguments->str);
}

static void print_tiles_kernel(Printer *printer, const IrBatch *batch)
{
    const char *name = batch_name(printer, batch);
    cuda_open(printer, "CUFC_TILES_KERNEL %s_tiles(CUFC_ARGUMENTS(%s_places) cufc_places) ", name,
              name);
    cuda_open(printer, "cufc::run_tile(cufc_places.pass, [&](const cufc::tile &cufc_tile) ");
    for (int k = 0; k < batch->tiled.count; k++) {
        const IrHeldLoop *loop = batch->tiled.items[k];
        cuda_locate(printer, loop->kernel->at);
        cuda_line(printer,
                  "cufc_tile.run<%d, %d>(cufc_places.loop_%d, [](auto &cufc_held, const int "
                  "*cufc_indices) { %s; });",
                  k, loop->depth, k, iteration_call(printer, loop));
    }
    cuda_close(printer, ");");
    cuda_close(printer, "");
}

static void print_tile_places(Printer *printer, const IrBatch *batch)
{
    cuda_open(printer, "struct %s_places ", batch_name(printer, batch));
    cuda_line(printer, "cufc_tiled_pass pass;");
    for (int k = 0; k < batch->tiled.count; k++)
        cuda_line(printer, "cufc::tiled_loop<cufc_%s_held> loop_%d;",
                  cuda_name(printer, batch->tiled.items[k]->kernel), k);
    cuda_close(printer, ";");
}

static void print_case(Printer *printer, const IrHeldLoop *loop)
{
    cuda_locate(printer, loop->kernel->at);
    cuda_open(printer, "case %d: ", loop->number);
    cuda_line(printer, "auto &cufc_held = cufc_loop.arguments<cufc_%s_held, %d>();",
              cuda_name(printer, loop->kernel), loop->depth);
    cuda_line(printer, "return cufc_loop.each_point<%d>([&](const int *cufc_indices) { %s; });",
              loop->depth, iteration_call(printer, loop));
    cuda_close(printer, "");
}

void cuda_print_batch_kernels(Printer *printer)
{
    const IrLaunching *launching = printer->unit->launching;
    for (int k = 0; launching && k < launching->batches.count; k++) {
        const IrBatch *batch = launching->batches.items[k];
        cuda_line(printer, "%s", "");
        VEC_EACH (loop, batch->loops)
            print_saved_struct(printer, (*loop)->kernel);
        if (batch->tiled.count)
            print_tile_places(printer, batch);
        cuda_directive(printer, "#if CUFC_COMPILES_BATCHES");
        printer->next_line.file = NULL;
        cuda_locate(printer, batch->loops.items[0]->kernel->at);
        cuda_open(printer, "CUFC_BATCH_KERNEL %s(CUFC_ARGUMENTS(cufc_batch_table) cufc_table) ",
                  batch_name(printer, batch));
        cuda_open(printer, "cufc::run_batch(cufc_table, [](const cufc::batched_loop &cufc_loop) ");
        cuda_open(printer, "switch (cufc_loop.record.number) ");
        VEC_EACH (loop, batch->loops)
            print_case(printer, *loop);
        cuda_close(printer, "");
        cuda_close(printer, ");");
        cuda_close(printer, "");
        if (batch->tiled.count)
            print_tiles_kernel(printer, batch);
        cuda_directive(printer, "#endif");
        printer->next_line.file = NULL;
    }
}

static void print_holdable(Printer *printer, const IrHeldLoop *loop)
{
    const char *name = cuda_name(printer, loop->kernel), *batch = batch_name(printer, loop->batch);
    cuda_open(printer, "static cufc_holdable cufc_loop = ");
    cuda_line(printer, ".kernel = &cufc_%s_kernel, .batch = &%s_kernel, .number = %d, .depth = %d,",
              name, batch, loop->number, loop->depth);
    cuda_line(printer, ".argument_bytes = sizeof(cufc_%s_held), .launch_alone = cufc_%s_resume,",
              name, name);
    if (loop->is_repeatable)
        cuda_line(printer, ".is_repeatable = true,");
    for (int k = 0; k < loop->batch->tiled.count; k++)
        if (loop->batch->tiled.items[k] == loop)
            cuda_line(printer,
                      ".tiles = &%s_tiles_kernel, .tile_number = %d, .tile_place = "
                      "offsetof(%s_places, loop_%d),",
                      batch, k, batch, k);
    cuda_close(printer, ";");
}

// A kernel's launcher has read its arguments, and calls this.
static void print_kernel_offer(Printer *printer, const IrHeldLoop *loop)
{
    const char *name = cuda_name(printer, loop->kernel);
    GString *indices = text_buffer();
    cuda_locate(printer, loop->kernel->at);
    cuda_open(
        printer,
        "static bool cufc_%s_offer(const cufc_config *cufc_given, cufc_%s_arguments &cufc_args) ",
        name, name);
    VEC_EACH (input, loop->inputs)
        if (!(*input)->by_reference && (*input)->type->kind == IR_INDEX)
            cuda_append_item(indices, text_format("cufc_args.%s", cuda_name(printer, *input)));
    cuda_print_statements(printer, loop->footprint);
    print_holdable(printer, loop);
    cuda_line(printer,
              "return cufc_hold_kernel(&cufc_loop, cufc_given, cufc::are_narrow(%s) ? &cufc_args : "
              "nullptr);",
              indices->str);
    cuda_close(printer, "");
}

static void print_offer(Printer *printer, const IrHeldLoop *loop)
{
    const IrFunction *kernel = loop->kernel;
    const char *name = cuda_name(printer, kernel);
    GString *saved = text_buffer(), *given = text_buffer(), *values = text_buffer(),
            *indices = text_buffer();
    cuda_append_item(saved, "config");
    cuda_append_item(given, "config");
    append_saved(printer, saved, loop);
    VEC_EACH (each, kernel->parameters) {
        const char *own = text_format("given_%s", cuda_name(printer, *each));
        const bool is_index = !(*each)->by_reference && (*each)->type->kind == IR_INDEX;
        cuda_append_item(given, own);
        cuda_append_item(values, text_format("%s%s",
                                             (*each)->by_reference ? "&"
                                             : is_index            ? "(int)"
                                                                   : "",
                                             own));
        if (is_index)
            cuda_append_item(indices, own);
    }
    cuda_locate(printer, kernel->at);
    cuda_open(printer, "static void cufc_%s_resume(const cufc_config *config, void *saved) ", name);
    cuda_line(printer, "auto &cufc_held = *(cufc_%s_held *)saved;", name);
    cuda_line(printer, "cufc_%s_launch(%s);", name, saved->str);
    cuda_close(printer, "");
    cuda_open_loop_launcher(printer, kernel, "offer");
    print_holdable(printer, loop);
    cuda_line(printer, "cufc_%s_held held = {%s};", name, values->str);
    cuda_line(printer,
              "if (!cufc_hold_loop(&cufc_loop, config, cufc::are_narrow(%s) ? &held : nullptr))",
              indices->str);
    cuda_line(printer, "    cufc_%s_launch(%s);", name, given->str);
    cuda_close(printer, "");
}

static void print_description(Printer *printer, const IrBatch *batch, const char *suffix)
{
    const IrFunction *first = batch->loops.items[0]->kernel;
    const char *name = text_format("%s%s", batch_name(printer, batch), suffix);
    cuda_line(printer,
              "static cufc_kernel %s_kernel = {.name = %s, .site = %s, .entry = "
              "CUFC_BATCH_ENTRY(%s), .traits = CUFC_KERNEL_TAKES_TURNS};",
              name, cuda_string(text_format("%s_batch%s", first->name, suffix)),
              cuda_site(first->at), name);
}

void cuda_print_batch_launchers(Printer *printer)
{
    const IrLaunching *launching = printer->unit->launching;
    for (int k = 0; launching && k < launching->batches.count; k++) {
        const IrBatch *batch = launching->batches.items[k];
        cuda_line(printer, "%s", "");
        print_description(printer, batch, "");
        if (batch->tiled.count)
            print_description(printer, batch, "_tiles");
        VEC_EACH (loop, batch->loops) {
            cuda_enter(printer, (*loop)->kernel);
            ((*loop)->footprint.count ? print_kernel_offer : print_offer)(printer, *loop);
        }
    }
}
