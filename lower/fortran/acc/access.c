// Lists the reads and writes of statements.
#include "lower/fortran/acc/access.h"

#include "parser/fortran/walk.h"

#include <string.h>

typedef struct {
    Accesses *accesses;
    const Stmt *stmt;
} Collector;

static Lowering *procedures;
static GSList *blocks, *tables; // that release_accesses() frees

static void collect_value(Value *value, void *context);

// ---- Lists ----

static void *new_block(size_t bytes)
{
    blocks = g_slist_prepend(blocks, g_malloc0(bytes));
    return blocks->data;
}

static void append(Accesses *accesses, Access access)
{
    const int count = accesses->all.count;
    if (count == accesses->all.capacity) {
        accesses->all.capacity = MAX(4, 2 * count);
        Access *larger = new_block((size_t)accesses->all.capacity * sizeof(Access));
        accesses->all.items =
            count ? memcpy(larger, accesses->all.items, (size_t)count * sizeof(Access)) : larger;
    }
    accesses->all.items[accesses->all.count++] = access;
}

void sort_by_root(Accesses *accesses)
{
    accesses->by_root = g_hash_table_new(NULL, NULL);
    tables = g_slist_prepend(tables, accesses->by_root);
    VEC_EACH (access, accesses->all) {
        Symbol *root = value_root(access->variable);
        Accesses *near = g_hash_table_lookup(accesses->by_root, root);
        if (!near)
            g_hash_table_insert(accesses->by_root, root, near = new_block(sizeof(Accesses)));
        append(near, *access);
    }
}

const Accesses *accesses_near(const Accesses *sorted, const Value *designator)
{
    static const Accesses NONE;
    const Accesses *near = g_hash_table_lookup(sorted->by_root, value_root(designator));
    return near ? near : &NONE;
}

void release_accesses(void)
{
    g_clear_slist(&blocks, g_free);
    g_clear_slist(&tables, (GDestroyNotify)g_hash_table_unref);
}

// ---- Collecting ----

static void collect_subscripts(Collector *collector, const Value *designator)
{
    for (; designator; designator = designator->base)
        VEC_EACH (subscript, designator->subscripts) {
            collect_value(subscript->index, collector);
            collect_value(subscript->lower, collector);
            collect_value(subscript->upper, collector);
            collect_value(subscript->stride, collector);
        }
}

static void add(Collector *collector, Access access)
{
    collect_subscripts(collector, access.variable);
    access.stmt = collector->stmt;
    collector->accesses->has_array_operation |= access.variable->rank != 0;
    if (value_is_variable(access.variable))
        append(collector->accesses, access);
}

static bool is_pure_procedure(const Symbol *procedure)
{
    return procedure && !symbol_has(procedure, ATTR_IMPURE) &&
           (symbol_has(procedure, ATTR_PURE) || symbol_has(procedure, ATTR_ELEMENTAL));
}

void consult_procedures(Lowering *lowering)
{
    procedures = lowering;
}

// NULL unless its body is at hand.
static const Effects *known_effects(const Value *call)
{
    const Symbol *body = call->symbol ? call->symbol->definition : NULL;
    const bool is_static =
        body && !call->symbol->is_dummy && !(call->base && call->base->type.polymorphic);
    return is_static && body->runs != RUNS_ON_HOST ? call_effects(procedures, body) : NULL;
}

bool is_pure_call(const Value *call)
{
    const Effects *effects = known_effects(call);
    return is_pure_procedure(call->symbol) || (effects && !effects->is_observable);
}

static Access actual_access(const Value *call, int position)
{
    const Effects *effects = known_effects(call);
    const Symbol *callee = effects ? call->symbol->definition : call->symbol;
    const Symbol *dummy =
        callee && position < callee->dummies.count ? callee->dummies.items[position] : NULL;
    Value *actual = call->operands.items[position];
    if (!dummy)
        return (Access){actual, .is_read = true, .is_written = true};
    const bool is_kept = dummy->intent == INTENT_IN || symbol_has(dummy, ATTR_VALUE) ||
                         (effects && !effects_define(effects, dummy));
    return (Access){
        actual, .is_read = is_kept || dummy->intent != INTENT_OUT, .is_written = !is_kept,
        .starts_sequence = dummy->rank && actual->kind == VALUE_ELEMENT && !actual->rank};
}

static void collect_call(Collector *collector, Value *call)
{
    if (!collector->accesses->call || !is_pure_call(call))
        collector->accesses->call = call;
    for (int i = 0; i < call->operands.count; i++) {
        Value *actual = call->operands.items[i];
        if (actual && value_is_variable(actual))
            add(collector, actual_access(call, i));
        else
            collect_value(actual, collector);
    }
}

static void collect_intrinsic(Collector *collector, Value *call)
{
    const IntrinsicClass class = intrinsic_row(call->intrinsic)->class;
    VEC_EACH (operand, call->operands)
        if (class == CLASS_INQUIRY && operand == call->operands.items)
            collect_subscripts(collector, *operand);
        else if (class == CLASS_SUBROUTINE && *operand && value_is_variable(*operand))
            add(collector, (Access){*operand, .is_read = true, .is_written = true});
        else
            collect_value(*operand, collector);
}

