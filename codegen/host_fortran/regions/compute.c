// Writes the host code of a compute region: its launches, and the statements left between them.
#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/regions/calls.h"
#include "codegen/host_fortran/statements/statements.h"
#include "lower/fortran/acc/access.h"
#include "lower/fortran/acc/clauses.h"
#include "lower/fortran/acc/reach.h"
#include "parser/fortran/walk.h"

typedef struct {
    Patcher *patcher;
    const Stmt *directive;
    const AccRegion *region;
    const AccLaunch *launch; // being written
    bool has_scalar_copies;  // in it
    int written;             // of the region's launches
} Compute;

static void patch_list(Compute *compute, StmtList statements);

static const char *borrow_call(const Patcher *patcher, const Value *scalar, bool is_defined)
{
    return if_present(scalar, text_format("call cufc_acc_borrow(%s, %s)",
                                          object_operand(scalar->type, text_of(patcher, scalar)),
                                          actions_text(is_defined ? DATA_OUT : 0)));
}

static const char *scalar_call(const Patcher *patcher, const AccScalar *scalar)
{
    const Value *value = scalar->value;
    if (!value->syntax || !scope_name_of(patcher->frame->scope, value_root(value)))
        return NULL;
    if (scalar->is_shared)
        return borrow_call(patcher, value, scalar->is_defined);
    const char *operand = object_operand(value->type, text_of(patcher, value));
    return scalar->is_defined ? if_present(value, text_format("call cufc_acc_protect(%s)", operand))
                              : NULL;
}

static const char *opening_lines(const Compute *compute, const char *clauses)
{
    GString *lines = g_string_new(clauses);
    if (compute->region->routines_only_read)
        append_lines(lines, "call cufc_acc_routines_only_read()");
    VEC_EACH (variable, compute->region->declared)
        append_lines(lines, declared_call(compute->patcher, *variable));
    VEC_EACH (scalar, compute->region->scalars)
        append_lines(lines, scalar_call(compute->patcher, scalar));
    return text_finish(lines);
}

// The host is about to read these array elements, whose true values may be the device's.
static const char *borrow_elements(const Patcher *patcher, const Accesses *accesses)
{
    const char *lines = NULL;
    bool is_managed = false;
    VEC_EACH (access, accesses->all) {
        const Value *variable = access->variable;
        is_managed |= !variable->rank && variable->space == SPACE_MANAGED;
        if (!is_plain_scalar(variable) && !variable->rank && needs_device_copy(variable))
            lines = join_lines(lines, borrow_call(patcher, variable, false));
    }
    return join_lines(is_managed ? "call cufc_acc_finish_queue()" : NULL, lines);
}

static const char *borrow_for_launch(const Patcher *patcher, const LoweredLoop *loop)
{
    Accesses accesses = {0};
    VEC_EACH (control, loop->mapped) {
        collect_reads(&accesses, control->first->info);
        collect_reads(&accesses, control->last->info);
        collect_reads(&accesses, control->step ? control->step->info : NULL);
    }
    VEC_EACH (argument, loop->arguments)
        if (argument->passing != PASS_ADDRESS || argument->value->base ||
            argument->value->space != SPACE_MANAGED)
            collect_reads(&accesses, argument->value);
    return borrow_elements(patcher, &accesses);
}

static const char *pass_host_data(Patcher *patcher, const char *slot, const LoopArgument *argument,
                                  void *context)
{
    Compute *compute = context;
    Value *value = argument->value;
    if (argument->passing != PASS_ADDRESS || !needs_device_copy(value))
        return NULL;
    patch_address(patcher, value);
    const bool is_whole = value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT;
    const char *lines = pass_address(slot, (Passed){text_of(patcher, value), value->type,
                                                    value->rank, is_whole ? value->symbol : NULL});
    const long long bytes = type_bytes(value->type);
    unsigned actions = argument->is_defined ? DATA_OUT : 0;
    if (follows_components(compute->launch->body, value))
        actions |= DATA_DEEP;
    else if (is_plain_scalar(value)) {
        compute->has_scalar_copies = true;
        return join_lines(lines, text_format("call cufc_acc_use_scalar(%s, %lld_8, %s)", slot,
                                             bytes, actions_text(actions)));
    }
    if (defaults_to_present(compute->directive) &&
        !find_clause(compute->directive, CLAUSE_FIRST_PRIVATE))
        actions |= DATA_PRESENT;
    return join_lines(lines,
                      text_format("call cufc_acc_use(%s, %s, %d_4, %lld_8, %s)", quoted_name(value),
                                  slot, value->rank, bytes, actions_text(actions)));
}

