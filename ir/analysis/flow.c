// Follows statements forwards, to find which values they take from before and which they are sure
// to replace. One walk serves all variables: it notes each change of what is sure, and takes the
// changes of a branch back at its end.
#include "ir/analysis/effects.h"

#include "base/arena.h"
#include "base/text.h"

typedef struct {
    IrVariableFlow flow;
    uint64_t in_branch[2]; // while two branches are joined
} Tracked;

typedef struct {
    Tracked *tracked;
    uint64_t killed;
} Change;

typedef VEC(Change) ChangeList;

// What is sure at every jump to a label so far.
typedef struct {
    const char *label; // NULL for the end of the statements
    ChangeList sure;
} Landing;

typedef struct {
    VEC(Tracked *) all;
    GHashTable *by_root, *declared;
    ChangeList trail; // each with the earlier value
    VEC(Landing) landings;
    const IrStmt *statement;
    bool is_reachable;
    bool has_jumped; // within the innermost loop
    bool is_in_loop, is_in_switch;
    bool may_follow_write; // under a condition in an inner loop, where an earlier trip may have run
} Walk;

static void set_killed(Walk *walk, Tracked *tracked, uint64_t killed)
{
    if (tracked->flow.own.killed != killed)
        VEC_PUSH_PASSING(walk->trail, (Change){tracked, tracked->flow.own.killed});
    tracked->flow.own.killed = killed;
}

static void follow_access(const IrAccess *access, void *context)
{
    Walk *walk = context;
    IrVariable *root = access->pointer ? NULL : access->root;
    Tracked *tracked = g_hash_table_lookup(walk->by_root, root);
    if (!tracked) {
        tracked = arena_alloc_passing(sizeof(Tracked));
        tracked->flow.root = root;
        g_hash_table_insert(walk->by_root, root, tracked);
        VEC_PUSH_PASSING(walk->all, tracked);
    }
    IrFlow *own = &tracked->flow.own;
    if (root && access->is_indirect) {
        tracked->flow.how_indirect |= access->flow.how;
        return;
    }
    uint64_t unreached = walk->may_follow_write ? 0 : access->flow.unreached & ~own->written;
    if (unreached && !own->unreached)
        tracked->flow.first_unreached = walk->statement;
    own->how |= access->flow.how;
    own->unreached |= unreached;
    own->exposed |= access->flow.exposed & ~own->killed;
    own->written |= access->flow.written;
    own->partial |= access->flow.partial & ~own->killed;
    set_killed(walk, tracked, own->killed | access->flow.killed);
}

// Returns the values that it takes back.
static ChangeList undo(Walk *walk, int mark)
{
    ChangeList undone = {0};
    for (int k = mark; k < walk->trail.count; k++) {
        Tracked *tracked = walk->trail.items[k].tracked;
        VEC_PUSH_PASSING(undone, (Change){tracked, tracked->flow.own.killed});
    }
    for (; walk->trail.count > mark; walk->trail.count--)
        VEC_LAST(walk->trail).tracked->flow.own.killed = VEC_LAST(walk->trail).killed;
    return undone;
}

static void jump_to(Walk *walk, const char *label)
{
    if (!walk->is_reachable)
        return;
    walk->is_reachable = false;
    VEC_EACH (landing, walk->landings) {
        if (!text_equal(landing->label, label))
            continue;
        VEC_EACH (sure, landing->sure)
            sure->killed &= sure->tracked->flow.own.killed;
        return;
    }
    Landing landing = {.label = label};
    VEC_EACH (tracked, walk->all)
        if ((*tracked)->flow.own.killed)
            VEC_PUSH_PASSING(landing.sure, (Change){*tracked, (*tracked)->flow.own.killed});
    VEC_PUSH_PASSING(walk->landings, landing);
}

// Code that a pending jump leads to may jump back here, so those to other labels count too.
static void land_at(Walk *walk, const char *label)
{
    bool is_first = !walk->is_reachable;
    int kept = 0;
    VEC_EACH (landing, walk->landings) {
        if (!text_equal(landing->label, label))
            walk->landings.items[kept++] = *landing;
        if (label && !landing->label)
            continue;
        VEC_EACH (tracked, walk->all)
            (*tracked)->in_branch[0] = 0;
        VEC_EACH (sure, landing->sure)
            sure->tracked->in_branch[0] = sure->killed;
        VEC_EACH (tracked, walk->all)
            set_killed(walk, *tracked,
                       (*tracked)->in_branch[0] &
                           (is_first ? UINT64_MAX : (*tracked)->flow.own.killed));
        is_first = false;
    }
    walk->landings.count = kept;
    walk->is_reachable = true;
}

static void follow(Walk *walk, IrStmtList list);

static void follow_if(Walk *walk, const IrStmt *statement)
{
    const Walk before = *walk;
    ChangeList changes[2];
    bool ends[2];
    walk->may_follow_write |= walk->is_in_loop;
    for (int side = 0; side < 2; side++) {
        walk->is_reachable = before.is_reachable;
        follow(walk, side ? statement->otherwise : statement->body);
        ends[side] = walk->is_reachable;
        changes[side] = undo(walk, before.trail.count);
    }
    for (int side = 0; side < 2; side++)
        VEC_EACH (change, changes[side])
            for (int k = 0; k < 2; k++)
                change->tracked->in_branch[k] =
                    ends[k] ? change->tracked->flow.own.killed : UINT64_MAX;
    for (int side = 0; side < 2; side++)
        for (int k = 0; ends[side] && k < changes[side].count; k++)
            changes[side].items[k].tracked->in_branch[side] = changes[side].items[k].killed;
    for (int side = 0; side < 2; side++)
        for (int k = 0; ends[side] && k < changes[side].count; k++) {
            Tracked *tracked = changes[side].items[k].tracked;
            set_killed(walk, tracked, tracked->in_branch[0] & tracked->in_branch[1]);
        }
    walk->is_reachable = ends[0] || ends[1];
    walk->may_follow_write = before.may_follow_write;
}

