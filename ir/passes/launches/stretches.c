// Finds the stretches of host code in which launches may be held back: runs of statements that
// start more than one, and that neither observe the device nor call anything that may, except in
// branches that pause the stretch. The loops of stretches that reach a common procedure go into one
// batch.
#include "ir/passes/launches/launches.h"

#include "base/arena.h"
#include "base/text.h"

enum { SEVERAL = 2 };

// Of some statements and all that they call. The flags are those of IrHostStep.
typedef struct {
    bool observes, reads_shared, reads_members, writes_shared, takes_structures;
    bool assigns_memory, queues, reads_exposed;
    int leaves;
    int savings; // launches and waits that might be shared, counted up to SEVERAL
} Summary;

// Stretches and procedures whose loops may meet in the runtime's queue: a union-find forest.
typedef struct Family {
    struct Family *parent;
    IrFunctionList plans;
} Family;

typedef struct {
    IrLaunching *launching;
    GHashTable *summaries;           // by step
    GHashTable *pauses;              // the first steps of the branches that pause
    GHashTable *families;            // by step, for those that a stretch reaches
    VEC(const IrHostStep *) regions; // likewise
} Search;

IrLaunching *ir_launching(IrUnit *unit)
{
    if (!unit->launching) {
        unit->launching = NEW(IrLaunching);
        unit->launching->stretches = arena_table();
        unit->launching->held = arena_table();
    }
    return unit->launching;
}

void ir_add_inner_call(IrHostStep *step, IrHostStep *callee)
{
    IrHostStep *call = NEW(IrHostStep);
    *call = (IrHostStep){.at = step->at, .stands_apart = true, .callee = callee};
    IrHostSteps body = {0};
    VEC_PUSH(body, call);
    VEC_PUSH(step->bodies, body);
}

const IrStretch *ir_stretch_ending(const IrUnit *unit, const void *statement)
{
    return unit->launching ? g_hash_table_lookup(unit->launching->stretches, statement) : NULL;
}

const IrHeldLoop *ir_held_loop(const IrUnit *unit, const IrFunction *kernel)
{
    return unit->launching ? g_hash_table_lookup(unit->launching->held, kernel) : NULL;
}

static void include(Summary *whole, Summary part)
{
    whole->observes |= part.observes;
    whole->reads_shared |= part.reads_shared;
    whole->reads_members |= part.reads_members;
    whole->reads_exposed |= part.reads_exposed;
    whole->writes_shared |= part.writes_shared;
    whole->takes_structures |= part.takes_structures;
    whole->assigns_memory |= part.assigns_memory;
    whole->queues |= part.queues;
    whole->leaves = MAX(whole->leaves, part.leaves);
    whole->savings = MIN(whole->savings + part.savings, SEVERAL);
}

// Whether it may reach memory that the runtime was not shown for its region, and so cannot know to
// be managed: module data, or what lies behind an address that the kernel gets as a mere value.
static bool reaches_unseen_memory(const IrFunction *kernel)
{
    VEC_EACH (use, kernel->facts->inputs)
        if (use->variable->source.exporter)
            return true;
    const IrEffects *effects = ir_effects_with_prologue(kernel);
    VEC_EACH (access, effects->all)
        if (!(*access)->root || (*access)->is_indirect)
            return true;
    return false;
}

static void include_plan(Summary *summary, IrStmtList list, int times)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const IrFunction *kernel = statement->kind == IR_LAUNCH ? statement->value->function : NULL;
        if (kernel && ir_is_batchable(kernel))
            include(summary, (Summary){.savings = times});
        summary->writes_shared |= kernel && reaches_unseen_memory(kernel);
        include_plan(summary, statement->body, ir_is_loop(statement) ? SEVERAL : times);
        include_plan(summary, statement->otherwise, times);
    }
}

// A branch that observes need not end its stretch, if calls can go round it and no jump can pass
// the second of them.
static bool can_pause(const IrHostStep *construct, const IrHostSteps *body, Summary whole)
{
    return construct->chooses && whole.observes && !whole.leaves && !body->items[0]->stands_apart &&
           !VEC_LAST(*body)->stands_apart;
}

// A procedure that is still being summarised is in a recursion, and counts as an observer.
static Summary summarise(Search *search, const IrHostStep *step)
{
    Summary *kept = g_hash_table_lookup(search->summaries, step);
    if (kept)
        return *kept;
    kept = arena_alloc_passing(sizeof *kept);
    *kept = (Summary){.observes = true};
    g_hash_table_insert(search->summaries, (void *)step, kept);
    Summary own = {step->observes,
                   step->reads_shared,
                   step->reads_members,
                   step->writes_shared,
                   step->takes_structures,
                   step->assigns_memory,
                   step->queues,
                   step->reads_exposed,
                   .savings = step->queues || step->launches_kernel};
    VEC_EACH (body, step->bodies) {
        Summary whole = {0};
        VEC_EACH (inner, *body)
            include(&whole, summarise(search, *inner));
        if (can_pause(step, body, whole))
            g_hash_table_add(search->pauses, body->items[0]);
        else
            include(&own, whole);
    }
    if (own.leaves != IR_LEAVES_PROCEDURE)
        own.leaves = MAX(own.leaves - 1, step->leaves);
    if (step->callee) {
        Summary called = summarise(search, step->callee);
        called.leaves = 0;
        include(&own, called);
    }
    if (step->region && step->region->region->stays_on_host) {
        own.observes = true;
    } else if (step->region) {
        include_plan(&own, step->region->body, 1);
        own.savings = MAX(own.savings, step->waits);
    }
    if (step->repeats && own.savings)
        own.savings = SEVERAL;
    // Work of the host's that was meant to run beside the device's must not hold that up.
    own.observes |= step->repeats && !own.savings;
    return *kept = own;
}

