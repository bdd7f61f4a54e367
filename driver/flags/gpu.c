// The items of -gpu=, which -Mcuda= and -ta= share.
#include "driver/flags/flags.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/words.h"

#include <string.h>

static void add_architecture(Options *options, const char *name)
{
    if (text_equal(name, "all-major"))
        name = "all";
    if (!g_regex_match_simple("^(all|native|\\d+[afx+]?)$", name, 0, 0))
        error_at((Location){0}, "unknown GPU architecture 'cc%s'", name);
    else if (g_ascii_isdigit(*name))
        words_add_once(&options->architectures, text_copy(name, strspn(name, G_CSET_DIGITS)));
    else
        words_add_once(&options->architectures, name);
}

static void set_max_registers(Options *options, const char *count)
{
    enum { MOST = 255 };
    if (!g_ascii_string_to_unsigned(count, 10, 1, MOST, NULL, NULL))
        error_at((Location){0}, "'maxregcount:%s' needs a number from 1 to %d", count, MOST);
    options->max_registers = count;
}

// Old makefiles give a bare toolkit version, as in -Mcuda=cc35,6.5.
static void set_bare_version(Options *options, const char *item)
{
    if (g_regex_match_simple("^\\d+\\.\\d+$", item, 0, 0))
        options->toolkit_version = item;
    else
        error_at((Location){0}, "unknown item '%s' in '-gpu='", item);
}

const Flag GPU_FLAGS[] = {
    {"cc", PREFIX, .handle = add_architecture},
    {"sm_", PREFIX, .handle = add_architecture},
    {"tesla", PREFIX, .means = "-gpu=cc10"},
    {"fermi", PREFIX, .means = "-gpu=cc20"},
    {"kepler", PREFIX, .means = "-gpu=cc35"},
    {"maxwell", PREFIX, .means = "-gpu=cc50"},
    {"pascal", PREFIX, .means = "-gpu=cc60"},
    {"volta", PREFIX, .means = "-gpu=cc70"},
    {"turing", PREFIX, .means = "-gpu=cc75"},
    {"ampere", PREFIX, .means = "-gpu=cc80"},
    {"cuda", PREFIX, .stores = OPTION(toolkit_version)},
    {"emu", EXACT, .means = "--backend=cpu"},

    {"managed", OPTIONAL, .sets = OPTION(managed)},
    {"unified", EXACT, .sets = OPTION(managed)},
    {"mem:managed", PREFIX, .sets = OPTION(managed)},
    {"mem:unified", PREFIX, .sets = OPTION(managed)},
    {"nomanaged", EXACT, .clears = OPTION(managed)},
    {"nounified", EXACT, .clears = OPTION(managed)},
    {"mem:separate", PREFIX, .clears = OPTION(managed)},

    {"zeroinit", EXACT, .sets = OPTION(zeroes_memory)},
    {"nozeroinit", EXACT, .clears = OPTION(zeroes_memory)},
    {"deepcopy", EXACT, .sets = OPTION(deep_copy)},
    {"nodeepcopy", EXACT, .clears = OPTION(deep_copy)},

    {"rdc", EXACT, .on = OPTION(relocatable)},
    {"nordc", EXACT, .off = OPTION(relocatable)},
    {"maxregcount", OPTIONAL, .handle = set_max_registers},
    {"fastmath", EXACT, .on = OPTION(fast_math)},
    {"nofastmath", EXACT, .off = OPTION(fast_math)},
    {"fma", EXACT, .on = OPTION(fused_multiply_add)},
    {"nofma", EXACT, .off = OPTION(fused_multiply_add)},
    {"ftz", EXACT, .sets = OPTION(flush_to_zero)},
    {"flushz", EXACT, .sets = OPTION(flush_to_zero)},
    {"noflushz", EXACT, .clears = OPTION(flush_to_zero)},
    {"lineinfo", EXACT, .on = OPTION(line_info)},
    {"nolineinfo", EXACT, .off = OPTION(line_info)},
    {"O", PREFIX, NO_EFFECT},
    {"debug", EXACT, .sets = OPTION(device_debug)},
    {"nodebug", EXACT, .clears = OPTION(device_debug)},
    {"ptxinfo", EXACT, .nvcc = "-Xptxas -v"},
    {"loadcache:L1", EXACT, .nvcc = "-Xptxas -dlcm=ca"},
    {"loadcache:L2", EXACT, .nvcc = "-Xptxas -dlcm=cg"},
    {"keep", PREFIX, .sets = OPTION(keep_device_files)},

    {"autocollapse autocompare beta cache charstring gvmode implicitsections "
     "interceptdeallocations "
     "L1 llvm lto madconst nvlamath nvvm pin pinned redundant required safecache stacklimit time "
     "tripcount unroll wait",
     LIST, NO_EFFECT},
    {"", PREFIX, .handle = set_bare_version},
    {0},
};