// What the body of a loop or a switch assigns is sure only if it is known to run to its end.
static void follow_construct(Walk *walk, IrStmt *construct)
{
    const Walk before = *walk;
    bool is_switch = construct->kind == IR_SWITCH;
    walk->is_in_switch |= is_switch;
    walk->is_in_loop |= !is_switch;
    walk->has_jumped = false;
    VEC_EACH (each, construct->body) {
        if ((*each)->kind == IR_CASE) {
            undo(walk, before.trail.count);
            walk->is_reachable = true;
        }
        follow(walk, (IrStmtList){each, 1, 0});
    }
    bool runs = construct->kind == IR_DO_WHILE ||
                (construct->kind == IR_DO && ir_constant_trips(construct) > 0);
    if (!runs || walk->has_jumped)
        undo(walk, before.trail.count);
    walk->has_jumped = before.has_jumped || (is_switch && walk->has_jumped);
    walk->is_reachable = before.is_reachable;
    walk->is_in_loop = before.is_in_loop;
    walk->is_in_switch = before.is_in_switch;
    walk->may_follow_write = before.may_follow_write;
}

static void follow(Walk *walk, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrStmtKind kind = statement->kind;
        if (kind == IR_DO_WHILE)
            follow_construct(walk, statement);
        if (kind == IR_DECLARE)
            g_hash_table_add(walk->declared, statement->variable);
        walk->statement = statement;
        ir_visit_accesses(statement, NULL, follow_access, walk);
        if (kind == IR_IF) {
            follow_if(walk, statement);
        } else if (kind == IR_DO || kind == IR_WHILE || kind == IR_SWITCH) {
            follow_construct(walk, statement);
        } else if (kind == IR_LABEL) {
            land_at(walk, statement->text);
        } else if (kind == IR_GOTO || kind == IR_RETURN) {
            jump_to(walk, kind == IR_GOTO ? statement->text : NULL);
        } else if (kind == IR_BREAK || kind == IR_CONTINUE) {
            if (!walk->is_in_loop && (kind == IR_CONTINUE || !walk->is_in_switch))
                jump_to(walk, NULL);
            walk->has_jumped = true;
            walk->is_reachable = false;
        } else if (kind == IR_STOP) {
            walk->is_reachable = false;
        } else if (kind != IR_DO_WHILE) {
            follow(walk, statement->body);
        }
    }
}

static IrFlows *flows_of(IrStmtList statements, bool is_lasting)
{
    Walk walk = {
        .by_root = arena_table_passing(), .declared = arena_table_passing(), .is_reachable = true};
    follow(&walk, statements);
    land_at(&walk, NULL);
    void *(*allocate)(size_t) = is_lasting ? arena_alloc : arena_alloc_passing;
    IrFlows *flows = allocate(sizeof(IrFlows));
    flows->by_root = is_lasting ? arena_table() : arena_table_passing();
    flows->all.items =
        (IrVariableFlow **)allocate(sizeof(IrVariableFlow *) * (size_t)walk.all.count);
    VEC_EACH (tracked, walk.all) {
        IrVariable *root = (*tracked)->flow.root;
        if (root && (g_hash_table_contains(walk.declared, root) || root->storage == IR_TABLE))
            continue;
        IrVariableFlow *flow = flows->all.items[flows->all.count++] = allocate(sizeof *flow);
        *flow = (*tracked)->flow;
        g_hash_table_insert(flows->by_root, root, flow);
    }
    return flows;
}

IrFlows *ir_flows(IrStmtList statements)
{
    return flows_of(statements, false);
}

const IrVariableFlow *ir_flow_of(const IrFlows *flows, const IrVariable *root)
{
    static const IrVariableFlow untouched;
    const IrVariableFlow *flow = g_hash_table_lookup(flows->by_root, root);
    return flow ? flow : &untouched;
}

static bool are_equal(const IrFlows *left, const IrFlows *right)
{
    VEC_EACH (each, left->all) {
        const IrVariableFlow *other = ir_flow_of(right, (*each)->root);
        const IrFlow *ours = &(*each)->own, *theirs = &other->own;
        if (ours->how != theirs->how || (*each)->how_indirect != other->how_indirect ||
            ours->exposed != theirs->exposed || ours->written != theirs->written ||
            ours->killed != theirs->killed || ours->partial != theirs->partial)
            return false;
    }
    return left->all.count == right->all.count;
}

// Starts from calls of itself that do nothing, and looks for a fixed point. Its other callees have
// been worked out, with calls of it that may do anything.
static void refine_recursion(IrFunction *function)
{
    enum { MOST_ROUNDS = 6 };
    IrFlows *cautious = function->flows;
    function->flows = flows_of((IrStmtList){0}, false);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const IrFlows *before = function->flows;
        function->flows = flows_of(function->body, true);
        if (are_equal(function->flows, before))
            return;
    }
    function->flows = cautious;
}

IrFlows *ir_function_flows(IrFunction *function)
{
    if (!function->has_sought_flows && function->kind != IR_EXTERNAL) {
        function->has_sought_flows = true;
        function->flows = flows_of(function->body, true);
        if (function->kind == IR_PROCEDURE && function->facts && function->facts->is_recursive)
            refine_recursion(function);
    }
    return function->flows;
}
