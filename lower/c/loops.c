// Lowers a nest under `#pragma cuf kernel do` to a region. The host counts the trips.
#include "base/text.h"
#include "ir/region.h"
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

// Opens the loop, whose bounds are in the cufc_config, and returns it.
static IrStmt *open_level(CBody *body, const CCountedLoop *level, int position)
{
    const CSymbol *counter = level->counter.variable;
    const int64_t step = c_is_numbered(level) ? 1 : c_constant_step(level);
    const bool is_own = !c_is_numbered(level) &&
                        (step > 0 || (!counter->type->is_unsigned && counter->type->bytes >= 4));
    body->at = level->loop->span.first->at;
    IrVariable *index = is_own ? c_new_variable(body, counter, IR_LOCAL)
                               : ir_variable("trip", body->at, IR_LOCAL, long_type());
    ir_append_declare(body->out, index);
    IrStmt *loop = ir_append(body->out, IR_DO, body->at);
    loop->variable = index;
    IrExpr **bounds[] = {&loop->first, &loop->last, &loop->step};
    const char *names[] = {"first", "last", "step"};
    for (int k = 0; k < 3; k++) {
        IrVariable *given = ir_variable(text_format("%s_%s", counter->name, names[k]), body->at,
                                        IR_INPUT, long_type());
        given->source = (IrSource){.part = IR_PART_BOUND, .dimension = 3 * position + k};
        *bounds[k] =
            ir_cast(index->type, k == 2 && step ? ir_integer(long_type(), step) : ir_use(given));
    }
    c_redirect(body, &loop->body);
    if (c_is_numbered(level)) {
        declare_induction(body, &level->counter, index);
    } else if (!is_own) {
        IrVariable *copy = c_new_variable(body, counter, IR_LOCAL);
        copy->initial = ir_cast(copy->type, ir_use(index));
        ir_append_declare(body->out, copy);
    }
    VEC_EACH (follower, level->followers)
        declare_induction(body, follower, index);
    return loop;
}

static bool gives_extent(CExprList extents)
{
    VEC_EACH (extent, extents)
        if (*extent)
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
    CBody *body = c_new_body(lowering, IR_REGION,
                             text_format("%s_%d_plan", region->function->name, at.line), at);
    IrFunction *function = body->launch->function = body->function;
    body->region = body->launch->region = region;
    function->launcher = body->launch->launcher =
        text_format("cufc_c_%s_loop%d", lowering->tag, lowering->result->launches.count);
    const CChevrons *chevrons = region->statement->pragma->chevrons;
    const bool has_shape = chevrons && region->levels.count == region->written_depth;
    *(function->region = NEW(IrRegion)) = (IrRegion){
        IR_REGION_LOOP,          region->function->name,
        region->levels.count,    .gives_grid = has_shape && gives_extent(chevrons->grid),
        .gives_axes = has_shape, .gives_block = has_shape && gives_extent(chevrons->block)};
    capture_outer_extents(body, region);
    IrStmtList nest = {0};
    c_redirect(body, &nest);
    for (int k = 0; k < region->levels.count; k++) {
        const CCountedLoop *level = &region->levels.items[k];
        IrStmt *loop = open_level(body, level, region->levels.count - 1 - k);
        *(loop->claims = NEW(IrClaims)) =
            (IrClaims){IR_ORDER_INDEPENDENT, .has_directive = true, .is_collapsed = k > 0};
        VEC_EACH (statement, level->prefix)
            c_lower_statement(body, *statement);
    }
    c_lower_contents(body, VEC_LAST(region->levels).loop->body);
    ir_append_all(&body->hoisted, VEC_LAST(nest)->body); // each iteration's own
    VEC_LAST(nest)->body = body->hoisted;
    ir_append_all(&function->body, nest);
    VEC_EACH (argument, body->launch->arguments)
        VEC_PUSH(function->region->arguments, (IrArgument){.is_needed = true});
}
