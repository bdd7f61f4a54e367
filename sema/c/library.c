// The table of library functions. cufc/language/c_library.cuh defines those that CUDA lacks.
#include "sema/c/library.h"

#include "base/text.h"

#include <string.h>

#define ROW(name, signature, kind, device, real, cuda)                                             \
    {                                                                                              \
        name, signature, C_BUILTIN_##kind, device, real, cuda                                      \
    }
#define C(name, signature, kind, device) ROW(name, signature, kind, device, C_DOUBLE, false)
#define CUDA(name, signature, kind, device) ROW(name, signature, kind, device, C_DOUBLE, true)
#define CUDA_PURE(name, signature) CUDA(name, signature, PURE, name)

// A double function is followed by its float counterpart.
#define FAMILY(name, signature, kind, device, single_device, cuda)                                 \
    ROW(name, signature, kind, device, C_DOUBLE, cuda),                                            \
        ROW(name "f", signature, kind, single_device, C_FLOAT, cuda)
#define LONG(name, signature, kind, device)                                                        \
    ROW(name "l", signature, kind, device, C_LONG_DOUBLE, false)
#define MATH(name, signature) FAMILY(name, signature, PURE, name, name "f", false)
#define MATH_STORING(name, signature) FAMILY(name, signature, EFFECT, name, name "f", false)
#define CUDA_MATH(name, signature) FAMILY(name, signature, PURE, name, name "f", true)
#define COMPLEX(name, signature, own)                                                              \
    FAMILY(name, signature, PURE, "cufc::" own, "cufc::" own, false)
#define OWN(name, signature) C(name, signature, PURE, "cufc::c::" name)
#define OWN_STORING(name, signature) C(name, signature, EFFECT, "cufc::c::" name)

#define OPENMP(name) C(name, "i", PURE, "cufc_" name)

#define BITS(name)                                                                                 \
    C("__builtin_" name, "iu", PURE, "cufc::c::" name),                                            \
        C("__builtin_" name "l", "iL", PURE, "cufc::c::" name),                                    \
        C("__builtin_" name "ll", "iQ", PURE, "cufc::c::" name)
#define UPDATE(name)                                                                               \
    C("__atomic_fetch_" name, "TNTi", ATOMIC, "cufc_atomic_fetch_" name),                          \
        C("__atomic_" name "_fetch", "TNTi", ATOMIC, "cufc_atomic_" name "_fetch"),                \
        C("__sync_fetch_and_" name, "TNT", ATOMIC, "cufc_atomic_fetch_" name),                     \
        C("__sync_" name "_and_fetch", "TNT", ATOMIC, "cufc_atomic_" name "_fetch")

