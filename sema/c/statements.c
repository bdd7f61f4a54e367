// Analyses statements, and finds the target of each jump.
#include "base/text.h"
#include "sema/c/sema.h"

// Marks the statements that a jump enters, or moves forward in, on its way to `label`.
static void mark_entries(const CStmt *label, const CStmt *from)
{
    for (CStmt *outer = label->parent; outer; outer = outer->parent) {
        bool holds_jump = c_span_holds(outer->span, from->span.first);
        if (!holds_jump || outer->kind == C_STMT_BLOCK)
            outer->has_entry = true;
        if (holds_jump)
            return;
    }
}

static void connect(CStmt *jump, CStmt *target)
{
    jump->target = target;
    VEC_PUSH(target->jumps, jump);
}

static const char *describe_region(const CRegion *region)
{
    return c_is_construct(region)
               ? text_format("'%s'", directive_text(&region->statement->pragma->directive))
               : "a mapped loop, whose iterations have no order";
}

static void analyse_exit(const CSema *sema, CStmt *jump)
{
    bool is_break = jump->kind == C_STMT_BREAK;
    CStmt *target = jump->parent;
    while (target && target->kind != C_STMT_FOR && target->kind != C_STMT_WHILE &&
           target->kind != C_STMT_DO && !(is_break && target->kind == C_STMT_SWITCH))
        target = target->parent;
    if (target && target->region != jump->region)
        error_at(jump->span.first->at, "a %s cannot leave %s", jump->span.first->text,
                 describe_region(jump->region));
    else if (target)
        connect(jump, target);
    else
        c_refuse(sema, jump->span.first, "'%s' is not inside a loop%s", jump->span.first->text,
                 is_break ? " or a switch" : "");
}

static bool overlaps(const CStmt *left, const CStmt *right)
{
    if (!left->value || !right->value)
        return !left->value && !right->value;
    return left->value->is_constant && right->value->is_constant &&
           left->value->integer <= right->last->integer &&
           right->value->integer <= left->last->integer;
}

static CExpr *case_value(CSema *sema, CExpr *value, const CType *type)
{
    int64_t ignored = 0;
    bool is_valid = c_analyse_integer(sema, value, "a case", &ignored) && c_is_integer(type);
    return is_valid ? c_convert(value, type) : value;
}

static void analyse_case(CSema *sema, CStmt *label)
{
    CStmt *owner = label->parent;
    while (owner && owner->kind != C_STMT_SWITCH && owner->kind != C_STMT_KERNEL_DO &&
           !(c_roles(owner) & ACC_COMPUTE))
        owner = owner->parent;
    if (!owner || owner->kind != C_STMT_SWITCH) {
        c_refuse(sema, label->span.first, "this label is not inside a switch");
        return;
    }
    if (label->value) {
        label->value = case_value(sema, label->value, owner->value->type);
        label->last =
            label->last ? case_value(sema, label->last, owner->value->type) : label->value;
    }
    for (int i = 0; sema->in_device_code && i < owner->jumps.count; i++)
        if (owner->jumps.items[i]->kind == C_STMT_CASE && overlaps(label, owner->jumps.items[i]))
            c_refuse(sema, label->span.first, "the switch already has this label");
    connect(label, owner);
    mark_entries(label, owner);
}

static void analyse_return(CSema *sema, CStmt *statement)
{
    const CSymbol *function = sema->function->symbol;
    const CType *result = function->type->target;
    const CToken *at = statement->span.first;
    if (statement->value)
        statement->value = c_analyse_value(sema, statement->value);
    const CType *type = statement->value ? statement->value->type : c_basic(C_VOID);
    if (sema->region)
        error_at(at->at, "a return cannot leave %s", describe_region(sema->region));
    else if (type->kind != C_TYPE_INVALID &&
             (type->kind == C_TYPE_VOID) != (result->kind == C_TYPE_VOID))
        c_refuse(sema, at, "'%s' returns %s value", function->name,
                 result->kind == C_TYPE_VOID ? "no" : "a");
    else if (result->kind != C_TYPE_VOID && statement->value)
        statement->value = c_convert_checked(sema, statement->value, result, "the result");
}

