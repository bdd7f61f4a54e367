// Walks the analysed file, and hands each expression, statement and unit to the rules for it.
#include "parser/fortran/walk.h"
#include "sema/fortran/extensions/extensions.h"

#include <string.h>

void fix(const Review *review, FixKind kind, const Stmt *stmt, const char *text)
{
    VEC_PUSH(review->unit->info->fixes, (Fix){kind, stmt, {0}, text});
}

void fix_span(const Review *review, const Stmt *stmt, Span span, const char *text)
{
    VEC_PUSH(review->unit->info->fixes, (Fix){FIX_REPLACE, stmt, span, text});
}

void fix_expr(const Review *review, const Expr *expr, const char *text)
{
    fix_span(review, review->context.stmt, expr->span, text);
}

void fix_remove_item(const Review *review, Span item, int kept_end, const Span *next)
{
    Span with_comma =
        kept_end ? (Span){kept_end, item.end} : (Span){item.begin, next ? next->begin : item.end};
    fix_span(review, review->context.stmt, with_comma, "");
}

const char *flag_value(const Context *context, const char *name)
{
    const char *value = NULL;
    VEC_EACH (flag, context->scope->names->analysis->options->host_flags)
        if (g_str_has_suffix(name, "=") ? g_str_has_prefix(*flag, name) : text_equal(*flag, name))
            value = *flag + strlen(name);
    return value;
}

Value *unconverted(const Expr *expr)
{
    Value *value = expr->info;
    while (value && value->is_extension && value->operands.count > 0 &&
           value->operands.items[0]->syntax == expr)
        value = value->operands.items[0];
    return value;
}

bool has_unparsed(const Unit *unit)
{
    for (; unit; unit = unit->parent)
        VEC_EACH (stmt, unit->body)
            if ((*stmt)->kind == STMT_UNPARSED)
                return true;
    return false;
}

// Whether gfortran compiles the statement as it stands.
static bool runs_on_host(const Review *review)
{
    const Symbol *procedure = review->unit->info->symbol;
    return review->context.code == CODE_HOST ||
           (review->context.code == CODE_DEVICE && procedure && procedure->runs == RUNS_ON_BOTH);
}

static void review_expr(Expr *expr, void *review)
{
    review_constant(review, expr);
    review_ambiguity(review, expr);
    Value *value = unconverted(expr);
    if (value && runs_on_host(review)) {
        review_call_effects(review, value);
        if (expr->kind == EXPR_APPLY)
            review_call(review, expr->apply.base, expr->apply.arguments, value);
    }
    expr_each_child(expr, review_expr, review);
}

static void review_bound(Expr *bound, void *context)
{
    if (bound->kind == EXPR_RANGE || bound->kind == EXPR_LIST)
        expr_each_child(bound, review_bound, context);
    else
        as_integer(context, bound->info);
}

// gfortran takes an undeclared target of a procedure pointer for the intrinsic of that name.
static void review_procedure_target(const Stmt *stmt)
{
    const Value *target = stmt->assignment.value->info;
    if (stmt->assignment.target->info->kind == VALUE_PROCEDURE && target->kind == VALUE_SYMBOL &&
        target->symbol->implicitly_typed && !target->symbol->mentions.count &&
        !target->symbol->is_dummy)
        target->symbol->kind = SYMBOL_INTRINSIC;
}

// In free form, gfortran wants a blank before the code.
static void review_stop_code(const Review *review, const Stmt *stmt)
{
    int code = stmt->action.items.count > 0 ? stmt->action.items.items[0]->span.begin : 0;
    if (code && g_ascii_isalpha(stmt->source->text[code - 1]))
        fix_span(review, stmt, (Span){code - 1, code},
                 text_format("%c ", stmt->source->text[code - 1]));
}

static void review_host_statement(Review *review, Stmt *stmt)
{
    if (stmt->kind == STMT_IO)
        review_io(review, stmt);
    else if (stmt->kind == STMT_FORMAT)
        review_format_statement(review);
    else if (stmt->kind == STMT_ASSIGNMENT)
        review_bare_function(review, stmt->assignment.value);
    else if (stmt->kind == STMT_CALL)
        review_call(review, stmt->call.procedure, stmt->call.arguments, stmt->info->call);
    else if (stmt->kind == STMT_POINTER_ASSIGNMENT)
        review_procedure_target(stmt);
    else if (stmt->kind == STMT_IF || stmt->kind == STMT_ELSE)
        review_sides(review, stmt);
    else if (stmt->kind == STMT_TYPE_DEFINITION)
        review_c_type(review);
    else if (stmt->kind == STMT_STOP || stmt->kind == STMT_RETURN)
        review_stop_code(review, stmt);
    else if (stmt->kind == STMT_DATA)
        review_data(review);
    else if (stmt->kind == STMT_COMMON || stmt->kind == STMT_ATTRIBUTE)
        review_common_names(review);
    for (int i = 0; stmt->kind == STMT_ALLOCATE && i < stmt->allocation.objects.count; i++)
        if (stmt->allocation.objects.items[i]->kind == EXPR_APPLY)
            VEC_EACH (bound, stmt->allocation.objects.items[i]->apply.arguments)
                review_bound(bound->value, &review->context);
    if (stmt->info->call)
        review_call_effects(review, stmt->info->call);
    review_statement_effects(review);
}

static void review_unit(Review review, Unit *unit);

static void review_statement(Stmt *stmt, void *context)
{
    Review *review = context;
    if (!stmt->info)
        return;
    review->context = (Context){stmt->info->scope, stmt->info->context, false, stmt};
    stmt_each_expr(stmt, review_expr, review);
    if (runs_on_host(review))
        review_host_statement(review, stmt);
    if (stmt->kind == STMT_USE)
        review_use(review);
    else if (stmt->kind == STMT_UNPARSED) // otherwise it would misread some standard operators
        fix(review, FIX_FLAG, NULL, "-fdec-structure");
    else if (stmt->kind == STMT_ALLOCATE || stmt->kind == STMT_CASE)
        review_type_spec(review,
                         stmt->kind == STMT_CASE ? stmt->guard.type : stmt->allocation.type);
    else if (stmt->kind == STMT_INTERFACE)
        VEC_EACH (body, stmt->interface.bodies)
            review_unit(*review, *body);
}

static void note_format(Stmt *stmt, void *formats)
{
    if (stmt->kind == STMT_FORMAT)
        g_hash_table_insert(formats, GINT_TO_POINTER(stmt->label), stmt);
}

static void review_unit(Review review, Unit *unit)
{
    g_autoptr(GHashTable) formats = g_hash_table_new(NULL, NULL);
    review.unit = unit;
    review.formats = formats;
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, note_format, formats);
    VEC_EACH (stmt, unit->body)
        stmt_walk(*stmt, review_statement, &review);
    review.context = scope_context(unit->info->scope);
    if (!flag_value(&review.context,
                    "-fshort-enums")) // with which every enumerator would fit a byte
        fix(&review, FIX_FLAG, NULL, "-fno-range-check");
    if (unit->kind == UNIT_MODULE)
        note_module(&review, unit->info->scope);
    VEC_EACH (inner, unit->contained)
        review_unit(review, *inner);
    if (!runs_on_host(&review))
        return;
    review_unit_name(&review);
    if (unit->interface)
        review_c_interface(&review);
    review_order(&review);
    review_start(&review);
    review_purity(&review);
    review_specifications(&review);
}

void review_extensions(const Program *program)
{
    Review review = {.noted = arena_table(), .defined = arena_table(), .foreign = arena_table()};
    VEC_EACH (unit, program->tree->units)
        review_unit(review, *unit);
}
