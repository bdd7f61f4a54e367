// Describes each host function as steps (ir/launching.h): which of its statements may observe the
// device, and which start regions or call other functions of the file.
#include "base/arena.h"
#include "ir/launching.h"
#include "lower/c/lowering.h"

#include <string.h>

typedef struct {
    CLowering *lowering;
    const CSource *source;
    GHashTable *functions; // their steps, by symbol
    GHashTable *launches;  // by region
} Describer;

static IrHostStep *function_step(Describer *describer, const CSymbol *function);

static bool has_word(const CToken *first, const CToken *last, const char *part)
{
    for (; first <= last; first++)
        if (first->kind == C_TOKEN_WORD && strstr(first->text, part))
            return true;
    return false;
}

// ---- Expressions ----

// Whether the object may lie in managed memory: it is behind a pointer, or is declared so.
static bool may_be_shared(const CExpr *object)
{
    object = c_bare(object);
    if (object->kind == C_EXPR_NAME)
        return object->symbol && object->symbol->flags & C_SPEC_DEVICE_DATA;
    if (object->kind != C_EXPR_MEMBER && object->kind != C_EXPR_INDEX)
        return object->kind == C_EXPR_DEREFERENCE;
    const CExpr *whole = c_bare(c_operand(object, 0));
    return (object->kind == C_EXPR_INDEX && (!whole->type || whole->type->kind != C_TYPE_ARRAY)) ||
           may_be_shared(whole);
}

// Whether cudaHostRegister() may have been given the variable. A pointer or a local number is
// taken to give its address away only to receive a value.
static bool is_exposed(const CSymbol *symbol)
{
    if (!symbol || symbol->kind != C_SYMBOL_VARIABLE || symbol->type->kind == C_TYPE_POINTER ||
        (c_is_scalar(symbol->type) && !c_is_static(symbol)))
        return false;
    VEC_EACH (name, symbol->references)
        if (!(*name)->in_device_code && (*name)->access == C_ACCESS_ADDRESS)
            return true;
    return symbol->at_file_scope && !(symbol->flags & C_SPEC_STATIC) && !c_is_scalar(symbol->type);
}

// As memcmp() and strlen() do, which read what no expression names.
static bool takes_pointer(const CExpr *call)
{
    for (int k = 1; k < call->operands.count; k++) {
        const CType *type = c_operand(call, k)->type;
        if (!type || type->kind == C_TYPE_POINTER || type->kind == C_TYPE_ARRAY)
            return true;
    }
    return false;
}

static void note_call(Describer *describer, IrHostStep *step, const CExpr *call)
{
    const CSymbol *callee = c_named_symbol(c_bare(c_operand(call, 0)));
    if (!callee || callee->kind != C_SYMBOL_FUNCTION || !callee->definition ||
        callee->token->is_system || c_is_device_only(callee)) {
        step->observes = true;
        return;
    }
    ir_add_inner_call(step, function_step(describer, callee));
}

static void note_expression(Describer *describer, IrHostStep *step, const CExpr *expr)
{
    if (!expr || expr->is_constant)
        return;
    if (expr->kind == C_EXPR_STATEMENTS)
        step->leaves = IR_LEAVES_PROCEDURE;
    if (expr->kind == C_EXPR_CALL && !c_is_pure_call(expr))
        note_call(describer, step, expr);
    else if (expr->kind == C_EXPR_CALL)
        step->reads_shared |= takes_pointer(expr);
    step->observes |=
        expr->kind == C_EXPR_LAUNCH || expr->kind == C_EXPR_STATEMENTS ||
        expr->kind == C_EXPR_HOST_ONLY || expr->kind == C_EXPR_COMPOUND_LITERAL ||
        (expr->is_lvalue && expr->type->qualifiers & (C_SPEC_VOLATILE | C_SPEC_ATOMIC));
    step->reads_shared |= may_be_shared(expr);
    step->reads_exposed |= expr->kind == C_EXPR_NAME && is_exposed(expr->symbol);
    if (expr->kind == C_EXPR_ASSIGN || expr->kind == C_EXPR_POST_ASSIGN)
        step->assigns_memory |=
            c_bare(c_operand(expr, 0))->kind != C_EXPR_NAME || expr->type->kind == C_TYPE_RECORD;
    VEC_EACH (operand, expr->operands)
        note_expression(describer, step, *operand);
}

