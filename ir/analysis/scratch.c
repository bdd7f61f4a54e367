// Lists the arrays whose memory is chosen at launch, and which of them can be live together.
// It follows the passes that remove arrays. Afterwards each such array has an IrScratch, and each
// function lists its own and its callees', with those that enclose others first.
#include "ir/facts.h"

#include "base/arena.h"
#include "base/text.h"

#include <inttypes.h>

enum {
    // A card reserves local memory for every thread that it can hold: 4 GB at this size.
    LARGEST_PLAIN_BYTES = 16 * 1024,
    LARGEST_FIXED_BYTES = 500 * 1024, // CUDA refuses a stack of 512 KB
};

static const char *const PLACEMENT_NAMES[] = {
    [IR_PLACE_AUTO] = "fixed, shared or pool scratch, chosen at launch",
    [IR_PLACE_FIXED] = "fixed scratch",
    [IR_PLACE_SHARED] = "shared scratch",
    [IR_PLACE_POOL] = "pool scratch",
};

typedef struct {
    IrUnit *unit;
    IrFunction *function;
} Search;

uint64_t ir_scratch_bit(const IrScratch *scratch)
{
    return UINT64_C(1) << (scratch->number % 63);
}

static bool add_once(IrScratchList *list, IrScratch *scratch)
{
    VEC_EACH (member, *list)
        if (*member == scratch)
            return false;
    VEC_PUSH(*list, scratch);
    return true;
}

static int64_t elements_within(int64_t bytes, const IrVariable *array)
{
    return bytes / MAX(array->type->bytes, 1);
}

bool ir_is_plain_local(const IrVariable *array)
{
    int64_t size = ir_constant_size(array);
    return size >= 0 && size <= elements_within(LARGEST_PLAIN_BYTES, array);
}

static void check_directive(const IrVariable *array, IrPlacement placement, int64_t size)
{
    int64_t bound = size >= 0 ? size : array->max_elements;
    if (array->max_elements && size > array->max_elements)
        error_at(array->at, "'%s' has %" PRId64 " elements, more than its max of %" PRId64,
                 array->name, size, array->max_elements);
    else if (placement == IR_PLACE_FIXED && bound > elements_within(LARGEST_FIXED_BYTES, array))
        error_at(array->at,
                 "'%s' cannot be fixed scratch: its %" PRId64 " elements do not fit in a thread's "
                 "%d KB of local memory; place it in the pool",
                 array->name, bound, LARGEST_FIXED_BYTES / 1024);
}

static void explain(const IrScratch *scratch)
{
    const IrVariable *array = scratch->array;
    const char *bound = array->max_elements
                            ? text_format(", of at most %" PRId64 " elements", array->max_elements)
                            : "";
    const char *why = scratch->is_recursive  ? ", stacked for recursion"
                      : array->is_team_share ? ", of which its team has one copy"
                      : array->placement     ? ", as its directive asks"
                      : scratch->placement   ? ", as --scratch asks"
                                             : "";
    info_at(array->at, "%s array '%s' becomes %s%s%s",
            array->is_temporary                                 ? "temporary"
            : array->is_movable && ir_constant_size(array) >= 0 ? "local"
                                                                : "automatic",
            array->name, PLACEMENT_NAMES[scratch->placement], bound, why);
}

static bool is_only_subscripted(const IrFunction *function, const IrVariable *array)
{
    VEC_EACH (each, function->facts->expressions) {
        const IrExpr *expr = *each;
        if (expr->kind != IR_BASE && expr->kind != IR_STRIDE && expr->kind != IR_ADDRESS)
            continue;
        while (expr->kind != IR_VARIABLE && expr->operands.count)
            expr = ir_operand(expr, 0);
        if (ir_plain_variable(expr) == array)
            return false;
    }
    return !(array->facts->marks.own & ~(unsigned)IR_MARK_WRITTEN) && !ir_has_wide_bounds(array);
}

