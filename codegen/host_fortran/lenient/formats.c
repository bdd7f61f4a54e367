// A format that gfortran would refuse becomes a character expression in each statement that uses
// it. An item that would stop gfortran's library is converted to the type of its descriptor.
#include "codegen/host_fortran/lenient/lenient.h"

#include "base/arena.h"
#include "codegen/host_fortran/lenient/format_text.h"
#include "parser/fortran/walk.h"

static Format format_of_statement(const Stmt *stmt)
{
    return read_format(source_text(stmt->source, stmt->format));
}

void forgive_format_statement(Patcher *patcher, const Stmt *stmt)
{
    if (format_of_statement(stmt).mended)
        edit_replace(patcher->edits, stmt, "format ()");
}

static void note_format(Stmt *stmt, void *formats)
{
    if (stmt->kind == STMT_FORMAT)
        g_hash_table_insert(formats, GINT_TO_POINTER(stmt->label), stmt);
}

static const Stmt *labelled_format(Patcher *patcher, const Expr *label)
{
    if (!patcher->formats) {
        patcher->formats = arena_table();
        VEC_EACH (stmt, patcher->frame->scope->unit->body)
            stmt_walk(*stmt, note_format, patcher->formats);
    }
    return g_hash_table_lookup(patcher->formats,
                               GINT_TO_POINTER(g_ascii_strtoll(label->literal.text, NULL, 10)));
}

const Argument *format_specifier(const Stmt *stmt)
{
    if (!text_equal(stmt->keyword, "read") && !text_equal(stmt->keyword, "write") &&
        !text_equal(stmt->keyword, "print"))
        return NULL;
    VEC_EACH (specifier, stmt->action.specifiers)
        if (specifier->keyword ? text_equal(specifier->keyword, "fmt")
                               : specifier == &stmt->action.specifiers.items[1])
            return specifier;
    return NULL;
}

static void fit_item(Patcher *patcher, Value *item, TypeClass wanted)
{
    TypeClass class = item->type.class;
    if (wanted == TYPE_ANY || class == wanted || item->kind == VALUE_UNKNOWN ||
        (class != TYPE_INTEGER && wanted != TYPE_INTEGER) ||
        (class != TYPE_INTEGER && class != TYPE_REAL && class != TYPE_LOGICAL))
        return;
    if (class != TYPE_LOGICAL)
        warning_at(item->at, "this item is converted to the type that the format asks for");
    convert_in_place(patcher, item, type_make(wanted, 8));
}

// Items are followed for as long as their sizes are known.
static void fit_items(Patcher *patcher, const Format *format, ExprList items)
{
    int64_t position = 0;
    VEC_EACH (each, items) {
        Value *item = (*each)->info;
        if (!item || (*each)->kind == EXPR_IMPLIED_DO || !type_is_known(item->type) ||
            item->type.class >= TYPE_DERIVED || item->rank < 0 || value_size(item) <= 0)
            return;
        int64_t past = position + value_size(item) * (item->type.class == TYPE_COMPLEX ? 2 : 1);
        if (past > format->wanted.count)
            return;
        TypeClass wanted = format->wanted.items[position];
        for (; position < past; position++)
            wanted = format->wanted.items[position] == wanted ? wanted : TYPE_ANY;
        fit_item(patcher, item, wanted);
    }
}

void forgive_format(Patcher *patcher, const Stmt *stmt, ExprList items)
{
    const Argument *specifier = format_specifier(stmt);
    const Expr *given = specifier ? specifier->value : NULL;
    const Stmt *statement =
        given && given->kind == EXPR_INTEGER ? labelled_format(patcher, given) : NULL;
    if (!given || (!statement && given->kind != EXPR_STRING))
        return;
    Format format = statement ? format_of_statement(statement) : read_format(given->literal.text);
    if (format.is_variable || (format.is_garbled && !statement))
        add_use(patcher, "cufc_legacy");
    if (format.mended) {
        edit_expr(patcher->edits, given, text_format(" %s", format.mended));
    } else if (format.is_garbled && !statement) {
        warning_at(expr_location(given),
                   "this format is not valid; the program may stop if it gets here");
        edit_expr(patcher->edits, given, text_format(" cufc_unchecked(%s)", expr_text(given)));
    }
    if (!format.is_garbled && !text_equal(stmt->keyword, "read"))
        fit_items(patcher, &format, items);
}
