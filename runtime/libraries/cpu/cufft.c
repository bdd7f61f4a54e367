// cuFFT on FFTW. Only an execution tells the direction and whether the transform is in place, so a
// plan makes FFTW's plans when it first needs them. FFTW finds its own workspace.
#include "libraries/api.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <uthash.h>

#include "libraries/cufft_prototypes.inc"

// The part of FFTW's interface used here, so that cufc can be built without FFTW.
typedef struct {
    ptrdiff_t extent, input_stride, output_stride;
} Axis;

enum { FFTW_UNALIGNED = 2, FFTW_PRESERVE_INPUT = 16, FFTW_ESTIMATE = 64 };

typedef void *ComplexPlanner(int, const Axis *, int, const Axis *, void *, void *, int, unsigned);
typedef void *RealPlanner(int, const Axis *, int, const Axis *, void *, void *, unsigned);
typedef void Executor(void *plan, void *input, void *output);
typedef void Destroyer(void *plan);

ComplexPlanner fftw_plan_guru64_dft, fftwf_plan_guru64_dft;
RealPlanner fftw_plan_guru64_dft_r2c, fftwf_plan_guru64_dft_r2c;
RealPlanner fftw_plan_guru64_dft_c2r, fftwf_plan_guru64_dft_c2r;
Executor fftw_execute_dft, fftw_execute_dft_r2c, fftw_execute_dft_c2r;
Executor fftwf_execute_dft, fftwf_execute_dft_r2c, fftwf_execute_dft_c2r;
Destroyer fftw_destroy_plan, fftwf_destroy_plan;

// What FFTW must know when it plans, as bits of an index.
enum { INVERSE = 1, IN_PLACE = 2, UNALIGNED = 4, VARIANTS = 8, SIMD_ALIGNMENT = 32 };

enum { INPUT, OUTPUT, NEITHER, MAX_RANK = 3, WORK_BYTES = 256 };

typedef struct {
    int type;
    int real_side;
    ComplexPlanner *plan_complex;
    RealPlanner *plan_real;
    Executor *execute;
    Destroyer *destroy;
} Transform;

static const Transform transforms[] = {
    {CUFFT_C2C, NEITHER, fftwf_plan_guru64_dft, NULL, fftwf_execute_dft, fftwf_destroy_plan},
    {CUFFT_R2C, INPUT, NULL, fftwf_plan_guru64_dft_r2c, fftwf_execute_dft_r2c, fftwf_destroy_plan},
    {CUFFT_C2R, OUTPUT, NULL, fftwf_plan_guru64_dft_c2r, fftwf_execute_dft_c2r, fftwf_destroy_plan},
    {CUFFT_Z2Z, NEITHER, fftw_plan_guru64_dft, NULL, fftw_execute_dft, fftw_destroy_plan},
    {CUFFT_D2Z, INPUT, NULL, fftw_plan_guru64_dft_r2c, fftw_execute_dft_r2c, fftw_destroy_plan},
    {CUFFT_Z2D, OUTPUT, NULL, fftw_plan_guru64_dft_c2r, fftw_execute_dft_c2r, fftw_destroy_plan},
};

typedef struct {
    int64_t extents[MAX_RANK]; // of the array that holds the data
    int64_t stride, distance;
} Layout;

typedef struct {
    int rank;
    int64_t extents[MAX_RANK], batch;
    bool has_layouts;
    Layout layouts[2]; // INPUT and OUTPUT
} Shape;

typedef struct {
    int handle;
    const Transform *transform; // null until the plan is made
    Shape shape;
    void *fftw_plans[VARIANTS];
    UT_hash_handle hh;
} Plan;

// The lock also covers FFTW's planner, which one thread may use at a time.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Plan *plans;
static int last_handle;

static Plan *find(int handle)
{
    Plan *plan;
    pthread_mutex_lock(&lock);
    HASH_FIND_INT(plans, &handle, plan);
    pthread_mutex_unlock(&lock);
    return plan;
}

int cufftCreate(int *handle)
{
    Plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return CUFFT_ALLOC_FAILED;
    pthread_mutex_lock(&lock);
    *handle = plan->handle = ++last_handle;
    HASH_ADD_INT(plans, handle, plan);
    pthread_mutex_unlock(&lock);
    return CUFFT_SUCCESS;
}

int cufftDestroy(int handle)
{
    Plan *plan = find(handle);
    if (!plan)
        return CUFFT_INVALID_PLAN;
    pthread_mutex_lock(&lock);
    HASH_DEL(plans, plan);
    for (int i = 0; i < VARIANTS; i++)
        if (plan->fftw_plans[i])
            plan->transform->destroy(plan->fftw_plans[i]);
    pthread_mutex_unlock(&lock);
    free(plan);
    return CUFFT_SUCCESS;
}

