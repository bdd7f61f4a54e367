// Host code for the directives of OpenACC and OpenMP: each opens a region of the runtime, applies
// its clauses and closes it.
#include "base/text.h"
#include "codegen/actions.h"
#include "codegen/host_c/edits.h"
#include "sema/directives/rules.h"

const char *c_actions_text(unsigned actions)
{
    return spell_actions(actions, "cufc_c_", " | ", "0");
}

static const char *value_text(const CEdits *edits, const Clause *clause, const char *if_absent)
{
    return clause && clause->arguments.count
               ? text_format("(%s)", c_edited_text(edits, clause->arguments.items[0].expr->span))
               : if_absent;
}

static const char *clause_text(const CEdits *edits, const CStmt *directive, ClauseKind kind,
                               const char *if_absent)
{
    return value_text(edits, c_find_clause(directive, kind), if_absent);
}

static const char *queue_text(const CEdits *edits, const CStmt *directive)
{
    const Clause *async = c_find_clause(directive, CLAUSE_ASYNC);
    const char *task = spell_task_queue(&directive->pragma->directive, "cufc_c_");
    return value_text(edits, async,
                      async  ? "cufc_c_default_queue"
                      : task ? task
                             : "cufc_c_no_queue");
}

// ---- Opening ----

static void write_waits(CCode *code, const CEdits *edits, DirectiveArgumentList queues,
                        const char *waiter)
{
    const char *device = "cufc_c_default_device", *site = c_quoted_site(code->anchor);
    int waits = 0;
    VEC_EACH (queue, queues) {
        const char *text = c_edited_text(edits, queue->expr->span);
        if (text_equal(queue->keyword, "devnum"))
            device = text;
        else if (++waits)
            c_line(code, "cufc_offload_wait(%s, %s, %s, %s);", site, text, waiter, device);
    }
    if (!waits)
        c_line(code, "cufc_offload_wait(%s, cufc_c_all_queues, %s, %s);", site, waiter, device);
}

// An empty task waits for the host's tasks, and tells the runtime of the dependences.
static void write_dependences(CCode *code, const CPragma *pragma)
{
    GString *clauses = text_buffer();
    VEC_EACH (clause, pragma->directive.clauses) {
        const CToken *name = pragma->tokens.items[clause->position];
        if (clause->kind == CLAUSE_DEPEND)
            g_string_append_printf(clauses, " %s", c_span_text((CSpan){name, c_closing(name)}));
    }
    if (!clauses->len)
        return;
    c_line(code, "#pragma omp task if(0) priority(cufc_c_task_priority)%s", clauses->str);
    c_line(code, ";");
}

void c_open_directive(CCode *code, const CEdits *edits, const CStmt *directive, const char *kind)
{
    const CPragma *pragma = directive->pragma;
    const Clause *self = c_find_clause(directive, CLAUSE_SELF);
    const int line = (int)(directive->span.first - edits->source->tokens.items);
    write_dependences(code, pragma);
    c_line(code, "const long cufc_queue_%d = %s;", line, queue_text(edits, directive));
    c_line(code,
           "const int cufc_open_%d __attribute__((__cleanup__(cufc_c_end), __unused__)) = "
           "(cufc_offload_begin(%s, %s%s, cufc_queue_%d, %s%s, %s), 0);",
           line, c_quoted_site(code->anchor), kind,
           pragma->directive.is_openmp ? " | cufc_c_openmp" : "", line,
           text_format("!!%s", clause_text(edits, directive, CLAUSE_IF, "1")),
           self ? text_format(" && !%s", value_text(edits, self, "1")) : "",
           clause_text(edits, directive, CLAUSE_DEVICE_NUM, "cufc_c_default_device"));
    VEC_EACH (clause, pragma->directive.clauses)
        if (clause->kind == CLAUSE_WAIT)
            write_waits(code, edits, clause->arguments, text_format("cufc_queue_%d", line));
}

// ---- Data ----

