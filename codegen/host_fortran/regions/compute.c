// Writes the host code of a region: it describes the variables that the launch plan takes, and
// calls that. Under OpenACC, host data is first exchanged for its copies on the device.
#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"
#include "lower/fortran/usage.h"

#include <string.h>

static Passed passed_value(const Patcher *patcher, const Value *value)
{
    bool is_whole = value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT;
    return (Passed){text_of(patcher, value), value->type, value->rank,
                    is_whole ? value->symbol : NULL};
}

// An inquiry, a call, or a scalar that is fetched from the device.
static const char *evaluated(Patcher *patcher, Value *value)
{
    patch_read(patcher, value);
    const StringList tests =
        value->kind == VALUE_INTRINSIC ? guards_of_inquiry(patcher, value) : (StringList){0};
    if (!tests.count)
        return hoist_value(patcher, value);
    const char *name = fresh_name(patcher, "value");
    add_layer(
        patcher,
        text_format("block\n%s :: %s\n%s", type_text(patcher, patcher->frame->scope, value->type),
                    name,
                    guarded(tests, text_format("%s = %s", name, text_of(patcher, value)),
                            text_format("%s = %s", name,
                                        value->type.class == TYPE_LOGICAL ? ".false." : "0"))),
        "end block");
    return name;
}

// `tests` gets the conditions under which the host may name it.
static const char *pass_argument(Patcher *patcher, const char *slot, const RegionArgument *argument,
                                 StringList *tests)
{
    Value *value = argument->value;
    const bool by_value = argument->passing == PASS_VALUE;
    if (by_value && (!value_is_variable(value) || on_device(patcher, value)))
        return pass_value(slot,
                          (Passed){evaluated(patcher, value), value->type, value->rank, NULL});
    if (argument->passing == PASS_ADDRESS && shadow_of(patcher, value) == value)
        return pass_variable(patcher, slot, passed_value(patcher, value), value->at);
    (argument->passing == PASS_BOUNDS ? patch_inquired : patch_address)(patcher, value);
    *tests = guards_of_variable(patcher, value);
    return (by_value ? pass_value : pass_address)(slot, passed_value(patcher, value));
}

// Gives a dummy such as `a(1)` an assumed size where the region goes beyond it.
static const char *open_end(const Patcher *patcher, const char *slot,
                            const RegionArgument *argument)
{
    const Value *array = argument->value;
    const char *lines = NULL;
    VEC_EACH (subscript, argument->last_subscripts) {
        const char *opening = text_format("%s%%dimensions(2, %d) = -1", slot, array->rank);
        int64_t declared = 0, known = 0;
        value_integer(array->symbol->bounds[array->rank - 1].upper, &declared);
        if (!*subscript || (value_integer(*subscript, &known) && known > declared))
            return opening;
        if ((*subscript)->constant)
            continue;
        opening = text_format("if (%s > %lld) %s", text_of(patcher, *subscript),
                              (long long)declared, opening);
        if (!lines || !strstr(lines, opening))
            lines = join_lines(lines, opening);
    }
    return lines;
}

static const char *borrow_call(const char *slot, const Value *scalar, unsigned actions)
{
    return text_format("call cufc_acc_borrow(%s, %lld_8, %s)", slot,
                       (long long)type_bytes(scalar->type), actions_text(actions));
}

typedef struct {
    Patcher *patcher;
    const Value *argument;
    const char *slot;
    GString *lines;
} Borrower;

// The host is about to read a subscript or the like, whose true value may be the device's.
static void borrow_operand(Value *reference, void *context)
{
    const Borrower *borrower = context;
    if (reference == borrower->argument || reference->rank || !reference->syntax ||
        !needs_device_copy(reference))
        return;
    append_lines(borrower->lines,
                 pass_value(borrower->slot, passed_value(borrower->patcher, reference)));
    append_lines(borrower->lines, borrow_call(borrower->slot, reference, 0));
}

