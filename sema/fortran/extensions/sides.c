// `if (on_device())` in a procedure for both sides: each side has only its own branches.
#include "sema/fortran/extensions/extensions.h"

int device_side_of(const Expr *condition)
{
    const Value *value = condition ? condition->info : NULL;
    int side = 1;
    for (; value && (value->kind == VALUE_PARENTHESES ||
                     (value->kind == VALUE_UNARY && value->op == OP_NOT));
         value = value->operands.items[0])
        side = value->kind == VALUE_UNARY ? -side : side;
    bool asks = value && value->kind == VALUE_CALL &&
                text_equal(value->symbol->bind_name, "cufc_on_device");
    return asks ? side : 0;
}

// The host drops the statements that only the device can reach.
void review_sides(const Review *review, const Stmt *branch)
{
    const Stmt *test = branch->kind == STMT_IF ? branch : branch->parent;
    if (device_side_of(test->condition) == (branch == test ? 1 : -1))
        VEC_EACH (stmt, branch->body)
            fix(review, FIX_REMOVE, *stmt, NULL);
}
