// Removes the long local arrays of each function, a list of statements at a time and from the
// outside in, and says what became of each.
#include "ir/passes/arrays/stages.h"

#include "base/text.h"

enum {
    MOST_STAGES = 400,
    MOST_RETRIED_STAGES = 1200,  // summed over the sets of arrays that are tried for recomputing
    OPERATIONS_PER_ELEMENT = 40, // that a card does in the time in which it moves one
};

typedef struct {
    Location at;
    const char *name, *text;
} Outcome;

typedef struct {
    IrTrial trial;
    VEC(Outcome) outcomes, reasons; // of what was changed, and of the arrays that were not
} Removal;

// ---- Choosing ----

typedef struct {
    IrGrouping grouping;
    bool *is_recomputed; // for each array
} Choice;

typedef enum { NO_ELEMENTS, END_ELEMENTS, ALL_ELEMENTS } Recomputed;

static Choice try_recomputing(const IrStages *original, const Recomputed *wanted)
{
    IrStages stages = ir_copy_stages(original);
    Choice choice = {.is_recomputed = NEW_PASSING(bool, stages.arrays.count)};
    int operations = 0;
    for (int k = 0; k < stages.arrays.count; k++) {
        int added = wanted[k]
                        ? ir_recompute(&stages, stages.arrays.items[k], wanted[k] == END_ELEMENTS)
                        : -1;
        choice.is_recomputed[k] = added >= 0 && wanted[k] == ALL_ELEMENTS;
        operations += MAX(added, 0);
    }
    ir_drop_dead_assignments(&stages);
    choice.grouping = ir_group_stages(stages, ir_forced(stages.trial->unit, "fuse") >= 0);
    choice.grouping.cost += (double)operations / OPERATIONS_PER_ELEMENT;
    return choice;
}

static bool keeps_any(const IrGrouping *grouping)
{
    VEC_EACH (stream, grouping->graph.streams)
        if ((*stream)->array && (*stream)->stages.count && !ir_is_contracted(grouping, *stream))
            return true;
    return false;
}

// Where fusion leaves arrays, their ends are computed again. If that is not enough, so is all that
// can be, and then each array is tried without.
static Choice best_choice(const IrStages *stages)
{
    const int count = stages->arrays.count, forced = ir_forced(stages->trial->unit, "recompute");
    Recomputed *wanted = NEW_PASSING(Recomputed, count);
    Choice least = try_recomputing(stages, wanted), best = least;
    for (Recomputed elements = END_ELEMENTS; elements <= ALL_ELEMENTS; elements++) {
        least = best.grouping.cost < least.grouping.cost ? best : least;
        if (forced < 0 || (!forced && !keeps_any(&least.grouping)))
            return least;
        for (int k = 0; k < count; k++)
            wanted[k] = elements;
        best = try_recomputing(stages, wanted);
    }
    for (int k = count - 1, effort = 0; !forced && k >= 0 && effort < MOST_RETRIED_STAGES; k--) {
        if (!best.is_recomputed[k])
            continue;
        wanted[k] = END_ELEMENTS;
        effort += stages->all.count;
        const Choice tried = try_recomputing(stages, wanted);
        if (tried.grouping.cost <= best.grouping.cost)
            best = tried;
        else
            wanted[k] = ALL_ELEMENTS;
    }
    return forced || best.grouping.cost < least.grouping.cost ? best : least;
}

static Choice choose_for(const IrTrial *trial, IrStmtList list)
{
    IrStages stages = ir_read_stages(trial, list, false);
    const Choice first = best_choice(&stages);
    VEC_EACH (array, stages.arrays)
        if (ir_count_long_axes(*array) > 1) {
            stages = ir_read_stages(trial, list, true);
            const Choice last = best_choice(&stages);
            return last.grouping.cost < first.grouping.cost ? last : first;
        }
    return first;
}

// ---- Lists ----

static const char *outcome_of(const Choice *choice, int array, GHashTable *hosts)
{
    const IrGrouping *grouping = &choice->grouping;
    const IrStream *stream = grouping->graph.streams.items[array];
    const IrVariable *host = g_hash_table_lookup(hosts, stream->array);
    int64_t ends[2];
    if (choice->is_recomputed[array] &&
        (!stream->stages.count || ir_is_contracted(grouping, stream)))
        return "is removed: its elements are computed where they are read";
    if (!stream->stages.count)
        return "is removed where nothing reads it";
    if (host)
        return text_format("takes over the room of '%s': %s", host->name,
                           ir_why_kept(grouping, stream));
    if (!ir_is_contracted(grouping, stream))
        return NULL;
    ir_find_window(grouping, stream, grouping->group[stream->stages.items[0]], ends);
    int levels = (int)(ends[1] - ends[0]) + 1;
    return text_format("%s: one loop keeps %d level%s of it%s",
                       stream->array->rank > 1 ? "loses an axis" : "is removed", levels,
                       levels > 1 ? "s" : "", stream->array->rank > 1 ? "" : " in scalars");
}

