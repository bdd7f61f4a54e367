// Lowers the directives of device code: their private variables, reductions and blocks.
#include "base/text.h"
#include "lower/c/lowering.h"

// ---- Private variables ----

IrVariable *c_rebind(CBody *body, const CSymbol *symbol, CBindingList *bindings)
{
    VEC_PUSH(*bindings, (CBinding){symbol, g_hash_table_lookup(body->variables, symbol)});
    return c_new_variable(body, symbol, IR_LOCAL);
}

void c_restore_names(CBody *body, CBindingList bindings)
{
    for (int k = bindings.count - 1; k >= 0; k--)
        if (bindings.items[k].variable)
            g_hash_table_insert(body->variables, (void *)bindings.items[k].symbol,
                                bindings.items[k].variable);
        else
            g_hash_table_remove(body->variables, bindings.items[k].symbol);
}

// The element of a view, or of what a pointer points to, at a subscript for each axis of `shape`.
static IrExpr *element_of(IrExpr *array, IrVariable *shape, IrExprList subscripts)
{
    if (array->kind == IR_VARIABLE && array->variable->rank)
        return ir_element(array, subscripts);
    IrExpr *offset = VEC_LAST(subscripts);
    for (int k = subscripts.count - 2; k >= 0; k--)
        offset = plus(times(offset, ir_bound(IR_EXTENT, shape, k)), subscripts.items[k]);
    return ir_subscript(array, offset);
}

static void copy_elements(CBody *body, IrVariable *own, IrExpr *original, bool is_in)
{
    IrExprList subscripts = {NEW_ARRAY(IrExpr *, own->rank), own->rank, 0};
    IrStmtList *out = body->out;
    for (int k = own->rank - 1; k >= 0; k--) {
        subscripts.items[k] = c_temporary(body, "element", ir_index_type(), NULL);
        IrStmt *loop = ir_append(body->out, IR_DO, body->at);
        IrExpr *lower = ir_bound(IR_LOWER, own, k);
        loop->variable = subscripts.items[k]->variable;
        loop->first = ir_cast(ir_index_type(), lower);
        loop->last =
            ir_cast(ir_index_type(), minus(plus(lower, ir_bound(IR_EXTENT, own, k)), number(1)));
        loop->step = ir_index(1);
        *(loop->claims = NEW(IrClaims)) = (IrClaims){.order = IR_ORDER_ELEMENTWISE};
        c_redirect(body, &loop->body);
    }
    IrExpr *ours = ir_element(ir_use(own), subscripts),
           *theirs = element_of(original, own, subscripts);
    c_evaluate(body, is_in ? ir_assign(ours, theirs) : ir_assign(theirs, ours));
    c_redirect(body, out);
}

static bool is_array(const CItem *item)
{
    return item->object->type->kind == C_TYPE_ARRAY || item->ranges.count;
}

static void privatise(CBody *body, const CStmt *directive, const CItem *item,
                      CBindingList *bindings)
{
    const CExpr *name = c_bare(item->object);
    const CSymbol *symbol = name->symbol;
    const bool copies = item->clause->kind == CLAUSE_FIRST_PRIVATE;
    const bool is_hosts = c_roles(directive) & ACC_COMPUTE;
    // A scalar of the host starts with the host's value, in case the program relies on that.
    IrExpr *original = is_hosts && (copies || c_is_arithmetic(symbol->type))
                           ? c_capture_first_value(body, item)
                       : copies ? c_lower_name(body, name)
                                : NULL;
    const bool is_changed = c_find_change(symbol, directive->body->span) ||
                            (item->ranges.count && symbol->type->kind == C_TYPE_POINTER);
    if (copies && !is_changed && !is_hosts)
        return;
    IrExpr *first = NULL, *count = NULL;
    if (item->ranges.count && symbol->type->kind == C_TYPE_POINTER) {
        const CRange range = item->ranges.items[0];
        first = range.first ? c_lower_clause_value(body, directive, range.first) : number(0);
        count = c_lower_clause_value(body, directive, range.count);
        if (c_find_change(symbol, directive->body->span))
            c_reject(body->lowering, item->span.first->at,
                     "the elements of '%s' are private, so the pointer itself cannot change",
                     symbol->name);
    }
    IrVariable *own = c_rebind(body, symbol, bindings);
    if (count) {
        own = c_new_view(body, symbol->name, name->token->at,
                         c_array_of(symbol->type->target, C_UNKNOWN_COUNT));
        own->dimensions[own->rank - 1] =
            (IrDimension){ir_cast(ir_index_type(), first), ir_cast(ir_index_type(), count), NULL};
    }
    bool is_only_read = copies && original->kind == IR_VARIABLE && !is_changed;
    if (copies && count && original->kind == IR_VARIABLE && original->variable->rank) {
        const CExprList names = c_references_in(symbol, directive->body->span);
        is_only_read = true;
        VEC_EACH (use, names)
            is_only_read &= (*use)->reads_target || (*use)->access == C_ACCESS_NONE;
    }
    g_hash_table_insert(body->variables, (void *)symbol, is_only_read ? original->variable : own);
    if (is_only_read)
        return;
    own->is_private = true;
    own->at = name->token->at;
    own->initial = own->rank ? NULL : original;
    ir_append_declare(body->out, own);
    if (own->rank && copies)
        copy_elements(body, own, original, true);
}

