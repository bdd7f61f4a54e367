// Writes the host code of a statement or an expression that the device evaluates: it describes the
// parts that the host supplies, and has the runtime run the launch plan on them.
#include "sema/fortran/host/offload.h"

#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"
#include "ir/region.h"

// As in runtime/launch/statement.c.
enum { IS_WRITTEN = 1, MUST_EXIST = 2, IS_REALLOCATED = 4 };

static const LoweredRegion *region_of(const Patcher *patcher, const void *subject)
{
    const LoweredRegion *region =
        patcher->lowering ? lowered_region(patcher->lowering, subject) : NULL;
    return region && region->offload && !region->function->region->stays_on_host ? region : NULL;
}

static int position_among(ValueList values, const Value *value)
{
    int position = values.count - 1;
    while (position >= 0 && values.items[position] != value)
        position--;
    return position;
}

// Patches a part that the host supplies, and returns the lines that describe it.
static const char *pass_part(Patcher *patcher, const char *slot, const RegionArgument *argument)
{
    Value *value = argument->value;
    const bool by_value = argument->passing == PASS_VALUE, is_whole = is_whole_variable(value);
    Passed passed = {NULL, value->type, value->rank, is_whole ? value->symbol : NULL};
    if (!by_value && shadow_of(patcher, value) == value) {
        passed.text = text_of(patcher, value);
        return pass_variable(patcher, slot, passed, value->at);
    }
    if (by_value ? is_whole && !on_device(patcher, value)
                 : is_in_place(value) && !array_of_parts(value)) {
        patch_address(patcher, value);
        passed.text = text_of(patcher, value);
    } else {
        patch_read(patcher, value);
        passed.text = (value->rank ? hoist_variable : hoist_value)(patcher, value);
    }
    return (by_value ? pass_value : pass_address)(slot, passed);
}

// Gives an allocatable the memory that the plan has filled in the place of its own. The copy of a
// whole array gets its bounds.
static const char *adoption(Patcher *patcher, const Offload *offload, const Value *array,
                            const char *name)
{
    const Value *source = offload->is_copy ? offload->stmt->assignment.value->info : NULL;
    const Value *model = source && is_whole_variable(source) ? source : NULL;
    StringList bounds = {0};
    for (int axis = 1; axis <= array->rank; axis++)
        VEC_PUSH(bounds,
                 model ? text_format("cufc_lbound(%s, %d, 8):cufc_ubound(%s, %d, 8)",
                                     text_of(patcher, model), axis, text_of(patcher, model), axis)
                       : text_format("cufc_new_shape(%d)", axis));
    const char *what = text_format("%s(%s)", name, comma_list(bounds));
    const char *lines =
        type_has(array->type, HAS_DEFAULT_VALUE) // which `allocate` would store over the result
            ? text_format("%s\ncall cufc_copy_result(%s)",
                          allocate_in(patcher, allocation_space(patcher, array), what, array->at),
                          object_operand(array->type, name))
            : text_format("call cufc_begin_adoption()\nallocate (%s)\ncall cufc_end_allocate()",
                          what);
    return text_format("if (cufc_new_shape(1) >= 0) then\n%s\n%s\nend if", release_saved(name),
                       lines);
}

// `result` names the variable for an expression's value.
static const char *run_plan(Patcher *patcher, const LoweredRegion *lowered, const char *result)
{
    const IrRegion *region = lowered->function->region;
    const char *lines = NULL, *after = NULL, *space = "cufc_device";
    StringList arrays = {0};
    add_use(patcher, "cufc_statements");
    for (int k = 0; k < lowered->arguments.count; k++) {
        const RegionArgument *argument = &lowered->arguments.items[k];
        const IrArgument use = region->arguments.items[k];
        const Value *value = argument->value;
        const int part = position_among(lowered->results, value);
        if (use.position < 0)
            continue;
        const char *slot = argument_slot(use.position), *name = result;
        if (part < 0) {
            lines = join_lines(lines, pass_part(patcher, slot, argument));
            name = text_of(patcher, value);
        } else if (value->rank) {
            lines = join_lines(lines, text_format("call cufc_pass(%s)", slot));
        } else {
            name = lowered->offload->value->rank ? text_format("%s(%d)", result, part + 1) : result;
            lines = join_lines(lines, pass_value(slot, (Passed){name, value->type, 0, NULL}));
        }
        if (argument->passing != PASS_ADDRESS)
            continue;
        const bool must_exist = is_whole_variable(value) && symbol_is_indirect(value->symbol) &&
                                !value_has(value, ATTR_OPTIONAL);
        int flags = (use.is_written ? IS_WRITTEN : 0) | (must_exist ? MUST_EXIST : 0);
        if (k == lowered->reallocated - 1) {
            flags = IS_WRITTEN | IS_REALLOCATED;
            space = allocation_space(patcher, value);
            after = adoption(patcher, lowered->offload, value, name);
        }
        VEC_PUSH(arrays, text_format("%d, %d, %lld, %d", use.position, value->rank,
                                     (long long)type_bytes(value->type), flags));
    }
    VEC_PUSH(arrays, "-1");
    return text_format(
        "block\n%s\ninteger(8) :: cufc_new_shape(15)\n%s\n"
        "call cufc_run_statement(%s, cufc_start, cufc_arguments, [integer(4) :: %s], "
        "%s, %s, cufc_new_shape)\n%s",
        declare_launch(lowered->function->launcher, region->passed_count), lines, site(patcher),
        comma_list(arrays), space, logical_text(lowered->offload->is_copy),
        join_lines(after, "end block"));
}

