// Emits statements and temporaries, and recovers from refusals.
#include "lower/fortran/routine.h"

#include "ir/arithmetic.h"
#include "ir/facts.h"

void transient_release(Lowering *lowering)
{
    g_hash_table_remove_all(lowering->bodies);
    g_hash_table_remove_all(lowering->drafts->bodies);
    arena_release_passing();
}

Routine *routine_new(Lowering *lowering, IrFunction *function, IrStmtList *prologue)
{
    Routine *r = arena_alloc_passing(sizeof(Routine));
    *r = (Routine){.lowering = lowering,
                   .function = function,
                   .label_prefix = "",
                   .out = prologue,
                   .prologue = prologue,
                   .at = function->at,
                   .bindings = arena_table_passing(),
                   .declarations = arena_table_passing(),
                   .arguments = arena_table_passing(),
                   .variants = arena_table_passing()};
    return r;
}

bool is_first_report(Routine *r, Location at, const char *subject)
{
    const char *key = intern(text_format("%s:%d: %s", at.file, at.line, subject));
    return g_hash_table_add(r->lowering->complaints, (void *)key);
}

void refuse(Routine *r, Location at, const char *format, ...)
{
    GString *cause = text_buffer();
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(cause, format, arguments);
    va_end(arguments);

    if (is_first_report(r, at, cause->str))
        error_at(at, "%s", cause->str);
    r->lowering->refusals++;
    longjmp(*r->recovery, 1);
}

void attempt(Routine *r, Work *work, void *subject)
{
    const Routine before = *r;
    jmp_buf recovery;
    r->recovery = &recovery;
    if (setjmp(recovery) == 0)
        work(r, subject);
    else
        *r = before;
    r->recovery = before.recovery;
}

IrStmt *emit(Routine *r, IrStmtKind kind)
{
    return ir_append(r->out, kind, r->at);
}

void emit_evaluate(Routine *r, IrExpr *value)
{
    ir_append_evaluate(r->out, r->at, value);
}

void emit_assign(Routine *r, IrExpr *target, IrExpr *value)
{
    emit_evaluate(r, ir_assign(target, ir_cast(target->type, value)));
}

void emit_all(Routine *r, IrStmtList statements)
{
    ir_append_all(r->out, statements);
}

void emit_stop_if(Routine *r, IrExpr *condition, const char *message)
{
    if (is_literal(condition, 0))
        return;
    IrStmtList *outer = enter_if(r, condition);
    emit(r, IR_STOP)->text = message;
    r->out = outer;
}

IrStmtList *enter(Routine *r, IrStmtList *list)
{
    IrStmtList *outer = r->out;
    r->out = list;
    return outer;
}

IrStmtList *enter_if(Routine *r, IrExpr *condition)
{
    return is_literal(condition, 1) ? r->out : enter(r, ir_append_if(r->out, r->at, condition));
}

IrStmtList *enter_then(Routine *r, IrExpr *condition)
{
    IrStmt *branch = emit(r, IR_IF);
    branch->value = condition;
    r->out = &branch->body;
    return &branch->otherwise;
}

IrStmtList *enter_do(Routine *r, IrVariable *variable, IrExpr *first, IrExpr *last, IrExpr *step)
{
    IrStmt *loop = emit(r, IR_DO);
    loop->variable = variable;
    loop->first = ir_cast(variable->type, first);
    loop->last = ir_cast(variable->type, last);
    loop->step = ir_cast(variable->type, step);
    return enter(r, &loop->body);
}

IrExpr *temporary(Routine *r, const char *hint, const IrType *type, IrExpr *initial)
{
    return ir_append_local(r->out, r->at, hint, type, initial);
}

static bool contains(const IrExpr *value, bool (*matches)(const IrExpr *))
{
    VEC_EACH (operand, value->operands) {
        if (contains(*operand, matches))
            return true;
    }
    return matches(value);
}

// The device header keeps its functions without side effects in its namespace.
static bool has_side_effect(const IrExpr *value)
{
    return value->kind == IR_CALL ||
           (value->kind == IR_LIBRARY_CALL && !g_str_has_prefix(value->text, "cufc::"));
}

IrExpr *once(Routine *r, IrExpr *value)
{
    return contains(value, has_side_effect) ? temporary(r, "value", value->type, value) : value;
}

static bool involves_other_threads(const IrExpr *value)
{
    return value->kind == IR_LIBRARY_CALL &&
           ir_library_row(value->text)->effects & (IR_EFFECT_BARRIER | IR_EFFECT_WARP);
}

IrExpr *unconditional(Routine *r, IrExpr *value)
{
    return contains(value, involves_other_threads) ? temporary(r, "value", value->type, value)
                                                   : value;
}

static bool is_steady(const IrExpr *value, bool is_freezing)
{
    switch (value->kind) {
    case IR_INTEGER_LITERAL:
    case IR_REAL_LITERAL:
    case IR_STRING_LITERAL:
    case IR_BASE:
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
    case IR_THREAD_INDEX:
    case IR_BLOCK_INDEX:
    case IR_BLOCK_SIZE:
    case IR_GRID_SIZE:
        return true;
    case IR_VARIABLE:
        return !is_freezing && !value->variable->is_volatile &&
               !(value->variable->by_reference && value->variable->may_alias);
    case IR_CAST:
    case IR_UNARY:
    case IR_BINARY:
    case IR_AGGREGATE:
        VEC_EACH (operand, value->operands) {
            if (!is_steady(*operand, is_freezing))
                return false;
        }
        return true;
    default:
        return false;
    }
}

IrExpr *hold(Routine *r, IrExpr *value)
{
    return is_steady(value, r->is_freezing) ? value : temporary(r, "value", value->type, value);
}

IrExpr *text_literal(const char *text)
{
    return ir_string(text, (int64_t)strlen(text));
}

bool is_lvalue(const IrExpr *value)
{
    return value->kind == IR_MEMBER ? is_lvalue(ir_operand(value, 0)) : ir_is_place(value);
}

IrExpr *address_of(Routine *r, IrExpr *value)
{
    return ir_address(is_lvalue(value) ? value : temporary(r, "value", value->type, value));
}
