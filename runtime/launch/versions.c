// The versions of a kernel that were compiled at run time. Each is known by the macros that
// cufc/platform/special.cuh reads.
#include "launch/launch.h"

#include "core/stop.h"

#include <cufc/mapping.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_VERSIONS = 16,
    CROWDING_BYTES = 256, // of scratch on the chip for each thread, past which few threads fit
    ALL_REGISTERS_BYTES = 640,
    MANY_REGISTERS = 128,
};

// A cooperative grid was sized for the general kernel, whose occupancy may be higher.
bool cufc_may_specialise(const cufc_launch *launch)
{
    const char *setting = getenv("CUFC_SPECIALISE");
    if (setting && strcmp(setting, "0") == 0)
        return false;
    return CUFC_HAS_GPU && launch->kernel->source &&
           !(launch->kernel->traits & CUFC_KERNEL_COOPERATIVE);
}

int64_t cufc_register_limit(const cufc_kernel *kernel)
{
    static const char FLAG[] = "--maxrregcount=";
    for (const char *const *flag = kernel->source->flags; *flag; flag++)
        if (strncmp(*flag, FLAG, strlen(FLAG)) == 0)
            return strtol(*flag + strlen(FLAG), NULL, 10);
    return 0;
}

// A constant size makes the compiler unroll loops by itself, which only helps arrays in registers.
// But a kernel that is short of registers has loops too large for that, and gains from every
// constant.
static void print_keys(FILE *text, const cufc_launch *launch, uint64_t unrolled, bool wants_all)
{
    const cufc_kernel *kernel = launch->kernel;
    const uint64_t short_loops = cufc_short_loops(launch);
    int64_t greatest = 0;
    fputs("#define CUFC_SPECIAL_KEYS ", text);
    for (int number = 0; number < kernel->source->key_count; number++) {
        int64_t value = CUFC_KEY_VARIES;
        for (int position = 0; position < kernel->key_count; position++)
            if (kernel->keys[position].number == number &&
                (wants_all || (kernel->keys[position].indexes & unrolled) ||
                 (kernel->keys[position].loops & short_loops)))
                value = cufc_key_value(launch, position, short_loops);
        fprintf(text, "{%d, %" PRId64 "}, ", value != CUFC_KEY_VARIES,
                value == CUFC_KEY_VARIES ? 0 : value);
        greatest = cufc_greatest(greatest, value == CUFC_KEY_VARIES ? 0 : llabs(value));
    }
    fputs("{}\n", text);
    if (short_loops)
        fprintf(text, "#define CUFC_SPECIAL_GREATEST_BOUND %" PRId64 "\n", greatest);
}

static void print_arrays(FILE *text, const cufc_launch *launch, const cufc_choice *choices,
                         cufc_lanes lanes)
{
    const cufc_kernel *kernel = launch->kernel;
    cufc_scratch_place places[kernel->array_count + 1];
    if (lanes.count)
        cufc_lay_out(kernel, choices, CUFC_PLACE_SHARED, lanes.items, places);
    fputs("#define CUFC_SPECIAL_ARRAYS ", text);
    for (int number = 0; number < kernel->source->scratch_count; number++) {
        cufc_choice choice = {.placement = CUFC_PLACE_AUTO};
        cufc_scratch_place place = {0};
        bool may_spill = true;
        for (int position = 0; choices && position < kernel->array_count; position++)
            if (kernel->arrays[position].number == number) {
                choice = choices[position];
                place = lanes.count ? places[position] : place;
                may_spill = cufc_may_spill(launch, choices, position);
            }
        fprintf(text, "{cufc_placement(%d), %" PRId64 ", %d, %lld, %lld, %" PRId64 "}, ",
                choice.placement,
                choice.placement == CUFC_PLACE_FIXED || lanes.count ? choice.capacity : 0,
                may_spill, place.start, place.lane_bytes, choice.on_chip);
    }
    fputs("{}\n", text);
}

typedef struct {
    uint64_t unrolled;
    int64_t register_bytes, shared_bytes;
    bool uses_pool;
} Totals;

static Totals totals_of(const cufc_kernel *kernel, const cufc_choice *choices)
{
    Totals totals = {.uses_pool = !choices};
    for (int position = 0; choices && position < kernel->array_count; position++) {
        const cufc_choice *choice = &choices[position];
        int64_t bytes = choice->capacity * kernel->arrays[position].element_bytes;
        totals.unrolled |= (uint64_t)choice->unrolled << kernel->arrays[position].number % 63;
        totals.register_bytes += choice->unrolled ? bytes : 0;
        totals.shared_bytes += choice->placement == CUFC_PLACE_SHARED ? bytes : 0;
        totals.uses_pool |= choice->placement == CUFC_PLACE_POOL;
    }
    return totals;
}

