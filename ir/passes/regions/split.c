// Splits each launch off as a kernel, whose parameters are the variables that it takes from the
// region. What remains is the launch plan.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

enum { LARGEST_BY_VALUE = 16000 };

typedef struct {
    IrUnit *unit;
    IrFunction *plan;
    const IrEffects *effects; // of the whole region
} Splitter;

typedef struct {
    IrKernelBuilder builder;
    GHashTable *declared; // by the launch's statements
} Importer;

static void note_use(IrFunction *plan, const IrVariable *variable, bool is_on_device)
{
    if (variable->storage != IR_INPUT || variable->source.exporter ||
        variable->source.part == IR_PART_BOUND)
        return;
    IrArgument *argument = &plan->region->arguments.items[variable->source.argument];
    argument->is_needed = true;
    argument->is_on_device |= is_on_device && variable->source.part == IR_PART_ADDRESS;
}

// ---- Kernels ----

// A view is declared again in the kernel; any other variable of the region becomes a parameter.
static IrExpr *imported(IrRewriter *rewriter, IrExpr *expr)
{
    Importer *importer = rewriter->context;
    IrKernelBuilder *builder = &importer->builder;
    IrVariable *variable = ir_plain_variable(expr), *own = NULL;
    if (!variable || variable->storage == IR_TABLE || variable->source.exporter ||
        g_hash_table_contains(importer->declared, variable))
        return NULL;
    if (!variable->rank && !variable->by_reference && variable->type->bytes > LARGEST_BY_VALUE) {
        ir_share_scalar(builder, &(IrSharing){variable, .role = IR_ROLE_SHARED});
        return ir_rewritten(rewriter, expr);
    }
    own = variable->rank ? ir_copy_variable(variable) : ir_add_parameter(builder, variable, expr);
    g_hash_table_insert(rewriter->variables, variable, own);
    if (variable->rank) {
        IrStmt declaration = {IR_DECLARE, own->at, .variable = own};
        ir_rewrite_own(rewriter, &declaration);
        ir_append_declare(&builder->kernel->prologue, own);
    }
    return ir_use(own);
}

static IrFunction *new_kernel(Splitter *splitter, Location at)
{
    IrFunction *kernel = NEW(IrFunction);
    *kernel =
        (IrFunction){IR_LOOP, text_format("%s_%d", splitter->plan->region->procedure, at.line), at,
                     .result = ir_scalar_type(IR_VOID, 0), .region = splitter->plan->region};
    VEC_PUSH(splitter->unit->functions, kernel);
    return kernel;
}

// A bound as the host has it, before it is cut to the type of the index.
static IrExpr *host_bound(IrStmtList *before, const IrStmt *level, IrExpr *bound, bool is_held)
{
    const IrVariable *given =
        bound->kind == IR_CAST ? ir_plain_variable(ir_operand(bound, 0)) : NULL;
    IrStmt holder = {IR_EVALUATE, .value = given && given->source.part == IR_PART_BOUND
                                               ? ir_operand(bound, 0)
                                               : bound};
    ir_add_fetches(&holder);
    bound = ir_cast(long_type(), holder.value);
    return is_held && !ir_constant(bound, NULL)
               ? ir_append_local(before, level->at, text_format("%s_bound", level->variable->name),
                                 long_type(), bound)
               : bound;
}

static bool leaves_index(const IrLaunch *launch, const IrStmt *level)
{
    return ir_is_live_after(launch->levels.items[0], level->variable);
}

