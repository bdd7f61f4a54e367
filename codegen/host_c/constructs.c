// Host code for a compute construct: it maps the data, describes the variables that the launch plan
// takes, and calls that. The user's statements stay, for when the host is to run them.
#include "base/text.h"
#include "codegen/host_c/edits.h"
#include "ir/region.h"

// A member behind a null pointer may be named by a statement that never runs.
static const char *address_text(const CArgument *argument)
{
    const char *guard = NULL;
    for (const CExpr *part = argument->path; part && part->operands.count;) {
        const bool follows = part->kind == C_EXPR_DEREFERENCE;
        part = c_operand(part, 0);
        if (follows)
            guard = text_format("%s%s%s", c_span_text(part->span), guard ? " && " : "",
                                guard ? guard : "");
    }
    return guard ? text_format("(%s ? (void *)&%s : 0)", guard, argument->text)
                 : text_format("(void *)&%s", argument->text);
}

// The pointer as kernels need it. A struct's copy has a pointer of its own.
static const char *target_text(const CArgument *argument, unsigned actions)
{
    const char *name = c_quoted(argument->text);
    if (argument->path && argument->path->kind == C_EXPR_MEMBER &&
        argument->type->kind == C_TYPE_POINTER)
        return text_format("cufc_c_member_target(%s, %s, %s)", name, address_text(argument),
                           c_actions_text(actions));
    return argument->actions & DATA_DEVICE
               ? text_format("(void *)%s", argument->text)
               : text_format("cufc_offload_pointer(%s, (const void *)%s, %s)", name, argument->text,
                             c_actions_text(actions));
}

static void write_private_copy(CCode *code, const CArgument *argument, int position)
{
    const char *text = argument->text, *name = c_quoted(text);
    if (argument->type->kind != C_TYPE_POINTER) {
        c_line(code,
               "cufc_c_address(cufc_call, %d, cufc_offload_array(%s, (const void *)&%s, sizeof %s, "
               "cufc_c_private));",
               position, name, text, text);
        return;
    }
    const CRange range = argument->item->ranges.items[0];
    c_line(code, "{");
    c_line(code, "const long cufc_first = %s;", range.first ? c_span_text(range.first->span) : "0");
    c_line(code,
           "cufc_c_address(cufc_call, %d, (__typeof__(&*%s))cufc_offload_array(%s, (const void "
           "*)(%s + cufc_first), "
           "(%s) * sizeof *%s, cufc_c_private) - cufc_first);",
           position, text, name, text, c_span_text(range.count->span), text);
    c_line(code, "}");
}

static unsigned actions_of(const CArgument *argument, IrArgument use)
{
    const CType *data =
        argument->passing == C_PASS_TARGET ? argument->type->target : argument->type;
    const bool may_write = use.is_written && !(argument->passing == C_PASS_OBJECT &&
                                               c_leaf_type(data)->qualifiers & C_SPEC_CONST);
    return (argument->actions & (DATA_PRESENT | DATA_OPTIONAL)) | (may_write ? DATA_OUT : 0);
}

// The construct's clause for a part of one row of the array, if that is all that it names of it.
static const CItem *only_row_of(const CStmt *construct, const CExpr *array)
{
    const CItem *found = NULL;
    int count = 0;
    VEC_EACH (item, construct->pragma->items) {
        const CExpr *whole = c_bare(item->object);
        while (whole->kind == C_EXPR_INDEX &&
               c_bare(c_operand(whole, 0))->type->kind == C_TYPE_ARRAY)
            whole = c_bare(c_operand(whole, 0));
        if (item->clause->kind == CLAUSE_DATA && c_same_expr(whole, array) && ++count)
            found = whole != c_bare(item->object) && item->ranges.count &&
                            item->object->type->kind == C_TYPE_ARRAY
                        ? item
                        : NULL;
    }
    return count == 1 ? found : NULL;
}

