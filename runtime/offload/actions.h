/* The constants that both the C and the Fortran of OpenACC use. */
#ifndef CUFC_OFFLOAD_ACTIONS_H
#define CUFC_OFFLOAD_ACTIONS_H

/* What a data clause asks for, as bits. */
#define CUFC_ACC_IN 1        /* copy to the device */
#define CUFC_ACC_OUT 2       /* copy to the host */
#define CUFC_ACC_PRESENT 4   /* it must be on the device already */
#define CUFC_ACC_OPTIONAL 8  /* do nothing unless it is */
#define CUFC_ACC_FINALIZE 16 /* drop every reference that `enter data` made */
#define CUFC_ACC_DEEP 32     /* kernels follow its components, so they must be attached */
#define CUFC_ACC_ZERO 64     /* a new copy starts as zeros */

/* The kinds of device. */
#define CUFC_ACC_DEVICE_NONE 0
#define CUFC_ACC_DEVICE_HOST 2
#define CUFC_ACC_DEVICE_NVIDIA 4

#endif
