// Decides how many gangs and threads a region has, as the program sees them.
//
// Almost always it sees one, whose loops are then spread over the whole device: the executors'
// block dissolves. But a program can tell, by asking for their numbers, by counting in code that
// each of them runs, or by keeping values in a private array from one iteration to the next. The
// block then becomes a loop over the executors, each of which takes its part of the shared loops.
// Threads that wait for one another take several such loops (phases.c).
// Afterwards no block has claims, and no query is left.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

enum { MOST_THREADS = 1024 };

static const char *const NUMBER_QUERIES[] = {
    [IR_GANGS] = "cufc_omp_get_team_num", [IR_THREADS] = "cufc_omp_get_thread_num"};
static const char *const COUNT_QUERIES[] = {
    [IR_GANGS] = "cufc_omp_get_num_teams", [IR_THREADS] = "cufc_omp_get_num_threads"};

typedef struct {
    IrFunction *region;
    IrStmt *block;
    IrLevel level;
    IrStmtList shared; // the loops whose iterations they divide among them
    bool are_several;  // so what only the first runs has no such loop
} Executors;

static bool asks_for(const IrStmt *loop, IrLevel level)
{
    return loop->kind == IR_DO &&
           (level == IR_GANGS ? ir_claims(loop)->asks_gang : ir_claims(loop)->asks_thread);
}

static bool any_asks_for(IrStmtList list, IrLevel level)
{
    VEC_EACH (statement, list)
        if (asks_for(*statement, level) || any_asks_for((*statement)->body, level) ||
            any_asks_for((*statement)->otherwise, level))
            return true;
    return false;
}

// An independent loop that names no level belongs to the nearest executors round it. So does one
// for workers or lanes, as with nvfortran, unless the gangs have loops of their own.
static void find_shared_loops(Executors *executors, IrStmtList list, bool are_nearest)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        const IrClaims *claims = ir_claims(statement);
        if (executors->are_several && claims->teamwork == IR_FIRST_THREAD)
            continue;
        if (asks_for(statement, executors->level) ||
            (are_nearest && claims->order == IR_ORDER_INDEPENDENT && !claims->asks_thread &&
             !((claims->asks_vector || claims->asks_worker) &&
               any_asks_for(executors->block->body, executors->level)) &&
             !any_asks_for(statement->body, executors->level))) {
            VEC_PUSH(executors->shared, statement);
        } else if (claims->executors != executors->level) {
            find_shared_loops(executors, statement->body, are_nearest && !claims->executors);
            find_shared_loops(executors, statement->otherwise, are_nearest);
        }
    }
}

static IrStmt *shared_loop_round(const Executors *executors, const IrAccess *access)
{
    for (const IrContext *outer = access->context->outer; outer; outer = outer->outer)
        VEC_EACH (loop, executors->shared)
            if (*loop == outer->statement)
                return *loop;
    return NULL;
}

// ---- Queries ----

// The statements' first call of a function of the device header whose name starts so, or of one
// that has loops to share if `name` is NULL. It passes over `skipped`, and over other executors of
// `level`.
static const IrStmt *find_call(IrStmtList list, const char *name, IrLevel level, IrStmtList skipped)
{
    VEC_EACH (each, list) {
        bool is_skipped = level && ir_claims(*each)->executors == level;
        VEC_EACH (loop, skipped)
            is_skipped |= *loop == *each;
        if (is_skipped)
            continue;
        const IrExprList all = ir_all_own_expressions(*each);
        VEC_EACH (expr, all)
            if (name ? (*expr)->kind == IR_LIBRARY_CALL && g_str_has_prefix((*expr)->text, name)
                     : (*expr)->kind == IR_CALL && (*expr)->function->has_vector_loops)
                return *each;
        const IrStmt *inner = find_call((*each)->body, name, level, skipped);
        inner = inner ? inner : find_call((*each)->otherwise, name, level, skipped);
        if (inner)
            return inner;
    }
    return NULL;
}

const IrStmt *ir_find_query(IrStmtList list)
{
    return find_call(list, "cufc_omp_", IR_NO_LEVEL, (IrStmtList){0});
}

