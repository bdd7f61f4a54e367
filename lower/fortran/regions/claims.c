// Turns the clauses of a loop's directive into claims and private variables.
#include "lower/fortran/data/variables.h"
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/regions/regions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

static bool is_last_in_loop(const Stmt *stmt)
{
    const Stmt *outer = stmt->parent;
    if (!outer || (outer->kind != STMT_DO && outer->kind != STMT_CONCURRENT))
        return false;
    int last = outer->body.count - 1;
    while (last > 0 && outer->body.items[last]->kind == STMT_CONTINUE)
        last--;
    return outer->body.items[last] == stmt;
}

const Stmt *directive_of(const Stmt *loop)
{
    int outer_levels = 0;
    for (; is_last_in_loop(loop); loop = loop->parent)
        outer_levels += loop->parent->loop->controls.count;
    const Stmt *directive = loop->parent;
    int levels = acc_roles(directive) & ACC_LOOP                  ? collapse_count(directive)
                 : directive && directive->kind == STMT_KERNEL_DO ? directive->info->depth
                                                                  : 0;
    return outer_levels < levels ? directive : NULL;
}

static bool copies_last_values(const Stmt *directive)
{
    const ValueList variables = clause_variables(directive, CLAUSE_LAST_PRIVATE);
    VEC_EACH (variable, variables)
        if (copies_last_value(directive, *variable))
            return true;
    return false;
}

void add_reductions(Routine *r, const Stmt *stmt, IrReductionList *reductions)
{
    const ClauseList clauses = clauses_of(stmt);
    VEC_EACH (clause, clauses)
        for (int k = 0; clause->kind == CLAUSE_REDUCTION && k < clause->arguments.count; k++) {
            const Value *named = clause->arguments.items[k].value->info;
            if (!effects_change(r->effects, named))
                continue;
            const Operand *target =
                lower_value(r, named->kind == VALUE_ELEMENT ? named->base : named);
            IrVariable *variable =
                target->rank ? target->view : ir_enclosing_scalar(target->scalar);
            if (variable)
                VEC_PUSH(*reductions, (IrReductionUse){variable, clause->operation});
        }
}

static bool is_opaque(const Value *value)
{
    return !value->constant && (value->kind == VALUE_UNKNOWN || !type_is_known(value->type));
}

static IrExpr *lower_argument(const DirectiveConstruct *construct,
                              const DirectiveArgument *argument, bool is_condition)
{
    const Value *value = argument->value->info;
    const bool is_number =
        value && !value->rank && !value_any(value, is_opaque) && type_is_numeric(value->type);
    return is_condition || is_number ? lower_scalar(construct->lowering, value) : NULL;
}

DirectiveConstruct construct_of(Routine *r, const Stmt *directive)
{
    DirectiveConstruct construct = {&directive->acc,
                                    is_openmp(directive) ? leaves_within(directive) : 0,
                                    .lower = lower_argument, .lowering = r};
    add_reductions(r, directive, &construct.reductions);
    return construct;
}

IrClaims *claims_for(Routine *r, const Stmt *loop, bool is_first_control)
{
    const Stmt *directive = directive_of(loop);
    const bool is_inner = directive && directive != loop->parent;
    if (!directive && loop->kind == STMT_DO)
        return NULL;
    IrClaims *claims = NEW(IrClaims);
    if (acc_roles(directive)) {
        const DirectiveConstruct construct = construct_of(r, directive);
        claims = construct_claims(&construct, r->captures ? r->function->region : NULL,
                                  is_inner || !is_first_control);
    } else {
        *claims = (IrClaims){.order = directive ? IR_ORDER_INDEPENDENT : IR_ORDER_UNKNOWN,
                             .has_directive = directive,
                             .is_collapsed = is_inner || !is_first_control};
        add_reductions(r, directive, &claims->reductions);
    }
    if (is_inner && copies_last_values(directive))
        claims->order = IR_ORDER_SEQUENTIAL;
    else if (claims->order == IR_ORDER_UNKNOWN && loop->kind != STMT_DO)
        claims->order = loop->kind == STMT_FORALL ? IR_ORDER_ELEMENTWISE : IR_ORDER_INDEPENDENT;
    add_reductions(r, loop, &claims->reductions);
    r->function->has_vector_loops |= directive && claims->order != IR_ORDER_SEQUENTIAL;
    return claims;
}

bool may_become_threads(const Stmt *loop)
{
    const Stmt *directive = directive_of(loop);
    if (!directive)
        return loop->kind == STMT_CONCURRENT;
    return !find_clause(directive, CLAUSE_SEQ) &&
           (directive == loop->parent || !copies_last_values(directive));
}

// ---- Private variables ----