static bool is_worth_reading(const IrTrial *trial, IrStmtList list)
{
    const IrStmtList flat = ir_without_blocks(list);
    int loops = 0;
    bool has_array = false;
    VEC_EACH (statement, flat) {
        loops += (*statement)->kind == IR_DO;
        has_array |= (*statement)->kind == IR_DECLARE && ir_is_long_local((*statement)->variable) &&
                     ir_is_plain_array(trial, (*statement)->variable);
    }
    return (has_array || loops > 1) && flat.count - loops < 4 * MOST_STAGES &&
           loops < MOST_STAGES && !ir_has_labels(flat);
}

// Matrices, and vectors that a nest passes over for each level, are usually small. They do better
// with their loops unrolled or shared among lanes, unless that leaves something much larger behind.
static bool is_better_left(const IrGrouping *grouping)
{
    bool keeps_matrix = false, is_quadratic = false, gains[] = {false, false}; // vectors, matrices
    VEC_EACH (each, grouping->graph.streams) {
        const IrStream *stream = *each;
        bool is_matrix = stream->array && ir_count_long_axes(stream->array) > 1;
        gains[is_matrix] |=
            stream->array && (!stream->stages.count || ir_is_contracted(grouping, stream));
        keeps_matrix |= is_matrix && stream->irregular_use;
    }
    for (int k = 0; k < grouping->graph.stages.all.count; k++)
        is_quadratic |= grouping->graph.facts[k].is_quadratic;
    return grouping->graph.stages.arrays.count &&
           ((keeps_matrix && !gains[0]) || (is_quadratic && (keeps_matrix || !gains[1])));
}

// Returns whether it changed the statements.
static bool remove_from(Removal *removal, IrStmtList *list)
{
    const Choice choice = choose_for(&removal->trial, *list);
    const IrGrouping *grouping = &choice.grouping;
    const IrStages *stages = &grouping->graph.stages;
    const int *order = ir_order_groups(grouping), outcomes = removal->outcomes.count;
    IrStmtList body = {0}, out = {0};
    if (is_better_left(grouping)) {
        VEC_EACH (array, stages->arrays)
            VEC_PUSH(removal->reasons,
                     (Outcome){(*array)->at, (*array)->name,
                               "stays: its loops are better unrolled or shared among lanes"});
        return false;
    }
    for (const int *group = order; *group >= 0; group++) {
        IrExprList merged = {0};
        ir_append_group(&body, grouping, *group, &merged);
        VEC_EACH (named, merged)
            VEC_PUSH(removal->outcomes,
                     (Outcome){(*named)->variable->at, (*named)->variable->name,
                               "is stored once: the sweeps that assign it are one loop"});
    }
    GHashTable *hosts = ir_forced(removal->trial.unit, "share") < 0
                            ? arena_table_passing()
                            : ir_share_room(grouping, order, &body);
    GHashTable *gone = arena_table_passing();
    for (int k = 0; k < stages->arrays.count; k++) {
        IrVariable *array = stages->arrays.items[k];
        const char *outcome = outcome_of(&choice, k, hosts);
        if (outcome) {
            g_hash_table_add(gone, array);
            VEC_PUSH(removal->outcomes, (Outcome){array->at, array->name, outcome});
        } else {
            outcome =
                text_format("stays: %s", ir_why_kept(grouping, grouping->graph.streams.items[k]));
            VEC_PUSH(removal->reasons, (Outcome){array->at, array->name, outcome});
        }
    }

    if (removal->outcomes.count == outcomes)
        return false;
    VEC_EACH (scalar, stages->scalars)
        ir_append_declare(&out, *scalar);
    VEC_EACH (statement, body)
        if ((*statement)->kind != IR_DECLARE ||
            !g_hash_table_contains(gone, (*statement)->variable))
            VEC_PUSH(out, *statement);
    *list = out;
    return true;
}

