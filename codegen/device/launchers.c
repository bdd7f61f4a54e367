// Prints the host side of a kernel: its description for the runtime, and the launcher that fills
// in its arguments.
#include "codegen/device/printer.h"

#include "ir/launching.h"
#include "lower/c/lower.h"

#include <inttypes.h>

// Threads that may wait for one another need a fiber each on the CPU.
static const unsigned WAITING = IR_EFFECT_BARRIER | IR_EFFECT_WARP | IR_EFFECT_FENCE |
                                IR_EFFECT_LOCK | IR_EFFECT_VOLATILE | IR_EFFECT_EXTERNAL;

static bool synchronises(const Printer *printer, const IrFunction *kernel)
{
    if (kernel->kind == IR_LOOP)
        return printer->unit->maps_as_gpu;
    return kernel->kind == IR_KERNEL && (kernel->facts->effects & WAITING);
}

static void add_trait(GString *traits, bool holds, const char *name)
{
    if (holds)
        g_string_append_printf(traits, "%s%s", traits->len ? " | " : "", name);
}

static const char *array_traits(const IrScratch *scratch)
{
    GString *traits = text_buffer();
    add_trait(traits, scratch->array->facts->marks.own & IR_MARK_ADJACENT, "CUFC_ARRAY_ADJACENT");
    add_trait(traits, scratch->is_unrollable, "CUFC_ARRAY_UNROLLABLE");
    add_trait(traits, scratch->is_splittable, "CUFC_ARRAY_SPLITTABLE");
    add_trait(traits, scratch->array->is_team_share, "CUFC_ARRAY_TEAM_SHARE");
    add_trait(traits, scratch->is_busy, "CUFC_ARRAY_BUSY");
    add_trait(traits, scratch->is_recursive, "CUFC_ARRAY_RECURSIVE");
    add_trait(traits, scratch->is_unconditional, "CUFC_ARRAY_ALWAYS");
    add_trait(traits, scratch->is_unforeseen, "CUFC_ARRAY_UNFORESEEN");
    add_trait(traits, scratch->compiled_bound, "CUFC_ARRAY_COMPILED_IN");
    return traits->len ? traits->str : "0";
}

static const char *kernel_traits(const Printer *printer, const IrFunction *kernel)
{
    GString *traits = text_buffer();
    add_trait(traits, kernel->is_cooperative || (kernel->facts->effects & IR_EFFECT_GRID),
              "CUFC_KERNEL_COOPERATIVE");
    add_trait(traits, synchronises(printer, kernel), "CUFC_KERNEL_SYNCHRONISES");
    add_trait(traits, kernel->facts->effects & IR_EFFECT_RECURSION, "CUFC_KERNEL_RECURSES");
    add_trait(traits, kernel->facts->effects & IR_EFFECT_EXTERNAL, "CUFC_KERNEL_CALLS_OUT");
    add_trait(traits, cuda_needs_heap(kernel), "CUFC_KERNEL_USES_HEAP");
    add_trait(traits, kernel->explicit_grid, "CUFC_KERNEL_EXPLICIT_GRID");
    add_trait(traits, kernel->may_regroup && kernel->facts->scratch.count,
              "CUFC_KERNEL_MAY_REGROUP");
    add_trait(traits, kernel->allows_lanes, "CUFC_KERNEL_ALLOWS_LANES");
    add_trait(traits, kernel->allows_lanes && printer->unit->forces_lanes,
              "CUFC_KERNEL_FORCES_LANES");
    add_trait(traits, kernel->max_threads, "CUFC_KERNEL_BOUNDED");
    add_trait(traits,
              kernel->kind != IR_FOREIGN_KERNEL && !kernel->is_cooperative && !kernel->cluster[0] &&
                  !(kernel->facts->effects & IR_EFFECT_GRID),
              "CUFC_KERNEL_TAKES_TURNS");
    return traits->len ? traits->str : "0";
}

