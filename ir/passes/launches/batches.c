// Puts loops into batches. Each keeps its own kernel, for when it goes alone, and gets a copy of
// one iteration as a procedure, which the passes that map a loop then leave as it is.
#include "ir/passes/launches/launches.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"
#include "ir/rewrite.h"

enum {
    MOST_AXES = 4,             // as in cufc/batch.h
    MOST_ARGUMENT_BYTES = 768, // so that several loops fit in a launch
    // These bound the registers of a batch's kernel, and the time that it takes to compile.
    MOST_LOOP_NODES = 1200,
    MOST_BATCH_NODES = 12000,
};

typedef struct {
    IrUnit *unit;
    IrBatch *batch; // the one being filled
    int nodes;
} Batcher;

static int nodes_of(const IrFunction *kernel)
{
    int nodes = kernel->facts->expressions.count;
    VEC_EACH (callee, kernel->facts->reachable)
        nodes += (*callee)->facts->expressions.count;
    return nodes;
}

// Whether it needs nothing that a launch of its own would give it, and takes a known time.
static bool is_plain(const IrFunction *function)
{
    VEC_EACH (expr, function->facts->expressions)
        if ((*expr)->kind >= IR_THREAD_INDEX && (*expr)->kind <= IR_GRID_SIZE)
            return false;
    VEC_EACH (each, function->facts->variables) {
        const IrVariable *variable = *each;
        if (variable->source.exporter || variable->storage == IR_SHARED ||
            (variable->rank && !variable->base && variable->storage != IR_TABLE))
            return false;
    }
    VEC_EACH (statement, function->facts->statements)
        if (ir_is_loop(*statement) && ((*statement)->kind != IR_DO || function->kind != IR_LOOP))
            return false;
    return true;
}

bool ir_is_batchable(const IrFunction *kernel)
{
    int64_t bytes = 0;
    VEC_EACH (each, kernel->parameters) {
        const IrVariable *parameter = *each;
        if (!parameter->by_reference && parameter->type->kind == IR_FIXED_ARRAY)
            return false;
        bytes += parameter->by_reference ? 8 : MAX(parameter->type->bytes, 4);
    }
    VEC_EACH (callee, kernel->facts->reachable)
        if (!is_plain(*callee))
            return false;
    return kernel->kind == IR_LOOP && !kernel->region->gives_grid && !kernel->facts->effects &&
           !kernel->facts->reductions.count && kernel->mapped.count <= MOST_AXES &&
           bytes <= MOST_ARGUMENT_BYTES && nodes_of(kernel) <= MOST_LOOP_NODES && is_plain(kernel);
}

static IrFunction *copy_iteration(const IrFunction *kernel)
{
    IrFunction *iteration = NEW(IrFunction);
    *iteration = (IrFunction){IR_PROCEDURE, text_format("%s_iteration", kernel->name), kernel->at,
                              .result = kernel->result};
    IrRewriter rewriter = {.variables = arena_table_passing()};
    for (int k = 0; k < kernel->parameters.count + kernel->mapped.count; k++) {
        IrVariable *given = k < kernel->parameters.count
                                ? kernel->parameters.items[k]
                                : kernel->mapped.items[k - kernel->parameters.count].variable;
        IrVariable *own = ir_variable(given->name, given->at, IR_PARAMETER, given->type);
        own->by_reference = given->by_reference;
        own->may_alias = given->by_reference || given->type->kind == IR_POINTER;
        g_hash_table_insert(rewriter.variables, given, own);
        VEC_PUSH(iteration->parameters, own);
    }
    iteration->body = ir_copy_statements(&rewriter, kernel->prologue);
    ir_append_all(&iteration->body, ir_copy_statements(&rewriter, kernel->body));
    return iteration;
}

static void add_loop(Batcher *batcher, IrFunction *kernel)
{
    IrLaunching *launching = batcher->unit->launching;
    batcher->nodes += nodes_of(kernel);
    if (!batcher->batch || batcher->nodes > MOST_BATCH_NODES) {
        VEC_PUSH(launching->batches, batcher->batch = NEW(IrBatch));
        batcher->nodes = nodes_of(kernel);
    }
    IrHeldLoop *held = NEW(IrHeldLoop);
    *held = (IrHeldLoop){kernel, copy_iteration(kernel), kernel->mapped.count, batcher->batch,
                         batcher->batch->loops.count};
    VEC_PUSH(batcher->batch->loops, held);
    VEC_PUSH(batcher->unit->functions, held->iteration);
    g_hash_table_insert(launching->held, kernel, held);
}

static IrStmtList with_footprints(Batcher *batcher, IrStmtList list)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrStmt *footprint =
            statement->kind == IR_LAUNCH && ir_is_batchable(statement->value->function)
                ? ir_describe_footprint(statement)
                : NULL;
        if (footprint) {
            add_loop(batcher, statement->value->function);
            VEC_PUSH(out, footprint);
        }
        statement->body = with_footprints(batcher, statement->body);
        statement->otherwise = with_footprints(batcher, statement->otherwise);
        VEC_PUSH(out, statement);
    }
    return out;
}

bool ir_batch_plans(IrUnit *unit, IrFunctionList plans)
{
    Batcher batcher = {unit, NULL, 0};
    VEC_EACH (plan, plans)
        (*plan)->body = with_footprints(&batcher, (*plan)->body);
    return batcher.batch;
}
