/* What a data clause asks for, as bits. Both C and Fortran include this file. */
#ifndef CUFC_ACC_ACTIONS_H
#define CUFC_ACC_ACTIONS_H

#define CUFC_ACC_IN 1        /* copy to the device */
#define CUFC_ACC_OUT 2       /* copy to the host */
#define CUFC_ACC_PRESENT 4   /* it must be on the device already */
#define CUFC_ACC_OPTIONAL 8  /* do nothing unless it is */
#define CUFC_ACC_FINALIZE 16 /* drop every reference that `enter data` made */
#define CUFC_ACC_DEEP 32     /* kernels follow its components, so they must be attached */

#endif
