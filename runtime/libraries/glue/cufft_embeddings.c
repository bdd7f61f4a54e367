// cuFFT's planners for any layout, as Fortran calls them. C passes a null pointer for packed data.
// Fortran programs pass c_null_ptr, which arrives as the address of zeros.
#include "libraries/api.h"

#include "libraries/cufft_prototypes.inc"

// In one dimension the extent is unused, and programs also write 0 with strides that they mean.
static void *embedding(void *list, int rank, int stride, int distance)
{
    const int *extents = list;
    if (!list || extents[0] != 0)
        return list;
    return (rank > 1 ? extents[1] == 0 : stride <= 1 && distance <= 1) ? NULL : list;
}

#define LAYOUT_PARAMETERS                                                                          \
    int rank, void *n, void *inembed, int istride, int idist, void *onembed, int ostride,          \
        int odist, int type, int batch
#define LAYOUT                                                                                     \
    rank, n, embedding(inembed, rank, istride, idist), istride, idist,                             \
        embedding(onembed, rank, ostride, odist), ostride, odist, type, batch

int cufc_cufftPlanMany(int *plan, LAYOUT_PARAMETERS)
{
    return cufftPlanMany(plan, LAYOUT);
}

int cufc_cufftMakePlanMany(int plan, LAYOUT_PARAMETERS, size_t *work_bytes)
{
    return cufftMakePlanMany(plan, LAYOUT, work_bytes);
}

int cufc_cufftGetSizeMany(int plan, LAYOUT_PARAMETERS, size_t *work_bytes)
{
    return cufftGetSizeMany(plan, LAYOUT, work_bytes);
}

int cufc_cufftEstimateMany(LAYOUT_PARAMETERS, size_t *work_bytes)
{
    return cufftEstimateMany(LAYOUT, work_bytes);
}
