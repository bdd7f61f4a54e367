// Replaces a mapped loop by host code that evaluates its clauses and bounds, and launches it. The
// loops' own first clauses are kept, so the bounds mean what they meant.
#include "base/text.h"
#include "codegen/host_c/edits.h"

static const char *const RELATIONS[] = {
    [C_OP_LESS] = "CUFC_C_LESS",
    [C_OP_GREATER] = "CUFC_C_GREATER",
    [C_OP_LESS_EQUAL] = "CUFC_C_LESS_EQUAL",
    [C_OP_GREATER_EQUAL] = "CUFC_C_GREATER_EQUAL",
    [C_OP_NOT_EQUAL] = "CUFC_C_NOT_EQUAL",
};

static const char *const DIRECTIONS[] = {
    [DATA_IN] = "CUFC_C_IN", [DATA_OUT] = "CUFC_C_OUT", [DATA_IN | DATA_OUT] = "CUFC_C_BOTH"};

static const char *text_of(const CEdits *edits, const CExpr *expr, const char *if_absent)
{
    if (expr && expr->kind == C_EXPR_CONSTANT)
        return text_format("%" G_GINT64_FORMAT, expr->integer);
    return expr ? c_edited_text(edits, expr->span) : if_absent;
}

static bool may_be_on_device(const CExpr *lvalue)
{
    lvalue = c_ungrouped(lvalue);
    if (lvalue->kind == C_EXPR_MEMBER)
        return !lvalue->field->is_bit_field && may_be_on_device(c_operand(lvalue, 0));
    if (lvalue->kind == C_EXPR_NAME)
        return lvalue->symbol->flags & C_SPEC_DEVICE_DATA;
    return lvalue->kind == C_EXPR_INDEX || lvalue->kind == C_EXPR_DEREFERENCE;
}

// A bound such as `start[n]` may read device memory, as the loop's body would.
static void fetch_operands(CEdits *edits, const CExpr *expr)
{
    if (!expr || expr->is_constant || expr->kind == C_EXPR_SIZEOF || expr->kind == C_EXPR_ADDRESS)
        return;
    VEC_EACH (operand, expr->operands)
        fetch_operands(edits, *operand);
    if (expr->kind == C_EXPR_GROUP || !expr->is_lvalue || !c_is_scalar(expr->type) ||
        expr->access != C_ACCESS_READ || !may_be_on_device(expr))
        return;
    const char *text = c_edited_text(edits, expr->span);
    c_replace(
        edits, expr->span,
        text_format("({ __typeof__((void)0, %s) cufc_part; cufc_c_fetch(cufc_call, &cufc_part, "
                    "&%s, sizeof cufc_part); cufc_part; })",
                    text, text));
}

static void write_copies(CCode *code, const CEdits *edits, const CLaunch *launch, int position)
{
    const CArgument *argument = launch->arguments.items[position];
    const char *text = argument->text;
    VEC_EACH (item, launch->region->statement->pragma->items) {
        if (!c_same_expr(item->object, argument->path))
            continue;
        const CRange range = item->ranges.count ? item->ranges.items[0] : (CRange){0};
        const bool is_rest = item->ranges.count && !range.count;
        const char *element = item->ranges.count ? text_format("*(%s)", text) : text;
        const char *first = text_format("(long)(%s)", text_of(edits, range.first, "0"));
        c_line(code, "cufc_c_copy(cufc_call, %d, %s, %s, &%s, %s, %s, sizeof(%s));", position,
               c_quoted(text), DIRECTIONS[item->clause->actions], element, first,
               is_rest ? text_format("(long)(sizeof %s / sizeof(%s)) - %s", text, element, first)
                       : text_format("(long)(%s)", text_of(edits, range.count, "1")),
               element);
    }
}

// As the comparison converts it.
static const char *compared_text(const CEdits *edits, const CCountedLoop *level, const CExpr *side)
{
    const CType *type = level->tested->type;
    const char *text = text_of(edits, side, "0");
    if (type->kind == C_TYPE_REAL && side == level->limit)
        return text_format("cufc_c_real_limit(%s, %s)", text, RELATIONS[level->relation]);
    return c_is_integer(type) ? text_format("(long)(%s)(%s)", c_type_text(type), text)
                              : text_format("(long)(%s)", text);
}

