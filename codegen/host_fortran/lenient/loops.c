// Loops that gfortran refuses. Typed indices are declared in a block round the loop, and local
// variables in one inside it.
#include "codegen/host_fortran/lenient/lenient.h"

#include "codegen/host_fortran/data/data.h"

// A local variable takes its shape, and perhaps its value, from the one that it hides.
static void localise(Patcher *patcher, const Stmt *loop, const Value *outer, bool is_initialised)
{
    if (!outer || outer->kind != VALUE_SYMBOL || loop->body.count == 0)
        return;
    use_runtime(patcher);
    const char *name = expr_text(outer->syntax), *alias = fresh_name(patcher, "outer");
    bool is_pointer = value_has(outer, ATTR_POINTER);
    const char *lines =
        text_format("associate (%s => %s)\nblock\n%s%s :: %s%s", alias, name,
                    type_text(patcher, patcher->frame->scope, outer->type),
                    is_pointer                      ? ", pointer"
                    : value_has(outer, ATTR_TARGET) ? ", target"
                                                    : "",
                    name, is_pointer ? deferred_shape(outer->rank) : bounds_like(outer, alias));
    if (is_initialised)
        lines = text_format("%s\n%s %s %s", lines, name, is_pointer ? "=>" : "=", alias);
    edit_lead(patcher->edits, loop->body.items[0], lines);
    if (loop->end)
        edit_enclose(patcher->edits, loop->end, "end block\nend associate", NULL);
    else
        edit_enclose(patcher->edits, VEC_LAST(loop->body), NULL, "end block\nend associate");
}

// The loop keeps its number of iterations, and steps the variable from whatever value it has.
static void count_apart(Patcher *patcher, const Stmt *loop)
{
    Edits *edits = patcher->edits;
    const LoopControl *control = loop->loop->controls.items;
    const char *index = control->variable->name, *limits = fresh_name(patcher, "loop");
    const char *first = text_format("%s(1)", limits), *left = text_format("%s(2)", limits),
               *step = text_format("%s(3)", limits);
    GString *setup = text_buffer();
    g_string_append_printf(setup, "block\ninteger(8) :: %s(3)\n", limits);
    g_string_append_printf(setup, "%s = [integer(8) :: %s, %s, %s]\n", limits,
                           edited_expr(edits, control->first), edited_expr(edits, control->last),
                           control->step ? edited_expr(edits, control->step) : "1");
    g_string_append_printf(setup, "%s = %s - %s\n", index, first, step);
    g_string_append_printf(setup, "%s = (%s - %s + %s)/%s", left, left, first, step, step);
    add_layer(patcher, setup->str, "end block");
    edit_span(edits, loop->source, (Span){control->variable->span.begin, loop->span.end},
              " while (.true.)");
    edit_lead(edits, loop->body.items[0],
              text_format("%s = %s + %s\nif (%s <= 0) exit\n%s = %s - 1", index, index, step, left,
                          left, left));
}

void spell_loop(Patcher *patcher, const Stmt *loop)
{
    if (loop->info->changes_counter)
        count_apart(patcher, loop);
    if (loop->loop->index_type) {
        Span type = loop->loop->index_type->span;
        StringList names = {0};
        VEC_EACH (control, loop->loop->controls)
            VEC_PUSH(names, control->variable->name);
        add_layer(
            patcher,
            text_format("block\n%s :: %s", source_text(loop->source, type), comma_list(names)),
            "end block");
        type.end = loop->loop->controls.items[0].variable->span.begin;
        edit_span(patcher->edits, loop->source, type, "");
    }
    const ClauseList *clauses = &loop->loop->locality;
    if (clauses->count == 0)
        return;
    VEC_EACH (clause, *clauses)
        if (clause->kind == CLAUSE_PRIVATE || clause->kind == CLAUSE_FIRST_PRIVATE)
            VEC_EACH (name, clause->arguments)
                localise(patcher, loop, name->value->info, clause->kind == CLAUSE_FIRST_PRIVATE);
    edit_span(patcher->edits, loop->source, loop->loop->locality_span, "");
}
