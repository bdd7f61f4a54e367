// Outlines host functions in the IR, so that liveness can follow a loop's scalars through them. An
// outline has the function's control flow, its calls, and which of those scalars each statement
// reads or is sure to assign.
#include "base/arena.h"
#include "base/text.h"
#include "lower/c/lowering.h"

#include <string.h>

typedef struct {
    CLowering *lowering;
    GHashTable *outlines; // by function
} Outliner;

static const Location NOWHERE;

// The arguments of those clauses of the host compiler's directives that it evaluates, as one text.
static const char *host_clause_text(const CSource *source)
{
    g_autoptr(GRegex) clause =
        g_regex_new("\\b(?!\\w*private|shared|reduction|map)\\w+\\s*(\\((?:[^()]|(?1))*\\))",
                    G_REGEX_RAW, 0, NULL);
    GString *all = text_buffer();
    for (const char *line = source->text; (line = strstr(line, "#pragma omp ")); line++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(clause, line, (gssize)strcspn(line, "\n"), 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL))
            g_string_append(all, arena_adopt(g_match_info_fetch(match, 1), g_free));
    }
    return all->str;
}

static bool is_in_host_clause(CLowering *lowering, const char *name)
{
    if (!lowering->host_clauses)
        lowering->host_clauses = host_clause_text(lowering->result->program->unit->source);
    return *lowering->host_clauses && g_regex_match_simple(text_format("\\b\\Q%s\\E\\b", name),
                                                           lowering->host_clauses, G_REGEX_RAW, 0);
}

IrVariable *c_host_variable(CLowering *lowering, const CSymbol *symbol)
{
    if (!g_hash_table_contains(lowering->host_variables, symbol)) {
        IrVariable *variable = ir_variable(symbol->name, symbol->token->at, IR_LOCAL, int_type());
        variable->is_volatile = is_in_host_clause(lowering, symbol->name);
        VEC_EACH (name, symbol->references) // it may be read through a pointer
            variable->is_volatile |=
                !(*name)->in_device_code && (*name)->access >= C_ACCESS_ADDRESS;
        variable->is_visible = symbol->at_file_scope;
        g_hash_table_insert(lowering->host_variables, (void *)symbol, variable);
    }
    return g_hash_table_lookup(lowering->host_variables, symbol);
}

static void add_statement(Outliner *outliner, const CStmt *statement, IrStmtList *out);
static void add_expression(Outliner *outliner, const CExpr *expr, IrStmtList *out);

static void add_initial(Outliner *outliner, const CInitial *initial, IrStmtList *out)
{
    if (!initial)
        return;
    add_expression(outliner, initial->value, out);
    VEC_EACH (part, initial->parts)
        add_initial(outliner, *part, out);
}

static void add_chevrons(Outliner *outliner, const CChevrons *chevrons, IrStmtList *out)
{
    if (!chevrons)
        return;
    VEC_EACH (extent, chevrons->grid)
        add_expression(outliner, *extent, out);
    VEC_EACH (extent, chevrons->block)
        add_expression(outliner, *extent, out);
    add_expression(outliner, chevrons->shared_bytes, out);
    add_expression(outliner, chevrons->stream, out);
}

static IrFunction *outline_of(Outliner *outliner, const CSymbol *function)
{
    IrFunction *outline = g_hash_table_lookup(outliner->outlines, function);
    if (outline)
        return outline;
    outline = NEW(IrFunction);
    *outline = (IrFunction){IR_HOST, function->name, .result = ir_scalar_type(IR_VOID, 0)};
    g_hash_table_insert(outliner->outlines, (void *)function, outline);
    VEC_PUSH(outliner->lowering->result->unit->host_outlines, outline);
    VEC_EACH (parameter, function->parameters)
        if (g_hash_table_contains(outliner->lowering->host_variables, *parameter))
            ir_append_declare(&outline->body, c_host_variable(outliner->lowering, *parameter));
    add_statement(outliner, function->definition->body, &outline->body);
    return outline;
}

static void add_expression(Outliner *outliner, const CExpr *expr, IrStmtList *out)
{
    if (!expr)
        return;
    const CSymbol *symbol =
        expr->kind == C_EXPR_NAME && expr->access != C_ACCESS_NONE ? expr->symbol : NULL;
    const CSymbol *target = expr->kind == C_EXPR_ASSIGN && expr->op == C_OP_NONE
                                ? c_named_symbol(c_operand(expr, 0))
                                : NULL;
    const bool may_skip =
        expr->kind == C_EXPR_CONDITIONAL || expr->op == C_OP_AND || expr->op == C_OP_OR;
    IrVariable *variable =
        g_hash_table_lookup(outliner->lowering->host_variables, symbol ? symbol : target);
    for (int k = target != NULL; k < expr->operands.count; k++)
        add_expression(outliner, c_operand(expr, k),
                       k && may_skip ? ir_append_if(out, NOWHERE, NULL) : out);
    add_statement(outliner, c_details(expr)->body, out);
    add_chevrons(outliner, c_details(expr)->chevrons, out);
    if (expr->kind != C_EXPR_NAME && expr->symbol) // a compound literal
        add_initial(outliner, expr->symbol->initial, out);
    if (variable)
        ir_append_evaluate(out, NOWHERE,
                           target ? ir_assign(ir_use(variable), number(0)) : ir_use(variable));
    if (symbol && symbol->kind == C_SYMBOL_FUNCTION && symbol->definition &&
        !symbol->token->is_system)
        ir_append_evaluate(ir_append_if(out, NOWHERE, NULL), NOWHERE,
                           ir_call(outline_of(outliner, symbol), (IrExprList){0}));
}

