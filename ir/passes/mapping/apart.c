// An inner loop that stores through one pointer and reads through another must run as it is
// written, in case they meet. Its kernel gets a second version, which knows that they do not:
//
//     if (the pointers lie in different allocations) launch that version; else launch the first
#include "ir/passes/mapping/mapping.h"

#include "base/arena.h"
#include "base/text.h"

enum { MOST_NODES = 600, MOST_POINTERS = 12 };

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

// For the plan; NULL unless the kernel's addresses alone tell what may alias.
static IrExpr *lie_apart(const IrExpr *launch)
{
    const IrEffects *effects = ir_iteration_effects(launch->function);
    IrExprList written = {0}, read = {0};
    VEC_EACH (group, effects->exposed) {
        VEC_EACH (access, (*group)->all)
            if (!is_address((*group)->root) || (*access)->is_indirect ||
                (*access)->flow.how & IR_ESCAPES)
                return NULL;
        IrExprList *side = (*group)->writes.count ? &written : &read;
        VEC_PUSH(*side, ir_operand(launch, (*group)->root->source.argument));
    }
    IrExprList operands = IR_LIST(number(written.count));
    VEC_EACH (address, written)
        VEC_PUSH(operands, *address);
    VEC_EACH (address, read)
        VEC_PUSH(operands, *address);
    return effects->exposed.count <= MOST_POINTERS
               ? ir_library_call("cufc::lie_apart<false>", ir_bool_type(), operands)
               : NULL;
}

static IrFunction *without_aliases(const IrFunction *kernel)
{
    IrFunction *copy = NEW(IrFunction);
    IrRewriter rewriter = {.variables = arena_table_passing()};
    *copy = (IrFunction){IR_LOOP,
                         text_format("%s_apart", kernel->name),
                         kernel->at,
                         .result = kernel->result,
                         .region = kernel->region,
                         .allows_teams = kernel->allows_teams};
    VEC_EACH (parameter, kernel->parameters) {
        IrVariable *own =
            ir_variable((*parameter)->name, (*parameter)->at, IR_INPUT, (*parameter)->type);
        own->by_reference = (*parameter)->by_reference;
        own->source = (*parameter)->source;
        own->reduction = (*parameter)->reduction;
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

static bool can_have_version(const IrFunction *kernel)
{
    VEC_EACH (variable, kernel->facts->variables)
        if ((*variable)->tracker)
            return false;
    return kernel->allows_teams && !kernel->facts->effects && !kernel->facts->reachable.count &&
           kernel->facts->expressions.count <= MOST_NODES && !ir_declares_scratch(kernel);
}

static void add_versions(IrUnit *unit, IrStmtList list)
{
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        add_versions(unit, statement->body);
        add_versions(unit, statement->otherwise);
        IrFunction *kernel = statement->kind == IR_LAUNCH ? statement->value->function : NULL;
        IrExpr *test = kernel && can_have_version(kernel) && has_doubtful_loop(kernel)
                           ? lie_apart(statement->value)
                           : NULL;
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
        info_at(kernel->at, "a second version serves pointers that lie in different allocations");
    }
}

void ir_version_for_pointers(IrUnit *unit)
{
    const int kernels = unit->functions.count;
    for (int k = 0; ir_has_threads(unit) && k < unit->plans.count; k++) {
        add_versions(unit, unit->plans.items[k]->body);
        arena_release_passing();
    }
    if (unit->functions.count > kernels)
        ir_find_usage(unit);
}
