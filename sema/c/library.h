// The functions that device code may call without defining them: C's library, GCC's built-in
// functions and CUDA's.
#ifndef CUFC_SEMA_C_LIBRARY_H
#define CUFC_SEMA_C_LIBRARY_H

#include "sema/c/type.h"

typedef enum {
    C_BUILTIN_PURE,   // calls `device_name`, and changes nothing
    C_BUILTIN_EFFECT, // likewise, with effects
    C_BUILTIN_ATOMIC, // likewise, on the object that its first argument points to
    C_BUILTIN_PRINT,  // likewise, or plain printf where the format is a literal
    C_BUILTIN_MIN,
    C_BUILTIN_MAX,
    C_BUILTIN_STOP, // fails the launch
    C_BUILTIN_ASSERTION,
    C_BUILTIN_FIRST,   // gives its first argument
    C_BUILTIN_COMPLEX, // from two parts
    C_BUILTIN_NOTHING, // a hint
    C_BUILTIN_ALLOCATE,
    C_BUILTIN_ON_DEVICE,
    C_BUILTIN_ON_HOST,
    // Analysis replaces calls to the rest.
    C_BUILTIN_INFINITY,
    C_BUILTIN_NAN,
    C_BUILTIN_CHOOSE,
    C_BUILTIN_IS_CONSTANT,
    C_BUILTIN_TYPE_GENERIC, // <tgmath.h>
} CBuiltinKind;

// A signature has one letter for the result and one for each parameter:
//   v void    b _Bool   h unsigned short   i int   u unsigned   l long   L unsigned long
//   q long long   Q unsigned long long   f float   d double   I int *   p void *   P const void *
//   U unsigned *   s const char *   S char *   . any further arguments   ? those that follow may be
//   left out r, z, R   the real type of the name's family, its complex type, and a pointer to the
//   real one a         the common type of all arguments marked so;  x  the same, but never an
//   integer A, B, N   a pointer to any scalar, to an integer or real, or to an integer;  T  its
//   target
struct CBuiltin {
    const char *name;
    const char *signature;
    CBuiltinKind kind;
    const char *device_name;
    CBasicType real; // of a family's member
    bool is_cuda;    // the host has no such function
};

// NULL for any other name.
const CBuiltin *c_find_builtin(const char *name);
// The float member of a double function's family, or else the function itself.
const CBuiltin *c_single_precision(const CBuiltin *builtin);

#endif