// Whatever a clause mentions may be read, though sema took an item's object for unevaluated.
static void add_mentions(Outliner *outliner, const CExpr *expr, IrStmtList *out)
{
    if (!expr)
        return;
    IrVariable *variable = g_hash_table_lookup(outliner->lowering->host_variables, expr->symbol);
    if (variable)
        ir_append_evaluate(out, NOWHERE, ir_use(variable));
    VEC_EACH (operand, expr->operands)
        add_mentions(outliner, *operand, out);
}

static void add_clauses(Outliner *outliner, const CPragma *pragma, IrStmtList *out)
{
    VEC_EACH (argument, pragma->directive.arguments)
        add_mentions(outliner, argument->expr, out);
    VEC_EACH (clause, pragma->directive.clauses)
        VEC_EACH (argument, clause->arguments)
            if (clause->kind != CLAUSE_PRIVATE || argument->expr->kind != C_EXPR_NAME)
                add_mentions(outliner, argument->expr, out);
}

// The host evaluates the launch's shape, the clauses and the bounds.
static void add_region(Outliner *outliner, const CRegion *region, IrStmtList *out)
{
    add_chevrons(outliner, region->statement->pragma->chevrons, out);
    add_clauses(outliner, region->statement->pragma, out);
    VEC_EACH (level, region->levels) {
        add_statement(outliner, level->loop->start, out);
        add_expression(outliner, level->loop->value, out);
        add_expression(outliner, level->loop->step, out);
    }
    VEC_EACH (each, outliner->lowering->result->launches) {
        const CLaunch *launch = *each;
        if (launch->region != region)
            continue;
        if (!launch->blocks)
            ir_append_evaluate(launch->assumes_no_overlap ? ir_append_if(out, NOWHERE, NULL) : out,
                               NOWHERE, ir_call(launch->function, (IrExprList){0}));
        for (int k = 0; launch->blocks && k < launch->arguments.count; k++)
            add_mentions(outliner, launch->arguments.items[k]->path, out);
    }
}

static const char *label_of(const CStmt *statement)
{
    return text_format("%p", (const void *)statement);
}

static void add_statement(Outliner *outliner, const CStmt *statement, IrStmtList *out)
{
    static const IrStmtKind JUMPS[C_STMT_KERNEL_DO] = {
        [C_STMT_LABEL] = IR_LABEL, [C_STMT_CASE] = IR_CASE,     [C_STMT_GOTO] = IR_GOTO,
        [C_STMT_BREAK] = IR_BREAK, [C_STMT_CONTINUE] = IR_GOTO, [C_STMT_RETURN] = IR_RETURN};
    if (!statement)
        return;
    const CStmtKind kind = statement->kind;
    if (kind == C_STMT_KERNEL_DO || c_roles(statement) & ACC_COMPUTE) {
        add_region(outliner, statement->region, out);
        return;
    }
    if (kind == C_STMT_DIRECTIVE) { // a data region may read its variables at either end
        add_clauses(outliner, statement->pragma, out);
        add_statement(outliner, statement->body, out);
        add_clauses(outliner, statement->pragma, out);
        return;
    }
    add_statement(outliner, statement->start, out);
    if (kind != C_STMT_DO)
        add_expression(outliner, statement->value, out);
    for (int k = 0; statement->declaration && k < statement->declaration->declarators.count; k++) {
        const CSymbol *symbol = statement->declaration->declarators.items[k]->symbol;
        for (const CType *type = symbol ? symbol->type : NULL; type; type = type->target)
            add_expression(outliner, type->length, out);
        if (symbol && !c_is_static(symbol) &&
            g_hash_table_contains(outliner->lowering->host_variables, symbol))
            ir_append_declare(out, c_host_variable(outliner->lowering, symbol));
        add_initial(outliner, symbol ? symbol->initial : NULL, out);
    }
    VEC_EACH (item, statement->items)
        add_statement(outliner, *item, out);
    if (JUMPS[kind])
        ir_append(out, JUMPS[kind], NOWHERE)->text =
            label_of(kind == C_STMT_LABEL ? statement : statement->target);
    if (kind < C_STMT_IF || kind > C_STMT_FOR)
        return;
    IrStmt *construct = ir_append(out,
                                  kind == C_STMT_IF       ? IR_IF
                                  : kind == C_STMT_SWITCH ? IR_SWITCH
                                                          : IR_WHILE,
                                  NOWHERE);
    add_statement(outliner, statement->body, &construct->body);
    add_statement(outliner, statement->otherwise, &construct->otherwise);
    if (construct->kind == IR_WHILE) {
        if (statement->jumps.count)
            ir_append(&construct->body, IR_LABEL, NOWHERE)->text = label_of(statement);
        add_expression(outliner, statement->step, &construct->body);
        add_expression(outliner, statement->value, &construct->body);
    }
}

void c_outline_host_code(CLowering *lowering, const CProgram *program)
{
    Outliner outliner = {lowering, arena_table()};
    for (int k = 0; g_hash_table_size(lowering->host_variables) && k < program->globals.count;
         k++) {
        const CSymbol *symbol = program->globals.items[k];
        if (symbol->kind == C_SYMBOL_FUNCTION && symbol->definition && !symbol->token->is_system &&
            !c_is_device_only(symbol))
            outline_of(&outliner, symbol);
    }
}