static const char *enclosing_positions(IrScratchList arrays, const IrScratch *inner)
{
    GString *list = text_buffer();
    for (int position = 0; arrays.items[position] != inner; position++)
        VEC_EACH (outer, inner->enclosing)
            if (*outer == arrays.items[position])
                cuda_append_item(list, cuda_integer(position));
    cuda_append_item(list, "-1");
    return list->str;
}

static void print_array_table(Printer *printer, const char *name, IrScratchList arrays)
{
    static const char *const PLACEMENTS[] = {"AUTO", "FIXED", "SHARED", "POOL"};
    for (int k = 0; k < arrays.count; k++)
        cuda_line(printer, "static const int cufc_%s_around_%d[] = {%s};", name, k,
                  enclosing_positions(arrays, arrays.items[k]));
    cuda_open(printer, "static const cufc_scratch_array cufc_%s_arrays[] = ", name);
    for (int k = 0; k < arrays.count; k++) {
        const IrScratch *scratch = arrays.items[k];
        const IrVariable *array = scratch->array;
        cuda_line(printer,
                  "{.name = %s, .site = %s, .number = %d, .element_bytes = sizeof(%s), "
                  ".max_elements = %" PRId64 ", .placement = CUFC_PLACE_%s, .traits = %s, "
                  ".enclosing = cufc_%s_around_%d},",
                  cuda_string(array->name), cuda_site(array->at), scratch->number,
                  cuda_type(printer, array->type), array->max_elements,
                  PLACEMENTS[scratch->placement], array_traits(scratch), name, k);
    }
    cuda_close(printer, ";");
}

static void print_description(Printer *printer, const IrFunction *kernel, int number)
{
    const IrFunctionFacts *facts = kernel->facts;
    const char *name = cuda_name(printer, kernel);
    bool can_recompile =
        kernel->kind != IR_FOREIGN_KERNEL && !(facts->effects & IR_EFFECT_EXTERNAL);
    GString *keys = text_buffer();
    VEC_EACH (key, facts->keys)
        cuda_append_item(
            keys, text_format("{.number = %d, .indexes = %#" PRIx64 "%s%s}", key->number,
                              key->input ? key->input->facts->indexes : UINT64_MAX,
                              key->loops ? text_format(", .loops = %#" PRIx64, key->loops) : "",
                              key->only_bounds_loops ? ", .only_bounds_loops = 1" : ""));
    if (keys->len)
        cuda_line(printer, "static const cufc_key cufc_%s_keys[] = {%s};", name, keys->str);
    if (facts->scratch.count)
        print_array_table(printer, name, facts->scratch);
    cuda_open(printer, "static cufc_kernel cufc_%s_kernel = ", name);
    cuda_line(printer, ".name = %s, .site = %s,", cuda_string(kernel->name), cuda_site(kernel->at));
    const char *entry = text_format("%s::%s, %s::cufc_%s_arguments, %s", printer->name_space, name,
                                    printer->name_space, name,
                                    kernel->runs_block              ? "cufc::by_block"
                                    : synchronises(printer, kernel) ? "true"
                                                                    : "false");
    if (kernel->kind == IR_FOREIGN_KERNEL)
        cuda_line(printer, ".entry = (const void *)%s,", name);
    else
        cuda_line(printer, ".entry = CUFC_ENTRY(%s),", entry);
    if (can_recompile && facts->survey)
        cuda_line(printer, ".wide_entry = CUFC_WIDE_ENTRY(%s),", entry);
    if (can_recompile)
        cuda_line(printer, ".source = &cufc_this_source, .source_name = \"%s::%s\", .number = %d,",
                  printer->name_space, name, number);
    cuda_line(printer, ".traits = %s,", kernel_traits(printer, kernel));
    if (facts->effects & IR_EFFECT_RECURSION)
        cuda_line(printer, ".stack_bytes = %" PRId64 ",", facts->stack_bytes);
    if (kernel->cluster[0])
        cuda_line(printer, ".cluster = {%d, %d, %d},", kernel->cluster[0], kernel->cluster[1],
                  kernel->cluster[2]);
    if (kernel->kind == IR_LOOP)
        cuda_print_loop_description(printer, kernel);
    if (facts->scratch.count)
        cuda_line(printer, ".arrays = cufc_%s_arrays, .array_count = %d,", name,
                  facts->scratch.count);
    if (keys->len)
        cuda_line(printer, ".keys = cufc_%s_keys, .key_count = %d,", name, facts->keys.count);
    cuda_close(printer, ";");
}

