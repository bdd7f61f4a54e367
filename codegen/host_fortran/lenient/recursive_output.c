// gfortran's library waits for ever if a function in an output list writes to the same unit.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/statements/statements.h"
#include "parser/fortran/walk.h"

static bool uses_standard_output(const Stmt *stmt)
{
    if (stmt->kind != STMT_IO || !text_equal(stmt->keyword, "write") ||
        stmt->action.specifiers.count == 0)
        return stmt->kind == STMT_IO && text_equal(stmt->keyword, "print");
    const Expr *unit = stmt->action.specifiers.items[0].value;
    return unit->kind == EXPR_STAR ||
           (unit->kind == EXPR_INTEGER && text_equal(unit->literal.text, "6"));
}

static void find_output(Stmt *stmt, void *found)
{
    *(bool *)found |= uses_standard_output(stmt);
}

static bool writes_output(const Unit *unit)
{
    bool found = false;
    for (int i = 0; unit && i < unit->body.count; i++)
        stmt_walk(unit->body.items[i], find_output, &found);
    return found;
}

static void hoist_writing_call(Value *value, void *context)
{
    Patcher *patcher = context;
    if (value->kind == VALUE_IMPLIED_DO)
        return;
    const Symbol *definition = value->kind == VALUE_CALL ? value->symbol->definition : NULL;
    if (!definition || !type_is_known(value->type) || value->rank != 0 || !value->syntax ||
        !writes_output(definition->unit)) {
        value_each_child(value, hoist_writing_call, patcher);
        return;
    }
    patch_read(patcher, value);
    rewrite(patcher, value, hoist_variable(patcher, value));
    *value = (Value){
        .kind = VALUE_LITERAL, .type = value->type, .syntax = value->syntax, .at = value->at};
}

void forgive_recursive_output(Patcher *patcher, const Stmt *stmt, const Expr *item)
{
    if (item->kind != EXPR_IMPLIED_DO && item->info && uses_standard_output(stmt))
        hoist_writing_call(item->info, patcher);
}
