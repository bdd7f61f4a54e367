// Writes the loops as a block of Fortran, and has that parsed and analysed. The variables that the
// block declares are the host's.
#include "lower/fortran/acc/array_syntax.h"

#include "base/arena.h"
#include "base/text.h"
#include "lower/fortran/acc/access.h"
#include "lower/fortran/acc/elements.h"
#include "parser/fortran/parse.h"
#include "sema/fortran/sema.h"

static const char *const INTRINSICS_USED[] = {"size", "lbound", "huge", "max", "min", "modulo"};

typedef struct {
    const Stmt *stmt;
    ElementWriter elements;
    StringList declarations, lines;           // as they are analysed
    StringList host_declarations, host_lines; // of the opening
    const char *host_closing;
} Writer;

#define ADD_LINE(list, ...)                                                                        \
    do {                                                                                           \
        const char *added_line = text_format(__VA_ARGS__);                                         \
        VEC_PUSH(list, added_line);                                                                \
    } while (0)

// Puts loops over the extents of the array that the lines were the first to name round them.
static void add_nest(Writer *writer, StringList body)
{
    const Value *shape = writer->elements.shape;
    writer->elements.failed |= !shape;
    if (!shape)
        return;
    for (int axis = shape->rank; axis > 0; axis--)
        ADD_LINE(writer->lines, "do concurrent (integer(8) :: %s = 0:size(%s, %d, 8) - 1)",
                 writer->elements.whole.along[axis - 1], expr_text(shape->syntax), axis);
    VEC_EACH (line, body)
        VEC_PUSH(writer->lines, *line);
    for (int axis = 0; axis < shape->rank; axis++)
        VEC_PUSH(writer->lines, "end do");
    writer->elements.shape = NULL;
}

static void add_nest_of(Writer *writer, const char *line)
{
    add_nest(writer, (StringList){&line, 1, 0});
}

// ---- Reductions ----

static const char *fill(const char *pattern, const char *total, const char *term)
{
    GString *text = g_string_new(NULL);
    for (; *pattern; pattern++)
        if (*pattern == '$' || *pattern == '#')
            g_string_append(text, *pattern == '$' ? total : term);
        else
            g_string_append_c(text, *pattern);
    return text_finish(text);
}

static void add_total(Writer *writer, Value *call, const WholeReduction *form)
{
    ElementWriter *elements = &writer->elements;
    const char *name = text_format("cufc_total%d", elements->names.count + 1);
    const char *term = text_format("(%s)", element_text(elements, call->operands.items[0]));
    if (form->arrays == 2)
        term = text_format("%s*(%s)", term, element_text(elements, call->operands.items[1]));
    const char *update = fill(form->update, name, term);
    if (mask_of(call))
        update = text_format("if (%s) %s", element_text(elements, mask_of(call)), update);
    add_nest_of(writer, update);
    ADD_LINE(writer->declarations, "%s :: %s", type_spelling(call->type), name);
    VEC_PUSH(writer->host_declarations, VEC_LAST(writer->declarations));
    ADD_LINE(writer->host_lines, "%s", fill(form->identity, name, ""));
    VEC_PUSH(elements->replaced, call);
    VEC_PUSH(elements->names, name);
}

// Evaluates the reductions in an expression first, from the inside out.
static void add_totals(Writer *writer, Value *value)
{
    if (!value || value->constant || value_is_designator(value))
        return;
    VEC_EACH (operand, value->operands)
        add_totals(writer, *operand);
    if (whole_reduction(value))
        add_total(writer, value, whole_reduction(value));
}

// ---- Statements ----

static bool is_assignment(const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGNMENT && !stmt->info->call;
}

static const char *assignment_text(Writer *writer, const Stmt *stmt)
{
    writer->elements.failed |= !is_assignment(stmt);
    if (writer->elements.failed)
        return "";
    const char *target = element_text(&writer->elements, stmt->assignment.target->info);
    return text_format("%s = %s", target,
                       element_text(&writer->elements, stmt->assignment.value->info));
}