// Maps the levels, and returns their bounds, innermost first. Afterwards the host's indices are as
// the serial loops would leave them.
static IrExprList map_levels(Importer *importer, const IrLaunch *launch)
{
    IrKernelBuilder *builder = &importer->builder;
    const IrStmtList levels = launch->levels;
    bool has_results = false, leaves_indices = false;
    VEC_EACH (level, levels) {
        leaves_indices |= leaves_index(launch, *level);
        IrVariable *index =
            ir_variable((*level)->variable->name, (*level)->at, IR_LOCAL, (*level)->variable->type);
        g_hash_table_insert(builder->rewriter.variables, (*level)->variable, index);
    }
    VEC_EACH (sharing, launch->facts->scalars)
        has_results |= sharing->is_result &&
                       !g_hash_table_contains(builder->rewriter.variables, sharing->variable);
    IrExprList bounds = {NEW_ARRAY(IrExpr *, 3 * levels.count), 3 * levels.count, 0};
    IrExpr *position = ir_integer(long_type(), 0);
    IrStmtList *after = &builder->after;
    for (int k = 0; k < levels.count; k++) {
        const IrStmt *level = levels.items[k];
        IrExpr **own = &bounds.items[3 * (levels.count - 1 - k)];
        IrExpr *written[] = {level->first, level->last, level->step};
        for (int part = 0; part < 3; part++)
            own[part] =
                host_bound(&builder->before, level, written[part], has_results || leaves_indices);
        IrExpr *trips = at_least_zero(trip_count(own[0], own[1], own[2]));
        IrExpr *index = ir_cast(long_type(), ir_use(level->variable));
        position =
            plus(times(position, trips), combine(IR_OP_DIVIDE, minus(index, own[0]), own[2]));
        if (leaves_index(launch, level))
            ir_append_store(after, level->variable, plus(own[0], times(trips, own[2])));
        if (leaves_indices && k + 1 < levels.count)
            after = ir_append_if(after, level->at, combine(IR_OP_GREATER, trips, number(0)));
    }
    for (int k = levels.count - 1; k >= 0; k--) {
        IrMappedLoop mapped = {
            g_hash_table_lookup(builder->rewriter.variables, levels.items[k]->variable), 0};
        ir_constant(bounds.items[3 * (levels.count - 1 - k) + 2], &mapped.constant_step);
        VEC_PUSH(builder->kernel->mapped, mapped);
    }
    if (has_results)
        builder->order =
            ir_cast(long_type(), ir_rewritten(&builder->rewriter, plus(position, number(1))));
    return bounds;
}

// Threads have copies of the host's scalars, so two names for one would part company.
static void check_apart(IrKernelBuilder *builder, IrVariable *variable)
{
    VEC_EACH (alias, variable->aliases) {
        if (!ir_is_scalar(*alias) || (*alias)->by_reference || variable->by_reference ||
            !g_hash_table_contains(builder->rewriter.variables, *alias))
            continue;
        IrExpr *overlap =
            ir_plan_call("overlap", ir_bool_type(), IR_LIST(ir_use(variable), ir_use(*alias)));
        ir_append(ir_append_if(&builder->before, builder->kernel->at, overlap), IR_STOP,
                  builder->kernel->at)
            ->text = text_format("the loop assigns '%s' and uses '%s', which are one variable",
                                 variable->name, (*alias)->name);
    }
}

static void report(const IrStmt *statement)
{
    const IrLaunch *launch = statement->launch;
    int depth = launch->levels.count;
    if (depth)
        info_at(statement->at, "the loop runs in parallel, %d level%s deep%s", depth,
                depth == 1 ? "" : "s",
                launch->is_interchanged ? ", and each thread runs the loop round it" : "");
    else
        info_at(statement->at, "the statements run on one thread of the device");
}

