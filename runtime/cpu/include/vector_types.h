// CUDA's small vector types, for the CPU back end.
#ifndef CUFC_CPU_VECTOR_TYPES_H
#define CUFC_CPU_VECTOR_TYPES_H

#define CUFC_CPU_VECTORS(name, type)                                                               \
    typedef struct name##2                                                                         \
    {                                                                                              \
        type x, y;                                                                                 \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3                                                                         \
    {                                                                                              \
        type x, y, z;                                                                              \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct name##4                                                                         \
    {                                                                                              \
        type x, y, z, w;                                                                           \
    }                                                                                              \
    name##4;

CUFC_CPU_VECTORS(int, int)
CUFC_CPU_VECTORS(uint, unsigned)
CUFC_CPU_VECTORS(float, float)
CUFC_CPU_VECTORS(double, double)
#undef CUFC_CPU_VECTORS

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
#endif
} dim3;

#endif
