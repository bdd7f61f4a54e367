// Checks a loop under `#pragma cuf kernel do` and its clauses, and finds the levels of the nest
// whose trips the host can count.
#include "base/arena.h"
#include "base/text.h"
#include "sema/c/sema.h"

enum { MOST_LEVELS = 15 };

// ---- Clauses ----

static void check_range(const CClause *clause)
{
    const CType *type = clause->object->type;
    Location at = clause->object->span.first->at;
    const char *name = c_span_text(clause->object->span);
    bool is_copy = clause->kind >= C_CLAUSE_COPY_IN;
    bool has_elements = type->kind == C_TYPE_POINTER || type->kind == C_TYPE_ARRAY;
    if (clause->count && !is_copy)
        error_at(at, "only a copy clause takes a range");
    else if (clause->count && (!has_elements || !c_is_complete(type->target)))
        error_at(at, "'%s' has type '%s', which has no elements to count", name, c_type_text(type));
    else if (is_copy && !clause->count && (type->kind == C_TYPE_POINTER || !c_is_complete(type)))
        error_at(at, "the size of '%s' is not known; give a range, as in %s[0:n]", name, name);
    else if (clause->kind >= C_CLAUSE_COPY_OUT &&
             ((has_elements ? type->target : type)->qualifiers & C_SPEC_CONST))
        error_at(at, "'%s' is const, so nothing can be copied out to it", name);
    const CExpr *bounds[] = {clause->first, clause->count};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        if (bounds[i] && !c_is_integer(bounds[i]->type) && bounds[i]->type->kind != C_TYPE_INVALID)
            error_at(bounds[i]->span.first->at, "a range must be given by integers");
}

static void check_reduction(CClause *clause)
{
    static const struct {
        const char *spelling;
        ReductionKind reduction;
    } OPERATORS[] = {
        {"+", REDUCE_SUM},     {"*", REDUCE_PRODUCT}, {"max", REDUCE_MAX},   {"fmax", REDUCE_MAX},
        {"min", REDUCE_MIN},   {"fmin", REDUCE_MIN},  {"&&", REDUCE_AND},    {"||", REDUCE_OR},
        {"&", REDUCE_BIT_AND}, {"|", REDUCE_BIT_OR},  {"^", REDUCE_BIT_XOR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS); i++)
        if (c_token_is(clause->operator_token, OPERATORS[i].spelling))
            clause->reduction = OPERATORS[i].reduction;
    const CType *type = clause->object->type;
    bool suits = c_is_integer(type) ||
                 (type->kind == C_TYPE_REAL && clause->reduction <= REDUCE_MIN) ||
                 (type->kind == C_TYPE_COMPLEX && clause->reduction <= REDUCE_PRODUCT);
    if (clause->reduction == REDUCE_NONE)
        error_at(clause->operator_token->at,
                 "'%s' is not a reduction; use +, *, max, min, &, |, ^, && or ||",
                 clause->operator_token->text);
    else if (!suits || (type->qualifiers & C_SPEC_CONST))
        error_at(clause->object->span.first->at, "'%s' cannot be the target of a '%s' reduction",
                 c_span_text(clause->object->span), clause->operator_token->text);
}

static void analyse_clause(CSema *sema, const CLoopPragma *pragma, CClause *clause)
{
    const CExpr *object = c_analyse_unevaluated(sema, clause->object);
    if (clause->first)
        c_analyse_expr(sema, clause->first);
    if (clause->count)
        c_analyse_expr(sema, clause->count);
    if (object->type->kind == C_TYPE_INVALID)
        return;
    if (!object->is_lvalue || (object->field && object->field->is_bit_field)) {
        error_at(object->span.first->at, "'%s' is not a variable", c_span_text(object->span));
        return;
    }
    check_range(clause);
    for (const CClause *earlier = pragma->clauses.items; earlier < clause; earlier++)
        if (MIN(earlier->kind, clause->kind) < C_CLAUSE_COPY_IN &&
            c_same_expr(earlier->object, object))
            error_at(object->span.first->at, "'%s' is already in a clause",
                     c_span_text(object->span));
    if (clause->kind == C_CLAUSE_REDUCE)
        check_reduction(clause);
}

static void analyse_pragma(CSema *sema, CRegion *region, const CLoopPragma *pragma)
{
    int64_t depth = 1;
    if (pragma->depth && c_analyse_integer(sema, pragma->depth, "the depth", &depth) &&
        (depth < 1 || depth > MOST_LEVELS))
        error_at(pragma->depth->span.first->at, "the depth must be from 1 to %d", MOST_LEVELS);
    region->written_depth = (int)CLAMP(depth, 1, MOST_LEVELS);
    const CChevrons *chevrons = pragma->chevrons;
    if (chevrons)
        c_analyse_chevrons(sema, pragma->chevrons, true);
    if (chevrons && MAX(chevrons->grid.count, chevrons->block.count) > region->written_depth)
        error_at(chevrons->span.first->at,
                 "the grid or block has more extents than the %d mapped loop%s",
                 region->written_depth, region->written_depth == 1 ? "" : "s");
    VEC_EACH (clause, pragma->clauses)
        analyse_clause(sema, pragma, clause);
    const CType *kind = pragma->kind ? c_unqualified(c_named_type(sema, pragma->kind)) : NULL;
    if (kind && (kind->kind != C_TYPE_REAL || kind->bytes > 8))
        error_at(pragma->kind->span.first->at, "the kind must be float or double, not '%s'",
                 c_type_text(kind));
    else
        sema->precision = kind;
}