// What the region copies for want of a clause. It comes first, since members may lie in it.
static void write_implicit_copy(CCode *code, const CStmt *construct, const CArgument *argument,
                                IrArgument use)
{
    const char *text = argument->text, *name = c_quoted(text);
    const char *actions = c_actions_text(actions_of(argument, use));
    const CItem *row =
        argument->passing == C_PASS_OBJECT ? only_row_of(construct, argument->path) : NULL;
    if (row) { // other threads may have mapped other rows
        const CExpr *first = row->ranges.items[0].first;
        const char *start = text_format("(const char *)&(%s)[%s]", c_span_text(row->object->span),
                                        first ? c_span_text(first->span) : "0");
        c_line(code,
               "cufc_c_address(cufc_call, %d, (char *)cufc_offload_pointer(%s, %s, %s) - (%s - "
               "(const char *)&%s));",
               use.position, name, start, actions, start, text);
    } else if (argument->passing == C_PASS_OBJECT) {
        c_line(code, "cufc_c_address(cufc_call, %d, cufc_offload_array(%s, %s, sizeof %s, %s));",
               use.position, name, address_text(argument), text, actions);
    } else if (argument->reach.columns) {
        c_line(code, "if (cufc_c_is_absent(%s)) {", address_text(argument));
        c_line(code, "cufc_c_copy_rows(%s, (const void *)%s, %s, %s, sizeof **%s, %s);", name, text,
               argument->reach.elements, argument->reach.columns, text,
               argument->reach.writes_rows ? "cufc_c_out" : "0");
        c_line(code, "}");
    } else if (argument->reach.elements) {
        c_line(code, "if (cufc_c_is_absent(%s)) {", address_text(argument));
        c_line(code, "cufc_c_copy_span(%s, (const void *)%s, %s, sizeof *%s, %s);", name, text,
               argument->reach.elements, text, use.is_written ? "cufc_c_out" : "0");
        c_line(code, "}");
    }
}

static const char *advice_text(const CCode *code, const CArgument *argument)
{
    const Location at = code->anchor->at;
    return c_quoted(text_format(
        "; '%s' was not present on the device at %s:%d: give its range in a data clause",
        argument->text, at.file, at.line));
}

static void write_argument(CCode *code, const CArgument *argument, IrArgument use)
{
    const char *text = argument->text;
    const int k = use.position;
    switch (argument->passing) {
    case C_PASS_SHARED:
        if (use.is_private || use.is_written)
            c_line(code, "cufc_c_value(cufc_call, %d, %s);", k, address_text(argument));
        if (!use.is_private && use.is_written)
            c_line(code, "cufc_offload_borrow(%s, sizeof %s, cufc_c_out);", address_text(argument),
                   text);
        else if (!use.is_private)
            c_line(code,
                   "cufc_c_value(cufc_call, %d, cufc_c_read(&(__typeof__((void)0, %s)){0}, %s, "
                   "sizeof %s));",
                   k, text, address_text(argument), text);
        break;
    case C_PASS_TARGET: {
        const char *address = target_text(argument, actions_of(argument, use));
        if (argument->may_be_end)
            address = text_format("cufc_c_end_pointer(%s, %s)", address, address_text(argument));
        if (argument->is_expected && !argument->reach.elements &&
            !(argument->actions & DATA_PRESENT))
            address = text_format("cufc_c_expected(%s, %s, %s)", advice_text(code, argument),
                                  address, address_text(argument));
        c_line(code, "cufc_c_address(cufc_call, %d, %s);", k, address);
        break;
    }
    case C_PASS_MOVING:
        c_line(code, "void *cufc_pointer_%d = %s, *cufc_start_%d = cufc_pointer_%d;", k,
               target_text(argument, DATA_OUT), k, k);
        c_line(code, "cufc_c_value(cufc_call, %d, &cufc_pointer_%d);", k, k);
        break;
    case C_PASS_PRIVATE:
        write_private_copy(code, argument, k);
        break;
    case C_PASS_NUMBER:
        c_line(code, "cufc_c_value(cufc_call, %d, &(long){%s});", k, text);
        break;
    case C_PASS_EXTENT:
        c_line(code, "cufc_c_extent(cufc_call, %d, sizeof(%s), sizeof(%s[0]));", k, text, text);
        break;
    default:
        break;
    }
}

// ---- The launch ----

static IrArgument use_of(const CLaunch *launch, CArgument *const *argument)
{
    return launch->plan->arguments.items[argument - launch->arguments.items];
}

// A scalar that comes back to the host needs no copy of its own: the launch takes it from the
// host's variable, or from the copy that is there already.
static bool travels_with_launch(const CLaunch *launch, const CItem *item)
{
    if (item->mapping)
        return false;
    unsigned actions = 0;
    VEC_EACH (other, launch->region->statement->pragma->items)
        actions |= c_same_expr(other->object, item->object) ? other->clause->actions : 0;
    VEC_EACH (argument, launch->arguments)
        if (((*argument)->passing == C_PASS_SHARED ||
             ((*argument)->passing == C_PASS_MOVING && !item->ranges.count)) &&
            (*argument)->path && c_same_expr((*argument)->path, item->object))
            return !(actions & ~(DATA_IN | DATA_OUT)) &&
                   (actions & DATA_OUT || !use_of(launch, argument).is_written);
    return false;
}

