// Neighbouring threads take neighbouring trips of a directive's innermost mapped loop, so that loop
// should run along the arrays' first dimension. Where another does, the two change places: the
// iterations are independent, and the user asked for no particular grid.
#include "ir/passes/mapping/mapping.h"

enum { STORE_COST = 3 }; // the cache gathers scattered loads, but not stores

static IrLocality accesses_along(const IrEffects *effects, const IrMappedLoop *level)
{
    IrLocality total = {0};
    VEC_EACH (access, effects->all) {
        IrLocality own = ir_locality(effects, *access, level->variable);
        const int cost = (*access)->flow.how & IR_WRITES ? STORE_COST : 1;
        total.near += cost * own.near;
        total.far += cost * own.far;
    }
    return total;
}

// The user's order stands unless another is far better.
static int best_level(const IrFunction *loop)
{
    const IrEffects *effects = ir_effects(loop->body);
    int best = 0, fewest_far = (accesses_along(effects, &loop->mapped.items[0]).far + 1) / 2;
    for (int level = 1; level < loop->mapped.count && fewest_far > 0; level++) {
        IrLocality accesses = accesses_along(effects, &loop->mapped.items[level]);
        if (accesses.far < fewest_far && accesses.near > accesses.far) {
            best = level;
            fewest_far = accesses.far;
        }
    }
    return best;
}

void ir_order_loops(IrFunction *loop)
{
    bool threads_interact = loop->facts->effects & ~(unsigned)(IR_EFFECT_ATOMIC | IR_EFFECT_OUTPUT);
    int level =
        loop->explicit_grid || threads_interact || loop->mapped.count == 1 ? 0 : best_level(loop);
    if (level == 0)
        return;
    IrMappedLoop chosen = loop->mapped.items[level];
    loop->mapped.items[level] = loop->mapped.items[0];
    loop->mapped.items[0] = chosen;
    ir_mapping_of(loop)->swapped_level = level;
    info_at(loop->at, "neighbouring threads run along '%s', which steps through adjacent elements",
            chosen.variable->name);
}
