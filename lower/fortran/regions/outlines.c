// Outlines host procedures in the IR, so that liveness can follow a region's scalars through them.
// An outline has the procedure's control flow, its calls, and which of those scalars each statement
// reads or is sure to assign.
#include "lower/fortran/regions/regions.h"

#include "lower/fortran/usage.h"
#include "parser/fortran/walk.h"

typedef struct {
    Lowering *lowering;
    GHashTable *outlines; // by Unit
    GHashTable *targets;  // the labels that exits and cycles have jumped to
    IrStmtList *out;
    const Stmt *stmt;
    const Value *captured; // the region itself says what it does to this
} Outliner;

IrVariable *host_variable(Lowering *lowering, const Symbol *symbol)
{
    if (symbol->selector || symbol->is_equivalenced || type_has(symbol->type, HAS_FINALIZER) ||
        symbol->common || symbol->cray_pointer || symbol_has(symbol, ATTR_POINTER) ||
        symbol_has(symbol, ATTR_TARGET) || symbol_has(symbol, ATTR_VOLATILE))
        return NULL;
    GHashTable *read_in_clauses = lowering->program->openmp_operands;
    if (read_in_clauses && g_hash_table_contains(read_in_clauses, symbol->name))
        return NULL;
    if (!g_hash_table_contains(lowering->host_variables, symbol))
        g_hash_table_insert(lowering->host_variables, (void *)symbol,
                            ir_variable(symbol->name, symbol->at, IR_LOCAL, int_type()));
    return g_hash_table_lookup(lowering->host_variables, symbol);
}

static IrVariable *followed(const Outliner *outliner, const Symbol *symbol)
{
    return g_hash_table_lookup(outliner->lowering->host_variables, symbol);
}

static void add(Outliner *outliner, IrExpr *value)
{
    if (!outliner->out->count || VEC_LAST(*outliner->out)->value != value)
        ir_append_evaluate(outliner->out, (Location){0}, value);
}

static void add_assignment(Outliner *outliner, const Symbol *symbol)
{
    if (followed(outliner, symbol))
        add(outliner, ir_assign(ir_use(followed(outliner, symbol)), number(0)));
}

static void add_read(Value *reference, void *context)
{
    Outliner *outliner = context;
    const Symbol *root = value_root(reference);
    while (root && root->selector)
        root = value_root(root->selector);
    if (followed(outliner, root) && reference != outliner->captured &&
        !clause_names(outliner->stmt, CLAUSE_PRIVATE, root))
        add(outliner, ir_use(followed(outliner, root)));
}

static IrFunction *outline_for(Outliner *outliner, const Unit *unit)
{
    if (!g_hash_table_contains(outliner->outlines, unit)) {
        IrFunction *outline = NEW(IrFunction);
        *outline = (IrFunction){IR_HOST, unit->name, .result = ir_scalar_type(IR_VOID, 0)};
        g_hash_table_insert(outliner->outlines, (void *)unit, outline);
    }
    return g_hash_table_lookup(outliner->outlines, unit);
}

static void add_call(Value *value, void *context)
{
    Outliner *outliner = context;
    const Symbol *callee =
        value->kind == VALUE_CALL || value->kind == VALUE_PROCEDURE ? value->symbol : NULL;
    if (value->kind == VALUE_IMPLIED_DO)
        add_assignment(outliner, value->symbol);
    if (callee && callee->definition && callee->definition->unit)
        ir_append_evaluate(
            ir_append_if(outliner->out, value->at, NULL), value->at,
            ir_call(outline_for(outliner, callee->definition->unit), (IrExprList){0}));
}

static void add_reads(Value *value, void *context)
{
    Outliner *outliner = context;
    const Stmt *stmt = outliner->stmt;
    bool is_set = stmt->kind == STMT_ASSIGNMENT && value == stmt->assignment.target->info;
    for (int k = 0; stmt->kind == STMT_DO && k < stmt->loop->controls.count; k++)
        is_set |= value == stmt->loop->controls.items[k].variable->info;
    value_walk(value, add_call, outliner);
    if (!is_set || value->kind != VALUE_SYMBOL)
        each_reference(value, add_read, outliner);
}

static void add_expression_reads(Expr *expr, void *outliner)
{
    if (expr->info)
        add_reads(expr->info, outliner);
}

