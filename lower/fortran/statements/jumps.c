// Labels, goto, exit and cycle.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/statements.h"
#include "lower/fortran/usage.h"

static const char *label_name(const Routine *r, int label)
{
    return text_format("%slabel_%d", r->label_prefix, label);
}

void emit_named_label(Routine *r, const char *name)
{
    if (name)
        emit(r, IR_LABEL)->text = name;
}

void emit_label(Routine *r, const Stmt *stmt)
{
    if (stmt && g_hash_table_contains(r->effects->targets, GINT_TO_POINTER(stmt->label)))
        emit_named_label(r, label_name(r, stmt->label));
}

static _Noreturn void refuse_escape(Routine *r)
{
    refuse(r, r->at, "this branch would leave a loop whose iterations run at the same time");
}

static void jump_if(Routine *r, IrExpr *condition, int label)
{
    bool is_known = g_hash_table_contains(r->effects->labels, GINT_TO_POINTER(label));
    if (!is_known && r->captures)
        refuse_escape(r);
    if (!is_known)
        refuse(r, r->at, "no statement has the label %d", label);
    IrStmtList *outer = enter_if(r, condition);
    emit(r, IR_GOTO)->text = label_name(r, label);
    r->out = outer;
}

void lower_goto(Routine *r, const Stmt *stmt)
{
    const int *labels = stmt->jump.labels.items;
    if (!stmt->jump.selector) {
        jump_if(r, truth(true), labels[0]);
        return;
    }
    IrExpr *selector = hold(r, lower_scalar(r, stmt->jump.selector->info));
    if (stmt->kind == STMT_ARITHMETIC_IF) {
        jump_if(r, ir_binary(IR_OP_LESS, selector, zero_of(selector->type)), labels[0]);
        jump_if(r, ir_binary(IR_OP_EQUAL, selector, zero_of(selector->type)), labels[1]);
        jump_if(r, truth(true), labels[2]);
        return;
    }
    for (int k = 0; k < stmt->jump.labels.count; k++)
        jump_if(r, combine(IR_OP_EQUAL, selector, number(k + 1)), labels[k]);
}

static bool is_loop(const Construct *construct)
{
    return construct->stmt->kind == STMT_DO || construct->stmt->kind == STMT_CONCURRENT;
}

void lower_exit_or_cycle(Routine *r, const Stmt *stmt)
{
    bool is_exit = stmt->kind == STMT_EXIT, is_innermost = true;
    Construct *construct = r->construct;
    for (; construct && construct->stmt != stmt->jump.construct; construct = construct->outer)
        is_innermost &= !is_loop(construct);
    if (!construct)
        refuse_escape(r);
    if (is_innermost && is_loop(construct)) {
        emit(r, is_exit ? IR_BREAK : IR_CONTINUE);
    } else {
        const char **label = is_exit ? &construct->exit_label : &construct->cycle_label;
        if (!*label)
            *label = text_format("%s%s_%d", r->label_prefix, is_exit ? "exit" : "cycle",
                                 ++r->label_count);
        emit(r, IR_GOTO)->text = *label;
    }
}