static IrExpr *as_answer(IrRewriter *rewriter, IrExpr *expr)
{
    IrExpr *answer = expr->kind == IR_LIBRARY_CALL
                         ? g_hash_table_lookup(rewriter->context, intern(expr->text))
                         : NULL;
    return answer ? ir_cast(expr->type, answer) : NULL;
}

static void answer_within(IrRewriter *rewriter, IrStmtList list, IrLevel level)
{
    VEC_EACH (statement, list) {
        if (level && ir_claims(*statement)->executors == level)
            continue;
        ir_rewrite_own(rewriter, *statement);
        answer_within(rewriter, (*statement)->body, level);
        answer_within(rewriter, (*statement)->otherwise, level);
    }
}

static void answer(IrStmtList list, IrLevel level, const char *query, IrExpr *value)
{
    if (!find_call(list, query, level, (IrStmtList){0}))
        return;
    IrRewriter rewriter = {.replace = as_answer, .context = arena_table_passing()};
    g_hash_table_insert(rewriter.context, (void *)intern(query), value);
    answer_within(&rewriter, list, level);
}

static IrExpr *thread_limit(const IrFunction *region)
{
    IrExpr *given = region->region->thread_limit;
    return given ? combine(IR_OP_MIN, given, number(MOST_THREADS)) : number(MOST_THREADS);
}

// ---- Private arrays ----

// Where each shared loop fills the array and then reads it, it is work space, and each iteration
// gets its own. A program that gives the count may know which iterations follow one another.
static bool sink_work_array(const Executors *executors, IrVariable *array,
                            const IrAccessGroup *group)
{
    IrStmtList loops = {0};
    VEC_EACH (access, group->all) {
        IrStmt *loop = shared_loop_round(executors, *access);
        if (!loop)
            return false;
        if (loops.count && VEC_LAST(loops) == loop)
            continue;
        if (!((*access)->flow.how & IR_WRITES) || (loops.count && executors->block->claims->count))
            return false;
        VEC_PUSH_PASSING(loops, loop);
    }
    VEC_EACH (loop, loops) {
        IrStmtList body = {0};
        IrRewriter rewriter = {.variables = arena_table_passing()};
        g_hash_table_insert(rewriter.variables, array, ir_copy_variable(array));
        ir_append_declare(&body, array);
        ir_append_all(&body, (*loop)->body);
        ir_rewrite_statements(&rewriter, body);
        (*loop)->body = body;
    }
    return true;
}

// Whether iterations of a shared loop would get in one another's way in a single copy. The rules
// for scalars see to a structure whose parts are all known.
static bool is_contended(const Executors *executors, const IrVariable *variable,
                         const IrAccessGroup *group)
{
    const IrStmt *tried = NULL;
    VEC_EACH (write, group->writes) {
        const IrStmt *loop = shared_loop_round(executors, *write);
        if (!loop || loop == tried || !(variable->is_private || loop->claims->has_directive))
            continue;
        if (!variable->rank && (*write)->flow.partial)
            return true;
        if (!variable->rank)
            continue;
        const IrEffects *effects = ir_loop_effects(tried = loop);
        const IrAccessGroup *own = ir_accesses_to(effects, variable);
        bool is_reduced = false;
        VEC_EACH (use, ir_claims(loop)->reductions)
            is_reduced |= use->variable == variable;
        if (!is_reduced && ir_find_dependence(loop, effects, own, true))
            return true;
    }
    return false;
}

// Returns whether each executor still needs a copy of some array that is declared in `body`,
// outside the shared loops. That of a block or of an inlined procedure is private too.
static bool settle_private_arrays(const Executors *executors, IrStmtList *body)
{
    IrStmtList kept = {0};
    const IrEffects *effects = NULL;
    bool needs_copies = false;
    VEC_EACH (each, *body) {
        IrStmt *statement = *each;
        IrVariable *array = statement->kind == IR_DECLARE ? statement->variable : NULL;
        const bool is_own =
            array && array->storage == IR_LOCAL && !array->base && !array->by_reference;
        if (array && (array->is_private || is_own) &&
            (array->rank || array->type->kind >= IR_FIXED_ARRAY)) {
            effects = effects ? effects : ir_effects(*body);
            const IrAccessGroup *group = ir_accesses_to(effects, array);
            const bool is_shared = is_contended(executors, array, group);
            if (is_shared && sink_work_array(executors, array, group))
                continue;
            needs_copies |= is_shared;
        } else if (!ir_claims(statement)->executors &&
                   ir_claims(statement)->order != IR_ORDER_INDEPENDENT) {
            needs_copies |= settle_private_arrays(executors, &statement->body);
            needs_copies |= settle_private_arrays(executors, &statement->otherwise);
        }
        VEC_PUSH(kept, statement);
    }
    *body = kept;
    return needs_copies;
}