static const char *step_text(const CEdits *edits, const CInduction *induction)
{
    // To a counter of 32 bits, -1u is a step down.
    const bool wraps = induction->variable->type->bytes <= 4 && induction->step->type->is_unsigned;
    return text_format("%s(%s)(%s)", induction->subtracts ? "-" : "", wraps ? "int" : "long",
                       text_of(edits, induction->step, NULL));
}

static void open_level(CCode *code, CEdits *edits, const CRegion *region, int index)
{
    const CCountedLoop *level = &region->levels.items[index];
    const CSymbol *variable = level->counter.variable;
    const CType *compared = level->tested->type;
    const CStmt *start = level->loop->start;
    const CExpr *parts[] = {level->counter.first, level->tested, level->limit, level->counter.step};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        fetch_operands(edits, parts[i]);
    if (variable->is_device_local && !start->declaration)
        c_line(code, "%s %s;", c_type_text(variable->type), variable->name);
    c_line(code, "%s", c_edited_text(edits, start->span));
    c_line(code, "long cufc_step = %s, cufc_tested = %s;", step_text(edits, &level->counter),
           compared_text(edits, level, level->tested));
    bool is_pointer = variable->type->kind == C_TYPE_POINTER;
    c_line(code,
           "struct cufc_c_loop cufc_loop = {(long)%s, cufc_tested, %s, cufc_step%s, %s, %d, %d};",
           variable->name, compared_text(edits, level, level->limit),
           is_pointer ? text_format(" * (long)sizeof *%s", variable->name) : "",
           RELATIONS[level->relation], compared->is_unsigned ? 8 * (int)compared->bytes : 0,
           c_is_numbered(level));
    c_line(code, "long cufc_trips = cufc_c_count(cufc_call, %d, cufc_loop);",
           region->levels.count - 1 - index);
    c_line(code, "if (cufc_trips > 0) {");
}

static void close_level(CCode *code, const CEdits *edits, const CCountedLoop *level)
{
    c_line(code, "}");
    if (!level->counter.variable->is_device_local)
        c_line(code, "%s += cufc_trips * cufc_step;", level->counter.variable->name);
    VEC_EACH (follower, level->followers)
        c_line(code, "%s += cufc_trips * %s;", follower->variable->name,
               step_text(edits, follower));
}

// The configuration as written suits only the nest as written.
static void open_call(CCode *code, const CEdits *edits, const CLaunch *launch)
{
    const CRegion *region = launch->region;
    const CChevrons *chevrons = region->statement->pragma->chevrons;
    bool is_whole = region->levels.count == region->written_depth;
    c_line(code, "struct cufc_c_call *cufc_call = cufc_c_open_loop(%s, %d, %s);",
           c_quoted_site(code->anchor), launch->arguments.count,
           c_shape_arguments(edits, is_whole ? chevrons : NULL, region->levels.count));
    if (chevrons && chevrons->stream)
        c_line(code, "cufc_c_set_stream(cufc_call, %s);", c_stream_argument(edits, chevrons));
}

const char *c_loop_code(CEdits *edits, const CLaunch *launch)
{
    const CRegion *region = launch->region;
    CSpan span = region->statement->span;
    CCode code = c_new_code(span.first);
    c_line(&code, "{");
    open_call(&code, edits, launch);
    // The host compiler would call what only the loop mentions unused.
    VEC_EACH (symbol, region->outer_names)
        c_line(&code, (*symbol)->kind == C_SYMBOL_TYPEDEF ? "(void)(%s *)0;" : "(void)sizeof %s;",
               (*symbol)->name);
    for (int i = 0; i < launch->arguments.count; i++)
        if (launch->arguments.items[i]->passing == C_PASS_COPY)
            write_copies(&code, edits, launch, i);
    open_level(&code, edits, region, 0);
    c_line(&code, "{");
    for (int i = 1; i < region->levels.count; i++)
        open_level(&code, edits, region, i);
    for (int i = region->levels.count - 1; i > 0; i--)
        close_level(&code, edits, &region->levels.items[i]);
    c_line(&code, "}");
    c_write_launch(&code, launch);
    close_level(&code, edits, &region->levels.items[0]);
    c_line(&code, "cufc_c_close(cufc_call);");
    c_line(&code, "}");
    return c_finish_code(&code);
}
