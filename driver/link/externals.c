// A call that disagrees with its procedure's definition is sent, by the linker's --wrap, through an
// adapter in C. The adapter takes the address out of each unwanted descriptor, gives a host
// scalar a copy of a device one, or else stops.
#include "driver/link/externals.h"

#include "base/arena.h"
#include "base/text.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <stdlib.h>
#include <string.h>

static const char OPENING[] = "@(#)cufc-external-1;";

enum { ROLE, NAME, WORD_LIST, MODULE, LINE, PATH, FIELD_COUNT };

const char *externals_text(LinkageList linkages)
{
    GString *text = text_buffer();
    VEC_EACH (each, linkages) {
        g_autofree char *path = g_strescape(each->at.file, NULL);
        g_string_append_printf(text, "%s%c;%s;%s;%s;%d;%s\n", OPENING, each->role, each->name,
                               each->words, each->module, each->at.line, path);
    }
    return text->str;
}

void externals_read(LinkageList *linkages, const char *path)
{
    StringList lines = file_lines_after(path, OPENING);
    VEC_EACH (line, lines) {
        g_auto(GStrv) fields = g_strsplit(*line, ";", FIELD_COUNT);
        // A shared library's own calls are bound already.
        if (g_strv_length(fields) != FIELD_COUNT ||
            (path_is_shared_library(path) && *fields[ROLE] == LINK_CALLS))
            continue;
        Location at = {.file = arena_adopt(g_strcompress(fields[PATH]), g_free),
                       .line = (int)strtol(fields[LINE], NULL, 10)};
        VEC_PUSH(*linkages, (Linkage){(LinkRole)*fields[ROLE], intern(fields[NAME]),
                                      intern(fields[WORD_LIST]), intern(fields[MODULE]), at});
    }
}

// ---- Comparing ----

typedef enum { FIT_EXACT, FIT_NEEDS_ADDRESSES, FIT_NEEDS_COPIES, FIT_LACKS_SHAPE } Fit;

// The bytes of the host scalar that a definition's word stands for, or 0.
static int scalar_bytes(char word)
{
    return word < 'A' ? word - WORD_HOST_SCALAR : 0;
}

static bool is_address(char word)
{
    return word == WORD_ADDRESS || word == WORD_DEVICE_SCALAR || scalar_bytes(word);
}

static const char *dummy_words(const Linkage *linkage)
{
    const char *words = linkage->words;
    while (*words == WORD_HIDDEN)
        words++;
    return words;
}

static Fit fit_of(const Linkage *call, const Linkage *definition)
{
    Fit fit = FIT_EXACT;
    const char *wanted = dummy_words(definition);
    for (const char *given = dummy_words(call); *given && *wanted; given++, wanted++)
        if (is_address(*given) && *wanted == WORD_DESCRIPTOR)
            return FIT_LACKS_SHAPE;
        else if (*given == WORD_DESCRIPTOR && is_address(*wanted))
            fit = FIT_NEEDS_ADDRESSES;
        else if (*given == WORD_DEVICE_SCALAR && scalar_bytes(*wanted))
            fit = FIT_NEEDS_COPIES;
    return fit;
}

// NULL unless all the definitions agree, as those in different archives need not.
static const Linkage *definition_in(LinkageList group)
{
    const Linkage *definition = NULL;
    VEC_EACH (each, group) {
        if (each->role == LINK_DEFINES && definition && definition->words != each->words)
            return NULL;
        definition = each->role == LINK_DEFINES ? each : definition;
    }
    return definition;
}

static bool is_corrected(const Linkage *call, LinkageList group)
{
    VEC_EACH (each, group)
        if (each->role == LINK_CORRECTS && *each->module && each->module == call->module)
            return true;
    return false;
}

static const char *place_of(const Linkage *linkage)
{
    return text_format("%s:%d", linkage->at.file, linkage->at.line);
}

// ---- Adapting ----

// It ends in a tail call, so a function's result passes through untouched.
static void write_adapter(GString *code, const Linkage *call, const Linkage *definition)
{
    StringList parameters = {0}, arguments = {0};
    const char *given = dummy_words(call), *wanted = dummy_words(definition);
    for (const char *word = call->words; *word; word++) {
        const char *name = text_format("word%d", parameters.count);
        bool is_unwanted = *word == WORD_DESCRIPTOR && word - given < (ptrdiff_t)strlen(wanted) &&
                           is_address(wanted[word - given]);
        words_add(&parameters,
                  text_format("%s%s", *word == WORD_REAL ? "double " : "void *", name));
        words_add(&arguments, is_unwanted
                                  ? text_format("cufc_bare_address(%s, \"%s\")", name, call->name)
                                  : name);
    }
    const char *list = words_join(parameters, ", ");
    g_string_append_printf(code, "void __real_%s_(%s);\nvoid __wrap_%s_(%s) { __real_%s_(%s); }\n",
                           call->name, list, call->name, list, call->name,
                           words_join(arguments, ", "));
}