// A scalar that is present on the device is borrowed for the length of the region.
static const char *use_device_copy(const Patcher *patcher, const Stmt *stmt, const char *slot,
                                   const RegionArgument *argument, IrArgument use, StringList tests)
{
    const Value *value = argument->value;
    unsigned actions = use.is_written ? DATA_OUT : 0;
    if (argument->passing == PASS_VALUE && value_is_variable(value) && !use.is_private &&
        needs_device_copy(value))
        return borrow_call(slot, value, actions);
    if (argument->passing != PASS_ADDRESS || !needs_device_copy(value))
        return NULL;
    if (!use.is_on_device)
        actions |= DATA_OPTIONAL;
    else if (argument->follows_components)
        actions |= DATA_DEEP;
    const bool is_private = clause_names(stmt, CLAUSE_FIRST_PRIVATE, value_root(value));
    if (defaults_to_present(stmt) && !is_private && (value->rank || argument->follows_components))
        actions |= DATA_PRESENT;
    if (is_private && !actions && value->kind == VALUE_SYMBOL &&
        !data_clause_for(stmt, value->symbol))
        actions = DATA_FIRST_PRIVATE;
    const char *layout =
        actions & DATA_DEEP && !(actions & DATA_PRESENT) ? deep_layout(patcher, stmt, value) : "";
    const char *components =
        *layout
            ? if_present(value,
                         guarded(tests,
                                 text_format("call cufc_acc_data(cufc_acc_map, %s, %s, %s%s)",
                                             quoted_name(value),
                                             object_operand(value->type, text_of(patcher, value)),
                                             actions_text(DATA_IN | DATA_OUT | DATA_DEEP), layout),
                                 NULL))
            : NULL;
    return join_lines(components,
                      text_format("call cufc_acc_use(%s, %s, %d_4, %lld_8, %s)", quoted_name(value),
                                  slot, value->rank, (long long)type_bytes(value->type),
                                  actions_text(actions)));
}

// `kernels` and `serial` promise a name for an element its present value. One array assignment
// needs only the first.
static bool needs_staleness_check(const Stmt *stmt, const IrRegion *region,
                                  const RegionArgument *argument)
{
    const Value *value = argument->value;
    const bool is_one_assignment =
        stmt->body.count == 1 && stmt->body.items[0]->kind == STMT_ASSIGNMENT;
    return (region->kind == IR_REGION_KERNELS || region->kind == IR_REGION_SERIAL) &&
           !is_one_assignment && argument->passing == PASS_VALUE && needs_device_copy(value) &&
           value->symbol && (value_has(value, ATTR_POINTER) || value->symbol->selector);
}

static const char *launch_lines(Patcher *patcher, const Stmt *stmt, const LoweredRegion *lowered)
{
    static const Chevrons unshaped;
    const IrRegion *region = lowered->function->region;
    StringList bounds = {0};
    VEC_EACH (control, lowered->bounds) {
        Expr *parts[] = {control->first, control->last, control->step};
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            patch_read_syntax(patcher, parts[i]);
            VEC_PUSH(bounds, parts[i] ? edited_expr(patcher->edits, parts[i]) : "1");
        }
    }
    const char *config = launch_configuration(
        patcher, "cufc_loop_config",
        stmt->kind == STMT_KERNEL_DO ? &stmt->kernel_do->chevrons : &unshaped,
        text_format(", [integer(8) :: %s]", bounds.count ? comma_list(bounds) : "1, 1, 1"));
    GString *lines = g_string_new(NULL), *checks = text_buffer(), *copies = text_buffer();
    const char *afterwards = NULL;
    for (int k = 0; k < lowered->arguments.count; k++) {
        const RegionArgument *argument = &lowered->arguments.items[k];
        const IrArgument use = region->arguments.items[k];
        if (use.position < 0)
            continue;
        const char *slot = argument_slot(use.position);
        if (stmt->kind != STMT_KERNEL_DO && value_is_variable(argument->value))
            append_lines(lines, declared_call(patcher, argument->value));
        if (stmt->kind != STMT_KERNEL_DO && argument->passing == PASS_ADDRESS)
            each_reference(argument->value, borrow_operand,
                           &(Borrower){patcher, argument->value, slot, lines});
        StringList tests = {0};
        const char *passing = pass_argument(patcher, slot, argument, &tests);
        append_lines(lines, guarded(tests, passing, text_format("call cufc_pass(%s)", slot)));
        if (stmt->kind == STMT_KERNEL_DO)
            continue;
        append_lines(lines, open_end(patcher, slot, argument));
        VEC_EACH (position, use.arrays) {
            const Value *array = lowered->arguments.items[*position].value;
            append_lines(checks,
                         text_format("call cufc_acc_check_outside(%s, %s, %s, %d_4, %lld_8)",
                                     quoted_name(argument->value), slot,
                                     argument_slot(region->arguments.items[*position].position),
                                     array->rank, (long long)type_bytes(array->type)));
        }
        if (use.may_go_stale && needs_staleness_check(stmt, region, argument))
            afterwards =
                join_lines(afterwards, text_format("call cufc_acc_check_unchanged(%s, %s, %lld_8)",
                                                   quoted_name(argument->value), slot,
                                                   (long long)type_bytes(argument->value->type)));
        append_lines(copies, use_device_copy(patcher, stmt, slot, argument, use, tests));
    }
    append_lines(lines, checks->str);
    append_lines(lines, copies->str);
    if (copies->len)
        append_lines(lines, "call cufc_acc_copy_absent()");
    if (stmt->kind != STMT_KERNEL_DO && region->routines_only_read)
        append_lines(lines, "call cufc_acc_routines_only_read()");
    return launch_block(lowered->function->launcher, region->passed_count, text_finish(lines),
                        config, afterwards);
}