static void write_data(CCode *code, const CEdits *edits, const CLaunch *launch)
{
    const CStmt *construct = launch->region->statement;
    VEC_EACH (item, construct->pragma->items) {
        const bool is_reduced_in_memory =
            item->clause->kind == CLAUSE_REDUCTION &&
            (item->ranges.count || c_bare(item->object)->kind == C_EXPR_INDEX);
        if (is_reduced_in_memory ||
            (item->clause->kind == CLAUSE_DATA && !travels_with_launch(launch, item)))
            c_write_data(code, edits, construct, item);
    }
}

// A struct that the region has just copied must point at the members that clauses have.
static void write_attachments(CCode *code, const CEdits *edits, const CLaunch *launch)
{
    const CStmt *construct = launch->region->statement;
    for (const CStmt *outer = construct; outer; outer = outer->parent)
        for (int k = 0; c_roles(outer) && k < outer->pragma->items.count; k++) {
            const CItem *item = &outer->pragma->items.items[k];
            bool is_needed = outer == construct;
            VEC_EACH (argument, launch->arguments)
                is_needed |=
                    ((*argument)->passing == C_PASS_OBJECT || (*argument)->reach.elements) &&
                    c_lies_within(item->object, (*argument)->path);
            if (is_needed)
                c_write_attachment(code, edits, construct, item);
        }
}

static const char *shape_text(const CEdits *edits, const CThreadBlocks *blocks)
{
    if (!blocks)
        return c_shape_arguments(edits, NULL, 3);
    const char *teams = blocks->teams ? c_edited_text(edits, blocks->teams->span)
                                      : text_format("%d", blocks->has_teams ? IR_DEFAULT_GANGS : 1);
    const CExpr *threads = blocks->threads ? blocks->threads : blocks->limit;
    return text_format("cufc_c_extents(%s, 1, 1), cufc_c_team(%s, %s)", teams,
                       threads ? c_edited_text(edits, threads->span)
                               : text_format("%d", IR_DEFAULT_THREADS),
                       blocks->limit ? c_edited_text(edits, blocks->limit->span) : "0");
}

static void write_launch(CCode *code, const CEdits *edits, const CLaunch *launch)
{
    c_line(code, "extern cufc_c_launcher %s;", launch->launcher);
    c_line(code, "struct cufc_c_call *cufc_call = cufc_c_open_loop(%s, %d, %s);",
           c_quoted_site(code->anchor), launch->plan->passed_count,
           shape_text(edits, launch->blocks));
    VEC_EACH (argument, launch->arguments)
        if (use_of(launch, argument).position >= 0)
            write_implicit_copy(code, launch->region->statement, *argument,
                                use_of(launch, argument));
    write_attachments(code, edits, launch);
    VEC_EACH (argument, launch->arguments)
        if (use_of(launch, argument).position >= 0)
            write_argument(code, *argument, use_of(launch, argument));
    c_line(code, "cufc_c_launch(cufc_call, %s);", launch->launcher);
    c_line(code, "cufc_c_close(cufc_call);");
    VEC_EACH (argument, launch->arguments) {
        const IrArgument use = use_of(launch, argument);
        if ((*argument)->passing == C_PASS_MOVING && use.position >= 0)
            c_line(code,
                   use.is_written ? "if (cufc_pointer_%d != cufc_start_%d) %s = "
                                    "cufc_c_host_address(cufc_pointer_%d);"
                                  : "(void)cufc_start_%d;",
                   use.position, use.position, (*argument)->text, use.position);
    }
}

// Whether all that the region writes lies apart from all else that it names.
static void write_overlap_test(CCode *code, const CLaunch *launch)
{
    GString *list = text_buffer();
    int count = 0;
    VEC_EACH (each, launch->arguments) {
        const CArgument *argument = *each;
        const IrArgument use = use_of(launch, each);
        const bool is_pointer =
            argument->type->kind == C_TYPE_POINTER && argument->passing == C_PASS_TARGET;
        if (use.position < 0 ||
            (argument->passing != C_PASS_TARGET && argument->passing != C_PASS_OBJECT))
            continue;
        const char *text = argument->text;
        g_string_append_printf(
            list, "%s{%s, %d, %d, %s, %s}", count++ ? ", " : "", address_text(argument), is_pointer,
            use.is_written, argument->reach.elements ? argument->reach.elements : "cufc_c_point(0)",
            argument->reach.elements             ? text_format("sizeof *%s", text)
            : argument->passing == C_PASS_OBJECT ? text_format("sizeof %s", text)
                                                 : "0");
    }
    c_line(code, "if (cufc_c_lie_apart(%d, (const struct cufc_c_data[]){%s})) {", count,
           count ? list->str : "{0}");
}