static bool is_own_counter(const CStmt *directive, const CSymbol *symbol)
{
    const CStmtList loops =
        c_roles(directive) & ACC_LOOP ? c_governed_loops(directive) : (CStmtList){0};
    VEC_EACH (loop, loops) {
        CCountedLoop counted;
        if (!c_recognise_counted(*loop, &counted) && counted.counter.variable == symbol)
            return true;
    }
    return false;
}

// A `lastprivate` scalar needs nothing: the passes leave it what the last iteration would.
CBindingList c_begin_privates(CBody *body, const CStmt *directive)
{
    CBindingList bindings = {0};
    VEC_EACH (item, directive->pragma->items) {
        const ClauseKind kind = item->clause->kind;
        if (kind != CLAUSE_PRIVATE && kind != CLAUSE_FIRST_PRIVATE && kind != CLAUSE_LAST_PRIVATE)
            continue;
        const CSymbol *symbol = c_named_symbol(item->object);
        const bool is_last = c_find_item(directive, CLAUSE_LAST_PRIVATE, item->object);
        if (!c_is_used_in(symbol, directive->body->span) || is_own_counter(directive, symbol) ||
            (is_last && (!is_array(item) || !(c_roles(directive) & ACC_LOOP))) ||
            (kind == CLAUSE_LAST_PRIVATE &&
             c_find_item(directive, CLAUSE_FIRST_PRIVATE, item->object)))
            continue;
        privatise(body, directive, item, &bindings);
    }
    return bindings;
}

void c_copy_last_values(CBody *body, const CStmt *directive, CBindingList bindings)
{
    VEC_EACH (binding, bindings) {
        IrVariable *own = g_hash_table_lookup(body->variables, binding->symbol);
        VEC_EACH (item, directive->pragma->items) {
            if (item->clause->kind != CLAUSE_LAST_PRIVATE || !own->rank ||
                c_named_symbol(item->object) != binding->symbol)
                continue;
            c_restore_names(body, (CBindingList){binding, 1, 0});
            copy_elements(body, own, c_lower_name(body, c_bare(item->object)), false);
            g_hash_table_insert(body->variables, (void *)binding->symbol, own);
        }
    }
}

// ---- Reductions ----

static IrReductionList reductions_of(CBody *body, const CStmt *directive)
{
    IrReductionList reductions = {0};
    VEC_EACH (item, directive->pragma->items) {
        if (item->clause->kind != CLAUSE_REDUCTION || !directive->body ||
            !c_is_used_in(c_root_name(item->object)->symbol, directive->body->span))
            continue;
        // The variable that it is part of, or lies behind.
        IrExpr *target = NULL;
        for (const CExpr *path = c_bare(item->object);; path = c_bare(c_operand(path, 0))) {
            IrVariable *own = g_hash_table_lookup(body->variables, path->symbol);
            target = own                           ? ir_use(own)
                     : path->kind == C_EXPR_NAME   ? c_lower_name(body, path)
                     : path->kind == C_EXPR_MEMBER ? c_capture_member(body, path)
                                                   : NULL;
            if (target)
                break;
        }
        if (target->kind == IR_VARIABLE)
            VEC_PUSH(reductions, (IrReductionUse){target->variable, item->clause->operation});
    }
    return reductions;
}

// ---- Directives ----

static IrExpr *lower_argument(const DirectiveConstruct *construct,
                              const DirectiveArgument *argument, bool is_condition)
{
    const CExpr *value = argument->expr;
    if (is_condition)
        return c_lower_condition(construct->lowering, value);
    return c_is_arithmetic(value->type)
               ? c_lower_clause_value(construct->lowering, construct->statement, value)
               : NULL;
}

