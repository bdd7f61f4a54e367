// Lowers a mapped loop nest to a function that runs one iteration. The host counts the trips.
#include "base/text.h"
#include "lower/c/lowering.h"

static void declare_induction(CBody *body, const CInduction *induction, IrVariable *trip)
{
    const CType *type = induction->variable->type;
    IrExpr *step = ir_cast(trip->type, c_lower_value(body, induction->step));
    IrExpr *first = c_lower_value(body, induction->first);
    IrExpr *value = c_operate(body, induction->subtracts ? C_OP_SUBTRACT : C_OP_ADD,
                              type->kind == C_TYPE_POINTER ? first : ir_cast(trip->type, first),
                              ir_binary(IR_OP_MULTIPLY, ir_use(trip), step), type);
    IrVariable *variable = c_new_variable(body, induction->variable, IR_LOCAL);
    variable->initial = ir_cast(variable->type, value);
    ir_append_declare(body->out, variable);
}

static IrMappedLoop map_level(CBody *body, const CCountedLoop *level)
{
    body->at = level->loop->span.first->at;
    if (!c_is_numbered(level))
        return (IrMappedLoop){c_new_variable(body, level->counter.variable, IR_LOCAL),
                              c_constant_step(level)};
    IrVariable *trip = ir_variable("trip", body->at, IR_LOCAL, c_ir_long());
    declare_induction(body, &level->counter, trip);
    VEC_EACH (follower, level->followers)
        declare_induction(body, follower, trip);
    return (IrMappedLoop){trip, 1};
}

static bool names_grid(const CChevrons *chevrons)
{
    for (int i = 0; chevrons && i < chevrons->grid.count; i++)
        if (chevrons->grid.items[i])
            return true;
    return false;
}

static void capture_outer_extents(CBody *body, const CRegion *region)
{
    VEC_EACH (symbol, region->outer_names)
        c_capture_extents(body, *symbol);
    const CDeclaration *start = region->levels.items[0].loop->start->declaration;
    for (int i = 0; start && i < start->declarators.count; i++)
        c_capture_extents(body, start->declarators.items[i]->symbol);
}

void c_lower_region(CLowering *lowering, const CRegion *region)
{
    Location at = region->statement->span.first->at;
    CBody *body =
        c_new_body(lowering, IR_LOOP, text_format("%s_%d", region->function->name, at.line), at);
    IrFunction *function = body->function;
    body->region = body->launch->region = region;
    function->launcher = body->launch->launcher =
        text_format("cufc_c_%s_loop%d", lowering->tag, lowering->result->launches.count);
    function->explicit_grid = region->levels.count == region->written_depth &&
                              names_grid(region->statement->pragma->chevrons);
    capture_outer_extents(body, region);
    VEC_EACH (level, region->levels)
        VEC_PUSH(function->mapped, (IrMappedLoop){0});
    for (int i = 0; i < region->levels.count; i++)
        function->mapped.items[region->levels.count - 1 - i] =
            map_level(body, &region->levels.items[i]);
    VEC_EACH (statement, region->body) {
        if ((*statement)->kind == C_STMT_BLOCK)
            c_lower_items(body, *statement, 0);
        else
            c_lower_statement(body, *statement);
    }
    c_finish_body(body);
}
