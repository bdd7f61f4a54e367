// For the CPU, splits a kernel at its barriers into loops over threads, which the host compiler can
// vectorise. thread_loops.h has the terms.
//
// It runs last, and keeps the facts that the printer needs. A kernel comes out with `runs_block`
// and no barrier, or else keeps its meaning and runs on fibers: one that waits in any other way,
// whose threads may disagree on reaching a barrier, or that keeps scratch across one.
#include "ir/passes/cpu/thread_loops.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"
#include "ir/passes/arrays/arrays.h"

enum {
    PLACES = 1024 + 16,        // for the threads of a block, and to stagger arrays over the cache
    MOST_CARRIED_BYTES = 2048, // for each thread; they lie on the host thread's stack
};

static const unsigned OTHER_WAITS = IR_EFFECT_WARP | IR_EFFECT_FENCE | IR_EFFECT_LOCK |
                                    IR_EFFECT_VOLATILE | IR_EFFECT_EXTERNAL | IR_EFFECT_GRID |
                                    IR_EFFECT_CLUSTER | IR_EFFECT_RECURSION;

typedef struct {
    Spine spine;
    VEC(Piece *) pieces;
    Piece *open;
    IrExprList guards; // what the threads that have not returned all meet
    bool may_be_empty; // all threads may have returned since that was last asked
    bool has_mask;     // `guards` consults `has_returned`
    bool has_range;    // some piece's loop is narrowed
    IrVariable *has_returned, *is_any_left, *rank, *indices[3], *first, *last;
} Splitter;

// ---- Cutting the pieces ----

static void use_variable(const Splitter *splitter, Piece *piece, IrVariable *variable)
{
    if (!variable || !g_hash_table_add(piece->names, variable))
        return;
    Local *local = ir_local_of(&splitter->spine, variable);
    if (!local || !local->is_varying)
        return;
    VEC_PUSH(local->users, piece);
    VEC_PUSH(piece->locals, local);
    piece->has_private_values |= !local->formula;
    IrStmt declaration = {.kind = IR_DECLARE, .variable = variable};
    IrExprList parts = {0};
    if (local->formula)
        ir_flatten_expression(local->formula, &parts);
    else if (variable->rank || variable->by_reference)
        parts = ir_all_own_expressions(&declaration);
    VEC_EACH (part, parts)
        use_variable(splitter, piece, ir_plain_variable(*part));
}

static Piece *open_piece(Splitter *splitter, Location at, int depth)
{
    if (splitter->open)
        return splitter->open;
    Piece *piece = splitter->open = NEW(Piece);
    *piece = (Piece){
        .loops = ir_block(at, (IrStmtList){0}), .depth = depth, .names = arena_table_passing()};
    VEC_EACH (guard, splitter->guards)
        VEC_PUSH(piece->guards, *guard);
    VEC_PUSH(splitter->pieces, piece);
    return piece;
}

static void add_statement(Splitter *splitter, IrStmt *statement, int depth)
{
    Piece *piece = open_piece(splitter, statement->at, depth);
    VEC_PUSH(piece->statements, statement);
    IrStmtList inside = {0};
    ir_flatten_statements((IrStmtList){&statement, 1, 0}, &inside);
    VEC_EACH (inner, inside) {
        piece->has_exit |= (*inner)->kind == IR_RETURN || (*inner)->kind == IR_STOP;
        use_variable(splitter, piece, (*inner)->variable);
        IrExprList parts = ir_all_own_expressions(*inner);
        VEC_EACH (part, parts)
            use_variable(splitter, piece, ir_plain_variable(*part));
    }
}

static void consult_mask(Splitter *splitter)
{
    if (!splitter->has_mask)
        VEC_PUSH(splitter->guards, ir_unary(IR_OP_NOT, ir_subscript(ir_use(splitter->has_returned),
                                                                    ir_use(splitter->rank))));
    splitter->has_mask = true;
}

