// Judges selectors against what cufc compiles for: NVIDIA's GPUs, and this host.
#include "parser/directives/selectors.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#ifdef __aarch64__
#define HOST_ARCHITECTURES " aarch64 arm "
#else
#define HOST_ARCHITECTURES " x86_64 x86 "
#endif

static const struct {
    const char *trait, *on_host, *on_device; // the properties that hold, between blanks
    int score;
} TRAITS[] = {
    {"kind", " any host cpu ", " any nohost gpu ", 1 << 8},
    {"arch", HOST_ARCHITECTURES, " nvptx nvptx64 ", 1 << 9},
    {"vendor", " nvidia ", " nvidia ", 0},
    {"extension", " match_all ", " match_all ", 0},
};

static const struct {
    const char *name;
    unsigned leaf;
} CONSTRUCTS[] = {{"target", LEAF_TARGET}, {"teams", LEAF_TEAMS}, {"parallel", LEAF_PARALLEL},
                  {"for", LEAF_FOR},       {"do", LEAF_FOR},      {"simd", LEAF_SIMD}};

static bool is_at(DirectiveTokenList tokens, int position, const char *text)
{
    return position < tokens.count && text_equal(tokens.items[position].text, text);
}

// The next `separator` outside brackets, or else the bracket that closes the list, or `end`.
static int next_of(DirectiveTokenList tokens, int position, int end, const char *separator)
{
    for (int depth = 0; position < end && (depth || !is_at(tokens, position, separator));
         position++) {
        depth += is_at(tokens, position, "(") + is_at(tokens, position, "{");
        depth -= is_at(tokens, position, ")") + is_at(tokens, position, "}");
        if (depth < 0)
            break;
    }
    return position;
}

// A number, perhaps in parentheses.
static bool read_number(DirectiveTokenList tokens, int first, int end, int64_t *value)
{
    while (end - first > 2 && is_at(tokens, first, "(") && is_at(tokens, end - 1, ")")) {
        first++;
        end--;
    }
    char *rest = NULL;
    *value = end == first + 1 ? strtoll(tokens.items[first].text, &rest, 0) : 0;
    return rest && !*rest;
}

// `name(properties)`, whose properties run from `first` up to `end`.
static void judge_trait(Selection *selection, DirectiveTokenList tokens, const char *name,
                        int first, int end, bool is_device)
{
    int64_t value = 0;
    if (is_at(tokens, first, "score")) {
        const int colon = next_of(tokens, first, end, ":");
        selection->unknown =
            read_number(tokens, first + 1, colon, &value) ? selection->unknown : "score";
        selection->score += CLAMP(value, 0, INT32_MAX);
        first = colon + 1;
    }
    if (text_equal(name, "condition") && read_number(tokens, first, end, &value)) {
        selection->holds &= value != 0;
        return;
    }
    for (size_t k = 0; k < G_N_ELEMENTS(TRAITS); k++) {
        if (!text_equal(name, TRAITS[k].trait))
            continue;
        bool all = true, any = false;
        for (; first < end; first += 2) {
            char *word = text_format(" %s ", tokens.items[first].text);
            const char *bare = text_format(" %s ", g_strstrip(g_strdelimit(word, "\"", ' ')));
            const bool holds = strstr(is_device ? TRAITS[k].on_device : TRAITS[k].on_host, bare);
            all &= holds;
            any |= holds;
        }
        if (text_equal(name, "extension") && !all)
            selection->unknown = name;
        else // programs list the spellings of an architecture
            selection->holds &= text_equal(name, "arch") ? any : all;
        selection->score += TRAITS[k].score;
        return;
    }
    selection->unknown = name;
}

static void judge_construct(Selection *selection, const char *name, SelectorContext context)
{
    unsigned leaf = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(CONSTRUCTS); k++)
        if (text_equal(name, CONSTRUCTS[k].name)) {
            leaf = CONSTRUCTS[k].leaf;
            selection->score += 1 << k;
        }
    if (leaf & context.possible & ~context.enclosing)
        selection->unknown = name;
    else
        selection->holds &= (leaf & context.enclosing) != 0;
}

Selection judge_selectors(DirectiveTokenList tokens, int first, int end, SelectorContext context)
{
    Selection selection = {.holds = true, .score = 1};
    for (int set = first; set < end; set = next_of(tokens, set, end, ",") + 1) {
        if (!is_at(tokens, set + 1, "=") || !is_at(tokens, set + 2, "{"))
            return (Selection){true, 0, tokens.items[set].text};
        const int close = next_of(tokens, set + 3, end, "}");
        for (int trait = set + 3, next; trait < close; trait = next + 1) {
            next = next_of(tokens, trait, close, ",");
            if (is_at(tokens, set, "construct"))
                judge_construct(&selection, tokens.items[trait].text, context);
            else
                judge_trait(&selection, tokens, tokens.items[trait].text, trait + 2, next - 1,
                            context.enclosing & LEAF_TARGET || is_at(tokens, set, "target_device"));
        }
    }
    selection.unknown = selection.holds ? selection.unknown : NULL;
    return selection;
}

ChosenDirective choose_directive(DirectiveTokenList tokens, SelectorContext context)
{
    ChosenDirective chosen = {0};
    int64_t best = -1;
    for (int clause = 1, end; clause < tokens.count;
         clause = end + 1 + is_at(tokens, end + 1, ",")) {
        end = next_of(tokens, clause + 2, tokens.count, ")");
        const bool is_guarded = is_at(tokens, clause, "when");
        const int colon = is_guarded ? next_of(tokens, clause + 2, end, ":") : clause + 1;
        if (!is_at(tokens, clause + 1, "(") || end >= tokens.count || colon == end ||
            !(is_guarded || is_at(tokens, clause, "default") || is_at(tokens, clause, "otherwise")))
            return (ChosenDirective){.unknown = tokens.items[clause].text};
        const Selection selection = is_guarded ? judge_selectors(tokens, clause + 2, colon, context)
                                               : (Selection){.holds = true};
        if (selection.unknown)
            return (ChosenDirective){.unknown = selection.unknown};
        if (selection.holds && selection.score > best) {
            best = selection.score;
            chosen =
                (ChosenDirective){is_at(tokens, colon + 1, "nothing") ? end : colon + 1, end, NULL};
        }
    }
    return chosen;
}