static const char *add_lanes(const char *config, void *context)
{
    const AccLaunch *launch = ((const Compute *)context)->launch;
    const TeamShape *team = launch->team;
    if (!team)
        return config;
    static const char *const WIDTHS[] = {[TEAM_ANY_WIDTH] = "any_width",
                                         [TEAM_WITHIN_WARP] = "within_warp",
                                         [TEAM_WHOLE_WARP] = "whole_warp"};
    return text_format("cufc_acc_with_lanes(%s, %d_4, %s, cufc_acc_%s, %s)", config,
                       launch->loop->mapped.count, team->trips ? team->trips : "-1_8",
                       WIDTHS[team->width], logical_text(team->coalesces));
}

// All the lines of one launch, with the layers that its operands asked for.
static const char *launch_lines(Compute *compute, const AccLaunch *launch)
{
    Patcher *patcher = compute->patcher;
    Frame frame;
    frame_begin(patcher, &frame, launch->body.items[0]);
    const char *borrowing = borrow_for_launch(patcher, launch->loop);
    compute->launch = launch;
    compute->has_scalar_copies = false;
    const char *lines =
        loop_launch(patcher, launch->loop, &(LaunchHooks){pass_host_data, add_lanes, compute});
    for (; frame.layers.count; frame.layers.count--)
        lines = join_lines(VEC_LAST(frame.layers).opening,
                           join_lines(lines, VEC_LAST(frame.layers).closing));
    frame_end(patcher);
    if (compute->has_scalar_copies)
        lines = join_lines(lines, "call cufc_acc_finish_launch()");
    return join_lines(join_lines(launch->before, borrowing), join_lines(lines, launch->after));
}

// Under an `if` clause, the user's statements stay as the alternative.
static void patch_launch_statements(Compute *compute, const AccLaunch *launch)
{
    Edits *edits = compute->patcher->edits;
    const char *lines = NULL;
    for (const AccLaunch *part = launch; part; part = part->next)
        lines = join_lines(lines, launch_lines(compute, part));
    if (!find_clause(compute->directive, CLAUSE_IF)) {
        VEC_EACH (stmt, launch->replaced)
            edit_replace(edits, *stmt, stmt == launch->replaced.items ? lines : "");
        return;
    }
    patch_statements(compute->patcher, launch->replaced);
    edit_enclose(edits, launch->replaced.items[0],
                 text_format("if (cufc_acc_offloads()) then\n%s\nelse", lines), NULL);
    edit_enclose(edits, VEC_LAST(launch->replaced), NULL, "end if");
}

// The arrays of a block live on the device while it runs.
static void create_block_arrays(Patcher *patcher, const Stmt *block)
{
    const Scope *scope = block->info->inner;
    VEC_EACH (each, scope->symbols) {
        const char *name = (*each)->name;
        if ((*each)->kind != SYMBOL_VARIABLE || !(*each)->rank)
            continue;
        edit_lead(patcher->edits, block->body.items[scope->first_executable],
                  text_format("call cufc_acc_enter('%s', %s)", name, name));
        edit_enclose(patcher->edits, VEC_LAST(block->body), NULL,
                     text_format("call cufc_acc_exit('%s', %s)", name, name));
    }
}

static void patch_selectors(Patcher *patcher, const Stmt *associate)
{
    Frame frame;
    frame_begin(patcher, &frame, associate);
    VEC_EACH (association, associate->associations)
        patch_association(patcher, association->value->info);
    frame_end(patcher);
}

static void patch_host_statement(Compute *compute, Stmt *stmt)
{
    Patcher *patcher = compute->patcher;
    const int earlier = compute->written;
    if (!stmt_is_executable(stmt) || (!stmt->body.count && !stmt->branches.count)) {
        patch_statements(patcher, (StmtList){&stmt, 1, 0});
    } else {
        patch_list(compute, stmt->body);
        patch_list(compute, stmt->branches);
    }
    if (stmt->kind == STMT_BLOCK && compute->written > earlier)
        create_block_arrays(patcher, stmt);
    if (stmt->kind == STMT_ASSOCIATE)
        patch_selectors(patcher, stmt);
    Accesses accesses = {0};
    if (stmt_is_executable(stmt))
        collect_own_accesses(&accesses, stmt);
    const char *borrowing = borrow_elements(patcher, &accesses);
    if (borrowing)
        edit_enclose(patcher->edits, stmt, borrowing, NULL);
}

static void patch_list(Compute *compute, StmtList statements)
{
    const AccRegion *region = compute->region;
    for (int i = 0; i < statements.count;) {
        const AccLaunch *next = compute->written < region->launches.count
                                    ? region->launches.items[compute->written]
                                    : NULL;
        if (next && next->replaced.items[0] == statements.items[i]) {
            patch_launch_statements(compute, next);
            compute->written++;
            i += next->replaced.count;
        } else {
            patch_host_statement(compute, statements.items[i++]);
        }
    }
}

void patch_compute_region(Patcher *patcher, Stmt *directive, const AccRegion *region)
{
    Compute compute = {.patcher = patcher, .directive = directive, .region = region};
    const char *opening = open_directive(patcher, directive);
    add_layer(patcher, opening_lines(&compute, opening), END_REGION);
    patch_list(&compute, directive->body);
    release_accesses();
}