// ---- Executors that can be counted ----

static bool lies_in(const IrAccess *access, IrTeamwork teamwork)
{
    for (const IrContext *outer = access->context; outer; outer = outer->outer)
        if (ir_claims(outer->statement)->teamwork == teamwork)
            return true;
    return false;
}

static bool adds_outside_loops(const Executors *executors)
{
    const IrEffects *effects = ir_effects(executors->block->body);
    VEC_EACH (access, effects->all) {
        bool adds = (*access)->flow.how & IR_ATOMICALLY || lies_in(*access, IR_IN_TURN);
        VEC_EACH (use, executors->block->claims->reductions)
            adds |= ir_locate(ir_use(use->variable)).root == (*access)->root;
        if (adds && (*access)->flow.how & IR_WRITES && !shared_loop_round(executors, *access) &&
            !(executors->level == IR_THREADS && lies_in(*access, IR_FIRST_THREAD)))
            return true;
    }
    return false;
}

static bool counts_executors(const Executors *executors)
{
    return adds_outside_loops(executors) ||
           (!executors->shared.count &&
            ir_effects(executors->block->body)->kinds & IR_EFFECT_OUTPUT);
}

static void keep_collapsed_in_order(IrStmtList list)
{
    VEC_EACH (statement, list) {
        const IrClaims *claims = ir_claims(*statement); // which a copy of the loop may share
        if (claims->is_collapsed) {
            *((*statement)->claims = NEW(IrClaims)) = *claims;
            (*statement)->claims->order = IR_ORDER_SEQUENTIAL;
        }
        if ((*statement)->kind == IR_BLOCK || ir_claims(*statement)->is_collapsed)
            keep_collapsed_in_order((*statement)->body);
    }
}

static IrStmt *append_loop(IrStmtList *list, Location at, const char *name, IrExpr *first,
                           IrExpr *last, IrExpr *step, IrOrder order)
{
    IrVariable *index = ir_append_local(list, at, name, long_type(), NULL)->variable;
    IrStmt *loop = ir_append(list, IR_DO, at);
    *loop = (IrStmt){IR_DO,
                     at,
                     index,
                     .first = ir_cast(long_type(), first),
                     .last = ir_cast(long_type(), last),
                     .step = ir_cast(long_type(), step),
                     .claims = NEW(IrClaims)};
    loop->claims->order = order;
    return loop;
}

// The executor takes every `count`th chunk. Without a size, each has one chunk.
static void take_own_part(IrStmt *loop, IrLevel level, IrExpr *own, IrExpr *count, bool keeps_chunk)
{
    IrStmtList steps = {0};
    IrStmt *part = NEW(IrStmt);
    *part = *loop;
    *(part->claims = NEW(IrClaims)) = *loop->claims;
    IrExpr *first = ir_append_local(&steps, loop->at, "first", loop->first->type, loop->first);
    IrExpr *trips =
        ir_append_local(&steps, loop->at, "trips", long_type(),
                        ir_cast(long_type(), trip_count(first, loop->last, loop->step)));
    IrExpr *size = keeps_chunk ? loop->claims->chunks[level == IR_THREADS] : NULL;
    size = size ? size : combine(IR_OP_DIVIDE, minus(plus(trips, count), number(1)), count);
    size = ir_append_local(&steps, loop->at, "chunk", long_type(),
                           ir_cast(long_type(), combine(IR_OP_MAX, size, number(1))));
    IrStmt *chunks = append_loop(&steps, loop->at, "start", times(own, size),
                                 minus(trips, number(1)), times(count, size), IR_ORDER_SEQUENTIAL);
    IrExpr *start = ir_use(chunks->variable), *end = combine(IR_OP_MIN, plus(start, size), trips);
    part->first = ir_cast(loop->variable->type, plus(first, times(start, loop->step)));
    part->last =
        ir_cast(loop->variable->type, plus(first, times(minus(end, number(1)), loop->step)));
    if (level == IR_THREADS || !(part->claims->asks_vector || part->claims->asks_worker)) {
        part->claims->order = IR_ORDER_SEQUENTIAL;
        keep_collapsed_in_order(part->body);
    }
    VEC_PUSH(chunks->body, part);
    *loop = *ir_block(loop->at, steps);
}