static const char *reallocation_lines(Patcher *patcher, const Reallocation *wanted)
{
    const char *array = text_of(patcher, wanted->target), *model = expr_text(wanted->model->syntax);
    StringList bounds = {0};
    for (int axis = 1; axis <= wanted->target->rank; axis++)
        VEC_PUSH(bounds, wanted->keeps_bounds
                             ? text_format("cufc_lbound(%s, %d, 8):cufc_ubound(%s, %d, 8)", model,
                                           axis, model, axis)
                             : text_format("cufc_size(%s, %d, 8)", model, axis));
    GString *lines = g_string_new(NULL);
    for (int axis = 1; axis <= wanted->target->rank; axis++)
        append_lines(lines, text_format("if (cufc_allocated(%s)) then\nif (cufc_size(%s, %d, 8) /= "
                                        "cufc_size(%s, %d, 8)) deallocate (%s)\nend if",
                                        array, array, axis, model, axis, array));
    const char *allocation =
        allocate_in(patcher, allocation_space(patcher, wanted->target),
                    text_format("%s(%s)", array, comma_list(bounds)), wanted->target->at);
    append_lines(lines,
                 text_format("if (.not. cufc_allocated(%s)) then\n%s\nend if", array, allocation));
    return text_finish(lines);
}

bool has_host_version(const Patcher *patcher, const Stmt *directive)
{
    return directive->kind == STMT_ACC &&
           (patcher->options->host_versions || find_clause(directive, CLAUSE_IF) ||
            find_clause(directive, CLAUSE_SELF) || find_clause(directive, CLAUSE_DEVICE_NUM));
}

// An OpenMP host version keeps its directives, and libgomp runs it.
static void patch_compute_construct(Patcher *patcher, Stmt *directive, const LoweredRegion *region)
{
    const bool stays = has_host_version(patcher, directive);
    use_runtime(patcher);
    for (int k = 0; k < region->reallocations.count && !patcher->options->no_reallocation; k++) {
        const char *lines = reallocation_lines(patcher, &region->reallocations.items[k]);
        add_layer(patcher, lines, NULL);
    }
    add_layer(patcher, open_directive(patcher, directive), END_REGION);
    StmtList body = {0};
    VEC_EACH (stmt, directive->body)
        if (stmt_is_executable(*stmt))
            VEC_PUSH(body, *stmt);
    if (!stays || !body.count)
        hide_directive(patcher, directive);
    if (!body.count)
        return;
    Frame frame;
    frame_begin(patcher, &frame, body.items[0]);
    const char *lines = launch_lines(patcher, directive, region);
    for (; frame.layers.count; frame.layers.count--)
        lines = join_lines(VEC_LAST(frame.layers).opening,
                           join_lines(lines, VEC_LAST(frame.layers).closing));
    frame_end(patcher);
    if (stays) {
        add_layer(patcher, text_format("if (cufc_acc_offloads()) then\n%s\nelse", lines), "end if");
        patch_statements(patcher, directive->body);
        return;
    }
    VEC_EACH (stmt, body)
        edit_replace(patcher->edits, *stmt, stmt == body.items ? lines : "");
}

bool patch_region(Patcher *patcher, Stmt *stmt)
{
    const LoweredRegion *region =
        patcher->lowering ? lowered_region(patcher->lowering, stmt) : NULL;
    if (!region || region->offload || region->function->region->stays_on_host)
        return false;
    if (stmt->kind == STMT_ACC) {
        patch_compute_construct(patcher, stmt, region);
        return true;
    }
    if (stmt->kind == STMT_CONCURRENT)
        add_layer(patcher, open_directive(patcher, stmt), END_REGION);
    else
        patch_statement_data(patcher, stmt);
    edit_replace(patcher->edits, stmt, launch_lines(patcher, stmt, region));
    return true;
}
