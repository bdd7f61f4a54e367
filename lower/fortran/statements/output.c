// PRINT, WRITE to standard output, and STOP.
#include "lower/fortran/expressions/expressions.h"
#include "lower/fortran/statements/format.h"
#include "lower/fortran/statements/statements.h"
#include "parser/fortran/walk.h"

enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };

typedef struct {
    int label;
    const Stmt *found;
} FormatSearch;

static const char *constant_text(const Expr *expr)
{
    const Constant *constant = expr->info ? expr->info->constant : NULL;
    bool is_string = constant && constant->type.class == TYPE_CHARACTER && constant->rank == 0;
    return is_string ? constant->elements[0].text : NULL;
}

// A unit that is a variable is known only at run time.
static void check_unit(Routine *r, const Expr *unit)
{
    if (unit->kind == EXPR_STAR)
        return;
    IrExpr *is_file = truth(true);
    if (unit->info->type.class == TYPE_INTEGER) {
        IrExpr *given = lower_index(r, unit->info, OUTPUT_UNIT);
        is_file = both(combine(IR_OP_NOT_EQUAL, given, number(OUTPUT_UNIT)),
                       combine(IR_OP_NOT_EQUAL, given, number(ERROR_UNIT)));
    }
    if (is_literal(is_file, 1))
        refuse(r, expr_location(unit),
               "writing to a file or a string is not supported in device code; use unit *");
    emit_stop_if(r, is_file, "device code can write only to units 0 and 6");
}

static void find_format(Stmt *stmt, void *context)
{
    FormatSearch *search = context;
    if (stmt->kind == STMT_FORMAT && stmt->label == search->label)
        search->found = stmt;
}

static const char *format_text(Routine *r, const Stmt *stmt, const Expr *format)
{
    if (constant_text(format))
        return constant_text(format);
    if (format->kind != EXPR_INTEGER)
        refuse(r, expr_location(format),
               "a format that is not constant is not supported in device code");
    FormatSearch search = {(int)g_ascii_strtoll(format->literal.text, NULL, 10), NULL};
    VEC_EACH (top, stmt->info->scope->unit->body)
        stmt_walk(*top, find_format, &search);
    if (!search.found)
        refuse(r, expr_location(format), "no format statement has the label %d", search.label);
    return source_text(search.found->source, search.found->format);
}

static void emit_print(Routine *r, const char *what, IrExprList arguments)
{
    emit_evaluate(
        r, header_call(text_format("print_%s", what), ir_scalar_type(IR_VOID, 0), arguments));
}

// `context` is the address of the record.
static void print_item(Routine *r, Operand *item, void *context)
{
    static const char *const kinds[TYPE_NONE] = {[TYPE_INTEGER] = "integer",
                                                 [TYPE_REAL] = "real",
                                                 [TYPE_COMPLEX] = "complex",
                                                 [TYPE_LOGICAL] = "logical"};
    if (item->type.class == TYPE_CHARACTER) {
        emit_print(r, "text", IR_LIST(context, string_address(r, item), item->length));
    } else if (item->type.class != TYPE_DERIVED) {
        emit_print(r, kinds[item->type.class], IR_LIST(context, item->scalar));
    } else {
        IrExpr *object = in_memory(r, item)->scalar;
        VEC_EACH (component, item->type.derived->components) {
            Operand *part = component_operand(r, object, *component);
            if (part->holder)
                refuse(r, r->at, "%s cannot be written whole: '%s' is a pointer or allocatable",
                       type_spelling(item->type), (*component)->name);
            Sweep sweep = begin_sweep(r, part);
            print_item(r, operand_at(r, part, sweep.position), context);
            r->out = sweep.outer;
        }
    }
}

// `format` is a table, or NULL for a list-directed line.
static void print_line(Routine *r, IrVariable *format, ValueList items, bool advances)
{
    static const IrType record = {
        .kind = IR_NAMED, .bytes = 288, .alignment = 8, .name = "cufc::record"};
    IrExpr *line = ir_address(temporary(r, "line", &record, NULL));
    emit_print(r, "begin",
               IR_LIST(line, format ? ir_base(format) : zero_of(ir_pointer_type(int_type()))));
    each_item(r, items, print_item, line);
    emit_print(r, "end", IR_LIST(line, truth(advances)));
}

static void list_items(ExprList written, ValueList *items)
{
    VEC_EACH (item, written) {
        if ((*item)->kind == EXPR_LIST)
            list_items((*item)->array.items, items);
        else
            VEC_PUSH(*items, (*item)->info);
    }
}

void lower_output(Routine *r, const Stmt *stmt)
{
    if (text_equal(stmt->keyword, "flush")) // the host writes the lines when it next waits
        return;
    if (!text_equal(stmt->keyword, "print") && !text_equal(stmt->keyword, "write"))
        refuse(r, r->at, "'%s' is not supported in device code, which can only print",
               stmt->keyword);
    const Expr *given = NULL; // the format
    bool advances = true;
    for (int k = 0; k < stmt->action.specifiers.count; k++) {
        const Expr *value = stmt->action.specifiers.items[k].value;
        const char *keyword = stmt->action.specifiers.items[k].keyword,
                   *text = constant_text(value);
        keyword = keyword ? keyword : k == 0 ? "unit" : "fmt";
        if (text_equal(keyword, "fmt"))
            given = value;
        else if (text_equal(keyword, "advance") && text)
            advances = g_ascii_strncasecmp(text, "no", 2) != 0;
        else if (!text_equal(keyword, "unit"))
            refuse(r, expr_location(value), "'%s=' is not supported in device code", keyword);
        else
            check_unit(r, value);
    }
    if (!given)
        refuse(r, r->at, "unformatted output is not supported in device code");
    ValueList items = {0};
    list_items(stmt->action.items, &items);
    IrVariable *format = NULL;
    if (given->kind != EXPR_STAR)
        format = format_table(r, expr_location(given), format_text(r, stmt, given), items.count > 0,
                              &advances);
    print_line(r, format, items, advances);
}

void emit_stop(Routine *r, const char *message, const Value *code)
{
    IrExpr *number = code ? lower_as(r, code, type_make(TYPE_INTEGER, 4)) : NULL;
    IrStmt *stop = emit(r, IR_STOP);
    stop->text = message;
    stop->value = number;
}

// A message that is not constant is printed first.
void lower_stop(Routine *r, const Stmt *stmt)
{
    const char *message = text_equal(stmt->keyword, "stop") ? "STOP" : "ERROR STOP";
    const Expr *code = stmt->action.items.count > 0 ? stmt->action.items.items[0] : NULL;
    bool is_text = code && code->info->type.class == TYPE_CHARACTER;
    if (is_text && constant_text(code))
        message = text_format("%s %s", message, constant_text(code));
    else if (is_text)
        print_line(r, NULL, (ValueList){(Value *[]){code->info}, 1, 1}, true);
    emit_stop(r, message, code && !is_text ? code->info : NULL);
}
