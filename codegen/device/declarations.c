// Declares variables: scalars, array views with their storage, tables and a kernel's inputs.
#include "codegen/device/printer.h"

#include "ir/build.h"

#include <inttypes.h>

static void print_view(Printer *printer, const IrVariable *array, const char *base)
{
    GString *shape = text_buffer();
    for (int k = 0; k < array->rank; k++) {
        const IrDimension *dimension = &array->dimensions[k];
        const char *lower = cuda_argument(printer, dimension->lower);
        const char *extent = dimension->extent ? cuda_argument(printer, dimension->extent) : "0";
        cuda_append_item(shape, dimension->stride
                                    ? text_format("{%s, %s, %s}", lower, extent,
                                                  cuda_argument(printer, dimension->stride))
                                    : text_format("{%s, %s}", lower, extent));
    }
    const IrScratch *scratch = array->facts ? array->facts->scratch : NULL;
    const bool may_split = scratch && scratch->is_splittable;
    const char *detail = may_split ? text_format(", %d", scratch->number)
                         : ir_has_wide_bounds(array) || printer->on_host ? ", long long"
                                                                         : "";
    cuda_line(printer, "cufc::%s<%s, %d%s> %s(%s, {%s});", may_split ? "splittable" : "array",
              cuda_type(printer, array->type), array->rank, detail, cuda_name(printer, array), base,
              shape->str);
}

static const char *elements_declaration(const Printer *printer, const IrVariable *variable,
                                        const char *name)
{
    if (variable->rank > 0)
        name = text_format("%s[%" PRId64 "]", name, MAX(ir_constant_size(variable), 1));
    return cuda_declaration(printer, variable->type, name);
}

static const char *initial_value(Printer *printer, const IrVariable *variable)
{
    if (!variable->initial)
        return "";
    return text_format(" = %s", variable->by_reference
                                    ? cuda_place(printer, variable->initial)
                                    : cuda_initialiser(printer, variable->initial));
}

// Shared arrays are aligned for the widest loads.
static const char *storage_prefix(const IrVariable *variable)
{
    bool is_shared = variable->storage == IR_SHARED;
    int alignment = MAX(variable->alignment, is_shared && variable->rank > 0 ? 16 : 0);
    bool is_raised = alignment > variable->type->alignment;
    return text_format("%s%s", is_raised ? text_format("alignas(%d) ", alignment) : "",
                       is_shared ? "__shared__ " : "");
}

static const char *user_of_heap(const IrVariable *variable)
{
    return text_format("{%s, %s}", cuda_site(variable->at), cuda_string(variable->name));
}

static void print_scratch(Printer *printer, const IrScratch *scratch)
{
    const IrVariable *array = scratch->array;
    const char *name = cuda_name(printer, array), *element = cuda_type(printer, array->type);
    bool is_adjacent = array->facts->marks.own & IR_MARK_ADJACENT;
    const char *size = array->max_elements      ? "bounded"
                       : scratch->is_unforeseen ? "unforeseen"
                                                : "foreseen";
    const char *type = scratch->is_recursive
                           ? text_format("stacked_scratch<%s>", element)
                           : text_format("scratch<%s, %d, cufc::sizing::%s, %s, %" PRId64 ">",
                                         element, scratch->number, size,
                                         is_adjacent ? "true" : "false", scratch->compiled_bound);
    print_view(printer, array, "nullptr");
    cuda_line(printer, "cufc::%s %s(%s, cufc_args, cufc_args.%s, %s);", type,
              cuda_fresh_name(printer, name, "_space"), name, cuda_name(printer, scratch),
              user_of_heap(array));
}

bool cuda_open_homes(Printer *printer)
{
    IrVariableList lent = {0};
    VEC_EACH (variable, printer->function->facts->variables)
        if ((*variable)->facts->is_lent)
            VEC_PUSH(lent, *variable);
    VEC_EACH (each, lent) {
        const IrVariable *variable = *each;
        const char *home = cuda_name(printer, &variable->initial);
        cuda_line(printer, "cufc::home<%s> %s(cufc_stack, %s);",
                  elements_declaration(printer, variable, ""), home, user_of_heap(variable));
        if (variable->storage == IR_PARAMETER)
            cuda_line(printer, "%s.set(%s);", home, cuda_name(printer, variable));
    }
    if (lent.count)
        cuda_open(printer, "%s", "");
    VEC_EACH (variable, lent)
        if ((*variable)->rank == 0)
            cuda_line(printer, "auto &%s = *%s;", cuda_name(printer, *variable),
                      cuda_name(printer, &(*variable)->initial));
    return lent.count > 0;
}

