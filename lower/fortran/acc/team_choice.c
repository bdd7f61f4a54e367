// Weighs a team against one thread for each iteration of a gang loop.
//
// A team is used where the directives ask for it, or where it lets neighbouring threads read
// neighbouring elements. The runtime then chooses its size, which may still be 1.
#include "base/text.h"
#include "lower/fortran/acc/clauses.h"
#include "lower/fortran/acc/team.h"
#include "parser/fortran/walk.h"

enum { FEW_ITERATIONS = 12, ENOUGH_LEVELS = 3 };

typedef struct {
    Team *team;
    const Nest *gang;
    bool is_asked_for;    // by `vector` or `worker`, on a loop or a routine
    bool is_offered;      // by a plain `loop`
    bool has_serial_loop; // in which all lanes but one would idle
    int lead;             // the accesses that lanes coalesce, less those that gangs do
} Tally;

bool is_short(int64_t count)
{
    return count != NOT_CONSTANT && count < FEW_ITERATIONS;
}

static const Subscript *first_subscript(const Value *designator)
{
    const Subscript *first = NULL;
    for (; designator; designator = designator->base)
        if (designator->kind == VALUE_ELEMENT && !first)
            first = designator->subscripts.items;
    return first;
}

// Whether the value follows the index, directly or through a scalar that the loop assigns.
static bool follows(const Verdict *verdict, Value *value, const Symbol *index, bool looks_further)
{
    if (value_mentions(value, index))
        return true;
    Accesses reads = {0};
    collect_reads(&reads, looks_further ? value : NULL);
    VEC_EACH (read, reads.all) {
        const Accesses *near = accesses_near(&verdict->accesses, read->variable);
        VEC_EACH (access, near->all)
            if (access->is_written && access->stmt->kind == STMT_ASSIGNMENT &&
                is_plain_scalar(access->variable) &&
                follows(verdict, access->stmt->assignment.value->info, index, false))
                return true;
    }
    return false;
}

static bool runs_along(const Verdict *verdict, const Value *designator, const LoopControl *control)
{
    const Subscript *first = first_subscript(designator);
    return first && follows(verdict, first->index, control->variable->info->symbol, true);
}

bool runs_along_columns(const Nest *nest)
{
    const LoopControl *control = fastest_control(VEC_LAST(nest->levels));
    VEC_EACH (access, nest->verdict.accesses.all)
        if (runs_along(&nest->verdict, access->variable, control))
            return true;
    return false;
}

// Whether gangs that run side by side read different elements; `own` are the inner indices.
static bool differs_between_gangs(const Nest *gang, const Nest *own, Value *designator)
{
    Accesses reads = {0};
    collect_reads(&reads, designator);
    const StmtList levels = own ? own->levels : (StmtList){0};
    VEC_EACH (level, levels)
        VEC_EACH (control, (*level)->loop->controls)
            collect_reads(&reads, control->first->info);
    VEC_EACH (read, reads.all) {
        bool is_own = !is_plain_scalar(read->variable);
        VEC_EACH (level, levels)
            VEC_EACH (control, (*level)->loop->controls)
                is_own |= same_value(control->variable->info, read->variable);
        if (!is_own && !is_loop_invariant(&gang->verdict, read->variable))
            return true;
    }
    return false;
}

static void tally_accesses(Tally *tally, const Accesses *accesses, const Nest *nest)
{
    const Nest *gang = tally->gang;
    const LoopControl *outer = fastest_control(VEC_LAST(gang->levels));
    const LoopControl *inner = nest ? fastest_control(VEC_LAST(nest->levels)) : NULL;
    VEC_EACH (access, accesses->all) {
        Value *variable = access->variable;
        const Subscript *first = first_subscript(variable);
        if (!first || list_has_value(gang->privates, whole_variable(variable)))
            continue;
        const bool is_along =
            nest ? runs_along(&nest->verdict, variable, inner) : first->kind == SUBSCRIPT_TRIPLET;
        if (is_along)
            tally->lead += differs_between_gangs(gang, nest, variable);
        else if (nest ? !is_loop_invariant(&nest->verdict, variable) : variable->rank > 0)
            tally->lead -= runs_along(&gang->verdict, variable, outer);
    }
}

// ---- The iterations of a vector loop, for the host ----

