// Frames, generated names and other small services for the rewrites.
#include "codegen/host_fortran/patcher.h"

static const char runtime_module[] = "cufc_host";

void frame_begin(Patcher *patcher, Frame *frame, const Stmt *stmt)
{
    *frame = (Frame){
        .stmt = stmt,
        .anchor = stmt,
        .scope = stmt->info ? stmt->info->scope : NULL,
        .is_specification =
            !stmt_is_executable(stmt) || (stmt->info && stmt->info->is_statement_function),
        .outer = patcher->frame,
    };
    patcher->frame = frame;
}

void frame_end(Patcher *patcher)
{
    const Frame *frame = patcher->frame;
    for (int i = frame->layers.count - 1; i >= 0; i--) {
        const Layer *layer = &frame->layers.items[i];
        edit_enclose(patcher->edits, frame->anchor, layer->opening, layer->closing);
    }
    patcher->frame = frame->outer;
}

int add_layer(Patcher *patcher, const char *opening, const char *closing)
{
    if (!opening && !closing)
        return -1;
    patcher->file->has_layers = true;
    VEC_PUSH(patcher->frame->layers, (Layer){opening, closing});
    return patcher->frame->layers.count - 1;
}

const char *within_layers(const Frame *frame, const char *lines)
{
    for (int i = frame->layers.count - 1; i >= 0; i--)
        lines = join_lines(frame->layers.items[i].opening,
                           join_lines(lines, frame->layers.items[i].closing));
    return lines;
}

const char *hoist(Patcher *patcher, const char *expression)
{
    const char *name = fresh_name(patcher, "value");
    add_layer(patcher, text_format("associate (%s => %s)", name, expression), "end associate");
    return name;
}

bool note_once(Patcher *patcher, const char *key)
{
    return g_hash_table_add(patcher->file->noted, (void *)intern(key));
}

const char *fresh_name(Patcher *patcher, const char *hint)
{
    return text_format("cufc_%.40s_%d", hint, ++patcher->file->names_made);
}

static bool contains(StringList list, const char *text)
{
    VEC_EACH (known, list)
        if (text_equal(*known, text))
            return true;
    return false;
}

void add_use(Patcher *patcher, const char *clause)
{
    if (!contains(patcher->uses, clause))
        VEC_PUSH(patcher->uses, clause);
}

const char *intrinsic_name(Patcher *patcher, const char *name)
{
    const Symbol *symbol = scope_find(patcher->frame->scope, intern(name));
    if (!symbol || symbol->kind == SYMBOL_INTRINSIC)
        return name;
    add_use(patcher, text_format("cufc_intrinsics, only: cufc_%s => %s", name, name));
    return text_format("cufc_%s", name);
}

void add_declaration(Patcher *patcher, const char *statement)
{
    if (!contains(patcher->declarations, statement))
        VEC_PUSH(patcher->declarations, statement);
}

void use_runtime(Patcher *patcher)
{
    add_use(patcher, runtime_module);
}

bool uses_runtime(const Patcher *patcher)
{
    return contains(patcher->uses, runtime_module);
}

const char *site_at(Patcher *patcher, Location at)
{
    use_runtime(patcher);
    GString *text = g_string_new(NULL);
    g_string_append_c(text, '\'');
    for (const char *next = at.file; *next; next++) {
        if (*next == '\'')
            g_string_append_c(text, '\'');
        g_string_append_c(text, g_ascii_iscntrl(*next) || *next == '\\' ? '?' : *next);
    }
    g_string_append_printf(text, ":%d'", at.line);
    return text_finish(text);
}

const char *site(Patcher *patcher)
{
    return site_at(patcher, stmt_location(patcher->frame->stmt));
}

const char *text_of(const Patcher *patcher, const Value *value)
{
    return edited_expr(patcher->edits, value->syntax);
}

void rewrite(Patcher *patcher, const Value *value, const char *text)
{
    edit_expr(patcher->edits, value->syntax, text);
}

bool types_implicitly(const Unit *unit)
{
    for (; unit; unit = unit->parent)
        VEC_EACH (stmt, unit->body)
            if ((*stmt)->kind == STMT_IMPLICIT &&
                ((*stmt)->implicit.none || (*stmt)->implicit.rules.count > 0))
                return !(*stmt)->implicit.none;
    return true;
}

const char *logical_text(bool value)
{
    return value ? ".true._4" : ".false._4";
}

const char *comma_list(StringList items)
{
    GString *text = g_string_new(NULL);
    VEC_EACH (item, items)
        g_string_append_printf(text, "%s%s", item == items.items ? "" : ", ", *item);
    return text_finish(text);
}

const char *repeated(const char *item, int count)
{
    StringList items = {0};
    for (int i = 0; i < count; i++)
        VEC_PUSH(items, item);
    return comma_list(items);
}