// `ranges`, an array that describes the item's subscripts.
static void write_ranges(CCode *code, const CEdits *edits, const CItem *item)
{
    const char *subject = text_format("(%s)", c_edited_text(edits, item->object->span));
    GString *list = text_buffer();
    VEC_EACH (range, item->ranges) {
        const char *first =
            range->first ? text_format("(long)(%s)", c_edited_text(edits, range->first->span))
                         : "0";
        const char *count =
            range->count
                ? text_format("(long)(%s)", c_edited_text(edits, range->count->span))
                : text_format("(long)(sizeof %s / sizeof *%s) - %s", subject, subject, first);
        g_string_append_printf(list, "%s{%s, %s, %s, sizeof *%s, %d}", list->len ? ", " : "", first,
                               count,
                               range->stride ? c_edited_text(edits, range->stride->span) : "1",
                               subject, range->subject->kind == C_TYPE_POINTER);
        subject = text_format("(*%s)", subject);
    }
    c_line(code, "const struct cufc_c_range cufc_ranges[] = {%s};", list->str);
}

static const char *verb_of(unsigned roles)
{
    return roles & ACC_ENTER    ? "CUFC_OFFLOAD_ENTER"
           : roles & ACC_EXIT   ? "CUFC_OFFLOAD_EXIT"
           : roles & ACC_UPDATE ? "CUFC_OFFLOAD_UPDATE"
                                : "CUFC_OFFLOAD_MAP";
}

static unsigned actions_of(const CStmt *directive, const CItem *item)
{
    const unsigned roles = c_roles(directive);
    const CType *type = c_element_type(item);
    unsigned actions =
        item->clause->kind == CLAUSE_DATA ? item->clause->actions : DATA_IN | DATA_OUT;
    if (roles & ACC_EXIT && !(actions & DATA_PRESENT))
        actions |= DATA_OPTIONAL;
    if (c_find_clause(directive, CLAUSE_FINALIZE))
        actions |= DATA_FINALIZE;
    if (roles & ACC_UPDATE && !(actions & DATA_PRESENT))
        actions |= c_find_clause(directive, CLAUSE_IF_PRESENT) ? DATA_OPTIONAL : DATA_PRESENT;
    // What is const may lie in memory that cannot be written.
    const bool is_constant =
        c_leaf_type(type)->qualifiers & C_SPEC_CONST && item->object->type->kind != C_TYPE_POINTER;
    return is_constant ? actions & ~DATA_OUT : actions;
}

static void write_item(CCode *code, const CEdits *edits, const CStmt *directive, const CItem *item,
                       unsigned actions)
{
    if (actions & (DATA_DEVICE | DATA_ATTACH) ||
        (c_roles(directive) & ACC_UPDATE && !(actions & (DATA_IN | DATA_OUT))))
        return;
    const CType *type = item->object->type;
    const char *verb = verb_of(c_roles(directive)), *name = c_quoted(c_span_text(item->span));
    const char *object = c_edited_text(edits, item->object->span);
    if (item->ranges.count) {
        c_line(code, "{");
        write_ranges(code, edits, item);
        c_line(code, "cufc_c_subarray(%s, %s, %s, %s, %d, cufc_ranges);", verb, name,
               c_actions_text(actions), object, item->ranges.count);
        c_line(code, "}");
    } else if (!c_is_complete(type)) {
        c_line(code, "cufc_offload_pointer(%s, &%s, %s);", name, object, c_actions_text(actions));
    } else if (type->kind == C_TYPE_POINTER && !directive->pragma->directive.is_openmp) {
        c_line(code, "cufc_c_bare_pointer(%s, %s, %s, &%s);", verb, name, c_actions_text(actions),
               object);
    } else {
        c_line(code, "cufc_offload_data(%s, %s, (const void *)&%s, sizeof(%s), %s, 0);", verb, name,
               object, object, c_actions_text(actions));
    }
}

// Kernels get a local pointer's value from the host, so only the others' copies matter.
static bool is_attached(const CItem *item)
{
    const CSymbol *symbol = c_named_symbol(item->object);
    if (item->clause->kind != CLAUSE_DATA || item->object->type->kind != C_TYPE_POINTER)
        return false;
    return item->clause->actions & DATA_ATTACH ||
           (item->ranges.count && (!symbol || symbol->at_file_scope));
}

