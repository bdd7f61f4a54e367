// Finds a kernel's spine, and which of its variables are uniform.
//
// A load from a uniform address is uniform: it is made once, after every thread has done all that
// precedes it and before any goes on, which is one of the orders that a GPU may choose.
#include "ir/passes/cpu/thread_loops.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"
#include "ir/rewrite.h"

enum { BARRIER = 1, BREAK = 2, CONTINUE = 4, OTHER_WAIT = 8, LOCKSTEP = 16, ATOMIC = 32 };

bool ir_is_block_barrier(const IrStmt *statement)
{
    const IrExpr *call = statement->kind == IR_EVALUATE ? statement->value : NULL;
    return call && call->kind == IR_LIBRARY_CALL &&
           (text_equal(call->text, "cufc_barrier_block") ||
            text_equal(call->text, "cufc_barrier_group"));
}

Local *ir_local_of(const Spine *spine, const IrVariable *variable)
{
    return g_hash_table_lookup(spine->locals, variable);
}

IrVariable *ir_add_local(IrFunction *kernel, const char *name, const IrType *type)
{
    IrVariable *local = ir_new_local(name, kernel->at, type);
    *local->facts = (IrVariableFacts){.marks.own = IR_MARK_WRITTEN, .assignments = 2, .key = -1};
    VEC_PUSH(kernel->facts->variables, local);
    return local;
}

// ---- The spine ----

// What the statement holds, but for the jumps that stay within it. An atomic in an open loop may be
// how a thread waits for another.
static unsigned contents(const IrStmt *statement, GHashTable *known)
{
    unsigned found = statement->kind == IR_BREAK      ? BREAK
                     : statement->kind == IR_CONTINUE ? CONTINUE
                     : ir_is_block_barrier(statement) ? BARRIER
                                                      : 0;
    IrExprList own = found ? (IrExprList){0} : ir_all_own_expressions(statement);
    VEC_EACH (expr, own) {
        unsigned effects = ir_own_effects(*expr) |
                           ((*expr)->kind == IR_CALL ? (*expr)->function->facts->effects : 0);
        found |= (effects & IR_EFFECT_BARRIER ? OTHER_WAIT : 0) |
                 (effects & IR_EFFECT_ATOMIC ? ATOMIC : 0);
    }
    VEC_EACH (inner, statement->body)
        found |= contents(*inner, known) | ((*inner)->in_lockstep ? LOCKSTEP : 0);
    VEC_EACH (inner, statement->otherwise)
        found |= contents(*inner, known) | ((*inner)->in_lockstep ? LOCKSTEP : 0);
    if (ir_is_loop(statement) && statement->kind != IR_DO && (found & ATOMIC))
        found |= OTHER_WAIT;
    found &= ir_is_loop(statement)          ? ~(BREAK | CONTINUE)
             : statement->kind == IR_SWITCH ? ~BREAK
                                            : ~0;
    g_hash_table_insert(known, (void *)statement, GUINT_TO_POINTER(found));
    return found;
}

static bool has_open_jump(IrStmtList list)
{
    const IrStmtList escapes = ir_effects(list)->escapes;
    return ir_contains(escapes, IR_GOTO);
}

// Marks the spine's statements in a list. Its blocks are opened, and a jump forwards is closed in a
// block with all up to its label.
static bool mark_spine(Spine *spine, IrStmtList *list, GHashTable *known, bool has_jumps)
{
    enum { LONGEST_JUMP = 64 };
    IrStmtList marked = {0}, jumping = {0};
    bool has_barriers = spine->kernel->facts->effects & IR_EFFECT_BARRIER, is_sound = true;
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(known, statement));
        bool is_spine = found & (BARRIER | BREAK | CONTINUE);
        if (has_barriers && (found & (is_spine ? OTHER_WAIT : OTHER_WAIT | LOCKSTEP)))
            return false;
        if (jumping.count || (!is_spine && has_jumps && has_open_jump((IrStmtList){each, 1, 0}))) {
            if (is_spine || statement->kind == IR_DECLARE || statement->in_lockstep ||
                jumping.count == LONGEST_JUMP)
                return false;
            VEC_PUSH(jumping, statement);
            if (!has_open_jump(jumping)) {
                VEC_PUSH(marked, ir_block(jumping.items[0]->at, jumping));
                jumping = (IrStmtList){0};
            }
            continue;
        }
        if (is_spine) {
            g_hash_table_add(spine->spine, statement);
            is_sound &= statement->kind != IR_SWITCH &&
                        mark_spine(spine, &statement->body, known, has_jumps) &&
                        mark_spine(spine, &statement->otherwise, known, has_jumps);
        }
        IrStmtList own = {each, 1, 0};
        bool opens = is_spine && statement->kind == IR_BLOCK;
        VEC_EACH (inner, statement->body) // a wider scope would keep scratch for longer
            is_sound &=
                !opens || (*inner)->kind != IR_DECLARE || !(*inner)->variable->facts->scratch;
        ir_append_all(&marked, opens ? statement->body : own);
    }
    if (is_sound && !jumping.count)
        *list = marked;
    return is_sound && !jumping.count;
}

