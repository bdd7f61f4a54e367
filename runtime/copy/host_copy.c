// Strided and converting copies within host memory.
#include "copy/copy.h"
#include "copy/helpers.h"
#include "copy/transfer.h"
#include "core/stop.h"

#include <stdlib.h>
#include <string.h>

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? llabs(a) : common_divisor(b, a % b);
}

// Two faces of one array interleave without touching: all strides are multiples of some period,
// and within a period their runs lie apart.
static bool interleave(const cufc_section *to, const cufc_section *from)
{
    cufc_walk walk = cufc_walk_of(to, from);
    int64_t run = (int64_t)cufc_walk_in_runs(&walk, to->element.bytes);
    int64_t period = 0;
    for (int d = 0; d < walk.rank; d++)
        period = common_divisor(common_divisor(period, walk.dimensions[d].left),
                                walk.dimensions[d].right);
    if (period == 0)
        return false;
    int64_t distance = llabs(to->base - from->base) % period;
    return distance >= run && period - distance >= run;
}

bool cufc_may_overlap(const cufc_section *to, const cufc_section *from)
{
    if (!cufc_overlap(cufc_range_of(to), cufc_range_of(from)))
        return false;
    return to->element.bytes != from->element.bytes || !interleave(to, from);
}

// The host alone has reals of 16 bytes. They count as real(16): a descriptor cannot tell real(10).
static bool is_quadruple(cufc_element element)
{
    return !cufc_is_integral(element) && !cufc_is_number(element);
}

#if __LDBL_MANT_DIG__ == 113
typedef long double quadruple;
#else
typedef __float128 quadruple;
#endif

static cufc_number load_quadruple(const quadruple *place, cufc_element element)
{
    return (cufc_number){.re = (double)place[0],
                         .im = element.type == CUFC_COMPLEX ? (double)place[1] : 0};
}

static void store_quadruple(quadruple *place, cufc_element element, cufc_number number)
{
    place[0] = number.is_integer ? (quadruple)number.integer : number.re;
    if (element.type == CUFC_COMPLEX)
        place[1] = number.im;
}

static void convert(void *to, cufc_element to_element, const void *from, cufc_element from_element)
{
    cufc_number number = is_quadruple(from_element) ? load_quadruple(from, from_element)
                                                    : cufc_load_number(from, from_element);
    if (is_quadruple(to_element))
        store_quadruple(to, to_element, number);
    else
        cufc_store_number(to, to_element, number);
}

// Inlined with a constant size, the memcpy is one move.
static inline void move_row(char *to, const char *from, const cufc_walk *walk, size_t bytes)
{
    int64_t left = walk->dimensions[0].left;
    int64_t right = walk->dimensions[0].right;
    for (int64_t i = 0, extent = walk->dimensions[0].extent; i < extent; i++)
        memcpy(to + i * left, from + i * right, bytes);
}

static void copy_apart(const cufc_section *to, const cufc_section *from)
{
    bool converts = cufc_converts(to, from);
    cufc_walk walk = cufc_walk_of(to, from);
    size_t run = converts ? 0 : cufc_walk_in_runs(&walk, to->element.bytes);
    if (walk.rank == 0)
        walk.dimensions[0].extent = 1;
    for (int64_t position = 0; position < walk.count; position += walk.dimensions[0].extent) {
        int64_t left, right;
        cufc_locate(&walk, position, &left, &right);
        if (converts)
            for (int64_t i = 0; i < walk.dimensions[0].extent; i++)
                convert(walk.left + left + i * walk.dimensions[0].left, to->element,
                        walk.right + right + i * walk.dimensions[0].right, from->element);
        else if (run == sizeof(float))
            move_row(walk.left + left, walk.right + right, &walk, sizeof(float));
        else if (run == sizeof(double))
            move_row(walk.left + left, walk.right + right, &walk, sizeof(double));
        else
            move_row(walk.left + left, walk.right + right, &walk, run);
    }
}

enum { HALVINGS = 4, SMALLEST_SHARED_COPY = 1 << 21 };

// The bits of `part` choose a half at each cut.
static void copy_part(void *sides, int part)
{
    cufc_section to = ((const cufc_section *)sides)[0];
    cufc_section from = ((const cufc_section *)sides)[1];
    for (int cut = 0; cut < HALVINGS && cufc_count(&to) > 1; cut++, part /= 2) {
        cufc_section to_upper = cufc_split(&to);
        cufc_section from_upper = from.rank ? cufc_split(&from) : from;
        if (part % 2) {
            to = to_upper;
            from = from_upper;
        }
    }
    if (part == 0)
        copy_apart(&to, &from);
}

void cufc_copy_in_host(const char *site, const cufc_section *to, const cufc_section *from)
{
    if (!cufc_may_overlap(to, from)) {
        if (cufc_bytes(to) >= SMALLEST_SHARED_COPY)
            cufc_share_work(copy_part, (cufc_section[]){*to, *from}, 1 << HALVINGS);
        else
            copy_apart(to, from);
        return;
    }
    cufc_section temporary =
        cufc_packed_like(from, from->element, cufc_host_buffer(site, cufc_bytes(from)));
    copy_apart(&temporary, from);
    copy_apart(to, &temporary);
    free(temporary.base);
}
