// Typed indices are declared in a block round the loop, and local variables in one inside it.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"

#include <string.h>

static void declare_indices(Patcher *patcher, const Stmt *loop)
{
    Span type = loop->loop->index_type->span;
    StringList names = {0};
    VEC_EACH (control, loop->loop->controls)
        VEC_PUSH(names, control->variable->name);
    add_layer(patcher,
              text_format("block\n%s :: %s", source_text(loop->source, type), comma_list(names)),
              "end block");
    type.end = loop->loop->controls.items[0].variable->span.begin;
    edit_span(patcher->edits, loop->source, type, "");
}

// A local variable takes its shape, and perhaps its value, from the one that it hides.
static void localise(Patcher *patcher, const Stmt *loop, const Expr *name, bool is_initialised)
{
    Scope *scope = patcher->frame->scope;
    const Symbol *outer = scope_find(scope, name->name);
    if (!outer || loop->body.count == 0 || !loop->end)
        return;
    use_runtime(patcher);
    const char *alias = fresh_name(patcher, "outer");
    const char *lines = text_format(
        "associate (%s => %s)\nblock\n%s :: %s%s", alias, name->name,
        type_text(patcher, scope, outer->type), name->name,
        bounds_like(&(Value){.kind = VALUE_SYMBOL, .rank = outer->rank, .symbol = (Symbol *)outer},
                    alias));
    if (is_initialised)
        lines = text_format("%s\n%s = %s", lines, name->name, alias);
    edit_lead(patcher->edits, loop->body.items[0], lines);
    edit_enclose(patcher->edits, loop->end, "end block\nend associate", NULL);
}

void forgive_concurrent(Patcher *patcher, const Stmt *loop)
{
    if (loop->loop->index_type)
        declare_indices(patcher, loop);
    const ClauseList *clauses = &loop->loop->locality;
    if (clauses->count == 0)
        return;
    VEC_EACH (clause, *clauses)
        for (int i = 0; (clause->kind == CLAUSE_PRIVATE || clause->kind == CLAUSE_FIRST_PRIVATE) &&
                        i < clause->arguments.count;
             i++)
            if (clause->arguments.items[i].value->kind == EXPR_NAME)
                localise(patcher, loop, clause->arguments.items[i].value,
                         clause->kind == CLAUSE_FIRST_PRIVATE);
    edit_span(patcher->edits, loop->source, (Span){clauses->items[0].span.begin, loop->span.end},
              "");
}
