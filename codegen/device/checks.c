// Under --check, prints what a launcher tells the runtime about the data that it passes on.
#include "codegen/device/printer.h"

// Fortran's name for the array at an address, or else the input's own.
static const char *name_behind(const IrFunction *kernel, const IrVariable *input)
{
    IrFunctionList users = {0};
    VEC_PUSH(users, (IrFunction *)kernel);
    VEC_EACH (callee, kernel->facts->reachable)
        VEC_PUSH(users, *callee);
    VEC_EACH (user, users)
        VEC_EACH (variable, (*user)->facts->variables)
            if ((*variable)->base && ir_plain_variable((*variable)->base) == input)
                return (*variable)->name;
    return input->name;
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

void cuda_print_watch(Printer *printer, const IrFunction *kernel)
{
    if (!printer->unit->is_checked)
        return;
    cuda_line(printer, "const cufc::watched_launch cufc_watch(kernel, config);");
    VEC_EACH (use, kernel->facts->inputs) {
        const IrVariable *input = use->variable;
        const char *name = cuda_name(printer, input);
        const char *users =
            cuda_string(printer->unit->is_from_c ? input->name : name_behind(kernel, input));
        const IrType *element = input->by_reference ? input->type : input->type->element;
        const unsigned marks = input->by_reference ? use->marks.own : use->marks.target;
        const bool is_opaque =
            kernel->kind == IR_FOREIGN_KERNEL || marks & (IR_MARK_ESCAPES | IR_MARK_ADDRESSED);
        if (input->source.part == IR_PART_ADDRESS && element)
            cuda_line(printer, "cufc_watch.uses(cufc_args.%s, %s, {%s, %s, %s});", name, users,
                      truth(use->is_read),
                      truth(marks & IR_MARK_WRITTEN || input->reduction || is_opaque),
                      truth(element->kind >= IR_POINTER));
        else if (input->reduction && input->reduction < REDUCE_LATEST)
            cuda_line(printer, "cufc_watch.reduces(&given_%s, %s);", name, users);
    }
}
