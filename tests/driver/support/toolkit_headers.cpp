// Compiles only if every constant and routine in the tables of bindings agrees with the toolkit's
// headers.
#define CUFC_BACKEND_CUDA
#define DISABLE_CUSPARSE_DEPRECATED

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// As C, which leaves out the overloads of some routines.
#pragma push_macro("__cplusplus")
#undef __cplusplus
#include <cublas_v2.h>
#pragma pop_macro("__cplusplus")

#include <cufftXt.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <type_traits>
#if __has_include(<nccl.h>)
#include <nccl.h>
#endif

using cufc_c4 = cuComplex;
using cufc_c8 = cuDoubleComplex;

// Whether a caller with `Ours` in mind passes what a routine that takes `Theirs` expects.
template <class Theirs, class Ours> constexpr bool agrees()
{
    using T = std::remove_cv_t<Theirs>;
    if constexpr (std::is_same_v<T, Ours> || std::is_void_v<Ours>)
        return true;
    else if constexpr (std::is_pointer_v<T> && std::is_pointer_v<Ours>)
        return agrees<std::remove_pointer_t<T>, std::remove_pointer_t<Ours>>();
    else if constexpr (std::is_integral_v<Ours> && (std::is_integral_v<T> || std::is_enum_v<T>))
        return sizeof(T) == sizeof(Ours);
    else
        return false;
}

template <class... Ours, class Status, class... Theirs> constexpr bool takes(Status (*)(Theirs...))
{
    return agrees<Status, int>() && (agrees<Theirs, Ours>() && ...);
}

#define OWN(...)
#define CHECK(routine, ...) static_assert(takes<__VA_ARGS__>(routine), #routine)

static_assert(!takes<void *, long>(cublasSetMathMode), "the check can fail");
static_assert(!takes<void *, float *, size_t>(curandGenerateUniformDouble), "the check can fail");

#include "check.inc"