const char *cuda_bound_of(const char *argument, IrSource source)
{
    static const char *const BOUNDS[] = {
        [IR_PART_LOWER] = "lower", [IR_PART_EXTENT] = "extent", [IR_PART_STRIDE] = "stride"};
    return text_format("%s.dimensions[%d].%s", argument, source.dimension, BOUNDS[source.part]);
}

// A loop's launcher has a parameter for each of the loop's own inputs.
static void print_given(Printer *printer, const IrVariable *input)
{
    const char *name = cuda_name(printer, input);
    if (input->source.part == IR_PART_ADDRESS)
        cuda_line(printer, "cufc::set_address(cufc_args.%s, %sgiven_%s, %s, kernel);", name,
                  input->by_reference ? "&" : "", name, cuda_string(input->name));
    else if (input->type->kind == IR_FIXED_ARRAY)
        cuda_line(printer, "memcpy(cufc_args.%s, given_%s, sizeof given_%s);", name, name, name);
    else
        cuda_line(printer, "cufc_args.%s = given_%s;", name, name);
}

static void print_input(Printer *printer, const IrVariable *input, const char *argument,
                        int *constants)
{
    const char *name = cuda_name(printer, input);
    if (input->source.is_constant)
        cuda_line(printer, "constants[%d] = cufc::read_constant(cufc_args.%s, %s%s);",
                  (*constants)++, name, argument,
                  input->facts->sizes_scratch ? ", true, true"
                  : input->facts->surveyed    ? ", true"
                                              : "");
    else if (input->source.part == IR_PART_VALUE)
        cuda_line(printer, "cufc::read_value(cufc_args.%s, %s);", name, argument);
    else if (input->source.part == IR_PART_ADDRESS && printer->function->kind == IR_PROCEDURE)
        cuda_line(printer, "cufc::set_address(cufc_args.%s, %s.address);", name, argument);
    else if (input->source.part == IR_PART_ADDRESS)
        cuda_line(printer, "cufc::set_address(cufc_args.%s, %s.address, %s, kernel);", name,
                  argument, cuda_string(input->name));
    else
        cuda_line(printer, "cufc_args.%s = %s;", name, cuda_bound_of(argument, input->source));
}

static bool comes_earlier(const IrFunction *kernel, const IrInputUse *use)
{
    for (const IrInputUse *earlier = kernel->facts->inputs.items; earlier < use; earlier++)
        if (text_equal(earlier->variable->source.exporter, use->variable->source.exporter))
            return true;
    return false;
}

// Returns whether any is constant data.
static bool print_inputs(Printer *printer, const IrFunction *kernel)
{
    int count = 0, constants = 0;
    VEC_EACH (use, kernel->facts->inputs)
        count += use->variable->source.is_constant;
    if (count)
        cuda_line(printer, "cufc_constant_input constants[%d];", count);
    VEC_EACH (use, kernel->facts->inputs) {
        const char *exporter = use->variable->source.exporter;
        if (!exporter && kernel->kind == IR_LOOP) {
            print_given(printer, use->variable);
        } else if (!exporter) {
            print_input(printer, use->variable,
                        text_format("arguments[%d]", use->variable->source.argument), &constants);
        } else if (!comes_earlier(kernel, use)) {
            cuda_line(printer, "cufc::export_to(module_variable, %s);", exporter);
            VEC_EACH (part, kernel->facts->inputs)
                if (text_equal(part->variable->source.exporter, exporter))
                    print_input(printer, part->variable, "module_variable", &constants);
        }
    }
    return count > 0;
}

