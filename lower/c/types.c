// Turns C's types into the IR's, and evaluates the lengths of variable-length arrays.
#include "base/text.h"
#include "lower/c/lowering.h"

static const IrType *translate(CLowering *lowering, const CType *type);

const char *c_field_name(const CField *field)
{
    return field->name ? field->name : intern(text_format("cufc_part%d", field->position));
}

static void add_padding_field(IrType *type, const IrType *storage, int bits)
{
    const char *name = text_format("cufc_gap%d", type->fields.count);
    VEC_PUSH(type->fields, (IrField){name, storage, .bit_width = bits});
}

static void add_padding(IrType *type, int64_t from_bit, int64_t to_bit)
{
    const IrType *byte = ir_scalar_type(IR_UNSIGNED, 1);
    int64_t leading = MIN(-from_bit & 7, to_bit - from_bit), rest = to_bit - from_bit - leading;
    if (leading > 0)
        add_padding_field(type, byte, (int)leading);
    if (rest >= 8)
        add_padding_field(type, ir_fixed_array_type(byte, rest / 8), 0);
    if (rest % 8 > 0)
        add_padding_field(type, byte, (int)(rest % 8));
}

// Where the members do not simply follow their alignments, the gaps become members too.
static void finish_record(CLowering *lowering, const CRecord *record, IrType *type)
{
    bool has_gaps = false;
    VEC_EACH (field, record->fields) {
        type->is_packed |= field->alignment < c_align_of(field->type) ||
                           (field->is_bit_field && (record->packing || record->is_packed));
        has_gaps |= type->is_packed || (field->is_bit_field && !field->name);
    }
    int64_t end = 0;
    VEC_EACH (field, record->fields) {
        if (field->is_bit_field && !field->name)
            continue;
        if (has_gaps && !record->is_union)
            add_padding(type, end, field->bit_offset);
        // A member of a type that the device lacks keeps its place, as bytes.
        const IrType *own = translate(lowering, field->type);
        if (!own)
            own = ir_fixed_array_type(ir_scalar_type(IR_UNSIGNED, 1), c_size_of(field->type));
        bool is_raised = !type->is_packed && field->alignment > own->alignment;
        VEC_PUSH(type->fields, (IrField){c_field_name(field), own, field->bit_width,
                                         .alignment = is_raised ? field->alignment : 0});
        end = field->bit_offset + (field->is_bit_field ? field->bit_width : 8 * own->bytes);
    }
    if (has_gaps)
        add_padding(type, record->is_union ? 0 : end, 8 * record->bytes);
    ir_finish_struct(type);
    if (type->fields.count > 0 && type->alignment < record->alignment) {
        type->fields.items[0].alignment = record->alignment;
        ir_finish_struct(type);
    }
}

static IrType *record_shell(CLowering *lowering, const CRecord *record)
{
    IrType *type = g_hash_table_lookup(lowering->records, record);
    if (!type) {
        type = ir_struct_type(record->name ? record->name : "unnamed");
        type->is_union = record->is_union;
        g_hash_table_insert(lowering->records, (void *)record, type);
        VEC_PUSH(lowering->unfinished, record);
    }
    return type;
}

// NULL unless the device lays the record out as the host does.
static const IrType *translate_record(CLowering *lowering, const CRecord *record)
{
    if (!record->is_complete || record->unknown_layout || record->bytes == 0)
        return NULL;
    IrType *type = record_shell(lowering, record);
    if (type->fields.count == 0)
        finish_record(lowering, record, type);
    return type->bytes == record->bytes ? type : NULL;
}

// NULL for a type that the device lacks.
static const IrType *translate(CLowering *lowering, const CType *type)
{
    if (c_is_arithmetic(type) && c_real_type(type)->bytes > 8 && !c_is_extended(type))
        return NULL;
    switch (type->kind) {
    case C_TYPE_VOID:
        return ir_scalar_type(IR_VOID, 0);
    case C_TYPE_BOOL:
        return ir_bool_type();
    case C_TYPE_INTEGER:
        return ir_scalar_type(type->is_unsigned ? IR_UNSIGNED : IR_INT, (int)type->bytes);
    case C_TYPE_REAL:
        return ir_scalar_type(IR_REAL, (int)type->bytes);
    case C_TYPE_COMPLEX:
        return ir_scalar_type(IR_COMPLEX, (int)type->bytes);
    case C_TYPE_POINTER: {
        const CType *leaf = c_leaf_type(type->target);
        if (leaf->kind == C_TYPE_FUNCTION)
            return ir_scalar_type(IR_UNSIGNED, C_POINTER_BYTES);
        const IrType *element = leaf->record && c_is_complete(leaf)
                                    ? record_shell(lowering, leaf->record)
                                    : translate(lowering, leaf);
        IrType *pointer = (IrType *)ir_pointer_type(element ? element : ir_scalar_type(IR_VOID, 0));
        pointer->is_volatile = leaf->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC);
        return pointer;
    }
    case C_TYPE_RECORD:
        return type->record ? translate_record(lowering, type->record) : NULL;
    case C_TYPE_ARRAY: {
        const IrType *element = translate(lowering, c_leaf_type(type));
        return element ? ir_fixed_array_type(element, c_size_of(type) / element->bytes) : NULL;
    }
    default:
        return NULL;
    }
}

const IrType *c_ir_type(CBody *body, const CType *type)
{
    CLowering *lowering = body->lowering;
    const IrType *result = translate(lowering, type);
    while (lowering->unfinished.count > 0)
        translate_record(lowering, lowering->unfinished.items[--lowering->unfinished.count]);
    if (result)
        return result;
    const CType *leaf = c_leaf_type(type);
    if (leaf->record && leaf->record->unknown_layout)
        c_reject(lowering, body->at, "'%s' has %s, which is not supported in device code",
                 c_type_text(leaf), leaf->record->unknown_layout);
    else
        c_reject(lowering, body->at, "'%s' is not supported in device code", c_type_text(leaf));
    return ir_scalar_type(IR_INT, 4);
}

IrExpr *c_extent(CBody *body, const CType *array)
{
    if (!array->length)
        return ir_integer(long_type(), MAX(array->count, 0));
    c_bind_extents(body, array);
    return g_hash_table_lookup(body->extents, array->length);
}

IrExpr *c_leaf_count(CBody *body, const CType *type)
{
    IrExpr *count = ir_integer(long_type(), 1);
    for (; type->kind == C_TYPE_ARRAY; type = type->target)
        count = ir_binary(IR_OP_MULTIPLY, count, ir_cast(long_type(), c_extent(body, type)));
    return count;
}

void c_bind_extents(CBody *body, const CType *type)
{
    for (; type && type->kind != C_TYPE_FUNCTION; type = type->target) {
        if (!type->length || g_hash_table_contains(body->extents, type->length))
            continue;
        IrExpr *extent = c_lower_value(body, type->length);
        const CSymbol *symbol = c_named_symbol(type->length);
        bool keeps_its_value = symbol;
        for (int i = 0; symbol && i < symbol->references.count; i++)
            keeps_its_value &= !c_modifies(symbol->references.items[i]->access);
        if (!ir_constant(extent, NULL) && !keeps_its_value) {
            IrVariable *length = ir_variable("length", body->at, IR_LOCAL, extent->type);
            length->initial = extent;
            ir_append_declare(body->out, length);
            extent = ir_use(length);
        }
        g_hash_table_insert(body->extents, type->length, extent);
    }
}
