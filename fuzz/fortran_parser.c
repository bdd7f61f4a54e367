// Fuzzes the Fortran scanner and parser, and checks the spans that host patching relies on.
#include "harness.h"
#include "parser/fortran/parse.h"
#include "parser/fortran/walk.h"

#include <stdlib.h>

static void check_span(Expr *expr, void *context)
{
    (void)context;
    if (expr->span.begin < 0 || expr->span.begin >= expr->span.end ||
        expr->span.end > expr->source->length || !expr_location(expr).file)
        abort();
}

static void check_units(UnitList units)
{
    VEC_EACH (unit, units) {
        VEC_EACH (stmt, (*unit)->body)
            stmt_walk_exprs(*stmt, check_span, NULL);
        check_units((*unit)->contained);
    }
}

void fuzz(const char *text, size_t length)
{
    Source *source = read_fortran(text, length);
    if (source && !error_count())
        check_units(parse_source(source)->units);
}