void cuda_print_linked_inputs(Printer *printer, const IrFunction *procedure)
{
    const char *inputs = text_format("cufc_%s_inputs", procedure->symbol);
    cuda_open(printer, "static void %s_gather(void *cufc_inputs) ", inputs);
    cuda_line(printer, "%s &cufc_args = *(%s *)cufc_inputs;", inputs, inputs);
    cuda_line(printer, "cufc_argument module_variable;");
    print_inputs(printer, procedure);
    cuda_close(printer, "");
    cuda_line(printer, "static cufc::linked_data<%s> %s_link(%s_gather, &%s_now);", inputs, inputs,
              inputs, inputs);
}

static void print_survey(Printer *printer, const IrFunction *kernel)
{
    const IrFunctionFacts *facts = kernel->facts;
    if (facts->scratch.count) {
        cuda_line(printer,
                  "cufc::survey_results<%d, %d> results(request, cufc_args.cufc_frame, "
                  "cufc_args.cufc_places);",
                  facts->scratch.count, facts->keys.count);
    } else if (facts->keys.count) {
        cuda_line(printer, "cufc::survey_keys<%d> keys(request);", facts->keys.count);
    }
    if (facts->scratch.count || cuda_needs_heap(kernel))
        cuda_line(printer, "request.heap = &cufc_args.cufc_device_heap;");
    if (facts->survey) {
        cuda_line(printer, "cufc::survey survey(kernel, request);");
        cuda_line(printer, "%s(cufc_args, survey);", cuda_name(printer, facts->survey));
    }
}

static void print_removals(Printer *printer, const IrFunction *kernel)
{
    StringList lines = {0};
    for (int k = -1; k < kernel->facts->reachable.count; k++)
        VEC_EACH (line, (k < 0 ? kernel : kernel->facts->reachable.items[k])->removals)
            VEC_PUSH(lines, *line);
    if (!lines.count)
        return;
    cuda_open(printer, "static const char *const removals[] = ");
    VEC_EACH (line, lines)
        cuda_line(printer, "%s,", cuda_string(*line));
    cuda_line(printer, "nullptr");
    cuda_close(printer, ";");
    cuda_line(printer,
              "[[maybe_unused]] static const bool is_traced = cufc_trace_removals(removals);");
}

static void print_loop_launch(Printer *printer, const IrFunction *loop)
{
    GString *targets = text_buffer();
    for (int k = 0; k < loop->facts->reductions.count; k++) {
        const IrVariable *variable = loop->facts->reductions.items[k].variable;
        const char *name = cuda_name(printer, variable);
        cuda_append_item(targets, variable->by_reference
                                      ? "{}"
                                      : text_format("{&given_%s, sizeof given_%s}", name, name));
        for (int cell = cuda_reduction_cells(loop, k) + 1; cell < cuda_reduction_cells(loop, k + 1);
             cell++)
            cuda_append_item(targets, "{}");
    }
    if (targets->len) {
        cuda_line(printer, "const cufc_target targets[] = {%s};", targets->str);
        cuda_line(printer, "request.targets = targets;");
    }
    cuda_line(printer, "request.loop = &cufc_args.cufc_loop;");
    cuda_line(printer, "request.axes = cufc_args.cufc_axes;");
    cuda_line(printer, "cufc_launch_loop(&kernel, &request);");
}

static const char *parameter_addresses(const Printer *printer, const IrFunction *kernel)
{
    if (kernel->kind != IR_FOREIGN_KERNEL)
        return "&cufc_args";
    GString *list = text_buffer();
    VEC_EACH (parameter, kernel->parameters)
        cuda_append_item(list, text_format("&cufc_args.%s", cuda_name(printer, *parameter)));
    return list->len ? list->str : "nullptr";
}

