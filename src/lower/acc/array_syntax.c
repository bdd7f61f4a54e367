// Writes the loops as Fortran, from the spans of the statement, and has them parsed and analysed.
// Each index counts the elements of one dimension from zero.
#include "lower/acc/array_syntax.h"

#include "base/arena.h"
#include "base/text.h"
#include "lower/acc/access.h"
#include "parser/parse.h"
#include "sema/sema.h"

typedef struct {
    const char *intrinsic;
    const char *identity, *update; // `$` stands for the scalar, and `#` for an element
} Reduction;

static const Reduction REDUCTIONS[] = {
    {"sum", "$ = 0", "$ = $ + #"},
    {"dot_product", "$ = 0", "$ = $ + #"},
    {"product", "$ = 1", "$ = $ * #"},
    {"count", "$ = 0", "if (#) $ = $ + 1"},
    {"any", "$ = .false.", "$ = $ .or. #"},
    {"all", "$ = .true.", "$ = $ .and. #"},
    {"maxval", "$ = -huge($)", "$ = max($, #)"},
    {"minval", "$ = huge($)", "$ = min($, #)"},
};

static const char *const INTRINSICS_USED[] = {"size", "lbound", "huge", "max", "min"};

typedef struct {
    const Value *shape; // an array whose extents the loops have
    bool failed;
} Writer;

static const char *element(Writer *writer, Value *value);

static const char *scalar(Writer *writer, Value *value)
{
    Accesses accesses = {0};
    collect_reads(&accesses, value);
    writer->failed |= accesses.has_array_operation || !value->syntax;
    return value->syntax ? expr_text(value->syntax) : "";
}

static const char *subscript_text(Writer *writer, const char *array, int dimension,
                                  const Subscript *subscript, int *axis)
{
    if (subscript && subscript->kind != SUBSCRIPT_TRIPLET) {
        writer->failed |= subscript->kind == SUBSCRIPT_VECTOR;
        return scalar(writer, subscript->index);
    }
    const char *lower = subscript && subscript->lower
                            ? text_format("(%s)", scalar(writer, subscript->lower))
                            : text_format("lbound(%s, %d)", array, dimension + 1);
    const char *stride = subscript && subscript->stride
                             ? text_format("*(%s)", scalar(writer, subscript->stride))
                             : "";
    return text_format("%s + cufc_i%d%s", lower, ++*axis, stride);
}

static const char *designated_element(Writer *writer, Value *value)
{
    Value *array = value->kind == VALUE_ELEMENT ? value->base : value;
    if (value->kind == VALUE_COMPONENT && value->base->rank && value->base->syntax)
        return text_format("%s%%%s", element(writer, value->base), value->symbol->name);
    if (!array->syntax || !value_is_whole_array(array)) {
        writer->failed = true;
        return "";
    }
    const char *name = expr_text(array->syntax);
    GString *text = g_string_assign(text_buffer(), name);
    for (int dimension = 0, axis = 0; dimension < array->rank; dimension++) {
        const Subscript *subscript = array == value ? NULL : &value->subscripts.items[dimension];
        g_string_append_printf(text, "%s%s", dimension ? ", " : "(",
                               subscript_text(writer, name, dimension, subscript, &axis));
    }
    writer->shape = writer->shape ? writer->shape : value;
    return g_string_append_c(text, ')')->str;
}

// The operand that starts first at or after `offset`, or NULL.
static Value *next_operand(const Value *value, int offset)
{
    Value *next = NULL;
    VEC_EACH (operand, value->operands)
        if (*operand && (*operand)->syntax && (*operand)->syntax->span.begin >= offset &&
            (!next || (*operand)->syntax->span.begin < next->syntax->span.begin))
            next = *operand;
    return next;
}

static bool is_elemental(const Value *value)
{
    if (value->kind == VALUE_INTRINSIC)
        return intrinsic_row(value->intrinsic)->class == CLASS_ELEMENTAL;
    if (value->kind == VALUE_CALL)
        return value->symbol && symbol_is_elemental(value->symbol);
    return value->kind >= VALUE_PARENTHESES && value->kind <= VALUE_BINARY;
}

// The text of one element of an expression.
static const char *element(Writer *writer, Value *value)
{
    if (!value->rank)
        return scalar(writer, value);
    if (value_is_designator(value))
        return designated_element(writer, value);
    writer->failed |= !is_elemental(value) || !value->syntax;
    if (writer->failed)
        return "";
    const char *source = value->syntax->source->text;
    GString *text = text_buffer();
    int done = value->syntax->span.begin;
    for (Value *next; (next = next_operand(value, done)); done = next->syntax->span.end) {
        g_string_append_len(text, source + done, next->syntax->span.begin - done);
        g_string_append(text, element(writer, next));
    }
    return g_string_append_len(text, source + done, value->syntax->span.end - done)->str;
}

static const char *fill(const char *pattern, const char *target, const char *term)
{
    GString *text = text_buffer();
    for (; *pattern; pattern++)
        if (*pattern == '$' || *pattern == '#')
            g_string_append(text, *pattern == '$' ? target : term);
        else
            g_string_append_c(text, *pattern);
    return text->str;
}

static const Reduction *reduction_called(const Value *value)
{
    for (size_t i = 0; value->kind == VALUE_INTRINSIC && i < G_N_ELEMENTS(REDUCTIONS); i++)
        if (text_equal(intrinsic_row(value->intrinsic)->name, REDUCTIONS[i].intrinsic))
            return &REDUCTIONS[i];
    return NULL;
}