// It serves any caller, since it tells device memory by its address.
static void write_copying_adapter(GString *code, const Linkage *definition)
{
    StringList parameters = {0}, arguments = {0};
    GString *before = text_buffer(), *after = text_buffer();
    for (int i = 0; definition->words[i]; i++) {
        int bytes = scalar_bytes(definition->words[i]);
        words_add(
            &parameters,
            text_format("%sword%d", definition->words[i] == WORD_REAL ? "double " : "void *", i));
        words_add(&arguments, text_format(bytes ? "host%d" : "word%d", i));
        if (!bytes)
            continue;
        g_string_append_printf(
            before, "long room%d[2]; void *host%d = cufc_host_scalar(word%d, room%d, %d);\n", i, i,
            i, i, bytes);
        g_string_append_printf(after, "cufc_return_scalar(word%d, host%d, %d);\n", i, i, bytes);
    }
    const char *list = words_join(parameters, ", "), *type = definition->module,
               *name = definition->name;
    g_string_append_printf(code,
                           "%s __real_%s_(%s);\n%s __wrap_%s_(%s) {\n%s%s result = "
                           "__real_%s_(%s);\n%sreturn result; }\n",
                           type, name, list, type, name, list, before->str, type, name,
                           words_join(arguments, ", "), after->str);
}

// One adapter serves every caller, so they must all be alike.
static bool can_adapt(const Linkage *call, Fit fit, const Linkage *definition, LinkageList group)
{
    VEC_EACH (other, group)
        if (other->role == LINK_CALLS &&
            (is_corrected(other, group) || fit_of(other, definition) != fit ||
             (fit == FIT_NEEDS_ADDRESSES && other->words != call->words)))
            return false;
    return fit == FIT_LACKS_SHAPE || !strchr(call->words, WORD_OTHER);
}

static const char *disagreement(const Linkage *call, Fit fit, const Linkage *definition)
{
    if (fit == FIT_NEEDS_COPIES)
        return text_format("'%s' uses a host scalar (%s), but is given a device one (%s)",
                           call->name, place_of(definition), place_of(call));
    if (fit == FIT_LACKS_SHAPE)
        return text_format("'%s' has an assumed-shape dummy (%s), but is called without an "
                           "interface that says so (%s)",
                           call->name, place_of(definition), place_of(call));
    return text_format("'%s' has a dummy of explicit shape or assumed size (%s), but is called "
                       "through an interface that says assumed-shape (%s)",
                       call->name, place_of(definition), place_of(call));
}

// Returns whether it wrote an adapter.
static bool adapt_procedure(GString *code, LinkageList group)
{
    const Linkage *definition = definition_in(group), *call = NULL;
    VEC_EACH (each, group)
        if (definition && !call && each->role == LINK_CALLS && !is_corrected(each, group) &&
            fit_of(each, definition) != FIT_EXACT)
            call = each;
    if (!call)
        return false;
    Fit fit = fit_of(call, definition);
    if (fit == FIT_NEEDS_COPIES && *definition->module && !strchr(definition->words, WORD_OTHER)) {
        write_copying_adapter(code, definition);
        return true;
    }
    const char *cause = disagreement(call, fit, definition);
    if (fit == FIT_NEEDS_COPIES || !can_adapt(call, fit, definition, group)) {
        error_at((Location){0}, "%s; make the interface match the definition", cause);
        return false;
    }
    if (fit == FIT_LACKS_SHAPE) {
        warning_at((Location){0}, "%s; the program stops if it gets there", cause);
        g_string_append_printf(code, "void __wrap_%s_(void) { cufc_stop_without_shape(\"%s\"); }\n",
                               call->name, call->name);
    } else {
        warning_at((Location){0}, "%s; the definition is followed", cause);
        write_adapter(code, call, definition);
    }
    return true;
}

static const char *compile_adapters(const char *code, const Build *build)
{
    static const char PROTOTYPES[] = "void *cufc_bare_address(void *, const char *);\n"
                                     "void *cufc_host_scalar(void *, void *, int);\n"
                                     "void cufc_return_scalar(void *, void *, int);\n"
                                     "void cufc_stop_without_shape(const char *);\n";
    const char *source = workspace_path("adapters.c"), *object = workspace_path("adapters.o");
    if (file_write(source, text_format("%s%s", PROTOTYPES, code)))
        process_run(WORDS(build->tools->c, "-O2", "-fPIC", "-c", source, "-o", object));
    return object;
}

StringList externals_adapt(LinkageList linkages, const Build *build)
{
    GHashTable *groups = arena_table();
    StringList names = {0}, words = {0};
    VEC_EACH (each, linkages) {
        LinkageList *group = g_hash_table_lookup(groups, each->name);
        if (!group) {
            g_hash_table_insert(groups, (void *)each->name, group = NEW(LinkageList));
            words_add(&names, each->name);
        }
        VEC_PUSH(*group, *each);
    }
    GString *code = text_buffer();
    VEC_EACH (name, names)
        if (adapt_procedure(code, *(LinkageList *)g_hash_table_lookup(groups, *name)))
            words_add(&words, text_format("-Wl,--wrap=%s_", *name));
    if (words.count && !error_count())
        words_add(&words, compile_adapters(code->str, build));
    return words;
}

StringList externals_supply(LinkageList linkages, const char *messages)
{
    StringList names = {0}, words = {0};
    VEC_EACH (offer, linkages) {
        if (offer->role != LINK_OFFERS || words_contain(names, offer->name) ||
            !strstr(messages, text_format("undefined reference to `%s_'", offer->name)))
            continue;
        warning_at((Location){0},
                   "'%s' is called (%s) but not imported; that of module '%s' is taken",
                   offer->name, place_of(offer), offer->module);
        words_add(&names, offer->name);
        words_add(&words, text_format("-Wl,--defsym=%s_=__%s_MOD_%s", offer->name, offer->module,
                                      offer->name));
    }
    return words;
}