static void add_masked(Writer *writer, const Stmt *stmt, StringList *body)
{
    if (stmt->kind != STMT_WHERE && stmt->kind != STMT_ELSEWHERE) {
        ADD_LINE(*body, "%s", assignment_text(writer, stmt));
        return;
    }
    if (stmt->condition)
        ADD_LINE(*body, "%sif (%s) then", stmt->kind == STMT_WHERE ? "" : "else ",
                 element_text(&writer->elements, stmt->condition->info));
    else
        VEC_PUSH(*body, "else");
    VEC_EACH (inner, stmt->body)
        add_masked(writer, *inner, body);
    VEC_EACH (branch, stmt->branches)
        add_masked(writer, *branch, body);
    if (stmt->kind == STMT_WHERE)
        VEC_PUSH(*body, "end if");
}

static void add_forall_level(Writer *writer, const LoopControl *control)
{
    ADD_LINE(writer->lines, "do concurrent (%s :: %s = %s:%s:%s)",
             type_spelling(control->variable->info->type), expr_text(control->variable),
             expr_text(control->first), expr_text(control->last),
             control->step ? expr_text(control->step) : "1");
}

// Independent iterations may as well run all the statements together.
static void add_forall(Writer *writer, const Stmt *forall)
{
    const Loop *loop = forall->loop;
    const bool is_forward = fastest_control(forall) != loop->controls.items;
    for (int k = 0; k < loop->controls.count; k++)
        add_forall_level(writer,
                         &loop->controls.items[is_forward ? k : loop->controls.count - 1 - k]);
    if (loop->condition)
        ADD_LINE(writer->lines, "if (%s) then", expr_text(loop->condition));
    VEC_EACH (inner, forall->body) {
        writer->elements.failed |= !is_assignment(*inner);
        ADD_LINE(writer->lines, "%s", source_text((*inner)->source, (*inner)->span));
    }
    if (loop->condition)
        VEC_PUSH(writer->lines, "end if");
    for (int k = 0; k < loop->controls.count; k++)
        VEC_PUSH(writer->lines, "end do");
}

// The copy has memory on the host too, which nothing touches.
static const char *declare_copy(Writer *writer, const Value *target)
{
    GString *extents = text_buffer(), *colons = text_buffer(), *position = text_buffer();
    for (int axis = 0; axis < target->rank; axis++) {
        const char *comma = axis ? ", " : "";
        g_string_append_printf(extents, "%s0:size(%s, %d, 8) - 1", comma, expr_text(target->syntax),
                               axis + 1);
        g_string_append_printf(colons, "%s:", comma);
        g_string_append_printf(position, "%s%s", comma, writer->elements.whole.along[axis]);
    }
    const char *type = type_spelling(target->type);
    ADD_LINE(writer->declarations, "%s :: cufc_copy(%s)", type, extents->str);
    ADD_LINE(writer->host_declarations, "%s, allocatable :: cufc_copy(%s)", type, colons->str);
    ADD_LINE(writer->host_lines, "allocate (cufc_copy(%s))", extents->str);
    VEC_PUSH(writer->host_lines, "call cufc_acc_enter('a temporary array', cufc_copy)");
    writer->host_closing = "call cufc_acc_exit('a temporary array', cufc_copy)\n";
    return text_format("cufc_copy(%s)", position->str);
}

static void add_through_copy(Writer *writer, Value *target, Value *value)
{
    ElementWriter *elements = &writer->elements;
    Accesses reads = {0};
    collect_reads(&reads, target);
    VEC_EACH (read, reads.all) // the host evaluates the extents
        elements->failed |= read->variable != target && !is_host_scalar(read->variable);
    elements->failed |= target->type.class == TYPE_DERIVED || target->type.class == TYPE_CHARACTER;
    const char *copy = declare_copy(writer, target), *element = element_text(elements, target);
    const Value *shape = elements->shape;
    add_nest_of(writer, text_format("%s = %s", copy, element_text(elements, value)));
    elements->shape = shape;
    add_nest_of(writer, text_format("%s = %s", element, copy));
}