void cuda_print_declaration(Printer *printer, const IrVariable *variable)
{
    const char *name = cuda_name(printer, variable);
    if (variable->facts->is_lent) {
        const char *home = cuda_name(printer, &variable->initial);
        if (variable->initial)
            cuda_line(printer, "{ %s%s; %s.set(cufc_initial); }",
                      elements_declaration(printer, variable, "cufc_initial"),
                      initial_value(printer, variable), home);
        if (variable->rank > 0)
            print_view(printer, variable, text_format("*%s", home));
    } else if (variable->rank == 0) {
        const char *declarator = text_format("%s%s", variable->by_reference ? "&" : "", name);
        cuda_line(printer, "%s%s%s;", storage_prefix(variable),
                  cuda_declaration(printer, variable->type, declarator),
                  initial_value(printer, variable));
    } else if (variable->base) {
        print_view(printer, variable, cuda_argument(printer, variable->base));
    } else if (variable->facts->scratch) {
        print_scratch(printer, variable->facts->scratch);
    } else if (variable->storage == IR_SHARED_ASSUMED) {
        print_view(printer, variable,
                   text_format("(%s)cufc::dynamic_shared()",
                               cuda_type(printer, ir_pointer_type(variable->type))));
    } else if (variable->storage == IR_SHARED_SIZED) {
        print_view(printer, variable, "nullptr");
        cuda_line(printer, "cufc_shared.place(%s);", name);
    } else {
        const char *elements = cuda_fresh_name(printer, name, "_elements");
        cuda_line(printer, "%s%s%s;", storage_prefix(variable),
                  elements_declaration(printer, variable, elements),
                  initial_value(printer, variable));
        print_view(printer, variable, elements);
    }
}

void cuda_print_tables(Printer *printer)
{
    VEC_EACH (each, printer->tables) {
        const IrVariable *table = *each;
        cuda_line(printer, "static __device__ const cufc::same<%s> %s%s;",
                  elements_declaration(printer, table, ""), cuda_name(printer, &table->initial),
                  initial_value(printer, table));
    }
}

static void bind_input(Printer *printer, const IrInputUse *use)
{
    const IrVariable *input = use->variable;
    const char *name = cuda_name(printer, input),
               *declared = cuda_declaration(printer, input->type, name);
    bool is_written = (input->by_reference ? use->marks.own : use->marks.target) & IR_MARK_WRITTEN;
    const char *qualifier = !ir_is_unaliased(printer->function, use, printer->unit) ? ""
                            : is_written && printer->function->allows_lanes
                                ? "CUFC_RESTRICT_IN_ONE_LANE "
                                : "__restrict__ ";
    if (input->facts->key >= 0) {
        cuda_line(printer, "%s = cufc::known<%d>(%scufc_args.%s);", declared, input->facts->key,
                  input->by_reference ? "*" : "", name);
    } else if (input->by_reference) {
        const char *address = cuda_fresh_name(printer, name, "_address");
        cuda_line(printer, "%s = cufc_args.%s;",
                  cuda_declaration(printer, input->type, text_format("*%s%s", qualifier, address)),
                  name);
        cuda_line(printer, "auto &%s = *%s;", name, address);
    } else if (input->type->kind == IR_POINTER && input->source.part == IR_PART_ADDRESS) {
        cuda_line(printer, "%s = cufc_args.%s;",
                  cuda_declaration(printer, input->type, text_format("%s%s", qualifier, name)),
                  name);
    } else if (input->type->kind <= IR_POINTER) {
        cuda_line(printer, "%s = cufc_args.%s;", declared, name);
    } else if (!(use->marks.own & IR_MARK_WRITTEN) || input->source.exporter) {
        // A large value that is only read stays where it is, in the constant bank.
        cuda_line(printer, "auto &%s = cufc::unconst(cufc_args.%s);", name, name);
    } else {
        cuda_line(printer, "%s;", declared);
        cuda_line(printer, "memcpy(&%s, &cufc_args.%s, sizeof %s);", name, name, name);
    }
}

static void bind_inputs(Printer *printer, bool are_addresses)
{
    VEC_EACH (use, printer->function->facts->inputs) {
        const IrVariable *input = use->variable;
        const bool is_address =
            input->facts->key < 0 && (input->by_reference || input->type->kind == IR_POINTER);
        if (use->is_direct && !input->reduction && is_address == are_addresses)
            bind_input(printer, use);
    }
}

void cuda_print_addresses(Printer *printer)
{
    bind_inputs(printer, true);
}

void cuda_print_bindings(Printer *printer)
{
    const IrFunction *function = printer->function;
    bind_inputs(printer, false);
    bool has_sized_shared = false;
    VEC_EACH (variable, function->facts->variables) {
        has_sized_shared |= (*variable)->storage == IR_SHARED_SIZED;
        if ((*variable)->storage != IR_TABLE)
            continue;
        const char *data =
            text_format("cufc::unconst(%s)", cuda_name(printer, &(*variable)->initial));
        if ((*variable)->rank > 0)
            print_view(printer, *variable, data);
        else
            cuda_line(printer, "auto &%s = %s;", cuda_name(printer, *variable), data);
    }
    if (has_sized_shared)
        cuda_line(printer, "cufc::shared_cursor cufc_shared;");
}
