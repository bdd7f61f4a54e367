// Reads a kernel as a loop nest over its grid. That is possible where a thread asks only for its
// position in the whole grid, blockDim * blockIdx + threadIdx, so that the blocks make no
// difference.
#include "ir/analysis/sums.h"
#include "ir/passes/launches/launches.h"

#include "base/arena.h"
#include "ir/rewrite.h"

enum { GRID_AXES = 3 };

typedef struct {
    const IrFunction *kernel;
    IrVariable *positions[GRID_AXES]; // NULL for an axis that it ignores
    bool sees_blocks;
} Reader;

static bool is_geometry(const IrExpr *expr)
{
    return expr->kind >= IR_THREAD_INDEX && expr->kind <= IR_GRID_SIZE;
}

static const IrExpr *bare(const IrExpr *expr)
{
    while ((expr->kind == IR_CAST && expr->type->kind == IR_INT && expr->type->bytes >= 4) ||
           (expr->kind == IR_UNARY && expr->op == IR_OP_GROUP))
        expr = ir_operand(expr, 0);
    return expr;
}

// Whether it is blockDim * blockIdx.
static bool is_start_of_block(const IrExpr *expr, int64_t axis)
{
    expr = bare(expr);
    if (expr->kind != IR_BINARY || expr->op != IR_OP_MULTIPLY)
        return false;
    const IrExpr *left = bare(ir_operand(expr, 0)), *right = bare(ir_operand(expr, 1));
    return ((left->kind == IR_BLOCK_SIZE && right->kind == IR_BLOCK_INDEX) ||
            (left->kind == IR_BLOCK_INDEX && right->kind == IR_BLOCK_SIZE)) &&
           left->integer == axis && right->integer == axis;
}

static IrExpr *position_on(Reader *reader, int64_t axis)
{
    static const char *const NAMES[GRID_AXES] = {"grid_x", "grid_y", "grid_z"};
    IrVariable **position = &reader->positions[axis];
    if (!*position) {
        *position = ir_variable(NAMES[axis], reader->kernel->at, IR_LOCAL, int_type());
        (*position)->facts = NEW(IrVariableFacts);
    }
    return ir_use(*position);
}

// Replaces the two terms of a position by one. Returns whether there were any.
static bool join_terms(Reader *reader, IrSum *sum)
{
    bool has_joined = false;
    for (IrTerm *thread = sum->terms; thread < sum->terms + sum->count; thread++)
        for (IrTerm *block = sum->terms; block < sum->terms + sum->count; block++) {
            const IrExpr *index = bare(thread->factor);
            if (index->kind != IR_THREAD_INDEX || block->coefficient != thread->coefficient ||
                !is_start_of_block(block->factor, index->integer))
                continue;
            thread->factor = position_on(reader, index->integer);
            block->coefficient = 0;
            has_joined = true;
        }
    return has_joined;
}

static IrExpr *with_positions(IrRewriter *rewriter, IrExpr *expr)
{
    Reader *reader = rewriter->context;
    reader->sees_blocks |= is_geometry(expr);
    if (expr->type->kind != IR_INT || expr->kind != IR_BINARY ||
        (expr->op != IR_OP_ADD && expr->op != IR_OP_SUBTRACT) || !ir_only_reads(expr))
        return NULL;
    IrSum sum = ir_sum_of(NULL, expr), joined = {.constant = sum.constant};
    if (sum.count > IR_MOST_TERMS || !join_terms(reader, &sum))
        return NULL;
    for (const IrTerm *term = sum.terms; term < sum.terms + sum.count; term++)
        if (term->coefficient)
            ir_add_term(&joined, ir_rewritten(rewriter, term->factor), term->coefficient);
    return ir_spell_sum(&joined, expr->type);
}

IrFunction *ir_read_as_loop(const IrFunction *kernel)
{
    Reader reader = {.kernel = kernel};
    IrRewriter rewriter = {arena_table_passing(), with_positions, .context = &reader};
    IrFunction *loop = NEW(IrFunction);
    *loop = (IrFunction){IR_LOOP, kernel->name, kernel->at, .result = kernel->result,
                         .body = ir_copy_statements(&rewriter, kernel->body)};
    VEC_EACH (use, kernel->facts->inputs)
        VEC_PUSH(loop->parameters, use->variable);
    for (int axis = 0; axis < GRID_AXES; axis++) {
        if (reader.positions[axis] && loop->mapped.count < axis)
            return NULL;
        if (reader.positions[axis])
            VEC_PUSH(loop->mapped, ((IrMappedLoop){reader.positions[axis], 1}));
    }
    return loop->mapped.count && !reader.sees_blocks ? loop : NULL;
}