static void note_upper_end(CStmt *statement)
{
    CCountedLoop counted;
    if (!c_recognise_counted(statement, &counted) && counted.counter.first &&
        c_constant_step(&counted) < 0)
        c_bare(counted.counter.first)->is_upper_end = true;
}

static void analyse_controlled(CSema *sema, CStmt *statement)
{
    c_open_scope(sema);
    if (statement->start)
        c_analyse_statement(sema, statement->start);
    if (statement->value)
        statement->value = c_analyse_condition(sema, statement->value);
    if (statement->kind == C_STMT_SWITCH) {
        statement->value = c_promote(statement->value);
        if (c_is_scalar(statement->value->type) && !c_is_integer(statement->value->type))
            c_refuse(sema, statement->value->span.first, "a switch needs an integer");
    }
    if (statement->step)
        statement->step = c_analyse_value(sema, statement->step);
    c_analyse_statement(sema, statement->body);
    if (statement->otherwise)
        c_analyse_statement(sema, statement->otherwise);
    if (sema->region && !error_count())
        note_upper_end(statement);
    c_close_scope(sema);
}

void c_analyse_statement(CSema *sema, CStmt *statement)
{
    statement->parent = sema->function->statement;
    statement->region = sema->region;
    sema->function->statement = statement;
    switch (statement->kind) {
    case C_STMT_EXPRESSION:
        if (statement->value)
            statement->value = c_analyse_value(sema, statement->value);
        break;
    case C_STMT_DECLARATION:
        c_analyse_declaration(sema, statement->declaration);
        break;
    case C_STMT_BLOCK:
        c_open_scope(sema);
        VEC_EACH (item, statement->items)
            c_analyse_statement(sema, *item);
        c_close_scope(sema);
        break;
    case C_STMT_LABEL:
        VEC_PUSH(sema->function->labels, statement);
        break;
    case C_STMT_GOTO:
        VEC_PUSH(sema->function->gotos, statement);
        break;
    case C_STMT_CASE:
        analyse_case(sema, statement);
        break;
    case C_STMT_BREAK:
    case C_STMT_CONTINUE:
        analyse_exit(sema, statement);
        break;
    case C_STMT_RETURN:
        analyse_return(sema, statement);
        break;
    case C_STMT_HOST_ONLY:
        c_refuse(sema, statement->span.first, "%s is not supported in device code",
                 statement->value ? "a computed goto" : "an asm statement");
        break;
    case C_STMT_KERNEL_DO:
        c_analyse_region(sema, statement);
        break;
    case C_STMT_DIRECTIVE:
        c_analyse_directive(sema, statement);
        break;
    default:
        analyse_controlled(sema, statement);
    }
    c_check_host_clauses(sema, statement);
    sema->function->statement = statement->parent;
}

// A macro's local labels may share a name; the one in the smallest block round the jump is meant.
static CStmt *find_label(const CFunctionState *function, const CStmt *jump)
{
    for (const CStmt *outer = jump->parent; outer; outer = outer->parent)
        VEC_EACH (label, function->labels)
            if ((*label)->label->text == jump->label->text &&
                c_span_holds(outer->span, (*label)->label))
                return *label;
    return NULL;
}

// The parameters are in the scope of the outermost block.
void c_analyse_body(CSema *sema, CSymbol *function)
{
    CFunctionState state = {function, .statement = function->definition->body};
    CFunctionState *outer = sema->function;
    sema->function = &state;
    VEC_EACH (item, function->definition->body->items)
        c_analyse_statement(sema, *item);
    VEC_EACH (each, state.gotos) {
        CStmt *jump = *each, *label = find_label(&state, jump);
        Location at = jump->span.first->at;
        if (!label && (sema->in_device_code || jump->region))
            error_at(at, "there is no label '%s'", jump->label->text);
        else if (label && label->region != jump->region)
            error_at(at, "a goto cannot %s %s", jump->region ? "leave" : "enter",
                     describe_region(jump->region ? jump->region : label->region));
        else if (label) {
            connect(jump, label);
            mark_entries(label, jump);
        }
    }
    VEC_EACH (region, state.regions)
        c_map_region(*region);
    sema->function = outer;
}