// Threads that skip the kernel's last statement might as well have returned.
static void open_last_branch(Spine *spine)
{
    IrStmtList *body = &spine->kernel->body;
    for (;;) {
        while (body->count && VEC_LAST(*body)->kind == IR_RETURN)
            body->count--;
        IrStmt *last = body->count ? VEC_LAST(*body) : NULL;
        if (!last || last->kind != IR_IF || last->otherwise.count ||
            !g_hash_table_contains(spine->spine, last))
            return;
        body->count--;
        ir_append(ir_append_if(body, last->at, ir_unary(IR_OP_NOT, last->value)), IR_RETURN,
                  last->at);
        ir_append_all(body, last->body);
    }
}

// ---- Variables that would vary for no good reason ----

static IrVariable *rename_in(IrFunction *kernel, IrStmtList list, IrVariable *old)
{
    IrVariable *own = ir_add_local(kernel, old->name, old->type);
    IrRewriter rewriter = {.variables = arena_table_passing()};
    g_hash_table_insert(rewriter.variables, old, own);
    ir_rewrite_statements(&rewriter, list);
    own->facts->changed_unseen = old->facts->changed_unseen;
    IrStmtList all = {0};
    ir_flatten_statements(list, &all);
    VEC_EACH (statement, all)
        (*statement)->prefetches = (IrExprList){0}; // which name the old one
    return own;
}

// Each thread has its own copy of a value argument that it assigns.
static bool copy_assigned_inputs(IrFunction *kernel)
{
    IrStmtList body = {0};
    bool is_sound = true;
    VEC_EACH (use, kernel->facts->inputs) {
        IrVariable *input = use->variable;
        if (!(use->marks.own & IR_MARK_WRITTEN) || input->by_reference || input->source.exporter)
            continue;
        is_sound &= input->type->kind != IR_FIXED_ARRAY;
        if (!is_sound)
            break;
        IrVariable *copy = rename_in(kernel, kernel->body, input);
        copy->initial = ir_use(input);
        ir_append_declare(&body, copy);
    }
    ir_append_all(&body, kernel->body);
    kernel->body = body;
    return is_sound;
}

// A loop within a piece gets an index of its own, if it shares one with a loop of the spine.
static void separate_indices(const Spine *spine)
{
    IrStmtList all = {0};
    GHashTable *indices = arena_table_passing();
    bool has_liveness = false;
    ir_flatten_statements(spine->kernel->body, &all);
    VEC_EACH (loop, all)
        if ((*loop)->kind == IR_DO && g_hash_table_contains(spine->spine, *loop))
            g_hash_table_add(indices, (*loop)->variable);
    VEC_EACH (each, all) {
        IrStmt *statement = *each;
        IrVariable *index = statement->variable;
        if (statement->kind != IR_DO || !g_hash_table_contains(indices, index) ||
            g_hash_table_contains(spine->spine, statement) || index->by_reference ||
            index->facts->changed_unseen)
            continue;
        if (!has_liveness)
            ir_find_own_liveness(spine->kernel);
        has_liveness = true;
        if (ir_is_live_after(statement, index))
            continue;
        IrStmt *loop = NEW(IrStmt);
        *loop = *statement;
        loop->variable = rename_in(spine->kernel, loop->body, index);
        loop->prefetches = (IrExprList){0};
        *statement = (IrStmt){.kind = IR_BLOCK, .at = loop->at};
        ir_append_declare(&statement->body, loop->variable);
        VEC_PUSH(statement->body, loop);
    }
}

// ---- Uniform values ----

static bool is_plain_scalar(const IrVariable *variable)
{
    return variable->storage == IR_LOCAL && !variable->rank && !variable->by_reference &&
           variable->type->kind <= IR_POINTER && !variable->facts->changed_unseen;
}

// Whether the header's function depends on nothing but its operands.
static bool is_arithmetic(const char *function)
{
    static const char *const BITS[] = {"cufc::ishft",  "cufc::shiftl",
                                       "cufc::shiftr", "cufc::shifta",
                                       "cufc::ibits",  "cufc::btest",
                                       "cufc::ibset",  "cufc::ibclr",
                                       "cufc::popcnt", "cufc::leadz",
                                       "cufc::trailz", "min",
                                       "max",          NULL};
    return ir_runs_on_host(function) || g_strv_contains(BITS, function);
}