// A foreign kernel may be one of annotated C, whose symbol is only a stub for the host. Its file
// then defines a launcher and a handle, and takes a c_ptr's value as an address.
static void print_handover(Printer *printer, const IrFunction *kernel)
{
    const char *own = c_public_launcher(kernel->symbol);
    cuda_open(printer, "if (%s) ", own);
    cuda_line(printer, "cufc_argument given[%d];", MAX(kernel->parameters.count, 1));
    for (int k = 0; k < kernel->parameters.count; k++) {
        const IrVariable *parameter = kernel->parameters.items[k];
        cuda_line(printer, "given[%d] = arguments[%d];", k, k);
        if (parameter->source.part == IR_PART_VALUE && parameter->type->bytes == sizeof(void *))
            cuda_line(printer, "memcpy(&given[%d].address, given[%d].value, sizeof(void *));", k,
                      k);
    }
    cuda_line(printer, "return %s(config, given);", own);
    cuda_close(printer, "");
}

static void print_choice_of_version(Printer *printer, const IrVersion *version)
{
    GString *addresses = text_buffer();
    VEC_EACH (input, version->addresses)
        cuda_append_item(addresses,
                         text_format("arguments[%d].address", (*input)->source.argument));
    cuda_line(printer,
              "if (!config->shared_bytes && cufc::lie_apart<false>(%d, %s)) return %s(config, "
              "arguments);",
              version->written, addresses->str, version->kernel->launcher);
}

static void print_handle(Printer *printer, const IrFunction *kernel, const char *linkage)
{
    const char *handle = text_format("&cufc_%s_kernel", cuda_name(printer, kernel));
    if (kernel->kind == IR_FOREIGN_KERNEL) {
        const char *own = c_public_launcher(kernel->symbol);
        cuda_line(printer, "%s cufc_launcher %s;", linkage, own);
        cuda_line(printer, "%s cufc_handle_getter %s_handle;", linkage, own);
        handle = text_format("%s ? %s_handle() : %s", own, own, handle);
    }
    cuda_line(printer, "%s cufc_kernel *%s_handle() { return %s; }", linkage, kernel->launcher,
              handle);
}

// SYMBOL_launch(grid, block, shared bytes, stream, arguments...) starts a bind(C) kernel from C.
static void print_c_launcher(Printer *printer, const IrFunction *kernel)
{
    const char *parameters = cuda_parameters(printer, kernel);
    int count = 1;
    VEC_EACH (parameter, kernel->parameters)
        count = MAX(count, (*parameter)->source.argument + 1);
    cuda_open(printer,
              "extern \"C\" void %s_launch(dim3 cufc_grid, dim3 cufc_block, size_t cufc_bytes, "
              "cudaStream_t cufc_stream%s%s) ",
              kernel->symbol, *parameters ? ", " : "", parameters);
    cuda_line(printer, "cufc_argument cufc_arguments[%d] = {};", count);
    VEC_EACH (parameter, kernel->parameters) {
        bool is_value = (*parameter)->source.part == IR_PART_VALUE;
        cuda_line(printer, "cufc_arguments[%d].%s%s;", (*parameter)->source.argument,
                  is_value ? "value = &" : "address = ", cuda_name(printer, *parameter));
    }
    cuda_line(printer, "cufc_config cufc_shape = cufc::config_of(cufc_grid, cufc_block, "
                       "cufc_bytes, cufc_stream);");
    cuda_line(printer, "%s(&cufc_shape, cufc_arguments);", kernel->launcher);
    cuda_close(printer, "");
}

void cuda_open_loop_launcher(Printer *printer, const IrFunction *loop, const char *verb)
{
    GString *parameters = text_buffer();
    cuda_append_item(parameters, "const cufc_config *config");
    printer->on_host = true;
    VEC_EACH (each, loop->parameters) {
        const IrVariable *input = *each;
        bool is_place = input->by_reference || input->reduction || input->type->kind > IR_POINTER;
        cuda_append_item(parameters, cuda_declaration(printer, input->type,
                                                      text_format("%sgiven_%s", is_place ? "&" : "",
                                                                  cuda_name(printer, input))));
    }
    cuda_open(printer, "static void cufc_%s_%s(%s) ", cuda_name(printer, loop), verb,
              parameters->str);
}

