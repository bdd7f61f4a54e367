// Moves the elements that a host loop uses of device arrays in a few transfers round the loop.
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"

#include <string.h>

// The least and the greatest value of a loop's index.
static const char *index_bound(const Patcher *patcher, const LoopControl *control, bool is_greatest)
{
    int64_t step = 1;
    value_integer(control->step ? control->step->info : NULL, &step);
    return text_format(
        "(%s)",
        text_of(patcher, (is_greatest == (step > 0) ? control->last : control->first)->info));
}

static const char *side_bound(const Patcher *patcher, const BoxSide *side, bool is_greatest)
{
    const char *sum = "0_8";
    if (side->control)
        sum = text_format("%s %c %s", sum, "+-"[side->is_reversed],
                          index_bound(patcher, side->control, is_greatest != side->is_reversed));
    for (int sign = 0; sign < 2; sign++)
        VEC_EACH (term, side->terms[sign])
            sum = text_format("%s %c (%s)", sum, "+-"[sign], text_of(patcher, *term));
    return sum;
}

static void copy_box(Patcher *patcher, const Box *box)
{
    Value *array = box->elements.items[0]->base;
    const char *name = fresh_name(patcher, "elements"), *has_trips = NULL;
    StringList ranges = {0};
    for (int k = 0; k < array->rank; k++)
        VEC_PUSH(ranges, text_format("%s:%s", side_bound(patcher, &box->sides[k], false),
                                     side_bound(patcher, &box->sides[k], true)));
    VEC_EACH (control, box->controls)
        has_trips = text_format("%s%s%s <= %s", has_trips ? has_trips : "",
                                has_trips ? " .and. " : "", index_bound(patcher, *control, false),
                                index_bound(patcher, *control, true));
    patch_address(patcher, array);
    const char *section = text_format("%s(%s)", text_of(patcher, array), comma_list(ranges));
    const char *fetch = box->is_read ? copy_call(patcher, array->type, false, name, section) : NULL;
    const char *store = box->is_written
                            ? text_format("if (%s) %s", has_trips,
                                          copy_call(patcher, array->type, false, section, name))
                            : NULL;
    add_layer(patcher,
              text_format("block\n%s\nif (%s) then\nallocate (%s(%s))\n%s",
                          declare_empty_like(patcher, array, name), has_trips, name,
                          comma_list(ranges), join_lines(fetch, "end if")),
              join_lines(store, "end block"));
    info_at(array->at, "the loop's elements of '%s' are moved at once", expr_text(array->syntax));
    VEC_EACH (element, box->elements)
        g_hash_table_insert(patcher->file->boxed, *element, (void *)name);
}

// No code may come between OpenMP's directive and its loops, and other threads may change the data.
static bool has_openmp_directive(const Patcher *patcher, const Stmt *stmt)
{
    const Source *source = patcher->edits->tree->source;
    const int last = last_statement(stmt)->source->last_line;
    while (stmt->parent && stmt->parent->kind == STMT_DO && stmt->parent->body.items[0] == stmt)
        stmt = stmt->parent;
    const int before = stmt->source->index - 1;
    for (int line = before < 0 ? 0 : source->statements.items[before]->last_line; line <= last;
         line++)
        if (strcasestr(source->lines.items[line].text, "$omp"))
            return true;
    return false;
}

bool patch_element_loop(Patcher *patcher, const Stmt *stmt)
{
    if (!patcher->lowering || patcher->is_dual || patcher->is_in_element_loop ||
        patcher->frame->is_specification || stmt->info->context != CODE_HOST)
        return false;
    const ElementLoop loop = element_loop(patcher->lowering, stmt);
    if ((!loop.boxes.count && !loop.has_others) || has_openmp_directive(patcher, stmt))
        return false;
    VEC_EACH (box, loop.boxes)
        copy_box(patcher, box);
    if (loop.has_others) {
        add_use(patcher, "cufc_statements");
        add_layer(patcher, "call cufc_begin_elements()", "call cufc_end_elements()");
    }
    return true;
}

bool patch_boxed_element(Patcher *patcher, Value *element)
{
    const char *copy = g_hash_table_lookup(patcher->file->boxed, element);
    if (copy)
        rewrite(patcher, element->base, copy);
    return copy;
}