static void split_launch(Splitter *splitter, IrStmt *statement, IrStmtList *out)
{
    const IrLaunch *launch = statement->launch;
    const IrRegion *region = splitter->plan->region;
    const int depth = launch->levels.count;
    const Location at = region->kind == IR_REGION_LOOP ? splitter->plan->at : statement->at;
    if (!region->is_alternative)
        report(statement);
    ir_accumulate_atomically(launch->facts);
    Importer importer = {{new_kernel(splitter, at), .order = ir_integer(long_type(), 1)},
                         ir_effects(statement->body)->declared};
    IrKernelBuilder *builder = &importer.builder;
    IrFunction *kernel = builder->kernel;
    builder->rewriter = (IrRewriter){arena_table_passing(), imported, &importer, true};
    IrExprList bounds =
        depth ? map_levels(&importer, launch) : IR_LIST(number(1), number(1), number(1));
    if (!depth)
        VEC_PUSH(kernel->mapped, (IrMappedLoop){ir_variable("once", at, IR_LOCAL, int_type()), 1});
    const bool keeps_shape = depth && !(region->gives_axes && depth < region->most_levels);
    kernel->explicit_grid = !depth || (keeps_shape && region->gives_grid);
    // Atomics that had an order between launches keep it.
    kernel->allows_teams =
        depth && !region->gives_grid && !region->gives_block &&
        !(launch->is_interchanged && splitter->effects->kinds & IR_EFFECT_ATOMIC);
    VEC_EACH (level, launch->levels)
        kernel->allows_teams &= !ir_claims(*level)->asks_vector;

    GHashTable *trackers = arena_table_passing();
    VEC_EACH (sharing, launch->facts->scalars) {
        if (g_hash_table_contains(builder->rewriter.variables, sharing->variable))
            continue;
        IrVariable *tracker = ir_share_scalar(builder, sharing);
        if (tracker)
            g_hash_table_insert(trackers,
                                g_hash_table_lookup(builder->rewriter.variables, sharing->variable),
                                tracker);
    }
    const IrStmt end = {builder->end.count ? IR_GOTO : IR_RETURN,
                        .text = builder->end.count ? "iteration_end" : NULL};
    IrStmtList iteration = depth ? ir_take_iteration(launch->levels, &end) : statement->body;
    ir_rewrite_statements(&builder->rewriter, iteration);
    if (g_hash_table_size(trackers))
        ir_track_accesses(iteration, trackers);
    kernel->body = builder->start;
    if (builder->end.count) {
        VEC_PUSH(kernel->body, ir_block(at, iteration));
        ir_append(&kernel->body, IR_LABEL, at)->text = end.text;
    }
    ir_append_all(&kernel->body, builder->end.count ? builder->end : iteration);

    VEC_EACH (sharing, launch->facts->scalars)
        check_apart(builder, sharing->variable);
    VEC_EACH (argument, builder->arguments)
        if ((*argument)->kind == IR_VARIABLE) {
            IrVariable *parameter = kernel->parameters.items[argument - builder->arguments.items];
            note_use(splitter->plan, (*argument)->variable, true);
            parameter->knows_aliases = (*argument)->variable->knows_aliases;
            VEC_EACH (alias, (*argument)->variable->aliases)
                if (g_hash_table_contains(builder->rewriter.variables, *alias))
                    VEC_PUSH(parameter->aliases,
                             g_hash_table_lookup(builder->rewriter.variables, *alias));
        }
    IrStmtList steps = builder->before;
    IrStmt *start = ir_append(&steps, IR_LAUNCH, at);
    start->first = ir_plan_call(keeps_shape ? "loops" : "unshaped_loops",
                                ir_named_type("const cufc_config *"), bounds);
    start->value = ir_call(kernel, builder->arguments);
    ir_append_all(&steps, builder->after);
    VEC_PUSH(*out, steps.count > 1 ? ir_block(at, steps) : start);
}

// ---- The host's statements ----

static IrExpr *held(const Splitter *splitter, IrStmtList *out, const IrVariable *array,
                    const char *hint, IrExpr *part)
{
    IrStmt holder = {IR_EVALUATE, .value = part};
    bool is_fixed = true;
    IrExprList all = ir_all_own_expressions(&holder);
    VEC_EACH (expr, all) {
        const IrVariable *variable = ir_plain_variable(*expr);
        if (variable && variable->storage != IR_TABLE)
            is_fixed &=
                variable->storage == IR_INPUT && !variable->by_reference &&
                !(ir_is_scalar(variable) && ir_accesses_to(splitter->effects, variable)->written);
    }
    if (is_fixed)
        return part;
    ir_add_fetches(&holder);
    IrExpr *value = ir_append_local(out, array->at, text_format("%s_%s", array->name, hint),
                                    part->type, holder.value);
    value->variable->may_alias = true;
    return value;
}

// Leaves an array as a view of scalars that no longer change, so that kernels can declare it again.
static void declare_array(const Splitter *splitter, IrVariable *array, IrStmtList *out)
{
    IrDimension *dimensions = NEW_ARRAY(IrDimension, array->rank);
    IrExpr *bytes = ir_integer(long_type(), array->type->bytes);
    for (int k = 0; k < array->rank; k++) {
        dimensions[k].lower = held(splitter, out, array, "lower", array->dimensions[k].lower);
        dimensions[k].extent = held(splitter, out, array, "extent", array->dimensions[k].extent);
        dimensions[k].stride = held(splitter, out, array, "stride", array->dimensions[k].stride);
        if (!array->base)
            bytes = times(bytes, ir_cast(long_type(), at_least_zero(dimensions[k].extent)));
    }
    array->dimensions = dimensions;
    if (!array->base) {
        const IrType *type = ir_named_type("cufc::buffer");
        IrExpr *buffer = ir_append_local(out, array->at, text_format("%s_buffer", array->name),
                                         type, ir_plan_call("allocate", type, IR_LIST(bytes)));
        array->base = ir_cast(ir_pointer_type(array->type),
                              ir_member(buffer, "data", ir_pointer_type(byte_type())));
        array->is_private = array->is_temporary = false;
    } else { // its memory is the device's wherever it is used
        IrVariable *owner = ir_locate_target(array->base).root;
        if (owner && !ir_plain_variable(array->base)) {
            note_use(splitter->plan, owner, true);
            owner->may_alias = true;
        }
    }
    array->base = held(splitter, out, array, "data", array->base);
    ir_append_declare(out, array);
}