// Each executor has its own copy of what it reduces into, and of OpenACC's private scalars.
static void give_own_scalars(const Executors *executors, IrStmtList *body)
{
    static const IrOperator OPERATORS[] = {
        [REDUCE_SUM] = IR_OP_ADD,         [REDUCE_PRODUCT] = IR_OP_MULTIPLY,
        [REDUCE_MAX] = IR_OP_MAX,         [REDUCE_MIN] = IR_OP_MIN,
        [REDUCE_BIT_AND] = IR_OP_BIT_AND, [REDUCE_BIT_OR] = IR_OP_BIT_OR,
        [REDUCE_BIT_XOR] = IR_OP_BIT_XOR, [REDUCE_AND] = IR_OP_AND,
        [REDUCE_OR] = IR_OP_OR,           [REDUCE_EQV] = IR_OP_EQV,
        [REDUCE_NEQV] = IR_OP_NEQV};
    const Location at = executors->block->at;
    const IrEffects *effects = ir_effects(*body);
    IrStmtList before = {0}, after = {0};
    IrRewriter rewriter = {.variables = arena_table_passing()};
    VEC_EACH (each, effects->groups) {
        IrVariable *variable = (*each)->root;
        if (!variable || !ir_is_scalar(variable) || variable->type->kind > IR_COMPLEX ||
            !(*each)->writes.count || g_hash_table_contains(effects->declared, variable))
            continue;
        ReductionKind operation = REDUCE_NONE;
        VEC_EACH (use, executors->block->claims->reductions)
            operation = use->variable == variable ? use->operation : operation;
        if (!operation && (executors->region->region->is_openmp || variable->storage != IR_INPUT ||
                           !variable->is_private || ir_leaves_result(executors->region, *each)))
            continue;
        const IrType *type = variable->type;
        IrExpr *own = ir_append_local(
            &before, at, variable->name, type,
            operation ? ir_reducing("cufc::identity_like", operation, type, IR_LIST(zero_of(type)))
                      : ir_use(variable));
        own->variable->is_private = !operation;
        g_hash_table_insert(rewriter.variables, variable, own->variable);
        if (operation)
            ir_append_evaluate(
                &after, at,
                ir_assign(ir_use(variable),
                          ir_cast(type, ir_binary(OPERATORS[operation], ir_use(variable), own))));
    }
    ir_rewrite_statements(&rewriter, *body);
    ir_append_all(&before, *body);
    ir_append_all(&before, after);
    *body = before;
}

static bool reduces(const IrStmt *loop)
{
    const IrEffects *effects = ir_loop_effects(loop);
    VEC_EACH (group, effects->groups)
        if ((*group)->writes.count && !g_hash_table_contains(effects->declared, (*group)->root) &&
            ir_has_fixed_subscripts(effects, (*group)->writes.items[0]) &&
            ir_infer_reduction(*group))
            return true;
    return loop->claims->reductions.count;
}

// Whether gangs could get in one another's way, other than as the loops' directives rule out.
static bool needs_one_gang(const Executors *executors)
{
    const IrEffects *effects = ir_effects(executors->block->body);
    VEC_EACH (access, effects->all)
        if ((*access)->flow.how & IR_WRITES && !shared_loop_round(executors, *access) &&
            ((*access)->is_indirect || !g_hash_table_contains(effects->declared, (*access)->root)))
            return true;
    VEC_EACH (loop, executors->shared)
        if (reduces(*loop))
            return true;
    return !executors->shared.count ||
           find_call(executors->block->body, NULL, IR_GANGS, executors->shared);
}