// Fills in the rest of the arguments, and launches.
static void print_request(Printer *printer, const IrFunction *kernel, bool has_constants)
{
    cuda_line(printer, "void *parameters[] = {%s};", parameter_addresses(printer, kernel));
    cuda_line(printer,
              "cufc_launch_request request = {.config = config, .parameters = parameters};");
    if (kernel->kind == IR_LOOP)
        cuda_print_loop_request(printer, kernel);
    printer->on_host = false;
    if (has_constants)
        cuda_line(printer, "cufc::list_constants(request, cufc_args, constants);");
    if (cuda_may_run_backwards(printer, kernel))
        cuda_line(printer, "request.backwards = &cufc_args.%s;",
                  kernel->kind == IR_LOOP ? "cufc_loop.backwards" : "cufc_backwards");
    print_removals(printer, kernel);
    print_survey(printer, kernel);
    cuda_print_watch(printer, kernel);
    if (kernel->kind == IR_LOOP)
        print_loop_launch(printer, kernel);
    else
        cuda_line(printer, "cufc_launch_kernel(&kernel, &request);");
}

// A kernel that may be held back can also be launched from saved arguments. Its offer comes with
// its batch.
static void print_resumption(Printer *printer, const IrFunction *kernel)
{
    const char *name = cuda_name(printer, kernel);
    cuda_line(printer, "static bool cufc_%s_offer(const cufc_config *, cufc_%s_arguments &);", name,
              name);
    cuda_open(printer, "static void cufc_%s_resume(const cufc_config *config, void *saved) ", name);
    cuda_line(printer, "cufc_kernel &kernel = cufc_%s_kernel;", name);
    cuda_line(printer, "auto &cufc_args = *(cufc_%s_arguments *)saved;", name);
    print_request(printer, kernel, false);
    cuda_close(printer, "");
}

// Any file that launches a CUDA C kernel may define its launcher, so that one is weak.
void cuda_print_launcher(Printer *printer, const IrFunction *kernel, int number)
{
    const char *name = cuda_name(printer, kernel);
    const char *linkage =
        kernel->kind == IR_FOREIGN_KERNEL ? "extern \"C\" __attribute__((weak))" : "extern \"C\"";
    const bool is_offered = kernel->kind == IR_KERNEL && ir_held_loop(printer->unit, kernel);
    print_description(printer, kernel, number);
    if (is_offered)
        print_resumption(printer, kernel);
    if (kernel->kind == IR_LOOP) {
        cuda_open_loop_launcher(printer, kernel, "launch");
    } else {
        print_handle(printer, kernel, linkage);
        if (kernel->apart)
            cuda_line(printer, "%s cufc_launcher %s;", linkage, kernel->apart->kernel->launcher);
        cuda_open(printer, "%s void %s(const cufc_config *config, const cufc_argument *arguments) ",
                  linkage, kernel->launcher);
    }
    if (kernel->kind == IR_FOREIGN_KERNEL)
        print_handover(printer, kernel);
    if (kernel->apart)
        print_choice_of_version(printer, kernel->apart);
    cuda_line(printer, "cufc_kernel &kernel = cufc_%s_kernel;", name);
    cuda_line(printer, "cufc_%s_arguments cufc_args;", name);
    cuda_line(printer, "cufc_argument module_variable;");
    const bool has_constants = print_inputs(printer, kernel);
    if (is_offered)
        cuda_line(printer, "if (cufc_%s_offer(config, cufc_args)) return;", name);
    print_request(printer, kernel, has_constants);
    cuda_close(printer, "");
    if (kernel->kind == IR_KERNEL && kernel->symbol)
        print_c_launcher(printer, kernel);
}
