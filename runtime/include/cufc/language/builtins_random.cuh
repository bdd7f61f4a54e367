// The generators of the curand_device module: Marsaglia's XORWOW, Salmon's Philox4x32-10 and
// L'Ecuyer's MRG32k3a, seeded so that they give cuRAND's sequences. A state is an array of words,
// laid out in curand_device.CUF. They are templates, so only kernels that use them compile them.
#ifndef CUFC_BUILTINS_RANDOM_CUH
#define CUFC_BUILTINS_RANDOM_CUH

#include "cufc/platform/platform.cuh"

namespace cufc::generator
{

using Wide = unsigned long long;

// Normal numbers come in pairs, and every state starts with the unused ones.
enum { HAS_FLOAT, SPARE_FLOAT, HAS_DOUBLE, SPARE_DOUBLE, OWN_WORDS = SPARE_DOUBLE + 2 };

// Uniform numbers in (0, 1], for a generator of 32 bits at a time.
template <class Generator> struct FromBits {
    static CUFC_INLINE float uniform(unsigned *state, float)
    {
        return (float)Generator::next(state) * 0x1p-32f + 0x1p-33f;
    }

    static CUFC_INLINE double uniform(unsigned *state, double)
    {
        const Wide low = Generator::next(state), high = Generator::next(state);
        return (double)(low ^ high << 21) * 0x1p-53 + 0x1p-54;
    }

    static CUFC_INLINE double uniform_double(unsigned *state) { return uniform(state, 0.0); }
};

// XORWOW: five words of shift register, and a counter.
template <class State> struct Xorwow : FromBits<Xorwow<State>> {
    static constexpr int N = 5, COUNTER = 5;
    static constexpr unsigned INCREMENT = 362437;

    // A step of the register is linear, so n steps are the polynomial x^n, modulo the step's
    // characteristic polynomial, applied to it.
    struct Polynomial {
        unsigned word[N];
    };

    static CUFC_INLINE void shift(unsigned *v)
    {
        const unsigned t = v[0] ^ v[0] >> 2;
        for (int i = 0; i < N - 1; i++)
            v[i] = v[i + 1];
        v[N - 1] ^= v[N - 1] << 4 ^ t ^ t << 1;
    }

    static CUFC_INLINE void times_x(unsigned *p)
    {
        const unsigned characteristic[N] = {0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e};
        const unsigned overflow = 0 - (p[N - 1] >> 31);
        for (int i = N - 1; i >= 0; i--)
            p[i] = (p[i] << 1 | (i ? p[i - 1] >> 31 : 0)) ^ (characteristic[i] & overflow);
    }

    // Sums the powers of `step`, applied to `start`, that the polynomial selects.
    template <void step(unsigned *)>
    static __device__ Polynomial apply(Polynomial polynomial, Polynomial start)
    {
        Polynomial sum = {};
        for (unsigned word : polynomial.word)
            for (int bit = 0; bit < 32; bit++, step(start.word))
                for (int i = 0; i < N; i++)
                    sum.word[i] ^= start.word[i] & (0 - (word >> bit & 1));
        return sum;
    }

    static __device__ __noinline__ Polynomial skip(Polynomial v, Polynomial stride, Wide times)
    {
        for (; times; times >>= 1, stride = apply<times_x>(stride, stride))
            if (times & 1)
                v = apply<shift>(stride, v);
        return v;
    }

    static CUFC_INLINE void start(unsigned *state, Wide seed, Wide sequence, Wide offset)
    {
        const unsigned a = ((unsigned)seed ^ 0xaad26b49) * 1099087573;
        const unsigned b = ((unsigned)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
        const Polynomial x = {{2}}, x_to_2_to_67 = {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4,
                                                     0x947e6dd2}};
        Polynomial v = {{123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a}};
        v = skip(skip(v, x_to_2_to_67, sequence), x, offset);
        for (int i = 0; i < N; i++)
            state[i] = v.word[i];
        state[COUNTER] = 6615241 + a + b + INCREMENT * (unsigned)offset;
    }

    static CUFC_INLINE unsigned next(unsigned *state)
    {
        shift(state);
        return state[N - 1] + (state[COUNTER] += INCREMENT);
    }
};

// Philox: a 128-bit counter, a key, the counter's four outputs, and how many have been used.
template <class State> struct Philox : FromBits<Philox<State>> {
    static constexpr int KEY = 4, OUTPUT = 6, USED = 10;

    static CUFC_INLINE void encrypt(unsigned *state)
    {
        unsigned a = state[0], b = state[1], c = state[2], d = state[3];
        for (unsigned round = 0; round < 10; round++) {
            const Wide first = (Wide)a * 0xd2511f53, second = (Wide)c * 0xcd9e8d57;
            a = (unsigned)(second >> 32) ^ b ^ (state[KEY] + round * 0x9e3779b9);
            c = (unsigned)(first >> 32) ^ d ^ (state[KEY + 1] + round * 0xbb67ae85);
            b = (unsigned)second;
            d = (unsigned)first;
        }
        state[OUTPUT] = a, state[OUTPUT + 1] = b, state[OUTPUT + 2] = c, state[OUTPUT + 3] = d;
    }

    static CUFC_INLINE void start(unsigned *state, Wide seed, Wide sequence, Wide offset)
    {
        const Wide pairs[] = {offset / 4, sequence, seed};
        for (int i = 0; i < OUTPUT; i++)
            state[i] = (unsigned)(pairs[i / 2] >> i % 2 * 32);
        state[USED] = offset % 4;
        encrypt(state);
    }

    static CUFC_INLINE unsigned next(unsigned *state)
    {
        // A variable subscript would keep the state out of registers.
        const unsigned used = state[USED], *output = state + OUTPUT;
        const unsigned value = used == 0   ? output[0]
                               : used == 1 ? output[1]
                               : used == 2 ? output[2]
                                           : output[3];
        state[USED] = (used + 1) % 4;
        if (used == 3) {
            if (++state[0] == 0 && ++state[1] == 0 && ++state[2] == 0)
                ++state[3];
            encrypt(state);
        }
        return value;
    }

    static CUFC_INLINE double uniform_double(unsigned *state)
    {
        return (next(state) + 1.0) * 0x1p-32;
    }
};

// MRG32k3a: two recurrences of three terms each, and a spare word that makes its size unique.
template <class State> struct Mrg {
    static constexpr Wide M1 = 4294967087, M2 = 4294944443;

    // A step is a polynomial here too: x, modulo x^3 - (c[2] x^2 + c[1] x + c[0]).
    struct Terms {
        Wide c[3];
    };

    template <Wide m> static CUFC_INLINE Terms recurrence()
    {
        return m == M1 ? Terms{{M1 - 810728, 1403580, 0}} : Terms{{M2 - 1370589, 0, 527612}};
    }

    template <Wide m> static CUFC_INLINE Wide dot(Terms a, const unsigned *v)
    {
        return (a.c[0] * v[0] % m + a.c[1] * v[1] % m + a.c[2] * v[2] % m) % m;
    }

    template <Wide m> static CUFC_INLINE Wide step(unsigned *v)
    {
        const Wide next = dot<m>(recurrence<m>(), v);
        v[0] = v[1], v[1] = v[2], v[2] = (unsigned)next;
        return next;
    }

    template <Wide m> static __device__ __noinline__ Terms times(Terms a, Terms b)
    {
        const Terms r = recurrence<m>();
        Terms sum = {};
        for (int i = 2; i >= 0; i--) {
            const Terms shifted = {{0, sum.c[0], sum.c[1]}};
            const Wide overflow = sum.c[2];
            for (int k = 0; k < 3; k++)
                sum.c[k] = (shifted.c[k] + overflow * r.c[k] % m + a.c[i] * b.c[k] % m) % m;
        }
        return sum;
    }

    // Sequences are 2^76 steps apart.
    template <Wide m> static CUFC_INLINE void skip(unsigned *v, Wide sequence, Wide offset)
    {
        Terms power = {{0, 1, 0}}, total = {{1, 0, 0}};
        for (int bit = 0; offset || sequence; bit++, power = times<m>(power, power)) {
            Wide &bits = bit < 76 ? offset : sequence;
            if (bits & 1)
                total = times<m>(total, power);
            bits >>= 1;
        }
        unsigned moved[3];
        for (unsigned &term : moved) {
            term = (unsigned)dot<m>(total, v);
            step<m>(v);
        }
        memcpy(v, moved, sizeof moved);
    }

    static CUFC_INLINE void start(unsigned *state, Wide seed, Wide sequence, Wide offset)
    {
        const unsigned halves[] = {(unsigned)seed ^ 0x55555555,
                                   (unsigned)(seed >> 32) ^ 0xaaaaaaaa};
        for (int i = 0; i < 6; i++)
            state[i] = (unsigned)(Wide(12345) * (seed ? halves[i % 2] : 1) % (i < 3 ? M1 : M2));
        skip<M1>(state, sequence, offset);
        skip<M2>(state + 3, sequence, offset);
    }

    // From 1 to M1.
    static CUFC_INLINE double draw(unsigned *state)
    {
        const Wide first = step<M1>(state), second = step<M2>(state + 3);
        return (double)(first - second + (first > second ? 0 : M1));
    }

    static CUFC_INLINE unsigned next(unsigned *state)
    {
        return (unsigned)(draw(state) * 1.000000048662);
    }

    template <class T> static CUFC_INLINE T uniform(unsigned *state, T)
    {
        return (T)(draw(state) * (1.0 / M1));
    }

    static CUFC_INLINE double uniform_double(unsigned *state) { return uniform(state, 0.0); }
};

// A state's size tells its generator.
template <class State, int words = sizeof(State) / sizeof(unsigned) - OWN_WORDS>
struct Of : Philox<State> {
};
template <class State> struct Of<State, 6> : Xorwow<State> {
};
template <class State> struct Of<State, 7> : Mrg<State> {
};

CUFC_INLINE unsigned *own_words(void *state)
{
    return (unsigned *)state + OWN_WORDS;
}

// Box and Muller's method.
template <class T, class State> CUFC_INLINE T normal(State *state)
{
    unsigned *has_spare = (unsigned *)state + (sizeof(T) == 4 ? HAS_FLOAT : HAS_DOUBLE);
    T sine, cosine;
    if ((*has_spare ^= 1) == 0) {
        memcpy(&cosine, has_spare + 1, sizeof cosine);
        return cosine;
    }
    const T radius = ::sqrt(-2 * ::log(Of<State>::uniform(own_words(state), T())));
    if constexpr (sizeof(T) == 4)
        sincospif(2 * Of<State>::uniform(own_words(state), T()), &sine, &cosine);
    else
        sincospi(2 * Of<State>::uniform(own_words(state), T()), &sine, &cosine);
    cosine *= radius;
    memcpy(has_spare + 1, &cosine, sizeof cosine);
    return sine * radius;
}

} // namespace cufc::generator