static void note_reduction(Value *value, void *found)
{
    if (reduction_called(value) && !value->constant)
        VEC_PUSH(*(ValueList *)found, value);
}

// Whether the host can work out the rest of the expression once the target holds the reduction.
static bool can_finish_on_host(Value *whole, Value *call, const Value *target)
{
    Accesses all = {0}, inside = {0};
    collect_reads(&all, whole);
    collect_reads(&inside, call);
    int arrays_outside = 0;
    VEC_EACH (access, all.all) {
        if (scalars_overlap(access->variable, target))
            return false;
        arrays_outside +=
            !is_plain_scalar(access->variable) || access->variable->space != SPACE_HOST;
    }
    VEC_EACH (access, inside.all)
        arrays_outside -=
            !is_plain_scalar(access->variable) || access->variable->space != SPACE_HOST;
    return !arrays_outside && !all.call && type_equal(call->type, target->type);
}

static const char *reduced_term(Writer *writer, Value *call)
{
    const bool is_product = text_equal(intrinsic_row(call->intrinsic)->name, "dot_product");
    for (int i = 1 + is_product; i < call->operands.count; i++)
        writer->failed |= call->operands.items[i] != NULL;
    const char *first = element(writer, call->operands.items[0]);
    if (!is_product)
        return text_format("(%s)", first);
    writer->failed |= call->type.class != TYPE_REAL && call->type.class != TYPE_INTEGER;
    return text_format("(%s)*(%s)", first, element(writer, call->operands.items[1]));
}

static const char *reduction_step(Writer *writer, const Stmt *stmt, ArrayLoops *loops)
{
    const Value *target = stmt->assignment.target->info;
    Value *whole = stmt->assignment.value->info;
    ValueList calls = {0};
    value_walk(whole, note_reduction, &calls);
    if (calls.count != 1 || !is_plain_scalar(target) || target->space != SPACE_HOST ||
        !can_finish_on_host(whole, calls.items[0], target))
        return NULL;
    Value *call = calls.items[0];
    const char *name = expr_text(stmt->assignment.target);
    Span span = call->syntax->span;
    loops->before = fill(reduction_called(call)->identity, name, "");
    if (call != whole)
        loops->after =
            text_format("%s%s%s", source_text(stmt->source, (Span){stmt->span.begin, span.begin}),
                        name, source_text(stmt->source, (Span){span.end, stmt->span.end}));
    return fill(reduction_called(call)->update, name, reduced_term(writer, call));
}

static bool is_assignment(const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGNMENT && !stmt->info->call;
}

static void write_assignments(Writer *writer, StmtList body, StringList *lines)
{
    VEC_EACH (each, body) {
        const Stmt *stmt = *each;
        writer->failed |= !is_assignment(stmt);
        if (writer->failed)
            return;
        const char *target = element(writer, stmt->assignment.target->info);
        const char *value = element(writer, stmt->assignment.value->info);
        VEC_PUSH(*lines, text_format("%s = %s", target, value));
    }
}

static void write_where(Writer *writer, const Stmt *where, StringList *lines)
{
    const char *mask = element(writer, where->condition->info);
    VEC_PUSH(*lines, text_format("if (%s) then", mask));
    write_assignments(writer, where->body, lines);
    VEC_EACH (branch, where->branches) {
        mask = (*branch)->condition ? element(writer, (*branch)->condition->info) : NULL;
        VEC_PUSH(*lines, mask ? text_format("else if (%s) then", mask) : "else");
        write_assignments(writer, (*branch)->body, lines);
    }
    VEC_PUSH(*lines, "end if");
}

static Stmt *parse_nest(const Stmt *stmt, const Value *shape, StringList lines)
{
    Source *source = NEW(Source);
    const Location at = stmt_location(stmt);
    for (int axis = shape->rank; axis > 0; axis--)
        source_add_statement(
            source, 0,
            text_format("do concurrent (integer(8) :: cufc_i%d = 0:size(%s, %d, 8) - 1)", axis,
                        expr_text(shape->syntax), axis),
            at);
    VEC_EACH (line, lines)
        source_add_statement(source, 0, *line, at);
    for (int axis = 0; axis <= shape->rank; axis++)
        source_add_statement(source, 0, axis < shape->rank ? "end do" : "end", at);
    Stmt *nest = parse_source(source)->units.items[0]->body.items[0];
    nest->parent = stmt->parent;
    if (nest->kind != STMT_CONCURRENT)
        return NULL;
    sema_analyse_added(nest, stmt);
    return nest;
}

static bool hides_intrinsic(Scope *scope)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INTRINSICS_USED); i++) {
        const Symbol *symbol = scope_find(scope, intern(INTRINSICS_USED[i]));
        if (symbol && symbol->kind != SYMBOL_INTRINSIC && symbol->kind != SYMBOL_GENERIC)
            return true;
    }
    return false;
}

ArrayLoops loops_for_array_statement(const Stmt *stmt)
{
    Writer writer = {0};
    ArrayLoops loops = {0};
    StringList lines = {0};
    if (stmt->kind == STMT_WHERE) {
        write_where(&writer, stmt, &lines);
    } else if (is_assignment(stmt) && stmt->assignment.target->info->rank) {
        write_assignments(&writer, (StmtList){(Stmt *[]){(Stmt *)stmt}, 1, 0}, &lines);
    } else if (is_assignment(stmt)) {
        const char *step = reduction_step(&writer, stmt, &loops);
        VEC_PUSH(lines, step);
    }
    if (!writer.failed && writer.shape && !hides_intrinsic(stmt->info->scope))
        loops.nest = parse_nest(stmt, writer.shape, lines);
    return loops;
}
