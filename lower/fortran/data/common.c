// Common blocks of `declare`, in routines. Procedures may divide a block differently, so the
// launcher passes the address of its copy, and each variable is a place within that.
#include "sema/directives/common.h"
#include "lower/fortran/data/variables.h"

const char *common_exporter_name(const Symbol *member)
{
    return text_format("cufc_export_COMMON_%s", member->common);
}

// As gfortran lays it out. Returns the offset of `member`.
static int64_t lay_out(Routine *r, const Symbol *member, int64_t *bytes)
{
    const DirectiveArgumentList names = common_members(member->scope, member->common);
    int64_t offset = 0;
    VEC_EACH (name, names) {
        const Symbol *each = scope_find(member->scope, name->value->name);
        const int64_t count = symbol_size(each), alignment = MAX(type_alignment(each->type), 1);
        if (count < 0 || type_bytes(each->type) < 0 || each->is_equivalenced ||
            symbol_is_indirect(each))
            refuse(r, each->at,
                   "a common block with a variable like '%s' is not supported in device code; use "
                   "a module",
                   each->name);
        *bytes = (*bytes + alignment - 1) / alignment * alignment;
        offset = each == member ? *bytes : offset;
        *bytes += count * type_bytes(each->type);
    }
    return offset;
}

Operand *common_operand(Routine *r, const Symbol *symbol)
{
    if (!symbol->acc_declared || !*symbol->common)
        refuse(r, symbol->at,
               "'%s' is in a common block, which device code can use only if it has a name and is "
               "in a 'declare' directive",
               symbol->name);
    int64_t bytes = 0;
    const int64_t offset = lay_out(r, symbol, &bytes);
    const char *exporter = intern(common_exporter_name(symbol));
    IrVariable *block = g_hash_table_lookup(r->lowering->module_data, exporter);
    if (!block) {
        block = ir_variable(text_format("%s_common", symbol->common), symbol->at, IR_INPUT,
                            ir_pointer_type(byte_type()));
        block->source = (IrSource){exporter, .part = IR_PART_ADDRESS, .common = symbol->common,
                                   .common_bytes = bytes};
        block->may_alias = true;
        g_hash_table_insert(r->lowering->module_data, (void *)exporter, block);
    }
    return overlay(r, symbol, ir_address(ir_subscript(ir_use(block), number(offset))), false);
}