static void note_initializer(Describer *describer, IrHostStep *step, const CInitializer *given)
{
    if (!given)
        return;
    note_expression(describer, step, given->value);
    VEC_EACH (item, given->items)
        note_initializer(describer, step, *item);
}

// ---- Statements ----

// What the host evaluates of the statement itself, apart from those within it.
static void note_own(Describer *describer, IrHostStep *step, const CStmt *statement)
{
    if (!statement)
        return;
    note_own(describer, step, statement->start);
    note_expression(describer, step, statement->value);
    note_expression(describer, step, statement->step);
    if (!statement->declaration)
        return;
    step->observes |= has_word(statement->span.first, statement->span.last, "cleanup");
    VEC_EACH (declarator, statement->declaration->declarators) {
        VEC_EACH (derivation, (*declarator)->derivations)
            note_expression(describer, step, (*derivation)->length);
        note_initializer(describer, step, (*declarator)->initializer);
    }
}

// The objects of a clause are only located, though that may read pointers.
static void note_pragma(Describer *describer, IrHostStep *step, const CPragma *pragma)
{
    if (pragma->chevrons) {
        VEC_EACH (extent, pragma->chevrons->grid)
            note_expression(describer, step, *extent);
        VEC_EACH (extent, pragma->chevrons->block)
            note_expression(describer, step, *extent);
        note_expression(describer, step, pragma->chevrons->stream);
    }
    VEC_EACH (argument, pragma->directive.arguments)
        note_expression(describer, step, argument->expr);
    VEC_EACH (clause, pragma->directive.clauses)
        VEC_EACH (argument, clause->arguments)
            note_expression(describer, step, argument->expr);
}

// The present table notes managed memory, but a `cuf` loop takes its pointers as they are.
static void describe_region(Describer *describer, IrHostStep *step, const CRegion *region)
{
    const CLaunch *launch = g_hash_table_lookup(describer->launches, region);
    if (launch->blocks) {
        step->observes = true;
        return;
    }
    step->region = launch->function;
    step->waits = c_is_construct(region) && !c_find_clause(region->statement, CLAUSE_ASYNC);
    step->queues = c_is_construct(region) && !step->waits;
    step->writes_shared = !c_is_construct(region);
    note_pragma(describer, step, region->statement->pragma);
    VEC_EACH (level, region->levels)
        note_own(describer, step, level->loop);
    VEC_EACH (each, launch->arguments) {
        const CArgument *argument = *each;
        step->assigns_memory |= argument->path && (argument->passing == C_PASS_VALUE ||
                                                   argument->passing == C_PASS_PLACE);
        step->reads_shared |= argument->path && may_be_shared(argument->path);
        step->reads_exposed |= argument->path && argument->passing == C_PASS_SHARED &&
                               is_exposed(c_root_name(argument->path)->symbol);
        step->writes_shared |=
            argument->actions & DATA_DEVICE || argument->passing == C_PASS_DEVICE_DATA;
    }
}

// The host's threads may wait for one another at a directive, and nothing may come between one and
// its statement.
static bool follows_directive(const Describer *describer, const CToken *token, bool starts_region)
{
    for (token--; c_is_whole_line(token); token--) {
        const bool is_openmp = c_is_openmp_line(describer->source, token);
        // A region takes the place of its loop's other directives.
        if (starts_region
                ? is_openmp && token->kind == C_TOKEN_DIRECTIVE
                : is_openmp || token->kind == C_TOKEN_UNROLL || strstr(token->text, "pragma"))
            return true;
    }
    return false;
}

static IrHostStep *statement_step(Describer *describer, const CStmt *statement);