// ---- The host's version ----

static void add_copy(CSymbolList *symbols, CSymbol *symbol)
{
    VEC_EACH (known, *symbols)
        if (*known == symbol)
            return;
    VEC_PUSH(*symbols, symbol);
}

// Declares namesakes of the variables that are private to a directive, with their values.
static void write_namesakes(CCode *code, const CStmt *directive, const CLaunch *launch)
{
    CSymbolList symbols = {0};
    VEC_EACH (item, directive->pragma->items) {
        const ClauseKind kind = item->clause->kind;
        if ((kind == CLAUSE_PRIVATE || kind == CLAUSE_FIRST_PRIVATE) &&
            !c_find_item(directive, CLAUSE_LAST_PRIVATE, item->object) &&
            (item->ranges.count ||
             c_find_change(c_named_symbol(item->object), directive->body->span)))
            add_copy(&symbols, c_named_symbol(item->object));
    }
    for (int k = 0; launch && k < launch->arguments.count; k++) {
        const CArgument *argument = launch->arguments.items[k];
        if (argument->path && argument->path->kind == C_EXPR_NAME &&
            argument->value->variable->is_private &&
            c_find_change(argument->path->symbol, directive->body->span))
            add_copy(&symbols, argument->path->symbol);
    }
    VEC_EACH (symbol, symbols) {
        const char *name = (*symbol)->name;
        const CRange *range = NULL;
        VEC_EACH (item, directive->pragma->items)
            if (item->clause->kind != CLAUSE_DATA && c_named_symbol(item->object) == *symbol &&
                (*symbol)->type->kind == C_TYPE_POINTER)
                range = item->ranges.items;
        if (!range) {
            c_line(code,
                   "const void *cufc_outer_%s = (const void *)&%s; __typeof__(%s) %s; "
                   "__builtin_memcpy((void *)&%s, cufc_outer_%s, sizeof %s);",
                   name, name, name, name, name, name, name);
            continue;
        }
        const char *first = range->first ? c_span_text(range->first->span) : "0";
        c_line(code, "__typeof__(*%s) cufc_own_%s[%s];", name, name,
               c_span_text(range->count->span));
        VEC_EACH (item, directive->pragma->items)
            if (item->clause->kind == CLAUSE_FIRST_PRIVATE &&
                c_named_symbol(item->object) == *symbol)
                c_line(code,
                       "__builtin_memcpy((void *)cufc_own_%s, %s + (%s), sizeof cufc_own_%s);",
                       name, name, first, name);
        c_line(code, "__typeof__(%s) %s = cufc_own_%s - (%s);", name, name, name, first);
    }
}

void c_patch_inner_directive(CEdits *edits, const CStmt *directive)
{
    if (!directive->body || c_roles(directive) & ACC_ATOMIC)
        return;
    CCode code = c_new_code(directive->span.first);
    c_line(&code, "{");
    const size_t length = code.text->len;
    write_namesakes(&code, directive, NULL);
    if (code.text->len > length)
        c_enclose(edits, directive, &code, code.depth);
}

void c_patch_construct(CEdits *edits, const CLaunch *launch)
{
    const CStmt *construct = launch->region->statement;
    CCode code = c_new_code(construct->span.first);
    c_line(&code, "{");
    c_open_directive(&code, edits, construct,
                     launch->has_host_version ? "cufc_c_compute | cufc_c_host_version"
                                              : "cufc_c_compute");
    c_line(&code, "if (cufc_offload_is_active()) {");
    write_data(&code, edits, launch);
    if (launch->otherwise)
        write_overlap_test(&code, launch);
    write_launch(&code, edits, launch);
    if (launch->otherwise) {
        c_line(&code, "} else {");
        write_launch(&code, edits, launch->otherwise);
        c_line(&code, "}");
    }
    c_line(&code, "} else {");
    if (launch->has_host_version) {
        write_namesakes(&code, construct, launch);
    } else {
        c_replace(edits, construct->body->span, "");
        c_line(&code, "cufc_c_device_only(%s, \"the region\");", c_quoted_site(code.anchor));
    }
    c_enclose(edits, construct, &code, code.depth);
}