static void close_piece(Splitter *splitter, IrStmtList *out, bool is_last)
{
    Piece *piece = splitter->open;
    if (!piece)
        return;
    splitter->open = NULL;
    VEC_PUSH(*out, piece->loops);
    VEC_EACH (guard, piece->guards) {
        IrExprList parts = {0};
        ir_flatten_expression(*guard, &parts);
        VEC_EACH (part, parts)
            use_variable(splitter, piece, ir_plain_variable(*part));
    }
    if (!is_last && ir_contains(piece->statements, IR_RETURN)) {
        consult_mask(splitter);
        splitter->may_be_empty = true;
    }
}

// What runs once for the block must not run if no thread is left to run it.
static void return_if_empty(Splitter *splitter, IrStmtList *out, Location at, int depth)
{
    close_piece(splitter, out, false);
    if (!splitter->may_be_empty)
        return;
    splitter->may_be_empty = false;
    IrExpr *any = ir_use(splitter->is_any_left);
    IrStmtList vote = {0};
    ir_append_evaluate(out, at, ir_assign(any, ir_integer(any->type, 0)));
    ir_append_evaluate(&vote, at, ir_assign(any, ir_integer(any->type, 1)));
    add_statement(splitter, vote.items[0], depth);
    close_piece(splitter, out, false);
    ir_append(ir_append_if(out, at, ir_unary(IR_OP_NOT, any)), IR_RETURN, at);
}

// Whether a uniform statement can run before the open piece, and so need not end it.
static bool can_precede(const Splitter *splitter, const IrStmt *statement)
{
    const Piece *piece = splitter->open;
    IrExprList own = ir_own_expressions(statement);
    const IrVariable *target = statement->variable;
    if (statement->kind == IR_EVALUATE && statement->value->kind == IR_ASSIGN)
        target = ir_plain_variable(ir_operand(statement->value, 0));
    if (!target || statement->kind == IR_DO ||
        (piece && g_hash_table_contains(piece->names, target)))
        return false;
    bool is_harmless = true, reads = false;
    VEC_EACH (expr, own) {
        reads |= ir_reads_memory(*expr);
        is_harmless &= ir_is_formula(
            &splitter->spine,
            (*expr)->kind == IR_ASSIGN && !(*expr)->op ? ir_operand(*expr, 1) : *expr, false);
    }
    return is_harmless || (!reads && !splitter->may_be_empty && !(piece && piece->has_exit));
}

// Whether the declaration of an array or a reference means the same in every piece.
static bool is_repeatable(const Spine *spine, const IrVariable *variable)
{
    bool is = !variable->initial;
    IrStmt declaration = {.kind = IR_DECLARE, .variable = (IrVariable *)variable};
    IrExprList own = ir_own_expressions(&declaration);
    VEC_EACH (expr, own)
        is = is && ir_is_formula(spine, *expr, true);
    return is;
}

static void add_declaration(Splitter *splitter, IrStmt *declaration, int depth)
{
    IrVariable *variable = declaration->variable;
    bool is_value = !variable->rank && !variable->by_reference &&
                    (variable->type->kind != IR_FIXED_ARRAY || !variable->initial) &&
                    variable->type->kind != IR_NAMED;
    if (is_value && variable->initial) {
        IrStmtList start = {0};
        ir_append_evaluate(&start, declaration->at, ir_assign(ir_use(variable), variable->initial));
        VEC_EACH (statement, start)
            add_statement(splitter, *statement, depth);
    } else if (!is_value && !(variable->rank && is_repeatable(&splitter->spine, variable))) {
        add_statement(splitter, declaration, depth);
        ir_local_of(&splitter->spine, variable)->home = splitter->open;
    }
}

// `if (i > n) return` only adds to what the later pieces ask of a thread.
static bool add_guard(Splitter *splitter, const IrStmt *statement, IrStmtList *out)
{
    IrStmtList body = statement->body;
    while (body.count == 1 && body.items[0]->kind == IR_BLOCK)
        body = body.items[0]->body;
    if (statement->kind != IR_IF || statement->otherwise.count || body.count != 1 ||
        body.items[0]->kind != IR_RETURN ||
        !ir_is_formula(&splitter->spine, statement->value, true))
        return false;
    if (splitter->open && splitter->open->has_private_values &&
        !(splitter->spine.kernel->facts->effects & IR_EFFECT_BARRIER))
        return false;
    close_piece(splitter, out, false);
    ir_split_condition(statement->value, false, &splitter->guards);
    return splitter->may_be_empty = true;
}