static void add_assignment(Writer *writer, const Stmt *stmt, bool through_copy)
{
    Value *target = stmt->assignment.target->info, *value = stmt->assignment.value->info;
    add_totals(writer, value);
    if (!target->rank)
        ADD_LINE(writer->lines, "%s", assignment_text(writer, stmt));
    else if (through_copy)
        add_through_copy(writer, target, value);
    else
        add_nest_of(writer, assignment_text(writer, stmt));
    writer->elements.failed |= !target->rank && !writer->elements.names.count;
}

// ---- The block ----

typedef struct {
    const Symbol *sought;
    bool found;
} Search;

static void find_symbol(Value *value, void *context)
{
    Search *search = context;
    search->found |= value_mentions(value, search->sought);
}

// MPI programs have a variable named `size`.
static void reveal_intrinsics(Writer *writer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INTRINSICS_USED); i++) {
        Search search = {scope_find(writer->stmt->info->scope, intern(INTRINSICS_USED[i])), false};
        if (!search.sought || search.sought->kind == SYMBOL_INTRINSIC ||
            search.sought->kind == SYMBOL_GENERIC)
            continue;
        each_nested_value(writer->stmt, find_symbol, &search);
        writer->elements.failed |= search.found;
        ADD_LINE(writer->declarations, "intrinsic :: %s", INTRINSICS_USED[i]);
        VEC_PUSH(writer->host_declarations, VEC_LAST(writer->declarations));
    }
}

static StmtList analyse_block(const Writer *writer)
{
    Source *source = NEW(Source);
    const Location at = stmt_location(writer->stmt);
    source_add_statement(source, 0, "block", at);
    VEC_EACH (line, writer->declarations)
        source_add_statement(source, 0, *line, at);
    VEC_EACH (line, writer->lines)
        source_add_statement(source, 0, *line, at);
    source_add_statement(source, 0, "end block", at);
    source_add_statement(source, 0, "end", at);
    Stmt *block = parse_source(source)->units.items[0]->body.items[0];
    block->parent = writer->stmt->parent;
    sema_analyse_added(block, writer->stmt);
    give_variables_to_host(block);
    const int first = writer->declarations.count;
    return (StmtList){block->body.items + first, block->body.count - first, 0};
}

static const char *opening_text(const Writer *writer)
{
    GString *text = g_string_new("block");
    VEC_EACH (line, writer->host_declarations)
        g_string_append_printf(text, "\n%s", *line);
    VEC_EACH (line, writer->host_lines)
        g_string_append_printf(text, "\n%s", *line);
    return text_finish(text);
}

Expansion expand_array_syntax(const Stmt *stmt, bool through_copy)
{
    if (!is_assignment(stmt) &&
        (through_copy || (stmt->kind != STMT_WHERE && stmt->kind != STMT_FORALL)))
        return (Expansion){0};
    Writer writer = {.stmt = stmt, .elements = element_writer(), .host_closing = ""};
    StringList masked = {0};
    reveal_intrinsics(&writer);
    if (stmt->kind == STMT_WHERE) {
        add_totals(&writer, stmt->condition->info);
        add_masked(&writer, stmt, &masked);
        add_nest(&writer, masked);
    } else if (stmt->kind == STMT_FORALL) {
        add_forall(&writer, stmt);
    } else {
        add_assignment(&writer, stmt, through_copy);
    }
    if (writer.elements.failed)
        return (Expansion){0};
    if (!writer.host_declarations.count)
        return (Expansion){.statements = analyse_block(&writer)};
    return (Expansion){analyse_block(&writer), opening_text(&writer),
                       text_format("%send block", writer.host_closing)};
}