static const Transform *transform_of(int type)
{
    for (size_t i = 0; i < sizeof transforms / sizeof *transforms; i++)
        if (transforms[i].type == type)
            return &transforms[i];
    return NULL;
}

// Programs allocate the size that this reports, and may not expect zero.
static int estimate(Shape shape, int type, size_t *work_bytes)
{
    if (!transform_of(type))
        return CUFFT_INVALID_TYPE;
    bool valid = shape.rank >= 1 && shape.rank <= MAX_RANK && shape.batch >= 1;
    for (int axis = 0; valid && axis < shape.rank; axis++)
        valid =
            shape.extents[axis] >= 1 &&
            (axis == 0 || !shape.has_layouts ||
             (shape.layouts[INPUT].extents[axis] >= 1 && shape.layouts[OUTPUT].extents[axis] >= 1));
    if (work_bytes)
        *work_bytes = WORK_BYTES;
    return valid ? CUFFT_SUCCESS : CUFFT_INVALID_SIZE;
}

static int make(int handle, Shape shape, int type, size_t *work_bytes)
{
    Plan *plan = find(handle);
    if (!plan || plan->transform)
        return CUFFT_INVALID_PLAN;
    int status = estimate(shape, type, work_bytes);
    if (status == CUFFT_SUCCESS) {
        plan->transform = transform_of(type);
        plan->shape = shape;
    }
    return status;
}

static int create_and_make(int *handle, Shape shape, int type)
{
    int status = estimate(shape, type, NULL);
    if (status == CUFFT_SUCCESS)
        status = cufftCreate(handle);
    return status == CUFFT_SUCCESS ? make(*handle, shape, type, NULL) : status;
}

static void read_extents(int64_t *extents, const void *list, int rank, bool wide)
{
    for (int axis = 0; list && axis < rank && axis < MAX_RANK; axis++)
        extents[axis] = wide ? ((const int64_t *)list)[axis] : ((const int *)list)[axis];
}

static Shape many(int rank, const void *n, const void *inembed, int64_t istride, int64_t idist,
                  const void *onembed, int64_t ostride, int64_t odist, int64_t batch, bool wide)
{
    Shape shape = {
        rank, {0}, batch, inembed && onembed, {{{0}, istride, idist}, {{0}, ostride, odist}}};
    read_extents(shape.extents, n, rank, wide);
    read_extents(shape.layouts[INPUT].extents, inembed, rank, wide);
    read_extents(shape.layouts[OUTPUT].extents, onembed, rank, wide);
    return shape;
}

// The four routines for one way of giving a shape. The parameters include `type`.
#define PLANNERS(Form, shape, ...)                                                                 \
    int cufftPlan##Form(int *handle, __VA_ARGS__)                                                  \
    {                                                                                              \
        return create_and_make(handle, shape, type);                                               \
    }                                                                                              \
    int cufftMakePlan##Form(int handle, __VA_ARGS__, size_t *work_bytes)                           \
    {                                                                                              \
        return make(handle, shape, type, work_bytes);                                              \
    }                                                                                              \
    int cufftEstimate##Form(__VA_ARGS__, size_t *work_bytes)                                       \
    {                                                                                              \
        return estimate(shape, type, work_bytes);                                                  \
    }                                                                                              \
    int cufftGetSize##Form(int handle, __VA_ARGS__, size_t *work_bytes)                            \
    {                                                                                              \
        return find(handle) ? estimate(shape, type, work_bytes) : CUFFT_INVALID_PLAN;              \
    }

PLANNERS(1d, ((Shape){.rank = 1, .extents = {nx}, .batch = batch}), int nx, int type, int batch)
PLANNERS(2d, ((Shape){.rank = 2, .extents = {nx, ny}, .batch = 1}), int nx, int ny, int type)
PLANNERS(3d, ((Shape){.rank = 3, .extents = {nx, ny, nz}, .batch = 1}), int nx, int ny, int nz,
         int type)
PLANNERS(Many, many(rank, n, inembed, istride, idist, onembed, ostride, odist, batch, false),
         int rank, void *n, void *inembed, int istride, int idist, void *onembed, int ostride,
         int odist, int type, int batch)

int cufftMakePlanMany64(int handle, int rank, void *n, void *inembed, int64_t istride,
                        int64_t idist, void *onembed, int64_t ostride, int64_t odist, int type,
                        int64_t batch, size_t *work_bytes)
{
    return make(handle,
                many(rank, n, inembed, istride, idist, onembed, ostride, odist, batch, true), type,
                work_bytes);
}