static Family *root_of(Family *family)
{
    while (family->parent) {
        family->parent = family->parent->parent ? family->parent->parent : family->parent;
        family = family->parent;
    }
    return family;
}

// A pause goes round any stretch that ends where it does.
static void record(Search *search, IrStretch found)
{
    IrStretch *added = NEW(IrStretch),
              *other = g_hash_table_lookup(search->launching->stretches, found.last->statement);
    *added = found;
    if (other && found.deferral == IR_PAUSES) {
        other->outer = added;
        return;
    }
    added->outer = other;
    g_hash_table_insert(search->launching->stretches, (void *)found.last->statement, added);
}

// Puts the step, and all that it holds or calls, into the family, and records the pauses among
// them.
static void adopt(Search *search, const IrHostStep *step, Family *family)
{
    Family *earlier = g_hash_table_lookup(search->families, step);
    if (earlier) {
        if (summarise(search, step).savings && root_of(earlier) != root_of(family))
            root_of(earlier)->parent = root_of(family);
        return;
    }
    g_hash_table_insert(search->families, (void *)step, family);
    if (step->region && summarise(search, step).savings)
        VEC_PUSH_PASSING(search->regions, step);
    if (step->callee)
        adopt(search, step->callee, family);
    VEC_EACH (body, step->bodies)
        if (g_hash_table_contains(search->pauses, body->items[0]))
            record(search, (IrStretch){body->items[0], VEC_LAST(*body), .deferral = IR_PAUSES});
        else
            VEC_EACH (inner, *body)
                adopt(search, *inner, family);
}

// Where the host may touch managed memory, a region that reaches some must be waited for. The
// runtime can tell which those are, unless one reaches it unseen.
static IrDeferral deferral_for(Summary all)
{
    if (all.reads_exposed && all.writes_shared)
        return IR_DEFERS_NO_WAIT;
    if (!all.reads_shared && !(all.reads_members && all.takes_structures))
        return IR_DEFERS_ANY_WAIT;
    return all.writes_shared ? IR_DEFERS_NO_WAIT : IR_DEFERS_UNSHARED;
}

// The steps are all fit for a stretch, which is cut down to those that start and end with work.
static void add_stretch(Search *search, IrHostStep **first, IrHostStep **past)
{
    while (first < past && !summarise(search, *first).savings)
        first++;
    while (first < past && !summarise(search, past[-1]).savings)
        past--;
    Summary all = {0};
    for (IrHostStep **step = first; step < past; step++)
        include(&all, summarise(search, *step));
    if (all.savings < SEVERAL)
        return;
    record(search, (IrStretch){*first, past[-1], .deferral = deferral_for(all),
                               .leaves_arrays = all.queues && !all.assigns_memory});
    info_at((*first)->at, "the loops from here to line %d may share launches", past[-1]->last_line);
    Family *family = arena_alloc_passing(sizeof *family);
    *family = (Family){0};
    for (IrHostStep **step = first; step < past; step++)
        adopt(search, *step, family);
}

// In what is covered by a stretch already, only the pauses can hold others.
static void search_within(Search *search, const IrHostStep *construct, bool is_covered)
{
    VEC_EACH (body, construct->bodies) {
        const bool is_open = !is_covered || g_hash_table_contains(search->pauses, body->items[0]);
        IrHostStep **first = body->items;
        VEC_EACH (step, *body) {
            // A host directive may apply to a whole nest, which must then stay perfect.
            (*step)->stands_apart |= construct->stands_apart && construct->repeats &&
                                     (*step)->repeats && body->count == 1;
            const Summary summary = summarise(search, *step);
            const bool parts =
                is_open && (summary.observes || summary.leaves || (*step)->stands_apart);
            if (parts) {
                add_stretch(search, first, step);
                first = step + 1;
            }
            search_within(search, *step, !parts);
        }
        if (is_open)
            add_stretch(search, first, body->items + body->count);
    }
}

void ir_form_batches(IrUnit *unit)
{
    if (unit->is_checked || error_count())
        return;
    Search search = {ir_launching(unit),
                     arena_table_passing(),
                     arena_table_passing(),
                     arena_table_passing(),
                     {0}};
    VEC_EACH (procedure, unit->launching->procedures)
        search_within(&search, *procedure, false);
    VEC(Family *) families = {0};
    VEC_EACH (step, search.regions) {
        Family *family = root_of(g_hash_table_lookup(search.families, *step));
        if (!family->plans.count)
            VEC_PUSH_PASSING(families, family);
        VEC_PUSH_PASSING(family->plans, (*step)->region);
    }
    if (!unit->is_from_c)
        ir_batch_kernels(unit);
    VEC_EACH (family, families)
        ir_batch_plans(unit, (*family)->plans);
    ir_choose_tiled_loops(unit);
    if (families.count || unit->launching->batches.count)
        ir_find_usage(unit);
}