// Whether evaluating it cannot fail, even where the program would never reach it.
static bool is_harmless(const Value *value)
{
    if (!value || value->constant)
        return true;
    if (value->kind == VALUE_SYMBOL || value->kind == VALUE_COMPONENT) {
        const Symbol *symbol = value->symbol;
        return !value->rank && value->space <= SPACE_PINNED && !symbol_has(symbol, ATTR_POINTER) &&
               !symbol_has(symbol, ATTR_ALLOCATABLE) && !symbol_has(symbol, ATTR_OPTIONAL) &&
               is_harmless(value->base);
    }
    if (value->kind == VALUE_INTRINSIC && intrinsic_row(value->intrinsic)->class == CLASS_INQUIRY) {
        const Value *array = value->operands.items[0], *dim = value_argument(value, "dim");
        return array->kind == VALUE_SYMBOL && !symbol_has(array->symbol, ATTR_OPTIONAL) &&
               (!dim || dim->constant);
    }
    if (value->kind < VALUE_PARENTHESES || value->kind > VALUE_BINARY ||
        (value->kind == VALUE_BINARY && value->op == OP_DIVIDE &&
         !value->operands.items[1]->constant))
        return false;
    return is_harmless(value->operands.items[0]) && is_harmless(VEC_LAST(value->operands));
}

static void check_visible(Value *value, void *context)
{
    const Stmt **loop = context;
    if (*loop && value->kind == VALUE_SYMBOL && is_declared_in(*loop, value->symbol))
        *loop = NULL;
}

static bool host_knows(const Nest *gang, const Expr *bound)
{
    const Stmt *loop = gang->loop;
    value_walk(bound->info, check_visible, (void *)&loop);
    return loop && is_harmless(bound->info) && is_loop_invariant(&gang->verdict, bound->info);
}

static const char *trips_text(const Nest *gang, const Nest *nest)
{
    GString *text = g_string_assign(text_buffer(), "1_8");
    VEC_EACH (level, nest->levels)
        VEC_EACH (control, (*level)->loop->controls) {
            if (!host_knows(gang, control->first) || !host_knows(gang, control->last))
                return NULL;
            g_string_append_printf(text, "*((%s) - (%s) + 1)", expr_text(control->last),
                                   expr_text(control->first));
        }
    return text->str;
}

// ---- The verdict ----

static void find_long_loop(Stmt *stmt, void *found)
{
    const Nest nest = {.levels = {&stmt, 1, 0}};
    if (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT)
        *(bool *)found |= !stmt->loop->controls.count || !is_short(nest_size(&nest));
}

static void tally_loop(Tally *tally, const Nest *nest)
{
    const Stmt *directive = directive_of(nest->loop);
    tally->is_asked_for |= nest->is_vector || find_clause(directive, CLAUSE_WORKER);
    tally->is_offered |= directive != NULL;
    tally_accesses(tally, &nest->verdict.accesses, nest);
    if (!tally->team->shape.trips)
        tally->team->shape.trips = trips_text(tally->gang, nest);
}

static void tally_statement(Stmt *stmt, void *context)
{
    Tally *tally = context;
    const Task *task = g_hash_table_lookup(tally->team->tasks, stmt);
    Accesses accesses = {0};
    if (!task || task->share == SHARE_CONTROL) {
        stmt_each_child(stmt, tally_statement, tally);
    } else if (task->share == SHARE_LOOP) {
        tally_loop(tally, task->nest);
    } else if (task->share == SHARE_CALL) {
        tally->is_asked_for = true;
        tally->lead++;
    } else if (task->share == SHARE_ELEMENTS || task->totals.count) {
        collect_accesses(&accesses, stmt);
        tally_accesses(tally, &accesses, NULL);
    } else {
        stmt_walk(stmt, find_long_loop, &tally->has_serial_loop);
    }
}

static bool has_private_array(const Nest *gang)
{
    VEC_EACH (variable, gang->privates)
        if ((*variable)->rank)
            return true;
    return false;
}

// Programs choose it to suit their vector loops.
static const char *vector_length_text(const Stmt *region)
{
    const Clause *clause = find_clause(region, CLAUSE_VECTOR_LENGTH);
    const Expr *length =
        clause && clause->arguments.count ? clause->arguments.items[0].value : NULL;
    return length && length->info && is_harmless(length->info)
               ? text_format("1_8*(%s)", expr_text(length))
               : NULL;
}

bool team_pays(Team *team, const Stmt *region, const Nest *gang)
{
    Tally tally = {.team = team, .gang = gang};
    VEC_EACH (stmt, VEC_LAST(gang->levels)->body)
        tally_statement(*stmt, &tally);
    if (!team->shape.trips)
        team->shape.trips = vector_length_text(region);
    team->shape.coalesces = tally.lead > 0;
    if (tally.is_asked_for)
        return true;
    if (tally.has_serial_loop || gang->depth >= ENOUGH_LEVELS)
        return false;
    return team->shape.coalesces ||
           (tally.is_offered && gang->depth == 1 && !has_private_array(gang));
}
