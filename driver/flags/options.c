// Reads the command line: looks flags up in their tables, and sorts inputs by suffix.
#include "driver/flags/options.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/flags/flags.h"
#include "driver/flags/identity.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <string.h>

#define MEMBER(Type, options, offset) (*(Type *)((char *)(options) + (offset)))

typedef struct {
    const char *names; // between blanks
    Input input;
} InputRow;

static const InputRow SUFFIXES[] = {
    {"cuf CUF", {.kind = INPUT_FORTRAN, .preprocess = true, .cuda = true}},
    {"f90 f95 f03 f08 f18", {.kind = INPUT_FORTRAN}},
    {"F90 F95 F03 F08 F18", {.kind = INPUT_FORTRAN, .preprocess = true}},
    {"f for ftn f77", {.kind = INPUT_FORTRAN, .fixed_form = true}},
    {"F FOR FTN F77 fpp FPP", {.kind = INPUT_FORTRAN, .fixed_form = true, .preprocess = true}},
    {"c", {.kind = INPUT_C}},
    {"cu", {.kind = INPUT_CUDA_C}},
    {"cc cpp cxx c++ C s S", {.kind = INPUT_OTHER_SOURCE}},
    {0},
};

static const InputRow LANGUAGES[] = {
    {"f95", {.kind = INPUT_FORTRAN}},
    {"f95-cpp-input", {.kind = INPUT_FORTRAN, .preprocess = true}},
    {"f77", {.kind = INPUT_FORTRAN, .fixed_form = true}},
    {"f77-cpp-input", {.kind = INPUT_FORTRAN, .fixed_form = true, .preprocess = true}},
    {"c", {.kind = INPUT_C}},
    {"cu", {.kind = INPUT_CUDA_C}},
    {0},
};

static const Input *find_input_row(const InputRow *rows, const char *name)
{
    for (; rows->names; rows++)
        if (words_contain(words_split(rows->names, " "), name))
            return &rows->input;
    return NULL;
}

void flags_set_language(Options *options, const char *name)
{
    options->language = find_input_row(LANGUAGES, name);
    if (!options->language && !text_equal(name, "none"))
        error_at((Location){0}, "unknown language '%s' after '-x'", name);
}

static void add_input(Options *options, const char *path)
{
    const char *dot = strrchr(path, '.');
    const Input *row = options->language;
    if (!row && dot)
        row = find_input_row(SUFFIXES, dot + 1);
    Input input = row ? *row : (Input){.kind = INPUT_LINKER};
    input.path = path;
    VEC_PUSH(options->inputs, input);
}

// Several readers need the text, so it is kept in a file.
static void add_standard_input(Options *options)
{
    static const Input FREE_FORM = {.kind = INPUT_FORTRAN, .preprocess = true};
    const char *text = file_read("/dev/stdin", NULL);
    Input input = options->language ? *options->language : FREE_FORM;
    input.path = path_join(workspace_folder(), "stdin");
    if (file_write(input.path, text ? text : ""))
        VEC_PUSH(options->inputs, input);
}

// Whether `word` is among `names`, leaving aside a value and a `no` before the name proper.
static bool is_listed(const char *names, const char *word)
{
    GString *name = g_string_append_len(text_buffer(), word, (gssize)strcspn(word, "=:"));
    gssize start = g_str_has_prefix(word, "-M") ? 2 : (gssize)strspn(word, "-");
    StringList list = words_split(names, " ");
    if (!words_contain(list, name->str) && g_str_has_prefix(name->str + start, "no"))
        g_string_erase(name, start, 2);
    return words_contain(list, name->str);
}

// The part of `word` after the flag's name and separator, or NULL if it is another flag.
static const char *match(const Flag *flag, const char *word)
{
    if (flag->form == LIST)
        return is_listed(flag->name, word) ? "" : NULL;
    if (!g_str_has_prefix(word, flag->name))
        return NULL;
    const char *rest = word + strlen(flag->name);
    if (!*rest || flag->form == PREFIX || flag->form == VALUE)
        return rest;
    return flag->form != EXACT && strchr("=:", *rest) ? rest + 1 : NULL;
}

static const Flag *find_flag(const Flag *table, const char *word)
{
    for (; table->name; table++)
        if (match(table, word))
            return table;
    return NULL;
}

static void hand_on(Options *options, int to, const char *word)
{
    if (to & TO_FORTRAN)
        VEC_PUSH(options->fortran_flags, word);
    if (to & TO_C)
        VEC_PUSH(options->c_flags, word);
    if (to & TO_CPU_KERNELS)
        VEC_PUSH(options->cpu_kernel_flags, word);
    if (to & TO_LINK)
        VEC_PUSH(options->link_flags, word);
    if (to & TO_LINK_IN_PLACE)
        VEC_PUSH(options->inputs, (Input){.path = word, .kind = INPUT_LINKER});
}

