// Lets a routine that other files call reach declared variables. Their launches know nothing of
// those, so the routine's linked version reads the addresses from a table in its own file's device
// memory. The runtime keeps that current, through a kernel that sets one entry.
#include "base/text.h"
#include "lower/c/lowering.h"

enum { TABLE_ENTRIES = 256 }; // as in c_library.cuh

IrExpr *c_linked_data(CBody *body, CArgument *export)
{
    CArgumentList *linked = &body->lowering->result->linked;
    int entry = 0;
    while (entry < linked->count && linked->items[entry] != export)
        entry++;
    if (entry == linked->count)
        VEC_PUSH(*linked, export);
    if (entry >= TABLE_ENTRIES)
        c_reject(body->lowering, body->at,
                 "the routines that other files call may use at most %d global variables",
                 TABLE_ENTRIES);
    const IrVariable *input = export->value->variable;
    IrExpr *address =
        ir_library_call("cufc::c::linked", ir_pointer_type(byte_type()), IR_LIST(number(entry)));
    return input->by_reference ? ir_dereference(ir_cast(ir_pointer_type(input->type), address))
                               : ir_cast(input->type, address);
}

void c_add_linking_kernel(CLowering *lowering)
{
    const Location at = lowering->result->linked.items[0]->path->token->at;
    IrFunction *kernel = NEW(IrFunction);
    *kernel = (IrFunction){IR_KERNEL, "link_data", at, .result = ir_scalar_type(IR_VOID, 0)};
    kernel->launcher = lowering->result->linker = text_format("cufc_c_%s_link", lowering->tag);
    IrVariable *entry = ir_variable("entry", at, IR_INPUT, int_type());
    IrVariable *address = ir_variable("address", at, IR_INPUT, long_type());
    entry->source = (IrSource){.argument = 0, .part = IR_PART_VALUE};
    address->source = (IrSource){.argument = 1, .part = IR_PART_VALUE};
    ir_append_evaluate(&kernel->body, at,
                       ir_library_call("cufc::c::set_linked", kernel->result,
                                       IR_LIST(ir_use(entry), ir_use(address))));
    VEC_PUSH(lowering->result->unit->functions, kernel);
}