// A subroutine is sure to assign the whole variable that it takes with intent(out).
static void add_call_statement(Outliner *outliner, Value *call)
{
    SymbolList outputs = {0};
    for (int k = 0; k < call->operands.count; k++) {
        Value *actual = call->operands.items[k];
        const Symbol *dummy =
            call->symbol && k < call->symbol->dummies.count ? call->symbol->dummies.items[k] : NULL;
        if (actual && actual->kind == VALUE_SYMBOL && dummy && dummy->intent == INTENT_OUT)
            VEC_PUSH_PASSING(outputs, actual->symbol);
        else if (actual)
            add_reads(actual, outliner);
    }
    if (call->base)
        add_reads(call->base, outliner);
    add_call(call, outliner);
    VEC_EACH (output, outputs)
        add_assignment(outliner, *output);
}

static const char *label_of(const Stmt *construct, StmtKind jump)
{
    return intern(
        text_format("%s_%d", jump == STMT_EXIT ? "exit" : "cycle", construct->source->index));
}

static void add_goto(IrStmtList *list, const char *label)
{
    ir_append(list, IR_GOTO, (Location){0})->text = label;
}

static void add_label(Outliner *outliner, const char *label)
{
    ir_append(outliner->out, IR_LABEL, (Location){0})->text = label;
}

static void add_numbered_label(Outliner *outliner, const Stmt *stmt)
{
    if (stmt && stmt->label && stmt->kind != STMT_FORMAT)
        add_label(outliner, text_format("%d", stmt->label));
}

// Names that are read where no Value shows it.
static void expose_names(Outliner *outliner, const Stmt *stmt)
{
    NameList names = stmt->kind == STMT_UNPARSED ? stmt->unparsed.names : (NameList){0};
    if (stmt->kind == STMT_NAMELIST)
        VEC_EACH (group, stmt->groups)
            VEC_EACH (entity, group->entities)
                VEC_PUSH_PASSING(names, (Name){.name = entity->name});
    VEC_EACH (name, names) {
        IrVariable *variable = followed(outliner, scope_find(stmt->info->scope, name->name));
        if (variable)
            variable->is_volatile = true;
    }
}

static void add_region(Outliner *outliner, const Stmt *stmt)
{
    const LoweredRegion *region = lowered_region(outliner->lowering, stmt);
    VEC_EACH (control, region->bounds) {
        const Expr *parts[] = {control->first, control->last, control->step};
        for (size_t k = 0; k < G_N_ELEMENTS(parts) && parts[k]; k++)
            add_reads(parts[k]->info, outliner);
    }
    VEC_EACH (argument, region->arguments) {
        outliner->captured = argument->value;
        each_reference(argument->value, add_read, outliner);
    }
    outliner->captured = NULL;
    add(outliner, ir_call(region->function, (IrExprList){0}));
}

static void add_statements(Outliner *outliner, StmtList statements, IrStmtList *out);

static void add_construct(Outliner *outliner, const Stmt *stmt)
{
    IrStmtList *out = outliner->out;
    if (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT) {
        IrStmt *loop = ir_append(out, IR_WHILE, (Location){0});
        add_statements(outliner, stmt->body, &loop->body);
        add_numbered_label(outliner, stmt->end);
        if (g_hash_table_contains(outliner->targets, label_of(stmt, STMT_CYCLE)))
            add_label(outliner, label_of(stmt, STMT_CYCLE));
        outliner->stmt = stmt;
        if (stmt->loop->condition)
            add_reads(stmt->loop->condition->info, outliner);
    } else if (stmt->kind == STMT_IF || stmt->branches.count) {
        IrStmtList *rest = out;
        for (int k = stmt->kind == STMT_IF ? -1 : 0; k < stmt->branches.count; k++) {
            const Stmt *branch = k < 0 ? stmt : stmt->branches.items[k];
            outliner->out = rest;
            outliner->stmt = branch;
            each_own_value(branch, add_reads, outliner);
            if (branch->kind == STMT_ELSE && !branch->condition) {
                add_statements(outliner, branch->body, rest);
                break;
            }
            IrStmtList body = {0};
            add_statements(outliner, branch->body, &body);
            if (!body.count && !stmt->branches.count)
                break;
            IrStmt *test = ir_append(rest, IR_IF, (Location){0});
            test->body = body;
            rest = &test->otherwise;
        }
        if (stmt->kind == STMT_WHERE)
            add_statements(outliner, stmt->body, out);
    } else {
        add_statements(outliner, stmt->body, out);
    }
    outliner->out = out;
    if (stmt->kind != STMT_DO && stmt->kind != STMT_CONCURRENT)
        add_numbered_label(outliner, stmt->end);
    if (g_hash_table_contains(outliner->targets, label_of(stmt, STMT_EXIT)))
        add_label(outliner, label_of(stmt, STMT_EXIT));
}

