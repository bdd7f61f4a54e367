// Lowers a compute construct of OpenACC or OpenMP to a region.
#include "base/text.h"
#include "lower/c/lowering.h"

static IrVariable *input_of(const CArgument *argument)
{
    IrVariable *variable = argument->value->variable;
    return variable->rank ? variable->base->variable : variable;
}

static bool may_be_written(const CLaunch *launch, const CArgument *argument)
{
    if (argument->passing != C_PASS_OBJECT && argument->passing != C_PASS_TARGET)
        return false;
    const CUsage usage = c_usage_of(launch->region, argument->path);
    const CExprList uses = c_uses_of(launch->region, argument->path);
    bool is_written = usage.change || usage.escape || usage.atomic;
    VEC_EACH (use, uses)
        is_written |= argument->type->kind == C_TYPE_POINTER && !(*use)->reads_target &&
                      !(*use)->is_only_tested;
    return is_written;
}

// The passes describe a region's arguments, but not a kernel's.
static IrArgument kernel_argument(const CLaunch *launch, int position)
{
    const CArgument *argument = launch->arguments.items[position];
    return (IrArgument){position, .is_written = may_be_written(launch, argument),
                        .is_private = input_of(argument)->is_private};
}

static CBody *lower_version(CLowering *lowering, const CRegion *region)
{
    const CStmt *construct = region->statement;
    const Location at = construct->span.first->at;
    const Directive *directive = &construct->pragma->directive;
    const CThreadBlocks *blocks = c_thread_blocks(lowering->result->program, region);
    CBody *body = c_new_body(
        lowering, blocks ? IR_KERNEL : IR_REGION,
        text_format("%s_%d%s", region->function->name, at.line, blocks ? "" : "_plan"), at);
    CLaunch *launch = body->launch;
    IrFunction *function = launch->function = body->function;
    body->region = launch->region = region;
    body->blocks = launch->blocks = blocks;
    function->launcher = launch->launcher =
        text_format("cufc_c_%s_loop%d", lowering->tag, lowering->result->launches.count);
    const Clause *length = c_find_clause(construct, CLAUSE_VECTOR_LENGTH);
    IrRegion *plan = NEW(IrRegion);
    *plan = (IrRegion){construct_region_kind(directive), region->function->name,
                       .is_openmp = directive->is_openmp,
                       .vector_length = length ? length->constant : 0};
    launch->plan = plan;
    function->region = blocks ? NULL : plan;
    VEC_EACH (symbol, region->outer_names)
        c_capture_extents(body, *symbol);
    IrStmtList statements = {0};
    c_redirect(body, &statements);
    c_lower_directive(body, construct);
    ir_append_all(&function->body, body->hoisted);
    ir_append_all(&function->body, statements);
    for (int k = 0; k < launch->arguments.count; k++)
        VEC_PUSH(plan->arguments, blocks ? kernel_argument(launch, k) : (IrArgument){0});
    if (blocks) {
        plan->passed_count = launch->arguments.count;
        info_at(at, "each team is a block of threads, since they wait for one another");
    }
    return body;
}

// ---- Aliases ----

static bool is_address(const CArgument *argument)
{
    return argument->passing == C_PASS_TARGET || argument->passing == C_PASS_OBJECT ||
           argument->passing == C_PASS_PRIVATE;
}

static bool may_overlap(const CArgument *one, const CArgument *other)
{
    const CArgument *both[] = {one, other};
    for (size_t k = 0; k < G_N_ELEMENTS(both); k++)
        if (both[k]->passing == C_PASS_PRIVATE || both[k]->type->qualifiers & C_SPEC_RESTRICT)
            return false;
    return one->passing == C_PASS_TARGET || other->passing == C_PASS_TARGET ||
           (one->path->kind != C_EXPR_NAME || other->path->kind != C_EXPR_NAME
                ? !one->path->field || !other->path->field || one->path->field == other->path->field
                : false);
}

static bool is_stored_in(const CArgument *argument, CSpan span)
{
    return argument->type->kind == C_TYPE_POINTER
               ? c_is_stored_through(argument->path, span)
               : c_find_change(c_root_name(argument->path)->symbol, span) != NULL;
}

// Says which of the inputs may be the same memory. Returns whether that may keep a loop in order.
static bool find_aliases(const CBody *body)
{
    const CLaunch *launch = body->launch;
    bool matters = false;
    VEC_EACH (one, launch->arguments) {
        if (!is_address(*one))
            continue;
        IrVariable *input = input_of(*one);
        input->knows_aliases = true;
        VEC_EACH (other, launch->arguments)
            if (other != one && is_address(*other) && may_overlap(*one, *other) &&
                !launch->assumes_no_overlap)
                VEC_PUSH(input->aliases, input_of(*other));
        VEC_EACH (span, body->unproved)
            matters |= input->aliases.count && is_stored_in(*one, *span);
    }
    return matters;
}

// Loops over pointers without `restrict` cannot be proved independent, though they nearly always
// are. So the region gets a second version, for launches whose pointers are to different data.
void c_lower_construct(CLowering *lowering, const CRegion *region)
{
    const int errors = error_count();
    const CBody *general = lower_version(lowering, region);
    if (!find_aliases(general) || error_count() > errors)
        return;
    Diversion repeated;
    diagnostics_divert(&repeated);
    const CBody *apart = lower_version(lowering, region);
    CLaunch *launch = apart->launch;
    diagnostics_restore(&repeated);
    launch->assumes_no_overlap = true;
    launch->otherwise = general->launch;
    if (general->function->region)
        general->function->region->is_alternative = true;
    find_aliases(apart);
    info_at(
        region->statement->span.first->at,
        "where its pointers overlap, a second version of the region keeps their loops in order");
}
