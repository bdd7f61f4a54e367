// What the device header's functions do.
#include "ir/facts.h"

#include <string.h>

// A name comes before the shorter ones that it starts with.
static const IrLibraryRow ROWS[] = {
    {"cufc_barrier_team_gather", IR_EFFECT_BARRIER, "u"},
    {"cufc_barrier_", IR_EFFECT_BARRIER, "r"},
    {"cufc_warp_", IR_EFFECT_WARP, "u"},
    {"cufc_grid_", IR_EFFECT_GRID | IR_EFFECT_BARRIER, "u"},
    {"cufc_cluster_", IR_EFFECT_CLUSTER | IR_EFFECT_BARRIER, "u"},
    {"cufc_fence_", IR_EFFECT_FENCE, "au"},
    {"cufc_atomic_accumulate", IR_EFFECT_ATOMIC, "c"},
    {"cufc_atomic_cas", IR_EFFECT_ATOMIC | IR_EFFECT_LOCK, "au"},
    {"cufc_atomic_exch", IR_EFFECT_ATOMIC | IR_EFFECT_LOCK, "au"},
    {"cufc_atomic_", IR_EFFECT_ATOMIC, "au"},
    {"cufc_heap_", IR_EFFECT_HEAP, "u"},
    {"cufc::print_", IR_EFFECT_OUTPUT, "ur"},
    {"cufc::c::print", IR_EFFECT_OUTPUT, "r"},
    {"cufc::random_number", IR_EFFECT_OUTPUT, "w"},
    {"clock", IR_EFFECT_OUTPUT, "r"},
    {"cufc_clock", IR_EFFECT_OUTPUT, "r"},
    {"cufc_native_clock", IR_EFFECT_OUTPUT, "r"},
    {"cufc_global_timer", IR_EFFECT_OUTPUT, "r"},
    {"cufc_gpu_time", IR_EFFECT_OUTPUT, "w"},
    {"cufc::claim_saved", IR_EFFECT_ATOMIC, "er"},
    {"cufc::point_at", 0, "we"},
    {"cufc::copy_string", 0, "fr"},
    {"cufc::copy_bytes", 0, "fr"},
    {"cufc::sine_and_cosine", 0, "w"},
    {"cufc::split_exponent", 0, "w"},
    {"cufc::c::memmove", 0, "fr"},
    {"cufc::c::strcpy", 0, "fr"},
    {"cufc::c::strncpy", 0, "fr"},
    {"cufc::c::strchr", 0, "e"},
    {"cufc::plan::select", 0, "rf"},
    {"cufc::", 0, "r"},
    {"memcpy", 0, "fr"},
    {"memset", 0, "f"},
    {"cufc_sincos", 0, "w"},
    {"sincos", 0, "w"},
    {"__sincos", 0, "w"},
    {"frexp", 0, "w"},
    {"modf", 0, "w"},
    {"remquo", 0, "w"},
    {"", 0, "u"},
};

// The header marks these CUFC_ANYWHERE, or they are the C library's.
static const char ON_HOST[] =
    " cufc::abs cufc::sqrt cufc::exp cufc::log cufc::log10 cufc::sin cufc::cos cufc::tan cufc::atan"
    " cufc::acos cufc::tanh cufc::aint cufc::anint cufc::floor cufc::ceiling cufc::pow cufc::mod"
    " cufc::sign cufc::modulo cufc::square cufc::integer_abs cufc::integer_sign "
    "cufc::integer_modulo"
    " cufc::lie_apart<true>"
    " cufc::with_merit cufc::power cufc::half_power cufc::power_of_ten cufc::integer_power abs "
    "labs sqrt ceil floor cufc::long_double_of ";

bool ir_runs_on_host(const char *function)
{
    g_autofree char *word = g_strconcat(" ", function, " ", NULL);
    return strstr(ON_HOST, word) || g_str_has_prefix(function, "cufc::plan::");
}

bool ir_is_quick_function(const char *function)
{
    static const char *const NAMES[] = {"cufc::abs", "cufc::rounded", "cufc::sign", "cufc::square",
                                        "fabs",      "fabsf",         "fmax",       "fmaxf",
                                        "fmin",      "fminf",         NULL};
    return function && g_strv_contains(NAMES, function);
}

const IrLibraryRow *ir_library_row(const char *function)
{
    const IrLibraryRow *row = ROWS;
    while (strncmp(function, row->prefix, strlen(row->prefix)) != 0)
        row++;
    return row;
}
