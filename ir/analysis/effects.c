// Gathers the accesses of statements, and says which of them may be to the same memory.
#include "ir/analysis/effects.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"

typedef struct {
    IrEffects *effects;
    const IrContext *context;
    GHashTable *labels;
    IrStmtList jumps; // gotos
} Gathering;

static bool is_exposed(const IrAccess *access)
{
    return !access->root || access->pointer || access->root->may_alias ||
           access->root->source.exporter || access->root->exported_by;
}

static void gather_access(const IrAccess *found, void *context)
{
    Gathering *gathering = context;
    IrEffects *effects = gathering->effects;
    IrAccess *access = arena_alloc_passing(sizeof(IrAccess));
    *access = *found;
    access->context = gathering->context;
    IrVariable *key = access->pointer ? NULL : access->root;
    IrAccessGroup *group = g_hash_table_lookup(effects->by_root, key);
    if (!group) {
        group = arena_alloc_passing(sizeof(IrAccessGroup));
        group->root = key;
        g_hash_table_insert(effects->by_root, key, group);
        VEC_PUSH_PASSING(effects->groups, group);
        if (is_exposed(access))
            VEC_PUSH_PASSING(effects->exposed, group);
    }
    VEC_PUSH_PASSING(effects->all, access);
    VEC_PUSH_PASSING(group->all, access);
    if (access->flow.how & IR_WRITES)
        VEC_PUSH_PASSING(group->writes, access);
    if (!access->is_indirect)
        group->written |= access->flow.written;
}

// `loops` and `switches` count those round the list.
static void gather(Gathering *gathering, IrStmtList list, int loops, int switches)
{
    IrEffects *effects = gathering->effects;
    const IrContext *outer = gathering->context;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrStmtKind kind = statement->kind;
        IrContext *context = arena_alloc_passing(sizeof(IrContext));
        *context = (IrContext){outer, statement};
        gathering->context = context;
        if (kind == IR_DECLARE)
            g_hash_table_add(effects->declared, statement->variable);
        ir_visit_accesses(statement, effects->declared, gather_access, gathering);
        IrExprList parts = ir_all_own_expressions(statement);
        VEC_EACH (part, parts)
            effects->kinds |= ir_own_effects(*part) |
                              ((*part)->kind == IR_CALL ? (*part)->function->facts->effects : 0);
        if (kind == IR_LABEL)
            g_hash_table_add(gathering->labels, (void *)intern(statement->text));
        if (kind == IR_GOTO)
            VEC_PUSH_PASSING(gathering->jumps, statement);
        effects->has_jumps |= kind >= IR_BREAK && kind <= IR_RETURN;
        if (kind == IR_RETURN || (kind == IR_CONTINUE && !loops) ||
            (kind == IR_BREAK && !loops && !switches))
            VEC_PUSH_PASSING(effects->escapes, statement);
        gather(gathering, statement->body, loops + ir_is_loop(statement),
               switches + (kind == IR_SWITCH));
        gather(gathering, statement->otherwise, loops, switches);
        gathering->context = outer;
    }
}

IrEffects *ir_effects(IrStmtList statements)
{
    IrEffects *effects = arena_alloc_passing(sizeof(IrEffects));
    *effects = (IrEffects){.by_root = arena_table_passing(), .declared = arena_table_passing()};
    Gathering gathering = {effects, .labels = arena_table_passing()};
    gather(&gathering, statements, 0, 0);
    VEC_EACH (jump, gathering.jumps)
        if (!g_hash_table_contains(gathering.labels, intern((*jump)->text)))
            VEC_PUSH_PASSING(effects->escapes, *jump);
    return effects;
}

const IrAccessGroup *ir_accesses_to(const IrEffects *effects, const IrVariable *root)
{
    static const IrAccessGroup none;
    const IrAccessGroup *group = g_hash_table_lookup(effects->by_root, root);
    return group ? group : &none;
}

// ---- Aliasing ----

int ir_path_steps(const IrAccess *access, const IrStep **steps)
{
    int count = 0;
    for (const IrStep *step = access->path; step; step = step->outer)
        count++;
    int position = count;
    for (const IrStep *step = access->path; step; step = step->outer)
        if (--position < IR_MOST_STEPS)
            steps[position] = step;
    return MIN(count, IR_MOST_STEPS);
}

