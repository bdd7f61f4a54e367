/* What the host code that cufc generates from C calls. It is read ahead of every C file, before
   the file's own feature macros, so it includes nothing of the system's and suits every C standard.
 */
#ifndef CUFC_ANNOTATED_H
#define CUFC_ANNOTATED_H

#include "offload.h"

/* CUDA's headers define these away for a host compiler, unless they are defined already. */
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __launch_bounds__ __launch_bounds__
#define __forceinline__ __inline__ __attribute__((__always_inline__))

/* Leaves glibc's <ctype.h> with functions, which device code has too, instead of table lookups. */
#define __NO_CTYPE 1

/* One launch, while it is being described. A site is the "file:line" of the user's statement. */
struct cufc_c_call;
struct cufc_kernel;

/* An extent of -1 leaves the choice to the runtime. */
struct cufc_c_shape {
    long x, y, z;
};

enum cufc_c_relation {
    CUFC_C_LESS,
    CUFC_C_GREATER,
    CUFC_C_LESS_EQUAL,
    CUFC_C_GREATER_EQUAL,
    CUFC_C_NOT_EQUAL
};

enum cufc_c_direction { CUFC_C_IN = 1, CUFC_C_OUT = 2, CUFC_C_BOTH = 3 };

/* A loop `for (; tested RELATION limit; variable += step)`, as it starts. */
struct cufc_c_loop {
    long variable, tested, limit, step;
    enum cufc_c_relation relation;
    int unsigned_bits; /* the width of an unsigned comparison, or 0 */
    int is_numbered;   /* the kernel takes the trip's number instead of the variable */
};

typedef void cufc_c_launcher(void);
typedef struct cufc_kernel *cufc_c_handle(void);

struct cufc_c_shape cufc_c_extents(long x, long y, long z);
/* C has no constructor to make the members that an initialiser leaves out 1; this does. */
struct cufc_c_shape cufc_c_dim3(unsigned x, unsigned y, unsigned z);

/* Chevrons leave their configuration for the kernel's host stub, as nvcc's do. */
void cufc_c_push(const char *site, struct cufc_c_shape grid, struct cufc_c_shape block,
                 unsigned long shared_bytes, void *stream);
struct cufc_c_call *cufc_c_open_kernel(const char *site, int arguments);

struct cufc_c_call *cufc_c_open_loop(const char *site, int arguments, struct cufc_c_shape grid,
                                     struct cufc_c_shape block);
void cufc_c_set_stream(struct cufc_c_call *call, void *stream);
/* Levels count from the innermost. Returns the number of trips. */
long cufc_c_count(struct cufc_c_call *call, int level, struct cufc_c_loop loop);
/* The integer limit that gives the same trips as a real one. */
long cufc_c_real_limit(double limit, enum cufc_c_relation relation);
/* Reads part of a loop's bounds, which may lie in device memory. */
void cufc_c_fetch(const struct cufc_c_call *call, void *to, const volatile void *from,
                  unsigned long bytes);

void cufc_c_value(struct cufc_c_call *call, int position, const volatile void *value);
void cufc_c_extent(struct cufc_c_call *call, int position, unsigned long array_bytes,
                   unsigned long element_bytes);
void cufc_c_pointer(struct cufc_c_call *call, int position, const char *name,
                    const volatile void *pointer, unsigned long element_bytes);
/* The scalar at `offset` bytes from the device address of the argument at `base`. */
void cufc_c_place(struct cufc_c_call *call, int position, int base, long offset);
void cufc_c_copy(struct cufc_c_call *call, int position, const char *name,
                 enum cufc_c_direction direction, const volatile void *base, long first, long count,
                 unsigned long element_bytes);

void cufc_c_launch(struct cufc_c_call *call, cufc_c_launcher *launcher);
void cufc_c_close(struct cufc_c_call *call);

/* Between these, neighbouring loops may share launches. */
/* NOLINTBEGIN(readability-redundant-declaration): core/held.h has them for the runtime */
void cufc_begin_stretch(int deferral);
void cufc_end_stretch(void);
/* NOLINTEND(readability-redundant-declaration) */

/* These three fill in the cufc_argument of an exporter. */
void cufc_c_export_value(void *argument, const volatile void *value);
void cufc_c_export_pointer(void *argument, const char *site, const char *name,
                           const volatile void *pointer, unsigned long element_bytes);
void cufc_c_export_address(void *argument, void *address);

/* The storage of a __device__, __constant__ or __managed__ variable, given its host declaration. */
void *cufc_c_storage(const volatile void *shadow, unsigned long bytes, int is_managed);

/* CUDA's calls of these names, for the variables and kernels that cufc has translated. A null
   handle means that the kernel is nvcc's. */
int cufc_c_cudaMemcpyToSymbol(void *storage, unsigned long size, const void *from,
                              unsigned long bytes, unsigned long offset, int kind);
int cufc_c_cudaMemcpyFromSymbol(void *to, void *storage, unsigned long size, unsigned long bytes,
                                unsigned long offset, int kind);
int cufc_c_cudaMemcpyToSymbolAsync(void *storage, unsigned long size, const void *from,
                                   unsigned long bytes, unsigned long offset, int kind,
                                   void *stream);
int cufc_c_cudaMemcpyFromSymbolAsync(void *to, void *storage, unsigned long size,
                                     unsigned long bytes, unsigned long offset, int kind,
                                     void *stream);
int cufc_c_cudaGetSymbolAddress(void **address, void *storage, unsigned long size);
int cufc_c_cudaGetSymbolSize(unsigned long *result, void *storage, unsigned long size);
int cufc_c_cudaFuncSetAttribute(cufc_c_handle *handle, cufc_c_launcher *stub, int attribute,
                                int value);