// The test that the device is the better place, or NULL if it always is.
static const char *device_test(Patcher *patcher, const Offload *offload)
{
    if (!offload->managed)
        return offload->is_copy ? "cufc_holds_copies()" : NULL;
    Value *whole = offload->managed;
    while (!is_whole_variable(whole) || (whole->base && !whole->rank))
        whole = whole->base;
    const char *count = text_format("cufc_size(%s, kind=8)", text_of(patcher, offload->managed));
    if (offload->stmt->kind == STMT_FORALL && !offload->value) {
        count = "1_8";
        VEC_EACH (control, offload->stmt->loop->controls)
            count =
                text_format("%s*((%s) - (%s) + 1)", count, text_of(patcher, control->last->info),
                            text_of(patcher, control->first->info));
    }
    return text_format("%s >= cufc_fewest_offloaded .and. cufc_suits_device(%s, %s)", count, count,
                       object_operand(whole->type, text_of(patcher, whole)));
}

// As run_plan(), with all that it needs round it, and with the user's text left for the host.
static const char *run_plan_apart(Patcher *patcher, const LoweredRegion *region, const char *result)
{
    Edits *edits = patcher->edits;
    Frame frame;
    patcher->edits = edits_draft(edits, region->offload->stmt);
    frame_begin(patcher, &frame, region->offload->stmt);
    const char *lines = within_layers(&frame, run_plan(patcher, region, result));
    patcher->frame = frame.outer;
    patcher->edits = edits;
    return lines;
}

bool patch_offloaded_statement(Patcher *patcher, Stmt *stmt)
{
    const LoweredRegion *region = region_of(patcher, stmt);
    if (!region)
        return false;
    if (!region->offload->is_copy)
        info_at(stmt_location(stmt), "the statement runs on the device%s",
                region->offload->managed ? " if its arrays are large" : "");
    const char *test = device_test(patcher, region->offload);
    if (test)
        add_layer(patcher,
                  text_format("if (%s) then\n%s\nelse%s", test,
                              run_plan_apart(patcher, region, NULL),
                              region->offload->managed ? "\ncall cufc_catch_up()" : ""),
                  "end if");
    else
        edit_replace(patcher->edits, stmt, run_plan(patcher, region, NULL));
    return !test;
}

bool is_offloaded(const Patcher *patcher, const Value *value)
{
    return region_of(patcher, value);
}

bool is_left_on_device(const Patcher *patcher, const Value *value)
{
    const LoweredRegion *region = region_of(patcher, value);
    return region && region->results.items[0]->rank;
}

const char *offloaded_value(Patcher *patcher, Value *value)
{
    const LoweredRegion *region = region_of(patcher, value);
    const char *name = fresh_name(patcher, "result");
    const char *declaration =
        is_left_on_device(patcher, value)
            ? declare_empty_like(patcher, value, name)
            : text_format("%s :: %s%s", type_text(patcher, patcher->frame->scope, value->type),
                          name, value->rank ? text_format("(%d)", region->results.count) : "");
    info_at(value->at, "'%s' is computed on the device", expr_text(value->syntax));
    const char *test = device_test(patcher, region->offload);
    const char *lines = run_plan_apart(patcher, region, name);
    if (test) {
        Frame frame;
        frame_begin(patcher, &frame, patcher->frame->stmt);
        patch_read_on_host(patcher, value);
        patcher->frame = frame.outer;
        lines = text_format(
            "if (%s) then\n%s\nelse\n%s\nend if", test, lines,
            within_layers(&frame, text_format("%s = %s", name, text_of(patcher, value))));
    }
    add_layer(patcher, text_format("block\n%s\n%s", declaration, lines), "end block");
    return name;
}
