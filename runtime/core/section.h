// Arrays as the runtime sees them: gfortran's descriptors, and sections with strides in bytes.
#ifndef CUFC_CORE_SECTION_H
#define CUFC_CORE_SECTION_H

#include "core/stop.h"

#include <cufc/descriptor.h>
#include <cufc/launch.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CUFC_EVERYWHERE __host__ __device__ inline
#else
#define CUFC_EVERYWHERE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

// What gfortran passes for `dimension(..)`. Only `rank` dimensions exist. An absent argument is
// a null pointer, or has a null base.
typedef struct {
    void *base;
    CUFC_DESCRIPTOR_MEMBERS(CUFC_MAX_RANK);
} cufc_descriptor;

// What gfortran passes for `class(*), dimension(..)`.
typedef struct {
    cufc_descriptor data;
    const struct {
        int hash;
        size_t bytes;
    } * dynamic_type;
    size_t length; // of character data
} cufc_polymorphic;

typedef struct {
    cufc_type type;
    size_t bytes;
} cufc_element;

typedef struct {
    char *base;
    cufc_element element;
    int rank;
    int64_t extent[CUFC_MAX_RANK], stride[CUFC_MAX_RANK];
} cufc_section;

static inline bool cufc_present(const cufc_descriptor *operand)
{
    return operand && operand->base;
}

static inline int64_t cufc_extent(const cufc_descriptor *array, int d)
{
    int64_t extent = array->dimensions[d].upper - array->dimensions[d].lower + 1;
    return extent > 0 ? extent : 0;
}

// The size of type(cufc_described), which no user's type is likely to share.
enum { CUFC_VIEW_BYTES = 461 };

// An operand may be the result of cufc_view. An assumed size counts as empty.
cufc_section cufc_section_of(const cufc_descriptor *operand);
cufc_section cufc_section_of_object(const cufc_polymorphic *object);
// Contiguous elements at `base`, in the shape of `model`.
cufc_section cufc_packed_like(const cufc_section *model, cufc_element element, void *base);
cufc_section cufc_section_of_bytes(void *base, size_t bytes);

// Gives an untyped side of an assignment the type of the other.
static inline void cufc_share_type(cufc_element *to, cufc_element *from)
{
    if (to->type == CUFC_UNTYPED)
        to->type = from->type;
    else if (from->type == CUFC_UNTYPED)
        from->type = to->type;
}

// Cuts a section of several elements across its last dimension that has room; returns the upper
// half.
cufc_section cufc_split(cufc_section *section);

int64_t cufc_count(const cufc_section *section);
size_t cufc_bytes(const cufc_section *section);
bool cufc_is_contiguous(const cufc_section *section);

typedef struct {
    char *start;
    size_t bytes;
} cufc_range;

// From the lowest to the highest byte of a section.
cufc_range cufc_range_of(const cufc_section *section);

static inline char *cufc_end_of(cufc_range range)
{
    return range.start + range.bytes;
}

static inline bool cufc_overlap(cufc_range a, cufc_range b)
{
    return a.start < cufc_end_of(b) && b.start < cufc_end_of(a);
}

CUFC_EVERYWHERE int64_t cufc_load_integer(const void *place, size_t bytes)
{
    return bytes == 1   ? *(const int8_t *)place
           : bytes == 2 ? *(const int16_t *)place
           : bytes == 4 ? *(const int32_t *)place
                        : *(const int64_t *)place;
}

// The integer of any kind at a position of a scalar or a list. Any other type stops the program.
static inline int64_t cufc_integer_at(const cufc_descriptor *operand, int position)
{
    if (operand->type != CUFC_INTEGER && operand->type != CUFC_UNTYPED)
        cufc_stop(NULL, "a count, flag, device number or stream must be an integer");
    ptrdiff_t index = operand->rank ? position * operand->dimensions[0].stride : 0;
    ptrdiff_t bytes = (ptrdiff_t)operand->element_bytes;
    return cufc_load_integer((char *)operand->base + index * bytes, operand->element_bytes);
}

int64_t cufc_integer(const cufc_descriptor *operand);
int64_t cufc_integer_or(const cufc_descriptor *operand, int64_t absent);
// The address held by an integer, a c_ptr, a c_devptr or a handle type.
void *cufc_address(const cufc_descriptor *operand);
// These store into a scalar of any kind, if it is present.
void cufc_set_integer(const cufc_descriptor *operand, int64_t value);
void cufc_set_real(const cufc_descriptor *operand, double value);

#ifdef __cplusplus
}
#endif

#endif