void c_write_attachment(CCode *code, const CEdits *edits, const CStmt *directive, const CItem *item)
{
    if (is_attached(item))
        c_line(code, "cufc_offload_attach(%s, (const void *)&%s);", verb_of(c_roles(directive)),
               c_edited_text(edits, item->object->span));
}

static void write_detachment(CCode *code, const CEdits *edits, const CItem *item, unsigned actions)
{
    if (is_attached(item))
        c_line(code, "cufc_offload_detach((const void *)&%s, %s);",
               c_edited_text(edits, item->object->span), c_actions_text(actions & DATA_FINALIZE));
}

// ---- Mappers ----

// The edits, but with the mapper's variable spelled as the target of `pointer`.
static CEdits with_mapped(const CEdits *edits, const CPragma *mapper, const char *pointer)
{
    const int count = edits->source->tokens.count;
    CEdits own = {edits->source, g_memdup2(edits->spellings, count * sizeof *edits->spellings)};
    for (const CToken *token = mapper->span.first + 1; token < mapper->span.last; token++)
        if (token->text == mapper->mapped->name && !c_token_is(token - 1, ".") &&
            !c_token_is(token - 1, "->"))
            c_replace(&own, (CSpan){token, token}, text_format("(*%s)", pointer));
    return own;
}

// A part goes in a direction only if both the clause and the mapper say so.
static unsigned decayed(unsigned actions, const CItem *part)
{
    const unsigned own = part->clause->actions;
    return (actions & (own | ~(DATA_IN | DATA_OUT))) | (own & DATA_ALWAYS);
}

static void write_mapped(CCode *code, const CEdits *edits, const CStmt *directive,
                         const CItem *item, unsigned actions);

// What mappers name within `object`, which is a struct or an array of them and has been moved.
static void write_parts(CCode *code, const CEdits *edits, const CStmt *directive,
                        const CMapping *mapping, const char *object, unsigned actions)
{
    const char *name = text_format("cufc_mapped_%d", code->depth), *leaf = object;
    for (const CType *type = mapping->type; type->kind == C_TYPE_ARRAY; type = type->target)
        leaf = text_format("%s[0]", leaf);
    c_line(code,
           "for (__typeof__(%s) *%s = &%s, *%s_end = %s + sizeof %s / sizeof *%s; %s < %s_end; "
           "%s++) {",
           leaf, name, leaf, name, name, object, name, name, name, name);
    VEC_EACH (member, mapping->members)
        write_parts(code, edits, directive, *member, text_format("%s->%s", name, (*member)->member),
                    actions);
    const CPragma *mapper = mapping->mapper;
    if (mapper) {
        const CEdits inner = with_mapped(edits, mapper, name);
        VEC_EACH (part, mapper->items) {
            if (c_named_symbol(part->object) == mapper->mapped) {
                if (part->mapping)
                    write_parts(code, edits, directive, part->mapping, text_format("(*%s)", name),
                                decayed(actions, part));
                continue;
            }
            if (c_roles(directive) & ACC_EXIT)
                write_detachment(code, &inner, part, actions);
            write_mapped(code, &inner, directive, part, decayed(actions, part));
            if (!(c_roles(directive) & (ACC_EXIT | ACC_UPDATE)))
                c_write_attachment(code, &inner, directive, part);
        }
        g_free((void *)inner.spellings);
    }
    c_line(code, "}");
}

