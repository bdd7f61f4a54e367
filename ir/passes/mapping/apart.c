// An inner loop that stores through one pointer and reads through another must run as it is
// written, in case they meet, and a local array must hold what passes between such loops. Their
// kernel gets a second version, which knows that the pointers do not meet:
//
//     if (the pointers lie in different allocations) launch that version; else launch the first
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/passes/arrays/arrays.h"

enum { MOST_NODES = 600, MOST_POINTERS = 12, MOST_POINTERS_BESIDE_ARRAYS = 64 };

static bool is_address(const IrVariable *input)
{
    return input && input->storage == IR_INPUT && input->source.part == IR_PART_ADDRESS &&
           !input->source.exporter && !input->by_reference;
}

static bool has_doubtful_loop(const IrFunction *kernel)
{
    VEC_EACH (statement, kernel->facts->statements) {
        if ((*statement)->kind != IR_DO ||
            ir_has_few_trips((IrStmtList){statement, 1, 0}, IR_FEW_TRIPS))
            continue;
        const IrEffects *effects = ir_loop_effects(*statement);
        VEC_EACH (written, effects->exposed)
            VEC_EACH (other, effects->exposed)
                if (written != other && (*written)->writes.count &&
                    ir_may_alias((*written)->writes.items[0], (*other)->all.items[0]))
                    return true;
    }
    return false;
}

// The inputs that may alias, and first the `written` ones; none unless those addresses tell all.
static IrVariableList addresses_to_compare(const IrEffects *effects, int *written)
{
    IrVariableList addresses = {0};
    for (int are_written = 1; are_written >= 0; are_written--) {
        *written = addresses.count;
        VEC_EACH (group, effects->exposed) {
            IrVariable *root = (*group)->root;
            const bool is_global = root && root->source.exporter && !root->may_alias;
            VEC_EACH (access, (*group)->all)
                if (!(is_global || is_address(root)) || (*access)->is_indirect ||
                    (*access)->flow.how & IR_ESCAPES)
                    return (IrVariableList){0};
            if (!is_global && ((*group)->writes.count > 0) == are_written)
                VEC_PUSH(addresses, root);
        }
    }
    return *written && addresses.count > 1 ? addresses : (IrVariableList){0};
}

// For the plan, or NULL.
static IrExpr *lie_apart(const IrExpr *launch, int most_pointers)
{
    int written = 0;
    const IrVariableList addresses =
        addresses_to_compare(ir_iteration_effects(launch->function), &written);
    IrExprList operands = IR_LIST(number(written));
    VEC_EACH (address, addresses)
        VEC_PUSH(operands, ir_operand(launch, (*address)->source.argument));
    return addresses.count && addresses.count <= most_pointers
               ? ir_library_call("cufc::lie_apart<false>", ir_bool_type(), operands)
               : NULL;
}

static IrFunction *without_aliases(const IrFunction *kernel)
{
    IrFunction *copy = NEW(IrFunction);
    IrRewriter rewriter = {.variables = arena_table_passing()};
    *copy = (IrFunction){kernel->kind,
                         text_format("%s_apart", kernel->name),
                         kernel->at,
                         .result = kernel->result,
                         .region = kernel->region,
                         .explicit_grid = kernel->explicit_grid,
                         .allows_teams = kernel->allows_teams,
                         .max_threads = kernel->max_threads,
                         .min_blocks = kernel->min_blocks};
    IrVariableList inputs = kernel->parameters;
    for (int k = 0; kernel->kind == IR_KERNEL && k < kernel->facts->inputs.count; k++)
        if (!kernel->facts->inputs.items[k].variable->source.exporter)
            VEC_PUSH_PASSING(inputs, kernel->facts->inputs.items[k].variable);
    VEC_EACH (parameter, inputs) {
        IrVariable *own =
            ir_variable((*parameter)->name, (*parameter)->at, IR_INPUT, (*parameter)->type);
        own->by_reference = (*parameter)->by_reference;
        own->source = (*parameter)->source;
        own->reduction = (*parameter)->reduction;
        if (kernel->kind == IR_LOOP)
            VEC_PUSH(copy->parameters, own);
        g_hash_table_insert(rewriter.variables, *parameter, own);
    }
    VEC_EACH (level, kernel->mapped) {
        const IrVariable *index = level->variable;
        VEC_PUSH(copy->mapped,
                 (IrMappedLoop){ir_variable(index->name, index->at, IR_LOCAL, index->type),
                                level->constant_step});
        g_hash_table_insert(rewriter.variables, level->variable, VEC_LAST(copy->mapped).variable);
    }
    copy->prologue = ir_copy_statements(&rewriter, kernel->prologue);
    copy->body = ir_copy_statements(&rewriter, kernel->body);
    return copy;
}

