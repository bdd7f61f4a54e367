// Finds a place for each statement of a region: many threads, the host, or at worst one thread.
#include "lower/fortran/acc/steps.h"

#include "base/text.h"
#include "lower/fortran/acc/array_syntax.h"
#include "lower/fortran/acc/clauses.h"
#include "parser/fortran/walk.h"

typedef struct {
    const Stmt *loop;
    const char *obstacle;
    bool contradicts_claim;
} Order;

typedef struct {
    const Surroundings *around;
    const Accesses *accesses;
    StepList steps;
    VEC(Order) ordered; // the loops that were found to need their order
} Planner;

static bool plan_list(Planner *planner, StmtList statements);

// ---- What the host can do ----

static bool is_written(const Planner *planner, const Value *variable)
{
    VEC_EACH (access, planner->accesses->all)
        if (access->is_written && may_share_storage(access->variable, variable))
            return true;
    return false;
}

static bool touches_only_host_scalars(Stmt *stmt)
{
    Accesses accesses = {0};
    collect_accesses(&accesses, stmt);
    VEC_EACH (access, accesses.all)
        if (!is_host_scalar(access->variable))
            return false;
    return !accesses.call;
}

// The host can fetch single elements of host arrays, and read managed data that stays as it is.
static bool host_can_read(const Planner *planner, const Value *variable, bool is_read_once)
{
    if (is_host_scalar(variable))
        return true;
    if (variable->space > SPACE_PINNED)
        return variable->space == SPACE_MANAGED && !is_written(planner, variable);
    const Symbol *root = value_root(variable);
    const bool may_be_strided = root->shape == SHAPE_ASSUMED || is_alias(variable);
    return is_read_once && (!may_be_strided || !is_written(planner, variable));
}

static bool host_can_evaluate(const Planner *planner, const Stmt *stmt, bool is_read_once)
{
    Accesses accesses = {0};
    collect_own_accesses(&accesses, stmt);
    VEC_EACH (access, accesses.all)
        if (!host_can_read(planner, access->variable, is_read_once))
            return false;
    return !accesses.call && !accesses.has_array_operation;
}

// A part of an array would get a copy of its own, beside that of the whole.
static bool is_named_elsewhere(const Planner *planner, const Value *selector)
{
    VEC_EACH (access, planner->accesses->all)
        if (access->variable != selector && may_share_storage(access->variable, selector) &&
            value_root(access->variable) == value_root(selector))
            return true;
    return false;
}

static bool host_can_associate(const Planner *planner, Value *selector, const Symbol *name)
{
    Accesses reads = {0};
    collect_reads(&reads, selector);
    VEC_EACH (read, reads.all)
        if (read->variable != selector && !is_host_scalar(read->variable))
            return false;
    if (!value_is_variable(selector))
        return !reads.call && !reads.has_array_operation;
    if (selector->rank)
        return !reads.call && !value_has_vector_subscript(selector) &&
               (selector->space > SPACE_PINNED ||
                (value_is_whole_array(selector) && value_is_contiguous(selector)) ||
                !is_named_elsewhere(planner, selector));
    VEC_EACH (access, planner->accesses->all)
        if (access->is_written && value_root(access->variable) == name &&
            is_plain_scalar(access->variable))
            return false;
    return is_host_scalar(selector);
}

static bool host_can_declare(const Planner *planner, const Symbol *variable)
{
    Accesses reads = {0};
    for (int k = 0; variable->shape == SHAPE_EXPLICIT && k < variable->rank; k++) {
        collect_reads(&reads, variable->bounds[k].lower);
        collect_reads(&reads, variable->bounds[k].upper);
    }
    VEC_EACH (read, reads.all)
        if (!is_host_scalar(read->variable))
            return false;
    if (variable->selector)
        return host_can_associate(planner, variable->selector, variable);
    return variable->kind != SYMBOL_VARIABLE ||
           (!symbol_has(variable, ATTR_ALLOCATABLE) && !symbol_has(variable, ATTR_POINTER) &&
            (!variable->rank ||
             (variable->type.class != TYPE_DERIVED && !symbol_is_saved(variable) &&
              !find_escape(variable->scope->construct))));
}

static bool host_can_run(const Planner *planner, Stmt *construct)
{
    if (construct->kind == STMT_BLOCK || construct->kind == STMT_ASSOCIATE) {
        VEC_EACH (variable, construct->info->inner->symbols)
            if (!host_can_declare(planner, *variable))
                return false;
        give_variables_to_host(construct);
        return true;
    }
    VEC_EACH (branch, construct->branches)
        if (!host_can_evaluate(planner, *branch, false))
            return false;
    const bool is_loop = construct->kind == STMT_DO;
    return (is_loop || construct->kind == STMT_IF || construct->kind == STMT_SELECT_CASE) &&
           host_can_evaluate(planner, construct, !is_loop || !construct->loop->condition);
}