// clang-format off
static const CBuiltin BUILTINS[] = {
    MATH("acos", "rr"), MATH("asin", "rr"), MATH("atan", "rr"), MATH("atan2", "rrr"),
    MATH("cos", "rr"), MATH("sin", "rr"), MATH("tan", "rr"),
    MATH("acosh", "rr"), MATH("asinh", "rr"), MATH("atanh", "rr"),
    MATH("cosh", "rr"), MATH("sinh", "rr"), MATH("tanh", "rr"),
    MATH("exp", "rr"), MATH("exp2", "rr"), MATH("exp10", "rr"), MATH("expm1", "rr"),
    MATH("log", "rr"), MATH("log2", "rr"), MATH("log10", "rr"), MATH("log1p", "rr"),
    MATH("logb", "rr"), MATH("ilogb", "ir"), MATH("ldexp", "rri"), MATH("scalbn", "rri"),
    MATH("scalbln", "rrl"), MATH("cbrt", "rr"), MATH("sqrt", "rr"), MATH("hypot", "rrr"),
    MATH("pow", "rrr"), MATH("fabs", "rr"), MATH("erf", "rr"), MATH("erfc", "rr"),
    MATH("lgamma", "rr"), MATH("tgamma", "rr"), MATH("ceil", "rr"), MATH("floor", "rr"),
    MATH("nearbyint", "rr"), MATH("rint", "rr"), MATH("lrint", "lr"), MATH("llrint", "qr"),
    MATH("round", "rr"), MATH("lround", "lr"), MATH("llround", "qr"), MATH("trunc", "rr"),
    MATH("fmod", "rrr"), MATH("remainder", "rrr"), MATH("copysign", "rrr"),
    MATH("nextafter", "rrr"), MATH("fdim", "rrr"), MATH("fma", "rrrr"),
    MATH("j0", "rr"), MATH("j1", "rr"), MATH("jn", "rir"),
    MATH("y0", "rr"), MATH("y1", "rr"), MATH("yn", "rir"),
    MATH_STORING("frexp", "rrI"), MATH_STORING("modf", "rrR"), MATH_STORING("remquo", "rrrI"),
    MATH_STORING("sincos", "vrRR"),
    FAMILY("fmin", "rrr", MIN, "fmin", "fminf", false),
    FAMILY("fmax", "rrr", MAX, "fmax", "fmaxf", false),
    FAMILY("nan", "rs", NAN, NULL, NULL, false),
    FAMILY("__builtin_inf", "r", INFINITY, NULL, NULL, false),
    FAMILY("__builtin_huge_val", "r", INFINITY, NULL, NULL, false),

    LONG("fabs", "rr", PURE, "cufc::abs"), LONG("sqrt", "rr", PURE, "cufc::sqrt"),
    LONG("floor", "rr", PURE, "cufc::floor"), LONG("ceil", "rr", PURE, "cufc::ceiling"),
    LONG("trunc", "rr", PURE, "cufc::aint"), LONG("round", "rr", PURE, "cufc::anint"),
    LONG("rint", "rr", PURE, "cufc::rint"), LONG("nearbyint", "rr", PURE, "cufc::rint"),
    LONG("fmod", "rrr", PURE, "cufc::mod"), LONG("copysign", "rrr", PURE, "cufc::sign"),
    LONG("ldexp", "rri", PURE, "cufc::scale"), LONG("scalbn", "rri", PURE, "cufc::scale"),
    LONG("fmin", "rrr", MIN, NULL), LONG("fmax", "rrr", MAX, NULL), LONG("nan", "rs", NAN, NULL),
    LONG("__builtin_inf", "r", INFINITY, NULL), LONG("__builtin_huge_val", "r", INFINITY, NULL),
    LONG("creal", "rz", PURE, "cufc::real"), LONG("cimag", "rz", PURE, "cufc::imag"),
    LONG("conj", "zz", PURE, "cufc::conj"),

    C("isnan", "ix", PURE, "cufc::c::is_nan"), C("isinf", "ix", PURE, "cufc::c::is_infinite"),
    C("isinf_sign", "ix", PURE, "cufc::c::is_infinite"),
    C("isfinite", "ix", PURE, "cufc::c::is_finite"), C("finite", "ix", PURE, "cufc::c::is_finite"),
    C("isnormal", "ix", PURE, "cufc::c::is_normal"), C("signbit", "ix", PURE, "cufc::c::has_sign"),
    C("__builtin_fpclassify", "iiiiiix", PURE, "cufc::c::classify"),
    C("isgreater", "ixx", PURE, "cufc::c::is_greater"),
    C("isgreaterequal", "ixx", PURE, "cufc::c::is_greater_equal"),
    C("isless", "ixx", PURE, "cufc::c::is_less"),
    C("islessequal", "ixx", PURE, "cufc::c::is_less_equal"),
    C("islessgreater", "ixx", PURE, "cufc::c::is_less_greater"),
    C("isunordered", "ixx", PURE, "cufc::c::is_unordered"),

    COMPLEX("creal", "rz", "real"), COMPLEX("cimag", "rz", "imag"), COMPLEX("conj", "zz", "conj"),
    COMPLEX("cabs", "rz", "abs"), COMPLEX("carg", "rz", "arg"), COMPLEX("cproj", "zz", "c::project"),
    COMPLEX("cexp", "zz", "exp"), COMPLEX("clog", "zz", "log"), COMPLEX("cpow", "zzz", "pow"),
    COMPLEX("csqrt", "zz", "sqrt"), COMPLEX("csin", "zz", "sin"), COMPLEX("ccos", "zz", "cos"),
    COMPLEX("ctan", "zz", "tan"), COMPLEX("casin", "zz", "asin"), COMPLEX("cacos", "zz", "acos"),
    COMPLEX("catan", "zz", "atan"), COMPLEX("csinh", "zz", "sinh"), COMPLEX("ccosh", "zz", "cosh"),
    COMPLEX("ctanh", "zz", "tanh"), COMPLEX("casinh", "zz", "asinh"),
    COMPLEX("cacosh", "zz", "acosh"), COMPLEX("catanh", "zz", "atanh"),
    C("__builtin_complex", "xxx", COMPLEX, NULL),

    C("abs", "ii", PURE, "cufc::c::magnitude"), C("labs", "ll", PURE, "cufc::c::magnitude"),
    C("llabs", "qq", PURE, "cufc::c::magnitude"), C("imaxabs", "ll", PURE, "cufc::c::magnitude"),
    C("memcpy", "ppPL", EFFECT, "memcpy"), C("memset", "ppiL", EFFECT, "memset"),
    OWN_STORING("memmove", "ppPL"), OWN_STORING("strcpy", "SSs"), OWN_STORING("strncpy", "SSsL"),
    OWN("memcmp", "iPPL"), OWN("strlen", "Ls"), OWN("strcmp", "iss"), OWN("strncmp", "issL"),
    OWN("strchr", "Ssi"), OWN("toupper", "ii"), OWN("tolower", "ii"), OWN("isupper", "ii"),
    OWN("islower", "ii"), OWN("isalpha", "ii"), OWN("isdigit", "ii"), OWN("isalnum", "ii"),
    OWN("isxdigit", "ii"), OWN("isspace", "ii"), OWN("isblank", "ii"), OWN("isprint", "ii"),
    OWN("isgraph", "ii"), OWN("ispunct", "ii"), OWN("iscntrl", "ii"),
    C("malloc", "pL", ALLOCATE, "cufc_heap_allocate"), C("free", "vp", EFFECT, "cufc_heap_free"),
    C("printf", "is.", PRINT, "cufc::c::print"),
    C("puts", "is", EFFECT, "cufc::c::print_line"),
    C("putchar", "ii", EFFECT, "cufc::c::print_character"),
    C("abort", "v", STOP, NULL), C("exit", "vi", STOP, NULL), C("__builtin_trap", "v", STOP, NULL),
    C("__assert_fail", "vssus", ASSERTION, NULL),

    BITS("popcount"), BITS("parity"), BITS("clz"), BITS("ctz"), BITS("ffs"),
    C("__builtin_bswap16", "hh", PURE, "cufc::c::swap_bytes"),
    C("__builtin_bswap32", "uu", PURE, "cufc::c::swap_bytes"),
    C("__builtin_bswap64", "LL", PURE, "cufc::c::swap_bytes"),
    C("__builtin_expect", "lll", FIRST, NULL), C("__builtin_assume_aligned", "pPL.", FIRST, NULL),
    C("__builtin_prefetch", "vP.", NOTHING, NULL), C("__builtin_unreachable", "v", NOTHING, NULL),
    C("__builtin_choose_expr", "v", CHOOSE, NULL), C("__builtin_constant_p", "i", IS_CONSTANT, NULL),
    C("__builtin_tgmath", "v", TYPE_GENERIC, NULL),

    C("acc_on_device", "ii", ON_DEVICE, NULL),
    C("omp_is_initial_device", "i", ON_HOST, NULL),
    OPENMP("omp_get_team_num"), OPENMP("omp_get_num_teams"), OPENMP("omp_get_thread_num"),
    OPENMP("omp_get_num_threads"), OPENMP("omp_get_thread_limit"),
    C("omp_get_max_threads", "i", PURE, "cufc_omp_get_thread_limit"),

    UPDATE("add"), UPDATE("sub"), UPDATE("and"), UPDATE("or"), UPDATE("xor"),
    C("__atomic_load_n", "TAi", ATOMIC, "cufc_fence_load"),
    C("__atomic_load", "vAAi", ATOMIC, "cufc_fence_load"),
    C("__atomic_store_n", "vATi", ATOMIC, "cufc_atomic_exchange"),
    C("__atomic_store", "vAAi", ATOMIC, "cufc_fence_store"),
    C("__atomic_exchange_n", "TATi", ATOMIC, "cufc_atomic_exchange"),
    C("__atomic_exchange", "vAAAi", ATOMIC, "cufc_atomic_exchange"),
    C("__atomic_compare_exchange_n", "bAATbii", ATOMIC, "cufc_atomic_cas_update"),
    C("__atomic_compare_exchange", "bAAAbii", ATOMIC, "cufc_atomic_cas_indirect"),
    C("__sync_val_compare_and_swap", "TATT", ATOMIC, "cufc_atomic_cas_value"),
    C("__sync_bool_compare_and_swap", "bATT", ATOMIC, "cufc_atomic_cas_success"),
    C("__sync_lock_test_and_set", "TAT", ATOMIC, "cufc_atomic_exchange"),
    C("__atomic_test_and_set", "bpi", ATOMIC, "cufc_atomic_exchange_flag"),
    C("__atomic_clear", "vpi", ATOMIC, "cufc_fence_clear"),
    C("__sync_lock_release", "vA", ATOMIC, "cufc_fence_release"),
    C("__sync_synchronize", "v", EFFECT, "cufc_fence_device"),
    C("__atomic_thread_fence", "vi", EFFECT, "cufc_fence_ordered"),

    CUDA("atomicAdd", "TBT", ATOMIC, "cufc_atomic_add"),
    CUDA("atomicSub", "TBT", ATOMIC, "cufc_atomic_sub"),
    CUDA("atomicMin", "TBT", ATOMIC, "cufc_atomic_min"),
    CUDA("atomicMax", "TBT", ATOMIC, "cufc_atomic_max"),
    CUDA("atomicExch", "TBT", ATOMIC, "cufc_atomic_exch"),
    CUDA("atomicCAS", "TBTT", ATOMIC, "cufc_atomic_cas"),
    CUDA("atomicAnd", "TNT", ATOMIC, "cufc_atomic_and"),
    CUDA("atomicOr", "TNT", ATOMIC, "cufc_atomic_or"),
    CUDA("atomicXor", "TNT", ATOMIC, "cufc_atomic_xor"),
    CUDA("atomicInc", "uUu", ATOMIC, "cufc_atomic_inc"),
    CUDA("atomicDec", "uUu", ATOMIC, "cufc_atomic_dec"),
    CUDA("__syncthreads", "v", EFFECT, "cufc_barrier_block"),
    CUDA("__syncthreads_and", "ii", EFFECT, "cufc_barrier_and"),
    CUDA("__syncthreads_or", "ii", EFFECT, "cufc_barrier_or"),
    CUDA("__syncthreads_count", "ii", EFFECT, "cufc_barrier_count"),
    CUDA("__threadfence", "v", EFFECT, "cufc_fence_device"),
    CUDA("__threadfence_block", "v", EFFECT, "cufc_fence_block"),
    CUDA("__threadfence_system", "v", EFFECT, "cufc_fence_system"),
    CUDA("__nanosleep", "vu", EFFECT, "cufc_fence_sleep"),
    CUDA("__syncwarp", "v?u", EFFECT, "cufc_warp_sync"),
    CUDA("__activemask", "u", EFFECT, "cufc_warp_active"),
    CUDA("__ballot_sync", "uui", EFFECT, "cufc_warp_ballot_sync"),
    CUDA("__all_sync", "iui", EFFECT, "cufc_warp_all_sync"),
    CUDA("__any_sync", "iui", EFFECT, "cufc_warp_any_sync"),
    CUDA("__match_any_sync", "uua", EFFECT, "cufc_warp_match_any"),
    CUDA("__match_all_sync", "uuaI", EFFECT, "cufc_warp_match_all"),
    CUDA("__shfl_sync", "auai?i", EFFECT, "cufc_warp_shfl_from_zero"),
    CUDA("__shfl_up_sync", "auai?i", EFFECT, "cufc_warp_shfl_up_sync"),
    CUDA("__shfl_down_sync", "auai?i", EFFECT, "cufc_warp_shfl_down_sync"),
    CUDA("__shfl_xor_sync", "auai?i", EFFECT, "cufc_warp_shfl_xor_sync"),
    CUDA("__ldg", "TB", EFFECT, "cufc_ldg"), CUDA("clock64", "q", EFFECT, "clock64"),
    CUDA("__trap", "v", STOP, NULL), CUDA("min", "aaa", MIN, NULL), CUDA("max", "aaa", MAX, NULL),

    CUDA_MATH("rsqrt", "rr"), CUDA_MATH("rcbrt", "rr"), CUDA_MATH("rhypot", "rrr"),
    CUDA_MATH("sinpi", "rr"), CUDA_MATH("cospi", "rr"), CUDA_MATH("erfinv", "rr"),
    CUDA_MATH("erfcinv", "rr"), CUDA_MATH("erfcx", "rr"), CUDA_MATH("normcdf", "rr"),
    CUDA_MATH("normcdfinv", "rr"), CUDA_MATH("norm3d", "rrrr"), CUDA_MATH("rnorm3d", "rrrr"),
    FAMILY("sincospi", "vrRR", EFFECT, "sincospi", "sincospif", true),
    CUDA_PURE("__sinf", "ff"), CUDA_PURE("__cosf", "ff"), CUDA_PURE("__tanf", "ff"),
    CUDA_PURE("__expf", "ff"), CUDA_PURE("__exp10f", "ff"), CUDA_PURE("__logf", "ff"),
    CUDA_PURE("__log2f", "ff"), CUDA_PURE("__log10f", "ff"), CUDA_PURE("__powf", "fff"),
    CUDA_PURE("__fdividef", "fff"), CUDA_PURE("__saturatef", "ff"),
    CUDA_PURE("__popc", "iu"), CUDA_PURE("__popcll", "iQ"), CUDA_PURE("__clz", "ii"),
    CUDA_PURE("__clzll", "iq"), CUDA_PURE("__ffs", "ii"), CUDA_PURE("__ffsll", "iq"),
    CUDA_PURE("__brev", "uu"), CUDA_PURE("__brevll", "QQ"), CUDA_PURE("__mulhi", "iii"),
    CUDA_PURE("__umulhi", "uuu"), CUDA_PURE("__mul64hi", "qqq"), CUDA_PURE("__umul64hi", "QQQ"),
    CUDA_PURE("__float_as_int", "if"), CUDA_PURE("__int_as_float", "fi"),
    CUDA_PURE("__double_as_longlong", "qd"), CUDA_PURE("__longlong_as_double", "dq"),
};
// clang-format on

const CBuiltin *c_find_builtin(const char *name)
{
    static const char PREFIX[] = "__builtin_";
    const char *plain = g_str_has_prefix(name, PREFIX) ? name + strlen(PREFIX) : name;
    for (size_t i = 0; i < G_N_ELEMENTS(BUILTINS); i++)
        if (text_equal(BUILTINS[i].name, name) || text_equal(BUILTINS[i].name, plain))
            return &BUILTINS[i];
    return NULL;
}

const CBuiltin *c_single_precision(const CBuiltin *builtin)
{
    bool has_counterpart =
        builtin + 1 < BUILTINS + G_N_ELEMENTS(BUILTINS) && builtin[1].real == C_FLOAT;
    // A function that stores through a pointer must keep to the type of the user's variable.
    return has_counterpart && !strchr(builtin->signature, 'R') ? builtin + 1 : builtin;
}
