// Offers a launch to the library routine that the front end has found for its loops. The launch
// remains for whatever the library turns down.
#include "ir/passes/regions/regions.h"

static void offer(IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind != IR_LAUNCH) {
            offer(statement->body);
            offer(statement->otherwise);
            continue;
        }
        const IrStmtList levels = statement->launch->levels;
        const IrExprList product =
            levels.count ? ir_claims(levels.items[0])->product : (IrExprList){0};
        if (!product.count)
            continue;
        IrStmtList test = {0};
        IrExpr *is_taken = ir_plan_call("multiplies", ir_bool_type(), product);
        IrStmtList *otherwise = ir_append_if(&test, statement->at, negation(is_taken));
        VEC_PUSH(*otherwise, statement);
        *each = test.items[0];
    }
}

void ir_offer_to_libraries(IrFunction *region)
{
    offer(region->body);
}
