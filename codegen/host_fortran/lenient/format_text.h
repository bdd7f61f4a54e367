// Reads the text of a format as nvfortran does.
#ifndef CUFC_CODEGEN_HOST_FORTRAN_LENIENT_FORMAT_TEXT_H
#define CUFC_CODEGEN_HOST_FORTRAN_LENIENT_FORMAT_TEXT_H

#include "sema/fortran/types/type.h"

typedef struct {
    const char *mended; // a character expression for it, if gfortran needs one; or NULL
    bool is_variable;   // it has expressions between angle brackets
    bool is_garbled;    // beyond mending
    // What its data descriptors ask for, in order and as far as that is known. TYPE_ANY stands for
    // one that takes several types.
    VEC(TypeClass) wanted;
    bool is_complete; // `wanted` covers one whole pass
} Format;

Format read_format(const char *text);

#endif