// ---- Steps ----

// Whether one thread finishes it sooner than a launch starts.
static bool is_tiny(const Step *step)
{
    enum { FEW_ITERATIONS = 16 };
    const Stmt *stmt = step->launch.replaced.count ? step->launch.replaced.items[0] : NULL;
    int64_t size = nest_size(&step->nest);
    if (stmt && stmt->kind == STMT_ASSIGNMENT && stmt->assignment.target->info->rank)
        size = value_size(stmt->assignment.target->info);
    return size != NOT_CONSTANT && size <= FEW_ITERATIONS;
}

static bool has_parallel_step(const Planner *planner, int from)
{
    for (int i = from; i < planner->steps.count; i++)
        if (planner->steps.items[i].nest.depth && !is_tiny(&planner->steps.items[i]))
            return true;
    return false;
}

// Keeps a construct on the host if that lets something inside it run in parallel.
static bool plan_on_host(Planner *planner, Stmt *construct)
{
    const int earlier = planner->steps.count;
    bool possible = host_can_run(planner, construct) && plan_list(planner, construct->body);
    VEC_EACH (branch, construct->branches)
        possible = possible && plan_list(planner, (*branch)->body);
    if (possible && has_parallel_step(planner, earlier))
        return true;
    planner->steps.count = earlier;
    return false;
}

static Step step_for(Stmt *stmt)
{
    Step step = {0};
    VEC_PUSH(step.launch.body, stmt);
    return step;
}

static bool plan_sequential(Planner *planner, Step step)
{
    Stmt *loop = step.launch.body.items[0];
    StepList *steps = &planner->steps;
    const int earlier = steps->count;
    if (!plan_on_host(planner, loop))
        return false;
    const StepList inside = {steps->items + earlier, steps->count - earlier, 0};
    if (interchange(planner->around, loop, inside, &step.nest)) {
        steps->count = earlier;
        VEC_PUSH(*steps, step);
    }
    return true;
}

// A loop of a few iterations is better left to the host, if the loops inside it can fill the card.
static bool plan_loop(Planner *planner, Stmt *loop)
{
    Step step = step_for(loop);
    step.launch.replaced = step.launch.body;
    step.nest = choose_nest(planner->around, loop, true);
    const Nest *nest = &step.nest;
    if (nest->depth && is_tiny(&step) && !nest->privates.count && !nest->accumulations.count &&
        plan_on_host(planner, loop))
        return true;
    if (nest->obstacle)
        VEC_PUSH(planner->ordered,
                 (Order){nest->obstructed, nest->obstacle, nest->contradicts_claim});
    if (nest->depth)
        VEC_PUSH(planner->steps, step);
    return nest->depth || plan_sequential(planner, step);
}

static void add_host_line(Planner *planner, const char *line)
{
    const char **after = &VEC_LAST(planner->steps).launch.after;
    *after = *after ? text_format("%s\n%s", *after, line) : line;
}

static bool plan_expansion(Planner *planner, Stmt *stmt, Expansion expansion)
{
    const int first = planner->steps.count;
    VEC_EACH (part, expansion.statements) {
        Step step = step_for(*part);
        if (loop_of(*part))
            step.nest = choose_nest(planner->around, *part, false);
        if (step.nest.obstacle) {
            planner->steps.count = first;
            return false;
        }
        if (loop_of(*part) || !touches_only_host_scalars(*part))
            VEC_PUSH(planner->steps, step);
        else
            add_host_line(planner, (*part)->source->text);
    }
    if (planner->steps.count == first)
        return false;
    VEC_PUSH(planner->steps.items[first].launch.replaced, stmt);
    planner->steps.items[first].launch.before = expansion.opening;
    if (expansion.closing)
        add_host_line(planner, expansion.closing);
    return true;
}

static bool plan_array_syntax(Planner *planner, Stmt *stmt)
{
    const Expansion direct = expand_array_syntax(stmt, false);
    if (!direct.statements.count)
        return false;
    if (plan_expansion(planner, stmt, direct) ||
        plan_expansion(planner, stmt, expand_array_syntax(stmt, true)))
        return true;
    VEC_PUSH(planner->ordered, (Order){stmt, "its elements may depend on one another", false});
    return false;
}