// An `if` that picks a range of threads gets a loop of its own, unless values would have to be
// carried for that.
static bool add_range(Splitter *splitter, IrStmt **each, bool ends_piece, IrStmtList *out,
                      int depth)
{
    const IrStmt *branch = *each;
    IrExprList terms = {0};
    if (branch->kind != IR_IF || branch->otherwise.count ||
        (splitter->open && splitter->open->has_private_values))
        return false;
    ir_split_condition(branch->value, true, &terms);
    if (!ir_gives_range(&splitter->spine, terms.items[0]))
        return false;
    IrFlows *flows = ends_piece ? NULL : ir_flows((IrStmtList){each, 1, 0});
    for (int k = 0; flows && k < flows->all.count; k++) {
        const Local *local = ir_local_of(&splitter->spine, flows->all.items[k]->root);
        if (local && local->is_varying && flows->all.items[k]->own.written)
            return false;
    }
    close_piece(splitter, out, false);
    IrStmt *rest = ir_block(branch->at, branch->body);
    int taken = 0;
    while (taken < terms.count && ir_gives_range(&splitter->spine, terms.items[taken]))
        taken++;
    for (int k = terms.count - 1; k >= taken; k--) {
        IrStmtList inner = {0}, *body = ir_append_if(&inner, branch->at, terms.items[k]);
        VEC_PUSH(*body, rest);
        rest = inner.items[0];
    }
    add_statement(splitter, rest, depth);
    for (int k = 0; k < taken; k++)
        VEC_PUSH(splitter->open->guards, terms.items[k]);
    return true;
}

// Returns the list as the block runs it. The original is not changed.
static IrStmtList cut(Splitter *splitter, IrStmtList list, int depth, bool is_top)
{
    const Spine *spine = &splitter->spine;
    bool has_barriers = spine->kernel->facts->effects & IR_EFFECT_BARRIER;
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        bool is_final = each == &VEC_LAST(list);
        const IrVariable *target =
            statement->kind == IR_EVALUATE && statement->value->kind == IR_ASSIGN
                ? ir_plain_variable(ir_operand(statement->value, 0))
                : statement->variable;
        const Local *local = target ? ir_local_of(spine, target) : NULL;
        if (ir_is_block_barrier(statement)) {
            close_piece(splitter, &out, false);
        } else if (g_hash_table_contains(spine->spine, statement)) {
            return_if_empty(splitter, &out, statement->at, depth);
            if (ir_is_loop(statement) && ir_contains(statement->body, IR_RETURN))
                consult_mask(splitter);
            IrStmt *copy = ir_append(&out, statement->kind, statement->at);
            *copy = *statement;
            copy->prefetches = (IrExprList){0};
            copy->body = cut(splitter, statement->body, depth + ir_is_loop(statement), false);
            copy->otherwise = cut(splitter, statement->otherwise, depth, false);
        } else if (ir_is_uniform_statement(spine, statement)) {
            if (!can_precede(splitter, statement))
                return_if_empty(splitter, &out, statement->at, depth);
            VEC_PUSH(out, statement);
        } else if (local && local->formula) {
            continue;
        } else if (statement->kind == IR_DECLARE) {
            add_declaration(splitter, statement, depth);
        } else if (!is_top || !add_guard(splitter, statement, &out)) {
            bool stands_alone = statement->in_lockstep && has_barriers;
            if (stands_alone)
                close_piece(splitter, &out, false);
            if (add_range(splitter, each,
                          is_final || stands_alone || g_hash_table_contains(spine->spine, each[1]),
                          &out, depth))
                stands_alone = true;
            else
                add_statement(splitter, statement, depth);
            if (stands_alone)
                close_piece(splitter, &out, is_top && is_final);
        }
    }
    if (is_top)
        close_piece(splitter, &out, true);
    else if (list.count)
        return_if_empty(splitter, &out, VEC_LAST(list)->at, depth);
    return out;
}