DirectiveConstruct c_construct(CBody *body, const CStmt *directive)
{
    return (DirectiveConstruct){&directive->pragma->directive,
                                c_leaves_within(directive),
                                reductions_of(body, directive),
                                lower_argument,
                                body,
                                directive};
}

static bool is_in_parallel(const CStmt *statement)
{
    while (statement &&
           !(c_roles(statement) && statement->pragma->directive.leaves & LEAF_PARALLEL))
        statement = statement->parent;
    return statement;
}

// A routine cannot tell which threads have called it.
static void check_in_routine(CBody *body, const CStmt *directive)
{
    const Directive *own = &directive->pragma->directive;
    if (own->leaves & LEAF_CRITICAL ||
        (own->leaves & LEAF_NEEDS_TEAM && !is_in_parallel(directive) &&
         !g_str_has_prefix(own->name, "task") && !text_equal(own->name, "flush")))
        c_reject(body->lowering, body->at,
                 "'%s' is not supported in a function that runs on the device; move it into the "
                 "target region",
                 directive_text(own));
}

// A routine is run by the one thread that calls it, so it has no executors.
static void open_executors(CBody *body, const CStmt *directive)
{
    IrRegion *region = body->function->region;
    if (!c_is_construct(body->region))
        check_in_routine(body, directive);
    if (!c_is_construct(body->region) || body->blocks)
        return;
    const DirectiveConstruct construct = c_construct(body, directive);
    if (c_roles(directive) & ACC_COMPUTE)
        region->reductions = reductions_of(body, directive);
    if (region->is_openmp)
        construct_open_executors(&construct, region, &body->out, body->at,
                                 directive->body && c_threads_meet(directive));
    else if (c_roles(directive) & ACC_PARALLEL)
        region->gang_count = construct_count(&construct, CLAUSE_NUM_GANGS);
}

// A private variable of a loop is each iteration's, unless the program can tell threads apart.
static bool has_threads_privates(const CBody *body, const CStmt *directive)
{
    return body->blocks ||
           (body->region && directive->pragma->directive.leaves & (LEAF_TEAMS | LEAF_PARALLEL) &&
            !c_find_clause(directive, CLAUSE_LAST_PRIVATE) && c_asks_who_runs(directive));
}

void c_lower_directive(CBody *body, const CStmt *directive)
{
    const unsigned roles = c_roles(directive);
    if (roles & ACC_ATOMIC) {
        c_lower_atomic_directive(body, directive);
        return;
    }
    if (text_equal(directive->pragma->directive.name, "flush"))
        c_evaluate(body, c_fence());
    const unsigned leaves = body->blocks ? directive->pragma->directive.leaves : 0;
    const CLevel level = body->level;
    const bool is_among_threads = level == C_IN_PARALLEL;
    if (leaves & LEAF_PARALLEL ||
        (leaves && is_among_threads && text_equal(directive->pragma->directive.name, "barrier")))
        c_append_barrier(body);
    if (!directive->body) {
        open_executors(body, directive);
        return;
    }
    body->level = leaves & LEAF_PARALLEL ? C_IN_PARALLEL : level;
    IrStmtList *out = body->out;
    if (!(roles & ACC_COMPUTE))
        c_redirect(body, &ir_append(out, IR_BLOCK, body->at)->body);
    open_executors(body, directive);
    const bool is_single =
        leaves & LEAF_SINGLE && text_equal(directive->pragma->directive.name, "single");
    if (is_single || leaves & LEAF_MASKED)
        c_enter_first_thread(body);
    CNest nest = {.directive = directive,
                  .loops = roles & ACC_LOOP ? c_governed_loops(directive) : (CStmtList){0},
                  .has_privates = !(roles & ACC_LOOP) || has_threads_privates(body, directive)},
          *outer = body->nest;
    if (nest.has_privates)
        nest.privates = c_begin_privates(body, directive);
    body->nest = roles & ACC_LOOP ? &nest : outer;
    c_lower_contents(body, directive->body);
    body->nest = outer;
    c_restore_names(body, nest.privates);
    c_redirect(body, out);
    body->level = level;
    if (leaves & LEAF_PARALLEL || (is_among_threads && (is_single || leaves & LEAF_FOR) &&
                                   !c_find_clause(directive, CLAUSE_NOWAIT)))
        c_append_barrier(body);
}