template <class State>
CUFC_INLINE void cufc_curand_init(long long seed, long long sequence, long long offset,
                                  State *state)
{
    using namespace cufc::generator;
    unsigned *words = (unsigned *)state;
    words[HAS_FLOAT] = words[HAS_DOUBLE] = 0;
    Of<State>::start(words + OWN_WORDS, seed, sequence, offset);
}

template <class State> CUFC_INLINE int cufc_curand(State *state)
{
    return cufc::generator::Of<State>::next(cufc::generator::own_words(state));
}
template <class State> CUFC_INLINE float cufc_curand_uniform(State *state)
{
    return cufc::generator::Of<State>::uniform(cufc::generator::own_words(state), 0.0f);
}
template <class State> CUFC_INLINE float cufc_curand_normal(State *state)
{
    return cufc::generator::normal<float>(state);
}
template <class State> CUFC_INLINE double cufc_curand_normal_double(State *state)
{
    return cufc::generator::normal<double>(state);
}

template <class State> CUFC_INLINE double cufc_curand_uniform_double(State *state)
{
    return cufc::generator::Of<State>::uniform_double(cufc::generator::own_words(state));
}

template <class State, class T>
CUFC_INLINE T cufc_curand_log_normal(State *state, T mean, T deviation)
{
    return ::exp(mean + deviation * cufc::generator::normal<T>(state));
}

#endif