// The elements go as one, and then the parts that mappers name of each.
static void write_mapped(CCode *code, const CEdits *edits, const CStmt *directive,
                         const CItem *item, unsigned actions)
{
    const CPragma *mapper = item->mapping ? item->mapping->mapper : NULL;
    unsigned whole = mapper ? actions & ~(DATA_IN | DATA_OUT) : actions;
    for (int k = 0; mapper && k < mapper->items.count; k++)
        if (c_named_symbol(mapper->items.items[k].object) == mapper->mapped)
            whole |= decayed(actions, &mapper->items.items[k]);
    write_item(code, edits, directive, item, whole);
    if (!item->mapping)
        return;
    const char *object = text_format("(%s)", c_edited_text(edits, item->object->span));
    if (!item->ranges.count) {
        write_parts(code, edits, directive, item->mapping, object, actions);
        return;
    }
    c_line(code, "{");
    write_ranges(code, edits, item);
    c_line(code,
           "for (long cufc_at = cufc_ranges->first, cufc_left = cufc_ranges->count; cufc_left > 0; "
           "cufc_left--, cufc_at += cufc_ranges->stride) {");
    write_parts(code, edits, directive, item->mapping, text_format("%s[cufc_at]", object), actions);
    c_line(code, "}");
    c_line(code, "}");
}

void c_write_data(CCode *code, const CEdits *edits, const CStmt *directive, const CItem *item)
{
    write_mapped(code, edits, directive, item, actions_of(directive, item));
}

static void write_data_clauses(CCode *code, const CEdits *edits, const CStmt *directive)
{
    const unsigned roles = c_roles(directive);
    c_line(code, "if (cufc_offload_is_active()) {");
    VEC_EACH (item, directive->pragma->items)
        if (roles & ACC_EXIT)
            write_detachment(code, edits, item, actions_of(directive, item));
    VEC_EACH (item, directive->pragma->items)
        if (item->clause->kind == CLAUSE_DATA)
            c_write_data(code, edits, directive, item);
    VEC_EACH (item, directive->pragma->items)
        if (!(roles & (ACC_EXIT | ACC_UPDATE)))
            c_write_attachment(code, edits, directive, item);
    c_line(code, "}");
}

// ---- Device addresses ----

static const char *address_name(const CEdits *edits, const CItem *item)
{
    return text_format("cufc_address_%d", (int)(item->span.first - edits->source->tokens.items));
}

static bool is_shadowed(const CItem *item)
{
    return item->object->type->kind == C_TYPE_POINTER && c_named_symbol(item->object);
}

// A pointer gets a namesake. Anything else is spelled through its address, wherever it is named.
void c_rename_device_data(CEdits *edits, const CStmt *directive)
{
    VEC_EACH (item, directive->pragma->items) {
        if (item->clause->kind != CLAUSE_USE_DEVICE || is_shadowed(item))
            continue;
        CExprList names = c_references_in(c_root_name(item->object)->symbol, directive->body->span);
        VEC_EACH (name, names) {
            const CExpr *use = (*name)->in_device_code ? NULL : *name;
            while (use && !c_same_expr(use, item->object))
                use = use->parent;
            if (use)
                c_replace(edits, use->span,
                          text_format("(%s%s)", use->type->kind == C_TYPE_POINTER ? "" : "*",
                                      address_name(edits, item)));
        }
    }
}

static void write_device_addresses(CCode *code, const CEdits *edits, const CStmt *directive)
{
    const unsigned actions = c_find_clause(directive, CLAUSE_IF_PRESENT) ? 0 : DATA_PRESENT;
    VEC_EACH (item, directive->pragma->items) {
        if (item->clause->kind != CLAUSE_USE_DEVICE)
            continue;
        const char *object = c_edited_text(edits, item->object->span);
        const char *address =
            text_format("%s%s", item->object->type->kind == C_TYPE_POINTER ? "" : "&", object);
        c_line(code,
               "__typeof__((void)0, %s) %s __attribute__((__unused__)) = cufc_offload_pointer(%s, "
               "(const void *)%s, %s);",
               address, address_name(edits, item), c_quoted(c_span_text(item->span)), address,
               c_actions_text(actions));
    }
    c_line(code, "{");
    VEC_EACH (item, directive->pragma->items)
        if (item->clause->kind == CLAUSE_USE_DEVICE && is_shadowed(item))
            c_line(code, "__typeof__(%s) %s __attribute__((__unused__)) = %s;",
                   address_name(edits, item), c_named_symbol(item->object)->name,
                   address_name(edits, item));
}

// ---- Directives ----