static bool is_uniform(const Spine *spine, const IrExpr *expr)
{
    if (!expr)
        return true;
    if (expr->kind == IR_VARIABLE) {
        const Local *local = ir_local_of(spine, expr->variable);
        return local ? !local->is_varying : expr->variable->storage != IR_LOCAL;
    }
    if (expr->kind == IR_THREAD_INDEX || expr->kind == IR_CALL || expr->kind == IR_ASSIGN ||
        expr->kind == IR_POST_ASSIGN ||
        (expr->kind == IR_LIBRARY_CALL && !is_arithmetic(expr->text)))
        return false;
    VEC_EACH (operand, expr->operands)
        if (!is_uniform(spine, *operand))
            return false;
    return true;
}

// The expression may assign a uniform scalar.
static bool is_uniform_step(const Spine *spine, const IrExpr *expr)
{
    if (!expr || (expr->kind != IR_ASSIGN && expr->kind != IR_POST_ASSIGN))
        return is_uniform(spine, expr);
    const IrVariable *target = ir_plain_variable(ir_operand(expr, 0));
    return target && is_plain_scalar(target) && is_uniform(spine, ir_operand(expr, 0)) &&
           is_uniform(spine, ir_operand(expr, 1));
}

static bool has_uniform_head(const Spine *spine, const IrStmt *statement)
{
    IrVariable *variable = statement->variable;
    if (variable && (!is_uniform(spine, ir_use(variable)) ||
                     (statement->kind == IR_DO && !is_plain_scalar(variable))))
        return false;
    IrExprList own = ir_own_expressions(statement);
    VEC_EACH (expr, own)
        if (!is_uniform_step(spine, *expr))
            return false;
    return statement->kind != IR_STOP && statement->kind != IR_GOTO && statement->kind != IR_LABEL;
}

bool ir_is_uniform_statement(const Spine *spine, const IrStmt *statement)
{
    bool is = has_uniform_head(spine, statement);
    VEC_EACH (inner, statement->body)
        is = is && ir_is_uniform_statement(spine, *inner);
    VEC_EACH (inner, statement->otherwise)
        is = is && ir_is_uniform_statement(spine, *inner);
    return is;
}

static void list_locals(Spine *spine, const IrStmtList *list, int depth)
{
    VEC_EACH (each, *list) {
        IrVariable *variable = (*each)->variable;
        if ((*each)->kind == IR_DECLARE) {
            bool is_bound = variable->base || variable->by_reference;
            Local *local = NEW(Local);
            *local = (Local){.variable = variable, .scope = list, .depth = depth};
            local->is_varying =
                variable->storage == IR_LOCAL && !is_bound && !is_plain_scalar(variable);
            g_hash_table_insert(spine->locals, variable, local);
            VEC_PUSH(spine->in_order, local);
        } else if (g_hash_table_contains(spine->spine, *each)) {
            list_locals(spine, &(*each)->body, depth + ir_is_loop(*each));
            list_locals(spine, &(*each)->otherwise, depth);
        }
    }
}

static bool make_varying(const Spine *spine, const IrVariable *variable)
{
    Local *local = variable ? ir_local_of(spine, variable) : NULL;
    bool changes = local && !local->is_varying;
    if (changes)
        local->is_varying = true;
    return changes;
}

// Makes varying what the statements that are not uniform assign. Returns whether any changed.
static bool spread_variation(const Spine *spine, IrStmtList list, bool *threads_part)
{
    bool changed = false;
    VEC_EACH (each, list) {
        if (g_hash_table_contains(spine->spine, *each)) {
            *threads_part |= !ir_is_block_barrier(*each) && !has_uniform_head(spine, *each);
            changed |= spread_variation(spine, (*each)->body, threads_part);
            changed |= spread_variation(spine, (*each)->otherwise, threads_part);
            continue;
        }
        if (ir_is_uniform_statement(spine, *each))
            continue;
        IrStmtList inside = {0};
        ir_flatten_statements((IrStmtList){each, 1, 0}, &inside);
        VEC_EACH (statement, inside) {
            const IrVariable *own = (*statement)->variable;
            *threads_part |= (*statement)->kind == IR_DECLARE && own->storage > IR_SHARED &&
                             own->storage != IR_SHARED_ASSUMED;
            changed |= make_varying(spine, own);
            IrExprList parts = ir_all_own_expressions(*statement);
            VEC_EACH (part, parts) {
                bool assigns = (*part)->kind == IR_ASSIGN || (*part)->kind == IR_POST_ASSIGN;
                const IrVariable *target =
                    assigns ? ir_enclosing_scalar(ir_operand(*part, 0)) : NULL;
                changed |= target && is_plain_scalar(target) && make_varying(spine, target);
            }
        }
    }
    return changed;
}