// ---- Values that cross from piece to piece ----

static bool find_carried(Splitter *splitter)
{
    const Spine *spine = &splitter->spine;
    VEC_EACH (each, splitter->pieces) {
        IrFlows *flows = ir_flows((*each)->statements);
        VEC_EACH (flow, flows->all) {
            Local *local = ir_local_of(spine, (*flow)->root);
            if (!local || !local->is_varying || local->formula)
                continue;
            bool has_past = local->users.count > 1 || (*each)->depth > local->depth;
            local->is_carried |= (*flow)->own.how & IR_ESCAPES
                                     ? splitter->pieces.count > 1 || has_past
                                     : has_past && ((*flow)->own.exposed || (*flow)->how_indirect);
        }
        // Flows see through a pointer that has one value, and so do not show it being read.
        VEC_EACH (local, (*each)->locals)
            (*local)->is_carried |= (*local)->variable->type->kind == IR_POINTER &&
                                    (*local)->variable->initial && (*local)->users.count > 1 &&
                                    !(*local)->home;
        VEC_EACH (guard, (*each)->guards)
            splitter->has_range |= ir_gives_range(spine, *guard);
    }
    int64_t bytes = 0;
    VEC_EACH (each, spine->in_order) {
        const Local *local = *each;
        const IrVariable *variable = local->variable;
        // What a piece keeps to itself ends with it, and may be what a pointer or a destructor
        // needs.
        bool must_last = variable->type->kind == IR_NAMED ||
                         (!variable->base && !variable->by_reference &&
                          (variable->facts->marks.own &
                           (IR_MARK_ESCAPES | IR_MARK_PASSED_ON | IR_MARK_ADDRESSED)));
        if (local->home && (local->users.count > 1 || (must_last && splitter->pieces.count > 1)))
            return false;
        if (!local->is_carried)
            continue;
        int64_t count = variable->rank ? ir_constant_size(variable) : 1;
        if (variable->facts->scratch || variable->alignment || count < 0 ||
            count > MOST_CARRIED_BYTES)
            return false;
        bytes += count * MAX(variable->type->bytes, 1);
    }
    return bytes <= MOST_CARRIED_BYTES;
}

// From here on, each piece's declaration of the variable gives it its value or its place.
static void rebind(const Splitter *splitter, const Local *local, IrStmtList *storage)
{
    IrVariable *variable = local->variable;
    // The stack is the block's now, and is quicker to address; but it keeps nothing between trips.
    if (variable->storage == IR_SHARED && !local->depth)
        variable->storage = IR_LOCAL;
    if (!local->is_varying || local->home)
        return;
    variable->initial = local->formula;
    if (!local->is_carried)
        return;
    int64_t count = variable->rank ? MAX(ir_constant_size(variable), 1) : 1;
    IrVariable *places = ir_add_local(splitter->spine.kernel, text_format("%s_of", variable->name),
                                      ir_fixed_array_type(variable->type, PLACES * count));
    ir_append_declare(storage, places);
    IrExpr *rank = ir_use(splitter->rank);
    IrExpr *own = ir_subscript(ir_use(places),
                               ir_binary(IR_OP_MULTIPLY, rank, ir_integer(rank->type, count)));
    variable->by_reference = !variable->rank;
    *(variable->rank ? &variable->base : &variable->initial) =
        variable->rank ? ir_address(own) : own;
}

// ---- The loops ----

static IrExpr *block_size(const Splitter *splitter, int axis)
{
    IrExpr *size = ir_expr(IR_BLOCK_SIZE, splitter->rank->type);
    size->integer = axis;
    return size;
}

static int earlier_first(const void *left, const void *right)
{
    return (*(Local *const *)left)->order - (*(Local *const *)right)->order;
}

static void enter_thread(const Splitter *splitter, const Piece *piece, IrExpr *x,
                         bool only_formulas, IrStmtList *list)
{
    ir_append_evaluate(
        list, piece->loops->at,
        ir_library_call("cufc::enter_thread", ir_scalar_type(IR_VOID, 0),
                        IR_LIST(x, ir_use(splitter->indices[1]), ir_use(splitter->indices[2]))));
    VEC_EACH (local, piece->locals)
        if ((*local)->formula || (!only_formulas && !(*local)->home && !(*local)->variable->rank))
            ir_append_declare(list, (*local)->variable);
}