// `continues` says that a serial step has just begun, which may as well take the statement.
static bool plan_statement(Planner *planner, Stmt *stmt, bool continues)
{
    if (!stmt_is_executable(stmt) || acc_roles(stmt) & ACC_CACHE ||
        (!loop_of(stmt) && touches_only_host_scalars(stmt)))
        return true;
    if (acc_roles(planner->around->region) & ACC_SERIAL)
        return false;
    if (loop_of(stmt))
        return plan_loop(planner, loop_of(stmt));
    if (!continues && stmt->kind == STMT_ASSIGNMENT &&
        is_host_scalar(stmt->assignment.target->info) && host_can_evaluate(planner, stmt, true))
        return true;
    return plan_array_syntax(planner, stmt) || plan_on_host(planner, stmt);
}

static void add_serial(Planner *planner, Stmt *stmt, bool continues)
{
    if (!continues)
        VEC_PUSH(planner->steps, (Step){0});
    AccLaunch *launch = &VEC_LAST(planner->steps).launch;
    VEC_PUSH(launch->body, stmt);
    launch->replaced = launch->body;
}

static bool is_goto(const Stmt *stmt)
{
    return stmt && (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF);
}

// Returns false if a jump would have to cross from one launch to another.
static bool plan_list(Planner *planner, StmtList statements)
{
    bool in_serial_step = false;
    VEC_EACH (stmt, statements) {
        const Stmt *escape = find_escape(*stmt);
        if (is_goto(escape))
            return false;
        const bool is_placed = plan_statement(planner, *stmt, in_serial_step);
        if (!is_placed && escape)
            return false;
        if (!is_placed)
            add_serial(planner, *stmt, in_serial_step);
        in_serial_step = !is_placed;
    }
    return true;
}

// ---- Private arrays, which last for one launch only ----

typedef struct {
    bool reads, writes, reads_first;
} Usage;

static Usage use_in(const Step *step, const Value *variable)
{
    Accesses accesses = {0};
    Usage use = {0};
    VEC_EACH (stmt, step->launch.body)
        collect_accesses(&accesses, *stmt);
    VEC_EACH (access, accesses.all) {
        if (!is_part_of(access->variable, variable))
            continue;
        use.reads_first |= access->is_read && !access->is_written && !use.writes;
        use.reads |= access->is_read;
        use.writes |= access->is_written;
    }
    return use;
}

bool step_writes(const Step *step, const Value *variable)
{
    return use_in(step, variable).writes;
}

static bool is_repeated(const Step *step, const Stmt *region)
{
    for (const Stmt *outer = step->launch.body.items[0]->parent; outer && outer != region;
         outer = outer->parent)
        if (outer->kind == STMT_DO)
            return true;
    return false;
}

// It does not if every step that uses it fills it and then reads it.
static bool passes_between_steps(const Planner *planner, const Value *array)
{
    int uses = 0;
    bool is_written = false, is_self_contained = true;
    VEC_EACH (step, planner->steps) {
        const Usage use = use_in(step, array);
        uses += use.reads || use.writes;
        uses += use.reads_first && is_repeated(step, planner->around->region);
        is_written |= use.writes;
        is_self_contained &= use.reads == use.writes && !use.reads_first;
    }
    return uses > 1 && is_written && !is_self_contained;
}

// Returns why the region must be one launch, or NULL.
static const char *plan_body(Planner *planner)
{
    ValueList privates = {0};
    if (!plan_list(planner, planner->around->region->body))
        return "a jump leads from one part of it to another";
    add_private_variables(&privates, planner->around->region);
    VEC_EACH (array, privates)
        if ((*array)->rank && passes_between_steps(planner, *array))
            return text_format("the private array '%s' carries values from one loop to another",
                               variable_text(*array));
    return NULL;
}

StepList cut_into_steps(const Surroundings *around, const Accesses *accesses)
{
    Planner planner = {.around = around, .accesses = accesses};
    const StmtList body = around->region->body;
    const char *obstacle = plan_body(&planner);
    if (obstacle) {
        if (!(acc_roles(around->region) & ACC_SERIAL))
            warning_at(stmt_location(around->region), "the region runs on one thread, because %s",
                       obstacle);
        planner.steps.count = 0;
        VEC_PUSH(planner.steps, (Step){.launch = {.replaced = body, .body = body}});
    }
    VEC_EACH (order, planner.ordered)
        (order->contradicts_claim ? warning_at : info_at)(
            stmt_location(order->loop), "the loop runs in order: %s", order->obstacle);
    return planner.steps;
}
