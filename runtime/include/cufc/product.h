// How a launch plan offers a product of matrices to a library.
#ifndef CUFC_PRODUCT_H
#define CUFC_PRODUCT_H

#include "cufc/launch.h"

#include <stdbool.h>

typedef struct {
    void *first;
    int64_t down, across; // the strides, in elements
} cufc_matrix;

typedef struct {
    cufc_matrix result, left, right;
    int64_t rows, columns, terms;
    bool is_complex, is_double;
} cufc_product;

#ifdef __cplusplus
extern "C"
#endif
    // Starts it in the configuration's stream. False if the plan's own kernel has to.
    bool
    cufc_multiply(const cufc_config *config, const char *site, const cufc_product *product);

#endif