bool ir_keep_gangs_part(IrFunction *routine, IrExpr *gang, IrExpr *gangs)
{
    Executors executors = {routine, ir_block(routine->at, routine->body), IR_GANGS, {0}, false};
    find_shared_loops(&executors, routine->body, true);
    if (needs_one_gang(&executors))
        return false;
    VEC_EACH (loop, executors.shared)
        take_own_part(*loop, IR_GANGS, gang, gangs, false);
    return true;
}

// ---- The pass ----

// The block becomes a loop over `count` executors, which is returned.
static IrStmt *append_executors_loop(Executors *executors, IrStmtList *steps, IrExpr *count,
                                     bool keeps_chunks)
{
    const IrStmt *block = executors->block;
    const IrLevel level = executors->level;
    IrStmt *loop = append_loop(steps, block->at, level == IR_GANGS ? "gang" : "thread", number(0),
                               minus(count, number(1)), number(1), IR_ORDER_INDEPENDENT);
    loop->claims->has_directive = true;
    loop->claims->asks_vector = level == IR_THREADS;
    loop->claims->reductions = block->claims->reductions;
    loop->body = block->body;
    give_own_scalars(executors, &loop->body);
    answer(loop->body, level, NUMBER_QUERIES[level], ir_use(loop->variable));
    answer(loop->body, level, COUNT_QUERIES[level], count);
    VEC_EACH (shared, executors->shared) {
        take_own_part(*shared, level, ir_use(loop->variable), count, keeps_chunks);
        if (executors->are_several)
            ir_append_teamwork(&(*shared)->body, block->at, IR_BARRIER);
    }
    return loop;
}

// Returns false if the threads have had to become one.
static bool append_phases(Executors *executors, IrStmtList *steps, IrExpr *count)
{
    const Location at = executors->block->at;
    IrVariable *threads = ir_variable("threads", at, IR_LOCAL, count->type);
    threads->initial = count;
    ir_append_declare(steps, threads);
    *executors = (Executors){executors->region, executors->block, IR_THREADS, {0}, true};
    find_shared_loops(executors, executors->block->body, true);
    IrStmtList whole = {0};
    IrStmt *loop = append_executors_loop(executors, &whole, ir_use(threads), true);
    if (ir_split_into_phases(loop, steps))
        return true;
    threads->initial = ir_integer(count->type, 1);
    loop->claims->order = IR_ORDER_SEQUENTIAL;
    ir_append_all(steps, whole);
    return false;
}

static IrStmtList without_teamwork(IrStmtList list)
{
    IrStmtList kept = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (statement->kind == IR_BLOCK && !ir_claims(statement)->executors)
            statement->claims = NULL;
        statement->body = without_teamwork(statement->body);
        statement->otherwise = without_teamwork(statement->otherwise);
        if (statement->kind != IR_BLOCK || statement->body.count)
            VEC_PUSH(kept, statement);
    }
    return kept;
}

// A `parallel` within another has one thread, as by OpenMP's default.
static void confine_nested_teams(IrStmtList list)
{
    VEC_EACH (each, list) {
        if (ir_claims(*each)->executors == IR_THREADS) {
            (*each)->claims->count = number(1);
            (*each)->body = without_teamwork((*each)->body);
        }
        confine_nested_teams((*each)->body);
        confine_nested_teams((*each)->otherwise);
    }
}

