// The mathematics that CUDA has and the C library lacks.
#ifndef CUFC_CPU_MATH_H
#define CUFC_CPU_MATH_H

#ifdef __cplusplus
extern "C" {
#endif

double cufc_cpu_erfinv(double y);
double cufc_cpu_erfcinv(double y);
double cufc_cpu_erfcx(double x);
double cufc_cpu_sinpi(double x);
double cufc_cpu_cospi(double x);
double cufc_cpu_bessel_i(int order, double x);

// `operation` is one of + * / f (fused x * y + z), s (square root of x) and = (x itself); `mode` is
// the last letter of CUDA's suffix: n, z, u or d.
double cufc_cpu_round(char operation, char mode, double x, double y, double z);
float cufc_cpu_roundf(char operation, char mode, double x, double y, double z);

#ifdef __cplusplus
}
#endif

#endif
