// Conversion between Fortran's numeric and logical kinds, for both C and kernels.
#ifndef CUFC_CORE_NUMBER_H
#define CUFC_CORE_NUMBER_H

#include "core/section.h"

// An integer is kept apart so that it is rounded only once on its way to a real.
typedef struct {
    bool is_integer;
    int64_t integer;
    double re, im;
} cufc_number;

CUFC_EVERYWHERE void cufc_store_integer(void *place, size_t bytes, int64_t value)
{
    if (bytes == 1)
        *(int8_t *)place = (int8_t)value;
    else if (bytes == 2)
        *(int16_t *)place = (int16_t)value;
    else if (bytes == 4)
        *(int32_t *)place = (int32_t)value;
    else
        *(int64_t *)place = value;
}

CUFC_EVERYWHERE bool cufc_is_integral(cufc_element element)
{
    return element.type == CUFC_INTEGER || element.type == CUFC_LOGICAL;
}

// The bytes of an integer or a real, or of half a complex.
CUFC_EVERYWHERE size_t cufc_part_bytes(cufc_element element)
{
    return element.type == CUFC_COMPLEX ? element.bytes / 2 : element.bytes;
}

// Whether the two functions below can handle this element.
CUFC_EVERYWHERE bool cufc_is_number(cufc_element element)
{
    return element.type >= CUFC_INTEGER && element.type <= CUFC_COMPLEX &&
           cufc_part_bytes(element) <= sizeof(double);
}

CUFC_EVERYWHERE cufc_number cufc_load_number(const void *place, cufc_element element)
{
    cufc_number number = {cufc_is_integral(element), 0, 0, 0};
    bool has_im = element.type == CUFC_COMPLEX;
    if (number.is_integer) {
        number.integer = cufc_load_integer(place, element.bytes);
    } else if (cufc_part_bytes(element) == sizeof(float)) {
        number.re = ((const float *)place)[0];
        number.im = has_im ? ((const float *)place)[1] : 0;
    } else {
        number.re = ((const double *)place)[0];
        number.im = has_im ? ((const double *)place)[1] : 0;
    }
    return number;
}

CUFC_EVERYWHERE void cufc_store_number(void *place, cufc_element element, cufc_number number)
{
    bool has_im = element.type == CUFC_COMPLEX;
    if (cufc_is_integral(element)) {
        int64_t value = number.is_integer ? number.integer : (int64_t)number.re;
        cufc_store_integer(place, element.bytes, element.type == CUFC_LOGICAL ? value != 0 : value);
    } else if (cufc_part_bytes(element) == sizeof(float)) {
        ((float *)place)[0] = number.is_integer ? (float)number.integer : (float)number.re;
        if (has_im)
            ((float *)place)[1] = (float)number.im;
    } else {
        ((double *)place)[0] = number.is_integer ? (double)number.integer : number.re;
        if (has_im)
            ((double *)place)[1] = number.im;
    }
}

#endif
