// Gives a team one copy of each of its private arrays. The lanes of a warp interleave their
// scratch, so a share of the elements from each lane makes one run of adjacent elements.
#include "ir/facts.h"
#include "lower/fortran/acc/team.h"
#include "lower/fortran/expressions/expressions.h"

static const char TEAM_START[] = "cufc::team_start";

typedef struct {
    const Teams *teams;
    GHashTable *indexed; // the arrays whose elements are used, and not only their bounds
    TeamWidth width;
} Sharing;

static TeamWidth share_in_function(const Teams *teams, IrFunction *function);

static GHashTable *indexed_arrays(const IrFunction *function)
{
    GHashTable *indexed = arena_table();
    IrStmtList statements = {0};
    ir_flatten_statements(function->body, &statements);
    VEC_EACH (statement, statements) {
        const IrExprList parts = ir_all_own_expressions(*statement);
        VEC_EACH (part, parts)
            if ((*part)->kind == IR_ELEMENT || (*part)->kind == IR_BASE)
                g_hash_table_add(indexed, ir_plain_variable(ir_operand(*part, 0)));
    }
    return indexed;
}

// Returns this lane's share, of which the array becomes a view.
static IrVariable *share_out(IrVariable *array)
{
    IrExpr *size = number(1), *lanes = ir_expr(IR_BLOCK_SIZE, int_type());
    for (int axis = 0; axis < array->rank; axis++)
        size = times(size, at_least_zero(array->dimensions[axis].extent));
    IrVariable *share = ir_array(array->name, array->at, IR_LOCAL, array->type, 1);
    share->dimensions[0] = (IrDimension){
        number(1), combine(IR_OP_DIVIDE, plus(size, minus(lanes, number(1))), lanes), NULL};
    share->placement = IR_PLACE_POOL;
    share->is_temporary = array->is_temporary;
    array->base = ir_library_call(TEAM_START, ir_pointer_type(array->type),
                                  IR_LIST(ir_base(share), ir_bound(IR_EXTENT, share, 0)));
    return share;
}

static bool is_shared_already(const IrVariable *array)
{
    return array->base && array->base->kind == IR_LIBRARY_CALL && array->base->text == TEAM_START;
}

static bool belongs_to_team(const Sharing *sharing, const IrVariable *array, IrRole role)
{
    return array->rank && array->storage == IR_LOCAL && !array->base && !array->initial &&
           (!array->is_temporary || role == ROLE_CALL) &&
           g_hash_table_contains(sharing->indexed, array);
}

static void follow_calls(Sharing *sharing, const IrStmt *statement)
{
    const IrExpr *call = statement->kind == IR_EVALUATE ? statement->value : NULL;
    if (call && call->kind == IR_CALL &&
        g_hash_table_contains(sharing->teams->roles, call->function) &&
        share_in_function(sharing->teams, call->function) != TEAM_ANY_WIDTH)
        sharing->width = TEAM_WHOLE_WARP;
}

// Several teams can split a warp's run only where they all hold the same array at the same time.
// `needed` says whether the arrays of this list are such.
static void share_in_list(Sharing *sharing, IrStmtList *list, IrRole role, TeamWidth needed)
{
    const IrStmtList original = *list;
    *list = (IrStmtList){0};
    VEC_EACH (each, original) {
        IrStmt *statement = *each;
        IrVariable *array = statement->kind == IR_DECLARE ? statement->variable : NULL;
        const IrRole own = GPOINTER_TO_INT(g_hash_table_lookup(sharing->teams->roles, statement));
        if (array && own != ROLE_ONE_LANE && belongs_to_team(sharing, array, role)) {
            ir_append_declare(list, share_out(array));
            g_hash_table_insert(sharing->teams->roles, VEC_LAST(*list),
                                GINT_TO_POINTER(ROLE_ONE_LANE));
        }
        if (array && is_shared_already(array))
            sharing->width = MAX(sharing->width, needed);
        VEC_PUSH(*list, statement);
        follow_calls(sharing, statement);
        if (own == ROLE_ONE_LANE)
            continue;
        share_in_list(sharing, &statement->body, MAX(role, own), TEAM_WHOLE_WARP);
        share_in_list(sharing, &statement->otherwise, MAX(role, own), TEAM_WHOLE_WARP);
    }
}

static TeamWidth share_in_function(const Teams *teams, IrFunction *function)
{
    Sharing sharing = {teams, indexed_arrays(function), TEAM_ANY_WIDTH};
    share_in_list(&sharing, &function->body, ROLE_NONE, TEAM_WITHIN_WARP);
    return sharing.width;
}

TeamWidth complete_team(const Teams *teams, IrFunction *loop)
{
    const IrFunction original = *loop;
    loop->mapped = (__typeof__(loop->mapped)){0};
    VEC_PUSH(loop->mapped, (IrMappedLoop){ir_variable("lane", loop->at, IR_LOCAL, int_type()), 1});
    VEC_EACH (mapped, original.mapped)
        VEC_PUSH(loop->mapped, *mapped);
    return share_in_function(teams, loop);
}
