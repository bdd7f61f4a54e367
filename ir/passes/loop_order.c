// Neighbouring threads take neighbouring trips of a directive's innermost mapped loop, so that loop
// should run along the arrays' first dimension. Where another does, the two change places: the
// iterations are independent, and the user asked for no particular grid.
#include "ir/facts.h"

#include "ir/build.h"

enum { LONGEST_NEAR_STEP = 4 };

// Whether a step of the variable moves the subscript by a few elements at most.
static bool moves_little(const IrExpr *subscript, const IrVariable *variable)
{
    int64_t factor = 0;
    if (subscript->kind == IR_BINARY && subscript->op == IR_OP_MULTIPLY)
        for (int side = 0; side < 2; side++)
            if (ir_count_uses(ir_operand(subscript, side), variable) &&
                (!ir_constant(ir_operand(subscript, 1 - side), &factor) ||
                 factor > LONGEST_NEAR_STEP || factor < -LONGEST_NEAR_STEP))
                return false;
    VEC_EACH (operand, subscript->operands)
        if (!moves_little(*operand, variable))
            return false;
    return true;
}

// Accesses to device memory that a warp would make in one piece, and in many, if its threads
// differed in one variable.
typedef struct {
    int near, far;
} Accesses;

static Accesses accesses_along(const IrFunction *loop, const IrVariable *variable)
{
    Accesses accesses = {0};
    VEC_EACH (each, loop->facts->expressions) {
        const IrExpr *expr = *each;
        bool is_element = expr->kind == IR_ELEMENT || expr->kind == IR_SUBSCRIPT;
        if (!is_element || !ir_count_uses(expr, variable))
            continue;
        const IrExpr *first = ir_operand(expr, 1);
        bool is_near = ir_count_uses(first, variable) == ir_count_uses(expr, variable) &&
                       moves_little(first, variable);
        accesses.near += is_near;
        accesses.far += !is_near;
    }
    return accesses;
}

// A transpose has as much against either order, and keeps the user's.
static int best_level(const IrFunction *loop)
{
    int best = 0, fewest_far = (accesses_along(loop, loop->mapped.items[0].variable).far + 1) / 2;
    for (int level = 1; level < loop->mapped.count && fewest_far > 0; level++) {
        Accesses accesses = accesses_along(loop, loop->mapped.items[level].variable);
        if (accesses.far < fewest_far && accesses.near > accesses.far) {
            best = level;
            fewest_far = accesses.far;
        }
    }
    return best;
}

void ir_order_loops(IrFunction *loop)
{
    bool threads_interact = loop->facts->effects & ~(unsigned)IR_EFFECT_ATOMIC;
    int level = loop->explicit_grid || threads_interact ? 0 : best_level(loop);
    if (level == 0)
        return;
    IrMappedLoop chosen = loop->mapped.items[level];
    loop->mapped.items[level] = loop->mapped.items[0];
    loop->mapped.items[0] = chosen;
    loop->facts->swapped_level = level;
    info_at(loop->at, "neighbouring threads run along '%s', which steps through adjacent elements",
            chosen.variable->name);
}
