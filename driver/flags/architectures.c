// Chooses the GPU architectures to build for.
#include "driver/flags/architectures.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"

#include <stdlib.h>

// A makefile that names no later architecture is more likely to be old than its machine is.
enum { VOLTA = 70 };

// Every CUDA 12 and 13 toolkit builds these, and later cards compile the PTX of the last.
static const char PORTABLE[] = "75 80 90";
static const char GENERATIONS[] = "70 75 80 90 100 110 120";

static int number_of(const char *architecture)
{
    return (int)strtol(architecture, NULL, 10);
}

static int compare_architectures(const void *left, const void *right)
{
    return number_of(*(const char *const *)left) - number_of(*(const char *const *)right);
}

StringList local_cards(void)
{
    const char *answer =
        process_query(WORDS("nvidia-smi", "--query-gpu=compute_cap,name", "--format=csv,noheader"));
    return words_split(answer ? answer : "", "\n");
}

static StringList local_architectures(void)
{
    StringList cards = local_cards(), found = {0};
    VEC_EACH (card, cards) {
        StringList parts = words_split(*card, ".,");
        if (parts.count > 2)
            words_add_once(&found, text_format("%s%s", parts.items[0], parts.items[1]));
    }
    return found;
}

static StringList known_architectures(const Toolchain *tools)
{
    static StringList known;
    if (!known.count) {
        const char *answer = process_query(WORDS(tools->nvcc, "--list-gpu-code"));
        known = words_split(answer && *answer ? answer : PORTABLE, "sm_ \n");
        qsort(known.items, (size_t)known.count, sizeof *known.items, compare_architectures);
    }
    return known;
}

int oldest_architecture(const Toolchain *tools)
{
    return number_of(known_architectures(tools).items[0]);
}

static void add_known(StringList *chosen, StringList wanted, const Toolchain *tools)
{
    VEC_EACH (each, wanted)
        if (words_contain(known_architectures(tools), *each))
            words_add_once(chosen, *each);
}

static bool is_retired(const char *name, const Toolchain *tools)
{
    return g_ascii_isdigit(*name) && number_of(name) < number_of(PORTABLE) &&
           !words_contain(known_architectures(tools), name);
}

void architectures_warn(const Build *build)
{
    const char *wanted = build->options->toolkit_version;
    const char *found = wanted ? toolkit_version(build->tools) : NULL;
    if (found && !text_equal(found, wanted))
        mild_warning_at((Location){0}, "'cuda%s' is ignored: CUDA %s is used (see CUDA_HOME)",
                        wanted, found);
    VEC_EACH (name, build->options->architectures)
        if (is_retired(*name, build->tools))
            mild_warning_at((Location){0}, "the architecture 'cc%s' is retired, and is left out",
                            *name);
}

StringList build_architectures(const Build *build)
{
    const Toolchain *tools = build->tools;
    StringList chosen = {0}, usual = {0};
    VEC_EACH (name, build->options->architectures)
        if (text_equal(*name, "all"))
            add_known(&chosen, words_split(GENERATIONS, " "), tools);
        else if (text_equal(*name, "native"))
            add_known(&chosen, local_architectures(), tools);
        else if (words_contain(known_architectures(tools), *name))
            words_add_once(&chosen, *name);
        else if (!is_retired(*name, tools))
            error_at((Location){0}, "this CUDA toolkit has no architecture 'cc%s'; it has %s",
                     *name, words_join(known_architectures(tools), ", "));
    bool names_recent = false;
    VEC_EACH (each, chosen)
        names_recent |= number_of(*each) >= VOLTA;
    if (!names_recent) {
        add_known(&usual, local_architectures(), tools);
        add_known(&chosen, usual.count ? usual : words_split(PORTABLE, " "), tools);
    }
    if (!chosen.items) // a toolkit that has retired all of those
        return WORDS(known_architectures(tools).items[0]);
    qsort(chosen.items, (size_t)chosen.count, sizeof *chosen.items, compare_architectures);
    return chosen;
}

StringList architectures_flags(StringList architectures)
{
    StringList flags = WORDS("-Wno-deprecated-gpu-targets");
    VEC_EACH (each, architectures)
        words_add(&flags, text_format("-gencode=arch=compute_%s,code=sm_%s", *each, *each));
    const char *last = VEC_LAST(architectures);
    words_add(&flags, text_format("-gencode=arch=compute_%s,code=compute_%s", last, last));
    if (architectures.count > 1)
        words_add(&flags, "--threads=0");
    return flags;
}