// Returns the statements that take the block's place.
static IrStmtList resolve(IrFunction *region, IrStmt *block)
{
    const IrClaims *claims = block->claims;
    const IrLevel level = claims->executors;
    const IrStmtList none = {0};
    const bool takes_turns = ir_has_teamwork(block->body, IR_IN_TURN);
    if (level == IR_THREADS)
        confine_nested_teams(block->body);
    Executors executors = {region, block, level, {0}, false};
    find_shared_loops(&executors, block->body, true);
    VEC_EACH (loop, executors.shared)
        VEC_EACH (use, claims->reductions)
            if (region->region->is_openmp)
                VEC_PUSH((*loop)->claims->reductions, *use);

    const bool needs_copies = settle_private_arrays(&executors, &block->body);
    const bool asks_number = find_call(block->body, NUMBER_QUERIES[level], level, none);
    const bool asks_count = find_call(block->body, COUNT_QUERIES[level], level, none);
    const bool asks =
        asks_number || asks_count ||
        (claims->count && find_call(block->body, NUMBER_QUERIES[IR_THREADS], IR_NO_LEVEL, none));
    const bool counts = claims->count && counts_executors(&executors);
    // A team that waits is slow, so it is formed only where one thread would not serve.
    const bool waits = claims->synchronises && level == IR_THREADS;
    const bool one_serves = level == IR_GANGS ? !(asks_number && claims->count)
                            : asks_count && executors.shared.count
                                ? !asks_number
                                : !asks_number && !counts && !(asks_count && claims->count);
    const bool is_one = (claims->synchronises && one_serves && !(waits && needs_copies)) ||
                        (claims->count && is_literal(claims->count, 1)) ||
                        find_call(block->body, NULL, level, executors.shared);
    if (!needs_copies &&
        (is_one ? !asks_number && !(waits && counts && !asks_count) : !asks && !counts)) {
        answer(block->body, level, COUNT_QUERIES[level], number(1));
        return block->body;
    }

    IrStmtList steps = {0};
    IrExpr *count = is_one ? number(1)
                    : claims->count
                        ? combine(IR_OP_MAX, claims->count, number(1))
                        : number(level == IR_GANGS ? IR_DEFAULT_GANGS : IR_DEFAULT_THREADS);
    if (level == IR_THREADS)
        count = combine(IR_OP_MIN, count, thread_limit(region));
    bool has_all = !is_one;
    if (waits && !is_one)
        has_all = append_phases(&executors, &steps, count);
    else
        append_executors_loop(&executors, &steps, count, asks)->claims->order =
            is_one        ? IR_ORDER_SEQUENTIAL
            : takes_turns ? IR_ORDER_UNKNOWN
                          : IR_ORDER_INDEPENDENT;
    const IrExpr *wanted = claims->count ? claims->count : region->region->thread_limit;
    if (waits && !has_all && wanted && !is_literal(wanted, 1) && !asks_count &&
        (asks_number || counts))
        error_at(block->at,
                 "this 'parallel' construct relies on its '%s', but gets one thread, since %s; ask "
                 "omp_get_num_threads()",
                 claims->count ? "num_threads" : "thread_limit",
                 is_one ? "it calls a procedure that shares out loops"
                        : "a jump or an associated name reaches across a barrier");
    return steps;
}

static IrStmtList resolve_within(IrFunction *region, IrStmtList list)
{
    IrStmtList resolved = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        if (ir_claims(statement)->executors) {
            ir_append_all(&resolved, resolve_within(region, resolve(region, statement)));
            continue;
        }
        statement->body = resolve_within(region, statement->body);
        statement->otherwise = resolve_within(region, statement->otherwise);
        VEC_PUSH(resolved, statement);
    }
    return resolved;
}

// The gangs of OpenACC's `parallel` run all of it but the declarations of its inputs.
static void add_gangs(IrFunction *region)
{
    IrStmtList body = {0}, *out = &body;
    VEC_EACH (statement, region->body) {
        if (out == &body &&
            ((*statement)->kind != IR_DECLARE || (*statement)->variable->is_private)) {
            out = ir_append_executors(&body, region->at, IR_GANGS, region->region->gang_count);
            VEC_LAST(body)->claims->reductions = region->region->reductions;
        }
        VEC_PUSH(*out, *statement);
    }
    region->body = body;
}

void ir_resolve_gangs(IrFunction *function)
{
    if (function->kind == IR_REGION && function->region->kind == IR_REGION_PARALLEL) {
        if (!function->region->is_openmp)
            add_gangs(function);
        function->body = resolve_within(function, function->body);
        if (function->region->is_openmp)
            function->body = without_teamwork(function->body);
        for (IrLevel level = IR_GANGS; level <= IR_THREADS && function->region->is_openmp;
             level++) {
            answer(function->body, IR_NO_LEVEL, NUMBER_QUERIES[level], number(0));
            answer(function->body, IR_NO_LEVEL, COUNT_QUERIES[level], number(1));
        }
        answer(function->body, IR_NO_LEVEL, "cufc_omp_get_thread_limit", thread_limit(function));
    }
    const IrStmt *query = ir_find_query(function->body);
    if (query)
        error_at(query->at, "OpenMP's routines about teams and threads are supported only in a "
                            "target region itself; call them there, and pass the result on");
}
