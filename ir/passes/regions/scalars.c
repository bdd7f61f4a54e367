// Carries out what ir_analyse_loop() has decided for the variables that a launch assigns.
#include "ir/passes/regions/regions.h"

#include "base/arena.h"
#include "base/text.h"

IrExpr *ir_reducing(const char *function, ReductionKind operation, const IrType *result,
                    IrExprList arguments)
{
    return ir_library_call(
        text_format("%s<cufc::reduce_%s>", function, ir_reduction_name(operation)), result,
        arguments);
}

static IrClaims *own_claims(IrStmt *loop)
{
    IrClaims *claims = NEW(IrClaims);
    *claims = *ir_claims(loop);
    claims->reductions = (IrReductionList){0};
    VEC_EACH (use, ir_claims(loop)->reductions)
        VEC_PUSH(claims->reductions, *use);
    return loop->claims = claims;
}

void ir_claim_order(IrStmt *loop, IrOrder order)
{
    own_claims(loop)->order = order;
}

void ir_claim_reduction(IrStmt *loop, IrVariable *variable, ReductionKind operation)
{
    IrClaims *claims = own_claims(loop);
    VEC_PUSH(claims->reductions, (IrReductionUse){variable, operation});
}

IrExpr *ir_pointer_indexed(const IrExpr *place)
{
    if (place->kind == IR_SUBSCRIPT)
        return ir_operand(place, 0)->type->kind == IR_POINTER ? ir_operand(place, 0) : NULL;
    const IrVariable *view =
        place->kind == IR_ELEMENT ? ir_plain_variable(ir_operand(place, 0)) : NULL;
    return view && view->rank == 1 && is_literal(view->dimensions[0].lower, 0) &&
                   !view->dimensions[0].stride
               ? view->base
               : NULL;
}

IrVariable *ir_add_parameter(IrKernelBuilder *builder, const IrVariable *model, IrExpr *argument)
{
    IrVariable *input = ir_variable(model->name, model->at, IR_INPUT, model->type);
    bool is_address = model->by_reference || (model->storage == IR_LOCAL && model->may_alias &&
                                              model->type->kind == IR_POINTER);
    input->by_reference = model->by_reference;
    input->is_volatile = model->is_volatile;
    input->may_alias = model->may_alias || (model->storage == IR_LOCAL && is_address);
    input->exported_by = model->exported_by;
    input->source = model->storage == IR_INPUT && model->source.part != IR_PART_BOUND
                        ? model->source
                        : (IrSource){.part = is_address ? IR_PART_ADDRESS : IR_PART_VALUE};
    input->source.argument = builder->kernel->parameters.count;
    VEC_PUSH(builder->kernel->parameters, input);
    VEC_PUSH(builder->arguments, argument);
    return input;
}

void ir_append_store(IrStmtList *list, IrVariable *variable, IrExpr *value)
{
    IrExpr *place = ir_use(variable);
    value = ir_cast(variable->type, value);
    ir_append_evaluate(list, variable->at,
                       variable->by_reference ? ir_plan_call("store", ir_scalar_type(IR_VOID, 0),
                                                             IR_LIST(ir_address(place), value))
                                              : ir_assign(place, value));
}

// The launch works on a copy in device memory.
static IrVariable *share_copy(IrKernelBuilder *builder, IrVariable *variable, bool copies_back)
{
    const IrType *type = ir_named_type("cufc::buffer");
    IrExpr *buffer =
        ir_append_local(&builder->before, variable->at, text_format("%s_copy", variable->name),
                        type, ir_plan_call("copy_of", type, IR_LIST(ir_use(variable))));
    IrExpr *address = ir_cast(ir_pointer_type(variable->type),
                              ir_member(buffer, "data", ir_pointer_type(byte_type())));
    IrVariable *input = ir_add_parameter(builder, variable, ir_dereference(address));
    input->by_reference = true;
    input->source.part = IR_PART_ADDRESS;
    if (copies_back)
        ir_append_store(&builder->after, variable,
                        ir_plan_call("fetched", variable->type, IR_LIST(address)));
    return input;
}

// A result is a reduction that keeps the value with the greatest order.
static void add_result(IrKernelBuilder *builder, IrVariable *variable, IrVariable *own,
                       IrExpr *is_set)
{
    const Location at = builder->kernel->at;
    IrType *type = ir_struct_type(text_format("%s_latest", variable->name));
    VEC_PUSH(type->fields, (IrField){.name = "order", .type = long_type()});
    VEC_PUSH(type->fields, (IrField){.name = "value", .type = variable->type});
    ir_finish_struct(type);
    IrExpr *host = ir_append_local(&builder->before, at, type->name, type, zero_of(type));
    IrExpr *latest = ir_use(ir_add_parameter(builder, host->variable, host));
    latest->variable->reduction = REDUCE_LATEST;
    IrExpr *offer = zero_of(type);
    offer->operands = IR_LIST(builder->order, ir_use(own));
    ir_append_evaluate(ir_append_if(&builder->end, at, is_set), at,
                       ir_assign(latest, ir_reducing("cufc::combined", REDUCE_LATEST, type,
                                                     IR_LIST(latest, offer))));
    ir_append_store(ir_append_if(&builder->after, at, ir_member(host, "order", long_type())),
                    variable, ir_member(host, "value", variable->type));
    info_at(at, "'%s' is a result of the launch, for which the host waits", variable->name);
}

