// Spells what directives ask for as the runtime's constants.
#include "codegen/actions.h"

#include "base/text.h"
#include "sema/directives/rules.h"

const char *spell_task_queue(const Directive *directive, const char *prefix)
{
    if (!clause_of_kind(directive->clauses, CLAUSE_NOWAIT))
        return NULL;
    return text_format("%s%s_queue", prefix,
                       directive->roles & ACC_ENTER  ? "enter"
                       : directive->roles & ACC_EXIT ? "exit"
                                                     : "task");
}

const char *spell_actions(unsigned actions, const char *prefix, const char *joiner,
                          const char *none)
{
    static const struct {
        DataAction action;
        const char *name;
    } NAMES[] = {
        {DATA_IN, "in"},
        {DATA_OUT, "out"},
        {DATA_PRESENT, "present"},
        {DATA_OPTIONAL, "optional"},
        {DATA_FINALIZE, "finalize"},
        {DATA_DEEP, "deep"},
        {DATA_ZERO, "zero"},
        {DATA_ALWAYS, "always"},
        {DATA_ENCLOSED, "enclosed"},
        {DATA_FIRST_PRIVATE, "private"},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (actions & NAMES[i].action)
            g_string_append_printf(text, "%s%s%s", text->len ? joiner : "", prefix, NAMES[i].name);
    if (!text->len)
        g_string_append(text, none);
    return text_finish(text);
}