// Returns whether there was any.
static bool replace_returns(const Splitter *splitter, IrStmtList list, const char *label)
{
    bool found = false;
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        found |= replace_returns(splitter, statement->body, label);
        found |= replace_returns(splitter, statement->otherwise, label);
        statement->in_lockstep = false;
        if (statement->kind != IR_RETURN)
            continue;
        found = true;
        *statement = (IrStmt){.kind = IR_BLOCK, .at = statement->at};
        IrExpr *flag = ir_subscript(ir_use(splitter->has_returned), ir_use(splitter->rank));
        if (splitter->has_mask)
            ir_append_evaluate(&statement->body, statement->at,
                               ir_assign(flag, ir_integer(flag->type, 1)));
        ir_append(&statement->body, IR_GOTO, statement->at)->text = label;
    }
    return found;
}

// Threads do not depend on each other between barriers, so their trips can be the lanes of a vector
// unless they would share the memory of a private variable.
static bool can_vectorise(const Splitter *splitter, IrStmtList body)
{
    IrStmtList all = {0};
    ir_flatten_statements(body, &all);
    VEC_EACH (statement, all) {
        const IrVariable *own = (*statement)->kind == IR_DECLARE ? (*statement)->variable : NULL;
        if (own && !own->base && !own->by_reference &&
            (own->rank || own->type->kind > IR_POINTER || own->facts->changed_unseen))
            return false;
        IrExprList parts = ir_all_own_expressions(*statement);
        VEC_EACH (part, parts)
            if ((*part)->kind == IR_CALL || ir_own_effects(*part) ||
                ir_plain_variable(*part) == splitter->is_any_left)
                return false;
    }
    return true;
}

static IrStmt *append_loop(IrStmtList *list, Location at, IrVariable *index, IrExpr *first,
                           IrExpr *last)
{
    IrStmt *loop = ir_append(list, IR_DO, at);
    loop->variable = index;
    loop->first = first;
    loop->last = last;
    return loop;
}

static void build_loops(const Splitter *splitter, Piece *piece, int number)
{
    Location at = piece->loops->at;
    IrExpr *zero = ir_integer(splitter->rank->type, 0), *ends[3];
    for (int axis = 0; axis < 3; axis++)
        ends[axis] =
            ir_binary(IR_OP_SUBTRACT, block_size(splitter, axis), ir_integer(zero->type, 1));
    if (piece->locals.count)
        qsort(piece->locals.items, (size_t)piece->locals.count, sizeof(Local *), earlier_first);
    IrStmt *planes = append_loop(&piece->loops->body, at, splitter->indices[2], zero, ends[2]);
    IrStmtList *row = &append_loop(&planes->body, at, splitter->indices[1], zero, ends[1])->body;
    IrStmtList narrowing = {0}, thread = {0}, *work = &thread;
    ir_append_evaluate(row, at, ir_assign(ir_use(splitter->first), zero));
    ir_append_evaluate(row, at, ir_assign(ir_use(splitter->last), ends[0]));
    enter_thread(splitter, piece, zero, true, &narrowing);
    int before = narrowing.count;
    ir_append_declare(&thread, splitter->rank);
    enter_thread(splitter, piece, ir_use(splitter->indices[0]), false, &thread);
    VEC_EACH (guard, piece->guards)
        if (ir_gives_range(&splitter->spine, *guard))
            ir_narrow_range(&splitter->spine, *guard, splitter->first, splitter->last, &narrowing,
                            at);
        else
            work = ir_append_if(work, at, *guard);
    if (narrowing.count > before)
        VEC_PUSH(*row, ir_block(at, narrowing));
    VEC_EACH (local, piece->locals)
        if ((*local)->variable->rank && !(*local)->home)
            ir_append_declare(work, (*local)->variable);
    ir_append_all(work, piece->statements);
    IrStmt *loop =
        append_loop(row, at, splitter->indices[0], ir_use(splitter->first), ir_use(splitter->last));
    const char *label = text_format("cufc_next_thread_%d", number);
    loop->is_simd = can_vectorise(splitter, thread);
    VEC_PUSH(loop->body, ir_block(at, thread));
    if (replace_returns(splitter, thread, label))
        ir_append(&loop->body, IR_LABEL, at)->text = label;
}