// Gives each iteration a copy that starts at the identity, as if it had a thread to itself. The
// result then does not depend on how iterations are shared out.
static IrVariable *restarted(IrKernelBuilder *builder, IrVariable *partial)
{
    const Location at = builder->kernel->at;
    const IrType *type = partial->type;
    IrExpr *term = ir_append_local(
        &builder->start, at, text_format("%s_term", partial->name), type,
        ir_reducing("cufc::identity_like", partial->reduction, type, IR_LIST(zero_of(type))));
    ir_append_evaluate(
        &builder->end, at,
        ir_assign(ir_use(partial), ir_reducing("cufc::combined", partial->reduction, type,
                                               IR_LIST(ir_use(partial), term))));
    return term->variable;
}

IrVariable *ir_share_scalar(IrKernelBuilder *builder, const IrSharing *sharing)
{
    IrVariable *variable = sharing->variable, *own = NULL, *tracker = NULL;
    const Location at = builder->kernel->at;
    if (sharing->role == IR_ROLE_SHARED) {
        own = share_copy(builder, variable, sharing->leaves != 0);
        if (sharing->leaves)
            info_at(at, "'%s' is shared by the threads, and the host waits for it", variable->name);
    } else if (sharing->role == IR_ROLE_REDUCED) {
        own = ir_add_parameter(builder, variable, ir_use(variable));
        own->reduction = sharing->operation;
        info_at(at, "%s reduction of '%s'", ir_reduction_name(own->reduction), variable->name);
        if (sharing->restarts)
            own = restarted(builder, own);
    } else {
        IrExpr *value = sharing->needs_value
                            ? ir_use(ir_add_parameter(builder, variable, ir_use(variable)))
                        : sharing->is_checked ? zero_of(variable->type)
                                              : NULL;
        own = ir_append_local(&builder->start, at, variable->name, variable->type, value)->variable;
        own->may_alias = variable->may_alias;
    }
    g_hash_table_insert(builder->rewriter.variables, variable, own);
    if (sharing->role != IR_ROLE_PRIVATE)
        return NULL;
    const IrType *mask = ir_scalar_type(IR_UNSIGNED, 8);
    IrExpr *assigned = truth(true);
    if (sharing->is_checked || (sharing->is_result && !sharing->is_always_set)) {
        const IrType *type = ir_named_type(IR_TRACKER);
        tracker = ir_append_local(&builder->start, at, text_format("%s_tracker", variable->name),
                                  type, zero_of(type))
                      ->variable;
        assigned = ir_member(ir_use(tracker), "assigned", mask);
    }
    if (sharing->is_checked) { // if all iterations assign it or none, this one knows which
        own->tracker = tracker;
        IrExpr *others =
            sharing->is_set_in_unison ? assigned : ir_integer(mask, (int64_t)sharing->leaves);
        IrExpr *is_lost =
            ir_binary(IR_OP_BIT_AND, ir_member(ir_use(tracker), "missed", mask), others);
        ir_append(ir_append_if(&builder->end, at, is_lost), IR_STOP, at)->text =
            text_format("%s:%d: error: an iteration reads '%s' without assigning it, and so needs "
                        "another's value",
                        at.file, at.line, variable->name);
    }
    if (sharing->is_result)
        add_result(builder, variable, own, assigned);
    return tracker;
}

// ---- Reductions into memory ----

// The update is applied to the operator's identity, and the outcome is combined with memory.
void ir_accumulate_atomically(const IrLoopFacts *facts)
{
    VEC_EACH (update, facts->accumulations) {
        IrStmt *statement = update->statement;
        if (statement->kind == IR_BLOCK) // two levels have asked
            continue;
        const IrType *type = update->place->type;
        IrStmtList body = {0};
        IrExpr *term = ir_append_local(
            &body, statement->at, "term", type,
            ir_reducing("cufc::identity_like", update->operation, type, IR_LIST(zero_of(type))));
        *ir_append(&body, statement->kind, statement->at) = *statement;
        IrRewriter rewriter = {.replace = ir_exchanged,
                               .context = (IrExpr *[]){update->place, term},
                               .sees_places = true};
        ir_rewrite_statements(&rewriter, (IrStmtList){&VEC_LAST(body), 1, 0});
        ir_append_evaluate(&body, statement->at,
                           ir_reducing("cufc_atomic_accumulate", update->operation,
                                       ir_scalar_type(IR_VOID, 0),
                                       IR_LIST(ir_address(update->place), term)));
        *statement = *ir_block(statement->at, body);
    }
}
