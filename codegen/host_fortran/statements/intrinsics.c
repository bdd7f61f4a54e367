// Inquiries leave device data where it is, reductions run on the device, and other intrinsics get
// host copies.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/data/data.h"
#include "sema/fortran/host/offload.h"

#include <inttypes.h>

// In a declaration, static data has only its shadow, and managed data stays the host's affair.
static bool reduces_on_device(const Patcher *patcher, const Value *call)
{
    if (patcher->is_dual || patcher->frame->stages_everything || !runtime_reduces(call))
        return false;
    return !patcher->frame->is_specification ||
           (call->intrinsic != INTRINSIC_DOT_PRODUCT && value_on_device(call->operands.items[0]) &&
            !shadow_of(patcher, value_argument(call, "mask")));
}

static const char *stream_argument(Patcher *patcher, const Value *call)
{
    VEC_EACH (argument, call->syntax->apply.arguments)
        if (text_equal(argument->keyword ? argument->keyword : "", "stream")) {
            patch_read_syntax(patcher, argument->value);
            return text_format(", stream=%s", edited_expr(patcher->edits, argument->value));
        }
    return "";
}

static void reduce_on_device(Patcher *patcher, Value *call)
{
    const Intrinsic *row = intrinsic_row(call->intrinsic);
    Value *array = call->operands.items[0];
    Value *mask = value_argument(call, "mask");
    patch_inquired(patcher, array);
    const char *masked = mask ? text_format(", mask=%s", patch_operand(patcher, mask)) : "";
    const char *text =
        text_format("cufc_%s(%s, %s%s%s%s)", row->name, site(patcher), text_of(patcher, array),
                    masked, stream_argument(patcher, call), shadow_arguments(patcher, array));
    if (row->form == FORM_LOCATION) {
        if (call->rank == 0)
            text = text_format("cufc_transfer(%s, 0_8)", text);
        text = text_format("cufc_int(%s, %d)", text, call->type.kind);
    }
    add_use(patcher, "cufc_values");
    info_at(call->at, "%s of '%s' is computed on the device", row->name, expr_text(array->syntax));
    rewrite(patcher, call, text);
}

static void multiply_on_device(Patcher *patcher, Value *call)
{
    Value **vectors = call->operands.items;
    const char *left = patch_operand(patcher, vectors[0]);
    const char *right = patch_operand(patcher, vectors[1]);
    add_use(patcher, "cufc_values");
    info_at(call->at, "dot_product is computed on the device");
    rewrite(patcher, call,
            text_format("cufc_dot_product(%s, %s, %s%s)", site(patcher), left, right,
                        stream_argument(patcher, call)));
}

// nvfortran does not insist on the target attribute.
static void patch_c_loc(Patcher *patcher, Value *call)
{
    Value *variable = call->operands.items[0];
    patch_address(patcher, variable);
    if (!value_is_variable(variable) || value_is_target(variable))
        return;
    use_runtime(patcher);
    rewrite(patcher, call, text_format("cufc_pointer(cufc_loc(%s))", text_of(patcher, variable)));
}

static void patch_c_f_pointer(Patcher *patcher, Value *call)
{
    Value *address = call->operands.items[0];
    Value *target = call->operands.items[1];
    Value *shape = value_argument(call, "shape");
    patch_read(patcher, address);
    patch_inquired(patcher, target);
    patch_read(patcher, shape);
    if (shape && shape->rank == 0)
        rewrite(patcher, shape, text_format("[%s]", text_of(patcher, shape)));
    if (value_has(target, ATTR_ALLOCATABLE)) {
        adopt_memory(patcher, address, target, shape);
    } else if (type_is_named(address->type, "c_devptr")) {
        use_runtime(patcher);
        rewrite(patcher, address, text_format("cufc_pointer(%s)", text_of(patcher, address)));
    }
}

static const char *declared_extent(const Patcher *patcher, const Bounds *bounds)
{
    return text_format("cufc_max(cufc_int((%s) - (%s) + 1, 8), 0_8)",
                       text_of(patcher, bounds->upper),
                       bounds->lower ? text_of(patcher, bounds->lower) : "1");
}

// The size or one bound of a whole local array in terms of its declaration; NULL for other
// inquiries.
static const char *from_declaration(const Patcher *patcher, const Value *call, const Symbol *array)
{
    const Value *dim = value_argument(call, "dim");
    int64_t axis = 1;
    if (dim && (!value_integer(dim, &axis) || axis < 1 || axis > array->rank))
        return NULL;
    const Bounds *bounds = &array->bounds[axis - 1];
    if (call->intrinsic == INTRINSIC_LBOUND && dim)
        return bounds->lower ? text_of(patcher, bounds->lower) : "1";
    if (call->intrinsic == INTRINSIC_UBOUND && dim)
        return text_of(patcher, bounds->upper);
    if (call->intrinsic != INTRINSIC_SIZE)
        return NULL;
    const char *size = declared_extent(patcher, bounds);
    for (int i = 1; !dim && i < array->rank; i++)
        size = text_format("%s*%s", size, declared_extent(patcher, &array->bounds[i]));
    return size;
}

static void inquire_of_local(Patcher *patcher, Value *call, const Value *array)
{
    int64_t number = 0;
    if (value_integer(call, &number)) {
        rewrite(patcher, call, text_format("(%" PRId64 "_%d)", number, call->type.kind));
        return;
    }
    if (patcher->frame->is_deferred || array->rank == 0 || call->constant)
        return;
    const char *text =
        array->kind == VALUE_SYMBOL ? from_declaration(patcher, call, array->symbol) : NULL;
    use_runtime(patcher);
    if (text)
        rewrite(patcher, call, text_format("cufc_int(%s, %d)", text, call->type.kind));
}

static void patch_operands(Patcher *patcher, Value *call)
{
    IntrinsicClass class = intrinsic_row(call->intrinsic)->class;
    for (int i = 0; i < call->operands.count; i++) {
        Value *operand = call->operands.items[i];
        if (class == CLASS_SUBROUTINE)
            patch_written(patcher, operand, true);
        else if (class == CLASS_INQUIRY && i == 0)
            patch_inquired(patcher, operand);
        else
            patch_read(patcher, operand);
    }
    // In a declaration, a local device array is not yet allocated.
    const Value *array =
        class == CLASS_INQUIRY && call->operands.count > 0 ? call->operands.items[0] : NULL;
    const Symbol *root = array && !patcher->is_dual ? value_root(array) : NULL;
    if (root && patcher->frame->is_specification && storage_of(root) == STORAGE_LOCAL &&
        root->scope == patcher->frame->scope)
        inquire_of_local(patcher, call, array);
}

void patch_intrinsic(Patcher *patcher, Value *call)
{
    if (reduces_on_device(patcher, call)) {
        (call->intrinsic == INTRINSIC_DOT_PRODUCT ? multiply_on_device : reduce_on_device)(patcher,
                                                                                           call);
        return;
    }
    switch (call->intrinsic) {
    case INTRINSIC_MOVE_ALLOC:
    case INTRINSIC_ASSOCIATED:
    case INTRINSIC_LOC:
        VEC_EACH (operand, call->operands)
            patch_address(patcher, *operand);
        return;
    case INTRINSIC_C_LOC:
        patch_c_loc(patcher, call);
        return;
    case INTRINSIC_C_F_POINTER:
        patch_c_f_pointer(patcher, call);
        return;
    default:
        break;
    }
    patch_operands(patcher, call);
}
