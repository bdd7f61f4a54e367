// Chooses the streams whose elements a fused loop keeps in scalars: the arrays that it contracts,
// and other memory where that saves accesses and each element is still stored.
#include "ir/passes/arrays/fusion.h"

enum { FARTHEST_LEVEL = 1 << 30 }; // of an axis without bounds

const IrStreamUse *ir_stream_use_at(const Fusion *fusion, const IrExpr *place)
{
    if (!ir_is_place(place) || place->kind == IR_VARIABLE)
        return NULL;
    VEC_EACH (use, fusion->graph->facts[fusion->stage].uses)
        if (use->stream && use->element && ir_same_expression(use->element, place))
            return use;
    return NULL;
}

// Whether the group reaches the stream's memory through the stream alone.
static bool is_isolated(const Fusion *fusion, const IrStream *stream)
{
    VEC_EACH (stage, fusion->members)
        VEC_EACH (other, fusion->graph->facts[*stage].uses) {
            if (other->stream == stream)
                continue;
            const IrSweptAccess theirs = {other->access, stage_of(fusion, *stage)->span};
            VEC_EACH (user, stream->stages)
                VEC_EACH (use, fusion->graph->facts[*user].uses) {
                    if (use->stream != stream || fusion->grouping->group[*user] != fusion->group)
                        continue;
                    const IrDistance found = ir_find_distance(
                        &fusion->known, (IrSweptAccess){use->access, stage_of(fusion, *user)->span},
                        theirs);
                    if (!found.are_apart || found.stride)
                        return false;
                }
        }
    return true;
}

typedef struct {
    Fusion fusion;
    const IrStream *stream;
    IrVariable *array;
} StandIn;

static IrExpr *element_of_stand_in(IrRewriter *rewriter, IrExpr *expr)
{
    const StandIn *stand_in = rewriter->context;
    const IrStreamUse *use = ir_stream_use_at(&stand_in->fusion, expr);
    const IrStage *stage = stage_of(&stand_in->fusion, stand_in->fusion.stage);
    if (!use || use->stream != stand_in->stream)
        return NULL;
    IrExpr *level = stage->is_sweep ? ir_use(stand_in->fusion.level) : stage->span.first;
    return ir_element(ir_use(stand_in->array), IR_LIST(plus(level, number(use->offset))));
}

// An array with an element for each of the stream's, and its bounds where they are known.
static IrVariable *stand_in_for(const Fusion *fusion, const Window *window)
{
    const IrExpr *element = window->store.element;
    const IrVariable *view =
        element->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(element, 0)) : NULL;
    IrVariable *array = ir_array("stream", fusion->at, IR_LOCAL, element->type, 1);
    array->dimensions[0] =
        (IrDimension){number(-FARTHEST_LEVEL), number(2L * FARTHEST_LEVEL - 1), NULL};
    for (int axis = 0; view && axis < view->rank; axis++) {
        const IrDimension *declared = &view->dimensions[axis];
        int64_t offset = 0;
        if (ir_differ_by(ir_operand(element, axis + 1), ir_use(fusion->level), &offset) &&
            ir_is_fixed(&(IrKnowledge){.fixed = fusion->known.fixed}, declared->lower) &&
            ir_is_fixed(&(IrKnowledge){.fixed = fusion->known.fixed},
                        ir_reachable_extent(view, axis)))
            array->dimensions[0] =
                (IrDimension){plus(declared->lower, number(window->store.offset - offset)),
                              declared->extent, NULL};
    }
    return array;
}

