// Keeps track of which names are typedef names. An ordinary declaration hides one until its scope
// closes.
#include "parser/c/state.h"

static void set_typedef(CNames *names, const char *name, bool is_typedef)
{
    if (is_typedef)
        g_hash_table_add(names->typedefs, (void *)name);
    else
        g_hash_table_remove(names->typedefs, name);
}

void c_open_names(CParser *parser)
{
    VEC_PUSH(parser->names->scopes, parser->names->hidden.count);
}

void c_close_names(CParser *parser)
{
    CNames *names = parser->names;
    int start = names->scopes.items[--names->scopes.count];
    while (names->hidden.count > start) {
        CHiddenName hidden = names->hidden.items[--names->hidden.count];
        set_typedef(names, hidden.name, hidden.was_typedef);
    }
}

void c_bind_name(CParser *parser, const CToken *name, bool is_typedef)
{
    CNames *names = parser->names;
    if (!name || g_hash_table_contains(names->typedefs, name->text) == is_typedef)
        return;
    VEC_PUSH(names->hidden, (CHiddenName){name->text, !is_typedef});
    set_typedef(names, name->text, is_typedef);
}

// The scope of the parameter list closed with it, and opens again for the body.
void c_bind_parameters(CParser *parser, const CDeclarator *function)
{
    c_open_names(parser);
    if (function->derivations.count == 0)
        return;
    VEC_EACH (parameter, function->derivations.items[0]->parameters)
        c_bind_name(parser, (*parameter)->declarators.items[0]->name, false);
}
