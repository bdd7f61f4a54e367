/* What the host code that cufc generates from C calls. It is read ahead of every C file, before
   the file's own feature macros, so it includes nothing and suits every C standard. */
#ifndef CUFC_ANNOTATED_H
#define CUFC_ANNOTATED_H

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

/* The host's body of a function that only the device can run. */
void cufc_c_device_only(const char *site, const char *name) __attribute__((__noreturn__));

#endif
