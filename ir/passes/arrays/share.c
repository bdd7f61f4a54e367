// Moves an array that stays into the room of an earlier one whose values are no longer needed. The
// lives of the two may meet in one loop: the guest is then placed just behind the host's window.
#include "ir/passes/arrays/stages.h"

typedef struct {
    IrVariable *array;
    const IrStream *occupant;
    int64_t shift; // of the occupant's subscripts
    int last;      // the position of its last group
} Room;

typedef struct {
    const IrVariable *guest;
    IrVariable *host;
    int64_t shift;
} Move;

static IrExpr *moved(IrRewriter *rewriter, IrExpr *expr)
{
    const Move *move = rewriter->context;
    if (expr->kind != IR_ELEMENT || ir_plain_variable(ir_operand(expr, 0)) != move->guest)
        return NULL;
    IrExpr *subscript = ir_rewritten(rewriter, ir_operand(expr, 1));
    return ir_element(ir_use(move->host), IR_LIST(plus(subscript, number(move->shift))));
}

// The first and the last position among the groups at which the stream is used.
static void find_life(const IrGrouping *grouping, const int *order, const IrStream *stream,
                      int life[2])
{
    life[0] = life[1] = -1;
    for (int at = 0; order[at] >= 0; at++)
        VEC_EACH (stage, stream->stages)
            if (grouping->group[*stage] == order[at]) {
                life[0] = life[0] < 0 ? at : life[0];
                life[1] = at;
            }
}

static bool is_loop(const IrGrouping *grouping, int group)
{
    for (int k = group; k < grouping->graph.stages.all.count; k++)
        if (grouping->group[k] == group && grouping->graph.stages.all.items[k].is_sweep)
            return true;
    return false;
}

// Finds the shift, and widens the room, for a guest whose life starts at position `first`.
static bool admit(const IrGrouping *grouping, const int *order, Room *room, const IrStream *guest,
                  int first)
{
    const IrSpan own = ir_axis_span(room->array, 0), wanted = ir_axis_span(guest->array, 0);
    int64_t low = 0, high = 0, theirs[2], ours[2];
    if (room->last > first || room->array->type != guest->array->type ||
        !ir_differ_by(wanted.first, own.first, &low) || !ir_differ_by(wanted.last, own.last, &high))
        return false;
    int64_t shift = -low;
    if (room->last == first) {
        const int group = order[first];
        if (room->occupant->irregular_use || guest->irregular_use || !is_loop(grouping, group))
            return false;
        ir_find_window(grouping, room->occupant, group, theirs);
        ir_find_window(grouping, guest, group, ours);
        shift = grouping->direction[group] > 0 ? MIN(shift, room->shift + theirs[0] - ours[1] - 1)
                                               : MAX(shift, room->shift + theirs[1] - ours[0] + 1);
    }
    const int64_t below = MAX(-(low + shift), 0), above = MAX(high + shift, 0);
    if (below + above > IR_LONGEST_LAG)
        return false;
    const IrDimension declared = room->array->dimensions[0];
    room->array->dimensions = NEW(IrDimension);
    *room->array->dimensions = (IrDimension){minus(declared.lower, number(below)),
                                             plus(declared.extent, number(below + above)), NULL};
    room->shift = shift;
    room->occupant = guest;
    return true;
}

GHashTable *ir_share_room(const IrGrouping *grouping, const int *order, IrStmtList *list)
{
    GHashTable *hosts = arena_table_passing();
    VEC(Room) rooms = {0};
    for (int at = 0; order[at] >= 0; at++)
        VEC_EACH (each, grouping->graph.streams) {
            const IrStream *stream = *each;
            int life[2];
            if (!stream->array || stream->array->rank > 1 || ir_is_contracted(grouping, stream))
                continue;
            find_life(grouping, order, stream, life);
            if (life[0] != at)
                continue;
            int k = 0;
            while (k < rooms.count && !admit(grouping, order, &rooms.items[k], stream, at))
                k++;
            if (k == rooms.count) {
                VEC_PUSH_PASSING(rooms, (Room){stream->array, stream, .last = life[1]});
                continue;
            }
            Room *room = &rooms.items[k];
            Move move = {stream->array, room->array, room->shift};
            room->last = life[1];
            ir_rewrite_statements(&(IrRewriter){NULL, moved, &move, true}, *list);
            g_hash_table_insert(hosts, stream->array, room->array);
        }
    return hosts;
}