static IrStmtList split_list(Splitter *splitter, IrStmtList list)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrVariable *variable = statement->variable;
        if (statement->kind == IR_LAUNCH) {
            split_launch(splitter, statement, &out);
            continue;
        }
        if (statement->kind == IR_DECLARE && variable->rank) {
            declare_array(splitter, variable, &out);
            continue;
        }
        IrVariable *owner = statement->kind == IR_DECLARE && variable->by_reference
                                ? ir_locate(variable->initial).root
                                : NULL;
        if (owner) {
            note_use(splitter->plan, owner, true);
            owner->may_alias = true;
        }
        ir_add_fetches(statement);
        statement->claims = NULL;
        statement->body = split_list(splitter, statement->body);
        statement->otherwise = split_list(splitter, statement->otherwise);
        if (statement->kind == IR_DO) { // a launch may change what the bounds name
            IrStmtList block = {0};
            statement->last = host_bound(&block, statement, statement->last, true);
            statement->step = host_bound(&block, statement, statement->step, true);
            VEC_PUSH(block, statement);
            statement = block.count > 1 ? ir_block(statement->at, block) : statement;
        }
        VEC_PUSH(out, statement);
    }
    return out;
}

// Drops the variables that the host does not use, and notes the inputs that it does.
static void prune(IrFunction *plan, IrStmtList *list, GHashTable *used)
{
    int first_kept = list->count;
    for (int k = list->count - 1; k >= 0; k--) {
        IrStmt *statement = list->items[k];
        if (statement->kind == IR_DECLARE && !g_hash_table_contains(used, statement->variable))
            continue;
        list->items[--first_kept] = statement;
        prune(plan, &statement->body, used);
        prune(plan, &statement->otherwise, used);
        IrExprList parts = ir_all_own_expressions(statement);
        if (statement->kind == IR_DO)
            VEC_PUSH_PASSING(parts, ir_use(statement->variable));
        VEC_EACH (part, parts)
            if ((*part)->kind == IR_VARIABLE && g_hash_table_add(used, (*part)->variable))
                note_use(plan, (*part)->variable, false);
    }
    if (first_kept)
        *list = (IrStmtList){list->items + first_kept, list->count - first_kept, 0};
}

// An array that holds the scalar would not see what the region assigns to it, nor the reverse.
static void note_arrays_round(IrArgument *arguments, const IrVariable *scalar)
{
    VEC_EACH (alias, scalar->aliases) {
        IrArgument *own = &arguments[scalar->source.argument];
        if (!ir_is_scalar(*alias) && own->is_needed && own->is_written &&
            arguments[(*alias)->source.argument].is_needed)
            VEC_PUSH(own->arrays, (*alias)->source.argument);
        own->may_go_stale |= !ir_is_scalar(*alias) && !own->is_written &&
                             arguments[(*alias)->source.argument].is_written;
    }
}

static void split_region(IrUnit *unit, IrFunction *plan)
{
    IrRegion *region = plan->region;
    Splitter splitter = {unit, plan, ir_effects(plan->body)};
    region->routines_only_read =
        plan->facts->reachable.count && !(splitter.effects->kinds & IR_EFFECT_EXTERNAL);
    VEC_EACH (each, splitter.effects->all) {
        const IrVariable *root = (*each)->root;
        if (!((*each)->flow.how & IR_WRITES) || !root || root->storage != IR_INPUT)
            continue;
        region->routines_only_read &= !root->source.exporter;
        if (!root->source.exporter)
            region->arguments.items[root->source.argument].is_written = !root->is_private;
    }
    VEC_EACH (use, plan->facts->inputs)
        if (use->variable->is_private)
            region->arguments.items[use->variable->source.argument].is_private = true;
    plan->body = split_list(&splitter, plan->body);
    prune(plan, &plan->body, arena_table_passing());
    VEC_EACH (argument, region->arguments)
        argument->position = argument->is_needed ? region->passed_count++ : -1;
    VEC_EACH (use, plan->facts->inputs)
        if (ir_is_scalar(use->variable) && !use->variable->by_reference)
            note_arrays_round(region->arguments.items, use->variable);
}

void ir_split_regions(IrUnit *unit)
{
    const IrFunctionList all = unit->functions;
    unit->functions = (IrFunctionList){0};
    VEC_EACH (function, all) {
        if ((*function)->kind != IR_REGION) {
            VEC_PUSH(unit->functions, *function);
        } else if (!(*function)->region->stays_on_host) {
            split_region(unit, *function);
            VEC_PUSH(unit->plans, *function);
        }
        arena_release_passing();
    }
    ir_find_usage(unit);
}
