// Launches from device code. The launching thread runs the child's threads one after another, as
// calls of a procedure that takes threadIdx and its kin after the kernel's own arguments.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/procedures.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

void add_position_parameters(Routine *r)
{
    static const char *const names[] = {[BUILTIN_THREAD_INDEX] = "thread",
                                        [BUILTIN_BLOCK_INDEX] = "block",
                                        [BUILTIN_BLOCK_SIZE] = "block_size",
                                        [BUILTIN_GRID_SIZE] = "grid_size"};
    for (int which = BUILTIN_THREAD_INDEX; which <= BUILTIN_GRID_SIZE; which++) {
        for (int axis = 0; axis < LAUNCH_AXES; axis++) {
            const char *name = text_format("%s_%c", names[which], "xyz"[axis]);
            IrVariable *parameter = ir_variable(name, r->at, IR_PARAMETER, int_type());
            VEC_PUSH(r->function->parameters, parameter);
            VEC_PUSH(r->position, ir_use(parameter));
        }
    }
}

void check_child_launch(Routine *r, const Symbol *kernel)
{
    const Stmt *stmt = r->construct->stmt;
    if (stmt->kind != STMT_CALL || !stmt->call.chevrons)
        refuse(r, r->at, "'%s' is a kernel, and needs a launch configuration <<<grid, block>>>",
               kernel->name);
    if (r->captures)
        refuse(r, r->at, "launching kernel '%s' from a directive loop is not supported",
               kernel->name);
    if (!kernel->definition)
        refuse(r, r->at, "launching kernel '%s' from another file's device code is not supported",
               kernel->name);
    if (needs_own_thread(r->lowering, kernel))
        refuse(r, r->at,
               "launching kernel '%s' from device code is not supported: it uses shared data, "
               "waits for other threads, or calls a procedure that reads threadIdx",
               kernel->name);
    if (is_first_report(r, r->at, kernel->name))
        warning_at(r->at, "the launching thread runs all the threads of '%s' itself, in turn",
                   kernel->name);
}

static void add_extents(Routine *r, IrExprList *extents, const Value *size)
{
    IrExpr *given = once(r, lower_scalar(r, size));
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        IrExpr *extent = axis == 0 ? given : number(1);
        if (size->type.class == TYPE_DERIVED)
            extent = select_field(r, given, size->type.derived->components.items[axis]);
        VEC_PUSH(*extents, temporary(r, "extent", int_type(), extent));
    }
}

// The child may change what its arguments were computed from.
static IrExpr *frozen_argument(Routine *r, const IrVariable *parameter, IrExpr *actual)
{
    if (!parameter->by_reference)
        return temporary(r, "argument", actual->type, actual);
    IrExpr *address = ir_address(actual);
    return ir_dereference(temporary(r, "place", address->type, address));
}

void emit_child_launch(Routine *r, IrExpr *call)
{
    const Chevrons *chevrons = r->construct->stmt->call.chevrons;
    IrExprList extents = {0}, arguments = {0};
    add_extents(r, &extents, chevrons->block->info);
    add_extents(r, &extents, chevrons->grid->info);
    for (int k = 0; k < call->operands.count; k++)
        VEC_PUSH(arguments,
                 frozen_argument(r, call->function->parameters.items[k], call->operands.items[k]));
    IrStmtList *outer = r->out;
    IrExpr *position[2 * LAUNCH_AXES]; // the thread's, then its block's
    for (int k = extents.count - 1; k >= 0; k--)
        position[k] = enter_count(r, extents.items[k], false);
    for (int k = 0; k < extents.count; k++)
        VEC_PUSH(arguments, position[k]);
    VEC_EACH (extent, extents)
        VEC_PUSH(arguments, *extent);
    emit_evaluate(r, ir_call(call->function, arguments));
    r->out = outer;
}