static void refresh(IrTrial *trial)
{
    arena_release_passing();
    ir_refresh_trial(trial);
    ir_find_own_liveness(trial->function);
}

// A block's statements are read with those round it, so only the lists within it are new.
static void remove_within(Removal *removal, IrStmtList *list, bool is_new)
{
    if (is_new && is_worth_reading(&removal->trial, *list) && remove_from(removal, list))
        refresh(&removal->trial);
    VEC_EACH (statement, *list) {
        remove_within(removal, &(*statement)->body,
                      (*statement)->kind != IR_BLOCK || ir_has_labels(*list));
        remove_within(removal, &(*statement)->otherwise, true);
    }
}

// ---- Functions ----

// Whether several loops, one after another, assign the same memory.
static bool assigns_in_turn(IrStmtList list, const IrStmt *loop, GHashTable *assigners)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrExpr *value = statement->kind == IR_EVALUATE ? statement->value : NULL;
        IrExpr *target = loop && value && value->kind == IR_ASSIGN ? ir_operand(value, 0) : NULL;
        IrVariable *root =
            target && ir_count_uses(target, loop->variable) ? ir_locate(target).root : NULL;
        if (root && root->storage != IR_LOCAL && !root->rank) {
            const IrStmt *earlier = g_hash_table_lookup(assigners, root);
            if (earlier && earlier != loop)
                return true;
            g_hash_table_insert(assigners, root, (void *)loop);
        }
        int64_t trips = ir_constant_trips(statement);
        bool is_long = statement->kind == IR_DO && (trips < 0 || trips > IR_LONGEST_SHORT_AXIS);
        if (assigns_in_turn(statement->body, is_long ? statement : loop, assigners) ||
            assigns_in_turn(statement->otherwise, loop, assigners))
            return true;
    }
    return false;
}

static bool is_worth_trying(const IrFunction *function)
{
    const IrFunctionFacts *facts = function->facts;
    if (function->kind > IR_PROCEDURE || facts->is_recursive || facts->is_in_recursion ||
        facts->effects & IR_EFFECT_VOLATILE)
        return false;
    VEC_EACH (variable, facts->variables)
        if ((*variable)->is_team_share)
            return false;
    VEC_EACH (variable, facts->variables)
        if (ir_is_long_local(*variable))
            return true;
    return assigns_in_turn(function->body, NULL, arena_table_passing());
}

// The species of an array, and the copies of a procedure's, have one name and often one outcome.
static void report(IrFunction *function, const Outcome *outcomes, int count)
{
    for (int k = 0; k < count; k++) {
        const Outcome *outcome = &outcomes[k];
        const char *text = text_format("array '%s' %s", outcome->name, outcome->text);
        const char *line = text_format("%s:%d: %s", outcome->at.file ? outcome->at.file : "",
                                       outcome->at.line, text);
        bool is_new = true;
        VEC_EACH (earlier, function->removals)
            is_new &= !text_equal(*earlier, line);
        if (is_new) {
            info_at(outcome->at, "%s", text);
            VEC_PUSH(function->removals, line);
        }
    }
}

static void remove_from_function(const IrUnit *unit, IrFunction *function)
{
    Removal removal = {.trial = ir_begin_trial(function, false)};
    IrTrial *trial = &removal.trial;
    trial->unit = unit;
    if (trial->has_unstructured_jumps)
        return;
    ir_spell_out_clearing(trial, &trial->function->body);
    ir_refresh_trial(trial);
    ir_propagate_integers(trial);
    ir_separate_species(trial);
    ir_regularise_subscripts(trial);
    ir_localise_arrays(trial);
    refresh(trial);
    ir_localise_scalars(trial);
    ir_drop_unused_declarations(trial->function);
    refresh(trial);
    remove_within(&removal, &trial->function->body, true);
    if (removal.outcomes.count) {
        ir_drop_unused_declarations(trial->function);
        ir_adopt(function, trial);
    }
    report(function, removal.outcomes.items, removal.outcomes.count);
    report(function, removal.reasons.items, removal.reasons.count);
}

void ir_remove_arrays(IrUnit *unit)
{
    const IrFunctionList functions = unit->facts->functions;
    bool has_tried = false;
    if (unit->keeps_arrays || unit->placement)
        return;
    ir_find_parameter_aliases(unit);
    VEC_EACH (function, functions) {
        if (!is_worth_trying(*function))
            continue;
        has_tried = true;
        remove_from_function(unit, *function);
        arena_release_passing();
    }
    if (has_tried)
        ir_find_usage(unit);
}
