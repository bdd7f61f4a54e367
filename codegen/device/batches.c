// Prints a batch: the kernel that runs several loops in one launch, and for each of them the
// function that offers it to the runtime.
#include "codegen/device/printer.h"

#include "ir/build.h"
#include "ir/launching.h"

static const char *batch_name(const Printer *printer, const IrBatch *batch)
{
    return text_format("cufc_%s_batch", cuda_name(printer, batch->loops.items[0]->kernel));
}

// The first `count` of the arguments that were saved, from a struct named `cufc_held`.
static void append_saved(const Printer *printer, GString *list, const IrFunction *kernel, int count)
{
    for (int k = 0; k < count; k++) {
        const IrVariable *input = kernel->parameters.items[k];
        cuda_append_item(list, text_format("%scufc_held.%s", input->by_reference ? "*" : "",
                                           cuda_name(printer, input)));
    }
}

static void print_saved_struct(Printer *printer, const IrFunction *kernel)
{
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

static void print_case(Printer *printer, const IrHeldLoop *loop)
{
    GString *arguments = text_buffer();
    append_saved(printer, arguments, loop->kernel, loop->iteration->parameters.count - loop->depth);
    for (int axis = 0; axis < loop->depth; axis++)
        cuda_append_item(arguments, text_format("cufc_indices[%d]", axis));
    cuda_locate(printer, loop->kernel->at);
    cuda_open(printer, "case %d: ", loop->number);
    cuda_line(printer, "auto &cufc_held = cufc_loop.arguments<cufc_%s_held, %d>();",
              cuda_name(printer, loop->kernel), loop->depth);
    cuda_line(printer, "return cufc_loop.each_point<%d>([&](const int *cufc_indices) { %s(%s); });",
              loop->depth, cuda_name(printer, loop->iteration), arguments->str);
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
        cuda_directive(printer, "#endif");
        printer->next_line.file = NULL;
    }
}

static void print_offer(Printer *printer, const IrHeldLoop *loop)
{
    const IrFunction *kernel = loop->kernel;
    const char *name = cuda_name(printer, kernel);
    GString *saved = text_buffer(), *given = text_buffer(), *values = text_buffer(),
            *indices = text_buffer();
    cuda_append_item(saved, "config");
    cuda_append_item(given, "config");
    append_saved(printer, saved, kernel, kernel->parameters.count);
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
    cuda_line(printer,
              "static cufc_holdable loop = {.kernel = &cufc_%s_kernel, .batch = &%s_kernel, "
              ".number = %d, .depth = %d, .argument_bytes = sizeof(cufc_%s_held), .launch_alone = "
              "cufc_%s_resume};",
              name, batch_name(printer, loop->batch), loop->number, loop->depth, name, name);
    cuda_line(printer, "cufc_%s_held held = {%s};", name, values->str);
    cuda_line(printer,
              "if (!cufc_hold_loop(&loop, config, cufc::are_narrow(%s) ? &held : nullptr))",
              indices->str);
    cuda_line(printer, "    cufc_%s_launch(%s);", name, given->str);
    cuda_close(printer, "");
}

void cuda_print_batch_launchers(Printer *printer)
{
    const IrLaunching *launching = printer->unit->launching;
    for (int k = 0; launching && k < launching->batches.count; k++) {
        const IrBatch *batch = launching->batches.items[k];
        const IrFunction *first = batch->loops.items[0]->kernel;
        const char *name = batch_name(printer, batch);
        cuda_line(printer, "%s", "");
        cuda_line(printer,
                  "static cufc_kernel %s_kernel = {.name = %s, .site = %s, .entry = "
                  "CUFC_BATCH_ENTRY(%s), .traits = CUFC_KERNEL_TAKES_TURNS};",
                  name, cuda_string(text_format("%s_batch", first->name)), cuda_site(first->at),
                  name);
        VEC_EACH (loop, batch->loops) {
            cuda_enter(printer, (*loop)->kernel);
            print_offer(printer, *loop);
        }
    }
}