// Left to itself, the assembler answers heavy spilling by using few registers for many blocks.
static void print_tuning(FILE *text, const cufc_launch *launch, Totals totals)
{
    bool has_few_threads = totals.register_bytes + totals.shared_bytes >= CROWDING_BYTES ||
                           cufc_size_of_grid(launch) != CUFC_GRID_FULL;
    if (cufc_register_limit(launch->kernel)) // bounds would override it
        fputs("#define CUFC_DEFAULT_BOUNDS\n", text);
    else
        fprintf(text, "#define CUFC_DEFAULT_BOUNDS __launch_bounds__(%" PRId64 "%s)\n",
                cufc_round_up(cufc_volume(launch->block), CUFC_WARP),
                totals.register_bytes >= ALL_REGISTERS_BYTES ? ", 1" : "");
    fprintf(text, "#define CUFC_SPECIAL_UNROLLED %#" PRIx64 "\n", totals.unrolled);
    fprintf(text, "#define CUFC_SPECIAL_POOL %d\n", totals.uses_pool);
    fprintf(text, "#define CUFC_SPECIAL_FEW_THREADS %d\n", has_few_threads);
}

static void print_lanes(FILE *text, const cufc_launch *launch, cufc_lanes lanes, Totals totals)
{
    fprintf(text, "#define CUFC_SPECIAL_LANES %d\n", lanes.count);
    fprintf(text, "#define CUFC_SPECIAL_ITEMS %d\n", lanes.items);
    fprintf(text, "#define CUFC_SPECIAL_BLOCK %u, %u, %u\n", launch->block.x, launch->block.y,
            launch->block.z);
    fprintf(text, "#define CUFC_DEFAULT_BOUNDS __launch_bounds__(%d, %d)\n",
            lanes.count * lanes.items, lanes.blocks);
    fprintf(text, "#define CUFC_SPECIAL_UNROLLED %#" PRIx64 "\n",
            totals.unrolled | (uint64_t)lanes.unrolled << 63);
    // The fewer the threads, the more registers each has for values that it loads early or holds.
    const int64_t threads =
        lanes.blocks * cufc_round_up((int64_t)lanes.count * lanes.items, CUFC_WARP);
    const int64_t registers = launch->card->registers_per_processor / cufc_greatest(threads, 1);
    const int64_t spare = cufc_least(registers, 255) - launch->loaded->general.registers;
    fprintf(text, "#define CUFC_STRIP %d\n", registers >= 112 ? 16 : 8);
    fprintf(text, "#define CUFC_BYTES_AHEAD %d\n",
            lanes.count > 1 || spare < 80    ? 64
            : registers < 400 || spare < 160 ? 128
                                             : 256);
    fprintf(text, "#define CUFC_SPECIAL_POOL 0\n#define CUFC_SPECIAL_FEW_THREADS 0\n");
}

static char *macros_for(const cufc_launch *launch, const cufc_choice *choices, cufc_lanes lanes)
{
    char *macros = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&macros, &length);
    if (!text)
        cufc_stop(NULL, "the host is out of memory");
    fprintf(text, "#define CUFC_SPECIAL_KERNEL %d\n", launch->kernel->number);
    if (launch->wide_index || cufc_has_vast_scratch(launch))
        fputs("#define CUFC_WIDE_INDEX 1\n", text);
    if (launch->request->mapping && launch->request->mapping->order == CUFC_ORDER_TEAMS)
        fprintf(text, "#define CUFC_SPECIAL_TEAM %u\n#define CUFC_SPECIAL_PARTS %d\n",
                launch->block.y, launch->grid.y > 1);
    Totals totals = totals_of(launch->kernel, choices);
    if (lanes.count)
        print_lanes(text, launch, lanes, totals);
    else
        print_tuning(text, launch, totals);
    print_keys(text, launch, totals.unrolled,
               lanes.count || (choices && launch->loaded->general.registers >= MANY_REGISTERS));
    print_arrays(text, launch, choices, lanes);
    fclose(text);
    return macros;
}

// Takes the macros over. Without `may_compile`, it only looks among the versions that there are.
static cufc_code *code_for(const cufc_launch *launch, char *macros, bool may_compile)
{
    cufc_loaded *loaded = launch->loaded;
    cufc_code *code = loaded->special;
    while (code && strcmp(code->choices, macros) != 0)
        code = code->next;
    if (code || !may_compile) {
        free(macros);
        return code && code->entry ? code : NULL;
    }
    code = cufc_zeroed(1, sizeof *code);
    *code = (cufc_code){
        .entry = cufc_compile(launch, macros), .choices = macros, .next = loaded->special};
    loaded->special = code;
    if (!code->entry)
        return NULL;
    cufc_check(cufc_describe_code(code), launch->kernel->site, "loading the specialised kernel");
    cufc_check(cufc_apply_settings(loaded, code), launch->kernel->site, "setting its attributes");
    cufc_make_room_for_recursion(launch->kernel, code);
    return code;
}

cufc_code *cufc_special_code(const cufc_launch *launch, const cufc_choice *choices,
                             cufc_lanes lanes)
{
    cufc_loaded *loaded = launch->loaded;
    const cufc_code *latest = loaded->special;
    cufc_code *code = code_for(launch, macros_for(launch, choices, lanes),
                               !choices || loaded->versions < MOST_VERSIONS);
    loaded->versions += choices && loaded->special != latest;
    return code;
}

cufc_code *cufc_code_by_reference(const cufc_launch *launch, const cufc_code *code)
{
    char *plain = macros_for(launch, NULL, (cufc_lanes){0}), *macros = NULL;
    if (asprintf(&macros, "#define CUFC_SPECIAL_REFERENCE\n%s",
                 code->choices ? code->choices : plain) < 0)
        cufc_stop(NULL, "the host is out of memory");
    free(plain);
    return code_for(launch, macros, true);
}