static void add_body(Describer *describer, IrHostStep *construct, const CStmt *statement)
{
    if (!statement)
        return;
    IrHostSteps body = {0};
    if (statement->kind != C_STMT_BLOCK)
        VEC_PUSH(body, statement_step(describer, statement));
    VEC_EACH (item, statement->items)
        VEC_PUSH(body, statement_step(describer, *item));
    construct->observes |= statement->kind == C_STMT_BLOCK &&
                           (follows_directive(describer, statement->span.first, false) ||
                            follows_directive(describer, statement->span.last, false));
    if (body.count)
        VEC_PUSH(construct->bodies, body);
}

static IrHostStep *statement_step(Describer *describer, const CStmt *statement)
{
    const CStmtKind kind = statement->kind;
    IrHostStep *step = NEW(IrHostStep);
    *step =
        (IrHostStep){statement, statement->span.first->at, statement->span.last->at.line,
                     .chooses = kind == C_STMT_IF,
                     .repeats = kind == C_STMT_WHILE || kind == C_STMT_DO || kind == C_STMT_FOR};
    if (kind == C_STMT_KERNEL_DO || c_roles(statement) & ACC_COMPUTE) {
        step->observes = step->stands_apart =
            follows_directive(describer, statement->span.first, true) ||
            c_is_met_by_team(describer->source, statement);
        describe_region(describer, step, statement->region);
        return step;
    }
    step->observes = follows_directive(describer, statement->span.first, false);
    step->stands_apart = step->observes || (statement->parent->kind == C_STMT_DIRECTIVE &&
                                            c_roles(statement->parent) != ACC_DATA);
    if (kind == C_STMT_DIRECTIVE) {
        step->observes |= !c_roles(statement) || c_roles(statement) & ~ACC_MOVING_OR_WAITING;
        step->queues = c_roles(statement) & ACC_WAIT || c_find_clause(statement, CLAUSE_ASYNC);
        note_pragma(describer, step, statement->pragma);
    }
    note_own(describer, step, statement);
    // A jump to a label is as bad for a stretch as one out of it.
    if (kind == C_STMT_LABEL || kind == C_STMT_GOTO || kind == C_STMT_HOST_ONLY) {
        step->observes = true;
        step->leaves = IR_LEAVES_PROCEDURE;
    } else if (kind == C_STMT_RETURN) {
        step->leaves = IR_LEAVES_PROCEDURE;
    } else if (kind == C_STMT_BREAK || kind == C_STMT_CONTINUE || kind == C_STMT_CASE) {
        // A block that is the body of a construct has no step of its own.
        for (const CStmt *inner = statement; inner && inner != statement->target;
             inner = inner->parent)
            step->leaves += inner->kind != C_STMT_BLOCK || !inner->parent ||
                            inner->parent->kind == C_STMT_BLOCK;
    }
    add_body(describer, step, kind == C_STMT_BLOCK ? statement : statement->body);
    add_body(describer, step, statement->otherwise);
    return step;
}

static IrHostStep *function_step(Describer *describer, const CSymbol *function)
{
    IrHostStep *step = g_hash_table_lookup(describer->functions, function);
    if (step)
        return step;
    const CDeclaration *definition = function->definition;
    g_hash_table_insert(describer->functions, (void *)function, step = NEW(IrHostStep));
    step->observes = has_word(definition->span.first, definition->body->span.first, "weak");
    add_body(describer, step, definition->body);
    VEC_PUSH(ir_launching(describer->lowering->result->unit)->procedures, step);
    return step;
}

void c_describe_host_steps(CLowering *lowering, const CProgram *program)
{
    if (!program->regions.count || error_count())
        return;
    Describer describer = {lowering, program->unit->source, arena_table(), arena_table()};
    VEC_EACH (launch, lowering->result->launches)
        if (!g_hash_table_contains(describer.launches, (*launch)->region) ||
            (*launch)->assumes_no_overlap)
            g_hash_table_insert(describer.launches, (void *)(*launch)->region, *launch);
    VEC_EACH (each, program->globals)
        if ((*each)->kind == C_SYMBOL_FUNCTION && (*each)->definition &&
            !(*each)->token->is_system && !c_is_device_only(*each))
            function_step(&describer, *each);
}