// Makes scratch of a local array, unless it can be a plain C array.
static void add_scratch(const Search *search, IrVariable *array)
{
    int64_t size = ir_constant_size(array);
    bool is_small = ir_is_plain_local(array);
    IrPlacement placement =
        array->placement || is_small ? array->placement : search->unit->placement;
    check_directive(array, placement, size);
    if (array->initial || (size >= 0 && placement == IR_PLACE_FIXED) ||
        (is_small && !placement && !array->is_movable)) {
        if (!array->is_temporary)
            info_at(array->at, "array '%s' becomes fixed scratch, since its size is constant",
                    array->name);
        return;
    }
    IrScratch *scratch = NEW(IrScratch);
    *scratch = (IrScratch){array, search->unit->facts->scratch.count, .placement = placement};
    scratch->is_recursive = search->function->facts->is_in_recursion;
    if (scratch->is_recursive)
        scratch->placement = IR_PLACE_POOL;
    scratch->compiled_bound = scratch->placement == IR_PLACE_FIXED ? array->max_elements : 0;
    if (is_small && !placement && !search->unit->forces_lanes)
        scratch->compiled_bound = MAX(size, 1);
    scratch->is_splittable =
        search->function->may_regroup && is_only_subscripted(search->function, array);
    array->facts->scratch = scratch;
    VEC_PUSH(search->unit->facts->scratch, scratch);
    VEC_PUSH(search->function->facts->scratch, scratch);
    explain(scratch);
}

static void list_own_arrays(const Search *search)
{
    VEC_EACH (statement, search->function->facts->statements) {
        IrVariable *array = (*statement)->kind == IR_DECLARE ? (*statement)->variable : NULL;
        if (array && array->rank > 0 && array->storage == IR_LOCAL && !array->base)
            add_scratch(search, array);
    }
}

// Stacked and bounded fixed arrays have memory of their own, so they take no part in the sharing.
static void enclose(IrScratch *inner, IrScratchList live)
{
    VEC_EACH (outer, live)
        if (*outer != inner && !(*outer)->is_recursive &&
            !((*outer)->compiled_bound && (*outer)->placement))
            add_once(&inner->enclosing, *outer);
}

static void enclose_callees(const IrStmt *statement, IrScratchList live)
{
    IrExprList own = ir_all_own_expressions(statement);
    VEC_EACH (expr, own)
        if ((*expr)->kind == IR_CALL)
            VEC_EACH (inner, (*expr)->function->facts->scratch)
                enclose(*inner, live);
}

static void find_nesting(IrStmtList list, IrScratchList *live)
{
    int outside = live->count;
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        IrScratch *declared =
            statement->kind == IR_DECLARE ? statement->variable->facts->scratch : NULL;
        if (live->count)
            enclose_callees(statement, *live);
        if (declared) {
            enclose(declared, *live);
            VEC_PUSH(*live, declared);
        }
        find_nesting(statement->body, live);
        find_nesting(statement->otherwise, live);
    }
    live->count = outside;
}

// Marks the arrays that every thread declares, since they precede the kernel's first action.
static void find_unconditional(const IrFunction *kernel)
{
    VEC_EACH (statement, kernel->body) {
        if ((*statement)->kind != IR_DECLARE)
            return;
        if ((*statement)->variable->facts->scratch)
            (*statement)->variable->facts->scratch->is_unconditional = true;
    }
}

// What encloses an array also encloses all that it encloses, so this puts enclosing arrays first.
static int by_depth(const void *left, const void *right)
{
    const IrScratch *a = *(IrScratch *const *)left, *b = *(IrScratch *const *)right;
    int deeper = a->enclosing.count - b->enclosing.count;
    return deeper ? deeper : a->number - b->number;
}

static void inherit_arrays(IrFunction *function)
{
    VEC_EACH (callee, function->facts->reachable)
        for (int k = 0; k < (*callee)->facts->scratch.count; k++)
            add_once(&function->facts->scratch, (*callee)->facts->scratch.items[k]);
}

void ir_find_scratch(IrUnit *unit)
{
    IrFunctionList functions = unit->facts->functions;
    VEC_EACH (function, functions)
        list_own_arrays(&(Search){unit, *function});
    VEC_EACH (function, functions)
        inherit_arrays(*function);
    VEC_EACH (function, functions) {
        IrScratchList live = {0};
        find_nesting((*function)->body, &live);
        if ((*function)->kind == IR_KERNEL)
            find_unconditional(*function);
    }
    VEC_EACH (function, functions) {
        IrScratchList arrays = (*function)->facts->scratch;
        if (arrays.count)
            qsort(arrays.items, (size_t)arrays.count, sizeof(IrScratch *), by_depth);
    }
}