void c_analyse_region(CSema *sema, CStmt *statement)
{
    if (sema->in_device_code) {
        error_at(statement->span.first->at, "a mapped loop cannot start in device code");
        return;
    }
    int errors = error_count();
    CRegion *region = NEW(CRegion);
    *region = (CRegion){statement, .function = sema->function->symbol};
    sema->in_device_code = true;
    sema->region = statement->region = region;
    analyse_pragma(sema, region, statement->pragma);
    c_analyse_statement(sema, statement->body);
    sema->region = NULL;
    sema->precision = NULL;
    sema->in_device_code = false;
    VEC_PUSH(sema->program->regions, region);
    if (error_count() == errors)
        VEC_PUSH(sema->function->regions, region);
}

// ---- Levels ----

static CStmtList items_of(CStmt *body)
{
    while (body->kind == C_STMT_BLOCK && body->items.count == 1)
        body = body->items.items[0];
    CStmtList items = {0};
    if (body->kind != C_STMT_BLOCK)
        VEC_PUSH(items, body);
    VEC_EACH (item, body->items)
        if ((*item)->kind != C_STMT_EXPRESSION || (*item)->value)
            VEC_PUSH(items, *item);
    return items;
}

static bool holds_loop(const CStmt *statement)
{
    bool found = statement->kind == C_STMT_FOR ||
                 (statement->body && holds_loop(statement->body)) ||
                 (statement->otherwise && holds_loop(statement->otherwise));
    VEC_EACH (item, statement->items)
        found = found || holds_loop(*item);
    return found;
}

// Whether `expr` names nothing, apart from `own`, that only device code inside `outer` has.
static bool is_known_outside(const CExpr *expr, const CStmt *outer, const CSymbol *own)
{
    const CSymbol *symbol = expr->kind == C_EXPR_NAME ? expr->symbol : NULL;
    if (symbol && symbol != own &&
        (symbol->kind == C_SYMBOL_AXES || c_span_holds(outer->body->span, symbol->token)))
        return false;
    VEC_EACH (operand, expr->operands)
        if (!is_known_outside(*operand, outer, own))
            return false;
    return true;
}

// NULL if the last of `items` can be mapped too.
static const char *why_in_order(const CRegion *region, CStmtList items, const CCountedLoop *level)
{
    const CStmt *outer = region->levels.items[0].loop;
    const CStmt *previous = VEC_LAST(region->levels).loop;
    const CSymbol *variable = level->counter.variable;
    const CSpan prefix = {items.items[0]->span.first, level->loop->span.first};
    if (previous->body->has_entry || c_is_used_in(variable, prefix) ||
        (previous->jumps.count && !variable->is_device_local))
        return "the statements before it use its variable, or may skip it";
    const CExpr *parts[] = {level->counter.first, level->tested, level->limit, level->counter.step};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i] && (!is_known_outside(parts[i], outer, level->counter.variable) ||
                         c_find_varying(parts[i], outer->span, level->counter.variable)))
            return "its bounds change from one outer iteration to the next";
    if (level->followers.count > 0 || !c_starts_only_counter(level))
        return "it must start by setting its variable, and nothing else";
    return NULL;
}

// Each iteration of a numbered loop evaluates the first value and the step again.
static const char *why_not_repeatable(const CStmt *loop, const CInduction *induction)
{
    const CExpr *first = induction->first;
    if (first && !c_has_effects(first) && !c_has_effects(induction->step) &&
        !c_find_varying(first, loop->span, NULL))
        return NULL;
    return text_format("'%s' must start from an expression that the loop does not change",
                       induction->variable->name);
}

static bool check_level(CStmt *loop, CCountedLoop *level)
{
    const char *reason = c_recognise_counted(loop, level);
    if (!reason && c_is_numbered(level))
        reason = level->steps_in_test ? "a pointer must be stepped in the third clause"
                                      : why_not_repeatable(loop, &level->counter);
    VEC_EACH (follower, level->followers)
        reason = reason ? reason : why_not_repeatable(loop, follower);
    if (reason)
        error_at(loop->span.first->at, "a mapped loop must be counted, but %s", reason);
    VEC_EACH (jump, loop->jumps)
        if ((*jump)->kind == C_STMT_BREAK)
            error_at((*jump)->span.first->at,
                     "a break cannot leave a mapped loop, whose iterations have no order");
    return !reason;
}

// Returns the loop after adding it as a level, or NULL if the nest is mapped no deeper.
static CStmt *map_inner_loop(CRegion *region, CStmt *outer)
{
    CStmtList items = items_of(outer->body);
    if (!holds_loop(outer->body)) {
        error_at(region->statement->span.first->at,
                 "the depth is %d, but the nest has %d for loop%s", region->written_depth,
                 region->levels.count, region->levels.count == 1 ? "" : "s");
        return NULL;
    }
    CStmt *inner = VEC_LAST(items);
    CCountedLoop level;
    if (inner->kind == C_STMT_FOR && !check_level(inner, &level))
        return NULL;
    const char *reason = inner->kind == C_STMT_FOR ? why_in_order(region, items, &level)
                                                   : "it is not the last statement of its block";
    if (reason) {
        warning_at(region->statement->span.first->at, "loop %d of this nest runs in order: %s",
                   region->levels.count + 1, reason);
        return NULL;
    }
    for (int i = 0; i < items.count - 1; i++)
        VEC_PUSH(VEC_LAST(region->levels).prefix, items.items[i]);
    VEC_PUSH(region->levels, level);
    return inner;
}

void c_map_region(CRegion *region)
{
    CStmt *loop = region->statement->body;
    CCountedLoop level;
    if (!check_level(loop, &level))
        return;
    VEC_PUSH(region->levels, level);
    while (loop && region->levels.count < region->written_depth)
        loop = map_inner_loop(region, loop);
}