static void split_kernel(IrFunction *kernel)
{
    Splitter splitter = {0};
    if (!ir_find_spine(&splitter.spine, kernel))
        return;
    const IrType *integer = ir_scalar_type(IR_INT, 4);
    IrStmtList body = {0};
    IrVariable **counters[] = {&splitter.indices[0], &splitter.indices[1], &splitter.indices[2],
                               &splitter.first,      &splitter.last,       &splitter.is_any_left};
    static const char *const NAMES[] = {"thread_x",     "thread_y",    "thread_z",
                                        "first_thread", "last_thread", "is_any_left"};
    for (size_t k = 0; k < G_N_ELEMENTS(counters); k++)
        ir_append_declare(&body, *counters[k] = ir_add_local(kernel, NAMES[k], integer));
    splitter.rank = ir_add_local(kernel, "thread", integer);
    splitter.rank->initial = ir_use(splitter.indices[2]);
    for (int axis = 1; axis >= 0; axis--)
        splitter.rank->initial = ir_binary(
            IR_OP_ADD,
            ir_binary(IR_OP_MULTIPLY, splitter.rank->initial, block_size(&splitter, axis)),
            ir_use(splitter.indices[axis]));
    splitter.has_returned =
        ir_add_local(kernel, "has_returned", ir_fixed_array_type(ir_bool_type(), PLACES));
    splitter.has_returned->initial = ir_expr(IR_AGGREGATE, splitter.has_returned->type);

    IrStmtList spine = cut(&splitter, kernel->body, 0, true);
    if (!find_carried(&splitter) ||
        (!(kernel->facts->effects & IR_EFFECT_BARRIER) && !splitter.has_range))
        return;
    if (splitter.has_mask)
        ir_append_declare(&body, splitter.has_returned);
    VEC_EACH (local, splitter.spine.in_order)
        rebind(&splitter, *local, &body);
    for (int k = 0; k < splitter.pieces.count; k++)
        build_loops(&splitter, splitter.pieces.items[k], k + 1);
    ir_append_all(&body, spine);
    kernel->body = body;
    kernel->runs_block = true;
}

static bool is_candidate(const IrUnit *unit, const IrFunction *kernel)
{
    return unit->is_for_cpu && kernel->kind == IR_KERNEL &&
           !(kernel->facts->effects & OTHER_WAITS) && !kernel->is_cooperative &&
           !kernel->cluster[0] && !(kernel->allows_lanes && unit->forces_lanes);
}

void ir_form_thread_loops(IrUnit *unit)
{
    VEC_EACH (kernel, unit->functions) {
        if (is_candidate(unit, *kernel))
            split_kernel(*kernel);
        arena_release_passing();
    }
}

// ---- Barriers in procedures ----

// One with arrays of its own would keep them across its barriers, and so need fibers in any case.
static bool has_barrier(const IrExpr *call)
{
    const IrFunction *callee = call->function;
    VEC_EACH (variable, callee->facts->variables)
        if (ir_is_long_local(*variable))
            return false;
    return callee->facts->effects & IR_EFFECT_BARRIER;
}

void ir_inline_barriers(IrUnit *unit)
{
    bool has_changed = false;
    VEC_EACH (kernel, unit->functions) {
        if (!is_candidate(unit, *kernel) || !((*kernel)->facts->effects & IR_EFFECT_BARRIER) ||
            !ir_inline_calls(*kernel, (IrInlining){has_barrier, .enters_parallel_loops = true}))
            continue;
        (*kernel)->facts = NULL; // or its old list of statements would be kept
        has_changed = true;
    }
    if (has_changed)
        ir_find_usage(unit);
}
