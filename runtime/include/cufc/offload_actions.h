/* The constants of OpenACC and OpenMP target, which both C and Fortran include. */
#ifndef CUFC_OFFLOAD_ACTIONS_H
#define CUFC_OFFLOAD_ACTIONS_H

/* What kind of directive opens a region, as bits. */
#define CUFC_ACC_COMPUTE 1
#define CUFC_ACC_OPENMP 2       /* data has one reference count, as OpenMP says */
#define CUFC_ACC_HOST_VERSION 4 /* the host can run the region instead */

/* What a data clause asks for, as bits. */
#define CUFC_ACC_IN 1         /* copy to the device */
#define CUFC_ACC_OUT 2        /* copy to the host */
#define CUFC_ACC_PRESENT 4    /* it must be on the device already */
#define CUFC_ACC_OPTIONAL 8   /* do nothing unless it is */
#define CUFC_ACC_FINALIZE 16  /* drop every reference that `enter data` made */
#define CUFC_ACC_DEEP 32      /* kernels follow its components, so they must be attached */
#define CUFC_ACC_ZERO 64      /* a new copy starts as zeros */
#define CUFC_ACC_ALWAYS 128   /* copy even if it is present, or stays so */
#define CUFC_ACC_ENCLOSED 256 /* this `exit data` stands in a data region that names the data */
#define CUFC_ACC_PRIVATE 512  /* the region gets a copy of the host's values, outside the table */

/* Queues that are no numbers. */
#define CUFC_ACC_DEFAULT_QUEUE (-1) /* acc_async_noval */
#define CUFC_ACC_NO_QUEUE (-2)      /* acc_async_sync */
#define CUFC_ACC_FIRST_DEFAULT (-3) /* acc_async_default */
#define CUFC_ACC_ALL_QUEUES (-4)
#define CUFC_ACC_TASK_QUEUE (-5)  /* OpenMP's `nowait` */
#define CUFC_ACC_ENTER_QUEUE (-6) /* likewise, on `target enter data` */
#define CUFC_ACC_EXIT_QUEUE (-7)  /* and on `target exit data` */

/* Marks the empty host task that carries a target construct's `depend` clauses. */
#define CUFC_ACC_TASK_PRIORITY 2147480001

/* In place of a device's number. OpenMP has taken -1 for the host. */
#define CUFC_ACC_DEFAULT_DEVICE (-100)

/* The kinds of device. */
#define CUFC_ACC_DEVICE_NONE 0
#define CUFC_ACC_DEVICE_DEFAULT 1
#define CUFC_ACC_DEVICE_HOST 2
#define CUFC_ACC_DEVICE_NOT_HOST 3
#define CUFC_ACC_DEVICE_NVIDIA 4
#define CUFC_ACC_DEVICE_CURRENT 10

/* What acc_get_property and acc_get_property_string answer. */
#define CUFC_ACC_PROPERTY_MEMORY 1
#define CUFC_ACC_PROPERTY_FREE_MEMORY 2
#define CUFC_ACC_PROPERTY_SHARED_MEMORY_SUPPORT 3
#define CUFC_ACC_PROPERTY_NAME 65537
#define CUFC_ACC_PROPERTY_VENDOR 65538
#define CUFC_ACC_PROPERTY_DRIVER 65539

#endif
