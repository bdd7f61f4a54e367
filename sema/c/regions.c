// Checks a loop under `#pragma cuf kernel do` and finds the levels of the nest whose trips
// the host can count.
#include "base/arena.h"
#include "base/text.h"
#include "sema/c/sema.h"

enum { MOST_LEVELS = 15 };

static void analyse_pragma(CSema *sema, CRegion *region, CPragma *pragma)
{
    const DirectiveArgumentList *arguments = &pragma->directive.arguments;
    CExpr *written = arguments->count ? arguments->items[0].expr : NULL;
    int64_t depth = 1;
    if (written && c_analyse_integer(sema, written, "the depth", &depth) &&
        (depth < 1 || depth > MOST_LEVELS))
        error_at(written->span.first->at, "the depth must be from 1 to %d", MOST_LEVELS);
    region->written_depth = (int)CLAMP(depth, 1, MOST_LEVELS);
    const CChevrons *chevrons = pragma->chevrons;
    if (chevrons)
        c_analyse_chevrons(sema, pragma->chevrons, true);
    if (chevrons && MAX(chevrons->grid.count, chevrons->block.count) > region->written_depth)
        error_at(chevrons->span.first->at,
                 "the grid or block has more extents than the %d mapped loop%s",
                 region->written_depth, region->written_depth == 1 ? "" : "s");
    c_analyse_clauses(sema, pragma);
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
    c_drop_repeated_directives(statement->body, &statement->pragma->directive);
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
