// Puts loops, and kernels that can be read as loops, into batches. Each keeps its own kernel, for
// when it goes alone, and gets a copy of one iteration as a procedure, which the passes that map a
// loop then leave as it is.
#include "ir/passes/launches/forms.h"
#include "ir/passes/launches/launches.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/build.h"
#include "ir/rewrite.h"

#include <string.h>

enum {
    MOST_ARGUMENT_BYTES = 768, // so that several loops fit in a launch
    // These bound the registers of a batch's kernel, and the time that it takes to compile.
    MOST_LOOP_NODES = 1200,
    MOST_LIGHT_NODES = 700, // of a kernel, or of a loop that runs in tiles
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

// Whether module data can be found when the launch is held, and go along with its arguments. A
// graph must keep constant data up to date, which only a kernel's own launcher can arrange.
static bool travels_along(const IrFunction *function, const IrVariable *input)
{
    return function->kind == IR_KERNEL ||
           (function->kind == IR_LOOP && input->source.part != IR_PART_VALUE &&
            !input->source.image);
}

// Whether it needs nothing that a launch of its own would give it, and takes a known time.
// A kernel's own questions about its grid are left to ir_read_as_loop().
static bool is_plain(const IrFunction *function)
{
    VEC_EACH (expr, function->facts->expressions)
        if ((*expr)->kind >= IR_THREAD_INDEX && (*expr)->kind <= IR_GRID_SIZE &&
            function->kind != IR_KERNEL)
            return false;
    VEC_EACH (each, function->facts->variables) {
        const IrVariable *variable = *each;
        if ((variable->source.exporter && !travels_along(function, variable)) ||
            variable->storage == IR_SHARED ||
            (variable->rank && !variable->base && variable->storage != IR_TABLE))
            return false;
    }
    VEC_EACH (statement, function->facts->statements)
        if ((*statement)->kind == IR_STOP ||
            (ir_is_loop(*statement) && ((*statement)->kind != IR_DO || !ir_is_launched(function))))
            return false;
    return true;
}

// At most, with their padding.
static int64_t bytes_of(IrVariableList parameters)
{
    int64_t bytes = 0;
    VEC_EACH (each, parameters)
        bytes +=
            (*each)->by_reference ? 8 : MAX((*each)->type->bytes + (*each)->type->alignment - 4, 8);
    return bytes;
}

static bool is_simple(const IrFunction *kernel)
{
    IrVariableList parameters = {0};
    VEC_EACH (use, kernel->facts->inputs)
        VEC_PUSH_PASSING(parameters, use->variable);
    VEC_EACH (parameter, parameters)
        if (!(*parameter)->by_reference && (*parameter)->type->kind == IR_FIXED_ARRAY)
            return false;
    VEC_EACH (callee, kernel->facts->reachable)
        if (!is_plain(*callee))
            return false;
    return !kernel->facts->effects && bytes_of(parameters) <= MOST_ARGUMENT_BYTES &&
           nodes_of(kernel) <= MOST_LOOP_NODES && is_plain(kernel);
}

bool ir_is_batchable(const IrFunction *kernel)
{
    return kernel->kind == IR_LOOP && !kernel->region->gives_grid &&
           !kernel->facts->reductions.count && kernel->mapped.count <= MOST_AXES &&
           is_simple(kernel);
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

// Halos are run twice, and with few registers, so this pays only where memory takes the time.
static bool suits_tiles(const IrHeldLoop *loop)
{
    static const char *const DEAR[] = {"exp", "log", "pow",   "sin",   "cos",
                                       "tan", "erf", "gamma", "bessel"};
    VEC_EACH (expr, loop->kernel->facts->expressions)
        for (size_t k = 0; (*expr)->kind == IR_LIBRARY_CALL && k < G_N_ELEMENTS(DEAR); k++)
            if (strstr((*expr)->text, DEAR[k]) && !strstr((*expr)->text, "integer"))
                return false;
    return (loop->depth == 2 || loop->depth == 3) && nodes_of(loop->kernel) <= MOST_LIGHT_NODES;
}

// A batch gets a kernel for tiles if a stencil follows a loop that could supply it.
static void choose_tiled(IrBatch *batch)
{
    enum { MOST_LOOPS = 24, MOST_BYTES = 3600, RECORD_BYTES = 96 }; // see cufc/tiled_pass.h
    int64_t bytes = 0;
    bool has_producer = false, has_consumer = false;
    VEC_EACH (each, batch->loops) {
        IrHeldLoop *loop = *each;
        const int64_t more = RECORD_BYTES + bytes_of(loop->inputs);
        if (!suits_tiles(loop) || batch->tiled.count == MOST_LOOPS || bytes + more > MOST_BYTES)
            continue;
        bytes += more;
        VEC_PUSH(batch->tiled, loop);
        has_consumer |= has_producer && ir_has_stencil(loop->kernel);
        has_producer |= loop->is_repeatable;
    }
    if (!has_consumer)
        batch->tiled.count = 0;
}

void ir_choose_tiled_loops(IrUnit *unit)
{
    VEC_EACH (batch, unit->launching->batches)
        choose_tiled(*batch);
}

// `loop` is the kernel itself, or what it was read as.
static IrHeldLoop *add_loop(Batcher *batcher, IrFunction *kernel, const IrFunction *loop)
{
    IrLaunching *launching = ir_launching(batcher->unit);
    batcher->nodes += nodes_of(kernel);
    if (!batcher->batch || batcher->nodes > MOST_BATCH_NODES) {
        VEC_PUSH(launching->batches, batcher->batch = NEW(IrBatch));
        batcher->nodes = nodes_of(kernel);
    }
    IrHeldLoop *held = NEW(IrHeldLoop);
    *held = (IrHeldLoop){kernel,
                         copy_iteration(loop),
                         loop->parameters,
                         loop->mapped.count,
                         ir_is_repeatable(loop),
                         batcher->batch,
                         .number = batcher->batch->loops.count};
    VEC_PUSH(batcher->batch->loops, held);
    VEC_PUSH(batcher->unit->functions, held->iteration);
    g_hash_table_insert(launching->held, kernel, held);
    return held;
}

// Has the plan find the module data that the loop uses, and pass it as arguments. By the time of
// the launch, a pointer may have another target.
static void pass_module_data(IrStmt *launch)
{
    IrFunction *loop = launch->value->function;
    IrRewriter rewriter = {.variables = arena_table_passing()};
    launch->value = ir_copy_node(launch->value);
    VEC_EACH (use, loop->facts->inputs) {
        if (!use->variable->source.exporter)
            continue;
        IrVariable *own = ir_copy_variable(use->variable);
        own->source = (IrSource){.argument = loop->parameters.count,
                                 .part = own->source.part,
                                 .dimension = own->source.dimension};
        g_hash_table_insert(rewriter.variables, use->variable, own);
        VEC_PUSH(loop->parameters, own);
        VEC_PUSH(launch->value->operands, ir_use(use->variable));
    }
    ir_rewrite_statements(&rewriter, loop->prologue);
    ir_rewrite_statements(&rewriter, loop->body);
}

static IrStmtList with_footprints(Batcher *batcher, IrStmtList list)
{
    IrStmtList out = {0};
    VEC_EACH (each, list) {
        IrStmt *statement = *each;
        IrFunction *loop = statement->kind == IR_LAUNCH ? statement->value->function : NULL;
        IrStmt *footprint = NULL;
        if (loop && ir_is_batchable(loop)) {
            pass_module_data(statement);
            footprint = ir_describe_footprint(loop, statement->value->operands, statement->at);
        }
        if (footprint) {
            add_loop(batcher, loop, loop);
            VEC_PUSH(out, footprint);
        }
        statement->body = with_footprints(batcher, statement->body);
        statement->otherwise = with_footprints(batcher, statement->otherwise);
        VEC_PUSH(out, statement);
    }
    return out;
}

void ir_batch_plans(IrUnit *unit, IrFunctionList plans)
{
    Batcher batcher = {unit, NULL, 0};
    VEC_EACH (plan, plans)
        (*plan)->body = with_footprints(&batcher, (*plan)->body);
}

// One that has a shape of its own, or may jump past its tests, is left alone.
static bool may_be_read_as_loop(const IrFunction *kernel)
{
    if (kernel->kind != IR_KERNEL || kernel->is_cooperative || kernel->cluster[0] ||
        kernel->max_threads || nodes_of(kernel) > MOST_LIGHT_NODES)
        return false;
    VEC_EACH (statement, kernel->facts->statements)
        if ((*statement)->kind == IR_GOTO || (*statement)->kind == IR_SWITCH)
            return false;
    return true;
}

// Any file may launch them, in any order, so all go together. One by itself is not worth the time
// that a batch takes to compile.
void ir_batch_kernels(IrUnit *unit)
{
    typedef struct {
        IrFunction *kernel, *loop;
        IrStmt *footprint;
    } Candidate;
    VEC(Candidate) candidates = {0};
    VEC_EACH (kernel, unit->functions) {
        IrFunction *loop =
            may_be_read_as_loop(*kernel) && is_simple(*kernel) ? ir_read_as_loop(*kernel) : NULL;
        IrStmt *footprint = loop ? ir_describe_grid_footprint(loop) : NULL;
        if (footprint)
            VEC_PUSH_PASSING(candidates, ((Candidate){*kernel, loop, footprint}));
    }
    if (candidates.count < 2)
        return;
    Batcher batcher = {unit, NULL, 0};
    VEC_EACH (each, candidates) {
        IrHeldLoop *held = add_loop(&batcher, each->kernel, each->loop);
        VEC_PUSH(held->footprint, each->footprint);
    }
}