static void collect_value(Value *value, void *context)
{
    Collector *collector = context;
    if (!value || value->constant)
        return;
    collector->accesses->has_array_operation |= value->rank != 0;
    if (value_is_designator(value)) {
        add(collector, (Access){value, .is_read = true});
    } else if (value->kind == VALUE_INTRINSIC) {
        collect_intrinsic(collector, value);
    } else if (value->kind != VALUE_CALL) {
        value_each_child(value, collect_value, collector);
    } else if (value->symbol && value->symbol->kind == SYMBOL_STATEMENT_FUNCTION) {
        value_each_child(value, collect_value, collector);
        collect_value(value->symbol->body, collector);
    } else {
        collect_call(collector, value);
    }
}

void collect_reads(Accesses *accesses, Value *value)
{
    collect_value(value, &(Collector){accesses, NULL});
}

static void collect_syntax(Expr *expr, void *context)
{
    Collector *collector = context;
    const Stmt *stmt = collector->stmt;
    bool is_index = false;
    if (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT || stmt->kind == STMT_FORALL)
        VEC_EACH (control, stmt->loop->controls)
            is_index |= control->variable == expr;
    if (!expr->info)
        expr_each_child(expr, collect_syntax, collector);
    else if (is_index)
        add(collector, (Access){expr->info, .is_written = true, .is_index = true});
    else
        collect_value(expr->info, collector);
}

void collect_own_accesses(Accesses *accesses, const Stmt *stmt)
{
    Collector collector = {accesses, stmt};
    if (!stmt->info || stmt->kind == STMT_ACC || stmt->info->is_statement_function)
        return;
    if (stmt->info->call) {
        collect_value(stmt->info->call, &collector);
    } else if (stmt->kind == STMT_ASSIGNMENT && stmt->assignment.target->info) {
        collect_value(stmt->assignment.value->info, &collector);
        add(&collector, (Access){stmt->assignment.target->info, .is_written = true});
    } else {
        stmt_each_expr(stmt, collect_syntax, &collector);
    }
}

static void collect_from(Stmt *stmt, void *accesses)
{
    collect_own_accesses(accesses, stmt);
}

void collect_accesses(Accesses *accesses, Stmt *stmt)
{
    stmt_walk(stmt, collect_from, accesses);
}

// ---- Variables ----

const char *variable_text(const Value *variable)
{
    return variable->syntax ? expr_text(variable->syntax) : value_root(variable)->name;
}

bool list_has_value(ValueList list, const Value *value)
{
    VEC_EACH (item, list)
        if (same_value(*item, value))
            return true;
    return false;
}

bool is_plain_scalar(const Value *variable)
{
    for (; variable; variable = variable->base)
        if (variable->rank != 0)
            return false;
    return true;
}

bool is_host_scalar(const Value *variable)
{
    return is_plain_scalar(variable) && variable->space <= SPACE_PINNED;
}

Value *whole_variable(const Value *designator)
{
    while (designator->base)
        designator = designator->base;
    return (Value *)designator;
}

bool is_part_of(const Value *part, const Value *whole)
{
    while (part && !same_value(part, whole))
        part = part->base;
    return part;
}

bool scalars_overlap(const Value *left, const Value *right)
{
    return is_part_of(left, right) || is_part_of(right, left);
}

bool is_declared_in(const Stmt *stmt, const Symbol *variable)
{
    const Scope *scope = variable->scope;
    return scope && ((scope->construct && stmt_contains(stmt, scope->construct)) ||
                     (scope->kind == SCOPE_CONSTRUCT && !scope->construct));
}

static void move_value(Value *value, void *scope)
{
    if (value->space == SPACE_THREAD && value_is_variable(value) &&
        value_root(value)->scope == scope)
        value->space = SPACE_HOST;
}

static void move_values(Value *value, void *scope)
{
    value_walk(value, move_value, scope);
}

void give_variables_to_host(Stmt *construct)
{
    VEC_EACH (variable, construct->info->inner->symbols)
        if ((*variable)->space == SPACE_THREAD)
            (*variable)->space = SPACE_HOST;
    each_nested_value(construct, move_values, construct->info->inner);
}

// ---- Jumps ----

typedef struct {
    Stmt *outer;
    const Stmt *escape;
    int label;
    bool found;
} JumpSearch;

static void find_label(Stmt *stmt, void *context)
{
    JumpSearch *search = context;
    search->found |= (stmt->label == search->label && stmt != search->outer) ||
                     (stmt->end && stmt->end->label == search->label);
}

static void check_jump(Stmt *stmt, void *context)
{
    JumpSearch *search = context;
    bool leaves = stmt->kind == STMT_RETURN;
    if (stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE)
        leaves = !stmt_contains(search->outer, stmt->jump.construct);
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF)
        VEC_EACH (label, stmt->jump.labels) {
            JumpSearch target = {.outer = search->outer, .label = *label};
            stmt_walk(search->outer, find_label, &target);
            leaves |= !target.found;
        }
    if (leaves && !search->escape)
        search->escape = stmt;
}

const Stmt *find_escape(Stmt *stmt)
{
    JumpSearch search = {.outer = stmt};
    stmt_walk(stmt, check_jump, &search);
    return search.escape;
}