bool ir_steps_match(const IrStep *left, const IrStep *right)
{
    const IrExpr *one = left->part, *other = right->part;
    if (one->kind != other->kind || one->operands.count != other->operands.count)
        return false;
    if (one->kind == IR_VARIABLE || ir_operand(one, 0)->kind == IR_VARIABLE)
        return one->variable == other->variable &&
               (one->kind != IR_SUBSCRIPT ||
                ir_same_expression(ir_operand(one, 0), ir_operand(other, 0)));
    return true;
}

static bool select_different_members(const IrAccess *left, const IrAccess *right)
{
    const IrStep *ours[IR_MOST_STEPS], *theirs[IR_MOST_STEPS];
    int count = ir_path_steps(left, ours), other_count = ir_path_steps(right, theirs);
    for (int k = 0; k < MIN(count, other_count) && ir_steps_match(ours[k], theirs[k]); k++)
        if (ours[k]->part->kind == IR_MEMBER &&
            !text_equal(ours[k]->part->text, theirs[k]->part->text))
            return true;
    return false;
}

static const char *exporter_of(const IrVariable *variable)
{
    return variable->source.exporter ? variable->source.exporter : variable->exported_by;
}

// Whether `other`, which is NULL for an untraced pointer, may lead into the root's memory.
static bool is_open_to(const IrVariable *root, const IrVariable *other)
{
    if (!root || root->may_alias || !root->facts)
        return !root || root->may_alias;
    const bool is_untraced = !other || (other->facts && other->facts->is_redirected);
    return root->facts->marks.own & (IR_MARK_ESCAPES | IR_MARK_ADDRESSED) ||
           root->facts->is_redirected ||
           (is_untraced && root->facts->marks.target & IR_MARK_ESCAPES);
}

bool ir_may_alias(const IrAccess *left, const IrAccess *right)
{
    const IrVariable *one = left->pointer ? NULL : left->root;
    const IrVariable *other = right->pointer ? NULL : right->root;
    if (one && one == other)
        return left->is_indirect == right->is_indirect && left->leaves & right->leaves &&
               !select_different_members(left, right);
    if (one && other && exporter_of(one) && text_equal(exporter_of(one), exporter_of(other)))
        return true;
    if (one && other && one->knows_aliases && other->knows_aliases) {
        VEC_EACH (alias, one->aliases)
            if (*alias == other)
                return true;
        return false;
    }
    // A variable that is declared here can be reached only through a pointer.
    if (one && other && (one->storage == IR_LOCAL || other->storage == IR_LOCAL))
        return false;
    return is_open_to(one, other) && is_open_to(other, one);
}

static bool any_aliases(IrAccessList writes, const IrAccess *access)
{
    VEC_EACH (write, writes)
        if (ir_may_alias(*write, access))
            return true;
    return false;
}

bool ir_may_change(const IrEffects *effects, const IrAccess *access)
{
    const IrAccessGroup *own = ir_accesses_to(effects, access->pointer ? NULL : access->root);
    if (g_hash_table_contains(effects->declared, access->root) ||
        any_aliases(own->writes, access) ||
        any_aliases(ir_accesses_to(effects, NULL)->writes, access))
        return true;
    for (int k = 0; is_exposed(access) && k < effects->exposed.count; k++)
        if (any_aliases(effects->exposed.items[k]->writes, access))
            return true;
    return false;
}

typedef struct {
    const IrEffects *effects;
    bool varies;
} Variance;

static void check_access(const IrAccess *access, void *context)
{
    Variance *variance = context;
    variance->varies |= access->flow.how & IR_WRITES || ir_may_change(variance->effects, access);
}

bool ir_is_invariant(const IrEffects *effects, IrExpr *expr)
{
    const IrStmt holder = {IR_EVALUATE, .value = expr};
    Variance variance = {effects, false};
    IrExprList parts = ir_all_own_expressions(&holder);
    VEC_EACH (part, parts)
        variance.varies |= (*part)->kind >= IR_THREAD_INDEX || ir_own_effects(*part) ||
                           ((*part)->kind == IR_CALL && (*part)->function->facts->effects) ||
                           g_hash_table_contains(effects->declared, ir_plain_variable(*part));
    if (!variance.varies)
        ir_visit_accesses(&holder, NULL, check_access, &variance);
    return !variance.varies;
}