static bool has_tracker(const IrFunction *kernel)
{
    VEC_EACH (variable, kernel->facts->variables)
        if ((*variable)->tracker)
            return true;
    return false;
}

// Dynamic shared memory would need attributes that the program sets for the first version only.
static bool may_lose_arrays(const IrUnit *unit, const IrFunction *kernel)
{
    const IrFunctionFacts *facts = kernel->facts;
    bool has_arrays = false;
    for (int k = -1; k < facts->reachable.count; k++)
        VEC_EACH (variable, (k < 0 ? facts : facts->reachable.items[k]->facts)->variables) {
            if ((*variable)->storage == IR_SHARED_SIZED ||
                (*variable)->storage == IR_SHARED_ASSUMED)
                return false;
            has_arrays |= ir_is_long_local(*variable);
        }
    return has_arrays && unit->is_from_c && !unit->keeps_arrays && !unit->placement &&
           !(facts->effects &
             ~(unsigned)(IR_EFFECT_ATOMIC | IR_EFFECT_OUTPUT | IR_EFFECT_WIDE_ACTUAL)) &&
           !kernel->symbol && !kernel->is_cooperative && !kernel->cluster[0] &&
           !has_tracker(kernel);
}

static bool can_have_version(const IrFunction *kernel)
{
    return !has_tracker(kernel) && kernel->allows_teams && !kernel->facts->effects &&
           !kernel->facts->reachable.count && kernel->facts->expressions.count <= MOST_NODES &&
           !ir_declares_scratch(kernel);
}

static void add_versions(IrUnit *unit, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        add_versions(unit, statement->body);
        add_versions(unit, statement->otherwise);
        IrFunction *kernel = statement->kind == IR_LAUNCH ? statement->value->function : NULL;
        IrExpr *test = NULL;
        if (kernel && may_lose_arrays(unit, kernel))
            test = lie_apart(statement->value, MOST_POINTERS_BESIDE_ARRAYS);
        else if (kernel && can_have_version(kernel) && has_doubtful_loop(kernel))
            test = lie_apart(statement->value, MOST_POINTERS);
        if (!test)
            continue;
        VEC_PUSH(unit->functions, without_aliases(kernel));
        IrStmtList choice = {0};
        IrStmt *launch =
            ir_append(ir_append_if(&choice, statement->at, test), IR_LAUNCH, statement->at);
        *launch = *statement;
        launch->value = ir_call(VEC_LAST(unit->functions), statement->value->operands);
        *each = choice.items[0];
        VEC_PUSH((*each)->otherwise, statement);
    }
}

// A kernel of the user's has no plan, so its launcher compares the addresses.
static void add_kernel_version(IrUnit *unit, IrFunction *kernel)
{
    IrVersion version = {0};
    version.addresses = addresses_to_compare(ir_effects(kernel->body), &version.written);
    if (!version.addresses.count || version.addresses.count > MOST_POINTERS_BESIDE_ARRAYS)
        return;
    version.kernel = without_aliases(kernel);
    version.kernel->launcher = text_format("%s_cufc_apart", kernel->launcher);
    VEC_PUSH(unit->functions, version.kernel);
    *(kernel->apart = NEW(IrVersion)) = version;
}

void ir_version_for_pointers(IrUnit *unit)
{
    const int kernels = unit->functions.count;
    for (int k = 0; ir_has_threads(unit) && k < unit->plans.count; k++) {
        add_versions(unit, unit->plans.items[k]->body);
        arena_release_passing();
    }
    for (int k = 0; ir_has_threads(unit) && k < kernels; k++) {
        IrFunction *kernel = unit->functions.items[k];
        if (kernel->kind == IR_KERNEL && may_lose_arrays(unit, kernel))
            add_kernel_version(unit, kernel);
        arena_release_passing();
    }
    if (unit->functions.count == kernels)
        return;
    ir_find_usage(unit);
    // The procedures still serve the first version, so the second needs copies of its own.
    bool has_inlined = false;
    for (int k = kernels; k < unit->functions.count; k++) {
        IrFunction *version = unit->functions.items[k];
        info_at(version->at, "a second version serves pointers that lie in different allocations");
        if (ir_inline_array_users(version)) {
            version->facts = NULL; // or its old list of statements would be kept
            has_inlined = true;
        }
    }
    if (has_inlined)
        ir_find_usage(unit);
}