static int check(int handle)
{
    return find(handle) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

int cufftGetSize(int handle, size_t *work_bytes)
{
    *work_bytes = WORK_BYTES;
    return check(handle);
}

int cufftSetStream(int handle, cudaStream_t stream)
{
    (void)stream;
    return check(handle);
}

int cufftSetAutoAllocation(int handle, int automatic)
{
    (void)automatic;
    return check(handle);
}

int cufftSetWorkArea(int handle, void *area)
{
    (void)area;
    return check(handle);
}

int cufftGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return CUFFT_SUCCESS;
}

// By default data is packed. Half of a real transform's spectrum is stored, and in place the real
// rows are padded to the same length.
static Layout layout_of(const Plan *plan, int side, bool in_place)
{
    const Shape *shape = &plan->shape;
    if (shape->has_layouts)
        return shape->layouts[side];
    Layout layout = {.stride = 1, .distance = 1};
    int real_side = plan->transform->real_side, last = shape->rank - 1;
    for (int axis = 0; axis <= last; axis++) {
        int64_t extent = shape->extents[axis], half = extent / 2 + 1;
        if (axis == last && real_side != NEITHER)
            extent = side != real_side ? half : in_place ? 2 * half : extent;
        layout.extents[axis] = extent;
        layout.distance *= extent;
    }
    return layout;
}

static bool is_unaligned(const void *input, const void *output)
{
    return ((uintptr_t)input | (uintptr_t)output) % SIMD_ALIGNMENT != 0;
}

static void *plan_with_fftw(const Plan *plan, void *input, void *output, int direction)
{
    const Shape *shape = &plan->shape;
    Layout from = layout_of(plan, INPUT, input == output),
           to = layout_of(plan, OUTPUT, input == output);
    Axis axes[MAX_RANK], batch = {shape->batch, from.distance, to.distance};
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        axes[axis] = (Axis){shape->extents[axis], from.stride, to.stride};
        from.stride *= from.extents[axis];
        to.stride *= to.extents[axis];
    }
    // Estimated plans leave the arrays alone, and give the same bits in every run.
    unsigned flags = FFTW_ESTIMATE | (is_unaligned(input, output) ? FFTW_UNALIGNED : 0);
    if (plan->transform->plan_complex)
        return plan->transform->plan_complex(shape->rank, axes, 1, &batch, input, output, direction,
                                             flags);
    if (shape->rank == 1 && input != output)
        flags |= FFTW_PRESERVE_INPUT;
    return plan->transform->plan_real(shape->rank, axes, 1, &batch, input, output, flags);
}

static int execute(int handle, int type, void *input, void *output, int direction)
{
    Plan *plan = find(handle);
    if (!plan || !plan->transform)
        return CUFFT_INVALID_PLAN;
    if (!input || !output || (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE))
        return CUFFT_INVALID_VALUE;
    int variant = (direction == CUFFT_INVERSE ? INVERSE : 0) | (input == output ? IN_PLACE : 0) |
                  (is_unaligned(input, output) ? UNALIGNED : 0);
    void **fftw_plan = &plan->fftw_plans[variant];
    if (plan->transform->type != type)
        return CUFFT_EXEC_FAILED;
    pthread_mutex_lock(&lock);
    if (!*fftw_plan)
        *fftw_plan = plan_with_fftw(plan, input, output, direction);
    pthread_mutex_unlock(&lock);
    if (!*fftw_plan)
        return CUFFT_EXEC_FAILED;
    cufc_cpu_begin_library_call("cuFFT");
    cufc_cpu_open_device_memory();
    plan->transform->execute(*fftw_plan, input, output);
    cufc_cpu_close_device_memory();
    return CUFFT_SUCCESS;
}

int cufftExecC2C(int handle, cufc_c4 *input, void *output, int direction)
{
    return execute(handle, CUFFT_C2C, input, output, direction);
}

int cufftExecZ2Z(int handle, cufc_c8 *input, void *output, int direction)
{
    return execute(handle, CUFFT_Z2Z, input, output, direction);
}

int cufftExecR2C(int handle, float *input, void *output)
{
    return execute(handle, CUFFT_R2C, input, output, CUFFT_FORWARD);
}

int cufftExecD2Z(int handle, double *input, void *output)
{
    return execute(handle, CUFFT_D2Z, input, output, CUFFT_FORWARD);
}

int cufftExecC2R(int handle, cufc_c4 *input, void *output)
{
    return execute(handle, CUFFT_C2R, input, output, CUFFT_INVERSE);
}

int cufftExecZ2D(int handle, cufc_c8 *input, void *output)
{
    return execute(handle, CUFFT_Z2D, input, output, CUFFT_INVERSE);
}
