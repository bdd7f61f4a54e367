// Reads the intents of dummies from a module file that gfortran alone has made, such as MPI's. The
// file is a compressed series of nested lists, in the same layout from gfortran 8 to 15.
#include "sema/fortran/modules/foreign.h"

#include "base/arena.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

// An atom, without any quotes, or a list.
typedef struct Node {
    const char *atom;
    VEC(struct Node) items;
} Node;

// The lists of a file, the items of a symbol's entry, and the lists among its details.
enum { FILE_GENERICS = 2, FILE_SYMBOLS = 6, FILE_NAMES = 7 };
enum { ENTRY_NAME = 1, ENTRY_DETAILS = 5, ENTRY_LENGTH = 6 };
enum { DETAIL_ATTRIBUTES = 0, DETAIL_DUMMIES = 5 };
enum { DEEPEST_LIST = 1000 };

struct ForeignModule {
    Node file;
    GHashTable *entries; // by their numbers
};

static Node read_list(const char **cursor, int depth)
{
    Node list = {0};
    for (const char *next; *(next = *cursor += strspn(*cursor, " \n")) && *next != ')';) {
        if (*next == '(' && depth < DEEPEST_LIST) {
            ++*cursor;
            Node inner = read_list(cursor, depth + 1);
            VEC_PUSH(list.items, inner);
            continue;
        }
        bool is_quoted = *next == '\'';
        size_t length = is_quoted ? strcspn(++next, "'") : 1 + strcspn(next + 1, " \n()");
        while (is_quoted && next[length] && next[length + 1] == '\'') // a quote in a string
            length += 2 + strcspn(next + length + 2, "'");
        *cursor = next + length + (is_quoted && next[length]);
        VEC_PUSH(list.items, (Node){.atom = text_copy(next, length)});
    }
    *cursor += **cursor == ')';
    return list;
}

static const Node *item_of(const Node *list, int position)
{
    static const Node nothing;
    return list && position < list->items.count ? &list->items.items[position] : &nothing;
}

const ForeignModule *foreign_module_read(StringList folders, const char *name)
{
    ForeignModule *module = NEW(ForeignModule);
    gzFile file = NULL;
    VEC_EACH (folder, folders)
        file = file ? file : gzopen(text_format("%s/%s.mod", *folder, name), "rb");
    g_autoptr(GString) text = g_string_new(NULL);
    char piece[BUFSIZ];
    for (int length; (length = gzread(file, piece, sizeof piece)) > 0;)
        g_string_append_len(text, piece, length);
    gzclose(file);
    const char *cursor = text->str + strcspn(text->str, "\n");
    module->file = read_list(&cursor, 0);
    module->entries = arena_table();
    const Node *symbols = item_of(&module->file, FILE_SYMBOLS);
    for (int i = 0; i + ENTRY_LENGTH <= symbols->items.count; i += ENTRY_LENGTH)
        if (symbols->items.items[i].atom)
            g_hash_table_insert(module->entries, (void *)intern(symbols->items.items[i].atom),
                                &symbols->items.items[i]);
    return module;
}

// One item of the entry of the symbol with that number.
static const Node *entry_item(const ForeignModule *module, const Node *number, int position)
{
    const Node *entry =
        number->atom ? g_hash_table_lookup(module->entries, intern(number->atom)) : NULL;
    return entry ? entry + position : item_of(NULL, 0);
}

// The numbers of a generic's specifics, or else of the procedure itself.
static Node procedures_named(const ForeignModule *module, const char *name)
{
    Node numbers = {0};
    VEC_EACH (generic, item_of(&module->file, FILE_GENERICS)->items)
        for (int i = 2; text_equal(item_of(generic, 0)->atom, name) && i < generic->items.count;
             i++)
            VEC_PUSH(numbers.items, generic->items.items[i]);
    const Node *names = item_of(&module->file, FILE_NAMES);
    for (int i = 0; !numbers.items.count && i < names->items.count; i += 3)
        if (text_equal(names->items.items[i].atom, name))
            VEC_PUSH(numbers.items, *item_of(names, i + 2));
    return numbers;
}

bool foreign_call_defines(const ForeignModule *module, const char *name, int count,
                          const char *keyword, int position)
{
    Node procedures = procedures_named(module, name);
    int fitting = 0, defining = 0;
    VEC_EACH (procedure, procedures.items) {
        const Node *dummies = item_of(entry_item(module, procedure, ENTRY_DETAILS), DETAIL_DUMMIES);
        if (dummies->items.count < count)
            continue;
        fitting++;
        for (int i = 0; i < dummies->items.count; i++) {
            const Node *dummy = &dummies->items.items[i];
            const Node *attributes =
                item_of(entry_item(module, dummy, ENTRY_DETAILS), DETAIL_ATTRIBUTES);
            const char *intent = item_of(attributes, 1)->atom;
            if (keyword ? text_equal(entry_item(module, dummy, ENTRY_NAME)->atom, keyword)
                        : i == position)
                defining += text_equal(intent, "OUT") || text_equal(intent, "INOUT");
        }
    }
    return fitting > 0 && defining == fitting;
}