// ---- Formulas ----

bool ir_reads_memory(const IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable)
        return !variable->rank && (variable->by_reference || variable->storage == IR_SHARED);
    bool reads = ir_is_place(expr) && !ir_enclosing_scalar(expr);
    VEC_EACH (operand, expr->operands)
        reads = reads || ir_reads_memory(*operand);
    return reads;
}

bool ir_is_formula(const Spine *spine, const IrExpr *expr, bool lasting)
{
    int64_t divisor = 0;
    const IrVariable *variable = ir_plain_variable(expr);
    const Local *local = variable ? ir_local_of(spine, variable) : NULL;
    if (variable && ir_reads_memory(expr))
        return false;
    if (variable && !local)
        return variable->storage == IR_INPUT || variable->storage == IR_TABLE;
    if (variable)
        return local->formula || (!local->is_varying && (!lasting || local->is_settled));
    if (expr->kind == IR_BINARY && (expr->op == IR_OP_DIVIDE || expr->op == IR_OP_REMAINDER) &&
        (!ir_constant(ir_operand(expr, 1), &divisor) || divisor < 1))
        return false;
    bool is = expr->kind == IR_INTEGER_LITERAL || expr->kind >= IR_THREAD_INDEX ||
              expr->kind == IR_CAST || expr->kind == IR_UNARY || expr->kind == IR_BINARY ||
              expr->kind == IR_CONDITIONAL || (expr->kind >= IR_BASE && expr->kind <= IR_STRIDE) ||
              (expr->kind == IR_MEMBER && ir_enclosing_scalar(expr));
    VEC_EACH (operand, expr->operands)
        is = is && ir_is_formula(spine, *operand, lasting);
    return is;
}

// A variable has a formula if its one assignment is in the scope that declares it, and precedes
// every use. `seen` has the variables that have been named so far.
static void find_formulas(const Spine *spine, const IrStmtList *list, GHashTable *seen, int *order)
{
    VEC_EACH (each, *list) {
        IrStmt *statement = *each;
        IrExpr *value = NULL;
        IrVariable *target = ir_assigned_scalar(statement, &value);
        target = target ? target : statement->variable;
        Local *local = target ? ir_local_of(spine, target) : NULL;
        bool is_only = local && is_plain_scalar(target) && target->facts->assignments == 1 &&
                       !g_hash_table_contains(seen, target);
        if (statement->kind == IR_DECLARE) {
            local->order = ++*order;
            local->is_settled = target->rank;
        }
        if (is_only && value && local->scope == list) {
            local->is_settled = true;
            if (local->is_varying && target->type->kind <= IR_INDEX &&
                ir_is_formula(spine, value, true)) {
                local->formula = ir_cast(target->type, value);
                local->order = ++*order;
            }
        }
        bool is_spine = g_hash_table_contains(spine->spine, statement);
        IrStmtList inside = {each, 1, 0};
        if (!is_spine) {
            inside = (IrStmtList){0};
            ir_flatten_statements((IrStmtList){each, 1, 0}, &inside);
        }
        VEC_EACH (inner, inside) {
            IrExprList parts = ir_all_own_expressions(*inner);
            VEC_EACH (part, parts)
                if ((*part)->kind == IR_VARIABLE)
                    g_hash_table_add(seen, (*part)->variable);
        }
        if (is_spine) {
            find_formulas(spine, &statement->body, seen, order);
            find_formulas(spine, &statement->otherwise, seen, order);
        }
    }
}

bool ir_find_spine(Spine *spine, IrFunction *kernel)
{
    *spine = (Spine){kernel, arena_table_passing(), arena_table_passing(), {0}};
    GHashTable *known = arena_table_passing();
    const bool has_jumps = ir_contains(kernel->body, IR_GOTO);
    bool threads_part = false;
    VEC_EACH (statement, kernel->body)
        contents(*statement, known);
    if (!mark_spine(spine, &kernel->body, known, has_jumps) || !copy_assigned_inputs(kernel))
        return false;
    open_last_branch(spine);
    separate_indices(spine);
    list_locals(spine, &kernel->body, 0);
    while (spread_variation(spine, kernel->body, &threads_part) && !threads_part) {
    }
    int order = 0;
    find_formulas(spine, &kernel->body, arena_table_passing(), &order);
    return !threads_part;
}
