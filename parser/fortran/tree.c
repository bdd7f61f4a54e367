// Small questions about syntax trees: locations, spellings and classes of nodes.
#include "base/text.h"
#include "parser/fortran/ast.h"

Location expr_location(const Expr *expr)
{
    return source_location(expr->source, expr->span.begin);
}

const char *expr_text(const Expr *expr)
{
    return source_text(expr->source, expr->span);
}

const char *operator_spelling(Operator op)
{
    static const char *const SPELLINGS[] = {
        [OP_POWER] = "**",   [OP_MULTIPLY] = "*", [OP_DIVIDE] = "/",    [OP_ADD] = "+",
        [OP_SUBTRACT] = "-", [OP_PLUS] = "+",     [OP_NEGATE] = "-",    [OP_CONCATENATE] = "//",
        [OP_EQ] = "==",      [OP_NE] = "/=",      [OP_LT] = "<",        [OP_LE] = "<=",
        [OP_GT] = ">",       [OP_GE] = ">=",      [OP_NOT] = ".not.",   [OP_AND] = ".and.",
        [OP_OR] = ".or.",    [OP_EQV] = ".eqv.",  [OP_NEQV] = ".neqv.", [OP_DEFINED] = "",
    };
    return SPELLINGS[op];
}

const char *operation_name(const Expr *expr)
{
    g_autoptr(GString) name = g_string_new("operator(");
    if (expr->operation.op == OP_DEFINED) {
        g_string_append_c(name, '.');
        for (const char *at = expr->source->text + expr->operation.offset + 1; *at != '.'; at++)
            g_string_append_c(name, g_ascii_tolower(*at));
        g_string_append_c(name, '.');
    }
    g_string_append_printf(name, "%s)", operator_spelling(expr->operation.op));
    return intern(name->str);
}

const char *attribute_spelling(AttrKind kind)
{
#define ATTRIBUTE_SPELLING(NAME, spelling) spelling,
    static const char *const SPELLINGS[] = {ATTRIBUTES(ATTRIBUTE_SPELLING)};
    return SPELLINGS[kind];
}

const AttrSpec *attribute_find(const Attributes *attributes, AttrKind kind)
{
    VEC_EACH (spec, attributes->list)
        if (spec->kind == kind)
            return spec;
    return NULL;
}

Location span_location(const Stmt *stmt, Span span)
{
    return source_location(stmt->source, span.begin);
}

Location stmt_location(const Stmt *stmt)
{
    return span_location(stmt, stmt->span);
}

Location unit_location(const Unit *unit)
{
    const Stmt *first = unit->first        ? unit->first
                        : unit->body.count ? unit->body.items[0]
                        : unit->contains   ? unit->contains
                                           : unit->end;
    return first ? stmt_location(first) : (Location){0};
}

bool stmt_is_executable(const Stmt *stmt)
{
    if (stmt->kind == STMT_ACC)
        return !(stmt->acc.roles & (ACC_DECLARE | ACC_ROUTINE | OMP_REQUIRES));
    return stmt->kind >= STMT_ASSIGNMENT;
}

bool unit_is_device_code(const Unit *unit)
{
    return unit->heading->prefixes.set &
           (ATTR_BIT(ATTR_GLOBAL) | ATTR_BIT(ATTR_GRID_GLOBAL) | ATTR_BIT(ATTR_DEVICE));
}