bool has_private_iterations(Routine *r, const Stmt *loop)
{
    return loop->parent && directive_of(loop) == loop->parent && may_become_threads(loop) &&
           !(r->captures && r->function->region->kind == IR_REGION_SERIAL);
}

// Returns the name's earlier binding.
static Operand *privatise(Routine *r, const Value *variable, bool copies)
{
    const Symbol *symbol = variable->symbol;
    if (g_hash_table_contains(r->effects->repointed, symbol))
        return bind_symbol(r, symbol, pointer_operand(r, symbol));
    if (symbol->type.class == TYPE_CHARACTER && symbol->type.length == NOT_CONSTANT)
        refuse(r, variable->at, "private '%s' is not supported without a constant length",
               symbol->name);
    if (symbol->shape == SHAPE_ASSUMED_SIZE)
        refuse(r, variable->at, "assumed-size array '%s' cannot be private", symbol->name);
    Operand *original = copies             ? lower_value(r, variable)
                        : symbol->rank > 0 ? shape_operand(r, variable)
                                           : NULL;
    Operand *previous = g_hash_table_lookup(r->bindings, symbol);
    Operand *own =
        symbol->rank > 0 ? declare_array(r, symbol, original->axes) : declare_scalar(r, symbol);
    (symbol->rank > 0 ? own->view : own->scalar->variable)->is_private = true;
    if (symbol->rank == 0)
        own->scalar->variable->initial = copies ? original->scalar : default_value(r, symbol->type);
    else if (copies)
        assign_elements(r, own, original);
    return previous;
}

static bool is_own_index(const Stmt *stmt, const Symbol *symbol)
{
    const Stmt *loop =
        stmt->kind == STMT_KERNEL_DO || acc_roles(stmt) & ACC_LOOP ? stmt->body.items[0] : NULL;
    return loop && loop->kind == STMT_DO && loop->loop->controls.count &&
           loop->loop->controls.items[0].variable->info->symbol == symbol;
}

// A private scalar of the host starts with the host's value, in case the program relies on that.
void begin_privates(Routine *r, const Stmt *stmt, Privates *privates)
{
    static const ClauseKind KINDS[] = {CLAUSE_LAST_PRIVATE, CLAUSE_PRIVATE, CLAUSE_FIRST_PRIVATE};
    for (const ClauseKind *next = KINDS; next < KINDS + G_N_ELEMENTS(KINDS); next++) {
        const ClauseKind kind = *next;
        const ValueList named = clause_variables(stmt, kind);
        VEC_EACH (each, named) {
            const Value *variable = (*each)->kind == VALUE_ELEMENT ? (*each)->base : *each;
            if (variable->kind != VALUE_SYMBOL)
                refuse(r, variable->at, "only a whole variable can be private");
            const Symbol *symbol = variable->symbol;
            const bool is_hosts = r->captures && !r->parallel_depth && !symbol->rank &&
                                  variable->space == SPACE_HOST &&
                                  !symbol_has(symbol, ATTR_POINTER);
            if (is_own_index(stmt, symbol) || (kind == CLAUSE_FIRST_PRIVATE && symbol->rank &&
                                               !effects_define(r->effects, symbol)))
                continue;
            const bool is_last = clause_names(stmt, CLAUSE_LAST_PRIVATE, symbol);
            if (is_last && (kind != CLAUSE_LAST_PRIVATE || !copies_last_value(stmt, variable)))
                continue;
            if (is_last)
                VEC_PUSH(privates->originals, lower_value(r, variable));
            const bool copies = is_last ? clause_names(stmt, CLAUSE_FIRST_PRIVATE, symbol)
                                        : kind == CLAUSE_FIRST_PRIVATE || is_hosts;
            Operand *previous = privatise(r, variable, copies);
            if (is_last)
                VEC_PUSH(privates->copies, lower_value(r, variable));
            VEC_PUSH(privates->previous, previous);
            VEC_PUSH(privates->symbols, variable->symbol);
        }
    }
}

void keep_last_values(Routine *r, const Privates *privates, const IrStmt *loop)
{
    if (!privates->copies.count)
        return;
    if (loop->kind != IR_DO)
        refuse(r, r->at, "'lastprivate' needs a counted loop with an integer variable");
    IrStmtList *outer =
        enter_if(r, combine(IR_OP_EQUAL, trip_count(ir_use(loop->variable), loop->last, loop->step),
                            number(1)));
    for (int k = 0; k < privates->copies.count; k++)
        (privates->copies.items[k]->rank ? assign_elements : assign_scalar)(
            r, privates->originals.items[k], privates->copies.items[k]);
    r->out = outer;
}

void end_privates(Routine *r, const Privates *privates)
{
    for (int k = privates->symbols.count - 1; k >= 0; k--)
        bind_symbol(r, privates->symbols.items[k], privates->previous.items[k]);
}