const void *cufc_c_entry(cufc_c_handle *handle, cufc_c_launcher *stub);

/* ---- OpenACC and OpenMP ---- */

/* Generated code is not preprocessed again, so it cannot use the macros. */
enum {
    cufc_c_compute = CUFC_ACC_COMPUTE,
    cufc_c_openmp = CUFC_ACC_OPENMP,
    cufc_c_host_version = CUFC_ACC_HOST_VERSION,
    cufc_c_in = CUFC_ACC_IN,
    cufc_c_out = CUFC_ACC_OUT,
    cufc_c_present = CUFC_ACC_PRESENT,
    cufc_c_optional = CUFC_ACC_OPTIONAL,
    cufc_c_finalize = CUFC_ACC_FINALIZE,
    cufc_c_zero = CUFC_ACC_ZERO,
    cufc_c_always = CUFC_ACC_ALWAYS,
    cufc_c_private = CUFC_ACC_PRIVATE,
    cufc_c_default_queue = CUFC_ACC_DEFAULT_QUEUE,
    cufc_c_no_queue = CUFC_ACC_NO_QUEUE,
    cufc_c_all_queues = CUFC_ACC_ALL_QUEUES,
    cufc_c_task_queue = CUFC_ACC_TASK_QUEUE,
    cufc_c_enter_queue = CUFC_ACC_ENTER_QUEUE,
    cufc_c_exit_queue = CUFC_ACC_EXIT_QUEUE,
    cufc_c_task_priority = CUFC_ACC_TASK_PRIORITY,
    cufc_c_default_device = CUFC_ACC_DEFAULT_DEVICE,
    cufc_c_host = CUFC_ACC_DEVICE_HOST,
    cufc_c_gpu = CUFC_ACC_DEVICE_NVIDIA,
    cufc_c_current = CUFC_ACC_DEVICE_CURRENT
};

/* `[first:count:stride]`. It `is_pointer` if it applies to a pointer, rather than an array. */
struct cufc_c_range {
    long first, count, stride;
    unsigned long element_bytes;
    int is_pointer;
};

/* Subscripts from `low` to `high`; none if that is less. */
struct cufc_c_span {
    long low, high;
};

/* An object, or a pointer and the elements of it that are used. With no size, those are not known.
 */
struct cufc_c_data {
    const void *address;
    int is_pointer, is_written;
    struct cufc_c_span span;
    unsigned long element_bytes;
};

/* cufc_offload_end, as the cleanup of a variable. */
void cufc_c_end(const int *opened);
/* The block for a team that asks for so many threads. A limit of 0 is none. */
struct cufc_c_shape cufc_c_team(long threads, long limit);
/* Of the region that is open. */
int cufc_c_device_number(void);
void cufc_c_address(struct cufc_c_call *call, int position, const volatile void *address);
/* Returns `value`, after cufc_offload_read unless `host` is null. */
void *cufc_c_read(void *value, const void *host, unsigned long bytes);
void cufc_c_subarray(enum cufc_offload_verb verb, const char *name, int actions,
                     const volatile void *base, int rank, const struct cufc_c_range *ranges);
/* A pointer that an OpenACC clause names without a range. A holder is a pointer's address. */
void cufc_c_bare_pointer(enum cufc_offload_verb verb, const char *name, int actions,
                         const volatile void *holder);
void *cufc_c_member_target(const char *name, const void *holder, int actions);
/* Takes the device's `address` for a pointer that may lie just past data that is present. */
void *cufc_c_end_pointer(void *address, const void *holder);
/* Takes the device's `address` for a pointer that no clause names, and returns what the region
   gets. The advice is for the message if that faults. */
void *cufc_c_expected(const char *advice, void *address, const void *holder);
void *cufc_c_host_address(void *device);
/* For an exporter: the copy of a global, or with no size, of what a pointer points to. */
void cufc_c_export_data(void *argument, const char *name, const volatile void *start,
                        unsigned long bytes, int actions);

struct cufc_c_span cufc_c_point(long value);
/* The operation is '+', '-', '*', '/', '%', 'u' for an unsigned remainder, '<' for the lesser, '>'
   for the greater, '|' for the hull of both, or ':' for from one to the other. A divisor is one
   value. */
struct cufc_c_span cufc_c_spanning(int operation, struct cufc_c_span left,
                                   struct cufc_c_span right);
/* What is left on one side of the value `bound`: below it for -1, above it for 1, or for 0 either.
   If it `is_included`, the bound counts too, and for 0 it alone. */
struct cufc_c_span cufc_c_narrowing(struct cufc_c_span span, struct cufc_c_span bound, int side,
                                    int is_included);
/* The values of a loop's variable. */
struct cufc_c_span cufc_c_stepping(struct cufc_c_span first, struct cufc_c_span last, long step);
/* Whether the pointer's target is on the device only if the region puts it there. */
int cufc_c_is_absent(const void *holder);
void cufc_c_copy_span(const char *name, const void *base, struct cufc_c_span span,
                      unsigned long element_bytes, int actions);
/* Likewise for a table of pointers, and the same part of each row. */
void cufc_c_copy_rows(const char *name, const void *table, struct cufc_c_span rows,
                      struct cufc_c_span columns, unsigned long element_bytes, int actions);
/* Whether what is written overlaps none of the others. */
int cufc_c_lie_apart(int count, const struct cufc_c_data *data);

void cufc_openacc_set_device_num_(int number, int type);
void cufc_openacc_set_device_type_(int type);
void cufc_openacc_set_default_async_(int number);
void cufc_openacc_init_(int type);
void cufc_openacc_shutdown_(int type);
void cufc_openacc_shutdown_device_(int number, int type);

/* The host's body of a function that only the device can run. */
void cufc_c_device_only(const char *site, const char *name) __attribute__((__noreturn__));

#endif