static void apply(Options *options, const Flag *flag, const char *word, const char *value)
{
    if (flag->refusal)
        error_at((Location){0}, "'%s' cannot be used: %s", word, flag->refusal);
    if (flag->warning)
        words_add_once(&options->ignored_flags,
                       text_format("'%s' is ignored: %s", word, flag->warning));
    if (flag->sets)
        MEMBER(bool, options, flag->sets) = true;
    if (flag->clears)
        MEMBER(bool, options, flag->clears) = false;
    if (flag->on)
        MEMBER(Choice, options, flag->on) = CHOICE_ON;
    if (flag->off)
        MEMBER(Choice, options, flag->off) = CHOICE_OFF;
    if (flag->stores)
        MEMBER(const char *, options, flag->stores) = flag->form == EXACT ? flag->name : value;
    if (flag->appends)
        words_add(&MEMBER(StringList, options, flag->appends), value);
    if (flag->nvcc)
        words_add_split(&options->nvcc_flags, flag->nvcc);
    if (flag->means) {
        StringList words = words_split(flag->means, " ");
        if (g_str_has_suffix(flag->means, "="))
            VEC_LAST(words) = text_format("%s%s", VEC_LAST(words), value);
        flags_apply(options, words_terminated(words));
    }
    if (flag->handle)
        flag->handle(options, value);
}

// Returns how many words the flag took.
static int apply_flag(Options *options, const char *const *words)
{
    if (text_equal(words[0], "-")) {
        add_standard_input(options);
        return 1;
    }
    const Flag *tables[] = {CUFC_FLAGS, VENDOR_FLAGS, GNU_FLAGS}, *flag = NULL;
    for (size_t i = 0; !flag && i < G_N_ELEMENTS(tables); i++)
        flag = find_flag(tables[i], words[0]);
    if (!flag) {
        words_add(&options->unknown_flags, words[0]);
        return 1;
    }
    bool needs_value = flag->form == VALUE || flag->form == EQUALS;
    bool separate = needs_value && text_equal(words[0], flag->name);
    const char *value = separate ? words[1] : match(flag, words[0]);
    if (!value || (flag->form == EQUALS && !*value)) {
        error_at((Location){0}, "'%s' needs a value", words[0]);
        return 1;
    }
    hand_on(options, flag->to, words[0]);
    if (separate)
        hand_on(options, flag->to, value);
    apply(options, flag, words[0], value);
    return separate ? 2 : 1;
}

void flags_apply_list(Options *options, const Flag *table, const char *name, const char *list)
{
    StringList items = words_split(list, ",");
    VEC_EACH (item, items) {
        const Flag *flag = find_flag(table, *item);
        if (flag)
            apply(options, flag, *item, match(flag, *item));
        else
            error_at((Location){0}, "unknown item '%s' in '%s=%s'", *item, name, list);
    }
}

// `text` is split as a shell would split it, but nothing in it is expanded.
static void apply_quoted_words(Options *options, const char *text, const char *origin)
{
    char **words = NULL;
    g_autoptr(GError) failure = NULL;
    if (g_shell_parse_argv(text, NULL, &words, &failure))
        flags_apply(options, arena_adopt(words, (GDestroyNotify)g_strfreev));
    else if (failure->code != G_SHELL_ERROR_EMPTY_STRING)
        error_at((Location){0}, "%s: %s", origin, failure->message);
}

static void apply_response_file(Options *options, const char *path)
{
    enum { DEEPEST = 16 };
    static int depth;
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (depth == DEEPEST) {
        error_at((Location){0}, "the response file '%s' includes itself", path);
    } else if (!g_file_get_contents(path, &text, NULL, &failure)) {
        error_at((Location){0}, "%s", failure->message);
    } else {
        depth++;
        apply_quoted_words(options, g_strdelimit(text, "\r", ' '), path);
        depth--;
    }
}

void flags_apply(Options *options, const char *const *words)
{
    while (*words) {
        if (**words == '-')
            words += apply_flag(options, words);
        else if (**words == '@' && !error_count())
            apply_response_file(options, *words++ + 1);
        else
            add_input(options, *words++);
    }
}

Options *options_parse(char **arguments)
{
    Options *options = NEW(Options);
    options->vendor_name = identity_vendor_name(arguments[0]);
    options->backend = g_getenv("CUFC_BACKEND");
    const char *checks = g_getenv("CUFC_CHECK");
    options->checks = checks && *checks && !text_equal(checks, "0");
    flags_apply(options, (const char *const *)arguments + 1);
    if (g_getenv("CUFC_FLAGS"))
        apply_quoted_words(options, g_getenv("CUFC_FLAGS"), "CUFC_FLAGS");
    options->checks &= !options->building_runtime;
    VEC_EACH (flag, options->unknown_flags)
        if (!options->forgive_unknown_flags)
            error_at((Location){0}, "unknown flag '%s'", *flag);
    if (options->real8_intrinsics && !options->real8)
        error_at((Location){0}, "'-Mr8intrinsics' cannot be used without '-r8'");
    return options;
}

bool options_ask_to_link(const Options *options)
{
    return !(options->compile_only || options->preprocess_only || options->syntax_only ||
             options->dependencies_only || options->scan || options->emit_folder);
}
