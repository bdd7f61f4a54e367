// The versions of a kernel that were compiled at run time. Each is known by the macros that
// cufc/special.cuh reads.
#include "launch/launch.h"

#include "host/stop.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VERSIONS = 16 };

bool cufc_may_specialise(const cufc_launch *launch)
{
    const char *setting = getenv("CUFC_SPECIALISE");
    return CUFC_HAS_GPU && launch->kernel->source && !(setting && strcmp(setting, "0") == 0);
}

static void print_keys(FILE *text, const cufc_launch *launch, bool is_special)
{
    const cufc_kernel *kernel = launch->kernel;
    fputs("#define CUFC_SPECIAL_KEYS ", text);
    for (int number = 0; number < kernel->source->key_count; number++) {
        int64_t value = CUFC_KEY_VARIES;
        for (int position = 0; is_special && position < kernel->key_count; position++)
            if (kernel->keys[position] == number)
                value = launch->request->keys[position];
        fprintf(text, "{%d, %" PRId64 "}, ", value != CUFC_KEY_VARIES,
                value == CUFC_KEY_VARIES ? 0 : value);
    }
    fputs("{}\n", text);
}

static void print_arrays(FILE *text, const cufc_kernel *kernel, const cufc_choice *choices)
{
    uint64_t unrolled = 0;
    bool uses_pool = !choices;
    fputs("#define CUFC_SPECIAL_ARRAYS ", text);
    for (int number = 0; number < kernel->source->scratch_count; number++) {
        cufc_choice choice = {CUFC_PLACE_AUTO, false, 0, NULL};
        for (int position = 0; choices && position < kernel->array_count; position++)
            if (kernel->arrays[position].number == number)
                choice = choices[position];
        fprintf(text, "{cufc_placement(%d), %" PRId64 "}, ", choice.placement,
                choice.placement == CUFC_PLACE_FIXED ? choice.capacity : 0);
        unrolled |= (uint64_t)choice.unrolled << number % 63;
        uses_pool |= choice.placement == CUFC_PLACE_POOL;
    }
    fprintf(text, "{}\n#define CUFC_SPECIAL_UNROLLED %#" PRIx64 "\n#define CUFC_SPECIAL_POOL %d\n",
            unrolled, uses_pool);
}

static char *macros_for(const cufc_launch *launch, const cufc_choice *choices)
{
    char *macros = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&macros, &length);
    if (!text)
        cufc_stop(NULL, "the host is out of memory");
    fprintf(text, "#define CUFC_SPECIAL_KERNEL %d\n", launch->kernel->number);
    fprintf(text, "#define CUFC_SPECIAL_THREADS %" PRId64 "\n",
            cufc_round_up(cufc_volume(launch->block), CUFC_WARP));
    if (launch->wide_index)
        fputs("#define CUFC_WIDE_INDEX 1\n", text);
    print_keys(text, launch, choices != NULL);
    print_arrays(text, launch->kernel, choices);
    fclose(text);
    return macros;
}

cufc_code *cufc_special_code(const cufc_launch *launch, const cufc_choice *choices)
{
    cufc_loaded *loaded = launch->loaded;
    char *macros = macros_for(launch, choices);
    cufc_code *code = loaded->special;
    while (code && strcmp(code->choices, macros) != 0)
        code = code->next;
    if (code || (choices && loaded->versions == MOST_VERSIONS)) {
        free(macros);
        return code && code->entry ? code : NULL;
    }
    code = cufc_zeroed(1, sizeof *code);
    *code = (cufc_code){
        .entry = cufc_compile(launch, macros), .choices = macros, .next = loaded->special};
    loaded->special = code;
    loaded->versions += choices != NULL;
    if (code->entry)
        cufc_check(cufc_describe_code(code), launch->kernel->site,
                   "loading the specialised kernel");
    return code->entry ? code : NULL;
}
