// Refuses device variables in the clauses of OpenMP's host directives. The host compiler reads
// those as they are, and would find only the declaration that stands for the data.
#include "base/text.h"
#include "sema/c/sema.h"

#include <string.h>

static void check_line(const CSema *sema, const CSource *source, const CToken *line)
{
    const char *start = source->text + line->offset, *end = start + line->length;
    if (!c_is_openmp_line(source, line))
        return;
    const char *clause = "";
    int depth = 0;
    for (const char *at = start; at < end; at++) {
        depth += (*at == '(') - (*at == ')');
        const size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        if (!length)
            continue;
        const char *name = intern_span(at, length);
        const bool is_member = at[-1] == '.' || (at[-1] == '>' && at[-2] == '-');
        const CSymbol *symbol = depth && !is_member ? c_look_up(sema, name) : NULL;
        clause = depth ? clause : name;
        if (symbol && symbol->flags & C_SPEC_DEVICE_DATA &&
            !g_strv_contains((const char *[]){"shared", "depend", "flush", NULL}, clause))
            error_at(line->at,
                     "'%s' is device or managed data, which '%s' cannot reach; copy it "
                     "to a host variable",
                     name, clause);
        at += length - 1;
    }
}

void c_check_host_clauses(const CSema *sema, const CStmt *statement)
{
    const CSource *source = sema->program->unit->source;
    const CToken *first = statement->span.first;
    if (sema->in_device_code)
        return;
    const bool is_region = statement->kind == C_STMT_KERNEL_DO || c_roles(statement) & ACC_COMPUTE;
    if (statement->kind == C_STMT_DIRECTIVE && statement->pragma->is_hosts)
        check_line(sema, source, first);
    for (const CToken *line = first - 1; c_is_whole_line(line); line--)
        if (line->kind == C_TOKEN_DIRECTIVE || !is_region)
            check_line(sema, source, line);
}