static void add_statement(Outliner *outliner, const Stmt *stmt)
{
    const LoweredRegion *region = lowered_region(outliner->lowering, stmt);
    IrStmtList *out = outliner->out;
    outliner->stmt = stmt;
    add_numbered_label(outliner, stmt);
    if (stmt->kind == STMT_ENTRY)
        add_label(outliner, stmt->heading->name.name);
    expose_names(outliner, stmt);
    // Bounds and chevrons lie outside the statement's outermost values.
    if (!stmt_is_executable(stmt) || stmt->kind == STMT_ALLOCATE ||
        stmt->kind == STMT_POINTER_ASSIGNMENT || (stmt->kind == STMT_CALL && stmt->call.chevrons))
        stmt_walk_exprs((Stmt *)stmt, add_expression_reads, outliner);
    if (!stmt_is_executable(stmt) || stmt->info->is_statement_function)
        return;
    if (stmt->kind == STMT_CALL && stmt->info->call && !stmt->call.chevrons)
        add_call_statement(outliner, stmt->info->call);
    else
        each_own_value(stmt, add_reads, outliner);
    if (stmt->kind == STMT_ASSIGNMENT && !stmt->info->call &&
        stmt->assignment.target->info->kind == VALUE_SYMBOL)
        add_assignment(outliner, stmt->assignment.target->info->symbol);
    for (int k = 0; stmt->kind == STMT_DO && k < stmt->loop->controls.count; k++)
        add_assignment(outliner, stmt->loop->controls.items[k].variable->info->symbol);
    const LabelList alternates = stmt_alternate_labels(stmt);
    VEC_EACH (label, alternates)
        add_goto(ir_append_if(outliner->out, (Location){0}, NULL), text_format("%d", *label));
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_ARITHMETIC_IF)
        VEC_EACH (label, stmt->jump.labels)
            add_goto(stmt->jump.selector ? ir_append_if(out, (Location){0}, NULL) : out,
                     text_format("%d", *label));
    if ((stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE) && stmt->jump.construct) {
        g_hash_table_add(outliner->targets, (void *)label_of(stmt->jump.construct, stmt->kind));
        add_goto(out, label_of(stmt->jump.construct, stmt->kind));
    }
    if (stmt->kind == STMT_RETURN)
        add_goto(out, "0");
    if (stmt->kind == STMT_STOP)
        ir_append(out, IR_STOP, (Location){0});
    if (region && !region->function->region->stays_on_host)
        add_region(outliner, stmt);
    else if (stmt->kind >= STMT_IF || stmt->kind == STMT_ACC)
        add_construct(outliner, stmt);
}

static void add_statements(Outliner *outliner, StmtList statements, IrStmtList *out)
{
    VEC_EACH (stmt, statements) {
        outliner->out = out;
        add_statement(outliner, *stmt);
    }
    outliner->out = out;
}

// A variable that is not declared in the outline lasts from call to call. The caller may read a
// dummy.
static void add_units(Outliner *outliner, UnitList units)
{
    VEC_EACH (each, units) {
        const Unit *unit = *each;
        const Scope *scope = unit->info->scope;
        add_units(outliner, unit->contained);
        if (scope->is_device_code)
            continue;
        IrFunction *outline = outline_for(outliner, unit);
        VEC_EACH (symbol, scope->symbols)
            if (followed(outliner, *symbol) && scope->kind != SCOPE_MODULE &&
                (scope->kind == SCOPE_PROGRAM || !symbol_is_saved(*symbol)))
                ir_append_declare(&outline->body, followed(outliner, *symbol));
        VEC_EACH (stmt, unit->body)
            if ((*stmt)->kind == STMT_ENTRY)
                add_goto(ir_append_if(&outline->body, (Location){0}, NULL),
                         (*stmt)->heading->name.name);
        add_statements(outliner, unit->body, &outline->body);
        add_numbered_label(outliner, unit->end);
        add_label(outliner, "0");
        VEC_EACH (symbol, scope->symbols)
            if (followed(outliner, *symbol) &&
                ((*symbol)->is_result || ((*symbol)->is_dummy && !symbol_has(*symbol, ATTR_VALUE))))
                add(outliner, ir_use(followed(outliner, *symbol)));
        VEC_PUSH(outliner->lowering->unit.host_outlines, outline);
        arena_release_passing();
    }
}

void outline_host_code(Lowering *lowering, UnitList units)
{
    if (g_hash_table_size(lowering->host_variables))
        add_units(&(Outliner){lowering, arena_table(), arena_table(), NULL, NULL, NULL}, units);
}
