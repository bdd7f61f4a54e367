// Chooses the GPU architectures to build for.
#include "driver/flags/architectures.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"

#include <stdlib.h>

// Kernels take their arguments as __grid_constant__, which Volta introduced.
enum { OLDEST_USABLE = 70 };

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
    const char *answer = process_query(WORDS(tools->nvcc, "--list-gpu-code"));
    StringList all = words_split(answer ? answer : PORTABLE, "sm_ \n"), usable = {0};
    VEC_EACH (each, all)
        if (number_of(*each) >= OLDEST_USABLE)
            words_add(&usable, *each);
    return usable;
}

static void add_known(StringList *chosen, StringList wanted, StringList known)
{
    VEC_EACH (each, wanted)
        if (words_contain(known, *each))
            words_add_once(chosen, *each);
}

static void warn_about_architecture(const char *name)
{
    warning_at((Location){0}, "the architecture 'cc%s' is retired, and is left out", name);
}

static void add_requested(StringList *chosen, const char *name, StringList known)
{
    if (text_equal(name, "all"))
        add_known(chosen, words_split(GENERATIONS, " "), known);
    else if (text_equal(name, "native"))
        add_known(chosen, local_architectures(), known);
    else if (words_contain(known, name))
        words_add_once(chosen, name);
    else if (number_of(name) < number_of(PORTABLE))
        warn_about_architecture(name);
    else
        error_at((Location){0}, "this CUDA toolkit has no architecture 'cc%s'; it has %s", name,
                 words_join(known, ", "));
}

static void check_toolkit_version(const char *wanted, const Toolchain *tools)
{
    const char *found = toolkit_version(tools);
    if (found && !text_equal(found, wanted))
        warning_at((Location){0}, "'cuda%s' is ignored: CUDA %s is used (see CUDA_HOME)", wanted,
                   found);
}

// Without a toolkit to ask, only what no usable toolkit has is known to be retired.
static void warn_about_retired(const Options *options)
{
    enum { OLDEST_TOOLKIT = 12 };
    if (options->toolkit_version && number_of(options->toolkit_version) < OLDEST_TOOLKIT)
        warning_at((Location){0}, "'cuda%s' is ignored: it is retired", options->toolkit_version);
    VEC_EACH (name, options->architectures)
        if (g_ascii_isdigit(**name) && number_of(*name) < OLDEST_USABLE)
            warn_about_architecture(*name);
}

StringList architectures_requested(const Options *options, const Toolchain *tools)
{
    StringList chosen = {0};
    if (!tools->on_gpu || !tools->nvcc) {
        warn_about_retired(options);
        return chosen;
    }
    if (options->toolkit_version)
        check_toolkit_version(options->toolkit_version, tools);
    StringList known = options->architectures.count ? known_architectures(tools) : chosen;
    VEC_EACH (name, options->architectures)
        add_requested(&chosen, *name, known);
    return chosen;
}

StringList build_architectures(const Build *build)
{
    StringList chosen = build->architectures;
    StringList local = chosen.count ? (StringList){0} : local_architectures();
    if (local.count)
        add_known(&chosen, local, known_architectures(build->tools));
    if (!chosen.count)
        return words_split(PORTABLE, " ");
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