// Finds the levels that the group is sure to assign, if it uses no others and reads none before.
static bool find_stored_levels(const Fusion *fusion, Window *window)
{
    StandIn stand_in = {*fusion, window->stream, stand_in_for(fusion, window)};
    IrKnowledge known = fusion->known;
    IrStmtList users = {0};
    known.index = NULL;
    VEC_EACH (stage, window->stream->stages) {
        stand_in.fusion.stage = *stage;
        if (fusion->grouping->group[*stage] == fusion->group)
            ir_append_all(
                &users, ir_fresh_copy(&(IrRewriter){NULL, element_of_stand_in, &stand_in, true},
                                      ir_stage_statements(&fusion->graph->stages, *stage, *stage)));
    }
    const IrSections found = ir_sections(&known, stand_in.array, users);
    for (int k = 0; !found.exposed.count && k < found.killed.count * found.killed.count; k++) {
        window->stored = (IrSpan){found.killed.items[k / found.killed.count]->first,
                                  found.killed.items[k % found.killed.count]->last};
        const IrBoxList hull = {(IrSpan *[]){&window->stored}, 1, 1};
        if (!ir_boxes_without(&known, stand_in.array, found.written, hull).count &&
            !ir_boxes_without(&known, stand_in.array, hull, found.killed).count)
            return true;
    }
    return false;
}

// Returns the sweeps that assign a stream which stays in memory, if a window pays and is right.
static int count_held_writers(const Fusion *fusion, Window *window)
{
    const IrStream *stream = window->stream;
    int writers = 0, uses = 0;
    VEC_EACH (stage, fusion->members) {
        bool writes = false;
        VEC_EACH (use, fusion->graph->facts[*stage].uses) {
            if (use->stream != stream || !stage_of(fusion, *stage)->is_sweep)
                continue;
            uses++;
            writes |= use->access->flow.how & IR_WRITES;
            if (use->access->flow.how & IR_WRITES && !window->store.element) {
                window->store = *use;
                window->store_stage = *stage;
            }
        }
        writers += writes;
    }
    bool pays = fusion->size <= LARGEST_BODY && writers && uses + writers > 2 &&
                !stream->irregular_use && window->ends[1] - window->ends[0] <= IR_LONGEST_LAG &&
                window->store.element->type->kind <= IR_COMPLEX &&
                !(stream->array && stream->array->rank > 1) &&
                ir_forced(fusion->graph->stages.trial->unit, "hold") >= 0;
    return pays && is_isolated(fusion, stream) && find_stored_levels(fusion, window) ? writers : 0;
}

static IrExpr *name_in(IrExpr *place)
{
    return place->kind == IR_VARIABLE ? place : name_in(ir_operand(place, 0));
}

IrVariable *ir_new_slot(const Fusion *fusion, const Window *window)
{
    const IrVariable *array = window->stream->array;
    IrVariable *slot = array ? ir_new_local(array->name, array->at, array->type)
                             : ir_new_local(name_in(window->store.element)->variable->name,
                                            fusion->at, window->store.element->type);
    slot->initial = array && array->rank > 1 ? NULL : zero_of(slot->type);
    slot->is_temporary = array && array->is_temporary;
    slot->dimensions = array ? NEW_ARRAY(IrDimension, array->rank) : NULL;
    for (int axis = 0; array && axis < array->rank; axis++)
        if (axis != ir_swept_axis(&fusion->graph->stages, array))
            slot->dimensions[slot->rank++] = array->dimensions[axis];
    return slot;
}

void ir_choose_windows(Fusion *fusion, IrExprList *merged)
{
    VEC_EACH (stream, fusion->graph->streams) {
        Window window = {.stream = *stream};
        if (!ir_find_window(fusion->grouping, *stream, fusion->group, window.ends))
            continue;
        int writers =
            ir_is_contracted(fusion->grouping, *stream) ? 1 : count_held_writers(fusion, &window);
        if (!writers)
            continue;
        const IrVariable *root = (*stream)->array ? NULL : (*stream)->sample.access->root;
        if (writers > 1 && root && root->storage != IR_LOCAL)
            VEC_PUSH_PASSING(*merged, name_in(window.store.element));
        window.slots = NEW_PASSING(IrVariable *, window.ends[1] - window.ends[0] + 1);
        for (int64_t k = 0; k <= window.ends[1] - window.ends[0]; k++)
            window.slots[k] = ir_new_slot(fusion, &window);
        VEC_PUSH_PASSING(fusion->windows, window);
    }
}
