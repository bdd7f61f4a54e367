// Records edits, and reads text back with the replacements applied.
#include "codegen/host_fortran/text/edits.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

Edits *edits_new(const SyntaxTree *tree)
{
    Edits *edits = NEW(Edits);
    *edits = (Edits){tree, arena_table(), arena_table(), arena_table(), arena_table()};
    return edits;
}

Edits *edits_draft(const Edits *edits, const Stmt *stmt)
{
    Edits *draft = NEW(Edits);
    *draft = *edits;
    draft->replacements = arena_table();
    const bool is_whole = stmt->kind == STMT_WHERE || stmt->kind == STMT_FORALL;
    const int last = (is_whole ? last_statement(stmt) : stmt)->source->index;
    for (int index = stmt->source->index; index <= last; index++) {
        const SourceStatement *source = edits->tree->source->statements.items[index];
        const ReplacementList *list = g_hash_table_lookup(edits->replacements, source);
        for (int k = 0; list && k < list->count; k++)
            edit_span(draft, source, list->items[k].span, list->items[k].text);
    }
    return draft;
}

// The position of the first replacement that begins at or after `offset`.
static int first_from(const ReplacementList *list, int offset)
{
    int low = 0;
    int high = list->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (list->items[middle].span.begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void edit_span(Edits *edits, const SourceStatement *source, Span span, const char *text)
{
    ReplacementList *list = g_hash_table_lookup(edits->replacements, source);
    if (!list) {
        list = NEW(ReplacementList);
        g_hash_table_insert(edits->replacements, (void *)source, list);
    }
    int first = first_from(list, span.begin);
    int past = first;
    for (int i = MAX(first - 1, 0); i <= first && i < list->count; i++) {
        Span outer = list->items[i].span;
        if (outer.begin <= span.begin && span.end <= outer.end && span.begin < outer.end &&
            outer.end - outer.begin > span.end - span.begin)
            return;
    }
    while (past < list->count && list->items[past].span.end <= span.end)
        past++;
    int later = list->count - past;
    VEC_PUSH(*list, (Replacement){0});
    memmove(&list->items[first + 1], &list->items[past], sizeof(Replacement) * (size_t)later);
    list->items[first] = (Replacement){span, text};
    list->count = first + 1 + later;
}

void edit_expr(Edits *edits, const Expr *expr, const char *text)
{
    edit_span(edits, expr->source, expr->span, text);
}

const char *edited_span(const Edits *edits, const SourceStatement *source, Span span)
{
    const ReplacementList *list = g_hash_table_lookup(edits->replacements, source);
    if (!list)
        return source_text(source, span);
    GString *text = g_string_new(NULL);
    int done = span.begin;
    for (int i = first_from(list, span.begin); i < list->count; i++) {
        const Replacement *next = &list->items[i];
        if (next->span.end > span.end)
            break;
        g_string_append_len(text, source->text + done, next->span.begin - done);
        g_string_append(text, next->text);
        done = next->span.end;
    }
    g_string_append_len(text, source->text + done, span.end - done);
    return text_finish(text);
}

const char *edited_expr(const Edits *edits, const Expr *expr)
{
    return edited_span(edits, expr->source, expr->span);
}

const char *edited_stmt(const Edits *edits, const Stmt *stmt)
{
    return edited_span(edits, stmt->source, stmt->span);
}

const StmtEdit *edit_of(const Edits *edits, const Stmt *stmt)
{
    return g_hash_table_lookup(edits->statements, stmt);
}

static StmtEdit *record(GHashTable *table, const void *key)
{
    StmtEdit *edit = g_hash_table_lookup(table, key);
    if (!edit) {
        edit = NEW(StmtEdit);
        g_hash_table_insert(table, (void *)key, edit);
    }
    return edit;
}

StmtEdit *edit_comment(Edits *edits, int line)
{
    return record(edits->comments, &edits->tree->source->lines.items[line]);
}

const char *join_lines(const char *first, const char *second)
{
    if (!first || !*first)
        return second ? second : first;
    if (!second || !*second)
        return first;
    return text_format("%s%s%s", first, g_str_has_suffix(first, "\n") ? "" : "\n", second);
}

void edit_enclose(Edits *edits, const Stmt *stmt, const char *before, const char *after)
{
    StmtEdit *edit = record(edits->statements, stmt);
    edit->before = join_lines(before, edit->before);
    edit->after = join_lines(edit->after, after);
}

void edit_lead(Edits *edits, const Stmt *stmt, const char *lines)
{
    StmtEdit *edit = record(edits->statements, stmt);
    edit->lead = join_lines(lines, edit->lead);
}

void edit_replace(Edits *edits, const Stmt *stmt, const char *lines)
{
    record(edits->statements, stmt)->instead = lines;
}

void edit_replace_first(Edits *edits, const Stmt *stmt, const char *lines)
{
    StmtEdit *edit = record(edits->statements, stmt);
    edit->instead = lines;
    edit->only_first = true;
}

void edit_remove(Edits *edits, const Stmt *stmt)
{
    record(edits->statements, stmt)->is_removed = true;
}

void edit_remove_unit(Edits *edits, const Unit *unit)
{
    g_hash_table_add(edits->removed_units, (void *)unit);
}

const Stmt *last_statement(const Stmt *stmt)
{
    while (!stmt->end && !stmt->one_line && stmt->body.count > 0)
        stmt = VEC_LAST(stmt->body);
    return stmt->end ? stmt->end : stmt;
}