static void write_device_calls(CCode *code, const CEdits *edits, const CStmt *directive)
{
    const unsigned roles = c_roles(directive);
    const Clause *types = c_find_clause(directive, CLAUSE_DEVICE_TYPE);
    const char *number = clause_text(edits, directive, CLAUSE_DEVICE_NUM, NULL);
    const char *queue = clause_text(edits, directive, CLAUSE_DEFAULT_ASYNC, NULL);
    const char *type = !types ? "cufc_c_current" : names_gpu(types) ? "cufc_c_gpu" : "cufc_c_host";
    // An `init` directive chooses its device too.
    if (number && !(roles & ACC_SHUTDOWN))
        c_line(code, "cufc_openacc_set_device_num_(%s, %s);", number, type);
    else if (types && roles & ACC_SET)
        c_line(code, "cufc_openacc_set_device_type_(%s);", type);
    if (queue)
        c_line(code, "cufc_openacc_set_default_async_(%s);", queue);
    if (number && roles & ACC_SHUTDOWN)
        c_line(code, "cufc_openacc_shutdown_device_(%s, %s);", number, type);
    else if (!(roles & ACC_SET))
        c_line(code, "cufc_openacc_%s_(%s);", directive->pragma->directive.name, type);
}

void c_enclose(CEdits *edits, const CStmt *directive, const CCode *opening, int braces)
{
    c_replace(edits, directive->pragma->span, c_finish_code(opening));
    CCode closing = c_new_code(directive->span.last);
    closing.depth = braces;
    while (closing.depth)
        c_line(&closing, "}");
    const CSpan end = {directive->span.last, directive->span.last};
    c_surround(edits, end, "", c_finish_code(&closing));
}

void c_patch_directive(CEdits *edits, const CStmt *directive)
{
    const unsigned roles = c_roles(directive);
    CCode code = c_new_code(directive->span.first);
    if (roles & ACC_DECLARE) { // a data region that ends with the block
        c_open_directive(&code, edits, directive, "0");
        write_data_clauses(&code, edits, directive);
    } else if (roles & (ACC_DATA | ACC_HOST_DATA | ACC_ENTER | ACC_EXIT | ACC_UPDATE)) {
        c_line(&code, "{");
        c_open_directive(&code, edits, directive, "0");
        if (roles != ACC_HOST_DATA)
            write_data_clauses(&code, edits, directive);
        if (roles & ACC_HOST_DATA)
            write_device_addresses(&code, edits, directive);
    } else if (roles & (ACC_WAIT | ACC_SET | ACC_INIT | ACC_SHUTDOWN)) {
        c_line(&code, "{");
        c_line(&code, "if (%s) {", clause_text(edits, directive, CLAUSE_IF, "1"));
        if (roles & ACC_WAIT)
            write_waits(&code, edits, directive->pragma->directive.arguments,
                        queue_text(edits, directive));
        else
            write_device_calls(&code, edits, directive);
    } else {
        return;
    }
    c_enclose(edits, directive, &code, code.depth);
}

// What is only declared here is left to the file that defines it, unless this one uses it too.
void c_write_declared_data(CCode *code, const CLowered *lowered)
{
    const CProgram *program = lowered->program;
    if (!program->declared.count && !program->unit->requires_unified_memory)
        return;
    c_line(code, "static __attribute__((__constructor__)) void cufc_declare_data(void) {");
    if (program->unit->requires_unified_memory)
        c_line(code, "cufc_offload_unify_memory();");
    VEC_EACH (each, program->declared) {
        const CSymbol *symbol = *each;
        bool is_used = symbol->is_defined;
        VEC_EACH (name, symbol->references)
            is_used |= (*name)->access != C_ACCESS_NONE;
        if (is_used && c_is_complete(symbol->type) &&
            !(symbol->declared->actions & (DATA_LINK | DATA_DEVICE)))
            c_line(code, "cufc_offload_declare(\"%s\", (const void *)&%s, sizeof %s, cufc_c_in);",
                   symbol->name, symbol->name, symbol->name);
    }
    c_line(code, "}");
}
