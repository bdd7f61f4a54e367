// The flags that are cufc's own.
#include "driver/flags/flags.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/words.h"
#include "ir/passes/passes.h"

static void set_scratch(Options *options, const char *place)
{
    if (!words_contain(words_split("auto fixed shared pool", " "), place))
        error_at((Location){0}, "'--scratch=%s': choose auto, fixed, shared or pool", place);
    options->scratch = place;
}

static void set_dump(Options *options, const char *pass)
{
    StringList passes = ir_pass_names();
    options->dump_after = *pass ? pass : VEC_LAST(passes);
    if (!words_contain(passes, options->dump_after))
        error_at((Location){0}, "'--dump-ir=%s': the passes are %s", pass,
                 words_join(passes, ", "));
}

const Flag CUFC_FLAGS[] = {
    {"--backend", EQUALS, .stores = OPTION(backend)},
    {"--emit", EQUALS, .stores = OPTION(emit_folder)},
    {"--dump-ir", OPTIONAL, .handle = set_dump},
    {"--scratch", EQUALS, .handle = set_scratch},
    {"--keep-arrays", EXACT, .sets = OPTION(keeps_arrays)},
    {"--check", EXACT, .sets = OPTION(checks)},
    {"--scan", EXACT, .sets = OPTION(scan)},
    {"--cudart=shared", EXACT, .on = OPTION(shared_cudart)},
    {"--cudart=static", EXACT, .off = OPTION(shared_cudart)},
    {"-Xnvcc", EQUALS, .appends = OPTION(nvcc_flags)},
    {"--runtime", EXACT, .sets = OPTION(building_runtime)},
    {"--cflags", EXACT, .sets = OPTION(print_cflags)},
    {"--libs", EXACT, .sets = OPTION(print_libs)},
    {"--doctor", EXACT, .sets = OPTION(doctor)},
    {"--help", EXACT, .sets = OPTION(help)},
    {"--version", EXACT, .sets = OPTION(version)},
    {0},
};
